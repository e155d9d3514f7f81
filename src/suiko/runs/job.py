"""One function being worked on. Stages submit candidates to it, and only its judge can say "matched"."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from suiko import process
from suiko.behaviour.finding import Behaviour
from suiko.c.statements import parse_candidate
from suiko.c.undefined import Undefined, undefined_in
from suiko.errors import ParseError, ScriptError
from suiko.judge.excerpt import diff_rows
from suiko.judge.explaining.findings import explain
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.lift.lifter import Lifter
from suiko.llm.replies import Reply
from suiko.runs.drafting import lifter_for
from suiko.runs.drafts import GIVEN, LIFTED, Judged, Standing, Unjudged
from suiko.runs.record import SOLVED, Attempt, Author, Result, sum_of_costs
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task
from suiko.runs.testing import Tester

if TYPE_CHECKING:
    from suiko.llm.dialogue import Dialogue, Limits

__all__ = ["Job", "Judged", "Options", "unstarted"]
_MIN_CLOSING_SECONDS, _CLOSING_SHARE = 2.0, 0.25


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
    # Whether a person's draft is tidied too, and so written anew.
    tidies_drafts: bool = False

    @property
    def closing_seconds(self) -> float:
        """What comes on top of the budget: to tidy a match, or else to test a near miss."""
        return max(_MIN_CLOSING_SECONDS, _CLOSING_SHARE * self.budget)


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
        # Candidates that compiled, the most promising first. Any may be a stepping stone, whatever it means.
        self.drafts: list[Judged] = []
        self.standing = Standing()
        # Candidates to fall back on if the nearer ones mean something else, the first to try first.
        self.spares: list[Unjudged] = []
        self.outputs = 0
        # The run's stages, and why the one that is running ended without a match.
        self.stage_names: list[str] = []
        self.ending = ""
        # Dollars that count towards the function's limit.
        self.charged = 0.0
        self._tester = Tester(self.config, judge)
        self._started = time.monotonic() - result.seconds
        self._report = report
        self._began = process.cpu_seconds() - result.cpu_seconds
        self._elsewhere = 0.0
        self._submitted = {attempt.source: attempt for attempt in result.attempts}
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
        """Of a candidate that was submitted. None if there is nothing to run, or no need to."""
        draft = self._draft(source)
        if draft is None or draft.verdict.matched:
            return None
        if not self.standing.status(draft):
            self.test(draft, self.options.closing_seconds)
        return self.standing.behaviours[source]

    def test(self, draft: Judged, cpu_seconds: float) -> None:
        # C that was changed freely must pass on what the lifter's does, and give the result that it gives.
        lifted = next((other.source for other in self.standing.sound(self.drafts) if other.root == LIFTED), "")
        found = self._tester.test(draft.source, draft.verdict, cpu_seconds, like="" if draft.root else lifted)
        self.standing.note(draft, found)
        self._choose()

    def nearest_sound(self) -> Judged | None:
        return min(self.standing.sound(self.drafts), key=lambda draft: draft.nearness, default=None)

    @property
    def best(self) -> Judged:
        """The draft that would be handed over now. There must be one."""
        best = self._best()
        assert best
        return best

    @property
    def has_own_near_miss(self) -> bool:
        """One that is not just the user's draft, which is given back as it came."""
        return self.result.source is not None and self.result.engine != "draft"

    def improve(self, source: str, by_llm: bool = False) -> bool:
        """Puts other C in the best draft's place, if it is as good and adds no undefined behaviour.

        For a near miss that takes the very same code, so that what is known of its behaviour still holds. The engine
        stays the one that found it.
        """
        best = self.best
        if source == best.source:
            return True
        self.submit(source, True, by_llm=by_llm, author=self.author_of(best.source))
        other = self._draft(source)
        if other is None or not other.is_as_good_as(best) or other.is_undefined > best.is_undefined:
            return False
        if best.source in self.standing.behaviours and not other.verdict.matched:
            self.standing.behaviours[source] = self.standing.behaviours[best.source]
        self.drafts.remove(other)
        heir = best._replace(source=source, verdict=other.verdict, is_undefined=other.is_undefined)
        place = 0 if other.verdict.matched else self.drafts.index(best)
        self.drafts.insert(place, heir._replace(by_llm=best.by_llm or by_llm))
        self._choose()
        return True

    def credit(self, stage: str) -> None:
        """Names the stage that found the match, whichever has reworked it since."""
        self.drafts[0] = self.drafts[0]._replace(stage=stage)
        self._choose()

    def handed(self, count: int) -> tuple[Unjudged, ...]:
        """For another process: the most promising drafts, the best without tricks, and those that it may hand over."""
        plain = [draft for draft in self.drafts if not draft.has_tricks]
        nearest = sorted(self.drafts, key=lambda draft: draft.nearness)
        rooted = [draft for draft in nearest if draft.root]
        chosen = {draft.source: draft for draft in (*self.drafts[:count], *plain[:1], *nearest[:count], *rooted[:1])}
        return tuple(
            Unjudged(draft.stage, draft.source, draft.by_llm, draft.has_tricks, draft.root, (), draft.verdict.distance)
            for draft in chosen.values()
        )

    def take_over(self, drafts: Sequence[Unjudged]) -> bool:
        """Whatever another process said of them, only this judge's word counts. Says whether the two agree."""
        agrees = True
        for draft in drafts:
            if self.matched:
                break
            verdict = self._verdict(draft.source, draft.stage)
            agrees = agrees and verdict.distance == draft.distance
            if verdict.score:
                self._keep(Judged(draft.stage, draft.source, verdict, draft.by_llm, draft.has_tricks, draft.root))
        if not self.matched and any(attempt.matched for attempt in self.result.attempts):
            self.result.notes.append("A worker's match was not confirmed here. Check that it has the same compiler.")
            self.result.attempts = [attempt for attempt in self.result.attempts if not attempt.matched]
            for report in self.result.stages:
                report.outcome = "unmatched" if report.outcome == "matched" else report.outcome
        return agrees

    def author_of(self, source: str) -> Author:
        """Of a candidate that was submitted. What someone has written is changed no more than it must be."""
        return self._submitted[source].author if source in self._submitted else ""

    def _draft(self, source: str) -> Judged | None:
        return next((draft for draft in self.drafts if draft.source == source), None)

    def _keep(self, draft: Judged) -> None:
        draft = draft._replace(is_undefined=bool(self.undefined_in(draft.source)))
        self.drafts.append(draft)
        self.drafts.sort(key=_promise)
        if self.config.is_behavioural and not self.matched and not draft.verdict.matched:
            # A model's turn is not paid for from the budget, which the search has usually spent by then.
            self.test(draft, self.options.closing_seconds if draft.by_llm else self.cpu_left)
        self._choose()

    def undefined_in(self, source: str) -> list[Undefined]:
        if not self.judge.is_cpp:
            with suppress(ParseError, ScriptError):
                return undefined_in(
                    *parse_candidate(self.judge.expand(source).text, self.target.name, self.judge.context)
                )
        return []

    def _best(self) -> Judged | None:
        if self.drafts[0].verdict.matched:
            return self.drafts[0]
        alike = [draft for draft in self.standing.sound(self.drafts) if self._ends_the_job(draft)]
        given = [draft for draft in self.drafts if draft.root == GIVEN]
        choices = alike or list(self.standing.sound(self.drafts)) or given
        return min(choices, key=lambda draft: draft.nearness, default=None)

    def _ends_the_job(self, draft: Judged) -> bool:
        return self.config.is_behavioural and self.standing.status(draft) == "no-difference"

    def _choose(self) -> None:
        """Puts the C that would be handed over now in the result."""
        result, best = self.result, self._best()
        for draft in self.drafts:
            if attempt := self._submitted.get(draft.source):
                attempt.doubt = "" if draft is best else self.standing.doubt(draft)
        if best is None:
            result.engine = result.source = result.distance = result.behaviour = None
            result.diff, result.explanation, result.tricks, result.by_llm = [], None, [], False
            return
        if best.source != result.source:
            result.diff, result.explanation = diff_rows(best.verdict), None
        result.engine, result.source, result.distance = best.stage, best.source, best.verdict.distance
        result.by_llm, result.tricks = best.by_llm, list(best.verdict.tricks)
        result.behaviour = self.standing.behaviours.get(best.source)
        if best.verdict.matched:
            result.status = "matched"
        else:
            result.status = "no-difference" if self._ends_the_job(best) else "unmatched"

    def explain(self) -> None:
        """Adds the causes of a miss to the result. That takes a compile, so it is done once, at the end."""
        if self.result.source is not None and not self.matched:
            self.result.explanation = explain(self.judge, self.best.source, self.best.verdict)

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
        root: str = "",
        author: Author = "",
    ) -> Verdict:
        """Have the judge rule on a candidate, and record it. `edits` says how it was made from an earlier one.

        Without a `root`, it is handed over only if it matches or passes the behavioural test.
        """
        verdict, result = self._verdict(source, self.stage), self.result
        if source in self._submitted:
            known = self._draft(source)
            if known and root and not known.root:
                self.drafts[self.drafts.index(known)] = known._replace(root=root)
                self._choose()
            return verdict
        attempt = Attempt(self.stage, source, verdict.matched, verdict.distance, round(self.cpu_seconds, 3))
        attempt.problems, attempt.notes = list(map(str, verdict.problems)), list(verdict.notes)
        attempt.edits, attempt.seconds, attempt.author = list(edits), self.seconds, author
        self._submitted[source] = attempt
        result.attempts.append(attempt)
        if verdict.score:
            result.candidates += not is_counted
            self._keep(Judged(self.stage, source, verdict, by_llm, has_tricks, root))
        self.publish()
        return verdict

    def _verdict(self, source: str, stage: str) -> Verdict:
        """The lifter and the search have many near misses, and no time to compile a whole file for each."""
        return self.judge.check_alone(source) if stage in ("lift", "search") else self.judge.check(source)

    def submit_spare(self, spare: Unjudged) -> None:
        self.spares.remove(spare)
        self.stage = spare.stage
        self.submit(spare.source, True, spare.edits, spare.by_llm, spare.has_tricks, spare.root, spare.author)


def _promise(draft: Judged) -> tuple[bool, bool, float]:
    """Matches first, and of those the ones whose behaviour is defined."""
    if draft.verdict.matched:
        return False, draft.is_undefined, 0.0
    return True, False, draft.cost
