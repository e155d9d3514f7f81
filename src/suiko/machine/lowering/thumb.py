"""Thumb as the IR. The disassembler has given each instruction's registers and immediate as `values`.

ldrh r1, [r0, #10]        r1 = u16[r0 + 10]
cmp  r1, #3               hi = r1 > 3, unsigned
bhi  .L                   flag = hi;  if flag goto .L
"""

from suiko.machine.function import Row
from suiko.machine.isa import Flow
from suiko.machine.isa.thumb import LR, PC, SP
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.arm_family import THUMB_BIT, ArmFamilyLowering, rotated
from suiko.machine.lowering.arm_flags import CARRY_CLEAR, CARRY_SET, of_addition, of_result, of_shift, of_subtraction
from suiko.machine.lowering.fields import Instruction
from suiko.machine.lowering.operations import NOTHING, ZERO, Load, Value, const, op
from suiko.machine.lowering.operators import Operator

_SHIFTS = {"lsls": Operator.SHL, "lsrs": Operator.SHR, "asrs": Operator.SAR}
_BINARY = {
    **dict.fromkeys(("add", "adds"), Operator.ADD),
    **dict.fromkeys(("sub", "subs"), Operator.SUB),
    **dict.fromkeys(("ands", "tst"), Operator.AND),
    "muls": Operator.MUL,
    "orrs": Operator.OR,
    "eors": Operator.XOR,
    **_SHIFTS,
}
_UNARY = {
    "negs": Operator.NEG,
    "mvns": Operator.NOT,
    "sxtb": Operator.SEXT8,
    "sxth": Operator.SEXT16,
    "uxtb": Operator.ZEXT8,
    "uxth": Operator.ZEXT16,
}
# By what follows `ldr` or `str`: the size, and whether it is signed.
_ACCESSES = {"": (4, False), "h": (2, False), "b": (1, False), "sh": (2, True), "sb": (1, True)}
# Clang's compact `switch` is `add r0, pc`, a load, a shift, and the jump.
_TABLE_ADDRESS_TO_JUMP = 6
_TABLE_LOAD_TO_JUMP = 4


class _Thumb(Instruction):
    __slots__ = ()

    @property
    def values(self) -> tuple[int, ...]:
        return self.opcode.values

    @property
    def has_immediate(self) -> bool:
        """If so, it is the last of the values."""
        return "#" in self.opcode.operands

    @property
    def registers(self) -> tuple[int, ...]:
        return self.values[:-1] if self.has_immediate else self.values


class ThumbLowering(ArmFamilyLowering):
    def lower(self, row: Row) -> int | None:
        instruction = _Thumb(row)
        if row.offset in self.function.cases:
            self._compact_switch(instruction)
            return None
        if instruction.opcode.flow is not Flow.NEXT:
            return self._transfer(instruction)
        adds_pc = instruction.name == "add" and instruction.values[1:] == (PC,)
        if adds_pc and row.offset + _TABLE_ADDRESS_TO_JUMP in self.function.cases:
            return row.offset + _TABLE_ADDRESS_TO_JUMP
        if instruction.opcode.literal_size:
            self.load_literal(row, instruction.values[0])
        elif instruction.name in ("push", "pop", "ldmia", "stmia"):
            self._multiple(instruction)
        elif instruction.name.startswith(("ldr", "str")):
            self._access(instruction)
        else:
            self._arithmetic(instruction)
        return row.offset + row.size

    # Data

    def _last_operand(self, instruction: _Thumb) -> Value:
        last = instruction.values[-1]
        return const(last) if instruction.has_immediate else self.register(last)

    def _access(self, instruction: _Thumb) -> None:
        number, base, *_ = instruction.values
        address = op(Operator.ADD, self.register(base), self._last_operand(instruction))
        kind, suffix = instruction.name[:3], instruction.name[3:]
        self.move(number, Load(address, *_ACCESSES[suffix]), loads=kind == "ldr")

    def _multiple(self, instruction: _Thumb) -> None:
        base, numbers = instruction.values[0], instruction.values[1:]
        size = WORD * len(numbers)
        if instruction.name == "push":
            self.move_several(SP, numbers, loads=False, first=-size, step=-size)
        else:
            self.move_several(base, numbers, loads=instruction.name != "stmia", first=0, step=size)

    def _arithmetic(self, instruction: _Thumb) -> None:
        if len(instruction.values) < 2 or PC in instruction.registers:
            raise self.unsupported(instruction.row)
        name, result = instruction.name, self.register(instruction.values[0])
        # With only two operands, the first is also the result.
        left, right = self.register(instruction.values[-2]), self._last_operand(instruction)
        if name in ("cmp", "cmn"):
            self.flags.update(of_subtraction(left, right if name == "cmp" else op(Operator.NEG, right)))
            return
        value = self._value(instruction, left, right)
        if name == "tst":
            self.flags.update(of_result(value))
            return
        # Flags that depend on the operands are set before the result overwrites one.
        if name in ("subs", "negs"):
            self.flags.update(of_subtraction(left if name == "subs" else ZERO, right))
        elif name == "adds":
            self.flags.update(of_addition(left, right))
        elif name in _SHIFTS:
            self.flags.update(of_shift(value))
        self.emit(result, value)
        # The rest read the register, so that one written only for them is not taken for an argument.
        if name.endswith("s") and name not in ("subs", "negs", "adds"):
            self.flags.update(of_result(result))

    def _value(self, instruction: _Thumb, left: Value, right: Value) -> Value:
        name = instruction.name
        if name in ("mov", "movs"):
            return right
        if name in _BINARY:
            return op(_BINARY[name], left, right)
        if name in _UNARY:
            return op(_UNARY[name], right)
        if name == "bics":
            return op(Operator.AND, left, op(Operator.NOT, right))
        if name == "rors":
            return rotated(left, right)
        if name == "adcs":
            return op(Operator.ADD, op(Operator.ADD, left, right), self.flags.read(CARRY_SET, instruction.row))
        if name == "sbcs":
            return op(Operator.SUB, op(Operator.SUB, left, right), self.flags.read(CARRY_CLEAR, instruction.row))
        raise self.unsupported(instruction.row)

    # Control flow

    def _transfer(self, instruction: _Thumb) -> int | None:
        row, flow = instruction.row, instruction.opcode.flow
        after = row.offset + row.size
        if flow is Flow.BRANCH and row.label is not None:
            self.finish("branch", self.flags.read(instruction.name.removeprefix("b"), row), row.label, after)
        elif row.label or (flow is Flow.JUMP and row.label == 0):
            # A long function jumps with `bl`. Only to its very start is that a call.
            self.finish("goto", None, row.label)
        elif flow is Flow.CALL:
            self.call_or_helper(self.register(instruction.values[0]) if instruction.values else self.address(row))
            return after
        elif flow is Flow.JUMP:
            self.call_or_helper(self.address(row))
            self.finish("return", NOTHING)
        elif flow is Flow.COMPUTED and instruction.name == "mov":
            self.switch(self.register(instruction.values[1]), self._table_before(row))
        elif flow is Flow.RETURN:
            self._leave(instruction)
        else:
            raise self.unsupported(row)
        return None

    def _leave(self, instruction: _Thumb) -> None:
        """`pop {pc}`, `bx lr`, `bx` to a return address that was just popped, or a tail call."""
        number = instruction.values[-1]
        if instruction.name == "pop":
            self._multiple(instruction)
        elif number != LR and self._was_popped(number):
            # The return address goes in the first register that holds no result.
            self.returns_value = number != 0
        elif number != LR:
            self.call(self.register(number))
        self.finish("return", NOTHING)

    def _was_popped(self, number: int) -> bool:
        for step in reversed(self.block.steps):
            if step.target is self.register(number):
                return Instruction(self.rows[step.at]).name == "pop"
        return False

    def _compact_switch(self, instruction: _Thumb) -> None:
        """The selector is in r0 for GCC's helper. Clang adds the pc to it, after doubling it for halfwords."""
        row = instruction.row
        if instruction.opcode.flow is Flow.CALL:
            self.table_switch(self.register(0), row)
            return
        index: Value = self.register(instruction.values[1])
        load = self.rows.get(row.offset - _TABLE_LOAD_TO_JUMP)
        if load and load.opcode and load.opcode.mnemonic == "ldrh":
            index = op(Operator.SHR, index, 1)
        self.table_switch(index, row)

    def _table_before(self, jump: Row) -> list[int]:
        """The offsets in the last jump table whose address is loaded before the jump."""
        for row in reversed(self.function.rows):
            if row.offset >= jump.offset or not row.opcode or not row.opcode.literal_size:
                continue
            literal = self.rows.get(row.label) if row.label else None
            if literal and literal.reference and (cases := self.table(literal.reference)):
                return [case & ~THUMB_BIT for case in cases]
            if literal and literal.label:
                return self._table_in_code(literal.label)
        return []

    def _table_in_code(self, offset: int) -> list[int]:
        cases = []
        while (entry := self.rows.get(offset)) and not entry.opcode and entry.label:
            cases.append(entry.label & ~THUMB_BIT)
            offset += WORD
        return cases
