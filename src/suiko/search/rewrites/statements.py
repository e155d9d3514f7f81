"""The order of statements, and where one ends and the next begins."""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.increments import with_increments
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Assign, Binary, Evaluate, Expr, Name, Node, Stmt, Unary
from suiko.c.types import Float, Int, Struct, decayed
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite

_FURTHEST_MOVE = 8
_FURTHEST_EXCHANGE = 4


class Effects(NamedTuple):
    """By the text of what is read and written: different spellings are taken not to overlap."""

    reads: set[str]
    writes: set[str]
    calls: bool
    touches_memory: bool
    jumps: bool


def effects(draft: Draft, statement: Node) -> Effects:
    reads, writes, calls, memory, jumps = set(), set(), False, False, False
    for node in tree.walk(statement):
        if isinstance(node, Name | tree.Field | tree.Index) or (isinstance(node, Unary) and node.op == "*"):
            reads.add(text(node))
            is_address = isinstance(draft.parent.get(node), Unary) and draft.is_written(node)
            memory |= not is_address and not (isinstance(node, Name) and node.name in draft.locals)
        if isinstance(node, Expr) and (assigned := build.as_assignment(node)):
            writes.add(text(assigned[0]))
        calls |= isinstance(node, tree.Call)
        jumps |= isinstance(node, tree.Jump | tree.Return | tree.Label | tree.Case | tree.Declare | tree.Verbatim)
    return Effects(reads, writes, calls, memory, jumps)


def independent(one: Effects, other: Effects) -> bool:
    crosses_call = (one.calls and other.touches_memory) or (other.calls and one.touches_memory)
    return not (one.jumps or other.jumps or crosses_call or one.writes & other.reads or other.writes & one.reads)


def head_of(statement: Stmt | None) -> Expr | None:
    """What a statement evaluates first, once."""
    if isinstance(statement, Evaluate | tree.Return | tree.Switch):
        return statement.value
    return statement.condition if isinstance(statement, tree.If) else None


@rewrite(Safety.RISKY, 4, Evaluate)
def move_statement(draft: Draft, node: Evaluate) -> Offers:
    """A scheduler hides the source's order, but the order still decides the registers."""
    (items, index), own = draft.place(node), effects(draft, node)
    for passed in (items[index + 1 :], items[:index][::-1]):
        for other in passed[:_FURTHEST_MOVE]:
            if not independent(own, effects(draft, other)):
                break
            yield Edit({node: (), other: (other, node) if draft.order[other] > draft.order[node] else (node, other)})


@rewrite(Safety.RISKY, 2, Evaluate)
def exchange_statements(draft: Draft, node: Evaluate) -> Offers:
    """As two moves, the first often looks like a loss."""
    items, index = draft.place(node)
    passed = [effects(draft, node)]
    for other in items[index + 1 : index + 1 + _FURTHEST_EXCHANGE]:
        theirs = effects(draft, other)
        if not independent(passed[0], theirs):
            break
        if len(passed) > 1 and all(independent(earlier, theirs) for earlier in passed):
            yield Edit({node: (other,), other: (node,)})
        passed.append(theirs)


@rewrite(Safety.RISKY, 1.5, Evaluate)
def move_across_branch(draft: Draft, node: Evaluate) -> Offers:
    """An assignment to a local, just inside a branch or just before it."""
    assigned = build.as_assignment(node)
    if not assigned or text(assigned[0]) not in draft.locals or tree.has_effects(assigned[1]):
        return
    after, owner = draft.following(node), draft.parent[draft.parent[node]]
    if isinstance(after, tree.If) and not tree.mentions(after.condition, text(assigned[0])):
        later = [use for use in draft.uses[text(assigned[0])] if draft.order[use] > draft.order[after]]
        for arm in filter(None, (after.then, after.otherwise)):
            outside = next((use for use in later if arm not in draft.ancestors(use)), None)
            if not outside or draft.is_written(outside):
                yield Edit({node: (), arm: tree.Block((node, *arm.items))})
    if (
        isinstance(owner, tree.If)
        and draft.place(node)[1] == 0
        and not tree.mentions(owner.condition, text(assigned[0]))
    ):
        yield Edit({owner: (node, draft.replaced(owner, {node: ()}))})


@rewrite(Safety.RISKY, 2.5, Evaluate)
def initialise_early(draft: Draft, node: Evaluate) -> Offers:
    """Optimisers move a variable's first value down to the paths that need it."""
    assigned = build.as_assignment(node)
    if (
        not assigned
        or text(assigned[0]) not in draft.locals
        or tree.has_effects(assigned[1])
        or tree.mentions(assigned[1], text(assigned[0]))
    ):
        return
    names = {inner.name for inner in tree.walk(assigned[1]) if isinstance(inner, Name)} & draft.locals.keys()
    needed: list[Node] = [use for name in names for use in draft.uses[name] if draft.is_written(use)]
    needed += [draft.locals[name] for name in (*names, text(assigned[0]))]
    ready = max((at for first in needed if (at := draft.order.get(first, 0)) < draft.order[node]), default=0)
    for holder in (holder for holder in draft.ancestors(node) if isinstance(holder, tree.Block)):
        earlier = [item for item in holder.items if ready < draft.order[item] < draft.order[node]]
        earlier = [item for item in earlier if not isinstance(item, tree.Declare | tree.Case | tree.Label)]
        for item in dict.fromkeys(earlier[:1] + earlier[-1:] * (holder is not draft.parent[node])):
            is_around = item in draft.ancestors(node)
            yield Edit(
                {item: (node, draft.replaced(item, {node: ()}))} if is_around else {node: (), item: (node, item)}
            )


@rewrite(Safety.RISKY, 3, Evaluate)
def fold_into_next(draft: Draft, node: Evaluate) -> Offers:
    """`x--; if (x == 0)` and `if (--x == 0)`."""
    assigned, after = build.as_assignment(node), draft.following(node)
    head = head_of(after)
    if not assigned or not after or not head or isinstance(draft.typer(assigned[0]), Struct):
        return
    value = Unary(node.value.op, node.value.operand) if isinstance(node.value, tree.Postfix) else node.value
    copy = head.value if isinstance(after, Evaluate) and isinstance(head, Assign) else None
    for use in tree.walk(head):
        is_same = text(use) == text(assigned[0]) or (use is copy and text(use) == text(assigned[1]))
        if is_same and isinstance(use, Expr) and draft.is_value(use):
            yield Edit({node: (), use: value})
            return


@rewrite(Safety.RISKY, 3, Evaluate)
def fold_increment(draft: Draft, node: Evaluate) -> Offers:
    """`*p = x; p++;` and `*p++ = x;`"""
    (items, index), update = draft.place(node), node.value
    if isinstance(update, tree.Postfix):
        for before in items[max(0, index - 3) : index]:
            uses = [use for use in tree.walk(before) if text(use) == text(update.operand) and isinstance(use, Expr)]
            if isinstance(before, Evaluate) and len(uses) == 1 and draft.is_value(uses[0]):
                yield Edit({node: (), uses[0]: update})


@rewrite(Safety.RISKY, 3, Evaluate)
def take_old_value(draft: Draft, node: Evaluate) -> Offers:
    """`t = x; x = t + 1;` and `t = x++;`, with the update in either place."""
    items, index = draft.place(node)
    for later in (
        items[index + 1 : index + 4] if isinstance(node.value, Assign) and isinstance(node.value.target, Name) else ()
    ):
        joined = with_increments(build.block(node, later), draft.typer).items
        if len(joined) == 1:
            yield Edit({node: (), later: joined})
            yield Edit({node: joined, later: ()})


@rewrite(Safety.RISKY, 1.5, Assign, Unary)
def unfold_assignment(draft: Draft, node: Expr) -> Offers:
    assigned, statement = build.as_assignment(node), draft.statement(node)
    head = head_of(statement)
    if not assigned or not head or not draft.is_value(node) or tree.has_effects(assigned[0]):
        return
    around = [holder for holder in draft.ancestors(node) if isinstance(holder, Expr)]
    is_conditional = any(
        isinstance(h, tree.Conditional) or (isinstance(h, Binary) and h.op in ("&&", "||", ",")) for h in around
    )
    if not is_conditional:
        yield Edit({statement: (Evaluate(node), draft.replaced(statement, {node: assigned[0]}))})


@rewrite(Safety.RISKY, 1, Binary)
def drop_half_of_comma(draft: Draft, node: Binary) -> Offers:
    """Other rewrites join statements with commas, which can leave one with nothing to do."""
    if node.op == ",":
        yield from (node.left, node.right)


@rewrite(Safety.RISKY, 1.5, Evaluate)
def chain_assignments(draft: Draft, node: Evaluate) -> Offers:
    """Two places that get the same value: `a = b = x`, or `b = x; a = b`."""
    first, after = node.value, draft.following(node)
    second = after.value if isinstance(after, Evaluate) else None
    if not after or not isinstance(first, Assign) or not isinstance(second, Assign) or first.op or second.op:
        return
    kinds = {decayed(draft.typer(side.target)) for side in (first, second)}
    if text(first.value) == text(second.value) and (len(kinds) == 1 or all(isinstance(kind, Int) for kind in kinds)):
        yield Edit({node: (), after: Evaluate(Assign("", first.target, second))})
        if literal_value(first.value) is None:
            yield Edit({second.value: first.target})


@rewrite(Safety.RISKY, 2, Evaluate)
def split_computation(draft: Draft, node: Evaluate) -> Offers:
    """`x = a + b` and `x = a; x += b`."""
    first, after = build.as_assignment(node), draft.following(node)
    if not first or tree.has_effects(target := first[0]) or not isinstance(draft.typer(target), Int | Float):
        return
    value, second = first[1], after and build.as_assignment(after)
    if isinstance(value, Binary) and value.op in build.COMPOUND_OPERATORS:
        for start, rest in ((value.left, value.right), (value.right, value.left))[: 1 + (value.op in "+*&|^")]:
            is_number = all(isinstance(draft.typer(side), Int | Float) for side in (start, rest))
            if is_number and text(start) != text(target) and text(target) not in text(rest):
                yield Evaluate(build.assignment(target, start)), Evaluate(Assign(value.op, target, rest))
    later = second[1] if second and text(second[0]) == text(target) else None
    if after and isinstance(later, Binary) and text(later.left) == text(target):
        yield Edit({node: (), after: Evaluate(Assign("", target, Binary(later.op, value, later.right)))})


@rewrite(Safety.PRESERVING, 0.6, Evaluate, tree.If, tree.Return, only=("ido",))
def share_line(draft: Draft, node: Stmt) -> Offers:
    """IDO's scheduler keeps lines in order, and a macro's statements are all on one."""
    items, index = draft.place(node)
    if index and not isinstance(items[index - 1], tree.Declare):
        yield tree.altered(node, shares_line=not node.shares_line)
        run = items[index : index + 3]
        if len(run) == 3 and not node.shares_line and all(isinstance(item, Evaluate) for item in run):
            yield Edit({item: tree.altered(item, shares_line=True) for item in run})
