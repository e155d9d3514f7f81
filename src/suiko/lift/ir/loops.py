"""Finds loops, and the variables that step once in each iteration."""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant
from suiko.lift.ir.dataflow import Dataflow
from suiko.machine.lowering.operations import (
    Block,
    Step,
    Var,
    parts,
)
from suiko.machine.lowering.operators import Operator


class Loop(NamedTuple):
    """One that is entered at its top, and goes round from one test at its bottom."""

    blocks: list[Block]
    # The one block outside that leads in.
    before: Block

    @property
    def test(self) -> Step:
        return self.blocks[-1].steps[-1]


class Induction(NamedTuple):
    update: Step
    amount: int
    # Its only other write, if that is on the way in.
    start: Step | None


def loops(blocks: list[Block], flow: Dataflow) -> list[Loop]:
    found = []
    for end, latch in enumerate(blocks):
        top = next((block for block in latch.successors if block in blocks[: end + 1]), None)
        if top and latch.kind == "branch" and len(flow.sources[top]) == 2 and flow.always_after(latch.steps[-1], top):
            inside = blocks[blocks.index(top) : end + 1]
            if all(source in inside for block in inside[1:] for source in flow.sources[block]):
                found.append(Loop(inside, next(source for source in flow.sources[top] if source is not latch)))
    return found


def hoisted_steps(blocks: list[Block], flow: Dataflow) -> set[Step]:
    """GCC puts what it takes out of a loop, and its own pointers, after the counter's start and the first test."""
    found: set[Step] = set()
    for loop in loops(blocks, flow):
        tested = {part for step in loop.blocks[-1].steps for part in (step.target, *parts(step.value))}
        tested &= {step.target for step in graph.all_steps(loop.blocks) if not flow.definition(step.target)}
        steps = loop.before.steps if loop.before.kind == "goto" else []
        starts = [at for at, step in enumerate(steps) if type(step.target) is Var and step.target in tested]
        if starts or guard_of(loop, flow):
            found.update(steps[starts[0] + 1 if starts else 0 :])
    return found


def inductions(loop: Loop, flow: Dataflow) -> dict[Var, Induction]:
    found = {}
    for step in graph.all_steps(loop.blocks):
        variable, added = step.target, by_constant(step.value, Operator.ADD)
        if type(variable) is Var and added and added[0] is variable and flow.precedes(step, loop.test):
            others = [write for write in flow.writes[variable] if write is not step]
            block = flow.place[step][0]
            is_nested = any(
                b in loop.blocks[1 : loop.blocks.index(block) + 1]
                for later in loop.blocks[loop.blocks.index(block) :]
                for b in later.successors
            )
            if not is_nested and all(flow.place[write][0] not in loop.blocks for write in others):
                is_begun = len(others) == 1 and flow.precedes(others[0], step) and not variable.partial
                found[variable] = Induction(step, added[1], others[0] if is_begun else None)
    return found


def guard_of(loop: Loop, flow: Dataflow) -> Block | None:
    block = (
        loop.before
        if loop.before.kind == "branch"
        else flow.sources[loop.before][0]
        if flow.sources[loop.before]
        else None
    )
    return block if block and block.kind == "branch" else None
