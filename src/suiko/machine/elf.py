"""Reads 32-bit ELF files. Plain `struct`, because the search reads an object for every batch."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from suiko.errors import ObjectError

MAX_OBJECT_BYTES = 256 << 20
MIPS, POWERPC, ARM = 8, 20, 40
UNDEFINED, ABSOLUTE = 0, 0xFFF1
UNTYPED, DATA, FUNCTION, SECTION, FILE = range(5)
_SYMBOL_TABLE, _RELA, _NO_BITS, _REL = 2, 4, 8, 9
_WRITABLE, _EXECUTABLE = 1, 4
_OLD_THUMB_FUNCTION = 13


class Section(NamedTuple):
    name: str
    flags: int
    address: int
    size: int
    data: bytes

    @property
    def is_code(self) -> bool:
        return bool(self.flags & _EXECUTABLE)

    @property
    def is_constant(self) -> bool:
        # Some compilers mark their constant sections writable.
        return not self.flags & _WRITABLE or self.name.startswith((".rodata", ".rdata", ".sdata2", ".lit"))


class Symbol(NamedTuple):
    name: str
    section: int
    offset: int
    size: int = 0
    kind: int = UNTYPED
    is_global: bool = True
    is_thumb: bool = False

    @property
    def is_defined(self) -> bool:
        return self.section not in (UNDEFINED, ABSOLUTE)


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: Symbol
    addend: int | None


class ObjectFile:
    def __init__(self, data: bytes, name: str) -> None:
        self.data, self.name = data, name
        if data[:4] != b"\x7fELF":
            raise ObjectError(f"{name} is not an ELF object. Give the .o file that the project's build makes.")
        if data[4:5] == b"\x02":
            raise ObjectError(f"{name} is a 64-bit object. Check that it was built with the project's cross compiler.")
        self.byte_order: Literal["big", "little"] = "big" if data[5:6] == b"\x02" else "little"
        self._order = ">" if self.byte_order == "big" else "<"
        try:
            self._read(data)
        except (struct.error, IndexError, ValueError):
            raise self.damaged() from None

    def damaged(self) -> ObjectError:
        return ObjectError(f"{self.name} is truncated or damaged. Build it again.")

    def _read(self, data: bytes) -> None:
        kind, self.machine, table, count, names = struct.unpack_from(self._order + "16xHH12xI12xHH", data)
        self.is_linked = kind != 1
        headers = [struct.unpack_from(self._order + "10I", data, table + 40 * index) for index in range(count)]
        if any(header[1] not in (0, _NO_BITS) and header[4] + header[5] > len(data) for header in headers):
            raise self.damaged()
        if any(header[5] > MAX_OBJECT_BYTES for header in headers):
            raise self.damaged()
        bodies = [b"" if header[1] == _NO_BITS else data[header[4] : header[4] + header[5]] for header in headers]
        self.sections = [
            Section(_string(bodies[names], header[0]), header[2], header[3], header[5], body)
            for header, body in zip(headers, bodies, strict=True)
        ]
        self._symbol_table = self.symbol_names = b""
        self._relocation_tables: dict[int, list[tuple[bool, bytes]]] = {}
        for header, body in zip(headers, bodies, strict=True):
            if header[1] == _SYMBOL_TABLE:
                self._symbol_table, self.symbol_names = body, bodies[header[6]]
            elif header[1] in (_REL, _RELA) and not self.is_linked:
                self._relocation_tables.setdefault(header[7], []).append((header[1] == _RELA, body))

    @cached_property
    def symbols(self) -> list[Symbol]:
        try:
            return list(self._read_symbols(self._symbol_table, self.symbol_names))
        except (struct.error, IndexError, ValueError):
            raise self.damaged() from None

    def _read_symbols(self, table: bytes, strings: bytes) -> Iterator[Symbol]:
        for name_at, value, size, info, section in struct.iter_unpack(self._order + "IIIBxH", table):
            kind, is_global, name = info & 15, info > 15, _string(strings, name_at)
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
            yield Symbol(name, section, value, size, kind, is_global, is_thumb)

    def relocations(self, section: int) -> list[Relocation]:
        """In the file's order, which pairs the halves of MIPS addresses."""
        symbols = self.symbols
        try:
            return [
                Relocation(entry[0], entry[1] & 255, symbols[entry[1] >> 8], entry[2] if has_addend else None)
                for has_addend, table in self._relocation_tables.get(section, ())
                for entry in struct.iter_unpack(self._order + ("IIi" if has_addend else "II"), table)
            ]
        except (struct.error, IndexError):
            raise self.damaged() from None

    @cached_property
    def by_name(self) -> dict[str, Symbol]:
        """Symbols that have a place or an address here."""
        placed = (s for s in self.symbols if s.section != UNDEFINED and s.kind not in (SECTION, FILE))
        return {symbol.name: symbol for symbol in sorted(placed, key=lambda symbol: symbol.is_global)}

    @cached_property
    def _labels(self) -> dict[int, dict[int, Symbol]]:
        found: dict[int, dict[int, Symbol]] = {}
        for symbol in sorted(self.symbols, key=lambda symbol: (symbol.kind, symbol.is_global, symbol.size)):
            if symbol.is_defined and symbol.kind not in (SECTION, FILE) and not _is_marker(symbol.name):
                found.setdefault(symbol.section, {})[symbol.offset] = symbol
        return found

    @cached_property
    def _label_offsets(self) -> dict[int, list[int]]:
        return {section: sorted(labels) for section, labels in self._labels.items()}

    def labels(self, section: int) -> dict[int, Symbol]:
        """The most telling symbol at each offset."""
        return self._labels.get(section, {})

    def label_before(self, section: int, offset: int) -> Symbol | None:
        offsets = self._label_offsets.get(section, [])
        index = bisect_right(offsets, offset)
        return self._labels[section][offsets[index - 1]] if index else None

    def labels_after(self, section: int, offset: int) -> Iterator[Symbol]:
        offsets = self._label_offsets.get(section, [])
        for index in range(bisect_right(offsets, offset), len(offsets)):
            yield self._labels[section][offsets[index]]

    def address_of(self, symbol: Symbol) -> int | None:
        if symbol.section == ABSOLUTE:
            return symbol.offset
        return self.sections[symbol.section].address + symbol.offset if self.is_linked and symbol.is_defined else None


def _string(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode("utf-8", "replace")


def _is_marker(name: str) -> bool:
    """Symbols that tools leave beside the real ones."""
    return name[:2] in ("$a", "$t", "$d", "") or name.endswith((".NON_MATCHING", "_compiled.", "_compiled_c"))


def load_object(path: Path) -> ObjectFile:
    try:
        status = path.stat()
        if status.st_size > MAX_OBJECT_BYTES:
            raise ObjectError(
                f"{path} is over the limit of {MAX_OBJECT_BYTES >> 20} MiB. Give the function's own object."
            )
        return _load(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise ObjectError(f"Cannot read {path}: {error.strerror}. Build the project, or correct the path.") from None


@lru_cache(maxsize=4)
def _load(path: Path, _changed: int, _size: int) -> ObjectFile:
    return ObjectFile(path.read_bytes(), str(path))
