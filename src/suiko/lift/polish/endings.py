"""Swaps the two last ways out of a block, which GCC 2 has swapped.

    if (a != 2) { return 0; } f(); return 1;          if (a == 2) { f(); return 1; } return 0;

Where one test leads to two runs of code that both jump away, the compiler turns the test round and puts the second run
first. It would do that to the left form too.
"""

from functools import partial

from suiko.c import build, tree
from suiko.c.tree import Block, Stmt
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Writing


def swap_endings(writing: Writing) -> None:
    if writing.setting.traits.swaps_endings:
        inner = partial(tree.transform_statements, change=partial(_swapped, writing, False))
        swapped = _swapped(writing, True, tree.map_children(writing.body, inner))
        assert isinstance(swapped, Block)
        writing.body = swapped


def _swapped(writing: Writing, is_outermost: bool, block: Stmt) -> Stmt:
    items = block.items if isinstance(block, Block) else ()
    last = max((index for index, item in enumerate(items) if isinstance(item, tree.If)), default=None)
    if last is None:
        return block
    before, branch, rest = items[:last], items[last], items[last + 1 :]
    assert isinstance(branch, tree.If)
    has_one_test = not any(
        isinstance(node, tree.Binary) and node.op in ("&&", "||") for node in tree.walk(branch.condition)
    )
    if branch.otherwise or not has_one_test or not _runs_to_a_result(branch.then.items) or not _runs_to_a_result(rest):
        return block
    # Further in, two bare results are as likely to have been values of one variable.
    is_likely = is_outermost or len(rest) > 1 or len(branch.then.items) > 1
    if not writing.picks.whether("last ending", min(branch.origin, default=WHOLE_FUNCTION), is_likely):
        return block
    swapped = tree.If(build.negated(branch.condition, writing.typer), Block(rest), origin=branch.origin)
    return Block((*before, swapped, *branch.then.items))


def _runs_to_a_result(items: tuple[Stmt, ...]) -> bool:
    """Straight through, with no label or test."""
    is_straight = all(isinstance(item, tree.Evaluate) for item in items[:-1])
    return bool(items) and is_straight and isinstance(items[-1], tree.Return) and items[-1].value is not None
