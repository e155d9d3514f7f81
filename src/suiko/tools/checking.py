"""One candidate, judged and explained."""

from pathlib import Path
from typing import NamedTuple

from suiko.behaviour.finding import Behaviour
from suiko.config import Config
from suiko.judge.explaining.explanation import Explanation
from suiko.judge.explaining.findings import explain, explain_code
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict, compare_objects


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
    from suiko.runs.testing import behaviour_of

    verdict = judge.check(source)
    behaviour = behaviour_of(config, judge, source, verdict) if equivalent or config.is_behavioural else None
    return Checked(source, verdict, explain(judge, source, verdict), behaviour)


def checked_objects(target: Path, candidate: Path, function: str) -> Checked:
    verdict = compare_objects(target, candidate, function)
    return Checked("", verdict, explain_code(verdict))
