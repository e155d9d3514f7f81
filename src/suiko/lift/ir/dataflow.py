"""Answers one question: can this value be computed over there instead?"""

from collections.abc import Callable
from functools import cached_property

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant
from suiko.lift.ir.sums import may_overlap
from suiko.machine.lowering.operations import (
    NOTHING,
    Block,
    Call,
    Load,
    Step,
    Value,
    Var,
    at_address,
    parts,
    rebuilt,
    step_parts,
)
from suiko.machine.lowering.operators import Operator


class Dataflow:
    """Passes blank the steps that they remove, so that positions hold until `sweep`."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.place: dict[Step, tuple[Block, int]] = {}
        self.writes: dict[Var, list[Step]] = {}
        # A step is listed once for each time that it reads the variable.
        self.reads: dict[Var, list[Step]] = {}
        self._middles: dict[tuple[Block, Block], list[Block]] = {}
        for block in blocks:
            for index, step in enumerate(block.steps):
                self.place[step] = block, index
                if type(step.target) is Var:
                    self.writes.setdefault(step.target, []).append(step)
                for variable in step.reads:
                    self.reads.setdefault(variable, []).append(step)

    @cached_property
    def sources(self) -> dict[Block, list[Block]]:
        return graph.predecessors(self.blocks)

    @cached_property
    def _dominators(self) -> dict[Block, set[Block]]:
        return graph.dominators(self.blocks)

    def definition(self, value: Value | None) -> Step | None:
        """The one step that sets a variable, if there is only one."""
        if type(value) is not Var or value.partial:
            return None
        writes = self.writes.get(value, ())
        return writes[0] if len(writes) == 1 else None

    def always_after(self, step: Step, block: Block) -> bool:
        return block in self._dominators[self.place[step][0]]

    def precedes(self, first: Step, second: Step) -> bool:
        """Whether every path to the second step runs the first."""
        (block, index), (other, other_index) = self.place[first], self.place[second]
        return index < other_index if block is other else block in self._dominators[other]

    def _middle(self, start: Block, end: Block) -> list[Block]:
        """The blocks on the way back from `end` to `start`, which dominates it."""
        if (start, end) not in self._middles:
            seen, pending = {start: None}, [end]
            while pending:
                found = [source for source in self.sources[pending.pop()] if source not in seen]
                seen.update(dict.fromkeys(found))
                pending += found
            self._middles[start, end] = list(seen)[1:]
        return self._middles[start, end]

    def repeats_without(self, first: Step, second: Step) -> bool:
        """Whether the second step is in a loop that the first is not."""
        start, end = self.place[first][0], self.place[second][0]
        return start is not end and end in self._middle(start, end)

    def between(self, first: Step, second: Step) -> list[Step]:
        (start, index), (end, end_index) = self.place[first], self.place[second]
        if start is end and index < end_index:
            return start.steps[index + 1 : end_index]
        return start.steps[index + 1 :] + graph.all_steps(self._middle(start, end)) + end.steps[:end_index]

    def may_overlap(self, first: Load, second: Load) -> bool:
        """Sees through a pointer that is another one plus a constant."""

        def expanded(value: Value) -> Value:
            definition = self.definition(value)
            added = definition and by_constant(definition.value, Operator.ADD)
            return rebuilt(definition.value, expanded) if definition and added and self.definition(added[0]) else value

        return may_overlap(first, second) and may_overlap(
            *(at_address(place, rebuilt(place.address, expanded)) for place in (first, second))
        )

    def waits(self, first: Step, second: Step) -> bool:
        """Whether a statement or a branch comes between the steps."""
        return self.place[first][0] is not self.place[second][0] or any(
            step.has_effect for step in self.between(first, second)
        )

    def unchanged(self, value: Value, first: Step, second: Step) -> bool:
        """Whether a value computed at the first step would be the same at the second."""
        return self.outlasts(value, first.target, lambda: self.between(first, second))

    def outlasts(self, value: Value, holder: Value | None, steps: Callable[[], list[Step]]) -> bool:
        """Whether a value is the same after it is put in the holder and the steps have run."""
        variables, loads, calls = [], [], False
        for part in parts(value):
            if type(part) is Var:
                if len(self.writes.get(part, ())) > 1 or part.partial:
                    variables.append(part)
            elif type(part) is Load:
                loads.append(part)
                calls |= part.volatile
            elif type(part) is Call:
                calls = True
        if not (variables or loads or calls):
            return True
        if holder in variables:
            return False
        for step in steps():
            target = step.target
            if type(target) is Var and target in variables:
                return False
            if type(target) is Load and (calls or any(self.may_overlap(load, target) for load in loads)):
                return False
            if calls and any(type(part) in (Load, Call) for part in parts(step.value)):
                return False
            if loads and any(type(part) is Call for part in step_parts(step)):
                return False
        return True


def blank(step: Step) -> None:
    step.target, step.value = None, NOTHING


def sweep(blocks: list[Block]) -> None:
    """Remove the steps that nothing depends on."""
    writes: dict[Var, list[Step]] = {}
    pending: list[Step] = []
    for block in blocks:
        for step in block.body:
            if type(step.target) is Var:
                writes.setdefault(step.target, []).append(step)
            if step.has_effect:
                pending.append(step)
        pending += block.steps[len(block.body) :]
    needed, read = set(pending), set()
    while pending:
        for part in pending.pop().reads:
            if part not in read:
                read.add(part)
                found = [step for step in writes.get(part, ()) if step not in needed]
                needed.update(found)
                pending += found
    for block in blocks:
        block.steps = [step for step in block.steps if step in needed and step.target != step.value]
        for step in block.steps:
            if type(step.target) is Var and step.target not in read:
                step.target = None
