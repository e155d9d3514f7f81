"""Removes what structuring leaves behind, and gives loops their usual form."""

from suiko.c import build, tree
from suiko.c.loops import top_tested
from suiko.c.printer import text
from suiko.c.semantics import Typer
from suiko.c.tree import Block, Stmt


def polished(items: list[Stmt], typer: Typer) -> list[Stmt]:
    body = Block(tuple(items))
    wanted = {node.label for node in tree.walk(body) if isinstance(node, tree.Jump)}

    def unlabelled(node: tree.Node) -> tree.Node:
        if not isinstance(node, Block):
            return node
        return Block(tuple(item for item in node.items if not isinstance(item, tree.Label) or item.name in wanted))

    def shaped(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.If) and node.otherwise is not None:
            if not node.otherwise.items:
                return tree.altered(node, otherwise=None)
            if not node.then.items:
                return tree.If(build.negated(node.condition, typer), node.otherwise, origin=node.origin)
        return _with_loops(_with_increments(node, typer), typer) if isinstance(node, Block) else node

    body = _without_last_return(tree.transform(body, unlabelled))
    return list(tree.transform(body, shaped).items)


def _with_increments(block: Block, typer: Typer) -> Block:
    """`t = x; x = t + 1;` is `t = x++;`, and so is `t = x; *t = y; x++;`"""
    items = list(block.items)
    for index, item in enumerate(items):
        copy = item.value if isinstance(item, tree.Evaluate) else None
        if not isinstance(copy, tree.Assign) or copy.op or not isinstance(copy.target, tree.Name) or tree.has_effects(copy.value):
            continue
        name, place, is_local = copy.target.name, text(copy.value), isinstance(copy.value, tree.Name)
        for later in items[index + 1 : index + 2 + 3 * is_local] if typer(copy.target) == typer(copy.value) else ():
            update = build.as_assignment(later)
            if update and text(update[0]) == place and text(update[1]) in (f"{name} + 1", f"{name} - 1", f"{place} + 1", f"{place} - 1"):
                step = tree.Postfix(text(update[1])[-3] * 2, copy.value)
                items[index] = tree.Evaluate(tree.Assign("", copy.target, step), origin=item.origin + later.origin)
                items.remove(later)
                break
            if not update or tree.mentions(later, place) or text(update[0]) == name:
                break
    return Block(tuple(items))


def _with_loops(block: Block, typer: Typer) -> Block:
    items, index = block.items, len(block.items) - 1
    while index >= 0:
        changed = top_tested(items, index, typer)
        index -= 1 + (len(items) - len(changed) if changed else 0)
        items = changed or items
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
