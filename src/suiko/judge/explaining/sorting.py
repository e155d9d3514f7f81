"""The rows of a diff that have no cause yet, and the findings so far."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from suiko.judge.explaining.explanation import Cause, Finding
from suiko.judge.explaining.instructions import Instruction
from suiko.judge.explaining.tracing import Trace
from suiko.judge.verdict import Line, Side
from suiko.machine.function import Function

_QUOTED = 3


class Sorting:
    """Each rule takes the sides of rows that it can explain out of `ours` and `theirs`."""

    def __init__(self, rows: Sequence[Line], target: Function, candidate: Function, trace: Trace) -> None:
        self.rows, self.target, self.candidate, self.trace = rows, target, candidate, trace
        # By row: the target's instructions, and the candidate's.
        self.all_ours = dict(_instructions(target, (row.target for row in rows)))
        self.all_theirs = dict(_instructions(candidate, (row.candidate for row in rows)))
        self.ours = {number: one for number, one in self.all_ours.items() if rows[number].kind}
        self.theirs = {number: one for number, one in self.all_theirs.items() if rows[number].kind}
        self.findings: dict[tuple[Cause, str], Finding] = {}
        self.owners: dict[int, Finding] = {}

    @property
    def left(self) -> list[int]:
        return sorted(self.ours.keys() | self.theirs.keys())

    def pairs(self) -> list[tuple[int, Instruction, Instruction]]:
        """The rows of which both sides are left."""
        return [(row, one, self.theirs[row]) for row, one in self.ours.items() if row in self.theirs]

    def line_of(self, row: int) -> int:
        theirs = self.all_theirs.get(row)
        return self.trace.info.line_at(theirs.row.offset) if theirs and not theirs.is_data else 0

    def line_near(self, row: int, step: int = 1) -> int:
        """For a row that only the target has, the line of the candidate's next instruction, or else of its last."""
        if self.trace.info.lines:
            onwards, back = range(row, len(self.rows)), range(row, -1, -1)
            for rows in (onwards, back) if step > 0 else (back, onwards):
                if line := next(filter(None, map(self.line_of, rows)), 0):
                    return line
        return 0

    def variable_in(self, register: str, row: int) -> str:
        theirs = self.all_theirs.get(row)
        return self.trace.variable_in(self.candidate, register, theirs.row.offset) if theirs else ""

    def variables_of(self, rows: Iterable[int]) -> list[str]:
        """Those that the candidate's instructions work on, the most used first."""
        own = [(row, self.all_theirs[row]) for row in rows if row in self.all_theirs]
        counts = Counter(self.variable_in(register, row) for row, one in own for register in one.registers)
        return [name for name, _ in counts.most_common() if name]

    def find(self, cause: Cause, text: str, rows: Iterable[int], variables: Iterable[str] = ()) -> Finding:
        """The same thing said of several places is one finding."""
        finding = self.findings.setdefault((cause, text), Finding(cause, text, []))
        rows = list(rows)
        finding.lines = sorted({*finding.lines, *filter(None, map(self.line_near, rows))})
        finding.variables = list(dict.fromkeys([*finding.variables, *variables]))
        self.attach(finding, rows)
        return finding

    def attach(self, finding: Finding, rows: Iterable[int]) -> None:
        """Rows that only follow from it add no line to look at."""
        for row in rows:
            self.ours.pop(row, None)
            self.theirs.pop(row, None)
            if self.owners.setdefault(row, finding) is finding and row not in finding.rows[-1:]:
                finding.rows.append(row)

    def owner_near(self, rows: Sequence[int], before: int, after: int) -> Finding | None:
        """The nearest finding that has a row among these, or within so many of them."""
        earlier, later = range(rows[0], rows[0] - before - 1, -1), range(rows[0], rows[-1] + after + 1)
        found = (self.owners[row] for row in (*earlier, *later) if row in self.owners)
        return next((finding for finding in found if finding.cause != "pool"), None)


def _instructions(function: Function, sides: Iterable[Side | None]) -> Iterator[tuple[int, Instruction]]:
    for number, side in enumerate(sides):
        if side and side.offset in function.by_offset:
            yield number, Instruction(function.isa, function.by_offset[side.offset], side.text)


def runs(rows: Iterable[int], gap: int) -> list[list[int]]:
    """Rows in rising order, cut wherever more than `gap` others lie between two."""
    found: list[list[int]] = []
    for row in rows:
        if not found or row - found[-1][-1] > gap + 1:
            found.append([])
        found[-1].append(row)
    return found


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def named(variables: Sequence[str]) -> str:
    return listed([f"`{name}`" for name in variables])


def quoted(instructions: Sequence[Instruction]) -> str:
    return "`" + "; ".join(one.text for one in instructions[:_QUOTED]) + "; ..." * (len(instructions) > _QUOTED) + "`"
