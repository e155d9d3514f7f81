"""The operators that give a truth value, and how to say the opposite of one."""

from suiko.machine.lowering.operations import Op, Value, op
from suiko.machine.lowering.operators import Operator


def _both_ways(*pairs: tuple[Operator, Operator]) -> dict[Operator, Operator]:
    table = {}
    for first, second in pairs:
        table[first] = second
        table[second] = first
    return table


EQUALITIES = (Operator.EQ, Operator.NE)
SIGNED_ORDERS = (Operator.LT, Operator.LE, Operator.GT, Operator.GE)
UNSIGNED_ORDERS = (Operator.LTU, Operator.LEU, Operator.GTU, Operator.GEU)
FLOAT_TESTS = frozenset({Operator.FEQ, Operator.FNE, Operator.FLT, Operator.FLE, Operator.FGT, Operator.FGE})

# `a < b` is `b > a`. Every comparison of integers is here.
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
# How the result of each soft-float helper is compared with zero, to get the answer that it is there to give.
FLOAT_HELPERS = {
    Operator.FCOMPARE_EQ: Operator.EQ,
    Operator.FCOMPARE_NE: Operator.NE,
    Operator.FCOMPARE_LT: Operator.LT,
    Operator.FCOMPARE_LE: Operator.LE,
    Operator.FCOMPARE_GT: Operator.GT,
    Operator.FCOMPARE_GE: Operator.GE,
}
# All that give 0 or 1.
TESTS = frozenset({*MIRRORED, *FLOAT_TESTS, Operator.LNOT, Operator.LAND, Operator.LOR, Operator.CHOOSE})

_DE_MORGAN = _both_ways((Operator.LAND, Operator.LOR))


def is_test(value: Value) -> bool:
    return type(value) is Op and value.operator in TESTS


def negation(value: Value) -> Value:
    """True where the value is zero. The `!` is pushed inward as far as it goes."""
    if type(value) is not Op:
        return op(Operator.EQ, value, 0)
    operator = value.operator
    if operator in OPPOSITE:
        return Op(OPPOSITE[operator], value.args, value.size)
    if operator in _DE_MORGAN:
        return Op(_DE_MORGAN[operator], tuple(map(negation, value.args)))
    if operator is Operator.CHOOSE:
        condition, if_true, if_false = value.args
        return op(Operator.CHOOSE, condition, negation(if_true), negation(if_false))
    if operator is Operator.AFTER:
        variable, assigned, test = value.args
        return op(Operator.AFTER, variable, assigned, negation(test))
    if operator is Operator.LNOT:
        return value.args[0]
    if operator in TESTS:
        return op(Operator.LNOT, value)
    return op(Operator.EQ, value, 0)
