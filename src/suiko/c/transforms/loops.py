"""Compilers test a loop at its bottom, after a guard. These turn such loops back into `for` and `while`."""

from collections.abc import Callable

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Binary, Expr, Loop, Node, Stmt

Items = tuple[Stmt, ...]
MIRRORS = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}


def _plain(node: Expr) -> str:
    return text(node.operand if isinstance(node, tree.Cast) else node)


def _same_test(one: Expr, other: Expr) -> bool:
    if not isinstance(one, Binary) or not isinstance(other, Binary) or one.op not in MIRRORS:
        return text(one) == text(other)
    forms = {(one.op, _plain(one.left), _plain(one.right)), (MIRRORS[one.op], _plain(one.right), _plain(one.left))}
    return (other.op, _plain(other.left), _plain(other.right)) in forms


def _split_step(loop: Loop) -> tuple[Items, Expr | None, str]:
    """Take from the body's end the update of the variable that the condition tests."""
    items = loop.body.items
    if loop.condition and not build.jumps_out(loop.body, "continue"):
        for index in range(len(items) - 1, -1, -1):
            item, assigned = items[index], build.as_assignment(items[index])
            if not isinstance(item, tree.Evaluate) or not assigned or not isinstance(target := assigned[0], tree.Name):
                break
            later = items[index + 1 :]
            if tree.mentions(loop.condition, target.name) and tree.mentions(assigned[1], target.name):
                names = {node.name for node in tree.walk(item) if isinstance(node, tree.Name)}
                if any(tree.mentions(other, name) for other in later for name in names):
                    break
                return items[:index] + later, item.value, target.name
    return items, None, ""


def _find_start(items: Items, name: str) -> int | None:
    """The assignment that gives a variable its first value, if it can wait until the loop."""
    for index in range(len(items) - 1, -1, -1):
        assigned = build.as_assignment(items[index])
        if assigned and text(assigned[0]) == name:
            return index if index == len(items) - 1 or literal_value(assigned[1]) is not None else None
        if not isinstance(items[index], tree.Evaluate) or tree.mentions(items[index], name):
            break
    return None


def _lands_on(bound: int, step: Expr, start: Expr | None) -> bool:
    amount, first = literal_value(step.value) if isinstance(step, tree.Assign) else None, literal_value(start)
    return amount is not None and amount > 0 and first is not None and (bound - first) % amount == 0


def _counting_up(condition: Expr, step: Expr | None, name: str, start: Expr | None) -> Expr:
    """Compilers turn `i < n` into `i != n` and `i <= 7`; this is the same test if it holds at the start."""
    if not isinstance(condition, Binary) or not step or not text(step).startswith((f"{name}++", f"{name} += ")):
        return condition
    left, right = (
        (condition.left, condition.right) if text(condition.right) != name else (condition.right, condition.left)
    )
    bound = literal_value(right)
    is_single = text(step) == f"{name}++"
    if (
        text(left) == name
        and condition.op == "!="
        and (is_single or (bound is not None and _lands_on(bound, step, start)))
    ):
        return Binary("<", left, right)
    if (
        is_single
        and text(condition.left) == name
        and condition.op == "<="
        and bound is not None
        and bound not in (0x7F, 0xFF, 0x7FFF, 0xFFFF)
    ):
        return Binary("<", left, build.integer(bound + 1))
    return condition


def top_tested(
    items: Items, index: int, typer: Typer, is_entered: Callable[[Node], bool] = build.has_labels
) -> Items | None:
    """The statements with the loop, or guarded loop, at an index turned into one that tests first."""
    before, node, after = items[:index], items[index], items[index + 1 :]
    guard: Expr | None = None
    inside: Items = ()
    if isinstance(node, tree.If) and node.otherwise is None and node.then.items:
        guard, inside, node = node.condition, node.then.items[:-1], node.then.items[-1]
    if not isinstance(node, Loop) or node.condition is None or node.form == "for" or (guard and is_entered(node.body)):
        return None
    if node.form == "while" and guard is None and literal_value(node.condition) == 1:
        return _without_break(items, index, node, typer)
    body, step, name = _split_step(node)
    position = _find_start((*before, *inside), name) if name else None
    start = (*before, *inside)[position] if position is not None else None
    assigned = build.as_assignment(start) if start else None
    if (inside and (inside != (start,) or not assigned or literal_value(assigned[1]) is None)) or (
        guard and node.form == "while"
    ):
        return None
    condition = _counting_up(node.condition, step, name, assigned[1] if assigned else None)
    first = build.substituted(condition, name, assigned[1]) if assigned else condition
    if node.form == "while":
        condition, fits = node.condition, step is not None
    elif guard is None:
        fits = bool(typer.constant(first))
    else:
        fits = not tree.has_effects(guard) and (
            _same_test(guard, first) or (not inside and _same_test(guard, condition))
        )
        if not fits and not inside and not tree.has_effects(guard) and _same_test(guard, node.condition):
            condition, fits = node.condition, True
    if not fits:
        return None
    kept = tuple(item for item in before if item is not start)
    origin = node.origin + items[index].origin + (start.origin if start else ())
    begin = start.value if isinstance(start, tree.Evaluate) else None
    return (*kept, Loop("for" if step else "while", condition, tree.Block(body), begin, step, origin=origin), *after)


def _without_break(items: Items, index: int, loop: Loop, typer: Typer) -> Items | None:
    first = loop.body.items[0] if loop.body.items else None
    if not isinstance(first, tree.If) or first.otherwise or [text(item) for item in first.then.items] != ["break;"]:
        return None
    tested = Loop("while", build.negated(first.condition, typer), tree.Block(loop.body.items[1:]), origin=first.origin)
    items = (*items[:index], tested, *items[index + 1 :])
    return top_tested(items, index, typer) or items
