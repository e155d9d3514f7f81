"""The candidates that the search goes on from, and whose turn it is."""

import math
import random
from collections import Counter

from suiko.search.points import Point

SIZE = 48
_MAX_WITH_THE_SAME_CODE = 3
# Added to every cost, so that wear still tells among candidates that are all but a match.
_BASE_COST = 3
# A place with undefined behaviour counts as much as a few wrong instructions.
_COST_OF_UNDEFINED = 30
_COST_OF_AN_EDIT = 0.05
# People name few values. A local that gains less than this share of the cost is more likely luck than a step forward.
_SHARE_FOR_A_LOCAL = 0.04
# Each visit makes a candidate this much dearer, and a visit to another with the same code counts as part of one.
_WEAR_OF_A_VISIT, _SHARED_WEAR = 0.06, 0.3
# A foothold is fresh while its code has had fewer visits than this. Every third climb goes back to the best.
_VISITS_OF_A_FRESH_FOOTHOLD, _CLIMBS_IN_A_CYCLE = 2, 3


class Pool:
    def __init__(self, patience: int, rng: random.Random) -> None:
        """`patience` is the number of candidates without a gain after which a climb is given up."""
        self._patience, self._rng = patience, rng
        self.points: list[Point] = []
        # Where another climb can start: the lifter's drafts, and candidates one step from a start. By their output.
        self.footholds: dict[int, Point] = {}
        # The pool that holds the best, while another climb has its turn.
        self._main: list[Point] = []
        self._visits_by_output: Counter[int] = Counter()
        self._climbs = 0
        # Of the present climb.
        self._lowest_cost = math.inf
        self.candidates_since_a_gain = 0

    def _priority(self, point: Point) -> float:
        """The lowest is next. A candidate loses its turn as it is tried, and as others with the same code are."""
        cost = point.cost + _BASE_COST + point.tricks + _COST_OF_UNDEFINED * point.undefined
        wear = point.visits + _SHARED_WEAR * self._visits_by_output[point.output]
        cost *= 1 + _SHARE_FOR_A_LOCAL * point.locals
        return cost * (1 + _WEAR_OF_A_VISIT * wear) + _COST_OF_AN_EDIT * len(point.trail)

    def next(self) -> Point:
        return min(self.points, key=self._priority)

    def note_visit(self, point: Point) -> None:
        point.visits += 1
        self._visits_by_output[point.output] += 1

    def admit(self, scored: list[Point], best: Point | None) -> None:
        """Keeps the most promising, and the best in any case."""
        ranked = sorted(self.points + scored, key=lambda point: (self._priority(point), self._rng.random()))
        with_this_code: Counter[int] = Counter()
        self.points = []
        for point in ranked:
            with_this_code[point.output] += 1
            has_room = with_this_code[point.output] <= _MAX_WITH_THE_SAME_CODE and len(self.points) < SIZE
            if has_room or point is best:
                self.points.append(point)

    def drop_code_of(self, point: Point) -> None:
        """Unless nothing else is left."""
        self.points = [other for other in self.points if other.output != point.output] or [point]

    def note_progress(self, scored: list[Point], best: Point | None) -> None:
        """Most matches come soon after a good start or never, so a climb that has stalled makes way for another."""
        lowest = min((point.cost for point in scored), default=math.inf)
        if lowest < self._lowest_cost:
            self._lowest_cost, self.candidates_since_a_gain = lowest, 0
        else:
            self.candidates_since_a_gain += len(scored)
        for point in scored:
            if len(point.trail) <= 1 or point.is_lifted:
                self.footholds.setdefault(point.output, point)
        if best and self.candidates_since_a_gain >= self._patience:
            self._start_another_climb(best)

    def _start_another_climb(self, best: Point) -> None:
        self._climbs += 1
        if best in self.points:
            self._main = self.points
        fresh = [
            point
            for point in self.footholds.values()
            if self._visits_by_output[point.output] < _VISITS_OF_A_FRESH_FOOTHOLD
        ]
        if fresh and self._climbs % _CLIMBS_IN_A_CYCLE:
            # The starts themselves come first.
            self.points = [min(fresh, key=lambda point: (bool(point.trail), point.cost))]
        else:
            self.points = self._main
        self._lowest_cost = min(point.cost for point in self.points)
        self.candidates_since_a_gain = 0
