"""Splits a store that sets several bit-fields or flags."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

from suiko.lift.ir.accesses import loads_or_calls
from suiko.lift.ir.algebra import by_constant, extended_from, operands
from suiko.lift.ir.bitfields import written_bits
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import Const, Load, Op, Step, Value, op, replaced
from suiko.machine.lowering.operators import Operator


def split_bit_field_writes(state: State) -> None:
    """Of several bit-fields that are set in one byte or word, GCC stores only after the last.

    source              compiled                        restored
    p->visible = 1;     u8[p] = (u8[p] | 4) & -4        u8[p] = u8[p] | 4
    p->mode = 0;                                        u8[p] = u8[p] & -4
    """
    flow = cache(lambda: Dataflow(state.blocks))
    for block in state.blocks:
        for step in list(block.body):
            place = step.target
            if type(place) is not Load or place.volatile or type(step.value) is not Op:
                continue
            step.value = _with_masked_choice(place, step.value, flow)
            values = _one_for_each_field(place, step.value) or _one_for_each_mask(place, step.value)
            if len(values) > 1 and state.picks.whether("bit-fields", step.at, default=True):
                *earlier, step.value = values
                position = block.steps.index(step)
                block.steps[position:position] = [Step(place, value, step.at, step.origin) for value in earlier]


def _with_masked_choice(place: Load, value: Op, flow: Callable[[], Dataflow]) -> Value:
    """`p->mode = a ? 1 : 3` needs no mask, since each number fits. With one, it is seen to be a field's."""
    if value.operator is not Operator.OR or written_bits(place, value):
        return value
    for variable in value.variables:
        chosen = [write.value for write in flow().writes_of(variable)]
        numbers = [number.value for number in chosen if type(number) is Const and number.value >= 0]
        if numbers and len(numbers) == len(chosen) and not variable.partial:
            for width in range(max(numbers).bit_length(), 8 * place.size):
                masked = replaced(value, variable, op(Operator.AND, variable, (1 << width) - 1))
                if written_bits(place, masked):
                    return masked
    return value


def _one_for_each_field(place: Load, value: Value) -> list[Value]:
    """The values to store one after another, each changing one field. Empty if the value is not made of such."""
    if written_bits(place, value):
        return [value]
    # Peel off the last write: find what it starts from, and put a load of the place there instead.
    for before in _possible_starts(value):
        last = replaced(value, before, Load(place.address, place.size))
        # Any other load or call would be moved past the earlier stores.
        if len(loads_or_calls(last)) != 1 or not written_bits(place, last):
            continue
        stored_before = extended_from(before, place.size, is_signed=False) or before
        if earlier := _one_for_each_field(place, stored_before):
            return [*earlier, last]
    return []


def _one_for_each_mask(place: Load, value: Value) -> list[Value]:
    """The compiler would have made one mask of `x & ~1 & ~8`, had they been in one statement."""
    updates: list[Op] = []
    while masked := by_constant(value, Operator.AND) or by_constant(value, Operator.OR):
        assert type(value) is Op
        updates.insert(0, op(value.operator, Load(place.address, place.size), masked.constant))
        value = masked.operand
    repeats = any(first.operator is second.operator for first, second in pairwise(updates))
    return [*updates] if repeats and value == Load(place.address, place.size) else []


def _possible_starts(value: Value) -> list[Value]:
    """The x of `x | bits`, of `x & ~field` and of `(x & ~field) | bits`."""
    starts = []
    halves = operands(value, Operator.OR)
    for half in halves or (value,):
        if halves:
            starts.append(half)
        cleared = by_constant(half, Operator.AND)
        if cleared and cleared.constant < 0:
            starts.append(cleared.operand)
    return starts
