"""Writes comparisons of integers and pointers, and reads of bit-fields.

ltu(r0.1, 5)                     (u32)temp < 5
(u8[arg0 + 12] & 6) == 2         thing->mode == 1
"""

from suiko.c import build
from suiko.c.tree import Binary, Cast, Expr, Unary
from suiko.c.types import Int, Pointer, decayed
from suiko.lift.emit.conversions import ConversionWriter
from suiko.lift.ir.algebra import EQUALITIES, EXTENSIONS, SIGNED_ORDERS, by_constant, narrowness
from suiko.lift.ir.bitfields import masked_bits, read_bits
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ZERO, Address, Const, Frame, Op, Value, op
from suiko.machine.lowering.operators import Operator

RELATIONS = {
    **dict.fromkeys((Operator.EQ, Operator.FEQ), "=="),
    **dict.fromkeys((Operator.NE, Operator.FNE), "!="),
    **dict.fromkeys((Operator.LT, Operator.LTU, Operator.FLT), "<"),
    **dict.fromkeys((Operator.LE, Operator.LEU, Operator.FLE), "<="),
    **dict.fromkeys((Operator.GT, Operator.GTU, Operator.FGT), ">"),
    **dict.fromkeys((Operator.GE, Operator.GEU, Operator.FGE), ">="),
}


class ComparisonWriter(ConversionWriter):
    def field_read(self, value: Op) -> Expr | None:
        """If the shifts or the mask read a bit-field, and extend it as its type does."""
        if (bits := read_bits(value)) and (node := self.bit_field(bits)):
            return node if self._is_signed(node) == bits.signed else None
        if (bits := masked_bits(value)) and (node := self.bit_field(bits)) and not self._is_signed(node):
            return Binary("<<", node, build.integer(bits.shift)) if bits.shift else node
        return None

    def _is_signed(self, field: Expr) -> bool:
        ctype = self.typer(field)
        return not isinstance(ctype, Int) or ctype.signed

    def comparison(self, value: Op, is_only_tested: bool) -> Expr:
        operator, (left, right) = value.operator, value.args
        if right == ZERO:
            left = self._flag_as_mask(left)
        if operator in SIGNED_ORDERS:
            left = self._kept_signed(left)
            return Binary(RELATIONS[operator], self.with_sign(left, True), self.with_sign(right, True))
        if operator in EQUALITIES:
            left = self.without_idle_extension(left)
            if test := self._field_comparison(operator, left, right):
                return test
        if test := self._pointer_comparison(operator, left, right):
            return test
        if operator not in EQUALITIES:
            return Binary(RELATIONS[operator], self.with_sign(left, False), self.with_sign(right, False))
        node = self._compared_for_equality(left, right)
        # `a & 4` tests as `(a & 4) != 0` does, but has another value.
        if right == ZERO and by_constant(left, Operator.AND) and (is_only_tested or operator is Operator.EQ):
            return node if operator is Operator.NE else Unary("!", node)
        return Binary(RELATIONS[operator], node, self.integer(right))

    def without_idle_extension(self, value: Value) -> Value:
        """The compiler does `byte & 0x10` and `byte % 6` in a byte, and extends the result by itself."""
        if not self.traits.shortens or type(value) is not Op or value.operator not in EXTENSIONS:
            return value
        (result,), narrow = value.args, EXTENSIONS[value.operator]
        for operator in (Operator.AND, Operator.DIVU, Operator.MODU):
            operation = by_constant(result, operator)
            if operation and operation.constant > 0 and narrow.holds(operation.constant):
                return result if narrowness(operation.operand) == narrow and not narrow.is_signed else value
        return value

    def _compared_for_equality(self, left: Value, right: Value) -> Expr:
        """With a small number, a narrow value of either sign gives the same answer."""
        node = self.integer(left)
        if not (
            self.traits.shortens and isinstance(node, Cast) and isinstance(node.type, Int) and type(right) is Const
        ):
            return node
        own = self.typer(node.operand)
        is_small = 0 <= right.value < 1 << (8 * node.type.size - 1)
        return node.operand if is_small and isinstance(own, Int) and own.size == node.type.size < WORD else node

    def _flag_as_mask(self, value: Value) -> Value:
        """One bit that is no bit-field is tested as `x & 8`."""
        if type(value) is not Op or value.operator is not Operator.BITS:
            return value
        whole, shift, width = value.args
        if width != Const(1) or type(shift) is not Const or self.field_read(value):
            return value
        return op(Operator.AND, whole, 1 << shift.value)

    def _kept_signed(self, value: Value) -> Value:
        """Where a cast to a narrow unsigned type would make the comparison unsigned, a mask takes its place."""
        if not self.traits.shortens or type(value) is not Op or value.operator not in EXTENSIONS:
            return value
        size, is_signed = EXTENSIONS[value.operator]
        return value if is_signed else op(Operator.AND, value.args[0], (1 << 8 * size) - 1)

    def _field_comparison(self, operator: Operator, left: Value, right: Value) -> Expr | None:
        """A compiler compares a bit-field where it lies, with the number shifted up to it."""
        bits = masked_bits(left)
        if not bits or type(right) is not Const:
            return None
        mask = ((1 << bits.width) - 1) << bits.shift
        field = None if right.value & ~mask else self.bit_field(bits)
        if not field or (right.value and self._is_signed(field)):
            return None
        return Binary(RELATIONS[operator], field, build.integer(right.value >> bits.shift))

    def _pointer_comparison(self, operator: Operator, left: Value, right: Value) -> Expr | None:
        if sides := self._as_pointers(operator, left, right):
            return Binary(RELATIONS[operator], sides[0], sides[1])
        if sides := self._as_pointers(operator, right, left):
            return Binary(RELATIONS[operator], sides[1], sides[0])
        return None

    def _as_pointers(self, operator: Operator, one: Value, other: Value) -> tuple[Expr, Expr] | None:
        """If one is a pointer, the other is converted to its type."""
        if type(one) not in (Address, Frame) and (type(one) is Const or not self.uses.of(one).is_pointer):
            return None
        first = self.value(one)
        own = decayed(self.typer(first))
        if not isinstance(own, Pointer):
            return None
        second = self.pointer(other, own)
        # Only `==` and `!=` take a `void *` or a 0 for any pointer.
        if operator not in EQUALITIES and decayed(self.typer(second)) != own:
            second = self.recast(second, own)
        return first, second
