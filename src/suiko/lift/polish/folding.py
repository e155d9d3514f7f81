"""Puts an increment back into the test that follows it.

    old = p->timer++; if (old > 8)           if (p->timer++ > 8)
    p->timer--; if (p->timer == -1)          if (p->timer-- == 0)
    p->kind--; if (p->kind == 0)             if (--p->kind == 0)

A compiler makes the second of `p->timer-- == 0`, to be rid of the old value.
"""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value, wrapped
from suiko.c.tree import Binary, Block, Expr, Stmt
from suiko.c.types import Int
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.abi import WORD


def fold_increments(writing: Writing) -> None:
    def in_block(node: Stmt) -> Stmt:
        if not isinstance(node, Block):
            return node
        items: list[Stmt] = []
        for item in node.items:
            test = _with_increment(items[-1], item, writing) if items and isinstance(item, tree.If) else None
            if test and writing.picks.whether("increment", min(item.origin, default=WHOLE_FUNCTION), default=True):
                items[-1] = tree.altered(item, condition=test, origin=items[-1].origin + item.origin)
            else:
                items.append(item)
        return Block(tuple(items))

    writing.body = tree.transform_statements(writing.body, in_block)


def _with_increment(before: Stmt, branch: tree.If, writing: Writing) -> Expr | None:
    test = branch.condition
    if not isinstance(before, tree.Evaluate) or not isinstance(test, Binary) or test.op not in COMPARISONS:
        return None
    if tree.has_effects(test):
        return None
    match before.value:
        case tree.Assign("", tree.Name(name) as old, tree.Postfix() as step) if text(test.left) == name:
            is_only_tested = tree.mentions(writing.body, name) == 2 and text(step.operand) not in text(test.right)
            if is_only_tested and _keeps_value(old, step, writing):
                return Binary(test.op, step, test.right)
        case tree.Postfix("--", counter) as step if text(test.left) == text(counter) and test.op in ("==", "!="):
            ctype = writing.typer(counter)
            if isinstance(ctype, Int) and literal_value(test.right) == wrapped(-1, ctype):
                return Binary(test.op, step, build.integer(0))
            # Inside the test, GCC masks a narrow member with a constant that later ones can share.
            is_narrow_member = isinstance(ctype, Int) and ctype.size < WORD and not isinstance(counter, tree.Name)
            if is_narrow_member and writing.setting.traits.shortens:
                return Binary(test.op, tree.Unary("--", counter), test.right)
    return None


def _keeps_value(old: Expr, step: tree.Postfix, writing: Writing) -> bool:
    one, other = writing.typer(old), writing.typer(step.operand)
    return isinstance(one, Int) and isinstance(other, Int) and (one.size, one.signed) == (other.size, other.signed)
