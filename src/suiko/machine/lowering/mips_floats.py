"""MIPS's float instructions as the IR. `mips_doubles` then joins the register pairs that hold doubles.

mtc1    $a0, $f4              f4 = a0
cvt.s.w $f6, $f4              f6 = itof(f4)
c.lt.s  $f6, $f12             fcc = flt(f6, f12)
"""

from suiko.machine.lowering.mips_doubles import Doubles, Read
from suiko.machine.lowering.mips_integers import IntegerLowering, MipsInstruction
from suiko.machine.lowering.operations import ZERO, Load, Routine, Value, is_float_register, op
from suiko.machine.lowering.operators import Operator

_SINGLE, _DOUBLE = 4, 8
_BINARY = {"add": Operator.FADD, "sub": Operator.FSUB, "mul": Operator.FMUL, "div": Operator.FDIV}
_UNARY = {"sqrt": Operator.FSQRT, "abs": Operator.FABS, "neg": Operator.FNEG}
_TESTS = {"eq": Operator.FEQ, "lt": Operator.FLT, "olt": Operator.FLT, "le": Operator.FLE, "ole": Operator.FLE}
# "Unordered or less" is `!(a >= b)`.
_NEGATED_TESTS = {"ult": Operator.FGE, "ule": Operator.FGT}
_LOAD_SIZES = {"lwc1": _SINGLE, "ldc1": _DOUBLE}
_STORE_SIZES = {"swc1": _SINGLE, "sdc1": _DOUBLE}
# After converting to unsigned, IDO masks these flags out of the status register, within this many instructions.
_OVERFLOW_FLAGS = 0x78
_OVERFLOW_CHECK_DISTANCE = 12


class Floats:
    def __init__(self, lowering: IntegerLowering) -> None:
        self._lowering = lowering
        # The steps that read a double whole, and those that read one register as a word.
        self._double_reads: list[Read] = []
        self._word_reads: list[Read] = []
        # Compilers for later processors compute in the odd registers too.
        self._has_odd_singles = False

    def lower(self, instruction: MipsInstruction) -> None:
        lowering, name = self._lowering, instruction.name
        if "." in name:
            self._arithmetic(instruction)
        elif name in _LOAD_SIZES:
            size = _LOAD_SIZES[name]
            self._write(instruction.ft, Load(lowering.displaced(instruction), size, floating=True), size)
        elif name in _STORE_SIZES:
            size = _STORE_SIZES[name]
            lowering.emit(Load(lowering.displaced(instruction), size, floating=True), self._read(instruction.ft))
            self._note_read(self._double_reads if size == _DOUBLE else self._word_reads, instruction.ft)
        elif name == "mtc1":
            self._write(instruction.fs, lowering.read(instruction.rt), _SINGLE)
        elif name == "mfc1" and instruction.rt:
            lowering.write(instruction.rt, self._read(instruction.fs))
            self._note_read(self._word_reads, instruction.fs)
        elif name == "cfc1":
            # The status is read only while converting to unsigned, to see an overflow. C leaves that case undefined.
            lowering.write(instruction.rt, ZERO)
        else:
            raise lowering.unsupported(instruction.row)

    def resolve_doubles(self, routine: Routine) -> None:
        if any(is_float_register(name) for name in routine.registers):
            doubles = Doubles(routine, self._lowering.function.file.byte_order == "big")
            doubles.resolve(self._double_reads, self._word_reads, self._has_odd_singles)

    def _arithmetic(self, instruction: MipsInstruction) -> None:
        """The name's last part is the operands' format. A test or a conversion has another before it."""
        operation, *qualifiers = instruction.name.split(".")
        size = _size_of(qualifiers[-1])
        numbers = [instruction.fs]
        if operation == "c" or operation in _BINARY:
            numbers.append(instruction.ft)
        sources = [self._read(number) for number in numbers]

        if operator := _BINARY.get(operation) or _UNARY.get(operation):
            self._write(instruction.fd, op(operator, *sources, size=size), size)
        elif operation == "mov":
            self._write(instruction.fd, sources[0], size)
        elif operation == "c":
            self._compare(instruction, qualifiers[0], sources, size)
        else:
            self._convert(instruction, operation, qualifiers[0], qualifiers[-1])

        for number in numbers:
            if size == _DOUBLE:
                self._note_read(self._double_reads, number)
            if number % 2:
                self._has_odd_singles = True

    def _compare(self, instruction: MipsInstruction, relation: str, sources: list[Value], size: int) -> None:
        if relation in _TESTS:
            test = op(_TESTS[relation], *sources, size=size)
        elif relation in _NEGATED_TESTS:
            test = op(Operator.EQ, op(_NEGATED_TESTS[relation], *sources, size=size), 0)
        else:
            raise self._lowering.unsupported(instruction.row)
        self._lowering.emit("fcc", test)

    def _convert(self, instruction: MipsInstruction, operation: str, new: str, old: str) -> None:
        """The formats are `s` and `d` for floats, `w` for an integer and `l` for one of 64 bits."""
        source = self._read(instruction.fs)
        if operation in ("cvt", "trunc") and new == "w":
            is_unsigned = operation == "cvt" and self._checks_overflow(instruction)
            operator = Operator.FTOU if is_unsigned else Operator.FTOI
            self._write(instruction.fd, op(operator, source, size=_size_of(old)), _SINGLE)
        elif operation == "cvt" and "l" not in (new, old):
            operator = Operator.ITOF if old == "w" else Operator.FCONVERT
            self._write(instruction.fd, op(operator, source, size=_size_of(new)), _size_of(new))
        else:
            raise self._lowering.unsupported(instruction.row)

    def _checks_overflow(self, conversion: MipsInstruction) -> bool:
        start = conversion.row.offset // conversion.row.size
        for row in self._lowering.function.rows[start : start + _OVERFLOW_CHECK_DISTANCE]:
            if row.opcode and row.opcode.mnemonic == "andi" and row.bits & _OVERFLOW_FLAGS == _OVERFLOW_FLAGS:
                return True
        return False

    def _read(self, number: int) -> Value:
        return self._lowering.registers[f"f{number}"]

    def _write(self, number: int, value: Value, size: int) -> None:
        self._lowering.emit(f"f{number}", value, wide=size == _DOUBLE)

    def _note_read(self, reads: list[Read], number: int) -> None:
        """Notes that the step just made reads this register."""
        reads.append(Read(self._lowering.block.steps[-1], number))


def _size_of(float_format: str) -> int:
    return _DOUBLE if float_format == "d" else _SINGLE
