"""A Dask cluster, as an executor like the local pool."""

import importlib.util
import os
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

from suiko.errors import ConfigError, MissingToolError
from suiko.workers import Stopped, collect_less_often

_CONNECT_SECONDS, _RECOUNT_SECONDS = 10, 2.0
_START = "Start each with `dask worker ADDRESS --nworkers CORES --nthreads 1`, where suiko is installed."


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self.executor: Executor = client.get_executor(pure=False)
        self._size, self._counted = 0, -_RECOUNT_SECONDS

    @property
    def size(self) -> int:
        """Workers come and go. There are none once the scheduler is lost."""
        if time.monotonic() > self._counted + _RECOUNT_SECONDS:
            self._size = 0
            with suppress(OSError, RuntimeError, AttributeError):
                self._size = len(self._client.nthreads()) if self._client.status == "running" else 0
            self._counted = time.monotonic()
        return self._size

    def shared(self, value: object) -> Any:
        """Stands for the value in calls to `submit`, and is sent only once."""
        return self._client.submit(_same, _Opaque(value), pure=False)

    def check(self) -> None:
        threads = self._client.nthreads()
        if not threads:
            raise ConfigError(f"The scheduler has no workers. {_START}")
        # A job's budget is its process's CPU time.
        if shared := [worker for worker, count in threads.items() if count > 1]:
            raise ConfigError(f"The worker {shared[0]} has several threads. {_START}")
        for worker, theirs in self._client.run(version, "suiko", on_error="return").items():
            if theirs != version("suiko"):
                has = f"suiko {theirs}" if isinstance(theirs, str) else "no suiko"
                raise ConfigError(f"The worker {worker} has {has}. Install suiko {version('suiko')} there.")


class _Opaque:
    """Dask looks inside lists, tuples and dataclasses for tasks of its own, and builds them anew."""

    def __init__(self, value: object) -> None:
        self.value = value


def _same(held: _Opaque) -> object:
    return held.value


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """For a `tls://` address, the certificates come from Dask's own configuration."""
    if not importlib.util.find_spec("distributed"):
        raise MissingToolError('--scheduler needs Dask. In suiko\'s folder, run: pip install ".[cluster]"')
    from distributed import Client

    class Connection(Client):  # type: ignore[misc]
        def __del__(self) -> None:
            """Dask's own waits for a connection that was never made, and then prints a traceback."""

    try:
        client = Connection(address, set_as_default=False, timeout=_CONNECT_SECONDS)
    except Exception as error:
        cause = str(error.__cause__ or error).partition("\n")[0][:200]
        raise ConfigError(
            f"Cannot reach a scheduler at {address} ({cause}). Check the address, and for tls:// Dask's certificates."
        ) from None
    try:
        yield Cluster(client)
    finally:
        with suppress(OSError):
            client.close(timeout=2)


def tune_worker() -> None:
    """Dask samples stacks, and sets a thrifty `malloc` that compilers would inherit. Both slow a search."""
    from distributed import get_worker

    worker = get_worker()
    if sampling := worker.periodic_callbacks.get("profile"):
        worker.loop.add_callback(sampling.stop)
    os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
    collect_less_often()


def stop_if_cancelled() -> None:
    """On a worker. Dask cannot interrupt a task that is no longer wanted."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled":
        raise Stopped
