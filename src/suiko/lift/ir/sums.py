"""An address as a base, a constant offset and scaled indices; and whether two places can overlap.

(arg0 + (r1 << 1)) + 16        base arg0, offset 16, index r1 with a scale of 2
"""

from collections.abc import Callable
from typing import NamedTuple

from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Call, Const, Frame, Load, Op, Value, Var
from suiko.machine.lowering.operators import Operator

# Where consoles have their memory: the GBA and the PSP low down, and the N64 and the PlayStation from 0x80000000,
# which is negative as a constant.
_LOW_MEMORY = range(0x02000000, 0x20000000)
_END_OF_HIGH_MEMORY = -0x40000000
# Above any rank that a caller gives.
_RANK_OF_FIXED_ADDRESS = 9
_LARGEST_ELEMENT_SHIFT = 3
_MARKS = (Operator.UNALIGNED, Operator.BLOCK)


class Term(NamedTuple):
    """`value * scale`."""

    value: Value
    scale: int


class Sum(NamedTuple):
    # None if no term could be a pointer.
    base: Value | None
    offset: int
    indices: tuple[tuple[Value, int], ...]


def is_address_like(value: Value) -> bool:
    """A number too large for an offset, in the ranges where consoles have their memory."""
    return type(value) is Const and (value.value in _LOW_MEMORY or value.value < _END_OF_HIGH_MEMORY)


def is_absolute(value: Value) -> bool:
    """A fixed address, or a number added to one. In C that is a cast, not pointer arithmetic."""
    if type(value) is Op:
        return value.operator is Operator.ADD and is_address_like(value.args[1])
    return is_address_like(value)


def scaled(value: Value) -> Term:
    """Any value as a multiple of another, if need be of itself."""
    if type(value) is Op and len(value.args) == 2 and type(amount := value.args[1]) is Const:
        if value.operator is Operator.MUL:
            return Term(value.args[0], amount.value)
        if value.operator is Operator.SHL:
            return Term(value.args[0], 1 << (amount.value % 32))
    return Term(value, 1)


def split(address: Value, rank: Callable[[Value], int] = lambda _: 0) -> Sum:
    """Where several terms could be the base, the one that `rank` puts highest is."""
    # Most addresses are a variable, alone or with an offset.
    if type(address) is Var:
        return Sum(address, 0, ())
    if type(address) is Op and address.operator is Operator.ADD:
        left, right = address.args
        if type(left) is Var and type(right) is Const and not is_address_like(right):
            return Sum(left, right.value, ())

    terms: list[Term] = []
    offset = _collect_terms(address, 1, terms)
    base = _base_among(terms, rank)
    if base is not None:
        terms.remove(Term(base, 1))
    return Sum(base, offset, tuple(terms))


def _collect_terms(value: Value, sign: int, terms: list[Term]) -> int:
    """Appends the terms of `sign * value`, from left to right, and returns its constant part."""
    if type(value) is Op:
        if value.operator is Operator.ADD and not is_absolute(value):
            return _collect_terms(value.args[0], sign, terms) + _collect_terms(value.args[1], sign, terms)
        if value.operator is Operator.SUB:
            return _collect_terms(value.args[0], sign, terms) + _collect_terms(value.args[1], -sign, terms)
        if value.operator in _MARKS:
            return _collect_terms(value.args[0], sign, terms)
    elif type(value) is Const and not is_address_like(value):
        return sign * value.value
    elif type(value) is Address and sign == 1:
        terms.append(Term(Address(value.symbol, 0), 1))
        return value.offset
    term = _scaled_bits(value) or scaled(value)
    terms.append(term if sign == 1 else Term(term.value, -term.scale))
    return 0


def _scaled_bits(value: Value) -> Term | None:
    """For `table[(x & 0x3E0) >> 5]`, of halfwords, the compiler shifts down by only 4."""
    match value:
        case Op(Operator.SHR | Operator.SAR, (Op(Operator.AND, (_, Const(mask))) as masked, Const(shift))) if mask > 0:
            zeros = low_zeros(mask)
            if 0 < zeros - shift <= _LARGEST_ELEMENT_SHIFT:
                return Term(Op(value.operator, (masked, Const(zeros))), 1 << (zeros - shift))
    return None


def low_zeros(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def _base_among(terms: list[Term], rank: Callable[[Value], int]) -> Value | None:
    certain: list[Value] = []
    possible: list[Value] = []
    for value, scale in terms:
        if scale != 1:
            continue
        if type(value) is Address or type(value) is Frame:
            certain.append(value)
        elif _could_point(value):
            possible.append(value)
    bases = certain or possible
    if len(bases) > 1:
        return max(bases, key=lambda base: _RANK_OF_FIXED_ADDRESS if is_absolute(base) else rank(base))
    return bases[0] if bases else None


def _could_point(value: Value) -> bool:
    if type(value) is Load:
        return value.size == WORD
    return type(value) is Var or type(value) is Call or is_absolute(value)


def may_overlap(first: Load, second: Load) -> bool:
    """False only where the addresses alone show that the places are apart."""
    one, other = _from_frame_top(split(first.address)), _from_frame_top(split(second.address))
    if one.base == other.base and one.indices == other.indices:
        return one.offset < other.offset + second.size and other.offset < one.offset + first.size
    if type(one.base) is Address and type(other.base) is Address:
        return one.base == other.base
    is_global_and_local = {type(one.base), type(other.base)} == {Address, Frame}
    return not is_global_and_local


def _from_frame_top(address: Sum) -> Sum:
    """Gives all addresses on the stack one base, so that their offsets compare."""
    if type(address.base) is Frame:
        return Sum(Frame(0), address.base.offset + address.offset, address.indices)
    return address


def distance_between(start: Value, end: Value) -> int | None:
    """In bytes. None unless the two differ only by a constant."""
    first, last = split(start), split(end)
    if first.indices != last.indices:
        return None
    if type(first.base) is Frame and type(last.base) is Frame:
        return (last.base.offset + last.offset) - (first.base.offset + first.offset)
    if first.base != last.base:
        return None
    return last.offset - first.offset
