"""32-bit x86. An instruction's bits are its bytes as a little-endian number, with a 1 above them for the length."""

import re
from functools import cache, lru_cache

from suiko.machine.isa import PLACE, WORD, Field, Flow, Isa, Opcode, signed
from suiko.machine.isa.disassembler import disassemble, first_size

MAX_SIZE = 15
_MARK = 0x7A7B7C7D
_FILLER = re.compile(r"nop.*|int3 |(?:lea|mov) (e\w\w), \[?\1\]?|add eax, 0|xchg ax, ax")
_LEAVING = {"ret": Flow.RETURN, "ud2": Flow.RETURN, "call": Flow.CALL, "jmp": Flow.COMPUTED}


def first_instruction(data: bytes) -> tuple[int, int]:
    """Its size and its bits. A byte that starts no instruction stands alone."""
    size = first_size("x86", data)
    return size, int.from_bytes(data[:size], "little") | 1 << 8 * size


@lru_cache(maxsize=1 << 16)
def decode(bits: int) -> Opcode:
    size = max(1, bits.bit_length() // 8)
    data = bits.to_bytes(size + 1, "little")[:size]
    mnemonic, operands = disassemble("x86", data)
    name = mnemonic.rpartition(" ")[2]
    if name.startswith(("j", "loop", "call")) and operands[:1].isdigit() and ":" not in operands:
        width = 4 if size > 4 else 1
        flow = {"call": Flow.CALL, "jmp": Flow.JUMP}.get(name, Flow.BRANCH)
        reach = size + int.from_bytes(data[-width:], "little", signed=True)
        return Opcode(mnemonic, "0", flow, reach, (1 << 8 * width) - 1 << 8 * (size - width))
    return Opcode(mnemonic, operands.replace(hex(_MARK), PLACE), _LEAVING.get(name, Flow.NEXT))


def with_places(bits: int, mask: int) -> Opcode:
    """A displacement of zero is not printed, so a mark shows where each relocated field is."""
    opcode = decode(bits | mask // 0xFFFFFFFF * _MARK)
    return decode(bits) if opcode.reach is not None else opcode


@cache
def at_byte(field: Field, position: int) -> Field:
    """The field as a part of an instruction's bits."""
    shift, write = 8 * position, field.write
    kind = "address" if field.kind == "word" else field.kind
    return Field(
        kind, field.mask << shift, field.read, write and (lambda address: write(address) << shift), at=position
    )


def is_filler(opcode: Opcode) -> bool:
    return bool(_FILLER.fullmatch(f"{opcode.mnemonic} {opcode.operands}"))


X86 = Isa(
    name="x86",
    unit=1,
    decode=decode,
    fields={
        1: WORD,
        **dict.fromkeys((2, 4), Field("branch", 0xFFFFFFFF, lambda bits: signed(bits) + 4)),
        **dict.fromkeys((3, 43), Field("got", 0xFFFFFFFF, signed)),
        9: Field("from got", 0xFFFFFFFF, signed),
        10: Field("to got", 0xFFFFFFFF, signed),
    },
    registers=re.compile(r"\b(?:e?[abcd]x|[abcd][lh]|e?[sd]i|ebp(?! [-+] \d)|x?mm\d)\b"),
    stack_operand=re.compile(r"(?:(?<=\[e[sb]p [-+] )|(?<=^esp, ))\d\w*"),
    padding=frozenset({0, 0x90, 0xCC}),
    spellings={"got": "{}@GOT", "from got": "{}@GOTOFF"},
    hides_cases=True,
    aligns_live_code=True,
)
