"""Worker processes that stop when told to, and when their parent dies."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from multiprocessing.context import BaseContext
from typing import Any, TypeVar, cast

Outcome = TypeVar("Outcome")
# Forking saves each worker its imports; elsewhere than on Linux it is not safe.
PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
# Nor is it safe beside a cluster's client, which has threads.
FRESH_PROCESSES = multiprocessing.get_context("spawn")


class Stopped(BaseException):
    """Not an `Exception`, so that nothing takes it for a failure and goes on."""


class _State:
    is_working = False
    was_told_to_stop = False


def _on_stop(*_: object) -> None:
    is_first, _State.was_told_to_stop = not _State.was_told_to_stop, True
    if is_first and _State.is_working:
        raise Stopped


@contextmanager
def until_stopped() -> Iterator[None]:
    """Inside this, an order to stop raises `Stopped`, which unwinds and so kills any child process."""
    _State.is_working = True
    try:
        if _State.was_told_to_stop:
            raise Stopped
        yield
    finally:
        _State.is_working = False


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(1)
    os._exit(1)


def _start_worker(parent: int, prepare: Callable[..., None] | None, *arguments: Any) -> None:
    # Ctrl-C goes to the parent, which stops the workers in good order.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, _on_stop)
    _State.is_working = False
    threading.Thread(target=_follow_parent, args=(parent,), daemon=True).start()
    if prepare:
        prepare(*arguments)


def isolated(work: Callable[[], Outcome]) -> Outcome | None:
    """For a native library that may crash its process, in which case it gives None. Only forking can carry `work`."""
    if PROCESSES.get_start_method() != "fork":
        return work()
    receiver, sender = PROCESSES.Pipe(False)
    child = PROCESSES.Process(target=lambda: sender.send(work()))  # type: ignore[attr-defined]
    child.start()
    sender.close()
    try:
        return cast(Outcome, receiver.recv())
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


@cache
def collect_less_often() -> None:
    """For work that makes many small objects and few cycles, as the search and the merging of types do."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_workers() -> None:
    for child in multiprocessing.active_children():
        child.terminate()


@contextmanager
def pool(
    count: int, prepare: Callable[..., None] | None = None, *arguments: Any, processes: BaseContext | None = None
) -> Iterator[ProcessPoolExecutor]:
    executor = ProcessPoolExecutor(
        count, processes or PROCESSES, partial(_start_worker, os.getpid(), prepare, *arguments)
    )
    try:
        yield executor
    except BaseException:
        stop_workers()
        raise
    finally:
        executor.shutdown(cancel_futures=True)
