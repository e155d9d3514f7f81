"""Takes one job through its stages."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from suiko import workers
from suiko.errors import StoppedPhaseError, SuikoError, UnsupportedError, is_disk_full, within_nesting_limit
from suiko.runs.drafts import GIVEN, Unjudged
from suiko.runs.job import Job, Options, unstarted
from suiko.runs.parcels import packed
from suiko.runs.record import Author, Result, StageReport, sum_of_costs
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task
from suiko.runs.vouching import vouch
from suiko.stages.base import Phase, Stage, load_stages

_HANDED_DRAFTS = 3


@dataclass(frozen=True)
class Plan:
    setup: Setup
    stages: list[str]
    options: Options
    # The user's own draft, for a run of one function.
    draft: str | None = None
    # Whether the stages that can are to run on a cluster.
    travels: bool = False
    # The best C that the run has had for the function, and whether a change to the project has undone its verdict.
    earlier: Unjudged | None = None
    has_changed: bool = False


def earlier_best(result: Result) -> Unjudged | None:
    if result.source is None:
        return None
    author: Author = next((attempt.author for attempt in result.attempts if attempt.source == result.source), "")
    return Unjudged(result.engine or "draft", result.source, result.by_llm, author=author)


class Leg(NamedTuple):
    """A job that goes on in another process, from the stage at `position`."""

    result: Result
    drafts: tuple[Unjudged, ...]
    spares: tuple[Unjudged, ...]
    position: int
    # For a leg on a cluster.
    task: Task | None = None


def run_job(plan: Plan, task: Task, report: Callable[[Result], None], leg: Leg | None = None) -> Result | Leg:
    options = replace(plan.options, seed=plan.options.seed + task.round)
    result = leg.result.without_verdict() if leg else unstarted(task)
    try:
        with workers.until_stopped(), plan.setup.judge(task, [] if leg else result.notes) as judge:
            job = Job(task, plan.setup, judge, options, result, lambda: report(result))
            job.stage_names = plan.stages
            if leg:
                _take_over(job, leg)
            else:
                _begin(job, plan)
            next_leg = _run_stages(job, plan, leg.position if leg else 0)
            job.publish()
    except workers.Stopped:
        return replace(result, cpu_seconds=round(sum(report.cpu_seconds for report in result.stages), 3))
    except Exception as error:
        if is_disk_full(error):
            raise
        return failed(result, _describe(error))
    return next_leg or replace(result, finished=True)


def _take_over(job: Job, leg: Leg) -> None:
    job.spares = list(leg.spares)
    if not job.take_over(leg.drafts) and job.task.parcel:
        raise SuikoError("A worker makes other code of the same C. Give it the same compiler.")
    job.publish()


def _begin(job: Job, plan: Plan) -> None:
    if plan.has_changed:
        job.result.notes.append("The project has changed since the run was stopped, so this was done again.")
    if plan.earlier:
        job.stage = plan.earlier.stage
        origin = "the run that was resumed" if plan.has_changed else "its earlier turn"
        job.submit(plan.earlier.source, edits=[origin], by_llm=plan.earlier.by_llm, author=plan.earlier.author)
    job.publish()
    if plan.draft is not None:
        job.stage = "draft"
        if problems := job.submit(plan.draft, root=GIVEN, author="user").problems:
            said = "\n".join(map(str, problems))
            raise SuikoError(f"The draft cannot be searched from. Correct it first.\n{said}")


def _leg(job: Job, position: int, task: Task | None = None) -> Leg:
    return Leg(job.result, job.handed(_HANDED_DRAFTS), tuple(job.spares), position, task)


def _run_stages(job: Job, plan: Plan, first: int) -> Leg | None:
    stages, is_away = load_stages(plan.setup.config, plan.stages), job.task.parcel is not None
    post_match = next((at for at, stage in enumerate(stages) if stage.phase is Phase.POST_MATCH), len(stages))
    for position in range(first, post_match):
        stage = stages[position]
        if is_away and not stage.travels:
            return _leg(job, position)
        if job.is_solved:
            continue
        if plan.travels and stage.travels and job.drafts and not is_away:
            return _leg(job, position, packed(job))
        _run_stage(job, stage, stages[position:])
    if is_away:
        return _leg(job, post_match)
    if not job.is_solved:
        vouch(job)
    for position in range(post_match, len(stages)):
        if job.matched or (stages[position].takes_near_misses and job.has_own_near_miss):
            _run_stage(job, stages[position], stages[position:])
    job.explain()
    return None


def tidy_match(job: Job) -> None:
    """For a match that was found outside a run."""
    for stage in load_stages(job.config, ["tidy"] if job.config.plugins.tidy.enable else []):
        stage.prepare(job.setup.scratch)
        _run_stage(job, stage, [stage])


def failed(result: Result, error: str) -> Result:
    """A match stands, whatever goes wrong after it."""
    return replace(result, status="matched" if result.status == "matched" else "error", error=error, finished=True)


def _describe(error: Exception) -> str:
    if isinstance(error, SuikoError | OSError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"Internal error, which is worth reporting: {error!r} at {Path(place.filename).name}:{place.lineno}."


def _deadline(job: Job, stage: Stage, remaining: list[Stage], now: float) -> float:
    """The stages that have a share divide what is left of the budget."""
    shares = sum(other.budget_share for other in remaining if other.phase is stage.phase and not other.missing())
    share = stage.budget_share / shares if stage.budget_share and shares else 1
    return now + (job.options.budget - now) * share


def _why_it_ended(job: Job, stage: Stage) -> str:
    own = [attempt for attempt in job.result.attempts if attempt.stage == stage.name]
    if own and not job.ending and all(attempt.problems for attempt in own):
        return f"Its draft was not accepted: {own[-1].problems[0]}"
    return job.ending


def _run_and_note_outcome(job: Job, stage: Stage, report: StageReport) -> None:
    try:
        if missing := stage.missing():
            report.outcome, report.detail = "missing", missing
            return
        with within_nesting_limit():
            stage.run(job)
        report.outcome, report.detail = "matched" if job.matched else "unmatched", _why_it_ended(job, stage)
    except UnsupportedError as error:
        report.outcome, report.detail = "skipped", str(error)
    except StoppedPhaseError as error:
        report.outcome, report.detail = "stopped", "" if error.is_fault else str(error)
        job.result.error = str(error) if error.is_fault else None
    except Exception as error:
        if job.judge.is_broken or is_disk_full(error):
            raise
        report.outcome, report.detail = "failed", _describe(error)


def _run_stage(job: Job, stage: Stage, remaining: list[Stage]) -> None:
    began, candidates, outputs = job.cpu_seconds, job.result.candidates, job.outputs
    job.stage, job.deadline, job.ending = stage.name, _deadline(job, stage, remaining, began), ""
    report, reports = StageReport(stage.name, "unmatched", started=job.seconds), job.result.stages
    position, replies = len(reports), len(job.result.replies)
    try:
        _run_and_note_outcome(job, stage, report)
    finally:
        # What ran behind it has reports of its own.
        behind = reports[position:]
        report.candidates = job.result.candidates - candidates - sum(other.candidates for other in behind)
        report.outputs = job.outputs - outputs - sum(other.outputs for other in behind)
        report.cpu_seconds = round(job.cpu_seconds - began - sum(other.cpu_seconds for other in behind), 3)
        report.cost_usd = sum_of_costs(reply.cost_usd for reply in job.result.replies[replies:])
        report.seconds = round(job.seconds - report.started, 3)
        reports.insert(position, report)
