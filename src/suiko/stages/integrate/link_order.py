"""Lays objects out as a linker would, to tell whether a change moves or alters any byte where nothing can be linked.

Code runs on from one object into the next, since a function may move between neighbours. Data stays with its object.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suiko.machine.function import Function
from suiko.machine.objects import FILE, SECTION, UNDEFINED, ObjectFile, Section, Symbol
from suiko.machine.references import Reference, references

# What tools keep for each other. Flags cannot tell: assembly often names a section of data and gives it none.
_NOT_IN_PROGRAM = re.compile(
    r"\.(?:symtab|strtab|shstrtab|rela?(?:\.|$|[^.]*data)|group|comment|note|z?debug|mdebug|stab|line|pdr|eh_frame"
    r"|ARM\.|MIPS\.|PPC\.|reginfo|options|gptab|gnu\.attributes|gnu_debug|llvm|drectve|mwcats)"
)
# As in .text.Jump, .rodata.str1.4 and .text$mn.
_SUBSECTION = re.compile(r"(?<=.)[.$].*")
_LOW_HALF = 0xFFFF


def is_in_program(section: Section) -> bool:
    return bool(section.size) and not _NOT_IN_PROGRAM.match(section.name)


class Area(NamedTuple):
    """Sections that the linker joins."""

    name: str
    # The number of the object that it lies in. None for code.
    owner: int | None


class Address(NamedTuple):
    # For what these objects do not define, the symbol's name.
    base: Area | str
    offset: int


def _aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


class Image:
    def __init__(self, objects: Sequence[ObjectFile], functions: Sequence[Function]) -> None:
        """`objects` are in link order. The judge has compared the references of `functions` already."""
        self._objects = objects
        self._starts: dict[tuple[ObjectFile, int], Address] = {}
        self.sizes: dict[Area, int] = {}
        # With the bits that the linker fills in cleared.
        self.contents: dict[Area, bytearray] = {}
        self._place_sections()
        self.names = {
            symbol.name: address
            for file in objects
            for symbol in file.by_name.values()
            if symbol.is_global and (address := self._address(file, symbol))
        }
        self.pointers: dict[Address, tuple[str, Address]] = {}
        for (file, number), start in self._starts.items():
            self._relocate(file, number, start)
        # The size of each instruction or literal that names a place, which can be written in several ways.
        self.judged: dict[Address, int] = {}
        for function in functions:
            self._note(function)

    def _place_sections(self) -> None:
        alignments: dict[Area, int] = {}
        for owner, file in enumerate(self._objects):
            for number, section in enumerate(file.sections):
                if is_in_program(section):
                    area = Area(_SUBSECTION.sub("", section.name), None if section.is_code else owner)
                    start = _aligned(self.sizes.get(area, 0), section.alignment)
                    self._starts[file, number] = Address(area, start)
                    self.sizes[area] = start + section.size
                    alignments[area] = section.alignment
                    content = self.contents.setdefault(area, bytearray())
                    if section.data:
                        content += bytes(start - len(content)) + section.data
        # What follows is taken to be aligned as the last section is.
        self.sizes = {area: _aligned(size, alignments[area]) for area, size in self.sizes.items()}

    def _address(self, file: ObjectFile, symbol: Symbol) -> Address | None:
        start = self._starts.get((file, symbol.section))
        return start and Address(start.base, start.offset + symbol.offset)

    def _destination(self, file: ObjectFile, reference: Reference) -> Address:
        symbol, kind = reference.symbol, reference.field.kind
        base, offset = self._address(file, symbol) or self.names.get(symbol.name) or Address(symbol.name, symbol.offset)
        offset += reference.addend
        if kind == "word" and symbol.is_thumb:
            offset |= 1
        return Address(base, offset & _LOW_HALF if kind == "lo" else offset)

    def _relocate(self, file: ObjectFile, number: int, start: Address) -> None:
        assert isinstance(start.base, Area)
        content = self.contents[start.base]
        for offset, reference in references(file, number).items():
            at, field = start.offset + offset, reference.field
            self.pointers[Address(start.base, at)] = field.kind, self._destination(file, reference)
            bits = int.from_bytes(content[at : at + field.size], file.byte_order) & ~field.mask
            content[at : at + field.size] = bits.to_bytes(field.size, file.byte_order)

    def _note(self, function: Function) -> None:
        if start := self._address(function.file, function.symbol):
            self.names[function.name] = start
            for row in function.rows:
                if row.reference or row.label is not None:
                    self.judged[Address(start.base, start.offset + row.offset)] = row.size

    def commons(self) -> set[tuple[str, int]]:
        """Variables that are defined, but left for the linker to place."""
        symbols = (symbol for file in self._objects for symbol in file.symbols if symbol.kind not in (SECTION, FILE))
        return {(symbol.name, symbol.size) for symbol in symbols if symbol.section == UNDEFINED and symbol.size}

    def content(self, area: Area, cleared: dict[Address, int]) -> bytes:
        content = bytearray(self.contents[area])
        for (base, offset), size in cleared.items():
            if base == area:
                content[offset : offset + size] = bytes(size)
        return bytes(content.rstrip(b"\0"))

    def data(self) -> dict[Area, tuple[int, bytes]]:
        return {area: (size, self.content(area, {})) for area, size in self.sizes.items() if area.owner is not None}


def _is_data(pointer: tuple[str, Address] | None) -> bool:
    """The upper half of an address is left to its lower half, which tells more."""
    if pointer is None or pointer[0] == "hi":
        return False
    return isinstance(pointer[1].base, Area) and pointer[1].base.owner is not None


def differences(old: Image, new: Image) -> Iterator[str]:
    """Each finishes the sentence "It changes ..."."""
    judged = old.judged | new.judged
    for area in dict.fromkeys([*old.sizes, *new.sizes]):
        if old.sizes.get(area) != new.sizes.get(area):
            yield f"the size of {area.name}, from {old.sizes.get(area, 0)} bytes to {new.sizes.get(area, 0)}"
        elif old.content(area, judged) != new.content(area, judged):
            yield f"the bytes of {area.name}"
    for name, address in old.names.items():
        if new.names.get(name, address) != address:
            yield f"the address of {name}"
    for at in dict.fromkeys([*old.pointers, *new.pointers]):
        before, after = old.pointers.get(at), new.pointers.get(at)
        # The judge takes two strings with the same text for one, but the linker does not.
        is_settled = at in judged and not (_is_data(before) and _is_data(after))
        if before != after and not is_settled:
            yield f"an address that is stored in {at.base[0]}"
    for name, _ in sorted(old.commons() ^ new.commons()):
        yield f"the definition of {name}"
