"""Removes the labels and returns that structuring leaves behind, and finds `continue`."""

from collections import Counter
from functools import partial, reduce

from suiko.c import build, tree
from suiko.c.tree import Block, Stmt
from suiko.lift.types.writing import Writing

# More than this at the end of a loop are statements of its body.
_MAX_UPDATES = 2


def gotos_in(node: Stmt) -> Counter[str]:
    """How many lead to each label."""
    return Counter(inner.label for inner in tree.statements(node) if isinstance(inner, tree.Jump) and inner.label)


def drop_idle_jumps(writing: Writing) -> None:
    """Every block was given a label, and every exit a `return`. Most of them say nothing.

    label_0: if (a) { label_1: f(); return; } label_2: return;        if (a) { f(); }
    """
    wanted = gotos_in(writing.body)

    def without_idle(node: Stmt) -> Stmt:
        if not isinstance(node, Block):
            return node
        kept: list[Stmt] = []
        for item in node.items:
            is_unreached = isinstance(item, tree.Return) and build.leaves(kept)
            is_unused = isinstance(item, tree.Label) and item.name not in wanted
            if not is_unreached and not is_unused:
                kept.append(item)
        return Block(tuple(kept))

    writing.body = _without_last_return(tree.transform_statements(writing.body, without_idle))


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


def restore_continues(writing: Writing) -> None:
    """A jump to the updates at the end of a `for` was `continue`.

    for (...; i++) { if (a) { goto next; } f(); next: p++; }        for (...; p++, i++) { if (a) { continue; } f(); }
    """
    if gotos := gotos_in(writing.body):
        writing.body = tree.transform_statements(writing.body, partial(_with_continue, gotos))


def _with_continue(gotos: Counter[str], loop: Stmt) -> Stmt:
    if not isinstance(loop, tree.Loop) or not loop.step:
        return loop
    labels = [item for item in loop.body.items if isinstance(item, tree.Label)]
    if not labels or build.jumps_out(loop.body, "continue"):
        return loop
    label, position = labels[-1], loop.body.items.index(labels[-1])
    after = loop.body.items[position + 1 :]
    updates = [item.value for item in after if isinstance(item, tree.Evaluate) and build.as_assignment(item)]
    if len(updates) < len(after) or len(updates) > _MAX_UPDATES:
        return loop

    def continuing(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.Jump) and node.label == label.name:
            return tree.Jump("continue")
        return node if isinstance(node, tree.Loop | tree.Expr) else tree.map_children(node, continuing)

    body = tree.map_children(Block(loop.body.items[:position]), continuing)
    # A jump from an inner loop, or from outside this one, still needs the label.
    if gotos_in(body)[label.name] or gotos_in(loop)[label.name] < gotos[label.name]:
        return loop
    return tree.altered(loop, body=body, step=reduce(partial(tree.Binary, ","), [*updates, loop.step]))
