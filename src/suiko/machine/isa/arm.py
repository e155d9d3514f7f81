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


# Encodings, without their operands.
_BL, _BX, _LDM_WITH_PC, _LDR_FROM_PC, _VLDR_FROM_PC = 0xEB000000, 0x012FFF10, 0x08108000, 0x051F0000, 0x0D1F0A00
_ADD_TO_PC, _LOAD_PC, _COMPARE = 0x008FF100, 0x0790F100, 0xE3500000
# Fields, and their values.
_UPWARDS, _DOUBLE, _BRANCH, _ALWAYS, _PC = 1 << 23, 1 << 8, 0b101, 14, 15
# How many instructions before a jump through a table its bound may be checked.
_SET_UP = 16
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
    if _is_blx(bits):
        # Thumb code may start between two words, so one more bit counts halfwords.
        return Opcode(mnemonic, "0", Flow.CALL, _branch_reach(bits) + 2 * (bits >> 24 & 1), 0x1FFFFFF)
    if bits >> 25 & 7 == _BRANCH:
        links = bits >> 24 & 1
        flow = Flow.CALL if links else Flow.BRANCH if has_condition(bits) else Flow.JUMP
        return Opcode(mnemonic, "0", flow, _branch_reach(bits), 0xFFFFFF)
    return _pool_load(bits, mnemonic, operands) or Opcode(mnemonic, operands, _flow(bits, mnemonic, operands))


def has_condition(bits: int) -> bool:
    return bits >> 28 < _ALWAYS


def _pool_load(bits: int, mnemonic: str, operands: str) -> Opcode | None:
    direction = 1 if bits & _UPWARDS else -1
    shown = f"{operands.partition(',')[0]}, 0"
    if bits & 0x0F7F0000 == _LDR_FROM_PC and bits >> 12 & 15 != _PC:
        return Opcode(mnemonic, shown, Flow.NEXT, 8 + direction * (bits & 0xFFF), _UPWARDS | 0xFFF, 4)
    if bits & 0x0F7F0E00 == _VLDR_FROM_PC:
        size = 8 if bits & _DOUBLE else 4
        return Opcode(mnemonic, shown, Flow.NEXT, 8 + direction * 4 * (bits & 255), _UPWARDS | 255, size)
    return None


def _flow(bits: int, mnemonic: str, operands: str) -> Flow:
    """Of anything but a plain branch."""
    if operands.startswith("pc, ") and operands != "pc, lr" and "[sp" not in operands:
        return Flow.COMPUTED
    writes_pc = bits & 0x0FFFFFF0 == _BX or bits & 0x0E108000 == _LDM_WITH_PC or operands.startswith(("pc,", "{pc"))
    if not writes_pc or has_condition(bits):
        return Flow.NEXT
    # `mov lr, pc; bx r3` is a call, so only the usual return registers surely end the path.
    return Flow.COMPUTED if mnemonic.startswith("bx") and operands != "lr" else Flow.RETURN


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
