"""Reads ELF files. Plain `struct`, because the search reads an object for every batch."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from suiko.machine.formats import mdebug
from suiko.machine.objects import (
    ABSOLUTE,
    ARM,
    FUNCTION,
    MAX_OBJECT_BYTES,
    MIPS,
    SECTION,
    SUPERH,
    UNDEFINED,
    ObjectFile,
    Relocation,
    Section,
    Symbol,
    string_at,
)

MAGIC = b"\x7fELF"
_SYMBOL_TABLE, _RELA, _NO_BITS, _REL = 2, 4, 8, 9
_WRITABLE, _EXECUTABLE = 1, 4
_OLD_THUMB_FUNCTION = 13
_RELOCATABLE, _FIRST_SPECIAL_SECTION = 1, 0xFF00
_REGISTER_INFO, _GP_IN_REGISTER_INFO = 0x70000006, slice(20, 24)
# asm-processor exports IDO's statics as `name` or `file:name`, and adds `:2` to those inside a function.
_EXPORTED_STATIC = re.compile(r"(?:[^:]+:(?!\d+$))?(?P<name>[^:]+)(?::(?P<number>\d+))?")


class _Class(NamedTuple):
    header: str
    section: str
    relocation: str
    addend: str
    type_bits: int


_ELF32 = _Class("16xHH12xII8xHH", "10I", "II", "i", 8)
_ELF64 = _Class("16xHH20xQI8xHH", "IIQQQQIIQQ", "QQ", "q", 32)


class _SectionHeader(NamedTuple):
    name_at: int
    type: int
    flags: int
    address: int
    start: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int

    @property
    def is_stored(self) -> bool:
        return self.type not in (0, _NO_BITS)


class ElfFile(ObjectFile):
    def _read(self, data: bytes) -> None:
        self.byte_order = "big" if data[5:6] == b"\x02" else "little"
        self._order = ">" if self.byte_order == "big" else "<"
        self._class = _ELF64 if data[4:5] == b"\x02" else _ELF32
        kind, self.machine, table, self.flags, count, names = struct.unpack_from(self._order + self._class.header, data)
        self.is_linked = kind != _RELOCATABLE
        headers = self._section_headers(table, count)
        bodies = [data[header.start : header.start + header.size] if header.is_stored else b"" for header in headers]
        self.sections, self._symbol_table, self._assumed_gp = [], b"", 0
        self._relocation_tables: dict[int, list[tuple[bool, bytes]]] = {}
        for header, body in zip(headers, bodies, strict=True):
            name = string_at(bodies[names], header.name_at)
            is_code, is_writable = bool(header.flags & _EXECUTABLE), bool(header.flags & _WRITABLE)
            self.sections.append(
                Section(name, is_code, is_writable, header.address, header.size, body, header.alignment or 1)
            )
            if header.type == _SYMBOL_TABLE:
                self._symbol_table, self.symbol_names = body, bodies[header.link]
            elif header.type in (_REL, _RELA) and not self.is_linked:
                self._relocation_tables.setdefault(header.info, []).append((header.type == _RELA, body))
            elif header.type == _REGISTER_INFO and self.machine == MIPS:
                self._assumed_gp = int.from_bytes(body[_GP_IN_REGISTER_INFO], self.byte_order, signed=True)
            # Other tools call this section .MIPS.options.
            self.is_from_ido |= name == ".options"

    def _section_headers(self, table: int, count: int) -> list[_SectionHeader]:
        entry, length = struct.Struct(self._order + self._class.section), len(self.data)
        headers = [_SectionHeader(*entry.unpack_from(self.data, table + entry.size * index)) for index in range(count)]
        stored = [header for header in headers if header.is_stored]
        is_cut_off = any(header.start + header.size > length for header in stored)
        # Sections that overlap could take far more memory than the file does.
        overlap = sum(header.size for header in stored) > 2 * length
        if is_cut_off or overlap or any(header.size > MAX_OBJECT_BYTES for header in headers):
            raise self.damaged()
        return headers

    def _entries(self) -> Iterator[tuple[int, int, int, int, int]]:
        if self._class is _ELF32:
            return struct.iter_unpack(self._order + "IIIBxH", self._symbol_table)
        entries = struct.iter_unpack(self._order + "IBxHQQ", self._symbol_table)
        return ((name, value, size, info, section) for name, info, section, value, size in entries)

    def _symbols(self) -> list[Symbol]:
        symbols = []
        for name_at, value, size, info, section in self._entries():
            kind, is_global, name = info & 15, info > 15, string_at(self.symbol_names, name_at)
            is_thumb = self.machine == ARM and (kind == _OLD_THUMB_FUNCTION or (kind == FUNCTION and value & 1 == 1))
            if is_thumb:
                kind, value = FUNCTION, value & ~1
            if section >= _FIRST_SPECIAL_SECTION and section != ABSOLUTE:
                section, value = UNDEFINED, 0  # A common symbol: the linker places it.
            elif section not in (UNDEFINED, ABSOLUTE):
                holder = self.sections[section]
                if kind == SECTION:
                    name = holder.name
                if self.is_linked:
                    value -= holder.address
                size = min(size, holder.size)
            if ":" in name and (static := _EXPORTED_STATIC.fullmatch(name)):
                name, is_global = ".".join(filter(None, static.groups())), False
            symbols.append(Symbol(name, section, value, size, kind, is_global, is_thumb))
        if self.machine == SUPERH:
            return self._without_underscores(symbols)
        return symbols + self._statics_of_ido(symbols)

    def _statics_of_ido(self, known: list[Symbol]) -> list[Symbol]:
        """Those that are not among the known symbols already."""
        if not self.is_from_ido or self.is_linked:
            return []
        numbers = {section.name: number for number, section in enumerate(self.sections)}
        if ".mdebug" not in numbers:
            return []
        taken = {(symbol.section, symbol.offset) for symbol in known if symbol.kind != SECTION}
        return [
            static
            for static in mdebug.static_symbols(self.sections[numbers[".mdebug"]].data, numbers)
            if (static.section, static.offset) not in taken
            and static.offset + static.size <= self.sections[static.section].size
        ]

    def _without_underscores(self, symbols: list[Symbol]) -> list[Symbol]:
        """The consoles' compilers put one before every name from C, and Linux's does not."""
        exported = [s.name for s in symbols if s.is_global and s.is_defined]
        if not all(name.startswith("_") and not name.startswith("_Z") for name in exported):
            return symbols
        return [symbol._replace(name=symbol.name.removeprefix("_")) for symbol in symbols]

    def _relocations(self, section: int) -> list[Relocation]:
        symbols, bits = self.symbols, self._class.type_bits
        layout, mask = self._order + self._class.relocation, (1 << bits) - 1
        found = []
        for has_addend, table in self._relocation_tables.get(section, ()):
            for entry in struct.iter_unpack(layout + self._class.addend * has_addend, table):
                symbol = symbols[entry[1] >> bits]
                assumed_gp = 0 if symbol.is_global else self._assumed_gp
                found.append(
                    Relocation(entry[0], entry[1] & mask, symbol, entry[2] if has_addend else None, assumed_gp)
                )
        return found
