"""Every failure that suiko expects. A message names the cause and the cure."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class SuikoError(Exception):
    """The root: shown to the user as it is, with no traceback."""


class ConfigError(SuikoError):
    """A configuration file or a task folder is wrong."""


class ObjectError(SuikoError):
    """An object file cannot be used."""


class MissingFunctionError(ObjectError):
    """An object file has no code under the name."""


class ScriptError(SuikoError):
    """One of the user's scripts, or an outside tool, failed."""


class TimeLimitError(ScriptError):
    """A child process outlived its time-out."""


class StoppedPhaseError(SuikoError):
    """A phase cannot go on in this run, and `--resume` should take its jobs up again."""

    def __init__(self, message: str, is_fault: bool = True) -> None:
        super().__init__(message)
        self.is_fault = is_fault


class MissingToolError(SuikoError):
    """An outside tool is not installed."""


class ParseError(SuikoError):
    """C that suiko cannot read."""


class UnsupportedError(SuikoError):
    """Machine code that a stage cannot handle."""


@contextmanager
def within_nesting_limit() -> Iterator[None]:
    """Most work on code recurses into it. What is too deep for Python's stack is refused, as any input past a limit."""
    try:
        yield
    except RecursionError:
        raise UnsupportedError(
            "The code is nested too deeply: the limit is about 100 statements inside one another, or 200 operators. "
            "Write this function by hand, and compare it with `suiko check`."
        ) from None


def is_disk_full(error: BaseException) -> bool:
    """It is no fault of the job that meets it, and nothing may take it for a bad candidate."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
