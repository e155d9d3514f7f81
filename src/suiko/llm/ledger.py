"""What a run has spent, shared by its processes. Money is set aside before each request, so the limit holds."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from suiko import process


class Ledger:
    def __init__(self, folder: Path, limit: float | None) -> None:
        self._path, self._halt, self._limit = folder / "ledger.json", folder / "halted.txt", limit

    @contextmanager
    def _opened(self) -> Iterator[dict[str, Any]]:
        with process.exclusive("ledgers"):
            state = json.loads(self._path.read_text() if self._path.exists() else '{"spent": 0, "held": {}}')
            # What a dead worker held may have been spent.
            for holder in [holder for holder in state["held"] if not psutil.pid_exists(int(holder))]:
                state["spent"] += state["held"].pop(holder)
            state["held"].pop(str(os.getpid()), None)
            yield state
            self._path.with_suffix(".part").write_text(json.dumps(state))
            os.replace(self._path.with_suffix(".part"), self._path)

    def reserve(self, least: float, most: float) -> float | None:
        """Up to `most`. None if only what others hold stands in the way; less than `least` if the money is gone."""
        if self._limit is None:
            return most
        with self._opened() as state:
            left, held = self._limit - state["spent"], sum(state["held"].values())
            if left < least:
                return float(left)
            if held and left - held < most:
                return None
            state["held"][str(os.getpid())] = granted = min(most, left - held)
            return float(granted)

    def settle(self, cost: float) -> None:
        if self._limit is not None:
            with self._opened() as state:
                state["spent"] += cost

    def halt(self, reason: str) -> None:
        """No job of the run will ask a model again."""
        with process.exclusive("ledgers"):
            if not self._halt.exists():
                self._halt.with_suffix(".part").write_text(reason, "utf-8")
                os.replace(self._halt.with_suffix(".part"), self._halt)

    @property
    def halted(self) -> str:
        return self._halt.read_text("utf-8") if self._halt.exists() else ""
