"""How one step uses the stack: which places it loads and stores outright, and which addresses it only takes."""

from typing import NamedTuple

from suiko.lift.ir.algebra import operands, unwrapped
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Frame, Load, Step, Value, step_parts
from suiko.machine.lowering.operators import Operator


class Access(NamedTuple):
    """A load or store at a fixed offset in the frame."""

    step: Step
    place: Load
    offset: int

    @property
    def words(self) -> range:
        """The offsets of the aligned words that it touches."""
        return range(word_start(self.offset), self.offset + self.place.size, WORD)


class StackUse(NamedTuple):
    store: Access | None
    loads: list[Access]
    # The offsets whose addresses it passes on or calculates with.
    taken: list[int]


def word_start(offset: int) -> int:
    return offset - offset % WORD


def frame_offset(value: Value | None) -> int | None:
    """The offset that a load or store names outright. None for any other value."""
    if type(value) is not Load:
        return None
    address = unwrapped(value.address, Operator.UNALIGNED)
    return address.offset if type(address) is Frame else None


def index_added_to(base: Frame, value: Value) -> Value | None:
    """The `i` of `base + i` or `i + base`."""
    terms = operands(value, Operator.ADD)
    if base not in terms:
        return None
    left, right = terms
    return right if left == base else left


def stack_use(step: Step) -> StackUse | None:
    """None for the many steps that have nothing to do with the stack."""
    evaluated = step_parts(step)
    taken = [part.offset for part in evaluated if type(part) is Frame]
    if not taken:
        return None
    loads = []
    for part in evaluated:
        if load := _access(step, part):
            loads.append(load)
            taken.remove(load.offset)
    store = _access(step, step.target)
    if store:
        taken.remove(store.offset)
    return StackUse(store, loads, taken)


def _access(step: Step, place: Value | None) -> Access | None:
    if type(place) is not Load:
        return None
    offset = frame_offset(place)
    return None if offset is None else Access(step, place, offset)
