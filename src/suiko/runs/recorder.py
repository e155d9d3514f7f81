"""Writes a run down as it goes, so that a kill loses nothing that was finished or paid for."""

import fcntl
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from suiko.errors import ConfigError
from suiko.runs.record import JOURNAL, RUNS_FOLDER, SOLVED, Result, Run, result_from, write_atomically
from suiko.runs.tasks import file_stem


def _new_folder(output: Path) -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    try:
        (output / RUNS_FOLDER).mkdir(parents=True, exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                (folder := output / RUNS_FOLDER / (stamp + f"-{number}" * (number > 1))).mkdir()
                break
    except OSError as error:
        raise ConfigError(f"Cannot write to {output}: {error.strerror}. Name another folder with -o.") from None
    return folder


def _line(result: Result) -> bytes:
    return json.dumps(asdict(result)).encode()


def _worth(result: Result) -> tuple[bool, int]:
    return result.status in SOLVED, len(result.replies)


class Claim:
    """A run's folder, which no other process may write to meanwhile. Forked workers do not inherit the lock."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, (folder / ".lock").open("w")
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            self._file.close()
            raise ConfigError(
                f"The run {folder.name} is still going on in another process. Wait for it, or stop it."
            ) from None

    def release(self) -> None:
        self._file.close()


class Recorder:
    """Finished results lie in the journal, not in memory. `run.json` is made from that, now and then."""

    def __init__(self, run: Run, output: Path, resumed: Claim | None = None) -> None:
        self.run, self._claim = run, resumed or Claim(_new_folder(output))
        self.folder = self._claim.folder
        # By their tasks' numbers, as the results are.
        self._planned = list(enumerate(run.not_started or ()))
        self._running: dict[int, Result] = {}
        # Where each finished result lies in the journal, and its length.
        self._finished: dict[int, tuple[int, int]] = {}
        self._files: dict[int, str] = {}
        self._names: set[str] = set()
        self._began = time.monotonic() - run.seconds
        self._next_save, self._is_stale = 0.0, False
        self._journal = (self.folder / JOURNAL).open("a+b", buffering=0)
        if resumed:
            self._journal.write(b"\n")  # A kill may have cut its last line short.
        else:
            self.save()

    def result(self, number: int) -> Result | None:
        return result_from(json.loads(self._stored(number))) if self.is_finished(number) else self._running.get(number)

    def is_finished(self, number: int) -> bool:
        return number in self._finished

    def take_up(self, results: Iterable[tuple[int, Result]]) -> None:
        """Those of the run that is being resumed. Their files keep their names."""
        for number, result in results:
            if result.file:
                self._files[number] = result.file
                self._names.add(result.file.lower())
            if result.is_settled:
                self._finished[number] = self._append(replace(result, finished=True))
            else:
                self._running[number] = replace(result, finished=False)
        self._is_stale = True

    def update(self, number: int, result: Result) -> None:
        before = self._running.get(number)
        if result.source is not None:
            result.file = self._file(number, result.function)
            if not before or before.source != result.source:
                write_atomically(self.folder / result.file, result.source)
        elif number in self._files and result.finished and not result.error:
            # What the file holds has turned out to mean something else.
            (self.folder / self._files[number]).unlink(missing_ok=True)
        if result.finished or _worth(result) > (_worth(before) if before else (False, 0)):
            place = self._append(result)
            os.fsync(self._journal.fileno())
        if result.finished:
            self._finished[number] = place
            self._running.pop(number, None)
        else:
            self._running[number] = result
        self._is_stale = True
        self.save_if_due()

    def _file(self, number: int, function: str) -> str:
        """Overlays reuse names, and some file systems ignore case."""
        if number not in self._files:
            names = (file_stem(function) + f"-{copy}" * (copy > 1) + ".c" for copy in count(1))
            self._files[number] = next(name for name in names if name.lower() not in self._names)
            self._names.add(self._files[number].lower())
        return self._files[number]

    def _append(self, result: Result) -> tuple[int, int]:
        line, start = _line(result), self._journal.seek(0, os.SEEK_END)
        left = memoryview(line + b"\n")
        while left:
            left = left[self._journal.write(left) :]
        return start, len(line)

    def _stored(self, number: int) -> bytes:
        start, length = self._finished[number]
        return os.pread(self._journal.fileno(), length, start)

    def _record(self) -> Iterator[bytes]:
        head = json.dumps(replace(self.run, results=[]).as_data(), indent=1)
        yield head[: head.rindex("]")].encode()
        for position, number in enumerate(sorted(self._finished.keys() | self._running.keys())):
            yield b",\n  "[not position :]
            yield self._stored(number) if self.is_finished(number) else _line(self._running[number])
        yield b"\n ]\n}\n"

    def save_if_due(self) -> None:
        if self._is_stale and time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        began = time.monotonic()
        self.run.seconds = round(began - self._began, 2)
        started = self._finished.keys() | self._running.keys()
        self.run.not_started = [job for number, job in self._planned if number not in started]
        write_atomically(self.folder / "run.json", self._record())
        # However long the record grows, saving it takes a small share of the time.
        self._next_save, self._is_stale = began + max(0.5, 50 * (time.monotonic() - began)), False

    def close(self) -> None:
        """Fills in the run's results. The journal stays unless `run.json` has all of it."""
        try:
            self.save()
            numbers = sorted(self._finished.keys() | self._running.keys())
            self.run.results = list(filter(None, map(self.result, numbers)))
            (self.folder / JOURNAL).unlink()
        finally:
            self._journal.close()
            self._claim.release()
