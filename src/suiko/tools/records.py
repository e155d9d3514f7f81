"""Finds the runs that a user names."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from suiko.errors import ConfigError
from suiko.runs.record import RUNS_FOLDER, Result, Run, find_runs, load_run


def latest_matches(output: Path, functions: Sequence[str]) -> list[Result]:
    """Of all runs: for each function, or each that is named, its latest match."""
    found: dict[tuple[str, str | None], Result] = {}
    for folder in find_runs(output):
        with suppress(ConfigError):
            found |= {(r.function, r.object): r for r in load_run(folder).results if r.status == "matched"}
    matches = [
        result for (name, path), result in found.items() if path or sum(name == other for other, _ in found) == 1
    ]
    if lacking := [name for name in functions if all(name != result.function for result in matches)]:
        raise ConfigError(
            f"No run in {output / RUNS_FOLDER} has matched {lacking[0][:80]}. Run `suiko run` on it first."
        )
    if not matches:
        raise ConfigError(f"No run in {output / RUNS_FOLDER} has a match. Make some with `suiko run --all`.")
    return [result for result in matches if not functions or result.function in functions]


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
