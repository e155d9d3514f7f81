"""Gathers what each use of a value shows of its type.

r1 = s16[arg0 + 6]          arg0 points at something with a signed halfword at 6
u32[arg0 + 8] = arg1        what it has at 8 is of arg1's type
call &show(arg1)            arg1 may be of the type that `show` takes
"""

from suiko.c.member_paths import Access
from suiko.c.types import Float, Int, Pointer, Struct, Type, Void
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import (
    FLOAT_HELPERS,
    FLOAT_TESTS,
    SIGNED_ORDERS,
    UNSIGNED_ORDERS,
    by_constant,
    operands,
)
from suiko.lift.ir.bitfields import Bits, read_bits, written_bits
from suiko.lift.ir.sums import is_absolute
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import State
from suiko.lift.types.locations import Location, Locations
from suiko.lift.types.variables import TypeVariable
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import (
    NOTHING,
    Address,
    Block,
    Call,
    Const,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    is_float_register,
    parts,
)
from suiko.machine.lowering.operators import Operator

_FLOAT_ARITHMETIC = frozenset(
    {Operator.FADD, Operator.FSUB, Operator.FMUL, Operator.FDIV, Operator.FNEG, Operator.FABS, Operator.FSQRT}
)
_TAKING_FLOATS = _FLOAT_ARITHMETIC | FLOAT_TESTS | {*FLOAT_HELPERS, Operator.FTOI, Operator.FTOU, Operator.FLOAT}
# These only say where a float travels.
_MOVING_FLOATS = frozenset({Operator.FLOAT, Operator.FLOAT_WORD, Operator.FLOAT_RESULT})
_TAKING_ANY_TYPE = frozenset({Operator.AFTER, Operator.PAIR, Operator.FIRST_WORD, Operator.SECOND_WORD})
# What an operation says of the sign of its result, and of its operands.
_RESULT_VOTES = {
    **dict.fromkeys((Operator.SAR, Operator.DIV, Operator.MOD, Operator.BIASED), 1),
    **dict.fromkeys((Operator.SHR, Operator.DIVU, Operator.MODU), -1),
}
_OPERAND_VOTES = {
    **_RESULT_VOTES,
    **dict.fromkeys((*SIGNED_ORDERS, Operator.SEXT8, Operator.SEXT16), 1),
    **dict.fromkeys(UNSIGNED_ORDERS, -1),
}
# A load that extends the sign is worth more than one use.
_SIGNED_LOAD_VOTES = 2


def other_float_size(size: int) -> int:
    return 8 if size == 4 else 4


def is_block(load: Load) -> bool:
    """Whether a whole struct is moved."""
    return type(load.address) is Op and load.address.operator is Operator.BLOCK


def is_unaligned(load: Load) -> bool:
    address = load.address
    if type(address) is Op and address.operator is Operator.BLOCK:
        address = address.args[0]
    return type(address) is Op and address.operator is Operator.UNALIGNED


class Uses:
    def __init__(self, state: State, locations: Locations) -> None:
        self.locations = locations
        self._state, self._setting, self._picks = state, state.setting, state.picks
        self.variables: dict[Value, TypeVariable] = {}
        # For each global and stack object, that of a pointer to it.
        self.objects: dict[Value, TypeVariable] = {}
        self.returned = TypeVariable()
        # The calls of each function, by its name; and those whose result nothing uses.
        self.calls: dict[str, list[Call]] = {}
        self.unused_calls: set[Call] = set()
        # Addresses and sums, which may turn out to be pointer arithmetic.
        self.sums: list[Value] = []
        self._accesses: dict[Load, Access] = {}
        self._at = 0

    def gather(self) -> None:
        self._note_signature()
        blocks = self._state.blocks
        for step in graph.all_steps(blocks):
            self._at = step.at
            self._note_step(step)
        self._find_unused_calls(blocks)
        for block in blocks:
            if block.kind == "return" and block.steps[-1].value != NOTHING:
                self._flows(block.steps[-1].value, self.returned)

    def stop_asking(self) -> None:
        """The picks that were made hold, but no decision that comes up from now on is one."""
        self._picks = self._picks.going_on_with(self._picks.chosen)

    # Questions

    def of(self, value: Value) -> TypeVariable:
        """Equal values share one, but for plain numbers: 0 is no one type."""
        if type(value) is Const and not is_absolute(value):
            return TypeVariable()
        found = self.variables.get(value)
        if found is None:
            found = self.variables[value] = self._note_value(value)
        return found.root

    def pointer_to(self, base: Value) -> TypeVariable:
        """That of a location's base: a pointer itself, or the address of a global or of a stack object."""
        if type(base) is not Address and type(base) is not Frame:
            return self.of(base)
        found = self.objects.get(base)
        if found is None:
            declared = self._setting.declared(base.symbol.name) if type(base) is Address else None
            found = self.objects[base] = TypeVariable(declared and Pointer(declared))
        return found.root

    def access(self, load: Load, bits: Bits | None = None) -> Access:
        found = self._accesses.get(load)
        if found is None:
            location = self.locations.of(load.address)
            is_plain = self._has_plain_index(load.address, location)
            found = self._accesses[load] = Access(*location.part, load.size, None, is_block(load), is_plain)
        return found._replace(bits=bits.in_memory_order(self._setting.big_endian)) if bits else found

    def _has_plain_index(self, address: Value, location: Location) -> bool:
        """Where the 1 of `p->a[i + 1]` would have been added to `i`, an `i` with nothing added is the subscript."""
        if not self._setting.traits.keeps_index_apart or len(location.indices) != 1:
            return False
        for part in parts(address):
            added = by_constant(part, Operator.ADD)
            if added and added.operand == location.indices[0]:
                return False
        return self._picks.whether("plain index", WHOLE_FUNCTION, default=True, about=self._setting.function.name)

    # The signature

    def _note_signature(self) -> None:
        interface, declared_types = self._state.interface, self._setting.parameter_types()
        if interface.declared:
            self.returned.type = interface.declared.returns
        if declared_types:
            by_word = {entry.word: ctype for entry, ctype in declared_types.items()}
            for entry, variable in interface.parameters.items():
                self.of(variable).type = by_word[entry.word]
            for found in self._state.frame.objects:
                if found.word in by_word:
                    self.pointer_to(Frame(found.start)).type = Pointer(by_word[found.word])
        for entry, variable in interface.parameters.items():
            self.of(variable).is_wide |= variable in interface.wide
            if entry.floating:
                self.of(variable).moved_as_float = WORD
        if interface.returns == "float":
            self.returned.moved_as_float = WORD

    # Steps

    def _note_step(self, step: Step) -> None:
        if type(step.target) is Var:
            self._flows(step.value, self.of(step.target))
        elif type(step.target) is Load:
            self._note_store(step.target, step.value)
        else:
            self.of(step.value)

    def _flows(self, value: Value, into: TypeVariable) -> None:
        if type(value) is Load and value.size < WORD:
            # A narrow field is widened on its way, so all that follows is that an integer arrives.
            self.of(value)
            into.root.is_integer = True
        else:
            into.merge(self.of(value))

    def _note_store(self, place: Load, value: Value) -> None:
        written = written_bits(place, value)
        if written and self._is_bit_field_store(place, value):
            bits, new_value = written
            self._note_access(place, bits)
            self.of(new_value)
        elif place.size >= WORD:
            self._flows(value, self._note_access(place))
        else:
            self.of(value)
            stored = self._note_access(place)
            # A compiler that shortens writes even a signed byte's constant as a positive number.
            is_telling = place.size > 1 or not self._setting.traits.shortens
            if is_telling and type(value) is Const and value.value < 0:
                stored.sign_votes += 1

    def _is_bit_field_store(self, place: Load, value: Value) -> bool:
        """A mask written by hand is as narrow as its variable; a bit-field's is the compiler's own `int`."""
        halves = operands(value, Operator.OR)
        masks = [masked.constant for part in (value, *halves) if (masked := by_constant(part, Operator.AND))]
        if self._setting.traits.masks_bit_fields_as_int:
            is_likely = any(mask < 0 for mask in masks)
        else:
            is_likely = bool(halves and masks)
        return self._picks.whether("bit-field", self._at, is_likely and place.size < WORD, about=(place, value))

    def _find_unused_calls(self, blocks: list[Block]) -> None:
        used: set[Value] = set()
        for block in blocks:
            last = None if block.kind == "goto" else block.steps[-1]
            for step in block.steps:
                if step.target is None and type(step.value) is Call and step is not last:
                    self.unused_calls.add(step.value)
                elif step.value.has_effect:
                    used.update(parts(step.value))
        # A call whose tail was copied may be used in one copy only.
        self.unused_calls -= used
        for call in used:
            if type(call) is Call:
                self.of(call.args[0]).is_called_for_a_result = True

    # Values

    def _note_value(self, value: Value) -> TypeVariable:
        if type(value) is Load:
            return self._note_access(value)
        if type(value) is Op:
            return self._note_operation(value)
        if type(value) is Call:
            return self._note_call(value)
        found = TypeVariable()
        if type(value) is Address or type(value) is Frame:
            self.sums.append(value)
        elif type(value) is Var and is_float_register(value.register):
            found.moved_as_float = WORD
        return found

    def _note_access(self, load: Load, bits: Bits | None = None) -> TypeVariable:
        """Gives the type variable of what is loaded or stored."""
        location = self.locations.of(load.address)
        for index in location.indices:
            self.of(index).is_integer = True
        if location.base is None:
            return TypeVariable()
        owner, access = self.pointer_to(location.base), self.access(load, bits)
        owner.points_at_volatile |= load.volatile
        if access not in owner.accesses:
            owner.accesses[access] = TypeVariable()
        accessed = owner.accesses[access].root
        if bits.signed if bits else load.signed:
            accessed.sign_votes += _SIGNED_LOAD_VOTES
        if is_unaligned(load):
            accessed.is_unaligned = True
        if load.floating:
            accessed.moved_as_float = load.size
        elif load.size == 2 * WORD and not access.is_block:
            accessed.is_wide = True
        return accessed

    def _note_operation(self, value: Op) -> TypeVariable:
        operator, result = value.operator, TypeVariable()
        bits = read_bits(value) if operator in (Operator.BITS, Operator.SBITS) else None
        if bits and self._picks.whether("bit-field", self._at, default=True, about=value):
            self._note_access(bits.place, bits)
            result.is_integer = True
            return result
        inner = [self.of(argument) for argument in value.args]
        if operator is Operator.SELECT:
            for arm in value.args[1:]:
                self._flows(arm, result.root)
            return result.root
        if operator in _TAKING_FLOATS or operator is Operator.FCONVERT:
            for operand in inner:
                is_conversion = operator is Operator.FCONVERT
                operand.root.computed_as_float = other_float_size(value.size) if is_conversion else value.size
        if operator in _MOVING_FLOATS:
            inner[0].root.moved_as_float = WORD
            return inner[0]
        if operator in _FLOAT_ARITHMETIC or operator in (Operator.ITOF, Operator.UTOF, Operator.FCONVERT):
            inner[0].root.is_integer |= operator in (Operator.ITOF, Operator.UTOF)
            result.computed_as_float = value.size
            return result
        self._note_integer_operands(value, inner)
        result.is_wide = operator is Operator.PAIR
        result.is_integer = not result.is_wide
        result.sign_votes = _RESULT_VOTES.get(operator, 0)
        return result

    def _note_integer_operands(self, value: Op, inner: list[TypeVariable]) -> None:
        operator = value.operator
        if operator in (Operator.FIRST_WORD, Operator.SECOND_WORD):
            inner[0].root.is_wide = True
        elif operator is Operator.AFTER:
            self._flows(value.args[1], inner[0])
        elif operator in (Operator.ADD, Operator.SUB) and not is_absolute(value):
            self.sums.append(value)
        if operator in _TAKING_ANY_TYPE:
            return
        votes = _OPERAND_VOTES.get(operator, 0)
        for operand in inner:
            root = operand.root
            root.sign_votes += votes
            if not root.computed_as_float:
                root.is_integer = True

    def _note_call(self, call: Call) -> TypeVariable:
        callee, *arguments = call.args
        name, followed = self._setting.name_of(callee), self._state.interface.signatures.get(call.at)
        self.of(callee).is_called = True
        if name:
            self.calls.setdefault(name, []).append(call)
        wanted = self._setting.passed_types(followed) if followed else []
        for index, argument in enumerate(arguments):
            self._note_argument(argument, wanted[index] if index < len(wanted) else None)
        declared = followed or self._setting.signature(name)
        if not declared or isinstance(declared.returns, Void | Struct):
            return TypeVariable()
        result = TypeVariable(declared.returns)
        result.is_wide = isinstance(declared.returns, Int) and declared.returns.size == 2 * WORD
        return result

    def _note_argument(self, argument: Value, wanted: Type | None) -> None:
        variable = self.of(argument)
        if isinstance(wanted, Pointer):
            variable.hints.append(wanted)
        elif isinstance(wanted, Float):
            variable.computed_as_float = wanted.size
        elif isinstance(wanted, Struct) and type(argument) is Load:
            variable.type = variable.type or wanted
