"""Operations that compilers spell with a branch. Runs while variables are still registers."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, operands, simplified
from suiko.lift.ir.evaluation import evaluate, known
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Const, Op, Step, Value, Var, op
from suiko.machine.lowering.operators import Operator

_TWO_TO_THE_32 = (Const(0x4F800000), op(Operator.PAIR, 0x41F00000, 0), op(Operator.PAIR, 0, 0x41F00000))


def _operation(tested: Value, positive: Value, negative: Value) -> Op | None:
    """What is computed, given a register's value when the tested one is at least zero and when it is not."""
    bias = by_constant(negative, Operator.ADD)
    if positive == tested and bias and negative == simplified(op(Operator.ADD, tested, bias[1] - _addend(tested))):
        amount = bias[1] - _addend(tested)
        return op(Operator.BIASED, tested, amount) if amount > 0 and amount & (amount + 1) == 0 else None
    shift = by_constant(positive, Operator.SAR)
    if shift and shift[0] == tested:
        rounded = op(Operator.SAR, simplified(op(Operator.ADD, tested, (1 << shift[1]) - 1)), shift[1])
        return op(Operator.DIV, tested, 1 << shift[1]) if negative == rounded else None
    added = operands(negative, Operator.FADD)
    if operands(positive, Operator.ITOF) == (tested,) and added[:1] == (positive,) and added[1] in _TWO_TO_THE_32:
        return op(Operator.UTOF, tested, size=negative.size if type(negative) is Op else 4)
    return None


def _addend(value: Value) -> int:
    return (by_constant(value, Operator.ADD) or (value, 0))[1]


def _remainder(arm: Block, join: Block, tested: Value, state: dict[Var, Value]) -> tuple[Var, Op] | None:
    """`r = x & 7; if (x < 0 && r != 0) r -= 8;`"""
    fix = arm.successors[1]
    if arm.successors[0] is not join or fix.successors != [join] or len(fix.steps) != 1:
        return None
    register, inside = fix.steps[0].target, evaluate(arm.steps, state)
    masked = inside.get(register) if type(register) is Var else None
    mask = masked and (
        by_constant(masked, Operator.AND)
        or (operands(masked, Operator.ZEXT8) and (operands(masked, Operator.ZEXT8)[0], 255))
    )
    if type(register) is not Var or not masked or not mask or mask[0] != tested or state.get(register) != masked:
        return None
    tests_zero = known(arm.steps[-1].value, inside) == op(Operator.EQ, masked, 0)
    adjusts = evaluate(fix.steps, inside)[register] == op(Operator.ADD, masked, ~mask[1])
    return (register, op(Operator.MOD, tested, mask[1] + 1)) if tests_zero and adjusts else None


def fold_branch_idioms(state: State) -> None:
    blocks = state.blocks
    sources, live = graph.predecessors(blocks), None
    for block in blocks:
        if block.kind != "branch" or len(sources[arm := block.successors[1]]) != 1 or len(arm.steps) > 5:
            continue
        join, test = block.successors[0], _test_of(block)
        if not test or any(step.has_effect for step in arm.steps):
            continue
        before = evaluate(block.steps[: block.steps.index(test)], {})
        subject, bound = (known(arg, before) for arg in operands(test.value, Operator.GE))
        if bound != Const(0):
            continue
        live = live or graph.live_in(blocks)
        at_branch = evaluate(block.steps[block.steps.index(test) :], before)
        written = [step.target for step in arm.steps if type(step.target) is Var and step.target in live[join]]
        found = None
        if arm.kind == "branch" and not written:
            found = _remainder(arm, join, subject, at_branch)
        elif arm.successors == [join] and len(set(written)) == 1:
            register = written[0]
            operation = _operation(subject, at_branch.get(register, register), evaluate(arm.steps, at_branch)[register])
            found = (register, operation) if operation else None
        if found:
            held = Var("held")
            block.steps.insert(block.steps.index(test), Step(held, operands(test.value, Operator.GE)[0], test.at))
            origin = (test.at, *(step.at for step in arm.steps))
            block.steps[-1] = Step(
                found[0], Op(found[1].operator, (held, *found[1].args[1:]), found[1].size), test.at, origin
            )
            block.kind, block.successors = "goto", [join]
    graph.tidy(blocks)


def _test_of(block: Block) -> Step | None:
    """The step that computes a branch's condition, if that is `>=`."""
    wanted = block.steps[-1].value
    for step in reversed(block.steps[:-1]):
        if step.target is wanted:
            if type(step.value) is not Var:
                return step if operands(step.value, Operator.GE) else None
            wanted = step.value
    return None
