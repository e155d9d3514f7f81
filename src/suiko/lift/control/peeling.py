"""Undoes the copy that GCC makes of the top of a loop which can be left from there.

    for (i = 0; i < 8; i++) { if (gTable[i] == id) { break; } }

The compiler rolls the loop round, so that it ends in the `if`, and tests the first element on the way in. There it
knows the counter, and folds it into the test.

    block 0:  i = 0; if u8[&gTable] == id goto 3 else 1             block 0:  i = 0; goto 2
    block 1:  i = i + 1; if i > 7 goto 3 else 2               =>    block 1:  i = i + 1; if i > 7 goto 3 else 2
    block 2:  if u8[&gTable + i] != id goto 1 else 3                block 2:  if u8[&gTable + i] != id goto 1 else 3

That leaves a loop which is entered in the middle, for `rotate_loops` to put in order.
"""

from collections import Counter

from suiko.lift.control.edges import other_successor
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import negation, simplified
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.loops import may_have_loops
from suiko.lift.ir.sums import split
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Const, Load, Op, Step, Value, Var, rebuilt


def rejoin_first_iterations(state: State) -> None:
    blocks = state.blocks
    if not may_have_loops(blocks):
        return
    flow = Dataflow(blocks)
    position = {block: index for index, block in enumerate(blocks)}
    for latch in list(blocks):
        if latch.kind != "branch":
            continue
        top = min(latch.successors, key=position.__getitem__)
        loop = blocks[position[top] : position[latch] + 1]
        entries = [source for block in loop for source in flow.sources[block] if source not in loop]
        if len(loop) < 2 or len(entries) != 1:
            continue
        first = _FirstIteration(entries[0], loop, flow)
        if first.is_tested_outside() and state.picks.whether("first test", latch.at, default=True):
            first.skip_test()
        elif first.is_prepared_outside() and state.picks.whether("first test", latch.at, default=True):
            first.skip_preparation()
        else:
            continue
        flow = Dataflow(blocks)
    graph.tidy(blocks)


class _FirstIteration:
    def __init__(self, entry: Block, loop: list[Block], flow: Dataflow) -> None:
        self._entry, self._loop = entry, loop
        self._top, self._latch = loop[0], loop[-1]
        self._starts = _constants_leaving(entry, flow)

    def is_tested_outside(self) -> bool:
        """Whether the entry ends in a copy of the latch, and leaves in the same way."""
        entry, latch, top = self._entry, self._latch, self._top
        if entry.kind != "branch" or latch.body or top not in entry.successors or not self._steps_a_counter():
            return False
        if not self._is_copy(_staying(entry, top), _staying(latch, top)):
            return False
        early_exit, exit_block = other_successor(entry, top), other_successor(latch, top)
        if early_exit is exit_block:
            return True
        are_plain = early_exit.kind == exit_block.kind != "branch" and early_exit.successors == exit_block.successors
        return are_plain and self._are_copies(early_exit.steps, exit_block.steps)

    def _steps_a_counter(self) -> bool:
        """At the top, so that the latch is the source's first statement and no `while` condition."""
        return self._top.kind == "branch" and any(step.target in self._starts for step in self._top.body[:1])

    def skip_test(self) -> None:
        self._latch.steps[-1].absorb(self._entry.steps.pop())
        self._entry.kind, self._entry.successors = "goto", [self._latch]

    def is_prepared_outside(self) -> bool:
        """Whether only the first steps of the test were copied, and the entry then jumps to the latch."""
        entry, before_latch = self._entry, self._loop[-2]
        if entry.successors != [self._latch] or before_latch.successors != [self._latch] or not before_latch.steps:
            return False
        copied = entry.steps[-len(before_latch.steps) :]
        is_pure = not any(step.has_effect or step.target in self._starts for step in before_latch.steps)
        return is_pure and self._steps_a_counter() and self._are_copies(copied, before_latch.steps)

    def skip_preparation(self) -> None:
        before_latch = self._loop[-2]
        del self._entry.steps[-len(before_latch.steps) :]
        self._entry.successors = [before_latch]

    def _are_copies(self, copies: list[Step], steps: list[Step]) -> bool:
        if len(copies) != len(steps) or any(step.target in self._starts for step in steps[:-1]):
            return False
        for copy, step in zip(copies, steps, strict=True):
            is_same_target = copy.target is step.target or (
                copy.target is not None and step.target is not None and self._is_copy(copy.target, step.target)
            )
            if not is_same_target or not self._is_copy(copy.value, step.value):
                return False
        return True

    def _is_copy(self, copy: Value, value: Value) -> bool:
        return _are_equal(self._at_start(copy), self._at_start(value))

    def _at_start(self, value: Value) -> Value:
        return rebuilt(value, lambda part: self._starts.get(part, part) if type(part) is Var else simplified(part))


def _constants_leaving(block: Block, flow: Dataflow) -> dict[Var, Value]:
    """The variables that are known to hold a constant at its end, from it and from the block before."""
    sources = flow.sources[block]
    constants: dict[Var, Value] = {}
    for step in (sources[0].steps if len(sources) == 1 else []) + block.steps:
        if type(step.target) is Var:
            constants.pop(step.target, None)
            if type(step.value) is Const:
                constants[step.target] = step.value
    return constants


def _staying(branch: Block, top: Block) -> Value:
    """The condition under which it goes on to the top of the loop."""
    condition = branch.steps[-1].value
    return condition if branch.successors[0] is top else negation(condition)


def _are_equal(one: Value, other: Value) -> bool:
    """The terms of an address may be in any order."""
    if type(one) is Load and type(other) is Load:
        first, second = split(one.address), split(other.address)
        is_same_place = first[:2] == second[:2] and Counter(first.indices) == Counter(second.indices)
        return is_same_place and (one.size, one.signed) == (other.size, other.signed)
    if type(one) is Op and type(other) is Op:
        is_same_operation = (one.operator, one.size, len(one.args)) == (other.operator, other.size, len(other.args))
        return is_same_operation and all(map(_are_equal, one.args, other.args))
    return one == other
