"""Writes values as C expressions.

sar(r0.1, 3) + zext8(arg1)        (temp >> 3) + (u8)arg1
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value, wrapped
from suiko.c.tree import Binary, Cast, Expr, Unary
from suiko.c.types import Float, Int, Pointer, decayed
from suiko.errors import UnsupportedError
from suiko.lift import literals
from suiko.lift.emit.comparisons import RELATIONS, ComparisonWriter
from suiko.lift.emit.places import WORD_BITS
from suiko.lift.ir.algebra import EXTENSIONS, FLOAT_HELPERS, FLOAT_TESTS, MIRRORED, TESTS, negation, operands
from suiko.lift.ir.sums import is_absolute
from suiko.lift.types.uses import other_float_size
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ZERO, Call, Const, Load, Op, Value, Var, op
from suiko.machine.lowering.operators import Operator

_SYMBOLS = {
    **dict.fromkeys((Operator.ADD, Operator.FADD), "+"),
    **dict.fromkeys((Operator.SUB, Operator.FSUB, Operator.NEG, Operator.FNEG), "-"),
    **dict.fromkeys((Operator.MUL, Operator.FMUL), "*"),
    **dict.fromkeys((Operator.DIV, Operator.DIVU, Operator.FDIV), "/"),
    **dict.fromkeys((Operator.MOD, Operator.MODU), "%"),
    Operator.AND: "&",
    Operator.OR: "|",
    Operator.XOR: "^",
    Operator.NOT: "~",
    Operator.LAND: "&&",
    Operator.LOR: "||",
}
_INTRINSICS = {Operator.FABS: "fabs", Operator.FSQRT: "sqrt"}
_HALFWORD = Int(2, True)
_WIDE_BITS = 2 * WORD_BITS


class OperationWriter(ComparisonWriter):
    @abstractmethod
    def call(self, call: Call, is_float: bool = False) -> Expr:
        """`is_float` says that its result is taken from the float register."""

    def value(self, value: Value, bits: int = WORD_BITS) -> Expr:
        if type(value) is Var:
            return self._variable(value, bits)
        if type(value) is Const:
            return literals.whole(value.value)
        if type(value) is Load:
            return self._load(value, bits)
        if type(value) is Call:
            return self.call(value)
        if type(value) is not Op or value in self.writing.pointer_sums:
            return self.address(value)
        if value.operator not in self._WRITERS:
            raise UnsupportedError(f"The operation `{value.operator}` has no spelling in C.")
        field = self.field_read(value) if type(value.args[0]) is Load else None
        return field or self._WRITERS[value.operator](self, value, bits)

    def condition(self, value: Value) -> Expr:
        is_test = type(value) is Op and (value.operator in TESTS or value.operator is Operator.AFTER)
        test = value if is_test else op(Operator.NE, value, 0)
        assert type(test) is Op
        return self.comparison(test, is_only_tested=True) if test.operator in MIRRORED else self.value(test)

    def _variable(self, variable: Var, bits: int) -> Expr:
        name, narrow = self.writing.variables[variable], self.writing.narrow.get(variable)
        if narrow is None:
            return name
        # A signed variable may be kept zero-extended, and that is then the value which the code uses.
        size, is_signed = narrow
        return self.extended(name, size, is_signed) if bits > 8 * size else name

    def _load(self, load: Load, bits: int) -> Expr:
        if self.uses.of(load).float_size and (literal := self.loaded_literal(load)):
            return literal
        if self.is_misaligned(load):
            return self.misaligned_load(load)
        node = self.lvalue(load)
        # Where loads follow casts, a load of the other sign was a cast even if its upper bits do not matter.
        if load.size < WORD and (bits > 8 * load.size or self.traits.loads_follow_casts):
            return self.extended(node, load.size, load.signed)
        return node

    # Integers. Each of these is given an operation, and how many of its low bits matter.

    def _wrapping(self, value: Op, bits: int) -> Expr:
        """The low bits of these results depend only on the low bits of the operands."""
        left, right = value.args
        if type(right) is Const:
            return self._with_number(value, left, right.value, bits)
        if value.operator is Operator.SUB and self.uses.of(left).is_pointer and self.uses.of(right).is_pointer:
            return Binary("-", self._byte_pointer(left), self._byte_pointer(right))
        return Binary(_SYMBOLS[value.operator], self.integer(left, bits), self.integer(right, bits))

    def _with_number(self, value: Op, left: Value, number: int, bits: int) -> Expr:
        operator = value.operator
        if operator is Operator.AND and number > 0 and not self.traits.loads_follow_casts:
            bits = min(bits, number.bit_length())
        node = self.integer(left, bits)
        if is_absolute(value):
            return Binary("+", node, literals.whole(number))
        if operator is Operator.ADD:
            # `x - 2` on a halfword is shortened to `x + 0xFFFE`.
            is_shortened = self.traits.shortens and bits == 8 * _HALFWORD.size
            return build.plus(node, wrapped(number, _HALFWORD) if is_shortened else number)
        spelled = build.integer(number) if operator is Operator.MUL else literals.mask(number)
        return Binary(_SYMBOLS[operator], node, spelled)

    def _byte_pointer(self, value: Value) -> Expr:
        wanted = Pointer(self.declarations.byte)
        node = self.pointer(value, wanted)
        return node if self.typer(node) == wanted else self.recast(node, wanted)

    def _extension(self, value: Op, bits: int) -> Expr:
        (operand,), (size, is_signed) = value.args, EXTENSIONS[value.operator]
        if self.without_idle_extension(value) is operand:
            return self.integer(operand, bits)
        inner = self.integer(operand, min(bits, 8 * size))
        if bits <= 8 * size:
            return inner
        if self.traits.loads_follow_casts and not is_signed and self._is_loaded_wider(operand, size):
            # After a cast, the compiler would have loaded only those bytes.
            return Binary("&", inner, literals.mask((1 << 8 * size) - 1))
        return self.extended(inner, size, is_signed)

    def _is_loaded_wider(self, value: Value, size: int) -> bool:
        if type(value) is Var and value.is_parameter:
            return self.scope.size_of(self.typer(self.value(value))) == WORD
        return type(value) is Load and value.size > size

    def _unary(self, value: Op, bits: int) -> Expr:
        (operand,) = value.args
        is_extended_in_vain = type(operand) is Load and operand.signed and bits <= 8 * operand.size
        if value.operator is Operator.NEG and is_extended_in_vain and self.traits.shortens:
            # For `-x` the compiler would have loaded it without its sign.
            return Binary("*", self.integer(operand), build.integer(-1))
        return Unary(_SYMBOLS[value.operator], self.integer(operand, bits))

    def _left_shift(self, value: Op, bits: int) -> Expr:
        shifted, amount = value.args
        match operands(shifted, Operator.BITS), shifted, amount:
            case (whole, Const(0), Const(width)), Op() as low_bits, Const(up) if not self.field_read(low_bits):
                # With no bit-field there, the source is likelier to have had the code's own two shifts.
                if up < (spare := WORD_BITS - width):
                    return self.value(op(Operator.SHR, op(Operator.SHL, whole, spare), spare - up))
        return Binary("<<", self.integer(shifted, bits), self.integer(amount))

    def _right_shift(self, value: Op, _: int) -> Expr:
        shifted, amount = value.args
        return Binary(">>", self.with_sign(shifted, value.operator is Operator.SAR), self.integer(amount))

    def _division(self, value: Op, _: int) -> Expr:
        is_signed = value.operator in (Operator.DIV, Operator.MOD)
        return Binary(_SYMBOLS[value.operator], *(self.with_sign(operand, is_signed) for operand in value.args))

    def _bits(self, value: Op, _: int) -> Expr:
        """Where they are no bit-field: up to the top of the word, and down again."""
        whole, shift, width = value.args
        assert type(shift) is Const and type(width) is Const
        raised = op(Operator.SHL, whole, WORD_BITS - shift.value - width.value)
        down = Operator.SAR if value.operator is Operator.SBITS else Operator.SHR
        return self.value(op(down, raised, WORD_BITS - width.value))

    def _biased(self, value: Op, _: int) -> Expr:
        node = self.with_sign(value.args[0], True)
        is_negative = Binary("<", node, build.integer(0))
        return tree.Conditional(is_negative, Binary("+", node, self.integer(value.args[1])), node)

    # Conditions

    def _comparison(self, value: Op, _: int) -> Expr:
        return self.comparison(value, is_only_tested=False)

    def _logic(self, value: Op, _: int) -> Expr:
        return Binary(_SYMBOLS[value.operator], *map(self.condition, value.args))

    def _not(self, value: Op, _: int) -> Expr:
        return Unary("!", self.condition(value.args[0]))

    def _choice(self, value: Op, _: int) -> Expr:
        """Compilers make `c ? a < n : b < n` of `(c ? a : b) < n`."""
        test, then, otherwise = map(self.condition, value.args)
        if isinstance(then, Binary) and isinstance(otherwise, Binary) and then.op == otherwise.op:
            bound = literal_value(then.right)
            if then.op in COMPARISONS and bound is not None and bound == literal_value(otherwise.right):
                return Binary(then.op, tree.Conditional(test, then.left, otherwise.left), then.right)
        if not tree.has_effects(test) and not value.args[0].has_effect:
            # Few people write `?:` between tests. The compiler makes one of this, since it knows the second `c`.
            opposite = self.condition(negation(value.args[0]))
            return Binary("||", Binary("&&", test, then), Binary("&&", opposite, otherwise))
        return tree.Conditional(test, then, otherwise)

    def _selection(self, value: Op, bits: int) -> Expr:
        test, *arms = value.args
        kind = self.uses.of(value)
        types = (decayed(self.typer(self.value(arm))) for arm in arms if type(arm) is not Const)
        pointer = next((ctype for ctype in types if isinstance(ctype, Pointer)), None)
        if kind.float_size:
            then, otherwise = (self.floating(arm, kind.float_size) for arm in arms)
        elif pointer:
            then, otherwise = (self.pointer(arm, pointer) for arm in arms)
        else:
            then, otherwise = (self.integer(arm, bits) for arm in arms)
        return tree.Conditional(self.condition(test), then, otherwise)

    def _after(self, value: Op, _: int) -> Expr:
        target, assigned, tested = value.args
        if type(target) is Var:
            return Binary(",", self.assignment(target, assigned), self.condition(tested))
        assert type(target) is Load
        place = self.lvalue(target, writes=True)
        update, test = build.assignment(place, self.converted(assigned, self.typer(place))), self.condition(tested)
        if not isinstance(test, Binary) or test.op not in COMPARISONS or text(test.left) != text(place):
            return Binary(",", update, test)
        return Binary(test.op, Unary(update.op, place) if isinstance(update, tree.Postfix) else update, test.right)

    # Floats

    def _floats(self, value: Op) -> list[Expr]:
        return [self.floating(operand, value.size) for operand in value.args]

    def _float_arithmetic(self, value: Op, _: int) -> Expr:
        symbol, sides = _SYMBOLS[value.operator], self._floats(value)
        return Unary(symbol, *sides) if value.operator is Operator.FNEG else Binary(symbol, *sides)

    def _float_comparison(self, value: Op, _: int) -> Expr:
        return Binary(RELATIONS[value.operator], *self._floats(value))

    def _float_order(self, value: Op, _: int) -> Expr:
        """A helper's own result, where it is not just compared with zero: -1, 0 or 1."""
        first, second = self._floats(value)
        return tree.Conditional(Binary("<", first, second), build.integer(-1), Binary("!=", first, second))

    def _intrinsic(self, value: Op, _: int) -> Expr:
        name = _INTRINSICS[value.operator] + ("f" if value.size == WORD else "")
        self.callees.declare_intrinsic(name)
        return tree.Call(tree.Name(name), tuple(self._floats(value)))

    def _to_float(self, value: Op, _: int) -> Expr:
        (operand,) = value.args
        if value.operator is Operator.FCONVERT:
            node = self.floating(operand, other_float_size(value.size))
        else:
            node = self.with_sign(operand, value.operator is Operator.ITOF)
        return Cast(self.scope.spelled(Float(value.size)), node)

    def _from_float(self, value: Op, _: int) -> Expr:
        return Cast(self.scope.integer(WORD, value.operator is Operator.FTOI), *self._floats(value))

    def _moved_float(self, value: Op, _: int) -> Expr:
        (operand,) = value.args
        if value.operator is Operator.FLOAT:
            return self.floating(operand, value.size)
        if value.operator is Operator.FLOAT_RESULT and type(operand) is Call:
            return self.call(operand, is_float=True)
        return self.value(operand)

    # Values of 64 bits

    def _word_of(self, value: Op, _: int) -> Expr:
        node = self.integer(value.args[0], _WIDE_BITS)
        upper, _lower = self.setting.by_significance(Operator.FIRST_WORD, Operator.SECOND_WORD)
        return self._upper_word(node) if value.operator is upper else Cast(self.scope.integer(WORD, False), node)

    def _upper_word(self, node: Expr) -> Expr:
        return Cast(self.scope.integer(WORD, False), Binary(">>", node, tree.Constant(str(WORD_BITS))))

    def _pair(self, value: Op, _: int) -> Expr:
        upper, lower = self.setting.by_significance(value.args[0], value.args[1])
        if upper == op(Operator.SAR, lower, WORD_BITS - 1):
            return Cast(self.scope.integer(2 * WORD, True), self.with_sign(lower, True))
        wide = self.scope.integer(2 * WORD, False)
        low = Cast(self.scope.integer(WORD, False), self.integer(lower))
        if upper == ZERO:
            return Cast(wide, low)
        return Binary("|", Binary("<<", Cast(wide, self.integer(upper)), tree.Constant(str(WORD_BITS))), low)

    def _high_product(self, value: Op, _: int) -> Expr:
        is_signed = value.operator is Operator.MULHI
        left, right = (Cast(self.scope.integer(WORD, is_signed), self.integer(factor)) for factor in value.args)
        return self._upper_word(Binary("*", Cast(self.scope.integer(2 * WORD, is_signed), left), right))

    _WRITERS: ClassVar[dict[Operator, Callable[["OperationWriter", Op, int], Expr]]] = {
        **dict.fromkeys((Operator.ADD, Operator.SUB, Operator.MUL, Operator.AND, Operator.OR, Operator.XOR), _wrapping),
        **dict.fromkeys(EXTENSIONS, _extension),
        **dict.fromkeys((Operator.NEG, Operator.NOT), _unary),
        Operator.SHL: _left_shift,
        **dict.fromkeys((Operator.SHR, Operator.SAR), _right_shift),
        **dict.fromkeys((Operator.DIV, Operator.DIVU, Operator.MOD, Operator.MODU), _division),
        **dict.fromkeys((Operator.BITS, Operator.SBITS), _bits),
        Operator.BIASED: _biased,
        **dict.fromkeys(MIRRORED, _comparison),
        **dict.fromkeys((Operator.LAND, Operator.LOR), _logic),
        Operator.LNOT: _not,
        Operator.CHOOSE: _choice,
        Operator.SELECT: _selection,
        Operator.AFTER: _after,
        **dict.fromkeys((Operator.FADD, Operator.FSUB, Operator.FMUL, Operator.FDIV, Operator.FNEG), _float_arithmetic),
        **dict.fromkeys(FLOAT_TESTS, _float_comparison),
        **dict.fromkeys(FLOAT_HELPERS, _float_order),
        **dict.fromkeys(_INTRINSICS, _intrinsic),
        **dict.fromkeys((Operator.ITOF, Operator.UTOF, Operator.FCONVERT), _to_float),
        **dict.fromkeys((Operator.FTOI, Operator.FTOU), _from_float),
        **dict.fromkeys((Operator.FLOAT, Operator.FLOAT_WORD, Operator.FLOAT_RESULT), _moved_float),
        **dict.fromkeys((Operator.FIRST_WORD, Operator.SECOND_WORD), _word_of),
        Operator.PAIR: _pair,
        **dict.fromkeys((Operator.MULHI, Operator.MULHIU), _high_product),
    }
