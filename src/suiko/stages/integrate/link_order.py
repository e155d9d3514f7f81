"""Lays objects out as a linker would, to tell whether a change moves or alters any byte where nothing can be linked.

Code runs on from one object into the next, since a function may move between neighbours. Data stays with its object.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    # The object that it lies in. None for code.
    owner: str | None


class Address(NamedTuple):
    # For what these objects do not define, the symbol's name.
    base: Area | str
    offset: int


def _aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


def commons(objects: Iterable[ObjectFile]) -> set[tuple[str, int]]:
    """Variables that are defined, but left for the linker to place, with their sizes."""
    symbols = (symbol for file in objects for symbol in file.symbols if symbol.kind not in (SECTION, FILE))
    return {(symbol.name, symbol.size) for symbol in symbols if symbol.section == UNDEFINED and symbol.size}


class Image:
    def __init__(self, objects: Mapping[str, ObjectFile], functions: Sequence[Function]) -> None:
        """`objects` are by path, in link order. The judge has compared the references of `functions` already."""
        self.objects = objects
        self._starts: dict[tuple[ObjectFile, int], Address] = {}
        self.sizes: dict[Area, int] = {}
        # With the bits that the linker fills in cleared.
        self.contents: dict[Area, bytearray] = {}
        self._place_sections()
        self.names = {
            symbol.name: address
            for file in objects.values()
            for symbol in file.by_name.values()
            if symbol.is_global and (address := self._address(file, symbol))
        }
        self._thumb_names = {symbol.name for file in objects.values() for symbol in file.symbols if symbol.is_thumb}
        self.pointers: dict[Address, tuple[str, Address]] = {}
        for (file, number), start in self._starts.items():
            self._relocate(file, number, start)
        # The size of each instruction or literal that names a place, which can be written in several ways.
        self.judged: dict[Address, int] = {}
        for function in functions:
            self._note(function)

    def _place_sections(self) -> None:
        alignments: dict[Area, int] = {}
        for owner, file in self.objects.items():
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
        if kind == "word" and symbol.name in self._thumb_names:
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

    def name_before(self, at: Address) -> str:
        """The last global name at or before an address, or nothing."""
        earlier = (
            (address.offset, name)
            for name, address in self.names.items()
            if address.base == at.base and address.offset <= at.offset
        )
        return max(earlier, default=(0, ""))[1]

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


class Difference(NamedTuple):
    # It finishes the sentence "It changes ...".
    what: str
    # Where in the old image its cause lies, if that can be told.
    at: Address | None = None


def _first_unequal(old: bytes, new: bytes) -> int:
    return next((at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), len(old))


def differences(old: Image, new: Image) -> Iterator[Difference]:
    judged = old.judged | new.judged
    moved = [(address, name) for name, address in old.names.items() if new.names.get(name, address) != address]
    for address, name in sorted(moved, key=lambda pair: pair[0].offset):
        yield Difference(f"the address of {name}", Address(address.base, address.offset - 1))
    for area in dict.fromkeys([*old.sizes, *new.sizes]):
        old_size, new_size = old.sizes.get(area, 0), new.sizes.get(area, 0)
        if old_size != new_size:
            what = f"the size of {area.name}, from {old_size} bytes to {new_size}"
            yield Difference(what, Address(area, old_size - 1) if area in old.sizes else None)
        elif (old_bytes := old.content(area, judged)) != (new_bytes := new.content(area, judged)):
            yield Difference(f"the bytes of {area.name}", Address(area, _first_unequal(old_bytes, new_bytes)))
    for at in dict.fromkeys([*old.pointers, *new.pointers]):
        before, after = old.pointers.get(at), new.pointers.get(at)
        # The judge takes two strings with the same text for one, but the linker does not.
        is_settled = at in judged and not (_is_data(before) and _is_data(after))
        if before != after and not is_settled:
            yield Difference(f"an address that is stored in {at.base[0]}", at)
