"""Gives a name to a parameter that is cast wherever it is used."""

from functools import partial

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Declare
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Local, Writing


def alias_parameters(writing: Writing) -> None:
    """A parameter that is always cast to reach its members was cast once, into a variable."""
    body = list(writing.body.items)
    casts: dict[str, tree.Cast] = {}
    fixed = {
        text(writing.variables[v])
        for v in writing.state.interface.parameters.values()
        if v in writing.variables and writing.flow.definition(v)
    }
    for node in tree.walk(tree.Block(tuple(body))):
        if isinstance(node, tree.Field) and isinstance(node.base, tree.Cast) and text(node.base.operand) in fixed:
            casts.setdefault(text(node.base), node.base)
    for spelled, cast in casts.items():
        if writing.picks.whether("alias", WHOLE_FUNCTION, True):
            alias = tree.Name(writing.new_name("self", cast.type))
            writing.locals.insert(0, Local(Declare(alias.name, cast.type), None))
            change = partial(_aliased, spelled, alias)
            body = [tree.Evaluate(tree.Assign("", alias, cast)), *(tree.transform(item, change) for item in body)]
    writing.body = tree.Block(tuple(body))


def _aliased(spelled: str, alias: tree.Name, node: tree.Node) -> tree.Node:
    return alias if isinstance(node, tree.Cast) and text(node) == spelled else node
