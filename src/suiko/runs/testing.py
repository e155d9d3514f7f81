"""Tests a candidate's behaviour under the project's settings."""

import math

from suiko.behaviour.finding import EMULATED, INSTALL, Behaviour, Lessons, Limits, can_run
from suiko.behaviour.interface import Interface
from suiko.config import Config
from suiko.errors import MissingToolError
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.machine.summary import summarise
from suiko.workers import isolated


def why_untested(judge: Judge) -> str:
    """Empty if this function's candidates can be run."""
    if judge.is_cpp or judge.target.isa.name not in EMULATED:
        what = "C++" if judge.is_cpp else judge.target.isa.name
        return f"Behaviour is tested for C on ARM, MIPS and PowerPC, and this is {what}."
    return "" if can_run() else INSTALL


class Tester:
    """For one function. The inputs that told something of one candidate are the first that the next one gets."""

    def __init__(self, config: Config, judge: Judge) -> None:
        self._settings, self._judge = config.plugins.behavioral, judge
        self._lessons = Lessons()

    def test(self, source: str, verdict: Verdict, seconds: float = math.inf, like: str = "") -> Behaviour:
        """The source must have compiled. `like` is C whose arguments and result it may not leave out."""
        judge, settings, compiled = self._judge, self._settings, verdict.compiled
        assert compiled
        reason = why_untested(judge)
        if reason == INSTALL:
            raise MissingToolError(INSTALL)
        if reason:
            return Behaviour("undecided", reason=reason)
        from suiko.behaviour.equivalence import compare_behaviour

        interface = self._interface(source)
        if like:
            interface.widen(self._interface(like))
        limits = Limits(settings.scenario_count, settings.max_instructions, settings.seed, seconds)

        # Read here, what the project defines is kept for later tests. The process that runs this one forgets it.
        for name in summarise(judge.target).symbols:
            judge.project.definitions(name)

        def run() -> tuple[Behaviour, Lessons]:
            found = compare_behaviour(judge.target, compiled, interface, judge.project, limits, self._lessons)
            return found, self._lessons

        failure = Behaviour("undecided", reason="The emulator failed on it.")
        found, self._lessons = isolated(run) or (failure, self._lessons)
        return found

    def _interface(self, source: str) -> Interface:
        return Interface(self._judge.expand(source).text, self._judge.target.name, self._judge.context)


def behaviour_of(config: Config, judge: Judge, source: str, verdict: Verdict) -> Behaviour | None:
    """None if there is nothing to run, or no need to."""
    if verdict.compiled is None or verdict.matched:
        return None
    return Tester(config, judge).test(source, verdict)
