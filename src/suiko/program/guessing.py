"""Guesses the struct for a kind of object that no declaration names, by naive Bayes.

A convention for its origin settles it. Otherwise a struct starts with some odds if the functions nearby point at it, if
the file declares it, or if parameters all over the project do. Each access multiplies them by how much likelier it is
for that struct than for any other pointer.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from math import log
from typing import NamedTuple

from suiko.c.context import Context, struct_named
from suiko.c.types import Struct
from suiko.program.explaining import Explaining
from suiko.program.knowledge import Kind, Knowledge
from suiko.program.written import Written

_MAX_NEIGHBOURS = 60
# The next function's having a struct counts for 1, the one after that for 1/2, and the file's declaring it for this.
_IN_THE_FILE = 0.2
# The chance that a pointer is of one of the structs that each source offers.
_SAME_PARAMETER, _NEARBY, _ANYWHERE = 0.5, 0.3, 0.001
# What multiplies the odds: that it starts with what is declared, holds a struct that is passed on, or has the size.
_FOR_EACH_PART = 20
# What divides them: an access that it does not explain, and that would have been a cast.
_FOR_EACH_CAST = 100
_LEAST_ODDS, _LEAST_LEAD, _LEAST_SHARE = 0.3, 2, 0.75
# Where a file has no C yet, most of its objects have no struct yet.
_LEAST_ODDS_ALONE = 100
_LEAST_USES_FOR_A_CONVENTION, _SHARE_FOR_A_CONVENTION = 3, 0.95


class Viewpoint(NamedTuple):
    """The function that types are wanted for."""

    key: str
    # Its C file, and its line there.
    file: str
    line: int
    # The names in that file's declarations, and in its own header's.
    own_names: Collection[str]
    # Nothing is taken from the C of these functions.
    hidden: Collection[str]


class Hints(NamedTuple):
    """How the function comes by a pointer."""

    # If it is a parameter.
    word: int | None
    origins: Sequence[str]
    # What it is declared to point at, though that does not explain its uses.
    declared: Sequence[Struct]


class Guessing:
    def __init__(self, knowledge: Knowledge, context: Context, viewpoint: Viewpoint, explaining: Explaining) -> None:
        self._knowledge, self._context, self._viewpoint, self._explaining = knowledge, context, viewpoint, explaining
        self.conventions = knowledge.conventions(viewpoint.hidden)

    def guess(self, kind: Kind, hints: Hints, share_to_beat: float) -> Struct | None:
        """None unless one struct is both likely, and clearly likelier than the next."""
        if not kind.uses and not self._explaining.inner_structs(kind):
            return None
        for struct in self._conventional(hints.origins):
            if self._share(kind, hints, struct) > max(share_to_beat, _LEAST_SHARE):
                return struct
        odds = {}
        for struct, chance in self._chances(kind, hints.word).items():
            share = self._share(kind, hints, struct)
            if share >= _LEAST_SHARE and share > share_to_beat:
                odds[struct] = log(chance) + self._evidence(kind, hints, struct, share)
        best = max(odds, key=odds.__getitem__, default=None)
        if best is None or odds[best] < log(_LEAST_ODDS if self._neighbours else _LEAST_ODDS_ALONE):
            return None
        rivals = [odds[struct] for struct in odds if not self._are_nested(struct, best)]
        return best if all(odds[best] - rival >= log(_LEAST_LEAD) for rival in rivals) else None

    def _share(self, kind: Kind, hints: Hints, struct: Struct) -> float:
        """What is declared as one struct can only be another that starts with it."""
        if hints.declared and not any(self._explaining.has_at(struct, 0, start) for start in hints.declared):
            return 0.0
        return self._explaining.share(kind, struct, is_guess=True)

    def _evidence(self, kind: Kind, hints: Hints, struct: Struct, share: float) -> float:
        """As a logarithm."""
        uses, passed = [use for use, _ in kind.uses], self._explaining.passed(kind)
        parts = len({offset for offset, _ in passed}) + bool(kind.size) + bool(hints.declared)
        of_accesses = self.conventions.evidence(uses, struct, self._context.size_of(struct) or 1)
        return of_accesses + parts * log(_FOR_EACH_PART) - (1 - share) * len(uses) * log(_FOR_EACH_CAST)

    def _are_nested(self, one: Struct, other: Struct) -> bool:
        return self._explaining.has_at(one, 0, other) or self._explaining.has_at(other, 0, one)

    def _conventional(self, origins: Iterable[str]) -> Iterator[Struct]:
        for origin in origins:
            names, uses = self._knowledge.usual_at(origin, self._viewpoint.hidden)
            all_together = Kind("", 0, uses, [], [], [], [], [])
            for struct in self._structs(names) if len(uses) >= _LEAST_USES_FOR_A_CONVENTION else ():
                if self._explaining.share(all_together, struct, is_guess=True) >= _SHARE_FOR_A_CONVENTION:
                    yield struct

    def _chances(self, kind: Kind, word: int | None) -> dict[Struct, float]:
        usual = self.conventions.structs_with(use for use, _ in kind.uses)
        found = {struct: _ANYWHERE * self.conventions.share_of(struct) for struct in self._structs(usual)}
        sources = [(_NEARBY, self._nearby)]
        if word is not None:
            sources.append((_SAME_PARAMETER, self._shares([[other.parameter(word)] for other in self._neighbours])))
        for chance, shares in sources:
            for struct, share in shares.items():
                found[struct] = found.get(struct, 0) + chance * share
        return {struct: chance for struct, chance in found.items() if chance}

    @cached_property
    def _neighbours(self) -> list[Written]:
        """The file's other functions in C, the nearest first."""
        _, file, own_line, _, hidden = self._viewpoint
        around = sorted((abs(line - own_line), name) for line, name in self._knowledge.functions_in(file))
        nearest = [name for _, name in around if name not in hidden][:_MAX_NEIGHBOURS]
        return [found for name in nearest if (found := self._knowledge.written(name))]

    @cached_property
    def _nearby(self) -> dict[Struct, float]:
        return self._shares([other.pointees for other in self._neighbours], self._viewpoint.own_names)

    def _shares(self, by_neighbour: list[list[str]], own_names: Iterable[str] = ()) -> dict[Struct, float]:
        weights = defaultdict(float, dict.fromkeys(self._structs(own_names), _IN_THE_FILE))
        for distance, names in enumerate(by_neighbour, 1):
            for struct in self._structs(names):
                weights[struct] += 1 / distance
        total = max(1, sum(weights.values()))
        return {struct: weight / total for struct, weight in weights.items()}

    def _structs(self, names: Iterable[str]) -> list[Struct]:
        return [struct for name in names if (struct := struct_named(name, self._context))]
