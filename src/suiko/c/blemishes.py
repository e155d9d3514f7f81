"""What maintainers refuse even in a match: offset casts, gotos, code that only steers the compiler, and wrong types."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Expr, Node
from suiko.c.types import Array, Int, Pointer, Signature, Struct, Type, Void, decayed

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


def is_trick(node: Node, function: tree.Function, mentioned: Collection[str]) -> bool:
    """`do { } while (0)`, an `if` that is idle or tests twice, or a pinned, unused or needlessly volatile local.

    `mentioned` has the names that the function's body uses.
    """
    match node:
        case tree.Loop(form="do"):
            return literal_value(node.condition) == 0
        case tree.If() if repeated_test(node.condition):
            return True
        case tree.If(otherwise=None):
            return not node.then.items or literal_value(node.condition) is not None
        case tree.Declare() if node not in function.parameters:
            is_pinned, is_padding = "asm" in node.suffix, node.name not in mentioned
            # A local has reason to be volatile only if something else can reach it.
            return is_pinned or is_padding or (node.type.volatile and not _takes_address(function.body, node.name))
    return False


def repeated_test(condition: Expr) -> tree.Binary | None:
    """The `b && b` that it ends with."""
    while isinstance(condition, tree.Binary) and condition.op in ("&&", "||"):
        if text(condition.left) == text(condition.right) and not tree.has_effects(condition):
            return condition
        condition = condition.right
    return None


def _takes_address(body: Node, name: str) -> bool:
    return any(
        isinstance(node, tree.Unary) and node.op == "&" and tree.mentions(node, name) for node in tree.walk(body)
    )


def blemishes(function: tree.Function, typer: Typer) -> Iterator[tuple[Kind, Node]]:
    nodes = list(tree.walk(function))
    mentioned = {node.name for node in nodes if isinstance(node, tree.Name)}
    for node in nodes:
        if kind := blemish_of(node, function, typer, mentioned):
            yield kind, node


def blemish_of(node: Node, function: tree.Function, typer: Typer, mentioned: Collection[str]) -> Kind | None:
    if isinstance(node, tree.Jump) and node.keyword == "goto":
        return "goto"
    if offset_cast(node, typer):
        return "offset cast"
    return "trick" if is_trick(node, function, mentioned) else None


def _tag_of(ctype: Type) -> str:
    """Of the struct that it is, points at or is an array of. Empty if there is none."""
    while isinstance(ctype, Pointer | Array):
        ctype = ctype.to if isinstance(ctype, Pointer) else ctype.of
    return ctype.tag if isinstance(ctype, Struct) else ""


def structs_used(function: tree.Function, typer: Typer) -> set[str]:
    """The tags of all that its expressions and declarations have."""
    types = [typer(node) for node in tree.walk(function) if isinstance(node, Expr)]
    types += [parameter.type for parameter in function.parameters]
    return set(filter(None, map(_tag_of, types)))


def type_blemishes(
    function: tree.Function, typer: Typer, defined: Collection[str], offered: Collection[Type], shared: Collection[str]
) -> set[str]:
    """`defined` has the tags of the candidate's structs, and `shared` those that other functions have too.

    `offered` is what the whole program says that the function's pointers point at.
    """
    found = set()
    used = structs_used(function, typer)
    has_own_struct = any(tag in defined and tag not in shared for tag in used)
    if has_own_struct and any(isinstance(ctype, Struct) and ctype.tag not in used for ctype in offered):
        found.add("own struct")
    for node in tree.walk(function):
        if isinstance(node, tree.Cast) and isinstance(node.type, Pointer):
            # Between two of the project's structs it is the project's own way, as from an actor to one kind of actor.
            tags = {_tag_of(node.type), _tag_of(typer(node.operand))} - {""}
            if len(tags) == 2 and not tags.isdisjoint(defined):
                found.add("struct cast")
        elif isinstance(node, tree.Call) and _is_cast_function(node.callee, typer):
            found.add("function cast")
    return found


def _is_cast_function(callee: Expr, typer: Typer) -> bool:
    is_cast = False
    while isinstance(callee, tree.Cast | tree.Unary):
        is_cast, callee = is_cast or isinstance(callee, tree.Cast), callee.operand
    return is_cast and isinstance(callee, tree.Name) and isinstance(typer(callee), Signature)
