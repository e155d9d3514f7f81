"""What is known about a value's type. Values that are assigned to each other share a slot."""

from dataclasses import dataclass, field
from typing import NamedTuple

from suiko.c.member_paths import Access, Scales
from suiko.c.types import Pointer, Type


class Part(NamedTuple):
    """A place whose address is taken, relative to a pointer."""

    offset: int
    scales: Scales


@dataclass(eq=False)
class Slot:
    # From the context: what it was declared or read as, and what it is passed as.
    type: Type | None = None
    hints: list[Type] = field(default_factory=list)
    # The size of float that it is computed with; and, weaker, that it is only moved as.
    floating: int = 0
    moved_as_float: int = 0
    is_integer: bool = False
    is_wide: bool = False
    is_called: bool = False
    is_unaligned: bool = False
    # Positive for signed.
    votes: int = 0
    # What it points at, as far as the code shows.
    cells: dict[Access, "Slot"] = field(default_factory=dict)
    parts: dict[Part, "Slot"] = field(default_factory=dict)
    stride: int = 0
    is_volatile: bool = False
    _merged: "Slot | None" = None

    @property
    def root(self) -> "Slot":
        while self._merged:
            self = self._merged
        return self

    @property
    def points(self) -> bool:
        root = self.root
        return bool(root.cells or root.parts or root.hints or root.stride or root.is_called) or isinstance(
            root.type, Pointer
        )

    @property
    def float_size(self) -> int:
        return self.floating or (0 if self.is_integer or self.points else self.moved_as_float)

    def merge(self, other: "Slot") -> None:
        ours, theirs = self.root, other.root
        if ours is theirs:
            return
        theirs._merged = ours
        ours.type, ours.stride = ours.type or theirs.type, ours.stride or theirs.stride
        ours.hints += theirs.hints
        ours.floating = max(ours.floating, theirs.floating)
        ours.moved_as_float = max(ours.moved_as_float, theirs.moved_as_float)
        ours.votes += theirs.votes
        ours.is_integer |= theirs.is_integer
        ours.is_wide |= theirs.is_wide
        ours.is_called |= theirs.is_called
        ours.is_unaligned |= theirs.is_unaligned
        ours.is_volatile |= theirs.is_volatile
        for access, cell in list(theirs.cells.items()):
            ours.root.cells.setdefault(access, cell).merge(cell)
        for part, inner in list(theirs.parts.items()):
            ours.root.parts.setdefault(part, inner).merge(inner)
