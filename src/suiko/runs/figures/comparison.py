"""Compares runs. Runs of one set-up are its repeats, and a function is the unit of every interval and test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from math import sqrt
from statistics import mean, median
from typing import Any

from suiko.llm.replies import Reply
from suiko.runs.figures.totals import Total, breakdown, total
from suiko.runs.record import Result, Run, sum_of_costs

_Z = 1.959964
_SIGNIFICANCE = 0.05


@dataclass
class Chance:
    """Of a match: at attempt `number`, at any attempt up to it, and at any later one if none so far."""

    number: int
    reached: int
    at_it: float
    by_then: float
    after_failing: float | None


@dataclass
class SetUp:
    label: str
    runs: list[str]
    functions: int
    trials: int
    rate: float
    interval: tuple[float, float]
    total: Total
    always: list[str]
    never: list[str]
    flipped: list[str]
    groups: dict[str, dict[str, Total]]
    chances: list[Chance]
    attempts: int
    time_outs: dict[str, int]
    repeats: int
    tokens_per_second: float | None
    cost_per_match: float | None
    cpu_seconds_per_match: float | None


@dataclass
class Difference:
    """On the functions that both tried."""

    first: str
    second: str
    functions: int
    first_better: list[str]
    second_better: list[str]
    rate_change: float
    p_value: float
    is_more_than_noise: bool


@dataclass
class Comparison:
    set_ups: list[SetUp]
    differences: list[Difference]
    version: int = 1

    def as_data(self) -> dict[str, Any]:
        return asdict(self)


def wilson(rate: float, count: int) -> tuple[float, float]:
    """The 95% interval."""
    if not count:
        return 0.0, 1.0
    middle, spread = rate + _Z**2 / (2 * count), _Z * sqrt(rate * (1 - rate) / count + _Z**2 / (4 * count**2))
    return max(0.0, (middle - spread) / (1 + _Z**2 / count)), min(1.0, (middle + spread) / (1 + _Z**2 / count))


def sign_test(wins: int, losses: int) -> float:
    """Exact and two-sided. With one run of each set-up, it is McNemar's test."""
    ways = tail = 1
    for count in range(min(wins, losses)):
        ways = ways * (wins + losses - count) // (count + 1)
        tail += ways
    return min(1.0, float(2 * tail / 2 ** (wins + losses)))


def _names(results: Sequence[Result]) -> dict[tuple[str, str | None], str]:
    keys = {(result.function, result.object) for result in results}
    objects = Counter(name for name, path in keys if path)
    return {(name, path): f"{path}:{name}" if objects[name] > 1 else name for name, path in keys}


def _chances(results: Sequence[Result]) -> list[Chance]:
    asked = [result for result in results if result.replies]
    won = Counter(len(result.replies) for result in asked if result.status == "matched")
    chances = []
    for number in range(1, 1 + max((len(result.replies) for result in asked), default=0)):
        reached = sum(len(result.replies) >= number for result in asked)
        so_far = sum(count for at, count in won.items() if at <= number)
        failed = reached - won[number]
        later = (won.total() - so_far) / failed if failed else None
        chances.append(Chance(number, reached, won[number] / reached, so_far / len(asked), later))
    return chances


def _time_outs(replies: Sequence[Reply]) -> dict[str, int]:
    return {
        "first token": sum(reply.outcome == "no first token" for reply in replies),
        "soft": sum(reply.was_hurried for reply in replies),
        "hard": sum(reply.outcome == "timed out" for reply in replies),
    }


def _set_up(label: str, runs: dict[str, Run], rates: dict[str, float], results: list[Result]) -> SetUp:
    whole, replies = total(results), [reply for result in results for reply in result.replies]
    rate, speeds = mean(rates.values()) if rates else 0.0, [r.tokens_per_second for r in replies if r.tokens_per_second]
    cost, stages = sum_of_costs(result.cost_usd for result in results), next(iter(runs.values())).stages
    return SetUp(
        label,
        list(runs),
        len(rates),
        len(results),
        rate,
        wilson(rate, len(rates)),
        whole,
        always=sorted(name for name in rates if rates[name] == 1),
        never=sorted(name for name in rates if rates[name] == 0),
        flipped=sorted(name for name in rates if 0 < rates[name] < 1),
        groups=breakdown(results, stages),
        chances=_chances(results),
        attempts=len(replies),
        time_outs=_time_outs(replies),
        repeats=sum(reply.verdict in ("repeat", "same code") for reply in replies),
        tokens_per_second=median(speeds) if speeds else None,
        cost_per_match=cost / whole.matched if whole.matched and cost is not None else None,
        cpu_seconds_per_match=whole.cpu_seconds / whole.matched if whole.matched else None,
    )


def _difference(first: str, second: str, rates: dict[str, dict[str, float]]) -> Difference:
    changes = {name: rates[second][name] - rate for name, rate in sorted(rates[first].items()) if name in rates[second]}
    lost, gained = ([name for name, change in changes.items() if change * sign > 0] for sign in (-1, 1))
    p_value = sign_test(len(gained), len(lost))
    change = mean(changes.values()) if changes else 0.0
    return Difference(first, second, len(changes), lost, gained, change, p_value, p_value < _SIGNIFICANCE)


def describe(run: Run) -> str:
    return ", ".join(filter(None, ["+".join(run.stages), run.model, f"{run.budget:g} s", run.label]))


def compare_runs(runs: dict[str, Run]) -> Comparison:
    """By their names. Only finished jobs count."""
    groups: dict[str, dict[str, Run]] = {}
    for name, run in runs.items():
        groups.setdefault(describe(run), {})[name] = replace(run, results=[r for r in run.results if r.finished])
    names = _names([result for run in runs.values() for result in run.results])
    rates, set_ups = dict[str, dict[str, float]](), []
    for label, own in groups.items():
        results, trials = [result for run in own.values() for result in run.results], dict[str, list[bool]]()
        for result in results:
            trials.setdefault(names[result.function, result.object], []).append(result.status == "matched")
        rates[label] = {name: sum(outcomes) / len(outcomes) for name, outcomes in trials.items()}
        set_ups.append(_set_up(label, own, rates[label], results))
    return Comparison(set_ups, [_difference(first, second, rates) for first, second in combinations(groups, 2)])
