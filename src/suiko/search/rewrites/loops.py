"""The forms of a loop."""

from suiko.c import build, tree
from suiko.c.build import block
from suiko.c.loops import top_tested
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Binary, Block, Evaluate, If, Loop, Stmt
from suiko.c.unrolling import rerolled
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite


@rewrite(Safety.RISKY, 3, Loop, If)
def test_first(draft: Draft, node: Stmt) -> Offers:
    """It takes the guard for the loop's first test, and `i != n` for `i < n`, without proof of either."""
    if items := top_tested(*draft.place(node), draft.typer):
        yield Edit({draft.parent[node]: Block(items)})


@rewrite(Safety.PRESERVING, 3, Loop)
def test_last(draft: Draft, node: Loop) -> Offers:
    if node.form == "do" or not node.condition or (node.step and build.jumps_out(node.body, "continue")):
        return
    start = [Evaluate(node.start)] if node.start else []
    body = block(*node.body.items, *([Evaluate(node.step)] if node.step else []))
    if node.form == "for":
        yield (*start, Loop("while", node.condition, body))
    leave = If(build.negated(node.condition, draft.typer), block(tree.Jump("break")))
    if not any(isinstance(item, tree.Declare) for item in body.items):
        yield (*start, Loop("while", build.integer(1), block(leave, *body.items)))
    yield (*start, If(node.condition, block(Loop("do", node.condition, body))))


@rewrite(Safety.RISKY, 3, Loop)
def reshape_loop(draft: Draft, node: Loop) -> Offers:
    """Whether the first test is needed, `!=` or `<`, and which updates are the loop's own."""
    condition, items = node.condition, node.body.items
    if not condition:
        return
    if node.form == "do":
        yield Loop("while", condition, node.body)
    elif node.start and node.step:
        yield Evaluate(node.start), Loop("do", condition, block(*items, Evaluate(node.step)))
    forms = (
        {"!=": ("<", ">"), "<": ("!=",), ">": ("!=",)}.get(condition.op, ()) if isinstance(condition, Binary) else ()
    )
    if isinstance(condition, Binary):
        yield from (Edit({condition: Binary(op, condition.left, condition.right)}) for op in forms)
    for item in items:
        assigned = build.as_assignment(item)
        if isinstance(item, Evaluate) and assigned and tree.mentions(assigned[1], text(assigned[0])):
            # A scheduler moves an update as far up as it can.
            rest = tuple(other for other in items if other is not item)
            if node.form == "for" and node.step:
                steps = Binary(",", node.step, item.value), Binary(",", item.value, node.step)
                yield from (tree.altered(node, body=Block(rest), step=step) for step in steps)
            elif item is not items[-1]:
                siblings, index = draft.place(node)
                moved = (*siblings[:index], tree.altered(node, body=block(*rest, item)), *siblings[index + 1 :])
                yield Edit({draft.parent[node]: Block(top_tested(moved, index, draft.typer) or moved)})


@rewrite(Safety.RISKY, 3, Loop)
def roll_up(draft: Draft, node: Loop) -> Offers:
    if items := rerolled(*draft.place(node)):
        yield Edit({draft.parent[node]: Block(items)})


@rewrite(Safety.RISKY, 2, Loop)
def move_start(draft: Draft, node: Loop) -> Offers:
    """The first assignment of a `for`, inside it or among the statements before it."""
    items, index = draft.place(node)
    before = items[index - 1] if index else None
    if node.start and isinstance(before, Evaluate):
        yield Edit({before: (Evaluate(node.start), before), node: tree.altered(node, start=None)})
        yield Edit({before: (), node: tree.altered(node, start=Binary(",", node.start, before.value))})


@rewrite(Safety.RISKY, 3, Loop)
def count_up(draft: Draft, node: Loop) -> Offers:
    """GCC counts down where the counter is used for nothing else."""
    first, step = node.start and build.as_assignment(node.start), node.step
    if first and step and isinstance(test := node.condition, Binary) and text(step) == text(first[0]) + "--":
        count, is_inclusive = literal_value(first[1]), test.op == ">=" or literal_value(test.right) == -1
        if not tree.mentions(node.body, text(first[0])):
            bound = build.plus(first[1], is_inclusive) if count is None else build.integer(count + is_inclusive)
            start = tree.Assign("", first[0], build.integer(0))
            yield Loop("for", Binary("<", first[0], bound), node.body, start, tree.Postfix("++", first[0]))


@rewrite(Safety.RISKY, 3, Loop)
def index_by_counter(draft: Draft, node: Loop) -> Offers:
    """Compilers turn `a[i]` into a pointer that steps along."""
    first, (items, index) = node.start and build.as_assignment(node.start), draft.place(node)
    if not first or literal_value(first[1]) != 0 or text(node.step or node.body) != text(first[0]) + "++":
        return
    for update in node.body.items:
        stepped = build.as_assignment(update)
        if (
            not stepped
            or not isinstance(stepped[1], Binary)
            or stepped[1].op != "+"
            or text(stepped[1].left) != (name := text(stepped[0]))
        ):
            continue
        for setup in items[:index]:
            begun = build.as_assignment(setup)
            if begun and text(begun[0]) == name and name in draft.locals:
                amount = stepped[1].right
                offset = first[0] if literal_value(amount) == 1 else Binary("*", first[0], amount)
                value = offset if literal_value(begun[1]) == 0 else Binary("+", begun[1], offset)
                body = Block(tuple(item for item in node.body.items if item is not update))
                yield Edit({setup: (), node.body: build.substituted(body, name, value)})
