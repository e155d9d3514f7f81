"""Operations that compilers spell with a branch. Runs while variables are still registers."""

from itertools import pairwise

from suiko.lift import graph
from suiko.lift.algebra import by_constant, operands, simplified
from suiko.machine.operations import Block, Const, Load, Op, Step, Value, Var, const, op, rebuilt

_TRAP = const(0xFFFA5A5A)
_TWO_TO_THE_32 = (Const(0x4F800000), op("pair", 0x41F00000, 0), op("pair", 0, 0x41F00000))


def _known(value: Value, state: dict[Var, Value]) -> Value:
    return rebuilt(value, lambda part: state.get(part, part) if type(part) is Var else simplified(part))


def _evaluate(steps: list[Step], state: dict[Var, Value]) -> dict[Var, Value]:
    """Registers in terms of those at the start. What cannot be followed becomes a fresh unknown."""
    state = dict(state)
    for step in steps:
        if type(step.target) is Var:
            opaque = type(step.value) is Load or graph.has_effect(step.value)
            state[step.target] = Var("unknown") if opaque else _known(step.value, state)
    return state


def _operation(tested: Value, positive: Value, negative: Value) -> Op | None:
    """What is computed, given a register's value when the tested one is at least zero and when it is not."""
    bias = by_constant(negative, "add")
    if positive == tested and bias and negative == simplified(op("add", tested, bias[1] - _addend(tested))):
        amount = bias[1] - _addend(tested)
        return op("biased", tested, amount) if amount > 0 and amount & (amount + 1) == 0 else None
    shift = by_constant(positive, "sar")
    if shift and shift[0] == tested:
        rounded = op("sar", simplified(op("add", tested, (1 << shift[1]) - 1)), shift[1])
        return op("div", tested, 1 << shift[1]) if negative == rounded else None
    added = operands(negative, "fadd")
    if operands(positive, "itof") == (tested,) and added[:1] == (positive,) and added[1] in _TWO_TO_THE_32:
        return op("utof", tested, size=negative.size if type(negative) is Op else 4)
    return None


def _addend(value: Value) -> int:
    return (by_constant(value, "add") or (value, 0))[1]


def _remainder(arm: Block, join: Block, tested: Value, state: dict[Var, Value]) -> tuple[Var, Op] | None:
    """`r = x & 7; if (x < 0 && r != 0) r -= 8;`"""
    fix = arm.successors[1]
    if arm.successors[0] is not join or fix.successors != [join] or len(fix.steps) != 1:
        return None
    register, inside = fix.steps[0].target, _evaluate(arm.steps, state)
    masked = inside.get(register) if type(register) is Var else None
    mask = masked and (
        by_constant(masked, "and") or (operands(masked, "zext8") and (operands(masked, "zext8")[0], 255))
    )
    if type(register) is not Var or not masked or not mask or mask[0] != tested or state.get(register) != masked:
        return None
    tests_zero = _known(arm.steps[-1].value, inside) == op("eq", masked, 0)
    adjusts = _evaluate(fix.steps, inside)[register] == op("add", masked, ~mask[1])
    return (register, op("mod", tested, mask[1] + 1)) if tests_zero and adjusts else None


def fold_branches(blocks: list[Block]) -> None:
    sources, live = graph.predecessors(blocks), None
    for block in blocks:
        if block.kind != "branch" or len(sources[arm := block.successors[1]]) != 1 or len(arm.steps) > 5:
            continue
        join, test = block.successors[0], _test_of(block)
        if not test or any(graph.is_effect(step) for step in arm.steps):
            continue
        before = _evaluate(block.steps[: block.steps.index(test)], {})
        subject, bound = (_known(arg, before) for arg in operands(test.value, "ge"))
        if bound != Const(0):
            continue
        live = live or graph.live_in(blocks)
        state = _evaluate(block.steps[block.steps.index(test) :], before)
        written = [step.target for step in arm.steps if type(step.target) is Var and step.target in live[join]]
        found = None
        if arm.kind == "branch" and not written:
            found = _remainder(arm, join, subject, state)
        elif arm.successors == [join] and len(set(written)) == 1:
            register = written[0]
            operation = _operation(subject, state.get(register, register), _evaluate(arm.steps, state)[register])
            found = (register, operation) if operation else None
        if found:
            held = Var("held")
            block.steps.insert(block.steps.index(test), Step(held, operands(test.value, "ge")[0], test.at))
            origin = (test.at, *(step.at for step in arm.steps))
            block.steps[-1] = Step(
                found[0], Op(found[1].name, (held, *found[1].args[1:]), found[1].size), test.at, origin
            )
            block.kind, block.successors = "goto", [join]
    graph.tidy(blocks)


def drop_stack_filling(blocks: list[Block]) -> None:
    """With -trapuv, IDO's prologue fills the frame with a value that traps."""
    for before, loop in pairwise(blocks[:3]):
        state, stores = _evaluate(before.steps, {}), [step for step in loop.steps if graph.is_effect(step)]
        if loop in loop.successors and stores and all(_known(step.value, state) == _TRAP for step in stores):
            loop.steps, loop.kind, loop.successors = [], "goto", loop.successors[1:]
            graph.tidy(blocks)
            return


def _test_of(block: Block) -> Step | None:
    """The step that computes a branch's condition, if that is `>=`."""
    wanted = block.steps[-1].value
    for step in reversed(block.steps[:-1]):
        if step.target is wanted:
            if type(step.value) is not Var:
                return step if operands(step.value, "ge") else None
            wanted = step.value
    return None
