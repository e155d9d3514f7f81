"""What a job can learn from the project's other C: how it uses its macros and names, and its style."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from suiko.config import Config
from suiko.errors import SuikoError
from suiko.macros.style.counts import Style, learned_style
from suiko.macros.usage import Usage
from suiko.project.index import Index
from suiko.project.usage import ProjectUsage
from suiko.runs.catalogue import shared_catalogue
from suiko.runs.job import Job


@lru_cache(maxsize=1)
def _usage_of(index: Index) -> ProjectUsage:
    return ProjectUsage(index)


def _project_usage(config: Config, scratch: Path) -> ProjectUsage | None:
    catalogue = shared_catalogue(config, scratch)
    return _usage_of(catalogue.index) if catalogue else None


def learn_from_project(config: Config, scratch: Path) -> None:
    """Before the first job, so that none pays for it. A fault in the project is told by the job that meets it."""
    with suppress(SuikoError):
        _project_usage(config, scratch)


def usage_around(job: Job) -> Usage:
    """Nothing is learned from the function's own C, nor from the rest of a hidden file."""
    project = _project_usage(job.config, job.setup.scratch)
    place = job.task.entry.place if job.task.entry else None
    return project.around(place, job.target.name, *job.task.hidden) if project else Usage()


def style_for(job: Job) -> Style:
    if job.task.parcel:
        return job.task.parcel.style
    choosing = [name for name, line in job.judge.expanded.macros.items() if "?" in line]
    return learned_style(usage_around(job), choosing)
