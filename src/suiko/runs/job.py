"""One function being worked on. Stages submit candidates to it, and only its judge can say "matched"."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from suiko import process
from suiko.behaviour.finding import Behaviour
from suiko.judge.excerpt import diff_rows
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.lift.lifter import Lifter
from suiko.llm.replies import Reply
from suiko.runs.drafting import lifter_for
from suiko.runs.record import SOLVED, Attempt, Result, sum_of_costs
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task
from suiko.runs.testing import behaviour_of

if TYPE_CHECKING:
    from suiko.llm.dialogue import Dialogue, Limits


@dataclass(frozen=True)
class Options:
    # CPU-seconds for one function, child processes included.
    budget: float
    seed: int = 0
    # How many cores one job may use.
    cores: int = 1
    # Stop searching after this many candidates, for a result that does not depend on the machine's speed.
    max_candidates: int | None = None
    # US dollars, for the whole run.
    max_cost: float | None = None
    uses_cache: bool = True
    # The address of a cluster, if one job's cores are that cluster's.
    scheduler: str | None = None


class Judged(NamedTuple):
    stage: str
    source: str
    verdict: Verdict
    by_llm: bool = False
    # Whether it has code that only steers the compiler.
    has_tricks: bool = False


class Handed(NamedTuple):
    """A draft on its way to another process, whose judge rules on it anew."""

    stage: str
    source: str
    by_llm: bool
    has_tricks: bool


def unstarted(task: Task) -> Result:
    result = Result(task.function, task.folder.name, tier=task.tier, round=task.round)
    if task.entry:
        result.object, result.instructions = task.entry.target, task.entry.code.instructions
    return result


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
        # The run's stages, and why the one that is running ended without a match.
        self.stage_names: list[str] = []
        self.ending = ""
        # Dollars that count towards the function's limit.
        self.charged = 0.0
        self._behaviours: dict[str, Behaviour | None] = {}
        self._started = time.monotonic() - result.seconds
        self._report = report
        self._began = process.cpu_seconds() - result.cpu_seconds
        self._elsewhere = 0.0
        self._submitted = {attempt.source for attempt in result.attempts}
        result.instructions = self.target.instructions

    @cached_property
    def lifter(self) -> Lifter:
        return lifter_for(self.task, self.judge)

    @property
    def matched(self) -> bool:
        return self.result.status == "matched"

    @property
    def is_solved(self) -> bool:
        """It has a match or, where the configuration asks for no more, behaves the same."""
        return self.result.status in SOLVED

    @property
    def cpu_seconds(self) -> float:
        return process.cpu_seconds() - self._began + self._elsewhere

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)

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

    def ask(self, dialogue: "Dialogue", reply: Reply, limits: "Limits") -> None:
        """The reply is recorded however it ends, unless nothing could be asked."""
        try:
            dialogue.ask(reply, limits)
        finally:
            self.charged = dialogue.charged
            if reply.outcome != "cost limit" or reply.input_tokens or reply.was_cached:
                self.result.replies.append(reply)
                self.result.cost_usd = sum_of_costs([self.result.cost_usd, reply.cost_usd])

    def behaviour(self, source: str) -> Behaviour | None:
        if source not in self._behaviours:
            self._behaviours[source] = behaviour_of(self.config, self.judge, source, self.judge.check(source))
        return self._behaviours[source]

    def improve(self, source: str, by_llm: bool = False) -> bool:
        """Puts other C in a match's place, if it matches too. The engine stays the one that found the match."""
        verdict = self.submit(source, True, by_llm=by_llm) if source != self.result.source else self.drafts[0].verdict
        if verdict.matched:
            best = self.drafts[0]
            self.drafts[0] = best._replace(source=source, verdict=verdict, by_llm=best.by_llm or by_llm)
            self._adopt(self.drafts[0])
        return verdict.matched

    def handed(self, count: int) -> tuple[Handed, ...]:
        """The nearest drafts, and the nearest without tricks."""
        chosen = [*self.drafts[:count], *[draft for draft in self.drafts if not draft.has_tricks][:1]]
        return tuple(dict.fromkeys(Handed(d.stage, d.source, d.by_llm, d.has_tricks) for d in chosen))

    def take_over(self, drafts: Sequence[Handed]) -> None:
        """Whatever another process said of them, only this judge's word counts."""
        for draft in drafts:
            if not self.matched and (verdict := self.judge.check(draft.source)).score:
                self._keep(Judged(draft.stage, draft.source, verdict, draft.by_llm, draft.has_tricks))
        if not self.matched and any(attempt.matched for attempt in self.result.attempts):
            self.result.notes.append("A worker's match was not confirmed here. Check that it has the same compiler.")
            self.result.attempts = [attempt for attempt in self.result.attempts if not attempt.matched]
            for report in self.result.stages:
                report.outcome = "unmatched" if report.outcome == "matched" else report.outcome

    def _keep(self, draft: Judged) -> None:
        self.drafts.append(draft)
        self.drafts.sort(
            key=lambda d: (not d.verdict.matched, not self._is_alike(d), d.verdict.score and d.verdict.score.cost)
        )
        self._adopt(self.drafts[0])

    def _adopt(self, best: Judged) -> None:
        result = self.result
        result.diff = diff_rows(best.verdict)
        result.engine, result.source, result.distance = best.stage, best.source, best.verdict.distance
        result.by_llm, result.tricks, result.behaviour = (
            best.by_llm,
            list(best.verdict.tricks),
            self._behaviours.get(best.source),
        )
        result.status = "matched" if best.verdict.matched else "no-difference" if self._is_alike(best) else "unmatched"

    def _is_alike(self, draft: Judged) -> bool:
        found = self.behaviour(draft.source) if self.config.is_behavioural else None
        return found is not None and found.status == "no-difference"

    def publish(self) -> None:
        self.result.cpu_seconds, self.result.seconds = round(self.cpu_seconds, 3), self.seconds
        self._report()

    def submit(
        self,
        source: str,
        is_counted: bool = False,
        edits: Sequence[str] = (),
        by_llm: bool = False,
        has_tricks: bool = False,
    ) -> Verdict:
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
                self.seconds,
            )
        )
        if verdict.score:
            result.candidates += not is_counted
            self._keep(Judged(self.stage, source, verdict, by_llm, has_tricks))
        self.publish()
        return verdict
