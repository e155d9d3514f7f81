"""Scores a job's batches, in this process or on several cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from suiko import process
from suiko.judge.batch import BatchScorer, Source
from suiko.judge.score import Score
from suiko.runs.job import Job
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task
from suiko.workers import pool, until_stopped

_MIN_SHARE = 12
_lane: list[BatchScorer] = []


def _score_share(
    setup: Setup, task: Task, short_cuts: tuple[bool, bool], sources: Sequence[Source]
) -> tuple[list[Score | None], float]:
    began = process.cpu_seconds()
    with until_stopped():
        if not _lane:
            _lane.append(BatchScorer(_open.enter_context(setup.judge(task, []))))
        _lane[0].cuts, _lane[0].batches = short_cuts
        return _lane[0].score(sources), process.cpu_seconds() - began


# A lane's folders lie in the run's scratch folder, and go with it.
_open = ExitStack()


@contextmanager
def scoring(job: Job, scorer: BatchScorer, cores: int) -> Iterator[Callable[[Sequence[Source]], list[Score | None]]]:
    """The scores do not depend on the number of cores."""
    cores = cores if job.setup.toolchain.isolation.parallel else 1
    if cores == 1:
        yield scorer.score
        return
    charged = 0.0

    def score(sources: Sequence[Source]) -> list[Score | None]:
        nonlocal charged
        size = max(_MIN_SHARE, -(-len(sources) // cores))
        shares = [sources[start : start + size] for start in range(0, len(sources), size)]
        futures = [
            lanes.submit(_score_share, job.setup, job.task, (scorer.cuts, scorer.batches), share)
            for share in shares[1:]
        ]
        scores = scorer.score(shares[0])
        for future in futures:
            found, seconds = future.result()
            scores += found
            charged += seconds
            job.charge(seconds)
        return scores

    try:
        with pool(cores - 1) as lanes:
            yield score
    finally:
        job.charge(-charged)  # Now that the lanes have ended, they count as children.
