"""Every pointer of every function, and the kinds of object that they have been merged into so far."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program.layouts import Layout
from suiko.program.survey import Passed, Survey, Use

# Of the pointers that meet in one parameter or member, this share may conflict with the rest before it is taken to
# hold different things.
_STRAY_SHARE = 0.2


class Subject(NamedTuple):
    """One function of the program."""

    name: str
    survey: Survey
    is_in_c: bool
    # The functions that the names in its code stand for, by their positions among the subjects.
    functions: Mapping[str, int]
    # Its object file. The subjects of one are in the order of their addresses.
    unit: str


class Pointer:
    """Merged ones form a union-find set, whose root has the layout of them all."""

    def __init__(self, subject: int, route: Route, layout: Layout) -> None:
        self.subject, self.route, self.layout = subject, route, layout
        self._merged_into: Pointer | None = None

    @property
    def root(self) -> "Pointer":
        found = self
        while found._merged_into:
            found = found._merged_into
        # Every pointer on the way now leads straight there, so that chains stay short.
        step = self
        while following := step._merged_into:
            step._merged_into = found
            step = following
        return found

    def merge(self, other: "Pointer") -> None:
        smaller, larger = sorted((self.root, other.root), key=lambda root: len(root.layout.fields))
        if smaller is not larger:
            smaller._merged_into = larger
            larger.layout.add(smaller.layout)

    def merge_unless_unlike(self, other: "Pointer") -> None:
        """For two that a rule says are one, and that are kept apart only if they plainly are not."""
        ours, theirs = self.root.layout, other.root.layout
        if ours is not theirs and ours.has_room_with(theirs):
            agreements, conflicts = ours.compare(theirs)
            if conflicts <= agreements:
                self.merge(other)


def merge_if_alike(group: Iterable[Pointer]) -> bool:
    """Merges pointers that meet in one place, unless that place holds different things. Says whether it did."""
    roots = sorted(dict.fromkeys(pointer.root for pointer in group), key=lambda root: -len(root.layout.fields))
    together, alike = Layout(), []
    for root in roots:
        if together.is_compatible(root.layout):
            together.add(root.layout)
            alike.append(root)
    if len(roots) - len(alike) > _STRAY_SHARE * len(roots):
        return False
    for root in alike[1:]:
        alike[0].merge(root)
    return True


class Pointers:
    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.subjects = subjects
        self.by_subject: list[dict[Route, Pointer]] = [{} for _ in subjects]
        for number, subject in enumerate(subjects):
            for route in subject.survey.uses:
                self.get(number, route)

    def get(self, subject: int, route: Route) -> Pointer:
        own = self.by_subject[subject]
        if route not in own:
            own[route] = Pointer(subject, route, Layout(self.subjects[subject].survey.uses.get(route, ())))
        return own[route]

    def uses_of(self, pointer: Pointer) -> Sequence[Use]:
        return self.subjects[pointer.subject].survey.uses.get(pointer.route, ())

    def __iter__(self) -> Iterator[Pointer]:
        return (pointer for own in self.by_subject for pointer in own.values())

    def function_at(self, subject: int, passed: Passed | None) -> int | None:
        """If it is the address of a function."""
        return self.subjects[subject].functions.get(routes.global_name(passed.route)) if passed else None
