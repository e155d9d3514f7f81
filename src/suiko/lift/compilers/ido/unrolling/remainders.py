"""Where the number of iterations is not a constant, IDO runs the remainder first, and then the unrolled loop.

    for (i = 0; i < n; i++) {         v0 = 0
        words[i] = 7;                 a3 = n & 3
    }                                 if a3 == 0 goto unrolled          the guard
                                  remainder:
                                      ...                               one copy of the body
                                      if a3 != v0 goto remainder
                                      if v0 == n goto done              the early exit
                                  unrolled:
                                      ...                               four copies
                                  done:

Before a loop of two copies the mask is 1, and the remainder is one iteration with no loop around it.
"""

from suiko.lift.compilers.ido.unrolling.inner_loops import InnerLoop
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.loops import Loop, guard_of
from suiko.lift.picks import Picks
from suiko.machine.lowering.operations import Block, Const, Value, op
from suiko.machine.lowering.operators import Operator

_ALWAYS, _NEVER = Const(1), Const(0)


def extend_remainder_loop(loop: InnerLoop, flow: Dataflow, picks: Picks) -> bool:
    """If this is a remainder loop, lets it run every iteration, which leaves the unrolled loop unreachable."""
    entries = [source for source in flow.sources[loop.header] if source is not loop.latch]
    guard = guard_of(Loop(loop.blocks, entries[0]), flow) if len(entries) == 1 else None
    if not guard or not _is_guard(guard, flow, copies=4):
        return False
    early_exit = loop.exit
    if any(step.has_effect for step in early_exit.steps):
        return False
    compared = _compared_for_exit(early_exit, flow)
    assigned = {step.target for step in graph.all_steps(loop.blocks)}
    counters = [side for side in operands(loop.test.value, Operator.NE) if side in assigned and side in compared]
    if not counters or not picks.whether("unrolled", loop.test.at, default=True, about=loop.test):
        return False
    counter = counters[0]
    end = compared[1] if compared[0] is counter else compared[0]
    loop.test.value = op(Operator.NE, counter, end)
    guard.steps[-1].value = _NEVER
    early_exit.steps[-1].value = _ALWAYS
    return True


def drop_remainder_iteration(loop: InnerLoop, flow: Dataflow, picks: Picks) -> bool:
    """Skips the iteration that runs, if the count is odd, before a loop that had two copies and is now rolled up."""
    blocks = flow.blocks
    for guard in reversed(blocks[: blocks.index(loop.header)]):
        if not _is_guard(guard, flow, copies=2):
            continue
        # The guard skips to the loop itself, or to a block that sets up its pointers.
        resumed = guard.successors[0]
        if resumed is not loop.header and resumed.successors != [loop.header]:
            continue
        early_exit = blocks[blocks.index(resumed) - 1]
        if _compared_for_exit(early_exit, flow) and picks.whether("remainder", guard.steps[-1].at, default=True):
            guard.steps[-1].value = _ALWAYS
            return True
    return False


def _is_guard(block: Block, flow: Dataflow, copies: int) -> bool:
    """Whether the block branches if `count % copies` is zero. A loop that counts down negates the remainder."""
    if block.kind != "branch":
        return False
    match operands(block.steps[-1].value, Operator.EQ):
        case (tested, Const(0)):
            remainder = _computed_as(tested, block, flow)
        case _:
            return False
    if negated := operands(remainder, Operator.NEG):
        remainder = _computed_as(negated[0], block, flow)
    return operands(remainder, Operator.AND)[1:] == (Const(copies - 1),)


def _compared_for_exit(block: Block, flow: Dataflow) -> tuple[Value, ...]:
    """The two sides of the `==` on which the block branches; empty if it ends in anything else."""
    if block.kind != "branch":
        return ()
    condition = block.steps[-1].value
    match operands(condition, Operator.NE):
        case (flag, Const(0)):
            condition = flag
    return operands(_computed_as(condition, block, flow), Operator.EQ)


def _computed_as(value: Value, block: Block, flow: Dataflow) -> Value:
    """What a variable was last set to, as the block ends, where that is plain. Otherwise the value itself."""
    for step in reversed(block.steps):
        if step.target is value:
            return step.value
    return flow.defined_as(value)
