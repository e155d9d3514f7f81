"""What the passes over the IR read and change."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from suiko.c.types import Signature
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import Narrow
from suiko.lift.picks import Picks
from suiko.lift.setting import Setting
from suiko.machine.lowering.operations import Block, Entry, Registers, Var


@dataclass
class StackObject:
    """An array, a struct, or a variable whose address is taken."""

    start: int
    size: int
    # The word of the arguments that it is, if it is a parameter.
    word: int | None = None
    # It is one narrow variable, which nothing else could have kept out of a register.
    is_volatile: bool = False


class StackFrame(NamedTuple):
    """Offsets are from the stack pointer at entry."""

    bottom: int = 0
    objects: tuple[StackObject, ...] = ()
    # The one among them that `...` stands for, if the function reads it.
    unnamed_arguments: StackObject | None = None
    # The start and size of each struct that is seen to be copied as a whole.
    copied: tuple[tuple[int, int], ...] = ()
    # The offsets of the instructions that store straight from the stack pointer, or from a frame pointer.
    direct_stores: frozenset[int] = frozenset()
    # The slots of variables that are narrower than a word, each with the type that is loaded from it.
    narrow_homes: tuple[tuple[int, Narrow], ...] = ()

    def holder(self, offset: int) -> StackObject | None:
        for found in self.objects:
            if found.start <= offset < found.start + found.size:
                return found
        return None


@dataclass
class Interface:
    """What the function takes and returns, and how it calls others."""

    declared: Signature | None = None
    parameters: dict[Entry, Var] = field(default_factory=dict)
    # Narrow parameters that are also assigned to, with the size and sign that they are kept extended from.
    narrow: dict[Var, tuple[int, bool]] = field(default_factory=dict)
    # Undeclared parameters of 64 bits.
    wide: set[Var] = field(default_factory=set)
    struct_parameters: list[StackObject] = field(default_factory=list)
    # Words of the arguments that the prologue stores, used or not.
    homed: set[int] = field(default_factory=set)
    # The word of the arguments at which `...` starts.
    first_unnamed: int | None = None
    returns: Literal["nothing", "word", "float"] = "nothing"
    # By the offset of each call; a call that is not here follows no prototype.
    signatures: dict[int, Signature] = field(default_factory=dict)

    def copy(self) -> "Interface":
        return replace(
            self,
            parameters=dict(self.parameters),
            narrow=dict(self.narrow),
            wide=set(self.wide),
            struct_parameters=list(self.struct_parameters),
            homed=set(self.homed),
            signatures=dict(self.signatures),
        )


class Rank(NamedTuple):
    """When a temporary register was handed out."""

    # Integers and floats have a pool of registers each, and ranks in different pools do not compare.
    pool: int
    number: int


@dataclass
class State:
    setting: Setting
    picks: Picks
    blocks: list[Block]
    registers: Registers
    # Whether the epilogue shows a result; None if it does not tell.
    returns_value: bool | None
    interface: Interface = field(default_factory=Interface)
    frame: StackFrame = field(default_factory=StackFrame)
    # For each constant or copy that propagation has met: whether it stays in a variable of its own.
    held: dict[Var, bool] = field(default_factory=dict)
    # Constants that are stored and then combined with another, as in `x = 1; x |= 2`.
    stored_constants: set[Var] = field(default_factory=set)
    # Those that got their constant from another register, which had it for a use of its own.
    reused_constants: set[Var] = field(default_factory=set)
    # By the offset of each instruction that writes a temporary, where the registers show their order.
    ranks: dict[int, Rank] = field(default_factory=dict)

    def copy(self, picks: Picks) -> "State":
        """Passes can run on the copy and leave this as it is, except for what they note on a `Var`."""
        return replace(
            self,
            picks=picks,
            blocks=graph.copied(self.blocks),
            interface=self.interface.copy(),
            held=dict(self.held),
            stored_constants=set(self.stored_constants),
            reused_constants=set(self.reused_constants),
        )
