"""Merges the pointers of all functions into kinds of object.

Pointers are of one kind if they are passed for one parameter, are one function's result, lie in one member, or are the
two ends of a callback's rule. But a parameter, a result or a member whose pointers conflict holds different things, and
merges none of them. Nor does a function that is in C: it says what it takes, and that is often only the first member of
what it is given.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program.callbacks import Handing, find_handings, merge_callbacks
from suiko.program.neighbours import merge_neighbours
from suiko.program.pointers import Pointer, Pointers, Subject, merge_if_alike
from suiko.program.survey import CallSite, Passed

# Merging two owners brings their members together, and merging those, their own.
_ROUNDS, _FIRST_ROUND_WITH_NEIGHBOURS = 5, 2


class Argument(NamedTuple):
    """A pointer, plus an offset, that is passed for a parameter."""

    pointer: Pointer
    offset: int
    callee: str
    word: int
    # None where the program lacks the callee's code.
    parameter: Pointer | None


class Kinds(NamedTuple):
    pointers: Pointers
    arguments: list[Argument]
    # By the kind of owner and the step: what that member holds, if it holds one kind.
    members: dict[tuple[Pointer, str], Pointer]
    handings: list[Handing]


def find_kinds(subjects: Sequence[Subject]) -> Kinds:
    pointers = Pointers(subjects)
    # Each finds pointers that their own functions only hand on, and so gives the other more to go on.
    offers = list(_offers(pointers))
    _arguments(pointers, offers)
    handings = list(find_handings(pointers))
    current = {route for route in merge_callbacks(pointers, handings) if routes.is_from_global(route)}
    # Which functions a member holds shows only once its owners have met.
    direct = _arguments(pointers, offers)
    _merge_globals(pointers)
    _merge_parameters(pointers, direct, _given_members(pointers, direct))
    arguments = _arguments(pointers, [*offers, *_offers_through_members(pointers, handings)])
    _merge_results(pointers)
    stored = list(_stored_pointers(pointers))
    _merge_globals(pointers)
    _merge_single_objects(pointers, arguments)
    inner = _given_members(pointers, arguments)
    members: dict[tuple[Pointer, str], Pointer] = {}
    for number in range(_ROUNDS):
        _merge_parameters(pointers, arguments, inner)
        _merge_during_calls(pointers, current)
        # The weakest evidence waits for the rest, but still has a round after it.
        if _FIRST_ROUND_WITH_NEIGHBOURS <= number < _ROUNDS - 1:
            merge_neighbours(pointers, current, inner)
        members = _merge_members(pointers, stored)
    return Kinds(
        pointers, arguments, {(owner.root, step): held.root for (owner, step), held in members.items()}, handings
    )


class _Offer(NamedTuple):
    """What a call has in the place of an argument. It is a stale value if the callee takes no such argument."""

    caller: int
    passed: Passed
    callee: str
    word: int
    # The callee's position among the subjects. None where the program lacks its code.
    subject: int | None


def _arguments(pointers: Pointers, all_offers: list[_Offer]) -> list[Argument]:
    """Those that the callee takes, and that either side uses as a pointer."""
    offers: dict[tuple[int, Route], list[_Offer]] = {}
    found: list[Argument] = []
    for offer in all_offers:
        if offer.subject is not None:
            offers.setdefault((offer.subject, routes.of_parameter(offer.word)), []).append(offer)
        elif pointer := pointers.by_subject[offer.caller].get(offer.passed.route):
            found.append(Argument(pointer, offer.passed.offset, offer.callee, offer.word, None))
    waiting = _taken_parameters(pointers, offers)
    # A parameter that is only passed on is a pointer if the next one is, or the one before.
    while ready := [parameter for parameter in waiting if _is_pointer(pointers, parameter, waiting[parameter])]:
        for parameter in ready:
            for caller, passed, name, word, _ in waiting.pop(parameter):
                pointer = pointers.get(caller, passed.route)
                found.append(Argument(pointer, passed.offset, name, word, pointers.get(*parameter)))
    return found


def _offers(pointers: Pointers) -> Iterator[_Offer]:
    for number, subject in enumerate(pointers.subjects):
        for call in subject.survey.calls:
            if call.callee:
                yield from _offers_of(pointers, number, call, subject.functions.get(call.callee))


def _offers_of(pointers: Pointers, caller: int, call: CallSite, callee: int | None) -> Iterator[_Offer]:
    for word, passed in enumerate(call.arguments):
        if passed and passed.route and pointers.function_at(caller, passed) is None:
            yield _Offer(caller, passed, call.callee, word, callee)


def _offers_through_members(pointers: Pointers, handings: list[Handing]) -> Iterator[_Offer]:
    """A call through a member is a call of each function that is put there."""
    callbacks: dict[tuple[Pointer, str], dict[int, None]] = {}
    for handing in handings:
        if handing.place and not pointers.subjects[handing.callback].is_in_c:
            owner = pointers.get(handing.subject, handing.place.route)
            callbacks.setdefault((owner.root, str(handing.place.offset)), {})[handing.callback] = None
    for number, subject in enumerate(pointers.subjects):
        for call in (call for call in subject.survey.calls if call.through and not call.callee):
            route, step = routes.last_step(call.through)
            for callback in callbacks.get((pointers.get(number, route).root, step), ()):
                named = call._replace(callee=pointers.subjects[callback].name)
                yield from _offers_of(pointers, number, named, callback)


def _taken_parameters(
    pointers: Pointers, offers: dict[tuple[int, Route], list[_Offer]]
) -> dict[tuple[int, Route], list[_Offer]]:
    """A function takes what it reads, and what it passes on to one that takes it."""
    taken = {}
    pending = [(callee, route) for callee, route in offers if route in pointers.subjects[callee].survey.read]
    while pending:
        parameter = pending.pop()
        if parameter in offers and parameter not in taken:
            taken[parameter] = offers[parameter]
            pending += [(offer.caller, offer.passed.route) for offer in offers[parameter]]
    return taken


def _is_pointer(pointers: Pointers, parameter: tuple[int, Route], offers: list[_Offer]) -> bool:
    callee, route = parameter
    if route in pointers.by_subject[callee]:
        return True
    return any(offer.passed.route in pointers.by_subject[offer.caller] for offer in offers)


def _merge_results(pointers: Pointers) -> None:
    """What a function returns is what its callers follow, or keep."""
    groups: dict[Pointer, list[Pointer]] = {}
    for number, subject in enumerate(pointers.subjects):
        kept = {value.route for _, value in subject.survey.stores}
        for call in subject.survey.calls:
            callee, result = subject.functions.get(call.callee), routes.of_result(call.at)
            if callee is None or not (result in kept or result in pointers.by_subject[number]):
                continue
            returned = pointers.subjects[callee].survey.returned
            if returned and not pointers.subjects[callee].is_in_c and not routes.global_name(returned):
                theirs = pointers.get(callee, returned)
                groups.setdefault(theirs, [theirs]).append(pointers.get(number, result))
    for group in groups.values():
        merge_if_alike(group)


def _stored_pointers(pointers: Pointers) -> Iterator[tuple[Pointer, str, Pointer]]:
    for number, subject in enumerate(pointers.subjects):
        for place, value in subject.survey.stores:
            if value.offset == 0 and value.route in pointers.by_subject[number]:
                yield pointers.get(number, place.route), str(place.offset), pointers.get(number, value.route)


def _merge_globals(pointers: Pointers) -> None:
    first: dict[Route, Pointer] = {}
    for pointer in pointers:
        if routes.global_name(pointer.route):
            first.setdefault(pointer.route, pointer).merge(pointer)


def _merge_single_objects(pointers: Pointers, arguments: list[Argument]) -> None:
    """A function that is only ever given one global works on that very object, unless it is an array."""
    given: dict[Pointer, set[tuple[Pointer, int]]] = {}
    for pointer, offset, _, _, parameter in arguments:
        if parameter and not pointers.subjects[parameter.subject].is_in_c:
            given.setdefault(parameter, set()).add((pointer.root, offset))
    arrays = {
        pointer.root
        for pointer in pointers
        if routes.global_name(pointer.route) and any(use.stride for use in pointers.uses_of(pointer))
    }
    single = [(parameter, *only.pop()) for parameter, only in given.items() if len(only) == 1]
    for parameter, whole, offset in single:
        if routes.global_name(whole.route) and not offset and whole not in arrays:
            merge_if_alike([whole, parameter])


def _given_members(pointers: Pointers, arguments: list[Argument]) -> set[Pointer]:
    """The parameters for which some caller passes a member of an object, or an element of a member."""
    given = {
        parameter
        for pointer, offset, _, _, parameter in arguments
        if parameter and offset and not routes.global_name(pointer.route)
    }
    for subject in pointers.subjects:
        for array, _, name, word in subject.survey.elements:
            if array.offset and (callee := subject.functions.get(name)) is not None:
                given.update(filter(None, [pointers.by_subject[callee].get(routes.of_parameter(word))]))
    return given


def _merge_parameters(pointers: Pointers, arguments: list[Argument], inner: set[Pointer]) -> None:
    groups: dict[Pointer, list[Pointer]] = {}
    for pointer, _, _, _, parameter in arguments:
        # What is a member of one object is likely the first member of another.
        if not parameter or parameter in inner or pointers.subjects[parameter.subject].is_in_c:
            continue
        # A global may be an array of such objects, or start with one.
        if not routes.global_name(pointer.route):
            groups.setdefault(parameter, [parameter]).append(pointer)
    for group in groups.values():
        merge_if_alike(group)


def _merge_during_calls(pointers: Pointers, current: set[Route]) -> None:
    """A global that holds the current object still holds the caller's while a function runs."""
    groups: dict[Pointer, list[Pointer]] = {}
    for number, subject in enumerate(pointers.subjects):
        for call in subject.survey.calls:
            callee = subject.functions.get(call.callee)
            if callee is None or pointers.subjects[callee].is_in_c:
                continue
            for route in sorted(current & pointers.by_subject[callee].keys()):
                theirs = pointers.get(callee, route)
                groups.setdefault(theirs, [theirs]).append(pointers.get(number, route))
    for group in groups.values():
        merge_if_alike(group)


def _merge_members(
    pointers: Pointers, stored: list[tuple[Pointer, str, Pointer]]
) -> dict[tuple[Pointer, str], Pointer]:
    groups: dict[tuple[Pointer, str], list[Pointer]] = {}
    for pointer in list(pointers):
        owner, step = routes.last_step(pointer.route)
        if owner:
            groups.setdefault((pointers.get(pointer.subject, owner).root, step), []).append(pointer)
    for holder, step, value in stored:
        if not routes.global_name(value.route):
            groups.setdefault((holder.root, step), []).append(value)
    merged = {}
    for member, group in groups.items():
        if merge_if_alike(group):
            merged[member] = max(group, key=lambda pointer: len(pointer.root.layout.fields))
    return merged
