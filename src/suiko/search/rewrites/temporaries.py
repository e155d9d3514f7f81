"""Which values have names. A variable is computed where it is assigned, and competes for other registers."""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Assign, Binary, Declare, Evaluate, Expr, Field, Index, Name, Node, Stmt, Unary
from suiko.c.types import Array, Float, Int, Pointer, Struct, Type, decayed, is_nameable, unqualified
from suiko.search.draft import Draft, Edit, Replacement, names_in
from suiko.search.rewrites.registry import Offers, Safety, rewrite

# Besides the first, this many of a variable's last reads are each inlined alone.
_LAST_READS = 3


def _is_narrow(ctype: Type) -> bool:
    return isinstance(ctype, Int) and ctype.size < 4


@rewrite(Safety.RISKY, 4, Evaluate, Declare)
def inline_variable(draft: Draft, node: Evaluate | Declare) -> Offers:
    """Its value in place of a variable: everywhere up to its next assignment, or in one place.

    t = a + b; f(t); g(t);    ->    f(a + b); g(a + b);
                                    t = a + b; f(a + b); g(t);
    """
    defined = _definition(draft, node)
    if defined is None:
        return
    local, value = defined
    reached = _reads_reached(draft, node, local.name)
    # Not where the variable, or one in its value, may have changed on the way.
    involved = {local.name, *names_in(value)}
    reads = [use for use in reached if not draft.changes(involved, node, use)]
    is_whole = reads == reached
    if not reads or not _can_be_inlined(draft, local, value, reads, is_whole):
        return
    value = _converted(draft, value, local.type)
    everywhere: dict[Node, Replacement] = {}
    for use in reads:
        everywhere |= _in_place_of(draft, use, value)
    yield Edit(everywhere | _without_definition(draft, node, local, len(reads)) if is_whole else everywhere)
    if len(reads) > 1:
        for use in dict.fromkeys([reads[0], *reads[-_LAST_READS:]]):
            yield Edit(_in_place_of(draft, use, value))


def _definition(draft: Draft, node: Evaluate | Declare) -> tuple[Declare, Expr] | None:
    """The local that the statement gives a value, and that value."""
    match node:
        case Declare(name, ctype, Expr() as value) if name in draft.locals and not isinstance(ctype, Array | Struct):
            return draft.locals[name], value
        case Evaluate(Assign("", Name(name), value)) if name in draft.locals:
            return draft.locals[name], value
    return None


def _reads_reached(draft: Draft, definition: Stmt, name: str) -> list[Name]:
    """In the order of the source, up to the next assignment. That one's own statement still reads the old value."""
    reads: list[Name] = []
    last_statement = None
    for use in draft.uses_after(name, definition):
        if draft.is_written(use):
            last_statement = last_statement or draft.statement(use)
        elif last_statement is None or draft.statement(use) is last_statement:
            reads.append(use)
    return reads


def _can_be_inlined(draft: Draft, local: Declare, value: Expr, reads: list[Name], is_whole: bool) -> bool:
    if isinstance(local.type, Struct):
        # Only one that is set once, and then copied or passed whole.
        is_set_and_read_once = len(draft.uses[local.name]) == 2
        if not is_set_and_read_once or not draft.is_value(reads[0]):
            return False
    return not tree.has_effects(value) or (is_whole and len(reads) == 1)


def _converted(draft: Draft, value: Expr, ctype: Type) -> Expr:
    """As the assignment converted it. An integer needs no cast to a word."""
    own = decayed(draft.typer(value))
    is_only_promoted = isinstance(own, Int) and isinstance(ctype, Int) and ctype.size == 4
    return value if own == ctype or is_only_promoted else tree.Cast(unqualified(ctype), value)


def _in_place_of(draft: Draft, use: Name, value: Expr) -> dict[Node, Replacement]:
    """With `&a` for `p`, `p->b` becomes `a.b` and `*p` becomes `a`."""
    parent = draft.parent[use]
    if isinstance(value, Unary) and value.op == "&":
        if isinstance(parent, Field) and parent.arrow:
            return {parent: build.member(value.operand, parent.name)}
        if isinstance(parent, Unary) and parent.op == "*":
            return {parent: value.operand}
    return {use: value}


def _without_definition(draft: Draft, definition: Stmt, local: Declare, reads: int) -> dict[Node, Replacement]:
    """And without the declaration, if nothing else uses the variable."""
    uses_that_go = reads if definition is local else reads + 1
    if len(draft.uses[local.name]) == uses_that_go and not draft.is_parameter(local):
        return {definition: (), local: ()}
    return {definition: tree.altered(local, initial=None) if definition is local else ()}


class _Naming(NamedTuple):
    """A new local for an expression."""

    expression: Expr
    stem: str
    # The likeliest first.
    types: list[Type]
    # Whether the local points at the expression, and does not hold its value.
    is_pointer: bool = False


@rewrite(Safety.RISKY, 1.5, Field, Index, Binary, tree.Call, tree.Cast, Unary, tree.Conditional, Name, tree.Constant)
def name_value(draft: Draft, node: Expr) -> Offers:
    """A local for a value: for a common subexpression from here on, or for this place alone.

    f(a + b); g(a + b);    ->    temp = a + b; f(temp); g(temp);
    """
    ctype = decayed(draft.typer(node))
    if not draft.is_value(node) or not isinstance(ctype, Int | Float | Pointer) or not is_nameable(ctype):
        return
    if _is_worth_a_name(draft, node):
        stem = "ptr" if isinstance(ctype, Pointer) else "temp"
        yield from _named(draft, _Naming(node, stem, _types_for(draft, node, ctype)))


def _is_worth_a_name(draft: Draft, node: Expr) -> bool:
    parent = draft.parent[node]
    if isinstance(node, Binary) and node.op in (*COMPARISONS, "&&", "||", ","):
        return False
    if literal_value(node) is not None:
        is_in_a_shift = isinstance(parent, Binary | Assign) and parent.op in ("<<", ">>")
        return not is_in_a_shift and not isinstance(parent, Unary | Index)
    if isinstance(node, Name) and node.name in draft.locals:
        # One copy, of a parameter that keeps its value.
        return draft.uses[node.name][0] is node and not draft.writes(node.name)
    return True


def _types_for(draft: Draft, node: Expr, ctype: Type) -> list[Type]:
    own = draft.scope.spelled(ctype) if isinstance(ctype, Int | Float) else unqualified(ctype)
    parent = draft.parent[node]
    if _is_narrow(ctype):
        return [own, draft.scope.integer(4, True)]
    if isinstance(ctype, Int) and isinstance(parent, Assign) and _is_narrow(stored := draft.typer(parent.target)):
        return [own, unqualified(stored), draft.scope.integer(2, True)]
    return [own]


@rewrite(Safety.PRESERVING, 1.5, Evaluate, only=("agbcc",))
def narrow_in_steps(draft: Draft, node: Evaluate) -> Offers:
    """A negative number that passes through two variables on its way to a byte is copied once more.

    p->kind = -2;    ->    { s32 wide = -2; s16 half = wide; p->kind = half; }
    """
    store = node.value
    if isinstance(store, Assign) and (literal_value(store.value) or 0) < 0 and _is_narrow(draft.typer(store.target)):
        wide = tree.altered(draft.new_local("wide", draft.scope.integer(4, True)), initial=store.value)
        half = tree.altered(draft.new_local("half", draft.scope.integer(2, True)), initial=Name(wide.name))
        yield (build.block(wide, half, Evaluate(tree.altered(store, value=Name(half.name)), origin=node.origin)),)


@rewrite(Safety.RISKY, 1.5, Field, Index, Name)
def name_address(draft: Draft, node: Expr) -> Offers:
    """A pointer to a member or a global, through which it is then reached.

    a->at.x = 0; a->at.y = 0;    ->    ptr = &a->at; ptr->x = 0; ptr->y = 0;
    """
    ctype = draft.typer(node)
    if not isinstance(ctype, Struct | Int | Float | Pointer) or not is_nameable(ctype):
        return
    if _lies_in_memory(draft, node) and (isinstance(ctype, Struct) or draft.is_first_mention(node)):
        yield from _named(draft, _Naming(node, "ptr", [Pointer(ctype)], is_pointer=True))


def _lies_in_memory(draft: Draft, node: Expr) -> bool:
    """At an address of its own, which a bit-field lacks."""
    if isinstance(node, Name):
        entity = draft.scope.lookup(node.name)
        return node.name not in draft.locals and entity is not None and entity.kind == "object"
    member = draft.typer.member(node) if isinstance(node, Field) else None
    return not (member and member.width)


def _named(draft: Draft, naming: _Naming) -> Iterator[Edit]:
    node = naming.expression
    value = build.address_of(node) if naming.is_pointer else node
    shared = _uses_that_can_share(draft, naming, value)
    for uses in (shared, [node]) if len(shared) > 1 else (shared,):
        for number, anchor in enumerate(_anchors(draft, node, uses, value)):
            # The other types are tried in the nearest place only.
            for ctype in naming.types if number == 0 else naming.types[:1]:
                local = draft.new_local(naming.stem, ctype)
                changes = _reached_through(draft, uses, Name(local.name), naming.is_pointer)
                inside = {old: new for old, new in changes.items() if draft.holds(anchor, old)}
                outside = {old: new for old, new in changes.items() if old not in inside}
                assignment = Evaluate(Assign("", Name(local.name), value))
                yield Edit({**outside, anchor: (assignment, draft.replaced(anchor, inside))}, local)


def _uses_that_can_share(draft: Draft, naming: _Naming, value: Expr) -> list[Expr]:
    """The expression and its later occurrences, where no local in it has changed on the way."""
    node = naming.expression
    same = [other for other in draft.occurrences[text(node)] if naming.is_pointer or draft.is_value(other)]
    uses = [node] if tree.has_effects(node) else same[same.index(node) :]
    names = names_in(value)
    if not any(draft.writes(name) for name in names if name in draft.locals):
        return uses
    return [use for use in uses if not draft.changes(names, draft.statement(node), use)]


def _reached_through(draft: Draft, uses: list[Expr], name: Name, is_pointer: bool) -> dict[Node, Replacement]:
    if not is_pointer:
        return dict.fromkeys(uses, name)
    changes: dict[Node, Replacement] = {}
    for use in uses:
        match parent := draft.parent[use]:
            case Field(name=member, arrow=False):
                changes[parent] = Field(name, member, True)
            case Unary("&"):
                changes[parent] = name
            case _:
                changes[use] = Unary("*", name)
    return changes


def _anchors(draft: Draft, first: Expr, uses: list[Expr], value: Expr) -> Iterator[Stmt]:
    """Statements that the assignment could go before: the nearest, the two before that, and one much earlier."""
    nearest = _statement_before_all(draft, first, uses)
    if nearest is None or isinstance(nearest, Declare | tree.Case):
        return
    yield nearest
    if tree.has_effects(value):
        return
    ready = draft.ready(value, nearest)
    earlier: list[Stmt] = []
    for holder in draft.ancestors(nearest):
        if isinstance(holder, tree.Block):
            earlier += reversed(draft.statements_between(holder, ready, nearest))
    yield from dict.fromkeys(earlier[:2] + earlier[-1:])


def _statement_before_all(draft: Draft, first: Expr, uses: list[Expr]) -> Stmt | None:
    """The one that holds `first`, in the innermost block that holds all the uses."""
    around_each = [set(draft.ancestors(use)) for use in uses]
    for outer in draft.ancestors(first):
        holder = draft.parent.get(outer)
        if isinstance(outer, Stmt) and isinstance(holder, tree.Block) and all(holder in it for it in around_each):
            return outer
    return None


@rewrite(Safety.RISKY, 1.5, Evaluate, Declare)
def reuse_pointer(draft: Draft, node: Evaluate | Declare) -> Offers:
    """A pointer that is at hand, for the thing that it points at.

    p = &a->b; f(p); a->b.c = 1;    ->    p = &a->b; f(p); p->c = 1;
    """
    match _definition(draft, node):
        case (local, Unary("&", place)):
            pointee = Unary("*", Name(local.name))
            yield from _everywhere_or_once(
                [_through(draft, other, pointee) for other in _later_equals(draft, node, local, place)]
            )


@rewrite(Safety.RISKY, 1.5, Evaluate, Declare)
def reuse_value(draft: Draft, node: Evaluate | Declare) -> Offers:
    """A local that holds a value, for the same value worked out again.

    t = a->b; f(t); g(a->b);    ->    t = a->b; f(t); g(t);
    """
    local, value = _definition(draft, node) or (None, None)
    if local and value and tree.children(value) and not tree.has_effects(value):
        equals = filter(draft.is_value, _later_equals(draft, node, local, value))
        yield from _everywhere_or_once([{other: Name(local.name)} for other in equals])


def _later_equals(draft: Draft, definition: Stmt, local: Declare, value: Expr) -> list[Expr]:
    """In the rest of the definition's block, for as long as the local and those in the value stay as they are."""
    home, involved = draft.parent[definition], {local.name, *names_in(value)}
    later = (other for other in draft.occurrences[text(value)] if draft.order[other] > draft.end(definition))
    return [other for other in later if draft.holds(home, other) and not draft.changes(involved, definition, other)]


def _through(draft: Draft, place: Expr, pointee: Unary) -> dict[Node, Replacement]:
    parent = draft.parent[place]
    if isinstance(parent, Field) and not parent.arrow:
        return {parent: build.member(pointee, parent.name)}
    return {parent: pointee.operand} if isinstance(parent, Unary) and parent.op == "&" else {place: pointee}


def _everywhere_or_once(changes: list[dict[Node, Replacement]]) -> Iterator[Edit]:
    if len(changes) > 1:
        yield Edit({node: new for change in changes for node, new in change.items()})
    yield from map(Edit, changes)
