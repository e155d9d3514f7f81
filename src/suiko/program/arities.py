"""How many words of arguments each function takes, by its code. It may have more parameters, which it ignores."""

from collections.abc import Iterator, Sequence

from suiko.lift import routes
from suiko.program.pointers import Subject
from suiko.program.survey import NOTHING_SEEN


def words_taken(subjects: Sequence[Subject]) -> list[int | None]:
    """By subject. None where that cannot be told, as for one that leaves a register to a call through a pointer."""
    read = [_words_read(subject) for subject in subjects]
    # What is left for a function that cannot be seen may or may not be taken.
    possible = [set(words) for words in read]
    handed_on: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for caller, subject in enumerate(subjects):
        for own_word, callee, word in _handed_on(subject):
            if callee is None or subjects[callee].survey == NOTHING_SEEN:
                possible[caller].add(own_word)
            else:
                handed_on.setdefault((callee, word), []).append((caller, own_word))
    for words in (read, possible):
        _spread_to_callers(words, handed_on)
    return [
        # A function that hands on some of its arguments untouched hands on the first.
        None if 0 in perhaps - sure or subject.survey == NOTHING_SEEN else _count(sure)
        for subject, sure, perhaps in zip(subjects, read, possible, strict=True)
    ]


def _words_read(subject: Subject) -> set[int]:
    return {word for route in subject.survey.read if (word := routes.parameter_word(route)) is not None}


def _handed_on(subject: Subject) -> Iterator[tuple[int, int | None, int]]:
    """Each of its words that a callee finds in the place of an argument, with that callee and that place."""
    for call in subject.survey.calls:
        for word, passed in enumerate(call.arguments):
            if passed and (own_word := routes.parameter_word(passed.route)) is not None:
                yield own_word, subject.functions.get(call.callee), word


def _spread_to_callers(words: list[set[int]], handed_on: dict[tuple[int, int], list[tuple[int, int]]]) -> None:
    pending = [(number, word) for number, own in enumerate(words) for word in own]
    while pending:
        for caller, word in handed_on.get(pending.pop(), ()):
            if word not in words[caller]:
                words[caller].add(word)
                pending.append((caller, word))


def _count(words: set[int]) -> int:
    return max(words, default=-1) + 1
