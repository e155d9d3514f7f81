"""MIPS as neutral operations."""

from functools import cached_property

from suiko.errors import UnsupportedError
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow, signed
from suiko.machine.isa.mips import is_eabi
from suiko.machine.lowering.abi import MIPS_EABI, MIPS_O32
from suiko.machine.lowering.base import Lowering
from suiko.machine.lowering.mips_doubles import Doubles, Read
from suiko.machine.lowering.operations import (
    NOTHING,
    ZERO,
    Address,
    Block,
    Load,
    Routine,
    Value,
    const,
    is_float_register,
    op,
)
from suiko.machine.lowering.operators import Operator

_NAMES = (
    *("zero", "at", "v0", "v1", "a0", "a1", "a2", "a3"),
    *(f"t{number}" for number in range(8)),
    *(f"s{number}" for number in range(8)),
    *("t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra"),
)
_SAVED = (*_NAMES[16:24], "s8", "ra")
_OF_REGISTERS = {
    "add": Operator.ADD,
    "addu": Operator.ADD,
    "sub": Operator.SUB,
    "subu": Operator.SUB,
    "neg": Operator.SUB,
    "negu": Operator.SUB,
    "and": Operator.AND,
    "or": Operator.OR,
    "move": Operator.OR,
    "xor": Operator.XOR,
    "slt": Operator.LT,
    "sltu": Operator.LTU,
    "mul": Operator.MUL,
}
_OF_SIGNED = {"addi": Operator.ADD, "addiu": Operator.ADD, "slti": Operator.LT, "sltiu": Operator.LTU}
_OF_UNSIGNED = {"andi": Operator.AND, "ori": Operator.OR, "xori": Operator.XOR}
_CASTS = {0xFF: Operator.ZEXT8, 0xFFFF: Operator.ZEXT16}
_SHIFTS = {"sll": Operator.SHL, "srl": Operator.SHR, "sra": Operator.SAR}
_LOADS = {"lb": (1, True), "lbu": (1, False), "lh": (2, True), "lhu": (2, False), "lw": (4, False)}
_STORES = {"sb": 1, "sh": 2, "sw": 4}
_PRODUCTS = {
    "mult": (Operator.MUL, Operator.MULHI),
    "multu": (Operator.MUL, Operator.MULHIU),
    "div": (Operator.DIV, Operator.MOD),
    "divu": (Operator.DIVU, Operator.MODU),
}
_CONDITIONS = {
    "beq": Operator.EQ,
    "bne": Operator.NE,
    "blez": Operator.LE,
    "bgtz": Operator.GT,
    "bltz": Operator.LT,
    "bgez": Operator.GE,
}
_FLOAT_OPERATIONS = {"add": 2, "sub": 2, "mul": 2, "div": 2, "sqrt": 1, "abs": 1, "neg": 1}
_FLOAT_TESTS = {"eq": Operator.FEQ, "lt": Operator.FLT, "olt": Operator.FLT, "le": Operator.FLE, "ole": Operator.FLE}
_FLOAT_NEGATED_TESTS = {"ult": Operator.FGE, "ule": Operator.FGT}
# Traps guard a division, and the compiler adds them again.
_NO_EFFECT = ("nop", "break", "teq", "ctc1")


class MipsLowering(Lowering):
    def __init__(self, function: Function, project: ProjectSymbols) -> None:
        super().__init__(function, project)
        self._is_eabi = is_eabi(function.file.flags)
        self.abi = MIPS_EABI if self._is_eabi else MIPS_O32
        self._double_reads: list[Read] = []
        self._word_reads: list[Read] = []
        # Compilers for later processors compute in the odd registers too.
        self._has_odd_singles = False

    def routine(self) -> Routine:
        routine = super().routine()
        if any(map(is_float_register, self.registers)):
            doubles = Doubles(routine, self.function.file.byte_order == "big")
            doubles.resolve(self._double_reads, self._word_reads, self._has_odd_singles)
        return routine

    def leaders(self) -> set[int]:
        found = set()
        for row in self.function.rows:
            if row.opcode and row.opcode.flow in (Flow.BRANCH, Flow.JUMP, Flow.RETURN):
                found.add(self._destination(row)[0] or 0)
            elif row.opcode and row.opcode.flow is Flow.COMPUTED:
                found.update(self._table_before(row))
        return found

    # Control flow

    def _is_copy(self, slot: Row | None, offset: int) -> bool:
        """Whether a delay slot repeats the instruction at an offset, which could be jumped to."""
        other, before = self.rows.get(offset), self.rows.get(offset - 4)
        if not slot or not other or not slot.bits or (before and before.opcode and before.opcode.flow is not Flow.NEXT):
            return False
        return (slot.bits, slot.reference) == (other.bits, other.reference)

    @cached_property
    def _last_return(self) -> int:
        return max(
            (row.offset for row in self.function.rows if row.opcode and row.opcode.flow is Flow.RETURN), default=0
        )

    @cached_property
    def _landings(self) -> set[int | None]:
        """Where conditional branches and jump tables lead."""
        rows = [(row, row.opcode.flow) for row in self.function.rows if row.opcode]
        cases = (case for row, flow in rows if flow is Flow.COMPUTED for case in self._table_before(row))
        return {*cases, *(self._destination(row)[0] for row, flow in rows if flow is Flow.BRANCH)}

    def _destination(self, row: Row) -> tuple[int | None, bool]:
        """Where a jump led before the assembler filled its delay slot, and whether the slot is the jump's own.

        An empty slot is filled with the destination's first instruction, and the jump moved past that.
        """
        assert row.opcode
        slot, target = self.rows.get(row.offset + 4), row.label
        if row.opcode.flow is Flow.RETURN:
            # Likewise, a jump to the final return is replaced by a return.
            last = self.rows.get(self._last_return + 4)
            if row.offset in (self._last_return, *self._landings) or not last or not slot:
                return None, True
            if last.bits:
                return (self._last_return, False) if last[2:] == slot[2:] else (None, True)
            target = self._last_return
        if target is None or not self._is_copy(slot, target - 4):
            return target, True
        if row.opcode.flow is Flow.JUMP and target in self._landings and target - 4 not in self._landings:
            # Both arms of an `if` end alike; but after a call, the slot would have been empty.
            before = self.rows.get(row.offset - 8)
            if not (before and before.opcode and before.opcode.flow is Flow.CALL):
                return target, True
        if row.opcode.flow is not Flow.BRANCH or row.opcode.mnemonic.endswith("l"):
            return target - 4, False
        return target - 4 if self._is_repeatable(row) else target, True

    def _is_repeatable(self, branch: Row) -> bool:
        """The slot also runs when the branch is not taken, so it stays, and must be safe to run twice."""
        slot = self.rows.get(branch.offset + 4)
        if not slot or not slot.opcode or slot.opcode.mnemonic.startswith(("sw", "sh", "sb", "sd", "sq", "ins")):
            return False
        registers = self.function.isa.registers.findall(slot.opcode.operands)
        return bool(registers) and registers[0] not in registers[1:]

    def _slot(self, row: Row) -> None:
        slot = self.rows.get(row.offset + 4)
        if slot and slot.opcode:
            if slot.opcode.flow is not Flow.NEXT:
                raise self.unsupported(slot)
            self.at = slot.offset
            self.lower(slot)
            self.at = row.offset

    def _table_before(self, row: Row) -> list[int]:
        for earlier in reversed(self.function.rows):
            reference = earlier.reference
            is_address = earlier.offset < row.offset and reference and reference.field.kind == "lo"
            if is_address and reference and (cases := self.table(reference)):
                return cases
        return []

    def _transfer(self, row: Row) -> int | None:
        assert row.opcode
        flow, after, source = row.opcode.flow, row.offset + 8, self._read(row.bits >> 21 & 31)
        if row.opcode.mnemonic in ("jalr", "jr") and flow is not Flow.RETURN:
            self.emit("destination", source)
        callee = self.registers["destination"] if row.opcode.mnemonic in ("jalr", "jr") else self._callee(row)
        target, has_slot = self._destination(row)
        if flow is Flow.BRANCH:
            self._branch(row, target, has_slot)
            return None
        if has_slot or flow is Flow.CALL:
            self._slot(row)
        if flow is Flow.CALL:
            self.call(callee)
            return after
        cases = self._table_before(row) if flow is Flow.COMPUTED else []
        if cases or (flow is Flow.COMPUTED and source is not self.registers["t9"]):
            self.switch(callee, cases)
        elif target is not None:
            self.finish("goto", None, target)
        else:
            if flow is not Flow.RETURN:
                self.call(callee)
            self.finish("return", NOTHING)
        return None

    def _callee(self, row: Row) -> Value:
        is_number = row.reference is None and row.label is None
        return const(0x80000000 | (row.bits & 0x3FFFFFF) << 2) if is_number else self.address(row)

    def _branch(self, row: Row, target: int | None, has_slot: bool) -> None:
        assert row.opcode
        is_likely = row.opcode.mnemonic.endswith("l")
        name = row.opcode.mnemonic.removesuffix("l").replace("beqz", "beq").replace("bnez", "bne")
        if target is None or (name not in _CONDITIONS and name not in ("bc1t", "bc1f")):
            raise self.unsupported(row)
        if name in _CONDITIONS:
            right = self._read(row.bits >> 16 & 31) if name in ("beq", "bne") else ZERO
            self.emit("condition", op(_CONDITIONS[name], self._read(row.bits >> 21 & 31), right))
        else:
            self.emit("condition", op(Operator.NE if name == "bc1t" else Operator.EQ, self.registers["fcc"], 0))
        # A jump over nothing shows that an `else` was there, until its one instruction went into the slot.
        skip = self.rows.get(target - 8)
        is_else = (
            has_slot
            and target == row.label
            and skip
            and skip.opcode
            and skip.opcode.flow is Flow.JUMP
            and skip.label == target
        )
        is_else = is_else and (is_likely or self._is_repeatable(row))
        if has_slot and not is_likely:
            block, count = self.block, len(self.block.steps)
            self._slot(row)
            for step in block.steps[count:] if block is self.block else ():
                step.implicit = target != row.label or bool(is_else)
        # Where another branch leads into the slot, the two paths meet there.
        meets_in_slot = row.offset + 4 in self._leaders and not is_likely and self._is_repeatable(row)
        self.finish("branch", self.registers["condition"], target, row.offset + (4 if meets_in_slot else 8))
        if is_else or (has_slot and is_likely):
            edge = self.block.successors[0] = Block(target - 1 if is_else else row.offset + 5)
            self.edges.append(edge)
            self.block = edge
            self._slot(row)
            self.finish("goto", None, target)

    # Data

    def _read(self, number: int) -> Value:
        return self.registers[_NAMES[number]] if number else ZERO

    def _write(self, number: int, value: Value) -> None:
        if number:
            self.emit(_NAMES[number], value)

    def _displaced(self, row: Row) -> Value:
        """A register plus the immediate. `%hi` has brought the symbol and all but the lower half of the addend."""
        reference, base = row.reference, self._read(row.bits >> 21 & 31)
        if reference and reference.field.kind == "small":
            return self.address(row)
        if reference and reference.field.kind != "lo":
            raise self.unsupported(row)
        return op(Operator.ADD, base, signed(reference.addend if reference else row.bits, 16))

    def lower(self, row: Row) -> int | None:
        assert row.opcode
        if row.opcode.flow is not Flow.NEXT:
            return self._transfer(row)
        name, bits = row.opcode.mnemonic, row.bits
        second, result = bits >> 16 & 31, bits >> 11 & 31
        left, right = self._read(bits >> 21 & 31), self._read(second)
        if name in _OF_REGISTERS:
            self._write(result, op(_OF_REGISTERS[name], left, right))
        elif name in ("addiu", "addi"):
            self._write(second, self._displaced(row))
        elif name == "andi" and bits & 0xFFFF in _CASTS:
            self._write(second, op(_CASTS[bits & 0xFFFF], left))
        elif name in _OF_SIGNED or name in _OF_UNSIGNED:
            immediate = signed(bits, 16) if name in _OF_SIGNED else bits & 0xFFFF
            self._write(second, op((_OF_SIGNED | _OF_UNSIGNED)[name], left, immediate))
        elif name.removesuffix("v") in _SHIFTS:
            self._write(result, op(_SHIFTS[name[:3]], right, left if name[3:] else bits >> 6 & 31))
        elif name in ("nor", "not"):
            self._write(result, op(Operator.NOT, op(Operator.OR, left, right)))
        elif name == "lui":
            high = row.reference and Address(row.reference.symbol, signed(row.reference.addend + 0x8000 & ~0xFFFF))
            self._write(second, high or const(bits << 16))
        elif name in _LOADS:
            self._write(second, Load(self._displaced(row), *_LOADS[name]))
        elif name in _STORES:
            self.emit(Load(self._displaced(row), _STORES[name]), right)
        elif name in ("lwl", "lwr", "swl", "swr"):
            self._unaligned(row, name, second)
        elif name.removesuffix("1") in _PRODUCTS:
            unit = "1" * name.endswith("1")
            for register, operation in zip(("lo", "hi"), _PRODUCTS[name.removesuffix("1")], strict=True):
                self.emit(register + unit, op(operation, left, right))
            self._write(result, self.registers["lo" + unit])
        elif name in ("mflo", "mfhi", "mflo1", "mfhi1"):
            self._write(result, self.registers[name[2:]])
        elif name in ("movn", "movz"):
            self._write_if(op(Operator.NE if name == "movn" else Operator.EQ, right, 0), result, left)
        elif name not in _NO_EFFECT and not self._extension(row, name, left, right):
            if self._is_eabi:
                raise UnsupportedError(f"The lifter reads only integer code of the PS2 and the PSP, and not `{name}`.")
            self._float(row, name)
        return row.offset + 4

    def _write_if(self, condition: Value, number: int, value: Value) -> None:
        """It may stand in a delay slot, so the block goes on in a new one that no offset leads to."""
        self.emit(None, condition)
        branch, then, rest = self.block, Block(self.at + 1), Block(self.at + 2)
        branch.kind, branch.successors, then.successors = "branch", [then, rest], [rest]
        self.edges += then, rest
        self.block = then
        self._write(number, value)
        self.block = rest

    def _extension(self, row: Row, name: str, left: Value, right: Value) -> bool:
        """What the PS2 and the PSP add for integers. The PS2's wide registers are only followed as they are moved."""
        bits = row.bits
        second, result, low = bits >> 16 & 31, bits >> 11 & 31, bits >> 6 & 31
        is_saved = bits >> 21 & 31 == _NAMES.index("sp") and _NAMES[second] in _SAVED
        if name in ("seb", "seh"):
            self._write(result, op(Operator.SEXT8 if name == "seb" else Operator.SEXT16, right))
        elif name == "ext":
            self._write(second, op(Operator.AND, op(Operator.SHR, left, low), (2 << result) - 1))
        elif name == "ins":
            mask = (2 << result) - (1 << low)
            self._write(
                second,
                op(Operator.OR, op(Operator.AND, right, ~mask), op(Operator.AND, op(Operator.SHL, left, low), mask)),
            )
        elif name in ("min", "max"):
            self.emit("other", right)
            self._write(result, left)
            self._write_if(
                op(Operator.GT if name == "min" else Operator.LT, self._read(result), self.registers["other"]),
                result,
                self.registers["other"],
            )
        elif name in ("daddu", "paddub") and ZERO in (left, right):
            self._write(result, op(Operator.OR, left, right))
        elif name == "daddiu" and left == ZERO:
            self._write(second, self._displaced(row))
        elif name in ("ld", "lq") and is_saved:
            self._write(second, Load(self._displaced(row), 4))
        elif name in ("sd", "sq") and is_saved:
            self.emit(Load(self._displaced(row), 4), right)
        else:
            return False
        return True

    def _unaligned(self, row: Row, name: str, register: int) -> None:
        """Of each pair, the half with the word's first byte stands for both."""
        if name.endswith("l") == (self.function.file.byte_order == "big"):
            place = Load(op(Operator.UNALIGNED, self._displaced(row)), 4)
            if name.startswith("l"):
                self._write(register, place)
            else:
                self.emit(place, self._read(register))

    def _float(self, row: Row, name: str) -> None:
        bits = row.bits
        second, first, result = bits >> 16 & 31, bits >> 11 & 31, bits >> 6 & 31
        if "." in name:
            self._float_arithmetic(row, name, result, first, second)
        elif name in ("lwc1", "ldc1"):
            size = 8 if name == "ldc1" else 4
            self._write_float(second, Load(self._displaced(row), size, floating=True), size)
        elif name in ("swc1", "sdc1"):
            self.emit(Load(self._displaced(row), 8 if name == "sdc1" else 4, floating=True), self._float_at(second))
            reads = self._double_reads if name == "sdc1" else self._word_reads
            reads.append(Read(self.block.steps[-1], second))
        elif name == "mtc1":
            self._write_float(first, self._read(second), 4)
        elif name == "mfc1" and second:
            self._write(second, self._float_at(first))
            self._word_reads.append(Read(self.block.steps[-1], first))
        elif name == "cfc1":
            # Read only while converting to unsigned, to see an overflow; C leaves that case undefined.
            self._write(second, ZERO)
        else:
            raise self.unsupported(row)

    def _float_at(self, number: int) -> Value:
        return self.registers[f"f{number}"]

    def _write_float(self, number: int, value: Value, size: int) -> None:
        self.emit(f"f{number}", value, wide=size == 8)

    def _float_arithmetic(self, row: Row, name: str, result: int, first: int, second: int) -> None:
        operation, *formats = name.split(".")
        size = 8 if formats[-1] == "d" else 4
        numbers = (first, second) if operation == "c" or _FLOAT_OPERATIONS.get(operation) == 2 else (first,)
        sources = [self._float_at(number) for number in numbers]
        if operation in _FLOAT_OPERATIONS:
            self._write_float(result, op(Operator("f" + operation), *sources, size=size), size)
        elif operation == "mov":
            self._write_float(result, sources[0], size)
        elif operation == "c" and formats[0] in _FLOAT_TESTS:
            self.emit("fcc", op(_FLOAT_TESTS[formats[0]], *sources, size=size))
        elif operation == "c" and formats[0] in _FLOAT_NEGATED_TESTS:
            self.emit("fcc", op(Operator.EQ, op(_FLOAT_NEGATED_TESTS[formats[0]], *sources, size=size), 0))
        elif operation in ("cvt", "trunc") and formats[0] == "w":
            is_unsigned = operation == "cvt" and self._checks_overflow(row)
            self._write_float(result, op(Operator.FTOU if is_unsigned else Operator.FTOI, *sources, size=size), 4)
        elif operation == "cvt" and "l" not in formats:
            wanted = 8 if formats[0] == "d" else 4
            self._write_float(
                result, op(Operator.ITOF if formats[1] == "w" else Operator.FCONVERT, *sources, size=wanted), wanted
            )
        else:
            raise self.unsupported(row)
        if size == 8:
            self._double_reads += [Read(self.block.steps[-1], number) for number in numbers]
        self._has_odd_singles |= any(number % 2 for number in numbers)

    def _checks_overflow(self, row: Row) -> bool:
        following = self.function.rows[row.offset // 4 :][:12]
        return any(
            later.opcode and later.opcode.mnemonic == "andi" and later.bits & 0x78 == 0x78 for later in following
        )
