"""Finds `x++` where its two halves stand as statements."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import Typer
from suiko.c.tree import Block
from suiko.c.types import Int


def with_increments(block: Block, typer: Typer) -> Block:
    """`t = x; x = t + 1;` is `t = x++;`, and so is `t = x; *t = y; x++;`"""
    items = list(block.items)
    for index, item in enumerate(items):
        copy = item.value if isinstance(item, tree.Evaluate) else None
        if (
            not isinstance(copy, tree.Assign)
            or copy.op
            or not isinstance(copy.target, tree.Name)
            or tree.has_effects(copy.value)
        ):
            continue
        name, place, is_local = copy.target.name, text(copy.value), isinstance(copy.value, tree.Name)
        own, kept = typer(copy.value), typer(copy.target)
        holds = own == kept or (isinstance(own, Int) and isinstance(kept, Int) and own.size < kept.size)
        for later in items[index + 1 : index + 2 + 3 * is_local] if holds else ():
            update = build.as_assignment(later)
            if (
                update
                and text(update[0]) == place
                and text(update[1]) in (f"{name} + 1", f"{name} - 1", f"{place} + 1", f"{place} - 1")
            ):
                step = tree.Postfix(text(update[1])[-3] * 2, copy.value)
                items[index] = tree.Evaluate(tree.Assign("", copy.target, step), origin=item.origin + later.origin)
                passed = slice(index + 1, items.index(later))
                items[passed] = [build.substituted(other, place, copy.target) for other in items[passed]]
                items.remove(later)
                break
            is_store = update and not isinstance(update[0], tree.Name) and not tree.has_effects(update[0])
            is_read = is_store and update and own == kept and not tree.has_effects(update[1])
            if not update or (tree.mentions(later, place) and not is_read) or text(update[0]) == name:
                break
    return Block(tuple(items))
