"""Turns blocks into nested statements.

    block 0:  if arg0 == 0 goto 2 else 1            if (arg0 != 0) {
    block 1:  call &ask(1); goto 3                      ask(1);
    block 2:  call &ask(2); goto 3          =>      } else {
    block 3:  return                                    ask(2);
                                                    }

It never changes the order of the blocks. A jump back over some of them makes them a loop, and a branch forward over
some makes them an arm. Whatever jump does not fit that nesting is a `goto`, so the result is always correct.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.tree import Expr, Stmt
from suiko.lift.control.cases import case_labels, case_starts, end_of_switch
from suiko.lift.control.edges import other_successor
from suiko.lift.control.regions import Layout, Region, is_bare_return
from suiko.lift.ir.algebra import negation
from suiko.machine.lowering.operations import Block, Value


class Writer(NamedTuple):
    """Writes what is inside the blocks."""

    statements: Callable[[Block], list[Stmt]]
    condition: Callable[[Value], Expr]
    selector: Callable[[Value], Expr]
    # The `return` at the end of a block.
    leave: Callable[[Block], Stmt]


class Goto(NamedTuple):
    source: Block
    target: Block


class Structure:
    """The methods that write a construct add it to `items`, and return the position of the first block after it."""

    def __init__(self, blocks: list[Block], writer: Writer) -> None:
        # The jumps that `statements` could only write as `goto`.
        self.gotos: list[Goto] = []
        self._blocks = blocks
        self._writer = writer
        self._layout = Layout(blocks)
        # Of the loops that have not been begun yet.
        self._latches = self._layout.latches()

    def statements(self) -> list[Stmt]:
        """With a label for every block; the caller drops those that nothing jumps to."""
        return self._region(0, Region(end=len(self._blocks)))

    def _region(self, start: int, region: Region) -> list[Stmt]:
        items: list[Stmt] = []
        index = start
        while index < region.end:
            block = self._blocks[index]
            latch = self._last_latch(block, region)
            if latch is not None:
                index = self._loop(index, latch, region, items)
                continue
            items += self._labelled_statements(block)
            if block.kind == "branch":
                index = self._branch(index, region, items)
            elif block.kind == "switch":
                index = self._switch(index, region, items)
            elif block.kind == "return":
                items.append(self._writer.leave(block))
                index += 1
            else:
                index += 1
                if block.successors[0] is not self._layout.block_at(index, region):
                    items.append(self._jump(block, block.successors[0], region))
        return items

    def _labelled_statements(self, block: Block) -> list[Stmt]:
        return [tree.Label(self._label(block)), *self._writer.statements(block)]

    def _label(self, block: Block) -> str:
        return f"label_{self._layout.position[block]}"

    def _jump(self, source: Block, target: Block, region: Region) -> Stmt:
        if target is region.on_break:
            return tree.Jump("break")
        if target is region.on_continue:
            return tree.Jump("continue")
        if is_bare_return(target):
            return self._writer.leave(target)
        self.gotos.append(Goto(source, target))
        return tree.Jump("goto", self._label(target))

    # Loops

    def _last_latch(self, top: Block, region: Region) -> int | None:
        """The position of the last block in the region that jumps back to this one."""
        for latch in reversed(self._latches.get(top, ())):
            if latch < region.end:
                return latch
        return None

    def _loop(self, top_index: int, latch_index: int, region: Region, items: list[Stmt]) -> int:
        """Writes `do` if the last block tests, and otherwise `while (1)`. Polishing makes `while` and `for` of them."""
        top, latch = self._blocks[top_index], self._blocks[latch_index]
        end = latch_index + 1
        after = self._layout.block_at(end, region)
        del self._latches[top]

        if latch.kind != "branch":
            body = self._region(top_index, Region(end, follow=top, on_break=after, on_continue=top))
            items.append(tree.Loop("while", build.integer(1), tree.Block(tuple(body))))
            return end

        exit_block = other_successor(latch, top)
        # `continue` goes straight to the test, so it can stand for a jump to the latch only if that does nothing else.
        on_continue = None if latch.body else latch
        body = self._region(top_index, Region(latch_index, follow=latch, on_break=exit_block, on_continue=on_continue))
        body += self._labelled_statements(latch)
        condition = self._writer.condition(_condition_to_avoid(exit_block, latch))
        items.append(tree.Loop("do", condition, tree.Block(tuple(body)), origin=latch.steps[-1].origin))
        if exit_block is not after:
            items.append(self._jump(latch, exit_block, region))
        return end

    # Branches

    def _branch(self, index: int, region: Region, items: list[Stmt]) -> int:
        """A branch that skips forward over the next blocks is an `if` around them."""
        branch = self._blocks[index]
        following = self._layout.block_at(index + 1, region)
        taken, not_taken = branch.successors
        # If it falls into one successor, it jumps to the other.
        target = not_taken if taken is following else taken

        then_end = None
        if following in branch.successors and index + 1 < region.end:
            then_end = self._layout.landing(target, index + 1, region)
        if then_end is None:
            self._conditional_jump(branch, target, following, region, items)
            return index + 1

        end = self._where_arms_meet(index + 1, then_end, region)
        after = self._layout.block_at(end, region)
        then = tree.Block(tuple(self._region(index + 1, region.part(then_end, after))))
        otherwise = None
        if end > then_end:
            otherwise = tree.Block(tuple(self._region(then_end, region.part(end, after))))
        condition = self._writer.condition(negation(_condition_to_avoid(following, branch)))
        items.append(tree.If(condition, then, otherwise, origin=branch.steps[-1].origin))
        return end

    def _conditional_jump(
        self, branch: Block, target: Block, following: Block | None, region: Region, items: list[Stmt]
    ) -> None:
        """`if (a) break;` and the like, with a second jump if the branch falls into neither successor."""
        jump = build.block(self._jump(branch, target, region))
        condition = self._writer.condition(_condition_to_avoid(following, branch))
        items.append(tree.If(condition, jump, origin=branch.steps[-1].origin))
        if following not in branch.successors:
            items.append(self._jump(branch, other_successor(branch, target), region))

    def _where_arms_meet(self, then_start: int, then_end: int, region: Region) -> int:
        """An arm that ends by jumping over the next blocks makes them its `else`. With none, this is `then_end`."""
        if then_end == region.end or self._blocks[then_end] in self._blocks[then_end - 1].successors:
            return then_end
        # A jump into an `else` needs a `goto`. Without the `else`, leaving the arm may be a `return` or a `break`.
        is_entered = any(self._blocks[then_end] in block.successors for block in self._blocks[then_start:then_end])
        if is_entered and self._leaves_freely(self._blocks[then_end - 1], region):
            return then_end
        for index in reversed(range(then_start, then_end)):
            for successor in self._blocks[index].successors:
                landing = self._layout.landing(successor, then_end + 1, region)
                if landing is not None:
                    return landing
        return then_end

    def _leaves_freely(self, block: Block, region: Region) -> bool:
        if block.kind != "goto":
            return block.kind == "return"
        (target,) = block.successors
        return target in (region.on_break, region.on_continue) or is_bare_return(target)

    # Switches

    def _switch(self, index: int, region: Region, items: list[Stmt]) -> int:
        switch = self._blocks[index]
        end = end_of_switch(self._layout, index, region)
        after = self._layout.block_at(end, region)
        inside = Region(end, follow=after, on_break=after, on_continue=region.on_continue)
        labels = case_labels(switch, after)

        body: list[Stmt] = []
        bounds = sorted({index + 1, *case_starts(self._layout, index, end), end})
        for case_start, case_end in pairwise(bounds):
            body += labels.pop(self._blocks[case_start], [])
            body += self._case(case_start, case_end, inside)
        if body:
            _end_with_break(body)
        # The labels that are left are of blocks outside the body.
        for target, cases in labels.items():
            body += [*cases, self._jump(switch, target, inside)]

        test = switch.steps[-1]
        items.append(tree.Switch(self._writer.selector(test.value), tree.Block(tuple(body)), origin=test.origin))
        return end

    def _case(self, start: int, end: int, switch: Region) -> list[Stmt]:
        following = self._layout.block_at(end, switch)
        falls_through = any(following in block.successors for block in self._blocks[start:end])
        if falls_through or following is switch.follow or switch.follow is None:
            return self._region(start, switch.part(end, following))
        # With no way into the next case, a jump past the switch is the end of an `if`, not an early `break`.
        statements = self._region(start, switch.part(end, switch.follow))
        _end_with_break(statements)
        return statements


def _condition_to_avoid(block: Block | None, branch: Block) -> Value:
    """The condition under which a branch does not go to a block. If that is no successor, the branch's own."""
    condition = branch.steps[-1].value
    return negation(condition) if branch.successors[0] is block else condition


def _end_with_break(statements: list[Stmt]) -> None:
    if not build.leaves(statements):
        statements.append(tree.Jump("break"))
