"""Offset casts become members: of the project's struct if it has one there, or else of a new one.

*(s16 *)((u8 *)actor + 6)    ->    actor->at[1]

*(s16 *)((u8 *)p + 2)        ->    struct Unk1_f { u8 pad0[2]; s16 unk2; };    p->unk2
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.blemishes import offset_cast
from suiko.c.member_paths import Path, Subscript, paths
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.tree import Declare, Expr, Node, Unit
from suiko.c.types import Array, Float, Pointer, Struct, Type, decayed
from suiko.search.draft import Draft, Edit


class _Access(NamedTuple):
    cast: Node
    base: Expr
    offset: int
    type: Type


def with_members(draft: Draft) -> Iterator[Unit]:
    unknown: dict[str, list[_Access]] = {}
    for access in _accesses(draft):
        if member := _known_member(draft, access):
            yield draft.apply([Edit(_in_place_of(draft, access, member))])
        else:
            unknown.setdefault(text(access.base), []).append(access)
    for base, accesses in unknown.items():
        yield from _with_a_new_struct(draft, base, accesses)


def _accesses(draft: Draft) -> Iterator[_Access]:
    for node in draft.nodes:
        found = offset_cast(node, draft.typer)
        if found and found.offset is not None and found.offset >= 0:
            yield _Access(node, found.base, found.offset, found.to)


def _in_place_of(draft: Draft, access: _Access, member: Expr) -> dict[Node, Node]:
    parent = draft.parent[access.cast]
    if isinstance(parent, tree.Unary) and parent.op == "*":
        return {parent: member}
    return {access.cast: build.address_of(member)}


def _known_member(draft: Draft, access: _Access) -> Expr | None:
    pointer = decayed(draft.typer(access.base))
    if not isinstance(pointer, Pointer) or not isinstance(pointer.to, Struct):
        return None
    for path in paths(draft.scope, pointer.to, access.offset, ()):
        first, *steps = path.steps
        if first == Subscript(0) and _is_just(draft.scope, path, access.type):
            member = build.dereference(access.base)
            for step in steps:
                if isinstance(step, Subscript):
                    member = tree.Index(member, build.integer(step.constant))
                else:
                    member = build.member(member, step)
            return member
    return None


def _is_just(scope: Scope, path: Path, wanted: Type) -> bool:
    """Whether the path leads to an object that an access of that type takes whole. Its sign may differ."""
    if path.rest or path.bit_field or isinstance(path.type, Array):
        return False
    if isinstance(path.type, Struct):
        return path.type == wanted
    is_same_kind = isinstance(path.type, Float) == isinstance(wanted, Float)
    return is_same_kind and scope.size_of(path.type) == scope.size_of(wanted)


def _with_a_new_struct(draft: Draft, base: str, accesses: list[_Access]) -> Iterator[Unit]:
    """As the type of the variable that is their base, if it is one; and by a cast at each access."""
    tags = (f"Unk{number}_{draft.function.name}" for number in count(1))
    tag = next(tag for tag in tags if not draft.scope.record(tag))
    pointer, members = Pointer(Struct(tag)), _members_for(draft.scope, accesses)
    names = {member.name for member in members}
    covered = [access for access in accesses if _name_at(access.offset) in names]

    def edited(retyped: Declare | None) -> Unit:
        changes: dict[Node, Node] = {retyped: tree.altered(retyped, type=pointer)} if retyped else {}
        for access in covered:
            owner = access.base if retyped else tree.Cast(pointer, access.base)
            changes |= _in_place_of(draft, access, tree.Field(owner, _name_at(access.offset), True))
        unit = draft.apply([Edit(changes)])
        return Unit(build.block(tree.StructDefinition(tag, tuple(members)), *unit.preamble.items), unit.function)

    if base in draft.locals:
        yield edited(draft.locals[base])
    yield edited(None)


def _name_at(offset: int) -> str:
    return f"unk{offset:X}"


def _members_for(scope: Scope, accesses: list[_Access]) -> list[Declare]:
    """With padding between them. An access that overlaps the one before gets none."""
    types = {access.offset: access.type for access in accesses}
    members: list[Declare] = []
    end = 0
    for offset in sorted(types):
        size = scope.size_of(types[offset])
        if offset < end or not size:
            continue
        if offset > end:
            members.append(Declare(f"pad{end:X}", Array(scope.integer(1, False), offset - end)))
        members.append(Declare(_name_at(offset), types[offset]))
        end = offset + size
    return members
