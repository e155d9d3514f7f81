"""Removes what structuring leaves behind, and gives loops their usual form."""

from suiko.c import build, tree
from suiko.c.increments import with_increments
from suiko.c.loops import top_tested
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
        return _with_loops(with_increments(node, typer), typer) if isinstance(node, Block) else node

    body = _without_last_return(tree.transform(body, unlabelled))
    return list(tree.transform(body, shaped).items)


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
