"""Finds loops, and their induction variables: those that step by a constant, once in each iteration.

Compilers rotate a loop so that its test is at the bottom, and put a copy of the test in front as a guard:

    for (i = 0; i < n; i++)         guard:   if n <= 0 goto after
        body;                       before:  i = 0
                                    header:  body
                                    latch:   i = i + 1; if i < n goto header
"""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import increment
from suiko.lift.ir.dataflow import Dataflow
from suiko.machine.lowering.operations import Block, Step, Var


class Loop(NamedTuple):
    """One that is entered only at its first block, and goes round only from a test at the end of its last."""

    blocks: list[Block]
    # The one block outside that leads in.
    before: Block

    @property
    def header(self) -> Block:
        return self.blocks[0]

    @property
    def latch(self) -> Block:
        return self.blocks[-1]

    @property
    def test(self) -> Step:
        return self.latch.steps[-1]


class Induction(NamedTuple):
    update: Step
    amount: int
    # Its only other write, if that is on the way in.
    start: Step | None


def may_have_loops(blocks: list[Block]) -> bool:
    """A quick test, which saves making a `Dataflow` for `loops`."""
    return bool(_back_edges(blocks))


def _back_edges(blocks: list[Block]) -> list[tuple[int, int]]:
    """For each branch that goes backward: the position of the block that it goes to, and its own."""
    positions: dict[Block, int] = {}
    edges = []
    for position, block in enumerate(blocks):
        positions[block] = position
        if block.kind != "branch":
            continue
        for successor in block.successors:
            if successor in positions:
                edges.append((positions[successor], position))
                break
    return edges


def loops(blocks: list[Block], flow: Dataflow) -> list[Loop]:
    """In the order of their ends, so an inner loop comes before the one around it."""
    found = []
    for first, last in _back_edges(blocks):
        inside = blocks[first : last + 1]
        entries = [block for block in flow.sources[blocks[first]] if block is not blocks[last]]
        if len(entries) == 1 and not _has_side_entry(inside, flow):
            found.append(Loop(inside, before=entries[0]))
    return found


def _has_side_entry(inside: list[Block], flow: Dataflow) -> bool:
    members = set(inside)
    return not all(members.issuperset(flow.sources[block]) for block in inside[1:])


def guard_of(loop: Loop, flow: Dataflow) -> Block | None:
    """The branch just before the loop, which may be the copy of its test."""
    block = loop.before
    if block.kind != "branch" and flow.sources[block]:
        block = flow.sources[block][0]
    return block if block.kind == "branch" else None


def inductions(loop: Loop, flow: Dataflow) -> dict[Var, Induction]:
    found = {}
    members = set(loop.blocks)
    for update in graph.all_steps(loop.blocks):
        variable, amount = update.target, increment(update)
        if amount is None or type(variable) is not Var or not _runs_once_an_iteration(update, loop, flow):
            continue
        other_writes = [write for write in flow.writes[variable] if write is not update]
        if not members.isdisjoint(map(flow.block_of, other_writes)):
            continue
        has_start = len(other_writes) == 1 and flow.precedes(other_writes[0], update) and not variable.partial
        found[variable] = Induction(update, amount, other_writes[0] if has_start else None)
    return found


def _runs_once_an_iteration(step: Step, loop: Loop, flow: Dataflow) -> bool:
    if not flow.precedes(step, loop.test):
        return False
    # It is in an inner loop if there is a jump back over it to anywhere but the header.
    position = loop.blocks.index(flow.block_of(step))
    up_to_step = set(loop.blocks[1 : position + 1])
    return all(up_to_step.isdisjoint(block.successors) for block in loop.blocks[position:])


def hoisted_steps(blocks: list[Block], flow: Dataflow) -> set[Step]:
    """The steps before each loop that the compiler put there: loop invariants, and the starts of its own pointers.

    GCC puts them last, after the start of the counter and after the guard.
    """
    found: set[Step] = set()
    for loop in loops(blocks, flow):
        if loop.before.kind != "goto":
            continue
        counters = _possible_counters(loop, flow)
        steps = loop.before.steps
        starts = [position for position, step in enumerate(steps) if step.target in counters]
        if starts:
            found.update(steps[starts[0] + 1 :])
        elif guard_of(loop, flow):
            found.update(steps)
    return found


def _possible_counters(loop: Loop, flow: Dataflow) -> set[Var]:
    """The variables that the loop reassigns, and that its last block writes or computes with."""
    in_latch: set[Var] = set()
    for step in loop.latch.steps:
        in_latch.update(step.value.variables)
        if type(step.target) is Var:
            in_latch.add(step.target)
    written = in_latch.intersection(graph.writes(loop.blocks))
    counters = {variable for variable in written if not flow.definition(variable)}
    # A counter that the guard tests was started before that, so what starts after it is the compiler's.
    guard = guard_of(loop, flow)
    guarded = counters.intersection(guard.steps[-1].reads, loop.test.reads) if guard else None
    return guarded or counters
