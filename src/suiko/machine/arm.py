"""32-bit ARM, and the relocations that it shares with Thumb."""

import re
from functools import cache

from suiko.machine.disassembler import disassemble
from suiko.machine.isa import WORD, Field, Flow, Isa, Opcode, signed


def thumb_call_reach(bits: int) -> int:
    return 4 + 2 * signed((bits >> 16 & 0x7FF) << 11 | bits & 0x7FF, 22)


def _branch_reach(bits: int) -> int:
    return 8 + 4 * signed(bits, 24)


THUMB_CALL = 10
FIELDS = {
    2: WORD,
    38: WORD,
    THUMB_CALL: Field("branch", 0x07FF07FF, thumb_call_reach),
    102: Field("branch", 0x7FF, lambda bits: 4 + 2 * signed(bits, 11), size=2),
    103: Field("branch", 0xFF, lambda bits: 4 + 2 * signed(bits, 8), size=2),
    **dict.fromkeys((1, 28, 29), Field("branch", 0xFFFFFF, _branch_reach)),
}


@cache
def decode(bits: int) -> Opcode:
    mnemonic, operands = disassemble("arm", bits)
    always = bits >> 28 >= 14
    if bits >> 25 & 7 == 5:
        flow = Flow.CALL if bits >> 24 & 1 or bits >> 28 == 15 else Flow.JUMP if always else Flow.BRANCH
        return Opcode(mnemonic, "0", flow, _branch_reach(bits), 0xFFFFFF)
    register = bits >> 12 & 15
    if bits & 0x0F7F0000 == 0x051F0000 and register != 15:
        distance = bits & 0xFFF if bits >> 23 & 1 else -(bits & 0xFFF)
        return Opcode(mnemonic, f"{operands.partition(',')[0]}, 0", Flow.NEXT, 8 + distance, 0x800FFF, 4)
    if operands.startswith("pc, ") and operands != "pc, lr" and "[sp" not in operands:
        return Opcode(mnemonic, operands, Flow.COMPUTED)
    leaves = bits & 0x0FFFFFF0 == 0x012FFF10 or bits & 0x0E108000 == 0x08108000 or operands.startswith(("pc,", "{pc"))
    if leaves and always:
        # `mov lr, pc; bx r3` is a call, so only the usual return registers surely end the path.
        is_return = not mnemonic.startswith("bx") or operands == "lr"
        return Opcode(mnemonic, operands, Flow.RETURN if is_return else Flow.COMPUTED)
    return Opcode(mnemonic, operands)


ARM = Isa(
    name="arm",
    unit=4,
    decode=decode,
    fields=FIELDS,
    registers=re.compile(r"\b(?:r\d+|sb|sl|fp|ip|lr)\b"),
    stack_operand=re.compile(r"(?<=sp, )#-?\w+"),
    padding=frozenset({0, 0xE1A00000, 0xE320F000}),
    ignored_relocations=frozenset({0, 40}),
)
