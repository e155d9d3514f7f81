"""Finds a function's code in an object by following its branches, tables and pool loads."""

import struct
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from suiko.errors import MissingFunctionError, ObjectError
from suiko.machine import elf
from suiko.machine.arm import ARM
from suiko.machine.elf import ObjectFile, Symbol
from suiko.machine.isa import Field, Flow, Isa, Opcode
from suiko.machine.references import Reference, base_isa, next_boundary, references
from suiko.machine.thumb import THUMB, compact_cases

_RESOLVED_BRANCH = Field("branch", 0, lambda _: 0)
_NEXT, _BRANCH, _JUMP, _CALL, _COMPUTED = Flow.NEXT, Flow.BRANCH, Flow.JUMP, Flow.CALL, Flow.COMPUTED


class Row(NamedTuple):
    """An instruction, or data if it has no opcode. Bits that name a place are cleared, and the place is given."""

    offset: int
    size: int
    bits: int
    opcode: Opcode | None
    label: int | None = None
    reference: Reference | None = None


@dataclass(eq=False)
class Function:
    name: str
    isa: Isa
    file: ObjectFile
    symbol: Symbol
    rows: list[Row]
    size: int
    # For jumps through a table that holds no addresses: the offsets that each leads to.
    cases: dict[int, list[int]]

    @cached_property
    def by_offset(self) -> dict[int, Row]:
        return {row.offset: row for row in self.rows}

    @property
    def instructions(self) -> int:
        return sum(row.opcode is not None for row in self.rows)

    def label_of(self, reference: Reference) -> int | None:
        """The offset in this function that a reference points at."""
        offset = reference.offset - self.symbol.offset
        inside = reference.symbol.section == self.symbol.section and 0 <= offset < self.size
        return offset | reference.symbol.is_thumb if inside else None


def find_symbol(file: ObjectFile, name: str) -> Symbol:
    symbol = file.by_name.get(name)
    if symbol and symbol.is_defined and symbol.kind != elf.DATA and file.sections[symbol.section].is_code:
        return symbol
    if symbol:
        raise MissingFunctionError(f"In {file.name}, {name} is data, not a function.")
    functions = {s.name.lower(): s.name for s in file.by_name.values() if s.kind == elf.FUNCTION}
    close = get_close_matches(name.lower(), functions, 1)
    advice = f"Did you mean {functions[close[0]]}?" if close else "Check the name, and that the object is up to date."
    raise MissingFunctionError(f"{file.name} does not define a function {name}. {advice}")


def isa_of(file: ObjectFile, symbol: Symbol) -> Isa:
    isa = base_isa(file)
    if isa is not ARM or symbol.is_thumb:
        return THUMB if symbol.is_thumb else isa
    marks = [s for s in file.symbols if s.name[:2] in ("$a", "$t") and s.section == symbol.section]
    mark = max((s for s in marks if s.offset <= symbol.offset), key=lambda s: s.offset, default=None)
    return THUMB if mark and mark.name[1] == "t" else ARM


def limit_of(file: ObjectFile, symbol: Symbol) -> int:
    """Where the next function or variable starts."""
    following = file.labels_after(symbol.section, symbol.offset)
    return next((s.offset for s in following if s.kind or s.is_global), len(file.sections[symbol.section].data))


def read_function(file: ObjectFile, name: str, at_least: int = 0) -> Function:
    """Without a size, the function is what its entry reaches; `at_least` takes in unreachable bytes after that."""
    return _Reader(file, find_symbol(file, name)).read(at_least)


def read_compiled(file: ObjectFile, name: str) -> Function:
    """In a compiler's output everything up to the next symbol belongs to the function, reachable or not."""
    symbol = find_symbol(file, name)
    return _Reader(file, symbol).read(limit_of(file, symbol) - symbol.offset)


class _Reader:
    def __init__(self, file: ObjectFile, symbol: Symbol) -> None:
        self.file, self.symbol, self.start = file, symbol, symbol.offset
        self.isa = isa_of(file, symbol)
        self.data = file.sections[symbol.section].data
        self.references = references(file, symbol.section)
        self.labels = file.labels(symbol.section)
        self.limit = min(len(self.data), self.start + symbol.size if symbol.size else limit_of(file, symbol))
        unit = struct.Struct(("<", ">")[file.byte_order == "big"] + ("H" if self.isa.unit == 2 else "I"))
        self.unpack = unit.unpack_from
        self.code: dict[int, tuple[int, int, Opcode, int | None]] = {}
        self.words: set[int] = set()
        self.tables: list[Reference] = []
        self.cases: dict[int, list[int]] = {}

    def read(self, at_least: int) -> Function:
        try:
            self._follow([self.start])
            reached = max([at + entry[0] for at, entry in self.code.items()] + [at + 4 for at in self.words], default=0)
            end = max(reached, min(self.limit, self.start + (self.symbol.size or at_least)))
            unit = self.isa.unit
            while end - unit >= reached and self._is_padding(end - unit):
                end -= unit
            if not self.start < end <= len(self.data):
                raise struct.error
            rows = self._rows(end)
        except struct.error:
            raise ObjectError(
                f"{self.symbol.name} runs past the end of its section in {self.file.name}. "
                "Check that the assembly was not split inside the function or its literal pool."
            ) from None
        return Function(self.symbol.name, self.isa, self.file, self.symbol, rows, end - self.start, self.cases)

    def _is_padding(self, at: int) -> bool:
        return self.unpack(self.data, at)[0] in self.isa.padding and at & ~3 not in self.references

    def _decode(self, at: int) -> tuple[int, int, Opcode, int | None]:
        """Size, bits, opcode, and the offset in this section that the instruction names."""
        isa = self.isa
        size, bits = isa.unit, self.unpack(self.data, at)[0]
        if isa.is_wide and bits >= 0xF000 and at + 4 <= len(self.data):
            second = self.unpack(self.data, at + 2)[0]
            if isa.is_wide(bits, second):
                size, bits = 4, bits << 16 | second
        reference = self.references.get(at)
        if reference:
            bits &= ~reference.field.mask
            opcode = isa.decode(bits)
            is_local = opcode.flow is not _NEXT and reference.symbol.section == self.symbol.section
            return size, bits, opcode, reference.offset if is_local else None
        opcode = isa.decode(bits)
        if opcode.reach is None:
            return size, bits, opcode, None
        return size, bits, opcode, (at & ~3 if opcode.literal_size else at) + opcode.reach

    def _starts_function(self, at: int) -> bool:
        label = self.labels.get(at)
        return label is not None and label.kind == elf.FUNCTION

    def _follow(self, pending: list[int]) -> None:
        code, words, decode, slot = self.code, self.words, self._decode, 4 * self.isa.has_delay_slots
        while pending:
            at = pending.pop()
            while at not in code and at not in words and self.start <= at < len(self.data):
                size, _, opcode, place = code[at] = decode(at)
                flow = opcode.flow
                if flow is _NEXT:
                    if place is not None and place >= self.start:
                        words.add(place)
                    self._note_table(at if place is None else place)
                    at += size
                    continue
                if self.isa is THUMB and flow in (_CALL, _COMPUTED) and (cases := self._compact_cases(at, flow)):
                    pending += cases
                    break
                if slot:
                    code[at + 4] = decode(at + 4)
                    self._note_table(at + 4)
                at += size + slot
                if place is not None and self._stays_inside(flow, place):
                    pending.append(place)
                    if flow is _CALL:
                        break  # Thumb spells a far jump as a call.
                if flow is _COMPUTED:
                    pending += self._cases() or ([at] if at < self.limit else [])
                # A call that never returns may be the last instruction.
                if flow is not _BRANCH and (flow is not _CALL or at == self.limit or self._ends_in_pool(at)):
                    break

    def _compact_cases(self, at: int, flow: Flow) -> list[int]:
        reference = self.references.get(at)
        cases = (
            compact_cases(self.data, at, reference.symbol.name if reference else "")
            if reference or flow is _COMPUTED
            else []
        )
        if cases:
            self.cases[at - self.start] = [case - self.start for case in cases]
        return cases

    def _ends_in_pool(self, at: int) -> bool:
        return at + 2 in self.words and self._is_padding(at)

    def _stays_inside(self, flow: Flow, place: int) -> bool:
        if flow is _CALL:
            return self.isa is THUMB and self.start < place < self.limit
        return flow is _BRANCH or place < self.limit or not self._starts_function(place)

    def _note_table(self, at: int) -> None:
        reference = self.references.get(at)
        if reference and reference.symbol.is_defined and reference.field.kind != "hi":
            self.tables.append(reference)

    def _cases(self) -> list[int]:
        """The code that the jump tables seen so far point at."""
        cases: list[int] = []
        for table in self.tables:
            section, at = table.symbol.section, table.offset
            inline = section == self.symbol.section
            end = self.limit if inline else next_boundary(self.file, section, at)
            entries = references(self.file, section)
            while at < end and (entry := entries.get(at)) and entry.field.kind == "word":
                if (
                    entry.symbol.section != self.symbol.section
                    or entry.offset <= self.start
                    or (inline and at in self.code)
                ):
                    break
                if inline:
                    self.words.add(at)
                cases.append(entry.offset & ~1)
                at += 4
        return cases

    def _rows(self, end: int) -> list[Row]:
        rows: list[Row] = []
        start, at, code = self.start, self.start, self.code
        while at < end:
            reference = self.references.get(at)
            opcode: Opcode | None = None
            place = None
            if at in self.words or (reference and reference.field.kind == "word"):
                size, bits = 4, int.from_bytes(self.data[at : at + 4], self.file.byte_order)
                if reference:
                    bits &= ~reference.field.mask
                    if reference.symbol.section == self.symbol.section:
                        place = reference.offset | reference.symbol.is_thumb
            elif at in code:
                size, bits, opcode, place = code[at]
            elif end - at < self.isa.unit or (self.isa is THUMB and at not in self.references):
                size = min(end - at, 2)
                bits = int.from_bytes(self.data[at : at + size], self.file.byte_order)
            else:
                size, bits, opcode, place = self._decode(at)
            label = None
            if place is not None:
                if opcode and opcode.reach_mask:
                    bits &= ~opcode.reach_mask
                    opcode = self.isa.decode(bits)
                if start <= place < end:
                    label, reference = place - start, None
                elif reference is None:
                    whole = Symbol(self.file.sections[self.symbol.section].name, self.symbol.section, 0, 0, elf.SECTION)
                    reference = Reference(_RESOLVED_BRANCH, whole, place)
            rows.append(Row(at - start, size, bits, opcode, label, reference))
            at += size
        return rows
