"""What maintainers refuse even in a match: offset casts, gotos, and code that only steers the compiler."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from suiko.c import tree
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Expr, Node
from suiko.c.types import Int, Pointer, Type, Void, decayed

Kind = Literal["offset cast", "goto", "trick"]
# One more kind, which `suiko.c.undefined` finds once the macros are expanded.
UNDEFINED = "undefined behaviour"


class OffsetCast(NamedTuple):
    """`(T *)((u8 *)base + offset)` and its kin. The offset is None unless it is a constant."""

    base: Expr
    offset: int | None
    to: Type


def _counts_bytes(ctype: Type) -> bool:
    ctype = decayed(ctype)
    if isinstance(ctype, Pointer):
        return isinstance(ctype.to, Void) or (isinstance(ctype.to, Int) and ctype.to.size == 1)
    return isinstance(ctype, Int)


def offset_cast(node: Node, typer: Typer) -> OffsetCast | None:
    if not isinstance(node, tree.Cast) or not isinstance(node.type, Pointer):
        return None
    total = node.operand
    if not isinstance(total, tree.Binary) or total.op not in "+-" or not _counts_bytes(typer(total)):
        return None
    base, offset = total.left, literal_value(total.right)
    # A hardware address, and an element of an array of bytes that is passed on, are what they seem.
    if typer.constant(base) is not None or (isinstance(node.type.to, Void) and not isinstance(base, tree.Cast)):
        return None
    while isinstance(base, tree.Cast):
        base = base.operand
    return OffsetCast(base, offset if offset is None or total.op == "+" else -offset, node.type.to)


def is_trick(node: Node, function: tree.Function) -> bool:
    """`do { } while (0)`, an empty or constant `if`, or a local that is pinned, unused or needlessly volatile."""
    match node:
        case tree.Loop(form="do"):
            return literal_value(node.condition) == 0
        case tree.If(otherwise=None):
            return not node.then.items or literal_value(node.condition) is not None
        case tree.Declare() if node not in function.parameters:
            is_pinned, is_padding = "asm" in node.suffix, not tree.mentions(function.body, node.name)
            # A local has reason to be volatile only if something else can reach it.
            return is_pinned or is_padding or (node.type.volatile and not _takes_address(function.body, node.name))
    return False


def _takes_address(body: Node, name: str) -> bool:
    return any(
        isinstance(node, tree.Unary) and node.op == "&" and tree.mentions(node, name) for node in tree.walk(body)
    )


def blemishes(function: tree.Function, typer: Typer) -> Iterator[tuple[Kind, Node]]:
    for node in tree.walk(function):
        if isinstance(node, tree.Jump) and node.keyword == "goto":
            yield "goto", node
        elif offset_cast(node, typer):
            yield "offset cast", node
        elif is_trick(node, function):
            yield "trick", node
