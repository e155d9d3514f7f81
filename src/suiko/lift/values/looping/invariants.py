"""Puts back into its loop a variable that the compiler took out of it.

    source                              compiled                    restored
    for (i = 0; i < 2; i++) {           i = 0; s = p + 40           i = 0
        s = &p->sprite; ...             loop: ...                   loop: s = p + 40; ...

Set before the loop, the source would have it before the counter's start too.
"""

from suiko.lift.ir.accesses import loads_in
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.loops import hoisted_steps, loops, may_have_loops
from suiko.lift.state import State


def sink_invariants(state: State) -> None:
    blocks = state.blocks
    if not state.setting.traits.hoists_after_counter or not may_have_loops(blocks):
        return
    flow = Dataflow(blocks)
    hoisted = hoisted_steps(blocks, flow)
    for loop in loops(blocks, flow):
        for step in reversed(loop.before.body):
            reads = flow.reads_of(step.target)
            is_fixed = all(map(flow.definition, step.value.variables)) and not loads_in(step.value)
            if step not in hoisted or not flow.definition(step.target) or not is_fixed or step.has_effect:
                continue
            is_read_inside = all(flow.block_of(read) in loop.blocks for read in reads)
            if is_read_inside and state.picks.whether("invariant", step.at, default=True):
                loop.before.steps.remove(step)
                loop.header.steps.insert(0, step)
                flow = Dataflow(blocks)
