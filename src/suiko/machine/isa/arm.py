"""32-bit ARM, and the relocations that it shares with Thumb."""

import re
from functools import cache

from suiko.machine.isa import WORD, Code, Field, Flow, Isa, Opcode, signed
from suiko.machine.isa.disassembler import disassemble


def thumb_call_reach(bits: int) -> int:
    return 4 + 2 * signed((bits >> 16 & 0x7FF) << 11 | bits & 0x7FF, 22)


def _branch_reach(bits: int) -> int:
    return 8 + 4 * signed(bits, 24)


def _is_blx(bits: int) -> bool:
    return bits >> 25 == 0b1111_101


def as_plain_call(bits: int) -> int:
    return _BL | bits & 0xFFFFFF if _is_blx(bits) else bits


_BL, _ADD_TO_PC, _LOAD_PC, _COMPARE, _SET_UP = 0xEB000000, 0x008FF100, 0x0790F100, 0xE3500000, 16
# Relocation types, by their names in ARM's ELF ABI. The XPC ones are the old way to mark a `blx`.
_PC24, _ABS32, _THM_CALL, _XPC25, _THM_XPC22, _PLT32, _CALL, _JUMP24, _TARGET1 = 1, 2, 10, 15, 16, 27, 28, 29, 38
_THM_JUMP11, _THM_JUMP8 = 102, 103
# Its bits are two halfwords, the first one uppermost.
THUMB_CALL = Field("branch", 0x07FF07FF, thumb_call_reach, pipeline=4)
FIELDS = {
    _ABS32: WORD,
    _TARGET1: WORD,
    _THM_CALL: THUMB_CALL,
    _THM_XPC22: THUMB_CALL,
    _THM_JUMP11: Field("branch", 0x7FF, lambda bits: 4 + 2 * signed(bits, 11), size=2, pipeline=4),
    _THM_JUMP8: Field("branch", 0xFF, lambda bits: 4 + 2 * signed(bits, 8), size=2, pipeline=4),
    **dict.fromkeys((_PC24, _XPC25, _PLT32, _CALL, _JUMP24), Field("branch", 0xFFFFFF, _branch_reach, pipeline=8)),
}


@cache
def decode(bits: int) -> Opcode:
    mnemonic, operands = disassemble("arm", bits.to_bytes(4, "big"))
    always = bits >> 28 >= 14
    if _is_blx(bits):
        # Thumb code may start between two words, so one more bit counts halfwords.
        return Opcode(mnemonic, "0", Flow.CALL, _branch_reach(bits) + 2 * (bits >> 24 & 1), 0x1FFFFFF)
    if bits >> 25 & 7 == 5:
        flow = Flow.CALL if bits >> 24 & 1 else Flow.JUMP if always else Flow.BRANCH
        return Opcode(mnemonic, "0", flow, _branch_reach(bits), 0xFFFFFF)
    register = bits >> 12 & 15
    if bits & 0x0F7F0000 == 0x051F0000 and register != 15:
        distance = bits & 0xFFF if bits >> 23 & 1 else -(bits & 0xFFF)
        return Opcode(mnemonic, f"{operands.partition(',')[0]}, 0", Flow.NEXT, 8 + distance, 0x800FFF, 4)
    if bits & 0x0F7F0E00 == 0x0D1F0A00:
        distance, name = 4 * (bits & 255) * (1 if bits >> 23 & 1 else -1), operands.partition(",")[0]
        return Opcode(mnemonic, f"{name}, 0", Flow.NEXT, 8 + distance, 0x8000FF, 8 if bits & 0x100 else 4)
    if operands.startswith("pc, ") and operands != "pc, lr" and "[sp" not in operands:
        return Opcode(mnemonic, operands, Flow.COMPUTED)
    leaves = bits & 0x0FFFFFF0 == 0x012FFF10 or bits & 0x0E108000 == 0x08108000 or operands.startswith(("pc,", "{pc"))
    if leaves and always:
        # `mov lr, pc; bx r3` is a call, so only the usual return registers surely end the path.
        is_return = not mnemonic.startswith("bx") or operands == "lr"
        return Opcode(mnemonic, operands, Flow.RETURN if is_return else Flow.COMPUTED)
    return Opcode(mnemonic, operands)


def inline_cases(code: Code, at: int) -> list[int]:
    """A jump that adds to the pc is followed by a branch for each case; one that loads it, by their addresses."""
    bits, cases = code.number(at, 4), list[int]()
    if bits & 0x0FFFFFF0 == _ADD_TO_PC:
        earlier = (code.number(at - back, 4) for back in range(4, 4 * _SET_UP, 4))
        bound = next((word & 255 for word in earlier if word & 0xFFFFFF00 == _COMPARE | (bits & 15) << 16), -1)
        return [at + 8 + 4 * case for case in range(bound + 1)]
    if bits & 0x0FF0FFF0 == _LOAD_PC:
        entry = at + (8 if bits >> 16 & 15 == 15 else 4)
        while (case := code.pointer(entry)[1]) is not None and entry not in cases:
            cases.append(case)
            entry += 4
    return cases


ARM = Isa(
    name="arm",
    unit=4,
    decode=decode,
    fields=FIELDS,
    registers=re.compile(r"\b(?:r\d+|sb|sl|fp|ip|lr)\b"),
    stack_operand=re.compile(r"(?<=sp, )#-?\w+"),
    padding=frozenset({0, 0xE1A00000, 0xE320F000}),
    ignored_relocations=frozenset({0, 40}),
    inline_cases=inline_cases,
    widest_alignment=8,
    as_plain_call=as_plain_call,
)
