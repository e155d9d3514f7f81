"""What is worth knowing about a function's code without reading it again."""

import hashlib
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow, Isa
from suiko.machine.references import has_own_name, named

_FLOAT_REGISTER = re.compile(r"\bf\d")


class Summary(NamedTuple):
    isa: str
    section: int
    offset: int
    size: int
    instructions: int
    branches: int
    loops: int
    stack_uses: int
    float_uses: int
    call_sites: int
    calls: tuple[str, ...]
    # Every name that it refers to, the callees among them.
    symbols: tuple[str, ...]
    # A letter for each instruction: for its mnemonic, and for all of it but its registers.
    opcodes: str
    shapes: str
    # Of its bytes, apart from addresses.
    digest: str


def _letter(text: str) -> str:
    return chr(0x100 + zlib.crc32(text.encode(errors="replace")) % 0xD000)


@lru_cache(maxsize=1 << 16)
def _traits(isa: Isa, mnemonic: str, operands: str, place: str) -> tuple[str, str, bool, bool]:
    shape = isa.registers.sub("R", isa.stack_operand.sub("S", operands))
    uses_stack, uses_floats = isa.stack_operand.search(operands), _FLOAT_REGISTER.search(operands)
    return _letter(mnemonic), _letter(f"{mnemonic} {shape} {place}"), bool(uses_stack), bool(uses_floats)


def symbol_name(function: Function, row: Row) -> str:
    if not row.reference:
        return ""
    symbol, _ = named(function.file, row.reference.symbol, row.reference.addend)
    return symbol.name if has_own_name(symbol) else ""


def instructions(function: Function) -> Iterator[tuple[Row, Row]]:
    """Each with the row that says what it works on: its literal if it loads one, or else itself."""
    for row in function.rows:
        if row.opcode:
            yield row, function.by_offset.get(row.label or -1, row) if row.opcode.literal_size else row


def summarise(function: Function) -> Summary:
    traits, calls, symbols = [], dict[str, None](), dict[str, None]()
    branches = loops = call_sites = 0
    for row, operand in instructions(function):
        assert row.opcode
        name, flow = symbol_name(function, operand), row.opcode.flow
        place = name or ("" if operand is row else str(operand.bits))
        traits.append(_traits(function.isa, row.opcode.mnemonic, row.opcode.operands, place))
        if name:
            symbols[name] = None
        if flow is not Flow.NEXT:
            is_call = row.label is None and flow in (Flow.CALL, Flow.JUMP)
            calls.update({name: None} if is_call and name else {})
            call_sites += is_call
            branches += flow in (Flow.BRANCH, Flow.COMPUTED)
            loops += flow is Flow.BRANCH and row.label is not None and row.label <= row.offset
    opcodes, shapes, stack_uses, float_uses = zip(*traits, strict=True) if traits else ((),) * 4
    encodings = repr([(row.bits, row.label) for row in function.rows]).encode()
    return Summary(
        function.isa.name, function.symbol.section, function.symbol.offset, function.size, len(traits),
        branches, loops, sum(stack_uses), sum(float_uses), call_sites, tuple(calls), tuple(symbols),
        "".join(opcodes), "".join(shapes), hashlib.sha256(encodings).hexdigest()[:16],
    )  # fmt: skip
