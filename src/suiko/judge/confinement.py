"""Runs a command that can write only in some folders, where the kernel has Landlock (Linux 5.13 and later).

It is also the program that does so: `python confinement.py FOLDER... -- COMMAND...`. Landlock binds a process for
good, so that cannot be suiko's own. Run that way, it can import only the standard library.
"""

import ctypes
import os
import shutil
import struct
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

# From linux/landlock.h and linux/prctl.h. These system calls have the same numbers on every common processor.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _SET_NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE_FILE, _REMOVE_OR_MAKE_ANYTHING = 1 << 1, 0x1FF0
_MOVE_BETWEEN_FOLDERS, _TRUNCATE = 1 << 13, 1 << 14
_RIGHTS_SINCE_VERSION = {1: _WRITE_FILE | _REMOVE_OR_MAKE_ANYTHING, 2: _MOVE_BETWEEN_FOLDERS, 3: _TRUNCATE}
# In the home folder: what compilers, and Wine, keep for themselves.
_TOOL_FOLDERS = (".cache", ".ccache", ".wine")


def _system_call(number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in (number, *arguments)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return _system_call(_CREATE_RULESET, None, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def shared_folders(project: Path) -> list[Path]:
    """Those that any tool may write in, unless the project lies there."""
    folders = [Path("/dev"), Path(tempfile.gettempdir()), *(Path.home() / name for name in _TOOL_FOLDERS)]
    return [folder.resolve() for folder in folders if not project.resolve().is_relative_to(folder.resolve())]


def confined(command: Sequence[str], writable: Iterable[os.PathLike[str]]) -> list[str]:
    # A program that is missing is left for the caller to report.
    if not version() or not (os.sep in command[0] or shutil.which(command[0])):
        return list(command)
    return [sys.executable, "-IS", __file__, *map(os.fspath, writable), "--", *command]


def _confine_this_process(writable: Iterable[str]) -> None:
    rights = sum(right for since, right in _RIGHTS_SINCE_VERSION.items() if since <= version())
    handled = struct.pack("=Q", rights)
    ruleset = _system_call(_CREATE_RULESET, handled, len(handled), 0)
    for folder in filter(os.path.isdir, writable):
        _system_call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, os.open(folder, os.O_RDONLY)), 0)
    ctypes.CDLL(None).prctl(_SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _system_call(_RESTRICT_SELF, ruleset, 0)


if __name__ == "__main__":
    import signal

    divide = sys.argv.index("--")
    _confine_this_process(sys.argv[1:divide])
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(sys.argv[divide + 1], sys.argv[divide + 1 :])
