"""Runs the search for a job, a batch at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from suiko.c.printer import preamble_text, pretty, text
from suiko.c.statements import parse_candidate
from suiko.errors import ParseError, UnsupportedError
from suiko.judge.batch import BatchScorer, ShortCuts
from suiko.judge.verdict import Verdict
from suiko.lift.questions import FORMS
from suiko.macros.definitions import Definitions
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


def searching(job: Job, given: Sequence[Judged], cores: int = 1, mends: bool = False) -> Iterator[None]:
    """Yields after each batch, until the job's time is up or there is a match: one that is defined, if it `mends`."""
    job.judge.require_c("The search")
    drafts, starts = _starts(job, given)
    scorer, style = BatchScorer(job.judge), style_for(job)
    if alone := drafts[0].verdict.score:
        scorer.calibrate((preamble_text(starts[0].unit), text(starts[0].unit.function)), alone)
    with scoring(job, scorer, cores) as score:
        search = Search(
            score,
            compiler=job.setup.toolchain.habits.name,
            is_declared=job.judge.context.declares(job.target.name),
            lifter=Relifter(partial(_lifted, job), FORMS, _FREE_LIFT_INSTRUCTIONS // job.target.instructions),
            batch=_batch_size(job, drafts[0], scorer.short_cuts),
            seed=job.options.seed,
            patience=_LEAST_PATIENCE + _PATIENCE_PER_INSTRUCTION * job.target.instructions,
            mends=mends,
            style=style,
            own_rewrites=[use_macros(Definitions(job.judge.expanded.macros, job.judge.context), style.macros)],
        )
        by_llm = any(draft.by_llm for draft in drafts)
        try:
            yield from _drive(job, search, starts, by_llm)
        finally:
            job.result.picks = add_tallies(job.result.picks, search.pick_tallies)
            job.result.rewrites = add_tallies(job.result.rewrites, search.rewrite_tallies)
        if not job.is_solved:
            job.spares = _spares(job, search, by_llm) + job.spares


def _starts(job: Job, given: Sequence[Judged]) -> tuple[list[Judged], list[Start]]:
    drafts, starts, problem = [], [], None
    offsets = [row.offset for row in job.target.rows if row.opcode]
    for draft in given:
        try:
            start = _lifted(job, {}) if draft.stage == "lift" and draft.root else None
            if start is None:
                unit, scope = parse_candidate(job.judge.expand(draft.source).text, job.target.name, job.judge.context)
                start = Start(located(unit, offsets), scope)
            drafts.append(draft)
            starts.append(start._replace(root=draft.root))
        except ParseError as error:
            problem = error
    if not starts:
        raise ParseError(f"The search cannot read the draft: {problem}. Write that part in plain C89.")
    return drafts, starts


def _drive(job: Job, search: Search, starts: list[Start], by_llm: bool) -> Iterator[None]:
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
        is_over = _is_over(job, candidates)
        if unsubmitted and (unsubmitted.cost == 0 or is_over or candidates >= due):
            verdict = _submit(job, unsubmitted, by_llm)
            if not verdict.matched and (unsubmitted.cost == 0 or verdict.problems):
                search.reject(unsubmitted)
            unsubmitted, due = None, max(first_due, 2 * candidates)
        is_done = not job.drafts[0].is_undefined if search.mends else job.is_solved
        if is_done or is_over:
            return
        yield
    if unsubmitted:
        _submit(job, unsubmitted, by_llm)


def _is_over(job: Job, candidates: int) -> bool:
    limit = job.options.max_candidates
    return job.cpu_left <= 0 or (limit is not None and candidates >= limit)


def _submit(job: Job, point: Point, by_llm: bool) -> Verdict:
    return job.submit(pretty(point.unit), True, point.trail, by_llm, point.tricks > 0, point.root)


def _spares(job: Job, search: Search, by_llm: bool) -> list[Unjudged]:
    """The best that has a root; earlier bests, further and further back; and the lifter's other guesses."""
    backwards = search.milestones[::-1]
    earlier = [backwards[2**power - 1] for power in range(len(backwards).bit_length())]
    points = [*filter(None, [search.best_rooted]), *earlier, *search.other_guesses()[:_SPARE_GUESSES]]
    spares = []
    for point in dict.fromkeys(points):
        root = point.root or (GUESSED if point.is_lifted else "")
        if point.trail:
            spares.append(Unjudged(job.stage, pretty(point.unit), by_llm, point.tricks > 0, root, point.trail))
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
