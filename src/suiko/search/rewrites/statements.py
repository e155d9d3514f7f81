"""The order of statements, and where one ends and the next begins."""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.transforms.increments import with_increments
from suiko.c.tree import Assign, Binary, Evaluate, Expr, Name, Node, Stmt, Unary
from suiko.c.types import Float, Int, Struct, decayed
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.arithmetic import COMMUTATIVE
from suiko.search.rewrites.registry import Offers, Safety, rewrite

# In statements.
_FURTHEST_MOVE, _FURTHEST_EXCHANGE, _FURTHEST_INCREMENT = 8, 4, 3
_STATEMENTS_OF_A_MACRO = 3
# No statement is moved past one that has any of these.
_BARRIERS = (tree.Jump, tree.Return, tree.Label, tree.Case, tree.Declare, tree.Verbatim)


class _Effects(NamedTuple):
    """By the text of what is read and written: different spellings are taken not to overlap."""

    reads: set[str]
    writes: set[str]
    calls: bool
    touches_memory: bool
    is_barrier: bool


def _effects(draft: Draft, statement: Node) -> _Effects:
    reads, writes = set(), set()
    calls = touches_memory = is_barrier = False
    for node in tree.walk(statement):
        if isinstance(node, Name | tree.Field | tree.Index) or (isinstance(node, Unary) and node.op == "*"):
            reads.add(text(node))
            is_only_addressed = isinstance(draft.parent.get(node), Unary) and draft.is_written(node)
            is_local = isinstance(node, Name) and node.name in draft.locals
            touches_memory |= not (is_only_addressed or is_local)
        if isinstance(node, Expr) and (assigned := build.as_assignment(node)):
            writes.add(text(assigned[0]))
        calls |= isinstance(node, tree.Call)
        is_barrier |= isinstance(node, _BARRIERS)
    return _Effects(reads, writes, calls, touches_memory, is_barrier)


def _are_independent(one: _Effects, other: _Effects) -> bool:
    if one.is_barrier or other.is_barrier:
        return False
    if (one.calls and other.touches_memory) or (other.calls and one.touches_memory):
        return False
    return one.writes.isdisjoint(other.reads) and other.writes.isdisjoint(one.reads)


def _head_of(statement: Stmt | None) -> Expr | None:
    """What a statement evaluates first, once."""
    if isinstance(statement, Evaluate | tree.Return | tree.Switch):
        return statement.value
    return statement.condition if isinstance(statement, tree.If) else None


@rewrite(Safety.RISKY, 4, Evaluate)
def move_statement(draft: Draft, node: Evaluate) -> Offers:
    """A scheduler hides the source's order, but the order still decides the registers.

    a = 1; b = 2; c = 3;    ->    b = 2; c = 3; a = 1;
    """
    items, index = draft.place(node)
    own = _effects(draft, node)
    for is_down, passed in ((True, items[index + 1 :]), (False, items[:index][::-1])):
        for other in passed[:_FURTHEST_MOVE]:
            if not _are_independent(own, _effects(draft, other)):
                break
            yield Edit({node: (), other: (other, node) if is_down else (node, other)})


@rewrite(Safety.RISKY, 2, Evaluate)
def exchange_statements(draft: Draft, node: Evaluate) -> Offers:
    """As two moves, the first often looks like a loss.

    a = 1; b = 2; c = 3;    ->    c = 3; b = 2; a = 1;
    """
    own = _effects(draft, node)
    between: list[_Effects] = []
    for other in draft.rest(node)[:_FURTHEST_EXCHANGE]:
        theirs = _effects(draft, other)
        if not _are_independent(own, theirs):
            break
        # Exchanging neighbours is a move.
        if between and all(_are_independent(passed, theirs) for passed in between):
            yield Edit({node: (other,), other: (node,)})
        between.append(theirs)


def _pure_assignment_to_a_local(draft: Draft, node: Evaluate) -> tuple[str, Expr] | None:
    """The local's name, and its value."""
    match build.as_assignment(node):
        case (Name(name), value) if name in draft.locals and not tree.has_effects(value):
            return name, value
    return None


@rewrite(Safety.RISKY, 1.5, Evaluate)
def move_across_branch(draft: Draft, node: Evaluate) -> Offers:
    """An assignment to a local, just inside a branch or just before it.

    t = a; if (c) { f(t); }    <->    if (c) { t = a; f(t); }
    """
    assigned = _pure_assignment_to_a_local(draft, node)
    if assigned is None:
        return
    name = assigned[0]
    after = draft.following(node)
    if isinstance(after, tree.If) and not tree.mentions(after.condition, name):
        for arm in (after.then, after.otherwise):
            if arm and _is_dead_outside(draft, name, after, arm):
                yield Edit({node: (), arm: tree.Block((node, *arm.items))})
    owner = draft.parent[draft.parent[node]]
    if isinstance(owner, tree.If) and not draft.preceding(node) and not tree.mentions(owner.condition, name):
        yield Edit({owner: (node, draft.replaced(owner, {node: ()}))})


def _is_dead_outside(draft: Draft, name: str, branch: tree.If, arm: tree.Block) -> bool:
    """Whether, from the branch on, the variable's first use outside the arm gives it a new value."""
    for use in draft.uses[name]:
        if draft.order[use] > draft.order[branch] and not draft.holds(arm, use):
            return draft.is_written(use)
    return True


@rewrite(Safety.RISKY, 2.5, Evaluate)
def initialise_early(draft: Draft, node: Evaluate) -> Offers:
    """Optimisers move a variable's first value down to the paths that need it.

    f(); if (c) { t = 0; g(t); }    ->    t = 0; f(); if (c) { g(t); }
    """
    assigned = _pure_assignment_to_a_local(draft, node)
    if assigned is None:
        return
    name, value = assigned
    if tree.mentions(value, name):
        return
    declared = draft.order[draft.locals[name]]
    ready = max(draft.ready(value, node), declared if declared < draft.order[node] else 0)
    for holder in draft.ancestors(node):
        if not isinstance(holder, tree.Block):
            continue
        # As early as can be in each block around it, and just before what holds it.
        earlier = draft.statements_between(holder, ready, node)
        places = earlier[:1] if holder is draft.parent[node] else earlier[:1] + earlier[-1:]
        for item in dict.fromkeys(places):
            if draft.holds(item, node):
                yield Edit({item: (node, draft.replaced(item, {node: ()}))})
            else:
                yield Edit({node: (), item: (node, item)})


@rewrite(Safety.RISKY, 3, Evaluate)
def fold_into_next(draft: Draft, node: Evaluate) -> Offers:
    """An assignment, where the next statement first uses its value.

    x--; if (x == 0)    ->    if (--x == 0)              a = v; b = v;    ->    b = a = v;
    """
    assigned, after = build.as_assignment(node), draft.following(node)
    head = _head_of(after)
    if not assigned or not head:
        return
    target, value = assigned
    if isinstance(draft.typer(target), Struct):
        return
    folded = Unary(node.value.op, node.value.operand) if isinstance(node.value, tree.Postfix) else node.value
    stored = head.value if isinstance(after, Evaluate) and isinstance(head, Assign) else None
    for use in tree.walk(head):
        is_same = text(use) == text(target) or (use is stored and text(use) == text(value))
        if is_same and isinstance(use, Expr) and draft.is_value(use):
            yield Edit({node: (), use: folded})
            return


@rewrite(Safety.RISKY, 3, Evaluate)
def fold_increment(draft: Draft, node: Evaluate) -> Offers:
    """An increment, where the old value was last used.

    *p = x; p++;    ->    *p++ = x;
    """
    update = node.value
    if not isinstance(update, tree.Postfix):
        return
    items, index = draft.place(node)
    for before in items[max(0, index - _FURTHEST_INCREMENT) : index]:
        if isinstance(before, Evaluate):
            uses = [use for use in tree.walk(before) if isinstance(use, Expr) and text(use) == text(update.operand)]
            if len(uses) == 1 and draft.is_value(uses[0]):
                yield Edit({node: (), uses[0]: update})


@rewrite(Safety.RISKY, 3, Evaluate)
def take_old_value(draft: Draft, node: Evaluate) -> Offers:
    """A copy and an update, together in the place of either.

    t = x; x = t + 1;    ->    t = x++;
    """
    if not isinstance(node.value, Assign) or not isinstance(node.value.target, Name):
        return
    for later in draft.rest(node)[:_FURTHEST_INCREMENT]:
        joined = with_increments(build.block(node, later), draft.typer).items
        if len(joined) == 1:
            yield Edit({node: (), later: joined})
            yield Edit({node: joined, later: ()})


@rewrite(Safety.RISKY, 1.5, Assign, Unary)
def unfold_assignment(draft: Draft, node: Expr) -> Offers:
    """The reverse of `fold_into_next`.

    if (--x == 0)    ->    --x; if (x == 0)
    """
    assigned, statement = build.as_assignment(node), draft.statement(node)
    if not assigned or not _head_of(statement) or not draft.is_value(node):
        return
    target = assigned[0]
    if not tree.has_effects(target) and not any(map(_orders_its_operands, draft.ancestors(node))):
        yield Edit({statement: (Evaluate(node), draft.replaced(statement, {node: target}))})


def _orders_its_operands(node: Node) -> bool:
    return isinstance(node, tree.Conditional) or (isinstance(node, Binary) and node.op in ("&&", "||", ","))


@rewrite(Safety.RISKY, 1, Binary)
def drop_half_of_comma(draft: Draft, node: Binary) -> Offers:
    """Other rewrites join statements with commas, which can leave one with nothing to do.

    i++, t = u    ->    i++
    """
    if node.op == ",":
        yield from (node.left, node.right)


@rewrite(Safety.RISKY, 1.5, Evaluate)
def chain_assignments(draft: Draft, node: Evaluate) -> Offers:
    """Two places that get the same value.

    a = x; b = x;    ->    a = b = x;
                           a = x; b = a;
    """
    after = draft.following(node)
    match node, after:
        case (Evaluate(Assign("") as first), Evaluate(Assign("") as second)) if text(first.value) == text(second.value):
            types = {decayed(draft.typer(first.target)), decayed(draft.typer(second.target))}
            if after and (len(types) == 1 or all(isinstance(ctype, Int) for ctype in types)):
                yield Edit({node: (), after: Evaluate(Assign("", first.target, second))})
                if literal_value(first.value) is None:
                    yield Edit({second.value: first.target})


@rewrite(Safety.RISKY, 2, Evaluate)
def split_computation(draft: Draft, node: Evaluate) -> Offers:
    """In one statement or two.

    x = a + b;    <->    x = a; x += b;
    """
    assigned = build.as_assignment(node)
    if assigned is None:
        return
    target, value = assigned
    if tree.has_effects(target) or not _is_number(draft, target):
        return
    if isinstance(value, Binary) and value.op in build.COMPOUND_OPERATORS:
        yield from _in_two_steps(draft, target, value)
    if after := draft.following(node):
        match build.as_assignment(after):
            case (again, Binary(op, old, operand)) if text(again) == text(old) == text(target):
                yield Edit({node: (), after: Evaluate(Assign("", target, Binary(op, value, operand)))})


def _is_number(draft: Draft, node: Expr) -> bool:
    return isinstance(draft.typer(node), Int | Float)


def _in_two_steps(draft: Draft, target: Expr, value: Binary) -> Offers:
    if not _is_number(draft, value.left) or not _is_number(draft, value.right):
        return
    orders = [(value.left, value.right)]
    if value.op in COMMUTATIVE:
        orders.append((value.right, value.left))
    for start, rest in orders:
        if text(start) != text(target) and text(target) not in text(rest):
            yield Evaluate(build.assignment(target, start)), Evaluate(Assign(value.op, target, rest))


@rewrite(Safety.PRESERVING, 0.6, Evaluate, tree.If, tree.Return, only=("ido",))
def share_line(draft: Draft, node: Stmt) -> Offers:
    """IDO's scheduler keeps lines in order, and a macro's statements are all on one.

    a = 1;    <->    a = 1; b = 2;
    b = 2;
    """
    before = draft.preceding(node)
    if before is None or isinstance(before, tree.Declare):
        return
    yield tree.altered(node, shares_line=not node.shares_line)
    run = (node, *draft.rest(node))[:_STATEMENTS_OF_A_MACRO]
    if len(run) == _STATEMENTS_OF_A_MACRO and not node.shares_line and all(isinstance(item, Evaluate) for item in run):
        yield Edit({item: tree.altered(item, shares_line=True) for item in run})
