"""Which macros and named constants the project's C uses, and where. It is kept for each file, and by function."""

from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress

from suiko import process
from suiko.c.translation import Place
from suiko.errors import ConfigError
from suiko.macros.sighting import sightings_in
from suiko.macros.usage import Sightings, Usage
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.store import Store, fingerprint

# The store's name for them, and what to raise when their meaning changes.
_KIND, _VERSION = "sightings", 25
# How many functions on each side of one are its neighbours.
_NEIGHBOURS = 2


def _by_file(index: Index) -> dict[str, list[Entry]]:
    """The functions in C. One whose file is included twice counts once."""
    found: dict[str, list[Entry]] = {}
    for place, entry in {entry.place: entry for entry in index.entries if entry.is_plain}.items():
        if place and not files.is_cpp(entry.unit.source):
            found.setdefault(place.file, []).append(entry)
    return found


def _read(index: Index, path: str, entries: list[Entry]) -> list[Sightings]:
    lines: list[str] = []
    with suppress(ConfigError):
        lines = files.read_text(index.root, path).split("\n")
    return [
        sightings_in("\n".join(lines[entry.place.first - 1 : entry.place.last]), entry.code.calls)
        for entry in entries
        if entry.place
    ]


class ProjectUsage:
    def __init__(self, index: Index) -> None:
        self._index, self._files = index, _by_file(index)
        self._sightings: dict[Entry, Sightings] = {}
        # How many files were read, and not taken from the store.
        self.refreshed = 0
        store = Store(index.root)
        with process.exclusive(store.path, _KIND):
            stored = store.read(_KIND)
            changes: dict[str, list[Sightings] | None] = dict.fromkeys(stored)
            for path, entries in self._files.items():
                functions = [(entry.place, entry.code.calls) for entry in entries]
                key = fingerprint(_VERSION, files.stamp(index.root, path), functions)
                if key in stored:
                    del changes[key]
                else:
                    changes[key] = stored[key] = _read(index, path, entries)
                    self.refreshed += 1
                self._sightings.update(zip(entries, stored[key], strict=True))
            store.write(_KIND, changes)
        self._all = Usage(self._sightings.values())

    def apart_from(self, *functions: str) -> Usage:
        """The C of a task's hidden functions must teach nothing about it."""
        places = self._places(functions)
        return self._all.without(sightings for entry, sightings in self._sightings.items() if entry.place in places)

    def _places(self, functions: Iterable[str]) -> set[Place | None]:
        return {entry.place for name in functions for entry in self._index.by_name.get(name, [])}

    def around(self, place: Place | None, *hidden: str) -> Usage:
        """As `apart_from`, with two closer circles: the rest of the place's file, and its neighbours there."""
        usage, places = self.apart_from(*hidden), self._places(hidden)
        if place:
            in_file = sorted(
                (entry.place.first, index)
                for index, entry in enumerate(self._files.get(place.file, ()))
                if entry.place and entry.place not in places
            )
            others = [self._sightings[self._files[place.file][index]] for _, index in in_file]
            position = bisect_left(in_file, (place.first, 0))
            usage.circles += [Usage(others), Usage(others[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS])]
        return usage
