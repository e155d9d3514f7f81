"""Undoes strength reduction: IDO makes `a[i]` a pointer that steps, and drops `i` if nothing else needs it.

    for (i = 0; i < 8; i++) {         s0 = &gThings                           i = 0
        tell(gThings[i].id, 1);   top:                                    top:
    }                                 call &tell(u32[s0], 1)                  call &tell(u32[&gThings + i * 48], 1)
                                      s0 = s0 + 48                            i = i + 1
                                      if s0 != &gThings+384 goto top          if i < 8 goto top

`values/inductions.py` replaces the pointers. This module tells it which are IDO's, and gives the loop its counter back.
"""

from typing import NamedTuple

from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.loops import Induction, Loop
from suiko.lift.ir.sums import distance_between
from suiko.lift.state import State
from suiko.lift.values.looping import inductions
from suiko.machine.lowering.operations import Const, Frame, Op, Step, Value, Var
from suiko.machine.lowering.operators import Operator


class _EndTest(NamedTuple):
    """The loop goes on until the variable reaches the end."""

    variable: Var
    end: Value


def restore_indices(state: State) -> None:
    """A pointer that steps along with the counter may have been `a[i]`."""
    inductions.restore_indices(state, _StrengthReduction(state))


class _StrengthReduction(inductions.StrengthReduction):
    def lost_counter(self, loop: Loop, found: dict[Var, Induction], flow: Dataflow) -> tuple[Var, Induction] | None:
        """With no other use for the counter, IDO tests a pointer or a byte offset against its last value."""
        test = _end_test(loop, found)
        if not test or not inductions.is_in_an_address(test.variable, flow):
            return None
        induction = found[test.variable]
        count = _iteration_count(induction, test.end, flow)
        # Of a count, IDO can see that the first iteration runs. A test of pointers it makes at the top too.
        is_guarded = any(read.target is None and read is not loop.test for read in flow.reads_of(test.end))
        if not count or not self.picks.whether("counter", loop.test.at, default=not is_guarded):
            return None
        assert induction.start
        return inductions.add_counter(loop, range(count), induction.start)

    def is_made(self, start: Step, counting: Induction, loop: Loop, flow: Dataflow) -> bool:
        assert counting.start
        if counting.amount > 1 or type(start.value) in (Frame, Const):
            return True
        # The counter starts before the loop's guard, and the compiler's own pointers after it.
        return flow.block_of(start) is loop.before and flow.block_of(counting.start) is not loop.before


def _end_test(loop: Loop, found: dict[Var, Induction]) -> _EndTest | None:
    """`variable != end`, either way round, or `variable < end`."""
    test = loop.test.value
    if type(test) is not Op or test.operator not in (Operator.NE, Operator.LTU):
        return None
    if loop.latch.successors[0] is not loop.header:
        return None
    variable, end = test.args
    if test.operator == Operator.NE and variable not in found:
        variable, end = end, variable
    if type(variable) is not Var or variable not in found:
        return None
    return _EndTest(variable, end)


def _iteration_count(induction: Induction, end: Value, flow: Dataflow) -> int | None:
    """None unless it is a constant, and the variable climbs as a pointer or a byte offset does."""
    if not induction.start or induction.amount <= 0:
        return None
    if induction.amount == 1 and type(induction.start.value) is Const:
        return None  # This is the counter itself.
    distance = distance_between(induction.start.value, flow.defined_as(end))
    if distance is None or distance <= 0 or distance % induction.amount:
        return None
    return distance // induction.amount
