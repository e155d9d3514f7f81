"""A parameter that is cast wherever it reaches a member was cast once, into a variable.

((Thing *)actor)->timer = 1;        self = (Thing *)actor;
((Thing *)actor)->kind = 2;         self->timer = 1; self->kind = 2;
"""

from suiko.c import tree
from suiko.c.printer import text
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Local, Writing


def alias_parameters(writing: Writing) -> None:
    names = _unchanging_parameters(writing) & writing.recast_names
    if not names:
        return
    casts: dict[str, tree.Cast] = {}
    for node in tree.walk(writing.body):
        if isinstance(node, tree.Field) and isinstance(node.base, tree.Cast) and text(node.base.operand) in names:
            casts.setdefault(text(node.base), node.base)
    for cast in casts.values():
        if writing.picks.whether("alias", WHOLE_FUNCTION, default=True):
            _give_name(writing, cast)


def _unchanging_parameters(writing: Writing) -> set[str]:
    named = [variable for variable in writing.state.interface.parameters.values() if variable in writing.variables]
    return {text(writing.variables[variable]) for variable in named if writing.flow.definition(variable)}


def _give_name(writing: Writing, cast: tree.Cast) -> None:
    alias, spelled = tree.Name(writing.new_name("self", cast.type)), text(cast)
    writing.locals.insert(0, Local(tree.Declare(alias.name, cast.type), None))

    def aliased(node: tree.Node) -> tree.Node:
        if spelled not in text(node):
            return node
        return alias if isinstance(node, tree.Cast) and text(node) == spelled else tree.map_children(node, aliased)

    body = tree.map_children(writing.body, aliased)
    writing.body = tree.Block((tree.Evaluate(tree.Assign("", alias, cast)), *body.items))
