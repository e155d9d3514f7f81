"""Joins the kinds of functions that lie together in assembly, and use their objects alike.

A function that is only called through a table in data that is not built, or by no one, meets no other's pointer. But
the functions of one object were written in one file, and so still lie side by side.
"""

from collections import Counter
from collections.abc import Collection

from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program.pointers import Pointer, Pointers

# How many functions before and after one are its neighbours.
_REACH = 4
_LEAST_AGREEMENTS = 3
# Of the accesses of the kind that has fewer.
_LEAST_AGREEING_SHARE = 0.6


def merge_neighbours(pointers: Pointers, current: Collection[Route]) -> None:
    """`current` has the routes by which callbacks find their objects."""
    subjects = pointers.subjects
    arriving = [_arriving(pointers, number, current) for number in range(len(subjects))]
    for number, own in enumerate(arriving):
        around = range(max(0, number - _REACH), min(len(subjects), number + _REACH + 1))
        near = [other for other in around if other != number and subjects[other].unit == subjects[number].unit]
        for pointer in own:
            # Two pointers of one function are two objects, more often than not.
            taken = {other.root for other in own}
            kinds = dict.fromkeys(one.root for other in near for one in arriving[other] if one.root not in taken)
            if best := _most_alike(pointer.root, kinds):
                pointer.merge(best)


def _arriving(pointers: Pointers, number: int, current: Collection[Route]) -> list[Pointer]:
    """The objects that a function in assembly is given."""
    if pointers.subjects[number].is_in_c:
        return []
    own = pointers.by_subject[number]
    return [pointer for route, pointer in own.items() if route in current or routes.parameter_word(route) is not None]


def _most_alike(kind: Pointer, others: Collection[Pointer]) -> Pointer | None:
    """None if two are as good."""
    agreeing: Counter[Pointer] = Counter()
    for other in others:
        # Two that are allocated apart are two kinds, even if they have one size.
        if (kind.layout.size and other.layout.size) or not kind.layout.has_room_with(other.layout):
            continue
        agreements, conflicts = kind.layout.compare(other.layout)
        fewer = min(len(kind.layout.fields), len(other.layout.fields))
        if not conflicts and agreements >= max(_LEAST_AGREEMENTS, _LEAST_AGREEING_SHARE * fewer):
            agreeing[other] = agreements
    ranked = agreeing.most_common(2)
    is_clear = len(ranked) == 1 or (len(ranked) == 2 and ranked[0][1] > ranked[1][1])
    return ranked[0][0] if is_clear else None
