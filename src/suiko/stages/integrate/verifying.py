"""Decides by the objects whether a change may be kept."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from suiko.c.tokens import IDENTIFIER
from suiko.errors import ObjectError, ScriptError
from suiko.judge import cheats
from suiko.judge.excerpt import excerpt
from suiko.judge.places import Places
from suiko.judge.verdict import compare
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row, read_function
from suiko.machine.loading import load_object, read_object
from suiko.machine.objects import SECTION, UNDEFINED, ObjectFile, Symbol
from suiko.machine.references import named
from suiko.project import files
from suiko.project.entries import Entry, function_names, load_for
from suiko.project.index import Index
from suiko.project.linking import link_order
from suiko.project.recipes import Unit
from suiko.project.sources import Sources, source_text
from suiko.runs.setup import Setup
from suiko.stages.integrate.link_order import Address, Difference, Image, commons, differences

Objects = dict[Unit, ObjectFile]
# Enough to tell one of GCC's `bx rN` stubs from another.
_STUB_BYTES = 2


class Examined(NamedTuple):
    fault: str
    objects: Objects


def keeps_bytes(entry: Entry) -> bool:
    """False where the build's own object does not have the function's original code yet, and so has to change."""
    return entry.target == entry.unit.object


def _is_named(symbol: Symbol) -> bool:
    """Both sides are whole files of the project, so what has a name is known by it."""
    return symbol.kind != SECTION


def _unnamed_code(function: Function, row: Row) -> bytes | None:
    """What a row leads to, if that is code in no function: modern GCC puts a `bx r3` at the section's end."""
    if row.reference is None:
        return None
    symbol, offset = named(function.file, row.reference.symbol, row.reference.addend)
    if symbol.kind != SECTION or not function.file.sections[symbol.section].is_code:
        return None
    return function.file.sections[symbol.section].data[offset : offset + _STUB_BYTES]


class Verifier:
    def __init__(self, index: Index, setup: Setup) -> None:
        self._index, self._setup, self._root = index, setup, index.root
        self._objects: Objects = {}
        self.project = ProjectSymbols(index.root)
        self._link_order = {unit: number for number, unit in enumerate(link_order(index))}
        self._entries: dict[Unit, list[Entry]] = {}
        for entry in index.entries:
            self._entries.setdefault(entry.unit, []).append(entry)

    def built(self, unit: Unit) -> ObjectFile:
        return read_object(self._setup.rebuilt(unit), unit.object)

    def before(self, unit: Unit) -> ObjectFile:
        """As last accepted. The first call for a unit must come before its file is changed."""
        if unit not in self._objects:
            self._objects[unit] = self.built(unit)
        return self._objects[unit]

    def _old(self, unit: Unit) -> ObjectFile:
        """The build's own object stands in for a unit that was not expected to change."""
        if unit not in self._objects:
            self._objects[unit] = load_object(self._root / unit.object)
        return self._objects[unit]

    def target(self, entry: Entry) -> Function:
        """From the files as they are now, and not from an object that may be older."""
        is_rebuilt = keeps_bytes(entry) and entry.unit.recipe.compile
        return read_function(
            self.before(entry.unit) if is_rebuilt else load_for(self._root, entry.unit, entry.target), entry.name
        )

    def units_with(self, paths: Collection[str]) -> list[Unit]:
        """Those whose functions are in the files."""
        return [
            unit
            for unit in self._index.layout.units
            if unit.source in paths or any(entry.file in paths for entry in self._entries.get(unit, ()))
        ]

    def _functions(self, unit: Unit, file: ObjectFile) -> list[str]:
        """In their order within each section; the linker orders the sections."""
        names = function_names(file, {entry.name for entry in self._entries.get(unit, ())})
        return sorted(names, key=lambda name: file.sections[file.by_name[name].section].name)

    def _is_unchanged(self, old: Function, new: Function) -> bool:
        places = Places(old, new, self.project, _is_named)

        def is_same(before: Row, after: Row) -> bool:
            if stub := _unnamed_code(old, before):
                is_same_stub = before.bits == after.bits and stub == _unnamed_code(new, after)
                return is_same_stub or places.same_row(before, after)
            return before.label == after.label and places.same_row(before, after)

        return places.same_code() or (len(old.rows) == len(new.rows) and all(map(is_same, old.rows, new.rows)))

    def mismatches(self, targets: Mapping[str, Function], homes: Mapping[str, Unit], after: Objects) -> dict[str, str]:
        """By function, how each differs from its target."""
        found = {}
        for name, target in targets.items():
            function = read_function(after[homes[name]], name)
            verdict = compare(target, function, self.project, is_projects=_is_named)
            if not verdict.matched and not self._is_unchanged(target, function):
                found[name] = f"It matches alone, but not in {homes[name].source}. {excerpt(verdict)}"
        return found

    def _faults(self, entry: Entry, target: Function, after: Objects) -> Iterator[str]:
        defining = [unit for unit, file in after.items() if entry.name in self._functions(unit, file)]
        # Another file may have a static function of the same name.
        homes = [unit for unit in defining if unit == entry.unit or entry.name not in self._old(unit).by_name]
        if len(homes) != 1 or not self._is_in_c(entry.name, homes[0]):
            yield "After the change it is not there once, in C."
            return
        yield from self.mismatches({entry.name: target}, {entry.name: homes[0]}, after).values()
        for unit, new in after.items():
            has_moved = homes[0] != entry.unit and unit in (homes[0], entry.unit)
            yield from self._faults_of_others(entry, unit, new, has_moved)

    def _faults_of_others(self, entry: Entry, unit: Unit, new: ObjectFile, has_moved: bool) -> Iterator[str]:
        """`has_moved` is whether the function has left the unit, or come into it."""
        old = self._old(unit)
        old_names, new_names = (self._functions(unit, file) for file in (old, new))
        if has_moved:
            old_names, new_names = ([n for n in names if n != entry.name] for names in (old_names, new_names))
        if old_names != new_names and not unit.target:
            yield f"It changes which functions {unit.source} has, or their order."
        for name in old_names:
            is_other = name != entry.name or unit != entry.unit
            if is_other and not self._is_unchanged(read_function(old, name), read_function(new, name)):
                yield f"It changes the code of {name}."

    def _is_in_c(self, name: str, unit: Unit) -> bool:
        found = (
            Sources(self._root, unit.source, unit.recipe, ()).definitions.get(name) if files.is_c(unit.source) else None
        )
        if found is None or found.is_stub:
            return False
        return not found.has_assembly or all(
            f.what in self._setup.allowed for f in cheats.findings(source_text(self._root, found.place))
        )

    def examine(self, entry: Entry, target: Function, units: list[Unit]) -> Examined:
        """Compiles the files as they are now. The function must match, and every other must be as it was."""
        try:
            after = {unit: self.built(unit) for unit in units}
            return Examined(next(self._faults(entry, target, after), ""), after)
        except (ScriptError, ObjectError) as error:
            return Examined(str(error).replace(" as it stands. Correct it, and build again.", " with it:"), {})

    def _image(self, objects: Objects) -> Image:
        units = sorted(objects, key=lambda unit: self._link_order.get(unit, 0))
        functions = [
            read_function(objects[unit], name) for unit in units for name in self._functions(unit, objects[unit])
        ]
        return Image({unit.object: objects[unit] for unit in units}, functions)

    def _needs(self, unit: Unit, names: set[str]) -> set[str]:
        """Which of the names it takes from other files."""
        if unit in self._objects or (self._root / unit.object).is_file():
            return names & {symbol.name for symbol in self._old(unit).symbols if symbol.section == UNDEFINED}
        # Data cannot be built without the ROM, but its text still names what it points at.
        is_written = files.is_assembly(unit.source) and (self._root / unit.source).is_file()
        return names.intersection(IDENTIFIER.findall(files.read_text(self._root, unit.source) if is_written else ""))

    def _moved_commons(self, old: Image, new: Image) -> set[tuple[str, int]]:
        """A header may define a variable in every file that includes it. The first object to have it places it."""
        changed = commons(old.objects.values()) ^ commons(new.objects.values())
        for unit in self._link_order:
            if not changed or unit.object in old.objects:
                break
            if unit in self._objects or (self._root / unit.object).is_file():
                changed -= commons([self._old(unit)])
        return changed

    def _difference(self, old: Image, new: Image) -> Difference:
        """The first. It says nothing if there is none."""
        if found := next(differences(old, new), None):
            return found
        if moved := self._moved_commons(old, new):
            return Difference(f"the definition of {min(moved)[0]}")
        # Assembly can export a label from the midst of a function, which C cannot.
        lost = {name for name in old.names.keys() - new.names.keys() if name.isidentifier()}
        for unit in dict.fromkeys([*self._index.layout.units, *self._objects]) if lost else ():
            if needed := self._needs(unit, lost):
                name, address = min(needed), old.names[min(needed)]
                what = f"the definition of {name}, which {unit.source} uses"
                return Difference(what, Address(address.base, address.offset - 1))
        return Difference("")

    def layout_fault(self, entry: Entry, after: Objects) -> str:
        """For when no linked program can say whether the bytes are the same."""
        if entry.unit.target:
            # The file is still being filled in, and the project links its target in its place.
            return ""
        old, new = self._image({unit: self._old(unit) for unit in after}), self._image(after)
        if keeps_bytes(entry):
            change = self._difference(old, new).what
        else:
            expected = Image({entry.unit.object: load_for(self._root, entry.unit, entry.target)}, ())
            change = "" if new.data() in (old.data(), expected.data()) else "the data"
        return change and f"In {entry.unit.source} it changes {change}, so the program would not be the same."

    def split_fault(self, unit: Unit, after: Objects, matched: Collection[str]) -> tuple[str, str]:
        """The same, for objects that take one's place in their order, and the function that is the likely cause.

        `matched` are known to match their targets.
        """

        def image(objects: Objects) -> Image:
            functions = [
                read_function(file, name) for file in objects.values() for name in matched if name in file.by_name
            ]
            return Image({part.object: file for part, file in objects.items()}, functions)

        old, new = image({unit: self._old(unit)}), image(after)
        change, at = self._difference(old, new)
        fault = change and f"Split off {unit.source}, it changes {change}, so the program would not be the same."
        return fault, old.name_before(at) if at else ""

    def keep(self, objects: Objects) -> None:
        self._objects |= objects

    def kept(self) -> Objects:
        return dict(self._objects)

    def forget_all_but(self, objects: Objects) -> None:
        self._objects = dict(objects)
