"""Which values have names."""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Assign, Declare, Evaluate, Expr, Name, Node, Stmt
from suiko.c.types import (
    Array,
    Float,
    Int,
    Pointer,
    Struct,
    Type,
    Void,
    decayed,
    is_nameable,
    is_same_type,
    unqualified,
)
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.registry import Offers, Safety, rewrite


def _names(value: Expr) -> set[str]:
    return {node.name for node in tree.walk(value) if isinstance(node, Name)}


def _is_narrow(ctype: Type) -> bool:
    return isinstance(ctype, Int) and ctype.size < 4


def _in_place_of(draft: Draft, use: Name, value: Expr) -> dict[Node, Replacement]:
    parent = draft.parent[use]
    if isinstance(value, tree.Unary) and value.op == "&":
        if isinstance(parent, tree.Field) and parent.arrow:
            return {parent: build.member(value.operand, parent.name)}
        if isinstance(parent, tree.Unary) and parent.op == "*":
            return {parent: value.operand}
    return {use: value}


@rewrite(Safety.RISKY, 4, Evaluate, Declare)
def inline_variable(draft: Draft, node: Evaluate | Declare) -> Offers:
    """Its value in place of a variable: everywhere up to its next assignment, or in one place."""
    if isinstance(node, Declare):
        name, value = node.name, node.initial if not isinstance(node.type, Array | Struct) else None
    else:
        plain = node.value if isinstance(node.value, Assign) and not node.value.op else None
        name, value = (text(plain.target), plain.value) if plain else ("", None)
    declaration, start = draft.locals.get(name), draft.order[node]
    if not declaration or not value or (isinstance(declaration.type, Struct) and len(draft.uses.get(name, ())) != 2):
        return
    later = [use for use in draft.uses.get(name, ()) if draft.order[use] > start and draft.statement(use) is not node]
    stop = next((use for use in later if draft.is_written(use)), None)
    reads = [
        use
        for use in later
        if not draft.is_written(use)
        and (not stop or draft.order[use] < draft.order[stop] or draft.statement(use) is draft.statement(stop))
    ]
    sound = [use for use in reads if not draft.changes({name, *_names(value)}, node, use)]
    is_whole, reads = sound == reads, sound
    own = decayed(draft.typer(value))
    if own != declaration.type and not (
        isinstance(own, Int) and isinstance(declaration.type, Int) and declaration.type.size == 4
    ):
        value = tree.Cast(unqualified(declaration.type), value)
    if not reads or (tree.has_effects(value) and (len(reads) > 1 or not is_whole)):
        return
    if isinstance(declaration.type, Struct) and not draft.is_value(reads[0]):
        return
    replace = {old: new for use in reads for old, new in _in_place_of(draft, use, value).items()}
    is_only = (
        len(draft.uses[name]) == len(reads) + (node is not declaration) and declaration not in draft.function.parameters
    )
    dropped: dict[Node, Replacement] = (
        {node: (), declaration: ()}
        if is_only
        else {node: tree.altered(node, initial=None) if node is declaration else ()}
    )
    yield Edit(replace | dropped if is_whole else replace)
    if len(reads) > 1:
        yield from (Edit(_in_place_of(draft, use, value)) for use in dict.fromkeys([reads[0], *reads[-3:]]))


def _anchors(draft: Draft, first: Node, others: list[Expr], value: Expr) -> Iterator[Stmt]:
    """Statements that an assignment could go before, for these uses: the nearest, and a few earlier ones."""
    holders = [set(draft.ancestors(other)) for other in others]
    anchor = next(
        (
            node
            for node in draft.ancestors(first)
            if isinstance(draft.parent.get(node), tree.Block) and all(draft.parent[node] in held for held in holders)
        ),
        None,
    )
    if not isinstance(anchor, Stmt) or isinstance(anchor, Declare | tree.Case):
        return
    yield anchor
    names = _names(value)
    written = [draft.order[use] for name in names for use in draft.writes(name) if name in draft.locals]
    written += [draft.order[draft.locals[name]] for name in names if name in draft.locals]
    ready = max((order for order in written if order < draft.order[anchor]), default=0)
    earlier = [
        item
        for holder in draft.ancestors(anchor)
        if isinstance(holder, tree.Block)
        for item in reversed(holder.items)
        if ready < draft.order[item] < draft.order[anchor] and not isinstance(item, Declare | tree.Case | tree.Label)
    ]
    if not tree.has_effects(value):
        yield from dict.fromkeys(earlier[:2] + earlier[-1:])


def _named(draft: Draft, value: Expr, ctypes: list[Type], stem: str, node: Expr, as_pointer: bool) -> Iterator[Edit]:
    same = [other for other in draft.occurrences[text(node)] if as_pointer or draft.is_value(other)]
    if tree.has_effects(node) or node not in same:
        same = [node]
    position = same.index(node)
    start, names = draft.statement(node), _names(value)
    is_steady = not any(draft.writes(name) for name in names if name in draft.locals)
    groups = [[use for use in same[position:] if is_steady or not draft.changes(names, start, use)], [node]]
    for uses in groups[: 1 + (len(groups[0]) > 1)]:
        for count, anchor in enumerate(_anchors(draft, node, uses, value)):
            for ctype in ctypes[: 1 if count else None]:
                local = draft.new_local(stem, ctype)
                name = Name(local.name)
                replace: dict[Node, Replacement] = {}
                for use in uses:
                    parent = draft.parent[use]
                    if as_pointer and isinstance(parent, tree.Field) and not parent.arrow:
                        replace[parent] = tree.Field(name, parent.name, True)
                    elif as_pointer and isinstance(parent, tree.Unary) and parent.op == "&":
                        replace[parent] = name
                    else:
                        replace[use] = tree.Unary("*", name) if as_pointer else name
                inside = {old: new for old, new in replace.items() if anchor in draft.ancestors(old)}
                outside = {old: new for old, new in replace.items() if old not in inside}
                yield Edit(
                    {**outside, anchor: (Evaluate(Assign("", name, value)), draft.replaced(anchor, inside))}, local
                )


@rewrite(
    Safety.RISKY,
    1.5,
    tree.Field,
    tree.Index,
    tree.Binary,
    tree.Call,
    tree.Cast,
    tree.Unary,
    tree.Conditional,
    Name,
    tree.Constant,
)
def name_value(draft: Draft, node: Expr) -> Offers:
    """A variable is computed where it is assigned, and competes for other registers than a passing value."""
    ctype, parent = decayed(draft.typer(node)), draft.parent[node]
    if not draft.is_value(node) or not isinstance(ctype, Int | Float | Pointer) or not is_nameable(ctype):
        return
    if isinstance(node, tree.Binary) and node.op in (*COMPARISONS, "&&", "||", ","):
        return
    if literal_value(node) is not None and (
        isinstance(parent, tree.Unary | tree.Index) or getattr(parent, "op", "") in ("<<", ">>")
    ):
        return
    if (
        isinstance(node, Name)
        and node.name in draft.locals
        and (draft.uses[node.name][0] is not node or draft.writes(node.name))
    ):
        return
    ctypes = [draft.scope.spelled(ctype) if isinstance(ctype, Int | Float) else unqualified(ctype)]
    if _is_narrow(ctype):
        ctypes.append(draft.scope.integer(4, True))
    elif isinstance(ctype, Int) and isinstance(parent, Assign) and _is_narrow(stored := draft.typer(parent.target)):
        ctypes += [unqualified(stored), draft.scope.integer(2, True)]
    yield from _named(draft, node, ctypes, "ptr" if isinstance(ctype, Pointer) else "temp", node, False)


@rewrite(Safety.PRESERVING, 1.5, Evaluate, only=("agbcc",))
def narrow_in_steps(draft: Draft, node: Evaluate) -> Offers:
    """A negative number that passes through two variables on its way to a byte is copied once more."""
    store = node.value
    if isinstance(store, Assign) and (literal_value(store.value) or 0) < 0 and _is_narrow(draft.typer(store.target)):
        wide = tree.altered(draft.new_local("wide", draft.scope.integer(4, True)), initial=store.value)
        half = tree.altered(draft.new_local("half", draft.scope.integer(2, True)), initial=Name(wide.name))
        yield (build.block(wide, half, Evaluate(tree.altered(store, value=Name(half.name)), origin=node.origin)),)


@rewrite(Safety.RISKY, 1.5, tree.Field, tree.Index, Name)
def name_address(draft: Draft, node: Expr) -> Offers:
    """A pointer to a member or a global, through which it is then reached."""
    ctype = draft.typer(node)
    member = draft.typer.member(node) if isinstance(node, tree.Field) else None
    if not isinstance(ctype, Struct | Int | Float | Pointer) or not is_nameable(ctype) or (member and member.width):
        return
    if isinstance(node, Name) and (
        node.name in draft.locals or getattr(draft.scope.lookup(node.name), "kind", "") != "object"
    ):
        return
    if isinstance(ctype, Struct) or node is draft.occurrences[text(node)][0]:
        yield from _named(draft, build.address_of(node), [Pointer(ctype)], "ptr", node, True)


@rewrite(Safety.RISKY, 2, Declare)
def merge_variables(draft: Draft, node: Declare) -> Offers:
    """One variable for two purposes gets one register for both."""
    uses = draft.uses.get(node.name)
    if not uses or draft.locals.get(node.name) is not node or node.initial or node in draft.function.parameters:
        return
    first, last = draft.statement(uses[0]), draft.span(uses[0], uses[-1]).stop
    for other in draft.locals.values():
        theirs = draft.uses.get(other.name)
        alike = is_same_type(other.type, node.type) or (isinstance(other.type, Int) and isinstance(node.type, Int))
        if theirs and other is not node and alike and not isinstance(node.type, Array | Struct):
            is_parameter = other in draft.function.parameters
            is_before = draft.span(other if is_parameter else theirs[0], theirs[-1]).stop <= draft.order[first]
            if is_before or (draft.order[draft.statement(theirs[0])] >= last and not is_parameter):
                yield Edit({node: (), **{use: Name(other.name) for use in uses}})


@rewrite(Safety.RISKY, 2, Evaluate)
def split_variable(draft: Draft, node: Evaluate) -> Offers:
    """A new variable from this assignment on."""
    assigned = build.as_assignment(node)
    declaration = draft.locals.get(text(assigned[0])) if assigned else None
    if not assigned or not declaration or draft.statement(draft.uses[declaration.name][0]) is node:
        return
    local, holder = draft.new_local("var", declaration.type), draft.parent[node]
    later = [
        use
        for use in draft.uses[declaration.name]
        if draft.order[use] > draft.order[node] and draft.statement(use) is not node
    ]
    if later and all(holder in draft.ancestors(use) for use in later[:1]):
        renamed: dict[Node, Replacement] = {use: Name(local.name) for use in later if holder in draft.ancestors(use)}
        yield Edit(renamed | {node: Evaluate(Assign("", Name(local.name), assigned[1]))}, local)


@rewrite(Safety.RISKY, 1.5, tree.Function)
def single_return(draft: Draft, node: tree.Function) -> Offers:
    """A result variable, in place of a `return` in each arm."""
    local = draft.new_local("result", node.returns)

    def assigning(items: tuple[Stmt, ...]) -> tuple[Stmt, ...] | None:
        for index, item in enumerate(items):
            if isinstance(item, tree.Return) and item.value:
                return (*items[:index], Evaluate(Assign("", Name(local.name), item.value), origin=item.origin))
            if isinstance(item, tree.If) and build.leaves(item.then.items):
                then, otherwise = (
                    assigning(item.then.items),
                    assigning((*(item.otherwise or build.block()).items, *items[index + 1 :])),
                )
                arms = then and otherwise and tree.altered(item, then=tree.Block(then), otherwise=tree.Block(otherwise))
                return (*items[:index], arms) if arms else None
        return None

    if not isinstance(node.returns, Void) and (items := assigning(node.body.items)):
        yield Edit({node.body: build.block(*items, tree.Return(Name(local.name)))}, local)
