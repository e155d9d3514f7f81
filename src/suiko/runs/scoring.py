"""Scores a job's batches: in this process, on several cores, or on a cluster."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from suiko import cluster, process
from suiko.errors import is_disk_full
from suiko.judge.batch import BatchScorer, ShortCuts, Source
from suiko.judge.score import Score
from suiko.runs.job import Job
from suiko.runs.parcels import packed, settled
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task
from suiko.workers import pool, until_stopped

_MIN_SHARE, _OPEN_LANES, _PATIENCE = 12, 4, 2


class _Lane(NamedTuple):
    key: str
    setup: Setup
    task: Task


# A cluster's worker outlives the search, and may serve several.
_open: dict[str, tuple[BatchScorer, ExitStack]] = {}


def _scorer(lane: _Lane) -> BatchScorer:
    if lane.key not in _open:
        if len(_open) == _OPEN_LANES:
            _open.pop(next(iter(_open)))[1].close()
        with ExitStack() as stack:
            setup = stack.enter_context(settled(lane.setup)) if lane.task.parcel else lane.setup
            judge = stack.enter_context(setup.judge(lane.task, []))
            if lane.task.parcel:
                judge.require_working_context()
            _open[lane.key] = BatchScorer(judge), stack.pop_all()
    return _open[lane.key][0]


def _score_share(lane: _Lane, short_cuts: ShortCuts, sources: Sequence[Source]) -> tuple[list[Score | None], float]:
    began = process.cpu_seconds()
    with until_stopped():
        scorer = _scorer(lane)
        scorer.short_cuts = short_cuts
        return scorer.score(sources), process.cpu_seconds() - began


@contextmanager
def _lanes(job: Job, cores: int) -> Iterator[tuple[Executor, _Lane]]:
    if job.options.scheduler:
        with cluster.connected(job.options.scheduler) as remote:
            yield remote.executor, remote.shared(_Lane(uuid.uuid4().hex, job.setup, packed(job)))
        return
    before = process.children_cpu_seconds()
    try:
        with pool(cores - 1) as lanes:
            try:
                yield lanes, _Lane("", job.setup, job.task)
            finally:
                before = process.children_cpu_seconds()
    finally:
        # They were charged as they worked, and now that they have ended they count again, as children.
        job.charge(before - process.children_cpu_seconds())


@contextmanager
def scoring(job: Job, scorer: BatchScorer, cores: int) -> Iterator[Callable[[Sequence[Source]], list[Score | None]]]:
    """The scores do not depend on the number of cores."""
    if cores == 1 or not (job.setup.toolchain.isolation.parallel or job.options.scheduler):
        yield scorer.score
        return

    def score(sources: Sequence[Source]) -> list[Score | None]:
        nonlocal cores
        size = max(_MIN_SHARE, -(-len(sources) // cores))
        own, *shares = [sources[start : start + size] for start in range(0, len(sources), size)]
        scores: list[Score | None] = []
        try:
            futures = [lanes.submit(_score_share, lane, scorer.short_cuts, share) for share in shares]
            scores += scorer.score(own)
            for future in futures:
                found, seconds = future.result(_PATIENCE * job.setup.toolchain.timeout)
                scores += found
                job.charge(seconds)
        except (Exception, CancelledError) as error:
            if is_disk_full(error) or not shares:
                raise
            job.result.notes.append(f"Another process failed, so the search went on alone. {error}".strip())
            cores, scores = 1, scores + scorer.score(sources[len(scores) :])
        return scores

    with _lanes(job, cores) as (lanes, lane):
        yield score
