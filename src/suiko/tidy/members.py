"""Offset casts become members: of the project's struct if it has one there, or else of a new one.

*(s16 *)((u8 *)actor + 6)    ->    actor->at[1]

*(s16 *)((u8 *)p + 2)        ->    struct Unk1_f { u8 pad0[2]; s16 unk2; };    p->unk2
"""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import build, structs, tree
from suiko.c.blemishes import offset_cast
from suiko.c.member_paths import Part, Path, Paths, Subscript, followed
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
    for path in Paths(draft.scope).around(pointer.to, Part(access.offset, ())):
        if path.steps[0] == Subscript(0) and _is_just(draft.scope, path, access.type):
            return followed(access.base, path)
    return None


def _is_just(scope: Scope, path: Path, wanted: Type) -> bool:
    """Whether the path leads to an object that an access of that type takes whole. Its sign may differ."""
    if not path.is_exact or isinstance(path.type, Array):
        return False
    if isinstance(path.type, Struct):
        return path.type == wanted
    is_same_kind = isinstance(path.type, Float) == isinstance(wanted, Float)
    return is_same_kind and scope.size_of(path.type) == scope.size_of(wanted)


def _with_a_new_struct(draft: Draft, base: str, accesses: list[_Access]) -> Iterator[Unit]:
    """As the type of the variable that is their base, if it is one; and by a cast at each access."""
    tag = next(tag for tag in structs.tags(draft.function.name) if not draft.scope.record(tag))
    types = {access.offset: access.type for access in accesses}
    members = structs.members(draft.scope, [structs.Wanted(offset, types[offset]) for offset in sorted(types)])
    pointer = Pointer(Struct(tag))
    names = {member.name for member in members}
    covered = [access for access in accesses if structs.member_name(access.offset) in names]

    def edited(retyped: Declare | None) -> Unit:
        changes: dict[Node, Node] = {retyped: tree.altered(retyped, type=pointer)} if retyped else {}
        for access in covered:
            owner = access.base if retyped else tree.Cast(pointer, access.base)
            changes |= _in_place_of(draft, access, tree.Field(owner, structs.member_name(access.offset), True))
        unit = draft.apply([Edit(changes)])
        return Unit(build.block(structs.definition(tag, members), *unit.preamble.items), unit.function)

    if base in draft.locals:
        yield edited(draft.locals[base])
    yield edited(None)
