"""Values of 64 bits, which the machine handles as two words."""

from itertools import pairwise
from typing import NamedTuple

from suiko.lift.ir.algebra import is_operation, offset_by, operands, simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.state import State
from suiko.lift.values.copies import anchored
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Const, Load, Step, Value, is_word_of, pair, words_of
from suiko.machine.lowering.operators import Operator

_WIDE = 2 * WORD


def widen_results(state: State) -> None:
    """A call whose second result register is read returns 64 bits.

    source              compiled                        restored
    p->time = now();    result = call now()             result = call now()
                        r0 = result                     r0 = first_word(result)
                        r1 = second_result(result)      r1 = second_word(result)
                        u32[p + 4] = r0                 ...
                        u32[p + 8] = r1
    """
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        for position, step in enumerate(block.steps):
            if not is_operation(step.value, Operator.SECOND_RESULT) or not flow.reads_of(step.target):
                continue
            (result,) = operands(step.value, Operator.SECOND_RESULT)
            first_word, second_word = words_of(result)
            step.value = second_word
            for earlier in block.steps[:position]:
                if earlier.value is result:
                    earlier.value = first_word


class _Store(NamedTuple):
    step: Step
    place: Load


def join_wide_stores(state: State) -> None:
    """Makes one store of two that put the halves of a value in neighbouring words.

    source              compiled                            restored
    p->time = now();    u32[p + 4] = first_word(result)     u64[p + 4] = result
                        u32[p + 8] = second_word(result)
    """
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        stores = []
        for step in block.steps:
            if type(step.target) is Load and step.target.size == WORD:
                stores.append(_Store(step, step.target))
        # Either word may be stored first.
        for lower, upper in (*pairwise(stores), *pairwise(reversed(stores))):
            if whole := _stored_together(lower, upper, state, flow):
                earlier, later = sorted((lower.step, upper.step), key=flow.position_of)
                blank(earlier)
                later.target, later.value = Load(lower.place.address, _WIDE), whole
    sweep(state.blocks)


def _stored_together(lower: _Store, upper: _Store, state: State, flow: Dataflow) -> Value | None:
    """The value of 64 bits that two stores write, the first at the lower address."""
    is_joined_already = lower.step.target is None or upper.step.target is None
    if is_joined_already or offset_by(lower.place.address, WORD) != upper.place.address:
        return None
    first, second = lower.step.value, upper.step.value
    whole = simplified(pair(_as_word(first, flow), _as_word(second, flow)))
    if not is_operation(whole, Operator.PAIR):
        return whole
    # Any two numbers could be one constant, but they seldom are.
    are_numbers = type(first) is Const and type(second) is Const
    if not are_numbers or not state.setting.traits.splits_wide_constants:
        return None
    is_aligned = anchored(lower.place.address, flow).offset % _WIDE == 0
    return whole if is_aligned and state.picks.whether("wide", lower.step.at, default=False) else None


def _as_word(value: Value, flow: Dataflow) -> Value:
    """Sees through a variable that holds one word of a wide value."""
    defined = flow.defined_as(value)
    return defined if is_word_of(defined) else value
