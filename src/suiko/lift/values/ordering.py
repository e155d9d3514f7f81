"""Puts steps and operands back in the order of the source."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import (
    COMMUTATIVE,
    by_constant,
)
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Block,
    Load,
    Op,
    Step,
    Var,
    parts,
)
from suiko.machine.lowering.operators import Operator


def sink_into_branches(state: State) -> None:
    """A delay slot holds the first step of the branch that needs it."""
    blocks, picks = state.blocks, state.picks
    live, sources = graph.live_in(blocks), graph.predecessors(blocks)
    for block in list(blocks):
        if block.kind != "branch" or not block.body:
            continue
        step, test = block.steps[-2:]
        if type(step.target) is not Var or step.at <= test.at or step.has_effect or step.target in parts(test.value):
            continue
        needing = [successor for successor in block.successors if step.target in live[successor]]
        if len(needing) != 1:
            continue
        if len(sources[needing[0]]) != 1:
            # Where it would spoil the test, it gets an arm of its own.
            tested = (other for other in block.body if type(other.target) is Var and other.target in parts(test.value))
            is_in_way = any(step.target in parts(other.value) for other in tested if other is not step)
            if is_in_way and needing[0] is block.successors[1] and picks.whether("sink", step.at, True):
                block.steps.remove(step)
                block.successors = [block.successors[0], Block(step.at, [step], successors=needing)]
                blocks.insert(blocks.index(block) + 1, block.successors[1])
            continue
        # In the middle of `a || b`, or of a switch's tests, there is no place for it.
        goes_on_testing = needing[0].kind == "branch" and (
            not set(needing[0].successors).isdisjoint(block.successors) or _same_subject(test, needing[0].steps[-1])
        )
        is_variable = sum(other.target is step.target for other in graph.all_steps(blocks)) > 1
        if not is_variable or picks.whether("sink", step.at, not goes_on_testing):
            block.steps.remove(step)
            needing[0].steps.insert(0, step)


def _same_subject(one: Step, other: Step) -> bool:
    """As in the tests of a `switch`."""
    first, second = (
        by_constant(step.value, Operator.EQ) or by_constant(step.value, Operator.NE) for step in (one, other)
    )
    return first is not None and second is not None and first[0] == second[0]


def order_operands(state: State) -> None:
    """Without a scheduler, the operand that was computed first was written first."""
    blocks = state.blocks
    flow = Dataflow(blocks)
    for step in graph.all_steps(blocks):
        value = step.value
        if type(value) is Op and value.operator in COMMUTATIVE:
            left, right = map(flow.definition, value.args)
            passing = all(type(arg) is Var and len(flow.reads[arg]) == 1 for arg in value.args)
            if left and right and passing and right.at >= 0 and flow.precedes(right, left):
                # Except in `x += y`, where y comes first.
                stores = (read.target for read in flow.reads.get(step.target, ())) if type(step.target) is Var else ()
                updated = [store.address for store in stores if type(store) is Load]
                if type(left.value) is not Load or left.value.address not in updated:
                    step.value = Op(value.operator, value.args[::-1])
