"""Keeps what is known of the program's types in the index, and surveys again only the objects that have changed."""

from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from suiko import workers
from suiko.config import Config
from suiko.errors import SuikoError
from suiko.machine.data import ProjectSymbols
from suiko.program.kinds import find_kinds
from suiko.program.knowledge import Knowledge, as_stored
from suiko.program.pointers import Subject
from suiko.program.survey import NOTHING_SEEN, Survey, can_survey, survey
from suiko.program.written import Written, written
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.index import Index, load_index
from suiko.project.sources import source_text
from suiko.project.store import Store, fingerprint

# Part of every key, so that what an earlier way of working stored is worked out again.
_VERSION = 28
_FUNCTIONS_FOR_A_WORKER = 300


def update(index: Index) -> None:
    Store(index.root).cached("types", fingerprint(_VERSION, index.state), partial(_worked_out, index))
    _stored.cache_clear()


def bring_up_to(config: Config, state: str) -> None:
    """The same, given only the state that the index was in. It is not read again if nothing has changed."""
    if _stored(config.root)[0] != fingerprint(_VERSION, state):
        update(load_index(config))


def stored_knowledge(root: Path) -> Knowledge | None:
    return _stored(root)[1]


@lru_cache(maxsize=1)
def _stored(root: Path) -> tuple[str, Knowledge | None]:
    for key, (stored,) in Store(root).read("types").items():
        return key, Knowledge(stored)
    return "", None


def _worked_out(index: Index) -> dict[str, Any]:
    workers.collect_less_often()
    entries, readings = _readings(index)
    numbers = {entry: number for number, entry in enumerate(entries)}
    subjects = []
    for entry, (seen, _) in zip(entries, readings, strict=True):
        found = Survey.recalled(seen)
        names = {*entry.code.symbols, *(call.callee for call in found.calls)}
        functions = {name: numbers[other] for name in sorted(names) if (other := index.resolve(name, entry))}
        subjects.append(Subject(entry.name, found, entry.status == "matched", functions, entry.target))
    return as_stored(find_kinds(subjects), entries, [Written(*text) if text else None for _, text in readings])


def _readings(index: Index) -> tuple[list[Entry], list[Any]]:
    """For each function, its survey and what its C says."""
    by_object: dict[str, list[Entry]] = {}
    for entry in index.entries:
        by_object.setdefault(entry.target, []).append(entry)
    groups = {_key(index.root, entries): entries for entries in by_object.values()}
    store = Store(index.root)
    stored = store.read("survey")
    changed = [key for key in groups if key not in stored]
    fresh = dict(zip(changed, _read_all(index.root, [groups[key] for key in changed]), strict=True))
    store.write("survey", dict.fromkeys(stored.keys() - groups.keys()) | fresh)
    stored |= fresh
    return [entry for group in groups.values() for entry in group], [one for key in groups for one in stored[key]]


def _key(root: Path, entries: list[Entry]) -> str:
    stamps = [files.stamp(root, path) for path in sorted({entries[0].target, *(entry.file for entry in entries)})]
    return fingerprint(_VERSION, stamps, [(entry.key, entry.status, entry.place) for entry in entries])


def _read_all(root: Path, groups: list[list[Entry]]) -> list[list[Any]]:
    count = min(workers.cores(), len(groups), sum(map(len, groups)) // _FUNCTIONS_FOR_A_WORKER)
    _symbols.cache_clear()
    if count < 2:
        return [_read(root, group) for group in groups]
    with workers.pool(count) as pool:
        return list(pool.map(partial(_read, root), groups))


@lru_cache(maxsize=1)
def _symbols(root: Path) -> ProjectSymbols:
    return ProjectSymbols(root)


def _read(root: Path, entries: list[Entry]) -> list[Any]:
    with workers.until_stopped():
        return [(_survey_of(root, entry), written_in(root, entry)) for entry in entries]


def _survey_of(root: Path, entry: Entry) -> Survey:
    """One function that cannot be followed, for whatever reason, must not stop the work on all the others."""
    with suppress(Exception):
        function = entry.read(root)
        if can_survey(function) and not files.is_cpp(entry.file):
            return survey(function, _symbols(root))
    return NOTHING_SEEN


def written_in(root: Path, entry: Entry) -> Written | None:
    """None unless the project has C for it."""
    with suppress(SuikoError):
        if entry.status == "matched" and entry.place and not files.is_cpp(entry.place.file):
            return written(source_text(root, entry.place))
    return None
