"""Reads one function's lines and variables from DWARF, as agbcc, GCC and Clang write it with `-g`."""

import io
from collections.abc import Callable, Iterator
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo
from elftools.dwarf.locationlists import BaseAddressEntry, LocationExpr, LocationParser

from suiko.machine import objects
from suiko.machine.debugging import DebugInfo, Home
from suiko.machine.objects import ObjectFile, Symbol

_READ = ("info", "abbrev", "str", "loc", "ranges", "line", "addr", "str_offsets", "line_str", "loclists", "rnglists")
_UNREAD = ("debug_aranges", "debug_frame", "eh_frame", "debug_pubtypes", "debug_pubnames", "debug_sup", "debug_types")
_DAMAGE = ELFError, ConstructError, LookupError, ValueError, AssertionError, AttributeError, NotImplementedError
# Every section of an object starts at 0. To tell their code apart, each is taken to lie this far after the last.
_SECTION_SPACING = 1 << 22
_VARIABLES = ("DW_TAG_variable", "DW_TAG_formal_parameter")

_ARM = [*(f"r{number}" for number in range(9)), "sb", "sl", "fp", "ip", "sp", "lr"]
_MIPS = "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra".split()  # noqa: SIM905
_FLOATS = [f"f{number}" for number in range(32)]
# By DWARF's numbers, as listings spell them.
_REGISTERS = {
    objects.ARM: _ARM,
    objects.MIPS: [f"${name}" for name in _MIPS + _FLOATS],
    objects.POWERPC: [f"r{number}" for number in range(32)] + _FLOATS,
    objects.SUPERH: [f"r{number}" for number in range(16)],
    objects.X86: ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"],
    objects.AARCH64: [f"w{number}" for number in range(31)],
}
_STACK_POINTERS = {objects.ARM: 13, objects.MIPS: 29, objects.POWERPC: 1, objects.SUPERH: 15, objects.AARCH64: 31}


def read(file: ObjectFile, function: Symbol, size: int) -> DebugInfo:
    """What cannot be read is left out: it only ever explains a verdict."""
    start = _address(file, function)
    try:
        dwarf = _opened(file)
        for unit in dwarf.iter_CUs():
            for entry in unit.get_top_DIE().iter_children():
                low = entry.attributes.get("DW_AT_low_pc") if entry.tag == "DW_TAG_subprogram" else None
                # The lowest bit marks Thumb.
                if low and low.value & ~1 == start & ~1:
                    homes = _Homes(file, dwarf, entry, start)
                    return DebugInfo(_lines(dwarf, unit, start, size), tuple(homes.within(entry)))
    except _DAMAGE:
        pass
    return DebugInfo()


def _address(file: ObjectFile, symbol: Symbol) -> int:
    is_code = symbol.is_defined and file.sections[symbol.section].is_code
    return symbol.offset + _SECTION_SPACING * symbol.section * is_code


def _relocated(file: ObjectFile, number: int) -> bytes:
    data = bytearray(file.sections[number].data)
    for relocation in file.relocations(number):
        # Where an address has 8 bytes the machine is little-endian, so its lower half comes first.
        word = slice(relocation.offset, relocation.offset + 4)
        addend = int.from_bytes(data[word], file.byte_order) + (relocation.addend or 0)
        data[word] = (_address(file, relocation.symbol) + addend & 0xFFFFFFFF).to_bytes(4, file.byte_order)
    return bytes(data)


def _opened(file: ObjectFile) -> Any:
    numbers = {section.name: number for number, section in enumerate(file.sections)}
    sections: dict[str, Any] = {f"{name}_sec": None for name in (*_UNREAD, "gnu_debugaltlink")}
    for short_name in _READ:
        name, sections[f"debug_{short_name}_sec"] = f".debug_{short_name}", None
        if name in numbers:
            # agbcc leaves out the zero that ends the table of abbreviations.
            data = _relocated(file, numbers[name]) + b"\0" * (short_name == "abbrev")
            sections[f"debug_{short_name}_sec"] = DebugSectionDescriptor(io.BytesIO(data), name, 0, len(data), 0)
    address_size = 8 if file.machine == objects.AARCH64 else 4
    return DWARFInfo(DwarfConfig(file.byte_order == "little", "", address_size), **sections)


def _lines(dwarf: Any, unit: Any, start: int, size: int) -> tuple[tuple[int, int], ...]:
    program = dwarf.line_program_for_CU(unit)
    states = (entry.state for entry in program.get_entries()) if program else ()
    # Of several lines at one address, all but the last made no code.
    lines = {state.address - start: state.line for state in states if state and not state.end_sequence}
    return tuple(sorted((offset, line) for offset, line in lines.items() if 0 <= offset < size))


class _Homes:
    def __init__(self, file: ObjectFile, dwarf: Any, function: Any, start: int) -> None:
        self._registers, self._stack_pointer = _REGISTERS.get(file.machine, []), _STACK_POINTERS.get(file.machine)
        self._locations = LocationParser(dwarf.location_lists())
        self._parse: Callable[[Any], Any] = DWARFExprParser(function.cu.structs).parse_expr
        self._start = start
        # Newer GCCs count from the caller's stack pointer, and only their tables for unwinding say where that is.
        base = function.attributes.get("DW_AT_frame_base")
        is_expression = base is not None and isinstance(base.value, list)
        names = [step.op_name for step in self._parse(base.value)] if is_expression else []
        self._counts_from_stack_pointer = names == [f"DW_OP_reg{self._stack_pointer}"]

    def within(self, scope: Any) -> Iterator[Home]:
        for entry in scope.iter_children():
            if entry.tag == "DW_TAG_lexical_block":
                yield from self.within(entry)
            elif entry.tag in _VARIABLES and {"DW_AT_name", "DW_AT_location"} <= entry.attributes.keys():
                yield from self._of_variable(entry)

    def _of_variable(self, entry: Any) -> Iterator[Home]:
        name = entry.attributes["DW_AT_name"].value.decode("utf-8", "replace")
        found: Any = self._locations.parse_from_attribute(
            entry.attributes["DW_AT_location"], entry.cu["version"], entry
        )
        if isinstance(found, LocationExpr):
            yield from self._placed(Home(name), found.loc_expr)
            return
        lowest = entry.cu.get_top_DIE().attributes.get("DW_AT_low_pc")
        base = lowest.value if lowest else 0
        for part in found:
            if isinstance(part, BaseAddressEntry):
                base = part.base_address
            elif hasattr(part, "loc_expr"):
                origin = (0 if part.is_absolute else base & ~1) - self._start
                span = Home(name, start=origin + part.begin_offset, end=origin + part.end_offset)
                yield from self._placed(span, part.loc_expr)

    def _placed(self, home: Home, expression: Any) -> Iterator[Home]:
        """Nothing, if its value has to be computed."""
        steps = self._parse(expression)
        if len(steps) != 1:
            return
        operation, arguments = steps[0].op_name.removeprefix("DW_OP_"), steps[0].args
        if operation.startswith("reg"):
            number = arguments[0] if operation == "regx" else int(operation.removeprefix("reg"))
            if number < len(self._registers):
                yield home._replace(register=self._registers[number])
        elif operation == f"breg{self._stack_pointer}" or (operation == "fbreg" and self._counts_from_stack_pointer):
            yield home._replace(slot=arguments[0])
