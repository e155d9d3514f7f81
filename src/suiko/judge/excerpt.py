"""A verdict in few words: only the rows that differ, with a little around them."""

from collections import Counter

from suiko.judge.verdict import Side, Verdict

_AROUND, _MAX_ROWS, _MAX_CELL = 2, 90, 70


def _cell(side: Side | None) -> str:
    return (f"{side.label}: " * bool(side.label) + side.text)[:_MAX_CELL] if side else "-"


def diff_rows(verdict: Verdict) -> list[str]:
    return ["\t".join([kind, *(_cell(side) if side else "" for side in sides)]) for kind, *sides in verdict.lines]


def excerpt(verdict: Verdict) -> str:
    if verdict.matched:
        return "It matches."
    if verdict.problems:
        return "\n".join(map(str, verdict.problems))
    lines = verdict.lines
    shown = [
        at for at in range(len(lines)) if any(line.kind for line in lines[max(0, at - _AROUND) : at + _AROUND + 1])
    ]
    rows = []
    for before, at in zip([-1, *shown], shown[:_MAX_ROWS], strict=False):
        kind, target, candidate = lines[at]
        offset = f"{target.offset:x}" if target else ""
        rows += ["..."] * (at > before + 1)
        rows.append(
            f"{offset:>4} {_cell(target)} | {_cell(candidate)}  <- {kind}" if kind else f"{offset:>4} {_cell(target)}"
        )
    if left := sum(bool(lines[at].kind) for at in shown[_MAX_ROWS:]):
        rows.append(f"... and {left} more rows that differ")
    kinds = ", ".join(
        f"{count} {kind}" for kind, count in Counter(line.kind for line in lines if line.kind).most_common()
    )
    heading = f"Distance {verdict.distance} ({kinds}). Rows that differ are shown as `target | yours`."
    return "\n".join([heading, "```", *rows, "```", *verdict.notes])
