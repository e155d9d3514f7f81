"""Names for the fields of an instruction's bits, written as the processors' manuals give them."""

from suiko.machine.function import Row


class Instruction:
    """A row that is not data. An instruction set's subclass names its fields."""

    __slots__ = ("bits", "name", "opcode", "row")

    def __init__(self, row: Row) -> None:
        assert row.opcode
        self.row, self.bits = row, row.bits
        self.opcode, self.name = row.opcode, row.opcode.mnemonic


class Field:
    """The number in the bits from `high` down to `low`."""

    def __init__(self, high: int, low: int) -> None:
        self._low, self._mask = low, (1 << (high - low + 1)) - 1

    def __get__(self, instruction: Instruction, owner: type) -> int:
        return (instruction.bits >> self._low) & self._mask


class Bit:
    def __init__(self, position: int) -> None:
        self._mask = 1 << position

    def __get__(self, instruction: Instruction, owner: type) -> bool:
        return instruction.bits & self._mask != 0


class Pattern:
    """Whether the low bits are these, such as `0001 00.1`. A dot stands for either digit."""

    def __init__(self, digits: str) -> None:
        digits = digits.replace(" ", "")
        self._mask = int(digits.replace("0", "1").replace(".", "0"), 2)
        self._value = int(digits.replace(".", "0"), 2)

    def __get__(self, instruction: Instruction, owner: type) -> bool:
        return instruction.bits & self._mask == self._value
