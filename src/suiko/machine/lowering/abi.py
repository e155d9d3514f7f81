"""Calling conventions: which registers do what, and where each argument and result travels.

The arguments of a call are counted in words. The first few words travel in registers, and the rest on the stack.
For `f(int a, long long b, int c)`:

    word        0     1     2     3     4
    holds       a     -     b     b     c
    AAPCS       r0          r2    r3    sp+0
    o32         a0          a2    a3    sp+16
    MIPS EABI   a0          a2    a3    t0
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from suiko.machine.isa import signed

WORD = 4
DOUBLE_WORD = 2 * WORD


class Shape(NamedTuple):
    """What a calling convention needs to know of an argument's type."""

    size: int
    alignment: int
    is_float: bool


class Passing(NamedTuple):
    """Where one argument travels: in these words, unless it has a float register."""

    word: int
    words: int
    float_register: str = ""

    @property
    def end(self) -> int:
        return self.word + self.words


@dataclass(frozen=True)
class Abi:
    """Arguments go in order, and one that is aligned to 8 bytes starts at an even word."""

    arguments: tuple[str, ...]
    results: tuple[str, str]
    # A call may change the clobbered registers, and gives the saved ones back as they were.
    clobbered: frozenset[str]
    saved: frozenset[str]
    # The addresses of the console's hardware registers, every access to which counts.
    hardware: range
    float_arguments: tuple[str, ...] = ()
    float_result: str = ""
    # Whether the caller keeps a place on the stack, a home, even for the words that travel in registers.
    has_homes: bool = False
    # A larger struct is returned through a pointer, which the caller passes before the arguments.
    largest_struct_in_register: int = WORD
    stack_pointer: str = "sp"
    # Where the return address arrives, if it can be popped straight into the program counter.
    link_register: str = ""
    # Where the code has a frame pointer: its register, and where it points from the stack pointer at entry, if that
    # is not at the bottom of the frame.
    frame_pointer: str = ""
    frame_pointer_offset: int | None = None
    # Whether code reaches `a[i]` on the stack by adding the index to the stack pointer itself, and leaves the array's
    # offset to the load or store.
    indexes_from_stack_pointer: bool = False

    def place(self, shapes: Sequence[Shape], is_variadic: bool = False) -> list[Passing]:
        """Where each of a call's arguments travels."""
        places: list[Passing] = []
        free_word = 0
        for shape in shapes:
            words = (shape.size + WORD - 1) // WORD
            place = Passing(self.aligned(free_word, shape.alignment), words)
            places.append(place)
            free_word = place.end
        return places

    def aligned(self, word: int, alignment: int) -> int:
        """The first word from this one on at which an argument with that alignment may start."""
        if alignment == DOUBLE_WORD and word % 2 == 1:
            return word + 1
        return word

    def takes_float_register(self, are_floats: Sequence[bool]) -> bool:
        """Whether a float would travel in a float register, after arguments that are or are not floats."""
        return False

    @property
    def register_words(self) -> int:
        """How many words of the arguments travel in registers."""
        return len(self.arguments)

    def word_in(self, register: str) -> int | None:
        """The word of the arguments that a register carries, if any."""
        return self.arguments.index(register) if register in self.arguments else None

    def home(self, word: int) -> int:
        """Where a word of the arguments is, or would be, from the stack pointer at the call."""
        if self.has_homes:
            return WORD * word
        return WORD * (word - self.register_words)

    def word_at(self, offset: int) -> int:
        """The reverse of `home`."""
        return (offset - self.home(0)) // WORD

    @property
    def home_bytes(self) -> int:
        """How much a caller keeps at the bottom of its frame for the words that travel in registers."""
        return self.home(self.register_words)


class O32(Abi):
    """Floats at the head of the list travel in float registers, and leave their words unused."""

    def place(self, shapes: Sequence[Shape], is_variadic: bool = False) -> list[Passing]:
        places = super().place(shapes)
        if is_variadic:
            return places
        for index, (shape, register) in enumerate(zip(shapes, self.float_arguments, strict=False)):
            if not shape.is_float:
                break
            places[index] = places[index]._replace(float_register=register)
        return places

    def takes_float_register(self, are_floats: Sequence[bool]) -> bool:
        return len(are_floats) < len(self.float_arguments) and all(are_floats)

    def word_in(self, register: str) -> int | None:
        """For a float register, the word that it stands in for if no double comes before it."""
        if register in self.float_arguments:
            return self.float_arguments.index(register)
        return super().word_in(register)


def _numbered(prefix: str, first: int, last: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(first, last + 1))


AAPCS = Abi(
    arguments=_numbered("r", 0, 3),
    results=("r0", "r1"),
    clobbered=frozenset({*_numbered("r", 0, 3), "r12", "lr"}),
    link_register="lr",
    saved=frozenset(_numbered("r", 4, 11)),
    hardware=range(0x04000000, 0x05000000),
)

_MIPS_SCRATCH = ("at", "v0", "v1", "ra", "hi", "lo", "hi1", "lo1")
MIPS_O32 = O32(
    arguments=_numbered("a", 0, 3),
    results=("v0", "v1"),
    clobbered=frozenset({*_MIPS_SCRATCH, *_numbered("a", 0, 3), *_numbered("t", 0, 9), *_numbered("f", 0, 19)}),
    saved=frozenset(_numbered("s", 0, 8)),
    hardware=range(signed(0xA4000000), signed(0xA5000000)),
    float_arguments=("f12", "f14"),
    float_result="f0",
    has_homes=True,
    largest_struct_in_register=0,
    frame_pointer="s8",
    indexes_from_stack_pointer=True,
)

# The PS2's and the PSP's, for integers only.
MIPS_EABI = Abi(
    arguments=(*MIPS_O32.arguments, *_numbered("t", 0, 3)),
    results=MIPS_O32.results,
    clobbered=MIPS_O32.clobbered,
    saved=MIPS_O32.saved,
    hardware=MIPS_O32.hardware,
    frame_pointer="s8",
    indexes_from_stack_pointer=True,
)
