"""Blocks to statements. It keeps the blocks' order, so `goto` is always a correct last resort."""

from collections.abc import Callable
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.tree import Expr, Stmt
from suiko.lift.ir.algebra import negation
from suiko.lift.ir.graph import reachable
from suiko.machine.lowering.operations import Block, Value


class Around(NamedTuple):
    """Where control goes at the end of a region, at a `break` and at a `continue`."""

    follow: Block | None = None
    on_break: Block | None = None
    on_continue: Block | None = None


class Writer(NamedTuple):
    statements: Callable[[Block], list[Stmt]]
    condition: Callable[[Value], Expr]
    selector: Callable[[Value], Expr]
    leave: Callable[[Block], Stmt]


class Structure:
    def __init__(self, blocks: list[Block], writer: Writer) -> None:
        self.blocks, self.writer = blocks, writer
        self.position = {block: index for index, block in enumerate(blocks)}
        self.gotos: list[tuple[Block, Block]] = []
        self._latches: dict[Block, list[int]] = {}
        self._open: set[Block] = set()
        for index, block in enumerate(blocks):
            for successor in block.successors:
                if self.position[successor] <= index and block in reachable(successor):
                    self._latches.setdefault(successor, []).append(index)

    def statements(self) -> list[Stmt]:
        """With a label for every block; the caller drops those that nothing jumps to."""
        return self._region(0, len(self.blocks), Around())

    def _label(self, block: Block) -> str:
        return f"label_{self.position[block]}"

    def _jump(self, source: Block, target: Block, around: Around) -> Stmt:
        if target is around.on_break:
            return tree.Jump("break")
        if target is around.on_continue:
            return tree.Jump("continue")
        if target.kind == "return" and not target.body:
            return self.writer.leave(target)
        self.gotos.append((source, target))
        return tree.Jump("goto", self._label(target))

    def _at(self, index: int, end: int, around: Around) -> Block | None:
        return self.blocks[index] if index < end else around.follow

    def _index(self, target: Block, start: int, end: int, around: Around) -> int | None:
        """Where a forward jump lands in the region, its end included."""
        if start < self.position[target] < end:
            return self.position[target]
        return end if target is around.follow else None

    def _region(self, index: int, end: int, around: Around) -> list[Stmt]:
        items: list[Stmt] = []
        while index < end:
            block = self.blocks[index]
            latches = [latch for latch in self._latches.get(block, ()) if latch < end]
            if latches and block not in self._open:
                items += self._loop(index, max(latches) + 1, end, around)
                index = max(latches) + 1
                continue
            items += [tree.Label(self._label(block)), *self.writer.statements(block)]
            if block.kind == "branch":
                index = self._branch(index, end, around, items)
            elif block.kind == "switch":
                index = self._switch(index, end, around, items)
            else:
                index += 1
                if block.kind == "return":
                    items.append(self.writer.leave(block))
                elif block.successors[0] is not self._at(index, end, around):
                    items.append(self._jump(block, block.successors[0], around))
        return items

    def _loop(self, start: int, stop: int, end: int, around: Around) -> list[Stmt]:
        top, latch, after = self.blocks[start], self.blocks[stop - 1], self._at(stop, end, around)
        self._open.add(top)
        if latch.kind != "branch":
            body = self._region(start, stop, Around(top, after, top))
            return [tree.Loop("while", build.integer(1), tree.Block(tuple(body)))]
        repeats = latch.successors[0] is top
        exit_block, test = latch.successors[repeats], latch.steps[-1]
        # A jump to the latch can only be `continue` if the latch does nothing but test.
        inner = Around(latch, exit_block, None if latch.body else latch)
        body = [*self._region(start, stop - 1, inner), tree.Label(self._label(latch)), *self.writer.statements(latch)]
        condition = self.writer.condition(test.value if repeats else negation(test.value))
        loop = tree.Loop("do", condition, tree.Block(tuple(body)), origin=test.origin)
        return [loop] if exit_block is after else [loop, self._jump(latch, exit_block, around)]

    def _branch(self, index: int, end: int, around: Around, items: list[Stmt]) -> int:
        block, following = self.blocks[index], self._at(index + 1, end, around)
        test, (far, near) = block.steps[-1], block.successors
        to_far = test.value
        if far is following:
            far, near, to_far = near, far, negation(to_far)
        split = self._index(far, index, end, around) if near is following and index + 1 < end else None
        if split is None:
            jump = build.block(self._jump(block, far, around))
            items.append(tree.If(self.writer.condition(to_far), jump, origin=test.origin))
            items += [] if near is following else [self._jump(block, near, around)]
            return index + 1
        join = self._join(index + 1, split, end, around)
        inner = around._replace(follow=self._at(join, end, around))
        then = tree.Block(tuple(self._region(index + 1, split, inner)))
        otherwise = tree.Block(tuple(self._region(split, join, inner))) if join > split else None
        items.append(tree.If(self.writer.condition(negation(to_far)), then, otherwise, origin=test.origin))
        return join

    def _join(self, start: int, split: int, end: int, around: Around) -> int:
        """Where the two arms meet: at the split itself if there is no `else`."""
        if split == end or self.blocks[split] in self.blocks[split - 1].successors:
            return split
        for block in reversed(self.blocks[start:split]):
            for successor in block.successors:
                landing = self._index(successor, split, end, around)
                if landing is not None:
                    return landing
        return split

    def _switch(self, index: int, end: int, around: Around, items: list[Stmt]) -> int:
        block = self.blocks[index]
        default = block.successors[-1]
        starts = sorted({self.position[target] for target in block.successors if index < self.position[target] < end})
        stop = self._switch_end(index, starts, end, around) if starts else index + 1
        after = self._at(stop, end, around)
        labels: dict[Block, list[Stmt]] = {}
        # A case that does what the default does still counts toward the table's bounds, or the tree's shape.
        is_sparse = sum(target is not default for target in block.successors) < 5
        for value, target in zip(block.cases, block.successors, strict=False):
            if (
                target is not default
                or value in (block.cases[0], block.cases[-1])
                or (is_sparse and len(block.cases) < 12)
            ):
                labels.setdefault(target, []).append(tree.Case(build.integer(value)))
        if default is not after:
            labels.setdefault(default, []).append(tree.Case(None))
        inner = around._replace(on_break=after)
        starts = sorted({index + 1, *(start for start in starts if start < stop)}) if stop > index + 1 else []
        body: list[Stmt] = []
        for start, limit in zip(starts, [*starts[1:], stop], strict=False):
            body += labels.pop(self.blocks[start], [])
            following = self._at(limit, end, around)
            # With no way into the next case, a jump past the switch is the end of an `if`, not an early `break`.
            falls = (
                after is None or following is after or any(following in b.successors for b in self.blocks[start:limit])
            )
            case = self._region(start, limit, inner._replace(follow=following if falls else after))
            body += case if falls or build.leaves(case) else [*case, tree.Jump("break")]
        body += [tree.Jump("break")] if body and not build.leaves(body) else []
        for target, cases in labels.items():
            body += [*cases, self._jump(block, target, inner)]
        test = block.steps[-1]
        items.append(tree.Switch(self.writer.selector(test.value), tree.Block(tuple(body)), origin=test.origin))
        return stop

    def _switch_end(self, index: int, starts: list[int], end: int, around: Around) -> int:
        default = self.blocks[index].successors[-1]
        # A default that only returns can be written anywhere, and says nothing of where the others meet.
        is_return = self.blocks[starts[-1]] is default and default.kind == "return" and not default.body
        stop = self._switch_end(index, starts[:-1], end, around) if is_return and len(starts) > 1 else end
        if stop < starts[-1] and stop not in starts:
            return stop
        last = starts[-1]
        exits = [
            landing
            for block in self.blocks[index + 1 : last]
            for successor in block.successors
            if (landing := self._index(successor, last - 1, end, around)) is not None
        ]
        if beyond := [landing for landing in exits if landing > last]:
            return max(sorted(set(beyond)), key=beyond.count)
        if exits or self.blocks[last] is default:
            return last
        return end
