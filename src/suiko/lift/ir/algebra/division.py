"""Recognises division by a constant, which compilers do with shifts and multiplications.

Each function is given the operands of the idiom's last operation, and returns None if they are not the idiom.
"""

from suiko.lift.ir.algebra.patterns import (
    MASK,
    SIGN_BIT,
    WORD_BITS,
    See,
    WithConstant,
    by_constant,
    extended_from,
    operands,
)
from suiko.lift.ir.sums import scaled
from suiko.machine.lowering.operations import Op, Value, const, op
from suiko.machine.lowering.operators import Operator

_REMAINDER_OF = {Operator.DIV: Operator.MOD, Operator.DIVU: Operator.MODU}


def biased_dividend(left: Value, right: Value, see: See) -> Op | None:
    """Before a shift by k, `2**k - 1` is added to a negative x. With no branch, that is made of copies of the sign.

    x + shr(x, 31)                biased(x, 1)
    x + shr(sar(x, 31), 29)       biased(x, 7)
    """
    for dividend, addend in ((left, right), (right, left)):
        shift = by_constant(see(addend), Operator.SHR)
        if not shift or shift.constant <= 0:
            continue
        # The sign of a narrow x is taken from where it lies.
        for size in (1, 2):
            narrow = extended_from(see(dividend), size, is_signed=True)
            if narrow and shift.constant == 8 * size - 1 and extended_from(see(shift.operand), size, False) is narrow:
                return op(Operator.BIASED, dividend, 1)
        sign_copies = by_constant(see(shift.operand), Operator.SAR)
        sign = WithConstant(dividend, SIGN_BIT)
        if sign in (shift, sign_copies):
            bits_left = WORD_BITS - shift.constant
            return op(Operator.BIASED, dividend, (1 << bits_left) - 1)
    return None


def quotient_by_power_of_two(shifted: Value, amount: int, see: See) -> Op | None:
    """`sar(biased(x, 7), 3)` is `x / 8`."""
    biased = by_constant(see(shifted), Operator.BIASED)
    if biased and biased.constant == (1 << amount) - 1:
        return op(Operator.DIV, biased.operand, 1 << amount)
    return None


def remainder(dividend: Value, subtracted: Value, see: See) -> Op | None:
    """`x - x / n * n` is `x % n`. So is `x - (biased(x, n - 1) & -n)`, where n is a power of two."""
    subtracted = see(subtracted)
    quotient, divisor = scaled(subtracted)
    quotient = see(quotient)
    for division, modulo in _REMAINDER_OF.items():
        if by_constant(quotient, division) == (dividend, divisor):
            return op(modulo, dividend, divisor)
    masked = by_constant(subtracted, Operator.AND)
    if masked and operands(see(masked.operand), Operator.BIASED) == (dividend, const(~masked.constant)):
        return op(Operator.MOD, dividend, -masked.constant)
    return None


def signed_quotient(estimate: Value, subtracted: Value, see: See) -> Op | None:
    """`sar(mulhi(x, magic), shift) - sar(x, 31)`. The product is one too low for a negative x, hence the sign."""
    sign = by_constant(see(subtracted), Operator.SAR)
    if not sign or sign.constant != SIGN_BIT:
        return None
    dividend = sign.operand
    product, shift = by_constant(see(estimate), Operator.SAR) or WithConstant(estimate, 0)
    # A magic number of 2**31 or more multiplies as a negative one. Adding x to the product makes up for that.
    terms = operands(see(product), Operator.ADD)
    for term in terms if dividend in terms else (product,):
        high = by_constant(see(term), Operator.MULHI)
        if high and high.operand == dividend and (high.constant < 0) == bool(terms):
            divisor = _divisor(high.constant, shift, dividend_bits=WORD_BITS - 1)
            return op(Operator.DIV, dividend, divisor) if divisor else None
    return None


def unsigned_quotient(product: WithConstant, shift: int) -> Op | None:
    """`shr(mulhiu(x, magic), shift)`."""
    divisor = _divisor(product.constant, shift, dividend_bits=WORD_BITS)
    return op(Operator.DIVU, product.operand, divisor) if divisor else None


def _divisor(magic: int, shift: int, dividend_bits: int) -> int | None:
    """The magic number is `2**(32 + shift) / divisor`, rounded up so little that no dividend's quotient changes."""
    magic &= MASK
    if magic == 0:
        return None
    scale = 1 << (WORD_BITS + shift)
    divisor = round(scale / magic)
    error = magic * divisor - scale
    if divisor > 1 and 0 <= error <= scale >> dividend_bits:
        return divisor
    return None
