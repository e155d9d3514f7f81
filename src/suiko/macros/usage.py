"""How the project's C writes things, place by place. `sighting.py` says what is counted."""

from collections import Counter
from collections.abc import Iterable

# The place of every macro, wherever else it is.
ANYWHERE = "anywhere"
# By place, its forms.
Sightings = dict[str, list[str]]


def refined(chance: float, votes: float, total: float, weight: float = 1) -> float:
    """A chance, once `votes` of `total` closer witnesses are for it. What was known before counts as `weight` more."""
    return (votes + weight * chance) / (total + weight)


class Usage:
    """For each place, how many functions have each form there."""

    def __init__(self, functions: Iterable[Sightings] = ()) -> None:
        self._forms: dict[str, list[str]] = {}
        self._whole: Usage | None = None
        self._hidden: list[Sightings] = []
        self._counts: dict[str, Counter[str]] = {}
        # Itself, and then ever fewer of its functions that are ever closer to the one at hand.
        self.circles = [self]
        for sightings in functions:
            for key, forms in sightings.items():
                self._forms.setdefault(key, []).extend(forms)

    def without(self, functions: Iterable[Sightings]) -> "Usage":
        """As if those, which are among its own, had never been read."""
        rest = Usage()
        rest._whole, rest._hidden = self, list(functions)
        return rest

    def at(self, key: str) -> Counter[str]:
        if key not in self._counts:
            self._counts[key] = self._counted(key)
        return self._counts[key]

    def _counted(self, key: str) -> Counter[str]:
        if self._whole is None:
            # Sorted, so that not even their order tells of a hidden function.
            return Counter(sorted(self._forms.get(key, ())))
        return self._whole.at(key) - Counter(form for sightings in self._hidden for form in sightings.get(key, ()))
