"""The attempts at one function, with the searches that run behind them."""

import time
from typing import Any

from suiko.config import AgentSection
from suiko.errors import StoppedPhaseError
from suiko.llm.dialogue import Dialogue
from suiko.llm.replies import Reply, redacted
from suiko.machine.summary import summarise
from suiko.project.store import fingerprint
from suiko.runs.background import Steps
from suiko.runs.catalogue import shared_catalogue
from suiko.runs.job import Job, Judged
from suiko.stages.agent import briefing
from suiko.stages.agent.consulting import limits_of, meter_of, open_dialogue
from suiko.stages.agent.ladder import Rung, rungs
from suiko.stages.base import load_stages
from suiko.tools import toolbox
from suiko.tools.workbench import Workbench, cost_of, shown

# A model that is shown every small gain of the search chases those, and not the causes.
_CLEARLY_BETTER, _FEWER_ROWS = 0.7, 2
_TROUBLES = {
    "timed out": "You ran out of time, so there was no answer. Think less, and compile sooner.",
    "too many calls": "You went on calling tools past the limit, so there was no answer.",
    "token limit": "You ran out of tokens, so there was no answer. Think less, and compile sooner.",
    "failed": "Your reply was lost on the way. Give it again.",
}
_REMARKS = {
    "remind": "Your last attempts came no nearer. This is your nearest; go on from it, and try something else.",
    "think harder": "You are still no nearer. You have more time now: work out why each row differs.",
    "start afresh": "Attempts that built on this draft have stalled. Consider a different structure.",
}


class Loop:
    def __init__(self, job: Job, section: AgentSection) -> None:
        self.job, self.section = job, section
        self.bench = Workbench(job, shared_catalogue(job.config, job.setup.scratch))
        self.meter = meter_of(section, job.setup.scratch)
        self._helpers = [stage for stage in load_stages(job.config, job.stage_names) if not stage.missing()]
        self._searches: list[Steps] = []
        self._searched: Judged | None = None
        self._tried = 0
        self._told = {draft.source for draft in job.drafts}

    @property
    def is_over(self) -> bool:
        return self.job.is_solved

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        said = toolbox.call(self.bench, name, arguments)
        self._told.update(draft.source for draft in self.job.drafts if draft.source.strip() in said)
        return said

    def work(self) -> bool:
        """Each new best attempt takes over the background."""
        job, best = self.job, self.bench.memory.best
        if best and best is not self._searched and not job.is_solved:
            self._stop_searches()
            self._searched = best
            offers = ((stage.name, stage.in_background(job, best)) for stage in self._helpers)
            self._searches = [Steps(job, name, steps, job.options.budget) for name, steps in offers if steps]
        return sum(search.advance() for search in self._searches if not search.is_done and not job.is_solved) > 0

    def _stop_searches(self) -> None:
        for search in self._searches:
            if not search.is_done and not self.job.is_solved:
                search.advance(is_last=True)
            search.close()

    def _check_halt(self) -> None:
        if reason := self.meter.ledger.halted:
            raise StoppedPhaseError(f"The AI phase stopped. {reason.rstrip('. ')}. Put that right, and add --resume.")

    def run(self) -> None:
        self._check_halt()
        job, told = self.job, briefing.brief(self.bench, self.section)
        code, status = summarise(job.target), job.task.entry and job.task.entry.status
        topic = fingerprint(told, code.digest, code.shapes, status, job.judge.expanded.text, job.setup.toolchain.script)
        tools = toolbox.specifications()
        dialogue = open_dialogue(
            job.config, self.meter, self, told.system, tools, topic if job.options.uses_cache else None
        )
        job.result.system_prompt = redacted(told.system)
        try:
            job.ending = self._converse(dialogue, told)
            dialogue.close()
            # The last attempt deserves its search too.
            while not job.is_solved and (self.work() or not all(search.is_done for search in self._searches)):
                time.sleep(0.001)
        finally:
            dialogue.close()
            for search in self._searches:
                search.close()
        if self.meter.is_run_spent and not job.is_solved:
            raise StoppedPhaseError("The run has spent its --max-cost. Raise that, and add --resume.", is_fault=False)

    def _converse(self, dialogue: Dialogue, told: briefing.Briefing) -> str:
        """Gives the reason that it ended without a match."""
        job, memory, ladder = self.job, self.bench.memory, rungs(self.section)
        rung, stalled, said, remark = next(ladder), 0, "", ""
        for _ in range(job.config.settings.max_retries):
            if dialogue.is_new:
                plain = next((draft for draft in job.drafts if not draft.has_tricks), None)
                said, remark = briefing.opening(job, told, plain, remark), ""
            best, reply = memory.best, self._ask(dialogue, rung, said)
            said = self._verdict(reply)
            if job.is_solved:
                return ""
            self._check_halt()
            if reply.outcome == "cost limit":
                return f"It reached the limit of ${self.section.max_cost:g} for one function."
            # What goes wrong on the way to the model is not the model's stall.
            stalled = 0 if memory.best is not best else stalled + (reply.outcome not in ("failed", "no first token"))
            if stalled >= rung.patience:
                if not (higher := next(ladder, None)):
                    return "It stalled, and was given up."
                rung, stalled = higher, 0
                if rung.action == "start afresh":
                    remark = _REMARKS[rung.action]
                    dialogue.start_anew()
                elif memory.best:
                    said += f"\n\n{_REMARKS[rung.action]}\n\n{shown(self.job, memory.best)}"
            said += self._near_miss()
        return f"It had its {job.config.settings.max_retries} attempts."

    def _ask(self, dialogue: Dialogue, rung: Rung, message: str) -> Reply:
        reply = Reply(rung.model, rung.effort, message, started=self.job.seconds)
        self._tried = len(self.bench.memory.sources)
        self.job.ask(dialogue, reply, limits_of(self.section, rung.time))
        return reply

    def _verdict(self, reply: Reply) -> str:
        """Judges the reply's code, and gives the follow-up."""
        result = self.job.result
        code = briefing.last_code(reply.text) if reply.outcome in ("answered", "cost limit", "token limit") else None
        said = _TROUBLES.get(reply.outcome, "Your reply had no C block. End it with the whole function in one.")
        if self.job.is_solved:
            reply.verdict, reply.distance = (
                (result.status, result.distance) if result.engine == self.job.stage else ("", None)
            )
        elif code is not None:
            # Answering with what it has just compiled is the right thing to do, and no repeat.
            said = self.bench.judge(code, self._tried)
            reply.verdict, verdict = self.bench.last
            reply.distance = verdict.distance if verdict else None
        elif reply.outcome == "answered":
            reply.verdict = "no code"
        self.job.publish()
        return said

    def _near_miss(self) -> str:
        best = self.bench.memory.best
        found = (
            d for d in self.job.drafts if d.stage != self.job.stage and not d.has_tricks and d.source not in self._told
        )
        if (draft := next(found, None)) is None or best is None:
            return ""
        is_nearer = (draft.verdict.distance or 0) + _FEWER_ROWS <= (best.verdict.distance or 0)
        if not is_nearer or cost_of(draft) > _CLEARLY_BETTER * cost_of(best):
            return ""
        self._told.add(draft.source)
        return f"\n\nA search from your best attempt found this, which is clearly nearer.\n\n{shown(self.job, draft)}"
