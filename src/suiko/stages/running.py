"""Takes one job through its stages."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from suiko import workers
from suiko.errors import StoppedPhaseError, SuikoError, UnsupportedError
from suiko.runs.job import Job, Options, unstarted
from suiko.runs.record import Result, StageReport, sum_of_costs
from suiko.runs.setup import Setup
from suiko.runs.tasks import Task
from suiko.stages.base import Phase, Stage, load_stages


@dataclass(frozen=True)
class Plan:
    setup: Setup
    stages: list[str]
    options: Options
    # The user's own draft, for a run of one function.
    draft: str | None = None


def run_job(plan: Plan, task: Task, report: Callable[[Result], None]) -> Result:
    options = replace(plan.options, seed=plan.options.seed + task.round)
    result = unstarted(task)
    try:
        with workers.until_stopped(), plan.setup.judge(task, result.notes) as judge:
            job = Job(task, plan.setup, judge, options, result, lambda: report(result))
            job.stage_names = plan.stages
            job.publish()
            if plan.draft is not None:
                job.stage = "draft"
                if problems := job.submit(plan.draft).problems:
                    raise SuikoError(
                        "The draft cannot be searched from. Correct it first.\n" + "\n".join(map(str, problems))
                    )
            stages = load_stages(plan.setup.config, plan.stages)
            for index, stage in enumerate(stages):
                if job.matched if stage.phase is Phase.POST_MATCH else not job.is_solved:
                    _run_stage(job, stage, stages[index:])
            job.publish()
    except workers.Stopped:
        return replace(result, cpu_seconds=round(sum(report.cpu_seconds for report in result.stages), 3))
    except Exception as error:
        return failed(result, _describe(error))
    return replace(result, finished=True)


def failed(result: Result, error: str) -> Result:
    """A match stands, whatever goes wrong after it."""
    return replace(result, status="matched" if result.status == "matched" else "error", error=error, finished=True)


def _describe(error: Exception) -> str:
    if isinstance(error, SuikoError | OSError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"Internal error, which is worth reporting: {error!r} at {Path(place.filename).name}:{place.lineno}."


def _run_stage(job: Job, stage: Stage, remaining: list[Stage]) -> None:
    began, candidates, outputs = job.cpu_seconds, job.result.candidates, job.outputs
    shares = sum(other.budget_share for other in remaining if other.phase is stage.phase and not other.missing())
    job.stage = stage.name
    job.deadline = began + (job.options.budget - began) * (
        stage.budget_share / shares if stage.budget_share and shares else 1
    )
    report, reports, job.ending = StageReport(stage.name, "unmatched", started=job.seconds), job.result.stages, ""
    position, replies = len(reports), len(job.result.replies)
    try:
        if missing := stage.missing():
            report.outcome, report.detail = "missing", missing
        else:
            stage.run(job)
            report.outcome, report.detail = "matched" if job.matched else "unmatched", job.ending
            own = [attempt for attempt in job.result.attempts if attempt.stage == stage.name]
            if own and not job.ending and all(attempt.problems for attempt in own):
                report.detail = f"Its draft was not accepted: {own[-1].problems[0]}"
    except UnsupportedError as error:
        report.outcome, report.detail = "skipped", str(error)
    except StoppedPhaseError as error:
        report.outcome, report.detail = "stopped", "" if error.is_fault else str(error)
        job.result.error = str(error) if error.is_fault else None
    except Exception as error:
        if job.judge.is_broken:
            raise
        report.outcome, report.detail = "failed", _describe(error)
    finally:
        # What ran behind it has reports of its own.
        behind = reports[position:]
        report.candidates = job.result.candidates - candidates - sum(other.candidates for other in behind)
        report.outputs = job.outputs - outputs - sum(other.outputs for other in behind)
        report.cpu_seconds = round(job.cpu_seconds - began - sum(other.cpu_seconds for other in behind), 3)
        report.cost_usd = sum_of_costs(reply.cost_usd for reply in job.result.replies[replies:])
        report.seconds = round(job.seconds - report.started, 3)
        reports.insert(position, report)
