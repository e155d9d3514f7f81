"""Says a statement again as one assignment, which is how a macro's user would have written it.

if (a) { x = b; } else { x = c; }      x = a ? b : c
if (x < 0) { x = -x; }                 x = x < 0 ? -x : x
x += a;                                x = x + a
{ s32 wide = -2; p->x = wide; }        p->x = -2
"""

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Expr, Node


def restated(statement: Node) -> tree.Assign | None:
    match statement:
        case tree.If():
            return _as_a_choice(statement)
        case tree.Evaluate(value=tree.Assign(op=op, target=target, value=value)) if op:
            return tree.Assign("", target, tree.Binary(op, target, value))
        case tree.Block() if statement.items and isinstance(statement.items[0], tree.Declare):
            found = as_one_expression(statement)
            return found if isinstance(found, tree.Assign) else None
    return None


def _only_assignment(block: tree.Block) -> tree.Assign | None:
    match block.items:
        case (tree.Evaluate(value=tree.Assign(op="") as assignment),):
            return assignment
    return None


def _as_a_choice(test: tree.If) -> tree.Assign | None:
    then = _only_assignment(test.then)
    if then is None:
        return None
    otherwise = _only_assignment(test.otherwise) if test.otherwise else tree.Assign("", then.target, then.target)
    if otherwise is None or text(otherwise.target) != text(then.target):
        return None
    return tree.Assign("", then.target, tree.Conditional(test.condition, then.value, otherwise.value))


def as_one_expression(block: tree.Block) -> Expr | None:
    """Of a block that only sets locals of its own before its last statement."""
    own = {item.name for item in block.items if isinstance(item, tree.Declare)}
    values: dict[str, Expr] = {}

    def known(node: Node) -> Node:
        return values.get(node.name, node) if isinstance(node, tree.Name) else node

    for item in block.items:
        match item:
            case tree.Declare():
                values.update({item.name: tree.transform(item.initial, known)} if item.initial else {})
            case tree.Evaluate() if item is block.items[-1]:
                return tree.transform(item.value, known)
            case tree.Evaluate(value=tree.Assign(op="", target=tree.Name(name=name), value=value)) if name in own:
                values[name] = tree.transform(value, known)
            case tree.Loop(form="do", condition=tree.Constant(spelling="0")) if len(block.items) == 1:
                return as_one_expression(item.body)
            case tree.Block() if len(block.items) == 1:
                return as_one_expression(item)
            case _:
                break
    return None
