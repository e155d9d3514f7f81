"""The lifter's first draft."""

from suiko.c.printer import pretty
from suiko.runs.drafts import LIFTED
from suiko.runs.job import Job
from suiko.stages.base import Stage


class LiftStage(Stage):
    order = 20

    def is_enabled(self) -> bool:
        return self.config.plugins.lift.enable

    def run(self, job: Job) -> None:
        job.submit(pretty(job.lifter.first.unit), root=LIFTED)
