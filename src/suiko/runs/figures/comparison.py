"""Compares runs. Runs of one set-up are its repeats, and a function is the unit of every interval and test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from math import sqrt
from statistics import mean, median
from typing import Any

from suiko.llm.replies import Reply
from suiko.runs.figures.totals import Total, breakdown, total
from suiko.runs.figures.trials import Trials, gather
from suiko.runs.figures.wording import counted
from suiko.runs.record import Result, Run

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
    # The user's own label, if that tells it from the others. Otherwise the same as `label`.
    name: str
    runs: list[str]
    stopped_runs: list[str]
    functions: int
    trials: int
    rate: float
    interval: tuple[float, float]
    total: Total
    always: list[str]
    never: list[str]
    flipped: list[str]
    # Functions that it has no trial of. They count as not matched.
    unfinished: list[str]
    reused: list[str]
    caveats: list[str]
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
    """On the functions that both have a trial of."""

    first: str
    second: str
    functions: int
    first_better: list[str]
    second_better: list[str]
    rate_change: float
    p_value: float
    is_more_than_noise: bool
    # Why there can be no verdict, if there cannot.
    objection: str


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


def _caveats(trials: Trials) -> list[str]:
    caveats = []
    if trials.stopped_runs:
        caveats.append(f"Stopped, or still going: {', '.join(trials.stopped_runs)}.")
    if trials.unfinished:
        caveats.append(f"Not finished, and so counted as not matched: {counted(len(trials.unfinished), 'function')}.")
    if trials.reused:
        caveats.append(
            f"Reused from an earlier run or a draft, and so counted as not matched: "
            f"{counted(len(trials.reused), 'function')}."
        )
    return caveats


def _set_up(label: str, name: str, runs: dict[str, Run], trials: Trials) -> SetUp:
    results, rates = trials.results, trials.rates
    with_misses = results + trials.stand_ins
    whole, replies = total(with_misses), [reply for result in results for reply in result.replies]
    functions = len(rates) + len(trials.stand_ins)
    rate = sum(rates.values()) / functions if functions else 0.0
    speeds = [reply.tokens_per_second for reply in replies if reply.tokens_per_second]
    return SetUp(
        label,
        name,
        runs=list(runs),
        stopped_runs=trials.stopped_runs,
        functions=functions,
        trials=len(results),
        rate=rate,
        interval=wilson(rate, functions),
        total=whole,
        always=sorted(function for function in rates if rates[function] == 1),
        never=sorted(function for function in rates if rates[function] == 0),
        flipped=sorted(function for function in rates if 0 < rates[function] < 1),
        unfinished=sorted(trials.unfinished),
        reused=sorted(trials.reused),
        caveats=_caveats(trials),
        groups=breakdown(with_misses, next(iter(runs.values())).stages),
        chances=_chances(results),
        attempts=len(replies),
        time_outs=_time_outs(replies),
        repeats=sum(reply.verdict in ("repeat", "same code") for reply in replies),
        tokens_per_second=median(speeds) if speeds else None,
        cost_per_match=whole.cost_usd / whole.matched if whole.matched and whole.cost_usd is not None else None,
        cpu_seconds_per_match=whole.cpu_seconds / whole.matched if whole.matched else None,
    )


def _objection(first: SetUp, second: SetUp) -> str:
    """A run that reuses another's matches tries only that one's misses, where it can win and cannot lose."""
    for one, other in ((first, second), (second, first)):
        if spared := set(one.reused) & {*other.always, *other.flipped, *other.never}:
            return (
                f"no verdict, because {one.name!r} reused the answers to {counted(len(spared), 'function')} that "
                f"{other.name!r} worked for. Compare runs of `suiko bench`, which hides earlier matches"
            )
    return ""


def _difference(first: SetUp, second: SetUp, trials: dict[str, Trials]) -> Difference:
    before, after = trials[first.label].rates, trials[second.label].rates
    changes = {function: after[function] - before[function] for function in sorted(before.keys() & after.keys())}
    lost = [function for function, change in changes.items() if change < 0]
    gained = [function for function, change in changes.items() if change > 0]
    p_value, objection = sign_test(len(gained), len(lost)), _objection(first, second)
    return Difference(
        first.label,
        second.label,
        functions=len(changes),
        first_better=lost,
        second_better=gained,
        rate_change=mean(changes.values()) if changes else 0.0,
        p_value=p_value,
        is_more_than_noise=p_value < _SIGNIFICANCE and not objection,
        objection=objection,
    )


def describe(run: Run) -> str:
    return ", ".join(filter(None, ["+".join(run.stages), run.model, f"{run.budget:g} s", run.label]))


def compare_runs(runs: dict[str, Run]) -> Comparison:
    """The runs are given by their names."""
    groups: dict[str, dict[str, Run]] = {}
    for name, run in runs.items():
        groups.setdefault(describe(run), {})[name] = run
    own_labels = {describe(run): run.label for run in runs.values()}
    uses = Counter(own_labels.values())
    trials = gather(groups)
    set_ups = []
    for label, own_label in own_labels.items():
        name = own_label if own_label and uses[own_label] == 1 else label
        set_ups.append(_set_up(label, name, groups[label], trials[label]))
    return Comparison(set_ups, [_difference(first, second, trials) for first, second in combinations(set_ups, 2)])
