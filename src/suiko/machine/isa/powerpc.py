"""32-bit PowerPC, with the Gekko's paired singles."""

import re
from functools import cache

from suiko.machine.isa import WORD, Field, Flow, Isa, Opcode, high_adjusted, signed
from suiko.machine.isa.disassembler import disassemble

# Capstone lacks it.
_ORDERED_COMPARISON = 0xFC000040


@cache
def decode(bits: int) -> Opcode:
    mnemonic, operands = disassemble("powerpc", bits.to_bytes(4, "big"))
    if bits & 0xFC6007FF == _ORDERED_COMPARISON:
        return Opcode("fcmpo", f"cr{bits >> 23 & 7}, f{bits >> 16 & 31}, f{bits >> 11 & 31}")
    primary, links, always = bits >> 26, bits & 1, bits >> 21 & 20 == 20
    if primary == 18 and not bits & 2:
        return Opcode(mnemonic, "0", Flow.CALL if links else Flow.JUMP, signed(bits & ~3, 26), 0x03FFFFFC)
    if primary == 16 and not bits & 2:
        flow = Flow.CALL if links else Flow.JUMP if always else Flow.BRANCH
        return Opcode(mnemonic, operands or "0", flow, signed(bits & ~3, 16), 0xFFFC)
    if primary == 19 and bits >> 1 & 0x3FF in (16, 528):
        leaving = Flow.RETURN if bits >> 1 & 0x3FF == 16 else Flow.COMPUTED
        return Opcode(mnemonic, operands, Flow.CALL if links else leaving if always else Flow.NEXT)
    return Opcode(mnemonic, operands)


POWERPC = Isa(
    name="powerpc",
    unit=4,
    decode=decode,
    fields={
        1: WORD,
        4: Field("lo", 0xFFFF, signed, lambda address: address & 0xFFFF),
        5: Field("upper", 0xFFFF, signed, lambda address: address >> 16 & 0xFFFF),
        6: Field("hi", 0xFFFF, signed, high_adjusted),
        10: Field("branch", 0x03FFFFFC, signed),
        11: Field("branch", 0xFFFC, signed),
        18: Field("branch", 0x03FFFFFC, signed),
        109: Field("small", 0x1FFFFF, signed),
    },
    registers=re.compile(r"\b(?!r1\b)(?:r|f|cr)\d+\b"),
    stack_operand=re.compile(r"-?\w+(?=\(r1\))|(?<=r1, )-?\d\w*"),
    padding=frozenset({0, 0x60000000}),
    spellings={"lo": "{}@l", "upper": "{}@h", "hi": "{}@ha", "small": "{}@sda21"},
    aligns_live_code=True,
)
