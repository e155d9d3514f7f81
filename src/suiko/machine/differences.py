"""What sets a function apart from its twin, which has the same opcodes."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from suiko.machine.function import Function
from suiko.machine.isa import NUMBER, signed
from suiko.machine.listing import describe
from suiko.machine.summary import instructions, symbol_name

_REAL = re.compile(r"-?\d[\d.e+-]*f")
# A smaller number has no exponent, and so is not the bits of a float.
_LEAST_REAL = 1 << 23
# How far apart the instructions that build one constant may lie.
_REACH = 6


class Differences(NamedTuple):
    """Each is the twin's, and then the function's."""

    names: dict[str, str]
    numbers: set[tuple[int, int]]
    reals: set[tuple[float, float]]
    strings: dict[str, str]
    # Where one of the twin's names stands for several: the one in `names`, and another.
    rivals: set[tuple[str, str]]


def _numbers(function: Function) -> Iterator[tuple[str, list[int]]]:
    for row, operand in instructions(function):
        assert row.opcode
        text = "" if row.reference or row.label is not None else function.isa.stack_operand.sub("", row.opcode.operands)
        literal = [signed(operand.bits)] if operand is not row and not operand.reference else []
        yield row.opcode.mnemonic, literal + [int(number, 0) for number in NUMBER.findall(text)]


def constants(function: Function) -> list[list[int]]:
    """For each instruction, its own numbers, and those that it may build with the ones before it."""
    rows, found = list(_numbers(function)), []
    for at, (mnemonic, own) in enumerate(rows):
        built = [number << 16 for number in own if mnemonic in ("lui", "lis")]
        for earlier, parts in rows[max(0, at - _REACH) : at]:
            if len(own) == len(parts) == 1 and earlier == "movs" and mnemonic == "lsls":
                built.append(parts[0] << (own[0] & 31))
            elif len(own) == len(parts) == 1 and earlier in ("lui", "lis") and mnemonic in ("ori", "addiu", "addi"):
                built.append((parts[0] << 16) + own[0])
        found.append(own + built)
    return found


def _as_real(bits: int) -> float:
    return float(struct.unpack(">f", struct.pack(">I", bits & 0xFFFFFFFF))[0])


def _add_names(found: Differences, old: str, new: str) -> None:
    first = found.names.setdefault(old, new)
    if first != new:
        found.rivals.add((first, new))


def _add_literals(found: Differences, old: str, new: str) -> None:
    """As a listing shows them."""
    if old.startswith('"') and new.startswith('"'):
        found.strings[old] = new
    elif _REAL.fullmatch(old) and _REAL.fullmatch(new) and old != new:
        found.reals.add((float(old.removesuffix("f")), float(new.removesuffix("f"))))


def differences(twin: Function, function: Function) -> Differences:
    found = Differences({twin.name: function.name}, set(), set(), {}, set())
    for theirs, ours in zip(constants(twin), constants(function), strict=False):
        found.numbers.update(pair for pair in zip(theirs, ours, strict=False) if pair[0] != pair[1])
    for pair in found.numbers:
        if max(map(abs, pair)) >= _LEAST_REAL:
            found.reals.add((_as_real(pair[0]), _as_real(pair[1])))
    for (_, their_row), (_, our_row) in zip(instructions(twin), instructions(function), strict=False):
        if their_row.reference and our_row.reference:
            old, new = symbol_name(twin, their_row), symbol_name(function, our_row)
            if old and new:
                _add_names(found, old, new)
                found.numbers.add((their_row.reference.addend, our_row.reference.addend))
            else:
                _add_literals(found, describe(twin, their_row.reference), describe(function, our_row.reference))
    return found._replace(
        names={old: new for old, new in found.names.items() if old != new},
        numbers={pair for pair in found.numbers if pair[0] != pair[1]},
    )
