"""What earlier runs in the project found."""

from pathlib import Path
from typing import Any, NamedTuple

from suiko.config import Config
from suiko.project import files
from suiko.project.store import Store
from suiko.runs.record import JOURNAL, find_runs, read_record
from suiko.runs.tasks import Draft


class History(NamedTuple):
    """By entry's key."""

    outcomes: dict[str, bool]
    # The C of those that matched.
    sources: dict[str, Draft]


def _outcomes(path: Path) -> dict[str, tuple[str, bool] | None]:
    """A run that left out the lifter or the search says little by failing."""
    try:
        record = read_record(path)
        is_telling = {"lift", "search"} <= set(record["stages"])
        results = sorted(record["results"], key=lambda result: result["status"] == "matched")
        return {
            f"{result['object']}:{result['function']}": (result["source"], result["by_llm"])
            if result["status"] == "matched"
            else None
            for result in results
            if result.get("object")
            and (
                result["status"] == "matched"
                or (is_telling and result["finished"] and not result["error"] and result["status"] == "unmatched")
            )
        }
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def load_history(config: Config, output: Path | None = None) -> History:
    store, folders = Store(config.root), {config.beside(config.settings.output_dir), *filter(None, [output])}
    stored = store.read("run")
    current: dict[str, Any] = {}
    for path in ((run / "run.json").absolute() for folder in sorted(folders) for run in find_runs(folder)):
        stamp = files.stamp(config.root, str(path)) + files.stamp(config.root, str(path.with_name(JOURNAL)))
        known = stored.get(str(path))
        current[str(path)] = known if known and known[0] == stamp else [stamp, _outcomes(path)]
    store.write("run", {key: current.get(key) for key in stored | current if current.get(key) is not stored.get(key)})
    found = [outcomes for _, outcomes in current.values()]
    sources = {key: Draft(*source) for outcomes in found for key, source in outcomes.items() if source}
    return History({key: key in sources for outcomes in found for key in outcomes}, sources)
