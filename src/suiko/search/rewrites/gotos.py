"""A `goto` is mostly what is left of code that the source had twice, and of which the compiler kept one copy."""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.build import block, leaves, negated
from suiko.c.semantics import Typer
from suiko.c.tree import Binary, Block, If, Jump, Label, Node, Stmt
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite

Items = tuple[Stmt, ...]
# By how many statements a function may grow for the sake of one `goto`.
_MAX_GROWTH = 40
# Stands for a jump to the end of the statements that are being rewritten.
_TO_THE_END = Jump("goto", "")


@rewrite(Safety.PRESERVING, 4, Jump)
def structure_goto(draft: Draft, node: Jump) -> Offers:
    """What it leads to is copied to its place, and what it skips into the arms that do not.

    if (a) { if (b) { goto end; } f(); } g(); end:    ->    if (a) { if (!b) { f(); g(); } } else { g(); }
    if (a) { goto in; } else if (b) { in: f(); }       ->    if (a) { f(); } else if (b) { f(); }
    """
    label = _label_of(draft, node)
    if label is None:
        return
    holder = next(outer for outer in draft.ancestors(node) if isinstance(outer, Block) and draft.holds(outer, label))
    start, target = (_position_in(holder, inner, draft) for inner in (node, label))
    is_only_jumped_to = holder.items[target] is label and leaves(holder.items[:target])
    for end in (len(holder.items), target + 1) if is_only_jumped_to else (target + 1,):
        tail = _from_label(draft, label, holder, end)
        if tail is None or (start >= end and not leaves(tail)) or _changes_a_jump(draft, node, holder, tail):
            continue
        if any(item is node or draft.holds(item, node) for item in tail):
            continue  # It makes a loop.
        copy = tail if leaves(tail) else (*tail, _TO_THE_END)
        after = holder.items[max(end, start + 1) :]
        for change in _with_copy(draft, node, copy, holder):
            items = draft.replaced(holder, change | _label_if_last(draft, label)).items
            structured = _without_jump(items[: len(items) - len(after)], draft.typer)
            if structured is not None and _is_sound(holder, new := Block(structured + after)):
                yield Edit({holder: new})


def _with_copy(draft: Draft, jump: Jump, copy: Items, holder: Block) -> Iterator[dict[Node, Items]]:
    """Where a test does nothing but jump, the copy is likelier to have been in an `else`: it lies further on."""
    test = draft.parent[draft.parent[jump]]
    if isinstance(test, If) and not test.otherwise and test.then.items == (jump,) and len(copy) > 1:
        rest = draft.rest(test)
        if rest and draft.parent[test] is not holder and not any(map(build.has_labels, rest)):
            swapped = If(negated(test.condition, draft.typer), Block(rest), Block(copy))
            yield {test: (swapped,), **dict.fromkeys(rest, ())}
    yield {jump: copy}


def _label_of(draft: Draft, jump: Jump) -> Label | None:
    labels = (node for node in draft.nodes if isinstance(node, Label) and node.name == jump.label)
    return next(labels, None) if jump.keyword == "goto" else None


def _label_if_last(draft: Draft, label: Label) -> dict[Node, Items]:
    """Removes the label, if only one `goto` leads there."""
    jumps = [node for node in draft.nodes if isinstance(node, Jump) and node.label == label.name]
    return {label: ()} if len(jumps) == 1 else {}


def _position_in(holder: Block, node: Stmt, draft: Draft) -> int:
    return next(index for index, item in enumerate(holder.items) if item is node or draft.holds(item, node))


def _from_label(draft: Draft, label: Label, holder: Block, end: int) -> Items | None:
    """What runs from the label on, up to that position in the holder. None if it cannot be copied."""
    tail: list[Stmt] = []
    node: Node = label
    for outer in draft.ancestors(label):
        if not isinstance(outer, Block | If):
            return None
        if isinstance(outer, Block):
            if outer is not holder and any(isinstance(item, tree.Declare) for item in outer.items):
                return None
            for item in outer.items[outer.items.index(node) + 1 : end if outer is holder else None]:
                if not isinstance(item, Label | tree.Case):
                    tail.append(item)
                if leaves([item]):
                    return tuple(tail)
        if outer is holder:
            break
        node = outer
    return tuple(tail)


def _changes_a_jump(draft: Draft, jump: Jump, holder: Block, tail: Items) -> bool:
    """Whether a `break` or `continue` in the copy would belong to another loop or `switch`."""
    inside = (outer for outer in draft.ancestors(jump) if draft.holds(holder, outer) and outer is not holder)
    is_enclosed = any(isinstance(outer, tree.Loop | tree.Switch) for outer in inside)
    return is_enclosed and any(build.jumps_out(Block(tail), keyword) for keyword in ("break", "continue"))


def _jumps_to_the_end(node: Stmt) -> bool:
    jumps = (inner for inner in tree.statements(node) if isinstance(inner, Jump))
    return any(jump.keyword == "goto" and not jump.label for jump in jumps)


def _without_jump(items: Items, typer: Typer) -> Items | None:
    """What follows an `if` that has the jump goes into its arms. None for a jump out of a loop or a `switch`."""
    index = next((index for index, item in enumerate(items) if _jumps_to_the_end(item)), None)
    if index is None:
        return _reachable(items)
    before, item, rest = items[:index], items[index], items[index + 1 :]
    if isinstance(item, Jump):
        return before
    if not isinstance(item, If) or any(isinstance(later, tree.Declare) for later in rest):
        return None
    arms = (item.then.items, item.otherwise.items if item.otherwise else ())
    then, otherwise = (_without_jump(arm + rest, typer) for arm in arms)
    if then is None or otherwise is None:
        return None
    if not then:
        return (*before, If(negated(item.condition, typer), Block(otherwise)))
    return (*before, If(item.condition, Block(then), Block(otherwise) if otherwise else None))


def _reachable(items: Items) -> Items:
    for index in range(1, len(items)):
        if leaves(items[:index]) and not any(map(build.has_labels, items[index:])):
            return items[:index]
    return items


def _is_sound(old: Block, new: Block) -> bool:
    """No label that is still wanted has been lost or copied, and it has not grown too much."""
    statements = [list(tree.statements(version)) for version in (old, new)]
    cases = [sum(isinstance(node, tree.Case) for node in _outside_switches(version)) for version in (old, new)]
    before, after = ([node.name for node in nodes if isinstance(node, Label)] for nodes in statements)
    is_kept = len(set(after)) == len(after) >= len(before) - 1 and cases[0] == cases[1]
    wanted = {node.label for node in statements[1] if isinstance(node, Jump)}.intersection(before)
    return is_kept and wanted <= set(after) and len(statements[1]) - len(statements[0]) <= _MAX_GROWTH


def _outside_switches(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Stmt) and not isinstance(node, tree.Switch):
        for child in tree.children(node):
            yield from _outside_switches(child)


@rewrite(Safety.PRESERVING, 4, If)
def goto_as_condition(draft: Draft, node: If) -> Offers:
    """A jump to the `else` is a further test. One from further in is a test that the compiler knew the answer to.

    if (a) { if (b) { goto in; } f(); } else { in: g(); }    ->    if (a && !b) { f(); } else { g(); }
    """
    label = node.otherwise.items[0] if node.otherwise and node.otherwise.items else None
    if not node.otherwise or not isinstance(label, Label):
        return
    otherwise = draft.replaced(node.otherwise, _label_if_last(draft, label))
    if joined := _joined(node.condition, node.then, label, otherwise, draft.typer):
        yield joined
    match node.then.items:
        case [If(inner, first, Block() as second)] if not any(map(tree.has_effects, (node.condition, inner))):
            if joined := _joined(node.condition, second, label, otherwise, draft.typer):
                yield If(Binary("&&", node.condition, inner), first, block(joined))


def _joined(condition: tree.Expr, arm: Block, label: Label, otherwise: Block, typer: Typer) -> If | None:
    match arm.items:
        case [If(test, Block([Jump("goto", label.name)]), None), *rest]:
            return If(Binary("&&", condition, negated(test, typer)), block(*rest), otherwise)
    return None
