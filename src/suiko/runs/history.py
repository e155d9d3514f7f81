"""What earlier runs in the project found."""

from collections.abc import Mapping
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from suiko.config import Config
from suiko.project import files
from suiko.project.store import Store
from suiko.runs.record import JOURNAL, Result, find_runs, read_record, result_from
from suiko.runs.tasks import Draft

# To raise when `_Outcome` changes, since it is kept in the store.
_VERSION = 2
_UNREADABLE = OSError, ValueError, LookupError, TypeError


class History(NamedTuple):
    """By entry's key."""

    outcomes: dict[str, bool]
    # The C of those that matched.
    sources: dict[str, Draft]
    # The record that has the nearest C, and of equals the latest.
    records: dict[str, Path]


class _Outcome(NamedTuple):
    """Of one function in one run."""

    distance: int | None
    # Its C if it matched, or else None.
    match: str | None
    by_llm: bool
    # A run that left out the lifter or the search, or did not finish, says little by failing.
    is_telling: bool


def _key(result: Mapping[str, Any]) -> str:
    return f"{result['object']}:{result['function']}"


def _nearness(result: Mapping[str, Any]) -> float:
    return -inf if result["distance"] is None else -result["distance"]


def _best_results(record: Any) -> dict[str, Any]:
    """A benchmark may have several for one function."""
    results = sorted(record["results"], key=lambda result: (_nearness(result), result["finished"]))
    return {_key(result): result for result in results if result.get("object")}


def _outcome(result: Mapping[str, Any], tries_everything: bool) -> _Outcome:
    if result["status"] == "matched":
        return _Outcome(0, result["source"], result["by_llm"], is_telling=True)
    is_miss = result["finished"] and not result["error"] and result["status"] == "unmatched"
    return _Outcome(result["distance"], None, result["by_llm"], is_telling=tries_everything and is_miss)


def _outcomes(path: Path) -> dict[str, _Outcome]:
    try:
        record = read_record(path)
        tries_everything = {"lift", "search"} <= set(record["stages"])
        return {key: _outcome(result, tries_everything) for key, result in _best_results(record).items()}
    except _UNREADABLE:
        return {}


def _outcomes_by_record(config: Config, output: Path | None) -> dict[str, Any]:
    """Oldest first. Only the records that have changed are read."""
    store, folders = Store(config.root), {config.beside(config.settings.output_dir), *filter(None, [output])}
    stored = store.read("run")
    current: dict[str, Any] = {}
    for path in ((run / "run.json").absolute() for folder in sorted(folders) for run in find_runs(folder)):
        journal = path.with_name(JOURNAL)
        stamp = [_VERSION, *files.stamp(config.root, str(path)), *files.stamp(config.root, str(journal))]
        known = stored.get(str(path))
        current[str(path)] = known if known and known[0] == stamp else [stamp, _outcomes(path)]
    store.write("run", {key: current.get(key) for key in stored | current if current.get(key) is not stored.get(key)})
    return {path: outcomes for path, (_, outcomes) in current.items()}


def load_history(config: Config, output: Path | None = None) -> History:
    history, distances = History({}, {}, {}), dict[str, int]()
    for name, outcomes in _outcomes_by_record(config, output).items():
        path = Path(name)
        for key, fields in outcomes.items():
            outcome = _Outcome(*fields)
            if outcome.match is not None:
                history.sources[key] = Draft(outcome.match, outcome.by_llm)
            if outcome.is_telling:
                history.outcomes[key] = key in history.sources
            if outcome.distance is not None and outcome.distance <= distances.get(key, inf):
                distances[key], history.records[key] = outcome.distance, path
    return history


def best_result(record: Path, key: str) -> Result | None:
    """From the record that the history names for a function. None if that has gone since."""
    try:
        return result_from(_best_results(read_record(record))[key])
    except _UNREADABLE:
        return None
