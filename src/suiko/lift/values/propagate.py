"""Constant and copy propagation."""

from dataclasses import replace

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import is_test, plus_constant, simplified
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.sums import split
from suiko.lift.state import State
from suiko.lift.values.coalescing import inherit_home
from suiko.lift.values.holding import holds_constant, holds_copy
from suiko.machine.lowering.operations import Address, Const, Frame, Load, Op, Step, Value, Var, rebuild_step

# A few rounds are enough. The limit is for rules that undo each other.
_MAX_ROUNDS = 12
_CONSTANTS = (Const, Address, Frame)


def propagate(state: State) -> None:
    """Spreads constants and copies, and simplifies arithmetic, until only what the source computed is left.

    source              compiled            restored
    p->id = a * 5;      r2 = p
                        r0 = a << 2
                        r1 = r0 + a         r1 = a * 5
                        u32[r2] = r1        u32[p] = r1

    Other values stay in their variables, for `inline_values` to decide on. So does a constant or a copy that
    `holding` takes for a variable of the source. Accesses to hardware registers are marked as volatile on the way.
    """
    for _ in range(_MAX_ROUNDS):
        has_changed = _Round(state).run()
        sweep(state.blocks)
        has_lost_branch = graph.tidy(state.blocks)
        if not has_changed and not has_lost_branch:
            return


def propagate_again(state: State) -> None:
    """The passes that restore what the compiler reused leave more to fold."""
    propagate(state)


class _Round:
    """Rewrites each step once."""

    # The one that is being rewritten.
    _step: Step

    def __init__(self, state: State) -> None:
        self._state = state
        self._abi = state.setting.abi
        self._flow = Dataflow(state.blocks)
        self._has_changed = False
        # The definitions that the present simplification has looked into.
        self._consulted: list[Step] = []

    def run(self) -> bool:
        """True if anything changed."""
        for step in graph.all_steps(self._state.blocks):
            self._step = step
            rebuild_step(step, self._rewritten)
            if type(step.target) is Load:
                step.target = self._marked_if_hardware(step.target)
        for block in self._state.blocks:
            if block.kind == "branch":
                self._step = block.steps[-1]
                self._fetch_condition()
        return self._has_changed

    def _rewritten(self, value: Value) -> Value:
        if type(value) is Var:
            return self._forwarded(value)
        if type(value) is Op:
            return self._simplified(value)
        if type(value) is Load:
            return self._marked_if_hardware(value)
        return value

    def _take_over(self, definitions: list[Step]) -> None:
        """Notes that the step has changed, and now does the work of those others."""
        self._has_changed = True
        for definition in definitions:
            self._step.absorb(definition)

    # Constants and copies

    def _forwarded(self, variable: Var) -> Value:
        """The constant that a variable holds, or the variable that it is a copy of; or else itself."""
        writes = self._flow.writes.get(variable)
        if not writes:
            return variable
        first = writes[0]
        source = first.value
        if type(source) is Var and self._can_forward_copy(variable, first):
            # The variable is about to go. Where it was kept is evidence for later passes.
            if variable.register in self._abi.saved:
                source.moved_to = variable.register
            inherit_home(source, variable)
            if variable.register in self._state.setting.traits.parking_registers:
                self._note_fetched(variable)
        elif type(source) not in _CONSTANTS or not self._can_forward_constant(variable, writes):
            return variable
        elif self._step.value is variable and type(self._step.target) is Var and len(self._flow.reads_of(variable)) > 1:
            self._state.reused_constants.add(self._step.target)
        self._take_over([first])
        return source

    def _note_fetched(self, parked: Var) -> None:
        """A copy into a scratch register is only there to use the value, and is no variable of the source."""
        copy = self._step.target
        if self._step.value is parked and type(copy) is Var and copy.register in self._abi.clobbered:
            self._state.held.setdefault(copy, False)

    def _can_forward_copy(self, variable: Var, copy: Step) -> bool:
        if not self._flow.definition(variable) or not self._flow.unchanged(copy.value, copy, self._step):
            return False
        return not holds_copy(variable, copy, self._state, self._flow)

    def _can_forward_constant(self, variable: Var, writes: list[Step]) -> bool:
        first = writes[0]
        if any(write.value != first.value for write in writes[1:]):
            return False
        return not holds_constant(variable, first, self._state, self._flow)

    # Arithmetic

    def _simplified(self, value: Op) -> Value:
        self._consulted.clear()
        simpler = simplified(value, self._see)
        if simpler is not value:
            self._take_over(self._consulted)
        return simpler

    def _see(self, value: Value) -> Value:
        """The operation that a variable was set to, if it would give the same at this step."""
        definition = self._flow.definition(value)
        if not definition or type(definition.value) is not Op:
            return value
        if not self._flow.unchanged(definition.value, definition, self._step):
            return value
        self._consulted.append(definition)
        return definition.value

    def _fetch_condition(self) -> None:
        """`flag = a < b; if flag` becomes `if a < b`."""
        self._consulted.clear()
        condition = self._see(self._step.value)
        if self._consulted and is_test(condition):
            self._step.value = condition
            self._take_over(self._consulted)

    # Hardware registers

    def _marked_if_hardware(self, place: Load) -> Load:
        pointer = plus_constant(place.address).operand
        # A pointer that steps along the hardware's registers is written more than once.
        writes = self._flow.writes_of(pointer)
        sources = [write.value for write in writes] or [pointer]
        is_hardware = any(map(self._points_at_hardware, sources))
        return place if place.volatile == is_hardware else replace(place, volatile=is_hardware)

    def _points_at_hardware(self, pointer: Value) -> bool:
        base = split(pointer).base if type(pointer) is Op else pointer
        if type(base) is Op:
            base = base.args[1]  # The fixed address in `index + 0x4000000`.
        return type(base) is Const and base.value in self._abi.hardware
