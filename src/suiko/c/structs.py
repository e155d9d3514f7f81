"""Invents a struct that has certain members at certain offsets.

s16 at 6, s32 at 12        struct Unk1_f { u8 pad0[6]; s16 unk6; u8 pad8[4]; s32 unkC; };
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from suiko.c import tree
from suiko.c.scope import Scope
from suiko.c.types import Array, Member, Type

MAX_BYTES = 1 << 24


# How the tag of a struct starts that several functions share.
SHARED_TAG = "Unk_"


class BitField(NamedTuple):
    # From the start of its unit of storage, in memory order.
    first_bit: int
    width: int
    is_signed: bool


class Wanted(NamedTuple):
    """A member; or, if it has bit-fields, the unit of storage that they share."""

    offset: int
    type: Type
    bit_fields: tuple[BitField, ...] = ()


def tags(function: str) -> Iterator[str]:
    """They have the function's name in them, so that two matches can go in one file."""
    return (f"Unk{number}_{function}" for number in count(1))


def member_name(offset: int) -> str:
    return f"unk{offset:X}"


def members(scope: Scope, wanted: Sequence[Wanted], size: int = 0) -> tuple[Member, ...]:
    """With padding between them, and up to the size if it is known. Of two that overlap, the first is kept."""
    found: list[Member] = []
    cursor = 0
    for item, end in sorted(_fitting(scope, wanted, size or MAX_BYTES), key=lambda placed: placed[0].offset):
        found += _padding(scope, cursor, item.offset)
        if item.bit_fields:
            found += _bit_fields(scope, item)
        else:
            found.append(Member(member_name(item.offset), item.type))
        cursor = end
    # C has no empty struct.
    return (*found, *_padding(scope, cursor, max(size, 1)))


def definition(tag: str, listed: Sequence[Member]) -> tree.StructDefinition:
    declared = tuple(tree.Declare(member.name, member.type, width=member.width) for member in listed)
    return tree.StructDefinition(tag, declared)


def _fitting(scope: Scope, wanted: Sequence[Wanted], limit: int) -> list[tuple[Wanted, int]]:
    """Those that can be members, each with its end."""
    placed: list[tuple[Wanted, int]] = []
    for item in wanted:
        end = item.offset + (scope.size_of(item.type) or 0)
        if not 0 <= item.offset < end <= limit or item.offset % scope.align_of(item.type):
            continue
        if all(end <= other.offset or other_end <= item.offset for other, other_end in placed):
            placed.append((item, end))
    return placed


def _padding(scope: Scope, start: int, end: int) -> list[Member]:
    if end <= start:
        return []
    return [Member(f"pad{start:X}", Array(scope.integer(1, False), end - start))]


def _bit_fields(scope: Scope, unit: Wanted) -> list[Member]:
    size = scope.size_of(unit.type) or 1
    found: list[Member] = []
    cursor = 0

    def pad_to(bit: int) -> None:
        if bit > cursor:
            found.append(Member(f"pad{unit.offset:X}_{cursor}", unit.type, width=bit - cursor))

    for first_bit, width, is_signed in unit.bit_fields:
        if first_bit >= cursor:
            pad_to(first_bit)
            found.append(Member(f"{member_name(unit.offset)}_{first_bit}", scope.integer(size, is_signed), width=width))
            cursor = first_bit + width
    pad_to(8 * size)
    return found
