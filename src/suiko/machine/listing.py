"""A function as text, with real symbol names and labels."""

import re
import struct

from suiko.machine import objects
from suiko.machine.data import Datum, datum_at
from suiko.machine.function import Function, Row
from suiko.machine.isa import PLACE, Flow, thumb
from suiko.machine.references import Reference, has_own_name, named

_LAST_NUMBER = re.compile(r"#?-?\b(?:0x[0-9a-fA-F]+|\d+)\b(?=\(\S+\)$|[^0-9]*$|, r\d+$)")
_TABLE_ADDRESSES = ("word", "lo", "lo12", "address", "from got")
_LITERAL_NAMES = (".L", "$L", "@", "$SG", "??_C@", "__real@")
_TEXT = re.compile(rb"[\t\n\x20-\x7e]{2,}(?=\0)")
_MAX_ZEROS = 1 << 12
_DATA_DIRECTIVES = {1: ".byte", 2: ".short", 4: ".word", 8: ".8byte"}
_INSTRUCTION_DIRECTIVES = {"thumb": ".inst.n", "arm": ".inst"}
_COMMENT_MARKS = {"thumb": "@", "arm": "@", "superh": "!"}


def label_name(offset: int) -> str:
    return f".L{offset:x}"


def _with_addend(name: str, addend: int) -> str:
    return f"{name}{addend:+#x}" if addend else name


def _preview(function: Function, datum: Datum) -> str:
    """Anonymous data has no name to show, so show its content."""
    length = datum.length
    data = datum.read(0, min(max(length + 1, 4), datum.end - datum.offset)) or b""
    if pointers := datum.pointers(0, length):
        return "{" + ", ".join(describe(function, pointer, content=False) for pointer in pointers.values()) + "}"
    if (text := _TEXT.match(data)) and text.end() == length:
        return '"' + text[0].decode().encode("unicode_escape").decode() + '"'
    if length <= 4 <= len(data):
        return f"{struct.unpack('>f' if datum.file.byte_order == 'big' else '<f', data[:4])[0]:.9g}f"
    return "{" + data[:16].hex() + ("...}" if length > 16 else "}")


def describe(function: Function, reference: Reference, content: bool = True) -> str:
    if (label := function.label_of(reference)) is not None:
        return label_name(label)
    symbol, addend = named(function.file, reference.symbol, reference.addend)
    if content and symbol.is_defined and (symbol.kind == objects.SECTION or symbol.name.startswith(_LITERAL_NAMES)):
        datum = datum_at(function.file, symbol, addend)
        if datum.is_constant and not datum.is_code and datum.start <= datum.offset < datum.end:
            return _preview(function, datum)
    return _with_addend(symbol.name, addend)


def row_text(function: Function, row: Row, place: str | None = None) -> str:
    """`place` overrides how the row's reference is named."""
    if row.reference:
        spelling = function.isa.spellings.get(row.reference.field.kind, "{}")
        place = spelling.format(place or describe(function, row.reference))
    elif row.label is not None:
        place = function.name if row.label < 2 and not is_branch(row) else label_name(row.label)
    if row.opcode is None:
        return f"{_directive(function, row.size)} {place or format(row.bits, f'#0{2 + 2 * row.size}x')}"
    operands = row.opcode.operands
    if PLACE in operands:
        for name in (place, row.second and describe(function, row.second, content=False)):
            operands = operands.replace(PLACE, name or "?", 1)
        # In Intel's syntax a bare name is what is stored there.
        operands = re.sub(r"(^|, )(?=[A-Za-z_.$?])(?!\w+ ptr|(?:e..|[a-d][xlh])(?:,|$))", r"\1offset ", operands)
    elif place:
        operands, count = _LAST_NUMBER.subn(lambda _: place, operands, 1)
        if not count:
            operands = f"{operands[:-1]}, {place}]" if operands.endswith("]") else f"{operands} <{place}>"
    return f"{row.opcode.mnemonic} {operands}".strip()


def _directive(function: Function, size: int) -> str:
    """Where instructions are short, so is an assembler's word."""
    return ".long" if size == 4 and function.isa.name in ("superh", "x86") else _DATA_DIRECTIVES[size]


def is_branch(row: Row) -> bool:
    return row.opcode is not None and row.opcode.flow in (Flow.BRANCH, Flow.JUMP)


def shown_text(function: Function, row: Row) -> str:
    """As `row_text`, but a pool load shows what it loads."""
    if row.opcode and row.opcode.literal_size and (literal := function.by_offset.get(row.label or -1)):
        return row_text(function, row._replace(label=None), "=" + row_text(function, literal).partition(" ")[2])
    return row_text(function, row)


def labelled_offsets(function: Function) -> set[int]:
    offsets = {function.isa.aligned(row.label) for row in function.rows if row.label is not None}
    offsets.update(*function.cases.values())
    for row in function.rows:
        if row.reference and row.reference.symbol.is_defined and row.reference.field.kind in _TABLE_ADDRESSES:
            datum = datum_at(function.file, row.reference.symbol, row.reference.addend)
            labels = map(function.label_of, datum.pointers(0, datum.end - datum.offset).values())
            offsets.update(label for label in labels if label is not None)
    return offsets


def assembly(function: Function, exact: bool = False, annotated: bool = False) -> str:
    """The function and its anonymous constants as GNU assembly.

    With `exact`, instructions that name no place are spelled as numbers, so that no assembler can re-encode them.
    If `annotated`, a comment says what each pool load loads.
    """
    labels = labelled_offsets(function)
    constants: dict[str, Datum] = {}
    lines = [".text", _head(function)]
    for row in function.rows:
        if row.offset in labels:
            lines.append(label_name(row.offset) + ":")
        place = _assemblers_name(function, row.reference, constants) if row.reference else None
        lines.append("    " + _statement(function, row, place, exact))
        if annotated:
            lines[-1] += _annotation(function, row)
    # In the target's order, which is a part of the verdict.
    for name, datum in sorted(constants.items(), key=lambda item: (item[1].section, item[1].offset)):
        lines += [".section .rodata", ".balign 4", f"dlabel {name}", *_data_lines(function, datum)]
    return "\n".join(lines) + "\n"


def _head(function: Function) -> str:
    name, isa = function.name, function.isa.name
    if isa == "thumb" and function.symbol.offset % 4:
        return f".short 0\nnon_word_aligned_thumb_func_start {name}\n{name}:"
    if isa in ("thumb", "arm"):
        return f"{isa}_func_start {name}\n{name}:"
    return f"glabel {name}"


def _assemblers_name(function: Function, reference: Reference, constants: dict[str, Datum]) -> str:
    """A place that has no name gets one. If it holds a constant, that is added to `constants`."""
    symbol, addend = named(function.file, reference.symbol, reference.addend)
    if not symbol.is_defined or has_own_name(symbol):
        return _with_addend(symbol.name, addend)
    datum = datum_at(function.file, symbol, addend)
    prefix = "jtbl" if datum.pointers(0, 4) else "D"
    name = f"{prefix}_{datum.section}_{datum.offset & 0xFFFFFF:x}"
    if datum.is_constant and not datum.is_code:
        constants[name] = datum
    return name


def _statement(function: Function, row: Row, place: str | None, exact: bool) -> str:
    if exact and row.opcode and not row.reference and row.label is None:
        return f"{_INSTRUCTION_DIRECTIVES.get(function.isa.name, '.4byte')} {row.bits:#x}"
    if function.isa.name == "thumb" and row.opcode and thumb.has_shorter_spelling(row.bits):
        return f".inst.n {row.bits:#x} @ {row_text(function, row)}"
    return row_text(function, row, place)


def _annotation(function: Function, row: Row) -> str:
    """A comment that says what a pool load loads."""
    if row.opcode and row.opcode.literal_size and (loaded := re.search(r"=[^,]*", shown_text(function, row))):
        return f" {_COMMENT_MARKS.get(function.isa.name, '//')} {loaded[0]}"
    return ""


def _data_lines(function: Function, datum: Datum) -> list[str]:
    # A string needs its terminator, and a table the zeros at its end.
    size = min(datum.length + 4 & ~3, datum.end - datum.offset + 3 & ~3)
    size = max(size, min(datum.least_length(may_be_assembly=True), _MAX_ZEROS) + 3 & ~3)
    data, pointers = (datum.read(0, datum.length) or b"").ljust(size, b"\0"), datum.pointers(0, datum.length)
    if pointers:
        return [
            f"    {_directive(function, pointer.field.size)} {describe(function, pointer, content=False)}"
            for pointer in pointers.values()
        ]
    words = (int.from_bytes(data[at : at + 4], datum.file.byte_order) for at in range(0, size, 4))
    return [f"    {_directive(function, 4)} {word:#010x}" for word in words]
