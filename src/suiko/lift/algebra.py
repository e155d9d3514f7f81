"""Undoes what compilers do to arithmetic. Each rule keeps the value exactly."""

import operator
from collections.abc import Callable
from functools import partial

from suiko.lift.sums import is_absolute, scaled
from suiko.machine.isa import signed
from suiko.machine.operations import Address, Const, Frame, Load, Op, Value, Var, const, op

# Looks through a variable at the value that it was given, where that still holds.
See = Callable[[Value], Value]
MASK = 0xFFFFFFFF
COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "mulhi", "mulhiu"})
EXTENSIONS = {"sext8": (1, True), "sext16": (2, True), "zext8": (1, False), "zext16": (2, False)}
_ORDERS = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
MIRRORED = _ORDERS | {f"{a}u": f"{b}u" for a, b in _ORDERS.items() if a != b}
_OPPOSITES = {"eq": "ne", "lt": "ge", "gt": "le", "ltu": "geu", "gtu": "leu", "feq": "fne"}
OPPOSITE = _OPPOSITES | {b: a for a, b in _OPPOSITES.items()}
FLOAT_TESTS = frozenset({"feq", "fne", "flt", "fle", "fgt", "fge"})
FLOAT_HELPERS = {f"fcompare {name}": name for name in _ORDERS}
TESTS = FLOAT_TESTS | MIRRORED.keys() | {"lnot", "land", "lor", "choose"}


def _unsigned(test: Callable[[int, int], bool], left: int, right: int) -> bool:
    return test(left & MASK, right & MASK)


_FOLDS: dict[str, Callable[..., int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "not": operator.invert, "neg": operator.neg,
    "shl": lambda a, b: a << (b & 63), "sar": lambda a, b: a >> (b & 63), "shr": lambda a, b: (a & MASK) >> (b & 63),
    "sext8": lambda a: signed(a, 8), "sext16": lambda a: signed(a, 16),
    "zext8": lambda a: a & 0xFF, "zext16": lambda a: a & 0xFFFF,
    **{name: getattr(operator, name) for name in _ORDERS},
    **{f"{name}u": partial(_unsigned, getattr(operator, name)) for name in _ORDERS},
}  # fmt: skip


def as_is(value: Value) -> Value:
    return value


def extension(size: int, is_signed: bool) -> str:
    return f"{'s' if is_signed else 'z'}ext{8 * size}"


def narrowness(value: Value) -> tuple[int, bool] | None:
    """The size and sign that a value has been extended from."""
    if type(value) is Load:
        return (value.size, value.signed) if value.size < 4 else None
    return EXTENSIONS.get(value.name) if type(value) is Op else None


def operands(value: Value, name: str) -> tuple[Value, ...]:
    return value.args if type(value) is Op and value.name == name else ()


def by_constant(value: Value, name: str) -> tuple[Value, int] | None:
    if type(value) is Op and value.name == name and type(right := value.args[1]) is Const:
        return value.args[0], right.value
    return None


def negation(value: Value) -> Value:
    if type(value) is Op and value.name in OPPOSITE:
        return Op(OPPOSITE[value.name], value.args, value.size)
    if type(value) is Op and value.name in ("land", "lor"):
        return Op("lor" if value.name == "land" else "land", tuple(map(negation, value.args)))
    if type(value) is Op and value.name == "choose":
        return Op("choose", (value.args[0], *map(negation, value.args[1:])))
    if type(value) is Op and value.name == "after":
        return Op("after", (*value.args[:2], negation(value.args[2])))
    if type(value) is Op and value.name in TESTS:
        return value.args[0] if value.name == "lnot" else op("lnot", value)
    return op("eq", value, 0)


def simplified(value: Value, see: See = as_is) -> Value:
    """The top of a value whose operands are already simple."""
    if type(value) is not Op or not value.args:
        return value
    name, args = value.name, value.args
    if name in _FOLDS and type(args[0]) is Const and type(args[-1]) is Const:
        return const(int(_FOLDS[name](*[arg.value for arg in args if type(arg) is Const])))
    if type(args[0]) is Const and (name in COMMUTATIVE or name in MIRRORED):
        value = Op(MIRRORED.get(name, name), args[::-1])
    rule = _compare if value.name in MIRRORED else _extend if name in EXTENSIONS else _RULES.get(name)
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
        if (inner := by_constant(left, "add")) and not is_absolute(left):
            return op("add", inner[0], inner[1] + right.value)
        return None
    return _like_terms(left, right, 1, see) or _rounded_quotient(left, right, see)


def _subtract(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is Const:
        return op("add", left, -right.value)
    if left == Const(0):
        return op("neg", right)
    if type(left) is Address and type(right) is Address and left.symbol == right.symbol:
        return const(left.offset - right.offset)
    product, factor = scaled(see(right))
    for quotient, remainder in (("div", "mod"), ("divu", "modu")):
        if by_constant(see(product), quotient) == (left, factor):
            return op(remainder, left, factor)
    if (power := by_constant(see(right), "and")) and operands(see(power[0]), "biased") == (left, const(~power[1])):
        return op("mod", left, -power[1])
    # A quotient by multiplication is one too low for a negative dividend, so its sign is taken off.
    if (sign := by_constant(see(right), "sar")) and sign[1] == 31 and (divisor := _divisor(left, sign[0], see)):
        return op("div", sign[0], divisor)
    return _like_terms(left, right, -1, see)


def _like_terms(left: Value, right: Value, sign: int, see: See) -> Value | None:
    """Shifts and adds of one value are a multiplication."""
    for first, first_factor in ((left, 1), scaled(see(left))):
        for second, second_factor in ((right, 1), scaled(see(right))):
            if first == second and type(first) is not Load and (first_factor, second_factor) != (1, 1):
                return op("mul", first, first_factor + sign * second_factor)
    return None


def _divisor(product: Value, dividend: Value, see: See) -> int | None:
    inner, shift = by_constant(see(product), "sar") or (product, 0)
    summed = operands(see(inner), "add")
    for candidate in summed if dividend in summed else (inner,):
        if (high := by_constant(see(candidate), "mulhi")) and high[0] == dividend and (high[1] < 0) == bool(summed):
            return _exact_divisor(high[1] & MASK, shift, 31)
    return None


def _exact_divisor(magic: int, shift: int, bits: int) -> int | None:
    divisor = round((1 << 32 + shift) / magic) if magic else 0
    return divisor if divisor > 1 and 0 <= magic * divisor - (1 << 32 + shift) <= 1 << (32 + shift - bits) else None


def _rounded_quotient(left: Value, right: Value, see: See) -> Value | None:
    """Adding the sign bit rounds toward zero."""
    for plain, other in ((left, right), (right, left)):
        if (top := by_constant(see(other), "shr")) and top[1] > 0:
            spread = by_constant(see(top[0]), "sar")
            if (top == (plain, 31)) or spread == (plain, 31):
                return op("biased", plain, (1 << 32 - top[1]) - 1)
    return None


def _multiply(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    if right.value in (0, 1):
        return left if right.value else right
    if negated := operands(see(left), "neg"):
        return op("mul", negated[0], -right.value)
    inner = by_constant(see(left), "mul") or (by_constant(left, "shl") and scaled(left))
    return op("mul", inner[0], inner[1] * right.value) if inner else None


def _shift_left(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    # A shift by 16 or 24 is more likely the first half of a cast.
    if right.value not in (16, 24) and (inner := by_constant(see(left), "mul")):
        return op("mul", inner[0], inner[1] << (right.value & 31))
    return left if right.value == 0 else None


def _shifted_up(value: Value, amount: int, see: See) -> Value | None:
    """The x of `x << amount`, which compilers spread over sums to do narrow arithmetic in the upper bits."""
    if type(value) is Const:
        return None if value.value & ((1 << amount) - 1) else const(value.value >> amount)
    value = see(value)
    if shift := by_constant(value, "shl"):
        return shift[0] if shift[1] == amount else op("shl", shift[0], shift[1] - amount) if shift[1] > amount else None
    if (product := by_constant(value, "mul")) and product[1] % (1 << amount) == 0:
        return simplified(op("mul", product[0], product[1] >> amount))
    if type(value) is Op and value.name in ("add", "sub", "or", "and", "neg"):
        inner = [_shifted_up(arg, amount, see) for arg in value.args]
        found = [arg for arg in inner if arg is not None]
        return simplified(Op(value.name, tuple(found))) if len(found) == len(inner) else None
    return None


def _shift_right(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    is_signed, amount = value.name == "sar", right.value
    if amount == 0:
        return left
    if amount >= 32:
        return op("sar", left, 31) if is_signed else Const(0)
    if is_signed and operands(see(left), "biased")[1:] == (const((1 << amount) - 1),):
        return op("div", operands(see(left), "biased")[0], 1 << amount)
    if not is_signed and (high := by_constant(see(left), "mulhiu")):
        divisor = _exact_divisor(high[1] & MASK, amount, 32)
        return op("divu", high[0], divisor) if divisor else None
    shift = by_constant(see(left), "shl")
    up = shift[1] if shift else amount
    if up in (16, 24) and (narrow := _shifted_up(left, up, see)) is not None:
        extended = simplified(op(extension(4 - up // 8, is_signed), narrow), see)
        return op(value.name, extended, amount - up) if amount >= up else op("shl", extended, up - amount)
    if shift and amount in (16, 24) and up > amount:
        return op(extension(4 - amount // 8, is_signed), op("shl", shift[0], up - amount))
    if shift and 0 < up <= amount:
        return op("sbits" if is_signed else "bits", shift[0], amount - up, 32 - amount)
    if amount == 31 and not is_signed and len(pair := operands(see(left), "or")) == 2:
        # Either x or -x has its sign bit set, unless x is zero.
        for first, second in (pair, pair[::-1]):
            if operands(see(first), "neg") == (second,):
                return op("ne", second, 0)
    return None


def _extend(value: Op, see: See) -> Value | None:
    (size, is_signed), inner = EXTENSIONS[value.name], value.args[0]
    known = narrowness(inner)
    if known and (known == (size, is_signed) or (known[0] < size and (is_signed or not known[1]))):
        return inner
    if known and known[0] >= size and type(inner) is Op:
        return Op(value.name, inner.args)
    if known and known[0] == size and type(inner) is Load:
        return Load(inner.address, size, is_signed, volatile=inner.volatile)
    return None


def _logic(value: Op, see: See) -> Value | None:
    left, right = value.args
    if type(right) is not Const:
        return None
    if value.name == "and":
        return {0: right, -1: left}.get(right.value)
    if value.name == "xor" and right.value == 1 and type(test := see(left)) is Op and test.name in TESTS:
        return negation(test)
    return left if right.value == 0 else None


def _compare(value: Op, see: See) -> Value | None:
    name, (left, right) = value.name, value.args
    if type(right) is Const and (name, right.value) in (("ltu", 1), ("leu", 0), ("gtu", 0), ("geu", 1)):
        return op("eq" if name[0] == "l" else "ne", left, 0)
    inner = see(left)
    if right == Const(0) and type(inner) is Op:
        if name in ("eq", "ne") and inner.name in TESTS:
            return inner if name == "ne" else negation(inner)
        if name in ("eq", "ne") and inner.name == "xor":
            return Op(name, inner.args)
        # Each helper answers one question, and is tested for that or for its opposite.
        if (relation := FLOAT_HELPERS.get(inner.name)) and name in (relation, OPPOSITE[relation]):
            test = Op("f" + relation, inner.args, inner.size)
            return test if name == relation else negation(test)
        if inner.name == "ftou" and name in ("lt", "ge"):
            return Const(name == "ge")  # The compiler's own check for overflow, which C leaves undefined.
    # Narrow values are compared in the upper bits, which saves shifting them back.
    shift = by_constant(inner, "shl")
    if shift and shift[1] in (16, 24) and (other := _shifted_up(right, shift[1], see)) is not None:
        kind = extension(4 - shift[1] // 8, name in ("lt", "le", "gt", "ge"))
        return op(name, simplified(op(kind, shift[0]), see), simplified(op(kind, other), see))
    if shift and right == Const(0) and name in ("eq", "ne") and 0 < shift[1] < 32:
        return op(name, op("and", shift[0], MASK >> shift[1]), 0)
    if shift and right == Const(0) and name in ("lt", "ge") and 0 < shift[1] < 32:
        return op("ne" if name == "lt" else "eq", op("bits", shift[0], 31 - shift[1], 1), 0)
    return None


def _doubled(value: Op, _: See) -> Value | None:
    """Compilers turn `x * 2.0f` into `x + x`."""
    is_doubled = value.args[0] == value.args[1] and value.size == 4 and type(value.args[0]) is Var
    return op("fmul", value.args[0], 0x40000000) if is_doubled else None


def _pair(value: Op, see: See) -> Value | None:
    first, second = map(see, value.args)
    if type(first) is Load and type(second) is Load and first.size == second.size == 4:
        are_neighbours = simplified(op("add", first.address, 4)) == second.address
        return Load(first.address, 8, floating=first.floating) if are_neighbours else None
    whole = operands(first, "first word")
    return whole[0] if whole and whole == operands(second, "second word") else None


def _half(value: Op, see: See) -> Value | None:
    halves = operands(see(value.args[0]), "pair")
    return halves[value.name == "second word"] if halves else None


_RULES: dict[str, Callable[[Op, See], Value | None]] = {
    "add": _add, "sub": _subtract, "mul": _multiply, "shl": _shift_left, "shr": _shift_right, "sar": _shift_right,
    "and": _logic, "or": _logic, "xor": _logic, "fadd": _doubled,
    "pair": _pair, "first word": _half, "second word": _half,
}  # fmt: skip
