"""`suiko check --watch` on the terminal."""

import json
import os
import shutil
import sys
from collections.abc import Iterable

import click

from suiko.cli import render
from suiko.judge.verdict import Verdict
from suiko.tools.watching import Seen

_LEAST_ROWS_OF_DIFF = 8


def show(function: str, looks: Iterable[Seen], as_json: bool, is_full: bool) -> None:
    """A terminal is redrawn. Anything else gets one look after another, and JSON one line for each."""
    last: Verdict | None = None
    best: int | None = None
    for given, found, notes in looks:
        verdict = found.verdict if found and found.verdict.distance is not None else None
        change = _change(last, verdict) if last and verdict else ""
        if as_json:
            data = render.as_data(function, found) if found else {"version": 1, "function": function, "status": "error"}
            click.echo(json.dumps(data | {"change": change or None, "messages": notes}))
        else:
            foot = [*(render.summary(function, found) if found else ()), *notes]
            if change and last and verdict:
                foot.append(_said(change, last, verdict, best))
            foot.append(click.style(f"Watching {os.path.relpath(given.path)}. Ctrl-C ends it.", dim=True))
            _draw(render.diff(found, is_full) if found else [], foot, is_full)
        if verdict and verdict.distance is not None:
            last, best = verdict, verdict.distance if best is None else min(best, verdict.distance)


def _change(before: Verdict, after: Verdict) -> str:
    """The distance decides, and of two at one distance the search's score."""
    assert before.score and after.score
    if before.distance == after.distance and before.score.output == after.score.output:
        return "same code"
    old, new = ((verdict.distance or 0, verdict.score.cost if verdict.score else 0) for verdict in (before, after))
    return "nearer" if new < old else "further" if new > old else "as near"


def _said(change: str, before: Verdict, after: Verdict, best: int | None) -> str:
    if change == "same code":
        return "The edit did not change the code."
    words = {"nearer": "Nearer", "further": "Further away", "as near": "Other code, but no nearer"}[change]
    record = (
        f" The best was {best}." if best is not None and best < min(before.distance or 0, after.distance or 0) else ""
    )
    colour = {"nearer": "green", "further": "red"}.get(change)
    return click.style(f"{words}: distance {before.distance} -> {after.distance}.{record}", fg=colour, bold=True)


def _draw(diff: list[str], foot: list[str], is_full: bool) -> None:
    """On a terminal, the first differences and the verdict are in view together."""
    if not sys.stdout.isatty():
        click.echo("\n".join([*diff, *foot, ""]))
        return
    columns, rows = shutil.get_terminal_size()
    taken = sum(len(click.unstyle(part)) // columns + 1 for line in foot for part in line.split("\n"))
    room = max(_LEAST_ROWS_OF_DIFF, rows - taken - 1)
    if len(diff) > room and not is_full:
        diff = [*diff[: room - 1], click.style(f"      ... {len(diff) - room} more lines; --full shows them", dim=True)]
    click.clear()
    click.echo("\n".join([*diff, *foot]))
