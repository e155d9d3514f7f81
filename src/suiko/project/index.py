"""Every function of the project, kept up to date unit by unit."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from suiko import workers
from suiko.config import Config
from suiko.errors import ConfigError
from suiko.machine.mangling import is_spelling_of
from suiko.project import assembly, files
from suiko.project.addresses import find_addresses
from suiko.project.entries import Entry, read_unit
from suiko.project.layout import Layout, load_layout, usual_recipe
from suiko.project.recipes import Unit, script_recipe
from suiko.project.store import Store, fingerprint

_MAX_NAMED, _MAX_WORKERS, _UNITS_FOR_A_WORKER = 3, 6, 4


def some(paths: Sequence[str]) -> str:
    rest = len(paths) - _MAX_NAMED
    return ", ".join(paths[:_MAX_NAMED]) + f" and {rest} more" * (rest > 0)


def objects_of(units: Iterable[Unit]) -> str:
    return some([unit.target or unit.object for unit in units])


def assembly_folders(units: Iterable[Unit]) -> list[str]:
    """Assembly that lies among the C, or in a library, is taken to have been written that way."""
    tops = {unit.source.partition("/")[0]: unit for unit in units if files.is_assembly(unit.source)}
    with_c = {unit.source.partition("/")[0] for unit in units if files.is_c(unit.source)}
    return sorted(top for top in tops if top.lower() == "asm" or not (top in with_c or top.startswith("lib")))


class _Work(NamedTuple):
    unit: Unit
    # Its object in a good build, if the project keeps one.
    expected: str
    is_to_decompile: bool
    # How the build makes its target, if that is another object than its own.
    maker: Unit | None


def _newer(stamps: dict[str, files.Stamp], inputs: Iterable[str], made: str) -> list[str]:
    return sorted({path for path in inputs if stamps[made] and stamps[path][:1] > stamps[made][:1]})


def _record(root: Path, scratch: Path, work: _Work) -> dict[str, Any]:
    unit, maker = work.unit, work.maker
    # Taken first, so that a file that changes meanwhile is read again next time.
    own = {path: files.stamp(root, path) for path in (unit.source, unit.object, unit.target, work.expected) if path}
    own_scratch = scratch / str(os.getpid())
    own_scratch.mkdir(exist_ok=True)
    with workers.until_stopped():
        reading = read_unit(root, unit, work.expected, work.is_to_decompile, own_scratch)
    targets_inputs = assembly.with_includes(root, maker.recipe, [maker.source]) if maker else []
    stamps = {path: files.stamp(root, path) for path in (*reading.inputs, *targets_inputs)} | own
    return {
        "stamps": stamps,
        "newer": {
            made: _newer(stamps, inputs, made)
            for made, inputs in ((unit.object, reading.inputs), (unit.target, targets_inputs))
            if made
        },
        "entries": [entry.stored() for entry in reading.entries],
        "includes": reading.includes,
        "problems": reading.problems,
        "is_broken": reading.is_broken,
    }


def _records(root: Path, works: list[_Work]) -> list[dict[str, Any]]:
    count = min(workers.cores(), _MAX_WORKERS, len(works) // _UNITS_FOR_A_WORKER)
    with tempfile.TemporaryDirectory(prefix="suiko-") as scratch:
        record = partial(_record, root, Path(scratch))
        if count < 2:
            return list(map(record, works))
        with workers.pool(count) as pool:
            return list(pool.map(record, works, chunksize=2))


class Index:
    def __init__(self, config: Config, layout: Layout) -> None:
        self.config, self.root, self.layout = config, config.root, layout
        self.entries: list[Entry] = []
        self.problems = list(layout.problems)
        # How many units were read, and not taken from the store.
        self.refreshed = 0
        # By object, the C and assembly files that have changed since it was built.
        self.newer: dict[str, list[str]] = {}
        self.unbuilt: list[Unit] = []
        # The problems that keep a whole file's functions from being worked on.
        self.faults: list[str] = []
        self._makers = {unit.object: unit for unit in layout.makers}
        self.includes: dict[Unit, list[str]] = {}
        self.state = ""
        # How many units' objects are missing, or could not be read.
        self.unread = 0
        self._stamps: dict[str, files.Stamp] = {}
        self._refresh()

    def _refresh(self) -> None:
        store, settings = Store(self.root), self.config.settings
        stored, units = store.read("unit"), self._built_units()
        wanted, left = (
            [files.relative(self.root, folder.strip()) for folder in folders]
            for folders in (settings.non_matching_asm_folders, settings.matching_asm_folders)
        )
        wanted = wanted or assembly_folders(units)
        works = {}
        for unit in units:
            is_to_decompile = files.is_under(unit.source, wanted) and not files.is_under(unit.source, left)
            works[unit] = _Work(unit, self._expected(unit), is_to_decompile, self._makers.get(unit.target))
        keys = {unit: fingerprint(work) for unit, work in works.items()}
        changed = [unit for unit in units if keys[unit] not in stored or not self._holds(stored[keys[unit]])]
        fresh = _records(self.root, [works[unit] for unit in changed])
        records = dict(zip(map(keys.__getitem__, changed), fresh, strict=True))
        store.write("unit", dict.fromkeys(stored.keys() - keys.values()) | records)
        stored |= records
        for unit in units:
            self._take(unit, stored[keys[unit]])
        self.refreshed = len(changed)
        self.state = fingerprint([(keys[unit], stored[keys[unit]]["stamps"]) for unit in units])
        if newer := sorted({path for paths in self.newer.values() for path in paths}):
            self.problems.append(f"Newer than their objects: {some(newer)}. Build the project again.")

    def _built_units(self) -> list[Unit]:
        units: list[Unit] = []
        for unit in self.layout.units:
            is_built = os.path.isfile(os.path.join(self.root, unit.target or unit.object))
            (units if is_built else self.unbuilt).append(unit)
        self.unread += len(self.unbuilt)
        self._stamps |= {unit.target or unit.object: [] for unit in self.unbuilt}
        if self.unbuilt:
            self.problems.append(f"Skipped, because they are not built: {objects_of(self.unbuilt)}. Build the project.")
        return units

    def _expected(self, unit: Unit) -> str:
        path = os.path.join(self.layout.expected_folder, unit.object)
        return path if os.path.isfile(os.path.join(self.root, path)) else ""

    def _holds(self, record: dict[str, Any]) -> bool:
        return all(files.stamp(self.root, path) == stamp for path, stamp in record["stamps"].items())

    def _take(self, unit: Unit, record: dict[str, Any]) -> None:
        self.entries += (Entry.recalled(unit, stored) for stored in record["entries"])
        self.includes[unit] = record["includes"]
        self.problems += record["problems"]
        if record["is_broken"]:
            self.faults += record["problems"]
            self.unread += not record["entries"]
        self.newer |= record["newer"]
        self._stamps |= record["stamps"]

    def is_current(self) -> bool:
        """Whether every file that it was read from is as it was. For a process that outlasts the user's edits."""
        return self._holds({"stamps": self._stamps})

    def maker(self, entry: Entry) -> Unit | None:
        """What can build the function's target again."""
        unit = entry.unit if entry.target == entry.unit.object else self._makers.get(entry.target)
        return unit if unit and unit.recipe.compile else None

    @cached_property
    def by_name(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.name, []).append(entry)
        return found

    def _spelled_otherwise(self, name: str) -> list[Entry]:
        """As C++ spells it, or as its target does."""
        return [
            entry
            for entry in self.entries
            if is_spelling_of(name, entry.name, entry.code.isa) or (name, entry.name) in entry.unit.renames
        ]

    def find(self, wanted: str) -> Entry:
        """By `NAME`, or by `FILE:NAME` where several files have one."""
        *_, file, name = ["", *re.split(r"(?<!:):(?!:)", wanted.strip())]
        path = files.relative(self.root, file) if file else ""
        found = [
            entry
            for entry in self.by_name.get(name) or self._spelled_otherwise(name)
            if not file or any(f"/{own}".endswith(f"/{path}") for own in (entry.file, entry.unit.source, entry.target))
        ]
        found = [entry for entry in found if entry.status == "unmatched"] or found
        if len(found) > 1:
            choices = some([f"{entry.unit.source or entry.target}:{entry.name}" for entry in found])
            raise ConfigError(f"Several files have a function {name}, or it is overloaded. Name one: {choices}.")
        if not found:
            known = {other.lower(): other for other in self.by_name}
            close = get_close_matches(name.lower(), known, 1)
            advice = f"Did you mean {known[close[0]]}?" if close else "Check the name, and that its file is built."
            raise ConfigError(f"The project's objects have no function {wanted[:80]!r}. {advice}")
        return found[0]

    def resolve(self, name: str, user: Entry) -> Entry | None:
        """The function that a name means in another's code."""
        return self.resolve_in(name, user.unit)

    def resolve_in(self, name: str, unit: Unit) -> Entry | None:
        found = self.by_name.get(name, [])
        found = [entry for entry in found if entry.unit is unit] or found if len(found) > 1 else found
        return found[0] if len(found) == 1 else None

    def callees(self, entry: Entry) -> list[Entry]:
        return [callee for name in entry.code.calls if (callee := self.resolve(name, entry)) and callee is not entry]

    @cached_property
    def _callers(self) -> dict[Entry, list[Entry]]:
        found: dict[Entry, list[Entry]] = {}
        for entry in self.entries:
            for callee in self.callees(entry):
                found.setdefault(callee, []).append(entry)
        return found

    def callers(self, entry: Entry) -> list[Entry]:
        return self._callers.get(entry, [])

    @cached_property
    def _by_opcodes(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.code.opcodes, []).append(entry)
        return found

    def family(self, entry: Entry) -> list[Entry]:
        """The functions with the same opcodes, itself among them."""
        return self._by_opcodes[entry.code.opcodes]

    @cached_property
    def addresses(self) -> dict[Entry, int]:
        map_file = self.config.settings.map_file_path
        programs = [self.root / path for path in self.layout.programs]
        return find_addresses(self.entries, programs, self.root / map_file if map_file else None)

    @cached_property
    def _c_units(self) -> dict[str, Unit]:
        """By the stem of their source, where only one has it."""
        found: dict[str, list[Unit]] = {}
        for unit in self.layout.units:
            if unit.recipe.preprocess and (self.root / unit.source).is_file():
                found.setdefault(files.stem(unit.source), []).append(unit)
        return {stem: units[0] for stem, units in found.items() if len(units) == 1}

    @cached_property
    def nowhere(self) -> Unit:
        """The home of code that belongs to no C file."""
        usual = usual_recipe(self.layout.units)
        return Unit("", "", usual or script_recipe(self.root, self.config.settings.compiler_script))

    def home(self, entry: Entry) -> Unit:
        """The C file whose flags and declarations the function gets. It has no source if there is no such file."""
        unit = entry.unit
        if unit.recipe.preprocess:
            return unit if entry.place or (self.root / unit.source).is_file() else unit._replace(source="")
        return self._c_units.get(files.stem(unit.source or unit.target), self.nowhere)


def shares_source(one: Entry, other: Entry) -> bool:
    """Whether one's C would give away the other's: a file can be included twice, or copied for another version."""
    return one.name == other.name or (one.place is not None and one.place == other.place)


def load_index(config: Config, afresh: bool = False) -> Index:
    return Index(config, load_layout(config, afresh))


def has_index(config: Config) -> bool:
    """Whether the user has asked for one. Without that, a run of task folders leaves the build alone."""
    return bool(config.settings.build.strip()) or Store(config.root).path.exists()
