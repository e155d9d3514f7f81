"""AArch64."""

import re
from functools import lru_cache

from suiko.machine.isa import WORD, Field, Flow, Isa, Opcode, signed
from suiko.machine.isa.disassembler import disassemble

_IMMEDIATE_12, _IMMEDIATE_14, _IMMEDIATE_19, _IMMEDIATE_21 = 0x3FFC00, 0x7FFE0, 0xFFFFE0, 0x60FFFFE0


@lru_cache(maxsize=1 << 16)
def decode(bits: int) -> Opcode:
    mnemonic, operands = disassemble("aarch64", bits.to_bytes(4, "little"))
    placed = operands.rpartition("#")[0] + "0"
    if bits >> 26 & 31 == 5:
        return Opcode(mnemonic, "0", Flow.CALL if bits >> 31 else Flow.JUMP, 4 * signed(bits, 26), 0x3FFFFFF)
    if bits >> 24 == 0x54 or bits >> 25 & 63 == 26:
        return Opcode(mnemonic, placed, Flow.BRANCH, 4 * signed(bits >> 5, 19), _IMMEDIATE_19)
    if bits >> 25 & 63 == 27:
        return Opcode(mnemonic, placed, Flow.BRANCH, 4 * signed(bits >> 5, 14), _IMMEDIATE_14)
    if bits & 0x3B000000 == 0x18000000 and mnemonic == "ldr":
        return Opcode(mnemonic, placed, Flow.NEXT, 4 * signed(bits >> 5, 19), _IMMEDIATE_19, 4 << (bits >> 30))
    if mnemonic == "adr":
        return Opcode(mnemonic, placed, Flow.NEXT, signed(bits >> 3 & ~3 | bits >> 29 & 3, 21), _IMMEDIATE_21)
    return Opcode(
        mnemonic, operands, {"ret": Flow.RETURN, "br": Flow.COMPUTED, "blr": Flow.CALL}.get(mnemonic, Flow.NEXT)
    )


def _low(scale: int) -> Field:
    return Field("lo12", _IMMEDIATE_12, signed, lambda address: (address & 0xFFF) >> scale << 10)


AARCH64 = Isa(
    name="aarch64",
    unit=4,
    decode=decode,
    fields={
        257: Field("word", (1 << 64) - 1, signed, int, size=8),
        258: WORD,
        261: Field("distance", 0xFFFFFFFF, signed),
        273: Field("branch", _IMMEDIATE_19, signed),
        274: Field("near", _IMMEDIATE_21, signed),
        275: Field("page", _IMMEDIATE_21, signed),
        279: Field("branch", _IMMEDIATE_14, signed),
        280: Field("branch", _IMMEDIATE_19, signed),
        **dict.fromkeys((282, 283), Field("branch", 0x3FFFFFF, signed)),
        **{number: _low(scale) for number, scale in ((277, 0), (278, 0), (284, 1), (285, 2), (286, 3), (299, 4))},
        311: Field("got page", _IMMEDIATE_21, signed),
        312: Field("got lo12", _IMMEDIATE_12, signed),
    },
    registers=re.compile(r"\b(?!x29|x30)[wxbhsdqv]\d+\b"),
    stack_operand=re.compile(r"(?:(?<=sp, )|(?<=x29, ))#-?\w+"),
    padding=frozenset({0, 0xD503201F}),
    ignored_relocations=frozenset({0, 256}),
    spellings={"lo12": ":lo12:{}", "got page": ":got:{}", "got lo12": ":got_lo12:{}"},
    hides_cases=True,
    aligns_live_code=True,
)
