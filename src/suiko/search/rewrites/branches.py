"""The shapes of `if`: which arm comes first, what is nested in what, and what the arms share."""

from suiko.c import build, tree
from suiko.c.build import block, leaves, negated
from suiko.c.printer import text
from suiko.c.tree import Binary, Block, Conditional, Evaluate, If, Jump, Return, Stmt
from suiko.c.types import Void
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite


def absorbing(node: Stmt, new: tuple[Stmt, ...], absorbed: tuple[Stmt, ...]) -> Edit:
    """Replaces the node by statements that have taken in some of its neighbours."""
    return Edit({node: new, **dict.fromkeys(absorbed, ())})


@rewrite(Safety.PRESERVING, 4, If, Conditional)
def swap_arms(draft: Draft, node: If | Conditional) -> Offers:
    """The arm that is written first is laid out first.

    if (a < b) { x(); } else { y(); }    ->    if (a >= b) { y(); } else { x(); }
    if (a < b) { return 1; } return 2;   ->    if (a >= b) { return 2; } return 1;
    """
    opposite = negated(node.condition, draft.typer)
    if isinstance(node, Conditional):
        yield Conditional(opposite, node.otherwise, node.then)
    elif node.otherwise:
        yield If(opposite, node.otherwise, node.then)
    elif leaves(node.then.items):
        # What follows the `if` is its other arm.
        rest = draft.rest(node)
        if not rest or any(map(build.has_labels, rest)):
            return
        if leaves(rest):
            yield absorbing(node, (If(opposite, Block(rest)), *node.then.items), rest)
        yield absorbing(node, (If(opposite, Block(rest), node.then),), rest)


def _exit_at_end(draft: Draft, node: Stmt) -> Stmt | None:
    """The statement that says what happens anyway when control runs off the end of the node's block."""
    owner = draft.parent[draft.parent[node]]
    if isinstance(owner, tree.Function) and isinstance(owner.returns, Void):
        return Return()
    if isinstance(owner, tree.Loop):
        return Jump("continue")
    if isinstance(owner, If):
        after = draft.following(owner)
        if after is None:
            return _exit_at_end(draft, owner)
        if isinstance(after, Return | Jump):
            return after
    return None


def _exit_after(draft: Draft, node: Stmt) -> Stmt | None:
    """The `return` or jump, written or implied, that is all that is left to do after the node."""
    match draft.rest(node):
        case ():
            return _exit_at_end(draft, node)
        case (Return() | Jump() as only,):
            return only
    return None


def _starts_by_declaring(arm: Block | None) -> bool:
    return arm is not None and bool(arm.items) and isinstance(arm.items[0], tree.Declare)


@rewrite(Safety.PRESERVING, 2, If)
def leave_early(draft: Draft, node: If) -> Offers:
    """An `else` after a `return`, or none; a guard clause, or a nested body.

    if (a) { return; } else { x(); }    <->    if (a) { return; } x();
    if (a) { x(); } return;              ->    if (!a) { return; } x(); return;
    """
    rest = draft.rest(node)
    if any(map(build.has_labels, rest)) or _starts_by_declaring(node.then) or _starts_by_declaring(node.otherwise):
        return
    ending, then = _exit_after(draft, node), node.then.items
    if ending and not leaves(then):
        then = (*then, ending)
    if node.otherwise:
        if leaves(then):
            yield (If(node.condition, Block(then)), *node.otherwise.items)
        return
    if leaves(node.then.items) and rest:
        yield from _with_the_rest_as_else(draft, node, rest)
    if ending:
        yield (If(negated(node.condition, draft.typer), block(ending)), *node.then.items)
        if rest:
            yield absorbing(node, (If(node.condition, Block(then), block(ending)),), rest)


@rewrite(Safety.PRESERVING, 3, If)
def leave_at_each_test(draft: Draft, node: If) -> Offers:
    """Which of several like `return`s the compiler keeps changes only when all of them are written.

    if (a) { x(); if (b) { y(); } } return 0;    ->    if (!a) { return 0; } x(); if (!b) { return 0; } y(); return 0;
    """
    after = draft.following(node)
    if not isinstance(after, Return) or not after.value or build.has_labels(node):
        return
    guards: list[Stmt] = []
    innermost: Stmt = node
    while isinstance(innermost, If) and not innermost.otherwise and not _starts_by_declaring(innermost.then):
        if not innermost.then.items:
            return
        *before, last = innermost.then.items
        guards += [If(negated(innermost.condition, draft.typer), block(after), origin=innermost.origin), *before]
        innermost = last
        yield (*guards, innermost)


def _with_the_rest_as_else(draft: Draft, node: If, rest: tuple[Stmt, ...]) -> Offers:
    yield absorbing(node, (If(node.condition, node.then, Block(rest)),), rest)
    # Now that nothing follows the `if`, its last `return` or `continue` may be needless.
    *body, last = node.then.items
    implied = _exit_at_end(draft, node)
    if body and implied and text(last) == text(implied):
        yield absorbing(node, (If(node.condition, block(*body), Block(rest)),), rest)


@rewrite(Safety.PRESERVING, 1, tree.Function, only=("ido",))
def end_with_return(draft: Draft, node: tree.Function) -> Offers:
    """Unoptimised, even a last `return` is a jump.

    void f(void) { x(); }    ->    void f(void) { x(); return; }
    """
    if isinstance(node.returns, Void) and not leaves(node.body.items):
        yield Edit({node.body: block(*node.body.items, Return())})


@rewrite(Safety.PRESERVING, 1.5, If)
def nest_conditions(draft: Draft, node: If) -> Offers:
    """One test or two.

    if (a && b) { x(); }    <->    if (a) { if (b) { x(); } }
    if (a || b) { x(); }    <->    if (a) { x(); } else if (b) { x(); }
    """
    if not build.has_labels(node):
        yield from _split_condition(draft, node)
        yield from _joined_conditions(draft, node)


def _split_condition(draft: Draft, node: If) -> Offers:
    then, otherwise = node.then, node.otherwise
    match node.condition:
        case Binary("&&", first, second):
            yield If(first, block(If(second, then, otherwise)), otherwise)
            after = draft.following(node)
            if isinstance(after, Return) and not otherwise:
                yield If(first, block(If(second, then), after))
        case Binary("||", first, second):
            yield If(first, then, block(If(second, then, otherwise)))


def _only_statement(arm: Block | None) -> Stmt | None:
    return arm.items[0] if arm and len(arm.items) == 1 else None


def _joined_conditions(draft: Draft, node: If) -> Offers:
    inner = _only_statement(node.then)
    if isinstance(inner, If) and text(inner.otherwise or block()) == text(node.otherwise or block()):
        yield If(Binary("&&", node.condition, inner.condition), inner.then, node.otherwise)
    # The second test of an `||` is in the `else`, or after an arm that leaves.
    after = draft.following(node) if not node.otherwise and leaves(node.then.items) else None
    second = after or _only_statement(node.otherwise)
    if isinstance(second, If) and text(second.then) == text(node.then):
        joined = If(Binary("||", node.condition, second.condition), node.then, second.otherwise)
        yield absorbing(node, (joined,), (after,) if after else ())


@rewrite(Safety.RISKY, 3, If)
def share_tail(draft: Draft, node: If) -> Offers:
    """Compilers merge the arms' like ends, so the code does not show where a statement was written.

    if (a) { t = 1; } else { t = 2; } f(t);    ->    if (a) { f(1); } else { f(2); }
    if (a) { x(); } else { y(); } z();        <->    if (a) { x(); z(); } else { y(); z(); }
    """
    after, then, otherwise = draft.following(node), node.then, node.otherwise or block()
    if isinstance(after, Evaluate | Return):
        substituted = If(node.condition, _with_tail(then, after), _with_tail(otherwise, after))
        copied = If(node.condition, block(*then.items, after), block(*otherwise.items, after))
        yield absorbing(node, (substituted,), (after,))
        yield absorbing(node, (copied,), (after,))
    if not then.items or not otherwise.items:
        return
    first, last = then.items[0], then.items[-1]
    if text(last) == text(otherwise.items[-1]):
        yield If(node.condition, Block(then.items[:-1]), Block(otherwise.items[:-1])), last
    if isinstance(first, Evaluate) and text(first) == text(otherwise.items[0]):
        yield first, If(node.condition, Block(then.items[1:]), Block(otherwise.items[1:]))


def _with_tail(arm: Block, tail: Stmt) -> Block:
    """An arm that ends by setting a variable for the tail gets the tail with that value in it."""
    if leaves(arm.items):
        return arm
    if not arm.items:
        return block(tail)
    *body, last = arm.items
    if isinstance(last, If) and last.otherwise:
        then, otherwise = _with_tail(last.then, tail), _with_tail(last.otherwise, tail)
        return block(*body, tree.altered(last, then=then, otherwise=otherwise))
    match build.as_assignment(last):
        case (tree.Name(name), value) if _reads_once(tail, name):
            return block(*body, build.substituted(tail, name, value))
    return block(*arm.items, tail)


def _reads_once(statement: Stmt, name: str) -> bool:
    assigned = build.as_assignment(statement)
    is_its_target = assigned is not None and text(assigned[0]) == name
    return tree.mentions(statement, name) == 1 and not is_its_target
