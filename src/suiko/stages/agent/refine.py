"""Asks a model for better code than a match has, and keeps that only if it matches too."""

from typing import Any

from suiko.llm.replies import Reply
from suiko.project.store import fingerprint
from suiko.runs.catalogue import shared_catalogue
from suiko.runs.job import Job
from suiko.stages.agent import AgentStage, briefing
from suiko.stages.agent.consulting import limits_of, meter_of, open_dialogue
from suiko.stages.base import Phase
from suiko.stages.tidy import format_match
from suiko.tools import toolbox
from suiko.tools.prompts import fenced
from suiko.tools.workbench import Workbench

_ATTEMPTS = 2
_SYSTEM = """You improve decompiled C that already compiles to exactly the right instructions, and must go on doing so.
Give variables and new structs telling names, use the project's constants, macros and types, and remove casts, gotos and
temporaries that are not needed. Keep the function's name. The project's declarations come before your code.
Check your version with compile_and_diff, and end your reply with all of it in one ```c block."""


class _Caller:
    is_over = False

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        return toolbox.call(self.bench, name, arguments)

    def work(self) -> bool:
        return False


class RefineStage(AgentStage):
    phase = Phase.POST_MATCH
    order = 20

    def is_enabled(self) -> bool:
        return super().is_enabled() and self.settings.refine

    def run(self, job: Job) -> None:
        section, bench = self.settings, Workbench(job, shared_catalogue(job.config, job.setup.scratch))
        meter, said = meter_of(section, job.setup.scratch), fenced("c", job.result.source or "")
        meter.charged = job.charged
        topic = fingerprint(said, job.judge.expanded.text) if job.options.uses_cache else None
        dialogue = open_dialogue(job.config, meter, _Caller(bench), _SYSTEM, toolbox.specifications(), topic)
        try:
            for _ in range(_ATTEMPTS * (not meter.ledger.halted)):
                reply = Reply(section.model, section.effort, said, started=job.seconds)
                job.ask(dialogue, reply, limits_of(section))
                if reply.outcome != "answered" or not (code := briefing.last_code(reply.text)):
                    return
                said = bench.judge(code)
                reply.verdict = bench.last[0]
                if reply.verdict == "matched" and job.improve(bench.last_source, by_llm=True):
                    format_match(job)
                    return
        finally:
            dialogue.close()
