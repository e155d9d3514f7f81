"""Decides whether a change may be kept: by the objects, and by the project's own check."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from suiko import process, workers
from suiko.errors import ObjectError, ScriptError
from suiko.judge import cheats
from suiko.judge.excerpt import excerpt
from suiko.judge.places import Places
from suiko.judge.verdict import compare
from suiko.machine.data import Datum, ProjectSymbols
from suiko.machine.function import Function, read_function
from suiko.machine.loading import load_object, read_object
from suiko.machine.objects import SECTION, ObjectFile, Symbol
from suiko.project import files
from suiko.project.entries import Entry, function_names
from suiko.project.index import Index
from suiko.project.recipes import Unit
from suiko.project.sources import Sources, source_text
from suiko.project.steps import MAKEFILES
from suiko.runs.setup import Setup

_DATA_SECTIONS = (".data", ".rodata", ".rdata", ".sdata", ".bss", ".sbss", "ewram", "iwram")


def check_script(index: Index, original: Path) -> str:
    """Empty if the project has none that can run in another folder."""
    if script := index.config.plugins.integrator.verify_build_script.strip():
        return script
    build, root = index.layout.build, index.root
    described = "".join(files.read_text(root, path) for path in index.layout.scripts if (root / path).is_file())
    if not build or build.endswith(".json") or str(original) in described:
        return ""
    has_compare = any((root / name).is_file() for name in MAKEFILES) and re.search(r"^compare\s*:", described, re.M)
    return f"{build} -j{workers.cores()}" + " compare" * bool(has_compare and "make" in shlex.split(build)[0])


def run_check(script: str, root: Path, timeout: float) -> str:
    """Gives why it failed."""
    filled, variables = process.fill_script(script, {"worktreePath": str(root)})
    variables["MAKEFLAGS"] = ""
    done = process.run(
        ["bash", "-ec", filled], what="The project's check", timeout=timeout, folder=root, variables=variables
    )
    said = [*done.output.strip().splitlines()[-2:], *done.errors.strip().splitlines()[-4:]]
    return "\n".join([f"`{script.splitlines()[0]}` failed:", *(line[:300] for line in said)]) if done.status else ""


def _data(file: ObjectFile) -> dict[str, tuple[bytes, int]]:
    found = {}
    for number, section in enumerate(file.sections):
        if section.name.startswith(_DATA_SECTIONS) and section.size:
            content = (Datum(file, number, 0, 0, section.size, None).read(0, section.size) or b"").rstrip(b"\0")
            found[section.name] = content, -(-section.size // 16)
    return found


class Verifier:
    def __init__(self, index: Index, setup: Setup) -> None:
        self._index, self._setup, self._root = index, setup, index.root
        self._objects: dict[Unit, ObjectFile] = {}
        self._project = ProjectSymbols(index.root)

    def _built(self, unit: Unit) -> ObjectFile:
        return read_object(self._setup.rebuilt(unit), unit.object)

    def before(self, unit: Unit) -> ObjectFile:
        """Of the last commit. The first call for a unit must come before its file is changed."""
        if unit not in self._objects:
            self._objects[unit] = self._built(unit)
        return self._objects[unit]

    def _functions(self, unit: Unit, file: ObjectFile) -> list[str]:
        """In their order within each section; the linker orders the sections."""
        names = function_names(file, {entry.name for entry in self._index.entries if entry.unit is unit})
        return sorted(names, key=lambda name: file.sections[file.by_name[name].section].name)

    def _faults(self, entry: Entry, target: Function, after: dict[Unit, ObjectFile], is_checked: bool) -> Iterator[str]:
        homes = [unit for unit, file in after.items() if entry.name in self._functions(unit, file)]
        if len(homes) != 1 or not self._is_in_c(entry.name, homes[0]):
            yield "After the change it is not there once, in C."
            return
        verdict = compare(target, read_function(after[homes[0]], entry.name), self._project, is_projects=_is_named)
        if not verdict.matched:
            yield f"It matches alone, but not in {homes[0].source}. {excerpt(verdict)}"
        for unit, new in after.items():
            old = self._objects.get(unit) or load_object(self._root / unit.object)
            names = [
                [name for name in self._functions(unit, file) if name != entry.name or len(after) == 1]
                for file in (old, new)
            ]
            if names[0] != names[1] and not unit.target:
                yield f"It changes which functions {unit.source} has, or their order."
            for name in (name for name in names[0] if name != entry.name):
                if not Places(read_function(old, name), read_function(new, name), self._project, _is_named).same_code():
                    yield f"It changes the code of {name}."
            if not is_checked and not unit.target and _data(old) != _data(new):
                yield f"It changes the data of {unit.source}, and there is no check to say that this is right."

    def _is_in_c(self, name: str, unit: Unit) -> bool:
        found = (
            Sources(self._root, unit.source, unit.recipe, ()).definitions.get(name) if files.is_c(unit.source) else None
        )
        if found is None or found.is_stub:
            return False
        return not found.has_assembly or all(
            f.what in self._setup.allowed for f in cheats.findings(source_text(self._root, found.place))
        )

    def fault(
        self, entry: Entry, target: Function, units: list[Unit], is_checked: bool
    ) -> tuple[str, dict[Unit, ObjectFile]]:
        """The first thing that is wrong with the files as they are now, and their objects."""
        try:
            after = {unit: self._built(unit) for unit in units}
            return next(self._faults(entry, target, after, is_checked), ""), after
        except (ScriptError, ObjectError) as error:
            return str(error).replace(" as it stands. Correct it, and build again.", " with it:"), {}

    def keep(self, objects: dict[Unit, ObjectFile]) -> None:
        self._objects |= objects


def _is_named(symbol: Symbol) -> bool:
    """Both sides are whole files of the project, so what has a name is known by it."""
    return symbol.kind != SECTION
