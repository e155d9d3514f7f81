"""Says how likely each name for a number is at a place, from what the project's other functions write there.

The chance is refined step by step: by the share that a family of names has of the place, and then of the very value
there; for any struct's member of that name, and then for this struct's; in the whole project, and then nearby.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

from suiko.macros.definitions import Definitions, rounded
from suiko.macros.numbers.spellings import PLAIN, SIZE, Spellings, family_of
from suiko.macros.places import Keys, by_breadth, is_constants_name, is_loose
from suiko.macros.sighting import BARE, BITS
from suiko.macros.usage import Usage, refined

# With nothing counted yet, the chance that a family has a place.
_UNKNOWN = 0.1
# How many witnesses it takes to halve the doubt.
_DOUBT_OF_A_FAMILY, _DOUBT_OF_A_VALUE, _DOUBT_NEARBY = 0.3, 1.0, 1.5
# It takes so many more at a place that unrelated things share.
_LOOSENESS = 2.5
# 0 and 1 are written plainly even among names, so a family that has a place is less sure of them.
_FOR_SMALL_VALUES = {0: 0.6, 1: 0.9}
# Only the families that have most of a place are asked for names that it has not seen.
_MOST_FAMILIES = 2
# A place has flags if so many of its constants are combined or tested as bits.
_SHARE_OF_BITS = 0.1
Value = int | float


class _Witnesses:
    """The constants that some functions have at a place."""

    def __init__(self, usage: Usage, keys: Keys, definitions: Definitions, spellings: Spellings) -> None:
        # One function is sighted under each of several keys.
        sighted: Counter[str] = Counter()
        for key in keys:
            sighted |= usage.at(key)
        self.looseness = _LOOSENESS if is_loose(keys[0]) else 0
        self.has_bits = sighted.pop(BITS, 0) >= max(1, _SHARE_OF_BITS * sighted.total())
        self.by_value: dict[Value, Counter[str]] = {0: Counter({"0": sighted.pop(BARE, 0)})}
        self.by_family: dict[str, Counter[str]] = {}
        self.families: Counter[str] = Counter()
        for form, count in sighted.items():
            may_be_constant = not form.isidentifier() or form in definitions.macros or spellings.enumerators(form)
            value = definitions.number(form) if may_be_constant else None
            if value is not None:
                self.by_value.setdefault(rounded(value), Counter())[form] += count
                self.by_family.setdefault(family_of(form), Counter())[form] = count
            # Another file's names have no value here, but show that the place has several families.
            if (value or family_of(form) != PLAIN) and (value is not None or is_constants_name(form) or "(" in form):
                self.families[family_of(form)] += count

    def of(self, value: Value) -> Counter[str]:
        return self.by_value.get(value) or Counter()


class Vocabulary:
    """The constants of one place."""

    def __init__(self, keys: Keys, usage: Usage, definitions: Definitions, spellings: Spellings) -> None:
        self._spellings = spellings
        # For each circle, from the broadest place to the narrowest.
        self._circles = [
            [_Witnesses(circle, group, definitions, spellings) for group in by_breadth(keys)]
            for circle in usage.circles
        ]

    @cached_property
    def _all(self) -> list[_Witnesses]:
        return [witnesses for circle in self._circles for witnesses in circle]

    @property
    def has_bits(self) -> bool:
        return any(witnesses.has_bits for witnesses in self._all)

    def chance_of_family(self, family: str, value: Value | None = None, ruled_out: Collection[str] = ()) -> float:
        """That the number here is written in that family, and given that it is in none of those that are ruled out."""
        chance = _UNKNOWN
        for circle in self._circles:
            is_nearby = circle is not self._circles[0]
            for witnesses in circle:
                counts = witnesses.families
                # Neighbours only tell whether this author names such things.
                total = (
                    counts[family] + counts[PLAIN]
                    if is_nearby
                    else counts.total() - sum(counts[other] for other in ruled_out)
                )
                doubt = witnesses.looseness + (_DOUBT_NEARBY if is_nearby else _DOUBT_OF_A_FAMILY)
                chance = refined(chance, counts[family], total, doubt)
            if value is None:
                continue
            chance *= 1 if is_nearby or isinstance(value, float) else _FOR_SMALL_VALUES.get(value, 1)
            for witnesses in circle:
                seen = witnesses.of(value)
                votes = sum(count for form, count in seen.items() if family_of(form) == family)
                chance = refined(chance, votes, seen.total(), witnesses.looseness + _DOUBT_OF_A_VALUE)
        return chance

    def _families(self, value: Value) -> Iterator[str]:
        for witnesses in self._all:
            yield from map(family_of, witnesses.of(value))
            yield from (family for family, _ in witnesses.families.most_common(_MOST_FAMILIES))

    def _members(self, family: str, value: Value) -> dict[str, float]:
        """The family's forms for the value, each with its chance among them."""
        seen = [
            Counter({form: n for form, n in each.of(value).items() if family_of(form) == family}) for each in self._all
        ]
        alike: Counter[str] = Counter()
        if not any(seen):
            # What other structs have in a member of that name vouches only for the very names that they have.
            places = [each for each in self._circles[0] if not each.looseness or family.endswith("(")]
            narrowest = (each.by_family[family] for each in reversed(places) if family in each.by_family)
            alike = self._spellings.like(next(narrowest, Counter()), value)
        chances = {form: count / alike.total() for form, count in alike.items()}
        for counts in filter(None, seen):
            forms = chances.keys() | counts.keys()
            doubt = _DOUBT_OF_A_VALUE if chances else 0
            chances = {form: refined(chances.get(form, 0), counts[form], counts.total(), doubt) for form in forms}
        return chances

    def likeliest(self, value: Value, least: float) -> tuple[str, float]:
        """The form and its chance. The form is empty unless one has at least that chance."""
        value = rounded(value)
        found = [(least, "")]
        families = set(self._families(value)) - {PLAIN, SIZE}
        # A macro of numbers that cannot give this one is no rival.
        ruled_out = {family for family in families if family.endswith("(") and not self._members(family, value)}
        for family in families - ruled_out:
            chance = self.chance_of_family(family, value, ruled_out)
            if chance >= least:
                found += ((chance * share, form) for form, share in self._members(family, value).items())
        chance, form = max(found)
        return form, chance
