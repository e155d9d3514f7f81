"""The neighbours that a candidate has by way of the lifter: the same edits, on a draft with other picks."""

from collections import Counter
from collections.abc import Callable, Container, Hashable
from functools import lru_cache
from typing import NamedTuple

from suiko.search.blame import Blame
from suiko.search.draft import Draft
from suiko.search.experience import Experience
from suiko.search.leanings import pick_leaning
from suiko.search.moves import combined, count_tricks, keep_meaning
from suiko.search.points import Base, Chosen, PickKey, Point, Start
from suiko.search.replay import moves_again, recorded

# The weight of a pick that is about all of the function, and so comes before those about one place.
_WHOLE_FUNCTION = 1.5
# The least weight that is worth a lift: from the best so far, and from any other candidate.
_LEAST_FOR_THE_BEST, _LEAST_FOR_OTHERS = 0.1, 0.3
# Lifts and replays are slow, so they are earned by trying candidates: this many for a lift, or for a replayed step.
_CANDIDATES_PER_LIFT, _CANDIDATES_PER_REPLAYED_STEP = 10, 4
# What is left of a pick's weight, for each edited candidate that it has been tried on.
_FADING = 0.6
_REMEMBERED_LIFTS = 128
# Kinds that the lifter seldom has wrong, or often, going by `suiko report --edits`.
_FACTORS = {"narrow parameter": 0.2, "result": 0.3, "shared types": 0.4, "same register": 1.5, "switch": 1.5}


class Relifter(NamedTuple):
    """What the search needs of the lifter."""

    lift: Callable[[Chosen], Start | None]
    # The kinds of pick that choose between ways to say the same thing. Any other may change the meaning.
    forms: Container[str]
    # A lift costs as much as many rewrites: this many are free, and later ones are earned by trying those.
    free_lifts: int


class Pick(NamedTuple):
    key: PickKey
    option: int


class Picker:
    def __init__(self, lifter: Relifter, is_declared: bool, experience: Experience) -> None:
        self._lifter, self._is_declared, self._experience = lifter, is_declared, experience
        # One pick is tried on many edited candidates, and lifted once for all.
        self._lift = lru_cache(_REMEMBERED_LIFTS)(lambda chosen: lifter.lift(dict(chosen)))
        # The picks of the drafts that have been tried as the lifter wrote them.
        self._tried_unedited: set[Hashable] = set()
        self._replayed_steps = 0
        self._replays: Counter[Hashable] = Counter()

    def can_afford(self, point: Point, candidates: int) -> bool:
        """Whether the candidates tried so far have earned another pick for this one."""
        if self._lift.cache_info().misses > self._lifter.free_lifts + candidates // _CANDIDATES_PER_LIFT:
            return False
        return point.is_lifted or self._replayed_steps <= candidates // _CANDIDATES_PER_REPLAYED_STEP

    def worth_trying(self, point: Point, is_best: bool) -> list[Chosen]:
        """Changes to its picks, the likeliest first."""
        if point.base is None:
            return []
        blame, least = point.blame, _LEAST_FOR_THE_BEST if is_best else _LEAST_FOR_OTHERS
        weights = {
            Pick(key, option): self._weight(Pick(key, option), blame)
            for key, (options, taken) in point.base.choices.items()
            for option in range(options)
            if option != taken
        }
        picks = [pick for pick in weights if weights[pick] >= least]
        style = self._experience.style
        picks.sort(key=lambda pick: -weights[pick] * pick_leaning(style, pick.key.kind, pick.option))
        changes: list[Chosen] = []
        if is_best and not point.trail:
            # A programmer has habits, so a wrong guess is seldom wrong just once.
            throughout = _grouped(picks, lambda pick: (pick.key.kind, pick.option))
            changes += [dict(group) for group in throughout if len(group) > 1]
        # Several decisions about one instruction, such as one for each copy of it, usually go the same way.
        for group in _grouped(picks, lambda pick: (pick.key.kind, pick.key.at, pick.option)):
            if len(group) > 1:
                changes.append(dict(group))
            changes += [dict([pick]) for pick in group]
        return changes

    def _weight(self, pick: Pick, blame: Blame) -> float:
        nearness = blame.weight([pick.key.at]) if pick.key.at else _WHOLE_FUNCTION
        nearness *= _FACTORS.get(pick.key.kind, 1.0)
        return nearness * self._experience.promise.get(pick, 1.0) * _FADING ** self._replays[pick]

    def changed(self, point: Point, change: Chosen) -> Point | None:
        """None if that draft has been tried, or cannot be lifted."""
        assert point.base
        chosen = {**point.base.chosen, **change}
        all_picks = frozenset(chosen.items())
        if len(change) == 1:
            self._experience.note_pick_tried(*change.items())
        if not point.is_lifted:
            self._replays.update(change.items())
        elif all_picks in self._tried_unedited:
            return None
        else:
            self._tried_unedited.add(all_picks)
        start = self._lift(all_picks)
        if start is None:
            return None
        kinds = dict.fromkeys(key.kind for key in change)
        root = point.base.root if all(kind in self._lifter.forms for kind in kinds) else ""
        base = Base(chosen, start.choices or {}, root, (*point.base.trail, *kinds))
        new = Point(start.unit, start.scope, root, base.trail, base=base, parent=point, changed_picks=change)
        self._replay(point, new)
        return new

    def _replay(self, edited: Point, new: Point) -> None:
        for step in edited.history:
            self._replayed_steps += 1
            draft = Draft(new.unit, new.scope, self._is_declared, edited.slots)
            if moves := moves_again(draft, step):
                new.unit = combined(draft, moves)
                new.root = new.root if new.root and keep_meaning(draft, moves) else ""
                new.trail += tuple(move.rewrite.name for move in moves)
                new.tricks += count_tricks(moves)
                new.history += (recorded(draft, moves),)


def _grouped(picks: list[Pick], likeness: Callable[[Pick], Hashable]) -> list[list[Pick]]:
    groups: dict[Hashable, list[Pick]] = {}
    for pick in picks:
        groups.setdefault(likeness(pick), []).append(pick)
    return list(groups.values())
