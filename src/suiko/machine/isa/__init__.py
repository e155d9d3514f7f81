"""The seam between suiko and an instruction set."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

# Stands for a place in an instruction's operands, where that is not simply their last number.
PLACE = "<>"
# In operands. It does not find the digits of a register.
NUMBER = re.compile(r"(?<![\w$])-?(?:0x[0-9a-fA-F]+|\d+)\b")


class Flow(Enum):
    NEXT = auto()
    BRANCH = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    COMPUTED = auto()


class Opcode(NamedTuple):
    """What one encoding means, wherever it stands."""

    mnemonic: str
    operands: str
    flow: Flow = Flow.NEXT
    # From the instruction to the code or literal that it names, and the bits that say so.
    reach: int | None = None
    reach_mask: int = 0
    literal_size: int = 0
    # The operands as numbers, for instruction sets that decode them on the way.
    values: tuple[int, ...] = ()
    # A branch without a delay slot, where others have one.
    skips_slot: bool = False
    # Whether its reach counts from the start of the word that it lies in, as that of a load of a word always does.
    from_word: bool = False


class Field(NamedTuple):
    """The bits that one type of relocation fills."""

    kind: str
    mask: int
    read: Callable[[int], int]
    # The bits for a known address; None if they depend on where the code is linked.
    write: Callable[[int], int] | None = None
    size: int = 4
    # How many bytes into its instruction it lies, where that varies.
    at: int = 0
    # How far ahead of a branch the pc is. `read` adds it to an addend in place; an explicit addend lacks it.
    pipeline: int = 0

    @property
    def is_upper_half(self) -> bool:
        """Several lower halves may share one, so it does not say exactly what is pointed at."""
        return self.kind in ("hi", "local got")

    @property
    def is_table_entry(self) -> bool:
        return self.kind in ("word", "gp word")


class Code(NamedTuple):
    """A section, as the search for a jump's cases sees it."""

    data: bytes
    order: Literal["big", "little"]
    # For the relocation at an offset: its symbol's name, and the offset that it points at if that is in this section.
    pointer: Callable[[int], tuple[str, int | None]]

    def number(self, at: int, size: int, is_signed: bool = False) -> int:
        return int.from_bytes(self.data[max(0, at) : at + size], self.order, signed=is_signed)


@dataclass(frozen=True, eq=False)
class Isa:
    name: str
    unit: int
    decode: Callable[[int], Opcode]
    fields: Mapping[int, Field]
    registers: re.Pattern[str]
    stack_operand: re.Pattern[str]
    padding: frozenset[int]
    has_delay_slots: bool = False
    # Whether a first unit and the next make one instruction.
    is_wide: Callable[[int, int], bool] | None = None
    ignored_relocations: frozenset[int] = frozenset({0})
    # How assembly spells each kind of reference.
    spellings: Mapping[str, str] = field(default_factory=dict)
    # Where the jump or call at an offset leads, if its table lies in the code.
    inline_cases: Callable[[Code, int], list[int]] | None = None
    # Whether what nothing reaches is data, and not dead code.
    has_inline_data: bool = False
    # Whether some tables cannot be followed, so that a function with a computed jump runs to the next symbol.
    hides_cases: bool = False
    # The widest boundary to which compilers pad inside a function, and whether they put nops in the way of the code.
    widest_alignment: int = 32
    aligns_live_code: bool = False
    # For the bits of a call: those of the plain call, where the linker chooses between the two by the callee.
    as_plain_call: Callable[[int], int] | None = None

    def aligned(self, offset: int) -> int:
        """Without the bit that marks Thumb."""
        return offset & -min(self.unit, 2)


def table_of_distances(code: Code, at: int, start: int, base: int, size: int, is_signed: bool, scale: int) -> list[int]:
    """The cases of the jump at `at`. The table ends where the first case after it begins."""
    cases: list[int] = []
    end, limit = start, len(code.data)
    while end + size <= limit:
        case = base + scale * code.number(end, size, is_signed)
        is_in_jump, is_in_table = at <= case < base, start <= case < end + size
        # An entry of zero that leads to the padding before the table is padding itself.
        is_before_table = case == at + 4 and case <= start
        if is_in_jump or is_in_table or is_before_table or case % 2:
            break
        cases.append(case)
        end += size
        if case > start:
            limit = min(limit, case)
    return cases


def signed(value: int, bits: int = 32) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> (bits - 1) else value


def high_adjusted(address: int) -> int:
    """The upper half that gives the address when its signed lower half is added."""
    return (address + 0x8000) >> 16 & 0xFFFF


WORD = Field("word", 0xFFFFFFFF, signed, lambda address: address & 0xFFFFFFFF)
