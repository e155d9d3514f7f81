"""Says a statement again as one assignment, which is how a macro's user would have written it.

if (a) { x = b; } else { x = c; }      x = a ? b : c
if (x < 0) { x = -x; }                 x = x < 0 ? -x : x
x += a;                                x = x + a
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


def read_and_step(reading: Node, step: Node) -> tuple[Expr, Expr] | None:
    """Of `a = *p; p++;`, the `*p`; and the `*p++` that says both."""
    if isinstance(reading, tree.Evaluate) and isinstance(step, tree.Evaluate) and isinstance(step.value, tree.Postfix):
        read = text(tree.Unary("*", step.value.operand))
        for node in tree.walk(reading):
            if isinstance(node, tree.Unary) and text(node) == read:
                return node, tree.Unary("*", step.value)
    return None


def returned_choice(test: Node, last: Node) -> tree.Conditional | None:
    """Of `if (a) return b; return c;`, the `a ? b : c`."""
    match test, last:
        case tree.If(then=tree.Block(items=(tree.Return(value=Expr() as first),))), tree.Return(value=Expr() as second):
            return None if test.otherwise else tree.Conditional(test.condition, first, second)
    return None
