"""Which live ranges share a variable, and so a register."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Assign, Declare, Evaluate, Name, Node, Stmt
from suiko.c.types import Array, Int, Pointer, Struct, Type, Void, decayed, is_same_type
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.arithmetic import COMMUTATIVE
from suiko.search.rewrites.registry import Offers, Safety, rewrite

_MAX_FREE_LOCALS = 2


@rewrite(Safety.RISKY, 2, Declare)
def merge_variables(draft: Draft, node: Declare) -> Offers:
    """One variable for two purposes gets one register for both.

    a = f(); g(a); b = f(); h(b);    ->    a = f(); g(a); a = f(); h(a);
    """
    uses = draft.uses_of(node.name)
    if not uses or not draft.is_local(node) or node.initial or isinstance(node.type, Array | Struct):
        return
    begins, ends = _live_range(draft, node)
    for other in draft.locals.values():
        if other is node or other.name not in draft.uses or not _are_alike(other.type, node.type):
            continue
        other_begins, other_ends = _live_range(draft, other)
        if other_ends <= begins or ends <= other_begins:
            yield Edit({node: (), **{use: Name(other.name) for use in uses}})


def _are_alike(one: Type, other: Type) -> bool:
    return is_same_type(one, other) or (isinstance(one, Int) and isinstance(other, Int))


def _live_range(draft: Draft, variable: Declare) -> tuple[int, int]:
    """Roughly, as orders: from the statement of its first use to that of its last. A parameter lives from the start."""
    uses = draft.uses[variable.name]
    if draft.is_parameter(variable):
        return 0, draft.span(variable, uses[-1]).stop
    return draft.order[draft.statement(uses[0])], draft.span(uses[0], uses[-1]).stop


@rewrite(Safety.RISKY, 2, Evaluate)
def split_variable(draft: Draft, node: Evaluate) -> Offers:
    """A new variable from this assignment to the end of its block.

    a = f(); g(a); a = f(); h(a);    ->    a = f(); g(a); var = f(); h(var);
    """
    assigned = build.as_assignment(node)
    old = draft.locals.get(text(assigned[0])) if assigned else None
    if not assigned or not old or draft.statement(draft.uses[old.name][0]) is node:
        return
    holder, later = draft.parent[node], draft.uses_after(old.name, node)
    if later and draft.holds(holder, later[0]):
        new = draft.new_local("var", old.type)
        changes: dict[Node, Replacement] = {use: Name(new.name) for use in later if draft.holds(holder, use)}
        changes[node] = Evaluate(Assign("", Name(new.name), assigned[1]))
        yield Edit(changes, new)


@rewrite(Safety.RISKY, 1.5, tree.Function)
def single_return(draft: Draft, node: tree.Function) -> Offers:
    """A result variable, in place of a `return` in each arm.

    if (c) { return 1; } return 2;    ->    if (c) { result = 1; } else { result = 2; } return result;
    """
    if isinstance(node.returns, Void):
        return
    result = draft.new_local("result", node.returns)
    if items := _assigning(node.body.items, result.name):
        yield Edit({node.body: build.block(*items, tree.Return(Name(result.name)))}, result)


def _assigning(items: tuple[Stmt, ...], result: str) -> tuple[Stmt, ...] | None:
    """The statements, with an assignment for each `return`. None unless every path comes to one."""
    for index, item in enumerate(items):
        before, after = items[:index], items[index + 1 :]
        if isinstance(item, tree.Return) and item.value:
            return (*before, Evaluate(Assign("", Name(result), item.value), origin=item.origin))
        if isinstance(item, tree.If) and build.leaves(item.then.items):
            then = _assigning(item.then.items, result)
            otherwise = _assigning((*(item.otherwise or build.block()).items, *after), result)
            if not then or not otherwise:
                return None
            return (*before, tree.altered(item, then=tree.Block(then), otherwise=tree.Block(otherwise)))
    return None


@rewrite(Safety.RISKY, 1, tree.Field, tree.Index, tree.Binary, tree.Call, Name)
def pass_through_local(draft: Draft, node: tree.Expr) -> Offers:
    """A value goes by way of a local that is done with, or is about to be set, and so into its register.

    a = f(); return g(a);    ->    a = f(); a = g(a); return a;
    a = f(b);                ->    a = b; a = f(a);
    """
    statement = draft.statement(node)
    if not isinstance(statement, Evaluate | tree.Return | tree.If) or not draft.is_value(node) or draft.is_test(node):
        return
    if isinstance(node, Name) and not (node.name in draft.locals and draft.is_parameter(draft.locals[node.name])):
        return
    ctype = decayed(draft.typer(node))
    free = [local for local in draft.locals.values() if _can_take(local, node, ctype) and _is_free(draft, local, node)]
    # Those that the statement itself names are the likeliest.
    free.sort(key=lambda local: not tree.mentions(statement, local.name))
    for local in free[:_MAX_FREE_LOCALS]:
        rest = draft.replaced(statement, {node: Name(local.name)})
        yield Edit({statement: (Evaluate(Assign("", Name(local.name), node)), rest)})


def _can_take(local: Declare, value: tree.Expr, ctype: Type) -> bool:
    if isinstance(local.type, Int) and isinstance(ctype, Int):
        is_update = isinstance(value, tree.Binary) and text(value.left) == local.name
        return is_update or local.type.size >= ctype.size
    return isinstance(ctype, Pointer) and is_same_type(local.type, ctype)


def _is_free(draft: Draft, local: Declare, value: tree.Expr) -> bool:
    """Whether the local's next mention, outside the value, sets it. Loops are left to the behavioural test."""
    if not draft.is_local(local) or not draft.uses_of(local.name):
        return False
    if not draft.holds(draft.parent[local], value):
        return False
    statement = draft.statement(value)
    later = [use for use in draft.uses[local.name] if draft.order[use] > draft.order[statement]]
    following = next((use for use in later if use is not value and not draft.holds(value, use)), None)
    if following is None:
        return True
    setting = draft.parent[following]
    if not isinstance(setting, Assign) or setting.op or setting.target is not following or setting.value is value:
        return False
    return tree.mentions(setting.value, local.name) == tree.mentions(value, local.name) * draft.holds(setting, value)


@rewrite(Safety.RISKY, 1.5, tree.Binary)
def name_in_turn(draft: Draft, node: tree.Binary) -> Offers:
    """One local for each of several values of one shape.

    f(a + 16); g(b + 16);    ->    var = a + 16; f(var); var = b + 16; g(var);
    """
    if not isinstance(node.right, tree.Constant) or not isinstance(draft.typer(node), Int) or draft.is_test(node):
        return
    holders = (draft.parent[number] for number in draft.occurrences[text(node.right)])
    alike = [other for other in holders if isinstance(other, tree.Binary) and other.op == node.op]
    by_statement = {draft.statement(other): other for other in reversed(alike) if not draft.is_test(other)}
    if alike[0] is not node or len(by_statement) < 2 or not all(type(at) is Evaluate for at in by_statement):
        return
    local = draft.new_local("var", draft.scope.integer(4, True))
    changes: dict[Node, Replacement] = {
        statement: (Evaluate(Assign("", Name(local.name), value)), draft.replaced(statement, {value: Name(local.name)}))
        for statement, value in by_statement.items()
    }
    yield Edit(changes, local)


@rewrite(Safety.RISKY, 3, Evaluate)
def store_first(draft: Draft, node: Evaluate) -> Offers:
    """The local is read back from where its value is stored, or is not needed at all.

    t = f(); p->a = t; g(t);    ->    p->a = f(); t = p->a; g(t);
                                      p->a = f(); g(p->a);
    """
    after = draft.following(node)
    match node.value, after and build.as_assignment(after):
        case Assign("", Name(name), value), (place, Name(stored)) if after and stored == name and name in draft.locals:
            if isinstance(place, Name) or tree.has_effects(place) or tree.mentions(place, name):
                return
            store = Evaluate(build.assignment(place, value), origin=node.origin + after.origin)
            yield Edit({node: store, after: Evaluate(Assign("", Name(name), place))})
            if len(draft.writes(name)) == 1 and draft.is_local(draft.locals[name]):
                reads: dict[Node, Replacement] = dict.fromkeys(draft.uses_after(name, after), place)
                yield Edit({node: store, after: (), draft.locals[name]: (), **reads})


@rewrite(Safety.RISKY, 6, Evaluate)
def update_in_place(draft: Draft, node: Evaluate) -> Offers:
    """GCC drops a store that a later one makes needless, so the first update of two looks like a local's.

    t = (u16)p->a + 1; f((s16)t); p->a = t & 7;    ->    p->a += 1; f(p->a); p->a &= 7;
    """
    match node.value:
        case Assign("", Name(name), tree.Binary(op, left, right)) if name in draft.locals:
            local, operands = draft.locals[name], (build.uncast(left), build.uncast(right))
        case _:
            return
    if len(draft.writes(name)) != 1 or not draft.is_local(local):
        return
    stores = filter(None, map(build.as_assignment, draft.rest(node)))
    places = {text(place) for place, value in stores if tree.mentions(value, name)}
    for place, other in (operands, operands[::-1]) if op in COMMUTATIVE else (operands,):
        if text(place) in places and not tree.has_effects(place):
            reads: dict[Node, Replacement] = {}
            for use in draft.uses_after(name, node):
                holder = draft.parent[use]
                is_idle = isinstance(holder, tree.Cast) and is_same_type(holder.type, draft.typer(place))
                reads[holder if is_idle else use] = place
            update = Evaluate(build.assignment(place, tree.Binary(op, place, other)), origin=node.origin)
            yield Edit({node: update, local: (), **reads})
