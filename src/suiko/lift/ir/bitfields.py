"""Recognises the shifts and masks that read and write a bit-field."""

from typing import NamedTuple

from suiko.lift.ir.algebra import by_constant, operands
from suiko.machine.lowering.operations import Const, Load, Op, Value, const, op
from suiko.machine.lowering.operators import Operator


class Bits(NamedTuple):
    place: Load
    shift: int
    width: int
    signed: bool = False

    def in_memory_order(self, big_endian: bool) -> tuple[int, int]:
        return 8 * self.place.size - self.shift - self.width if big_endian else self.shift, self.width


def _run(mask: int) -> tuple[int, int] | None:
    """The position and length of a mask's one run of set bits."""
    shift = (mask & -mask).bit_length() - 1
    return (shift, (mask >> shift).bit_length()) if mask > 0 and (mask >> shift) & ((mask >> shift) + 1) == 0 else None


def read_bits(value: Value) -> Bits | None:
    """A field moved down to the low bits."""
    if type(value) is not Op:
        return None
    place, second = value.args[0] if value.args else None, value.args[-1] if value.args else None
    if type(place) is not Load or type(second) is not Const:
        return None
    if value.operator in (Operator.BITS, Operator.SBITS) and type(shift := value.args[1]) is Const:
        return Bits(place, shift.value, second.value, value.operator == Operator.SBITS)
    if value.operator in (Operator.SHR, Operator.SAR) and second.value < 8 * place.size:
        is_signed = value.operator == Operator.SAR and (place.signed or place.size == 4)
        return Bits(place, second.value, 8 * place.size - second.value, is_signed)
    return None


def masked_bits(value: Value) -> Bits | None:
    """A field left where it is."""
    masked = by_constant(value, Operator.AND)
    if masked and type(masked[0]) is Load and (run := _run(masked[1] & ((1 << 8 * masked[0].size) - 1))):
        return Bits(masked[0], *run)
    return None


def written_bits(place: Load, value: Value) -> tuple[Bits, Value] | None:
    """The field that a store changes, and its new value."""
    if place.size > 4:
        return None
    whole = (1 << 8 * place.size) - 1

    def is_old(part: Value) -> bool:
        return type(part) is Load and (part.address, part.size) == (place.address, place.size)

    if (added := by_constant(value, Operator.OR)) and is_old(added[0]) and (run := _run(added[1] & whole)):
        return Bits(place, *run), const((1 << run[1]) - 1)
    halves = operands(value, Operator.OR)
    for old, new in (halves, halves[::-1]) if halves else ((value, Const(0)),):
        kept = by_constant(old, Operator.AND)
        if (
            kept
            and is_old(kept[0])
            and (run := _run(~kept[1] & whole))
            and (field := _field_value(new, *run, place.size))
        ):
            return Bits(place, *run), field
    return None


def _field_value(value: Value, shift: int, width: int, size: int) -> Value | None:
    mask = (1 << width) - 1
    if type(value) is Const:
        bits = value.value & ((1 << 8 * size) - 1)
        return None if bits & ~(mask << shift) else const(bits >> shift)
    outer = by_constant(value, Operator.AND)
    is_masked = (outer is not None and outer[1] == mask << shift) or shift + width == 8 * size
    value = outer[0] if outer and outer[1] == mask << shift else value
    if shift:
        shifted = by_constant(value, Operator.SHL)
        if not shifted or shifted[1] != shift:
            return op(Operator.SHR, value, shift) if is_masked and outer else None
        value = shifted[0]
    inner = by_constant(value, Operator.AND)
    return inner[0] if inner and inner[1] == mask else value if is_masked else None
