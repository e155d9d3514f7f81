"""Finds the runs that a user names."""

from collections.abc import Sequence
from pathlib import Path

from suiko.errors import ConfigError
from suiko.runs.record import RUNS_FOLDER, Run, find_runs, load_run


def named_runs(output: Path, names: Sequence[str], takes_paths: bool = True) -> dict[Path, Run]:
    """By their folders. With no names, the latest."""
    known = {folder.name: folder for folder in find_runs(output)}
    if not names and not known:
        raise ConfigError(f"There is no run in {output / RUNS_FOLDER}. Make one with `suiko run`, or name its folder.")
    found = {}
    for name in names or list(known)[-1:]:
        path = Path(name) if takes_paths and Path(name).exists() else known.get(name)
        if path is None:
            latest = f" The latest is {list(known)[-1]}." if known else ""
            raise ConfigError(f"There is no run {name[:80]!r} in {output / RUNS_FOLDER}.{latest}")
        found[(path.parent if path.is_file() and path.name == "run.json" else path).absolute()] = load_run(path)
    return found
