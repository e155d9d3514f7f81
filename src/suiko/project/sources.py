"""Finds the C, or the stub, of each function of one object."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from suiko.c.translation import CppTranslation, Definition, Place, Translation
from suiko.errors import ConfigError, ScriptError
from suiko.machine.mangling import demangled
from suiko.project import assembly, files, markers
from suiko.project.preprocessing.running import preprocess
from suiko.project.recipes import Recipe


class Stub(NamedTuple):
    place: Place
    draft: str


def preprocessed(
    root: Path, recipe: Recipe, source: str, with_headers: bool = True, scratch: Path | None = None
) -> Translation:
    output = preprocess(root, recipe, from_folder(root, recipe, source), with_headers, scratch)
    return (CppTranslation if files.is_cpp(source) else Translation)(
        output, source, lambda path: files.relative(root, os.path.join(recipe.folder, path)), with_headers
    )


def from_folder(root: Path, recipe: Recipe, source: str) -> str:
    """As the build spells it, because `__FILE__` shows that."""
    return source if os.path.isabs(source) else os.path.relpath(root / source, root / recipe.folder)


def _by_symbol(translation: Translation, symbols: Collection[str]) -> dict[str, Definition]:
    """Overloads cannot be told apart, and are left out."""
    found = list(translation.definitions())
    by_name = {definition.name: definition for definition in found}
    if not isinstance(translation, CppTranslation):
        return by_name
    counts = Counter(definition.name for definition in found)
    names = ((symbol, demangled(symbol) or symbol) for symbol in symbols)
    return {symbol: by_name[name] for symbol, name in names if counts[name] == 1}


class Sources:
    """One C file, and those that it includes."""

    def __init__(
        self, root: Path, source: str, recipe: Recipe, functions: Collection[str], scratch: Path | None = None
    ) -> None:
        self._recipe, self._included_assembly = recipe, list[str]()
        self._root, text = root, files.read_text(root, source)
        self._texts = {source: text}
        self.includes = markers.included_names(text)
        self.problem = ""
        self._markers = [(source, marker) for marker in markers.markers(text)]
        # Only the preprocessor knows which branch is built, and what a macro names.
        is_conditional = markers.is_conditional(text)
        self.definitions = {} if is_conditional else self._read_plainly(source, functions)
        if is_conditional or self._markers or self.definitions.keys() != set(functions):
            try:
                translation = preprocessed(root, recipe, source, with_headers=False, scratch=scratch)
            except ScriptError as error:
                self.problem = str(error)
            else:
                self.definitions = _by_symbol(translation, functions)
                self._included_assembly = assembly.included_by_c(translation.text)
                for path in translation.files:
                    if (root / path).is_file() and path not in self._texts:
                        self._texts[path] = files.read_text(root, path)
                        self._markers += ((path, marker) for marker in markers.markers(self._texts[path]))
        self._alternatives = {path: list(markers.alternatives(text)) for path, text in self._texts.items()}
        self._labelled = {name: (path, marker) for path, marker in self._markers for name in self._labels(marker)}

    @property
    def files(self) -> list[str]:
        """The C, and the assembly that goes into the same object."""
        stubs = [marker.assembly for _, marker in self._markers if marker.assembly]
        return [
            *self._texts,
            *stubs,
            *assembly.with_includes(self._root, self._recipe, stubs + self._included_assembly),
        ]

    @property
    def marked_names(self) -> Collection[str]:
        return self._labelled.keys()

    def _read_plainly(self, source: str, functions: Collection[str]) -> dict[str, Definition]:
        text = markers.without_directives(self._texts[source])
        return _by_symbol((CppTranslation if files.is_cpp(source) else Translation)(text, source), functions)

    def _labels(self, marker: markers.Marker) -> Iterator[str]:
        yield from marker.names
        try:
            yield from markers.function_starts(files.read_text(self._root, marker.assembly)) if marker.assembly else ()
        except ConfigError:
            return

    def stub(self, name: str) -> Stub | None:
        """None for a function that is in C, and for one that the source does not mention."""
        defined = self.definitions.get(name)
        if defined and not defined.is_stub and not self.problem:
            return None
        found = self._labelled.get(name)
        if defined and defined.is_stub:
            at = defined.place
            around = (
                pair for pair in self._markers if pair[0] == at.file and pair[1].first <= at.first <= pair[1].last
            )
            found = next(around, (at.file, markers.Marker((), "", at.first, at.last)))
        if found is None:
            return None
        place = Place(found[0], found[1].first, found[1].last)
        return Stub(place, found[1].draft or self._draft(name, place))

    def _draft(self, name: str, place: Place) -> str:
        for alternative in self._alternatives.get(place.file, ()):
            if alternative.first < place.first < alternative.last:
                # A draft that a macro names is known by standing alone.
                only = [*alternative.drafts.values()] if len(alternative.drafts) == 1 else []
                return alternative.drafts.get(name) or next(
                    (draft for draft in only if name.rpartition("__")[2] in draft), ""
                )
        return ""

    def is_built_from_draft(self, name: str) -> bool:
        """Whether the build's flags put the draft in its stub's place."""
        defined = self.definitions.get(name)
        return bool(defined and not defined.is_stub and name in self._labelled and self._has_draft_at(defined.place))

    def _has_draft_at(self, place: Place) -> bool:
        ranges = [(marker.first, marker.last) for path, marker in self._markers if path == place.file]
        ranges += [(found.first, found.last) for found in self._alternatives.get(place.file, ()) if found.drafts]
        return any(first <= place.first <= last for first, last in ranges)


def source_text(root: Path, place: Place) -> str:
    """A function's own lines. One whose head is chosen by `#if` brings the whole choice."""
    lines = files.read_text(root, place.file).split("\n")
    first, last = place.first - 1, place.last

    def depth(line: str) -> int:
        word = line.lstrip().removeprefix("#").lstrip() if line.lstrip().startswith("#") else ""
        return word.startswith("if") - word.startswith("endif")

    level = lowest = 0
    for line in lines[first:last]:
        level += depth(line)
        lowest = min(lowest, level)
    while lowest < 0 < first:
        first -= 1
        lowest, level = lowest + depth(lines[first]), level + depth(lines[first])
    while level > 0 and last < len(lines):
        level, last = level + depth(lines[last]), last + 1
    return "\n".join(lines[first:last]).strip() + "\n"
