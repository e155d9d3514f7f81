"""Takes an assignment out of a condition, where the source is likelier to have said the expression again.

if (a || (y = p->y + p->dy, y > 160 || y < -16))        if (a || p->y + p->dy > 160 || p->y + p->dy < -16)
"""

from functools import partial

from suiko.lift.control.conditions import either
from suiko.lift.ir.algebra import narrowness, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import Step, Value, Var, parts, rebuilt
from suiko.machine.lowering.operators import Operator


def dissolve_commas(state: State) -> None:
    tests = [block.steps[-1] for block in state.blocks if block.kind == "branch"]
    with_commas = [test for test in tests if any(operands(part, Operator.AFTER) for part in parts(test.value))]
    if not with_commas:
        return
    flow = Dataflow(state.blocks)
    for test in with_commas:
        test.value = rebuilt(test.value, partial(_dissolved, test, state, flow))


def _dissolved(test: Step, state: State, flow: Dataflow, part: Value) -> Value:
    if alternatives := operands(part, Operator.LOR):
        return either(*alternatives)
    if not operands(part, Operator.AFTER):
        return part
    variable, value, tested = operands(part, Operator.AFTER)
    if type(variable) is not Var or value.has_effect or tested.has_effect or flow.writes_of(variable):
        return part
    is_only_used_there = len(flow.reads_of(variable)) == 1 + tested.variables.count(variable)
    if not is_only_used_there or any(operands(inner, Operator.AFTER) for inner in parts(tested)):
        return part
    # Put in an `int` first, a narrow value is compared as signed.
    is_widened = state.setting.traits.shortens and narrowness(value) is not None
    if not state.picks.whether("inline", test.at, not is_widened, about=variable):
        return part
    return rebuilt(tested, lambda inner: value if inner is variable else inner)
