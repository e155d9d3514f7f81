"""Runs the search for a job, a batch at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from suiko.c.printer import preamble_text, pretty, text
from suiko.c.statements import parse_candidate
from suiko.errors import ParseError, UnsupportedError
from suiko.judge.batch import BatchScorer, ShortCuts
from suiko.judge.verdict import Verdict
from suiko.lift.questions import FORMS
from suiko.macros.definitions import Definitions
from suiko.runs.authored.correcting import Corrector
from suiko.runs.authored.draft import Authored
from suiko.runs.drafts import GUESSED, Judged, Unjudged
from suiko.runs.job import Job
from suiko.runs.learning import style_for
from suiko.runs.scoring import scoring
from suiko.search.engine import Search
from suiko.search.expansions import use_macros
from suiko.search.moves import located
from suiko.search.picking import Relifter
from suiko.search.points import Chosen, Point, Start
from suiko.search.tallies import add_tallies

_FREE_LIFT_INSTRUCTIONS = 16_000
# Candidates without a gain, before the search starts anew.
_LEAST_PATIENCE, _PATIENCE_PER_INSTRUCTION = 300, 10
# Starting an interpreter or an emulator costs as much as hundreds of candidates.
_SLOW_TO_START = re.compile(r"python|\.py\b|wine|wibo|qemu|docker|\bnode\b")
# In candidates. A small batch steers better, and a large one spreads the cost of starting the compiler.
_AGBCC_BATCH, _USUAL_BATCH, _SLOW_START_BATCH = 96, 192, 480
_MIN_BATCH, _MAX_BATCH_INSTRUCTIONS = 8, 24_000
_BATCHES_BEFORE_SUBMITTING, _SPARE_GUESSES = 4, 8
# For the corrections of a written draft: in candidates, and in the instructions of them all.
_MOST_CORRECTIONS, _CORRECTED_INSTRUCTIONS = 1500, 200_000
# Most slips are found among this many, which are tried before the search starts.
_FIRST_CORRECTIONS = 96


def searching(job: Job, given: Sequence[Judged], cores: int = 1, mends: bool = False) -> Iterator[None]:
    """Yields after each batch, until the job's time is up or there is a match: one that is defined, if it `mends`."""
    job.judge.require_c("The search")
    drafts, starts, authored = _starts(job, given)
    scorer, style = BatchScorer(job.judge), style_for(job)
    submitter = _Submitter(job, scorer, authored, any(draft.by_llm for draft in drafts))
    if alone := drafts[0].verdict.score:
        scorer.calibrate((preamble_text(starts[0].unit), text(starts[0].unit.function)), alone)
    with scoring(job, scorer, cores) as score:
        batch = _batch_size(job, drafts[0], scorer.short_cuts)
        corrections = None
        if authored and not mends:
            corrections = _Corrections(Corrector(job, authored[0], score, batch), submitter)
            while corrections.candidates < _FIRST_CORRECTIONS and corrections.advance():
                yield
            if job.is_solved:
                return
            starts += corrections.starts
        search = Search(
            score,
            compiler=job.setup.toolchain.habits.name,
            is_declared=job.judge.context.declares(job.target.name),
            lifter=Relifter(partial(_lifted, job), FORMS, _FREE_LIFT_INSTRUCTIONS // job.target.instructions),
            batch=batch,
            seed=job.options.seed,
            patience=_LEAST_PATIENCE + _PATIENCE_PER_INSTRUCTION * job.target.instructions,
            mends=mends,
            style=style,
            own_rewrites=[use_macros(Definitions(job.judge.expanded.macros, job.judge.context), style.macros)],
        )
        try:
            yield from _drive(job, search, starts, submitter, corrections)
        finally:
            job.result.picks = add_tallies(job.result.picks, search.pick_tallies)
            job.result.rewrites = add_tallies(job.result.rewrites, search.rewrite_tallies)
        if not job.is_solved:
            job.spares = _spares(search, submitter) + job.spares


def _starts(job: Job, given: Sequence[Judged]) -> tuple[list[Judged], list[Start], list[Authored]]:
    drafts, starts, authored, problem = [], [], [], None
    offsets = [row.offset for row in job.target.rows if row.opcode]
    for draft in given:
        try:
            start = _lifted(job, {}) if draft.stage == "lift" and draft.root else None
            if start is None and job.author_of(draft.source):
                authored.append(Authored(job, draft))
                start = authored[-1].start
            if start is None:
                unit, scope = parse_candidate(job.judge.expand(draft.source).text, job.target.name, job.judge.context)
                start = Start(located(unit, offsets), scope)
            drafts.append(draft)
            starts.append(start._replace(root=draft.root))
        except ParseError as error:
            problem = error
    if not starts:
        raise ParseError(f"The search cannot read the draft: {problem}. Write that part in plain C89.")
    return drafts, starts, authored


def _correction_limit(job: Job) -> int:
    """Most drafts that come near have no slip in them, and need their time for the search."""
    limit = min(_MOST_CORRECTIONS, _CORRECTED_INSTRUCTIONS // job.target.instructions)
    return limit if job.options.max_candidates is None else min(limit, job.options.max_candidates // 2)


def _drive(
    job: Job, search: Search, starts: list[Start], submitter: "_Submitter", corrections: "_Corrections | None"
) -> Iterator[None]:
    """The corrections that are left take turns with the search."""
    # The job has counted these already.
    candidates, outputs = len(starts), 0
    unsubmitted: Point | None = None
    # Judging alone is slow, so gains on the way are submitted less and less often.
    first_due = due = _BATCHES_BEFORE_SUBMITTING * search.batch
    for improved in search.run(starts):
        job.count(max(0, search.candidates - candidates), len(search.outputs) - outputs)
        candidates, outputs = max(candidates, search.candidates), len(search.outputs)
        if improved and improved.trail:
            unsubmitted = improved
        if corrections and not (unsubmitted and unsubmitted.cost == 0):
            corrections.advance()
        is_over = _is_over(job, candidates + (corrections.candidates if corrections else 0))
        is_corrected = corrections is not None and job.is_solved
        if unsubmitted and not is_corrected and (unsubmitted.cost == 0 or is_over or candidates >= due):
            verdict = submitter.submit(unsubmitted, is_last=unsubmitted.cost == 0 or is_over)
            if not verdict.matched and (unsubmitted.cost == 0 or verdict.problems):
                search.reject(unsubmitted)
            unsubmitted, due = None, max(first_due, 2 * candidates)
        is_done = not job.drafts[0].is_undefined if search.mends else job.is_solved
        if is_done or is_over:
            return
        yield
    if unsubmitted:
        submitter.submit(unsubmitted, is_last=True)


def _is_over(job: Job, candidates: int) -> bool:
    limit = job.options.max_candidates
    return job.cpu_left <= 0 or (limit is not None and candidates >= limit)


class _Submitter(NamedTuple):
    """Writes a point as C. One that comes from a written draft is written as edits of that."""

    job: Job
    scorer: BatchScorer
    authored: list[Authored]
    by_llm: bool

    def _origin(self, point: Point) -> Authored | None:
        return next((one for one in self.authored if one.start.scope is point.scope), None)

    def unjudged(self, point: Point, root: str) -> Unjudged:
        origin = self._origin(point)
        source, author = (origin.written(point.unit), origin.author) if origin else (pretty(point.unit), "")
        return Unjudged(self.job.stage, source, self.by_llm, point.tricks > 0, root, point.trail, author=author)

    def submit(self, point: Point, is_last: bool) -> Verdict:
        """Paring takes a few compiles, so it is only for what may be handed over."""
        found, origin = self.unjudged(point, point.root), self._origin(point)
        versions = [found.source]
        if origin and is_last and len(point.trail) > 1:
            versions.insert(0, origin.pared(found.source, point.output, self.scorer))
        if origin and point.cost == 0:
            # With IDO even the layout can decide the code.
            versions.append(pretty(point.unit))
        for source in versions:
            verdict = self.job.submit(
                source, True, point.trail, self.by_llm, found.has_tricks, point.root, found.author
            )
            if verdict.matched or (verdict.score and verdict.score.output == point.output):
                break
        return verdict


class _Corrections:
    def __init__(self, corrector: Corrector, submitter: _Submitter) -> None:
        self._corrector, self._submitter = corrector, submitter
        self._batches = corrector.run(_correction_limit(submitter.job))
        self._submitted = corrector.best

    @property
    def candidates(self) -> int:
        return self._corrector.candidates

    @property
    def starts(self) -> list[Start]:
        best = self._corrector.best
        return [Start(best.unit, best.scope)] if best.trail else []

    def advance(self) -> bool:
        """Tries one batch, and submits any gain. False if none was left."""
        has_tried = next(self._batches, False) is None
        best, job = self._corrector.best, self._submitter.job
        if best is not self._submitted:
            self._submitter.submit(best, is_last=best.cost == 0)
            self._submitted = best
        for point in self._corrector.with_other_tables() if best.cost == 0 and not job.is_solved else ():
            if self._submitter.submit(point, is_last=False).matched:
                break
        return has_tried and not job.is_solved


def _spares(search: Search, submitter: _Submitter) -> list[Unjudged]:
    """The best that has a root; earlier bests, further and further back; and the lifter's other guesses."""
    backwards = search.milestones[::-1]
    earlier = [backwards[2**power - 1] for power in range(len(backwards).bit_length())]
    points = [*filter(None, [search.best_rooted]), *earlier, *search.other_guesses()[:_SPARE_GUESSES]]
    spares = []
    for point in dict.fromkeys(points):
        root = point.root or (GUESSED if point.is_lifted else "")
        if point.trail:
            spares.append(submitter.unjudged(point, root))
    return spares


def _lifted(job: Job, chosen: Chosen) -> Start | None:
    if chosen and job.cpu_left <= 0:
        return None
    with suppress(UnsupportedError):
        lifted = job.lifter.lift(chosen) if chosen else job.lifter.first
        return Start(lifted.unit, job.judge.context, lifted.choices)
    return None


def _batch_size(job: Job, draft: Judged, short_cuts: ShortCuts) -> int:
    toolchain = job.setup.toolchain
    if not short_cuts.batches:
        return _MIN_BATCH
    if _SLOW_TO_START.search((short_cuts.skips_wrapper and toolchain.bare_script) or toolchain.script):
        size = _SLOW_START_BATCH
    else:
        size = _AGBCC_BATCH if toolchain.habits.name == "agbcc" else _USUAL_BATCH
    # The time goes by the draft's size, which may be far from the target's.
    compiled = draft.verdict.compiled
    instructions = max(job.target.instructions, compiled.instructions if compiled else 0)
    return max(_MIN_BATCH, min(size, _MAX_BATCH_INSTRUCTIONS // instructions))
