"""Writes a value as the type that its use wants. Every conversion here keeps the bits, and has only the casts it needs.

0x3F800000 as a float        1.0f
a pointer as an integer      (s32)thing
a float as an integer        *(s32 *)&thing->mass
"""

from suiko.c import build, tree
from suiko.c.semantics import wrapped
from suiko.c.tree import Binary, Cast, Expr, Unary
from suiko.c.types import Float, Int, Pointer, Struct, Type, converts_silently, decayed, is_nameable, unqualified
from suiko.lift import literals
from suiko.lift.emit.places import WORD_BITS, PlaceWriter
from suiko.lift.ir.algebra import MASK, operands
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ZERO, Address, Const, Frame, Load, Value, Var, pair
from suiko.machine.lowering.operators import Operator

_LOWEST_BYTE = -128


class ConversionWriter(PlaceWriter):
    def converted(self, value: Value, wanted: Type) -> Expr:
        """For an assignment, an argument or a result."""
        if isinstance(wanted, Int):
            return self._number(value, wanted) if type(value) is Const else self.integer(value, 8 * wanted.size)
        if isinstance(wanted, Pointer):
            return self.pointer(value, wanted)
        if isinstance(wanted, Float):
            passed = operands(value, Operator.FLOAT) or operands(value, Operator.FLOAT_WORD)
            return self.floating(passed[0] if passed else value, wanted.size)
        if isinstance(wanted, Struct):
            node = self.lvalue(value, wanted) if type(value) is Load else self.value(value)
            if self.typer(node) == wanted or not is_nameable(wanted):
                return node
            return self._reinterpreted(node, unqualified(wanted))
        return self.value(value)

    def assignment(self, variable: Var, value: Value) -> Expr:
        target = self.writing.variables[variable]
        return build.assignment(target, self.converted(value, self.typer(target)))

    # Integers

    def integer(self, value: Value, bits: int = WORD_BITS) -> Expr:
        return self.as_integer(self.value(value, bits))

    def as_integer(self, node: Expr) -> Expr:
        ctype = self.typer(node)
        if isinstance(ctype, Int):
            return node
        if isinstance(ctype, Float | Struct):
            return self._reinterpreted(node, self.scope.integer(self.scope.size_of(ctype) or WORD, True))
        return self.recast(node, self.scope.integer(WORD, True))

    def _number(self, number: Const, wanted: Int) -> Expr:
        # A byte's constant that the compiler has not made positive passed through a variable, and has to stay so.
        keeps_sign = wanted.size == WORD or (wanted.size == 1 and self.traits.makes_byte_constants_positive)
        if keeps_sign and _LOWEST_BYTE <= number.value < 0:
            return literals.whole(number.value)
        return literals.whole(wrapped(number.value, wanted))

    def extended(self, node: Expr, size: int, is_signed: bool) -> Expr:
        """Cut down to a size, unless its type shows that it fits."""
        ctype = self.typer(node)
        if isinstance(ctype, Int):
            is_narrower = ctype.size < size and (is_signed or not ctype.signed)
            if is_narrower or (ctype.size, ctype.signed) == (size, is_signed):
                return node
            if isinstance(node, Cast) and ctype.size >= size and isinstance(self.typer(node.operand), Int):
                return self.extended(node.operand, size, is_signed)  # The wider cast makes no difference.
        return Cast(self.scope.integer(size, is_signed), node)

    def with_sign(self, value: Value, is_signed: bool) -> Expr:
        """As an operand of a comparison, a shift or a division of that sign."""
        if type(value) is Const:
            return build.integer(value.value if is_signed else value.value & MASK)
        node = self.integer(value)
        own, promoted = self.typer(node), self.typer.promoted(node)
        assert isinstance(own, Int) and isinstance(promoted, Int)
        is_shortened = self.traits.shortens and own.size < WORD and not own.signed
        if promoted.signed == is_signed or is_shortened:
            return node
        if isinstance(node, Cast) and own.size == WORD:
            node = node.operand
        return Cast(self.scope.integer(WORD, is_signed), node)

    def constant_bits(self, value: Value, is_double: bool = False) -> int | None:
        """Of a constant word, or of a pair of them."""
        if type(value) is Const:
            return value.value
        words = [word.value & MASK for word in operands(value, Operator.PAIR) if type(word) is Const]
        if len(words) != 2:
            return None
        upper, lower = self.setting.by_significance(words[0], words[1], is_double)
        return upper << WORD_BITS | lower

    # Floats

    def floating(self, value: Value, size: int) -> Expr:
        if literal := self.loaded_literal(value) if type(value) is Load else self._float_literal(value, size):
            return literal
        wanted = self.scope.spelled(Float(size))
        if type(value) is Load and value.size == size and not self.is_misaligned(value):
            node = self.lvalue(value, wanted)
        else:
            node = self.value(value)
        return node if isinstance(self.typer(node), Float) else self._reinterpreted(self.as_integer(node), wanted)

    def _float_literal(self, value: Value, size: int) -> Expr | None:
        bits = self.constant_bits(value, is_double=True)
        return None if bits is None else literals.real(bits, size)

    def loaded_literal(self, load: Load) -> Expr | None:
        """The float that a load takes from among the constants, if it does."""
        location = self.uses.locations.of(load.address)
        datum = None if location.indices else self.globals.content(location.base)
        if not datum or not datum.is_constant:
            return None
        data = datum.read(location.part.offset, location.part.offset + load.size)
        if not data:
            return None
        first, second = (Const(int.from_bytes(word, datum.file.byte_order)) for word in (data[:WORD], data[WORD:]))
        return self._float_literal(pair(first, second) if load.size > WORD else first, load.size)

    # Pointers

    def pointer(self, value: Value, wanted: Pointer) -> Expr:
        if value == ZERO:
            return tree.Constant("0")
        is_sum = type(value) in (Address, Frame) or value in self.writing.pointer_sums
        node = self.address(value, wanted.to) if is_sum else self.value(value)
        own = decayed(self.typer(node))
        if not isinstance(own, Pointer):
            node = self.as_integer(node)
            if isinstance(own, Int) and own.size < WORD:
                node = Cast(self.scope.integer(WORD, False), node)  # Compilers warn of a cast from another size.
            return self.recast(node, wanted)
        if converts_silently(own.to, wanted.to):
            return node
        if isinstance(own.to, Struct) and not is_sum and (first := self._first_member(node, own.to, wanted.to)):
            return first
        return self.recast(node, unqualified(wanted))

    def _first_member(self, pointer: Expr, owner: Struct, wanted: Type) -> Expr | None:
        member = next(iter(self.scope.members(owner)), None)
        if member and not member.offset and member.width is None and converts_silently(member.type, wanted):
            return build.address_of(build.member(build.dereference(pointer), member.name))
        return None

    # Bits that C can move only through memory

    def _reinterpreted(self, node: Expr, ctype: Type) -> Expr:
        """`*(f32 *)&thing->id`; or, for a value with no address, `(bits0 = value, *(f32 *)&bits0)`."""
        is_struct = isinstance(node, tree.Name) and isinstance(self.typer(node), Struct)
        is_pointed_at = isinstance(node, Unary) and node.op == "*"
        if is_struct or is_pointed_at or isinstance(node, tree.Field | tree.Index):
            return Unary("*", self.recast(build.address_of(node), Pointer(ctype)))
        own = self.typer.promoted(node)
        name = self.writing.new_scratch(self.scope.spelled(own) if isinstance(own, Int | Float) else own)
        return Binary(",", tree.Assign("", name, node), Unary("*", Cast(Pointer(ctype), Unary("&", name))))

    def misaligned_load(self, place: Load) -> Expr:
        """A word at an odd address can be moved only as a struct of bytes."""
        word = self.writing.new_scratch(self.scope.integer(WORD, True))
        return Binary(",", tree.Assign("", self._as_bytes(Unary("&", word)), self._bytes_at(place)), word)

    def misaligned_store(self, place: Load, value: Value) -> Expr:
        if type(value) is Load and value.size == place.size:
            return tree.Assign("", self._bytes_at(place), self._bytes_at(value))
        word = self.writing.new_scratch(self.scope.integer(WORD, True))
        store = tree.Assign("", self._bytes_at(place), self._as_bytes(Unary("&", word)))
        return Binary(",", tree.Assign("", word, self.integer(value)), store)

    def _as_bytes(self, pointer: Expr) -> Expr:
        return Unary("*", self.recast(pointer, Pointer(self.declarations.block(WORD, is_aligned=False))))

    def _bytes_at(self, place: Load) -> Expr:
        return self._as_bytes(self.bytewise(self.uses.locations.of(place.address)))
