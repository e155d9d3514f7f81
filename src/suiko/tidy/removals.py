"""Edits that take away a cast, a trick or a goto."""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.blemishes import is_trick
from suiko.c.tree import Node, Stmt
from suiko.c.types import Pointer, Type, converts_silently, decayed, unqualified
from suiko.search.draft import Draft, Edit, Replacement

# A tail of up to this many statements is copied to each `goto` that leads to it.
_MAX_COPIED_TAIL = 3


def removals(draft: Draft, node: Node) -> Iterator[Edit]:
    if isinstance(node, tree.Cast) and _needs_no_cast(decayed(draft.typer(node.operand)), node.type):
        yield Edit({node: node.operand})
    if isinstance(node, Stmt) and node.shares_line:
        yield Edit({node: tree.altered(node, shares_line=False)})
    if is_trick(node, draft.function):
        yield Edit({node: _without_trick(draft, node)})
    if isinstance(node, tree.Label):
        yield from _without_goto(draft, node)


def _needs_no_cast(own: Type, wanted: Type) -> bool:
    """One that a compiler would only warn of the lack of is needed all the same."""
    if isinstance(own, Pointer) and isinstance(wanted, Pointer):
        return converts_silently(own.to, wanted.to)
    return not isinstance(own, Pointer) and not isinstance(wanted, Pointer)


def _without_trick(draft: Draft, node: Node) -> Replacement:
    """What is left of it.

    do { f(); } while (0);    ->    f();              volatile int a;    ->    int a;
    """
    if isinstance(node, tree.Loop):
        return node.body.items
    if isinstance(node, tree.If):
        return node.then.items
    assert isinstance(node, tree.Declare)
    return tree.altered(node, type=unqualified(node.type), suffix="") if node.name in draft.uses else ()


def _without_goto(draft: Draft, label: tree.Label) -> Iterator[Edit]:
    """A goto may say no more than `break`, `continue`, a short tail that returns, or an `if` around what it skips.

    if (a) { goto done; } f(); done: g();    ->    if (!a) { f(); } g();
    """
    jumps = [node for node in draft.nodes if isinstance(node, tree.Jump) and node.label == label.name]
    for replacement in _instead_of_a_jump(draft, label):
        yield Edit({label: (), **dict.fromkeys(jumps, replacement)})
    items, index = draft.place(label)
    for at, test in enumerate(items[:index]):
        if isinstance(test, tree.If) and not test.otherwise and list(test.then.items) == jumps:
            skipped = tree.Block(items[at + 1 : index])
            around = tree.If(build.negated(test.condition, draft.typer), skipped)
            yield Edit({draft.parent[label]: build.block(*items[:at], around, *draft.rest(label))})


def _instead_of_a_jump(draft: Draft, label: tree.Label) -> Iterator[tuple[Stmt, ...]]:
    yield from ((), (tree.Jump("break"),), (tree.Jump("continue"),))
    tail = draft.rest(label)
    if len(tail) > _MAX_COPIED_TAIL or any(isinstance(item, tree.Label) for item in tail):
        return
    if build.leaves(tail):
        yield tail
    elif draft.parent[label] is draft.function.body:
        yield (*tail, tree.Return())
