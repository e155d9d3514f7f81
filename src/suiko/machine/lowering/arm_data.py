"""ARM's arithmetic, loads and stores as the IR.

add r0, r1, r2, lsl #2        r0 = r1 + (r2 << 2)
ldr r3, [r0], #4              base = r0 + 4;  r3 = u32[r0 + 0];  r0 = base
"""

import re

from suiko.machine.isa.thumb import PC, SP
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.arm_encoding import ArmInstruction
from suiko.machine.lowering.arm_family import ArmFamilyLowering, rotated
from suiko.machine.lowering.arm_flags import CARRY_CLEAR, CARRY_SET, of_addition, of_result, of_shift, of_subtraction
from suiko.machine.lowering.operations import ZERO, Const, Load, Value, Var, const, op
from suiko.machine.lowering.operators import Operator

_BINARY = {
    **dict.fromkeys(("and", "tst"), Operator.AND),
    **dict.fromkeys(("eor", "teq"), Operator.XOR),
    "orr": Operator.OR,
    "add": Operator.ADD,
    "sub": Operator.SUB,
}
# Each does what another does, with its operands swapped.
_REVERSED = {"rsb": "sub", "rsc": "sbc"}
_ONLY_FLAGS = ("tst", "teq", "cmp", "cmn")
# The kinds of shift.
_LSL, _LSR, _ASR, _ROR = range(4)
_SHIFTS = {_LSL: Operator.SHL, _LSR: Operator.SHR, _ASR: Operator.SAR}
_EXTENSIONS = {0x6A: Operator.SEXT8, 0x6B: Operator.SEXT16, 0x6E: Operator.ZEXT8, 0x6F: Operator.ZEXT16}
# The kinds of extra access. Where the bit for loading is clear, the two signed ones are `ldrd` and `strd` instead.
_HALFWORD, _SIGNED_BYTE, _SIGNED_HALFWORD = 1, 2, 3
# The size, and whether it is signed.
_NARROW_ACCESSES = {_HALFWORD: (2, False), _SIGNED_BYTE: (1, True), _SIGNED_HALFWORD: (2, True)}
_WORD_BITS = 32
# Only a zero has 32 leading zeros, and only 32 has this bit.
_ALL_ZEROS_BIT = 5


class DataLowering(ArmFamilyLowering):
    def lower_data(self, instruction: ArmInstruction) -> bool:
        """Says whether it returns from the function, by loading the pc."""
        if instruction.is_access_by_immediate and instruction.opcode.literal_size:
            self.load_literal(instruction.row, instruction.rd)
            return False
        if instruction.is_multiple:
            self._multiple(instruction)
            return PC in instruction.listed_registers
        if instruction.is_access_by_immediate or instruction.is_access_by_register:
            self._word_or_byte_access(instruction)
            return instruction.rd == PC
        if instruction.is_extra_access:
            self._extra_access(instruction)
            return instruction.rd == PC
        self._compute(instruction)
        return False

    def _compute(self, instruction: ArmInstruction) -> None:
        if instruction.is_arithmetic:
            self._arithmetic(instruction)
        elif instruction.is_extension:
            self._extend(instruction)
        elif instruction.is_product and instruction.is_long:
            self._long_product(instruction)
        elif instruction.is_product:
            self._product(instruction)
        elif instruction.is_product_of_halves or instruction.is_sum_with_product_of_halves:
            self._product_of_halves(instruction)
        elif instruction.is_clz and self._keeps_only_top_bit(instruction):
            is_zero = op(Operator.EQ, self._read(instruction, instruction.rm), 0)
            self.emit(self.register(instruction.rd), op(Operator.SHL, is_zero, _ALL_ZEROS_BIT))
        elif not instruction.is_nop:
            raise self.unsupported(instruction.row)

    # Operands

    def _read(self, instruction: ArmInstruction, number: int) -> Var:
        if number == PC:
            raise self.unsupported(instruction.row)
        return self.register(number)

    def _shifted(self, instruction: ArmInstruction) -> Value:
        value, kind = self._read(instruction, instruction.rm), instruction.shift_kind
        if instruction.shifts_by_register:
            amount = self._read(instruction, instruction.rs)
            return rotated(value, amount) if kind == _ROR else op(_SHIFTS[kind], value, amount)
        count = instruction.shift_count
        if count and kind == _ROR:
            return op(Operator.OR, op(Operator.SHR, value, count), op(Operator.SHL, value, _WORD_BITS - count))
        if count:
            return op(_SHIFTS[kind], value, count)
        # A count of zero means 32 in a right shift. In a rotation, it means to rotate through the carry.
        if kind == _LSL:
            return value
        if kind == _LSR:
            return ZERO
        if kind == _ASR:
            return op(Operator.SAR, value, _WORD_BITS - 1)
        raise self.unsupported(instruction.row)

    # Arithmetic

    def _arithmetic(self, instruction: ArmInstruction) -> None:
        name = instruction.operation
        if instruction.rd == PC and name not in _ONLY_FLAGS:
            raise self.unsupported(instruction.row)
        right = const(instruction.immediate) if instruction.has_immediate else self._shifted(instruction)
        left: Value = ZERO if name in ("mov", "mvn") else self._read(instruction, instruction.rn)
        if name in _REVERSED:
            name, left, right = _REVERSED[name], right, left
        value = self._value(instruction, name, left, right)
        if instruction.sets_flags:
            self._set_flags_of_operands(instruction, name, left, right)
        if name not in _ONLY_FLAGS:
            self.emit(self.register(instruction.rd), value)
            value = self.register(instruction.rd)
        if instruction.sets_flags and name not in ("add", "sub", "cmp", "cmn"):
            self.flags.update(of_result(value))

    def _value(self, instruction: ArmInstruction, name: str, left: Value, right: Value) -> Value:
        if name in _BINARY:
            return op(_BINARY[name], left, right)
        if name == "adc":
            return op(Operator.ADD, op(Operator.ADD, left, right), self.flags.read(CARRY_SET, instruction.row))
        if name == "sbc":
            return op(Operator.SUB, op(Operator.SUB, left, right), self.flags.read(CARRY_CLEAR, instruction.row))
        if name == "mvn":
            return _inverted(right)
        if name == "bic":
            return op(Operator.AND, left, _inverted(right))
        return right

    def _set_flags_of_operands(self, instruction: ArmInstruction, name: str, left: Value, right: Value) -> None:
        """Before the result overwrites one of them."""
        if name in ("sub", "cmp"):
            self.flags.update(of_subtraction(left, right))
        elif name == "cmn":
            self.flags.update(of_subtraction(left, op(Operator.NEG, right)))
        elif name == "add":
            self.flags.update(of_addition(left, right))
        elif name in ("adc", "sbc"):
            raise self.unsupported(instruction.row)
        else:
            self.flags.update(of_shift(right))

    def _extend(self, instruction: ArmInstruction) -> None:
        """`sxtb` and its like, which may first rotate, and afterwards add rn."""
        value: Value = self._read(instruction, instruction.rm)
        if instruction.bytes_rotated > 1:
            raise self.unsupported(instruction.row)
        if instruction.bytes_rotated:
            value = op(Operator.SHR, value, 8)
        value = op(_EXTENSIONS[instruction.extension_kind], value)
        if instruction.rn != PC:
            value = op(Operator.ADD, self.register(instruction.rn), value)
        self.emit(self.register(instruction.rd), value)

    def _keeps_only_top_bit(self, count: ArmInstruction) -> bool:
        """A count of leading zeros that is next shifted right by five is `== 0`."""
        name = count.opcode.operands.partition(",")[0]
        for row in self.function.rows:
            if row.offset <= count.row.offset or not row.opcode:
                continue
            text = f"{row.opcode.mnemonic} {row.opcode.operands}"
            if re.search(rf"\b{name}\b", text):
                return re.fullmatch(rf"lsr {name}, {name}, #5|.* {name}, lsr #5", text) is not None
        return False

    # Products

    def _factors(self, instruction: ArmInstruction) -> tuple[Value, Value]:
        return self._read(instruction, instruction.rm), self._read(instruction, instruction.rs)

    def _product(self, instruction: ArmInstruction) -> None:
        if instruction.is_signed_product:
            raise self.unsupported(instruction.row)  # Without `is_long`, that bit means `umaal` or `mls`.
        result, value = self.register(instruction.rn), op(Operator.MUL, *self._factors(instruction))
        if instruction.accumulates:
            value = op(Operator.ADD, value, self.register(instruction.rd))
        self.emit(result, value)
        if instruction.sets_flags:
            self.flags.update(of_result(result))

    def _long_product(self, instruction: ArmInstruction) -> None:
        """It is made in `lo` and `hi`, since its registers may also be the factors."""
        if instruction.sets_flags:
            raise self.unsupported(instruction.row)
        factors = self._factors(instruction)
        upper, lower = self.register(instruction.rn), self.register(instruction.rd)
        hi, lo = self.registers["hi"], self.registers["lo"]
        self.emit(lo, op(Operator.MUL, *factors))
        self.emit(hi, op(Operator.MULHI if instruction.is_signed_product else Operator.MULHIU, *factors))
        if instruction.accumulates:
            self.emit(lo, op(Operator.ADD, lo, lower))
            carry = op(Operator.LTU, lo, lower)
            self.emit(hi, op(Operator.ADD, op(Operator.ADD, hi, upper), carry))
        self.emit(lower, lo, implicit=True)
        self.emit(upper, hi, implicit=True)

    def _product_of_halves(self, instruction: ArmInstruction) -> None:
        first, second = self._factors(instruction)
        value = op(Operator.MUL, _half(first, instruction.takes_top_of_rm), _half(second, instruction.takes_top_of_rs))
        if instruction.is_sum_with_product_of_halves:
            value = op(Operator.ADD, value, self._read(instruction, instruction.rd))
        self.emit(self.register(instruction.rn), value)

    # Loads and stores

    def _word_or_byte_access(self, instruction: ArmInstruction) -> None:
        offset = const(instruction.offset) if instruction.is_access_by_immediate else self._shifted(instruction)
        self._access(instruction, offset, 1 if instruction.is_byte else WORD, False, instruction.loads)

    def _extra_access(self, instruction: ArmInstruction) -> None:
        kind = instruction.extra_kind
        offset: Value = const(instruction.split_offset)
        if not instruction.has_split_offset:
            offset = self._read(instruction, instruction.rm)
        if instruction.loads or kind == _HALFWORD:
            self._access(instruction, offset, *_NARROW_ACCESSES[kind], instruction.loads)
        else:
            self._access(instruction, offset, 2 * WORD, False, loads=kind == _SIGNED_BYTE)

    def _access(self, instruction: ArmInstruction, offset: Value, size: int, is_signed: bool, loads: bool) -> None:
        base, number = self._read(instruction, instruction.rn), instruction.rd
        if number == PC and not (loads and instruction.rn == SP):
            raise self.unsupported(instruction.row)
        indexed = op(Operator.ADD, base, offset if instruction.ascends else _negated(offset))
        # The load may overwrite what the sum reads, so a sum that is needed afterwards is kept here.
        kept = self.registers["base"]
        start: Value = base
        if not instruction.is_pre_indexed:
            self.emit(kept, indexed)
        elif instruction.writes_back:
            self.emit(base, indexed)
        elif size > WORD:
            self.emit(kept, indexed)
            start = kept
        else:
            start = indexed
        if number != PC:
            address = op(Operator.ADD, base, 0) if start is base else start
            self.move(number, Load(address, min(size, WORD), is_signed), loads)
            if size > WORD:
                self.move(number + 1, Load(op(Operator.ADD, start, WORD), WORD), loads)
        if not instruction.is_pre_indexed:
            self.emit(base, kept)

    def _multiple(self, instruction: ArmInstruction) -> None:
        numbers = instruction.listed_registers
        if instruction.rn == PC or (PC in numbers and not instruction.loads):
            raise self.unsupported(instruction.row)
        size = WORD * len(numbers)
        if instruction.ascends:
            first, step = (WORD if instruction.is_pre_indexed else 0), size
        else:
            first, step = (-size if instruction.is_pre_indexed else WORD - size), -size
        self.move_several(instruction.rn, numbers, instruction.loads, first, step if instruction.writes_back else 0)


def _inverted(value: Value) -> Value:
    return const(~value.value) if type(value) is Const else op(Operator.NOT, value)


def _negated(value: Value) -> Value:
    return const(-value.value) if type(value) is Const else op(Operator.NEG, value)


def _half(value: Value, is_top: bool) -> Value:
    return op(Operator.SAR, value, _WORD_BITS // 2) if is_top else op(Operator.SEXT16, value)
