"""Learns how a callback finds its object, and merges the two ends.

    task = Create(Update, 0x40); ((Boss *)task->data)->timer = 0;        in one function
    void Update(void) { ((Boss *)gCurrent->data)->timer++; }             in another

No call joins these two pointers. But wherever a function's address is `Create`'s first argument, what lies behind the
result has the same layout as what that function reaches through `gCurrent`. A way that nearly always agrees is a rule.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program.pointers import Pointer, Pointers
from suiko.program.survey import CallSite, Passed

# Fewer accesses in common say nothing for a rule.
_TELLING_AGREEMENTS = 2
_LEAST_EXAMPLES = 5
_LEAST_AGREEING_SHARE = 0.85
# An argument is the size if this share of the objects fit in it, and half fill most of it.
_LEAST_FITTING_SHARE, _MOST_OF_IT = 0.9, 0.5
_RESULT, _OWNER = "result", "owner"


class Rule(NamedTuple):
    # How the callback is handed over: to a function, as an argument; or stored, in a member.
    channel: str
    # The object's route in the function that hands it over, from the call or the store if it starts there.
    before: str
    # Its route in the callback.
    after: Route


class Handing(NamedTuple):
    """One function hands another over."""

    channel: str
    subject: int
    callback: int
    # Words for the routes that only this call or store gives a meaning, with those routes.
    starts: dict[str, Route]
    # The call and the word of its arguments; or the place where it is stored.
    call: CallSite | None = None
    word: int = 0
    place: Passed | None = None


class _Example(NamedTuple):
    before: Pointer
    after: Pointer
    call: CallSite | None


def merge_callbacks(pointers: Pointers, handings: list[Handing]) -> set[Route]:
    """Gives the routes by which callbacks find their objects."""
    examples: dict[Rule, list[_Example]] = {}
    for handing in handings:
        for rule, example in _examples(pointers, handing):
            examples.setdefault(rule, []).append(example)
    learned = [rule for rule, found in examples.items() if _holds(found)]
    by_channel: dict[str, list[Rule]] = {}
    for rule in learned:
        by_channel.setdefault(rule.channel, []).append(rule)
    sizes = {rule: _size_word(examples[rule]) for rule in learned if rule.before.startswith(_RESULT)}
    # A rule also holds where one end never touches the object, and only hands it on.
    for handing in handings:
        for rule in by_channel.get(handing.channel, ()):
            if before := _route(rule.before, handing):
                made = pointers.get(handing.subject, before)
                if (size := _numbers(handing.call).get(sizes.get(rule, -1), 0)) >= made.layout.end:
                    made.root.layout.size = made.root.layout.size or size
                made.merge_unless_unlike(pointers.get(handing.callback, rule.after))
    return {rule.after for rule in learned}


def find_handings(pointers: Pointers) -> Iterator[Handing]:
    for number, subject in enumerate(pointers.subjects):
        for call in subject.survey.calls:
            for word, argument in enumerate(call.arguments):
                if (callback := pointers.function_at(number, argument)) is not None and call.callee:
                    yield Handing(f"{call.callee}({word})", number, callback, _starts(call), call, word)
        for place, value in subject.survey.stores:
            if (callback := pointers.function_at(number, value)) is not None:
                yield Handing(f"[{place.offset}]", number, callback, {_OWNER: place.route}, place=place)
                if routes.is_from_global(place.route):
                    yield Handing(
                        f"{place.route}[{place.offset}]", number, callback, {_OWNER: place.route}, place=place
                    )


def _starts(call: CallSite) -> dict[str, Route]:
    starts = {_RESULT: routes.of_result(call.at)}
    for word, argument in enumerate(call.arguments):
        if argument and argument.route and not argument.offset:
            starts[f"argument{word}"] = argument.route
    return starts


def _examples(pointers: Pointers, handing: Handing) -> Iterator[tuple[Rule, _Example]]:
    """Each pointer of the one function with each of the callback's. Globals themselves need no rule."""
    afters = [after for after in pointers.by_subject[handing.callback].values() if _comes_from_outside(after.route)]
    for before in pointers.by_subject[handing.subject].values():
        if shape := _shape(before.route, handing):
            for after in afters:
                yield Rule(handing.channel, shape, after.route), _Example(before, after, handing.call)


def _comes_from_outside(route: Route) -> bool:
    is_parameter = routes.parameter_word(routes.parts(route).root) is not None
    return is_parameter or (routes.is_from_global(route) and not routes.global_name(route))


def _shape(route: Route, handing: Handing) -> str:
    """The route in words that other functions could use too. Empty if there are none."""
    if routes.global_name(route):
        return ""
    for word, start in handing.starts.items():
        if route == start or route.startswith(f"{start} "):
            return word + route.removeprefix(start)
    return route if routes.is_from_global(route) else ""


def _route(shape: str, handing: Handing) -> Route:
    """The reverse of `_shape`."""
    if routes.is_from_global(shape):
        return shape
    word = routes.parts(shape).root
    return handing.starts[word] + shape.removeprefix(word) if word in handing.starts else ""


def _holds(examples: list[_Example]) -> bool:
    if len(examples) < _LEAST_EXAMPLES:
        return False
    # Code that was pasted five times is still one example.
    distinct = {
        (frozenset(before.layout.fields), frozenset(after.layout.fields)): (before.layout, after.layout)
        for before, after, _ in examples
    }
    comparisons = [before.compare(after) for before, after in distinct.values()]
    agreeing = sum(1 for found in comparisons if found.is_compatible and found.agreements >= _TELLING_AGREEMENTS)
    conflicting = sum(1 for found in comparisons if not found.is_compatible)
    return agreeing >= max(_LEAST_EXAMPLES, _LEAST_AGREEING_SHARE * (agreeing + conflicting))


def _size_word(examples: list[_Example]) -> int:
    """If the call allocates the object, one of its arguments is a number that the accesses just fit in. Else -1."""
    fitting: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for example in examples:
        end = max(example.before.layout.end, example.after.layout.end)
        for word, number in _numbers(example.call).items():
            fitting[word] += end <= number
            filled[word] += _MOST_OF_IT * number <= end <= number
    for word, count in filled.most_common(1):
        if fitting[word] >= _LEAST_FITTING_SHARE * len(examples) and count >= _MOST_OF_IT * len(examples):
            return word
    return -1


def _numbers(call: CallSite | None) -> dict[int, int]:
    arguments = call.arguments if call else ()
    return {word: argument.offset for word, argument in enumerate(arguments) if argument and not argument.route}
