"""An address as a base, a constant offset and scaled indices."""

from collections.abc import Callable
from typing import NamedTuple

from suiko.machine.lowering.operations import Address, Call, Const, Frame, Load, Op, Value, Var
from suiko.machine.lowering.operators import Operator


class Sum(NamedTuple):
    base: Value | None
    offset: int
    indices: tuple[tuple[Value, int], ...]


def is_address_like(value: Value) -> bool:
    """A number too large for an offset, in the ranges where consoles have their memory."""
    return type(value) is Const and (0x02000000 <= value.value < 0x20000000 or value.value < -0x40000000)


def is_absolute(value: Value) -> bool:
    """A fixed address, or a number added to one. In C that is a cast, not pointer arithmetic."""
    return is_address_like(value) or (
        type(value) is Op and value.operator == Operator.ADD and is_address_like(value.args[1])
    )


def scaled(value: Value) -> tuple[Value, int]:
    if type(value) is Op and value.operator in (Operator.MUL, Operator.SHL) and type(factor := value.args[1]) is Const:
        return value.args[0], factor.value if value.operator == Operator.MUL else 1 << (factor.value & 31)
    return value, 1


def _could_point(value: Value) -> bool:
    return type(value) is Var or type(value) is Call or (type(value) is Load and value.size == 4) or is_absolute(value)


def split(address: Value, rank: Callable[[Value], int] = lambda _: 0) -> Sum:
    """`rank` tells a pointer from an index where either could be the base."""
    terms: list[tuple[Value, int]] = []
    offset = 0
    pending = [(address, 1)]
    while pending:
        value, sign = pending.pop()
        if type(value) is Op and value.operator in (Operator.ADD, Operator.SUB) and not is_absolute(value):
            pending += [(value.args[1], sign if value.operator == Operator.ADD else -sign), (value.args[0], sign)]
        elif type(value) is Op and value.operator in (Operator.UNALIGNED, Operator.BLOCK):
            pending.append((value.args[0], sign))
        elif type(value) is Const and not is_address_like(value):
            offset += sign * value.value
        elif type(value) is Address and sign == 1:
            offset += value.offset
            terms.append((Address(value.symbol, 0), 1))
        elif type(value) is Frame and sign == 1:
            terms.append((value, 1))
        else:
            term, scale = scaled(value)
            terms.append((term, sign * scale))
    bases = [term for term, scale in terms if scale == 1 and type(term) in (Address, Frame)]
    bases = bases or [term for term, scale in terms if scale == 1 and _could_point(term)]
    if not bases:
        return Sum(None, offset, tuple(terms))
    base = max(bases, key=lambda term: 9 if is_absolute(term) else rank(term)) if len(bases) > 1 else bases[0]
    terms.remove((base, 1))
    return Sum(base, offset, tuple(terms))


def may_overlap(first: Load, second: Load) -> bool:
    one, other = split(first.address), split(second.address)
    start, other_start = (s.offset + (s.base.offset if type(s.base) is Frame else 0) for s in (one, other))
    on_stack = type(one.base) is Frame and type(other.base) is Frame
    if (on_stack or one.base == other.base) and one.indices == other.indices:
        return start < other_start + second.size and other_start < start + first.size
    if type(one.base) is Address and type(other.base) is Address:
        return one.base == other.base
    return {type(one.base), type(other.base)} != {Address, Frame}
