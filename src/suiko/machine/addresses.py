"""Follows an address through a function, to see whether it is meant for the data that lies there.

GCC's section anchors, and CodeWarrior's pooled data, load one address for several of a file's variables:

    ldr r3, =.data       @ the only relocation, which points at `count`
    ldr r2, [r3]         @ count
    ldr r0, [r3, #8]     @ table[1]

No relocation points at `table`. Only the offsets in the instructions show that the function uses it. Conversely, a
loop that stops at the end of a table points at whatever comes next, and does not use it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from suiko.errors import ObjectError
from suiko.machine import objects
from suiko.machine.data import Datum
from suiko.machine.function import Function, Row, read_function
from suiko.machine.isa import NUMBER, Flow, Opcode
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, Use, previous_boundary, uses
from suiko.machine.summary import instructions

_SHIFT = re.compile(r"\b(?:lsl|lsr|asr|[su]xt[bhw]) #?\d+")
_MEMORY_OPERAND = re.compile(r"[\[(].*")
_KEEPS_ADDRESS = ("add", "sub", "mov", "mr")
_COMPARES = ("cmp", "beq", "bne", "slt")
_ONLY_READS = ("cmp", "cmn", "tst", "push", "st", "mt")
_limit_uses: WeakKeyDictionary[ObjectFile, dict[Use, bool]] = WeakKeyDictionary()


class _Address(NamedTuple):
    # The offset of the row that has the relocation.
    origin: int
    added: int


def added_offsets(function: Function) -> dict[int, set[int]]:
    """For each row that has an address, what the code adds to it. It reads straight down, and follows no branch."""
    found: dict[int, set[int]] = {}
    holding: dict[str, _Address] = {}
    for row, operand in instructions(function):
        assert row.opcode
        registers = function.isa.registers.findall(row.opcode.operands)
        if not registers or row.opcode.flow is not Flow.NEXT:
            continue
        memory = _MEMORY_OPERAND.search(row.opcode.operands)
        reached = result = None
        if operand.reference:
            if _is_whole_address(row.opcode, operand.reference):
                result = _Address(operand.offset, 0)
        elif memory:
            reached = _sum(row.opcode, function.isa.registers.findall(memory[0]), holding)
        elif row.opcode.mnemonic.startswith(_KEEPS_ADDRESS):
            # Thumb's `adds r3, #4` and `add r3, r0` read their first register too.
            reads_first = row.opcode.operands.count(",") == 1 and row.opcode.mnemonic.startswith(("add", "sub"))
            reached = result = _sum(row.opcode, registers if reads_first else registers[1:], holding)
        if reached and reached.added:
            found.setdefault(reached.origin, set()).add(reached.added)
        if result:
            holding[registers[0]] = result
        elif not row.opcode.mnemonic.startswith(_ONLY_READS):
            holding.pop(registers[0], None)
    return found


def _user_of(file: ObjectFile, use: Use) -> Function | None:
    """The function that has a relocation, if it is in one."""
    label = file.label_before(use.section, use.offset)
    if label and label.kind == objects.FUNCTION:
        with suppress(ObjectError):
            return read_function(file, label.name)
    return None


def offsets_added_to(datum: Datum) -> Iterator[tuple[Symbol, int]]:
    """What each function of the file adds to the address of a place."""
    for use in uses(datum.file, datum.section, datum.offset, datum.offset + 1):
        if user := _user_of(datum.file, use):
            for added in added_offsets(user).get(use.offset - user.symbol.offset, ()):
                yield user.symbol, added


def loop_limits(function: Function) -> dict[int, Reference]:
    """Addresses that only say where a table ends, by the offset of their row.

    Such an address is next used in a comparison, and the function also points at the data before it.
    """
    starts = {(row.reference.symbol.section, row.reference.offset) for row in function.rows if row.reference}
    limits: dict[int, Reference] = {}
    unused: dict[str, Row] = {}
    for row, operand in instructions(function):
        assert row.opcode
        registers = function.isa.registers.findall(row.opcode.operands)
        for register in registers:
            holder = unused.pop(register, None)
            if holder and holder.reference and row.opcode.mnemonic.startswith(_COMPARES):
                limits[holder.offset] = holder.reference
        reference = operand.reference
        if reference and registers and _is_whole_address(row.opcode, reference) and reference.symbol.is_defined:
            section = reference.symbol.section
            if (section, previous_boundary(function.file, section, reference.offset - 1)) in starts:
                unused[registers[0]] = operand
    return limits


def is_loop_limit(file: ObjectFile, use: Use) -> bool:
    known = _limit_uses.setdefault(file, {})
    if use not in known:
        user = _user_of(file, use)
        known[use] = user is not None and use.offset - user.symbol.offset in loop_limits(user)
    return known[use]


def _is_whole_address(opcode: Opcode, reference: Reference) -> bool:
    """Whether the instruction leaves the address itself in its first register."""
    return not reference.field.is_upper_half and not _MEMORY_OPERAND.search(opcode.operands)


def _sum(opcode: Opcode, sources: list[str], holding: dict[str, _Address]) -> _Address | None:
    """An index in another register is taken to be zero."""
    base = next((holding[register] for register in sources if register in holding), None)
    if base is None:
        return None
    numbers = NUMBER.findall(_SHIFT.sub("", opcode.operands))
    step = int(numbers[-1], 0) if numbers else 0
    return base._replace(added=base.added - step if opcode.mnemonic.startswith("sub") else base.added + step)
