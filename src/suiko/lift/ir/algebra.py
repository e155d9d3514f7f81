"""Undoes what compilers do to arithmetic. Each rule keeps the value exactly."""

import operator
from collections.abc import Callable
from functools import partial

from suiko.lift.ir.sums import is_absolute, scaled
from suiko.machine.isa import signed
from suiko.machine.lowering.operations import Address, Const, Frame, Load, Op, Value, Var, const, op
from suiko.machine.lowering.operators import Operator

# Looks through a variable at the value that it was given, where that still holds.
See = Callable[[Value], Value]
MASK = 0xFFFFFFFF


def _both_ways(*pairs: tuple[Operator, Operator]) -> dict[Operator, Operator]:
    return dict(pairs) | {second: first for first, second in pairs}


COMMUTATIVE = frozenset(
    {Operator.ADD, Operator.MUL, Operator.AND, Operator.OR, Operator.XOR, Operator.MULHI, Operator.MULHIU}
)
EXTENSIONS = {
    Operator.SEXT8: (1, True),
    Operator.SEXT16: (2, True),
    Operator.ZEXT8: (1, False),
    Operator.ZEXT16: (2, False),
}
_EXTENSION_OF = {narrow: extending for extending, narrow in EXTENSIONS.items()}
# `a < b` is `b > a`.
MIRRORED = _both_ways(
    (Operator.EQ, Operator.EQ),
    (Operator.NE, Operator.NE),
    (Operator.LT, Operator.GT),
    (Operator.LE, Operator.GE),
    (Operator.LTU, Operator.GTU),
    (Operator.LEU, Operator.GEU),
)
# `a < b` is `!(a >= b)`, but not for floats, which may be unordered.
OPPOSITE = _both_ways(
    (Operator.EQ, Operator.NE),
    (Operator.LT, Operator.GE),
    (Operator.GT, Operator.LE),
    (Operator.LTU, Operator.GEU),
    (Operator.GTU, Operator.LEU),
    (Operator.FEQ, Operator.FNE),
)
EQUALITIES = (Operator.EQ, Operator.NE)
SIGNED_ORDERS = (Operator.LT, Operator.LE, Operator.GT, Operator.GE)
UNSIGNED_ORDERS = (Operator.LTU, Operator.LEU, Operator.GTU, Operator.GEU)
FLOAT_TESTS = frozenset({Operator.FEQ, Operator.FNE, Operator.FLT, Operator.FLE, Operator.FGT, Operator.FGE})
# The relation that each of the soft-float helpers is there to test.
FLOAT_HELPERS = {Operator(f"fcompare_{relation}"): relation for relation in (*EQUALITIES, *SIGNED_ORDERS)}
TESTS = FLOAT_TESTS | MIRRORED.keys() | {Operator.LNOT, Operator.LAND, Operator.LOR, Operator.CHOOSE}


def _unsigned(test: Callable[[int, int], bool], left: int, right: int) -> bool:
    return test(left & MASK, right & MASK)


_FOLDS: dict[Operator, Callable[..., int]] = {
    Operator.ADD: operator.add,
    Operator.SUB: operator.sub,
    Operator.MUL: operator.mul,
    Operator.AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.XOR: operator.xor,
    Operator.NOT: operator.invert,
    Operator.NEG: operator.neg,
    Operator.SHL: lambda a, b: a << (b & 63),
    Operator.SAR: lambda a, b: a >> (b & 63),
    Operator.SHR: lambda a, b: (a & MASK) >> (b & 63),
    Operator.SEXT8: lambda a: signed(a, 8),
    Operator.SEXT16: lambda a: signed(a, 16),
    Operator.ZEXT8: lambda a: a & 0xFF,
    Operator.ZEXT16: lambda a: a & 0xFFFF,
    **{relation: getattr(operator, relation) for relation in (*EQUALITIES, *SIGNED_ORDERS)},
    **{Operator(f"{relation}u"): partial(_unsigned, getattr(operator, relation)) for relation in SIGNED_ORDERS},
}


def as_is(value: Value) -> Value:
    return value


def extension(size: int, is_signed: bool) -> Operator:
    return _EXTENSION_OF[size, is_signed]


def extended_from(value: Value, size: int, is_signed: bool) -> Value | None:
    """What was extended to make the value, if it is an extension of that size and sign."""
    return value.args[0] if type(value) is Op and EXTENSIONS.get(value.operator) == (size, is_signed) else None


def narrowness(value: Value) -> tuple[int, bool] | None:
    """The size and sign that a value has been extended from."""
    if type(value) is Load:
        return (value.size, value.signed) if value.size < 4 else None
    return EXTENSIONS.get(value.operator) if type(value) is Op else None


def operands(value: Value, name: Operator) -> tuple[Value, ...]:
    return value.args if type(value) is Op and value.operator == name else ()


def by_constant(value: Value, name: Operator) -> tuple[Value, int] | None:
    if type(value) is Op and value.operator == name and type(right := value.args[1]) is Const:
        return value.args[0], right.value
    return None


def negation(value: Value) -> Value:
    if type(value) is Op and value.operator in OPPOSITE:
        return Op(OPPOSITE[value.operator], value.args, value.size)
    if type(value) is Op and value.operator in (Operator.LAND, Operator.LOR):
        return Op(Operator.LOR if value.operator == Operator.LAND else Operator.LAND, tuple(map(negation, value.args)))
    if type(value) is Op and value.operator == Operator.CHOOSE:
        return Op(Operator.CHOOSE, (value.args[0], *map(negation, value.args[1:])))
    if type(value) is Op and value.operator == Operator.AFTER:
        return Op(Operator.AFTER, (*value.args[:2], negation(value.args[2])))
    if type(value) is Op and value.operator in TESTS:
        return value.args[0] if value.operator == Operator.LNOT else op(Operator.LNOT, value)
    return op(Operator.EQ, value, 0)


def simplified(value: Value, see: See = as_is) -> Value:
    """The top of a value whose operands are already simple."""
    if type(value) is not Op or not value.args:
        return value
    name, args = value.operator, value.args
    if name in _FOLDS and type(args[0]) is Const and type(args[-1]) is Const:
        return const(int(_FOLDS[name](*[arg.value for arg in args if type(arg) is Const])))
    if type(args[0]) is Const and (name in COMMUTATIVE or name in MIRRORED):
        value = Op(MIRRORED.get(name, name), args[::-1])
    rule = _compare if value.operator in MIRRORED else _extend if name in EXTENSIONS else _RULES.get(name)
    result = rule(value, see) if rule else None
    return value if result is None else simplified(result, see)


def _add(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is Const:
        if not right.value:
            return left
        if type(left) is Address:
            return Address(left.symbol, signed(left.offset + right.value))
        if type(left) is Frame:
            return Frame(left.offset + right.value)
        if (inner := by_constant(left, Operator.ADD)) and not is_absolute(left):
            return op(Operator.ADD, inner[0], inner[1] + right.value)
        return None
    return _like_terms(left, right, 1, see) or _rounded_quotient(left, right, see)


def _subtract(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is Const:
        return op(Operator.ADD, left, -right.value)
    if left == Const(0):
        return op(Operator.NEG, right)
    if type(left) is Address and type(right) is Address and left.symbol == right.symbol:
        return const(left.offset - right.offset)
    product, factor = scaled(see(right))
    for quotient, remainder in ((Operator.DIV, Operator.MOD), (Operator.DIVU, Operator.MODU)):
        if by_constant(see(product), quotient) == (left, factor):
            return op(remainder, left, factor)
    if (power := by_constant(see(right), Operator.AND)) and operands(see(power[0]), Operator.BIASED) == (
        left,
        const(~power[1]),
    ):
        return op(Operator.MOD, left, -power[1])
    # A quotient by multiplication is one too low for a negative dividend, so its sign is taken off.
    if (sign := by_constant(see(right), Operator.SAR)) and sign[1] == 31 and (divisor := _divisor(left, sign[0], see)):
        return op(Operator.DIV, sign[0], divisor)
    return _like_terms(left, right, -1, see)


def _like_terms(left: Value, right: Value, sign: int, see: See) -> Value | None:
    """Shifts and adds of one value are a multiplication."""
    for first, first_factor in ((left, 1), scaled(see(left))):
        for second, second_factor in ((right, 1), scaled(see(right))):
            if first == second and type(first) is not Load and (first_factor, second_factor) != (1, 1):
                return op(Operator.MUL, first, first_factor + sign * second_factor)
    return None


def _divisor(product: Value, dividend: Value, see: See) -> int | None:
    inner, shift = by_constant(see(product), Operator.SAR) or (product, 0)
    summed = operands(see(inner), Operator.ADD)
    for candidate in summed if dividend in summed else (inner,):
        if (
            (high := by_constant(see(candidate), Operator.MULHI))
            and high[0] == dividend
            and (high[1] < 0) == bool(summed)
        ):
            return _exact_divisor(high[1] & MASK, shift, 31)
    return None


def _exact_divisor(magic: int, shift: int, bits: int) -> int | None:
    divisor = round((1 << 32 + shift) / magic) if magic else 0
    return divisor if divisor > 1 and 0 <= magic * divisor - (1 << 32 + shift) <= 1 << (32 + shift - bits) else None


def _rounded_quotient(left: Value, right: Value, see: See) -> Value | None:
    """Adding the sign bit rounds toward zero."""
    for plain, other in ((left, right), (right, left)):
        if (top := by_constant(see(other), Operator.SHR)) and top[1] > 0:
            spread = by_constant(see(top[0]), Operator.SAR)
            if (top == (plain, 31)) or spread == (plain, 31):
                return op(Operator.BIASED, plain, (1 << 32 - top[1]) - 1)
    return None


def _multiply(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    if right.value in (0, 1):
        return left if right.value else right
    if negated := operands(see(left), Operator.NEG):
        return op(Operator.MUL, negated[0], -right.value)
    inner = by_constant(see(left), Operator.MUL) or (by_constant(left, Operator.SHL) and scaled(left))
    return op(Operator.MUL, inner[0], inner[1] * right.value) if inner else None


def _shift_left(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    # A shift by 16 or 24 is more likely the first half of a cast.
    if right.value not in (16, 24) and (inner := by_constant(see(left), Operator.MUL)):
        return op(Operator.MUL, inner[0], inner[1] << (right.value & 31))
    return left if right.value == 0 else None


def _shifted_up(value: Value, amount: int, see: See) -> Value | None:
    """The x of `x << amount`, which compilers spread over sums to do narrow arithmetic in the upper bits."""
    if type(value) is Const:
        return None if value.value & ((1 << amount) - 1) else const(value.value >> amount)
    value = see(value)
    if shift := by_constant(value, Operator.SHL):
        return (
            shift[0]
            if shift[1] == amount
            else op(Operator.SHL, shift[0], shift[1] - amount)
            if shift[1] > amount
            else None
        )
    if (product := by_constant(value, Operator.MUL)) and product[1] % (1 << amount) == 0:
        return simplified(op(Operator.MUL, product[0], product[1] >> amount))
    if type(value) is Op and value.operator in (Operator.ADD, Operator.SUB, Operator.OR, Operator.AND, Operator.NEG):
        inner = [_shifted_up(arg, amount, see) for arg in value.args]
        found = [arg for arg in inner if arg is not None]
        return simplified(Op(value.operator, tuple(found))) if len(found) == len(inner) else None
    return None


def _shift_right(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    is_signed, amount = value.operator == Operator.SAR, right.value
    if amount == 0:
        return left
    if amount >= 32:
        return op(Operator.SAR, left, 31) if is_signed else Const(0)
    if is_signed and operands(see(left), Operator.BIASED)[1:] == (const((1 << amount) - 1),):
        return op(Operator.DIV, operands(see(left), Operator.BIASED)[0], 1 << amount)
    if not is_signed and (high := by_constant(see(left), Operator.MULHIU)):
        divisor = _exact_divisor(high[1] & MASK, amount, 32)
        return op(Operator.DIVU, high[0], divisor) if divisor else None
    shift = by_constant(see(left), Operator.SHL)
    up = shift[1] if shift else amount
    if up in (16, 24) and (narrow := _shifted_up(left, up, see)) is not None:
        extended = simplified(op(extension(4 - up // 8, is_signed), narrow), see)
        return op(value.operator, extended, amount - up) if amount >= up else op(Operator.SHL, extended, up - amount)
    if shift and amount in (16, 24) and up > amount:
        return op(extension(4 - amount // 8, is_signed), op(Operator.SHL, shift[0], up - amount))
    if shift and 0 < up <= amount:
        return op(Operator.SBITS if is_signed else Operator.BITS, shift[0], amount - up, 32 - amount)
    if amount == 31 and not is_signed and len(pair := operands(see(left), Operator.OR)) == 2:
        # Either x or -x has its sign bit set, unless x is zero.
        for first, second in (pair, pair[::-1]):
            if operands(see(first), Operator.NEG) == (second,):
                return op(Operator.NE, second, 0)
    return None


def _extend(value: Op, see: See) -> Value | None:
    (size, is_signed), inner = EXTENSIONS[value.operator], value.args[0]
    known = narrowness(inner)
    if known and (known == (size, is_signed) or (known[0] < size and (is_signed or not known[1]))):
        return inner
    if known and known[0] >= size and type(inner) is Op:
        return Op(value.operator, inner.args)
    if known and known[0] == size and type(inner) is Load:
        return Load(inner.address, size, is_signed, volatile=inner.volatile)
    return None


def _logic(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    if value.operator == Operator.AND:
        return {0: right, -1: left}.get(right.value)
    if value.operator == Operator.XOR and right.value == 1 and type(test := see(left)) is Op and test.operator in TESTS:
        return negation(test)
    return left if right.value == 0 else None


def _compare(value: Op, see: See) -> Value | None:
    name, (left, right) = value.operator, value.args
    if type(right) is Const and (name, right.value) in (
        (Operator.LTU, 1),
        (Operator.LEU, 0),
        (Operator.GTU, 0),
        (Operator.GEU, 1),
    ):
        return op(Operator.EQ if name in (Operator.LTU, Operator.LEU) else Operator.NE, left, 0)
    inner = see(left)
    if right == Const(0) and type(inner) is Op:
        if name in (Operator.EQ, Operator.NE) and inner.operator in TESTS:
            return inner if name == Operator.NE else negation(inner)
        if name in (Operator.EQ, Operator.NE) and inner.operator == Operator.XOR:
            return Op(name, inner.args)
        # Each helper answers one question, and is tested for that or for its opposite.
        if (relation := FLOAT_HELPERS.get(inner.operator)) and name in (relation, OPPOSITE[relation]):
            test = Op(Operator(f"f{relation}"), inner.args, inner.size)
            return test if name == relation else negation(test)
        if inner.operator == Operator.FTOU and name in (Operator.LT, Operator.GE):
            return Const(name == Operator.GE)  # The compiler's own check for overflow, which C leaves undefined.
    # Narrow values are compared in the upper bits, which saves shifting them back.
    shift = by_constant(inner, Operator.SHL)
    if shift and shift[1] in (16, 24) and (other := _shifted_up(right, shift[1], see)) is not None:
        kind = extension(4 - shift[1] // 8, name in (Operator.LT, Operator.LE, Operator.GT, Operator.GE))
        return op(name, simplified(op(kind, shift[0]), see), simplified(op(kind, other), see))
    if shift and right == Const(0) and name in (Operator.EQ, Operator.NE) and 0 < shift[1] < 32:
        return op(name, op(Operator.AND, shift[0], MASK >> shift[1]), 0)
    if shift and right == Const(0) and name in (Operator.LT, Operator.GE) and 0 < shift[1] < 32:
        return op(Operator.NE if name == Operator.LT else Operator.EQ, op(Operator.BITS, shift[0], 31 - shift[1], 1), 0)
    return None


def _doubled(value: Op, _: See) -> Value | None:
    """Compilers turn `x * 2.0f` into `x + x`."""
    is_doubled = value.args[0] == value.args[1] and value.size == 4 and type(value.args[0]) is Var
    return op(Operator.FMUL, value.args[0], 0x40000000) if is_doubled else None


def _pair(value: Op, see: See) -> Value | None:
    first, second = map(see, value.args)
    if type(first) is Load and type(second) is Load and first.size == second.size == 4:
        are_neighbours = simplified(op(Operator.ADD, first.address, 4)) == second.address
        return Load(first.address, 8, floating=first.floating) if are_neighbours else None
    whole = operands(first, Operator.FIRST_WORD)
    return whole[0] if whole and whole == operands(second, Operator.SECOND_WORD) else None


def _half(value: Op, see: See) -> Value | None:
    halves = operands(see(value.args[0]), Operator.PAIR)
    return halves[value.operator == Operator.SECOND_WORD] if halves else None


_RULES: dict[Operator, Callable[[Op, See], Value | None]] = {
    Operator.ADD: _add,
    Operator.SUB: _subtract,
    Operator.MUL: _multiply,
    Operator.SHL: _shift_left,
    Operator.SHR: _shift_right,
    Operator.SAR: _shift_right,
    Operator.AND: _logic,
    Operator.OR: _logic,
    Operator.XOR: _logic,
    Operator.FADD: _doubled,
    Operator.PAIR: _pair,
    Operator.FIRST_WORD: _half,
    Operator.SECOND_WORD: _half,
}
