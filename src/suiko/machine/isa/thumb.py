"""Decodes 16-bit Thumb. Libraries print different encodings alike and accept Thumb-2, so this is our own."""

import re
from functools import cache

from suiko.machine.isa import Code, Flow, Isa, Opcode, signed, table_of_distances
from suiko.machine.isa.arm import ARM, FIELDS, thumb_call_reach

REGISTERS = (*(f"r{number}" for number in range(13)), "sp", "lr", "pc")
CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")
SP, LR, PC = 13, 14, 15
# The bit that tells `bl` from `blx`.
_STAYS_IN_THUMB = 0x1000
_ALU = "ands eors lsls lsrs asrs adcs sbcs rors tst negs cmp cmn orrs muls bics mvns".split()  # noqa: SIM905
_INDEXED = ("str", "strh", "strb", "ldrsb", "ldr", "ldrh", "ldrb", "ldrsh")
_DISPLACED = {
    0b01100: ("str", 4),
    0b01101: ("ldr", 4),
    0b01110: ("strb", 1),
    0b01111: ("ldrb", 1),
    0b10000: ("strh", 2),
    0b10001: ("ldrh", 2),
}


def _opcode(mnemonic: str, pattern: str, *values: int, flow: Flow = Flow.NEXT) -> Opcode:
    """In the pattern, R stands for a register and I for an immediate."""
    remaining = iter(values)

    def show(match: re.Match[str]) -> str:
        value = next(remaining)
        return REGISTERS[value] if match[0] == "R" else f"#{value:#x}" if value > 9 else f"#{value}"

    return Opcode(mnemonic, re.sub("[RI]", show, pattern), flow, values=values)


def _listed(mnemonic: str, prefix: str, base: int, mask: int, flow: Flow = Flow.NEXT) -> Opcode:
    numbers = [number for number in range(16) if mask >> number & 1]
    names = ", ".join(REGISTERS[number] for number in numbers)
    return Opcode(mnemonic, f"{prefix}{{{names}}}", flow, values=(base, *numbers))


@cache
def decode(bits: int) -> Opcode:
    """The top five bits, its group, say which format an instruction has."""
    if bits > 0xFFFF:
        is_blx = not bits & _STAYS_IN_THUMB
        return Opcode("blx" if is_blx else "bl", "0", Flow.CALL, thumb_call_reach(bits), 0x07FF07FF, from_word=is_blx)
    group = bits >> 11
    if group <= 0b01000:
        return _arithmetic(group, bits)
    if group <= 0b10011:
        return _load_or_store(group, bits)
    register, byte = bits >> 8 & 7, bits & 255
    if group in (0b10100, 0b10101):
        return _opcode("add", "R, R, I", register, SP if group & 1 else PC, 4 * byte)
    if group in (0b11000, 0b11001):
        return _listed("ldmia" if group & 1 else "stmia", f"r{register}!, ", register, byte)
    condition = bits >> 8 & 15
    if group in (0b11010, 0b11011) and condition < len(CONDITIONS):
        return Opcode("b" + CONDITIONS[condition], "0", Flow.BRANCH, 4 + 2 * signed(byte, 8), 255)
    if group == 0b11100:
        return Opcode("b", "0", Flow.JUMP, 4 + 2 * signed(bits, 11), 0x7FF)
    return _miscellaneous(bits)


def _arithmetic(group: int, bits: int) -> Opcode:
    result, source = bits & 7, bits >> 3 & 7
    if group <= 0b00010:
        amount = bits >> 6 & 31
        if group == 0 and amount == 0:
            return _opcode("movs", "R, R", result, source)
        return _opcode(("lsls", "lsrs", "asrs")[group], "R, R, I", result, source, amount or 32)
    if group == 0b00011:
        subtracts, has_immediate = bits & 0x200, bits & 0x400
        pattern = "R, R, I" if has_immediate else "R, R, R"
        return _opcode("subs" if subtracts else "adds", pattern, result, source, bits >> 6 & 7)
    if group <= 0b00111:
        return _opcode(("movs", "cmp", "adds", "subs")[group & 3], "R, I", bits >> 8 & 7, bits & 255)
    takes_high_registers = bits & 0x400
    if takes_high_registers:
        return _any_register(bits)
    return _opcode(_ALU[bits >> 6 & 15], "R, R", result, source)


def _load_or_store(group: int, bits: int) -> Opcode:
    register, base = bits & 7, bits >> 3 & 7
    if group in (0b01010, 0b01011):
        return _opcode(_INDEXED[bits >> 9 & 7], "R, [R, R]", register, base, bits >> 6 & 7)
    if group in _DISPLACED:
        mnemonic, scale = _DISPLACED[group]
        return _opcode(mnemonic, "R, [R, I]", register, base, (bits >> 6 & 31) * scale)
    # The rest count words from the pc or the stack pointer.
    register, distance = bits >> 8 & 7, 4 * (bits & 255)
    if group == 0b01001:
        return Opcode("ldr", f"r{register}, 0", reach=4 + distance, reach_mask=255, literal_size=4, values=(register,))
    return _opcode("ldr" if group & 1 else "str", "R, [R, I]", register, SP, distance)


def _any_register(bits: int) -> Opcode:
    operation, first, second = bits >> 8 & 3, bits & 7 | bits >> 4 & 8, bits >> 3 & 15
    if operation == 3:
        return (
            _opcode("blx", "R", second, flow=Flow.CALL) if bits & 0x80 else _opcode("bx", "R", second, flow=Flow.RETURN)
        )
    flow = Flow.NEXT if first != PC or operation == 1 else Flow.RETURN if second == LR else Flow.COMPUTED
    return _opcode(("add", "cmp", "mov")[operation], "R, R", first, second, flow=flow)


def _miscellaneous(bits: int) -> Opcode:
    kind, byte = bits >> 8, bits & 255
    if kind == 0xB0:
        return _opcode("sub" if bits & 0x80 else "add", "R, I", SP, 4 * (bits & 127))
    if kind == 0xB2:
        return _opcode(("sxth", "sxtb", "uxth", "uxtb")[bits >> 6 & 3], "R, R", bits & 7, bits >> 3 & 7)
    if kind in (0xB4, 0xB5):
        return _listed("push", "", SP, byte | (kind & 1) << LR)
    if kind in (0xBC, 0xBD):
        return _listed("pop", "", SP, byte | (kind & 1) << PC, Flow.RETURN if kind & 1 else Flow.NEXT)
    if kind == 0xDF:
        return _opcode("svc", "I", byte)
    return Opcode(".short", f"{bits:#06x}")


def as_plain_call(bits: int) -> int:
    return bits | _STAYS_IN_THUMB if bits > 0xFFFF else bits


def has_shorter_spelling(bits: int) -> bool:
    """GNU's assembler would encode `adds r0, r0, #1` as `adds r0, #1`."""
    return bits >> 10 == 7 and bits & 7 == bits >> 3 & 7 and bits >> 6 & 7 != 0


def compact_cases(code: Code, at: int) -> list[int]:
    """Modern compilers put a table of bytes or halfwords, each half a distance, right after the jump."""
    callee, load = code.pointer(at)[0], code.number(at - 4, 2) >> 11
    if kind := re.fullmatch(r"__gnu_thumb1_case_([us])([qh])i", callee):
        return table_of_distances(code, at, at + 4, at + 4, 1 + (kind[2] == "h"), kind[1] == "s", 2)
    if not callee and code.number(at, 2) >> 8 == 0x44 and load in (15, 17):
        return table_of_distances(code, at, at + 5 & ~3, at + 4, 1 + (load == 17), False, 2)
    return []


THUMB = Isa(
    name="thumb",
    unit=2,
    decode=decode,
    fields=FIELDS,
    registers=ARM.registers,
    stack_operand=ARM.stack_operand,
    padding=frozenset({0, 0x46C0, 0xBF00}),
    is_wide=lambda first, second: first >> 11 == 30 and second >> 11 in (29, 31),
    ignored_relocations=ARM.ignored_relocations,
    inline_cases=compact_cases,
    has_inline_data=True,
    widest_alignment=4,
    as_plain_call=as_plain_call,
)
