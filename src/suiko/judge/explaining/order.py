"""Finds instructions that both sides have, but in different places."""

from collections import Counter, defaultdict
from typing import NamedTuple

from suiko.judge.explaining.instructions import Instruction, renamings
from suiko.judge.explaining.operations import OPPOSITE
from suiko.judge.explaining.sorting import Sorting, quoted
from suiko.machine.isa import Flow

# How many rows an instruction may have moved. One with no number or name in it is like too many others to go far.
_REACH, _REACH_OF_COMMON = 40, 6
# What starts within this many rows of a test is its arm.
_ARM_REACH = 3


class _Move(NamedTuple):
    our_row: int
    their_row: int

    @property
    def is_earlier(self) -> bool:
        """In the target."""
        return self.our_row < self.their_row

    @property
    def first(self) -> int:
        return min(self)

    @property
    def last(self) -> int:
        return max(self)


def find_moved(sorting: Sorting) -> None:
    groups: list[list[_Move]] = []
    for move in sorted(_moves(sorting), key=lambda move: move.first):
        if not groups or move.first > max(other.last for other in groups[-1]) + 1:
            groups.append([])
        groups[-1].append(move)
    for group in groups:
        _report(sorting, group)


def _moves(sorting: Sorting) -> list[_Move]:
    alike = {row for row, ours, theirs in sorting.pairs() if ours.shape == theirs.shape}
    alike -= _rows_in_turn(sorting, alike)
    their_rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, theirs in sorting.theirs.items():
        if row not in alike and theirs.mnemonic != "nop" and theirs.flow is not Flow.BRANCH:
            their_rows[theirs.shape].append(row)
    moves = []
    for row, ours in sorting.ours.items():
        others = (other for other in their_rows[ours.shape] if other != row)
        near = [other for other in others if _is_within_reach(ours, sorting.theirs[other], row - other)]
        if near and row not in alike:
            nearest = min(near, key=lambda other: (sorting.theirs[other].text != ours.text, abs(other - row)))
            moves.append(_Move(row, nearest))
            their_rows[ours.shape].remove(moves[-1].their_row)
    return moves


def _rows_in_turn(sorting: Sorting, alike: set[int]) -> set[int]:
    """Rows that seem to differ in a register, though the target's very instruction stands close by in the candidate."""
    counts = Counter(pair for row in alike for pair in renamings(sorting.ours[row], sorting.theirs[row]))
    found = set()
    for row in alike:
        ours = sorting.ours[row]
        if all(counts[pair] == 1 for pair in renamings(ours, sorting.theirs[row])):
            near = (other for other in range(row - _ARM_REACH, row + _ARM_REACH + 1) if other != row)
            if any(other in sorting.theirs and sorting.theirs[other].text == ours.text for other in near):
                found.add(row)
    return found


def _is_within_reach(ours: Instruction, theirs: Instruction, distance: int) -> bool:
    if ours.text == theirs.text:
        return True
    is_telling = any(ours.numbers) or ours.is_constant or ours.loads_literal or ours.row.reference
    return abs(distance) <= (_REACH if is_telling else _REACH_OF_COMMON)


def _lines(sorting: Sorting, move: _Move) -> tuple[int, int]:
    """Its own, and the one that the target has it before or after."""
    return sorting.line_of(move.their_row), sorting.line_near(move.our_row, 1 if move.is_earlier else -1)


def _lines_crossed(sorting: Sorting, move: _Move) -> int:
    line, other = _lines(sorting, move)
    return max(0, line - other if move.is_earlier else other - line) if line and other else 0


def _report(sorting: Sorting, group: list[_Move]) -> None:
    # A scheduler moves its neighbours too, to make room for the one that has come from another line.
    main = max(group, key=lambda move: (_lines_crossed(sorting, move), move.last - move.first))
    (line, other_line), is_earlier = _lines(sorting, main), main.is_earlier
    moved = sorted(
        move.their_row for move in group if move.is_earlier == is_earlier and sorting.line_of(move.their_row) == line
    )
    what = quoted([sorting.all_theirs[row] for row in moved])
    where = "earlier" if is_earlier else "later"
    if _lines_crossed(sorting, main) > 0:
        what, where = f"{what}, of line {line},", f"{'before' if is_earlier else 'after'} line {other_line}"
    text = f"The target does {what} {where}."
    first = sorting.all_theirs[moved[0]]
    if (first.is_constant or first.loads_literal) and line != other_line:
        cure = "a local may get it there" if is_earlier else "do without the local that has it, or set that later"
        text = f"{text.removesuffix('.')}: {cure}."
    if bits := min(sorting.all_theirs[row].narrows_to for row in moved):
        cure = "put it in a variable of that size there" if is_earlier else "keep it in a wider variable until then"
        text = f"The target narrows a value to {bits} bits {where}: {cure}."
    sides = [(sorting.rows[move.our_row].target, sorting.rows[move.their_row].candidate) for move in group]
    if any(ours and theirs and ours.label and theirs.label for ours, theirs in sides):
        text = f"The target has the block with {what} {where}: a branch or a return is written in another place."
    # The other side of such a row may have a cause of its own.
    their_rows, our_rows = {move.their_row for move in group}, {move.our_row for move in group}
    others = [(sorting.ours, row, sorting.ours.get(row)) for row in their_rows - our_rows]
    others += [(sorting.theirs, row, sorting.theirs.get(row)) for row in our_rows - their_rows]
    rows = sorted(their_rows | our_rows)
    test = sorting.owner_near(rows[:1], _ARM_REACH, 0)
    if test and test.text.startswith(OPPOSITE):
        sorting.attach(test, rows)
    else:
        sorting.find("order", text, rows, sorting.variables_of(moved))
    for side, row, instruction in others:
        if instruction:
            side[row] = instruction
