"""Reads ELF files. Plain `struct`, because the search reads an object for every batch."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from suiko.machine.objects import (
    ABSOLUTE,
    ARM,
    FUNCTION,
    MAX_OBJECT_BYTES,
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


class _Class(NamedTuple):
    header: str
    section: str
    relocation: str
    addend: str
    type_bits: int


_ELF32 = _Class("16xHH12xII8xHH", "10I", "II", "i", 8)
_ELF64 = _Class("16xHH20xQI8xHH", "IIQQQQIIQQ", "QQ", "q", 32)


class ElfFile(ObjectFile):
    def _read(self, data: bytes) -> None:
        self.byte_order = "big" if data[5:6] == b"\x02" else "little"
        self._order, self._class = "<>"[self.byte_order == "big"], _ELF64 if data[4:5] == b"\x02" else _ELF32
        kind, self.machine, table, self.flags, count, names = struct.unpack_from(self._order + self._class.header, data)
        self.is_linked, entry = kind != 1, struct.Struct(self._order + self._class.section)
        headers = [entry.unpack_from(data, table + entry.size * index) for index in range(count)]
        stored = [header for header in headers if header[1] not in (0, _NO_BITS)]
        # Sections that overlap could take far more memory than the file does.
        if any(header[4] + header[5] > len(data) for header in stored) or sum(h[5] for h in stored) > 2 * len(data):
            raise self.damaged()
        if any(header[5] > MAX_OBJECT_BYTES for header in headers):
            raise self.damaged()
        bodies = [b"" if header[1] in (0, _NO_BITS) else data[header[4] : header[4] + header[5]] for header in headers]
        self.sections = [
            Section(string_at(bodies[names], name), bool(flags & _EXECUTABLE), bool(flags & _WRITABLE), at, size, body)
            for (name, _, flags, at, _, size, *_), body in zip(headers, bodies, strict=True)
        ]
        self._symbol_table = b""
        self._relocation_tables: dict[int, list[tuple[bool, bytes]]] = {}
        for header, body in zip(headers, bodies, strict=True):
            if header[1] == _SYMBOL_TABLE:
                self._symbol_table, self.symbol_names = body, bodies[header[6]]
            elif header[1] in (_REL, _RELA) and not self.is_linked:
                self._relocation_tables.setdefault(header[7], []).append((header[1] == _RELA, body))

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
            if section >= 0xFF00 and section != ABSOLUTE:
                section, value = UNDEFINED, 0  # A common symbol: the linker places it.
            elif section not in (UNDEFINED, ABSOLUTE):
                holder = self.sections[section]
                name, value = holder.name if kind == SECTION else name, value - holder.address * self.is_linked
                size = min(size, holder.size)
            if ":" in name and "::" not in name:
                name, is_global = name.split(":")[1], False  # asm-processor exports statics as file:name.
            symbols.append(Symbol(name, section, value, size, kind, is_global, is_thumb))
        return self._without_underscores(symbols) if self.machine == SUPERH else symbols

    def _without_underscores(self, symbols: list[Symbol]) -> list[Symbol]:
        """The consoles' compilers put one before every name from C, and Linux's does not."""
        exported = [s.name for s in symbols if s.is_global and s.is_defined]
        if not all(name.startswith("_") and not name.startswith("_Z") for name in exported):
            return symbols
        return [symbol._replace(name=symbol.name.removeprefix("_")) for symbol in symbols]

    def _relocations(self, section: int) -> list[Relocation]:
        symbols, bits = self.symbols, self._class.type_bits
        layout, mask = self._order + self._class.relocation, (1 << bits) - 1
        return [
            Relocation(entry[0], entry[1] & mask, symbols[entry[1] >> bits], entry[2] if has_addend else None)
            for has_addend, table in self._relocation_tables.get(section, ())
            for entry in struct.iter_unpack(layout + self._class.addend * has_addend, table)
        ]
