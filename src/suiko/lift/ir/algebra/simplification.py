"""Undoes what compilers do to arithmetic. Each rule keeps the value exactly.

    source        compiled                  simplified
    x * 5         (x << 2) + x              x * 5
    (s16)x        sar(x << 16, 16)          sext16(x)
    x / 2         sar(x + shr(x, 31), 1)    div(x, 2)

A rule is given an operation whose operands are already simple, with any constant on the right. It returns a simpler
value, or None.
"""

from collections.abc import Callable

from suiko.lift.ir.algebra import division
from suiko.lift.ir.algebra.conditions import (
    EQUALITIES,
    FLOAT_HELPERS,
    MIRRORED,
    OPPOSITE,
    SIGNED_ORDERS,
    is_test,
    negation,
)
from suiko.lift.ir.algebra.folding import folded
from suiko.lift.ir.algebra.patterns import (
    COMMUTATIVE,
    EXTENSIONS,
    MASK,
    SIGN_BIT,
    SIZE_BY_SHIFT,
    WORD_BITS,
    See,
    WithConstant,
    as_is,
    by_constant,
    extension,
    narrowness,
    operands,
)
from suiko.lift.ir.sums import Term, is_absolute, scaled
from suiko.machine.isa import signed
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import (
    ZERO,
    Address,
    Const,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    const,
    op,
    rebuild_step,
)
from suiko.machine.lowering.operators import Operator


def simplified(value: Value, see: See = as_is) -> Value:
    """Applies rules to the top of a value until none fits. If none does, the same object comes back."""
    while type(value) is Op and value.args:
        if type(value.args[0]) is Const:
            if number := folded(value):
                return number
            value = _with_constant_last(value)
        rule = _RULES.get(value.operator)
        simpler = rule(value, see) if rule else None
        if simpler is None:
            break
        value = simpler
    return value


def offset_by(value: Value, amount: int) -> Value:
    """`value + amount`, simplified."""
    return simplified(op(Operator.ADD, value, amount))


def replace_and_simplify(step: Step, variable: Var, value: Value) -> None:
    """Puts a value in a variable's place throughout a step, and simplifies what is around it."""

    def change(part: Value) -> Value:
        if type(part) is Op:
            return simplified(part)
        return value if part is variable else part

    rebuild_step(step, change)


def _with_constant_last(value: Op) -> Op:
    if value.operator in COMMUTATIVE:
        return Op(value.operator, value.args[::-1])
    if value.operator in MIRRORED:
        return Op(MIRRORED[value.operator], value.args[::-1])
    return value


# Sums and products


def _add(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is Const:
        return _add_constant(left, right.value)
    return _like_terms(left, right, 1, see) or division.biased_dividend(left, right, see)


def _add_constant(left: Value, amount: int) -> Value | None:
    if amount == 0:
        return left
    if type(left) is Address:
        return Address(left.symbol, signed(left.offset + amount))
    if type(left) is Frame:
        return Frame(left.offset + amount)
    # In `(x + 0x3000000) + 4` the first sum makes a pointer, and the 4 is the offset of a member.
    if type(left) is Op and (inner := by_constant(left, Operator.ADD)) and not is_absolute(left):
        return op(Operator.ADD, inner.operand, inner.constant + amount)
    return None


def _subtract(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is Const:
        return op(Operator.ADD, left, -right.value)
    if left == ZERO:
        return op(Operator.NEG, right)
    if type(left) is Address and type(right) is Address and left.symbol == right.symbol:
        return const(left.offset - right.offset)
    return (
        division.remainder(left, right, see)
        or division.signed_quotient(left, right, see)
        or _like_terms(left, right, -1, see)
    )


def _like_terms(left: Value, right: Value, sign: int, see: See) -> Value | None:
    """`(x << 3) - x` is `x * 7`. The sign is that of the right term."""
    left_readings = Term(left, 1), scaled(see(left))
    right_readings = Term(right, 1), scaled(see(right))
    for first in left_readings:
        for second in right_readings:
            # A plain `x + x` is not strength reduction, and nor is anything that loads x twice.
            if first.scale == second.scale == 1 or type(first.value) is Load:
                continue
            if first.value == second.value:
                return op(Operator.MUL, first.value, first.scale + sign * second.scale)
    return None


def _multiply(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    factor = right.value
    if factor == 0:
        return right
    if factor == 1:
        return left
    inner = see(left)
    if negated := operands(inner, Operator.NEG):
        return op(Operator.MUL, negated[0], -factor)
    if product := by_constant(inner, Operator.MUL):
        return op(Operator.MUL, product.operand, product.constant * factor)
    if by_constant(left, Operator.SHL):
        term = scaled(left)
        return op(Operator.MUL, term.value, term.scale * factor)
    return None


# Shifts and extensions


def _shift_left(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    amount = right.value
    if amount in SIZE_BY_SHIFT:
        return None  # It is more likely the first half of a cast than the end of a multiplication.
    if product := by_constant(see(left), Operator.MUL):
        return op(Operator.MUL, product.operand, product.constant << (amount % WORD_BITS))
    return left if amount == 0 else None


def _shift_right(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    is_signed, amount = value.operator is Operator.SAR, right.value
    if amount == 0:
        return left
    if amount >= WORD_BITS:
        return op(Operator.SAR, left, SIGN_BIT) if is_signed else ZERO
    if is_signed:
        return division.quotient_by_power_of_two(left, amount, see) or _up_and_down(value, amount, see)
    if product := by_constant(see(left), Operator.MULHIU):
        return division.unsigned_quotient(product, amount)
    if extracted := _up_and_down(value, amount, see):
        return extracted
    return _is_nonzero(left, see) if amount == SIGN_BIT else None


def _up_and_down(value: Op, down: int, see: See) -> Value | None:
    """A shift left and then right cuts off the upper bits. It is a cast, or it reads a bit-field.

    sar(x << 16, 18)        sar(sext16(x), 2)
    sar(x << 16, 14)        sext16(x) << 2
    sar(x << 18, 16)        sext16(x << 2)
    shr(x << 27, 29)        bits(x, 2, 3)
    shr(x << 22, 17)        bits(x, 0, 10) << 5
    """
    shifted, is_signed = value.args[0], value.operator is Operator.SAR
    shift = by_constant(see(shifted), Operator.SHL)
    # With no shift in sight, the operand may be a sum that was made in the upper bits.
    up = shift.constant if shift else down if down in SIZE_BY_SHIFT else _shift_of_a_sum(shifted, see)
    if up in SIZE_BY_SHIFT and (narrow := _before_shift(shifted, up, see)):
        extended = simplified(op(extension(SIZE_BY_SHIFT[up], is_signed), narrow), see)
        if down >= up:
            return op(value.operator, extended, down - up)
        return op(Operator.SHL, extended, up - down)
    if not shift:
        return None
    if down in SIZE_BY_SHIFT and up > down:
        return op(extension(SIZE_BY_SHIFT[down], is_signed), op(Operator.SHL, shift.operand, up - down))
    extraction = Operator.SBITS if is_signed else Operator.BITS
    if 0 < up <= down:
        return op(extraction, shift.operand, down - up, WORD_BITS - down)
    if down < up < WORD_BITS:
        return op(Operator.SHL, op(extraction, shift.operand, 0, WORD_BITS - up), up - down)
    return None


def _shift_of_a_sum(value: Value, see: See) -> int:
    """The 16 of `(x << 16) + 0x20000`, or else 0."""
    added = by_constant(see(value), Operator.ADD)
    shift = by_constant(see(added.operand), Operator.SHL) if added else None
    return shift.constant if shift else 0


# `(a << n) + (b << n)` is `(a + b) << n`, and likewise for the others.
_COMMUTE_WITH_SHIFT = frozenset({Operator.ADD, Operator.SUB, Operator.OR, Operator.AND, Operator.XOR, Operator.NEG})


def _before_shift(value: Value, amount: int, see: See) -> Value | None:
    """The x of `x << amount`. Compilers spread such a shift over a sum, to do narrow arithmetic in the upper bits."""
    low_bits = (1 << amount) - 1
    if type(value) is Const:
        return None if value.value & low_bits else const(value.value >> amount)
    value = see(value)
    if shift := by_constant(value, Operator.SHL):
        if shift.constant == amount:
            return shift.operand
        return op(Operator.SHL, shift.operand, shift.constant - amount) if shift.constant > amount else None
    product = by_constant(value, Operator.MUL)
    if product and not product.constant & low_bits:
        return simplified(op(Operator.MUL, product.operand, product.constant >> amount))
    if type(value) is not Op or value.operator not in _COMMUTE_WITH_SHIFT:
        return None
    unshifted = []
    for operand in value.args:
        if narrow := _before_shift(operand, amount, see):
            unshifted.append(narrow)
    if len(unshifted) < len(value.args):
        return None
    return simplified(Op(value.operator, tuple(unshifted)))


def _is_nonzero(shifted: Value, see: See) -> Value | None:
    """`shr(-x | x, 31)` is `x != 0`: either x or -x has its sign bit set, unless x is zero."""
    # Where x cannot be negative, `-x` is enough.
    for positive in operands(see(shifted), Operator.NEG):
        masked, narrow = by_constant(see(positive), Operator.AND), narrowness(see(positive))
        if (masked and masked.constant > 0) or (narrow and not narrow.is_signed):
            return op(Operator.NE, positive, 0)
    halves = operands(see(shifted), Operator.OR)
    if not halves:
        return None
    for negated, plain in (halves, halves[::-1]):
        if operands(see(negated), Operator.NEG) == (plain,):
            return op(Operator.NE, plain, 0)
    return None


def _extend(value: Op, _: See) -> Value | None:
    """An extension of what is already narrow."""
    inner = value.args[0]
    wanted, known = EXTENSIONS[value.operator], narrowness(inner)
    if known is None:
        return None
    if wanted.includes(known):
        return inner
    if type(inner) is Op and known.size >= wanted.size:
        return Op(value.operator, inner.args)  # The inner extension only makes bits that the outer one drops.
    if type(inner) is Load and known.size == wanted.size:
        return Load(inner.address, wanted.size, wanted.is_signed, volatile=inner.volatile)
    return None


# Bitwise operations


def _and(value: Op, _: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    if right.value == 0:
        return right
    return left if right.value == -1 else None


def _or(value: Op, _: See) -> Value | None:
    left, right = value.args
    return left if right == ZERO else None


def _xor(value: Op, see: See) -> Value | None:
    left, right = value.args
    if right == Const(1) and is_test(test := see(left)):
        return negation(test)
    return left if right == ZERO else None


# Comparisons

# MIPS can only set a register on "less than", so it has these for `x == 0` and `x != 0`.
_UNSIGNED_TESTS_FOR_ZERO = {
    (Operator.LTU, 1): Operator.EQ,
    (Operator.LEU, 0): Operator.EQ,
    (Operator.GTU, 0): Operator.NE,
    (Operator.GEU, 1): Operator.NE,
}
_SIGN_TESTS = (Operator.LT, Operator.GE)


def _compare(value: Op, see: See) -> Value | None:
    relation = value.operator
    left, right = value.args
    if type(right) is Const and (equality := _UNSIGNED_TESTS_FOR_ZERO.get((relation, right.value))):
        return op(equality, left, 0)
    inner = see(left)
    if type(inner) is not Op:
        return None
    shift = by_constant(inner, Operator.SHL)
    if shift and (narrow := _compare_in_upper_bits(relation, shift, right, see)):
        return narrow
    if right != ZERO:
        return None
    if relation in EQUALITIES and (masked := _mask_in_upper_bits(inner, see)):
        return op(relation, masked, 0)
    return _test_bits(relation, shift) if shift else _compare_with_zero(relation, inner)


def _mask_in_upper_bits(tested: Op, see: See) -> Value | None:
    """`(x << 16) & 0x30000` tests `x & 3` of a narrow x, and saves shifting it back."""
    if tested.operator is not Operator.AND or not (shift := by_constant(see(tested.args[0]), Operator.SHL)):
        return None
    mask = _before_shift(tested.args[1], shift.constant, see) if shift.constant in SIZE_BY_SHIFT else None
    if type(mask) is not Const or mask.value <= 0:
        return None
    return op(Operator.AND, op(extension(SIZE_BY_SHIFT[shift.constant], is_signed=False), shift.operand), mask)


def _compare_in_upper_bits(relation: Operator, left: WithConstant, right: Value, see: See) -> Value | None:
    """`(a << 16) < (b << 16)` compares two `s16`, and saves shifting them back."""
    if left.constant not in SIZE_BY_SHIFT:
        return None
    narrow_right = _before_shift(right, left.constant, see)
    if narrow_right is None:
        return None
    cast = extension(SIZE_BY_SHIFT[left.constant], relation in SIGNED_ORDERS)
    return op(relation, simplified(op(cast, left.operand), see), simplified(op(cast, narrow_right), see))


def _test_bits(relation: Operator, shift: WithConstant) -> Value | None:
    """`(x << n) == 0` tests the bits that are left, and `(x << n) < 0` the one that has become the sign."""
    if not 0 < shift.constant < WORD_BITS:
        return None
    if relation in EQUALITIES:
        return op(relation, op(Operator.AND, shift.operand, MASK >> shift.constant), 0)
    if relation in _SIGN_TESTS:
        bit = op(Operator.BITS, shift.operand, SIGN_BIT - shift.constant, 1)
        return op(Operator.NE if relation is Operator.LT else Operator.EQ, bit, 0)
    return None


def _compare_with_zero(relation: Operator, tested: Op) -> Value | None:
    if relation in EQUALITIES and is_test(tested):
        return tested if relation is Operator.NE else negation(tested)
    if relation in EQUALITIES and tested.operator is Operator.XOR:
        return Op(relation, tested.args)
    # Each soft-float helper answers one question, and is tested for that or for its opposite.
    if question := FLOAT_HELPERS.get(tested.operator):
        float_test = Op(Operator(f"f{question}"), tested.args, tested.size)
        if relation is question:
            return float_test
        if relation is OPPOSITE[question]:
            return negation(float_test)
    if tested.operator is Operator.FTOU and relation in _SIGN_TESTS:
        # The compiler's own check for overflow, which C leaves undefined.
        return Const(1) if relation is Operator.GE else ZERO
    return None


# Floats, and values of 64 bits

_TWO_AS_FLOAT = 0x40000000


def _add_floats(value: Op, _: See) -> Value | None:
    """Compilers turn `x * 2.0f` into `x + x`."""
    left, right = value.args
    if type(left) is Var and left is right and value.size == WORD:
        return op(Operator.FMUL, left, _TWO_AS_FLOAT)
    return None


def _pair(value: Op, see: See) -> Value | None:
    """Two words that lie side by side in memory, or that are the halves of one value."""
    first, second = map(see, value.args)
    if type(first) is Load and type(second) is Load and first.size == second.size == WORD:
        if offset_by(first.address, WORD) != second.address:
            return None
        return Load(first.address, 2 * WORD, floating=first.floating)
    whole = operands(first, Operator.FIRST_WORD)
    if whole and whole == operands(second, Operator.SECOND_WORD):
        return whole[0]
    return None


def _word_of_pair(value: Op, see: See) -> Value | None:
    words = operands(see(value.args[0]), Operator.PAIR)
    if not words:
        return None
    first, second = words
    return first if value.operator is Operator.FIRST_WORD else second


_RULES: dict[Operator, Callable[[Op, See], Value | None]] = {
    Operator.ADD: _add,
    Operator.SUB: _subtract,
    Operator.MUL: _multiply,
    Operator.SHL: _shift_left,
    Operator.SHR: _shift_right,
    Operator.SAR: _shift_right,
    Operator.AND: _and,
    Operator.OR: _or,
    Operator.XOR: _xor,
    Operator.FADD: _add_floats,
    Operator.PAIR: _pair,
    Operator.FIRST_WORD: _word_of_pair,
    Operator.SECOND_WORD: _word_of_pair,
    **dict.fromkeys(EXTENSIONS, _extend),
    **dict.fromkeys(MIRRORED, _compare),
}
