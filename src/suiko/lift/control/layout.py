"""Rearranges blocks into the order that structured source would have."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import negation, operands
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Op, Value, Var, op
from suiko.machine.lowering.operators import Operator


def flip(block: Block) -> None:
    block.steps[-1].value = negation(block.steps[-1].value)
    block.successors.reverse()


def join_conditions(state: State) -> None:
    """Two tests in a row that share a destination are one `&&` or `||`."""
    blocks, picks = state.blocks, state.picks
    graph.tidy(blocks)
    index = len(blocks) - 2
    sources = graph.predecessors(blocks)
    while index >= 0:
        if index + 1 < len(blocks) and (_join(blocks, index, sources, picks) or _choose(blocks, index, sources, picks)):
            sources = graph.predecessors(blocks)
        else:
            index -= 1


def _join(blocks: list[Block], index: int, sources: dict[Block, list[Block]], picks: Picks) -> bool:
    first, second = blocks[index : index + 2]
    if first.kind != "branch" or second.kind != "branch" or sources[second] != [first]:
        return False
    shared = first.successors[first.successors[0] is second]
    if shared not in second.successors or shared is second:
        return False
    if second.body:
        # Assignments go inside the condition only where nested ifs would need a `goto`.
        position = blocks.index(shared)
        is_else = (
            position > index + 2
            and shared not in blocks[position - 1].successors
            and blocks[position - 1].kind == "goto"
        )
        is_latch = any(blocks.index(successor) <= index for successor in second.successors)
        simple = len(second.body) <= 2 and all(type(step.target) is Var for step in second.body)
        if (
            not simple
            or not (position == index + 2 or is_else)
            or not picks.whether("comma", second.at, not is_latch, about=second)
        ):
            return False
    for block in (first, second):
        if block.successors[0] is not shared:
            flip(block)
    test = second.steps[-1].value
    for step in reversed(second.body):
        assert type(step.target) is Var
        test = Op(Operator.AFTER, (step.target, step.value, test))
    first.steps[-1].value, first.successors = _either(first.steps[-1].value, test), second.successors
    for step in second.steps:
        first.steps[-1].absorb(step)
    blocks.remove(second)
    return True


def _choose(blocks: list[Block], index: int, sources: dict[Block, list[Block]], picks: Picks) -> bool:
    """A test that picks one of two tests with the same destinations is `?:`, as in `ABS(x) < 8`."""
    first, arms = blocks[index], blocks[index + 1 : index + 3]
    if first.kind != "branch" or set(first.successors) != set(arms) or len(arms) < 2:
        return False
    if any(arm.kind != "branch" or arm.body or sources[arm] != [first] for arm in arms):
        return False
    if set(arms[0].successors) != set(arms[1].successors) or not picks.whether(
        "choice", first.steps[-1].at, True, about=first
    ):
        return False
    for block, taken in ((first, arms[0]), (arms[0], arms[1].successors[0])):
        if block.successors[0] is not taken:
            flip(block)
    test = first.steps[-1]
    test.value, first.successors = (
        op(Operator.CHOOSE, test.value, *(arm.steps[-1].value for arm in arms)),
        arms[1].successors,
    )
    for arm in arms:
        test.absorb(arm.steps[-1])
        blocks.remove(arm)
    return True


def _either(first: Value, second: Value) -> Value:
    """Grouped from the left, as C does: GCC makes a range of `x == 4 || x == 5` if they stand together."""
    inner = operands(second, Operator.LOR)
    return op(Operator.LOR, _either(first, inner[0]), inner[1]) if inner else op(Operator.LOR, first, second)


def rotate_loops(state: State) -> None:
    """A loop that is entered in the middle was written with that part, its test, first."""
    blocks = state.blocks
    for _ in blocks:
        position = {block: index for index, block in enumerate(blocks)}
        sources = graph.predecessors(blocks)
        for start, top in enumerate(blocks):
            inside = [position[source] for source in sources[top]]
            if not inside or min(inside) < start:
                continue
            end = max(inside) + 1
            entries = {b for b in blocks[start:end] if any(not start <= position[s] < end for s in sources[b])}
            if len(entries) == 1:
                middle = position[entries.pop()]
                blocks[start:end] = blocks[middle:end] + blocks[start:middle]
                break
        else:
            return
