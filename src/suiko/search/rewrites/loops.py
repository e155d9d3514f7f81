"""The forms of a loop."""

from suiko.c import build, tree
from suiko.c.build import block
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.transforms.loops import top_tested
from suiko.c.tree import Binary, Block, Evaluate, Expr, If, Loop, Stmt
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite

# A counter that goes in steps of one stops at the same place under any of these.
_OTHER_TESTS = {"!=": ("<", ">"), "<": ("!=",), ">": ("!=",)}


@rewrite(Safety.RISKY, 3, Loop, If)
def test_first(draft: Draft, node: Stmt) -> Offers:
    """It takes the guard for the loop's first test, and `i != n` for `i < n`, without proof of either.

    i = 0; if (n > 0) { do { f(i); i++; } while (i < n); }    ->    for (i = 0; i < n; i++) { f(i); }
    """
    if items := top_tested(*draft.place(node), draft.typer):
        yield Edit({draft.parent[node]: Block(items)})


@rewrite(Safety.PRESERVING, 3, Loop)
def test_last(draft: Draft, node: Loop) -> Offers:
    """The forms that are nearer to the code.

    for (i = 0; i < n; i++) { f(i); }    ->    i = 0; while (i < n) { f(i); i++; }
                                               i = 0; while (1) { if (i >= n) { break; } f(i); i++; }
                                               i = 0; if (i < n) { do { f(i); i++; } while (i < n); }
    """
    if node.form == "do" or not node.condition:
        return
    if node.step and build.jumps_out(node.body, "continue"):
        return  # It would skip the step.
    start = [Evaluate(node.start)] if node.start else []
    step = [Evaluate(node.step)] if node.step else []
    body = block(*node.body.items, *step)
    if node.form == "for":
        yield (*start, Loop("while", node.condition, body))
    if not any(isinstance(item, tree.Declare) for item in body.items):
        leave = If(build.negated(node.condition, draft.typer), block(tree.Jump("break")))
        yield (*start, Loop("while", build.integer(1), block(leave, *body.items)))
    yield (*start, If(node.condition, block(Loop("do", node.condition, body))))


@rewrite(Safety.RISKY, 3, Loop)
def reshape_loop(draft: Draft, node: Loop) -> Offers:
    """Whether the first test is needed, `!=` or `<`, and which updates are the loop's own.

    do { ... } while (c);              <->    while (c) { ... }
    i != n                             <->    i < n
    for (; c; i++) { p++; f(); }        ->    for (; c; i++, p++) { f(); }
    """
    condition = node.condition
    if not condition:
        return
    if node.form == "do":
        yield Loop("while", condition, node.body)
    elif node.start and node.step:
        yield Evaluate(node.start), Loop("do", condition, block(*node.body.items, Evaluate(node.step)))
    if isinstance(condition, Binary):
        for op in _OTHER_TESTS.get(condition.op, ()):
            yield Edit({condition: Binary(op, condition.left, condition.right)})
    for item in node.body.items:
        if isinstance(item, Evaluate) and _is_update(item):
            yield from _with_the_update_last(draft, node, item)


def _is_update(statement: Evaluate) -> bool:
    """Whether it gives a variable a value that depends on its old one."""
    assigned = build.as_assignment(statement)
    return assigned is not None and tree.mentions(assigned[1], text(assigned[0])) > 0


def _with_the_update_last(draft: Draft, loop: Loop, update: Evaluate) -> Offers:
    """A scheduler moves an update as far up as it can."""
    rest = [item for item in loop.body.items if item is not update]
    if loop.form == "for" and loop.step:
        yield tree.altered(loop, body=block(*rest), step=Binary(",", loop.step, update.value))
        yield tree.altered(loop, body=block(*rest), step=Binary(",", update.value, loop.step))
    elif update is not loop.body.items[-1]:
        siblings, index = draft.place(loop)
        moved = (*siblings[:index], tree.altered(loop, body=block(*rest, update)), *siblings[index + 1 :])
        yield Edit({draft.parent[loop]: Block(top_tested(moved, index, draft.typer) or moved)})


@rewrite(Safety.RISKY, 2, Loop)
def move_start(draft: Draft, node: Loop) -> Offers:
    """The first assignment of a `for`, before the statement that precedes it.

    p = a; for (i = 0; ...)    ->    i = 0; p = a; for (; ...)
                                     for (i = 0, p = a; ...)
    """
    before = draft.preceding(node)
    if node.start and isinstance(before, Evaluate):
        yield Edit({before: (Evaluate(node.start), before), node: tree.altered(node, start=None)})
        yield Edit({before: (), node: tree.altered(node, start=Binary(",", node.start, before.value))})


def _counter_and_start(loop: Loop, step: str) -> tuple[Expr, Expr] | None:
    """Of a `for` whose step is `++` or `--`, as given."""
    first = build.as_assignment(loop.start) if loop.start else None
    if first and loop.step and text(loop.step) == text(first[0]) + step:
        return first
    return None


@rewrite(Safety.RISKY, 3, Loop)
def count_up(draft: Draft, node: Loop) -> Offers:
    """GCC counts down where the counter is used for nothing else.

    for (i = 3; i >= 0; i--) { f(); }    ->    for (i = 0; i < 4; i++) { f(); }
    """
    found, test = _counter_and_start(node, "--"), node.condition
    if not found or not isinstance(test, Binary):
        return
    counter, first = found
    if tree.mentions(node.body, text(counter)):
        return
    runs_at_zero = test.op == ">=" or literal_value(test.right) == -1
    number = literal_value(first)
    bound = build.plus(first, runs_at_zero) if number is None else build.integer(number + runs_at_zero)
    start, step = tree.Assign("", counter, build.integer(0)), tree.Postfix("++", counter)
    yield Loop("for", Binary("<", counter, bound), node.body, start, step)


@rewrite(Safety.RISKY, 3, Loop)
def index_by_counter(draft: Draft, node: Loop) -> Offers:
    """Undoes strength reduction, which turns `a[i]` into a pointer that steps along.

    p = a; for (i = 0; i < n; i++) { f(*p); p++; }    ->    for (i = 0; i < n; i++) { f(*(a + i)); }
    """
    found = _counter_and_start(node, "++")
    if not found or literal_value(found[1]) != 0:
        return
    for update in node.body.items:
        match build.as_assignment(update):
            case (tree.Name(name), Binary("+", old, stride)) if text(old) == name and name in draft.locals:
                yield from _without_induction_variable(draft, node, found[0], update, name, stride)


def _without_induction_variable(
    draft: Draft, loop: Loop, counter: Expr, update: Stmt, name: str, stride: Expr
) -> Offers:
    items, index = draft.place(loop)
    for setup in items[:index]:
        match build.as_assignment(setup):
            case (target, first) if text(target) == name:
                offset = counter if literal_value(stride) == 1 else Binary("*", counter, stride)
                value = offset if literal_value(first) == 0 else Binary("+", first, offset)
                body = Block(tuple(item for item in loop.body.items if item is not update))
                yield Edit({setup: (), loop.body: build.substituted(body, name, value)})
