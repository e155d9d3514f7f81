"""What is said of a diff, as plain data. Rows count from 0, and lines of C from 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

# The likeliest to be at the root of the others come first.
Cause = Literal[
    "call", "symbol", "variable", "constant", "member", "sign", "width", "condition", "operator", "tail", "load",
    "store", "copy", "instructions", "order", "branch", "saved registers", "operand order", "registers",
    "temporaries", "stack", "encoding", "pool",
]  # fmt: skip
_LINES_NAMED = 6


@dataclass
class Finding:
    """One cause, and all the rows that differ because of it."""

    cause: Cause
    text: str
    rows: list[int]
    # Where to look in the candidate. Empty if the compiler does not say.
    lines: list[int] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        """Such as `lines 4, 9; 12 rows`."""
        numbers = ", ".join(map(str, self.lines[:_LINES_NAMED])) + ", ..." * (len(self.lines) > _LINES_NAMED)
        lines = f"line{'s' * (len(self.lines) > 1)} {numbers}; " if self.lines else ""
        return f"{lines}{len(self.rows)} row{'s' * (len(self.rows) != 1)}"

    def __str__(self) -> str:
        return f"{self.text} ({self.place})"


@dataclass
class Marks:
    """The parts of one row that differ: where each starts and ends in its instruction's text, after any label."""

    row: int
    target: list[tuple[int, int]]
    candidate: list[tuple[int, int]]


@dataclass
class Explanation:
    findings: list[Finding] = field(default_factory=list)
    # For each row, the line that made the candidate's side of it, or 0. Empty if the compiler does not say.
    lines: list[int] = field(default_factory=list)
    marks: list[Marks] = field(default_factory=list)


def stretches(differs: Sequence[bool], around: int, shortest_fold: int | None) -> Iterator[tuple[range, bool]]:
    """Cuts a diff's rows into stretches, and says whether each is shown. With no shortest fold, all are."""
    near = {row + step for row, is_odd in enumerate(differs) if is_odd for step in range(-around, around + 1)}
    start = 0
    for row in range(1, len(differs) + 1):
        if row == len(differs) or (row in near) != (start in near):
            yield range(start, row), start in near or shortest_fold is None or row - start < shortest_fold
            start = row
