"""A verdict in few words: only the rows that differ, with a little around them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from suiko.judge.explaining.explanation import stretches
from suiko.judge.explaining.findings import explain
from suiko.judge.judge import Judge
from suiko.judge.verdict import Line, Side, Verdict

_AROUND, _MAX_ROWS, _MAX_CELL = 2, 90, 70
_MAX_FINDINGS, _QUOTED_LINES, _MAX_QUOTE = 8, 2, 120


def _cell(side: Side | None) -> str:
    if side is None:
        return "-"
    text = f"{side.label}: {side.text}" if side.label else side.text
    return text[:_MAX_CELL]


def diff_rows(verdict: Verdict) -> list[str]:
    return ["\t".join([kind, *(_cell(side) if side else "" for side in sides)]) for kind, *sides in verdict.lines]


def explained(judge: Judge, source: str, verdict: Verdict) -> str:
    """For a model: with the findings that a person is shown, and the lines of C that they are about."""
    findings, lines = explain(judge, source, verdict).findings, source.split("\n")
    said = [excerpt(verdict), *["Likely causes:"] * bool(findings)]
    quoted: set[int] = set()
    for finding in findings[:_MAX_FINDINGS]:
        said.append(f"- {finding}")
        # A model cannot count lines.
        numbers = [number for number in finding.lines[:_QUOTED_LINES] if number not in quoted and number <= len(lines)]
        said += (f"  {number}: {lines[number - 1].strip()[:_MAX_QUOTE]}" for number in numbers)
        quoted.update(numbers)
    return "\n".join(said)


def excerpt(verdict: Verdict) -> str:
    if verdict.matched:
        return "It matches."
    if verdict.problems:
        return "\n".join(map(str, verdict.problems))
    counts = Counter(line.kind for line in verdict.lines if line.kind)
    if not counts:
        return "\n".join([f"Distance {verdict.distance}, though no row differs.", *verdict.notes])
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
    heading = f"Distance {verdict.distance} ({kinds}). Rows that differ are shown as `target | yours`."
    return "\n".join([heading, "```", *_rows(verdict.lines), "```", *verdict.notes])


def _rows(lines: Sequence[Line]) -> Iterator[str]:
    differing = [number for number, line in enumerate(lines) if line.kind]
    parts = stretches([bool(line.kind) for line in lines], _AROUND, shortest_fold=1)
    shown = [number for part, is_shown in parts if is_shown for number in part][:_MAX_ROWS]
    previous = -1
    for number in shown:
        if number > previous + 1:
            yield "..."
        yield _row(lines[number])
        previous = number
    if left_out := sum(number > previous for number in differing):
        yield f"... and {left_out} more rows that differ"


def _row(line: Line) -> str:
    offset = f"{line.target.offset:x}" if line.target else ""
    text = f"{offset:>4} {_cell(line.target)}"
    return f"{text} | {_cell(line.candidate)}  <- {line.kind}" if line.kind else text
