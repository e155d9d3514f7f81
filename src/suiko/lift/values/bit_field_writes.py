"""Splits a store that sets several bit-fields."""

from suiko.lift.ir.algebra import by_constant, extended_from, operands
from suiko.lift.ir.bitfields import written_bits
from suiko.lift.state import State
from suiko.machine.lowering.operations import Call, Load, Step, Value, parts, replaced
from suiko.machine.lowering.operators import Operator


def split_bit_field_writes(state: State) -> None:
    """Of several bit-fields that are set in one byte, GCC stores only after the last."""
    blocks, picks = state.blocks, state.picks
    for block in blocks:
        for step in block.body:
            if type(place := step.target) is Load and not place.volatile:
                *earlier, last = _layers(place, step.value) or [step.value]
                if earlier and picks.whether("bit-fields", step.at, True):
                    at, step.value = block.steps.index(step), last
                    block.steps[at:at] = [Step(place, value, step.at, step.origin) for value in earlier]


def _layers(place: Load, value: Value) -> list[Value]:
    """The values to store in turn, each changing one field. Empty if the value is not made of such."""
    if written_bits(place, value):
        return [value]
    old = Load(place.address, place.size)
    for half in operands(value, Operator.OR) or (value,):
        kept = by_constant(half, Operator.AND)
        for inner in (half,) * (half is not value) + (kept[:1] if kept and kept[1] < 0 else ()):
            last = replaced(value, inner, old)
            inner = extended_from(inner, place.size, False) or inner
            is_apart = sum(type(part) in (Load, Call) for part in parts(last)) == 1
            if is_apart and written_bits(place, last) and (earlier := _layers(place, inner)):
                return [*earlier, last]
    return []
