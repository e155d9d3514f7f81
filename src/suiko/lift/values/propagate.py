"""Spreads constants and copies, and folds arithmetic, until only what the source computed is left."""

from dataclasses import replace

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import TESTS, by_constant, operands, simplified
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.sums import is_address_like, split
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Address,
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
from suiko.machine.lowering.operators import Operator

_MAX_PASSES = 12


def displaces(step: Step, variable: Var) -> bool:
    """Whether a step reads or writes memory at a nonzero displacement from the variable."""
    places = (part for part in (step.target, *step_parts(step)) if type(part) is Load)
    return any((by_constant(place.address, Operator.ADD) or (None,))[0] is variable for place in places)


def propagate(state: State) -> None:
    """Spreads constants and copies, and folds arithmetic."""
    _Propagation(state).run()


def propagate_again(state: State) -> None:
    """The passes that restore what the compiler reused leave more to fold."""
    propagate(state)


class _Propagation:
    def __init__(self, state: State) -> None:
        self.blocks, self.setting, self.picks = state.blocks, state.setting, state.picks
        self.held, self.stored_constants = state.held, state.stored_constants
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
                    step.target = self._marked(step.target)
            for block in self.blocks:
                if block.kind == "branch":
                    self._fetch_test(block.steps[-1])
            sweep(self.blocks)
            if not (graph.tidy(self.blocks) or self._changed):
                return

    def _fetch_test(self, step: Step) -> None:
        self.step, self._seen = step, []
        test = self._see(step.value)
        if self._seen and type(test) is Op and test.operator in TESTS:
            step.value, self._changed = test, True
            step.absorb(self._seen[0])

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
            return self._marked(value)
        self._seen = []
        result = simplified(value, self._see)
        if result is not value:
            self._changed = True
            for definition in self._seen:
                self.step.absorb(definition)
        return result

    def _marked(self, place: Load) -> Load:
        """As volatile, if it is a hardware register."""
        base = (by_constant(place.address, Operator.ADD) or (place.address,))[0]
        definition = self.flow.definition(base)
        root = split(definition.value if definition else base).base
        root = root.args[1] if type(root) is Op else root
        is_hardware = type(root) is Const and root.value in self.setting.abi.hardware
        return place if place.volatile == is_hardware else replace(place, volatile=is_hardware)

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
            source.moved_to = variable.register if variable.register in self.setting.abi.saved else source.moved_to
            source.home = variable.home if source.home is None and (variable.home or 0) < 0 else source.home
        elif (
            type(source) not in (Const, Address, Frame)
            or any(write.value != source for write in writes)
            or self._is_held(variable, first)
        ):
            return variable
        self.step.absorb(first)
        self._changed = True
        return source

    def _is_kept_copy(self, variable: Var, copy: Step, source: Var) -> bool:
        """IDO has no reason to move a pointer from one of its variables' registers to another but `p = q`."""
        traits, reads = self.setting.traits, self.flow.reads.get(variable, [])
        if variable not in self.held:
            is_named = variable.register in traits.variable_registers or variable.register in self.setting.abi.arguments
            is_moved = (
                bool(traits.variable_registers)
                and is_named
                and copy.at >= 0
                and not copy.implicit
                and not source.is_stack_slot
            )
            as_base = is_moved and any(type(read.target) is Load and variable in parts(read.target) for read in reads)
            self.held[variable] = as_base and self.picks.whether(
                "copy",
                copy.at,
                len(self.flow.writes.get(source, ())) > 1 and variable.register not in self.setting.abi.saved,
            )
        return self.held[variable]

    def _is_held(self, variable: Var, definition: Step) -> bool:
        if variable not in self.held:
            self.held[variable] = type(definition.value) is not Frame and self._decide(variable, definition)
        return self.held[variable]

    def _updates_constant(self, step: Step, variable: Var) -> bool:
        others = [
            arg for name in (Operator.OR, Operator.AND) for arg in operands(step.value, name) if arg is not variable
        ]
        sources = [definition.value if (definition := self.flow.definition(other)) else other for other in others]
        return any(type(source) is Const or by_constant(source, Operator.SHL) for source in sources)

    def _decide(self, variable: Var, definition: Step) -> bool:
        traits, reads, value = self.setting.traits, self.flow.reads.get(variable, []), definition.value
        if variable.partial or variable.is_stack_slot or variable.is_call_result or len(self.flow.writes[variable]) > 1:
            return False
        # A block move steps through its base by itself.
        as_base = any(displaces(read, variable) for read in reads) and not any(read.implicit for read in reads)
        if traits.schedules:
            is_whole = type(value) is Const or len(definition.origin) > 1
            return (
                is_whole
                and variable.register in traits.variable_registers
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
