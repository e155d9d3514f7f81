"""One candidate, judged and explained, and kept if it matches."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from suiko.behaviour.finding import Behaviour
from suiko.config import Config
from suiko.errors import ConfigError
from suiko.judge.excerpt import diff_rows
from suiko.judge.explaining.explanation import Explanation
from suiko.judge.explaining.findings import explain, explain_code
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict, compare_objects
from suiko.runs.catalogue import Catalogue
from suiko.runs.record import Attempt, Run
from suiko.runs.recorder import Recorder
from suiko.runs.tasks import Task
from suiko.runs.testing import behaviour_of

_STAGE = "check"


class Checked(NamedTuple):
    source: str
    verdict: Verdict
    explanation: Explanation
    behaviour: Behaviour | None = None

    @property
    def status(self) -> str:
        if self.verdict.matched:
            return "matched"
        return "no-difference" if self.behaviour and self.behaviour.status == "no-difference" else "unmatched"


def checked(config: Config, judge: Judge, source: str, equivalent: bool = False) -> Checked:
    verdict = judge.check(source)
    behaviour = behaviour_of(config, judge, source, verdict) if equivalent or config.is_behavioural else None
    return Checked(source, verdict, explain(judge, source, verdict), behaviour)


def checked_objects(target: Path, candidate: Path, function: str) -> Checked:
    verdict = compare_objects(target, candidate, function)
    return Checked("", verdict, explain_code(verdict))


class Matches:
    """Records the matches that a check finds as a run, so that `apply` and later runs have them."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._recorder: Recorder | None = None
        self._last = ""

    def keep(self, task: Task, found: Checked) -> list[str]:
        """Gives what there is to tell the user."""
        verdict, entry = found.verdict, task.entry
        # With another object for a target, it says nothing of the project's function.
        is_wanted = (
            entry and entry.status == "unmatched" and task.target_object == self._catalogue.config.root / entry.target
        )
        if not verdict.matched or not entry or not is_wanted:
            return []
        known = self._catalogue.history.sources.get(entry.key)
        source = found.source.lstrip("\n")
        if source != (self._last or (known and known.source)):
            # A job brings the lifter with it, which a check that misses need not import.
            from suiko.runs.job import unstarted

            result = replace(unstarted(task), status="matched", engine=_STAGE, distance=0, finished=True)
            result.source, result.diff, result.tricks = source, diff_rows(verdict), list(verdict.tricks)
            result.attempts = [Attempt(_STAGE, source, True, 0, 0.0, author="user")]
            try:
                self._recorder = self._recorder or Recorder(
                    Run([_STAGE], 0, 0, state="finished"), self._catalogue.output
                )
                self._recorder.update(0, result)
                self._recorder.save()
            except (ConfigError, OSError) as error:
                return [f"The match could not be saved. {error}"]
        self._last = source
        return [f"The match is saved. `suiko apply {task.function}` commits it to a branch."]

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
