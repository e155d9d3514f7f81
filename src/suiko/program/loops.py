"""The loops of code that has only been lowered: their blocks, what they step, and how often they run."""

from collections.abc import Container
from typing import NamedTuple

from suiko.machine.lowering.operations import Block, Const, Op, Value, Var
from suiko.machine.lowering.operators import Operator

# The extra turns of a loop that goes on if its branch is taken, and of one that goes on if it is not.
_IF_TAKEN = {Operator.LE: 1, Operator.LEU: 1, Operator.LT: 0, Operator.LTU: 0, Operator.NE: 0}
_IF_NOT_TAKEN = {Operator.GT: 1, Operator.GTU: 1, Operator.GE: 0, Operator.GEU: 0, Operator.EQ: 0}


def reverse_postorder(entry: Block) -> list[Block]:
    """Each block comes after all that lead to it, but for a loop's way back."""
    finished, seen, path = [], {entry}, [(entry, iter(entry.successors))]
    while path:
        block, successors = path[-1]
        successor = next((one for one in successors if one not in seen), None)
        if successor is None:
            finished.append(block)
            path.pop()
        else:
            seen.add(successor)
            path.append((successor, iter(successor.successors)))
    return finished[::-1]


def loop_of(header: Block, latches: list[Block], predecessors: dict[Block, list[Block]]) -> list[Block]:
    inside, pending = {header: None}, list(latches)
    while pending:
        block = pending.pop()
        if block not in inside:
            inside[block] = None
            pending += predecessors[block]
    return list(inside)


def amounts_stepped(block: Block) -> dict[Var, int]:
    """By how much it moves the registers that it only adds to. Thumb may need other registers on the way."""
    # What a register had at the block's start, if anything, plus a number.
    sums: dict[Var, tuple[Var | None, int] | None] = {}

    def evaluate(value: Value) -> tuple[Var | None, int] | None:
        if type(value) is Var:
            return sums.get(value, (value, 0))
        if type(value) is Const:
            return None, value.value
        if type(value) is Op and value.operator is Operator.ADD:
            left, right = map(evaluate, value.args)
            if left and right and not (left[0] and right[0]):
                return left[0] or right[0], left[1] + right[1]
        return None

    for step in block.steps:
        if type(step.target) is Var:
            sums[step.target] = evaluate(step.value)
    return {register: total[1] for register, total in sums.items() if total and total[0] is register and total[1]}


class CounterTest(NamedTuple):
    counter: Value
    limit: Value
    # How many values from 0 on the counter takes, beyond the limit's.
    extra_turns: int


def counter_test(block: Block, earlier: Container[Block]) -> CounterTest | None:
    """If the block ends a loop that counts upwards: it goes back to itself, or to one of the earlier ones."""
    if block.kind != "branch":
        return None
    test = block.steps[-1].value
    # ARM branches on flags, which an earlier step has set.
    for step in reversed(block.body):
        test = step.value if step.target is test else test
    for successor, extra_turns in zip(block.successors, (_IF_TAKEN, _IF_NOT_TAKEN), strict=True):
        # A long way back takes a jump of its own.
        header = successor.successors[0] if successor.kind == "goto" and not successor.steps else successor
        if (header is block or header in earlier) and type(test) is Op and test.operator in extra_turns:
            return CounterTest(test.args[0], test.args[1], extra_turns[test.operator])
    return None
