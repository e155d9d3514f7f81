"""Reads an address as a place inside an object: a global, something on the stack, or what a pointer points at."""

from collections.abc import Set
from typing import NamedTuple

from suiko.c.member_paths import Part
from suiko.lift import statics
from suiko.lift.ir.sums import split
from suiko.lift.state import State
from suiko.machine import objects
from suiko.machine.lowering.operations import Address, Frame, Load, Value
from suiko.machine.references import named


class Location(NamedTuple):
    """`base + offset + index * scale + ...`, with no base if nothing in the sum could be a pointer."""

    base: Value | None
    indices: tuple[Value, ...]
    part: Part

    @property
    def is_at_base(self) -> bool:
        return not self.part.offset and not self.indices


class Locations:
    def __init__(self, state: State, pointers: Set[Value]) -> None:
        """In `a + b` either may be the base. `pointers` are the values that are known to be one."""
        self._setting, self._frame = state.setting, state.frame
        self.pointers = pointers
        self._known: dict[Value, Location] = {}
        # The addresses that had more than one possible base.
        self._ambiguous: dict[Value, None] = {}

    def of(self, address: Value) -> Location:
        found = self._known.get(address)
        if found is None:
            found = self._known[address] = self._find(address)
        return found

    @property
    def has_guessed(self) -> bool:
        return bool(self._ambiguous)

    def agrees_with(self, other: "Locations") -> bool:
        """Whether the other would take the same base wherever this had to guess."""
        return all(other.of(address) == self.of(address) for address in self._ambiguous)

    def _find(self, address: Value) -> Location:
        def likelihood(value: Value) -> int:
            self._ambiguous[address] = None
            return (2 if value in self.pointers else 0) + (1 if type(value) is Load else 0)

        base, offset, scaled = split(address, likelihood)
        if type(base) is Address:
            base, offset = self._in_global(base, offset)
        elif type(base) is Frame and (holder := self._frame.holder(base.offset)):
            base, offset = Frame(holder.start), offset + base.offset - holder.start
        indices, scales = zip(*scaled, strict=True) if scaled else ((), ())
        return Location(base, indices, Part(offset, scales))

    def _in_global(self, base: Address, offset: int) -> tuple[Address, int]:
        symbol, offset = named(self._setting.function.file, base.symbol, offset)
        symbol, offset = statics.holder(self._setting.statics, symbol, offset)
        if symbol.kind == objects.SECTION:
            # Nothing says where the objects in a section start, so each address is taken for the start of one.
            return Address(symbol, offset), 0
        return Address(symbol, 0), offset
