"""The seam between the pipeline and a stage."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import IntEnum
from importlib.metadata import entry_points
from pathlib import Path
from typing import ClassVar

from suiko.config import STAGE_ENTRY_POINTS, Config
from suiko.errors import ConfigError
from suiko.runs.job import Job, Judged, Options
from suiko.runs.record import Run


class Phase(IntEnum):
    PROGRAMMATIC = 1
    AI = 2
    POST_MATCH = 3


class Stage(ABC):
    """One is made for each job. Raise `UnsupportedError` to step aside, and any other `SuikoError` to fail."""

    phase: ClassVar[Phase] = Phase.PROGRAMMATIC
    # Within a phase, lower runs first.
    order: ClassVar[int] = 50
    # The stages that use all the time that they are given divide the budget by this.
    budget_share: ClassVar[float] = 0.0
    # Whether it needs only the judge and the drafts, and so can run on a cluster's worker.
    travels: ClassVar[bool] = False
    # Whether a post-match stage also runs on the near miss that is handed over.
    takes_near_misses: ClassVar[bool] = False

    def __init__(self, name: str, config: Config) -> None:
        self.name, self.config = name, config

    @property
    def uses_llm(self) -> bool:
        """Then `--no-llm` leaves it out."""
        return self.phase is Phase.AI

    def is_enabled(self) -> bool:
        """Whether it runs when `--stages` does not say."""
        return bool(self.config.section(self.name).get("enable", True))

    def missing(self) -> str | None:
        """What has to be installed before it can run, and how."""
        return None

    def notices(self, tasks: int, options: Options) -> list[str]:
        """What the user must know before a run starts."""
        return []

    def prepare(self, scratch: Path) -> None:  # noqa: B027
        """Called once, in the main process, before the first job: for work that no one job's budget should pay for."""

    def in_background(self, job: Job, draft: Judged) -> Iterator[bool] | None:
        """Steps that improve a draft while a model thinks. Each is short, and says whether it had work to do."""
        return None

    def finish(self, run: Run, say: Callable[[str], None]) -> bool:
        """Called once, in the main process, after the last job. Says whether all went well."""
        return True

    @abstractmethod
    def run(self, job: Job) -> None:
        """Submit candidates until `job.matched`, or until `job.cpu_left` is used up."""


def load_stages(config: Config, names: list[str] | None = None) -> list[Stage]:
    """Those named, or else those enabled, in the order that they run."""
    points = {point.name: point for point in entry_points(group=STAGE_ENTRY_POINTS)}
    if unknown := [name for name in names or () if name not in points]:
        raise ConfigError(f"There is no stage {unknown[0]!r}. The stages are: {', '.join(sorted(points))}.")
    stages: list[Stage] = []
    for name in points if names is None else dict.fromkeys(names):
        try:
            stages.append(points[name].load()(name, config))
        except Exception as error:
            raise ConfigError(f"The stage {name} cannot be loaded: {error}. Repair or uninstall its package.") from None
    chosen = (stage for stage in stages if names is not None or stage.is_enabled())
    return sorted(chosen, key=lambda stage: (stage.phase, stage.order, stage.name))
