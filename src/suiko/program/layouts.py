"""Whether two pointers could point at one kind of object, going by the widths of what they load and store."""

from collections.abc import Iterable
from typing import NamedTuple

from suiko.program.survey import Use

# Unions, casts and copies of whole structs make a few accesses of one object conflict. This many that agree excuse one.
_AGREEMENTS_FOR_A_CONFLICT = 4
_WIDEST_ACCESS = 8


class Comparison(NamedTuple):
    agreements: int
    conflicts: int

    @property
    def is_compatible(self) -> bool:
        return self.conflicts * _AGREEMENTS_FOR_A_CONFLICT <= self.agreements


class Layout:
    def __init__(self, uses: Iterable[Use] = ()) -> None:
        # The offset and the size of each access.
        self.fields = {(use.offset, use.size) for use in uses}
        self.end = max((offset + size for offset, size in self.fields), default=0)
        # How much is allocated for the object, if that is known.
        self.size = 0

    def add(self, other: "Layout") -> None:
        self.fields |= other.fields
        self.end, self.size = max(self.end, other.end), self.size or other.size

    def compare(self, other: "Layout") -> Comparison:
        small, large = sorted((self.fields, other.fields), key=len)
        unshared = small - large
        # What one object has at two widths is a union, or is read in part. That conflicts with nothing.
        conflicts = sum(1 for field in unshared if _overlaps(field, large) and not _overlaps(field, small - {field}))
        return Comparison(len(small) - len(unshared), conflicts)

    def has_room_with(self, other: "Layout") -> bool:
        """Whether what is known of their sizes allows them to be one."""
        if self.size and other.size:
            return self.size == other.size
        size = self.size or other.size
        return not size or max(self.end, other.end) <= size

    def is_compatible(self, other: "Layout") -> bool:
        return self.has_room_with(other) and self.compare(other).is_compatible


def _overlaps(field: tuple[int, int], others: set[tuple[int, int]]) -> bool:
    """Accesses are aligned, so a wider one starts at the offset rounded down, and narrower ones start inside."""
    offset, size = field
    width = 1
    while width <= _WIDEST_ACCESS:
        starts = range(offset, offset + size, width) if width < size else (offset - offset % width,)
        if any((start, width) in others for start in starts):
            return True
        width *= 2
    return False
