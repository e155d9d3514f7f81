"""A run that the atlas has started. It is a process of its own, since a run forks, and it outlives any request."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

_LAST_LINES_SECONDS = 5


class Running:
    def __init__(self, config_path: Path, key: str) -> None:
        self._key, self._is_stopping = key, False
        # The latest of each that `runner.py` has printed.
        self._news: dict[str, Any] = {"result": None, "error": None}
        command = [sys.executable, "-P", "-m", "suiko.web.runner", str(config_path), key]
        self._child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as lines:
            for line in lines:
                # A kill may cut a line short, and a plugin may print its own.
                with suppress(ValueError, TypeError):
                    self._news.update(json.loads(line))

    @property
    def is_going(self) -> bool:
        return self._child.poll() is None

    def stop(self) -> None:
        """It records what it has, as after Ctrl-C."""
        if self.is_going:
            self._is_stopping = True
            self._child.terminate()

    def state(self) -> dict[str, Any]:
        is_going = self.is_going
        state = {"key": self._key, "is_going": is_going, "is_stopping": self._is_stopping and is_going}
        if is_going:
            return state | self._news
        self._reader.join(_LAST_LINES_SECONDS)
        return state | self._news | {"error": self._news["error"] or self._failure()}

    def _failure(self) -> str | None:
        status = self._child.returncode
        if status == 0 or self._is_stopping:
            return None
        if status == -signal.SIGKILL:
            return "The run's process was killed, perhaps for want of memory. Run the function again."
        return f"The run's process ended with status {status}. The terminal that runs the atlas may say why."
