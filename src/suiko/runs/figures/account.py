"""What became of each job that a run set out to do. The terminal and the pages give this one account."""

from collections import Counter
from dataclasses import asdict, dataclass

from suiko.runs.record import SOLVED, Result, Run

MATCHED, UNFINISHED, NOT_STARTED = "matched", "unfinished", "not started"
_STATUSES = (MATCHED, "no difference", "unmatched", "error", UNFINISHED, NOT_STARTED)


@dataclass(frozen=True)
class Account:
    # A job is one function in one repeat.
    jobs: int
    functions: int
    repeats: int
    # How many jobs have each status, without those that none has.
    statuses: dict[str, int]


def status_of(result: Result) -> str:
    """A match stands even if its job was stopped afterwards. A miss is one only once the job has ended."""
    if result.finished or result.status in SOLVED:
        return result.status.replace("-", " ")
    return UNFINISHED


def with_statuses(run: Run) -> list[tuple[Result, str]]:
    """Every job. One that was not started has an empty result."""
    started = [(result, status_of(result)) for result in run.results]
    return started + [(Result(**asdict(job)), NOT_STARTED) for job in run.not_started or ()]


def all_jobs(run: Run) -> list[Result]:
    return [result for result, _ in with_statuses(run)]


def account(run: Run) -> Account:
    jobs = with_statuses(run)
    counts = Counter(status for _, status in jobs)
    by_repeat = Counter(result.round for result, _ in jobs)
    return Account(
        jobs=len(jobs),
        functions=max(by_repeat.values(), default=0),
        repeats=len(by_repeat),
        statuses={status: counts[status] for status in _STATUSES if counts[status]},
    )
