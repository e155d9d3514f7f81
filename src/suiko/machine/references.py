"""Relocations, turned into what they point at: a symbol and an addend."""

import re
from bisect import bisect_right
from typing import NamedTuple
from weakref import WeakKeyDictionary

from suiko.errors import ObjectError
from suiko.machine import objects
from suiko.machine.isa import Field, Isa, aarch64, arm, mips, powerpc, signed, superh, x86
from suiko.machine.mangling import demangled, is_named_by_content
from suiko.machine.objects import ObjectFile, Symbol

_ISAS = {
    objects.ARM: arm.ARM,
    objects.MIPS: mips.MIPS,
    objects.POWERPC: powerpc.POWERPC,
    objects.AARCH64: aarch64.AARCH64,
    objects.SUPERH: superh.SUPERH,
    objects.X86: x86.X86,
}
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
            f"{file.name} is for ELF machine {file.machine}; suiko reads ARM, AArch64, MIPS, PowerPC, SuperH and "
            "32-bit x86. "
            "Check that it was built with the project's cross compiler."
        )
    if file.machine == objects.MIPS and file.byte_order == "little":
        return mips.little_endian_dialect(file.flags)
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
    for offset, kind, symbol, addend, _ in file.relocations(section):
        if kind in isa.ignored_relocations:
            continue
        # An unknown type masks nothing, so its bits and its symbol must both agree.
        field = isa.fields.get(kind) or Field(f"relocation{kind}", 0, lambda _: 0)
        if isa is powerpc.POWERPC and field.kind != "word":
            offset &= ~3
        if isa is superh.SUPERH and addend is not None:
            # Its assemblers write a word's addend in place all the same, and count a branch from the next but one.
            addend += field.read(int.from_bytes(data[offset : offset + field.size], order))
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


def _pointed_places(file: ObjectFile) -> dict[int, list[int]]:
    if file not in _pointed_at:
        places: dict[int, set[int]] = {}
        for index, holder in enumerate(file.sections):
            if not holder.name.startswith(_UNLOADED_SECTIONS):
                for reference in references(file, index).values():
                    if reference.symbol.kind == objects.SECTION and reference.field.kind != "hi":
                        places.setdefault(reference.symbol.section, set()).add(reference.offset)
        _pointed_at[file] = {index: sorted(offsets) for index, offsets in places.items()}
    return _pointed_at[file]


def next_boundary(file: ObjectFile, section: int, offset: int) -> int:
    """Where the data at an offset must end: the next label, the next place pointed at, or the section's end."""
    offsets = _pointed_places(file).get(section, [])
    position = bisect_right(offsets, offset)
    label = next(file.labels_after(section, offset), None)
    return min(file.sections[section].size, *offsets[position : position + 1], label.offset if label else 1 << 32)


def is_pointed_at(file: ObjectFile, section: int, offset: int) -> bool:
    return offset > 0 and offset in _pointed_places(file).get(section, ())


def has_own_name(symbol: Symbol) -> bool:
    """Whether the source named it, and not the compiler."""
    name = symbol.name
    return symbol.kind != objects.SECTION and (
        name.isidentifier() or (bool(demangled(name) or name[:1] == "?") and not is_named_by_content(name))
    )


def plain_name(symbol: Symbol) -> str:
    """Compilers make a function's statics unique as `name.3`, `name$12` or `function.name`."""
    return re.sub(r"[.$]\d+$", "", symbol.name).rpartition(".")[2]


def named(file: ObjectFile, symbol: Symbol, addend: int) -> tuple[Symbol, int]:
    """Replace a section and an offset by the symbol that covers the place, if there is one."""
    if symbol.kind != objects.SECTION:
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
