"""Links two functions for running: a name, or a constant's content, has one address on both sides."""

from collections.abc import Hashable
from contextlib import suppress

from suiko.behaviour import delay_slots
from suiko.behaviour.statics import Pairing
from suiko.errors import ObjectError, UnsupportedError
from suiko.machine import objects
from suiko.machine.data import Datum, ProjectSymbols, datum_at
from suiko.machine.function import Function, Row, read_function
from suiko.machine.isa import Flow
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, named, plain_name, references
from suiko.machine.summary import symbol_name

CODE, STUBS, CODE_END = 0x4B00_0000, 0x4B20_0000, 0x4B24_0000
RETURN, STUB_SIZE = STUBS, 16
SMALL_DATA, DATA, DATA_END = 0x4C00_8000, 0x5000_0000, 0x6000_0000
_DATA_SLOT, _SMALL_SLOT = 0x4_0000, 0x100
_MAX_CONSTANT_BYTES, _MAX_DEPTH = 0x8000, 2
_R13, _BX = 13 << 16, 0x8E


def called_names(function: Function) -> set[str]:
    calls = (row for row in function.rows if row.opcode and row.opcode.flow in (Flow.CALL, Flow.JUMP))
    return {symbol_name(function, row) for row in calls} - {""}


class Addresses:
    """Shared by the two sides."""

    def __init__(self, functions: tuple[Function, Function], project: ProjectSymbols) -> None:
        self.functions, self.project = functions, project
        self.called = called_names(functions[0]) | called_names(functions[1])
        self.statics = Pairing(*functions)
        self.stubs: dict[str, int] = {"": RETURN}
        # The functions whose addresses are used as values.
        self.taken: set[str] = set()
        self.absolute: set[int] = set()
        self.data: dict[Hashable, int] = {}
        self.names: dict[int, str] = {}
        rows = ((function, row) for function in functions for row in function.rows)
        self._small = {
            symbol_name(*pair) for pair in rows if pair[1].reference and pair[1].reference.field.kind == "small"
        }

    def is_in_doubt(self, address: int) -> bool:
        """Whether it lies among unnamed variables that may have been paired wrongly."""
        if self.statics.has_unplaced_tables:
            return True
        starts = (self.data[section] for section in self.statics.sections if section in self.data)
        return self.statics.is_unsure and any(start <= address < start + _DATA_SLOT for start in starts)

    def stub(self, name: str) -> int:
        return self.stubs.setdefault(name, STUBS + STUB_SIZE * len(self.stubs))

    def slot(self, key: Hashable, name: str, is_small: bool) -> int:
        if key not in self.data:
            number = len(self.data)
            if number >= (DATA_END - DATA) // _DATA_SLOT:
                raise UnsupportedError("it reaches too much data")
            is_small = is_small or (bool(name) and name in self._small)
            self.data[key] = (
                SMALL_DATA - 0x7000 + _SMALL_SLOT * number if is_small else DATA + _DATA_SLOT * number + 0x1000
            )
            self.names[self.data[key]] = name
        return self.data[key]

    def place_of(self, static: Datum, is_small: bool) -> int:
        offset = static.offset
        if static.file is self.functions[1].file:
            offset = self.statics.offset_in_target(static.section, offset)
        return self.slot(static.holder.name, static.holder.name, is_small) + offset & 0xFFFF_FFFF

    def definition(self, file: ObjectFile, symbol: Symbol) -> tuple[ObjectFile, Symbol]:
        """What one side only names, the other or the project may define."""
        if symbol.section == objects.UNDEFINED:
            for other in (function.file for function in self.functions):
                if symbol.name in other.by_name:
                    return other, other.by_name[symbol.name]
            return next(iter(self.project.definitions(symbol.name)), (file, symbol))
        return file, symbol

    def describe(self, address: int) -> str:
        start = max((start for start in self.names if start <= address < start + _DATA_SLOT), default=None)
        if start is None or not self.names[start]:
            return next((name for name, stub in self.stubs.items() if name and stub == address & ~1), f"{address:#x}")
        return self.names[start] + f"+{address - start:#x}" * (address > start)


class Image:
    """One side's code and constants. A helper that only it calls, and that it has the code of, is run too."""

    def __init__(self, function: Function, other: Function, addresses: Addresses) -> None:
        self.function, self._addresses, self._theirs = function, addresses, called_names(other)
        self.code = bytearray()
        self.constants: dict[int, int] = {}
        self._placed: dict[str, int] = {}
        self._filled: set[int] = set()
        self.start = self._place(function)

    def _place(self, function: Function) -> int:
        # Thumb's pool loads depend on the alignment.
        start = self._placed[function.name] = CODE + len(self.code) + function.symbol.offset % 4
        self.code += bytes(function.size + 19 & ~3)
        if len(self.code) > STUBS - CODE:
            raise UnsupportedError("it is too large")
        original = function.file.sections[function.symbol.section].data[function.symbol.offset :]
        relocations = references(function.file, function.symbol.section)
        for row in function.rows:
            data = original[row.offset : row.offset + row.size]
            # A row that names a place in its own function has lost its reference, but not its relocation.
            if held := row.reference or relocations.get(function.symbol.offset + row.offset):
                data = self._relocated(function, row, held, start)
            self.code[start - CODE + row.offset : start - CODE + row.offset + row.size] = data
        for row in delay_slots.needing_detours(function) if function.isa.has_delay_slots else ():
            self._divert(row, start - CODE + row.offset)
        return start

    def _divert(self, row: Row, at: int) -> None:
        order = self.function.file.byte_order
        branch, slot = (int.from_bytes(self.code[start : start + 4], order) for start in (at, at + 4))
        self.code[at : at + 8] = b"".join(word.to_bytes(4, order) for word in delay_slots.jump(CODE + len(self.code)))
        self.code += b"".join(word.to_bytes(4, order) for word in delay_slots.detour(row, branch, slot, CODE + at))

    def _relocated(self, function: Function, row: Row, reference: Reference, start: int) -> bytes:
        field, isa, order = reference.field, function.isa.name, function.file.byte_order
        is_call = row.opcode is not None and row.opcode.flow is not Flow.NEXT
        address = self._address(function, function.file, reference, is_call)
        reach, bits = (address & ~1) - start - row.offset, row.bits
        if field.write:
            bits |= field.write(address)
        elif field.kind == "small":
            bits |= (address - SMALL_DATA) & 0xFFFF | _R13 * (isa == "powerpc")
        elif field.kind != "branch" or (isa == "thumb" and row.size == 2):
            raise UnsupportedError("it has a relocation that cannot be applied")
        elif isa == "thumb":
            halves = 0xF000 | reach - 4 >> 12 & 0x7FF, 0xF800 | reach - 4 >> 1 & 0x7FF
            return b"".join(half.to_bytes(2, order) for half in halves)
        elif isa == "arm":
            bits = (0xEB00_0000 if bits >> 28 == 15 else bits) | reach - 8 >> 2 & 0xFFFFFF
        else:
            bits |= reach & 0x03FF_FFFC if isa == "powerpc" else reach - 4 >> 2 & 0xFFFF
        return bits.to_bytes(row.size, order)

    def _address(
        self, function: Function, file: ObjectFile, reference: Reference, is_call: bool = False, depth: int = 0
    ) -> int:
        shared, is_thumb = self._addresses, self.function.isa.name == "thumb"
        if file is function.file and (label := function.label_of(reference)) is not None:
            return shared.stub(function.name) + is_thumb if label < 2 else self._placed[function.name] + label
        symbol, addend = named(file, reference.symbol, reference.addend)
        home, defined = shared.definition(file, symbol)
        if defined.section == objects.ABSOLUTE and not is_call:
            shared.absolute.add(defined.offset)
            return defined.offset + addend & 0xFFFF_FFFF
        if is_call and (helper := self._helper(file, symbol, addend)):
            return helper
        is_code = defined.is_defined and defined.kind == objects.FUNCTION
        if is_call or is_code or symbol.name in shared.called:
            shared.taken.update([symbol.name] * (not is_call))
            return shared.stub(symbol.name + f"+{addend:#x}" * (symbol.kind == objects.SECTION)) + is_thumb
        datum, is_small = (
            datum_at(home, defined, addend) if defined.is_defined else None,
            reference.field.kind == "small",
        )
        name = "" if symbol.kind == objects.SECTION else plain_name(symbol)
        if datum and datum.is_constant:
            return self._constant(function, datum, name, is_small, depth)
        if datum and shared.statics.goes_by_place(file, symbol):
            return shared.place_of(datum, is_small)
        return shared.slot(name, name, is_small) + addend & 0xFFFF_FFFF

    def _helper(self, file: ObjectFile, symbol: Symbol, addend: int) -> int | None:
        """The address of a callee that is run, and not only noted."""
        if self.function.isa.name == "thumb" and symbol.kind == objects.SECTION:
            # GCC leaves a `bx` after the function, and calls that.
            there = int.from_bytes(file.sections[symbol.section].data[addend : addend + 2], file.byte_order)
            if there >> 7 == _BX:
                return self._addresses.stub(f"_call_via_r{there >> 3 & 15}") + 1
        if symbol.is_defined and symbol.name not in self._theirs and not symbol.is_global:
            with suppress(ObjectError):
                return self._placed.get(symbol.name) or self._place(read_function(file, symbol.name))
        return None

    def _constant(self, function: Function, datum: Datum, name: str, is_small: bool, depth: int) -> int:
        whole = datum._replace(offset=datum.start)
        size = min(whole.length, _MAX_CONSTANT_BYTES)
        data, pointers = whole.read(0, size) or b"", whole.pointers(0, size)
        is_table = any(function.label_of(held) is not None for held in pointers.values() if whole.file is function.file)
        key = (
            (id(self), function.name, datum.start)
            if is_table
            else (pointers and name) or (data.rstrip(b"\0"), len(pointers))
        )
        start = self._addresses.slot(key, name, is_small)
        if start not in self._filled and depth <= _MAX_DEPTH:
            self._filled.add(start)
            self.constants.update(enumerate(data.ljust(size + 8 if not whole.symbol else size, b"\0"), start))
            for at, held in pointers.items() if len(pointers) < 512 else ():
                address = self._address(function, whole.file, held, depth=depth + 1)
                self.constants.update(enumerate(address.to_bytes(4, whole.file.byte_order), start + at))
        return start + datum.offset - datum.start & 0xFFFF_FFFF
