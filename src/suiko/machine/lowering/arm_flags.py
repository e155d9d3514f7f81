"""ARM's condition flags as values. They are computed only where something reads them.

    cmp  r0, #3               gt = r0 > 3
    mov  r0, r8               r0 = r8
    bgt  .L                   flag = gt;  if flag goto .L

An instruction that sets flags leaves a marker step, with a recipe for any condition. Once all the blocks are there,
each condition that is read is computed at the markers that reach it, and the markers go.
"""

from collections.abc import Callable
from typing import NamedTuple

from suiko.machine.function import Row
from suiko.machine.lowering.base import Lowering
from suiko.machine.lowering.operations import NOTHING, Block, Op, Step, Value, Var, op
from suiko.machine.lowering.operators import Operator

# Given a condition such as "eq", its value; None if the instruction leaves those flags as they were.
Recipe = Callable[[str], Value | None]

CARRY_SET, CARRY_CLEAR = "hs", "lo"
_AFTER_SUBTRACTION = {
    "eq": Operator.EQ,
    "ne": Operator.NE,
    "hs": Operator.GEU,
    "lo": Operator.LTU,
    "hi": Operator.GTU,
    "ls": Operator.LEU,
    "ge": Operator.GE,
    "lt": Operator.LT,
    "gt": Operator.GT,
    "le": Operator.LE,
}
_AGAINST_ZERO = {"eq": Operator.EQ, "ne": Operator.NE, "mi": Operator.LT, "pl": Operator.GE}
_CARRY_TESTS = {CARRY_SET: Operator.NE, CARRY_CLEAR: Operator.EQ}
_WORD_BITS = 32


def of_result(result: Value) -> Recipe:
    """Only whether it is zero, and its sign."""

    def recipe(condition: str) -> Value | None:
        return op(_AGAINST_ZERO[condition], result, 0) if condition in _AGAINST_ZERO else None

    return recipe


def of_subtraction(left: Value, right: Value) -> Recipe:
    def recipe(condition: str) -> Value | None:
        if condition in _AFTER_SUBTRACTION:
            return op(_AFTER_SUBTRACTION[condition], left, right)
        return of_result(op(Operator.SUB, left, right))(condition)

    return recipe


def of_addition(left: Value, right: Value) -> Recipe:
    """There is a carry if the sum wraps round."""

    def recipe(condition: str) -> Value | None:
        if condition == CARRY_SET:
            return op(Operator.LTU, op(Operator.ADD, left, right), left)
        if condition == CARRY_CLEAR:
            return op(Operator.GEU, op(Operator.ADD, left, right), left)
        return of_subtraction(left, op(Operator.NEG, right))(condition)

    return recipe


def of_shift(shifted: Value) -> Recipe:
    """Only the carry, which is the last bit to be shifted out. A value that is no shift leaves it alone."""

    def recipe(condition: str) -> Value | None:
        if condition not in _CARRY_TESTS or type(shifted) is not Op:
            return None
        if shifted.operator not in (Operator.SHL, Operator.SHR, Operator.SAR):
            return None
        value, count = shifted.args
        is_left = shifted.operator is Operator.SHL
        position = op(Operator.SUB, _WORD_BITS, count) if is_left else op(Operator.ADD, count, -1)
        bit = op(Operator.AND, op(Operator.SHR, value, position), 1)
        return op(_CARRY_TESTS[condition], bit, 0)

    return recipe


class _Reader(NamedTuple):
    block: Block
    step: Step
    condition: str
    row: Row


class Flags:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._markers: dict[Step, Recipe] = {}
        self._readers: list[_Reader] = []

    def update(self, recipe: Recipe) -> None:
        self._lowering.emit(None, NOTHING)
        self._markers[self._lowering.block.steps[-1]] = recipe

    def read(self, condition: str, row: Row) -> Var:
        lowering = self._lowering
        lowering.emit("flag", lowering.registers[condition])
        self._readers.append(_Reader(lowering.block, lowering.block.steps[-1], condition, row))
        return lowering.registers["flag"]

    def resolve(self, blocks: list[Block]) -> None:
        sources: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block in blocks:
            for successor in block.successors:
                sources[successor].append(block)
        for reader in self._readers:
            self._compute_on_every_path(reader, blocks[0], sources)
        for block in blocks:
            block.steps = [step for step in block.steps if step not in self._markers]

    def _compute_on_every_path(self, reader: _Reader, entry: Block, sources: dict[Block, list[Block]]) -> None:
        # Each block to search, with the position to search back from.
        pending = [(reader.block, reader.block.steps.index(reader.step))]
        seen: set[Block] = set()
        while pending:
            block, end = pending.pop()
            if self._compute_at_last_marker(reader.condition, block, end):
                continue
            if block is entry:
                raise self._lowering.unsupported(reader.row)  # The flags would be the caller's.
            unseen = [source for source in sources[block] if source not in seen]
            pending += [(source, len(source.steps)) for source in unseen]
            seen.update(unseen)

    def _compute_at_last_marker(self, condition: str, block: Block, end: int) -> bool:
        """False if no marker before the end sets that condition."""
        for position in reversed(range(end)):
            marker = block.steps[position]
            if marker in self._markers and (value := self._markers[marker](condition)):
                step = Step(self._lowering.registers[condition], value, marker.at, (marker.at,))
                block.steps.insert(position, step)
                return True
        return False
