"""Spreads constants and copies, and folds arithmetic, until only what the source computed is left."""

import re

from suiko.lift import graph
from suiko.lift.algebra import TESTS, by_constant, operands, simplified
from suiko.lift.dataflow import Dataflow, sweep
from suiko.lift.picks import Picks
from suiko.lift.setting import Setting
from suiko.lift.sums import is_address_like, split
from suiko.machine.operations import (
    Address,
    Block,
    Call,
    Const,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    parts,
    rebuild_step,
    step_parts,
)

_MAX_PASSES = 12


def absorb(step: Step, other: Step) -> None:
    step.origin = tuple(dict.fromkeys(step.origin + other.origin))


def displaces(step: Step, variable: Var) -> bool:
    """Whether a step reads or writes memory at a nonzero displacement from the variable."""
    places = (part for part in (step.target, *step_parts(step)) if type(part) is Load)
    return any((by_constant(place.address, "add") or (None,))[0] is variable for place in places)


class Propagation:
    def __init__(self, blocks: list[Block], setting: Setting, picks: Picks) -> None:
        self.blocks, self.setting, self.picks = blocks, setting, picks
        # Constants that stay in a variable.
        self.held: dict[Var, bool] = {}
        # Constants that are stored and then combined with another, as in `x = 1; x |= 2`.
        self.stored_constants: set[Var] = set()
        self.flow = Dataflow([])
        self.step = Step(None, Const(0), 0)
        self._seen: list[Step] = []
        self._changed = False

    def run(self) -> None:
        for _ in range(_MAX_PASSES):
            self.flow, self._changed = Dataflow(self.blocks), False
            for step in graph.all_steps(self.blocks):
                self.step = step
                rebuild_step(step, self._change)
                if type(step.target) is Load:
                    self._mark_hardware(step.target)
            for block in self.blocks:
                if block.kind == "branch":
                    self._fetch_test(block.steps[-1])
            sweep(self.blocks)
            if not (graph.tidy(self.blocks) or self._changed):
                return

    def _fetch_test(self, step: Step) -> None:
        self.step, self._seen = step, []
        test = self._see(step.value)
        if self._seen and type(test) is Op and test.name in TESTS:
            step.value, self._changed = test, True
            absorb(step, self._seen[0])

    def _see(self, value: Value) -> Value:
        definition = self.flow.definition(value)
        if definition and type(definition.value) is Op and self.flow.unchanged(definition.value, definition, self.step):
            self._seen.append(definition)
            return definition.value
        return value

    def _change(self, value: Value) -> Value:
        if type(value) is Var:
            return self._forwarded(value)
        if type(value) is Load:
            self._mark_hardware(value)
            return value
        self._seen = []
        result = simplified(value, self._see)
        if result is not value:
            self._changed = True
            for definition in self._seen:
                absorb(self.step, definition)
        return result

    def _mark_hardware(self, place: Load) -> None:
        base = (by_constant(place.address, "add") or (place.address,))[0]
        definition = self.flow.definition(base)
        root = split(definition.value if definition else base).base
        root = root.args[1] if type(root) is Op else root
        place.volatile = type(root) is Const and root.value in self.setting.abi.hardware

    def _forwarded(self, variable: Var) -> Value:
        writes = self.flow.writes.get(variable)
        if not writes:
            return variable
        first, source = writes[0], writes[0].value
        if type(source) is Var:
            if not self.flow.definition(variable) or not self.flow.unchanged(source, first, self.step):
                return variable
            if self._is_kept_copy(variable, first, source):
                return variable
            source.moved_to = variable.register if re.fullmatch(r"s\d", variable.register) else source.moved_to
            source.home = variable.home if source.home is None and (variable.home or 0) < 0 else source.home
        elif (
            type(source) not in (Const, Address, Frame)
            or any(write.value != source for write in writes)
            or self._is_held(variable, first)
        ):
            return variable
        absorb(self.step, first)
        self._changed = True
        return source

    def _is_kept_copy(self, variable: Var, copy: Step, source: Var) -> bool:
        """IDO has no reason to move a pointer from one of its variables' registers to another but `p = q`."""
        habits, reads = self.setting.habits, self.flow.reads.get(variable, [])
        if variable not in self.held:
            is_named = variable.register in habits.variable_registers or variable.register in self.setting.abi.arguments
            is_moved = (
                bool(habits.variable_registers)
                and is_named
                and copy.at >= 0
                and not copy.implicit
                and source.register != "stack"
            )
            as_base = is_moved and any(type(read.target) is Load and variable in parts(read.target) for read in reads)
            self.held[variable] = as_base and self.picks.whether(
                "copy", copy.at, len(self.flow.writes.get(source, ())) > 1 and variable.register[0] != "s"
            )
        return self.held[variable]

    def _is_held(self, variable: Var, definition: Step) -> bool:
        if variable not in self.held:
            self.held[variable] = type(definition.value) is not Frame and self._decide(variable, definition)
        return self.held[variable]

    def _updates_constant(self, step: Step, variable: Var) -> bool:
        others = [arg for name in ("or", "and") for arg in operands(step.value, name) if arg is not variable]
        sources = [definition.value if (definition := self.flow.definition(other)) else other for other in others]
        return any(type(source) is Const or by_constant(source, "shl") for source in sources)

    def _decide(self, variable: Var, definition: Step) -> bool:
        habits, reads, value = self.setting.habits, self.flow.reads.get(variable, []), definition.value
        if variable.partial or variable.register in ("stack", "result") or len(self.flow.writes[variable]) > 1:
            return False
        # A block move steps through its base by itself.
        as_base = any(displaces(read, variable) for read in reads) and not any(read.implicit for read in reads)
        if habits.schedules:
            is_whole = type(value) is Const or len(definition.origin) > 1
            return (
                is_whole
                and variable.register in habits.variable_registers
                and self.picks.whether("hold", definition.at, False)
            )
        is_stored = any(read.value is variable and type(read.target) is Load for read in reads)
        if type(value) is Const and is_stored and any(self._updates_constant(read, variable) for read in reads):
            self.stored_constants.add(variable)
            return True
        if as_base and is_address_like(value):
            return self.picks.whether("hold", definition.at, True)
        if not reads or not (as_base or self.flow.waits(definition, reads[0])):
            return False
        # A compiler sets a constant when it first needs it, or before the loop that does.
        flow, first = self.flow, reads[0]
        is_early = flow.place[first][0] is not flow.place[definition][0] or any(
            type(step.value) is Call for step in flow.between(definition, first)
        )
        is_early &= not flow.repeats_without(definition, first) and variable.register not in self.setting.abi.clobbered
        is_inside = type(value) is Address and value.offset != 0 and as_base
        return self.picks.whether("hold", definition.at, is_early or is_inside)
