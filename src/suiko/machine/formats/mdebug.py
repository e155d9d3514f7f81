"""Reads `.mdebug`, the only place where IDO writes the names of statics, and each instruction's line.

The section holds ECOFF's symbol table: a header, a descriptor for each source file and each procedure, and their lines,
symbols and strings.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from suiko.machine.debugging import DebugInfo, Home
from suiko.machine.isa import signed
from suiko.machine.objects import DATA, FUNCTION, Symbol, string_at

_MAGIC = b"\x70\x09"
# After its first four words the header has a count and a place for each table. The line table's comes first.
_HEADER = struct.Struct(">8x22I")
_LINE_TABLE, _PROCEDURE_TABLE, _SYMBOL_TABLE, _STRING_TABLE, _FILE_TABLE = 0, 2, 3, 6, 8
_FILE_DESCRIPTOR = struct.Struct(">8xI4xII16xHH20xII")
_PROCEDURE_DESCRIPTOR = struct.Struct(">4xI24xI4xi4xI")
_ENTRY = struct.Struct(">III")
# Types of entry.
_STATIC, _PARAMETER, _LOCAL, _PROCEDURE, _END, _STATIC_PROCEDURE = 2, 3, 4, 6, 8, 14
_IN_FRAME = 5
# In the line table, this step says that the real one follows, in two bytes.
_LONG_STEP = -8
_SECTION_OF_CLASS = {1: ".text", 2: ".data", 3: ".bss", 13: ".sdata", 14: ".sbss", 15: ".rodata"}


class _Entry(NamedTuple):
    name_at: int
    value: int
    type: int
    storage_class: int
    # For an end, the number of the entry that it closes.
    closes: int


class _File(NamedTuple):
    first_string: int
    first_entry: int
    entries: int
    first_procedure: int
    procedures: int
    lines_at: int
    line_bytes: int


class _Procedure(NamedTuple):
    # Among its file's.
    entry: int
    frame_size: int
    first_line: int
    lines_at: int


class _Tables:
    def __init__(self, section: bytes) -> None:
        fields = _HEADER.unpack_from(section)
        self._section, self._counts, self._places = section, fields[::2], fields[1::2]
        # Places count from the start of the file as IDO wrote it; objcopy moves the section without correcting them.
        used = (place for count, place in zip(self._counts, self._places, strict=True) if count)
        self._origin = min(used, default=0) - _HEADER.size
        self.entries, self.strings = self.table(_SYMBOL_TABLE, _ENTRY.size), self.table(_STRING_TABLE, 1)
        self.files = map(_File._make, _FILE_DESCRIPTOR.iter_unpack(self.table(_FILE_TABLE, _FILE_DESCRIPTOR.size)))

    def table(self, number: int, entry_size: int) -> bytes:
        start = self._places[number] - self._origin
        return self._section[start : start + entry_size * self._counts[number]]

    def entries_of(self, file: _File) -> Iterator[_Entry]:
        own = self.entries[_ENTRY.size * file.first_entry : _ENTRY.size * (file.first_entry + file.entries)]
        for name_at, value, bits in _ENTRY.iter_unpack(own):
            yield _Entry(file.first_string + name_at, value, bits >> 26, bits >> 21 & 31, bits & 0xFFFFF)


def static_symbols(section: bytes, section_numbers: Mapping[str, int]) -> Iterator[Symbol]:
    """A function's own variables get a number after their name, as GCC gives them: `count.12`."""
    if not section.startswith(_MAGIC):
        return
    tables, read_so_far = _Tables(section), 0
    for file in tables.files:
        if file.entries and file.first_entry >= read_so_far:
            read_so_far = file.first_entry + file.entries
            yield from _symbols_of_file(tables.entries_of(file), tables.strings, section_numbers)


def _symbols_of_file(entries: Iterator[_Entry], strings: bytes, section_numbers: Mapping[str, int]) -> Iterator[Symbol]:
    procedure: _Entry | None = None
    procedure_number = 0
    for number, entry in enumerate(entries):
        section = section_numbers.get(_SECTION_OF_CLASS.get(entry.storage_class, "none"))
        if section is None:
            continue
        if entry.type in (_PROCEDURE, _STATIC_PROCEDURE):
            procedure, procedure_number = entry, number
        elif entry.type == _STATIC:
            name = string_at(strings, entry.name_at)
            yield Symbol(f"{name}.{number}" if procedure else name, section, entry.value, 0, DATA, is_global=False)
        elif entry.type == _END and procedure and entry.closes == procedure_number:
            if procedure.type == _STATIC_PROCEDURE:
                name = string_at(strings, procedure.name_at)
                yield Symbol(name, section, procedure.value, entry.value, FUNCTION, is_global=False)
            procedure = None


def debug_info(section: bytes, name: str, size: int) -> DebugInfo:
    """Lines are always there. With `-g3` so is each variable's place in the frame, even if it is in a register."""
    if not section.startswith(_MAGIC):
        return DebugInfo()
    tables = _Tables(section)
    descriptors = _PROCEDURE_DESCRIPTOR.iter_unpack(tables.table(_PROCEDURE_TABLE, _PROCEDURE_DESCRIPTOR.size))
    procedures, steps = list(map(_Procedure._make, descriptors)), tables.table(_LINE_TABLE, 1)
    for file in tables.files:
        entries = list(tables.entries_of(file)) if file.procedures else []
        for procedure in procedures[file.first_procedure : file.first_procedure + file.procedures]:
            if procedure.entry < len(entries) and string_at(tables.strings, entries[procedure.entry].name_at) == name:
                own_steps = steps[file.lines_at + procedure.lines_at : file.lines_at + file.line_bytes]
                lines = _lines(own_steps, procedure.first_line, size)
                return DebugInfo(tuple(lines), tuple(_homes(entries, procedure, tables.strings)))
    return DebugInfo()


def _lines(steps: bytes, line: int, size: int) -> Iterator[tuple[int, int]]:
    """A byte's upper half is a step in the line's number, and its lower half how many more instructions have it."""
    offset = at = 0
    while offset < size and at < len(steps):
        step, count = signed(steps[at] >> 4, 4), (steps[at] & 15) + 1
        at += 1
        if step == _LONG_STEP:
            step = int.from_bytes(steps[at : at + 2], "big", signed=True)
            at += 2
        line += step
        yield offset, line
        offset += 4 * count


def _homes(entries: list[_Entry], procedure: _Procedure, strings: bytes) -> Iterator[Home]:
    for entry in entries[procedure.entry + 1 :]:
        if entry.type == _END and entry.closes == procedure.entry:
            return
        if entry.type in (_PARAMETER, _LOCAL) and entry.storage_class == _IN_FRAME:
            yield Home(string_at(strings, entry.name_at), slot=procedure.frame_size + signed(entry.value))
