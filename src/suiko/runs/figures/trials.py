"""Which results are *trials* of a set-up: those that it finished, and did not copy from earlier work."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from suiko.runs.figures.account import NOT_STARTED, UNFINISHED, all_jobs, with_statuses
from suiko.runs.record import FROM_EARLIER_RUN, OWN_DRAFT, TWIN, Result, Run

REUSED = "reused"
# By a function and its object.
Names = dict[tuple[str, str | None], str]


@dataclass
class Trials:
    results: list[Result] = field(default_factory=list)
    # By function, the share of its trials that matched.
    rates: dict[str, float] = field(default_factory=dict)
    # The functions that have no trial.
    unfinished: dict[str, Result] = field(default_factory=dict)
    reused: dict[str, Result] = field(default_factory=dict)
    stopped_runs: list[str] = field(default_factory=list)

    @property
    def stand_ins(self) -> list[Result]:
        """A miss for each function that has no trial."""
        return [result.without_verdict() for result in (*self.unfinished.values(), *self.reused.values())]


def function_names(runs: Iterable[Run]) -> Names:
    """A name has its object before it only where several objects have that function."""
    keys = {(result.function, result.object) for run in runs for result in all_jobs(run)}
    objects = Counter(name for name, path in keys if path)
    return {(name, path): f"{path}:{name}" if objects[name] > 1 else name for name, path in keys}


def is_reused(result: Result) -> bool:
    """Whether the match was there before the run: as the function's own draft, or as an earlier run's twin of it."""
    if result.status != "matched" or result.engine != "reuse":
        return False
    firsts = (attempt.edits[0] for attempt in result.attempts if attempt.edits)
    origins = [origin for origin in firsts if origin == OWN_DRAFT or origin.startswith(TWIN)]
    # `reuse` stops at the first origin that leads to a match.
    return bool(origins) and (origins[-1] == OWN_DRAFT or origins[-1].endswith(FROM_EARLIER_RUN))


def outcomes(run: Run) -> list[tuple[Result, str]]:
    """Each job with its status, which is `reused` for such a match."""
    return [(result, REUSED if is_reused(result) else status) for result, status in with_statuses(run)]


def _trials(runs: dict[str, Run], names: Names, everything: list[Result]) -> Trials:
    found = Trials(stopped_runs=[name for name, run in runs.items() if run.state != "finished"])
    jobs = [job for run in runs.values() for job in outcomes(run)]
    if all(run.state != "finished" and run.not_started is None for run in runs.values()):
        # Its records do not say what it had left to do. That is taken to be what the other runs did.
        jobs += [(result, NOT_STARTED) for result in everything]
    matches: dict[str, list[bool]] = {}
    for result, status in jobs:
        function = names[result.function, result.object]
        if status == REUSED:
            found.reused.setdefault(function, result)
        elif status in (UNFINISHED, NOT_STARTED):
            found.unfinished.setdefault(function, result)
        else:
            found.results.append(result)
            matches.setdefault(function, []).append(result.status == "matched")
    found.rates = {function: sum(own) / len(own) for function, own in matches.items()}
    found.reused = {function: result for function, result in found.reused.items() if function not in matches}
    counted = matches.keys() | found.reused.keys()
    found.unfinished = {function: result for function, result in found.unfinished.items() if function not in counted}
    return found


def gather(set_ups: dict[str, dict[str, Run]]) -> dict[str, Trials]:
    """From each set-up's runs, by their names."""
    runs = [run for own in set_ups.values() for run in own.values()]
    names = function_names(runs)
    everything = [
        Result(job.function, job.task, instructions=job.instructions, object=job.object, tier=job.tier)
        for run in runs
        for job in all_jobs(run)
    ]
    return {label: _trials(own, names, everything) for label, own in set_ups.items()}
