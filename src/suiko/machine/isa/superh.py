"""SuperH, from the Saturn's SH-2 to the Dreamcast's SH-4."""

import re
from functools import cache

from suiko.machine.isa import WORD, Code, Field, Flow, Isa, Opcode, signed, table_of_distances
from suiko.machine.isa.disassembler import disassemble

_FLOWS = {"rts": Flow.RETURN, "rte": Flow.RETURN, "jsr": Flow.CALL, "bsrf": Flow.CALL}
_FLOWS |= dict.fromkeys(("jmp", "braf"), Flow.COMPUTED)
_MOVA, _SET_UP = 0xC7, 12


@cache
def decode(bits: int) -> Opcode:
    mnemonic, operands = disassemble("superh", bits.to_bytes(2, "big"))
    group, byte, operands = bits >> 12, bits & 255, re.sub(r",(?![^(]*\))", ", ", operands)
    if bits & 0xF1EF == 0xF0AD:
        # Capstone lacks these conversions.
        double = f"dr{bits >> 8 & 15}"
        return Opcode("fcnvds", f"{double}, fpul") if bits & 16 else Opcode("fcnvsd", f"fpul, {double}")
    if bits & 0xF900 == 0x8900:
        return Opcode(mnemonic, "0", Flow.BRANCH, 4 + 2 * signed(byte, 8), 255, skips_slot=not bits & 0x400)
    if group in (10, 11):
        return Opcode(mnemonic, "0", Flow.CALL if group == 11 else Flow.JUMP, 4 + 2 * signed(bits, 12), 0xFFF)
    if group in (9, 13) or bits >> 8 == _MOVA:
        size = 2 if group == 9 else 4
        return Opcode(mnemonic, f"0, {operands.partition(', ')[2]}", Flow.NEXT, 4 + size * byte, 255, size)
    return Opcode(mnemonic, operands, _FLOWS.get(mnemonic, Flow.NEXT))


def inline_cases(code: Code, at: int) -> list[int]:
    """`mova` takes a table's address, and what is loaded from it is added to the pc, or to that address."""
    jump, size = decode(code.number(at, 2)), 0
    for earlier in range(at - 2, max(-1, at - 2 * _SET_UP), -2) if jump.flow is Flow.COMPUTED else ():
        bits = code.number(earlier, 2)
        if not size and bits & 0xF00F in (0xC, 0xD, 0xE):
            size, is_signed = 1 << (bits & 3), code.number(earlier + 2, 2) & 0xF00F not in (0x600C, 0x600D)
        elif size and bits >> 8 == _MOVA:
            table = (earlier & ~3) + 4 + 4 * (bits & 255)
            return table_of_distances(code, at, table, at + 4 if jump.mnemonic == "braf" else table, size, is_signed, 1)
    return []


SUPERH = Isa(
    name="superh",
    unit=2,
    decode=decode,
    fields={
        1: WORD,
        2: Field("distance", 0xFFFFFFFF, signed),
        4: Field("branch", 0xFFF, lambda bits: 4 + 2 * signed(bits, 12), size=2),
    },
    registers=re.compile(r"\b(?!r15)[fd]?r\d+\b"),
    stack_operand=re.compile(r"\d\w*(?=,r15\))|#-?\w+(?=, r15)"),
    padding=frozenset({0, 9}),
    has_delay_slots=True,
    # Those after the first only help the linker to shorten code.
    ignored_relocations=frozenset({0, *range(27, 33)}),
    inline_cases=inline_cases,
    has_inline_data=True,
    aligns_live_code=True,
)
