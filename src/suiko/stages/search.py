"""suiko's own search, from the drafts that the job has so far."""

from collections.abc import Iterator
from pathlib import Path

from suiko.errors import UnsupportedError
from suiko.runs.job import Job, Judged
from suiko.runs.learning import learn_from_project
from suiko.runs.searching import searching
from suiko.stages.base import Stage

_STARTS = 3


class SearchStage(Stage):
    order = 60
    budget_share = 3.0
    travels = True

    def is_enabled(self) -> bool:
        return self.config.plugins.search.enable

    def prepare(self, scratch: Path) -> None:
        learn_from_project(self.config, scratch)

    def run(self, job: Job) -> None:
        job.judge.require_c("The search")
        if not job.drafts:
            raise UnsupportedError("No earlier stage left a draft that compiles.")
        if job.cpu_left <= 0:
            return
        for _ in searching(job, job.drafts[:_STARTS], job.options.cores):
            pass

    def in_background(self, job: Job, draft: Judged) -> Iterator[bool] | None:
        return None if job.judge.is_cpp else (True for _ in searching(job, [draft]))
