"""Removes what structuring leaves behind, and gives loops their usual form."""

from collections import Counter
from collections.abc import Callable
from functools import partial, reduce

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, Typer
from suiko.c.transforms.increments import with_increments
from suiko.c.transforms.loops import top_tested
from suiko.c.transforms.unrolling import rerolled
from suiko.c.tree import Block, Stmt
from suiko.lift.picks import Picks
from suiko.lift.types.writing import Writing


def polish_statements(writing: Writing) -> None:
    """Removes what structuring leaves behind, and gives loops their usual form."""
    body, typer, picks = writing.body, writing.typer, writing.picks
    wanted = _jumps(body)

    def is_entered(part: tree.Node) -> bool:
        own = _jumps(part)
        labels = [node.name for node in tree.walk(part) if isinstance(node, tree.Label)]
        return any(own[label] < wanted[label] for label in labels) if labels else build.has_labels(part)

    def unlabelled(node: tree.Node) -> tree.Node:
        if not isinstance(node, Block):
            return node
        kept: list[Stmt] = []
        for item in node.items:
            is_unreached = isinstance(item, tree.Return) and build.leaves(kept)
            if not is_unreached and (not isinstance(item, tree.Label) or item.name in wanted):
                kept.append(item)
        return Block(tuple(kept))

    def shaped(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.If) and node.otherwise is not None:
            if not node.otherwise.items:
                return tree.altered(node, otherwise=None)
            if not node.then.items:
                return tree.If(build.negated(node.condition, typer), node.otherwise, origin=node.origin)
        if not isinstance(node, Block):
            return node
        node = _with_returned_logic(_with_logic(with_increments(node, typer), picks), typer)
        return _with_loops(node, typer, picks, is_entered)

    body = _without_last_return(tree.transform(body, unlabelled))
    body = tree.transform(body, shaped)
    if wanted.total():
        body = tree.transform(body, lambda node: _with_continue(node, wanted) if isinstance(node, tree.Loop) else node)
    writing.body = body


def _jumps(part: tree.Node) -> Counter[str]:
    return Counter(node.label for node in tree.walk(part) if isinstance(node, tree.Jump) and node.label)


def _with_continue(loop: tree.Loop, wanted: Counter[str]) -> tree.Loop:
    """A jump to the updates at the end of a `for` is `continue`."""
    items = loop.body.items
    at = max((index for index, item in enumerate(items) if isinstance(item, tree.Label)), default=None)
    if at is None or not isinstance(label := items[at], tree.Label) or not loop.step:
        return loop
    updates = [item.value for item in items[at + 1 :] if isinstance(item, tree.Evaluate) and build.as_assignment(item)]
    if len(updates) < len(items) - at - 1 or len(updates) > 2 or build.jumps_out(loop.body, "continue"):
        return loop

    def continuing(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.Jump) and node.label == label.name:
            return tree.Jump("continue")
        return node if isinstance(node, tree.Loop | tree.Expr) else tree.map_children(node, continuing)

    body = tree.map_children(Block(items[:at]), continuing)
    if _jumps(body)[label.name] or _jumps(loop)[label.name] < wanted[label.name]:
        return loop
    return tree.altered(loop, body=body, step=reduce(partial(tree.Binary, ","), [*updates, loop.step]))


def _is_test(node: tree.Expr) -> bool:
    return isinstance(node, tree.Binary) and node.op in (*COMPARISONS, "&&", "||")


def _with_logic(block: Block, picks: Picks) -> Block:
    """`x = a; if (x != 0) x = b;` is `x = a && b`, where both are tests."""
    items: list[Stmt] = []
    for item in block.items:
        first = build.as_assignment(items[-1]) if items else None
        is_bare = isinstance(item, tree.If) and not item.otherwise and len(item.then.items) == 1
        second = build.as_assignment(item.then.items[0]) if isinstance(item, tree.If) and is_bare else None
        if isinstance(item, tree.If) and first and second and _is_test(first[1]) and _is_test(second[1]):
            name = text(first[0])
            symbol = {f"{name} != 0": "&&", f"{name} == 0": "||"}.get(text(item.condition))
            is_plain = (
                isinstance(first[0], tree.Name) and text(second[0]) == name and not tree.mentions(second[1], name)
            )
            if symbol and is_plain and picks.whether("logic", min(item.origin, default=0), True):
                origin = items.pop().origin + item.origin + item.then.items[0].origin
                item = tree.Evaluate(tree.Assign("", first[0], tree.Binary(symbol, first[1], second[1])), origin=origin)
        items.append(item)
    return Block(tuple(items))


def _with_returned_logic(block: Block, typer: Typer) -> Block:
    """`if (a) return b; return a;` is `return a && b`, where both are tests."""
    match block.items:
        case [*before, tree.If(test, Block([tree.Return(second) as inner]), None) as outer, tree.Return(first) as last]:
            if first and second and _is_test(first) and _is_test(second) and not tree.has_effects(first):
                symbol = {text(first): "&&", text(build.negated(first, typer)): "||"}.get(text(test))
                if symbol:
                    origin = outer.origin + inner.origin + last.origin
                    return Block((*before, tree.Return(tree.Binary(symbol, first, second), origin=origin)))
    return block


def _with_loops(block: Block, typer: Typer, picks: Picks, is_entered: Callable[[tree.Node], bool]) -> Block:
    items, index = block.items, len(block.items) - 1
    while index >= 0:
        changed = top_tested(items, index, typer, is_entered)
        index -= 1 + (len(items) - len(changed) if changed else 0)
        items = changed or items
    for item in items:
        rolled = rerolled(items, items.index(item)) if isinstance(item, tree.Loop) and item in items else None
        items = rolled if rolled and picks.whether("unrolled", min(item.origin, default=0), True) else items
    return Block(items)


def _without_last_return(block: Block) -> Block:
    if not block.items:
        return block
    *rest, last = block.items
    if isinstance(last, tree.Return) and last.value is None:
        return _without_last_return(Block(tuple(rest)))
    if isinstance(last, tree.If):
        otherwise = last.otherwise and _without_last_return(last.otherwise)
        return Block((*rest, tree.altered(last, then=_without_last_return(last.then), otherwise=otherwise)))
    return block
