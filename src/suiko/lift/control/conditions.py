"""Joins the branches that `&&`, `||` and `?:` were compiled to into one condition.

    if (thing != 0 && thing->kind == 2) { result = 1; }

    block 0:  if arg0 == 0 goto 3 else 1                 block 0:  if (arg0 == 0) || (u8[arg0 + 8] != 2) goto 3 else 2
    block 1:  if u8[arg0 + 8] != 2 goto 3 else 2    =>
    block 2:  v1 = 1                                     block 2:  v1 = 1

Only `||` is made here. It becomes `&&` when the condition is negated, to be written as an `if` around block 2.
"""

from itertools import pairwise

from suiko.lift.control.edges import other_successor
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, negation, operands
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Load, Op, Value, Var, op, parts
from suiko.machine.lowering.operators import Operator

# Nobody writes more than these inside a condition, as in `a && (x = f(), x > 0)`.
_MAX_ASSIGNMENTS_IN_CONDITION = 2


def join_conditions(state: State) -> None:
    """Works backward, so that the right side of an operator is whole before it is joined to the left."""
    graph.tidy(state.blocks)
    joiner = _Joiner(state)
    for index in reversed(range(len(state.blocks))):
        if state.blocks[index].kind != "branch":
            continue
        while joiner.join_either(index) or joiner.join_choice(index):
            pass


class _Joiner:
    """Joins the branch at some index with those that follow it, and says whether it could."""

    def __init__(self, state: State) -> None:
        self._blocks = state.blocks
        self._picks = state.picks
        self._predecessors = {block: set(found) for block, found in graph.predecessors(state.blocks).items()}
        self._previous = {block: previous for previous, block in pairwise(state.blocks)}
        # Blocks are only ever removed, so their first positions still tell which of two comes earlier.
        self._order = {block: index for index, block in enumerate(state.blocks)}

    def join_either(self, index: int) -> bool:
        """Two tests in a row that share a destination are one `||`."""
        if index + 1 >= len(self._blocks):
            return False
        first, second = self._blocks[index : index + 2]
        if not self._is_test_reached_only_from(second, first):
            return False
        shared = other_successor(first, second)
        if shared is second or shared not in second.successors:
            return False
        if second.body and not self._has_assignments_inside(second, shared):
            return False

        _make_taken(first, shared)
        _make_taken(second, shared)
        test = first.steps[-1]
        test.value = either(test.value, _with_assignments(second))
        first.successors = second.successors
        self._absorb_next(index)
        return True

    def join_choice(self, index: int) -> bool:
        """A test that selects one of two tests with the same destinations is `?:`, as in `ABS(x) < 8`."""
        if index + 2 >= len(self._blocks):
            return False
        first, if_true, if_false = self._blocks[index : index + 3]
        for arm in (if_true, if_false):
            if arm.body or not self._is_test_reached_only_from(arm, first):
                return False
        if set(if_true.successors) != set(if_false.successors):
            return False
        test = first.steps[-1]
        if not self._picks.whether("choice", test.at, default=True, about=first):
            return False

        _make_taken(first, if_true)
        _make_taken(if_true, if_false.successors[0])
        test.value = op(Operator.CHOOSE, test.value, if_true.steps[-1].value, if_false.steps[-1].value)
        first.successors = if_false.successors
        self._absorb_next(index)
        self._absorb_next(index)
        return True

    def _is_test_reached_only_from(self, block: Block, predecessor: Block) -> bool:
        return block.kind == "branch" and self._predecessors[block] == {predecessor}

    def _has_assignments_inside(self, second: Block, shared: Block) -> bool:
        """Whether the steps before the second test were in the condition. Nested `if`s are likelier, where they do."""
        if len(second.body) > _MAX_ASSIGNMENTS_IN_CONDITION:
            return False
        if any(type(step.target) is not Var for step in second.body) and not _tests_its_update(second):
            return False
        if not self._nesting_needs_goto(second, shared):
            return False
        # At the bottom of a loop, the first test is more often a `break`.
        closes_loop = any(self._order[successor] < self._order[second] for successor in second.successors)
        return self._picks.whether("comma", second.at, not closes_loop, about=second)

    def _nesting_needs_goto(self, second: Block, shared: Block) -> bool:
        """Two nested `if`s can share what comes after them, but neither an arm of their own nor an `else`."""
        if self._order[shared] < self._order[second] or self._is_break(second, other_successor(second, shared)):
            return False
        previous = self._previous[shared]
        is_then_arm = previous is second
        is_else_arm = previous.kind == "goto" and shared not in previous.successors
        return is_then_arm or is_else_arm

    def _is_break(self, source: Block, target: Block) -> bool:
        """Whether the target comes just after a loop that holds the source."""
        latch, here = self._previous.get(target), self._order[source]
        if latch is None or self._order[latch] <= here:
            return False
        return any(self._order[successor] <= here for successor in latch.successors)

    def _absorb_next(self, index: int) -> None:
        """Removes the block after this one, whose work this one's test now does."""
        block = self._blocks[index]
        removed = self._blocks.pop(index + 1)
        for step in removed.steps:
            block.steps[-1].absorb(step)
        for successor in removed.successors:
            self._predecessors[successor].discard(removed)
            self._predecessors[successor].add(block)
        if index + 1 < len(self._blocks):
            self._previous[self._blocks[index + 1]] = block


def _make_taken(branch: Block, target: Block) -> None:
    """Negates the condition if need be, so that the branch goes to the target when it holds."""
    if branch.successors[0] is not target:
        branch.steps[-1].value = negation(branch.steps[-1].value)
        branch.successors.reverse()


def _tests_its_update(branch: Block) -> bool:
    """As in `--p->timer == 0`."""
    update, test = branch.steps[0], branch.steps[-1].value
    place, added = update.target, by_constant(update.value, Operator.ADD)
    if len(branch.body) != 1 or type(place) is not Load or not added or update.value.has_effect:
        return False
    is_updated = type(added.operand) is Load and added.operand.address == place.address
    return is_updated and any(type(part) is Load and part.address == place.address for part in parts(test))


def _with_assignments(branch: Block) -> Value:
    """The whole block as one value: `(x = a, y = b, test)`."""
    condition = branch.steps[-1].value
    for step in reversed(branch.body):
        assert step.target is not None
        condition = Op(Operator.AFTER, (step.target, step.value, condition))
    return condition


def either(first: Value, second: Value) -> Value:
    """Grouped from the left, as C does: GCC makes a range of `x == 4 || x == 5` if they stand together."""
    if alternatives := operands(second, Operator.LOR):
        middle, last = alternatives
        return op(Operator.LOR, either(first, middle), last)
    return op(Operator.LOR, first, second)
