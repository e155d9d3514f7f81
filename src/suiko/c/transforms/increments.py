"""Finds `x++` where its two halves stand as statements.

    The source        The compiler's order    Restored
    *p++ = 0;         t = p;                  t = p++;
                      *t = 0;                 *t = 0;
                      p = t + 1;

The old value is copied first. The update may follow some statements later, and add to the copy or to the original.
"""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import Typer
from suiko.c.tree import Block, Expr, Stmt
from suiko.c.types import Int

# How many statements after the copy the update of a plain variable may come. That of anything else must be the next.
_VARIABLE_REACH = 4


class _Copy(NamedTuple):
    """`temporary = original;`"""

    temporary: tree.Name
    original: Expr
    has_same_type: bool
    is_byte: bool


def with_increments(block: Block, typer: Typer) -> Block:
    items = list(block.items)
    # The list shortens on the way, but only after the index.
    for index, item in enumerate(items):
        copy = _as_copy(item, typer)
        if copy is None or (found := _find_update(items, index, copy)) is None:
            continue
        update_index, operator = found
        increment = tree.Assign("", copy.temporary, tree.Postfix(operator, copy.original))
        merged = tree.Evaluate(increment, origin=item.origin + items[update_index].origin)
        # The statements between now come after the update, so they must read the old value from the copy.
        between = items[index + 1 : update_index]
        between = [build.substituted(other, text(copy.original), copy.temporary) for other in between]
        items[index : update_index + 1] = [merged, *between]
    return Block(tuple(items))


def _as_copy(item: Stmt, typer: Typer) -> _Copy | None:
    """If the statement saves a value in a variable that is wide enough for it."""
    assignment = item.value if isinstance(item, tree.Evaluate) else None
    if not isinstance(assignment, tree.Assign) or assignment.op:
        return None
    temporary, original = assignment.target, assignment.value
    if not isinstance(temporary, tree.Name) or tree.has_effects(original):
        return None
    original_type, temporary_type = typer(original), typer(temporary)
    is_byte = isinstance(original_type, Int) and original_type.size == 1
    if original_type == temporary_type:
        return _Copy(temporary, original, has_same_type=True, is_byte=is_byte)
    if isinstance(original_type, Int) and isinstance(temporary_type, Int) and original_type.size <= temporary_type.size:
        return _Copy(temporary, original, has_same_type=False, is_byte=is_byte)
    return None


def _find_update(items: list[Stmt], copy_index: int, copy: _Copy) -> tuple[int, str] | None:
    """The statement that adds one to the original or takes one away, and `++` or `--`."""
    temporary, original = copy.temporary.name, text(copy.original)
    operators = {f"{temporary} + 1": "++", f"{original} + 1": "++", f"{temporary} - 1": "--", f"{original} - 1": "--"}
    if copy.is_byte:
        operators[f"{temporary} + 0xFF"] = "--"
    reach = _VARIABLE_REACH if isinstance(copy.original, tree.Name) else 1
    for index in range(copy_index + 1, min(len(items), copy_index + 1 + reach)):
        assigned = build.as_assignment(items[index])
        if assigned is None:
            return None
        target, value = assigned
        if text(target) == original and text(value) in operators:
            return index, operators[text(value)]
        if text(target) == temporary:
            return None
        if tree.mentions(items[index], original) and not (copy.has_same_type and _is_plain_store(target, value)):
            return None
    return None


def _is_plain_store(target: Expr, value: Expr) -> bool:
    """It writes to memory, and only reads the variables in it."""
    return not isinstance(target, tree.Name) and not tree.has_effects(target) and not tree.has_effects(value)
