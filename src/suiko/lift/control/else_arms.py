"""Restores an `else` that cross-jumping merged with an inner `if`. Runs while variables are registers.

    if (thing->id < 90) { thing->id += 4; if (thing->id >= 90) { done = 1; } } else { done = 1; }

GCC keeps one `done = 1`, and both tests lead to it. That is the shape of `!a || b`, except for the store between the
tests, which no one would put in a condition.

    block 0:  if r0 > 89 goto 2 else 1                  block 0:  if r0 > 89 goto 2' else 1
    block 1:  u32[r1] = r0; if r0 <= 89 goto 3 else 2   block 1:  u32[r1] = r0; if r0 <= 89 goto 3 else 2
    block 2:  r2 = 1; goto 3                       =>   block 2:  r2 = 1; goto 3
                                                        block 2': r2 = 1; goto 3
"""

from itertools import pairwise

from suiko.lift.ir import graph
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Frame, Load, Step


def restore_else_arms(state: State) -> None:
    """The inner test gets a copy of the tail, and the outer test keeps the original as its `else`."""
    blocks = state.blocks
    predecessors = graph.predecessors(blocks)
    position = {block: index for index, block in enumerate(blocks)}
    laid_out = blocks[:1]
    for inner, tail in pairwise(blocks):
        outer = _outer_test(inner, tail, predecessors[tail])
        if outer:
            arm = blocks[position[outer] + 1 : position[tail]]
            if _is_arm_with_store(arm, outer, predecessors) and state.picks.whether("else arm", tail.at, default=True):
                copy = graph.duplicate(tail)
                graph.redirect(inner, tail, copy)
                laid_out.append(copy)
        laid_out.append(tail)
    blocks[:] = laid_out


def _outer_test(inner: Block, tail: Block, predecessors: list[Block]) -> Block | None:
    """The earlier test, if the tail is reached from just two, and the second of them falls into it."""
    if len(predecessors) != 2 or predecessors[1] is not inner:
        return None
    outer = predecessors[0]
    if outer.kind != "branch" or inner.kind != "branch" or tail.kind not in ("goto", "return"):
        return None
    closes_loop = any(successor.at < tail.at for successor in inner.successors)
    return None if closes_loop else outer


def _is_arm_with_store(arm: list[Block], outer: Block, predecessors: dict[Block, list[Block]]) -> bool:
    """Whether the blocks are entered only from the outer test, and store to more than the stack."""
    allowed = {outer, *arm}
    if not all(allowed.issuperset(predecessors[block]) for block in arm):
        return False
    return any(map(_stores_outside_frame, graph.all_steps(arm)))


def _stores_outside_frame(step: Step) -> bool:
    return type(step.target) is Load and type(step.target.address) is not Frame
