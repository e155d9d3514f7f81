"""Makes a resumed run's verdicts again, since a header, the target or the compile command may have changed."""

from dataclasses import replace

from suiko import workers
from suiko.errors import SuikoError, is_disk_full
from suiko.judge.excerpt import diff_rows
from suiko.runs.record import Result
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task


def still_holds(setup: Setup, task: Task, result: Result) -> bool:
    """It takes one compile. A list of the files behind a verdict would miss the compiler, and what scripts read."""
    if result.source is None and not result.attempts:
        return True
    try:
        with workers.until_stopped(), setup.judge(task, []) as judge:
            if result.source is None:
                last = result.attempts[-1]
                return judge.check(last.source).distance == last.distance
            verdict = judge.check(result.source)
    except workers.Stopped:
        return True
    except (SuikoError, OSError) as error:
        if is_disk_full(error):
            raise
        return False
    if result.status == "matched":
        return verdict.matched
    return verdict.distance == result.distance and diff_rows(verdict) == result.diff


def reopened(result: Result) -> Result:
    """Its C stays among the attempts, as one that the judge has yet to rule on."""
    attempts = [replace(attempt, matched=False, distance=None) for attempt in result.attempts]
    return replace(result.without_verdict(), attempts=attempts, stages=[], finished=False)
