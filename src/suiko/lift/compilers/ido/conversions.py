"""What is left of IDO's conversion of a float to an unsigned integer, once its overflow is known not to happen."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, is_operation
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import ZERO
from suiko.machine.lowering.operators import Operator


def drop_sign_checks(state: State) -> None:
    """A negative result is replaced by all ones. C leaves that case undefined, and the source has nothing for it.

    source              compiled                            restored
    x = (u32)f;         x = ftou(f)                         x = ftou(f)
                        if x < 0 goto negative
                        negative: x = -1
    """
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        test = by_constant(block.steps[-1].value, Operator.LT) if block.kind == "branch" else None
        if not test or test.constant != 0:
            continue
        latest = next((step for step in reversed(block.body) if step.target is test.operand), None)
        if latest and is_operation(flow.defined_as(latest.value), Operator.FTOU):
            block.steps[-1].value = ZERO
    graph.tidy(state.blocks)
