"""A run's results, added up by size, tier and engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from suiko.runs.figures.account import MATCHED, account, all_jobs
from suiko.runs.figures.wording import counted
from suiko.runs.record import Result, Run, sum_of_costs

SIZES = {"1-20": 20, "21-50": 50, "51-100": 100, "over 100": float("inf")}


@dataclass(frozen=True)
class Total:
    matched: int
    functions: int
    matched_instructions: int
    instructions: int
    cpu_seconds: float
    cost_usd: float | None


def total(results: Sequence[Result]) -> Total:
    matched = [result for result in results if result.status == "matched"]
    return Total(
        len(matched),
        len(results),
        sum(result.instructions for result in matched),
        sum(result.instructions for result in results),
        sum(result.cpu_seconds for result in results),
        sum_of_costs(result.cost_usd for result in results),
    )


def size_of(result: Result) -> str:
    return next(name for name, most in SIZES.items() if result.instructions <= most)


def _by_engine(results: Sequence[Result], engine: str) -> Total:
    """What it matched of the whole run, and what its stage spent on all of it."""
    own, whole = total([result for result in results if result.engine == engine]), total(results)
    reports = [report for result in results for report in result.stages if report.stage == engine]
    spent = sum(report.cpu_seconds for report in reports), sum_of_costs(report.cost_usd for report in reports)
    return Total(own.matched, whole.functions, own.matched_instructions, whole.instructions, *spent)


def _only_follows(results: Sequence[Result], stage: str) -> bool:
    """As a stage does that works on other stages' matches, and perhaps on their near misses too."""
    matches = (result for result in results if result.status == "matched")
    own = [(result, report) for result in matches for report in result.stages if report.stage == stage]
    return bool(own) and all(report.outcome == "matched" and result.engine != stage for result, report in own)


def breakdown(results: Sequence[Result], stages: Sequence[str]) -> dict[str, dict[str, Total]]:
    sizes = {name: [result for result in results if size_of(result) == name] for name in SIZES}
    tiers = {name: [result for result in results if result.tier == name] for name in ("easy", "medium", "hard")}
    return {
        "size": {name: total(group) for name, group in sizes.items() if group},
        "tier": {name: total(group) for name, group in tiers.items() if group},
        "engine": {stage: _by_engine(results, stage) for stage in stages if not _only_follows(results, stage)},
    }


def run_breakdown(run: Run) -> dict[str, dict[str, Total]]:
    """Of all that the run set out to do, and by repeat too if it has several."""
    jobs = all_jobs(run)
    groups = breakdown(jobs, run.stages)
    rounds = sorted({job.round for job in jobs})
    if len(rounds) > 1:
        groups["repeat"] = {str(number + 1): total([job for job in jobs if job.round == number]) for number in rounds}
    return groups


def account_in_words(run: Run) -> list[str]:
    found, whole = account(run), total(all_jobs(run))
    jobs = counted(found.functions, "function")
    if found.repeats > 1:
        jobs = f"{found.jobs} jobs: {jobs}, {found.repeats} repeats"
    lines = [
        f"Matched {whole.matched} of {jobs} ({whole.matched_instructions} of {whole.instructions} instructions) "
        f"in {run.seconds:.1f} s, {whole.cpu_seconds:.1f} CPU-seconds."
    ]
    others = [
        counted(count, status) if status == "error" else f"{count} {status}"
        for status, count in found.statuses.items()
        if status != MATCHED
    ]
    if others:
        lines.append(f"The rest: {', '.join(others)}.")
    return lines
