"""The fields of an ARM instruction. The patterns leave out its top four bits, which are the condition."""

from suiko.machine.lowering.fields import Bit, Field, Instruction, Pattern

ALWAYS = 14
# In place of a condition, this marks instructions that have none, such as `blx` to a label.
_UNCONDITIONAL = 15
_OPERATIONS = (
    *("and", "eor", "sub", "rsb", "add", "adc", "sbc", "rsc"),
    *("tst", "teq", "cmp", "cmn", "orr", "mov", "bic", "mvn"),
)
_WORD_BITS = 32


class ArmInstruction(Instruction):
    __slots__ = ()

    # What it is
    is_direct_branch = Pattern("101. .... .... .... .... .... ....")
    is_bx = Pattern("0001 0010 1111 1111 1111 0001 ....")
    is_blx = Pattern("0001 0010 1111 1111 1111 0011 ....")
    is_move_to_pc = Pattern("0001 1010 0000 1111 0000 0000 ....")
    is_move_from_pc_to_lr = Pattern("0001 1010 0000 1110 0000 0000 1111")
    is_multiple = Pattern("100. .0.. .... .... .... .... ....")
    is_access_by_immediate = Pattern("010. .... .... .... .... .... ....")
    is_access_by_register = Pattern("011. .... .... .... .... ...0 ....")
    is_extension = Pattern("0110 1.1. .... .... ..00 0111 ....")
    is_product = Pattern("0000 .... .... .... .... 1001 ....")
    is_product_of_halves = Pattern("0001 0110 .... .... .... 1..0 ....")
    is_sum_with_product_of_halves = Pattern("0001 0000 .... .... .... 1..0 ....")
    is_clz = Pattern("0001 0110 1111 .... 1111 0001 ....")
    is_nop = Pattern("0011 0010 0000 1111 0000 0000 0000")
    # Other instructions have been fitted into two gaps among the arithmetic: where a comparison would set no flags,
    # and where a shift would be both by a register and by an immediate.
    in_arithmetic_group = Pattern("00.. .... .... .... .... .... ....")
    _in_comparison_gap = Pattern("00.1 0..0 .... .... .... .... ....")
    _in_shift_gap = Pattern("000. .... .... .... .... 1..1 ....")

    # Registers. Most instructions are `rd = rn op rm`, with rm shifted by rs; a product swaps the places of rd and rn.
    rn = Field(19, 16)
    rd = Field(15, 12)
    rs = Field(11, 8)
    rm = Field(3, 0)
    _condition = Field(31, 28)

    # Arithmetic
    has_immediate = Bit(25)
    _operation = Field(24, 21)
    sets_flags = Bit(20)
    _half_rotation = Field(11, 8)
    _byte = Field(7, 0)
    shift_count = Field(11, 7)
    shift_kind = Field(6, 5)
    shifts_by_register = Bit(4)

    # Products
    is_long = Bit(23)
    is_signed_product = Bit(22)
    accumulates = Bit(21)
    takes_top_of_rs = Bit(6)
    takes_top_of_rm = Bit(5)

    # Extensions
    extension_kind = Field(27, 20)
    bytes_rotated = Field(11, 10)

    # Loads and stores
    is_pre_indexed = Bit(24)
    ascends = Bit(23)
    is_byte = Bit(22)
    writes_back = Bit(21)
    loads = Bit(20)
    offset = Field(11, 0)
    # Those of halfwords, signed bytes and pairs of words have fields of their own.
    has_split_offset = Bit(22)
    _upper_offset = Field(11, 8)
    _lower_offset = Field(3, 0)
    extra_kind = Field(6, 5)

    # Branches
    _links = Bit(24)

    @property
    def condition(self) -> int:
        return min(self._condition, ALWAYS)

    @property
    def is_unconditional_form(self) -> bool:
        return self._condition == _UNCONDITIONAL

    @property
    def is_call(self) -> bool:
        if self.is_direct_branch:
            return self._links or self.is_unconditional_form
        return self.is_blx

    @property
    def is_arithmetic(self) -> bool:
        return self.in_arithmetic_group and not self._in_comparison_gap and not self._in_shift_gap

    @property
    def is_extra_access(self) -> bool:
        return self._in_shift_gap and self.extra_kind != 0

    @property
    def operation(self) -> str:
        return _OPERATIONS[self._operation]

    @property
    def immediate(self) -> int:
        """A byte, rotated right by an even count. Bits above the word's are left for `const` to drop."""
        count = 2 * self._half_rotation
        return (self._byte >> count) | (self._byte << (_WORD_BITS - count))

    @property
    def split_offset(self) -> int:
        return (self._upper_offset << 4) | self._lower_offset

    @property
    def listed_registers(self) -> tuple[int, ...]:
        return tuple(number for number in range(16) if self.bits & (1 << number))
