"""The instructions that differ point at the places to try first."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

_NEAR_BYTES = 12
# The weight of a statement: one of its instructions differs; one near it does; that is not known; none does.
_BLAMED, _NEAR, UNPLACED, _INNOCENT = 1.0, 0.35, 0.6, 0.06
# One wrong instruction disturbs registers far from it. So while there is one, a wrong register counts for this much.
_SHARE_FOR_REGISTERS = 0.35


class Blame:
    def __init__(self, differing: frozenset[int], misshapen: frozenset[int]) -> None:
        """Offsets in the target. The `misshapen` ones differ in more than registers and the stack."""
        self._differing, self._misshapen = differing, misshapen

    @cached_property
    def _sorted(self) -> tuple[list[int], list[int]]:
        return sorted(self._differing), sorted(self._misshapen)

    def weight(self, origin: Sequence[int]) -> float:
        """Of what came from the instructions at these offsets."""
        differing, misshapen = self._sorted
        if not origin or not differing:
            return UNPLACED
        if not misshapen:
            return _by_distance(origin, differing)
        return max(_by_distance(origin, misshapen), _SHARE_FOR_REGISTERS * _by_distance(origin, differing))


NO_BLAME = Blame(frozenset(), frozenset())


def _by_distance(origin: Sequence[int], blamed: Sequence[int]) -> float:
    nearest = math.inf
    for offset in origin:
        index = bisect_left(blamed, offset)
        for neighbour in blamed[max(0, index - 1) : index + 1]:
            nearest = min(nearest, abs(neighbour - offset))
    if nearest == 0:
        return _BLAMED
    return _NEAR if nearest <= _NEAR_BYTES else _INNOCENT
