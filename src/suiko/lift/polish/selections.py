"""Writes `?:` where an `if` only chooses a value for the next statement.

if (a) { var = 5; } else { var = 7; } p->id = var;          p->id = a ? 5 : 7;
var = p->x; if (var < 0) { var = -var; } if (var > 8)       if ((p->x < 0 ? -p->x : p->x) > 8)
"""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Block, Expr, Stmt
from suiko.c.types import Int
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.abi import WORD


class _Selection(NamedTuple):
    name: str
    value: tree.Conditional
    # The statements that it takes the place of.
    statements: list[Stmt]


def fold_selections(writing: Writing) -> None:
    def in_block(node: Stmt) -> Stmt:
        if not isinstance(node, Block):
            return node
        items: list[Stmt] = []
        for item in node.items:
            selection = _selection_ending(items, writing)
            folded = _with_selection(item, selection, writing) if selection else None
            if selection and folded and writing.picks.whether("selection", _start_of(selection), default=True):
                del items[-len(selection.statements) :]
                item = folded
            items.append(item)
        return Block(tuple(items))

    writing.body = tree.transform_statements(writing.body, in_block)


def _start_of(selection: _Selection) -> int:
    return min(selection.statements[-1].origin, default=WHOLE_FUNCTION)


def _set_by(statement: Stmt) -> tuple[str, Expr] | None:
    match statement:
        case tree.Evaluate(value=tree.Assign(op="", target=tree.Name(name=name), value=value)):
            return name, value
        case Block(items=(only,)):
            return _set_by(only)
    return None


def _selection_ending(items: list[Stmt], writing: Writing) -> _Selection | None:
    branch = items[-1] if items else None
    if not isinstance(branch, tree.If) or not (then := _set_by(branch.then)):
        return None
    name, chosen = then
    if branch.otherwise:
        otherwise = _set_by(branch.otherwise)
        if not otherwise or otherwise[0] != name or not all(map(_is_plain, (chosen, otherwise[1]))):
            return None
        return _Selection(name, tree.Conditional(branch.condition, chosen, otherwise[1]), [branch])
    first = _set_by(items[-2]) if len(items) > 1 else None
    if not first or first[0] != name or (text(branch.condition), text(chosen)) != (f"{name} < 0", f"-{name}"):
        return None
    value, ctype = first[1], writing.typer.promoted(first[1])
    if tree.has_effects(value) or not isinstance(ctype, Int) or not ctype.signed or writing.typer(value).volatile:
        return None
    is_negative = tree.Binary("<", value, build.integer(0))
    return _Selection(name, tree.Conditional(is_negative, tree.Unary("-", value), value), items[-2:])


def _is_plain(value: Expr) -> bool:
    return isinstance(value.operand if isinstance(value, tree.Unary) and value.op == "-" else value, tree.Constant)


def _with_selection(statement: Stmt, selection: _Selection, writing: Writing) -> Stmt | None:
    """If the statement has the variable's only use, where it is sure to be evaluated, and before any other effect."""
    name, ctype = selection.name, writing.typer(tree.Name(selection.name))
    if (
        not isinstance(ctype, Int)
        or ctype.size != WORD
        or writing.typer.promoted(selection.value) != writing.typer.promoted(tree.Name(name))
    ):
        return None
    if tree.mentions(writing.body, name) != 1 + sum(tree.mentions(own, name) for own in selection.statements):
        return None
    origin = tuple(at for own in selection.statements for part in tree.statements(own) for at in part.origin)
    match statement:
        case tree.Evaluate(value=tree.Assign(target=target, value=value) as assignment) if text(value) == name:
            if not tree.has_effects(target) and not tree.has_effects(selection.value):
                return tree.Evaluate(tree.altered(assignment, value=selection.value), origin=origin + statement.origin)
        case tree.If(condition=tree.Binary(left=left, right=right) as test) if text(left) == name:
            if not tree.has_effects(right) and not tree.has_effects(selection.value):
                condition = tree.altered(test, left=selection.value)
                return tree.altered(statement, condition=condition, origin=origin + statement.origin)
    return None
