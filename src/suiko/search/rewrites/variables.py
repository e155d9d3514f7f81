"""Which live ranges share a variable, and so a register."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Assign, Declare, Evaluate, Name, Node, Stmt
from suiko.c.types import Array, Int, Struct, Type, Void, is_same_type
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.registry import Offers, Safety, rewrite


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
