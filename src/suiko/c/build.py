"""Shorthands that make nodes in the form that a person would write."""

from suiko.c import tree
from suiko.c.printer import number, text
from suiko.c.semantics import COMPARISONS, Typer, literal_value
from suiko.c.tree import Binary, Expr, Stmt, Unary
from suiko.c.types import Float

COMPOUND_OPERATORS = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})


def integer(value: int) -> Expr:
    digits = tree.Constant(number(abs(value)))
    return Unary("-", digits) if value < 0 else digits


def plus(node: Expr, amount: int) -> Expr:
    return Binary("+" if amount > 0 else "-", node, integer(abs(amount))) if amount else node


def address_of(node: Expr) -> Expr:
    return node.operand if isinstance(node, Unary) and node.op == "*" else Unary("&", node)


def dereference(node: Expr) -> Expr:
    return node.operand if isinstance(node, Unary) and node.op == "&" else Unary("*", node)


def uncast(node: Expr) -> Expr:
    return node.operand if isinstance(node, tree.Cast) else node


def member(owner: Expr, name: str) -> Expr:
    if isinstance(owner, Unary) and owner.op == "*":
        return tree.Field(owner.operand, name, True)
    return tree.Field(owner, name, False)


def negated(node: Expr, typer: Typer) -> Expr:
    if isinstance(node, Unary) and node.op == "!":
        return node.operand
    if isinstance(node, Binary) and node.op in ("&&", "||"):
        return Binary("||" if node.op == "&&" else "&&", negated(node.left, typer), negated(node.right, typer))
    if isinstance(node, Binary) and node.op in COMPARISONS:
        # With a NaN, neither `a < b` nor `a >= b` holds.
        ordered = not isinstance(typer(node.left), Float) and not isinstance(typer(node.right), Float)
        if ordered or node.op in ("==", "!="):
            return Binary(COMPARISONS[node.op], node.left, node.right)
    return Unary("!", node)


def assignment(target: Expr, value: Expr) -> Expr:
    """`x += y` or `x++` where that says the same."""
    element = value.operand if isinstance(value, Unary) and value.op == "&" else None
    if isinstance(element, tree.Index) and text(element.base) == text(target):
        value = Binary("+", target, element.index)
    updates = isinstance(value, Binary) and value.op in COMPOUND_OPERATORS and text(value.left) == text(target)
    if not updates or not isinstance(value, Binary) or tree.has_effects(target):
        return tree.Assign("", target, value)
    if value.op in ("+", "-") and literal_value(value.right) == 1:
        return tree.Postfix(value.op * 2, target)
    return tree.Assign(value.op, target, value.right)


def as_assignment(node: tree.Node) -> tuple[Expr, Expr] | None:
    """The target and the whole new value, of any expression or statement that assigns."""
    node = node.value if isinstance(node, tree.Evaluate) else node
    if isinstance(node, tree.Assign):
        return node.target, Binary(node.op, node.target, node.value) if node.op else node.value
    if isinstance(node, tree.Postfix | Unary) and node.op in ("++", "--"):
        return node.operand, Binary(node.op[0], node.operand, integer(1))
    return None


def block(*items: Stmt) -> tree.Block:
    return tree.Block(items)


def substituted(node: tree.AnyNode, name: str, value: Expr) -> tree.AnyNode:
    """With a value in place of a name; `(&a)->b` becomes `a.b`."""

    def change(inner: tree.Node) -> tree.Node:
        if isinstance(inner, tree.Name) and inner.name == name:
            return value
        if isinstance(inner, tree.Field) and inner.arrow and inner.base is value:
            return member(dereference(value), inner.name)
        if isinstance(inner, Unary) and inner.op == "*" and inner.operand is value:
            return dereference(value)
        return inner

    return tree.transform(node, change)


def leaves(items: tuple[Stmt, ...] | list[Stmt]) -> bool:
    """Whether control never runs off the end of the statements."""
    last = items[-1] if items else None
    if isinstance(last, tree.If):
        return last.otherwise is not None and leaves(last.then.items) and leaves(last.otherwise.items)
    return isinstance(last, tree.Jump | tree.Return)


def jumps_out(node: tree.Node, keyword: str) -> bool:
    """Whether a `break` or `continue` in the node belongs to something around it."""
    if isinstance(node, Expr | tree.Loop) or (keyword == "break" and isinstance(node, tree.Switch)):
        return False
    if isinstance(node, tree.Jump):
        return node.keyword == keyword
    return any(jumps_out(child, keyword) for child in tree.children(node))


def has_labels(node: tree.Node) -> bool:
    """Whether control can enter the node from outside other than at its start."""
    if isinstance(node, tree.Switch):
        return any(isinstance(inner, tree.Label) for inner in tree.walk(node))
    if isinstance(node, tree.Label | tree.Case):
        return True
    return not isinstance(node, Expr) and any(map(has_labels, tree.children(node)))
