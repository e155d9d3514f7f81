"""Finds the runs that a user names."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from suiko.errors import ConfigError
from suiko.runs.record import RUNS_FOLDER, Result, Run, find_runs, load_run


class Matches(NamedTuple):
    # Oldest first, so that of two for one function the later is the newer.
    results: list[Result]
    # Why each record that could not be read was left out.
    unread: list[str]


def all_matches(output: Path, functions: Sequence[str]) -> Matches:
    """Of all runs: those of every function, or of each that is named."""
    found = Matches([], [])
    for folder in find_runs(output):
        try:
            matched = [result for result in load_run(folder).results if result.status == "matched"]
        except ConfigError as error:
            found.unread.append(str(error).replace("Name another run.", "Restore it, or remove its folder."))
        else:
            found.results.extend(result for result in matched if not functions or result.function in functions)
    names, runs = {result.function for result in found.results}, output / RUNS_FOLDER
    if lacking := [name for name in functions if name not in names]:
        cause = f"No run in {runs} has matched {lacking[0][:80]}. Run `suiko run` on it first."
        raise ConfigError("\n".join([cause, *found.unread]))
    if not names:
        raise ConfigError(
            "\n".join([f"No run in {runs} has a match. Make some with `suiko run --all`.", *found.unread])
        )
    return found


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
