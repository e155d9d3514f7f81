"""Where variables are written and read, whether a value can be computed somewhere else, and which steps are dead."""

from collections.abc import Callable, Sequence
from functools import cached_property

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import is_literal, loads_in, loads_or_calls, makes_call
from suiko.lift.ir.algebra import by_constant
from suiko.lift.ir.sums import may_overlap, split
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import NOTHING, Address, Block, Load, Step, Value, Var, at_address, rebuilt
from suiko.machine.lowering.operators import Operator


class Dataflow:
    """An index of the steps as they are when it is made.

    A pass that removes a step calls `blank` on it, so that the positions of the others hold until it calls `sweep`.
    """

    def __init__(self, blocks: list[Block], keeps_global_pointers: bool = False) -> None:
        """`keeps_global_pointers` is the trait of that name."""
        self._keeps_global_pointers = keeps_global_pointers
        place: dict[Step, tuple[Block, int]] = {}
        writes: dict[Var, list[Step]] = {}
        reads: dict[Var, list[Step]] = {}
        for block in blocks:
            for index, step in enumerate(block.steps):
                place[step] = block, index
                if type(step.target) is Var:
                    writes.setdefault(step.target, []).append(step)
                for variable in step.reads:
                    reads.setdefault(variable, []).append(step)
        self.blocks = blocks
        # Each step's block, and its position in that.
        self.positions = place
        self.writes = writes
        # A step is listed once for each time that it reads the variable.
        self.reads = reads
        self._blocks_between: dict[tuple[Block, Block], list[Block]] = {}

    # Writes and reads

    def writes_of(self, variable: Value | None) -> Sequence[Step]:
        """Empty for anything but a variable."""
        return self.writes.get(variable, ()) if type(variable) is Var else ()

    def reads_of(self, variable: Value | None) -> Sequence[Step]:
        """Empty for anything but a variable."""
        return self.reads.get(variable, ()) if type(variable) is Var else ()

    def definition(self, value: Value | None) -> Step | None:
        """The step that sets a variable, if there is only one and it runs before every read."""
        if type(value) is not Var or value.partial:
            return None
        writes = self.writes.get(value, ())
        return writes[0] if len(writes) == 1 else None

    def defined_as(self, value: Value) -> Value:
        """What a variable's one definition gives it, which may have changed since. Other values stay as they are."""
        definition = self.definition(value)
        return definition.value if definition else value

    def stores_of(self, variable: Value | None) -> list[tuple[Step, Load]]:
        """Each step that stores the variable just as it is, with the place."""
        stores = []
        for read in self.reads_of(variable):
            if read.value is variable and type(read.target) is Load:
                stores.append((read, read.target))
        return stores

    def destinations(self, step: Step) -> list[Var | Load | None]:
        """The targets of the steps that read what this one writes."""
        return [read.target for read in self.reads_of(step.target)]

    def move_reads(self, variable: Var, old: Step, new: Sequence[Step]) -> None:
        """Notes that the reads of a variable in one step are now made by each of those others instead."""
        reads: list[Step] = []
        for read in self.reads[variable]:
            reads += new if read is old else [read]
        self.reads[variable] = reads

    # The order of steps

    @cached_property
    def sources(self) -> dict[Block, list[Block]]:
        """Each block's predecessors."""
        return graph.predecessors(self.blocks)

    @cached_property
    def _dominators(self) -> dict[Block, set[Block]]:
        return graph.dominators(self.blocks)

    def block_of(self, step: Step) -> Block:
        return self.positions[step][0]

    def position_of(self, step: Step) -> int:
        """In its block."""
        return self.positions[step][1]

    def in_one_block(self, first: Step, second: Step) -> bool:
        return self.positions[first][0] is self.positions[second][0]

    def are_adjacent(self, first: Step, second: Step) -> bool:
        block, index = self.positions[first]
        return self.positions[second] == (block, index + 1)

    def always_after(self, step: Step, block: Block) -> bool:
        """Whether the block dominates the step."""
        return block in self._dominators[self.block_of(step)]

    def precedes(self, first: Step, second: Step) -> bool:
        """Whether every path to the second step runs the first."""
        first_block, first_index = self.positions[first]
        second_block, second_index = self.positions[second]
        if first_block is second_block:
            return first_index < second_index
        return first_block in self._dominators[second_block]

    def between(self, first: Step, second: Step) -> list[Step]:
        """Every step that may run on the way from the first to the second, which it precedes."""
        start, start_index = self.positions[first]
        end, end_index = self.positions[second]
        if start is end and start_index < end_index:
            return start.steps[start_index + 1 : end_index]
        return start.steps[start_index + 1 :] + graph.all_steps(self._middle(start, end)) + end.steps[:end_index]

    def repeats_without(self, first: Step, second: Step) -> bool:
        """Whether the second step is in a loop that the first is not."""
        start, end = self.block_of(first), self.block_of(second)
        return start is not end and end in self._middle(start, end)

    def _middle(self, start: Block, end: Block) -> list[Block]:
        """The blocks on the way back from `end` to `start`. They include `end` if it is in a loop of its own."""
        middle = self._blocks_between.get((start, end))
        if middle is None:
            middle = self._blocks_between[start, end] = []
            seen, pending = {start}, [end]
            while pending:
                for predecessor in self.sources[pending.pop()]:
                    if predecessor not in seen:
                        seen.add(predecessor)
                        middle.append(predecessor)
                        pending.append(predecessor)
        return middle

    def waits(self, first: Step, second: Step) -> bool:
        """Whether a statement or a branch comes between the steps."""
        if not self.in_one_block(first, second):
            return True
        return any(step.has_effect for step in self.between(first, second))

    # Moving a value

    def is_written_between(self, variable: Var, first: Step, second: Step) -> bool:
        return any(step.target is variable for step in self.between(first, second))

    def unchanged(self, value: Value, first: Step, second: Step) -> bool:
        """Whether a value computed at the first step would be the same at the second."""
        if first.target not in value.variables and self.are_adjacent(first, second):
            return True
        return self.outlasts(value, first.target, lambda: self.between(first, second))

    def outlasts(self, value: Value, holder: Value | None, steps: Callable[[], list[Step]]) -> bool:
        """Whether a value is the same after it is put in the holder and the steps have run.

        Most values cannot change at all, so the steps are only asked for when they are needed.
        """
        reassigned = []
        for variable in value.variables:
            if variable.partial or len(self.writes.get(variable, ())) > 1:
                if variable is holder:
                    return False
                reassigned.append(variable)
        loads = [load for load in loads_in(value) if not is_literal(load)]
        if not (reassigned or loads or value.has_effect):
            return True
        for step in steps():
            if type(step.target) is Var and step.target in reassigned:
                return False
            if value.has_effect and _touches_memory(step):
                return False
            if loads and self._may_change(step, loads):
                return False
        return True

    def _may_change(self, step: Step, loads: list[Load]) -> bool:
        if type(step.target) is Load:
            for load in loads:
                if self.may_overlap(load, step.target) and not self._is_member_behind(load, step.target):
                    return True
        return makes_call(step)

    def _is_member_behind(self, pointer: Load, place: Load) -> bool:
        """Whether the place is `gPointer->member`, and more than a byte. A pointer does not lie in its own object."""
        is_global = type(pointer.address) is Address and pointer.size == WORD
        if not (self._keeps_global_pointers and is_global and place.size > 1):
            return False
        base = split(place.address).base
        # A variable's one definition comes before it, so this ends.
        while definition := self.definition(base):
            base = split(definition.value).base
        return base == pointer

    def may_overlap(self, first: Load, second: Load) -> bool:
        """Sees through a pointer that is another one plus a constant."""
        if not may_overlap(first, second):
            return False
        first_expanded = at_address(first, rebuilt(first.address, self._expanded))
        second_expanded = at_address(second, rebuilt(second.address, self._expanded))
        if first_expanded is first and second_expanded is second:
            return True
        return may_overlap(first_expanded, second_expanded)

    def _expanded(self, value: Value) -> Value:
        """`q` as `p + 8`, if neither is ever given another value."""
        definition = self.definition(value)
        if definition is None:
            return value
        added = by_constant(definition.value, Operator.ADD)
        if added and self.definition(added.operand):
            return rebuilt(definition.value, self._expanded)
        return value


def _touches_memory(step: Step) -> bool:
    """A call or a volatile load cannot be moved past such a step."""
    return type(step.target) is Load or bool(loads_or_calls(step.value))


def blank(step: Step) -> None:
    """Makes a step do nothing, for `sweep` to remove."""
    step.target, step.value = None, NOTHING


def sweep(blocks: list[Block]) -> None:
    """Dead-code elimination. A call whose result is not needed stays, and loses its target."""
    needed = _needed_variables(blocks)
    for block in blocks:
        kept = []
        for step in block.body:
            target, value = step.target, step.value
            if type(target) is Load:
                # `*p = *p` does nothing, except to a hardware register: that is how interrupts are acknowledged.
                is_kept = type(value) is not Load or value.has_effect or value != target
            elif target in needed:
                is_kept = value is not target
            else:
                step.target = None
                is_kept = value.has_effect
            if is_kept:
                kept.append(step)
        if block.kind != "goto":
            kept += block.steps[-1:]
        block.steps = kept


def _needed_variables(blocks: list[Block]) -> set[Var]:
    """Those that a store, a call, a branch or the result depends on."""
    needed: set[Var] = set()
    # Going backward, nearly every write is met after a read that needs it. The rest wait here.
    undecided: dict[Var, list[Step]] = {}
    for block in reversed(blocks):
        if block.kind != "goto" and block.steps:
            needed.update(block.steps[-1].reads)
        for step in reversed(block.body):
            target, value = step.target, step.value
            if type(target) is Load:
                needed.update(value.variables, target.variables)
            elif target in needed or value.has_effect:
                needed.update(value.variables)
            elif type(target) is Var:
                undecided.setdefault(target, []).append(step)
    while newly_needed := needed.intersection(undecided):
        for variable in newly_needed:
            for step in undecided.pop(variable):
                needed.update(step.reads)
    return needed
