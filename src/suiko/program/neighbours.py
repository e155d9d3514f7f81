"""Joins the kinds of functions that lie together in assembly, and use their objects alike.

A function that is only called through a table in data that is not built, or by no one, meets no other's pointer. But
the functions of one object were written in one file, and so still lie side by side.
"""

from collections import Counter
from collections.abc import Collection

from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program.layouts import Layout
from suiko.program.pointers import Pointer, Pointers

# How many functions before and after one are its neighbours.
_REACH = 4
_LEAST_AGREEMENTS = 3
# Of the accesses of the kind that has fewer.
_LEAST_AGREEING_SHARE = 0.6
# Of the neighbours that get one kind in the same way, and of the function's own accesses.
_LEAST_TAKERS, _LEAST_SHARE_IN_ITS_PLACE = 2, 0.5


def merge_neighbours(pointers: Pointers, current: Collection[Route], inner: Collection[Pointer]) -> None:
    """`current` has the routes by which callbacks find their objects, and `inner` the parameters that get a member."""
    subjects = pointers.subjects
    arriving = [_arriving(pointers, number, current) for number in range(len(subjects))]
    for number, own in enumerate(arriving):
        around = range(max(0, number - _REACH), min(len(subjects), number + _REACH + 1))
        near = [other for other in around if other != number and subjects[other].unit == subjects[number].unit]
        for pointer in own:
            # Two pointers of one function are two objects, more often than not.
            taken = {other.root for other in own}
            theirs = [one for other in near for one in arriving[other] if one.root not in taken]
            theirs = [one for one in theirs if not _are_part_and_whole(pointer, one, inner)]
            kinds = dict.fromkeys(one.root for one in theirs)
            in_its_place = [one.root for one in theirs if one.route == pointer.route]
            if best := _most_alike(pointer.root, kinds) or _usual_there(pointer.root, in_its_place):
                pointer.merge(best)


def _are_part_and_whole(one: Pointer, other: Pointer, inner: Collection[Pointer]) -> bool:
    """What lies inside an object is not one that is allocated."""
    return any(part in inner and whole.root.layout.size for part, whole in ((one, other), (other, one)))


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


def _usual_there(kind: Pointer, in_its_place: list[Pointer]) -> Pointer | None:
    """A short function has too few accesses to go by. Less is enough if several neighbours get one kind in that way."""
    takers = Counter(in_its_place)
    fitting = [other for other in takers if takers[other] >= _LEAST_TAKERS and _fits_in(kind.layout, other.layout)]
    return fitting[0] if len(fitting) == 1 else None


def _fits_in(own: Layout, usual: Layout) -> bool:
    if own.size or not own.has_room_with(usual):
        return False
    agreements, conflicts = own.compare(usual)
    # Where the size is known, ending inside it is evidence too.
    least = 1 if usual.size else max(1, _LEAST_SHARE_IN_ITS_PLACE * len(own.fields))
    return not conflicts and agreements >= least
