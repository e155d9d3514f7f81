"""Constant folding."""

import operator
from collections.abc import Callable

from suiko.lift.ir.algebra.patterns import MASK
from suiko.machine.isa import signed
from suiko.machine.lowering.operations import Const, Op, const
from suiko.machine.lowering.operators import Operator

# Enough for a shift by 32 or more to push every bit out, and no more, since Python's integers grow.
_SHIFT_MASK = 63

# Constants are kept signed, and `const` wraps each result to 32 bits.
_FOLDS: dict[Operator, Callable[..., int]] = {
    Operator.ADD: operator.add,
    Operator.SUB: operator.sub,
    Operator.MUL: operator.mul,
    Operator.AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.XOR: operator.xor,
    Operator.NOT: operator.invert,
    Operator.NEG: operator.neg,
    Operator.SHL: lambda a, b: a << (b & _SHIFT_MASK),
    Operator.SAR: lambda a, b: a >> (b & _SHIFT_MASK),
    Operator.SHR: lambda a, b: (a & MASK) >> (b & _SHIFT_MASK),
    Operator.SEXT8: lambda a: signed(a, 8),
    Operator.SEXT16: lambda a: signed(a, 16),
    Operator.ZEXT8: lambda a: a & 0xFF,
    Operator.ZEXT16: lambda a: a & 0xFFFF,
    Operator.EQ: operator.eq,
    Operator.NE: operator.ne,
    Operator.LT: operator.lt,
    Operator.LE: operator.le,
    Operator.GT: operator.gt,
    Operator.GE: operator.ge,
    Operator.LTU: lambda a, b: (a & MASK) < (b & MASK),
    Operator.LEU: lambda a, b: (a & MASK) <= (b & MASK),
    Operator.GTU: lambda a, b: (a & MASK) > (b & MASK),
    Operator.GEU: lambda a, b: (a & MASK) >= (b & MASK),
}


def folded(value: Op) -> Const | None:
    """The result of an operation on constants."""
    fold = _FOLDS.get(value.operator)
    if fold is None:
        return None
    numbers = []
    for operand in value.args:
        if type(operand) is not Const:
            return None
        numbers.append(operand.value)
    return const(int(fold(*numbers)))
