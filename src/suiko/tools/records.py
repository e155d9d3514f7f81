"""Finds the runs that a user names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from suiko.errors import ConfigError
from suiko.runs.record import RUNS_FOLDER, Result, Run, find_runs, load_run


class Results(NamedTuple):
    # Matches and near misses, oldest first, so that of two for one function the later is the newer.
    results: list[Result]
    # Why each record that could not be read was left out.
    unread: list[str]

    @property
    def matched(self) -> set[str]:
        return {result.function for result in self.results if result.status == "matched"}


def _in_brief(result: Result) -> Result:
    """Without its history, which is most of a record."""
    return replace(result, diff=[], stages=[], attempts=[], replies=[], system_prompt=None)


def all_results(output: Path) -> Results:
    found = Results([], [])
    for folder in find_runs(output):
        try:
            found.results.extend(_in_brief(result) for result in load_run(folder).results if result.source)
        except ConfigError as error:
            found.unread.append(str(error).replace("Name another run.", "Restore it, or remove its folder."))
    return found


def results_to_apply(output: Path, functions: Sequence[str]) -> Results:
    """Of all runs. If functions are named, the matches of others are left out."""
    found, runs = all_results(output), output / RUNS_FOLDER
    matched = found.matched
    if lacking := [name for name in functions if name not in matched]:
        cause = f"No run in {runs} has matched {lacking[0][:80]}. Run `suiko run` on it first."
        raise ConfigError("\n".join([cause, *found.unread]))
    if not matched:
        cause = f"No run in {runs} has a match. Make some with `suiko run --all`."
        raise ConfigError("\n".join([cause, *found.unread]))
    others = matched - set(functions) if functions else set()
    return found._replace(results=[result for result in found.results if result.function not in others])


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
