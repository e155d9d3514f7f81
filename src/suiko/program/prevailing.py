"""Where the functions that share an object use one place in different ways: the ways that its members should follow."""

from collections import Counter

from suiko.machine.lowering.abi import WORD
from suiko.program.survey import Use

# Each with the number of pointers that have it.
Counted = list[tuple[Use, int]]


def prevailing(uses: Counted) -> Counted:
    return _without_wide_accesses(_with_outer_strides(uses))


def _without_wide_accesses(uses: Counted) -> Counted:
    """A wide access over narrower members copies, clears or tests them at once; unless more functions take it whole."""
    fixed = [(use, users) for use, users in uses if not use.stride]
    users_at = Counter[tuple[int, int]]()
    for use, users in fixed:
        users_at[use.offset, use.size] += users

    def is_several_members(wide: Use) -> bool:
        narrower = (size for size in (1, 2) if size < wide.size <= WORD)
        inside = [(wide.offset + at, size) for size in narrower for at in range(0, wide.size, size)]
        # A halfword's low byte is often read alone, and that says nothing.
        if wide.size < WORD and not all(users_at[part] for part in inside):
            return False
        return sum(users_at[part] for part in inside) > users_at[wide.offset, wide.size]

    return [(use, users) for use, users in uses if use.stride or not is_several_members(use)]


def _with_outer_strides(uses: Counted) -> Counted:
    """One member is in one array. A shorter stride there is of a row's index, or of an index that was multiplied."""
    longest: dict[int, int] = {}
    for use, _ in uses:
        longest[use.offset] = max(use.stride, longest.get(use.offset, 0))
    return [(use, users) for use, users in uses if use.stride in (0, longest[use.offset])]
