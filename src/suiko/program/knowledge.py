"""What is known of each kind of object, in a form that can be stored, and that says nothing of any one context."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from suiko.c.structs import SHARED_TAG
from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program import conventions, origins
from suiko.program.arities import words_taken
from suiko.program.kinds import Kinds
from suiko.program.pointers import Pointer
from suiko.program.survey import Passed, Use
from suiko.program.written import Written
from suiko.project.entries import Entry

# Of each way, for one kind. A user may declare any one of its functions, so many of those are kept.
_MAX_CLUES, _MAX_PARAMETER_CLUES = 12, 400

# Of what one member is set from or copied to.
_MAX_SOURCES = 3

Way = Literal[
    "parameter", "global", "code", "result", "member", "inside", "passed", "callback", "stored callback", "mentioned",
    "alike", "called",
]  # fmt: skip


class Clue(NamedTuple):
    """Where a context may say what type a kind has. Its pointers are:

    parameter          that word of the function's own parameters
    global, result     the address of that global, or what that function returns
    code               the address of a function
    called             called, for a result of `word` words
    member, inside     loaded from that offset in another kind, or the address of that offset
    passed             passed as that word to the function
    callback           the parameter `word` of what is passed to the function as its word `offset`
    stored callback    the parameter `word` of what is stored at that offset in another kind
    mentioned          used by a function in C, whose text names their type among others
    alike              like another kind's in having a number at some offset that is added to one fixed address
    """

    way: Way
    name: str = ""
    word: int = 0
    kind: int = 0
    offset: int = 0


class Kind(NamedTuple):
    # For a struct that has to be invented. Empty if only one function would have it.
    tag: str
    size: int
    # Each with the number of pointers that have it.
    uses: list[tuple[Use, int]]
    # By offset, the kind that a member points at.
    members: list[tuple[int, int]]
    # The offset and the stride of a member whose address is passed, with the callee and the word.
    addressed: list[tuple[int, int, str, int]]
    clues: list[Clue]
    # By offset, where else a member's value is, in the functions that are still in assembly.
    sources: list[tuple[int, Clue]]
    # An offset and a stride that a loop indexes, with the number of its turns.
    lengths: list[tuple[int, int, int]]


class Knowledge:
    """Each entry is kept as text until it is asked for, since one function needs only a few."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._stored = stored
        self._kinds: dict[int, Kind] = {}

    def kinds_of(self, function_key: str) -> dict[Route, int]:
        found: dict[Route, int] = json.loads(self._stored["routes"].get(function_key, "{}"))
        return found

    def kind(self, number: int) -> Kind:
        if number not in self._kinds:
            tag, size, uses, members, addressed, clues, sources, lengths = json.loads(self._stored["kinds"][number])
            counted = [(Use.recalled(use), count) for use, count in uses]
            sourced = [(offset, Clue(*clue)) for offset, clue in sources]
            clues = [Clue(*clue) for clue in clues]
            self._kinds[number] = Kind(tag, size, counted, members, addressed, clues, sourced, lengths)
        return self._kinds[number]

    def written(self, function: str) -> Written | None:
        """None unless exactly one function of that name is in C."""
        found = self._stored["written"].get(function)
        return Written(*json.loads(found)) if found else None

    def functions_in(self, file: str) -> list[tuple[int, str]]:
        """Those in C, each after its line."""
        return [(line, name) for line, name in json.loads(self._stored["files"].get(file, "[]"))]

    def conventions(self, hidden: Collection[str]) -> conventions.Conventions:
        return conventions.Conventions(self._stored["conventions"], hidden)

    def usual_at(self, origin: str, hidden: Collection[str]) -> origins.Usual:
        return origins.usual(self._stored["origins"].get(origin, "[]"), hidden)

    @property
    def words_taken(self) -> Mapping[str, int]:
        """For each function that has a name of its own, and whose code tells."""
        found: Mapping[str, int] = self._stored["words"]
        return found

    def parameter_kind(self, function: str, word: int) -> int | None:
        key = self._stored["keys"].get(function)
        return self.kinds_of(key).get(routes.of_parameter(word)) if key else None


def as_stored(kinds: Kinds, entries: Sequence[Entry], written: Sequence[Written | None]) -> dict[str, Any]:
    """`entries` and `written` are by subject."""
    described, keys = _Description(kinds), [entry.key for entry in entries]
    by_file: dict[str, list[tuple[int, str]]] = {}
    for entry, text in zip(entries, written, strict=True):
        if text and entry.place:
            by_file.setdefault(entry.file, []).append((entry.place.first, entry.name))
    names = Counter(subject.name for subject in kinds.pointers.subjects)
    unique = [(n, subject.name) for n, subject in enumerate(kinds.pointers.subjects) if names[subject.name] == 1]
    words = words_taken(kinds.pointers.subjects)
    return {
        "kinds": [json.dumps(kind) for kind in described.kinds()],
        "routes": {
            key: json.dumps({route: described.numbers[pointer.root] for route, pointer in own.items()})
            for key, own in zip(keys, kinds.pointers.by_subject, strict=True)
        },
        "written": {name: json.dumps(written[number]) for number, name in unique if written[number]},
        "keys": {name: keys[number] for number, name in unique},
        "words": {name: words[number] for number, name in unique if words[number] is not None},
        "files": {file: json.dumps(functions) for file, functions in by_file.items()},
        "conventions": conventions.as_stored(kinds.pointers.subjects, written),
        "origins": origins.as_stored(kinds.pointers.subjects, written),
    }


class _Description:
    def __init__(self, kinds: Kinds) -> None:
        self._found, self._subjects = kinds, kinds.pointers.subjects
        self._groups: dict[Pointer, list[Pointer]] = {}
        for pointer in kinds.pointers:
            self._groups.setdefault(pointer.root, []).append(pointer)
        self.numbers = {root: number for number, root in enumerate(self._groups)}
        self._tags: Counter[str] = Counter()

    def kinds(self) -> list[Kind]:
        kinds = [self._kind(root, group) for root, group in self._groups.items()]
        for (owner, step), held in self._found.members.items():
            if (offset := routes.offset_of(step)) is not None:
                kinds[self.numbers[owner]].members.append((offset, self.numbers[held]))
        for pointer, offset, callee, word, parameter in self._found.arguments:
            number = self.numbers[pointer.root]
            if parameter and parameter.root is pointer.root and not offset:
                continue
            kinds[number].addressed.append((offset, 0, callee, word))
            if not offset:
                kinds[number].clues.append(Clue("passed", callee, word))
            if parameter:
                kinds[self.numbers[parameter.root]].clues.append(Clue("inside", kind=number, offset=offset))
        self._add_callback_clues(kinds)
        self._add_likenesses(kinds)
        self._add_elements(kinds)
        self._add_sources(kinds)
        self._add_calls(kinds)
        self._tag_members(kinds)
        return [kind._replace(addressed=sorted(set(kind.addressed)), clues=_few(kind.clues)) for kind in kinds]

    def _kind(self, root: Pointer, group: list[Pointer]) -> Kind:
        uses = Counter(use for one in group for use in self._found.pointers.uses_of(one))
        clues = [clue for pointer in group for clue in self._own_clues(pointer)]
        tag = self._tag(group) if len({pointer.subject for pointer in group}) > 1 else ""
        return Kind(tag, root.layout.size, sorted(uses.items()), [], [], clues, [], [])

    def _tag(self, group: list[Pointer]) -> str:
        """By its global, or by the first function that has it."""
        stem = routes.global_name(group[0].route) or self._subjects[group[0].subject].name
        self._tags[stem] += 1
        tag = SHARED_TAG + (stem if self._tags[stem] == 1 else f"{stem}_{self._tags[stem]}")
        return tag if tag.isidentifier() else ""

    def _tag_members(self, kinds: list[Kind]) -> None:
        """A shared struct has to name what its members point at, even if only one function follows them."""
        groups = list(self._groups.values())
        for _, held in [member for kind in kinds if kind.tag for member in kind.members]:
            kinds[held] = kinds[held]._replace(tag=kinds[held].tag or self._tag(groups[held]))

    def _own_clues(self, pointer: Pointer) -> list[Clue]:
        subject, clues = self._subjects[pointer.subject], self._route_clues(pointer.subject, pointer.route)
        is_mentioned = subject.is_in_c and not routes.global_name(pointer.route)
        return [Clue("mentioned", subject.name), *clues] if is_mentioned else clues

    def _route_clues(self, number: int, route: Route) -> list[Clue]:
        owner, step = routes.last_step(route)
        if owner and (offset := routes.offset_of(step)) is not None:
            holder = self._found.pointers.by_subject[number][owner].root
            return [Clue("member", kind=self.numbers[holder], offset=offset)]
        if (word := routes.parameter_word(route)) is not None:
            return [Clue("parameter", self._subjects[number].name, word)]
        if name := routes.global_name(route):
            return [Clue("global", name)]
        callee = self._callees[number].get(route)
        return [Clue("result", callee)] if callee else []

    @cached_property
    def _callees(self) -> list[dict[Route, str]]:
        return [{routes.of_result(call.at): call.callee for call in s.survey.calls} for s in self._subjects]

    def _add_likenesses(self, kinds: list[Kind]) -> None:
        """Few structs keep a pointer as a distance from a fixed address, so that one member gives its owner away."""
        owners: dict[str, Counter[int]] = {}
        for pointer in self._found.pointers:
            owner, step = routes.last_step(pointer.route)
            if owner and routes.offset_of(step) is None:
                holder = self._found.pointers.by_subject[pointer.subject][owner].root
                owners.setdefault(step, Counter())[self.numbers[holder]] += 1
        for counts in owners.values():
            ((commonest, _),) = counts.most_common(1)
            for number in counts.keys() - {commonest}:
                kinds[number].clues.append(Clue("alike", kind=commonest))

    def _add_elements(self, kinds: list[Kind]) -> None:
        for subject, own in zip(self._subjects, self._found.pointers.by_subject, strict=True):
            for (route, offset), stride, callee, word in subject.survey.elements:
                if route in own:
                    kinds[self.numbers[own[route].root]].addressed.append((offset, stride, callee, word))
            for (route, offset), stride, elements in subject.survey.lengths:
                if route in own:
                    kinds[self.numbers[own[route].root]].lengths.append((offset, stride, elements))

    def _add_sources(self, kinds: list[Kind]) -> None:
        found: dict[tuple[int, int], dict[Clue, None]] = {}
        for number in (number for number, subject in enumerate(self._subjects) if not subject.is_in_c):
            for clues in self._places_of_values(number):
                for member in (clue for clue in clues if clue.way == "member"):
                    others = (clue for clue in clues[: _MAX_SOURCES + 1] if clue != member)
                    found.setdefault((member.kind, member.offset), {}).update(dict.fromkeys(others))
        for (number, offset), others_found in found.items():
            kinds[number].sources.extend((offset, clue) for clue in list(others_found)[:_MAX_SOURCES])

    def _add_calls(self, kinds: list[Kind]) -> None:
        for subject, own in zip(self._subjects, self._found.pointers.by_subject, strict=True):
            for call in subject.survey.calls:
                owner, step = routes.last_step(call.through)
                if owner in own and (offset := routes.offset_of(step)) is not None:
                    sources = kinds[self.numbers[own[owner].root]].sources
                    clue = Clue("called", word=int(routes.of_result(call.at) in subject.survey.read))
                    if (offset, clue) not in sources:
                        sources.append((offset, clue))

    def _places_of_values(self, number: int) -> Iterable[list[Clue]]:
        """For each value that a function stores: where it comes from, and then the members that it goes to."""
        survey, own = self._subjects[number].survey, self._found.pointers.by_subject[number]
        places: dict[Passed, list[Clue]] = {}
        for place, value in (*survey.stores, *survey.other_stores):
            if value not in places:
                places[value] = self._origin(number, value)
            if place.route in own:
                places[value].append(Clue("member", kind=self.numbers[own[place.route].root], offset=place.offset))
        return places.values()

    def _origin(self, number: int, value: Passed) -> list[Clue]:
        pointers = self._found.pointers
        if pointers.function_at(number, value) is not None:
            return [Clue("code")]
        if name := routes.global_name(value.route):
            return [Clue("global", name, offset=value.offset)]
        if not value.offset:
            return self._route_clues(number, value.route)
        return [Clue("inside")] if value.route in self._subjects[number].survey.uses else []

    def _add_callback_clues(self, kinds: list[Kind]) -> None:
        by_subject = self._found.pointers.by_subject
        for handing in self._found.handings:
            holder = by_subject[handing.subject].get(handing.place.route) if handing.place else None
            for route, pointer in by_subject[handing.callback].items():
                word, clues = routes.parameter_word(route), kinds[self.numbers[pointer.root]].clues
                if word is not None and handing.call:
                    clues.append(Clue("callback", handing.call.callee, word, offset=handing.word))
                elif word is not None and handing.place and holder:
                    clues.append(Clue("stored callback", "", word, self.numbers[holder.root], handing.place.offset))


def _few(clues: list[Clue]) -> list[Clue]:
    kept, counts = [], Counter[str]()
    for clue in dict.fromkeys(clues):
        counts[clue.way] += 1
        if counts[clue.way] <= (_MAX_PARAMETER_CLUES if clue.way == "parameter" else _MAX_CLUES):
            kept.append(clue)
    return kept
