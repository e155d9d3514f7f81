"""MIPS, in either byte order, with the extensions of the PlayStations."""

import re
from dataclasses import replace
from functools import lru_cache, partial

import rabbitizer

from suiko.machine.isa import WORD, Field, Flow, Isa, Opcode, high_adjusted, signed

# Relocation types, by their names in the MIPS ABI.
_32, _26, HI16, LO16, _GPREL16, _LITERAL, GOT16, _PC16, _CALL16, _GPREL32, _JALR = 2, *range(4, 13), 37
_RA = 31


def _half(bits: int) -> int:
    return signed(bits, 16)


def _upper_half(bits: int) -> int:
    return signed(bits << 16)


def _branch_reach(bits: int) -> int:
    return 4 + 4 * _half(bits)


@lru_cache(maxsize=1 << 16)
def decode(bits: int, dialect: str = "CPU") -> Opcode:
    instruction = rabbitizer.Instruction(bits, category=getattr(rabbitizer.InstrCategory, dialect))
    if not instruction.isValid():
        return Opcode(".word", f"{bits:#010x}")
    is_branch = instruction.isBranch() or instruction.getOpcodeName() in ("b", "bal")
    text = instruction.disassemble("0" if is_branch or (bits >> 27 == 1 and not bits & 0x3FFFFFF) else None)
    # What some assemblers would encode otherwise comes as a number, with the instruction in a comment.
    mnemonic, _, operands = text.split("#")[text.startswith(".word")].strip().partition(" ")
    operands = operands.strip()
    if is_branch:
        flow = Flow.CALL if instruction.doesLink() else Flow.JUMP if mnemonic == "b" else Flow.BRANCH
        return Opcode(mnemonic, operands, flow, _branch_reach(bits), 0xFFFF)
    if mnemonic == "jr":
        return Opcode(mnemonic, operands, Flow.RETURN if bits >> 21 & 31 == _RA else Flow.COMPUTED)
    return Opcode(mnemonic, operands, {"j": Flow.JUMP, "jal": Flow.CALL, "jalr": Flow.CALL}.get(mnemonic, Flow.NEXT))


# For a local symbol the GOT holds only the upper half of the address, and a lower half follows.
LOCAL_GOT = Field("local got", 0xFFFF, _upper_half)
MIPS = Isa(
    name="mips",
    unit=4,
    decode=decode,
    fields={
        _32: WORD,
        _26: Field("jump", 0x3FFFFFF, lambda bits: 4 * (bits & 0x3FFFFFF), lambda address: address >> 2 & 0x3FFFFFF),
        HI16: Field("hi", 0xFFFF, _upper_half, high_adjusted),
        LO16: Field("lo", 0xFFFF, _half, lambda address: address & 0xFFFF),
        _GPREL16: Field("small", 0xFFFF, _half),
        _LITERAL: Field("small", 0xFFFF, _half),
        GOT16: Field("got", 0xFFFF, _half),
        _PC16: Field("branch", 0xFFFF, _branch_reach, pipeline=4),
        _CALL16: Field("got call", 0xFFFF, _half),
        _GPREL32: Field("gp word", 0xFFFFFFFF, signed),
    },
    registers=re.compile(r"\$(?!sp|zero)\w+"),
    stack_operand=re.compile(r"-?\w+(?=\(\$sp\))|(?<=\$sp, )-?\d\w*"),
    padding=frozenset({0}),
    has_delay_slots=True,
    ignored_relocations=frozenset({0, _JALR}),
    spellings={
        "hi": "%hi({})",
        "lo": "%lo({})",
        "small": "%gp_rel({})",
        "got": "%got({})",
        "local got": "%got({})",
        "got call": "%call16({})",
    },
)
GTE, R5900, ALLEGREX = (
    replace(MIPS, decode=partial(decode, dialect=name)) for name in ("R3000GTE", "R5900", "R4000ALLEGREX")
)


def is_eabi(flags: int) -> bool:
    """By an ELF header's flags."""
    return flags >> 12 & 15 in (3, 4)


def little_endian_dialect(flags: int) -> Isa:
    """Only the PS2 has MIPS III, and only the PSP has the embedded ABI without it."""
    machine, level = flags >> 16 & 255, flags >> 28
    if machine == 0x92 or level == 2:
        return R5900
    return ALLEGREX if machine in (0x84, 0xA2) or is_eabi(flags) else GTE
