"""Work on a job that goes a step at a time, under its own stage's name and with its own time."""

from collections.abc import Iterator
from contextlib import suppress

from suiko.errors import SuikoError
from suiko.runs.job import Job
from suiko.runs.record import StageReport


class Steps:
    def __init__(self, job: Job, stage: str, steps: Iterator[object], cpu_seconds: float) -> None:
        self._job, self._steps, self._left = job, steps, cpu_seconds
        self.report = StageReport(stage, "unmatched", started=job.seconds, in_background=True)
        self.is_done = False
        job.result.stages.append(self.report)

    def advance(self, is_last: bool = False) -> bool:
        """Whether it did any work. On the last step it has no time left, and so hands in its best."""
        job, report = self._job, self.report
        before = job.stage, job.deadline, job.cpu_seconds, job.result.candidates, job.outputs
        job.stage, job.deadline = report.stage, job.cpu_seconds + (0 if is_last else self._left)
        try:
            return next(self._steps) is not False
        except (StopIteration, SuikoError) as ending:
            if job.judge.is_broken:
                raise
            self.is_done = True
            report.outcome, report.detail = ("matched" if job.matched else "unmatched"), str(ending)
            return False
        finally:
            job.stage, job.deadline, spent = before[0], before[1], job.cpu_seconds - before[2]
            self._left -= spent
            report.cpu_seconds, report.seconds = (
                round(report.cpu_seconds + spent, 3),
                round(job.seconds - report.started, 3),
            )
            report.candidates += job.result.candidates - before[3]
            report.outputs += job.outputs - before[4]

    def close(self) -> None:
        with suppress(AttributeError):
            self._steps.close()  # type: ignore[attr-defined]
        self.is_done = True
