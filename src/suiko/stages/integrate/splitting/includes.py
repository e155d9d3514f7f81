"""The project's headers, and which of them a new C file needs."""

from functools import cache

from suiko import process
from suiko.c.context import Context
from suiko.c.preprocessor import Expanded
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.project.homes import Home, shared_headers
from suiko.project.index import Index
from suiko.project.sources import preprocessed
from suiko.runs.setup import Setup
from suiko.stages.integrate.fitting import include_line


def home_among_headers(index: Index) -> Home:
    return Home(index.nowhere, None, shared_headers(index, index.nowhere.recipe))


class Headers:
    """All that compile together. A function with no C file was matched under these."""

    def __init__(self, setup: Setup, home: Home) -> None:
        assert home.headers
        self._setup, self._recipe = setup, home.unit.recipe
        self._translation = setup.translation(home)
        self._order = self._translation.files
        # The most included one, which the others often take for granted.
        self._base = [path for path in home.headers.paths[:1] if path in self._order]
        self.expanded = self._translation.context("", None, False)._replace(
            include_folders=self._recipe.include_folders
        )
        self.context = Context(self.expanded.text, setup.toolchain.model)
        self._brought_by = cache(self._preprocess)

    def words(self, text: str) -> set[str]:
        """With those of the macros that it uses."""
        macros = self.expanded.macros
        found = set(IDENTIFIER.findall(strip_comments(text)))
        pending = list(found & macros.keys())
        while pending:
            more = set(IDENTIFIER.findall(macros[pending.pop()])) - found
            found |= more
            pending += more & macros.keys()
        return found

    def cut(self, text: str) -> Expanded:
        """As much of them as the text needs, which compiles far sooner than all."""
        words = self.words(text)
        macros = {name: line for name, line in self.expanded.macros.items() if name in words}
        return self.expanded._replace(text=self.context.cut(words), macros=macros)

    def _preprocess(self, *headers: str) -> set[str]:
        """The names that the headers declare or define, with all that they include."""
        root, path = self._setup.config.root, self._setup.scratch / "includes.c"
        path.write_bytes(process.encode("".join(f'#include "{root / header}"\n' for header in headers)))
        found = preprocessed(root, self._recipe, str(path))
        return set(found.context("", None, False).macros).union(*(span.names for span in found.spans))

    def _fewest(self, names: set[str]) -> list[str]:
        lacking, chosen = names - self._brought_by(*self._base), list[str]()
        # From the last, since what a header includes comes before its own declarations.
        while needed := [path for path in self._translation.files_declaring(lacking) if path not in chosen]:
            chosen.append(needed[-1])
            lacking -= self._brought_by(*self._base, needed[-1])
        return sorted(chosen, key=self._order.index)

    def include_lines(self, text: str) -> str:
        words = self.words(text)
        # A member's type has to be complete, though the text does not name it.
        types = (span for span in self.context.reached(words) if "{" in span.text and not span.is_function)
        names = words.union(*(span.names for span in types))
        groups, folders = (self._base, self._fewest(names)), self._recipe.include_folders
        return "\n".join("".join(include_line(path, folders) for path in group) for group in groups if group)
