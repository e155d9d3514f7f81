"""Rolls up a loop whose body a compiler wrote out two or four times."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Binary, Block, Loop, Node, Stmt

Items = tuple[Stmt, ...]


def _as_first_copy(item: Stmt, name: str) -> tuple[int | None, Stmt]:
    """Which copy a statement belongs to, by what it adds to the counter. None if it does not use the counter."""
    added: set[int] = set()
    bare = tree.mentions(item, name)

    def plain(node: Node) -> Node:
        nonlocal bare
        if (
            isinstance(node, Binary)
            and node.op == "+"
            and text(node.left) == name
            and (amount := literal_value(node.right))
        ):
            added.add(amount)
            bare -= 1
            return node.left
        return node

    first = tree.transform(item, plain)
    if len(added) + bool(bare) > 1:
        return -1, item
    return next(iter(added), 0 if bare else None), first


def _one_copy(items: Items, name: str, count: int) -> Items | None:
    if not items or len(items) % count:
        return None
    copies: dict[int | None, list[Stmt]] = {}
    size = len(items) // count
    for index, item in enumerate(items):
        number, first = _as_first_copy(item, name)
        copies.setdefault(index // size if number is None else number, []).append(first)
    texts = [sorted(map(text, copies.get(number, ()))) for number in range(count)]
    return tuple(copies[0]) if len(texts[0]) == size and texts.count(texts[0]) == count else None


def rerolled(items: Items, index: int) -> Items | None:
    """The statements with the `for` at an index rolled up, and the turns that stand before it taken in."""
    loop = items[index]
    if not isinstance(loop, Loop) or not loop.start or not loop.step or not isinstance(test := loop.condition, Binary):
        return None
    start, step = build.as_assignment(loop.start), build.as_assignment(loop.step)
    if not start or not step or not isinstance(counter := start[0], tree.Name) or not isinstance(step[1], Binary):
        return None
    first, count, end = literal_value(start[1]), literal_value(step[1].right), literal_value(test.right)
    if first is None or end is None or count not in (2, 4) or step[1].op != "+" or (end - first) % count:
        return None
    if (
        text(test.left) != counter.name
        or test.op not in ("<", "!=")
        or not (body := _one_copy(loop.body.items, counter.name, count))
    ):
        return None
    if any(
        build.jumps_out(item, "break") or build.jumps_out(item, "continue") or build.has_labels(item) for item in body
    ):
        return None
    before = items[:index]
    for turns in range(min(first, count - 1), 0, -1):
        peeled = [
            build.substituted(item, counter.name, build.integer(first - 1 - turn))
            for turn in range(turns)
            for item in body
        ]
        if sorted(map(text, before[-len(peeled) :])) == sorted(map(text, peeled)):
            before, first = before[: -len(peeled)], first - turns
            break
    begin, advance = tree.Assign("", counter, build.integer(first)), tree.Postfix("++", counter)
    rolled = Loop("for", Binary("<", counter, test.right), Block(body), begin, advance, origin=loop.origin)
    return (*before, rolled, *items[index + 1 :])
