"""The project's headers, and which of them a new C file needs."""

import os
import re
from contextlib import suppress
from functools import cache
from itertools import chain
from statistics import fmean

from suiko import process
from suiko.c.context import Context, struct_named
from suiko.c.preprocessor import Expanded
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.translation import Place, Translation
from suiko.c.types import Struct
from suiko.errors import ScriptError
from suiko.project.contexts.homes import home_among_headers
from suiko.project.index import Index
from suiko.project.sources import preprocessed
from suiko.runs.setup import Setup
from suiko.stages.integrate.fitting import include_line

_PASTED_BEFORE, _PASTED_AFTER = re.compile(r"(\w+)\s*##"), re.compile(r"##\s*(\w+)")
_NUMBER = re.compile(r"\b\d\w*")


def _usual_positions(index: Index) -> dict[str, float]:
    """By how it is spelled: how far down its file's includes a header stands on average, from 0 to 1."""
    positions: dict[str, list[float]] = {}
    for names in index.includes.values():
        for position, name in enumerate(names):
            positions.setdefault(f'#include "{name}"\n', []).append(position / len(names))
    return {line: fmean(found) for line, found in positions.items()}


class Headers:
    """All that compile together. A function with no C file was matched under these."""

    def __init__(self, setup: Setup, index: Index) -> None:
        home = home_among_headers(index)
        assert home.headers
        self._setup, self._recipe = setup, home.unit.recipe
        self._positions = _usual_positions(index)
        self._translation = setup.translation(home)
        self._order = self._translation.files
        # The most included one, which the others often take for granted.
        self._base = [path for path in home.headers.paths[:1] if path in self._order]
        # Where a new header goes.
        self.folder = next(map(os.path.dirname, self._base), "")
        self.expanded = self._translation.context("", None, False)._replace(
            include_folders=self._recipe.include_folders
        )
        self.context = Context(self.expanded.text, setup.toolchain.model)
        self._brought_by = cache(self._preprocess)
        self._taken_for_granted = cache(self._types_it_lacks)
        self._ordered = cache(self._in_usual_order)
        self._middles, self._starting_with = cache(self._words_between), cache(self._names_starting_with)

    def words(self, text: str) -> set[str]:
        """With those of the macros that it uses."""
        macros, code = self.expanded.macros, strip_comments(text)
        found = set(IDENTIFIER.findall(code))
        expanded: set[str] = set()
        while pending := (found & macros.keys()) - expanded:
            expanded |= pending
            found.update(word for name in pending for word in IDENTIFIER.findall(macros[name]))
            definitions = " ".join(macros[name] for name in expanded)
            found |= self._pasted(definitions, found.union(_NUMBER.findall(f"{code} {definitions}")))
        return found

    def _pasted(self, definitions: str, words: set[str]) -> set[str]:
        """The names that `##` may make of the words: `DMA##3##_SOURCE`."""
        starts, ends = ({"", *pasted.findall(definitions)} for pasted in (_PASTED_BEFORE, _PASTED_AFTER))
        pairs = ((start, end) for start in starts for end in ends if start or end)
        return {start + word + end for start, end in pairs for word in self._middles(start, end) & words}

    def _words_between(self, start: str, end: str) -> set[str]:
        """Of the names in the headers that start and end so."""
        return {name[len(start) : len(name) - len(end)] for name in self._starting_with(start) if name.endswith(end)}

    def _names_starting_with(self, start: str) -> list[str]:
        names = chain(self.expanded.macros, *(span.names for span in self.context.spans))
        return [name for name in names if name.startswith(start)]

    def cut(self, text: str) -> Expanded:
        """As much of them as the text needs, which compiles far sooner than all."""
        words = self.words(text)
        macros = {name: line for name, line in self.expanded.macros.items() if name in words}
        return self.expanded._replace(text=self.context.cut(words), macros=macros)

    def place_of_struct(self, struct: Struct) -> Place | None:
        names = {struct.tag, struct.alias}
        spans = (span for span in self._translation.spans if "{" in span.text and not span.is_function)
        found = next((span for span in spans if not names.isdisjoint(span.names)), None)
        return self._translation.place_of(found) if found else None

    def _including(self, *headers: str) -> Translation:
        root, path = self._setup.config.root, self._setup.scratch / "includes.c"
        path.write_bytes(process.encode("".join(f'#include "{root / header}"\n' for header in headers)))
        return preprocessed(root, self._recipe, str(path))

    def _preprocess(self, *headers: str) -> set[str]:
        """The names that the headers declare or define, with all that they include."""
        found = self._including(*headers)
        return set(found.context("", None, False).macros).union(*(span.names for span in found.spans))

    def _fewest(self, names: set[str]) -> list[str]:
        lacking, chosen = names - self._brought_by(*self._base), list[str]()
        # From the last, since what a header includes comes before its own declarations.
        while needed := [path for path in self._translation.files_declaring(lacking) if path not in chosen]:
            chosen.append(needed[-1])
            lacking -= self._brought_by(*self._base, needed[-1])
        # One that was chosen later may bring all that an earlier one was chosen for.
        for path in list(chosen):
            others = (self._brought_by(*self._base, other) for other in chosen if other != path)
            if names & self._brought_by(*self._base, path) <= self._brought_by(*self._base).union(*others):
                chosen.remove(path)
        return sorted(chosen, key=self._order.index)

    def _types_it_lacks(self, header: str) -> set[str]:
        """Those that it names but leaves to another header, if it does not compile without them."""
        text = self._including(*self._base, header).context("", None, False).text
        if self._setup.compiles(text):
            return set()
        unknown = set(IDENTIFIER.findall(text)) - self._brought_by(*self._base, header)
        return {name for name in unknown if struct_named(name, self.context) or self._is_typedef(name)}

    def _is_typedef(self, name: str) -> bool:
        entity = self.context.lookup(name)
        return entity is not None and entity.kind == "typedef"

    def _with_what_they_need(self, names: set[str]) -> list[str]:
        paths = self._fewest(names)
        while more := set[str]().union(*map(self._taken_for_granted, paths)) - names:
            names = names | more
            paths = self._fewest(names)
        return paths

    def _line(self, path: str) -> str:
        return include_line(path, self._recipe.include_folders)

    def _in_usual_order(self, *paths: str) -> list[str]:
        """As the project's files have them, if they compile so. They are given in an order that is known to."""
        usual = sorted(paths, key=lambda path: self._positions.get(self._line(path), 1.0))
        with suppress(ScriptError):
            if usual == list(paths) or self._setup.compiles(
                self._including(*self._base, *usual).context("", None, False).text
            ):
                return usual
        return list(paths)

    def include_lines(self, text: str) -> str:
        words = self.words(text)
        # A member's type has to be complete, though the text does not name it.
        types = (span for span in self.context.reached(words) if "{" in span.text and not span.is_function)
        names = words.union(*(span.names for span in types))
        return "".join(map(self._line, [*self._base, *self._ordered(*self._with_what_they_need(names))]))
