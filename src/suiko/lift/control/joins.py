"""Finds the blocks where branches meet, and copies steps from them back into the branches."""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.machine.lowering.operations import Block


class Join(NamedTuple):
    """A block that is reached in several ways, all from above: it is the top of no loop."""

    block: Block
    # The predecessors that lead nowhere else, in order. Only these have a place for a copy of its steps.
    arms: list[Block]
    # Whether a conditional branch or a switch also leads straight to it.
    has_other_predecessors: bool


class Joins:
    """Keeps the predecessors up to date as steps are copied. The list of blocks is only changed by `finish`."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._predecessors = {block: set(found) for block, found in graph.predecessors(blocks).items()}
        # A new block shares the position of the one that it is put after.
        self._position = {block: index for index, block in enumerate(blocks)}
        self._added_after: dict[Block, list[Block]] = {}

    def last_first(self) -> Iterator[Join]:
        """Backward, so that what is copied into an arm can be copied on into that arm's own arms."""
        for block in reversed(self._blocks):
            predecessors = self._predecessors[block]
            if len(predecessors) < 2 or any(other.at >= block.at for other in predecessors):
                continue
            arms = [other for other in predecessors if other.kind == "goto"]
            if arms:
                arms.sort(key=self._position.__getitem__)
                yield Join(block, arms, has_other_predecessors=len(arms) < len(predecessors))

    def is_bypassed(self, join: Join) -> bool:
        """Whether a test between the first arm and the join goes straight to what follows the join."""
        among_arms = range(self._position[join.arms[0]] + 1, self._position[join.block])
        following = join.block.successors[0]
        return any(
            block.kind == "branch" and self._position[block] in among_arms for block in self._predecessors[following]
        )

    def copy_block(self, join: Join) -> None:
        """Gives each arm a copy of the whole block."""
        for arm in join.arms:
            copy = graph.duplicate(join.block)
            self._add_after(arm, copy)
            self._set_successors(arm, [copy])

    def copy_first_steps(self, join: Join, count: int) -> None:
        """Puts the block's first steps at the end of each arm, and has the arms meet after them."""
        head = join.block
        rest = self._split(head, count)
        meeting = rest if rest.steps else rest.successors[0]
        for arm in join.arms:
            arm.steps += [step.copy() for step in head.steps]
            self._set_successors(arm, [meeting])
        # What nothing leads to any more must not count as a predecessor.
        for block in (head, rest):
            if not self._predecessors[block]:
                self._unlink(block)

    def finish(self) -> None:
        """Puts the new blocks in their places, and drops those that are no longer reached."""
        pending = self._blocks[::-1]
        self._blocks.clear()
        while pending:
            block = pending.pop()
            self._blocks.append(block)
            pending += self._added_after.get(block, ())
        graph.tidy(self._blocks)

    def _split(self, head: Block, count: int) -> Block:
        """Leaves a block with its first steps, and returns a new one that has the rest."""
        rest = Block(head.at, head.steps[count:], head.kind, head.successors, head.cases)
        self._add_after(head, rest)
        head.steps = head.steps[:count]
        head.kind = "goto"
        self._set_successors(head, [rest])
        return rest

    def _add_after(self, block: Block, new: Block) -> None:
        self._added_after.setdefault(block, []).append(new)
        self._position[new] = self._position[block]
        self._predecessors[new] = set()
        self._link(new)

    def _set_successors(self, block: Block, successors: list[Block]) -> None:
        self._unlink(block)
        block.successors = successors
        self._link(block)

    def _link(self, block: Block) -> None:
        for successor in block.successors:
            self._predecessors[successor].add(block)

    def _unlink(self, block: Block) -> None:
        for successor in block.successors:
            self._predecessors[successor].discard(block)
