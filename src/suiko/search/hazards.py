"""Where an edit that usually keeps the meaning may not."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Expr, Node
from suiko.c.types import Int
from suiko.search.draft import Draft


def reads_volatile(draft: Draft, node: Node) -> bool:
    return any(isinstance(inner, Expr) and draft.typer(inner).volatile for inner in tree.walk(node))


def order_matters(draft: Draft, node: Node) -> bool:
    """C leaves the order of operands open, so `f() + g` and `g + f()` may read another `g`."""
    return tree.has_effects(node) or reads_volatile(draft, node)


def update_has_effects(draft: Draft, node: Expr) -> bool:
    """`g += f()` may read `g` after the call, and `g = g + f()` before it."""
    return isinstance(node, tree.Assign) and order_matters(draft, node.value)


def has_unsigned_literal(draft: Draft, node: Node) -> bool:
    """It makes the whole expression unsigned, and a number that is written anew would not."""
    literals = (inner for inner in tree.walk(node) if isinstance(inner, Expr) and literal_value(inner) is not None)
    return any(draft.typer(literal) != Int(4, True) for literal in literals)


def is_volatile_or_unsigned(draft: Draft, node: Node) -> bool:
    return reads_volatile(draft, node) or has_unsigned_literal(draft, node)


def tests_volatile(draft: Draft, node: tree.If | tree.Switch) -> bool:
    """A `switch` reads its value once, and a chain of `if`s once for each test."""
    return reads_volatile(draft, node.value if isinstance(node, tree.Switch) else node.condition)


def chain_is_unlike_switch(draft: Draft, node: tree.If) -> bool:
    """A `case` of an outer `switch` inside the chain would come to belong to the new one."""
    return tests_volatile(draft, node) or build.has_labels(node)


def reads_memory(draft: Draft, node: Node) -> bool:
    """One more read of it may be through a pointer that has just become null."""
    return reads_volatile(draft, node) or any(isinstance(inner, tree.Field) for inner in tree.walk(node))


def lends_its_target(draft: Draft, node: tree.Evaluate) -> bool:
    """A pointer to the local may outlive a smaller block."""
    assigned = build.as_assignment(node)
    uses = draft.uses_of(text(assigned[0])) if assigned else []
    around = (outer for use in uses for outer in draft.ancestors(use))
    return any(isinstance(outer, tree.Unary) and outer.op == "&" for outer in around)
