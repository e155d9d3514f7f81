"""Relocations, turned into what they point at: a symbol and an addend."""

import re
from bisect import bisect_right
from typing import NamedTuple
from weakref import WeakKeyDictionary

from suiko.errors import ObjectError
from suiko.machine import arm, elf, mips, powerpc
from suiko.machine.elf import ObjectFile, Symbol
from suiko.machine.isa import Field, Isa, signed

_ISAS = {elf.ARM: arm.ARM, elf.MIPS: mips.MIPS, elf.POWERPC: powerpc.POWERPC}
_UNLOADED_SECTIONS = (".debug", ".pdr", ".mdebug", ".stab", ".eh_frame", ".ARM.exidx", ".line", "extab")


class Reference(NamedTuple):
    field: Field
    symbol: Symbol
    addend: int

    @property
    def offset(self) -> int:
        """Within the symbol's section."""
        return self.symbol.offset + self.addend


def base_isa(file: ObjectFile) -> Isa:
    if file.machine not in _ISAS:
        raise ObjectError(
            f"{file.name} is for ELF machine {file.machine}; suiko reads ARM, MIPS and PowerPC. "
            "Check that it was built with the project's cross compiler."
        )
    return _ISAS[file.machine]


_references: WeakKeyDictionary[ObjectFile, dict[int, dict[int, Reference]]] = WeakKeyDictionary()
_pointed_at: WeakKeyDictionary[ObjectFile, dict[int, list[int]]] = WeakKeyDictionary()


def references(file: ObjectFile, section: int) -> dict[int, Reference]:
    """By the offset of the instruction or word that holds each."""
    known = _references.setdefault(file, {})
    if section not in known:
        known[section] = _read(file, section)
    return known[section]


def _read(file: ObjectFile, section: int) -> dict[int, Reference]:
    isa, data, order = base_isa(file), file.sections[section].data, file.byte_order
    found: dict[int, Reference] = {}
    unpaired: dict[Symbol, list[int]] = {}
    last_high: dict[Symbol, int] = {}
    for offset, kind, symbol, addend in file.relocations(section):
        if kind in isa.ignored_relocations:
            continue
        # An unknown type masks nothing, so its bits and its symbol must both agree.
        field = isa.fields.get(kind) or Field(f"relocation{kind}", 0, lambda _: 0)
        if isa is powerpc.POWERPC and field.kind != "word":
            offset &= ~3
        if addend is None:
            bits = int.from_bytes(data[offset : offset + field.size], order)
            if isa is arm.ARM and kind == arm.THUMB_CALL and order == "little":
                bits = bits >> 16 | (bits & 0xFFFF) << 16
            addend = field.read(bits)
            if field.kind == "hi":
                unpaired.setdefault(symbol, []).append(offset)
                last_high[symbol] = addend
            elif field.kind == "lo":
                for high in unpaired.pop(symbol, ()):
                    found[high] = found[high]._replace(addend=signed(found[high].addend + addend))
                addend = signed(addend + last_high.get(symbol, 0))
        found[offset] = Reference(field, symbol, addend)
    return found


def next_boundary(file: ObjectFile, section: int, offset: int) -> int:
    """Where the data at an offset must end: the next label, the next place pointed at, or the section's end."""
    if file not in _pointed_at:
        places: dict[int, set[int]] = {}
        for index, holder in enumerate(file.sections):
            if not holder.name.startswith(_UNLOADED_SECTIONS):
                for reference in references(file, index).values():
                    if reference.symbol.kind == elf.SECTION and reference.field.kind != "hi":
                        places.setdefault(reference.symbol.section, set()).add(reference.offset)
        _pointed_at[file] = {index: sorted(offsets) for index, offsets in places.items()}
    offsets = _pointed_at[file].get(section, [])
    position = bisect_right(offsets, offset)
    label = next(file.labels_after(section, offset), None)
    return min(file.sections[section].size, *offsets[position : position + 1], label.offset if label else 1 << 32)


def plain_name(symbol: Symbol) -> str:
    """Compilers make a function's statics unique as `name.3`, `name$12` or `function.name`."""
    return re.sub(r"[.$]\d+$", "", symbol.name).rpartition(".")[2]


def named(file: ObjectFile, symbol: Symbol, addend: int) -> tuple[Symbol, int]:
    """Replace a section and an offset by the symbol that covers the place, if there is one."""
    if symbol.kind != elf.SECTION:
        return symbol, addend
    label = file.label_before(symbol.section, addend)
    if label is None:
        return symbol, addend
    inside = addend - label.offset
    # Literals follow named constants without a label of their own; variables do not.
    open_ended = not label.size and not file.sections[symbol.section].is_constant
    if inside < max(label.size, 1 + file.sections[symbol.section].is_code) or open_ended:
        return label, inside
    return symbol, addend
