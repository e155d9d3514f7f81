"""Finds where new code uses what the project's header still has as padding, and names a member there.

u8 filler88[8];                                ((Unk1_f *)&gStage)->unk88 = task;       gStage.filler88[4] = 1;

struct Task *unk88; u8 unk8C; u8 filler8D[3];  gStage.unk88 = task;                     gStage.unk8C = 1;
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from suiko.c import structs
from suiko.c.context import Context
from suiko.c.parser import Parser
from suiko.c.scope import Scope
from suiko.c.tokens import strip_comments
from suiko.c.types import VOID, Array, Float, Int, Member, Pointer, Struct, Type, is_nameable
from suiko.errors import ParseError
from suiko.stages.integrate.writing import preamble
from suiko.stages.integrate.writing.style import Style, member_text

_PADDING_NAME = re.compile(r"_*(?:pad|fill|unused|reserved)\w*", re.I)
_THROUGH_A_CAST = re.compile(r"\(\((?P<view>(?:struct )?\w+) \*\)&(?P<owner>\w+)\)->(?P<member>\w+)")
_AS_A_BYTE = re.compile(r"(?<![\w.>&])(?P<owner>\w+)\.(?P<member>\w+)\[(?P<index>0|[1-9]\d*|0x[0-9A-Fa-f]+)\]")
_OFFSET_COMMENT = re.compile(r"(/\* ?(?:0x)?)([0-9A-Fa-f]{2,})( ?\*/\s*)")


class Padding(NamedTuple):
    struct: Struct
    member: Member


class Use(NamedTuple):
    """Of a global's padding."""

    start: int
    end: int
    owner: str
    padding: Padding
    wanted: Member

    @property
    def text(self) -> str:
        return f"{self.owner}.{self.wanted.name}"


def uses_of_padding(text: str, context: Context) -> Iterator[Use]:
    scope = _with_types_of(text, context)
    for match in (*_THROUGH_A_CAST.finditer(text), *_AS_A_BYTE.finditer(text)):
        entity = context.lookup(match["owner"])
        if not entity or entity.kind != "object" or not isinstance(entity.type, Struct) or entity.type.is_union:
            continue
        found = _viewed(match, scope) if "view" in match.groupdict() else _byte(match, entity.type, context)
        if found and (padding := _padding_around(entity.type, found, context)):
            yield Use(match.start(), match.end(), match["owner"], padding, found)


def _with_types_of(text: str, context: Context) -> Scope:
    scope = context.child()
    for item in preamble.items(text):
        with suppress(ParseError):
            if item.kind == "type":
                Parser(strip_comments(item.text), scope).declaration()
    return scope


def _viewed(match: re.Match[str], scope: Scope) -> Member | None:
    with suppress(ParseError):
        view = Parser(match["view"], scope).type_name()
        for member in scope.members(view) if isinstance(view, Struct) else ():
            if member.name == match["member"] and member.width is None and (ctype := _for_any_header(member.type)):
                return Member(structs.member_name(member.offset), ctype, member.offset)
    return None


def _for_any_header(ctype: Type) -> Type | None:
    """A header may lack a struct's typedef, but can always point at its tag."""
    if isinstance(ctype, Pointer) and isinstance(ctype.to, Struct):
        by_tag = Struct(ctype.to.tag, ctype.to.is_union)
        return Pointer(by_tag if is_nameable(by_tag) else VOID)
    if isinstance(ctype, Array):
        return ctype if ctype.count and isinstance(ctype.of, Int) else None
    inner = ctype.to if isinstance(ctype, Pointer) else ctype
    return ctype if isinstance(inner, Int | Float) or inner == VOID else None


def _byte(match: re.Match[str], struct: Struct, context: Context) -> Member | None:
    for member in context.members(struct):
        if member.name == match["member"] and isinstance(member.type, Array) and _is_padding(member):
            offset = member.offset + int(match["index"], 0)
            return Member(structs.member_name(offset), member.type.of, offset)
    return None


def _is_padding(member: Member) -> bool:
    is_bytes = isinstance(member.type, Array) and isinstance(member.type.of, Int) and member.type.of.size == 1
    return is_bytes and bool(_PADDING_NAME.fullmatch(member.name))


def _padding_around(struct: Struct, wanted: Member, context: Context) -> Padding | None:
    """None unless the member fits in it, and would move nothing."""
    record, alignment = context.record(struct.tag), context.align_of(wanted.type)
    if not record or wanted.offset % alignment or alignment > record.align:
        return None
    if any(member.name == wanted.name for member in record.members):
        return None
    for member in filter(_is_padding, record.members):
        if member.offset <= wanted.offset and _end(wanted, context) <= _end(member, context):
            return Padding(struct, member)
    return None


def _end(member: Member, context: Context) -> int:
    return member.offset + (context.size_of(member.type) or 0)


def without_overlaps(wanted: Sequence[Member], context: Context) -> list[Member]:
    """By their offsets. Of two that overlap, the first is kept."""
    kept: list[Member] = []
    for member in wanted:
        if all(_end(member, context) <= other.offset or _end(other, context) <= member.offset for other in kept):
            kept.append(member)
    return sorted(kept, key=lambda member: member.offset)


def lines_in_place_of(line: str, padding: Member, wanted: Sequence[Member], context: Context, style: Style) -> str:
    """Empty unless the line is that padding's alone, and its length is a plain number, the same in every version."""
    indentation, comment = line[: len(line) - len(line.lstrip())], _OFFSET_COMMENT.match(line.lstrip())
    declaration = line.lstrip()[comment.end() if comment else 0 :]
    found = re.fullmatch(rf"[\w ]+ {padding.name}\[(?:0x[0-9A-Fa-f]+|[-+\d ])+\];(\s*(?://.*)?)", declaration)
    if not found:
        return ""
    lines: list[str] = []
    for member in _with_the_rest(padding, wanted, context, style):
        offset = f"{comment[1]}{member.offset:0{len(comment[2])}X}{comment[3]}" if comment else ""
        # The user's remark stays on the first line.
        lines.append(f"{indentation}{offset}{member_text(member)}{'' if lines else found[1].rstrip()}\n")
    return "".join(lines)


def _with_the_rest(padding: Member, wanted: Sequence[Member], context: Context, style: Style) -> Iterator[Member]:
    assert isinstance(padding.type, Array)
    cursor = padding.offset
    for member in (*wanted, None):
        start = member.offset if member else _end(padding, context)
        if cursor < start:
            name = padding.name if cursor == padding.offset else f"{style.padding_prefix}{cursor:X}"
            yield Member(name, replace(padding.type, count=start - cursor), cursor)
        if member:
            yield member
            cursor = _end(member, context)
