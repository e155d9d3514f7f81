"""What sort of thing an instruction does, as far as its text says. Mnemonics are ARM's, MIPS's and PowerPC's."""

import re
from dataclasses import dataclass
from functools import cached_property

from suiko.machine.function import Row
from suiko.machine.isa import NUMBER, Flow, Isa

_LABEL = re.compile(r"\.L[0-9a-f]+")
# Bytes, and whether the value has a sign. A whole word and a store say nothing of that.
_LOADS = {
    **dict.fromkeys(("ldrb", "lbu", "lbz", "lbzx"), (1, False)),
    **dict.fromkeys(("ldrsb", "lb"), (1, True)),
    **dict.fromkeys(("ldrh", "lhu", "lhz", "lhzx"), (2, False)),
    **dict.fromkeys(("ldrsh", "lh", "lha", "lhax"), (2, True)),
    **dict.fromkeys(("ldr", "lw", "lwz", "lwzx", "lwc1", "lfs"), (4, None)),
    **dict.fromkeys(("ldrd", "ld", "ldc1", "lfd"), (8, None)),
}
_STORES = {
    **dict.fromkeys(("strb", "sb", "stb", "stbx"), 1),
    **dict.fromkeys(("strh", "sh", "sth", "sthx"), 2),
    **dict.fromkeys(("str", "sw", "stw", "stwx", "swc1", "stfs"), 4),
    **dict.fromkeys(("strd", "sd", "sdc1", "stfd"), 8),
}
# Each signed operation, and its unsigned twin.
UNSIGNED_TWINS = {
    "asrs": "lsrs", "asr": "lsr", "sra": "srl", "srav": "srlv", "srawi": "srwi", "sraw": "srw",
    "slt": "sltu", "slti": "sltiu", "cmpw": "cmplw", "cmpwi": "cmplwi", "div": "divu", "divw": "divwu",
    "blt": "blo", "ble": "bls", "bgt": "bhi", "bge": "bhs",
    "sxtb": "uxtb", "sxth": "uxth", "__divsi3": "__udivsi3", "__modsi3": "__umodsi3",
}  # fmt: skip
_OPPOSITES = [
    ("beq", "bne"), ("blt", "bge"), ("bgt", "ble"), ("blo", "bhs"), ("bcc", "bcs"), ("bhi", "bls"), ("bmi", "bpl"),
    ("beqz", "bnez"), ("bltz", "bgez"), ("bgtz", "blez"), ("bc1t", "bc1f"), ("bt", "bf"), ("je", "jne"),
]  # fmt: skip
# MIPS adds an `l` to a branch that skips its delay slot.
OPPOSITE_BRANCHES = {frozenset((one + a, other + b)) for one, other in _OPPOSITES for a in ("", "l") for b in ("", "l")}
_COMMUTATIVE = re.compile(r"add[su]?|ands?|orr?s?|eors?|xor|nor|muls?|multu?|mullw|(?:add|mul)\.[sd]|b(?:eq|ne)l?|cmp")
_COMPARES = re.compile(r"cmp.*|cmn|tst|slti?u?|c\..*")
_COPY = re.compile(r"(?:mov[se]?|mr|fmr|mov\.[sd]) R, R|adds R, R, #0|or R, R, \$zero")
_CONSTANT = re.compile(r"(?:movs?|li) R, #?-?\d\w*|addiu R, \$zero, -?\d\w*")
# Keeps the low byte or half of a register, alone or with the shift that follows.
_NARROWING = re.compile(
    r"(?:lsls?|lsrs?|asrs?|sll|sra|srl) R, R, #?(?P<shift>0x1[08]|16|24)|andi R, R, (?P<mask>0xff|0xffff)"
    r"|(?:[su]xt|exts)(?P<letter>[bh]) R, R",
    re.I,
)
# Those that a function must give back as it found them, so that they hold what lives across a call.
_SAVED = {
    **dict.fromkeys(("arm", "thumb"), re.compile(r"r[4-9]|r1[01]|sb|sl|fp")),
    "mips": re.compile(r"\$(?:s\d|fp|f2\d|f3[01]|fs\d)"),
    "powerpc": re.compile(r"[rf](?:1[4-9]|2\d|3[01])"),
    "superh": re.compile(r"r(?:[89]|1[0-4])"),
    "aarch64": re.compile(r"[wx](?:19|2\d)"),
    "x86": re.compile(r"ebx|esi|edi|ebp"),
}
_ARGUMENTS = {
    **dict.fromkeys(("arm", "thumb"), re.compile(r"r[0-3]")),
    "mips": re.compile(r"\$(?:a\d|f1[24])"),
    "powerpc": re.compile(r"r(?:[3-9]|10)|f[1-8]"),
}


def is_argument(isa: Isa, register: str) -> bool:
    return isa.name in _ARGUMENTS and _ARGUMENTS[isa.name].fullmatch(register) is not None


def is_saved(isa: Isa, register: str) -> bool:
    return isa.name in _SAVED and _SAVED[isa.name].fullmatch(register) is not None


@dataclass(frozen=True)
class Instruction:
    """One side of a diff's row, which may also be data."""

    isa: Isa
    row: Row
    text: str

    @property
    def mnemonic(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def operands(self) -> str:
        return self.text.partition(" ")[2]

    @cached_property
    def registers(self) -> list[str]:
        # A symbol may be named like a register, but the opcode's own operands have no names.
        return self.isa.registers.findall(self.row.opcode.operands) if self.row.opcode else []

    @cached_property
    def slot(self) -> int | None:
        """The number beside the stack pointer."""
        found = self.isa.stack_operand.search(self.row.opcode.operands) if self.row.opcode else None
        if found:
            return int(found[0].lstrip("#"), 0)
        return 0 if self.operands.endswith(("[sp]", ", sp")) else None

    @cached_property
    def shape(self) -> str:
        """Its text, less registers, labels and its place on the stack."""
        if self.mnemonic == "mov" and self.operands.endswith(", sp"):
            return "add R, sp, S"
        operands = self.isa.stack_operand.sub("S", _LABEL.sub("L", self.operands)).replace("[sp]", "[sp, S]")
        return f"{self.mnemonic} {self.isa.registers.sub('R', operands)}".strip()

    @property
    def numbers(self) -> list[int]:
        return [int(number, 0) for number in NUMBER.findall(self.shape.partition(" ")[2]) if _is_integer(number)]

    @property
    def flow(self) -> Flow | None:
        return self.row.opcode.flow if self.row.opcode else None

    @property
    def is_data(self) -> bool:
        return self.row.opcode is None

    @property
    def loads_literal(self) -> bool:
        return bool(self.row.opcode and self.row.opcode.literal_size)

    @property
    def is_load(self) -> bool:
        return self.mnemonic in _LOADS and not self.loads_literal

    @property
    def is_store(self) -> bool:
        return self.mnemonic in _STORES

    @property
    def width(self) -> int:
        """Of a load or a store, in bytes."""
        return _STORES[self.mnemonic] if self.is_store else _LOADS[self.mnemonic][0]

    @property
    def loads_signed(self) -> bool | None:
        return _LOADS[self.mnemonic][1] if self.is_load else None

    @property
    def is_copy(self) -> bool:
        return _COPY.fullmatch(self.shape) is not None

    @property
    def is_constant(self) -> bool:
        return _CONSTANT.fullmatch(self.shape) is not None

    @property
    def is_comparison(self) -> bool:
        return _COMPARES.fullmatch(self.mnemonic) is not None

    @property
    def is_commutative(self) -> bool:
        return _COMMUTATIVE.fullmatch(self.mnemonic) is not None

    @property
    def narrows_to(self) -> int:
        """8 or 16 bits, or 0 if it is no part of a narrowing."""
        found = _NARROWING.fullmatch(self.shape)
        if found is None:
            return 0
        if found["shift"]:
            return 32 - int(found["shift"], 0)
        return int(found["mask"], 0).bit_length() if found["mask"] else 8 if found["letter"] == "b" else 16

    @property
    def result(self) -> str:
        """The register that it writes, if that is plain to see."""
        writes_first = self.flow is Flow.NEXT and not self.is_store and not self.mnemonic.startswith(("mul", "div"))
        return self.registers[0] if writes_first and self.registers and self.shape.split(" ")[1][0] == "R" else ""


def renamings(ours: Instruction, theirs: Instruction) -> list[tuple[str, str]]:
    """Each of the candidate's registers that differs, with the target's in its place."""
    return [pair for pair in zip(theirs.registers, ours.registers, strict=False) if pair[0] != pair[1]]


def _is_integer(text: str) -> bool:
    """Python reads no decimal with a zero before it, which a string or a preview of data may have."""
    return not re.match(r"-?0\d", text)
