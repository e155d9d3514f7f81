"""Operations that compilers spell with a branch on the sign of their operand."""

from functools import cached_property
from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import WithConstant, by_constant, is_operation, offset_by, operands, plus_constant
from suiko.lift.ir.evaluation import Contents, evaluate, known
from suiko.lift.state import State
from suiko.machine.lowering.operations import ZERO, Block, Const, Op, Step, Value, Var, op
from suiko.machine.lowering.operators import Operator

# No idiom needs more steps than this to correct a negative operand.
_LONGEST_ARM = 5
# As a float, and as a double with its words in either order.
_TWO_TO_THE_32 = (Const(0x4F800000), op(Operator.PAIR, 0x41F00000, 0), op(Operator.PAIR, 0, 0x41F00000))


def fold_branch_idioms(state: State) -> None:
    """Replaces a branch that only corrects the result for a negative operand by the operation that it is part of.

    source          compiled                    restored
    a / 4           r1 = a
                    if a >= 0 goto join
                    r1 = a + 3                  r1 = biased(a, 3)
                    join: r1 = sar(r1, 2)       r1 = sar(r1, 2)

    Propagation later makes `div(a, 4)` of that. This pass runs while variables are still registers, so it compares
    what the two ways leave in them.
    """
    finder = _Finder(state.blocks)
    for block in state.blocks:
        if block.kind == "branch" and (test := _sign_test(block)) and (idiom := finder.idiom(block, test)):
            _fold(block, test, idiom)
    graph.tidy(state.blocks)


class _Idiom(NamedTuple):
    result: Var
    # Its first operand is the value whose sign is tested.
    operation: Op


def _sign_test(block: Block) -> Step | None:
    """The step that computes a branch's condition, if that is `>=`. The condition may be copied on its way."""
    wanted = block.steps[-1].value
    for step in reversed(block.body):
        if step.target is not wanted:
            continue
        if type(step.value) is not Var:
            return step if is_operation(step.value, Operator.GE) else None
        wanted = step.value
    return None


class _Finder:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._predecessors = graph.predecessors(blocks)

    @cached_property
    def _live(self) -> dict[Block, set[Var]]:
        return graph.live_in(self._blocks)

    def idiom(self, block: Block, test: Step) -> _Idiom | None:
        """The arm is the block that runs only for a negative operand. Both ways meet at the join."""
        join, arm = block.successors
        if len(self._predecessors[arm]) != 1 or len(arm.steps) > _LONGEST_ARM:
            return None
        if any(step.has_effect for step in arm.steps):
            return None
        position = block.steps.index(test)
        at_test = evaluate(block.steps[:position], {})
        tested, bound = operands(test.value, Operator.GE)
        if known(bound, at_test) != ZERO:
            return None
        tested = known(tested, at_test)
        at_branch = evaluate(block.steps[position:], at_test)

        results = self._live[join].intersection(graph.writes([arm]))
        if arm.kind == "branch" and not results:
            return _remainder(arm, join, tested, at_branch)
        if arm.successors != [join] or len(results) != 1:
            return None
        (result,) = results
        if_positive = at_branch.get(result, result)
        if_negative = evaluate(arm.steps, at_branch)[result]
        for recognise in (_bias, _quotient, _unsigned_to_float):
            if operation := recognise(tested, if_positive, if_negative):
                return _Idiom(result, operation)
        return None


def _bias(x: Value, if_positive: Value, if_negative: Value) -> Op | None:
    """`x >= 0 ? x : x + 3`"""
    total = by_constant(if_negative, Operator.ADD)
    if if_positive != x or not total:
        return None
    # If x is itself `y + 10`, the sum has been simplified to `y + 13`.
    amount = total.constant - plus_constant(x).constant
    is_below_power_of_two = amount > 0 and (amount + 1).bit_count() == 1
    if is_below_power_of_two and if_negative == offset_by(x, amount):
        return op(Operator.BIASED, x, amount)
    return None


def _quotient(x: Value, if_positive: Value, if_negative: Value) -> Op | None:
    """`x >= 0 ? x >> 2 : (x + 3) >> 2`, where the first shift fills the branch's delay slot."""
    shift = by_constant(if_positive, Operator.SAR)
    if not shift or shift.operand != x:
        return None
    divisor = 1 << shift.constant
    if if_negative == op(Operator.SAR, offset_by(x, divisor - 1), shift.constant):
        return op(Operator.DIV, x, divisor)
    return None


def _unsigned_to_float(x: Value, if_positive: Value, if_negative: Value) -> Op | None:
    """`x >= 0 ? (f32)x : (f32)x + 4294967296.0f`, since the machine only converts signed integers."""
    if operands(if_positive, Operator.ITOF) != (x,):
        return None
    if type(if_negative) is not Op or if_negative.operator is not Operator.FADD:
        return None
    converted, correction = if_negative.args
    if converted == if_positive and correction in _TWO_TO_THE_32:
        return op(Operator.UTOF, x, size=if_negative.size)
    return None


def _remainder(arm: Block, join: Block, x: Value, at_branch: Contents) -> _Idiom | None:
    """`r = x & 7; if (x < 0 && r != 0) r -= 8;`"""
    if_zero, correction = arm.successors
    if if_zero is not join or correction.successors != [join] or len(correction.steps) != 1:
        return None
    result = correction.steps[0].target
    if type(result) is not Var or result not in at_branch:
        return None
    low_bits = at_branch[result]
    masked = _as_mask(low_bits)
    in_arm = evaluate(arm.steps, at_branch)
    if not masked or masked.operand != x or in_arm[result] != low_bits:
        return None
    if known(arm.steps[-1].value, in_arm) != op(Operator.EQ, low_bits, 0):
        return None
    divisor = masked.constant + 1
    if evaluate(correction.steps, in_arm)[result] != op(Operator.ADD, low_bits, -divisor):
        return None
    return _Idiom(result, op(Operator.MOD, x, divisor))


def _as_mask(value: Value) -> WithConstant | None:
    if byte := operands(value, Operator.ZEXT8):
        return WithConstant(byte[0], 0xFF)
    return by_constant(value, Operator.AND)


def _fold(block: Block, test: Step, idiom: _Idiom) -> None:
    """Puts the operation in the branch's place. The arm is left unreachable."""
    join, arm = block.successors
    # The operand's register may be written between the test and the branch.
    operand = Var("held")
    block.steps.insert(block.steps.index(test), Step(operand, operands(test.value, Operator.GE)[0], test.at))
    operation = op(idiom.operation.operator, operand, *idiom.operation.args[1:], size=idiom.operation.size)
    origin = (test.at, *(step.at for step in arm.steps))
    block.steps[-1] = Step(idiom.result, operation, test.at, origin)
    block.kind, block.successors = "goto", [join]
