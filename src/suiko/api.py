"""suiko as a library. Nothing here prints, and every expected failure is a `SuikoError`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from suiko.config import Config, find_config, load_config
from suiko.errors import ConfigError, SuikoError
from suiko.judge.explaining.explanation import Explanation
from suiko.judge.verdict import Verdict
from suiko.night import Night
from suiko.pipeline import Pipeline, searching_stages
from suiko.project.entries import Entry
from suiko.runs.catalogue import Catalogue
from suiko.runs.job import Options
from suiko.runs.record import Result, Run
from suiko.runs.tasks import Task
from suiko.tools import functions
from suiko.tools.checking import Checked
from suiko.tools.choosing import Filters, filtered, kept_out
from suiko.tools.drafts import against_last_build, given_for, to_search_from
from suiko.web.pages import write_report
from suiko.workers import cores

__all__ = ["Explanation", "Project", "Result", "Run", "SuikoError", "Verdict", "load_project"]


def load_project(path: str | os.PathLike[str] = ".") -> "Project":
    """From its configuration file, or from a folder in or under the one that holds it."""
    given = Path(path).absolute()
    return Project(load_config(find_config(given) if given.is_dir() else given))


class Project:
    """Each call sees the project's files as they are then."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def _task(self, function: str) -> Task:
        task = Catalogue(self._config).named([function])[0]
        if task.error:
            raise ConfigError(task.error)
        return task

    def unmatched(self) -> list[str]:
        """The names of the functions that are left, likeliest first."""
        return [entry.name for entry in self._unclaimed(Catalogue(self._config))]

    def _unclaimed(self, catalogue: Catalogue) -> list[Entry]:
        return filtered(catalogue, catalogue.unmatched(), Filters().with_claims(self._config))

    def _draft(self, function: str, source: str | None, is_searched: bool = False) -> tuple[Task, str]:
        task = self._task(function)
        if source is not None:
            return task, source
        given = given_for(Catalogue(self._config), task, None)
        return against_last_build(task, given)[0], to_search_from(self._config, given) if is_searched else given.source

    def _checked(self, function: str, source: str | None) -> Checked:
        return functions.check(Catalogue(self._config), *self._draft(function, source), [])[0]

    def check(self, function: str, source: str | None = None) -> Verdict:
        """Compiles the C, and compares it with the target. By default that is the project's C, or the best so far."""
        return self._checked(function, source).verdict

    def explain(self, function: str, source: str | None = None) -> Explanation:
        """As `check`, but gives the findings, and the lines and marks of the verdict's rows."""
        return self._checked(function, source).explanation

    def lift(self, function: str) -> str:
        """A first draft."""
        return functions.lift(self._config, self._task(function), [])

    def search(
        self,
        function: str,
        source: str | None = None,
        *,
        budget: float | None = None,
        seed: int = 0,
        jobs: int | None = None,
        tidy: bool = False,
    ) -> Result:
        """Improves a draft, and changes only what it must, unless it is to `tidy` it too."""
        task, source = self._draft(function, source, is_searched=True)
        options, stages = (
            Options(budget or self._config.settings.budget, seed, tidies_drafts=tidy),
            searching_stages(self._config),
        )
        pipeline = Pipeline(self._config, [task], stages, options, jobs or cores())
        (result,) = self._finished(pipeline, lambda _: None, source).results
        if result.error:
            raise SuikoError(result.error)
        return result

    def run(
        self,
        functions: Sequence[str] | None = None,
        *,
        stages: Sequence[str] | None = None,
        budget: float | None = None,
        seed: int = 0,
        jobs: int | None = None,
        max_cost: float | None = None,
        scheduler: str | None = None,
        resume: bool = False,
        seconds: float | None = None,
        apply: bool = False,
        on_result: Callable[[Result], object] = lambda _: None,
    ) -> Run:
        """On the functions, or on all that are left. The configuration's model is asked only with a `max_cost`."""
        config = self._config.with_model(None, None, no_llm=max_cost is None)
        catalogue, names = Catalogue(config), [functions] if isinstance(functions, str) else functions
        night = Night(seconds, apply)
        if names is None:
            tasks = catalogue.rated(self._unclaimed(catalogue))
            night.kept_out = kept_out(catalogue, Filters().with_claims(config))
        else:
            tasks = catalogue.named(names)
        options = Options(budget or config.settings.budget, seed, max_cost=max_cost, scheduler=scheduler)
        chosen = None if stages is None else list(stages)
        pipeline = Pipeline(config, tasks, chosen, options, jobs or cores(), use_llm=max_cost is not None, night=night)
        if resume:
            pipeline.resume(self._output)
        return self._finished(pipeline, on_result)

    @property
    def _output(self) -> Path:
        return self._config.beside(self._config.settings.output_dir)

    def _finished(self, pipeline: Pipeline, on_result: Callable[[Result], object], draft: str | None = None) -> Run:
        def update(_: int, result: Result) -> None:
            if result.finished:
                on_result(result)

        run = pipeline.record
        pipeline.rehearse(self._output, run.warnings.append)
        folder = pipeline.run(self._output, update, draft)
        write_report(run, folder.name, folder / "report.html")
        if pipeline.was_interrupted:
            raise KeyboardInterrupt
        pipeline.finish(run.warnings.append)
        return run
