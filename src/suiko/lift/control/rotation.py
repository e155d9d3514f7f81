"""Puts a loop's test back at its top.

    while (thing->kind) { thing = thing->next; }

A compiler moves the test to the bottom and enters the loop with a jump to it, so that an iteration takes one branch
rather than two.

    block 0:  goto 2                                    block 0:  goto 2
    block 1:  arg0 = u32[arg0 + 40]                =>   block 2:  if u8[arg0 + 8] != 0 goto 1 else 3
    block 2:  if u8[arg0 + 8] != 0 goto 1 else 3        block 1:  arg0 = u32[arg0 + 40]; goto 2

Only the order of the blocks changes, never an edge.
"""

from suiko.lift.ir import graph
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block


def rotate_loops(state: State) -> None:
    """A loop that is entered in the middle was written with that part, its test, first."""
    layout = _Layout(state.blocks)
    start = 0
    # Tangled loops could rotate each other for ever.
    for _ in range(len(state.blocks)):
        changed_from = layout.rotate_first_loop(start)
        if changed_from is None:
            return
        start = changed_from


class _Layout:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._predecessors = graph.predecessors(blocks)
        self._position = {block: index for index, block in enumerate(blocks)}

    def rotate_first_loop(self, start: int) -> int | None:
        """Returns the position from which to look for the next, or None if there was no loop to rotate."""
        # A loop with several entries stays as it is, but may have only one once a loop inside it is rotated.
        tops: list[int] = []
        for top in range(start, len(self._blocks)):
            loop = self._loop_not_entered_at(top)
            if loop is None:
                continue
            tops.append(top)
            entries = [index for index in loop if self._is_entry(index, loop)]
            if len(entries) == 1:
                self._rotate(loop, entries[0])
                return tops[0]
        return None

    def _loop_not_entered_at(self, top: int) -> range | None:
        """If only jumps from below lead to a block: the positions from it to the last of them."""
        sources = [self._position[block] for block in self._predecessors[self._blocks[top]]]
        if not sources or min(sources) < top:
            return None
        return range(top, max(sources) + 1)

    def _is_entry(self, index: int, loop: range) -> bool:
        return any(self._position[block] not in loop for block in self._predecessors[self._blocks[index]])

    def _rotate(self, loop: range, entry: int) -> None:
        blocks = self._blocks
        blocks[loop.start : loop.stop] = blocks[entry : loop.stop] + blocks[loop.start : entry]
        for index in loop:
            self._position[blocks[index]] = index
