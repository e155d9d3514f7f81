"""Verdicts on the terminal. Users' text is never read as markup."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from suiko.cli import diffs

if TYPE_CHECKING:
    from suiko.tools.checking import Checked


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        click.echo(click.style("warning: ", fg="yellow") + message, err=True)


def money(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.2f}" if cost >= 0.01 or not cost else f"${cost:.4f}"


def verdict(function: str, found: Checked, as_json: bool, is_full: bool = False) -> int:
    """Gives the exit status."""
    click.echo(
        json.dumps(as_data(function, found), indent=1)
        if as_json
        else "\n".join([*diff(found, is_full), *summary(function, found)])
    )
    return int(found.status == "unmatched")


def as_data(function: str, found: Checked) -> dict[str, Any]:
    judged, explanation = found.verdict, found.explanation
    marks = {one.row: one for one in explanation.marks}
    rows = [
        {
            "kind": line.kind or None,
            "target": line.target and line.target._asdict(),
            "candidate": line.candidate and line.candidate._asdict(),
            "line": (explanation.lines and explanation.lines[row]) or None,
            "marks": {"target": marks[row].target, "candidate": marks[row].candidate} if row in marks else None,
        }
        for row, line in enumerate(judged.lines)
    ]
    return {
        "version": 1,
        "function": function,
        "status": found.status,
        "distance": judged.distance,
        "problems": [problem._asdict() for problem in judged.problems],
        "notes": judged.notes,
        "tricks": judged.tricks,
        "behaviour": found.behaviour and asdict(found.behaviour),
        "findings": list(map(asdict, explanation.findings)),
        "rows": rows,
    }


def diff(found: Checked, is_full: bool) -> list[str]:
    if not found.verdict.lines or (found.verdict.matched and not is_full):
        return []
    is_terminal = sys.stdout.isatty()
    columns = shutil.get_terminal_size().columns if is_terminal else 0
    view = diffs.View(not is_full, is_terminal and not os.environ.get("NO_COLOR"), columns)
    return [*diffs.rows(found.verdict.lines, found.explanation, found.source, view), ""]


def summary(function: str, found: Checked) -> list[str]:
    judged = found.verdict
    lines = [*diffs.findings(found.explanation), *map(str, judged.problems)]
    lines += (f"note: {note}" for note in judged.notes)
    lines += (f"note: The candidate has a {trick}, which the configuration allows." for trick in judged.tricks)
    if judged.matched:
        return [*lines, click.style(f"{function} matches.", fg="green", bold=True)]
    counts = {kind: count for kind in diffs.COLOURS if (count := sum(line.kind == kind for line in judged.lines))}
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    detail = f": distance {judged.distance}" + f" ({kinds})" * bool(kinds) if judged.distance else ""
    lines.append(click.style(f"{function} does not match{detail}.", fg="red", bold=True))
    return [*lines, str(found.behaviour)] if found.behaviour else lines
