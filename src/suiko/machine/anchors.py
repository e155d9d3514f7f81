"""Follows the address of one variable to the neighbours that code reaches from it.

GCC's section anchors, and CodeWarrior's pooled data, load one address for several of a file's variables:

    ldr r3, =.data       @ the only relocation, which points at `count`
    ldr r2, [r3]         @ count
    ldr r0, [r3, #8]     @ table[1]

No relocation points at `table`. Only the offsets in the instructions show that the function uses it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from suiko.errors import ObjectError
from suiko.machine import objects
from suiko.machine.data import Datum
from suiko.machine.function import Function, read_function
from suiko.machine.isa import Flow, Opcode
from suiko.machine.objects import Symbol
from suiko.machine.references import uses
from suiko.machine.summary import instructions

_SHIFT = re.compile(r"\b(?:lsl|lsr|asr|[su]xt[bhw]) #?\d+")
_NUMBER = re.compile(r"(?<![\w$])-?(?:0x[0-9a-fA-F]+|\d+)\b")
_MEMORY_OPERAND = re.compile(r"[\[(].*")
_KEEPS_ADDRESS = ("add", "sub", "mov", "mr")
_ONLY_READS = ("cmp", "cmn", "tst", "push", "st", "mt")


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
            if not memory and not operand.reference.field.is_upper_half:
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


def offsets_added_to(datum: Datum) -> Iterator[tuple[Symbol, int]]:
    """What each function of the file adds to the address of a place."""
    file = datum.file
    origins: dict[Symbol, list[int]] = {}
    for use in uses(file, datum.section, datum.offset, datum.offset + 1):
        user = file.label_before(use.section, use.offset)
        if user and user.kind == objects.FUNCTION:
            origins.setdefault(user, []).append(use.offset - user.offset)
    for user, rows in origins.items():
        with suppress(ObjectError):
            added = added_offsets(read_function(file, user.name))
            yield from ((user, offset) for row in rows for offset in added.get(row, ()))


def _sum(opcode: Opcode, sources: list[str], holding: dict[str, _Address]) -> _Address | None:
    """An index in another register is taken to be zero."""
    base = next((holding[register] for register in sources if register in holding), None)
    if base is None:
        return None
    numbers = _NUMBER.findall(_SHIFT.sub("", opcode.operands))
    step = int(numbers[-1], 0) if numbers else 0
    return base._replace(added=base.added - step if opcode.mnemonic.startswith("sub") else base.added + step)
