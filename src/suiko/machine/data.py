"""The data that code reaches, and where in the project a name is defined."""

import math
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from suiko.errors import ObjectError
from suiko.machine import objects
from suiko.machine.loading import OBJECT_SUFFIXES, load_object
from suiko.machine.objects import ObjectFile, Section, Symbol
from suiko.machine.references import Reference, named, next_boundary, next_label, references

# Each definition that is kept holds on to its whole object.
_MAX_KEPT, _MAX_SENT_BYTES = 64, 2 << 20
_MAX_ZEROS = 1 << 16
# Zeros after data may only be padding, up to these boundaries.
_WIDEST_PADDING, _WIDEST_PADDING_OF_IDO = 16, 8
_TEXT = re.compile(rb"[\t\n\r\x1b\x20-\x7e]+\0")


class Datum(NamedTuple):
    """A place in an object, with the bounds of the thing that it lies in."""

    file: ObjectFile
    section: int
    offset: int
    start: int
    end: int
    symbol: Symbol | None

    @property
    def holder(self) -> Section:
        return self.file.sections[self.section]

    @property
    def is_code(self) -> bool:
        return self.holder.is_code

    @property
    def is_literal(self) -> bool:
        """CodeWarrior's literals are @1, @2... and MSVC's $SG1...; both put strings among the variables."""
        return self.symbol is not None and self.symbol.name.startswith(("@", "$SG", "??_C@"))

    @property
    def is_constant(self) -> bool:
        return self.is_literal or self.holder.is_constant

    @property
    def is_text(self) -> bool:
        return self.offset >= 0 and _TEXT.match(self.holder.data, self.offset, self.end) is not None

    @property
    def has_size(self) -> bool:
        return self.symbol is not None and self.symbol.size > 0

    def read(self, start: int, end: int) -> bytes | None:
        """Relative to the place, with relocated words as zeros. None if the range leaves the section."""
        section = self.file.sections[self.section]
        if self.offset + start < 0 or self.offset + end > section.size:
            return None
        data = bytearray(section.data[self.offset + start : self.offset + end].ljust(end - start, b"\0"))
        for at in self.pointers(start, end):
            data[at - start : at - start + 4] = bytes(4)
        return bytes(data)

    def pointers(self, start: int, end: int) -> dict[int, Reference]:
        held = references(self.file, self.section)
        places = range(self.offset + start, self.offset + end)
        found = (
            sorted(filter(places.__contains__, held)) if len(held) < len(places) else filter(held.__contains__, places)
        )
        return {at - self.offset: self._from_start(at, held[at]) for at in found}

    def _from_start(self, at: int, entry: Reference) -> Reference:
        """A table of distances counts them from its start, and a relocation from its own place."""
        return entry._replace(addend=entry.addend - (at - self.start)) if entry.field.kind == "distance" else entry

    @property
    def _room(self) -> int:
        # A section of zeros can claim any size, and an addend can point anywhere.
        return max(0, min(self.end - self.offset, len(self.holder.data) + _MAX_ZEROS))

    @property
    def filled(self) -> int:
        """From the place to the last pointer, or byte that is not zero."""
        last_byte = len((self.read(0, self._room) or b"").rstrip(b"\0"))
        return max([last_byte, *(at + 4 for at in self.pointers(0, self._room))])

    @property
    def length(self) -> int:
        """From the place to the end, leaving out zeros that may be padding."""
        return self._room if self.has_size else self.filled

    def least_length(self, may_be_assembly: bool) -> int:
        """From the place to the earliest that the thing can end: zeros count, unless what follows needs them to align.

        A disassembler takes padding into a symbol's size, and does not know the section's alignment.
        """
        symbol = self.symbol
        is_disassembled = may_be_assembly and symbol is not None and (symbol.is_global or symbol.kind != objects.DATA)
        if self.has_size and not is_disassembled:
            return self.end - self.offset
        if is_disassembled:
            widest = max(self.holder.alignment, _WIDEST_PADDING)
        elif self.file.is_from_ido and self.end < self.holder.size:
            widest = _WIDEST_PADDING_OF_IDO
        else:
            widest = self.holder.alignment
        most_padding = math.gcd(self.end, widest) - 1
        return max(self.filled, self.end - most_padding - self.offset, min(1, self.end - self.offset))

    def covering(self, length: int) -> "Datum":
        """With the things after it that so many bytes from the place reach into."""
        if self.offset + length <= self.end:
            return self
        last = datum_at(self.file, self.file.section_symbol(self.section), self.offset + length - 1)
        return self._replace(end=last.end, symbol=last.symbol)


def datum_at(file: ObjectFile, symbol: Symbol, addend: int) -> Datum:
    symbol, addend = named(file, symbol, addend)
    section, offset = symbol.section, symbol.offset + addend
    if symbol.kind == objects.SECTION:
        return Datum(file, section, offset, offset, next_boundary(file, section, offset), None)
    if symbol.size:
        return Datum(file, section, offset, symbol.offset, symbol.offset + symbol.size, symbol)
    end = next_boundary(file, section, max(offset, symbol.offset))
    # What points into the middle of a variable does not end it.
    whole, limit = file.section_symbol(section), next_label(file, section, max(offset, symbol.offset))
    while end < limit and named(file, whole, end)[0] == symbol:
        end = next_boundary(file, section, end)
    return Datum(file, section, offset, symbol.offset, end, symbol)


def mapped_addresses(map_file: Path | None) -> dict[str, set[int]]:
    if not map_file or not map_file.is_file():
        return {}
    from mapfile_parser import MapFile

    mapped: dict[str, set[int]] = {}
    for segment in MapFile.newFromMapStr(map_file.read_text("utf-8", "replace")):
        for section in segment:
            for symbol in section:
                mapped.setdefault(symbol.name, set()).add(symbol.vram)
    return mapped


class ProjectSymbols:
    """What the project's other objects and its map file know. Nothing is read until a name is asked for."""

    def __init__(self, root: Path | None = None, map_file: Path | None = None) -> None:
        self._root, self._map_file = root, map_file
        self._found: dict[str, list[tuple[ObjectFile, Symbol]]] = {}

    @cached_property
    def _names(self) -> dict[Path, bytes]:
        """Searching each object's table of names is far cheaper than reading its symbols."""
        names: dict[Path, bytes] = {}
        for folder, subfolders, files in os.walk(self._root) if self._root else ():
            subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "node_modules")
            for path in (Path(folder, name) for name in sorted(files) if name.endswith(OBJECT_SUFFIXES)):
                with suppress(ObjectError):  # The host's own tools leave objects too.
                    names[path] = load_object(path).symbol_names
        return names

    def definitions(self, name: str) -> list[tuple[ObjectFile, Symbol]]:
        """Several, where a project keeps several builds."""
        if name not in self._found:
            if self._root and len(self._found) > _MAX_KEPT:
                self._found.clear()
            self._found[name], wanted = [], name.encode()
            for path in (path for path, names in self._names.items() if wanted in names):
                with suppress(ObjectError):
                    file = load_object(path)
                    if (symbol := file.by_name.get(name)) and symbol.is_global:
                        self._found[name].append((file, symbol))
        return self._found[name]

    def excerpt(self, names: Iterable[str]) -> "ProjectSymbols":
        """What has been looked up of these names, to stand in where the project is not."""
        part = ProjectSymbols()
        known = [name for name in names if name in self._found][:_MAX_KEPT]
        part._found = {
            name: [pair for pair in self._found[name] if len(pair[0].data) < _MAX_SENT_BYTES] for name in known
        }
        part._mapped = {
            name: {at} for name in known if "_mapped" in vars(self) and (at := self.address(name)) is not None
        }
        return part

    @cached_property
    def _mapped(self) -> dict[str, set[int]]:
        return mapped_addresses(self._map_file)

    def distance(self, first: str, second: str) -> int | None:
        """From one name to another, if they are in the same section of an object, or both have an address."""
        distances = {
            other.offset - symbol.offset
            for file, symbol in self.definitions(first)
            if (other := file.by_name.get(second)) and other.is_global and other.section == symbol.section
        }
        if len(distances) == 1:
            return distances.pop()
        start, end = self.address(first), self.address(second)
        return None if start is None or end is None else end - start

    def address(self, name: str) -> int | None:
        """None unless every source that knows the name agrees."""
        absolute = {symbol.offset for _, symbol in self.definitions(name) if symbol.section == objects.ABSOLUTE}
        addresses = absolute | self._mapped.get(name, set())
        return addresses.pop() if len(addresses) == 1 else None
