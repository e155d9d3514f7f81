"""Matches the shapes of values that passes look for."""

from collections.abc import Callable
from typing import NamedTuple

from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Const, Load, Op, Step, Value
from suiko.machine.lowering.operators import Operator

# Looks through a variable at the value that it was given, where that still holds. Other values come back as they are.
See = Callable[[Value], Value]

WORD_BITS = 32
SIGN_BIT = 31
MASK = 0xFFFFFFFF

COMMUTATIVE = frozenset(
    {Operator.ADD, Operator.MUL, Operator.AND, Operator.OR, Operator.XOR, Operator.MULHI, Operator.MULHIU}
)


def as_is(value: Value) -> Value:
    """The `See` that looks through nothing."""
    return value


def is_operation(value: Value, operator: Operator) -> bool:
    return type(value) is Op and value.operator is operator


def operands(value: Value, operator: Operator) -> tuple[Value, ...]:
    """Empty unless the value is made by that operator."""
    if type(value) is Op and value.operator is operator:
        return value.args
    return ()


def unwrapped(value: Value, operator: Operator) -> Value:
    """The x of `operator(x)`. Any other value comes back as it is."""
    if type(value) is Op and value.operator is operator:
        return value.args[0]
    return value


class WithConstant(NamedTuple):
    """The two sides of `x + 4`, `x & 7` or `x == 0`."""

    operand: Value
    constant: int


def by_constant(value: Value, operator: Operator) -> WithConstant | None:
    """Matches `x operator constant`."""
    if type(value) is not Op or value.operator is not operator:
        return None
    right = value.args[1]
    if type(right) is not Const:
        return None
    return WithConstant(value.args[0], right.value)


def plus_constant(value: Value) -> WithConstant:
    """Any value as `x + constant`, if need be with a constant of 0."""
    return by_constant(value, Operator.ADD) or WithConstant(value, 0)


def increment(step: Step) -> int | None:
    """The n of `x = x + n`."""
    value = step.value
    if type(value) is not Op or not value.args or value.args[0] is not step.target:
        return None
    added = by_constant(value, Operator.ADD)
    return added.constant if added else None


class Narrow(NamedTuple):
    """An integer type smaller than a register. The size is in bytes."""

    size: int
    is_signed: bool

    def includes(self, other: "Narrow") -> bool:
        """Whether every value of the other type is one of this."""
        if other.size < self.size:
            return self.is_signed or not other.is_signed
        return other == self

    def holds(self, number: int) -> bool:
        count = 1 << (8 * self.size)
        lowest = -count // 2 if self.is_signed else 0
        return lowest <= number < lowest + count


EXTENSIONS = {
    Operator.SEXT8: Narrow(1, is_signed=True),
    Operator.SEXT16: Narrow(2, is_signed=True),
    Operator.ZEXT8: Narrow(1, is_signed=False),
    Operator.ZEXT16: Narrow(2, is_signed=False),
}
_EXTENSION_OF = {narrow: operator for operator, narrow in EXTENSIONS.items()}
# With no instruction to extend a value, a compiler shifts it to the top of the register and back. So far, for a size.
SIZE_BY_SHIFT = {24: 1, 16: 2}


def extension(size: int, is_signed: bool) -> Operator:
    return _EXTENSION_OF[Narrow(size, is_signed)]


def extended_from(value: Value, size: int, is_signed: bool) -> Value | None:
    """What was extended to make the value, if it is an extension of that size and sign."""
    if type(value) is Op and EXTENSIONS.get(value.operator) == (size, is_signed):
        return value.args[0]
    return None


def narrowness(value: Value) -> Narrow | None:
    """The type that a load or an extension widens from."""
    if type(value) is Load and value.size < WORD:
        return Narrow(value.size, value.signed)
    if type(value) is Op:
        return EXTENSIONS.get(value.operator)
    return None
