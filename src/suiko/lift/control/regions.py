"""A region is a run of consecutive blocks that becomes one list of statements, such as an arm or a loop's body."""

from typing import NamedTuple

from suiko.lift.control.edges import strong_components
from suiko.machine.lowering.operations import Block


class Region(NamedTuple):
    """Where a region ends, and which blocks it can be left for with no `goto`."""

    # The position after its last block.
    end: int
    # Where control goes when it runs off the end, at a `break`, and at a `continue`.
    follow: Block | None = None
    on_break: Block | None = None
    on_continue: Block | None = None

    def part(self, end: int, follow: Block | None) -> "Region":
        """A region inside this one, in which `break` and `continue` mean the same."""
        return Region(end, follow, self.on_break, self.on_continue)


class Layout:
    """The blocks of a function, in the order in which they will be written."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.position = {block: index for index, block in enumerate(blocks)}

    def block_at(self, index: int, region: Region) -> Block | None:
        """The block that control falls into at a position, which may be the region's end."""
        return self.blocks[index] if index < region.end else region.follow

    def landing(self, target: Block, earliest: int, region: Region) -> int | None:
        """The position at which a jump lands, if that is from `earliest` up to and including the region's end."""
        if earliest <= self.position[target] < region.end:
            return self.position[target]
        return region.end if target is region.follow else None

    def latches(self) -> dict[Block, list[int]]:
        """For the top of each loop, the positions of the blocks that jump back to it, in order."""
        backward: list[tuple[Block, Block]] = []
        for index, block in enumerate(self.blocks):
            for successor in block.successors:
                if self.position[successor] <= index:
                    backward.append((block, successor))
        if not backward:
            return {}
        # A backward jump need not close a loop: it may go to a tail that two branches share.
        component = strong_components(self.blocks)
        latches: dict[Block, list[int]] = {}
        for latch, top in backward:
            if component[latch] is component[top]:
                latches.setdefault(top, []).append(self.position[latch])
        return latches


def is_bare_return(block: Block) -> bool:
    """A block that only returns can be written out wherever something jumps to it."""
    return block.kind == "return" and len(block.steps) == 1
