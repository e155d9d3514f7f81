"""Tries the corrections of a written draft one at a time, the likeliest first, and keeps those that bring it nearer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from suiko.c import tree
from suiko.c.printer import preamble_text, text
from suiko.c.semantics import Typer, scope_of
from suiko.judge.batch import Source
from suiko.judge.score import Score
from suiko.judge.verdict import Verdict
from suiko.lift.lifter import Lifter
from suiko.machine.differences import constants
from suiko.machine.function import Function
from suiko.machine.summary import summarise
from suiko.runs.authored.draft import Authored
from suiko.runs.job import Job
from suiko.search.blame import Blame
from suiko.search.draft import Draft
from suiko.search.points import Point
from suiko.search.rewrites import REWRITES
from suiko.search.rewrites.mistakes import macros, numbers, omissions, tables, words
from suiko.search.rewrites.mistakes.clues import Clues, Correction, Words, surplus
from suiko.search.tallies import Tally

# The search's own rewrites that undo a slip too, and how likely each one's edits are beside the corrections.
_BORROWED = {
    "retype_variable": 5.0, "move_statement": 2.0, "exchange_statements": 1.0, "change_cast": 2.0, "add_cast": 0.7,
    "swap_operands": 1.0, "reorder_locals": 0.7, "swap_arms": 1.0, "retype_prototype": 1.0, "retype_function": 1.0,
    "resize_buffer": 1.0,
}  # fmt: skip
# A correction that leaves no more than this share of the cost is built on at once.
_CLEAR_GAIN = 0.4
_FIRST_BATCH, _MOST_TIED, _MOST_TABLES, _TRIES_THAT_HALVE = 32, 4, 3, 12


@dataclass
class _Round:
    base: Point
    # Its corrections that are still to be tried.
    points: Iterator[Point]
    is_over: bool = False


class Corrector:
    def __init__(
        self, job: Job, authored: Authored, score: Callable[[Sequence[Source]], list[Score | None]], batch: int
    ) -> None:
        self._job, self._authored, self._score, self._batch = job, authored, score, batch
        start, verdict = authored.start, authored.draft.verdict
        assert verdict.score
        self.best = Point(start.unit, start.scope)
        self.best.take_score(verdict.score)
        self.candidates = 0
        self._clues = _clues(job, verdict)
        self._has_tables_left = bool(self._clues.tables)
        self._uses = authored.keeper.arguments()
        self._seen = {text(start.unit)}

    def run(self, limit: int) -> Iterator[None]:
        """Yields after each batch, until the draft seems to match, or `limit` candidates have been tried."""
        first, size = _Round(self.best, self._corrected(self.best)), min(_FIRST_BATCH, self._batch)
        latest, is_firsts_turn = first, True
        while self.best.cost > 0 and self.candidates < limit and self._job.cpu_left > 0:
            # A gain may be a wrong edit that hides the slip, so the draft itself goes on being tried too.
            current = first if is_firsts_turn and not first.is_over else latest
            batch = list(islice(current.points, min(size, limit - self.candidates)))
            current.is_over = not batch
            if batch:
                self._try(batch, current.base)
                size = min(2 * size, self._batch)
                yield
            is_clear_gain = self.best.cost <= _CLEAR_GAIN * latest.base.cost
            if self.best is not latest.base and (is_clear_gain or latest.is_over):
                latest = _Round(self.best, self._corrected(self.best))
            elif first.is_over and latest.is_over:
                return
            is_firsts_turn = current is not first

    def with_other_tables(self) -> list[Point]:
        """For the judge to rule on: a score sees only the start of a table that can be written to."""
        if not self._has_tables_left:
            return []
        base, self._has_tables_left = self.best, False
        draft = Draft(base.unit, base.scope, is_declared=True)
        found = islice(tables.corrections(draft, self._clues), _MOST_TABLES)
        return [Point(draft.apply(one.edits()), base.scope, trail=(*base.trail, one.name)) for one in found]

    def _corrected(self, base: Point) -> Iterator[Point]:
        job, clues = self._job, self._clues
        draft = Draft(base.unit, base.scope, job.judge.context.declares(job.target.name), base.slots)
        found = chain(
            numbers.corrections(draft, job.judge.context, clues),
            words.corrections(draft, clues),
            macros.swapped_arguments(draft, self._uses),
            omissions.corrections(draft, clues),
            tables.corrections(draft, clues),
            _borrowed(draft),
        )
        copies = macros.Copies(draft, self._uses)
        for correction in _likeliest_first(found, draft, base.blame):
            for unit in (draft.apply([edit]) for own in correction.edits() for edit in copies.of(own)):
                if text(unit) not in self._seen:
                    self._seen.add(text(unit))
                    yield Point(unit, base.scope, trail=(*base.trail, correction.name))

    def _try(self, batch: list[Point], base: Point) -> None:
        scores = self._score([(preamble_text(point.unit), text(point.unit.function)) for point in batch])
        self.candidates += len(batch)
        self._job.count(sum(score is not None for score in scores))
        gains = []
        for point, score in zip(batch, scores, strict=True):
            tally = self._job.result.rewrites.setdefault(point.trail[-1], Tally())
            tally.tried += score is not None
            tally.helped += score is not None and score.cost < base.cost
            if score and score.cost < self.best.cost:
                point.take_score(score)
                gains.append(point)
        if gains:
            lowest = min(point.cost for point in gains)
            # Of the parts of `3 * 256`, only a change to the first keeps `Q(3)`.
            tied = [point for point in gains if point.cost == lowest][:_MOST_TIED]
            self.best = min(tied, key=lambda point: self._authored.size_of_change(point.unit)) if tied[1:] else tied[0]


def _likeliest_first(found: Iterable[Correction], draft: Draft, blame: Blame) -> list[Correction]:
    """The more of a kind have failed, the less the next is worth."""
    weights = {node: blame.weight(node.origin) for node in draft.nodes if isinstance(node, tree.Stmt)}
    weighed = sorted(((one.likelihood * weights[draft.statement(one.place)], one) for one in found), key=_by_weight)
    earlier: Counter[str] = Counter()
    for at, (weight, correction) in enumerate(weighed):
        weighed[at] = weight / (1 + earlier[correction.name] / _TRIES_THAT_HALVE), correction
        earlier[correction.name] += 1
    return [correction for _, correction in sorted(weighed, key=_by_weight)]


def _by_weight(pair: tuple[float, Correction]) -> float:
    return -pair[0]


def _borrowed(draft: Draft) -> Iterator[Correction]:
    for rewrite in (rewrite for rewrite in REWRITES if rewrite.name in _BORROWED):
        for node in (node for node in draft.nodes if type(node) in rewrite.kinds):
            for edit in rewrite.edits(draft, node):
                yield Correction(rewrite.name, _BORROWED[rewrite.name], node, edit)


def _clues(job: Job, verdict: Verdict) -> Clues:
    """Both sides are lifted. That undoes the same work of the compiler's in each, so what differs is the source's."""
    assert verdict.compiled
    ours, theirs = _words_of(job.target), _words_of(verdict.compiled)
    clues = Clues(ours.less(theirs), theirs.less(ours), replaced=_replaced_numbers(verdict))
    # Clues that cannot be had are no reason to lose the search.
    with suppress(Exception):
        our_c, their_c = Words(), Words()
        wanted, given = _lifted(job, job.target), _lifted(job, verdict.compiled)
        our_c.take_c(wanted.function)
        their_c.take_c(given.function)
        clues.wanted, clues.unwanted = our_c.less(their_c).plus(clues.wanted), their_c.less(our_c).plus(clues.unwanted)
        (clues.statements, clues.values), clues.lifted = surplus(wanted.function, given.function), wanted.function
        pairs = zip(tables.tables_in(wanted), tables.tables_in(given), strict=False)
        clues.tables = [(one.spelling, other.spelling) for one, other in pairs]
        clues.typer = Typer(scope_of(wanted, job.judge.context))
    return clues


def _lifted(job: Job, code: Function) -> tree.Unit:
    """Without the types that the whole program shows: the author has chosen their own."""
    return Lifter(code, job.judge.context, job.setup.toolchain.habits, job.judge.project).first.unit


def _words_of(function: Function) -> Words:
    found = Words()
    found.numbers.update(chain.from_iterable(constants(function)))
    found.names.update(summarise(function).symbols)
    return found


def _replaced_numbers(verdict: Verdict) -> list[tuple[int, int]]:
    assert verdict.compiled and verdict.target
    ours, theirs = (
        dict(zip((row.offset for row in side.rows if row.opcode), constants(side), strict=False))
        for side in (verdict.target, verdict.compiled)
    )
    rows = [
        (theirs.get(row.candidate.offset, []), ours.get(row.target.offset, []))
        for row in verdict.lines
        if row.kind and row.target and row.candidate
    ]
    return [(old, new) for olds, news in rows for old, new in zip(olds[::-1], news[::-1], strict=False) if old != new]
