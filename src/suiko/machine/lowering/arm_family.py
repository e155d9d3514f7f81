"""What ARM and Thumb share in lowering: literal pools, moves of several registers, and the compilers' helpers."""

from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row
from suiko.machine.isa.thumb import PC, REGISTERS, SP
from suiko.machine.lowering.abi import AAPCS, WORD
from suiko.machine.lowering.arm_flags import Flags
from suiko.machine.lowering.base import Lowering
from suiko.machine.lowering.helpers import HELPERS, Helper
from suiko.machine.lowering.operations import RESULT, Address, Load, Routine, Value, Var, const, op, pair, words_of
from suiko.machine.lowering.operators import Operator
from suiko.machine.references import named

# The lowest bit of an address of code says that the code is Thumb.
THUMB_BIT = 1
# Thumb on ARMv4 calls through a register by way of stubs such as `_call_via_r3`.
_CALL_STUB = "_call_via_"
_REGISTER_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
# These give the quotient in r0 and the remainder in r1.
_DIVISIONS = {"__aeabi_idivmod": (Operator.DIV, Operator.MOD), "__aeabi_uidivmod": (Operator.DIVU, Operator.MODU)}
_COUNT_MASK = 31
_DOUBLE = 8


def rotated(value: Value, count: Value) -> Value:
    """To the right, by a count that is not a constant."""
    right = op(Operator.AND, count, _COUNT_MASK)
    left = op(Operator.AND, op(Operator.NEG, right), _COUNT_MASK)
    return op(Operator.OR, op(Operator.SHR, value, right), op(Operator.SHL, value, left))


class ArmFamilyLowering(Lowering):
    abi = AAPCS

    def __init__(self, function: Function, project: ProjectSymbols) -> None:
        super().__init__(function, project)
        self.flags = Flags(self)

    def leaders(self) -> set[int]:
        found: set[int] = set()
        for row in self.function.rows:
            loads_literal = row.opcode and row.opcode.literal_size
            if row.label and not loads_literal:
                found.add(row.label & ~THUMB_BIT)
        return found.union(*self.function.cases.values())

    def routine(self) -> Routine:
        routine = super().routine()
        self.flags.resolve(routine.blocks)
        return routine

    def register(self, number: int) -> Var:
        return self.registers[REGISTERS[number]]

    def load_literal(self, row: Row, register: int) -> None:
        literal = self.rows.get(row.label) if row.label else None
        if literal is None:
            raise self.unsupported(row)
        is_number = literal.reference is None and literal.label is None
        self.emit(self.register(register), const(literal.bits) if is_number else self.address(literal))

    def move(self, number: int, place: Load, loads: bool) -> None:
        """Loads a register from a place, or stores it there."""
        if loads:
            self.emit(self.register(number), place)
        else:
            self.emit(place, self.register(number))

    def move_several(self, base: int, numbers: tuple[int, ...], loads: bool, first: int, step: int) -> None:
        """To or from consecutive words, the lowest at `first` from the base, which then moves by `step`."""
        pointer = self.register(base)
        if step < 0:
            # The stack pointer comes down first, so that nothing is ever stored below it.
            self.emit(pointer, op(Operator.ADD, pointer, step))
            first -= step
        overwrites_base = loads and base in numbers
        start = self.registers["base"] if overwrites_base else pointer
        if overwrites_base:
            self.emit(start, pointer)
        for index, number in enumerate(numbers):
            if number != PC or not loads:
                self.move(number, Load(op(Operator.ADD, start, first + WORD * index), WORD), loads)
        if step > 0 and not overwrites_base:
            self.emit(pointer, op(Operator.ADD, pointer, step), implicit=base != SP)

    def table_switch(self, index: Value, row: Row) -> None:
        """As if through a table of addresses, whatever the table really holds."""
        self.emit("index", index)
        offset = op(Operator.SHL, self.registers["index"], 2)
        self.emit("destination", Load(op(Operator.ADD, offset, self.address(row)), WORD))
        self.switch(self.registers["destination"], self.function.cases[row.offset])

    def call_or_helper(self, callee: Value) -> None:
        """A call of one of the compiler's helpers becomes the operation that it stands for."""
        name = self._name_of(callee)
        if name.startswith(_CALL_STUB):
            register = name.removeprefix(_CALL_STUB)
            self.call(self.registers[_REGISTER_ALIASES.get(register, register)])
        elif name in _DIVISIONS:
            self._divide(*_DIVISIONS[name])
        elif name in HELPERS:
            self._helper(HELPERS[name])
        else:
            self.call(callee)

    def _name_of(self, callee: Value) -> str:
        if type(callee) is not Address:
            return ""
        symbol, _ = named(self.function.file, callee.symbol, callee.offset)
        return symbol.name

    def _divide(self, quotient: Operator, remainder: Operator) -> None:
        dividend, divisor = self.register(0), self.register(1)
        self.emit(RESULT, op(quotient, dividend, divisor))
        self.emit("r1", op(remainder, dividend, divisor), implicit=True)
        self.emit("r0", self.registers[RESULT], implicit=True)

    def _helper(self, helper: Helper) -> None:
        free = (self.registers[name] for name in self.abi.arguments)
        arguments: list[Value] = []
        for size in helper.argument_sizes:
            arguments.append(pair(next(free), next(free)) if size == _DOUBLE else next(free))
        # An operation's size is that of its floats: for a conversion to a float, of the result.
        makes_float = helper.operator in (Operator.FCONVERT, Operator.ITOF)
        float_size = helper.result_size if makes_float else helper.argument_sizes[0]
        is_wide = helper.result_size == _DOUBLE
        self.emit(RESULT, op(helper.operator, *arguments, size=float_size), wide=is_wide)
        result = self.registers[RESULT]
        words = words_of(result) if is_wide else (result,)
        for name, word in zip(self.abi.results, words, strict=False):
            self.emit(name, word, implicit=True)
