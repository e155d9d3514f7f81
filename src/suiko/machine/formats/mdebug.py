"""Reads the names of static functions and variables from `.mdebug`, the only place where IDO writes them.

The section holds ECOFF's symbol table: a header, a descriptor for each source file, their symbols and their strings.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from suiko.machine.objects import DATA, FUNCTION, Symbol, string_at

_MAGIC = b"\x70\x09"
# After its first four words the header has a count and a place for each table. The line table's comes first.
_HEADER = struct.Struct(">8x22I")
_SYMBOL_TABLE, _STRING_TABLE, _FILE_TABLE = 3, 6, 8
_FILE_DESCRIPTOR = struct.Struct(">8xI4xII48x")
_ENTRY = struct.Struct(">III")
# Types of entry.
_STATIC, _PROCEDURE, _END, _STATIC_PROCEDURE = 2, 6, 8, 14
_SECTION_OF_CLASS = {1: ".text", 2: ".data", 3: ".bss", 13: ".sdata", 14: ".sbss", 15: ".rodata"}


class _Entry(NamedTuple):
    name_at: int
    value: int
    type: int
    storage_class: int
    # For an end, the number of the entry that it closes.
    closes: int


def static_symbols(section: bytes, section_numbers: Mapping[str, int]) -> Iterator[Symbol]:
    """A function's own variables get a number after their name, as GCC gives them: `count.12`."""
    if not section.startswith(_MAGIC):
        return
    fields = _HEADER.unpack_from(section)
    counts, places = fields[::2], fields[1::2]
    # Places count from the start of the file as IDO wrote it, and objcopy moves the section without correcting them.
    origin = min((place for count, place in zip(counts, places, strict=True) if count), default=0) - _HEADER.size

    def table(number: int, entry_size: int) -> bytes:
        start = places[number] - origin
        return section[start : start + entry_size * counts[number]]

    entries, strings = table(_SYMBOL_TABLE, _ENTRY.size), table(_STRING_TABLE, 1)
    read_so_far = 0
    for first_string, first, count in _FILE_DESCRIPTOR.iter_unpack(table(_FILE_TABLE, _FILE_DESCRIPTOR.size)):
        if count and first >= read_so_far:
            read_so_far = first + count
            own = entries[_ENTRY.size * first : _ENTRY.size * read_so_far]
            yield from _symbols_of_file(own, strings, first_string, section_numbers)


def _symbols_of_file(
    entries: bytes, strings: bytes, first_string: int, section_numbers: Mapping[str, int]
) -> Iterator[Symbol]:
    procedure: _Entry | None = None
    procedure_number = 0
    for number, (name_at, value, bits) in enumerate(_ENTRY.iter_unpack(entries)):
        entry = _Entry(first_string + name_at, value, bits >> 26, bits >> 21 & 31, bits & 0xFFFFF)
        section = section_numbers.get(_SECTION_OF_CLASS.get(entry.storage_class, "none"))
        if section is None:
            continue
        if entry.type in (_PROCEDURE, _STATIC_PROCEDURE):
            procedure, procedure_number = entry, number
        elif entry.type == _STATIC:
            name = string_at(strings, entry.name_at)
            yield Symbol(f"{name}.{number}" if procedure else name, section, value, 0, DATA, is_global=False)
        elif entry.type == _END and procedure and entry.closes == procedure_number:
            if procedure.type == _STATIC_PROCEDURE:
                name = string_at(strings, procedure.name_at)
                yield Symbol(name, section, procedure.value, entry.value, FUNCTION, is_global=False)
            procedure = None
