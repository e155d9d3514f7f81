"""The seam between suiko and an instruction set."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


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


class Field(NamedTuple):
    """The bits that one type of relocation fills."""

    kind: str
    mask: int
    read: Callable[[int], int]
    # The bits for a known address; None if they depend on where the code is linked.
    write: Callable[[int], int] | None = None
    size: int = 4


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


def signed(value: int, bits: int = 32) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> (bits - 1) else value


def high_adjusted(address: int) -> int:
    """The upper half that gives the address when its signed lower half is added."""
    return (address + 0x8000) >> 16 & 0xFFFF


WORD = Field("word", 0xFFFFFFFF, signed, lambda address: address & 0xFFFFFFFF)
