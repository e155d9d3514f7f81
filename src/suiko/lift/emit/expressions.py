"""Writes values as C expressions, with only the casts that keep their meaning."""

from abc import abstractmethod

from suiko.c import build, tree
from suiko.c.scope import Entity
from suiko.c.semantics import literal_value, wrapped
from suiko.c.tree import Binary, Cast, Expr, Unary
from suiko.c.types import (
    Float,
    Int,
    Pointer,
    Struct,
    Type,
    converts_silently,
    decayed,
    is_nameable,
    unqualified,
)
from suiko.errors import UnsupportedError
from suiko.lift.emit import literals
from suiko.lift.emit.places import PlaceWriter
from suiko.lift.ir.algebra import (
    EXTENSIONS,
    FLOAT_HELPERS,
    FLOAT_TESTS,
    MIRRORED,
    SIGNED_ORDERS,
    TESTS,
    by_constant,
    narrowness,
    operands,
)
from suiko.lift.ir.bitfields import masked_bits, read_bits
from suiko.lift.ir.sums import is_absolute
from suiko.lift.types.inference import FLOAT_ARITHMETIC
from suiko.machine.lowering.operations import Address, Call, Const, Frame, Load, Op, Value, Var, op, pair
from suiko.machine.lowering.operators import Operator

_WRAPPING = {
    Operator.ADD: "+",
    Operator.SUB: "-",
    Operator.MUL: "*",
    Operator.AND: "&",
    Operator.OR: "|",
    Operator.XOR: "^",
}
_WITH_SIGN = {
    Operator.DIV: ("/", True),
    Operator.MOD: ("%", True),
    Operator.DIVU: ("/", False),
    Operator.MODU: ("%", False),
}
_SHIFTS = {Operator.SAR: True, Operator.SHR: False}
_RELATIONS = {
    **dict.fromkeys((Operator.EQ, Operator.FEQ), "=="),
    **dict.fromkeys((Operator.NE, Operator.FNE), "!="),
    **dict.fromkeys((Operator.LT, Operator.LTU, Operator.FLT), "<"),
    **dict.fromkeys((Operator.LE, Operator.LEU, Operator.FLE), "<="),
    **dict.fromkeys((Operator.GT, Operator.GTU, Operator.FGT), ">"),
    **dict.fromkeys((Operator.GE, Operator.GEU, Operator.FGE), ">="),
}


def _choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    """GCC makes `c ? a < n : b < n` of `(c ? a : b) < n`."""
    is_alike = isinstance(then, Binary) and isinstance(otherwise, Binary) and then.op == otherwise.op
    if isinstance(then, Binary) and isinstance(otherwise, Binary) and is_alike and then.op in _RELATIONS.values():
        bound = literal_value(then.right)
        if bound is not None and bound == literal_value(otherwise.right):
            return Binary(then.op, tree.Conditional(test, then.left, otherwise.left), then.right)
    return tree.Conditional(test, then, otherwise)


class ExpressionWriter(PlaceWriter):
    @abstractmethod
    def call(self, call: Call, is_float: bool = False) -> Expr: ...

    def value(self, value: Value, bits: int = 32) -> Expr:
        """In whatever type comes naturally. Only the low `bits` of an integer have to be right."""
        match value:
            case Var():
                narrow = self.narrow.get(value)
                name = self.variables[value]
                return self.extended(name, *narrow) if narrow and bits > 8 * narrow[0] else name
            case Const():
                return literals.whole(value.value)
            case Load():
                return self._load(value, bits)
            case Call():
                return self.call(value)
            case Op() if value not in self.inference.linked:
                return self._operation(value, bits)
        return self.address(value, None)

    def _load(self, load: Load, bits: int) -> Expr:
        cell = self.inference.slot(load)
        if cell.float_size and (literal := self._real_constant(load)):
            return literal
        if self.is_misaligned(load):
            word = self._scratch_variable(self.scope.integer(4, True))
            return Binary(",", tree.Assign("", self._as_bytes(Unary("&", word)), self._bytes_at(load)), word)
        node = self.lvalue(load)
        if load.size >= 4:
            return node
        # Where every load says its sign, a load of the other sign was a cast.
        return (
            self.extended(node, load.size, load.signed)
            if bits > 8 * load.size or self.setting.traits.loads_follow_casts
            else node
        )

    def _real_constant(self, load: Load) -> Expr | None:
        place = self.inference.place(load.address)
        datum = None if place.indices else self.datum(place.base)
        data = datum.read(place.offset, place.offset + load.size) if datum and datum.is_constant else None
        if not data or not datum:
            return None
        words = [Const(int.from_bytes(data[at : at + 4], datum.file.byte_order)) for at in range(0, len(data), 4)]
        bits = self.constant_bits(pair(words[0], words[1]) if load.size == 8 else words[0], is_double=True)
        return None if bits is None else literals.real(bits, load.size)

    def extended(self, node: Expr, size: int, signed: bool) -> Expr:
        ctype = self.typer(node)
        if isinstance(ctype, Int) and (
            (ctype.size, ctype.signed) == (size, signed) or (ctype.size < size and (signed or not ctype.signed))
        ):
            return node
        if (
            isinstance(node, Cast)
            and isinstance(ctype, Int)
            and ctype.size >= size
            and isinstance(self.typer(node.operand), Int)
        ):
            return self.extended(node.operand, size, signed)
        return Cast(self.scope.integer(size, signed), node)

    # Conversions, which keep the bits

    def _reinterpreted(self, node: Expr, ctype: Type) -> Expr:
        is_struct = isinstance(node, tree.Name) and isinstance(self.typer(node), Struct)
        if is_struct or isinstance(node, tree.Field | tree.Index) or (isinstance(node, Unary) and node.op == "*"):
            return Unary("*", self.recast(build.address_of(node), Pointer(ctype)))
        own = self.typer.promoted(node)
        name = self._scratch_variable(self.scope.spelled(own) if isinstance(own, Int | Float) else own)
        return Binary(",", tree.Assign("", name, node), Unary("*", Cast(Pointer(ctype), Unary("&", name))))

    def _scratch_variable(self, ctype: Type) -> tree.Name:
        name = next(name for n in range(1 << 16) if self.declarations.is_free(name := f"bits{n}"))
        self.writing.scratch.append(tree.Declare(name, ctype))
        self.scope.entities[name] = Entity("object", ctype)
        return tree.Name(name)

    # Words at odd addresses, which C can move only as a struct of bytes

    def _as_bytes(self, pointer: Expr) -> Expr:
        return Unary("*", self.recast(pointer, Pointer(self.declarations.block(4, is_aligned=False))))

    def _bytes_at(self, place: Load) -> Expr:
        return self._as_bytes(self._bytewise(self.inference.place(place.address)))

    def misaligned_store(self, place: Load, value: Value) -> Expr:
        if type(value) is Load and value.size == place.size:
            return tree.Assign("", self._bytes_at(place), self._bytes_at(value))
        word = self._scratch_variable(self.scope.integer(4, True))
        store = tree.Assign("", self._bytes_at(place), self._as_bytes(Unary("&", word)))
        return Binary(",", tree.Assign("", word, self.integer(value)), store)

    def _as_integer(self, node: Expr) -> Expr:
        ctype = self.typer(node)
        if isinstance(ctype, Float | Struct):
            return self._reinterpreted(node, self.scope.integer(self.scope.size_of(ctype) or 4, True))
        return node if isinstance(ctype, Int) else self.recast(node, self.scope.integer(4, True))

    def integer(self, value: Value, bits: int = 32) -> Expr:
        return self._as_integer(self.value(value, bits))

    def with_sign(self, value: Value, signed: bool) -> Expr:
        if type(value) is Const:
            return build.integer(value.value if signed else value.value & 0xFFFFFFFF)
        node = self.integer(value)
        own, promoted = self.typer(node), self.typer.promoted(node)
        is_shortened = self.setting.traits.shortens and isinstance(own, Int) and own.size < 4 and not own.signed
        if isinstance(promoted, Int) and (promoted.signed == signed or is_shortened):
            return node
        is_recast = isinstance(node, Cast) and isinstance(own, Int) and own.size == 4
        return Cast(self.scope.integer(4, signed), node.operand if is_recast and isinstance(node, Cast) else node)

    def constant_bits(self, value: Value, is_double: bool = False) -> int | None:
        """Of a constant word, or of a pair of them."""
        if type(value) is Const:
            return value.value
        words = [word.value & 0xFFFFFFFF for word in operands(value, Operator.PAIR) if type(word) is Const]
        if len(words) != 2:
            return None
        upper, lower = self.setting.by_significance(words[0], words[1], is_double)
        return upper << 32 | lower

    def floating(self, value: Value, size: int) -> Expr:
        bits = self.constant_bits(value, is_double=True)
        literal = None if bits is None else literals.real(bits, size)
        if literal := literal or (self._real_constant(value) if type(value) is Load else None):
            return literal
        wanted = self.scope.spelled(Float(size))
        is_in_memory = type(value) is Load and value.size == size and not self.is_misaligned(value)
        node = self.lvalue(value, wanted) if type(value) is Load and is_in_memory else self.value(value)
        return node if isinstance(self.typer(node), Float) else self._reinterpreted(self._as_integer(node), wanted)

    def pointer(self, value: Value, wanted: Pointer) -> Expr:
        if value == Const(0):
            return tree.Constant("0")
        is_sum = type(value) in (Address, Frame) or value in self.inference.linked
        node = self.address(value, wanted.to) if is_sum else self.value(value)
        own = decayed(self.typer(node))
        if not isinstance(own, Pointer):
            node = self._as_integer(node)
            is_narrow = isinstance(own, Int) and own.size < 4
            return self.recast(Cast(self.scope.integer(4, False), node) if is_narrow else node, wanted)
        if converts_silently(own.to, wanted.to):
            return node
        if isinstance(own.to, Struct) and not is_sum and (first := self._first_member(node, own.to, wanted.to)):
            return first
        return self.recast(node, unqualified(wanted))

    def _first_member(self, pointer: Expr, owner: Struct, wanted: Type) -> Expr | None:
        member = next(self.scope.members(owner), None)
        if member and not member.offset and member.width is None and converts_silently(member.type, wanted):
            return build.address_of(build.member(build.dereference(pointer), member.name))
        return None

    def converted(self, value: Value, wanted: Type) -> Expr:
        """For an assignment, an argument or a result."""
        if isinstance(wanted, Float):
            return self.floating(
                (operands(value, Operator.FLOAT) or operands(value, Operator.FLOAT_WORD) or (value,))[0], wanted.size
            )
        if isinstance(wanted, Pointer):
            return self.pointer(value, wanted)
        if isinstance(wanted, Struct):
            node = self.lvalue(value, wanted) if type(value) is Load else self.value(value)
            same = self.typer(node) == wanted or not is_nameable(wanted)
            return node if same else self._reinterpreted(node, unqualified(wanted))
        if not isinstance(wanted, Int):
            return self.value(value)
        if type(value) is Const:
            # GCC would have made a byte's constant positive, so a negative one passed through a variable.
            keeps_sign = wanted.size == 4 or (wanted.size == 1 and self.setting.traits.makes_byte_constants_positive)
            return literals.whole(
                value.value if keeps_sign and -0x80 <= value.value < 0 else wrapped(value.value, wanted)
            )
        return self.integer(value, 8 * wanted.size)

    # Operations

    def condition(self, value: Value) -> Expr:
        is_test = type(value) is Op and (value.operator in TESTS or value.operator == Operator.AFTER)
        return self.value(value if is_test else op(Operator.NE, value, 0))

    def assignment(self, variable: Var, value: Value) -> Expr:
        target = self.variables[variable]
        return build.assignment(target, self.converted(value, self.typer(target)))

    def _operation(self, value: Op, bits: int) -> Expr:
        name, args = value.operator, value.args
        if field := self._field(value):
            return field
        if name in _WRAPPING:
            return self._wrapping(value, bits)
        if name in EXTENSIONS:
            size, signed = EXTENSIONS[name]
            inner = self.integer(args[0], min(bits, 8 * size))
            is_loaded = (type(args[0]) is Load and args[0].size > size) or self._is_wide_parameter(args[0])
            if is_loaded and not signed and bits > 8 * size and self.setting.traits.loads_follow_casts:
                # After a cast, IDO would load only those bytes.
                return Binary("&", inner, literals.mask((1 << 8 * size) - 1))
            return inner if bits <= 8 * size else self.extended(inner, size, signed)
        if name in MIRRORED:
            return self._comparison(value)
        if name == Operator.SHL:
            return Binary("<<", self.integer(args[0], bits), self.integer(args[1]))
        if name in _SHIFTS:
            return Binary(">>", self.with_sign(args[0], _SHIFTS[name]), self.integer(args[1]))
        if name in _WITH_SIGN:
            symbol, signed = _WITH_SIGN[name]
            return Binary(symbol, self.with_sign(args[0], signed), self.with_sign(args[1], signed))
        if name in (Operator.NEG, Operator.NOT):
            return Unary("-" if name == Operator.NEG else "~", self.integer(args[0], bits))
        if name in (Operator.LAND, Operator.LOR):
            return Binary("&&" if name == Operator.LAND else "||", *map(self.condition, args))
        if name == Operator.CHOOSE:
            return _choice(*map(self.condition, args))
        if name == Operator.LNOT:
            return Unary("!", self.condition(args[0]))
        if name == Operator.AFTER and type(args[0]) is Var:
            return Binary(",", self.assignment(args[0], args[1]), self.condition(args[2]))
        return self._float_operation(value) or self._rare_operation(value)

    def _is_wide_parameter(self, value: Value) -> bool:
        is_parameter = type(value) is Var and value.is_parameter
        return is_parameter and self.scope.size_of(self.typer(self.value(value))) == 4

    def _field(self, value: Op) -> Expr | None:
        if (bits := read_bits(value)) and (node := self.bit_field(bits)):
            ctype = self.typer(node)
            return node if isinstance(ctype, Int) and ctype.signed == bits.signed else None
        if (bits := masked_bits(value)) and (node := self.bit_field(bits)):
            ctype = self.typer(node)
            if isinstance(ctype, Int) and not ctype.signed:
                return Binary("<<", node, build.integer(bits.shift)) if bits.shift else node
        return None

    def _wrapping(self, value: Op, bits: int) -> Expr:
        """The low bits of these results depend only on the low bits of the operands."""
        left, right = value.args
        if type(right) is not Const:
            if value.operator == Operator.SUB and (difference := self._pointer_difference(left, right)):
                return difference
            return Binary(_WRAPPING[value.operator], self.integer(left, bits), self.integer(right, bits))
        if value.operator == Operator.AND and right.value > 0:
            bits = min(bits, right.value.bit_length()) if not self.setting.traits.loads_follow_casts else bits
        node = self.integer(left, bits)
        if is_absolute(value):
            return Binary("+", node, literals.whole(right.value))
        if value.operator == Operator.ADD:
            return build.plus(
                node, wrapped(right.value, Int(2, True)) if bits == 16 and self.setting.traits.shortens else right.value
            )
        return Binary(
            _WRAPPING[value.operator],
            node,
            build.integer(right.value) if value.operator == Operator.MUL else literals.mask(right.value),
        )

    def _pointer_difference(self, left: Value, right: Value) -> Expr | None:
        if not self.inference.slot(left).points or not self.inference.slot(right).points:
            return None
        byte = Pointer(self.declarations.byte)
        sides = (self.pointer(side, byte) for side in (left, right))
        return Binary("-", *(side if self.typer(side) == byte else self.recast(side, byte) for side in sides))

    def _comparison(self, value: Op) -> Expr:
        (left, right), symbol = value.args, _RELATIONS[value.operator]
        flag = operands(left, Operator.BITS)
        if (
            flag[2:] == (Const(1),)
            and type(flag[1]) is Const
            and right == Const(0)
            and type(left) is Op
            and not self._field(left)
        ):
            left = op(Operator.AND, flag[0], 1 << flag[1].value)
        bits = masked_bits(left) if value.operator in (Operator.EQ, Operator.NE) else None
        if bits and type(right) is Const and not right.value & ~(((1 << bits.width) - 1) << bits.shift):
            field = self.bit_field(bits)
            if field and (not right.value or not getattr(self.typer(field), "signed", True)):
                return Binary(symbol, field, build.integer(right.value >> bits.shift))
        if value.operator not in (Operator.LT, Operator.LE, Operator.GT, Operator.GE):
            for one, other in ((left, right), (right, left)):
                if (type(one) is not Const and self.inference.slot(one).points) or type(one) in (Address, Frame):
                    node = self.value(one)
                    if isinstance(own := decayed(self.typer(node)), Pointer):
                        second = self.pointer(other, own)
                        is_mixed = (
                            value.operator not in (Operator.EQ, Operator.NE) and decayed(self.typer(second)) != own
                        )
                        second = self.recast(second, own) if is_mixed else second
                        return Binary(symbol, node, second) if one is left else Binary(symbol, second, node)
        if value.operator in (Operator.EQ, Operator.NE):
            node = self.integer(left)
            if right == Const(0) and by_constant(left, Operator.AND):
                return node if value.operator == Operator.NE else Unary("!", node)
            return Binary(symbol, node, self.integer(right))
        signed = value.operator in SIGNED_ORDERS
        narrow = narrowness(left)
        if signed and narrow and not narrow[1] and type(left) is Op and self.setting.traits.shortens:
            # A cast would make the comparison unsigned.
            left = Op(Operator.AND, (left.args[0], Const((1 << 8 * narrow[0]) - 1)))
        first, second = self.with_sign(left, signed), self.with_sign(right, signed)
        return Binary(symbol, first, second)

    def _float_operation(self, value: Op) -> Expr | None:
        name, args, size = value.operator, value.args, value.size
        if name in FLOAT_TESTS:
            return Binary(_RELATIONS[name], self.floating(args[0], size), self.floating(args[1], size))
        if name in (Operator.FABS, Operator.FSQRT):
            function = FLOAT_ARITHMETIC[name] + "f" * (size == 4)
            self.declare_intrinsic(function)
            return tree.Call(tree.Name(function), (self.floating(args[0], size),))
        if name in FLOAT_ARITHMETIC:
            sides = [self.floating(arg, size) for arg in args]
            return Unary("-", sides[0]) if name == Operator.FNEG else Binary(FLOAT_ARITHMETIC[name], *sides)
        if name in (Operator.ITOF, Operator.UTOF):
            return Cast(self.scope.spelled(Float(size)), self.with_sign(args[0], name == Operator.ITOF))
        if name in (Operator.FTOI, Operator.FTOU):
            return Cast(self.scope.integer(4, name == Operator.FTOI), self.floating(args[0], size))
        if name == Operator.FCONVERT:
            return Cast(self.scope.spelled(Float(size)), self.floating(args[0], 12 - size))
        if name == Operator.FLOAT:
            return self.floating(args[0], size)
        if name in (Operator.FLOAT_RESULT, Operator.FLOAT_WORD):
            return (
                self.call(args[0], True)
                if type(args[0]) is Call and name == Operator.FLOAT_RESULT
                else self.value(args[0])
            )
        return None

    def declare_intrinsic(self, name: str) -> None:
        self.declare_function(name)
        pragma = f"#pragma intrinsic({name})"
        if self.setting.traits.needs_intrinsic_pragma and f"intrinsic({name})" not in self.setting.context.text.replace(
            " (", "("
        ):
            self.declarations.externals[pragma] = tree.Verbatim(pragma)

    def _rare_operation(self, value: Op) -> Expr:
        name, args = value.operator, value.args
        word, wide = self.scope.integer(4, False), self.scope.integer(8, name == Operator.MULHI)
        if name in (Operator.BITS, Operator.SBITS) and type(args[1]) is Const and type(args[2]) is Const:
            raised = op(Operator.SHL, args[0], 32 - args[1].value - args[2].value)
            return self.value(op(Operator.SAR if name == Operator.SBITS else Operator.SHR, raised, 32 - args[2].value))
        if name == Operator.BIASED:
            node = self.with_sign(args[0], True)
            return tree.Conditional(
                Binary("<", node, tree.Constant("0")), Binary("+", node, self.integer(args[1])), node
            )
        if name in (Operator.FIRST_WORD, Operator.SECOND_WORD):
            node = self.integer(args[0], 64)
            is_upper = name == self.setting.by_significance(Operator.FIRST_WORD, Operator.SECOND_WORD)[0]
            return Cast(word, Binary(">>", node, tree.Constant("32")) if is_upper else node)
        if name == Operator.PAIR:
            args = self.setting.by_significance(args[0], args[1])
            if args[0] == op(Operator.SAR, args[1], 31):
                return Cast(self.scope.integer(8, True), self.with_sign(args[1], True))
            low = Cast(word, self.integer(args[1]))
            high = Binary("<<", Cast(wide, self.integer(args[0])), tree.Constant("32"))
            return Cast(wide, low) if args[0] == Const(0) else Binary("|", high, low)
        if name in (Operator.MULHI, Operator.MULHIU):
            left, right = (Cast(self.scope.integer(4, name == Operator.MULHI), self.integer(arg)) for arg in args)
            return Cast(word, Binary(">>", Binary("*", Cast(wide, left), right), tree.Constant("32")))
        if name in FLOAT_HELPERS:
            first, second = (self.floating(arg, value.size) for arg in args)
            return tree.Conditional(Binary("<", first, second), build.integer(-1), Binary("!=", first, second))
        raise UnsupportedError(f"The operation `{name}` has no spelling in C.")
