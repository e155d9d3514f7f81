"""Guesses whether a value had a variable in the source. These are the defaults of the "inline" picks.

A value with one use is either a passing part of an expression, or a variable:

    f(p->id + 1);                           r0 = u32[p]; r1 = r0 + 1; call f(r1)
    id = p->id; p->kind = 0; f(id);         r0 = u32[p]; u8[p + 8] = 0; call f(r0)

One with several uses is either a common subexpression, which the source wrote out each time, or a variable. The
evidence is the register that it was given, where the compiler keeps some for variables; and where the compiler has no
scheduler, how long it waits for its first use.
"""

from collections.abc import Sequence

from suiko.lift.ir.accesses import accesses_at, accesses_at_offset, constants_added_to, is_literal, loads_in, loads_of
from suiko.lift.ir.algebra import EXTENSIONS, SIGNED_ORDERS, by_constant, is_operation, is_test, narrowness, operands
from suiko.lift.ir.bitfields import masked_bits
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.loops import hoisted_steps
from suiko.lift.ir.sums import is_absolute, split
from suiko.lift.setting import Setting
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import (
    Address,
    Call,
    Const,
    Load,
    Op,
    Step,
    Value,
    Var,
    parts,
    rebuilt,
    step_parts,
)
from suiko.machine.lowering.operators import Operator

# With nothing else to go by: a field that is used more often than this, people put in a variable.
_MOST_REPEATED_LOADS = 3
_THUMB_BYTES = 2
# Between the load of an array's address and the element's, there is at most the index's own load and its scaling.
_NEAR_BYTES = 18
_FAR_STEPS = frozenset({0x7FFF, *range(0x8000, 0x40000, 0x8000)})


class Naming:
    def __init__(self, setting: Setting, flow: Dataflow) -> None:
        self._traits, self._flow = setting.traits, flow
        self._argument_registers = frozenset(setting.abi.arguments + setting.abi.float_arguments)
        self._saved_registers, self._rows = setting.abi.saved, setting.function.by_offset
        self._hoisted = hoisted_steps(flow.blocks, flow) if setting.traits.hoists_after_counter else set()

    def looks_unnamed(self, variable: Var, step: Step, reads: Sequence[Step]) -> bool:
        """For the one step that sets the variable, and all that read it."""
        if step in self._hoisted:
            return not (_is_member_address(step.value) and any(accesses_at_offset(read, variable) for read in reads))
        if self._is_loaded_twice(step) or is_literal(step.value):
            return True
        if self._traits.schedules and _is_on_the_way_to_far_members(step.value):
            return True
        if self._traits.spills_to_own_slots and variable.is_stack_slot and _is_extension(step.value):
            return False  # Only a variable has a narrow slot.
        if self._traits.adds_word_offsets_first and self._is_element_with_word(variable, step, reads):
            return False
        is_subscripted = self._is_subscripted(variable, step, reads) if self._traits.shares_element_addresses else None
        if is_subscripted is not None:
            return is_subscripted
        if self._traits.hoists_after_counter and _is_next_count(variable, step, reads):
            return True
        if len(reads) == 1:
            return self._is_passing(variable, step, reads[0])
        return self._is_common_subexpression(variable, step, reads)

    def _is_loaded_twice(self, step: Step) -> bool:
        """To use a signed narrow field in `int` arithmetic and again in narrow, GCC loads it in both ways at once."""
        load = step.value
        if not self._traits.shortens or type(load) is not Load or load.signed or load.size >= WORD:
            return False
        return any(
            other.signed and other.size == load.size and other.address == load.address
            for neighbour in self._flow.block_of(step).steps
            for other in loads_of(neighbour)
        )

    def _is_element_with_word(self, variable: Var, step: Step, reads: Sequence[Step]) -> bool:
        """The value is `a + i * 48`, and a word is reached at an offset from it. Only a pointer variable does that."""
        if not is_operation(step.value, Operator.ADD) or by_constant(step.value, Operator.ADD):
            return False
        if not any(type(self._flow.defined_as(term)) is Address for term in operands(step.value, Operator.ADD)):
            return False
        for load in (load for read in reads for load in step_parts(read) if type(load) is Load and load.size == WORD):
            if (member := by_constant(load.address, Operator.ADD)) and member.operand is variable:
                return True
        return False

    def _is_subscripted(self, variable: Var, step: Step, reads: Sequence[Step]) -> bool | None:
        """For `a[i].x` the array's address is loaded before the index is scaled, and for `p = &a[i]` after that.

        None if the value is no such element, or the address was in a register already.
        """
        terms = operands(step.value, Operator.ADD)
        is_reached_into = any(accesses_at(read, variable) or accesses_at_offset(read, variable) for read in reads)
        if not is_reached_into or len(terms) != 2 or type(terms[1]) is not Address:
            return None
        distances = [step.at - at for at in step.origin if self._loads_address_of(terms[1], at)]
        if not _is_product(self._flow.defined_as(terms[0])) or len(distances) != 1:
            return None
        if distances[0] > _THUMB_BYTES:
            return True if distances[0] <= _NEAR_BYTES and not terms[1].offset else None
        # An index that was scaled earlier says nothing.
        return False if step.at - 2 * _THUMB_BYTES in step.origin else None

    def _loads_address_of(self, array: Address, at: int) -> bool:
        row = self._rows.get(at)
        literal = self._rows.get(row.label) if row and row.label else None
        return bool(literal and literal.reference and literal.reference.symbol == array.symbol)

    # One use

    def _is_passing(self, variable: Var, step: Step, read: Step) -> bool:
        value = step.value
        if _is_member_address(value) and accesses_at_offset(read, variable):
            return False  # Nothing but a variable keeps a compiler from adding the two offsets.
        is_hoisted = not self._traits.hoists_after_counter or not self._is_before_a_statement(step)
        if is_hoisted and self._flow.repeats_without(step, read) and not loads_in(value):
            return True  # The compiler took it out of the loop, and will again.
        if _is_narrow_update(step, read):
            return True
        if self._traits.schedules:
            return not self._register_shows_name(variable, read)
        if self._traits.shortens and _is_compared_as_int(variable, value, [read]):
            return False
        return self._in_one_statement(step, read)

    def _is_before_a_statement(self, step: Step) -> bool:
        """The compiler puts what it takes out of a loop after all that the source has before it."""
        flow = self._flow
        later = flow.block_of(step).steps[flow.position_of(step) + 1 :]
        return any(
            other.has_effect or (type(other.target) is Var and not flow.definition(other.target)) for other in later
        )

    def _in_one_statement(self, step: Step, read: Step) -> bool:
        """Whether nothing comes between them but other operands of the read."""
        flow = self._flow
        if not flow.in_one_block(step, read):
            return False
        for other in flow.between(step, read):
            is_reassignment = type(other.target) is Var and not flow.definition(other.target)
            if (other.has_effect or is_reassignment) and flow.reads_of(other.target) != [read]:
                return False
            if self._is_shared_variable(other) and not _is_extension(read.value):
                return False
            if self._starts_a_later_statement(other, step, read):
                return False
        return True

    def _starts_a_later_statement(self, other: Step, step: Step, read: Step) -> bool:
        """`x = a >> 8; y = b >> 8; x += c; y += d;`: both wait in registers that calls preserve, and are updated."""
        reads = self._flow.reads_of(other.target)
        if type(other.value) is not Op or len(reads) != 1 or not self._flow.precedes(read, reads[0]):
            return False
        return all(
            type(first.target) is Var and type(then.target) is Var and then.target.register in self._saved_registers
            for first, then in ((step, read), (other, reads[0]))
        )

    def _is_shared_variable(self, step: Step) -> bool:
        """Whether the step sets a variable that has several uses, and so is a statement."""
        variable, reads = step.target, self._flow.reads_of(step.target)
        if type(variable) is not Var or len(reads) < 2 or step.value.has_effect or type(step.value) in (Var, Const):
            return False
        return step not in self._hoisted and not self._is_common_subexpression(variable, step, reads)

    def _register_shows_name(self, variable: Var, read: Step) -> bool:
        """Whether it is in a register that variables get, and the read gives no other reason for that."""
        register = variable.register
        if not self._traits.variable_registers:
            return False
        if type(read.target) is Var and read.target.register == register:
            return False  # It is on the way to the register's real value.
        if register in self._argument_registers:
            is_passed = type(read.value) is Call and variable in read.value.variables
            return not is_passed
        is_returned = read.value is variable and read.target is None and self._flow.block_of(read).kind == "return"
        return register in self._traits.variable_registers and not is_returned

    # Several uses

    def _is_common_subexpression(self, variable: Var, step: Step, reads: Sequence[Step]) -> bool:
        value, traits = step.value, self._traits
        if is_test(value):
            return False  # A compiler branches on a condition afresh each time.
        if traits.shortens and _is_compared_bit_field(variable, value, reads):
            return True
        if _is_member_address(value):
            return self._is_repeated_member(variable, reads)
        if traits.shares_element_addresses and is_operation(value, Operator.ADD) and not is_absolute(value):
            return self._is_repeated_element(variable, step, reads)
        if traits.variable_registers:
            is_named = any(self._register_shows_name(variable, read) for read in reads)
            if not is_named or _is_part_of_element_address(variable, value, reads):
                return True
        if type(value) is Load:
            return self._is_repeated_load(variable, step, reads)
        return _is_index_or_cast(value) and not self._makes_narrow_variable(value)

    def _makes_narrow_variable(self, value: Value) -> bool:
        """The value is an extension, and nothing else looks at the bits that it drops: `u8 id = ask();`."""
        if not self._traits.shortens or type(value) is not Op or value.operator not in EXTENSIONS:
            return False
        (wide,) = value.args
        return type(wide) is Var and not wide.is_parameter and self._is_only_extended(wide)

    def _is_only_extended(self, wide: Var) -> bool:
        definition = self._flow.definition(wide)
        return definition is not None and len(self._flow.reads_of(wide)) == 1 and not narrowness(definition.value)

    def _is_repeated_member(self, variable: Var, reads: Sequence[Step]) -> bool:
        """The value is `p + 200`. A compiler computes that by itself for a member that is out of a load's reach."""
        if any(accesses_at_offset(read, variable) for read in reads):
            return False  # Nothing but a variable keeps a compiler from adding the two offsets.
        if variable.home is not None or any(accesses_at(read, variable) for read in reads):
            return True
        # It does so too for an array in a struct, and then adds an index for each use.
        return self._traits.shares_element_addresses and all(_adds_index(read.value) for read in reads)

    def _is_repeated_element(self, variable: Var, step: Step, reads: Sequence[Step]) -> bool:
        """The value is `a + i * 48`. An element that is only reached into, from its first mention on, needs no name."""
        if _starts_inside_object(step.value) and any(accesses_at_offset(read, variable) for read in reads):
            return False  # As in `data = gTasks[i].data`. Nothing but a variable keeps the two offsets apart.
        if _is_sum_of_products(self._with_scales(step.value)):
            return True  # It is the offset of `a[i][j]`.
        others = [read for read in reads if not accesses_at(read, variable)]
        if not others or _is_part_of_element_address(variable, self._with_scales(step.value), reads):
            return True
        return all(accesses_at_offset(read, variable) for read in others) and not self._flow.waits(step, reads[0])

    def _with_scales(self, value: Value) -> Value:
        """With the products that its variables hold."""
        return rebuilt(value, lambda part: known if _is_product(known := self._flow.defined_as(part)) else part)

    def _is_repeated_load(self, variable: Var, step: Step, reads: Sequence[Step]) -> bool:
        if self._traits.schedules:
            # IDO loads nothing before a branch that only some of the paths from there need.
            is_needed_at_once = any(self._flow.in_one_block(step, read) for read in reads)
            is_early = bool(self._traits.variable_registers) and not is_needed_at_once
            is_plain = not any(is_operation(part, Operator.FTOI) for part in parts(step.value))
            return len(reads) <= _MOST_REPEATED_LOADS and is_plain and not is_early
        return not self._flow.waits(step, reads[0]) and not _is_compared_as_int(variable, step.value, reads)


def _is_member_address(value: Value) -> bool:
    """Or any other sum with a small constant: nothing tells them apart yet."""
    return by_constant(value, Operator.ADD) is not None and not is_absolute(value)


def _is_on_the_way_to_far_members(value: Value) -> bool:
    """An access on MIPS has 16 bits for its offset. The rest is added first."""
    added = by_constant(value, Operator.ADD)
    return added is not None and added.constant in _FAR_STEPS


def _is_product(value: Value) -> bool:
    return bool(by_constant(value, Operator.SHL) or by_constant(value, Operator.MUL))


def _is_sum_of_products(value: Value) -> bool:
    return all(map(_is_product, operands(value, Operator.ADD)))


def _starts_inside_object(element: Value) -> bool:
    return any(type(term) is Address and term.offset for term in operands(element, Operator.ADD))


def _adds_index(value: Value) -> bool:
    return is_operation(value, Operator.ADD) and not by_constant(value, Operator.ADD)


def _is_narrow_update(step: Step, read: Step) -> bool:
    """`x += y` on a narrow variable makes its sum in a variable's register, and extends that into x."""
    return _is_extension(read.value) and read.target in parts(step.value)


def _is_extension(value: Value) -> bool:
    return type(value) is Op and value.operator in EXTENSIONS


def _is_next_count(variable: Var, step: Step, reads: Sequence[Step]) -> bool:
    """GCC computes `i + 1` as early as it can, and leaves only the copy back to `i` at the end of the loop."""
    added = by_constant(step.value, Operator.ADD)
    if not added or type(added.operand) is not Var:
        return False
    updates = (read.value for read in reads if read.target is added.operand)
    return any(value is variable or (_is_extension(value) and value.variables == (variable,)) for value in updates)


def _is_compared_as_int(variable: Var, value: Value, reads: Sequence[Step]) -> bool:
    """An unsigned narrow value is only compared as signed once it has been put in an `int`."""
    narrow = narrowness(value)
    if narrow is None or narrow.is_signed:
        return False
    for read in reads:
        if type(read.value) is Op and read.value.operator in SIGNED_ORDERS:
            left, right = read.value.args
            if left is variable and type(right) is Const:
                return True
    return False


def _is_compared_bit_field(variable: Var, value: Value, reads: Sequence[Step]) -> bool:
    """`p->mode == 1 || p->mode == 2` masks the field once, and compares it where it lies."""
    bits = masked_bits(value)
    if bits is None or bits.shift == 0:
        return False
    tests = (by_constant(read.value, Operator.EQ) or by_constant(read.value, Operator.NE) for read in reads)
    return all(test and test.operand is variable for test in tests)


def _is_part_of_element_address(variable: Var, value: Value, reads: Sequence[Step]) -> bool:
    """In `p->array[i].member` the compiler shares `p + i * size`, and leaves the array's offset to each access.

    That shows in an offset which lies outside any one element.
    """
    if not is_operation(value, Operator.ADD):
        return False
    indices = split(value).indices
    if len(indices) != 1:
        return False
    ((_, scale),) = indices
    element = range(abs(scale))
    if len(element) <= 1:
        return False
    return any(offset not in element for read in reads for offset in constants_added_to(variable, read))


def _is_index_or_cast(value: Value) -> bool:
    """The compiler makes these for each `a[i]`, and for each use of a narrow variable."""
    if type(value) is not Op:
        return False
    if value.operator in EXTENSIONS:
        return type(value.args[0]) in (Var, Load)
    return value.operator in (Operator.MUL, Operator.SHL)
