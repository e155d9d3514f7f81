"""The project's files, by paths from its root."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from suiko import process
from suiko.errors import ConfigError

CPP_SUFFIXES, ASSEMBLY_SUFFIXES = (".cpp", ".cc", ".cp", ".cxx"), (".s", ".asm")
C_SUFFIXES = (".c", *CPP_SUFFIXES)
MAX_SOURCE_BYTES = 64 << 20
_NEVER_SCANNED = frozenset({"node_modules", "suiko-runs", "venv", "__pycache__"})
# When a file last changed, and its size. Empty if it is not there.
Stamp = list[int]


def is_c(path: str) -> bool:
    """Or C++."""
    return path.lower().endswith(C_SUFFIXES)


def is_cpp(path: str) -> bool:
    return path.lower().endswith(CPP_SUFFIXES)


def is_assembly(path: str) -> bool:
    return path.lower().endswith(ASSEMBLY_SUFFIXES)


def stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def stamp(root: Path, path: str) -> Stamp:
    try:
        status = os.stat(os.path.join(root, path))
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size]


def relative(root: Path, path: str | Path) -> str:
    return os.path.relpath(os.path.join(root, str(path).replace("\\", "/")), root)


def is_under(path: str, folders: Iterable[str]) -> bool:
    return any(folder == "." or f"{path}/".startswith(f"{folder}/") for folder in folders)


def walk(root: Path, suffixes: tuple[str, ...], excluded: Iterable[str] = (), start: str = ".") -> Iterator[str]:
    pending, left_out = [start], set(excluded)
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                path = entry.name if folder == "." else f"{folder}/{entry.name}"
                if entry.name[0] == "." or entry.name in _NEVER_SCANNED or path in left_out:
                    continue
                # A build folder is often a link to another disk; deeper links could form a cycle.
                if entry.is_dir(follow_symlinks=folder == "."):
                    pending.append(path)
                elif entry.name.lower().endswith(suffixes):
                    yield path


def read_text(root: Path, path: str) -> str:
    """With Unix line ends. Bytes that are not UTF-8 are kept."""
    try:
        with open(root / path, "rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_SOURCE_BYTES:
        raise ConfigError(f"{path} is over the limit of {MAX_SOURCE_BYTES >> 20} MiB. Add it to excludeFromScan.")
    if b"\0" in data[:4096]:
        raise ConfigError(f"{path} is binary or UTF-16. Save it as UTF-8, or in the project's own encoding.")
    return process.decode(data).replace("\r\n", "\n").replace("\r", "\n")
