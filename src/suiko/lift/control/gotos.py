"""Moves and copies blocks, so that fewer jumps need a `goto`.

    if (a) { if (ask(a)) { tell(0, 0); return 0; } ... } else { ...; if (ask(b)) { tell(0, 0); return 0; } }

A compiler may keep one copy of `tell(0, 0); return 0;`, in the `else`. The first branch then jumps into the middle of
the second, which only `goto` can say. With a copy of that block just after the jump, it is a plain `if` again.

Each change is tried: the function is structured anew, and the change is kept only if fewer `goto`s are left.
"""

from suiko.c import build, tree
from suiko.lift.control.structure import Goto, Structure, Writer
from suiko.lift.ir import graph
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.operations import Block

# Each try structures the whole function.
_MAX_TRIES = 12
_MAX_COPIED_STEPS = 6

# Which jumps need a `goto` does not depend on what the statements say.
_ANY_EXPRESSION = build.integer(0)
_ANY_RETURN = tree.Return(None)
_BLANK_WRITER = Writer(
    statements=lambda _: [],
    condition=lambda _: _ANY_EXPRESSION,
    selector=lambda _: _ANY_EXPRESSION,
    leave=lambda _: _ANY_RETURN,
)


def avoid_gotos(writing: Writing) -> None:
    """Brings the destination of a `goto` to the jump, wherever that leaves fewer of them."""
    blocks = writing.state.blocks
    gotos = _gotos(blocks)
    # By offsets, so that a jump that was given up on is not tried again in a copy of its block.
    given_up: set[tuple[int, int]] = set()
    for _ in range(_MAX_TRIES):
        goto = next((goto for goto in gotos if _offsets(goto) not in given_up), None)
        if goto is None:
            return
        remaining = None
        if writing.picks.whether("avoid goto", goto.target.at, default=True):
            remaining = _try_to_spare(goto, blocks, len(gotos))
        if remaining is None:
            given_up.add(_offsets(goto))
        else:
            gotos = remaining


def _offsets(goto: Goto) -> tuple[int, int]:
    return goto.source.at, goto.target.at


def _gotos(blocks: list[Block]) -> list[Goto]:
    structure = Structure(blocks, _BLANK_WRITER)
    structure.statements()
    return structure.gotos


def _try_to_spare(goto: Goto, blocks: list[Block], count_before: int) -> list[Goto] | None:
    """The `goto`s that are left, if there are fewer now. If not, the blocks are put back as they were."""
    old_order = list(blocks)
    old_successors = goto.source.successors
    if not _bring_target_to_source(goto, blocks):
        return None
    remaining = _gotos(blocks)
    if len(remaining) < count_before:
        return remaining
    blocks[:] = old_order
    goto.source.successors = old_successors
    return None


def _bring_target_to_source(goto: Goto, blocks: list[Block]) -> bool:
    """Moves a block that has no other predecessor, or else copies a short one. False if it can do neither."""
    source, target = goto
    if source.kind == "switch" or target.kind not in ("goto", "return"):
        return False
    if target is source or target in target.successors:
        return False

    is_shared = any(target in block.successors for block in blocks if block is not source)
    if is_shared:
        if len(target.steps) > _MAX_COPIED_STEPS:
            return False
        brought = graph.duplicate(target)
        graph.redirect(source, target, brought)
    else:
        if source.kind == "branch" and blocks.index(target) == blocks.index(source) + 1:
            return False
        blocks.remove(target)
        brought = target
    blocks.insert(blocks.index(source) + 1, brought)
    return True
