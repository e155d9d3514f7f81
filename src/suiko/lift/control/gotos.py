"""Moves and copies blocks, so that fewer jumps need a `goto`."""

from suiko.c import build, tree
from suiko.lift.control.structure import Structure, Writer
from suiko.lift.ir import graph
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.operations import Block

_MAX_MOVES = 12
_MAX_COPIED_STEPS = 6
# Which jumps need a `goto` does not depend on what the statements say.
_BLANK_WRITER = Writer(
    lambda _: [], lambda _: build.integer(0), lambda _: build.integer(0), lambda _: tree.Return(None)
)


def avoid_gotos(writing: Writing) -> None:
    """Brings the destination of a `goto` to the jump, wherever that leaves fewer of them."""
    blocks = writing.state.blocks
    gotos = _gotos(blocks)
    refused: set[tuple[int, int]] = set()
    for _ in range(_MAX_MOVES):
        untried = [(source, target) for source, target in gotos if (source.at, target.at) not in refused]
        if not untried:
            return
        source, target = untried[0]
        order, successors = list(blocks), source.successors
        if writing.picks.whether("avoid goto", target.at, True) and _bring_closer(blocks, source, target):
            remaining = _gotos(blocks)
            if len(remaining) < len(gotos):
                gotos = remaining
                continue
        blocks[:], source.successors = order, successors
        refused.add((source.at, target.at))


def _gotos(blocks: list[Block]) -> list[tuple[Block, Block]]:
    structure = Structure(blocks, _BLANK_WRITER)
    structure.statements()
    return structure.gotos


def _bring_closer(blocks: list[Block], source: Block, target: Block) -> bool:
    """Spare a `goto` by moving its destination to it, or by copying a short one."""
    if (
        target.kind not in ("goto", "return")
        or target is source
        or target in target.successors
        or source.kind == "switch"
    ):
        return False
    position = blocks.index(target)
    if len(graph.predecessors(blocks)[target]) == 1:
        if source.kind == "branch" and position == blocks.index(source) + 1:
            return False
        del blocks[position]
        moved = target
    elif len(target.steps) <= _MAX_COPIED_STEPS:
        moved = graph.duplicate(target)
        graph.redirect(source, target, moved)
    else:
        return False
    blocks.insert(blocks.index(source) + 1, moved)
    return True
