"""What compilers call in place of an instruction. One may call it where another does not, so these are no events."""

import operator
import re
from collections.abc import Callable

from suiko.machine.isa import signed

# Arithmetic on reals without an FPU. Its results are made up from its operands, the same on both sides.
SOFT_FLOAT = re.compile(r"__(?:aeabi_(?:c?[fd]|u?[il]2)\w+|fix\w+|float\w+|\w+[sd]f[23])")


class UndefinedError(Exception):
    """The input leads to what C does not define, or to what cannot be run."""


def _divided(left: int, right: int) -> tuple[int, int]:
    if not right:
        raise UndefinedError
    quotient = abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)
    return quotient, left - quotient * right


def _quotient(left: int, right: int) -> int:
    return _divided(left, right)[0]


def _remainder(left: int, right: int) -> int:
    return _divided(left, right)[1]


def _shifted(direction: Callable[[int, int], int]) -> Callable[[int, int], int]:
    return lambda value, count: direction(value, count & 63)


# The operation, whether it is signed, and its operands' sizes in words.
_TABLE: dict[str, tuple[Callable[[int, int], int], bool, tuple[int, int]]] = {
    "__divsi3 __aeabi_idiv __aeabi_idivmod": (_quotient, True, (1, 1)),
    "__udivsi3 __aeabi_uidiv __aeabi_uidivmod": (_quotient, False, (1, 1)),
    "__modsi3": (_remainder, True, (1, 1)),
    "__umodsi3": (_remainder, False, (1, 1)),
    "__muldi3 __aeabi_lmul __ll_mul": (operator.mul, True, (2, 2)),
    "__divdi3 __ll_div __div2i": (_quotient, True, (2, 2)),
    "__udivdi3 __ull_div __div2u": (_quotient, False, (2, 2)),
    "__moddi3 __ll_rem __mod2i": (_remainder, True, (2, 2)),
    "__umoddi3 __ull_rem __mod2u": (_remainder, False, (2, 2)),
    "__ashldi3 __aeabi_llsl __shl2i": (_shifted(operator.lshift), False, (2, 1)),
    "__lshrdi3 __aeabi_llsr __shr2u": (_shifted(operator.rshift), False, (2, 1)),
    "__ashrdi3 __aeabi_lasr __shr2i": (_shifted(operator.rshift), True, (2, 1)),
    "__ll_lshift": (_shifted(operator.lshift), False, (2, 2)),
    "__ull_rshift": (_shifted(operator.rshift), False, (2, 2)),
    "__ll_rshift": (_shifted(operator.rshift), True, (2, 2)),
    "__negdi2": (lambda value, _: -value, True, (2, 1)),
}
ARITHMETIC = {name: entry for names, entry in _TABLE.items() for name in names.split()}


def calculate(name: str, words: list[int], is_big_endian: bool) -> list[int]:
    """From the four argument words to the result's words."""
    operation, is_signed, (first, second) = ARITHMETIC[name]
    order = -1 if is_big_endian else 1
    left, right = (
        signed(value, 32 * len(part)) if is_signed else value
        for part in (words[:first], words[first : first + second])
        for value in [sum(word << 32 * at for at, word in enumerate(part[::order]))]
    )
    result = operation(left, right)
    if first == 2:
        return [result, result >> 32][::order]
    return [result, _remainder(left, right)] if name.endswith("divmod") else [result]
