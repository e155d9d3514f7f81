"""Keeps compiles out of each other's files.

A script runs in a private folder of links to the project, where the files that it writes are left out. One that
writes shared files all the same, by an absolute path say, runs one at a time.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from suiko.judge.written import written_from

_UNWATCHED = frozenset({".git", "node_modules", "__pycache__", "suiko-runs", ".suiko"})
_SHELL_WORD = re.compile(r"""(?:'[^'\n]*'|"(?:\\.|[^"\\\n])*"|\\.|[^\s'"\\;|&<>()])+""")


class Isolation(NamedTuple):
    """The default is safe for any script."""

    parallel: bool = False
    # Files and folders of the project that the script changes, from its root.
    written: frozenset[Path] = frozenset()


def snapshot(root: Path) -> dict[str, int]:
    times: dict[str, int] = {}
    pending = [str(root)]
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(folder) as entries:
            times[folder] = os.stat(folder).st_mtime_ns
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    with suppress(OSError):
                        times[entry.path] = entry.stat().st_mtime_ns
                elif entry.name not in _UNWATCHED and not entry.name.startswith(".venv"):
                    pending.append(entry.path)
    return times


def changes(root: Path, before: dict[str, int]) -> frozenset[Path]:
    """A file that came and went shows as a change to its folder."""
    after = snapshot(root)
    return frozenset(Path(path).relative_to(root) for path in before | after if before.get(path) != after.get(path))


def _absolute_paths(commands: str) -> Iterator[str]:
    for quoted in _SHELL_WORD.findall(commands):
        word = "".join(shlex.split(quoted))
        path = word if word.startswith("/") else word.partition("=")[2]
        if path.startswith("/") and os.path.isdir(os.path.dirname(path)):
            yield path
        elif word != quoted:
            # A quoted command, as `sh -c` takes.
            yield from _absolute_paths(word)


def writes_elsewhere(commands: str, private: Path, since_ns: int) -> bool:
    """Whether the commands name a file outside the private folder that they changed or removed."""
    for word in _absolute_paths(commands):
        path = Path(word)
        if path.is_relative_to(private) or word.startswith(("/dev/", "/proc/")) or len(path.parts) < 3:
            continue
        with suppress(OSError):
            if not path.exists():
                if path.parent.stat().st_mtime_ns >= since_ns:
                    return True
            elif path.is_file() and path.stat().st_mtime_ns >= since_ns:
                return True
    return False


def _named_outputs(root: Path, script: str) -> set[Path]:
    """Known before the first compile, which would otherwise write them through the links."""
    named = written_from(str(root), script, only_outputs=True)
    return {Path(os.path.normpath(path)) for path in named if "{{" not in path and "$" not in path}


class Mirror:
    def __init__(self, root: Path, inside: Path, written: frozenset[Path], script: str) -> None:
        # `../tools/cc` must still be found, so the project's parents are mirrored as far as the script climbs.
        climbs = max((len(path) // 3 for path in re.findall(r"(?:\.\./)+", script.replace("cd ..", "../"))), default=0)
        top = (root, *root.parents)[min(climbs, len(root.parents))]
        changed = {root / path for path in written} | _named_outputs(root, script)
        opened = {root, *root.parents, *filter(Path.is_dir, changed)}.union(*(path.parents for path in changed))
        self.folder = inside / root.relative_to(top)
        self._entries: dict[Path, set[str]] = {}
        self._link(top, inside, opened, changed)

    def _link(self, source: Path, copy: Path, opened: set[Path], changed: set[Path]) -> None:
        copy.mkdir()
        for path in source.iterdir():
            if path in opened and path.is_dir():
                self._link(path, copy / path.name, opened, changed)
            elif path not in changed:
                (copy / path.name).symlink_to(path)
        self._entries[copy] = set(os.listdir(copy))

    def clean(self) -> None:
        """Remove what the last compile left, so that a failing one cannot pass off an old file."""
        for folder, names in self._entries.items():
            for name in set(os.listdir(folder)) - names:
                if (folder / name).is_dir() and not (folder / name).is_symlink():
                    shutil.rmtree(folder / name)
                else:
                    (folder / name).unlink()
