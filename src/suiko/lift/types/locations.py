"""Reads an address as a place inside an object: a global, something on the stack, or what a pointer points at."""

from collections.abc import Set
from typing import NamedTuple

from suiko.c.member_paths import Part
from suiko.c.scope import round_up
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
            stride = max((abs(scale) for _, scale in scaled), default=0)
            start = self._table_start(base.symbol, offset) if stride else offset
            base, inside = self._in_global(base, start, stride)
            offset += inside - start
        elif type(base) is Frame and (holder := self._frame.holder(base.offset)):
            base, offset = Frame(holder.start), offset + base.offset - holder.start
        indices, scales = zip(*scaled, strict=True) if scaled else ((), ())
        return Location(base, indices, Part(offset, scales))

    def _in_global(self, base: Address, offset: int, stride: int) -> tuple[Address, int]:
        file = self._setting.function.file
        symbol, offset = named(file, base.symbol, offset)
        symbol, offset = statics.holder(self._setting.statics, symbol, offset)
        if symbol.kind == objects.SECTION:
            # Nothing says where the objects in a section start, so each address is taken for the start of one.
            is_biased = stride and offset < 0 and symbol.is_defined
            bias = _likely_bias(-offset, stride, file.sections[symbol.section].size) if is_biased else 0
            return Address(symbol, offset + bias), -bias
        return Address(symbol, 0), offset

    def _table_start(self, section: objects.Symbol, offset: int) -> int:
        """For `table[i + 1]` the code may load the table's own address, and add the rest to it."""
        if section.kind != objects.SECTION:
            return offset
        references = (row.reference for row in self._setting.function.rows if row.reference)
        starts = (loaded.addend for loaded in references if loaded.symbol == section and loaded.addend >= 0)
        return min(starts, key=lambda start: abs(start - offset), default=offset) if offset >= 0 else offset


def _likely_bias(shortfall: int, stride: int, section_size: int) -> int:
    """`table[id - 0x5800]` is folded into an address before the section. How many bytes were taken off?

    The first id is taken to be the roundest number that puts the table inside the section.
    """
    for zeros in reversed(range((shortfall // stride).bit_length())):
        bias = round_up(shortfall, stride << zeros)
        if bias - shortfall < section_size:
            return bias
    return round_up(shortfall, stride)
