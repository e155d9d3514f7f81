"""Finds a function's code in an object by following its branches, tables and pool loads."""

import struct
from bisect import bisect_left
from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from suiko.errors import MissingFunctionError, ObjectError
from suiko.machine import objects
from suiko.machine.isa import Code, Field, Flow, Isa, Opcode, x86
from suiko.machine.isa.arm import ARM, has_condition
from suiko.machine.isa.thumb import THUMB
from suiko.machine.mangling import demangled, is_spelling_of
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, base_isa, next_boundary, references

_RESOLVED_BRANCH = Field("branch", 0, lambda _: 0)
MAX_FUNCTION_BYTES = 1 << 20
_UNITS = {1: "B", 2: "H", 4: "I"}
# An instruction's size, bits and opcode, and the offset in its section that it names.
Decoded = tuple[int, int, Opcode, int | None]
_CodeOrData = tuple[int, int, Opcode | None, int | None]
_NEXT, _BRANCH, _JUMP, _CALL, _COMPUTED = Flow.NEXT, Flow.BRANCH, Flow.JUMP, Flow.CALL, Flow.COMPUTED


class Row(NamedTuple):
    """An instruction, or data if it has no opcode. Bits that name a place are cleared, and the place is given."""

    offset: int
    size: int
    bits: int
    opcode: Opcode | None
    label: int | None = None
    reference: Reference | None = None
    # An x86 instruction can hold two addresses.
    second: Reference | None = None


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
    # The size of each row that only aligns what follows, by its offset. They depend on where the function starts.
    padding: dict[int, int]

    @cached_property
    def by_offset(self) -> dict[int, Row]:
        return {row.offset: row for row in self.rows}

    @property
    def dialect(self) -> str:
        """Code can be compared only with code of the same dialect."""
        return f"{self.file.byte_order}-endian {self.isa.name}"

    @property
    def instructions(self) -> int:
        return sum(row.opcode is not None for row in self.rows)

    @cached_property
    def _padding_totals(self) -> tuple[list[int], list[int]]:
        return list(self.padding), [0, *accumulate(self.padding.values())]

    def padding_before(self, offset: int) -> int:
        """In bytes."""
        offsets, totals = self._padding_totals
        return totals[bisect_left(offsets, offset)]

    def label_of(self, reference: Reference) -> int | None:
        """The offset in this function that a reference points at."""
        offset = reference.offset - self.symbol.offset
        inside = reference.symbol.section == self.symbol.section and 0 <= offset < self.size
        return offset | reference.symbol.is_thumb if inside else None


def _by_other_spelling(file: ObjectFile, name: str) -> Symbol | None:
    code, isa = (s for s in file.by_name.values() if s.is_defined and file.sections[s.section].is_code), base_isa(file)
    found = {(s.section, s.offset): s for s in code if is_spelling_of(name, s.name, isa.name)}
    if len(found) > 1:
        choices = ", ".join(symbol.name for symbol in list(found.values())[:6])
        raise MissingFunctionError(f"{file.name} has several functions {name}. Name one: {choices}.")
    return next(iter(found.values()), None)


def find_symbol(file: ObjectFile, name: str) -> Symbol:
    symbol = file.by_name.get(name)
    if symbol and symbol.is_defined and symbol.kind != objects.DATA and file.sections[symbol.section].is_code:
        return symbol
    if symbol:
        raise MissingFunctionError(f"In {file.name}, {name} is data, not a function.")
    symbols = (s.name for s in file.by_name.values() if s.kind == objects.FUNCTION)
    names = symbols if demangled(name) else (demangled(other) or other for other in symbols)
    functions = {other.lower(): other for other in names}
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
    other = None if name in file.by_name else _by_other_spelling(file, name)
    return _reader(file, find_symbol(file, other.name if other else name)).read(at_least)


def read_compiled(file: ObjectFile, name: str) -> Function:
    """In a compiler's output everything up to the next symbol belongs to the function, reachable or not."""
    symbol = find_symbol(file, name)
    return _reader(file, symbol).read(limit_of(file, symbol) - symbol.offset)


def read_unnamed(file: ObjectFile, section: int, offset: int, is_thumb: bool) -> Function:
    """What is reached from a place that has no symbol: a stripped function, or a stub that the compiler added."""
    symbol = Symbol(f"{file.sections[section].name}{offset:+#x}", section, offset, 0, objects.FUNCTION, False, is_thumb)
    return _reader(file, symbol).read(0)


def _reader(file: ObjectFile, symbol: Symbol) -> "_Reader":
    return (_X86Reader if file.machine == objects.X86 else _Reader)(file, symbol)


class _Reader:
    def __init__(self, file: ObjectFile, symbol: Symbol) -> None:
        self.file, self.symbol, self.start = file, symbol, symbol.offset
        self.isa = isa_of(file, symbol)
        self.data = file.sections[symbol.section].data
        self.references: MutableMapping[int, Reference] = references(file, symbol.section)
        self.labels = file.labels(symbol.section)
        self.limit = min(len(self.data), self.start + symbol.size if symbol.size else limit_of(file, symbol))
        self.unpack = struct.Struct("<>"[file.byte_order == "big"] + _UNITS[self.isa.unit]).unpack_from
        self.code: dict[int, Decoded] = {}
        # The size of each.
        self.literals: dict[int, int] = {}
        self.tables: list[Reference] = []
        self.cases: dict[int, list[int]] = {}
        self.has_hidden_cases = False
        # The numbers of the rows that no branch, table or pool load leads to.
        self.unreached: list[int] = []

    def read(self, at_least: int) -> Function:
        if self.start < 0:
            raise self.file.damaged()
        try:
            self._follow([self.start])
            ends = [at + entry[0] for at, entry in self.code.items()] + list(map(sum, self.literals.items()))
            reached, size = max(ends, default=0), self.limit if self.has_hidden_cases else self.symbol.size or at_least
            end = self._without_padding(reached, max(reached, min(self.limit, self.start + size)))
            if not self.start < end <= len(self.data):
                raise struct.error
            if end - self.start > MAX_FUNCTION_BYTES:
                raise self._too_large()
            rows = self._rows(end)
        except struct.error:
            raise ObjectError(
                f"{self.symbol.name} runs past the end of its section in {self.file.name}. "
                "Check that the assembly was not split inside the function or its literal pool."
            ) from None
        size = end - self.start
        return Function(self.symbol.name, self.isa, self.file, self.symbol, rows, size, self.cases, self._padding(rows))

    def _too_large(self) -> ObjectError:
        return ObjectError(
            f"{self.symbol.name} in {self.file.name} is over the limit of {MAX_FUNCTION_BYTES >> 10} KiB. "
            "Check that the next function has a label."
        )

    def _without_padding(self, reached: int, end: int) -> int:
        while end - self.isa.unit >= reached and self._is_padding(end - self.isa.unit):
            end -= self.isa.unit
        return end

    def _padding(self, rows: list[Row]) -> dict[int, int]:
        numbers = range(1, len(rows)) if self.isa.aligns_live_code else self.unreached
        return {rows[n].offset: rows[n].size for n in numbers if self._only_aligns(rows[n], rows[n - 1])}

    def _only_aligns(self, row: Row, previous: Row) -> bool:
        if row.bits not in self.isa.padding or row.reference or self.start + row.offset in self.literals:
            return False
        is_delay_slot = self.isa.has_delay_slots and previous.opcode and previous.opcode.flow is not _NEXT
        return not is_delay_slot

    def _is_padding(self, at: int) -> bool:
        return self.unpack(self.data, at)[0] in self.isa.padding and at & ~3 not in self.references

    def _decode(self, at: int) -> Decoded:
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
        return size, bits, opcode, (at & ~3 if opcode.literal_size > 2 or opcode.from_word else at) + opcode.reach

    def _starts_function(self, at: int) -> bool:
        label = self.labels.get(at)
        return label is not None and label.kind == objects.FUNCTION

    def _follow(self, pending: list[int]) -> None:
        code, literals, decode = self.code, self.literals, self._decode
        last = min(len(self.data), self.start + MAX_FUNCTION_BYTES + 4)
        while pending:
            at = pending.pop()
            while at not in code and at not in literals and self.start <= at < last:
                size, _, opcode, place = code[at] = decode(at)
                if opcode.flow is not _NEXT:
                    pending += self._successors(at)
                    break
                self._note_data(at, opcode, place)
                at += size

    def _successors(self, at: int) -> list[int]:
        """Of a branch, jump, call or return. The next instruction comes last, so that it is followed first."""
        size, bits, opcode, place = self.code[at]
        flow, following = opcode.flow, at + size
        if self.isa.has_delay_slots and not opcode.skips_slot:
            _, _, slot_opcode, slot_place = self.code[following] = self._decode(following)
            self._note_data(following, slot_opcode, slot_place)
            following += size
        if self.isa.inline_cases and flow in (_CALL, _COMPUTED) and (cases := self._inline_cases(at)):
            # Where the jump itself has a condition, the default comes next.
            return [*cases, following] if self.isa is ARM and has_condition(bits) else cases
        if flow is _COMPUTED:
            return self._after_computed_jump(following)
        if place is not None and self._stays_inside(flow, place):
            # A call that stays inside is how Thumb spells a far jump.
            return [place, following] if flow is _BRANCH else [place]
        # A call that never returns may be the last instruction.
        returns = flow is _CALL and following != self.limit and not self._ends_in_pool(following)
        return [following] if flow is _BRANCH or returns else []

    def _after_computed_jump(self, following: int) -> list[int]:
        self.has_hidden_cases |= self.isa.hides_cases
        if cases := self._cases():
            return cases
        return [following] if following < self.limit and not self._is_tail_call() else []

    def _is_tail_call(self) -> bool:
        """Whether a computed jump with no table is taken to leave. SuperH calls everything through a register."""
        return self.isa.name in ("superh", "x86")

    def _pointer(self, at: int) -> tuple[str, int | None]:
        if not (found := self.references.get(at)):
            return "", None
        is_inside = found.symbol.section == self.symbol.section and self.start < found.offset < self.limit
        return found.symbol.name, found.offset if is_inside else None

    def _inline_cases(self, at: int) -> list[int]:
        assert self.isa.inline_cases
        if cases := self.isa.inline_cases(Code(self.data, self.file.byte_order, self._pointer), at):
            self.cases[at - self.start] = [case - self.start for case in cases]
        return cases

    def _ends_in_pool(self, at: int) -> bool:
        return at + 2 in self.literals and self._is_padding(at)

    def _note_data(self, at: int, opcode: Opcode, place: int | None) -> None:
        if place is not None and place >= self.start and (size := opcode.literal_size):
            self.literals[place] = min(size, 4)
            if size > 4:
                self.literals.update(dict.fromkeys(range(place, place + size, 4), 4))
        reference = self.references.get(at if place is None else place)
        if reference and reference.symbol.is_defined and not reference.field.is_upper_half:
            self.tables.append(reference)

    def _stays_inside(self, flow: Flow, place: int) -> bool:
        if flow is _CALL:
            return self.isa is THUMB and self.start < place < self.limit
        return flow is _BRANCH or place < self.limit or not self._starts_function(place)

    def _cases(self) -> list[int]:
        """The code that the jump tables seen so far point at."""
        cases: list[int] = []
        for table in self.tables:
            section, at = table.symbol.section, table.offset
            inline = section == self.symbol.section
            end = self.limit if inline else next_boundary(self.file, section, at)
            entries = references(self.file, section)
            while at < end and (entry := entries.get(at)) and entry.field.is_table_entry:
                if (
                    entry.symbol.section != self.symbol.section
                    or entry.offset <= self.start
                    or (inline and at in self.code)
                ):
                    break
                if inline:
                    self.literals[at] = 4
                cases.append(self.isa.aligned(entry.offset))
                at += 4
        return cases

    def _rows(self, end: int) -> list[Row]:
        rows: list[Row] = []
        isa, code, start, at = self.isa, self.code, self.start, self.start
        while at < end:
            reference = self.references.get(at)
            if at in self.literals or (reference and reference.field.kind == "word"):
                size, bits, opcode, place = self._literal(at, reference)
            elif at in code:
                size, bits, opcode, place = code[at]
            else:
                self.unreached.append(len(rows))
                size, bits, opcode, place = self._unreached(at, end)
            label = None
            if place is not None:
                # A place in the function becomes a label, and any other a reference, even if it has no relocation.
                if start <= place < end:
                    label, reference = place - start, None
                elif reference is None:
                    reference = Reference(_RESOLVED_BRANCH, self.file.section_symbol(self.symbol.section), place)
                if opcode and opcode.reach_mask:
                    bits &= ~opcode.reach_mask
                    opcode = isa.decode(bits)
            if reference and isa.as_plain_call and opcode and opcode.flow is _CALL:
                bits = isa.as_plain_call(bits)
                opcode = isa.decode(bits)
            rows.append(Row(at - start, size, bits, opcode, label, reference))
            at += size
        return rows

    def _literal(self, at: int, reference: Reference | None) -> _CodeOrData:
        size = reference.field.size if reference else self.literals[at]
        bits = int.from_bytes(self.data[at : at + size], self.file.byte_order)
        if reference is None:
            return size, bits, None, None
        is_local = reference.symbol.section == self.symbol.section
        return (
            size,
            bits & ~reference.field.mask,
            None,
            reference.offset | reference.symbol.is_thumb if is_local else None,
        )

    def _unreached(self, at: int, end: int) -> _CodeOrData:
        if end - at >= self.isa.unit and not self._is_unreached_data(at):
            return self._decode(at)
        size = min(end - at, 2, self.isa.unit)
        return size, int.from_bytes(self.data[at : at + size], self.file.byte_order), None, None

    def _is_unreached_data(self, at: int) -> bool:
        return self.isa.has_inline_data and at not in self.references


class _X86Reader(_Reader):
    """An instruction has any length, and its relocations lie inside it."""

    def __init__(self, file: ObjectFile, symbol: Symbol) -> None:
        super().__init__(file, symbol)
        self._section_references, self.references = self.references, ChainMap({}, self.references)
        self._seconds: dict[int, Reference] = {}
        # MSVC puts its tables after the code.
        self._data_start = len(self.data)

    def _decode(self, at: int) -> Decoded:
        size, bits = x86.first_instruction(self.data[at : at + x86.MAX_SIZE])
        inside = ((byte, self._section_references.get(at + byte)) for byte in range(1, size))
        held = [found._replace(field=x86.at_byte(found.field, byte)) for byte, found in inside if found]
        if not held:
            opcode = x86.decode(bits)
            return size, bits, opcode, None if opcode.reach is None else at + opcode.reach
        if len(held) > 2 or held[-1].field.at + 4 > size:
            return 1, 0x100 | self.data[at], Opcode(".byte", f"{self.data[at]:#04x}"), None
        mask = held[0].field.mask | held[-1].field.mask
        opcode, self.references[at] = x86.with_places(bits & ~mask, mask), held[0]
        if len(held) > 1:
            self._seconds[at] = held[1]
        is_local = held[0].symbol.section == self.symbol.section
        if is_local and opcode.reach is None and "[" in opcode.operands and at < held[0].offset < self.limit:
            self._data_start = min(self._data_start, held[0].offset)
        if opcode.flow is _COMPUTED:
            self._note_data(at, opcode, None)
        return size, bits & ~mask, opcode, held[0].offset if is_local and opcode.reach is not None else None

    def _without_padding(self, reached: int, end: int) -> int:
        last = at = reached
        while at < min(end, self._data_start, self.start + MAX_FUNCTION_BYTES + 1):
            size, _, opcode, place = self._decode(at)
            # GNU's assembler jumps over a long run of padding.
            at, is_padding = at + size, x86.is_filler(opcode) or (opcode.flow is _JUMP and place == end)
            last = last if is_padding else at
        if self._data_start < end:
            return self._data_start + len(self.data[self._data_start : end].rstrip(b"\x90\xcc"))
        return min(last, end)

    def _only_aligns(self, row: Row, previous: Row) -> bool:
        return row.opcode is not None and x86.is_filler(row.opcode)

    def _is_unreached_data(self, at: int) -> bool:
        return at >= self._data_start

    def _rows(self, end: int) -> list[Row]:
        self._follow_linearly(end)
        return [row._replace(second=self._seconds.get(self.start + row.offset)) for row in super()._rows(end)]

    def _follow_linearly(self, end: int) -> None:
        """So that each instruction's reference is known before its row is made."""
        at = self.start
        while at < min(end, self._data_start):
            if at in self.literals or at in self._section_references:
                at += 4
            else:
                self.code[at] = self.code.get(at) or self._decode(at)
                at += self.code[at][0]
