"""Leaves out the declarations before a function that it does not need."""

from collections.abc import Sequence

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tokens import IDENTIFIER


def names_in(node: tree.Node) -> set[str]:
    return set(IDENTIFIER.findall(text(node)))


def needed_by(names: set[str], offered: Sequence[tree.Stmt]) -> tree.Block:
    """Those that declare the names, and those that these need in their turn."""
    kept: set[tree.Stmt] = set()
    while fresh := [item for item in offered if item not in kept and _is_needed(item, names)]:
        kept.update(fresh)
        names = names.union(*map(names_in, fresh))
    return tree.Block(tuple(item for item in offered if item in kept))


def _is_needed(item: tree.Stmt, names: set[str]) -> bool:
    if isinstance(item, tree.StructDefinition):
        return item.tag in names
    if isinstance(item, tree.Declare):
        return item.name in names
    # A pragma declares nothing, and always stays.
    return not (isinstance(item, tree.Verbatim) and item.names and names.isdisjoint(item.names))
