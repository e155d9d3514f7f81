"""What a run has spent, shared by its processes. Money is set aside before each request, so the limit holds."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import psutil
from pydantic import TypeAdapter, ValidationError

from suiko import process
from suiko.errors import ConfigError

_FILE = "ledger.json"


@dataclass
class _Account:
    """In US dollars."""

    limit: float | None = None
    spent: float = 0.0
    # What is set aside for requests that are on their way, by the id of the process that waits for each.
    held: dict[int, float] = field(default_factory=dict)
    version: Literal[1] = 1


@cache
def _adapter() -> TypeAdapter[_Account]:
    return TypeAdapter(_Account)


def _replace(path: Path, content: bytes) -> None:
    path.with_suffix(".part").write_bytes(content)
    os.replace(path.with_suffix(".part"), path)


class Ledger:
    def __init__(self, scratch: Path, run_folder: Path | None = None) -> None:
        """A run's jobs reach its account through their scratch folder. Work that follows them names the run."""
        self._link, self._halt = (run_folder or scratch) / _FILE, scratch / "halted.txt"

    def open_run(self, folder: Path, limit: float | None, recorded: float) -> None:
        """Keeps the account in the run's folder, where it outlasts a kill. `recorded` is its record's cost."""
        if limit is not None and math.isnan(limit):
            raise ConfigError("--max-cost is not a number. Give it in US dollars, such as 20.")
        self._link.symlink_to(folder.absolute() / _FILE)
        with self._opened() as account:
            account.spent = max(recorded, account.spent + sum(account.held.values()))
            account.limit, account.held = limit, {}

    @contextmanager
    def _opened(self) -> Iterator[_Account]:
        path, adapter = self._link.resolve(), _adapter()
        with process.exclusive("ledgers"):
            try:
                account = adapter.validate_json(path.read_bytes()) if path.exists() else _Account()
            except ValidationError:
                raise ConfigError(
                    f"{path} is damaged, or was written by a later suiko. Delete it to go by the costs in run.json."
                ) from None
            # What a dead worker held may have been spent.
            for holder in [holder for holder in account.held if not psutil.pid_exists(holder)]:
                account.spent += account.held.pop(holder)
            yield account
            _replace(path, adapter.dump_json(account))

    def reserve(self, least: float, most: float) -> float | None:
        """Up to `most`. None if only what others hold stands in the way; less than `least` if the money is gone."""
        with self._opened() as account:
            # A process has one request on its way at a time, so what it still holds was never settled.
            account.spent += account.held.pop(os.getpid(), 0.0)
            left = math.inf if account.limit is None else max(0.0, account.limit - account.spent)
            if left < least:
                return left
            held = sum(account.held.values())
            if held and left - held < most:
                return None
            account.held[os.getpid()] = granted = min(most, left - held)
            return granted

    def settle(self, cost: float) -> None:
        """Takes the place of what was reserved."""
        with self._opened() as account:
            account.held.pop(os.getpid(), None)
            account.spent += cost

    def halt(self, reason: str) -> None:
        """No job of the run will ask a model again."""
        with process.exclusive("ledgers"):
            if not self._halt.exists():
                _replace(self._halt, reason.encode())

    @property
    def halted(self) -> str:
        return self._halt.read_text("utf-8") if self._halt.exists() else ""
