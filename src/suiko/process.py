"""Child processes that always end: at their time-out, on Ctrl-C, and with all their descendants."""

import errno
import fcntl
import hashlib
import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from suiko.errors import MissingToolError, ScriptError, TimeLimitError

MAX_OUTPUT_BYTES = 64 << 20
_DISK_FULL, _MIN_FREE_BYTES = re.compile(r": (?:No space left on device|Disk quota exceeded)\b"), 1 << 20
_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
# Shells report a death by signal N as this plus N.
_SIGNAL_STATUS = 128
# Git sets these for its hooks and aliases. A child that inherited them would act on the user's own index and branch,
# whatever folder it ran in.
_GIT_REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}
    | {"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"}
    | {"GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_INTERNAL_SUPER_PREFIX"}
    | {"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}
)


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 (Shift-JIS strings, say) survive a round trip through `encode`."""
    return data.decode("utf-8-sig", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def children_cpu_seconds() -> float:
    """Of those that have been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds() -> float:
    return time.process_time() + children_cpu_seconds()


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


@contextmanager
def _stops_deferred() -> Iterator[None]:
    """An interrupt between starting a child and noting its id would orphan it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {number: signal.signal(number, lambda got, _: received.append(got)) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for got in received[:1]:
            signal.raise_signal(got)


@contextmanager
def stops_unwind() -> Iterator[None]:
    """By default SIGTERM and SIGHUP end the process at once. Here they end it as Ctrl-C does, after its clean-up."""

    def stop(number: int, _frame: object) -> None:
        raise SystemExit(_SIGNAL_STATUS + number)

    fatal = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        fatal = []
    for number in fatal:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _environment(variables: Mapping[str, str] | None) -> dict[str, str] | None:
    """None, which is quicker, where the child can have this process's own."""
    if not variables and not any(name in os.environ for name in _GIT_REPOSITORY_VARIABLES):
        return None
    inherited = {name: value for name, value in os.environ.items() if name not in _GIT_REPOSITORY_VARIABLES}
    return {**inherited, **(variables or {})}


@contextmanager
def spawn(
    command: Sequence[str],
    output: IO[bytes],
    errors: IO[bytes],
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a command in a process group of its own, and kill the group on the way out."""
    child = None
    try:
        with _stops_deferred():
            try:
                child = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=_environment(variables),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise MissingToolError(
                    f"Cannot run {command[0]}: {error.strerror}. Check that it is installed."
                ) from None
        yield child
    finally:
        if child:
            _kill_group(child)
            child.wait()


def run(
    command: Sequence[str],
    *,
    what: str,
    timeout: float,
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
    cure: str = "",
) -> Finished:
    # Files, not pipes: a grandchild that keeps a pipe open would hang the read.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        expired = threading.Event()
        with spawn(command, output, errors, folder, variables) as child:

            def expire() -> None:
                expired.set()
                _kill_group(child)

            timer = threading.Timer(timeout, expire)
            timer.daemon = True
            timer.start()
            try:
                status = child.wait()
            finally:
                timer.cancel()
        if expired.is_set():
            raise TimeLimitError(f"{what} did not finish in {timeout:g} s and was stopped. {cure}".strip())
        done = Finished(status, _read_back(output, what), _read_back(errors, what))
        # On a full disk a program may not even be able to say so.
        if _DISK_FULL.search(done.errors[-2000:]) or shutil.disk_usage(tempfile.gettempdir()).free < _MIN_FREE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
        return done


def _read_back(file: IO[bytes], what: str) -> str:
    if file.seek(0, os.SEEK_END) > MAX_OUTPUT_BYTES:
        raise ScriptError(f"{what} printed more than {MAX_OUTPUT_BYTES >> 20} MiB. Check it for an endless loop.")
    file.seek(0)
    return decode(file.read())


_SHELL_SYNTAX = re.compile(r"""\{\{\s*(\w+)\s*\}\}|\\.|\$\(|(?<!\S)#|['"()\n]""", re.S)
_INERT = re.compile(r"[\w./+-]+", re.A)


def fill_script(script: str, values: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Fill in a script's `{{name}}` placeholders, and give the environment variables that it then needs.

    A value that means something to the shell travels in a variable, so it is never read as code.
    """
    variables: dict[str, str] = {}
    nesting = [""]

    def fill(match: re.Match[str]) -> str:
        token, name, inside = match[0], match[1], nesting[-1]
        if name in values:
            if _INERT.fullmatch(values[name]):
                return values[name]
            variables[f"SUIKO_{name}"] = values[name]
            use = f"${{SUIKO_{name}}}"
            return {'"': use, "'": f"'\"{use}\"'"}.get(inside, f'"{use}"')
        if (inside, token) in (("'", "'"), ('"', '"'), ("(", ")"), ("#", "\n")):
            nesting.pop()
        elif inside not in ("'", "#") and (token == "$(" or (inside != '"' and token in ("'", '"', "(", "#"))):
            nesting.append(token[-1])
        return token

    return _SHELL_SYNTAX.sub(fill, script), variables


def lock_file(*key: object) -> Path:
    digest = hashlib.sha256(encode(repr(key))).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"suiko-{os.getuid()}-{digest}.lock")


@contextmanager
def exclusive(*key: object) -> Iterator[None]:
    """One holder of the key at a time, among all of this user's suiko processes."""
    descriptor = os.open(lock_file(*key), os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
