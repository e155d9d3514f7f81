"""Finds the loops that IDO could have unrolled, and the code that leads into each."""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import EQUALITIES
from suiko.machine.lowering.operations import Block, Op, Step


class InnerLoop(NamedTuple):
    """An innermost loop that calls nothing, is entered only at its header, and ends in a test for equality."""

    blocks: list[Block]
    # The blocks just before it, as far back as they hold no loop and are entered only at the first.
    lead_in: list[Block]

    @property
    def header(self) -> Block:
        return self.blocks[0]

    @property
    def latch(self) -> Block:
        return self.blocks[-1]

    @property
    def test(self) -> Step:
        return self.latch.steps[-1]

    @property
    def exit(self) -> Block:
        return self.latch.successors[1]


def inner_loops(blocks: list[Block]) -> list[InnerLoop]:
    positions = {block: position for position, block in enumerate(blocks)}
    found = []
    for end, latch in enumerate(blocks):
        if latch.kind != "branch" or positions[latch.successors[0]] > end:
            continue
        start = positions[latch.successors[0]]
        inside = blocks[start : end + 1]
        if _could_be_unrolled(inside):
            sources = _source_positions(blocks, positions)
            if _is_innermost(start, end, sources):
                found.append(InnerLoop(inside, blocks[_start_of_lead_in(start, sources) : start]))
    return found


def _could_be_unrolled(inside: list[Block]) -> bool:
    test = inside[-1].steps[-1].value
    if type(test) is not Op or test.operator not in EQUALITIES:
        return False
    return not any(step.value.has_effect for step in graph.all_steps(inside))


def _source_positions(blocks: list[Block], positions: dict[Block, int]) -> list[list[int]]:
    """For the block at each position, the positions of those that lead to it."""
    sources = graph.predecessors(blocks)
    return [[positions[source] for source in sources[block]] for block in blocks]


def _is_innermost(start: int, end: int, sources: list[list[int]]) -> bool:
    """Whether the latch's jump is the only one back, and the header the only way in."""
    if any(source >= start and source != end for source in sources[start]):
        return False
    return all(start <= source < position for position in range(start + 1, end + 1) for source in sources[position])


def _start_of_lead_in(header: int, sources: list[list[int]]) -> int:
    start = header
    earliest_source = min(sources[header])
    for position in reversed(range(header)):
        latches = [source for source in sources[position] if source >= position]
        if any(latch < header for latch in latches):
            break  # An earlier loop starts here.
        if earliest_source >= position:
            start = position
        if latches:
            break  # The loop around ours starts here.
        earliest_source = min([earliest_source, *sources[position]])
    return start
