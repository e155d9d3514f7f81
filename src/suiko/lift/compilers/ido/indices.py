"""IDO turns `a[i]` into a pointer that steps, and may do away with `i`."""

from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.loops import Induction, Loop
from suiko.lift.ir.sums import split
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.lift.values import inductions
from suiko.machine.lowering.operations import (
    Const,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    op,
    parts,
    step_parts,
)
from suiko.machine.lowering.operators import Operator


def restore_indices(state: State) -> None:
    """A pointer that steps along with the counter may have been `a[i]`."""
    inductions.restore_indices(state, _StrengthReduction(state))


class _StrengthReduction(inductions.StrengthReduction):
    def lost_counter(self, loop: Loop, found: dict[Var, Induction], flow: Dataflow) -> tuple[Var, Induction] | None:
        return _new_counter(loop, found, flow, self.picks)

    def is_made(self, start: Step, counting: Induction, loop: Loop, flow: Dataflow) -> bool:
        assert counting.start
        if counting.amount > 1 or type(start.value) in (Frame, Const):
            return True
        # The counter starts before the loop's guard, and the compiler's own pointers after it.
        return flow.place[start][0] is loop.before and flow.place[counting.start][0] is not loop.before


def _copies(loop: Loop, variable: Var, amount: int) -> int:
    """How many times the body has been written out, going by the offsets that a pointer is used at."""
    places = (
        split(part.address)
        for step in graph.all_steps(loop.blocks)
        for part in (step.target, *step_parts(step))
        if type(part) is Load
    )
    offsets = {place.offset for place in places if variable in (place.base, *(index for index, _ in place.indices))}
    for count in (4, 2):
        first = {offset for offset in offsets if offset < min(offsets) + amount // count}
        if (
            first
            and amount % count == 0
            and offsets == {at + k * amount // count for at in first for k in range(count)}
        ):
            return count
    return 1


def _distance(start: Value, end: Value) -> int | None:
    if type(start) is Frame and type(end) is Frame:
        return end.offset - start.offset
    one, other = split(start), split(end)
    return other.offset - one.offset if (one.base, one.indices) == (other.base, other.indices) else None


def _new_counter(loop: Loop, found: dict[Var, Induction], flow: Dataflow, picks: Picks) -> tuple[Var, Induction] | None:
    """With no other use for the index, the compiler tests the pointer or the offset against its last value."""
    test = loop.test.value
    if (
        type(test) is not Op
        or test.operator not in (Operator.NE, Operator.LTU)
        or loop.blocks[-1].successors[0] is not loop.blocks[0]
    ):
        return None
    variable, bound = test.args if test.args[0] in found or test.operator == Operator.LTU else test.args[::-1]
    if type(variable) is not Var or variable not in found or not (start := found[variable].start):
        return None
    limit, amount = flow.definition(bound), found[variable].amount
    distance = _distance(start.value, limit.value if limit else bound)
    copies, uses = _copies(loop, variable, amount), flow.reads[variable]
    is_offset = any(
        type(part) is Load and variable in parts(part) for step in uses for part in (step.target, *step_parts(step))
    )
    if not distance or (amount <= copies and type(start.value) is Const) or not is_offset:
        return None
    if amount <= 0 or distance < 0 or distance % amount or not picks.whether("counter", loop.test.at, True):
        return None
    counter = Var("counter")
    begin, update = (
        Step(counter, Const(0), start.at, start.origin),
        Step(counter, op(Operator.ADD, counter, copies), loop.test.at),
    )
    loop.before.steps.insert(len(loop.before.body), begin)
    loop.blocks[-1].steps.insert(-1, update)
    loop.test.value = op(Operator.LT, counter, distance // amount * copies)
    return counter, Induction(update, copies, begin)
