"""Verdicts on the terminal. Users' text is never read as markup."""

import json
from collections.abc import Iterable
from dataclasses import asdict

import click

from suiko.behaviour.finding import Behaviour
from suiko.judge.verdict import Line, Side, Verdict

_COLOURS = {
    "missing": "red", "extra": "green", "opcode": "bright_red", "register": "yellow", "stack": "cyan",
    "immediate": "bright_blue", "symbol": "magenta", "data": "magenta", "branch": "bright_cyan",
    "encoding": "bright_red",
}  # fmt: skip
_MIN_WIDTH, _MAX_WIDTH = 24, 64


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        click.echo(click.style("warning: ", fg="yellow") + message, err=True)


def money(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.2f}" if cost >= 0.01 or not cost else f"${cost:.4f}"


def verdict(function: str, found: Verdict, as_json: bool, behaviour: Behaviour | None = None) -> int:
    """Gives the exit status."""
    is_alike = behaviour is not None and behaviour.status == "no-difference"
    status = "matched" if found.matched else "no-difference" if is_alike else "unmatched"
    lines = [*_as_lines(function, found), *([str(behaviour)] if behaviour else ())]
    click.echo(_as_json(function, found, status, behaviour) if as_json else "\n".join(lines))
    return int(status == "unmatched")


def _as_json(function: str, found: Verdict, status: str, behaviour: Behaviour | None) -> str:
    rows = [
        {
            "kind": line.kind or None,
            "target": line.target and line.target._asdict(),
            "candidate": line.candidate and line.candidate._asdict(),
        }
        for line in found.lines
    ]
    return json.dumps(
        {
            "version": 1,
            "function": function,
            "status": status,
            "distance": found.distance,
            "problems": [problem._asdict() for problem in found.problems],
            "notes": found.notes,
            "tricks": found.tricks,
            "behaviour": behaviour and asdict(behaviour),
            "rows": rows,
        },
        indent=1,
    )


def _cell(side: Side | None) -> str:
    if side is None:
        return ""
    mnemonic, _, operands = side.text.partition(" ")
    return f"{side.offset:4x}  {side.label + ':' * bool(side.label):7}{mnemonic:7} {operands}".rstrip()


def _row(line: Line, width: int) -> str:
    text = f"{_cell(line.target):{width}}  {line.kind or '':9} {_cell(line.candidate)}".rstrip()
    return click.style(text, fg=_COLOURS[line.kind]) if line.kind else text


def _as_lines(function: str, found: Verdict) -> list[str]:
    lines = []
    if found.lines:
        width = min(_MAX_WIDTH, max(_MIN_WIDTH, *(len(_cell(line.target)) for line in found.lines)))
        lines = [click.style(f"{'      target':{width}}  {'':9}       candidate", bold=True)]
        lines += [*(_row(line, width) for line in found.lines), ""]
    lines += map(str, found.problems)
    lines += (f"note: {note}" for note in found.notes)
    lines += (f"note: The candidate has a {trick}, which the configuration allows." for trick in found.tricks)
    if found.matched:
        return [*lines, click.style(f"{function} matches.", fg="green", bold=True)]
    counts = {kind: count for kind in _COLOURS if (count := sum(line.kind == kind for line in found.lines))}
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    detail = f": distance {found.distance}" + f" ({kinds})" * bool(kinds) if found.distance else ""
    return [*lines, click.style(f"{function} does not match{detail}.", fg="red", bold=True)]
