"""The project on the terminal: findings, the index, and tables."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from suiko.cli.render import money, warn
from suiko.errors import ConfigError
from suiko.runs.figures.wording import counted, percent

if TYPE_CHECKING:
    from suiko.project.entries import Entry
    from suiko.project.index import Index
    from suiko.runs.catalogue import Catalogue
    from suiko.runs.figures.comparison import Comparison, SetUp
    from suiko.runs.figures.edits import Usefulness
    from suiko.runs.record import Run
    from suiko.tools.choosing import Suggestion
    from suiko.tools.doctor import Finding

_MARKS = {True: ("ok", "green"), False: ("FAILED", "red"), None: ("note", "yellow")}


def table(rows: Sequence[Sequence[object]], alignments: str) -> str:
    """The first row is the heading."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell!s:{side}{width}}" for cell, side, width in zip(row, alignments, widths, strict=True)).rstrip()
        for row in rows
    ]
    return "\n".join([click.style(lines[0], bold=True), *lines[1:]])


def findings(found: Iterable[Finding], tools: dict[str, str | None]) -> int:
    """Gives the exit status."""
    outcomes = []
    for passed, text in found:
        mark, colour = _MARKS[passed]
        click.echo(click.style(f"{mark:8}", fg=colour) + text.replace("\n", "\n" + " " * 8))
        outcomes.append(passed)
    click.echo(
        "\n" + table([("Optional tool", ""), *((name, place or "not found") for name, place in tools.items())], "<<")
    )
    click.echo("\nThe set-up does not work yet." if False in outcomes else "\nThe set-up works.")
    return int(False in outcomes)


def _described(index: Index, entry: Entry) -> dict[str, Any]:
    return {
        "function": entry.name,
        "status": entry.status,
        "file": entry.file,
        "lines": entry.place and entry.place[1:],
        "object": entry.target,
        "address": index.addresses.get(entry),
        "instructions": entry.code.instructions,
        "has_draft": bool(entry.draft),
        "callees": entry.code.calls,
        "callers": [caller.name for caller in index.callers(entry)],
    }


def index(found: Index, as_json: bool) -> int:
    warn([*found.config.warnings, *found.problems])
    if not found.entries:
        raise ConfigError("No function was found in the project's objects. Build the project, and index it again.")
    counts, sizes = Counter(entry.status for entry in found.entries), Counter[str]()
    for entry in found.entries:
        sizes[entry.status] += entry.code.instructions
    drafts, units = sum(bool(entry.draft) for entry in found.entries), len(found.includes)
    lines = [
        f"Indexed {len(found.entries)} functions in {units} objects, {found.refreshed} of them new or changed.",
        f"In C: {counts['matched']} ({sizes['matched']} instructions). "
        f"To match: {counts['unmatched']} ({sizes['unmatched']} instructions), {drafts} with a draft."
        + f" Written in assembly: {counts['assembly']}."
        * bool(counts["assembly"]),
    ]
    click.echo("\n".join(lines), err=as_json)
    if as_json:
        functions = [_described(found, entry) for entry in found.entries]
        click.echo(json.dumps({"version": 1, "problems": found.problems, "functions": functions}, indent=1))
    return 0


def _reasons(one: Suggestion) -> str:
    serves = f"serves {one.twins} twin{'s' * (one.twins > 1)}"
    reasons = {"draft": bool(one.entry.draft), "matched twin": one.has_matched_twin, serves: one.twins}
    return ", ".join(reason for reason, holds in reasons.items() if holds)


def suggestions(catalogue: Catalogue, found: list[Suggestion], as_json: bool) -> None:
    warn([*catalogue.config.warnings, *catalogue.warnings])
    if as_json:
        functions = [
            _described(catalogue.index, one.entry)
            | {"tier": one.rating.tier, "chance": round(one.rating.chance, 4), "twins": one.twins}
            for one in found
        ]
        click.echo(json.dumps({"version": 1, "functions": functions}, indent=1))
    elif found:
        rows = [
            (
                one.entry.name,
                one.rating.tier,
                percent(one.rating.chance),
                one.entry.code.instructions,
                one.entry.file,
                _reasons(one),
            )
            for one in found
        ]
        click.echo(table([("Function", "Tier", "Chance", "Instructions", "File", ""), *rows], "<<>><<"))
    else:
        click.echo("No such function is left to match.", err=True)
    if done := sum(entry.key in catalogue.history.sources for entry in catalogue.unmatched()):
        click.echo(f"Left out: {done} that earlier runs matched, and that are not in the project yet.", err=True)


def totals(run: Run) -> str:
    from suiko.runs.figures.account import all_jobs
    from suiko.runs.figures.totals import run_breakdown, total

    groups = {"all": {"": total(all_jobs(run))}, **run_breakdown(run)}
    rows = [
        (
            f"{kind} {name}",
            f"{one.matched}/{one.functions}",
            percent(one.matched / max(1, one.functions)),
            f"{one.matched_instructions}/{one.instructions}",
            percent(one.matched_instructions / max(1, one.instructions)),
            f"{one.cpu_seconds:.1f}",
            money(one.cost_usd),
        )
        for kind, group in groups.items()
        for name, one in group.items()
    ]
    unit = "Jobs" if "repeat" in groups else "Functions"
    return table([("Matched", unit, "", "Instructions", "", "CPU-s", "Cost"), *rows], "<>>>>>>")


def edits(found: list[Usefulness], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"version": 1, "edits": [asdict(row) for row in found]}, indent=1))
    elif found:
        rows = [
            (one.name, one.kind, one.tried, one.helped, f"{one.helped / one.tried:.1%}", one.matches) for one in found
        ]
        click.echo(table([("Edit", "Kind", "Tried", "Helped", "", "In matches"), *rows], "<<>>>>"))
    else:
        click.echo("The record counts no pick or rewrite. Name a run in which the search had work to do.", err=True)


def _set_up(one: SetUp) -> Iterator[str]:
    low, high = map(percent, one.interval)
    yield click.style(one.label, bold=True) + f" ({', '.join(one.runs)})"
    yield f"  Matched {percent(one.rate)} of {counted(one.functions, 'function')} (95% interval {low} to {high})."
    yield from (f"  {caveat}" for caveat in one.caveats)
    flipped = f": {' '.join(one.flipped[:20])}" * bool(one.flipped)
    yield f"  Always {len(one.always)}, never {len(one.never)}, flipped {len(one.flipped)}{flipped}"
    for kind, group in one.groups.items():
        rates = ", ".join(f"{name} {total.matched}/{total.functions}" for name, total in group.items())
        yield from [f"  By {kind}: {rates}"] * bool(rates)
    if one.cpu_seconds_per_match is not None:
        yield f"  A match takes {one.cpu_seconds_per_match:.1f} CPU-seconds, and costs {money(one.cost_per_match)}."
    if one.attempts:
        time_outs = ", ".join(f"{count} {kind}" for kind, count in one.time_outs.items())
        speed = f"{one.tokens_per_second:.0f}" if one.tokens_per_second else "unknown"
        yield f"  {counted(one.attempts, 'attempt')} by a model, {counted(one.repeats, 'repeat')}."
        yield f"  Time-outs: {time_outs}. Tokens a second: {speed}."
        rows = [
            (
                f"  {c.number}",
                c.reached,
                percent(c.at_it),
                percent(c.by_then),
                "" if c.after_failing is None else percent(c.after_failing),
            )
            for c in one.chances
        ]
        yield table([("  Attempt", "Reached", "Matches", "So far", "Later, if it fails"), *rows], "<>>>>")


def comparison(found: Comparison) -> str:
    parts = ["\n".join(_set_up(one)) for one in found.set_ups]
    for one in found.differences:
        verdict = one.objection or ("more than noise" if one.is_more_than_noise else "could be noise")
        parts.append(
            f"From {one.first}\nto   {one.second}:\n"
            f"  {100 * one.rate_change:+.1f} points on {counted(one.functions, 'shared function')}; "
            f"{len(one.second_better)} better, {len(one.first_better)} worse; p = {one.p_value:.2g}: {verdict}."
        )
    return "\n\n".join(parts)
