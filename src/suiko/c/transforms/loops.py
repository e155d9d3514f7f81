"""Undoes loop inversion: compilers test a loop at its bottom, and guard its first iteration with a copy of the test.

    The source, and what is restored    The compiler's form
    for (i = 0; i < n; i++) {           i = 0;
        f(i);                           if (0 < n) {
    }                                       do { f(i); i++; } while (i != n);
                                        }

The guard is missing where the compiler could see that it holds.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import MIRRORS, Typer, literal_value
from suiko.c.tree import Binary, Expr, Loop, Node, Stmt
from suiko.c.types import Int

Items = tuple[Stmt, ...]
# `i <= 0xFF` is what a person writes for a type's whole range, and not `i < 0x100`.
_LARGEST_VALUES = (0x7F, 0xFF, 0x7FFF, 0xFFFF)


class _Counter(NamedTuple):
    """A loop's induction variable."""

    name: str
    # Its update, and the loop's body without that.
    step: Expr
    body: Items
    # The statement that gives it its first value, and that value.
    start: tree.Evaluate | None = None
    first_value: Expr | None = None
    # What the loop's head does after the update, as in `i++, p++`.
    later_steps: tuple[Expr, ...] = ()


def top_tested(
    items: Items,
    index: int,
    typer: Typer,
    is_entered: Callable[[Node], bool] = build.has_labels,
    keeps_order: bool = False,
) -> Items | None:
    """The statements with the loop, or guarded loop, at an index turned into one that tests first.

    `is_entered` says whether a jump from outside leads into a body, and so past the guard. With `keeps_order`,
    what is assigned after the counter's update stays after it.
    """
    before, after = items[:index], items[index + 1 :]
    guard, preheader, loop = _split_guard(items[index])
    if not isinstance(loop, Loop) or loop.condition is None or loop.form == "for":
        return None
    if guard and (loop.form == "while" or is_entered(loop.body)):
        return None
    if loop.form == "while" and literal_value(loop.condition) == 1:
        return _without_break(items, index, loop, typer)

    counter = _find_counter(loop, loop.condition, (*before, *preheader), keeps_order)
    if preheader and not _only_starts(preheader, counter):
        return None
    if loop.form == "while":
        # It tests first already, and gains only if it can be a `for`.
        condition = loop.condition if counter else None
    else:
        condition = _entry_condition(loop.condition, counter, guard, bool(preheader), typer)
    if condition is None:
        return None

    restored = _restored(loop, condition, counter, loop.origin + items[index].origin)
    start = counter.start if counter else None
    if keeps_order and start and restored.start and (others := _other_starts(before, start, loop)):
        starts = reduce(partial(Binary, ","), (other.value for other in others), start.value)
        return (*before[: -len(others) - 1], tree.altered(restored, start=starts), *after)
    return (*(item for item in before if item is not start), restored, *after)


def _other_starts(before: Items, start: Stmt, loop: Loop) -> list[tree.Evaluate]:
    """The `j = 0` of `for (i = 0, j = 0; ...)`: all that follows the start, if it gives counters their numbers."""
    later = before[before.index(start) + 1 :] if start in before else ()
    assigned = {text(pair[0]) for node in tree.statements(loop) if (pair := build.as_assignment(node))}
    found = []
    for item in later:
        pair = build.as_assignment(item)
        is_start = pair and text(pair[0]) in assigned and literal_value(pair[1]) is not None
        if not is_start or not isinstance(item, tree.Evaluate):
            return []
        found.append(item)
    return found


def _split_guard(item: Stmt) -> tuple[Expr | None, Items, Stmt]:
    """Of `if (guard) { preheader; loop }`. Any other statement has no guard."""
    if isinstance(item, tree.If) and item.otherwise is None and item.then.items:
        return item.condition, item.then.items[:-1], item.then.items[-1]
    return None, (), item


def _only_starts(preheader: Items, counter: _Counter | None) -> bool:
    """Whether all that it does is set the counter to a number, which can as well be done before the guard."""
    return counter is not None and preheader == (counter.start,) and literal_value(counter.first_value) is not None


def _restored(loop: Loop, condition: Expr, counter: _Counter | None, origin: tuple[int, ...]) -> Loop:
    if counter is None:
        return Loop("while", condition, tree.Block(loop.body.items), origin=origin)
    body = tree.Block(counter.body)
    step = reduce(partial(Binary, ","), counter.later_steps, counter.step)
    if counter.start is None:
        return Loop("for", condition, body, None, step, origin=origin)
    return Loop("for", condition, body, counter.start.value, step, origin=origin + counter.start.origin)


def _without_break(items: Items, index: int, loop: Loop, typer: Typer) -> Items | None:
    """`while (1) { if (c) { f(); break; } ... }` is `while (!c) { ... } f();`."""
    first = loop.body.items[0] if loop.body.items else None
    if not isinstance(first, tree.If) or first.otherwise or list(map(text, first.then.items[-1:])) != ["break;"]:
        return None
    on_exit, body = tree.Block(first.then.items[:-1]), tree.Block(loop.body.items[1:])
    jumps = build.jumps_out(body, "break") or build.jumps_out(on_exit, "break") or build.jumps_out(on_exit, "continue")
    if on_exit.items and jumps:
        return None
    tested = Loop("while", build.negated(first.condition, typer), body, origin=first.origin)
    items = (*items[:index], tested, *on_exit.items, *items[index + 1 :])
    return top_tested(items, index, typer) or items


# The counter


def _find_counter(loop: Loop, condition: Expr, before: Items, keeps_order: bool) -> _Counter | None:
    """A variable that the condition tests, and whose update is among the assignments that end the body."""
    # A `continue` skips an update in the body, but not one in a `for`.
    if build.jumps_out(loop.body, "continue"):
        return None
    items = loop.body.items
    for index in reversed(range(len(items))):
        item, assigned = items[index], build.as_assignment(items[index])
        if not isinstance(item, tree.Evaluate) or assigned is None or not isinstance(assigned[0], tree.Name):
            return None
        name, value, later = assigned[0].name, assigned[1], items[index + 1 :]
        if tree.mentions(condition, name) and tree.mentions(value, name):
            if not _can_move_past(item, later):
                return None
            start = _find_start(before, name, keeps_order)
            if keeps_order:
                steps = tuple(other.value for other in later if isinstance(other, tree.Evaluate))
                return _Counter(name, item.value, items[:index], *start, steps)
            return _Counter(name, item.value, items[:index] + later, *start)
    return None


def _can_move_past(item: Stmt, later: Items) -> bool:
    names = {node.name for node in tree.walk(item) if isinstance(node, tree.Name)}
    return not any(tree.mentions(other, name) for other in later for name in names)


def _find_start(before: Items, name: str, keeps_order: bool) -> tuple[tree.Evaluate | None, Expr | None]:
    """The assignment that gives a variable its first value, if it can wait until the loop; and that value."""
    can_wait = True
    for index in reversed(range(len(before))):
        item, assigned = before[index], build.as_assignment(before[index])
        if isinstance(item, tree.Evaluate) and assigned and text(assigned[0]) == name:
            # Only a number is sure to be the same after the statements between.
            if index == len(before) - 1 or literal_value(assigned[1]) is not None:
                return item if can_wait else None, assigned[1]
            break
        if tree.mentions(item, name) or build.has_labels(item):
            break
        # What the compiler takes out of a loop comes after the start, and only sets variables.
        is_hoisted = assigned and isinstance(assigned[0], tree.Name) and not tree.has_effects(assigned[1])
        if not isinstance(item, tree.Evaluate) and not keeps_order:
            break
        can_wait = can_wait and (bool(is_hoisted) or not keeps_order)
    return None, None


# The condition


def _entry_condition(
    bottom_test: Expr, counter: _Counter | None, guard: Expr | None, has_preheader: bool, typer: Typer
) -> Expr | None:
    """A condition for the top of a `do` loop, which lets the first iteration in exactly when the guard does."""
    condition = _counting_up(bottom_test, counter) if counter else bottom_test
    on_entry = _on_entry(condition, counter)
    if guard is None:
        return condition if typer.constant(on_entry) else None
    if tree.has_effects(guard) or tree.has_effects(condition):
        return None
    if _same_test(guard, on_entry) or _is_count_of_zero(guard, on_entry, typer):
        return condition
    # A guard may name the counter, but only if that is set before it.
    if has_preheader:
        return None
    # In `for (i = a; i < a + 3; i++)`, the guard may have the counter for either `a`.
    if _same_test(_on_entry(guard, counter), on_entry):
        return condition
    return bottom_test if _same_test(guard, bottom_test) else None


def _on_entry(test: Expr, counter: _Counter | None) -> Expr:
    return build.substituted(test, counter.name, counter.first_value) if counter and counter.first_value else test


def _is_count_of_zero(guard: Expr, on_entry: Expr, typer: Typer) -> bool:
    """Compilers make `n != 0` of `0 < n`, where n has no sign."""
    if not isinstance(on_entry, Binary) or on_entry.op != "<" or literal_value(on_entry.left) != 0:
        return False
    ctype = typer(on_entry.right)
    return isinstance(ctype, Int) and not ctype.signed and text(guard) == f"{text(on_entry.right)} != 0"


def _counting_up(condition: Expr, counter: _Counter) -> Expr:
    """Compilers turn `i < n` into `i != n`, and `i < 8` into `i <= 7`. It is the same test if it holds on entry."""
    name, step = counter.name, text(counter.step)
    if not isinstance(condition, Binary) or not step.startswith((f"{name}++", f"{name} += ")):
        return condition
    variable, limit = condition.left, condition.right
    if text(limit) == name:
        variable, limit = limit, variable
    bound, steps_by_one = literal_value(limit), step == f"{name}++"
    if condition.op == "!=" and text(variable) == name and (steps_by_one or _lands_on(bound, counter)):
        return Binary("<", variable, limit)
    is_inclusive = condition.op == "<=" and text(condition.left) == name
    if is_inclusive and steps_by_one and bound is not None and bound not in _LARGEST_VALUES:
        return Binary("<", variable, build.integer(bound + 1))
    return condition


def _lands_on(bound: int | None, counter: _Counter) -> bool:
    """Whether a counter that goes up in strides meets the bound, and does not step over it."""
    stride = literal_value(counter.step.value) if isinstance(counter.step, tree.Assign) else None
    first = literal_value(counter.first_value)
    if bound is None or stride is None or first is None:
        return False
    return stride > 0 and (bound - first) % stride == 0


def _same_test(one: Expr, other: Expr) -> bool:
    """Give or take a cast, and the order of the sides."""
    if not isinstance(one, Binary) or not isinstance(other, Binary) or one.op not in MIRRORS:
        return text(one) == text(other)
    left, right = _uncast(one.left), _uncast(one.right)
    spellings = ((one.op, left, right), (MIRRORS[one.op], right, left))
    return (other.op, _uncast(other.left), _uncast(other.right)) in spellings


def _uncast(node: Expr) -> str:
    return text(build.uncast(node))
