"""A run that nobody watches: it ends by a given time, and leaves its matches on a branch."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from suiko.config import Config
from suiko.errors import SuikoError
from suiko.runs.record import Run
from suiko.runs.tasks import Task
from suiko.tools.choosing import Filters

if TYPE_CHECKING:
    from suiko.stages.integrate.ordering import Request
    from suiko.stages.integrate.rehearsal import Forecast

Say = Callable[[str], None]
# Of the whole time, for writing the record and the report.
_CLOSING_SHARE = 0.01


class Night:
    """By default it has no end, and applies nothing. The clock runs from when it is made."""

    def __init__(self, seconds: float | None = None, applies: bool = False) -> None:
        self.has_end, self.applies = seconds is not None, applies
        self._end = time.monotonic() + (math.inf if seconds is None else seconds)
        self._closing_seconds = _CLOSING_SHARE * (seconds or 0)
        # The functions that `apply` must leave as they are, as far as it can.
        self.kept_out: list[str] = []
        self._forecast: Forecast | None = None
        self._request: Request | None = None

    @property
    def search_seconds(self) -> float:
        """What is left for searching, by the clock. It shrinks with each match, since that has to be applied."""
        applying = self._forecast.seconds if self._forecast else 0.0
        return self._end - self._closing_seconds - applying - time.monotonic()

    def note_match(self, task: Task) -> None:
        if self._forecast and task.entry:
            self._forecast.add(task.entry)

    def rehearse(self, config: Config, tasks: Sequence[Task], output: Path, say: Say) -> None:
        if not self.applies:
            return
        from suiko.stages.integrate.ordering import Request
        from suiko.stages.integrate.rehearsal import rehearse

        say("Rehearsing `suiko apply`.")
        self._request = Request(output, Filters(skipped=self.kept_out))
        rehearsal = rehearse(config, tasks, self._request)
        for line in rehearsal.remarks:
            say(line)
        if rehearsal.has_failed:
            raise SuikoError(f"{rehearsal.text}\nNothing was searched. Mend that, or leave out --apply.")
        say(rehearsal.text)
        self._forecast = rehearsal.forecast
        if self.search_seconds <= 0:
            raise SuikoError(
                f"Applying takes {self._forecast.seconds:.0f} s or more, which leaves no time to search. Raise --time."
            )

    def apply(self, config: Config, run: Run, say: Say) -> bool:
        """Says whether every match went in."""
        if self._request is None or not any(result.status == "matched" for result in run.results):
            return True
        from suiko.stages.integrate.applying import apply_matches

        return apply_matches(config, run.results, say, self._request._replace(deadline=self._end)).is_complete
