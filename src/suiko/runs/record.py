"""The run record: every attempt at every function, saved as the run goes."""

import json
import os
import time
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from suiko import process
from suiko.errors import ConfigError

VERSION = 1
RUNS_FOLDER = "suiko-runs"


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


@dataclass
class StageReport:
    stage: str
    outcome: Literal["matched", "unmatched", "skipped", "missing", "failed"]
    detail: str = ""
    candidates: int = 0
    outputs: int = 0
    cpu_seconds: float = 0.0
    cost_usd: float = 0.0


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
    cost_usd: float = 0.0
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


@dataclass
class Run:
    stages: list[str]
    budget: float
    seed: int
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    state: Literal["running", "finished", "interrupted"] = "running"
    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, indent=1)

    @property
    def exit_status(self) -> int:
        unmatched = [result for result in self.results if result.status != "matched"]
        outcomes = {report.outcome for result in unmatched for report in result.stages}
        if any(result.status == "error" for result in unmatched) or (
            outcomes & {"missing", "failed"} and not outcomes & {"unmatched"}
        ):
            return 2
        return int(self.state != "finished" or any(result.status != "matched" for result in self.results))


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.part")
    partial.write_bytes(process.encode(text))
    os.replace(partial, path)


class Recorder:
    """Each run has a folder of its own, so nothing that an earlier one found is overwritten."""

    def __init__(self, run: Run, output: Path) -> None:
        self.run = run
        self._results: dict[int, Result] = {}
        self._files: dict[int, str] = {}
        self._names: set[str] = set()
        self._written: dict[int, str] = {}
        self._began = time.monotonic()
        self._next_save = 0.0
        self._is_stale = False
        stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
        try:
            (output / RUNS_FOLDER).mkdir(parents=True, exist_ok=True)
            for number in range(1, 10_000):
                self.folder = output / RUNS_FOLDER / (stamp + f"-{number}" * (number > 1))
                if not self.folder.exists():
                    self.folder.mkdir()
                    break
        except OSError as error:
            raise ConfigError(f"Cannot write to {output}: {error.strerror}. Name another folder with -o.") from None
        self.save()

    def result(self, index: int) -> Result | None:
        return self._results.get(index)

    def is_finished(self, index: int) -> bool:
        return index in self._results and self._results[index].finished

    def update(self, index: int, result: Result) -> None:
        self._results[index] = result
        if result.source is not None:
            if index not in self._files:
                # Overlays reuse names, and some file systems ignore case.
                is_taken = result.function.lower() in self._names
                self._names.add(result.function.lower())
                self._files[index] = f"{result.function}-{index}.c" if is_taken else f"{result.function}.c"
            result.file = self._files[index]
            if self._written.get(index) != result.source:
                write_atomically(self.folder / result.file, result.source)
                self._written[index] = result.source
        self._is_stale = True
        self.save_if_due()

    def save_if_due(self) -> None:
        if self._is_stale and time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        began = time.monotonic()
        self.run.results = [self._results[index] for index in sorted(self._results)]
        self.run.seconds = round(began - self._began, 2)
        write_atomically(self.folder / "run.json", self.run.to_json())
        # However long the record grows, saving it takes a small share of the time.
        self._next_save, self._is_stale = began + max(0.5, 50 * (time.monotonic() - began)), False
