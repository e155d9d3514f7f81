"""Undoes jump threading over a flag: where a compiler knows what the flag holds, it jumps past the test of it.

    if (a) { if (x > 4) { done = 1; } } else if (y < 0) { done = 1; }
    if (done) { finish(); }

If nothing reads the flag later, the assignment goes too. That leaves a shape which only `goto` can say.

    block 1:  if x > 4 goto 5 else 4            block 1:  if x > 4 goto 1' else 4
                                           =>   block 1': done = 1; goto 4
    block 3:  done = 1
    block 4:  if done == 0 goto 6 else 5
"""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Const, Step, Var
from suiko.machine.lowering.operators import Operator


class _FlagTest(NamedTuple):
    """A block that does nothing but compare a variable with zero."""

    block: Block
    flag: Var
    if_set: Block
    if_clear: Block


def restore_flags(state: State) -> None:
    blocks = state.blocks
    for test in filter(None, map(_flag_test, list(blocks))):
        writes = graph.writes(blocks).get(test.flag, [])
        values = [write.value.value for write in writes if type(write.value) is Const]
        if len(values) < len(writes) or 0 not in values or not any(values):
            continue
        for source in _jumps_past(test, blocks):
            if source.kind == "goto":
                _lead_to_the_test(source, test, state)
            elif test.flag not in graph.live_in(blocks)[test.if_set]:
                _set_on_the_way(source, test, max(values, key=abs), state)


def _flag_test(block: Block) -> _FlagTest | None:
    if block.kind != "branch" or block.body:
        return None
    condition = block.steps[-1].value
    for operator, successors in ((Operator.NE, block.successors), (Operator.EQ, block.successors[::-1])):
        compared = by_constant(condition, operator)
        if compared and type(compared.operand) is Var and compared.constant == 0:
            return _FlagTest(block, compared.operand, *successors)
    return None


def _jumps_past(test: _FlagTest, blocks: list[Block]) -> list[Block]:
    """Those that lead to where a set flag does, from the statements that set it. `a || done` is no such jump."""
    before = blocks[: blocks.index(test.block)]
    setting = [at for at, block in enumerate(before) if any(step.target is test.flag for step in block.steps)]
    among_them = before[setting[0] : setting[-1]] if setting else []
    return [block for block in among_them if test.if_set in block.successors and block.kind != "switch"]


def _lead_to_the_test(source: Block, test: _FlagTest, state: State) -> None:
    """For one that has set the flag."""
    value = next((step.value for step in reversed(source.steps) if step.target is test.flag), None)
    is_set = type(value) is Const and value.value != 0
    if is_set and state.picks.whether("flag", source.at, default=True):
        source.successors = [test.block]


def _set_on_the_way(source: Block, test: _FlagTest, value: int, state: State) -> None:
    at = source.steps[-1].at
    if state.picks.whether("flag", at, default=True):
        setting = Block(source.at, [Step(test.flag, Const(value), at, (at,))], "goto", [test.block])
        graph.redirect(source, test.if_set, setting)
        state.blocks.insert(state.blocks.index(source) + 1, setting)
