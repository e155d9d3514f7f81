"""Puts matches into the project, on a branch, when the run has ended."""

from collections.abc import Callable

from suiko.runs.job import Job
from suiko.runs.record import Run
from suiko.stages.base import Phase, Stage


class IntegrateStage(Stage):
    phase = Phase.POST_MATCH
    order = 90

    def is_enabled(self) -> bool:
        return self.config.plugins.integrator.enable

    def run(self, job: Job) -> None:
        """Each commit builds on the last, so nothing can be done job by job."""

    def finish(self, run: Run, say: Callable[[str], None]) -> bool:
        from suiko.stages.integrate.applying import apply_matches
        from suiko.stages.integrate.ordering import Request

        has_match = any(result.status == "matched" for result in run.results)
        request = Request(self.config.beside(self.config.settings.output_dir))
        return not has_match or apply_matches(self.config, run.results, say, request).is_complete
