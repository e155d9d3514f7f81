"""Makes a value of a branch that only chooses between two, for one use right after it.

    if (thing->kind && ABS(thing->id) < 8)

    block 1:  if u32[p] < 0 goto 3 else 2
    block 2:  v0 = u32[p]; goto 4
    block 3:  v0 = -u32[p]                      =>   block 1:  if select(u32[p] >= 0, u32[p], -u32[p]) < 8 goto ...
    block 4:  if v0 < 8 goto ...

As one block, the test can then be joined to those around it.
"""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import places_of
from suiko.lift.ir.algebra import by_constant, negation, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Call, Load, Step, Value, Var, op, replace_in
from suiko.machine.lowering.operators import Operator


class _Diamond(NamedTuple):
    variable: Var
    value: Value
    # The steps that set the variable.
    writes: tuple[Step, Step]
    join: Block


def fold_diamonds(state: State) -> None:
    """From the last, so that the inner one of `a ? b : c ? d : e` comes first."""
    blocks, flow = state.blocks, Dataflow(state.blocks)
    for head in [block for block in reversed(blocks) if block.kind == "branch"]:
        diamond = _of_two_arms(head, flow) or _of_a_negation(head, flow)
        if diamond and _fold(head, diamond, state, flow):
            graph.tidy(blocks)
            flow = Dataflow(blocks)


def _only_assignment(arm: Block, head: Block, flow: Dataflow) -> Step | None:
    if arm.kind != "goto" or len(arm.steps) != 1 or flow.sources.get(arm) != [head]:
        return None
    (step,) = arm.steps
    return step if type(step.target) is Var and not step.has_effect else None


def _of_two_arms(head: Block, flow: Dataflow) -> _Diamond | None:
    """The arm that comes first in the code came first in the source."""
    if head not in flow.sources or head.kind != "branch":
        return None
    taken, not_taken = head.successors
    otherwise, then = (_only_assignment(arm, head, flow) for arm in head.successors)
    if not then or not otherwise or then.target is not otherwise.target or taken.successors != not_taken.successors:
        return None
    assert type(then.target) is Var
    value = op(Operator.SELECT, negation(head.steps[-1].value), then.value, otherwise.value)
    return _Diamond(then.target, value, (then, otherwise), taken.successors[0])


def _of_a_negation(head: Block, flow: Dataflow) -> _Diamond | None:
    """GCC's form of `x < 0 ? -x : x`: `v = x; if (v < 0) v = -v;`."""
    if head not in flow.sources or head.kind != "branch" or not head.body:
        return None
    (join, arm), (first, test) = head.successors, head.steps[-2:]
    negated, compared = _only_assignment(arm, head, flow), by_constant(test.value, Operator.GE)
    variable = first.target
    if not negated or arm.successors != [join] or type(variable) is not Var or first.has_effect:
        return None
    if compared != (variable, 0) or negated.target is not variable:
        return None
    if operands(negated.value, Operator.NEG) != (variable,) or variable in first.reads:
        return None
    value = op(Operator.SELECT, op(Operator.LT, first.value, 0), op(Operator.NEG, first.value), first.value)
    return _Diamond(variable, value, (first, negated), join)


def _fold(head: Block, diamond: _Diamond, state: State, flow: Dataflow) -> bool:
    variable, value, writes, join = diamond
    test = head.steps[-1]
    if not join.steps or len(flow.sources[join]) != 2 or test.value.has_effect or variable in value.variables:
        return False
    reads = [read for read in flow.reads_of(variable) if read is not test and read not in writes]
    use = join.steps[0]
    if (
        reads != [use]
        or len(flow.writes[variable]) != 2
        or any(variable in place.variables for place in places_of(use))
    ):
        return False
    if _has_other_effects(use):
        return False
    is_likely = _is_likely(head, diamond, use, state, flow)
    if is_likely is None or not state.picks.whether("selection", test.at, is_likely):
        return False
    replace_in(use, variable, value)
    for step in (test, *writes):
        use.absorb(step)
    head.steps = [step for step in head.body if step not in writes]
    head.kind, head.successors = "goto", [join]
    return True


def _has_other_effects(use: Step) -> bool:
    """Any but the call that the step is for. It might run before the value is chosen."""
    operands_have_effects = type(use.value) is not Call or any(argument.has_effect for argument in use.value.args)
    is_stored_after_call = type(use.target) is Load and use.target.address.has_effect
    return (use.value.has_effect and operands_have_effects) or is_stored_after_call


def _is_likely(head: Block, diamond: _Diamond, use: Step, state: State, flow: Dataflow) -> bool | None:
    """None where it is not worth asking."""
    is_tested = diamond.join.kind == "branch" and not diamond.join.body
    if state.setting.traits.schedules:
        # For `p->id = a ? b : c`, each arm would have had the store.
        return not (use.value is diamond.variable and type(use.target) is Load)
    # Elsewhere this is left until the C is written, unless the test is one of several.
    follows_test = any(source.kind == "branch" for source in flow.sources[head])
    is_negation = flow.block_of(diamond.writes[0]) is head
    return True if is_tested and is_negation and follows_test and len(head.steps) == 2 else None
