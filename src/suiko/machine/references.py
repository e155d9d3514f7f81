"""Relocations, turned into what they point at: a symbol and an addend."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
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


class Use(NamedTuple):
    """A relocation, seen from the place that it points at."""

    place: int
    # Where the relocation itself is.
    section: int
    offset: int


class _Pointers(NamedTuple):
    """What points into one section."""

    uses: list[Use]
    # The places that are given by an offset from the section's start, and so need have no label.
    boundaries: list[int]


_NO_POINTERS = _Pointers([], [])
_references: WeakKeyDictionary[ObjectFile, dict[int, dict[int, Reference]]] = WeakKeyDictionary()
_pointers: WeakKeyDictionary[ObjectFile, dict[int, _Pointers]] = WeakKeyDictionary()


def references(file: ObjectFile, section: int) -> dict[int, Reference]:
    """By the offset of the instruction or word that holds each."""
    known = _references.setdefault(file, {})
    if section not in known:
        known[section] = _read(file, section)
    return known[section]


def _read(file: ObjectFile, section: int) -> dict[int, Reference]:
    isa, data = base_isa(file), file.sections[section].data
    found: dict[int, Reference] = {}
    halves = _Halves(found)
    for offset, kind, symbol, addend, assumed_gp in file.relocations(section):
        if kind in isa.ignored_relocations:
            continue
        field = _field(isa, kind, symbol)
        if isa is powerpc.POWERPC and field.kind != "word":
            offset &= ~3
        if addend is None:
            addend = halves.joined(offset, field, symbol, _addend_in_place(file, data, offset, field))
        elif isa is superh.SUPERH:
            # Its assemblers write a word's addend in place all the same, and count a branch from the next but one.
            addend += _addend_in_place(file, data, offset, field)
        else:
            addend += field.pipeline
        if field.kind in ("small", "gp word"):
            addend += assumed_gp
        found[offset] = Reference(field, symbol, addend)
    return found


def _field(isa: Isa, kind: int, symbol: Symbol) -> Field:
    if kind == mips.GOT16 and isa.name == "mips" and not symbol.is_global:
        return mips.LOCAL_GOT
    # An unknown type masks nothing, so its bits and its symbol must both agree.
    return isa.fields.get(kind) or Field(f"relocation{kind}", 0, lambda _: 0)


def _addend_in_place(file: ObjectFile, data: bytes, offset: int, field: Field) -> int:
    bits = int.from_bytes(data[offset : offset + field.size], file.byte_order)
    if field is arm.THUMB_CALL and file.byte_order == "little":
        bits = bits >> 16 | (bits & 0xFFFF) << 16
    return field.read(bits)


class _Halves:
    """MIPS splits an addend between two instructions. Upper halves come first, and take the next lower one."""

    def __init__(self, found: dict[int, Reference]) -> None:
        self._found = found
        self._unpaired: dict[Symbol, list[int]] = {}
        self._last_upper: dict[Symbol, int] = {}

    def joined(self, offset: int, field: Field, symbol: Symbol, addend: int) -> int:
        if field.kind == "lo":
            for at in self._unpaired.pop(symbol, ()):
                upper = self._found[at]
                self._found[at] = upper._replace(addend=signed(upper.addend + addend))
            return signed(addend + self._last_upper.get(symbol, 0))
        if field.is_upper_half:
            self._unpaired.setdefault(symbol, []).append(offset)
            self._last_upper[symbol] = addend
        return addend


def _pointers_into(file: ObjectFile, section: int) -> _Pointers:
    if file not in _pointers:
        _pointers[file] = _all_pointers(file)
    return _pointers[file].get(section, _NO_POINTERS)


def loaded_sections(file: ObjectFile) -> list[int]:
    """Those of the program itself, and not of its debugging or unwinding tables."""
    return [number for number, one in enumerate(file.sections) if not one.name.startswith(_UNLOADED_SECTIONS)]


def _all_pointers(file: ObjectFile) -> dict[int, _Pointers]:
    all_uses: defaultdict[int, list[Use]] = defaultdict(list)
    boundaries: defaultdict[int, set[int]] = defaultdict(set)
    for number in loaded_sections(file):
        for at, (field, symbol, addend) in references(file, number).items():
            if symbol.section != objects.UNDEFINED and not field.is_upper_half:
                all_uses[symbol.section].append(Use(symbol.offset + addend, number, at))
                if symbol.kind == objects.SECTION:
                    boundaries[symbol.section].add(addend)
    return {section: _Pointers(sorted(found), sorted(boundaries[section])) for section, found in all_uses.items()}


def uses(file: ObjectFile, section: int, start: int, end: int) -> list[Use]:
    """The file's relocations that point into a range."""
    found = _pointers_into(file, section).uses
    return found[bisect_left(found, (start,)) : bisect_left(found, (end,))]


def next_boundary(file: ObjectFile, section: int, offset: int) -> int:
    """Where the data at an offset must end: the next label, the next place pointed at, or the section's end."""
    places = _pointers_into(file, section).boundaries
    position = bisect_right(places, offset)
    return min([next_label(file, section, offset), *places[position : position + 1]])


def next_label(file: ObjectFile, section: int, offset: int) -> int:
    """Or the section's end."""
    label, size = next(file.labels_after(section, offset), None), file.sections[section].size
    return min(label.offset, size) if label else size


def previous_boundary(file: ObjectFile, section: int, offset: int) -> int:
    """Where the data that has the offset starts, at the earliest."""
    places = _pointers_into(file, section).boundaries
    position, label = bisect_right(places, offset), file.label_before(section, offset)
    return max(0, places[position - 1] if position else 0, label.offset if label else 0)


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
    if _covers(file, label, addend):
        return label, addend - label.offset
    return symbol, addend


def _covers(file: ObjectFile, label: Symbol, offset: int) -> bool:
    section = file.sections[label.section]
    # In code, the next byte is the same place with the bit that marks Thumb.
    if offset < label.offset + max(label.size, 2 if section.is_code else 1):
        return True
    # Literals follow named constants without a label of their own. IDO puts them after variables too: strings under
    # -G, and the initial values of local arrays.
    has_literals = section.is_constant or (file.is_from_ido and bool(section.data))
    return not label.size and not has_literals
