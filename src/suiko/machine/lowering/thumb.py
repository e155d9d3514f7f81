"""Thumb as neutral operations."""

from suiko.machine.function import Row
from suiko.machine.isa import Flow
from suiko.machine.isa.thumb import LR, PC, SP
from suiko.machine.lowering.arm_family import (
    ArmFamilyLowering,
    of_addition,
    of_result,
    of_shift,
    of_subtraction,
    rotated,
)
from suiko.machine.lowering.operations import NOTHING, Load, Value, const, op
from suiko.machine.lowering.operators import Operator

_BINARY = {
    "adds": Operator.ADD,
    "add": Operator.ADD,
    "subs": Operator.SUB,
    "sub": Operator.SUB,
    "muls": Operator.MUL,
    "ands": Operator.AND,
    "orrs": Operator.OR,
    "eors": Operator.XOR,
    "lsls": Operator.SHL,
    "lsrs": Operator.SHR,
    "asrs": Operator.SAR,
}
_UNARY = {
    "mvns": Operator.NOT,
    "sxtb": Operator.SEXT8,
    "sxth": Operator.SEXT16,
    "uxtb": Operator.ZEXT8,
    "uxth": Operator.ZEXT16,
}
_SIZES = {"": (4, False), "h": (2, False), "b": (1, False), "sh": (2, True), "sb": (1, True)}


class ThumbLowering(ArmFamilyLowering):
    def lower(self, row: Row) -> int | None:
        assert row.opcode
        mnemonic, values, after = row.opcode.mnemonic, row.opcode.values, row.offset + row.size
        if row.offset in self.function.cases:
            self._compact_switch(row)
            return None
        if row.opcode.flow is not Flow.NEXT:
            return self._transfer(row, after)
        if (mnemonic, values[1:]) == ("add", (PC,)) and row.offset + 6 in self.function.cases:
            return row.offset + 6
        if row.opcode.literal_size:
            self.load_literal(row, values[0])
        elif mnemonic in ("push", "pop", "ldmia", "stmia"):
            self._multiple(mnemonic, values[0], values[1:])
        elif mnemonic.startswith(("ldr", "str")):
            address = op(Operator.ADD, self.register(values[1]), self._last_operand(row))
            place, register = Load(address, *_SIZES[mnemonic[3:]]), self.register(values[0])
            self.emit(*((register, place) if mnemonic[0] == "l" else (place, register)))
        elif values and PC not in values[: len(values) - ("#" in row.opcode.operands)]:
            self._arithmetic(row, mnemonic, values)
        else:
            raise self.unsupported(row)
        return after

    def _last_operand(self, row: Row) -> Value:
        assert row.opcode
        return const(row.opcode.values[-1]) if "#" in row.opcode.operands else self.register(row.opcode.values[-1])

    def _arithmetic(self, row: Row, mnemonic: str, values: tuple[int, ...]) -> None:
        if len(values) < 2:
            raise self.unsupported(row)
        left, right = self.register(values[-2]), self._last_operand(row)
        value: Value
        if mnemonic in ("mov", "movs"):
            value = right
        elif mnemonic in _BINARY:
            value = op(_BINARY[mnemonic], left, right)
        elif mnemonic in _UNARY:
            value = op(_UNARY[mnemonic], right)
        elif mnemonic == "negs":
            value = op(Operator.NEG, right)
        elif mnemonic in ("bics", "tst"):
            value = op(Operator.AND, left, op(Operator.NOT, right) if mnemonic == "bics" else right)
        elif mnemonic == "rors":
            value = rotated(left, right)
        elif mnemonic == "adcs":
            value = op(Operator.ADD, op(Operator.ADD, left, right), self.flag("hs", row))
        elif mnemonic == "sbcs":
            value = op(Operator.SUB, op(Operator.SUB, left, right), self.flag("lo", row))
        if mnemonic in ("cmp", "subs", "negs"):
            self.set_flags(of_subtraction(const(0) if mnemonic == "negs" else left, right))
        elif mnemonic == "cmn":
            self.set_flags(of_subtraction(left, op(Operator.NEG, right)))
        elif mnemonic == "adds":
            self.set_flags(of_addition(left, right))
        elif mnemonic == "tst":
            self.set_flags(of_result(value))
        elif mnemonic in ("lsls", "lsrs", "asrs"):
            self.set_flags(of_shift(value))
        if mnemonic not in ("cmp", "cmn", "tst"):
            self.emit(self.register(values[0]), value)
        # The flags read the register, so that one written only for them is not taken for an argument.
        if mnemonic.endswith("s") and mnemonic not in ("subs", "negs", "adds"):
            self.set_flags(of_result(self.register(values[0])))

    def _multiple(self, mnemonic: str, base: int, numbers: tuple[int, ...]) -> None:
        size = -4 * len(numbers) if mnemonic == "push" else 4 * len(numbers)
        self.move_several(base, numbers, mnemonic in ("pop", "ldmia"), min(size, 0), size)

    def _transfer(self, row: Row, after: int) -> int | None:
        assert row.opcode
        flow, mnemonic, values = row.opcode.flow, row.opcode.mnemonic, row.opcode.values
        if flow is Flow.BRANCH and row.label is not None:
            self.finish("branch", self.flag(mnemonic[1:], row), row.label, after)
        elif row.label or (flow is Flow.JUMP and row.label == 0):
            self.finish("goto", None, row.label)
        elif flow is Flow.CALL:
            self.call_or_helper(self.register(values[0]) if values else self.address(row))
            return after
        elif flow is Flow.JUMP:
            self.call_or_helper(self.address(row))
            self.finish("return", NOTHING)
        elif flow is Flow.COMPUTED and mnemonic == "mov":
            self.switch(self.register(values[1]), self._table_before(row))
        elif flow is Flow.RETURN:
            self._leave(mnemonic, values)
        else:
            raise self.unsupported(row)
        return None

    def _leave(self, mnemonic: str, values: tuple[int, ...]) -> None:
        if mnemonic == "pop":
            self._multiple(mnemonic, SP, values[1:])
        elif values[-1] != LR:
            register = self.register(values[-1])
            setter = next((step for step in reversed(self.block.steps) if step.target is register), None)
            opcode = self.rows[setter.at].opcode if setter else None
            if not opcode or opcode.mnemonic != "pop":
                self.call(register)
            else:
                # The return address goes in the first register that holds no result.
                self.returns_value = values[-1] != 0
        self.finish("return", NOTHING)

    def _compact_switch(self, row: Row) -> None:
        """The selector is in r0 for GCC's helper. Clang adds the pc to it, after doubling it for halfwords."""
        assert row.opcode
        index: Value = self.register(0 if row.opcode.flow is Flow.CALL else row.opcode.values[1])
        load = self.rows.get(row.offset - 4)
        if row.opcode.flow is not Flow.CALL and load and load.opcode and load.opcode.mnemonic == "ldrh":
            index = op(Operator.SHR, index, 1)
        self.table_switch(index, row)

    def _table_before(self, row: Row) -> list[int]:
        for earlier in reversed(self.function.rows):
            if earlier.offset < row.offset and earlier.opcode and earlier.opcode.literal_size:
                literal = self.rows.get(earlier.label or -1)
                if literal and literal.reference and (cases := self.table(literal.reference)):
                    return [case & ~1 for case in cases]
                if literal and literal.label:
                    cases, at = [], literal.label
                    while (entry := self.rows.get(at)) and not entry.opcode and entry.label:
                        cases.append(entry.label & ~1)
                        at += 4
                    return cases
        return []
