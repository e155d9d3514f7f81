"""A diff on the terminal: folded, with its C lines, its marked operands and its findings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from suiko.judge.explaining.explanation import Explanation, stretches
from suiko.judge.verdict import Line, Side

COLOURS = {
    "missing": "red", "extra": "green", "opcode": "bright_red", "register": "yellow", "stack": "cyan",
    "immediate": "bright_blue", "symbol": "magenta", "data": "magenta", "branch": "bright_cyan",
    "encoding": "bright_red",
}  # fmt: skip
_MIN_WIDTH, _MAX_WIDTH, _MNEMONIC_WIDTH, _KIND_WIDTH = 24, 64, 7, 12
_AROUND, _SHORTEST_FOLD = 3, 6
_MOST_OF_C = 80
_Spans = Sequence[tuple[int, int]]


class View(NamedTuple):
    is_folded: bool = True
    # Without colour, what differs stands between « and ».
    has_colour: bool = False
    # Of the terminal; 0 for a file or a pipe.
    columns: int = 0


def _cell(side: Side | None, spans: _Spans, colour: str | None, view: View) -> str:
    if side is None:
        return ""
    text, mnemonic = side.text, side.text.partition(" ")[0]
    for start, end in reversed(spans):
        word = text[start:end]
        text = text[:start] + (click.style(word, fg=colour, bold=True) if view.has_colour else f"«{word}»") + text[end:]
    # The operands of every row start in one column.
    text = text.replace(" ", " " * max(1, 1 + _MNEMONIC_WIDTH - len(mnemonic)), 1)
    return f"{side.offset:4x}  {side.label + ':' * bool(side.label):7}{text}"


def _length(text: str) -> int:
    return len(click.unstyle(text))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _length(text))


def _width(cells: Iterator[str]) -> int:
    return min(_MAX_WIDTH, max([_MIN_WIDTH, *map(_length, cells)]))


def rows(lines: Sequence[Line], explanation: Explanation, source: str, view: View) -> list[str]:
    """A row's kind is followed by the number of the finding that it belongs to."""
    parts = list(stretches([bool(line.kind) for line in lines], _AROUND, _SHORTEST_FOLD if view.is_folded else None))
    marks = {found.row: found for found in explanation.marks if lines[found.row].kind not in ("missing", "extra")}
    numbers = {row: number for number, finding in enumerate(explanation.findings, 1) for row in finding.rows}
    cells = {}
    for row in (row for part, is_shown in parts if is_shown for row in part):
        kind, target, candidate = lines[row]
        ours, theirs = (marks[row].target, marks[row].candidate) if row in marks else ((), ())
        cells[row] = _cell(target, ours, COLOURS.get(kind), view), _cell(candidate, theirs, COLOURS.get(kind), view)
    left, right = (_width(pair[side] for pair in cells.values()) for side in (0, 1))
    shown = [click.style(f"{'      target':{left}}  {'':{_KIND_WIDTH}}       candidate", bold=True)]
    c_lines, quoted = source.split("\n"), 0
    for part, is_shown in parts:
        if not is_shown:
            shown.append(click.style(f"      ... {len(part)} equal rows", dim=True))
            quoted = 0
        for row in part if is_shown else ():
            kind, (ours_cell, theirs_cell) = lines[row].kind, cells[row]
            middle = f"{kind} {numbers.get(row, '')}"
            text = f"{_padded(ours_cell, left)}  {middle:{_KIND_WIDTH}} {_padded(theirs_cell, right)}"
            number = explanation.lines[row] if explanation.lines else 0
            text = text if number else text.rstrip()
            if kind in ("missing", "extra"):
                text = click.style(text, fg=COLOURS[kind])
            elif kind:
                text = text.replace(f"  {middle}", "  " + click.style(middle, fg=COLOURS[kind]), 1)
            if number:
                code = c_lines[number - 1].strip() if number != quoted and number <= len(c_lines) else ""
                text, quoted = _with_c(text, number, code, view), number
            shown.append(text)
    return shown


def _with_c(text: str, number: int, code: str, view: View) -> str:
    """Each row has its line's number, and the first of that line also as much of its C as fits."""
    start = f" {number:4}  "
    room = min(_MOST_OF_C, view.columns - _length(text) - len(start)) if view.columns else _MOST_OF_C
    code = code.expandtabs(1)
    return text + click.style(
        (start + (code if len(code) <= room else code[: max(0, room - 1)] + "…")).rstrip(), dim=True
    )


def findings(explanation: Explanation) -> list[str]:
    return [
        f"{number}. {click.style(finding.cause, bold=True)}: {finding}"
        for number, finding in enumerate(explanation.findings, 1)
    ]
