"""Ways to choose one of two values: `?:`, two arms, or a default that is overridden."""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.build import block, negated
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Assign, Binary, Block, Conditional, Evaluate, Expr, If, Return, Stmt
from suiko.c.types import Int, Struct, decayed, is_nameable
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.branches import absorbing
from suiko.search.rewrites.registry import Offers, Safety, rewrite


class _Assignment(NamedTuple):
    statement: Stmt
    target: Expr
    value: Expr


def _assignment(statement: Stmt | None) -> _Assignment | None:
    if statement and (assigned := build.as_assignment(statement)):
        return _Assignment(statement, *assigned)
    return None


def _only_assignment(arm: Block | None) -> _Assignment | None:
    return _assignment(arm.items[0]) if arm and len(arm.items) == 1 else None


def _can_be_arms(draft: Draft, one: Expr, other: Expr) -> bool:
    """Of one `?:`."""
    first, second = decayed(draft.typer(one)), decayed(draft.typer(other))
    are_integers = isinstance(first, Int) and isinstance(second, Int)
    return are_integers or (first == second and not isinstance(first, Struct))


def _selection(target: Expr, condition: Expr, then: Expr, otherwise: Expr) -> Stmt:
    return Evaluate(Assign("", target, Conditional(condition, then, otherwise)))


@rewrite(Safety.RISKY, 3, If)
def choose_value(draft: Draft, node: If) -> Offers:
    """Any of these, for the others.

    x = b; if (c) { x = a; }        if (c) { x = a; } else { x = b; }        x = c ? a : b;
    """
    then = _only_assignment(node.then)
    if then is None:
        return
    if node.otherwise:
        otherwise = _only_assignment(node.otherwise)
        if otherwise and text(otherwise.target) == text(then.target):
            yield from _from_two_arms(draft, node, then, otherwise)
        return
    default = _assignment(draft.preceding(node))
    if default and text(default.target) == text(then.target):
        yield from _from_a_default(draft, node, then, default)
    elif not tree.has_effects(then.target) and _can_be_arms(draft, then.target, then.value):
        # The other value is the one that it has already.
        yield _selection(then.target, node.condition, then.value, then.target)
        yield _selection(then.target, negated(node.condition, draft.typer), then.target, then.value)


def _from_two_arms(draft: Draft, node: If, then: _Assignment, otherwise: _Assignment) -> Offers:
    if _can_be_arms(draft, then.value, otherwise.value):
        yield _selection(then.target, node.condition, then.value, otherwise.value)
    if text(then.target) not in text(node.condition):
        yield otherwise.statement, If(node.condition, node.then)
        yield then.statement, If(negated(node.condition, draft.typer), block(otherwise.statement))


def _from_a_default(draft: Draft, node: If, then: _Assignment, default: _Assignment) -> Offers:
    # Once the default has moved, the test and the other value cannot read it from the variable.
    target = then.target
    test = build.substituted(node.condition, text(target), default.value)
    value = build.substituted(then.value, text(target), default.value)
    opposite = negated(test, draft.typer)
    overriding = Evaluate(Assign("", target, value))
    if not tree.has_effects(default.value):
        forms: list[Stmt] = [
            If(test, block(overriding), block(default.statement)),
            If(opposite, block(default.statement), block(overriding)),
        ]
        if _can_be_arms(draft, then.value, default.value):
            forms.append(_selection(target, test, value, default.value))
            forms.append(_selection(target, opposite, default.value, value))
        for form in forms:
            yield Edit({default.statement: (), node: form})
    # The other value as the default.
    yield Edit({default.statement: (overriding,), node: If(opposite, block(default.statement))})


@rewrite(Safety.PRESERVING, 0.5, If)
def choose_and_copy(draft: Draft, node: If) -> Offers:
    """The choice goes to one local, and is copied to a second.

    if (c) { x = a; } else { x = b; }    ->    if (c) { temp = a; } else { temp = b; } x = temp;
    """
    then, otherwise = _only_assignment(node.then), _only_assignment(node.otherwise)
    if then and otherwise and text(then.target) == text(otherwise.target) and text(then.target) in draft.locals:
        ctype = draft.typer(then.target)
        if is_nameable(ctype) and not ctype.volatile:
            local = draft.new_local("temp", ctype)
            arms = [block(Evaluate(Assign("", tree.Name(local.name), arm.value))) for arm in (then, otherwise)]
            copy = Evaluate(Assign("", then.target, tree.Name(local.name)))
            yield Edit({node: (If(node.condition, *arms), copy)}, local)


@rewrite(Safety.RISKY, 1.5, If, Return)
def return_test(draft: Draft, node: If | Return) -> Offers:
    """A result that is chosen by a test.

    if (a < b) { return 1; } return 0;    <->    return a < b;
    if (c) { return a; } return b;         ->    return c ? a : b;
    """
    if isinstance(node, If):
        yield from _as_one_return(draft, node)
    elif isinstance(node.value, Binary) and node.value.op in (*COMPARISONS, "&&", "||"):
        yield If(node.value, block(Return(build.integer(1)))), Return(build.integer(0))


def _as_one_return(draft: Draft, node: If) -> Offers:
    after = None if node.otherwise else draft.following(node)
    others = node.otherwise.items if node.otherwise else (after,)
    match (*node.then.items, *others):
        case (Return(Expr() as then), Return(Expr() as otherwise)) if _can_be_arms(draft, then, otherwise):
            absorbed = (after,) if after else ()
            numbers = literal_value(then), literal_value(otherwise)
            if numbers == (1, 0):
                yield absorbing(node, (Return(node.condition),), absorbed)
            elif numbers == (0, 1):
                yield absorbing(node, (Return(negated(node.condition, draft.typer)),), absorbed)
            yield absorbing(node, (Return(Conditional(node.condition, then, otherwise)),), absorbed)


@rewrite(Safety.RISKY, 2, Conditional)
def expand_conditional(draft: Draft, node: Conditional) -> Offers:
    """The whole statement, once for each value.

    f(c ? a : b);    ->    if (c) { f(a); } else { f(b); }
    """
    statement = draft.statement(node)
    if isinstance(statement, Evaluate | Return):
        then = draft.replaced(statement, {node: node.then})
        otherwise = draft.replaced(statement, {node: node.otherwise})
        yield Edit({statement: If(node.condition, block(then), block(otherwise))})
