"""Whether variables may be merged into one.

Two variables interfere if one is written while the other is live, unless that write only copies the other:

    b = a; use(a); use(b)             they never differ, so they may be merged
    b = a; a = 0; use(b)              a is written while b is live
"""

from collections.abc import Iterable
from functools import cached_property

from suiko.lift.ir import graph
from suiko.machine.lowering.operations import Block, Var, substitute


class Interference:
    """Works out liveness when it is first asked. From then on, only `merge` may change the blocks."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._live_at_writes: dict[Block, dict[Var, set[Var]]] = {}

    def can_merge(self, one: Var, other: Var) -> bool:
        return not self._overwrites(one, other) and not self._overwrites(other, one)

    def can_join(self, variable: Var, group: Iterable[Var]) -> bool:
        """Whether it may be merged with all of a group, which already share a name."""
        return all(self.can_merge(variable, member) for member in group)

    def merge(self, kept: Var, dropped: Var) -> None:
        """Renames a variable throughout the blocks. The two must not interfere."""
        # Since they do not, the merged live range is just the union of the two.
        for live in self._live_in.values():
            if dropped in live:
                live.remove(dropped)
                live.add(kept)
        writing_blocks = self._writing_blocks
        writing_blocks.setdefault(kept, set()).update(writing_blocks.pop(dropped, ()))
        self._live_at_writes.clear()

        renamed = {dropped: kept}
        for step in graph.all_steps(self._blocks):
            if dropped in step.reads:
                substitute(step, renamed)
            if step.target is dropped:
                step.target = kept

    @cached_property
    def _live_in(self) -> dict[Block, set[Var]]:
        return graph.live_in(self._blocks)

    @cached_property
    def _writing_blocks(self) -> dict[Var, set[Block]]:
        found: dict[Var, set[Block]] = {}
        for block in self._blocks:
            for step in block.steps:
                if type(step.target) is Var:
                    found.setdefault(step.target, set()).add(block)
        return found

    def _overwrites(self, written: Var, other: Var) -> bool:
        """Whether some write of the first would spoil the other, if they were one."""
        for block in self._writing_blocks.get(written, ()):
            if block not in self._live_at_writes:
                self._live_at_writes[block] = self._scan(block)
            if other in self._live_at_writes[block][written]:
                return True
        return False

    def _scan(self, block: Block) -> dict[Var, set[Var]]:
        """For each variable that the block writes, those that are live just after it does, and may differ from it."""
        found: dict[Var, set[Var]] = {}
        live: set[Var] = set()
        for successor in block.successors:
            live |= self._live_in[successor]
        for step in reversed(block.steps):
            if type(step.target) is Var:
                live.discard(step.target)
                differing = live - {step.value} if type(step.value) is Var else live
                found.setdefault(step.target, set()).update(differing)
            live.update(step.reads)
        return found
