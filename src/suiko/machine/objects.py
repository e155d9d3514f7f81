"""An object file's sections, symbols and relocations, in ELF's terms."""

import struct
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from suiko.errors import ObjectError

MAX_OBJECT_BYTES = 256 << 20
X86, MIPS, POWERPC, ARM, SUPERH, AARCH64 = 3, 8, 20, 40, 42, 183
UNDEFINED, ABSOLUTE = 0, 0xFFF1
UNTYPED, DATA, FUNCTION, SECTION, FILE = range(5)
_MAX_NAME_BYTES = 1 << 14
_DAMAGE = struct.error, IndexError, ValueError, OverflowError


class Section(NamedTuple):
    name: str
    is_code: bool
    is_writable: bool
    address: int
    size: int
    data: bytes
    alignment: int = 1

    @property
    def is_constant(self) -> bool:
        # Some compilers mark their constant sections writable.
        return not self.is_writable or self.name.startswith((".rodata", ".rdata", ".sdata2", ".lit", ".data.rel.ro"))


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
    # None if it is written in the place itself.
    addend: int | None
    # On MIPS, the value of $gp that an offset to a local symbol was counted from.
    assumed_gp: int = 0


class ObjectFile(ABC):
    byte_order: Literal["big", "little"] = "little"
    machine = flags = 0
    is_linked = is_from_ido = False
    sections: list[Section]
    # Has every symbol's name somewhere in it.
    symbol_names = b""

    def __init__(self, data: bytes, name: str, renames: Mapping[str, str] | None = None) -> None:
        self.data, self.name, self.renames = data, name, dict(renames or {})
        try:
            self._read(data)
        except _DAMAGE:
            raise self.damaged() from None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.data, self.name, self.renames)

    def renamed(self, renames: Mapping[str, str]) -> "ObjectFile":
        """The same file, with other names for some of the symbols that it defines."""
        return type(self)(self.data, self.name, renames) if renames else self

    @abstractmethod
    def _read(self, data: bytes) -> None: ...

    @abstractmethod
    def _symbols(self) -> list[Symbol]: ...

    @abstractmethod
    def _relocations(self, section: int) -> list[Relocation]: ...

    def damaged(self) -> ObjectError:
        return ObjectError(f"{self.name} is truncated or damaged. Build it again.")

    @cached_property
    def symbols(self) -> list[Symbol]:
        try:
            symbols = self._symbols()
        except _DAMAGE:
            raise self.damaged() from None
        for index, symbol in enumerate(symbols if self.renames else ()):
            if symbol.is_defined and symbol.name in self.renames:
                symbols[index] = symbol._replace(name=self.renames[symbol.name])
        return symbols

    def relocations(self, section: int) -> list[Relocation]:
        """In the file's order, which pairs the halves of MIPS addresses."""
        try:
            return self._relocations(section)
        except _DAMAGE:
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

    def section_symbol(self, section: int) -> Symbol:
        return Symbol(self.sections[section].name, section, 0, 0, SECTION, is_global=False)

    def address_of(self, symbol: Symbol) -> int | None:
        if symbol.section == ABSOLUTE:
            return symbol.offset
        return self.sections[symbol.section].address + symbol.offset if self.is_linked and symbol.is_defined else None


def string_at(table: bytes, start: int) -> str:
    return table[start : table.index(0, start, start + _MAX_NAME_BYTES)].decode("utf-8", "replace")


def _is_marker(name: str) -> bool:
    """Symbols that tools leave beside the real ones."""
    is_mapping = name[:3] in ("$a", "$t", "$d", "$x", "$a.", "$t.", "$d.", "$x.", "")
    return is_mapping or name.endswith((".NON_MATCHING", "_compiled.", "_compiled_c"))
