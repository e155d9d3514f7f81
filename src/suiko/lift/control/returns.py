"""Gives each branch a `return` of its own. Runs while variables are registers.

    if (a) { return ask(1) + 1; }
    g = 2;
    return 5;

A function has one epilogue, so each `return` sets the result register and jumps there. Left like that, the register
would become a variable that both branches assign to.

    block 1:  ...; r0 = 5; goto 3               block 1:  ...; r0 = 5; return r0
    block 2:  ...; r0 = r0 + 1; goto 3    =>    block 2:  ...; r0 = r0 + 1; return r0
    block 3:  return r0
"""

from suiko.lift.control.joins import Join, Joins
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.machine.lowering.operations import NOTHING, Block


def split_returns(state: State) -> None:
    """Gives each branch a `return` of its own."""
    joins = Joins(state.blocks)
    for join in joins.last_first():
        if is_epilogue(join.block):
            split_return(join, joins, state.picks)
    joins.finish()


def is_epilogue(block: Block) -> bool:
    """Whether it only sets registers and returns."""
    return block.kind == "return" and not any(step.has_effect for step in block.body)


def split_return(join: Join, joins: Joins, picks: Picks) -> None:
    epilogue = join.block
    result = epilogue.steps[-1].value
    if result == NOTHING:
        return
    # A result register that is set only after the branches meet shows one `return`, of a variable.
    is_set_by_arms = not any(step.target == result for step in epilogue.body)
    if picks.whether("returns", epilogue.at, is_set_by_arms):
        joins.copy_block(join)
