"""Undoes jump threading: a compiler skips a test whose answer it knows from the one before.

    if ((a <= b && a + w >= b) || (a >= b && b + v >= a))

Where `a <= b` fails, `a >= b` must hold, so the jump goes past it. That leaves a shape which only `goto` can say.

    block 0:  if a > b goto 3 else 1                block 0:  if a > b goto 2 else 1
    block 1:  if a + w >= b goto 4 else 2      =>
    block 2:  if a < b goto 5 else 3
"""

from itertools import pairwise

from suiko.lift.ir.algebra import UNSIGNED_ORDERS, negation
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Op, Value
from suiko.machine.lowering.operators import Operator

# How the left side may compare with the right, where the relation holds.
_OUTCOMES = {
    Operator.EQ: {"="},
    Operator.NE: {"<", ">"},
    **{less: {"<"} for less in (Operator.LT, Operator.LTU)},
    **{at_most: {"<", "="} for at_most in (Operator.LE, Operator.LEU)},
    **{greater: {">"} for greater in (Operator.GT, Operator.GTU)},
    **{at_least: {">", "="} for at_least in (Operator.GE, Operator.GEU)},
}


def unthread_jumps(state: State) -> None:
    blocks = state.blocks
    skipped_before = {block: test for test, block in pairwise(blocks) if test.kind == "branch" and not test.body}
    for first, second in pairwise(blocks):
        if first.kind != "branch" or second not in first.successors:
            continue
        target = first.successors[first.successors[0] is second]
        skipped = skipped_before.get(target)
        # It was an `||` only if the test after the first leads to the skipped one too.
        if skipped is None or skipped not in second.successors or target not in skipped.successors:
            continue
        is_known = _implies(_condition_for(target, first), _condition_for(target, skipped))
        if is_known and state.picks.whether("threaded", first.steps[-1].at, default=True):
            first.successors = [skipped if successor is target else successor for successor in first.successors]


def _condition_for(target: Block, branch: Block) -> Value:
    condition = branch.steps[-1].value
    return condition if branch.successors[0] is target else negation(condition)


def _implies(known: Value, tested: Value) -> bool:
    if type(known) is not Op or type(tested) is not Op or known.args != tested.args or known.has_effect:
        return False
    if known.operator not in _OUTCOMES or tested.operator not in _OUTCOMES:
        return False
    orders = {relation for relation in (known.operator, tested.operator) if relation not in (Operator.EQ, Operator.NE)}
    has_one_sign = len({relation in UNSIGNED_ORDERS for relation in orders}) < 2
    return has_one_sign and _OUTCOMES[known.operator] <= _OUTCOMES[tested.operator]
