"""What the atlas knows of the project. It reads that again whenever a file has changed."""

import threading
from itertools import islice
from pathlib import Path
from typing import Any

from suiko.config import load_config
from suiko.errors import ConfigError
from suiko.project.entries import Entry
from suiko.project.pointers import Pointers
from suiko.project.ranking.examples import similar_matched
from suiko.project.ranking.placement import placement
from suiko.project.sources import source_text
from suiko.project.store import fingerprint
from suiko.runs.catalogue import Catalogue
from suiko.runs.history import History, best_result, load_history
from suiko.tools.prompts import Prompt, build_prompts, listing, save_prompt
from suiko.web.pages import shown_in_brief
from suiko.web.running import Running

_NEIGHBOURS = 8
# The pages keep "matched" for what a run has matched.
_STATUSES = {"matched": "in C", "unmatched": "unmatched", "assembly": "written in assembly"}


class NoSuchFunctionError(ConfigError):
    pass


def _status(entry: Entry, history: History) -> str:
    return "matched" if entry.status == "unmatched" and entry.key in history.sources else _STATUSES[entry.status]


def _keys(entries: list[Entry]) -> list[str]:
    return [entry.key for entry in entries]


def _best(history: History, key: str) -> dict[str, Any] | None:
    record = history.records.get(key)
    result = best_result(record, key) if record else None
    return shown_in_brief(result, run=record.parent.name) if record and result else None


class Atlas:
    """Requests come on several threads."""

    def __init__(self, config_path: Path) -> None:
        self._path, self._lock = config_path, threading.Lock()
        # A lock of its own, so that a slow request does not hold up Stop.
        self._run_lock = threading.Lock()
        self._run: Running | None = None
        self._catalogue: Catalogue
        self._entries: dict[str, Entry] = {}
        self._pointers: Pointers | None = None

    def _read(self) -> None:
        catalogue = Catalogue(load_config(self._path))
        if not catalogue.index.entries:
            raise ConfigError("No function was found in the project's objects. Build the project first.")
        self._catalogue, self._pointers = catalogue, None
        self._entries = {entry.key: entry for entry in catalogue.index.entries}

    def _entry(self, key: str) -> Entry:
        """An edit moves the lines at which the index has a function's C."""
        if not self._catalogue.index.is_current():
            self._read()
        if key not in self._entries:
            raise NoSuchFunctionError("The project has no such function now. Search for its name on the map.")
        return self._entries[key]

    def _version(self, history: History) -> str:
        """Changes with anything that the page lists."""
        return fingerprint(self._catalogue.index.state, sorted(history.sources))

    def project(self) -> dict[str, Any]:
        """By column, which is a third of the size."""
        with self._lock:
            self._read()
            catalogue = self._catalogue
            index, entries = catalogue.index, catalogue.index.entries
            ratings = [catalogue.difficulty.ratings[entry] for entry in entries]
            paths = {path: at for at, path in enumerate(dict.fromkeys(p for e in entries for p in (e.file, e.target)))}
            return {
                "name": index.root.name,
                "version": self._version(catalogue.history),
                "problems": index.problems,
                "unread": index.unread,
                "weights": catalogue.difficulty.weights,
                "paths": list(paths),
                "names": [entry.name for entry in entries],
                "files": [paths[entry.file] for entry in entries],
                "objects": [paths[entry.target] for entry in entries],
                "statuses": [_status(entry, catalogue.history) for entry in entries],
                "sizes": [entry.code.instructions for entry in entries],
                "tiers": [rating.tier for rating in ratings],
                "chances": [round(rating.chance, 3) for rating in ratings],
                "places": placement(index),
            }

    def function(self, key: str) -> dict[str, Any]:
        with self._lock:
            entry = self._entry(key)
            index, history = self._catalogue.index, load_history(self._catalogue.config)
            pointers = self._pointers = self._pointers or Pointers(index)
            near = islice(similar_matched(index, entry, lambda _: None), _NEIGHBOURS)
            return {
                "version": self._version(history),
                "address": index.addresses.get(entry),
                "assembly": listing(entry.read(index.root)),
                "source": source_text(index.root, entry.place) if entry.status == "matched" and entry.place else "",
                "draft": entry.draft,
                "best": _best(history, key),
                "callers": _keys(index.callers(entry)),
                "callees": _keys(index.callees(entry)),
                "address_takers": _keys(pointers.address_takers(entry)),
                "holders": [one._asdict() | {"users": _keys(one.users)} for one in pointers.holders(entry)],
                "neighbours": [(one.entry.key, one.likeness) for one in near],
            }

    def prompt(self, key: str) -> Prompt:
        with self._lock:
            entry = self._entry(key)
            (built,) = build_prompts(self._catalogue, [entry.key], lambda _: None)
            return built

    def save_prompt(self, key: str) -> Path:
        prompt, config = self.prompt(key), self._catalogue.config
        return save_prompt(prompt, config.beside(config.settings.prompts_dir))

    def start_run(self, key: str) -> None:
        """If one is going already, as another tab may have started, then that goes on."""
        with self._lock:
            entry = self._entry(key)
        with self._run_lock:
            if not (self._run and self._run.is_going):
                self._run = Running(self._path, entry.key)

    def stop_run(self) -> None:
        if self._run:
            self._run.stop()

    def run_state(self) -> dict[str, Any] | None:
        return self._run.state() if self._run else None
