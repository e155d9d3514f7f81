"""What a compiler's debug information says of one function: each instruction's line, and where its variables lie."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_WHOLE_FUNCTION = 1 << 32


class Home(NamedTuple):
    """Where a parameter or a local lies, from one offset in its function up to another."""

    variable: str
    # As listings spell it. Empty for a place on the stack.
    register: str = ""
    # Bytes above the stack pointer, once the frame is made.
    slot: int | None = None
    start: int = 0
    end: int = _WHOLE_FUNCTION


@dataclass(frozen=True)
class DebugInfo:
    """Either part may be empty. Old compilers give a variable one home for the whole function, even if it is dead
    for most of that, so several may share a register."""

    # From each of these offsets on, in rising order, the instructions come from this line.
    lines: tuple[tuple[int, int], ...] = ()
    homes: tuple[Home, ...] = ()

    @cached_property
    def _offsets(self) -> list[int]:
        return [offset for offset, _ in self.lines]

    def line_at(self, offset: int) -> int:
        """From 1; 0 if it is not known."""
        index = bisect_right(self._offsets, offset)
        return self.lines[index - 1][1] if index else 0

    def in_register(self, register: str, offset: int) -> list[str]:
        homes = (home for home in self.homes if home.register == register and home.start <= offset < home.end)
        return list(dict.fromkeys(home.variable for home in homes))

    def in_slot(self, slot: int) -> list[str]:
        return list(dict.fromkeys(home.variable for home in self.homes if home.slot == slot))
