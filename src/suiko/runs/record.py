"""The run record: every attempt at every function, saved as the run goes."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

from suiko import process
from suiko.behaviour.finding import Behaviour
from suiko.errors import ConfigError
from suiko.judge.explaining.explanation import Explanation
from suiko.llm.replies import Reply
from suiko.search.tallies import Tally, add_tallies

VERSION = 1
Author = Literal["", "user", "project", "model"]
SOLVED = ("matched", "no-difference")
RUNS_FOLDER, JOURNAL = "suiko-runs", "journal.jsonl"
# How an attempt's first edit names the C that `reuse` started from.
OWN_DRAFT, TWIN, FROM_EARLIER_RUN = "its own draft", "the twin ", ", which an earlier run matched"


@dataclass
class Attempt:
    """One candidate that the judge ruled on."""

    stage: str
    source: str
    matched: bool
    distance: int | None
    # Into the job.
    cpu_seconds: float
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)
    # By the clock, into the job.
    seconds: float = 0.0
    # Why it could not be handed over, however near it is.
    doubt: str = ""
    # Who wrote it, or the draft that it is an edit of. Empty if suiko did.
    author: Author = ""


@dataclass
class StageReport:
    stage: str
    outcome: Literal["matched", "unmatched", "skipped", "missing", "failed", "stopped"]
    detail: str = ""
    candidates: int = 0
    outputs: int = 0
    cpu_seconds: float = 0.0
    cost_usd: float | None = 0.0
    # By the clock: how far into the job it began, and how long it took.
    started: float = 0.0
    seconds: float = 0.0
    in_background: bool = False


@dataclass
class Result:
    function: str
    task: str
    status: Literal["matched", "no-difference", "unmatched", "error"] = "unmatched"
    engine: str | None = None
    instructions: int = 0
    distance: int | None = None
    source: str | None = None
    candidates: int = 0
    cpu_seconds: float = 0.0
    # None if a model's price is not known.
    cost_usd: float | None = 0.0
    seconds: float = 0.0
    # Whether a model had a hand in the best C.
    by_llm: bool = False
    # Of a match that has been tidied: the kinds that remain.
    blemishes: list[str] | None = None
    behaviour: Behaviour | None = None
    # Of the best C. Each row is its kind, the target's side and the candidate's, between tabs.
    diff: list[str] = field(default_factory=list)
    # Of that diff, once the job has ended in a miss.
    explanation: Explanation | None = None
    # False while it runs, and if the run was stopped first.
    finished: bool = False
    error: str | None = None
    file: str | None = None
    # For a function of the index: its object, from the project's root, and its difficulty.
    object: str | None = None
    tier: str | None = None
    # Which of a benchmark's repeats it belongs to.
    round: int = 0
    tricks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stages: list[StageReport] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    system_prompt: str | None = None
    replies: list[Reply] = field(default_factory=list)
    # The part of the CPU time that went, after a miss, on finding C that may be handed over.
    testing_seconds: float = 0.0
    # What the search tried: by the kind of pick, and by the rewrite's name.
    picks: dict[str, Tally] = field(default_factory=dict)
    rewrites: dict[str, Tally] = field(default_factory=dict)

    def without_verdict(self) -> "Result":
        unjudged = replace(self, status="unmatched", engine=None, source=None, distance=None, diff=[])
        return replace(unjudged, explanation=None, behaviour=None, blemishes=None, tricks=[])

    @property
    def is_settled(self) -> bool:
        """Whether a resumed run can leave it as it is."""
        was_stopped = any(report.outcome == "stopped" for report in self.stages)
        return self.status in SOLVED or (self.finished and not self.error and not was_stopped)


@dataclass
class Planned:
    """A job that has no result yet. Its fields are those of one."""

    function: str
    task: str
    instructions: int = 0
    object: str | None = None
    tier: str | None = None
    round: int = 0

    @classmethod
    def of(cls, result: Result) -> "Planned":
        return cls(result.function, result.task, result.instructions, result.object, result.tier, result.round)


def sum_of_costs(costs: Iterable[float | None]) -> float | None:
    """One that is not known makes the sum unknown."""
    listed = list(costs)
    return None if None in listed else round(sum(cost or 0.0 for cost in listed), 6)


def merged(earlier: Result, later: Result) -> Result:
    """Of two turns at one function: the better C, and all the work."""
    is_nearer = later.distance is not None and (earlier.distance is None or later.distance < earlier.distance)
    is_newly_solved = later.status in SOLVED and earlier.status not in SOLVED
    shift = earlier.seconds
    attempts = [
        replace(a, cpu_seconds=a.cpu_seconds + earlier.cpu_seconds, seconds=a.seconds + shift) for a in later.attempts
    ]
    return replace(
        later if is_nearer or is_newly_solved else earlier,
        candidates=earlier.candidates + later.candidates,
        cpu_seconds=round(earlier.cpu_seconds + later.cpu_seconds, 3),
        testing_seconds=round(earlier.testing_seconds + later.testing_seconds, 3),
        picks=add_tallies(earlier.picks, later.picks),
        rewrites=add_tallies(earlier.rewrites, later.rewrites),
        cost_usd=sum_of_costs([earlier.cost_usd, later.cost_usd]),
        seconds=round(shift + later.seconds, 3),
        stages=earlier.stages + [replace(report, started=report.started + shift) for report in later.stages],
        attempts=earlier.attempts + attempts,
        replies=earlier.replies + [replace(reply, started=reply.started + shift) for reply in later.replies],
        system_prompt=earlier.system_prompt or later.system_prompt,
        finished=True,
    )


@dataclass
class Run:
    stages: list[str]
    budget: float
    seed: int
    model: str | None = None
    max_cost: float | None = None
    # The user's own name for the set-up.
    label: str | None = None
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    state: Literal["running", "finished", "interrupted"] = "running"
    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    # None in a record that does not say.
    not_started: list[Planned] | None = None
    results: list[Result] = field(default_factory=list)

    def as_data(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}

    def to_json(self) -> str:
        return json.dumps(self.as_data(), indent=1)

    @property
    def exit_status(self) -> int:
        unmatched = [result for result in self.results if result.status not in SOLVED]
        outcomes = {report.outcome for result in unmatched for report in result.stages}
        if any(result.error for result in unmatched) or (
            outcomes & {"missing", "failed"} and not outcomes & {"unmatched"}
        ):
            return 2
        return int(self.state != "finished" or bool(unmatched))


def find_runs(output: Path) -> list[Path]:
    """Their folders, oldest first."""
    folders = (path.parent for path in (output / RUNS_FOLDER).glob("*/run.json"))
    return sorted(folders, key=lambda folder: (folder.name[:17], len(folder.name), folder.name))


def identity(result: Mapping[str, Any]) -> tuple[str, str, int]:
    return result["function"], result.get("object") or result["task"], result.get("round", 0)


def read_record(path: Path) -> Any:
    """A run that is going on, or was killed, has a journal beside it with later results."""
    lines = []
    with suppress(FileNotFoundError):
        lines = path.with_name(JOURNAL).read_bytes().splitlines() if path.name == "run.json" else []
    data = json.loads(path.read_bytes())
    if lines:
        results = {identity(result): result for result in data["results"]}
        for line in lines:
            with suppress(ValueError):  # A kill may have cut it short.
                later = json.loads(line)
                if later["finished"] or _progress(later) > _progress(results.get(identity(later))):
                    results[identity(later)] = later
        data["results"] = list(results.values())
        if data.get("not_started"):
            data["not_started"] = [job for job in data["not_started"] if identity(job) not in results]
    return data


def _progress(result: Any) -> tuple[bool, float]:
    return (result["status"] in SOLVED, result["cost_usd"] or len(result["replies"])) if result else (False, -1)


@cache
def _reader(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_python


def result_from(data: Any) -> Result:
    return cast(Result, _reader(Result)(data))


def load_run(folder: Path) -> Run:
    path = folder if folder.is_file() else folder / "run.json"
    try:
        data = read_record(path)
        if data["version"] > VERSION:
            raise ConfigError(f"{path} was written by a later suiko. Upgrade this one.")
        return cast(Run, _reader(Run)(data))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Name a folder in {RUNS_FOLDER}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ConfigError(f"{path} is not a run record, or is damaged. Name another run.") from None


def write_atomically(path: Path, content: str | Iterable[bytes]) -> None:
    partial = path.with_name(f".{path.name}.part")
    try:
        with partial.open("wb") as file:
            file.writelines([process.encode(content)] if isinstance(content, str) else content)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
