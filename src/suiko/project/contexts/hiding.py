"""For a benchmark: the C file that is treated as if it were still in assembly."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from suiko.c.hiding import Hidden, Remainder, without_file
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.translation import Translation
from suiko.errors import ConfigError
from suiko.project import files
from suiko.project.index import Index


class HiddenFile(NamedTuple):
    path: str
    functions: frozenset[str]
    # All the project's C files, this one among them.
    sources: tuple[str, ...]


def hidden_files(index: Index) -> dict[str, HiddenFile]:
    """By path, for each file that has a function in C."""
    functions: dict[str, set[str]] = {}
    for entry in index.entries:
        if entry.status == "matched":
            functions.setdefault(entry.file, set()).add(entry.name)
    sources = tuple(sorted({*functions, *(unit.source for unit in index.layout.units if files.is_c(unit.source))}))
    return {path: HiddenFile(path, frozenset(names), sources) for path, names in functions.items()}


def _words_in(root: Path, path: str) -> set[str]:
    with suppress(ConfigError):
        return set(IDENTIFIER.findall(strip_comments(files.read_text(root, path))))
    return set()


@lru_cache(maxsize=1)
def _files_with_each_word(root: Path, sources: tuple[str, ...], _run: object) -> Counter[str]:
    return Counter(word for path in sources for word in _words_in(root, path))


@lru_cache(maxsize=2)
def remainder(root: Path, whole: Translation, file: HiddenFile, run: object) -> Remainder:
    counts, words = _files_with_each_word(root, file.sources, run), _words_in(root, file.path)
    elsewhere = counts.keys() - {word for word in words if counts[word] == 1}
    return without_file(whole, Hidden(file.path, file.functions, words, elsewhere))
