"""Best-first search over candidates. Nothing here reads a clock, so a seed and a count decide the result.

Each round compiles one batch. It holds the last round's winners put together, and then new neighbours of the most
promising candidates in the pool. A neighbour differs from its parent by a changed pick, or by a few edits.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from suiko.c.printer import preamble_text, text
from suiko.c.undefined import undefined_in
from suiko.macros.style.counts import NO_STYLE, Style
from suiko.search import pool
from suiko.search.draft import Draft
from suiko.search.experience import Experience
from suiko.search.moves import Move, Moves, combined, count_tricks, keep_meaning
from suiko.search.picking import Picker, Relifter
from suiko.search.points import Base, Point, Scored, Start, best_of
from suiko.search.replay import recorded
from suiko.search.rewrites import Rewrite
from suiko.search.tallies import Tally

_NEIGHBOURS_PER_VISIT = 48
# Without a gain, before tricks are allowed.
_CANDIDATES_BEFORE_TRICKS = 24 * _NEIGHBOURS_PER_VISIT
# With nothing new to try, before the search ends.
_MAX_IDLE_ROUNDS = 2 * pool.SIZE
# Without a gain in a climb, before the picks of its nearest candidate are changed under its edits.
_CANDIDATES_BEFORE_REPICKING = 2 * _NEIGHBOURS_PER_VISIT
_MAX_MERGED_WINNERS = 8
_MAX_REMEMBERED = 400_000
# The cost of a candidate that was scored as a match, and is none.
_COST_OF_A_FALSE_MATCH = 1.0
_CURES_FOR_UNDEFINED = frozenset({"resize_buffer", "merge_variables", "drop_half_of_comma"})


@dataclass
class Search:
    # Takes each candidate's declarations and function. Gives None for one that does not compile.
    score: Callable[[list[tuple[str, str]]], Sequence[Scored | None]]
    compiler: str
    # Whether the context has the function's prototype.
    is_declared: bool
    lifter: Relifter
    batch: int = 96
    seed: int = 0
    # Candidates without a gain before it starts anew.
    patience: int = 1000
    # Whether it has a match already, and is after one with no undefined behaviour.
    mends: bool = False
    # What the project's C shows: its style, and the rewrites that put its macros in.
    style: Style = NO_STYLE
    own_rewrites: Sequence[Rewrite] = ()

    def __post_init__(self) -> None:
        self.candidates = 0
        self.outputs: set[int] = set()
        self.best: Point | None = None
        # What to fall back on if the best means something else: the best that has a root, and the earlier bests.
        self.best_rooted: Point | None = None
        self.milestones: list[Point] = []
        # By the rewrite's name, and by the pick's kind.
        self.rewrite_tallies: dict[str, Tally] = defaultdict(Tally)
        self.pick_tallies: dict[str, Tally] = defaultdict(Tally)
        self._rng = random.Random(self.seed)
        self._experience = Experience(self.compiler, self.style, self.own_rewrites)
        self._pool = pool.Pool(self.patience, self._rng)
        self._picker = Picker(self.lifter, self.is_declared, self._experience)
        self._seen_texts: set[int] = set()
        self._rejected_outputs: set[int] = set()
        self._rounds_since_a_gain = 0
        self._per_visit = min(_NEIGHBOURS_PER_VISIT, self.batch)

    def run(self, starts: Sequence[Start]) -> Iterator[Point | None]:
        """Yields after every batch: the best candidate, if it is new."""
        batch = self._only_new(map(_first_point, starts))
        idle_rounds = 0
        while idle_rounds < _MAX_IDLE_ROUNDS:
            idle_rounds = 0 if batch else idle_rounds + 1
            previous = self.best
            scored = self._evaluate(batch)
            self._note_stall(previous)
            yield self.best if self.best is not previous else None
            self._pool.note_progress(scored, self.best)
            if not self._pool.points:
                return
            batch = self._only_new(self._merged_winners(scored))
            self._forget_parents(scored)
            batch += self._neighbours()

    def other_guesses(self) -> list[Point]:
        """The lifter's drafts that may mean something else than its first, the nearest first."""
        footholds = self._pool.footholds.values()
        guesses = [point for point in footholds if point.is_lifted and point.trail and not point.root]
        return sorted(guesses, key=lambda point: point.rank)

    def reject(self, point: Point) -> None:
        """The judge found this one wanting, whatever its score."""
        self._rejected_outputs.add(point.output)
        self._pool.drop_code_of(point)
        point.cost = max(point.cost, _COST_OF_A_FALSE_MATCH)
        self.best = best_of(self._pool.points)

    # Making a batch

    def _only_new(self, points: Iterable[Point | None]) -> list[Point]:
        new = []
        for point in filter(None, points):
            key = hash((text(point.unit.preamble), text(point.unit.function)))
            if key not in self._seen_texts:
                new.append(point)
            if len(self._seen_texts) > _MAX_REMEMBERED:
                self._seen_texts.clear()
                self._experience.promise.clear()
            self._seen_texts.add(key)
        return new

    def _neighbours(self) -> list[Point]:
        found: list[Point] = []
        if self._pool.candidates_since_a_gain >= _CANDIDATES_BEFORE_REPICKING:
            nearest = best_of(self._pool.points)
            if nearest and not nearest.is_lifted:
                found += self._with_other_picks(nearest, is_best=True)
        for _ in range(max(1, self.batch // _NEIGHBOURS_PER_VISIT)):
            point = self._pool.next()
            # The lifter's own draft has its picks tried before any edit, since no edit need be replayed for them.
            if point.is_lifted and (repicked := self._with_other_picks(point, point is self.best)):
                return found + repicked
            found += self._with_edits(point)
        return found

    def _with_other_picks(self, point: Point, is_best: bool) -> list[Point]:
        if not self._picker.can_afford(point, self.candidates):
            return []
        if point.untried_picks is None:
            point.untried_picks = self._picker.worth_trying(point, is_best)
        found: list[Point] = []
        while point.untried_picks and len(found) < self._per_visit // 2:
            found += self._only_new([self._picker.changed(point, point.untried_picks.pop(0))])
            if not point.is_lifted and not self._picker.can_afford(point, self.candidates):
                break
        return found

    def _with_edits(self, point: Point) -> list[Point]:
        self._pool.note_visit(point)
        if point.moves is None:
            draft = Draft(point.unit, point.scope, self.is_declared, point.slots)
            point.moves = Moves(draft, point.blame, self._experience, self._rng)
        found: list[Point] = []
        while len(found) < self._per_visit and (move := point.moves.single()):
            everywhere = point.moves.everywhere(move)
            found += self._only_new([_moved(point, [move]), _moved(point, everywhere) if everywhere else None])
        if missing := self._per_visit - len(found):
            # It has run out of single edits, so it wears twice as fast.
            point.visits += 1
            found += self._only_new(_moved(point, moves) for moves in point.moves.combinations(missing))
        return found

    def _merged_winners(self, scored: list[Point]) -> Iterator[Point | None]:
        """Edits or picks that each gained on their own, together: a large function needs many at once."""
        # By their parent and whether they are picks, and then by their output.
        winners: dict[tuple[Point, bool], dict[int, Point]] = defaultdict(dict)
        for point in sorted(scored, key=lambda point: point.rank):
            if point.parent and point.cost < point.parent.cost:
                winners[point.parent, bool(point.changed_picks)].setdefault(point.output, point)
        for (parent, are_picks), by_output in winners.items():
            for group in _groups(list(by_output.values())[:_MAX_MERGED_WINNERS]):
                if are_picks:
                    # Where two change the same pick, the nearer has its way.
                    change = {key: option for point in reversed(group) for key, option in point.changed_picks.items()}
                    yield self._picker.changed(parent, change)
                else:
                    yield _moved(parent, [move for point in group for move in point.steps])

    def _forget_parents(self, scored: list[Point]) -> None:
        """Only those that may be visited need to remember how they were edited."""
        in_pool, footholds = set(self._pool.points), self._pool.footholds
        for point in scored:
            is_kept = point in in_pool or footholds.get(point.output) is point
            if point.steps and point.base:
                if is_kept:
                    assert point.parent and point.parent.moves
                    point.history = (*point.parent.history, recorded(point.parent.moves.draft, point.steps))
                else:
                    point.base = None
            point.parent, point.steps = None, ()

    # Learning from a batch

    def _evaluate(self, batch: list[Point]) -> list[Point]:
        """Gives those that compiled."""
        sources = [(preamble_text(point.unit), text(point.unit.function)) for point in batch]
        scored: list[Point] = []
        for point, score in zip(batch, self.score(sources) if sources else [], strict=True):
            if point.parent:
                self._learn(point, point.parent, score)
                self._tally(point, score is not None and score.cost < point.parent.cost)
            if score is None:
                continue
            self.candidates += 1
            self.outputs.add(score.output)
            point.take_score(score)
            if score.output not in self._rejected_outputs:
                scored.append(point)
        if scored:
            self._note_bests(scored)
            self._pool.admit(scored, self.best)
        return scored

    def _learn(self, point: Point, parent: Point, score: Scored | None) -> None:
        """Only a single edit or pick shows what it is worth."""
        loss = score.cost - parent.cost if score else None
        changed_the_code = score is not None and score.output != parent.output
        if parent.moves and len(point.steps) == 1:
            (move,) = point.steps
            self._experience.note_edit(parent.moves.key(move), move.rewrite, loss, changed_the_code)
        if len(point.changed_picks) == 1 and changed_the_code and loss is not None:
            (pick,) = point.changed_picks.items()
            self._experience.note_pick_changed_the_code(pick, loss)

    def _tally(self, point: Point, helped: bool) -> None:
        """A step that mixes several rewrites, or several kinds of pick, counts for none of them."""
        if point.steps:
            tallies, names = self.rewrite_tallies, {move.rewrite.name for move in point.steps}
        else:
            tallies, names = self.pick_tallies, {key.kind for key in point.changed_picks}
        if len(names) == 1:
            tally = tallies[names.pop()]
            tally.tried += 1
            tally.helped += helped

    def _note_bests(self, scored: list[Point]) -> None:
        for point in scored:
            if point.cost == 0 or self.mends:
                point.undefined = _count_undefined(point)
        previous, self.best = self.best, best_of([self.best, *scored])
        if previous and self.best and self.best.cost < previous.cost:
            self.milestones.append(previous)
        self.best_rooted = best_of([self.best_rooted, *(point for point in scored if point.root)])

    def _note_stall(self, previous_best: Point | None) -> None:
        """Tricks make ugly C, so they wait until the honest rewrites have stopped gaining."""
        has_gained = self.best is not None and (previous_best is None or self.best.cost < previous_best.cost)
        self._rounds_since_a_gain = 0 if has_gained else self._rounds_since_a_gain + 1
        if self._rounds_since_a_gain * self.batch > _CANDIDATES_BEFORE_TRICKS:
            self._experience.allows_tricks = True


def _count_undefined(point: Point) -> int:
    """Most edits cannot cure undefined behaviour. They can only hide it from the count, as `p = &v[1]; *p` does."""
    found = len(undefined_in(point.unit, point.scope))
    if point.parent and any(move.rewrite.name not in _CURES_FOR_UNDEFINED for move in point.steps):
        return max(found, point.parent.undefined)
    return found


def _first_point(start: Start) -> Point:
    base = Base({}, start.choices, start.root) if start.choices else None
    return Point(start.unit, start.scope, start.root, base=base)


def _moved(point: Point, moves: Sequence[Move]) -> Point:
    assert point.moves
    draft = point.moves.draft
    return Point(
        combined(draft, moves),
        point.scope,
        root=point.root if point.root and keep_meaning(draft, moves) else "",
        trail=(*point.trail, *(move.rewrite.name for move in moves)),
        tricks=point.tricks + count_tricks(moves),
        base=point.base,
        parent=point,
        steps=moves,
    )


def _groups(winners: list[Point]) -> list[list[Point]]:
    """The best two, the best three, and so on; and the best with each of the others."""
    leading = [winners[:count] for count in range(2, len(winners) + 1)]
    return leading + [[winners[0], other] for other in winners[2:]]
