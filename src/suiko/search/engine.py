"""Best-first search over candidates. Nothing here reads a clock, so a seed and a count decide the result."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from suiko.c.printer import preamble_text, text
from suiko.c.scope import Scope
from suiko.c.tree import Unit
from suiko.c.undefined import undefined_in
from suiko.search.draft import Draft, Slots
from suiko.search.hazards import changes_a_guess
from suiko.search.moves import Experience, Move, Moves, blame_weight
from suiko.search.rewrites import Safety

_POOL = 48
_PER_VISIT = 48
_ROUNDS_BEFORE_TRICKS = 24
_MAX_MERGES = 8
# The weight of a pick that is about all of the function, and so comes before those about one place.
_WHOLE_FUNCTION = 1.5
_CANDIDATES_PER_LIFT = 10
_MAX_REMEMBERED = 400_000
# A place with undefined behaviour counts as much as a few wrong instructions.
_UNDEFINED = 30

# What the lifter is told to choose, by the kind of guess and the offset that it is about.
Chosen = Mapping[Any, int]


class Scored(Protocol):
    @property
    def cost(self) -> float: ...
    @property
    def blame(self) -> frozenset[int]: ...
    @property
    def output(self) -> int: ...
    @property
    def slots(self) -> Slots: ...


class Start(NamedTuple):
    unit: Unit
    # The scope of any declarations that the unit keeps only as text.
    scope: Scope
    # For the lifter's drafts: each guess, with its number of options and the one taken.
    choices: Mapping[Any, tuple[int, int]] = {}
    # Names the C that it means the same as, if that C is relied on to mean what the target does.
    root: str = ""


@dataclass(eq=False)
class Point:
    unit: Unit
    scope: Scope
    chosen: Chosen | None = None
    choices: Mapping[Any, tuple[int, int]] = field(default_factory=dict)
    tricks: int = 0
    parent: "Point | None" = None
    steps: Sequence[Move] = ()
    flipped: Chosen = field(default_factory=dict)
    cost: float = 0.0
    blame: frozenset[int] = frozenset()
    output: int = 0
    slots: Slots = frozenset()
    visits: float = 0
    moves: Moves | None = None
    flips: list[Chosen] | None = None
    # The rewrites and kinds of pick that led here.
    trail: tuple[str, ...] = ()
    # Its start's root, as long as every step from there has kept the meaning.
    root: str = ""
    # The places where its behaviour is undefined. Counting is slow, so it is done only where it decides.
    undefined: int = 0

    @property
    def rank(self) -> tuple[float, int, int, int, int]:
        """Of two that are as near, the one whose behaviour is defined, and then the plainer."""
        return self.cost, self.undefined, self.tricks, len(self.trail), len(text(self.unit.function))


def _best_of(points: Sequence[Point | None]) -> Point | None:
    return min(filter(None, points), key=lambda point: point.rank, default=None)


def _alike(flips: list[Chosen]) -> list[Chosen]:
    """A programmer has habits, so a guess that is wrong once is often wrong throughout."""
    groups: dict[Hashable, dict[Any, int]] = {}
    for flip in flips:
        for key, option in flip.items():
            groups.setdefault((key[0], option), {})[key] = option
    return [group for group in groups.values() if len(group) > 1]


@dataclass
class Search:
    score: Callable[[list[tuple[str, str]]], Sequence[Scored | None]]
    compiler: str
    is_declared: bool
    batch: int = 96
    seed: int = 0
    relift: Callable[[Chosen], Start | None] | None = None
    # A lift costs as much as many rewrites: this many are free, and later ones are earned by trying those.
    lifts: int = 200
    # Candidates without a gain before it starts anew.
    patience: int = 1000
    # Whether it has a match already, and is after one with no undefined behaviour.
    mends: bool = False

    def __post_init__(self) -> None:
        self.candidates = 0
        self.outputs: set[int] = set()
        self.best: Point | None = None
        # What to fall back on if the best means something else: the best that has a root, and the earlier bests.
        self.best_rooted: Point | None = None
        self.milestones: list[Point] = []
        self._rng = random.Random(self.seed)
        self._experience = Experience(self.compiler)
        self._pool: list[Point] = []
        self._seen: set[int] = set()
        self._output_visits: Counter[int] = Counter()
        self._rejected: set[int] = set()
        self._lifted: set[Hashable] = set()
        self._stalled = self._fruitless = self._climbs = 0
        self._lowest = math.inf
        # Candidates one step from a start, by their output; and the pool that holds the best.
        self._footholds: dict[int, Point] = {}
        self._main: list[Point] = []
        self._per_visit = min(_PER_VISIT, self.batch)

    def run(self, starts: Sequence[Start]) -> Iterator[Point | None]:
        """Yields after every batch: the best candidate, if it is new."""
        queued = [
            Point(start.unit, start.scope, {} if start.choices else None, start.choices, root=start.root)
            for start in starts
        ]
        queued = list(filter(self._is_new, queued))
        idle = 0
        while idle < 2 * _POOL:
            previous, scored = self.best, self._evaluate(queued)
            idle = 0 if queued else idle + 1
            self._stalled = 0 if self.best and (not previous or self.best.cost < previous.cost) else self._stalled + 1
            self._experience.allows_tricks |= self._stalled * self.batch > _ROUNDS_BEFORE_TRICKS * _PER_VISIT
            yield self.best if self.best is not previous else None
            self._count_setbacks(scored)
            if not self._pool:
                return
            queued = list(filter(self._is_new, self._merges(scored)))
            for _ in range(max(1, self.batch // _PER_VISIT)):
                point = min(self._pool, key=self._priority)
                queued += self._visit(point)
                if any(new.flipped for new in queued[-1:]):
                    break

    def _count_setbacks(self, scored: list[Point]) -> None:
        """Most matches come soon after a good start or never, so a climb that has stalled makes way for another."""
        lowest = min((point.cost for point in scored), default=math.inf)
        self._fruitless = 0 if lowest < self._lowest else self._fruitless + len(scored)
        self._lowest = min(self._lowest, lowest)
        for point in scored:
            if len(point.trail) <= 1 or point.chosen is not None:
                self._footholds.setdefault(point.output, point)
        if not self.best or self._fruitless < self.patience:
            return
        self._climbs += 1
        self._main = self._pool if self.best in self._pool else self._main
        fresh = [point for point in self._footholds.values() if self._output_visits[point.output] < 2]
        if fresh and self._climbs % 3:
            self._pool = [min(fresh, key=lambda point: (bool(point.trail), point.cost))]
        else:
            self._pool = self._main
        self._lowest, self._fruitless = min(point.cost for point in self._pool), 0

    def other_guesses(self) -> list[Point]:
        """The lifter's drafts that may mean something else than its first, the nearest first."""
        lifted = (point for point in self._footholds.values() if point.chosen and not point.root)
        return sorted(lifted, key=lambda point: point.rank)

    def reject(self, point: Point) -> None:
        """The judge found this one wanting, whatever its score."""
        self._rejected.add(point.output)
        self._pool = [other for other in self._pool if other.output != point.output] or [point]
        point.cost = max(point.cost, 1.0)
        self.best = min(self._pool, key=lambda other: other.rank)

    def _is_new(self, point: Point) -> bool:
        key = hash((text(point.unit.preamble), text(point.unit.function)))
        is_new = key not in self._seen
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen.clear()
            self._experience.promise.clear()
        self._seen.add(key)
        return is_new

    def _priority(self, point: Point) -> float:
        """A candidate loses its turn as it is tried, and as others with the same code are."""
        wear = point.visits + 0.3 * self._output_visits[point.output]
        return (point.cost + 3 + point.tricks + _UNDEFINED * point.undefined) * (1 + 0.06 * wear) + 0.05 * len(
            point.trail
        )

    def _visit(self, point: Point) -> list[Point]:
        if flips := self._flips(point):
            return flips
        point.visits += 1
        self._output_visits[point.output] += 1
        if point.moves is None:
            point.moves = Moves(
                Draft(point.unit, point.scope, self.is_declared, point.slots), point.blame, self._experience, self._rng
            )
        found: list[Point] = []
        while len(found) < self._per_visit and (move := point.moves.single()):
            found += filter(
                self._is_new, (self._moved(point, steps) for steps in ([move], point.moves.everywhere(move)) if steps)
            )
        if missing := self._per_visit - len(found):
            point.visits += 1
            found += filter(self._is_new, (self._moved(point, walk) for walk in point.moves.walks(missing)))
        return found

    def _moved(self, point: Point, steps: Sequence[Move]) -> Point:
        assert point.moves
        tricks = point.tricks + sum(step.rewrite.safety is Safety.TRICK for step in steps)
        root = point.root if point.root and point.moves.keep_meaning(steps) else ""
        return Point(point.moves.combined(steps), point.scope, tricks=tricks, parent=point, steps=steps, root=root)

    def _flips(self, point: Point) -> list[Point]:
        """Picks come before rewrites, since lifting again would lose the rewrites."""
        if point.chosen is None or len(self._lifted) > self.lifts + self.candidates // _CANDIDATES_PER_LIFT:
            return []
        if point.flips is None:
            blame = sorted(point.blame)
            options = [
                {key: option}
                for key, (count, taken) in point.choices.items()
                for option in range(count)
                if option != taken
            ]
            weights = [
                (blame_weight([key[1]] * (key[1] > 0), blame) if key[1] else _WHOLE_FUNCTION)
                * self._experience.promise.get((key, option), 1.0)
                for flip in options
                for key, option in flip.items()
            ]
            # Only the best so far is worth a lift for every pick.
            lowest = 0.1 if point is self.best else 0.3
            ranked = sorted(zip(weights, options, strict=True), key=lambda entry: -entry[0])
            point.flips = [flip for weight, flip in ranked if weight >= lowest]
            if point is self.best and not point.trail:
                point.flips[:0] = _alike(point.flips)
        found: list[Point] = []
        while point.flips and len(found) < self._per_visit // 2:
            found += filter(self._is_new, self._flipped(point, point.flips.pop(0)))
        return found

    def _flipped(self, point: Point, flip: Chosen) -> list[Point]:
        chosen = {**(point.chosen or {}), **flip}
        key = frozenset(chosen.items())
        start = self.relift(chosen) if self.relift and key not in self._lifted else None
        self._lifted.add(key)
        if len(flip) == 1:
            self._experience.promise[next(iter(flip.items()))] = 0.05
        if start is None:
            return []
        root = "" if changes_a_guess(flip) else point.root
        return [Point(start.unit, start.scope, chosen, start.choices, parent=point, flipped=flip, root=root)]

    def _merges(self, scored: list[Point]) -> Iterator[Point]:
        """Edits that each gained on their own, together."""
        winners: dict[Point, dict[int, Point]] = {}
        for point in sorted(scored, key=lambda point: point.rank):
            if point.parent and point.cost < point.parent.cost:
                winners.setdefault(point.parent, {}).setdefault(point.output, point)
        for parent, by_output in winners.items():
            points = list(by_output.values())[:_MAX_MERGES]
            groups = [points[:count] for count in range(2, len(points) + 1)] + [
                [points[0], other] for other in points[2:]
            ]
            for group in groups:
                if group[0].flipped:
                    yield from self._flipped(
                        parent, {k: v for point in reversed(group) for k, v in point.flipped.items()}
                    )
                elif parent.moves:
                    yield self._moved(parent, [step for point in group for step in point.steps])
        for point in scored:
            point.parent, point.steps = None, ()

    def _evaluate(self, points: list[Point]) -> list[Point]:
        scores = (
            self.score([(preamble_text(point.unit), text(point.unit.function)) for point in points]) if points else []
        )
        scored: list[Point] = []
        for point, score in zip(points, scores, strict=True):
            self._learn_from(point, score)
            if score is None:
                continue
            self.candidates += 1
            self.outputs.add(score.output)
            point.cost, point.blame, point.output, point.slots = score.cost, score.blame, score.output, score.slots
            if point.parent:
                rewrites = [step.rewrite.name for step in point.steps]
                point.trail = (*point.parent.trail, *rewrites, *dict.fromkeys(key[0] for key in point.flipped))
            if score.output not in self._rejected:
                scored.append(point)
        self._admit(scored)
        return scored

    def _learn_from(self, point: Point, score: Scored | None) -> None:
        """Only a single edit or pick shows what it is worth."""
        parent = point.parent
        if parent is None:
            return
        if parent.moves and len(point.steps) == 1:
            loss, changed = (score.cost - parent.cost, score.output != parent.output) if score else (None, False)
            self._experience.note(parent.moves.key(point.steps[0]), point.steps[0].rewrite.name, loss, changed)
        if score and len(point.flipped) == 1 and score.output != parent.output:
            self._experience.promise[next(iter(point.flipped.items()))] = 2.0 if score.cost <= parent.cost else 0.2

    def _note_bests(self, scored: list[Point]) -> None:
        for point in scored:
            if point.cost == 0 or self.mends:
                point.undefined = len(undefined_in(point.unit, point.scope))
        previous, self.best = self.best, _best_of([self.best, *scored])
        if previous and self.best and self.best.cost < previous.cost:
            self.milestones.append(previous)
        self.best_rooted = _best_of([self.best_rooted, *(point for point in scored if point.root)])

    def _admit(self, scored: list[Point]) -> None:
        if not scored:
            return
        self._note_bests(scored)
        kept: list[Point] = []
        per_output: Counter[int] = Counter()
        for point in sorted(self._pool + scored, key=lambda point: (self._priority(point), self._rng.random())):
            per_output[point.output] += 1
            if point is self.best or (per_output[point.output] <= 3 and len(kept) < _POOL):
                kept.append(point)
        self._pool = kept
