"""MIPS's integer instructions, loads and stores as the IR.

lui   $t6, %hi(gCount)              t6 = &gCount
lw    $t7, %lo(gCount)($t6)         t7 = u32[t6 + 0]
mult  $t7, $a0                      lo = t7 * a0;  hi = mulhi(t7, a0)
mflo  $v0                           v0 = lo
"""

from suiko.machine.isa import signed
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.base import Lowering
from suiko.machine.lowering.fields import Field, Instruction
from suiko.machine.lowering.operations import ZERO, Address, Block, Load, Value, const, op
from suiko.machine.lowering.operators import Operator

_NAMES = (
    *("zero", "at", "v0", "v1", "a0", "a1", "a2", "a3"),
    *(f"t{number}" for number in range(8)),
    *(f"s{number}" for number in range(8)),
    *("t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra"),
)
_SAVED = frozenset({*(f"s{number}" for number in range(9)), "ra"})
# The disassembler has names of its own for some uses of $zero: `neg`, `negu`, `move` and `not`.
_OF_REGISTERS = {
    **dict.fromkeys(("add", "addu"), Operator.ADD),
    **dict.fromkeys(("sub", "subu", "neg", "negu"), Operator.SUB),
    **dict.fromkeys(("or", "move"), Operator.OR),
    "and": Operator.AND,
    "xor": Operator.XOR,
    "slt": Operator.LT,
    "sltu": Operator.LTU,
    "mul": Operator.MUL,
}
_OF_SIGNED_IMMEDIATE = {"slti": Operator.LT, "sltiu": Operator.LTU}
_OF_UNSIGNED_IMMEDIATE = {"andi": Operator.AND, "ori": Operator.OR, "xori": Operator.XOR}
_MASKS_THAT_CAST = {0xFF: Operator.ZEXT8, 0xFFFF: Operator.ZEXT16}
_SHIFTS = {"sll": Operator.SHL, "srl": Operator.SHR, "sra": Operator.SAR}
_VARIABLE_SHIFTS = {"sllv": Operator.SHL, "srlv": Operator.SHR, "srav": Operator.SAR}
_SIGN_EXTENSIONS = {"seb": Operator.SEXT8, "seh": Operator.SEXT16}
# The size, and whether it is signed.
_LOADS = {"lb": (1, True), "lbu": (1, False), "lh": (2, True), "lhu": (2, False), "lw": (4, False)}
_STORES = {"sb": 1, "sh": 2, "sw": 4}
# What goes to `lo`, and what to `hi`.
_PRODUCTS = {
    "mult": (Operator.MUL, Operator.MULHI),
    "multu": (Operator.MUL, Operator.MULHIU),
    "div": (Operator.DIV, Operator.MOD),
    "divu": (Operator.DIVU, Operator.MODU),
}
# Traps guard a division, and `ctc1` sets the rounding for a conversion. The compiler adds them again.
_NO_EFFECT = ("nop", "break", "teq", "ctc1")
_HALF_BITS = 16


class MipsInstruction(Instruction):
    __slots__ = ()
    rs = Field(25, 21)
    rt = Field(20, 16)
    rd = Field(15, 11)
    shift = Field(10, 6)
    immediate = Field(15, 0)
    # Of `j` and `jal`, in words.
    jump_index = Field(25, 0)
    # The float registers.
    ft = Field(20, 16)
    fs = Field(15, 11)
    fd = Field(10, 6)

    @property
    def signed_immediate(self) -> int:
        return signed(self.immediate, _HALF_BITS)


class IntegerLowering(Lowering):
    def read(self, number: int) -> Value:
        return self.registers[_NAMES[number]] if number else ZERO

    def write(self, number: int, value: Value) -> None:
        if number:
            self.emit(_NAMES[number], value)

    def displaced(self, instruction: MipsInstruction) -> Value:
        """`rs` plus the immediate. `%hi` has brought the symbol, and all but the lower half of the addend."""
        row, base = instruction.row, self.read(instruction.rs)
        if row.reference is None:
            return op(Operator.ADD, base, instruction.signed_immediate)
        if row.reference.field.kind == "lo":
            return op(Operator.ADD, base, signed(row.reference.addend, _HALF_BITS))
        if row.reference.field.kind == "small":
            return self.address(row)
        raise self.unsupported(row)

    def lower_integer(self, instruction: MipsInstruction) -> bool:
        """False if it is no such instruction."""
        if value := self._of_immediate(instruction) or self._loaded(instruction):
            self.write(instruction.rt, value)
            return True
        if value := self._of_registers(instruction):
            self.write(instruction.rd, value)
            return True
        if instruction.name in _NO_EFFECT:
            return True
        return self._access(instruction) or self._product(instruction) or self._conditional_move(instruction)

    # Values

    def _of_immediate(self, instruction: MipsInstruction) -> Value | None:
        name, source = instruction.name, self.read(instruction.rs)
        if name in ("addi", "addiu") or (name == "daddiu" and source == ZERO):
            return self.displaced(instruction)
        if name == "lui":
            return _upper_half(instruction)
        if name == "andi" and instruction.immediate in _MASKS_THAT_CAST:
            return op(_MASKS_THAT_CAST[instruction.immediate], source)
        if name in _OF_SIGNED_IMMEDIATE:
            return op(_OF_SIGNED_IMMEDIATE[name], source, instruction.signed_immediate)
        if name in _OF_UNSIGNED_IMMEDIATE:
            return op(_OF_UNSIGNED_IMMEDIATE[name], source, instruction.immediate)
        if name in ("ext", "ins"):
            return self._bit_field(instruction)
        return None

    def _bit_field(self, instruction: MipsInstruction) -> Value:
        """In place of `rd` is the field's highest bit: in the result for both instructions."""
        source, lowest, highest = self.read(instruction.rs), instruction.shift, instruction.rd
        if instruction.name == "ext":
            return op(Operator.AND, op(Operator.SHR, source, lowest), (2 << highest) - 1)
        mask = (2 << highest) - (1 << lowest)
        kept = op(Operator.AND, self.read(instruction.rt), ~mask)
        inserted = op(Operator.AND, op(Operator.SHL, source, lowest), mask)
        return op(Operator.OR, kept, inserted)

    def _of_registers(self, instruction: MipsInstruction) -> Value | None:
        name, left, right = instruction.name, self.read(instruction.rs), self.read(instruction.rt)
        if name in _OF_REGISTERS:
            return op(_OF_REGISTERS[name], left, right)
        if name in _SHIFTS:
            return op(_SHIFTS[name], right, instruction.shift)
        if name in _VARIABLE_SHIFTS:
            return op(_VARIABLE_SHIFTS[name], right, left)
        if name in ("nor", "not"):
            return op(Operator.NOT, op(Operator.OR, left, right))
        if name in ("mflo", "mfhi", "mflo1", "mfhi1"):
            return self.registers[name.removeprefix("mf")]
        if name in _SIGN_EXTENSIONS:
            return op(_SIGN_EXTENSIONS[name], right)
        if name in ("daddu", "paddub") and ZERO in (left, right):
            # The PS2's wide registers are followed only as they are moved, saved and restored.
            return op(Operator.OR, left, right)
        return None

    # Memory

    def _loaded(self, instruction: MipsInstruction) -> Value | None:
        if instruction.name in _LOADS:
            return Load(self.displaced(instruction), *_LOADS[instruction.name])
        if instruction.name in ("ld", "lq") and _is_save_slot(instruction):
            return Load(self.displaced(instruction), WORD)
        return None

    def _access(self, instruction: MipsInstruction) -> bool:
        """Stores, and the pairs of instructions that reach a word at any address."""
        name = instruction.name
        if name in _STORES:
            self.emit(Load(self.displaced(instruction), _STORES[name]), self.read(instruction.rt))
        elif name in ("sd", "sq") and _is_save_slot(instruction):
            self.emit(Load(self.displaced(instruction), WORD), self.read(instruction.rt))
        elif name in ("lwl", "lwr", "swl", "swr"):
            self._unaligned(instruction)
        else:
            return False
        return True

    def _unaligned(self, instruction: MipsInstruction) -> None:
        """Of each pair, the half with the word's first byte stands for both."""
        first_half = "l" if self.function.file.byte_order == "big" else "r"
        if not instruction.name.endswith(first_half):
            return
        place = Load(op(Operator.UNALIGNED, self.displaced(instruction)), WORD)
        if instruction.name.startswith("l"):
            self.write(instruction.rt, place)
        else:
            self.emit(place, self.read(instruction.rt))

    # Instructions of several steps

    def _product(self, instruction: MipsInstruction) -> bool:
        """The PS2 has a second unit, as in `mult1`, and can also put the lower word in `rd`."""
        name = instruction.name.removesuffix("1")
        if name not in _PRODUCTS:
            return False
        unit = instruction.name.removeprefix(name)
        lower, upper = _PRODUCTS[name]
        left, right = self.read(instruction.rs), self.read(instruction.rt)
        self.emit(f"lo{unit}", op(lower, left, right))
        self.emit(f"hi{unit}", op(upper, left, right))
        self.write(instruction.rd, self.registers[f"lo{unit}"])
        return True

    def _conditional_move(self, instruction: MipsInstruction) -> bool:
        name, result = instruction.name, instruction.rd
        left, right = self.read(instruction.rs), self.read(instruction.rt)
        if name in ("movn", "movz"):
            test = Operator.NE if name == "movn" else Operator.EQ
            self._write_if(op(test, right, 0), result, left)
        elif name in ("min", "max"):
            # The result may go where the right operand is.
            other = self.registers["other"]
            self.emit(other, right)
            self.write(result, left)
            test = Operator.GT if name == "min" else Operator.LT
            self._write_if(op(test, self.read(result), other), result, other)
        else:
            return False
        return True

    def _write_if(self, condition: Value, number: int, value: Value) -> None:
        """It may stand in a delay slot, so the block goes on in a new one that no offset leads to."""
        self.emit(None, condition)
        then, rest = Block(self.at + 1), Block(self.at + 2)
        self.block.kind, self.block.successors = "branch", [then, rest]
        then.successors = [rest]
        self.edges += [then, rest]
        self.block = then
        self.write(number, value)
        self.block = rest


def _upper_half(instruction: MipsInstruction) -> Value:
    reference = instruction.row.reference
    if reference is None:
        return const(instruction.immediate << _HALF_BITS)
    # What is left once `%lo`, which is signed, is taken off.
    return Address(reference.symbol, signed(reference.addend - signed(reference.addend, _HALF_BITS)))


def _is_save_slot(instruction: MipsInstruction) -> bool:
    return _NAMES[instruction.rs] == "sp" and _NAMES[instruction.rt] in _SAVED
