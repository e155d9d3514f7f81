"""Recognises the shifts and masks that read and write a bit-field.

For `struct { u8 mode : 2; u8 visible : 1; u8 layer : 5; }` on a little-endian machine:

    p->layer              shr(u8[p], 3)
    if (p->visible)       u8[p] & 4
    p->visible = 1        u8[p] = u8[p] | 4
    p->mode = a           u8[p] = (u8[p] & -4) | (a & 3)
"""

from typing import NamedTuple

from suiko.lift.ir.algebra import WORD_BITS, by_constant, narrowness, operands
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ZERO, Const, Load, Op, Value, const, op
from suiko.machine.lowering.operators import Operator


class Bits(NamedTuple):
    """A run of bits in a place. The shift counts from the least significant."""

    place: Load
    shift: int
    width: int
    signed: bool = False

    def in_memory_order(self, big_endian: bool) -> tuple[int, int]:
        """Its position, counted in the order in which fields are declared, and its width."""
        if big_endian:
            return _width_of(self.place) - self.shift - self.width, self.width
        return self.shift, self.width


class FieldWrite(NamedTuple):
    bits: Bits
    value: Value


def _width_of(place: Load) -> int:
    return 8 * place.size


def _ones(width: int) -> int:
    return (1 << width) - 1


def _selected(place: Load, mask: int) -> Bits | None:
    """The bits of the place that a mask selects, if they are one run."""
    mask &= _ones(_width_of(place))
    if mask == 0:
        return None
    lowest_bit = mask & -mask
    shift = lowest_bit.bit_length() - 1
    width = mask.bit_length() - shift
    return Bits(place, shift, width) if mask == _ones(width) << shift else None


def read_bits(value: Value) -> Bits | None:
    """A field moved down to the low bits."""
    if type(value) is not Op or len(value.args) < 2:
        return None
    place, shift = value.args[:2]
    if type(place) is not Load or type(shift) is not Const:
        return None
    if value.operator in (Operator.BITS, Operator.SBITS) and type(width := value.args[2]) is Const:
        bits = Bits(place, shift.value, width.value, signed=value.operator is Operator.SBITS)
        return bits if bits.shift + bits.width <= _width_of(place) else None
    if value.operator in (Operator.SHR, Operator.SAR):
        return _topmost(place, shift.value, keeps_sign=value.operator is Operator.SAR)
    return None


def _topmost(place: Load, shift: int, keeps_sign: bool) -> Bits | None:
    """The topmost field needs only a shift."""
    width = _width_of(place) - shift
    if width <= 0:
        return None
    if place.size == WORD:
        return Bits(place, shift, width, keeps_sign)
    if place.signed and not keeps_sign:
        return None  # The load has put copies of the sign above the field, and zeros now come above those.
    return Bits(place, shift, width, place.signed)


def masked_bits(value: Value) -> Bits | None:
    """A field left where it is, which is enough to test it."""
    masked = by_constant(value, Operator.AND)
    if masked and type(masked.operand) is Load:
        return _selected(masked.operand, masked.constant)
    return None


def written_bits(place: Load, value: Value) -> FieldWrite | None:
    """The field that a store changes, and its new value."""
    if place.size > WORD or type(value) is not Op:
        return None
    # To fill a field with ones there is no need to clear it first.
    filled = by_constant(value, Operator.OR)
    if filled and _loads(filled.operand, place) and (bits := _selected(place, filled.constant)):
        return FieldWrite(bits, const(_ones(bits.width)))
    halves = operands(value, Operator.OR)
    if not halves:
        return _cleared_and_set(place, value, ZERO)
    left, right = halves
    return _cleared_and_set(place, left, right) or _cleared_and_set(place, right, left)


def _loads(value: Value, place: Load) -> bool:
    """With either sign."""
    return type(value) is Load and value.size == place.size and value.address == place.address


def _cleared_and_set(place: Load, cleared: Value, inserted: Value) -> FieldWrite | None:
    """Matches `(place & ~mask) | inserted`."""
    kept = by_constant(cleared, Operator.AND)
    if not kept or not _loads(kept.operand, place):
        return None
    bits = _selected(place, ~kept.constant)
    if bits is None:
        return None
    field_value = _moved_down(inserted, bits)
    return FieldWrite(bits, field_value) if field_value else None


def _moved_down(inserted: Value, bits: Bits) -> Value | None:
    """What was shifted and masked to fit the field. None if the inserted value could reach outside it."""
    mask = _ones(bits.width) << bits.shift
    if type(inserted) is Const:
        number = inserted.value & _ones(_width_of(bits.place))
        return None if number & ~mask else const(number >> bits.shift)

    # The compiler masks after the shift or before it. The topmost field is cut off by the store itself.
    is_cut_off = bits.shift + bits.width == _width_of(bits.place)
    mask_after = by_constant(inserted, Operator.AND)
    if mask_after and mask_after.constant == mask:
        inserted, is_cut_off = mask_after.operand, True
    if bits.shift:
        shift = by_constant(inserted, Operator.SHL)
        if not shift or shift.constant != bits.shift:
            # The bits were taken from the same position in another value, and none from below it.
            if is_cut_off and mask_after and not mask_after.constant & _ones(bits.shift):
                return _taken_from(inserted, bits)
            return None
        inserted = shift.operand
    mask_before = by_constant(inserted, Operator.AND)
    if mask_before and mask_before.constant == _ones(bits.width):
        return mask_before.operand
    return inserted if is_cut_off or _widest(inserted) <= bits.width else None


def _taken_from(whole: Value, bits: Bits) -> Value:
    if type(whole) is Load and bits.shift + bits.width < _width_of(whole):
        return op(Operator.BITS, whole, bits.shift, bits.width)
    return op(Operator.SHR, whole, bits.shift)


def _widest(value: Value) -> int:
    """How many bits it can take up. The compiler leaves out the mask where it can see that a value fits."""
    if type(value) is Const and value.value >= 0:
        return value.value.bit_length()
    if bits := read_bits(value):
        return WORD_BITS if bits.signed else bits.width
    if halves := operands(value, Operator.XOR) or operands(value, Operator.OR):
        return max(map(_widest, halves))
    if halves := operands(value, Operator.AND):
        return min(map(_widest, halves))
    narrow = narrowness(value)
    return 8 * narrow.size if narrow and not narrow.is_signed else WORD_BITS
