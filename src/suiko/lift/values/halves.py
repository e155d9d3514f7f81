"""Splits a word on the stack that is written half at a time."""

from typing import NamedTuple

from suiko.lift.ir.accesses import loads_in
from suiko.lift.ir.algebra import by_constant, extended_from, narrowness, operands
from suiko.lift.ir.sums import may_overlap
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ZERO, Const, Frame, Load, Step, Value, const
from suiko.machine.lowering.operators import Operator

_HALF = WORD // 2
_HALF_BITS = 8 * _HALF
_LOW_MASK = (1 << _HALF_BITS) - 1


class _Halves(NamedTuple):
    low: Value
    high: Value


def split_halves(state: State) -> None:
    """GCC takes a struct of up to two words for a number, and sets its halfwords by masking even when it is in memory.

    source                  compiled                                    restored
    sheet.size = 0x200;     u32[sp] = (u32[sp] & -0x10000) | 0x200      u16[sp] = 0x200
    """
    for block in state.blocks:
        for step in list(block.body):
            word = step.target
            if type(word) is not Load or type(word.address) is not Frame or word.size != WORD or word.volatile:
                continue
            start = word.address.offset
            low, high = (start + _HALF, start) if state.setting.big_endian else (start, start + _HALF)
            places = _Halves(Load(Frame(low), _HALF), Load(Frame(high), _HALF))
            values = _halves_of(step.value, word, places) if operands(step.value, Operator.OR) else None
            if not values or values == places or _reads_the_other(values, places):
                continue
            # With nothing of the old word kept, it may as well be a number that was put together.
            keeps_a_half = any(may_overlap(load, word) for load in loads_in(step.value))
            if state.picks.whether("halves", step.at, default=keeps_a_half):
                position = block.steps.index(step)
                block.steps[position : position + 1] = [
                    Step(place, extended_from(value, _HALF, is_signed=False) or value, step.at, step.origin)
                    for place, value in zip(places, values, strict=True)
                    if type(place) is Load and value != place
                ]


def _reads_the_other(values: _Halves, places: _Halves) -> bool:
    """The low half is stored first, and the high one may not depend on what that changes."""
    assert type(places.low) is Load
    return values.low != places.low and any(may_overlap(load, places.low) for load in loads_in(values.high))


def _halves_of(value: Value, word: Load, places: _Halves) -> _Halves | None:
    if value == word:
        return places
    if type(value) is Const:
        return _Halves(const(value.value & _LOW_MASK), const(value.value >> _HALF_BITS & _LOW_MASK))
    if (shifted := by_constant(value, Operator.SHL)) and shifted.constant == _HALF_BITS:
        return _Halves(ZERO, shifted.operand)
    if (masked := by_constant(value, Operator.AND)) and masked.constant in (_LOW_MASK, ~_LOW_MASK):
        inner = _halves_of(masked.operand, word, places)
        if masked.constant == _LOW_MASK:
            return _Halves(inner.low if inner else masked.operand, ZERO)
        return _Halves(ZERO, inner.high) if inner else None
    if (narrow := narrowness(value)) and not narrow.is_signed:
        return _Halves(value, ZERO)
    parts = [_halves_of(operand, word, places) for operand in operands(value, Operator.OR) or ()]
    match parts:
        case [_Halves() as first, _Halves() as second] if first.high == second.low == ZERO:
            return _Halves(first.low, second.high)
        case [_Halves() as first, _Halves() as second] if first.low == second.high == ZERO:
            return _Halves(second.low, first.high)
    return None
