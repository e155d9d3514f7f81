"""Fields that a compiler kept in a register across branches."""

from typing import NamedTuple

from suiko.lift.ir.algebra import Narrow, extended_from, narrowness
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Block, Call, Const, Load, Step, Value, Var, replace_in


class _Truncated(NamedTuple):
    """A value cut down to the size of the place that it was stored in."""

    value: Value

    @property
    def variables(self) -> tuple[Var, ...]:
        return self.value.variables


# The variables and values that are known to equal a place, at some point in the code.
Equals = frozenset[Value | _Truncated]
_NONE: Equals = frozenset()


def restore_cached_loads(state: State) -> None:
    """A register that equals a field wherever it is read looks like a variable, but the source only named the field.

    source              compiled                    restored
    if (p->id < a)      v1 = u32[p]
                        if v1 >= a goto end         if u32[p] >= a goto end
        p->id = a;      u32[p] = a; v1 = a          u32[p] = a
    return p->id + 1;   end: return v1 + 1          end: return u32[p] + 1
    """
    flow = Dataflow(state.blocks)
    for variable, writes in flow.writes.items():
        reads = flow.reads_of(variable)
        # A variable with one write is left to `inline_values`.
        if len(writes) < 2 or not reads:
            continue
        place = _cached_place(writes, flow)
        if place is None or place.has_effect or variable in place.variables:
            continue
        is_up_to_date = _Availability(place, flow).steps_where_equal(variable).issuperset(reads)
        if is_up_to_date and state.picks.whether("cached", writes[0].at, default=True):
            for read in reads:
                replace_in(read, variable, place)


def _cached_place(writes: list[Step], flow: Dataflow) -> Load | None:
    """The place that the writes load. If none is a load, the first place to which one of their values is stored."""
    loads = [write.value for write in writes if type(write.value) is Load]
    if loads:
        return loads[0] if all(load == loads[0] for load in loads) else None
    for write in writes:
        for _, place in flow.stores_of(write.value):
            return place
    return None


class _Availability:
    """A forward analysis, like that of available expressions: what equals one place on every path?"""

    def __init__(self, place: Load, flow: Dataflow) -> None:
        self._place, self._flow = place, flow

    def steps_where_equal(self, variable: Var) -> set[Step]:
        """Those before which the variable equals the place."""
        leaving: dict[Block, Equals] = {}
        while True:
            found: set[Step] = set()
            before = dict(leaving)
            for block in self._flow.blocks:
                equals = self._entering(block, leaving)
                if equals is None:
                    continue
                for step in block.steps:
                    if variable in equals:
                        found.add(step)
                    equals = self._after(step, equals)
                leaving[block] = equals
            if leaving == before:
                return found

    def _entering(self, block: Block, leaving: dict[Block, Equals]) -> Equals | None:
        """None while no path to the block has been followed."""
        incoming = [leaving[predecessor] for predecessor in self._flow.sources[block] if predecessor in leaving]
        if incoming:
            return frozenset.intersection(*incoming)
        return _NONE if block is self._flow.blocks[0] else None

    def _after(self, step: Step, equals: Equals) -> Equals:
        target, place = step.target, self._place
        if type(step.value) is Call:
            return _NONE
        if type(target) is Var:
            return self._after_assignment(target, step.value, equals)
        if type(target) is not Load:
            return equals
        if target.size == place.size and target.address == place.address:
            return self._after_store(step)
        return _NONE if equals and self._flow.may_overlap(place, target) else equals

    def _after_assignment(self, variable: Var, value: Value, equals: Equals) -> Equals:
        if variable in self._place.variables:
            return _NONE  # It is another place now.
        if not equals:
            return frozenset({variable}) if value == self._place else _NONE
        unaffected = frozenset(other for other in equals if variable not in other.variables)
        if value == self._place or _as_stored(value, self._place) in equals:
            return unaffected | {variable}
        return unaffected

    def _after_store(self, store: Step) -> Equals:
        """The place equals what was stored, and any variable that the block has already set to the same."""
        value = store.value
        stored = value if self._fits(value) else _Truncated(value)
        equals: set[Value | _Truncated] = {stored}
        # Only a constant, or a variable that is assigned once, cannot have changed since those were set.
        if type(value) is Const or self._flow.definition(value):
            block, position = self._flow.positions[store]
            latest = {step.target: step.value for step in block.steps[:position] if type(step.target) is Var}
            for variable, assigned in latest.items():
                if _as_stored(assigned, self._place) == stored:
                    equals.add(variable)
        return frozenset(equals)

    def _fits(self, value: Value) -> bool:
        """Whether storing a value and loading it again would give the same."""
        if self._place.size == WORD:
            return True
        if type(value) is Const and value.value >= 0 and Narrow(1, is_signed=True).holds(value.value):
            return True  # 0 to 127 survives any width and sign.
        return narrowness(value) == narrowness(self._place)


def _as_stored(value: Value, place: Load) -> Value | _Truncated:
    """`zext8(x)` is what a byte holds after x is stored in it, so it is spelled in the same way as that."""
    inner = extended_from(value, place.size, place.signed)
    return _Truncated(inner) if inner else value
