"""Reads the COFF objects of 32-bit Windows compilers, into ELF's terms."""

import struct

from suiko.machine.mangling import is_named_by_content, undecorated
from suiko.machine.objects import (
    ABSOLUTE,
    DATA,
    FILE,
    FUNCTION,
    MAX_OBJECT_BYTES,
    SECTION,
    UNDEFINED,
    UNTYPED,
    X86,
    ObjectFile,
    Relocation,
    Section,
    Symbol,
    string_at,
)

MAGIC = b"\x4c\x01"
_HEADER, _SECTION, _SYMBOL = struct.Struct("<2xH4xIIH2x"), struct.Struct("<8s8xIII4xH2xI"), struct.Struct("<8sIhHBB")
_CODE, _ZEROS, _MANY_RELOCATIONS, _WRITABLE = 0x20, 0x80, 1 << 24, 1 << 31
_EXTERNAL, _STATIC, _LABEL, _WEAK = 2, 3, 6, 105
_ADDRESS, _DISTANCE = 6, 20
_AS_ELF = {0: 0, _ADDRESS: 1, _DISTANCE: 2}


class CoffFile(ObjectFile):
    def _read(self, data: bytes) -> None:
        self.machine = X86
        count, table, symbols, optional = _HEADER.unpack_from(data)
        end = table + _SYMBOL.size * symbols
        self._symbol_table, self._strings, self.symbol_names = data[table:end], data[end:], data[table:]
        headers = [_SECTION.unpack_from(data, _HEADER.size + optional + _SECTION.size * n) for n in range(count)]
        if end > len(data) or sum(header[1] for header in headers if header[2]) > len(data):
            raise self.damaged()
        self.sections, self._relocation_tables = [Section("", False, False, 0, 0, b"")], [(0, 0)]
        for name, size, start, relocations, relocation_count, flags in headers:
            is_stored = bool(start) and not flags & _ZEROS
            if size > (len(data) - start if is_stored else MAX_OBJECT_BYTES):
                raise self.damaged()
            if flags & _MANY_RELOCATIONS:
                relocations, relocation_count = relocations + 10, struct.unpack_from("<I", data, relocations)[0] - 1
            name = string_at(self._strings, int(name[1:].rstrip(b"\0"))) if name[:1] == b"/" else self._name(name)
            body = data[start : start + size] if is_stored else b""
            alignment = 1 << max(0, (flags >> 20 & 15) - 1)
            self.sections.append(Section(name, bool(flags & _CODE), bool(flags & _WRITABLE), 0, size, body, alignment))
            self._relocation_tables.append((relocations, relocation_count))

    def _name(self, field: bytes) -> str:
        is_long = field[:4] == bytes(4)
        return string_at(self._strings, int.from_bytes(field[4:], "little")) if is_long else string_at(field + b"\0", 0)

    def _symbols(self) -> list[Symbol]:
        symbols, extra = [], 0
        for field, value, section, kind, storage, following in _SYMBOL.iter_unpack(self._symbol_table):
            # Relocations count the records that only carry more about the symbol before them.
            if extra or storage not in (_EXTERNAL, _STATIC, _LABEL, _WEAK):
                symbols.append(Symbol("", UNDEFINED, 0, kind=FILE, is_global=False))
            else:
                symbols.append(self._symbol(self._name(field), value, section, kind >> 4 == 2, storage))
            extra = extra - 1 if extra else following
        return symbols

    def _symbol(self, name: str, value: int, section: int, is_function: bool, storage: int) -> Symbol:
        if section <= 0:
            return Symbol(undecorated(name), *((ABSOLUTE, value) if section else (UNDEFINED, 0)))
        holder = self.sections[section]
        if storage == _STATIC and not value and not is_function and name.startswith("."):
            return Symbol(holder.name, section, 0, kind=SECTION, is_global=False)
        kind = FUNCTION if is_function else UNTYPED if holder.is_code else DATA
        return Symbol(
            undecorated(name), section, value, 0, kind, storage == _EXTERNAL and not is_named_by_content(name)
        )

    def _relocations(self, section: int) -> list[Relocation]:
        (start, count), body, found = self._relocation_tables[section], self.sections[section].data, []
        for offset, symbol, kind in struct.iter_unpack("<IIH", self.data[start : start + 10 * count]):
            # ELF counts a distance from the start of its field, and COFF from the end.
            addend = struct.unpack_from("<i", body, offset)[0] if kind in (_ADDRESS, _DISTANCE) else None
            found.append(Relocation(offset, _AS_ELF.get(kind, 0x100 + kind), self.symbols[symbol], addend))
        return found
