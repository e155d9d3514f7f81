"""`switch`, and the chain of `if`s that does the same."""

from collections.abc import Iterator
from itertools import takewhile

from suiko.c import build, tree
from suiko.c.build import block, leaves
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Binary, Block, Case, Expr, If, Jump, Stmt, Switch
from suiko.c.types import Int
from suiko.search import hazards
from suiko.search.draft import Draft
from suiko.search.rewrites.registry import Offers, Safety, rewrite

# Labels and statements that control enters only by those labels, and that end by leaving.
Group = list[Stmt]
_MAX_LABELS_TO_SEPARATE = 4
# Values that no case has are looked for among this many, from just below the lowest case.
_RANGE_FOR_IDLE_CASES = 40


def _tested_values(condition: Expr) -> tuple[Expr, list[Expr]] | None:
    """`x`, and 1 and 5, for `x == 1 || x == 5`."""
    match condition:
        case Binary("==", subject, value) if literal_value(value) is not None:
            return subject, [value]
        case Binary("||", first, second):
            left, right = _tested_values(first), _tested_values(second)
            if left and right and text(left[0]) == text(right[0]):
                return left[0], left[1] + right[1]
    return None


@rewrite(Safety.PRESERVING, 1.5, If, unless=hazards.chain_is_unlike_switch)
def to_switch(draft: Draft, node: If) -> Offers:
    """A small `switch` compiles to comparisons too, but all of them come first.

    if (x == 1) { a(); } else if (x == 5) { b(); }    ->    switch (x) { case 1: a(); break; case 5: b(); break; }
    """
    first = _tested_values(node.condition)
    if first is None:
        return
    subject = first[0]
    if not isinstance(draft.typer(subject), Int) or tree.has_effects(subject) or build.jumps_out(node, "break"):
        return
    items = list(_as_cases((node,), subject))
    values = [literal_value(item.value) for item in items if isinstance(item, Case) and item.value]
    if len(set(values)) == len(values) and not any(isinstance(item, tree.Declare) for item in items):
        yield Switch(subject, block(*items))


def _as_cases(chain: tuple[Stmt, ...], subject: Expr) -> Iterator[Stmt]:
    """What is left, where the chain stops testing the subject, is the default."""
    while len(chain) == 1 and isinstance(link := chain[0], If):
        tested = _tested_values(link.condition)
        if not tested or text(tested[0]) != text(subject):
            break
        yield from map(Case, tested[1])
        yield from link.then.items
        if not leaves(link.then.items):
            yield Jump("break")
        chain = link.otherwise.items if link.otherwise else ()
    if chain:
        yield from (Case(None), *chain, Jump("break"))


def _groups(node: Switch) -> list[Group]:
    groups: list[Group] = [[]]
    for item in node.body.items:
        if isinstance(item, Case) and leaves(groups[-1]):
            groups.append([])
        groups[-1].append(item)
    if not leaves(groups[-1]):
        groups[-1].append(Jump("break"))
    return groups


def _is_default(item: Stmt) -> bool:
    return isinstance(item, Case) and item.value is None


def _has_default(group: Group) -> bool:
    return any(map(_is_default, group))


def _labels_and_body(group: Group) -> tuple[list[Case], list[Stmt]]:
    labels = [item for item in takewhile(lambda item: isinstance(item, Case), group) if isinstance(item, Case)]
    return labels, group[len(labels) :]


@rewrite(Safety.PRESERVING, 2, Switch)
def rearrange_switch(draft: Draft, node: Switch) -> Offers:
    """The order of the cases, and cases that do nothing, shape the tree of comparisons.

    case 1: a(); break; case 2: b(); break;    ->    case 2: b(); break; case 1: a(); break;
    case 1: case 2: a(); break;                ->    case 1: a(); break; case 2: a(); break;
    case 1: a(); break;                        ->    case 1: a(); break; case 0: break;
    case 1: default: a(); break;               ->    default: a(); break;
    """
    groups = _groups(node)
    for arrangement in (*_reordered(groups), *_with_idle_cases(node, groups), *_without_idle_cases(groups)):
        yield Switch(node.value, Block(tuple(item for group in arrangement for item in group)))


def _reordered(groups: list[Group]) -> Iterator[list[Group]]:
    for index in range(len(groups) - 1):
        yield [*groups[:index], groups[index + 1], groups[index], *groups[index + 2 :]]
    for index, group in enumerate(groups):
        before, after = groups[:index], groups[index + 1 :]
        if _has_default(group) and len(groups) > 2:
            yield [*before, *after, group]
            yield [group, *before, *after]
        # Cases with the same statements are merged late, after the tree is built.
        labels, body = _labels_and_body(group)
        if 1 < len(labels) <= _MAX_LABELS_TO_SEPARATE and not any(map(build.has_labels, body)):
            yield [*before, *([label, *body] for label in labels), *after]


def _with_idle_cases(node: Switch, groups: list[Group]) -> Iterator[list[Group]]:
    has_default = any(map(_is_default, node.body.items))
    labels = [literal_value(item.value) for item in node.body.items if isinstance(item, Case) and item.value]
    values = [value for value in labels if value is not None]
    if not values or len(values) < len(labels):
        return
    nearby = range(max(0, min(values) - 1), max(values) + 2)[:_RANGE_FOR_IDLE_CASES]
    unused = [value for value in nearby if value not in values]
    for value in dict.fromkeys(unused[:2] + unused[-2:]):
        label = Case(build.integer(value))
        if has_default:
            yield [_beside_the_default(group, label) for group in groups]
        else:
            yield [*groups, [label, Jump("break")]]
    if not has_default:
        yield [*groups, [Case(None), Jump("break")]]


def _without_idle_cases(groups: list[Group]) -> Iterator[list[Group]]:
    """Those that do what the default does."""
    by_default = next((_labels_and_body(group)[1] for group in groups if _has_default(group)), [Jump("break")])
    for index, group in enumerate(groups):
        labels, body = _labels_and_body(group)
        if list(map(text, body)) != list(map(text, by_default)) or any(map(build.has_labels, body)):
            continue
        if not all(map(_is_default, labels)):
            kept: Group = [Case(None), *body] if _has_default(group) else []
            yield [*groups[:index], kept, *groups[index + 1 :]]


def _beside_the_default(group: Group, label: Case) -> Group:
    for index, item in enumerate(group):
        if _is_default(item):
            return [*group[:index], label, *group[index:]]
    return group


@rewrite(Safety.PRESERVING, 1.5, Switch, unless=hazards.tests_volatile)
def from_switch(draft: Draft, node: Switch) -> Offers:
    """The reverse of `to_switch`.

    switch (x) { case 1: a(); break; default: b(); }    ->    if (x == 1) { a(); } else { b(); }
    """
    if tree.has_effects(node.value):
        return
    # It is built from its last `else`, which is the default, backwards.
    chain: Block | None = None
    for group in sorted(_groups(node), key=_has_default)[::-1]:
        labels, statements = _labels_and_body(group)
        if isinstance(last := statements[-1], Jump) and last.keyword == "break":
            statements.pop()
        body = block(*statements)
        if not labels or build.has_labels(body) or build.jumps_out(body, "break"):
            return
        chain = body if _has_default(group) else block(If(_is_one_of(node.value, labels), body, chain))
    if chain:
        yield chain.items


def _is_one_of(subject: Expr, labels: list[Case]) -> Expr:
    condition, *others = (Binary("==", subject, label.value) for label in labels if label.value)
    for test in others:
        condition = Binary("||", condition, test)
    return condition
