"""The form that the N64's display-list macros expand to. The lifter writes it, and tidying puts the macros back.

    gSPDisplayList(list++, model);        { Gfx *g = list++; g->words.w0 = 0xDE000000; g->words.w1 = model; }

In some games the block is the body of a `do`-`while (0)`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.semantics import literal_value
from suiko.c.tree import Block, Declare, Expr, Name, Node, Stmt

# One takes the pointer, and two store the words.
COMMAND_STATEMENTS = 3


class Store(NamedTuple):
    place: Expr
    value: Expr


class Command(NamedTuple):
    pointer: str
    # Where in the list it goes, such as `list++`.
    address: Expr
    # Its two words, in the order of their statements.
    stores: list[Store]


def as_store(item: Stmt) -> Store | None:
    assignment = build.as_assignment(item)
    return Store(*assignment) if assignment else None


def as_command(items: Sequence[Stmt]) -> Command | None:
    """Three statements: the first declares or assigns a pointer, and the others each store through it."""
    taking = _as_pointer(items[0]) if len(items) == COMMAND_STATEMENTS else None
    if not taking:
        return None
    pointer, address = taking
    stores = []
    for item in items[1:]:
        store = as_store(item)
        if not store or tree.mentions(store.place, pointer) != 1:
            return None
        stores.append(store)
    return Command(pointer, address, stores)


def as_expansion(node: Node) -> Command | None:
    """The command that a statement is, if it has the whole form of a macro's expansion."""
    match node:
        case tree.Loop(form="do", body=inner) | Block(items=[Block() as inner]):
            return as_expansion(inner)
        case Block(items=[Declare(), *_]):
            return as_command(node.items)
    return None


def expansion(pointer: Declare, stores: Sequence[Stmt], is_loop: bool) -> Stmt:
    """A macro is all on one line, and IDO's scheduler takes note of lines."""
    block = Block((pointer, *(tree.altered(store, shares_line=True) for store in stores)))
    return tree.Loop("do", build.integer(0), block) if is_loop else block


def terms_of(word: Expr) -> list[Expr]:
    """The parts that `|` joins."""
    if isinstance(word, tree.Binary) and word.op == "|":
        return [*terms_of(word.left), *terms_of(word.right)]
    return [word]


def fence() -> Stmt:
    """`do {} while (0)`, which is left of a debugging macro. It has no code, but IDO moves none past it."""
    return tree.Loop("do", build.integer(0), build.block())


def is_fence(node: Node) -> bool:
    return isinstance(node, tree.Loop) and not node.body.items and literal_value(node.condition) == 0


def _as_pointer(item: Stmt) -> tuple[str, Expr] | None:
    """The name that a statement sets, and its value."""
    if isinstance(item, Declare):
        return (item.name, item.initial) if item.initial else None
    store = as_store(item)
    if store and isinstance(store.place, Name):
        return store.place.name, store.value
    return None
