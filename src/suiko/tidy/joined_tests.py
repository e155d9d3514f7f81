"""Takes apart a test of neighbouring members, which GCC makes with one wide load.

*(u16 *)&p->x == 0x603        ->        p->x == 3 && p->y == 6
*(s32 *)&p->x & 0xFFFF00      ->        p->y != 0 || p->z != 0
"""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.semantics import literal_value
from suiko.c.tree import Expr, Node
from suiko.c.types import Array, Int, Pointer, Struct, decayed
from suiko.search.draft import Draft, Edit


def separate_tests(draft: Draft, node: Node) -> Iterator[Edit]:
    match node:
        case tree.Binary("==" | "!=" as relation, tested, right) if (number := literal_value(right)) is not None:
            pass
        case tree.Binary("&") if _is_a_condition(draft, node):
            relation, tested, number = "!=", node, 0
        case _:
            return
    mask = -1
    if isinstance(tested, tree.Binary) and tested.op == "&" and (written := literal_value(tested.right)) is not None:
        tested, mask = tested.left, written
    tests = [
        tree.Binary(relation, member, build.integer(value))
        for member, value in _compared_members(draft, tested, mask, number)
    ]
    for ordered in (tests, tests[::-1]) if len(tests) > 1 else ():
        whole: Expr = ordered[0]
        for test in ordered[1:]:
            whole = tree.Binary("&&" if relation == "==" else "||", whole, test)
        yield Edit({node: whole})


def _is_a_condition(draft: Draft, node: Node) -> bool:
    parent = draft.parent[node]
    if isinstance(parent, tree.If | tree.Loop):
        return parent.condition is node
    return isinstance(parent, tree.Binary | tree.Unary) and parent.op in ("&&", "||", "!")


def _compared_members(draft: Draft, wide: Expr, mask: int, number: int) -> Iterator[tuple[Expr, int]]:
    """Each that the mask keeps, with its part of the number. The judge refuses a mask that cuts through one."""
    match wide:
        case tree.Unary("*", tree.Cast(Pointer(Int(size=size)), tree.Unary("&", first))):
            pass
        case _:
            return
    for member, offset, ctype in _from_there_on(draft, first):
        if offset + ctype.size > size:
            break
        shift = 8 * (size - offset - ctype.size if draft.scope.model.big_endian else offset)
        all_bits = (1 << 8 * ctype.size) - 1
        if mask >> shift & all_bits:
            value = number >> shift & all_bits
            yield member, value - all_bits - 1 if ctype.signed and value > all_bits // 2 else value


def _from_there_on(draft: Draft, first: Expr) -> Iterator[tuple[Expr, int, Int]]:
    """The integers that are it and follow it, each with its distance from it."""
    if isinstance(first, tree.Index) and (start := literal_value(first.index)) is not None:
        array = draft.typer(first.base)
        if isinstance(array, Array) and isinstance(array.of, Int):
            for index in range(start, array.count or 0):
                yield tree.Index(first.base, build.integer(index)), (index - start) * array.of.size, array.of
    elif isinstance(first, tree.Field):
        owner = decayed(draft.typer(first.base))
        struct = owner.to if isinstance(owner, Pointer) else owner
        members = draft.scope.members(struct) if isinstance(struct, Struct) else ()
        own = next((member.offset for member in members if member.name == first.name), None)
        for member in members if own is not None else ():
            if own is not None and member.offset >= own and isinstance(member.type, Int) and member.width is None:
                yield tree.altered(first, name=member.name), member.offset - own, member.type
