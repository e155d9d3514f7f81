"""The shapes of `if`, `?:` and `switch`."""

from suiko.c import build, tree
from suiko.c.build import block, leaves, negated
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Assign, Binary, Block, Case, Conditional, Evaluate, Expr, If, Jump, Return, Stmt, Switch
from suiko.c.types import Int, Struct, Void, decayed
from suiko.search import hazards
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite


def _rest(draft: Draft, node: Stmt) -> tuple[Stmt, ...]:
    items, index = draft.place(node)
    return items[index + 1 :]


def _absorbing(node: Stmt, new: tuple[Stmt, ...], rest: tuple[Stmt, ...]) -> Edit:
    return Edit({node: new, **dict.fromkeys(rest, ())})


def _exit_at_end(draft: Draft, node: Stmt) -> Stmt | None:
    """The statement that says what happens anyway when control runs off the end of the node's block."""
    owner = draft.parent[draft.parent[node]]
    if isinstance(owner, tree.Function):
        return Return() if isinstance(owner.returns, Void) else None
    if isinstance(owner, If):
        after = draft.following(owner)
        return _exit_at_end(draft, owner) if after is None else after if isinstance(after, Return | Jump) else None
    return Jump("continue") if isinstance(owner, tree.Loop) else None


@rewrite(Safety.PRESERVING, 4, If, Conditional)
def swap_arms(draft: Draft, node: If | Conditional) -> Offers:
    opposite = negated(node.condition, draft.typer)
    if isinstance(node, Conditional):
        yield Conditional(opposite, node.otherwise, node.then)
    elif node.otherwise:
        yield If(opposite, node.otherwise, node.then)
    elif leaves(node.then.items) and (rest := _rest(draft, node)) and not any(map(build.has_labels, rest)):
        if leaves(rest):
            yield _absorbing(node, (If(opposite, Block(rest)), *node.then.items), rest)
        yield _absorbing(node, (If(opposite, Block(rest), node.then),), rest)


@rewrite(Safety.PRESERVING, 2, If)
def leave_early(draft: Draft, node: If) -> Offers:
    """An `else` after a `return`, or none; a guard clause, or a nested body."""
    rest = _rest(draft, node)
    if any(map(build.has_labels, rest)) or any(
        isinstance(item, tree.Declare) for item in (*node.then.items[:1], *(node.otherwise or block()).items[:1])
    ):
        return
    ending = (
        rest[0]
        if len(rest) == 1 and isinstance(rest[0], Return | Jump)
        else None
        if rest
        else _exit_at_end(draft, node)
    )
    then = node.then.items if leaves(node.then.items) or not ending else (*node.then.items, ending)
    if node.otherwise and leaves(then):
        yield (If(node.condition, Block(then)), *node.otherwise.items)
    if not node.otherwise and leaves(node.then.items) and rest:
        yield _absorbing(node, (If(node.condition, node.then, Block(rest)),), rest)
        *body, last = node.then.items
        if body and text(last) == text(_exit_at_end(draft, node) or block()):
            yield _absorbing(node, (If(node.condition, block(*body), Block(rest)),), rest)
    if not node.otherwise and ending:
        yield (If(negated(node.condition, draft.typer), block(ending)), *node.then.items)
        if rest:
            yield _absorbing(node, (If(node.condition, Block(then), block(ending)),), rest)


@rewrite(Safety.PRESERVING, 1, tree.Function, only=("ido",))
def end_with_return(draft: Draft, node: tree.Function) -> Offers:
    """Unoptimised, even a last `return` is a jump."""
    if isinstance(node.returns, Void) and not leaves(node.body.items):
        yield Edit({node.body: block(*node.body.items, Return())})


@rewrite(Safety.PRESERVING, 1.5, If)
def nest_conditions(draft: Draft, node: If) -> Offers:
    condition, then, otherwise = node.condition, node.then, node.otherwise
    if build.has_labels(node):
        return
    if isinstance(condition, Binary) and condition.op == "&&":
        yield If(condition.left, block(If(condition.right, then, otherwise)), otherwise)
        if isinstance(ending := draft.following(node), Return) and not otherwise:
            yield If(condition.left, block(If(condition.right, then), ending))
    if isinstance(condition, Binary) and condition.op == "||":
        yield If(condition.left, then, block(If(condition.right, then, otherwise)))
    inner = then.items[0] if len(then.items) == 1 else None
    if isinstance(inner, If) and text(inner.otherwise or block()) == text(otherwise or block()):
        yield If(Binary("&&", condition, inner.condition), inner.then, otherwise)
    later = otherwise.items[0] if otherwise and len(otherwise.items) == 1 else None
    after = None if otherwise or not leaves(then.items) else draft.following(node)
    if isinstance(other := later or after, If) and text(other.then) == text(then):
        joined = If(Binary("||", condition, other.condition), then, other.otherwise)
        yield _absorbing(node, (joined,), (after,) if after else ())


def _only_assignment(arm: Block | None) -> tuple[Expr, Expr] | None:
    return build.as_assignment(arm.items[0]) if arm and len(arm.items) == 1 else None


def _agree(draft: Draft, one: Expr, other: Expr) -> bool:
    """Whether two values can be the arms of `?:`."""
    first, second = (decayed(draft.typer(side)) for side in (one, other))
    numbers = isinstance(first, Int) and isinstance(second, Int)
    return not isinstance(first, Struct) and (numbers or first == second)


@rewrite(Safety.RISKY, 3, If)
def choose_value(draft: Draft, node: If) -> Offers:
    """One of two values, as `?:`, as two arms, or as a default that is overridden."""
    then, otherwise, opposite = (
        _only_assignment(node.then),
        _only_assignment(node.otherwise),
        negated(node.condition, draft.typer),
    )
    items, index = draft.place(node)
    before = build.as_assignment(items[index - 1]) if index and not node.otherwise else None
    if then and before and text(before[0]) == text(then[0]):
        default, name = items[index - 1], text(then[0])
        test, value = (build.substituted(part, name, before[1]) for part in (node.condition, then[1]))
        overriding = block(Evaluate(Assign("", then[0], value)))
        forms: list[Stmt] = [
            If(test, overriding, block(default)),
            If(negated(test, draft.typer), block(default), overriding),
        ]
        if _agree(draft, then[1], before[1]):
            forms += [Evaluate(Assign("", then[0], Conditional(test, value, before[1])))]
            forms += [Evaluate(Assign("", then[0], Conditional(negated(test, draft.typer), before[1], value)))]
        if not tree.has_effects(before[1]):
            yield from (Edit({default: (), node: form}) for form in forms)
        yield Edit({default: overriding.items, node: If(negated(test, draft.typer), block(default))})
    elif then and otherwise and node.otherwise and text(then[0]) == text(otherwise[0]):
        if _agree(draft, then[1], otherwise[1]):
            yield Evaluate(Assign("", then[0], Conditional(node.condition, then[1], otherwise[1])))
        if text(then[0]) not in text(node.condition):
            yield (*node.otherwise.items, If(node.condition, node.then))
            yield (*node.then.items, If(opposite, node.otherwise))
    elif then and not node.otherwise and not tree.has_effects(then[0]) and _agree(draft, *then):
        yield Evaluate(Assign("", then[0], Conditional(node.condition, then[1], then[0])))
        yield Evaluate(Assign("", then[0], Conditional(opposite, then[0], then[1])))


@rewrite(Safety.RISKY, 1.5, If, Return)
def return_test(draft: Draft, node: If | Return) -> Offers:
    """`if (c) return 1; return 0;` and `return c;`"""
    if isinstance(node, Return):
        if isinstance(node.value, Binary) and node.value.op in (*COMPARISONS, "&&", "||"):
            yield If(node.value, block(Return(build.integer(1)))), Return(build.integer(0))
        return
    after = None if node.otherwise else draft.following(node)
    arms = (*node.then.items, *(node.otherwise.items if node.otherwise else (after,)))
    values = [arm.value for arm in arms if isinstance(arm, Return) and arm.value]
    if len(values) == len(arms) == 2 and _agree(draft, *values):
        numbers = [literal_value(value) for value in values]
        test = (
            node.condition if numbers == [1, 0] else negated(node.condition, draft.typer) if numbers == [0, 1] else None
        )
        for value in filter(None, (test, Conditional(node.condition, *values))):
            yield _absorbing(node, (Return(value),), (after,) if after else ())


@rewrite(Safety.RISKY, 2, Conditional)
def expand_conditional(draft: Draft, node: Conditional) -> Offers:
    statement = draft.statement(node)
    if isinstance(statement, Evaluate | Return):
        then, otherwise = (block(draft.replaced(statement, {node: arm})) for arm in (node.then, node.otherwise))
        yield Edit({statement: If(node.condition, then, otherwise)})


def _with_tail(arm: Block, tail: Stmt) -> Block:
    """An arm that ends by setting a variable for the tail gets the tail with that value in it."""
    last = arm.items[-1] if arm.items else None
    if leaves(arm.items):
        return arm
    if isinstance(last, If) and last.otherwise:
        return Block(
            (
                *arm.items[:-1],
                tree.altered(last, then=_with_tail(last.then, tail), otherwise=_with_tail(last.otherwise, tail)),
            )
        )
    assigned = last and build.as_assignment(last)
    if assigned and isinstance(assigned[0], tree.Name) and tree.mentions(tail, assigned[0].name) == 1:
        written = build.as_assignment(tail)
        if not written or text(written[0]) != assigned[0].name:
            return Block((*arm.items[:-1], build.substituted(tail, assigned[0].name, assigned[1])))
    return Block((*arm.items, tail))


@rewrite(Safety.RISKY, 3, If)
def share_tail(draft: Draft, node: If) -> Offers:
    """The statement after an `if`, written in each arm; or the reverse."""
    after, then, otherwise = draft.following(node), node.then, node.otherwise or block()
    if isinstance(after, Evaluate | Return):
        yield _absorbing(node, (If(node.condition, _with_tail(then, after), _with_tail(otherwise, after)),), (after,))
        yield _absorbing(
            node, (If(node.condition, block(*then.items, after), block(*otherwise.items, after)),), (after,)
        )
    if then.items and otherwise.items and text(then.items[-1]) == text(otherwise.items[-1]):
        yield If(node.condition, Block(then.items[:-1]), Block(otherwise.items[:-1])), then.items[-1]
    if (
        then.items
        and otherwise.items
        and text(then.items[0]) == text(otherwise.items[0])
        and isinstance(then.items[0], Evaluate)
    ):
        yield then.items[0], If(node.condition, Block(then.items[1:]), Block(otherwise.items[1:]))


def _tested_values(condition: Expr) -> tuple[Expr, list[Expr]] | None:
    if isinstance(condition, Binary) and condition.op == "||":
        left, right = _tested_values(condition.left), _tested_values(condition.right)
        return (left[0], left[1] + right[1]) if left and right and text(left[0]) == text(right[0]) else None
    if isinstance(condition, Binary) and condition.op == "==" and literal_value(condition.right) is not None:
        return condition.left, [condition.right]
    return None


@rewrite(Safety.PRESERVING, 1.5, If, unless=hazards.chain_is_unlike_switch)
def to_switch(draft: Draft, node: If) -> Offers:
    items: list[Stmt] = []
    seen: list[int | None] = []
    first = _tested_values(node.condition)
    if (
        not first
        or not isinstance(draft.typer(first[0]), Int)
        or tree.has_effects(first[0])
        or build.jumps_out(node, "break")
    ):
        return
    remaining: tuple[Stmt, ...] = (node,)
    while len(remaining) == 1 and isinstance(arm := remaining[0], If):
        tested = _tested_values(arm.condition)
        if not tested or text(tested[0]) != text(first[0]):
            break
        seen += map(literal_value, tested[1])
        items += [*map(Case, tested[1]), *arm.then.items, *([] if leaves(arm.then.items) else [Jump("break")])]
        remaining = arm.otherwise.items if arm.otherwise else ()
    items += [Case(None), *remaining, Jump("break")] if remaining else []
    if len(set(seen)) == len(seen) and not any(isinstance(item, tree.Declare) for item in items):
        yield Switch(first[0], Block(tuple(items)))


def _case_groups(node: Switch) -> list[list[Stmt]]:
    """Runs of cases that do not fall into each other."""
    groups: list[list[Stmt]] = [[]]
    for item in node.body.items:
        if isinstance(item, Case) and leaves(groups[-1]):
            groups.append([])
        groups[-1].append(item)
    groups[-1] += [] if leaves(groups[-1]) else [Jump("break")]
    return groups


@rewrite(Safety.PRESERVING, 2, Switch)
def rearrange_switch(draft: Draft, node: Switch) -> Offers:
    """The order of the cases, and cases that do nothing, shape the tree of comparisons."""
    groups = _case_groups(node)

    def of(*runs: list[Stmt]) -> Switch:
        return Switch(node.value, Block(tuple(item for run in runs for item in run)))

    for index in range(len(groups) - 1):
        yield of(*groups[:index], groups[index + 1], groups[index], *groups[index + 2 :])
    for index, group in enumerate(groups):
        if "default:" in map(text, group) and len(groups) > 2:
            others = groups[:index] + groups[index + 1 :]
            yield from (of(*others, group), of(group, *others))
        count = next((at for at, item in enumerate(group) if not isinstance(item, Case)), 0)
        if 1 < count <= 4 and not any(map(build.has_labels, group[count:])):
            # Cases with the same statements are merged late, after the tree is built.
            yield of(*groups[:index], *([case, *group[count:]] for case in group[:count]), *groups[index + 1 :])
    cases = [item.value for item in node.body.items if isinstance(item, Case)]
    values = [value for case in cases if (value := literal_value(case)) is not None]
    if len(values) < len(cases) - (None in cases) or not values:
        return
    unused = [value for value in range(max(0, min(values) - 1), max(values) + 2)[:40] if value not in values]
    for value in dict.fromkeys(unused[:2] + unused[-2:]):
        extra = Case(build.integer(value))
        if None in cases:
            yield of(
                *(
                    [new for item in run for new in ([extra, item] if text(item) == "default:" else [item])]
                    for run in groups
                )
            )
        else:
            yield of(*groups, [extra, Jump("break")])
    if None not in cases:
        yield of(*groups, [Case(None), Jump("break")])


@rewrite(Safety.PRESERVING, 1.5, Switch, unless=hazards.tests_volatile)
def from_switch(draft: Draft, node: Switch) -> Offers:
    chain: Block | None = None
    groups = sorted(_case_groups(node), key=lambda group: "default:" in map(text, group))
    for group in reversed(groups):
        count = next(index for index, item in enumerate(group) if not isinstance(item, Case))
        body = Block(tuple(group[count : -1 if text(group[-1]) == "break;" else None]))
        if not count or build.has_labels(body) or build.jumps_out(body, "break") or tree.has_effects(node.value):
            return
        tests = [
            Binary("==", node.value, case.value) for case in group[:count] if isinstance(case, Case) and case.value
        ]
        condition = None if len(tests) < count else tests[0]
        for test in tests[1:] if condition else ():
            condition = Binary("||", condition or test, test)
        chain = block(If(condition, body, chain)) if condition else body
    if chain:
        yield chain.items
