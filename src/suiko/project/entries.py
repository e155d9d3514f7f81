"""The functions of one unit: the objects say which there are, and the source says which are in C."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from suiko.c.translation import Place
from suiko.errors import ObjectError, ParseError, SuikoError
from suiko.judge.verdict import compare
from suiko.machine import objects
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, read_function
from suiko.machine.loading import load_object
from suiko.machine.objects import ObjectFile
from suiko.machine.summary import Summary, summarise
from suiko.project import assembly, files, markers
from suiko.project.recipes import Unit
from suiko.project.sources import Sources, source_text

# `assembly` is for what was written as assembly, and is meant to stay so.
Status = Literal["matched", "unmatched", "assembly"]


def load_for(root: Path, unit: Unit, path: str) -> ObjectFile:
    """One of a unit's objects. Its target's symbols go by the source's names."""
    file = load_object(root / path)
    return _renamed(file, unit.renames) if unit.renames and path == unit.target else file


@lru_cache(maxsize=2)
def _renamed(file: ObjectFile, renames: tuple[tuple[str, str], ...]) -> ObjectFile:
    return file.renamed(dict(renames))


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    name: str
    unit: Unit
    status: Status
    # The object that has the code to match.
    target: str
    code: Summary
    # Of its C if it is matched, and otherwise of its stub or draft.
    place: Place | None = None
    draft: str = ""
    # Whether its C is fit to be an example: it is known, and has no assembly in it.
    is_plain: bool = False

    @property
    def file(self) -> str:
        return self.place.file if self.place else self.unit.source or self.target

    @property
    def key(self) -> str:
        """Static functions and overlays reuse names."""
        return f"{self.target}:{self.name}"

    def read(self, root: Path) -> Function:
        """The code to match, as its object has it."""
        return read_function(load_for(root, self.unit, self.target), self.name)

    def without_c(self) -> "Entry":
        return replace(self, status="unmatched", place=None, draft="", is_plain=False)

    def stored(self) -> list[Any]:
        return [self.name, self.status, self.target, self.code, self.place, self.draft, self.is_plain]

    @classmethod
    def recalled(cls, unit: Unit, stored: list[Any]) -> "Entry":
        name, status, target, code, place, draft, is_plain = stored
        return cls(name, unit, status, target, Summary(*code), place and Place(*place), draft, is_plain)


class Reading(NamedTuple):
    entries: list[Entry]
    # The files that it came from, besides the unit's own.
    inputs: list[str]
    includes: list[str]
    problems: list[str]
    # Whether a problem keeps all its functions from being worked on.
    is_broken: bool = False


def function_names(file: ObjectFile, also: Collection[str] = ()) -> list[str]:
    """Assembly often gives its functions no type, so the source has to name them."""
    found = {
        (symbol.section, symbol.offset): symbol.name
        for symbol in sorted(file.by_name.values(), key=lambda symbol: (symbol.is_global, symbol.size))
        if symbol.is_defined
        and file.sections[symbol.section].is_code
        and (symbol.kind == objects.FUNCTION or (symbol.kind == objects.UNTYPED and symbol.name in also))
        and not symbol.name.startswith((".", "$"))
        and not symbol.name.endswith(".NON_MATCHING")
    }
    return [found[place] for place in sorted(found)]


class _Reader:
    def __init__(self, root: Path, unit: Unit, expected: str) -> None:
        self.root, self.unit, self.expected = root, unit, expected
        self.reading = Reading([], [], [], [])

    def _object(self, path: str) -> ObjectFile:
        return load_for(self.root, self.unit, path)

    def _summary(self, path: str, name: str) -> Summary | None:
        try:
            return summarise(read_function(self._object(path), name))
        except ObjectError as error:
            self.reading.problems.append(str(error))
            return None

    def read_assembly(self, status: Status) -> None:
        path = self.unit.target or self.unit.object
        file = self._object(path)
        if any(section.is_code and section.size for section in file.sections):
            has_source = files.is_assembly(self.unit.source)
            labelled = set(markers.function_starts(files.read_text(self.root, self.unit.source)) if has_source else ())
            if has_source:
                self.reading.inputs.extend(assembly.with_includes(self.root, self.unit.recipe, [self.unit.source]))
            for name in function_names(file, labelled):
                if code := self._summary(path, name):
                    self.reading.entries.append(Entry(name, self.unit, status, path, code))

    def read_c(self, scratch: Path) -> None:
        unit = self.unit
        is_built = not unit.target or (self.root / unit.object).is_file()
        built = function_names(self._object(unit.object)) if is_built else []
        sources = Sources(self.root, unit.source, unit.recipe, built, scratch)
        self.reading.inputs.extend(sources.files)
        self.reading.includes.extend(sources.includes)
        if sources.problem:
            self.reading.problems.append(sources.problem)
            self.reading = self.reading._replace(is_broken=True)
        path = unit.target or unit.object
        for name in function_names(self._object(path), sources.marked_names):
            if (code := self._summary(path, name)) and (entry := self._entry(name, code, sources, name in built)):
                self.reading.entries.append(entry)

    def _entry(self, name: str, code: Summary, sources: Sources, is_built: bool) -> Entry | None:
        unit, defined = self.unit, sources.definitions.get(name)
        path, place = unit.target or unit.object, defined.place if defined else None
        if stub := sources.stub(name):
            return Entry(name, unit, "unmatched", path, code, stub.place, stub.draft)
        if unit.target and not (is_built and self._is_same(name)):
            return Entry(name, unit, "unmatched", path, code, place, source_text(self.root, place) if place else "")
        original = None if unit.target else self._expected(name)
        if original and original.digest != code.digest:
            return Entry(
                name, unit, "unmatched", self.expected, original, place, source_text(self.root, place) if place else ""
            )
        if not unit.target and not original and sources.is_built_from_draft(name):
            self.reading.problems.append(
                f"{name} is built from its draft, so its original code is in no object. Build without NON_MATCHING."
            )
            return None
        return Entry(name, unit, "matched", path, code, place, is_plain=bool(defined and not defined.has_assembly))

    def _is_same(self, name: str) -> bool:
        with suppress(ObjectError):
            ours, theirs = (read_function(self._object(path), name) for path in (self.unit.target, self.unit.object))
            return compare(ours, theirs, ProjectSymbols(), is_projects=lambda _: True).matched
        return False

    def _expected(self, name: str) -> Summary | None:
        """Projects keep a copy of a good build, to diff work in progress against."""
        with suppress(ObjectError):
            return summarise(read_function(self._object(self.expected), name)) if self.expected else None
        return None


def read_unit(root: Path, unit: Unit, expected: str, is_to_decompile: bool, scratch: Path) -> Reading:
    """A unit that cannot be read has a problem, and no entries."""
    reader = _Reader(root, unit, expected)
    try:
        if files.is_c(unit.source) and (root / unit.source).is_file():
            reader.read_c(scratch)
        else:
            reader.read_assembly("unmatched" if is_to_decompile or unit.target else "assembly")
    except ParseError as error:
        return Reading([], reader.reading.inputs, [], [f"{unit.source}: {error}"], is_broken=True)
    except SuikoError as error:
        return Reading([], reader.reading.inputs, [], [str(error).replace(f"{root}/", "")], is_broken=True)
    return reader.reading._replace(problems=[text.replace(f"{root}/", "") for text in reader.reading.problems])
