"""One function being worked on. Stages submit candidates to it, and only its judge can say "matched"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from suiko import process
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.lift.lifter import Lifter
from suiko.runs.drafting import lifter_for
from suiko.runs.record import Attempt, Result
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task


@dataclass(frozen=True)
class Options:
    # CPU-seconds for one function, child processes included.
    budget: float
    seed: int = 0
    # How many cores one job may use.
    cores: int = 1
    # Stop searching after this many candidates, for a result that does not depend on the machine's speed.
    max_candidates: int | None = None


class Judged(NamedTuple):
    stage: str
    source: str
    verdict: Verdict


class Job:
    def __init__(
        self, task: Task, setup: Setup, judge: Judge, options: Options, result: Result, report: Callable[[], None]
    ) -> None:
        self.task, self.setup, self.judge, self.options, self.result = task, setup, judge, options, result
        self.config, self.target = setup.config, judge.target
        # The stage that is running, and the CPU time at which it must stop.
        self.stage, self.deadline = "", options.budget
        # Candidates that compiled, nearest first.
        self.drafts: list[Judged] = []
        self.outputs = 0
        self._report = report
        self._began = process.cpu_seconds()
        self._elsewhere = 0.0
        self._submitted: set[str] = set()
        result.instructions = self.target.instructions

    @cached_property
    def lifter(self) -> Lifter:
        return lifter_for(self.task, self.judge)

    @property
    def matched(self) -> bool:
        return self.result.status == "matched"

    @property
    def cpu_seconds(self) -> float:
        return process.cpu_seconds() - self._began + self._elsewhere

    @property
    def cpu_left(self) -> float:
        return self.deadline - self.cpu_seconds

    def charge(self, cpu_seconds: float) -> None:
        """For work in processes that this one does not wait for."""
        self._elsewhere += cpu_seconds

    def count(self, candidates: int, outputs: int = 0) -> None:
        """For candidates that a stage scored without submitting them."""
        self.result.candidates += candidates
        self.outputs += outputs
        self.publish()

    def publish(self) -> None:
        self.result.cpu_seconds = round(self.cpu_seconds, 3)
        self._report()

    def submit(self, source: str, is_counted: bool = False, edits: Sequence[str] = ()) -> Verdict:
        """Have the judge rule on a candidate, and record it. `edits` says how it was made from an earlier one."""
        verdict, result = self.judge.check(source), self.result
        if source in self._submitted:
            return verdict
        self._submitted.add(source)
        problems = list(map(str, verdict.problems))
        seconds = round(self.cpu_seconds, 3)
        result.attempts.append(
            Attempt(
                self.stage,
                source,
                verdict.matched,
                verdict.distance,
                seconds,
                problems,
                list(verdict.notes),
                list(edits),
            )
        )
        if verdict.score:
            result.candidates += not is_counted
            self.drafts.append(Judged(self.stage, source, verdict))
            self.drafts.sort(
                key=lambda draft: (not draft.verdict.matched, draft.verdict.score and draft.verdict.score.cost)
            )
            best = self.drafts[0]
            result.engine, result.source, result.distance = best.stage, best.source, best.verdict.distance
            result.status, result.tricks = "matched" if best.verdict.matched else "unmatched", list(best.verdict.tricks)
        self.publish()
        return verdict
