"""ARM as neutral operations. Instructions that share a condition become the arms of a branch."""

import re
from dataclasses import replace

from suiko.machine.function import Row
from suiko.machine.isa import Flow
from suiko.machine.isa.thumb import CONDITIONS, LR, PC, SP
from suiko.machine.lowering.abi import AAPCS
from suiko.machine.lowering.arm_family import (
    ArmFamilyLowering,
    of_addition,
    of_result,
    of_shift,
    of_subtraction,
    rotated,
)
from suiko.machine.lowering.operations import NOTHING, Block, Const, Load, Value, const, op
from suiko.machine.lowering.operators import Operator

_ALWAYS = 14
_OPERATIONS = "and eor sub rsb add adc sbc rsc tst teq cmp cmn orr mov bic mvn".split()  # noqa: SIM905
_PLAIN = {
    "and": Operator.AND,
    "tst": Operator.AND,
    "eor": Operator.XOR,
    "teq": Operator.XOR,
    "orr": Operator.OR,
    "add": Operator.ADD,
    "sub": Operator.SUB,
}
_ONLY_FLAGS = ("tst", "teq", "cmp", "cmn")
_SHIFTS = (Operator.SHL, Operator.SHR, Operator.SAR)
_EXTENSIONS = {0x6A: Operator.SEXT8, 0x6B: Operator.SEXT16, 0x6E: Operator.ZEXT8, 0x6F: Operator.ZEXT16}
_NARROW_LOADS = {1: (2, False), 2: (1, True), 3: (2, True)}
_LINK_TO_NEXT, _BRANCH_TO_REGISTER, _COUNT_ZEROS, _NOP = 0x01A0E00F, 0x012FFF10, 0x016F0F10, 0x0320F000


def _condition(row: Row) -> int:
    return min(row.bits >> 28, _ALWAYS)


class ArmLowering(ArmFamilyLowering):
    # The frame pointer points at the saved link register.
    abi = replace(AAPCS, frame_pointer_offset=-4)

    def lower(self, row: Row) -> int | None:
        assert row.opcode
        condition, after = _condition(row), row.offset + 4
        if condition == _ALWAYS:
            return after if self._instruction(row) else None
        if row.opcode.flow is Flow.BRANCH and row.label is not None:
            self.finish("branch", self.flag(CONDITIONS[condition], row), row.label, after)
            return None
        then = self._run(row, condition)
        following = self.rows.get(then[-1].offset + 4)
        is_open = following and following.offset not in self._leaders and not self._ends_run(then[-1])
        otherwise = self._run(following, condition ^ 1) if following and is_open else []
        self.emit(None, self.flag(CONDITIONS[condition ^ 1], row))
        self.block.kind, end = "branch", (otherwise or then)[-1].offset + 4
        branch = self.block
        branch.successors = [self._arm(otherwise, end) if otherwise else self.block_at(end), self._arm(then, end)]
        return None

    def leaders(self) -> set[int]:
        """The paths meet again after a run of conditions."""
        pairs = zip(self.function.rows, self.function.rows[1:], strict=False)
        return super().leaders() | {
            row.offset for before, row in pairs if before.opcode and _condition(before) != _condition(row) == _ALWAYS
        }

    def _ends_run(self, row: Row) -> bool:
        """Whether it may change the flags, or leave."""
        assert row.opcode
        sets_flags = row.bits >> 26 & 3 == 0 and row.bits >> 20 & 1 and not row.opcode.mnemonic.startswith("ldr")
        writes_pc = "pc" in row.opcode.operands.partition("[")[0].removeprefix("lr, pc")
        return bool(sets_flags) or row.opcode.flow is not Flow.NEXT or row.opcode.mnemonic.startswith("bx") or writes_pc

    def _run(self, first: Row, condition: int) -> list[Row]:
        run: list[Row] = []
        row: Row | None = first
        while row and row.opcode and _condition(row) == condition and not (run and row.offset in self._leaders):
            run.append(row)
            row = None if self._ends_run(row) else self.rows.get(row.offset + 4)
        return run

    def _arm(self, rows: list[Row], end: int) -> Block:
        block = self.block = Block(rows[0].offset + 1)
        self.edges.append(block)
        for row in rows:
            self.at = row.offset
            if not self._instruction(row):
                return block
        self.finish("goto", None, end)
        return block

    def _instruction(self, row: Row) -> bool:
        """Whatever its condition. Says whether the next one follows."""
        assert row.opcode
        bits, group = row.bits & 0x0FFFFFFF, row.bits >> 25 & 7
        if row.offset in self.function.cases:
            self.table_switch(self.register(bits & 15), row)
        elif group == 5 or bits & ~0x2F == _BRANCH_TO_REGISTER or bits & ~15 == 0x01A0F000:
            return self._transfer(row, bits)
        elif row.bits >> 28 == 15:
            raise self.unsupported(row)
        elif row.opcode.literal_size and group == 2:
            self.load_literal(row, bits >> 12 & 15)
            return True
        elif group == 4 and not bits >> 22 & 1:
            return self._multiple(row, bits)
        elif group == 2 or (group == 3 and not bits & 16):
            offset = const(bits & 0xFFF) if group == 2 else self._shifted(row, bits)
            return self._access(row, bits, offset, 1 if bits >> 22 & 1 else 4, False, bool(bits >> 20 & 1))
        else:
            self._computation(row, bits, group)
            return True
        return False

    def _transfer(self, row: Row, bits: int) -> bool:
        is_direct, before = bits >> 25 == 5, self.rows.get(row.offset - 4)
        links = (bits >> 24 & 1 or row.bits >> 28 == 15) if is_direct else bits & ~15 == _BRANCH_TO_REGISTER | 0x20
        if links or (before and before.bits & 0x0FFFFFFF == _LINK_TO_NEXT):
            self.call_or_helper(self.address(row) if is_direct else self.register(bits & 15))
            return True
        if is_direct and row.label is not None:
            self.finish("goto", None, row.label)
            return False
        if is_direct:
            self.call_or_helper(self.address(row))
        elif bits & 15 != LR:
            self.call(self.register(bits & 15))
        self.finish("return", NOTHING)
        return False

    def _read(self, row: Row, number: int) -> Value:
        if number & 15 == PC:
            raise self.unsupported(row)
        return self.register(number & 15)

    def _shifted(self, row: Row, bits: int) -> Value:
        value, kind = self._read(row, bits), bits >> 5 & 3
        if bits & 16:
            amount = self._read(row, bits >> 8)
            return rotated(value, amount) if kind == 3 else op(_SHIFTS[kind], value, amount)
        if count := bits >> 7 & 31:
            return (
                op(Operator.OR, op(Operator.SHR, value, count), op(Operator.SHL, value, 32 - count))
                if kind == 3
                else op(_SHIFTS[kind], value, count)
            )
        if kind == 3:
            raise self.unsupported(row)
        return (value, const(0), op(Operator.SAR, value, 31))[kind]

    def _computation(self, row: Row, bits: int, group: int) -> None:
        if group == 3 and bits & 0x3F0 == 0x70 and bits >> 20 in _EXTENSIONS:
            turned = (
                op(Operator.SHR, self._read(row, bits), 8 * (bits >> 10 & 1))
                if bits >> 10 & 1
                else self._read(row, bits)
            )
            if bits >> 11 & 1:
                raise self.unsupported(row)
            value = op(_EXTENSIONS[bits >> 20], turned)
            self.emit(
                self.register(bits >> 12 & 15),
                value if bits >> 16 & 15 == PC else op(Operator.ADD, self._read(row, bits >> 16), value),
            )
        elif group == 0 and bits & 0xF0 == 0x90 and bits >> 24 == 0:
            self._product(row, bits)
        elif group == 0 and bits & 0x90 == 0x90 and (kind := bits >> 5 & 3):
            offset = const(bits >> 4 & 0xF0 | bits & 15) if bits >> 22 & 1 else self._read(row, bits)
            if bits >> 20 & 1 or kind == 1:
                self._access(row, bits, offset, *_NARROW_LOADS[kind], bool(bits >> 20 & 1))
            else:
                self._access(row, bits, offset, 8, False, kind == 2)
        elif bits & 0x0F900090 == 0x01000080 and bits >> 21 & 3 in (0, 3):
            self._product_of_halves(row, bits)
        elif group < 2 and (bits >> 23 & 3 != 2 or bits >> 20 & 1) and (group or bits & 0x90 != 0x90):
            self._arithmetic(row, bits)
        elif bits & 0x0FFF0FF0 == _COUNT_ZEROS and self._keeps_top_bit(row):
            self.emit(self.register(bits >> 12 & 15), op(Operator.SHL, op(Operator.EQ, self._read(row, bits), 0), 5))
        elif bits != _NOP:
            raise self.unsupported(row)

    def _keeps_top_bit(self, row: Row) -> bool:
        """A count of leading zeros that is next shifted right by five is `== 0`."""
        assert row.opcode
        name = row.opcode.operands.partition(",")[0]
        later = (
            f"{r.opcode.mnemonic} {r.opcode.operands}" for r in self.function.rows if r.opcode and r.offset > row.offset
        )
        use = next((text for text in later if re.search(rf"\b{name}\b", text)), "")
        return re.fullmatch(rf"lsr {name}, {name}, #5|.* {name}, lsr #5", use) is not None

    def _arithmetic(self, row: Row, bits: int) -> None:
        name, result, turn = _OPERATIONS[bits >> 21 & 15], bits >> 12 & 15, bits >> 7 & 30
        following = self.rows.get(row.offset + 4)
        is_table = (
            name == "add" and bits >> 16 & 15 == PC and any(row.offset + n in self.function.cases for n in (4, 8))
        )
        if bits == _LINK_TO_NEXT or (is_table and following):
            return
        if result == PC and name not in _ONLY_FLAGS:
            raise self.unsupported(row)
        right = const((bits & 255) >> turn | (bits & 255) << 32 - turn) if bits >> 25 else self._shifted(row, bits)
        left = const(0) if name in ("mov", "mvn") else self._read(row, bits >> 16)
        if name in ("rsb", "rsc"):
            name, left, right = {"rsb": "sub", "rsc": "sbc"}[name], right, left
        value = self._value(row, name, left, right)
        sets_flags = bits >> 20 & 1
        if sets_flags and name in ("sub", "cmp", "cmn"):
            self.set_flags(of_subtraction(left, op(Operator.NEG, right) if name == "cmn" else right))
        elif sets_flags and name == "add":
            self.set_flags(of_addition(left, right))
        elif sets_flags and name in ("adc", "sbc"):
            raise self.unsupported(row)
        elif sets_flags:
            self.set_flags(of_shift(right))
        if name not in _ONLY_FLAGS:
            self.emit(self.register(result), value)
        if sets_flags and name not in ("sub", "cmp", "cmn", "add"):
            self.set_flags(of_result(value if name in _ONLY_FLAGS else self.register(result)))

    def _value(self, row: Row, name: str, left: Value, right: Value) -> Value:
        inverse = const(~right.value) if type(right) is Const else op(Operator.NOT, right)
        if name in ("adc", "sbc"):
            kind, carry = (Operator.ADD, "hs") if name == "adc" else (Operator.SUB, "lo")
            return op(kind, op(kind, left, right), self.flag(carry, row))
        if name in _PLAIN:
            return op(_PLAIN[name], left, right)
        return {"mvn": inverse, "bic": op(Operator.AND, left, inverse)}.get(name, right)

    def _product(self, row: Row, bits: int) -> None:
        high, low = self.register(bits >> 16 & 15), self.register(bits >> 12 & 15)
        factors, adds = (self._read(row, bits), self._read(row, bits >> 8)), bits >> 21 & 1
        if bits >> 22 == 0:
            self.emit(high, op(Operator.ADD, op(Operator.MUL, *factors), low) if adds else op(Operator.MUL, *factors))
        elif bits >> 23:
            lower, upper = self.registers["lo"], self.registers["hi"]
            self.emit(lower, op(Operator.MUL, *factors))
            self.emit(upper, op(Operator.MULHI if bits >> 22 & 1 else Operator.MULHIU, *factors))
            if adds:
                self.emit(lower, op(Operator.ADD, lower, low))
                self.emit(upper, op(Operator.ADD, op(Operator.ADD, upper, high), op(Operator.LTU, lower, low)))
            self.emit(low, lower, implicit=True)
            self.emit(high, upper, implicit=True)
        if bits >> 22 == 1 or (bits >> 23 and bits >> 20 & 1):
            raise self.unsupported(row)
        if bits >> 20 & 1:
            self.set_flags(of_result(high))

    def _product_of_halves(self, row: Row, bits: int) -> None:
        halves = ((self._read(row, bits), bits >> 5 & 1), (self._read(row, bits >> 8), bits >> 6 & 1))
        product = op(
            Operator.MUL,
            *(op(Operator.SAR, value, 16) if is_top else op(Operator.SEXT16, value) for value, is_top in halves),
        )
        self.emit(
            self.register(bits >> 16 & 15),
            product if bits >> 21 & 3 else op(Operator.ADD, product, self._read(row, bits >> 12)),
        )

    def _access(self, row: Row, bits: int, offset: Value, size: int, is_signed: bool, loads: bool) -> bool:
        number, base_number = bits >> 12 & 15, bits >> 16 & 15
        self._read(row, base_number)
        base, is_before = self.register(base_number), bits >> 24 & 1
        if not bits >> 23 & 1:
            offset = const(-offset.value) if type(offset) is Const else op(Operator.NEG, offset)
        address, updates = op(Operator.ADD, base, offset), not is_before or bits >> 21 & 1
        if number == PC and not (loads and base_number == SP):
            raise self.unsupported(row)
        if updates and is_before:
            self.emit(base, address)
        elif updates or size == 8:
            self.emit("base", address)
        start = base if updates else self.registers["base"] if size == 8 else address
        for word in range(-(-size // 4)) if number != PC else ():
            place = Load(op(Operator.ADD, start, 4 * word) if word or updates else start, min(size, 4), is_signed)
            self.emit(*((self.register(number + word), place) if loads else (place, self.register(number + word))))
        if updates and not is_before:
            self.emit(base, self.registers["base"])
        if number == PC:
            self.finish("return", NOTHING)
        return number != PC

    def _multiple(self, row: Row, bits: int) -> bool:
        numbers = tuple(number for number in range(16) if bits >> number & 1)
        base, loads, ascends, is_before = bits >> 16 & 15, bool(bits >> 20 & 1), bits >> 23 & 1, bits >> 24 & 1
        if base == PC or (PC in numbers and not loads):
            raise self.unsupported(row)
        size = 4 * len(numbers)
        first = 4 * is_before if ascends else 4 * (not is_before) - size
        self.move_several(base, numbers, loads, first, (size if ascends else -size) * (bits >> 21 & 1))
        if PC in numbers:
            self.finish("return", NOTHING)
        return PC not in numbers
