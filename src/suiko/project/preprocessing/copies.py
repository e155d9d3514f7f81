"""Marked copies of a source, and of every header that it could include."""

import itertools
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from suiko import process
from suiko.errors import ConfigError
from suiko.project import files
from suiko.project.preprocessing import marks
from suiko.project.preprocessing.commands import Marking
from suiko.project.preprocessing.marks import Marked

_PRECOMPILED, _PRECOMPILED_FROM = ".mch", (".pch", ".pch++", ".h")
_KEPT_COPIES = 2048
_QUESTIONS, _OPENING = 0, 1
# A copy names the copies that it includes, so a file keeps its number for as long as copies are kept.
_numbers: dict[str, int] = defaultdict(itertools.count(_OPENING + 1).__next__)


class Search(NamedTuple):
    """Where headers are looked for. Paths are as the command spells them, from the folder in which it runs."""

    folder: str
    include_folders: tuple[str, ...]
    is_codewarrior: bool

    def _in_any_case(self, path: str) -> str | None:
        """Compilers for Windows do not mind the case."""
        if os.path.isfile(os.path.join(self.folder, path)):
            return path
        found = "/" if os.path.isabs(path) else ""
        for part in Path(path).parts[len(found) :]:
            if not os.path.lexists(os.path.join(self.folder, found, part)):
                try:
                    names = os.listdir(os.path.join(self.folder, found))
                except OSError:
                    return None
                part = next((name for name in names if name.lower() == part.lower()), part)
            found = os.path.join(found, part)
        return found if os.path.isfile(os.path.join(self.folder, found)) else None

    def find(self, name: str, beside: str | None) -> str | None:
        """For a precompiled header, the text that it is made from."""
        name = name.replace("\\", "/")
        is_precompiled = name.lower().endswith(_PRECOMPILED)
        names = [name[: -len(_PRECOMPILED)] + suffix for suffix in _PRECOMPILED_FROM] if is_precompiled else [name]
        folders = self.include_folders if beside is None else (beside, *self.include_folders)
        paths = [os.path.join(folder, one).removeprefix("./") for one in names for folder in folders]
        exact = (path for path in paths if os.path.isfile(os.path.join(self.folder, path)))
        return next(exact, None) or next(filter(None, map(self._in_any_case, paths)), None)


class _Copy(NamedTuple):
    marked: Marked
    # Their paths, by their numbers.
    includes: dict[int, str]
    # Whether it includes a precompiled header whose text was not found.
    lacks_text: bool


def _number(search: Search, path: str) -> int:
    """However its path is spelled, or `#pragma once` would fail."""
    return _numbers[_real_path(search.folder, path)]


@lru_cache(maxsize=4 * _KEPT_COPIES)
def _real_path(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, path))


def _copy(search: Search, marked: Marked, text: str, with_code: bool, computed: Mapping[int, str]) -> _Copy:
    includes, missing = dict[int, str](), list[str]()

    def copy_of(line: int, spelled: str) -> str | None:
        header = marks.header_name(computed.get(line, spelled))
        if header is None:
            return None
        name, is_quoted = header
        if path := search.find(name, os.path.dirname(marked.path) if is_quoted else None):
            number = _number(search, path)
            includes[number] = path
            return f"{number}.h"
        missing.append(name)
        # What a macro named is not asked for twice.
        return name if line in computed else None

    shown = os.path.basename(marked.path) if search.is_codewarrior else marked.path
    marks.mark(marked, text, shown, copy_of, with_code)
    return _Copy(marked, includes, any(name.lower().endswith(_PRECOMPILED) for name in missing))


@lru_cache(maxsize=_KEPT_COPIES)
def _copy_of_file(
    search: Search, path: str, with_code: bool, computed: tuple[tuple[int, str], ...], _stamp: tuple[int, ...]
) -> _Copy:
    try:
        text = files.read_text(Path(search.folder), path)
    except ConfigError as error:
        # It matters only if the file is really included.
        text = f"#error {error}"
    return _copy(search, Marked(_number(search, path), path), text, with_code, dict(computed))


@lru_cache(maxsize=1)
def _written_to(_folder: Path) -> dict[int, Marked]:
    """Most of a project's files include the same headers, so a folder that is used again needs few new copies."""
    return {}


class Copies:
    def __init__(self, search: Search, marking: Marking, source: str, with_headers: bool) -> None:
        """Without headers, they keep only their directives, which is much quicker."""
        self._search, self._marking, self._source, self._with_headers = search, marking, source, with_headers
        self.files: dict[int, Marked] = {}
        # By file and line, what each `#include MACRO` has been found to name.
        self._computed: dict[int, dict[int, str]] = {}

    def _gather(self, includes: Mapping[int, str]) -> bool:
        """Tells whether the text of a precompiled header is lacking."""
        pending, lacks_text, folder = dict(includes), False, Path(self._search.folder)
        while pending:
            number, path = pending.popitem()
            if number not in self.files:
                with_code = self._with_headers or not path.endswith(".h")
                computed = tuple(self._computed.get(number, {}).items())
                copy = _copy_of_file(self._search, path, with_code, computed, tuple(files.stamp(folder, path)))
                self.files[number] = copy.marked
                pending |= copy.includes
                lacks_text |= copy.lacks_text
        return lacks_text

    def write(self, folder: Path) -> Path:
        """Gives the file to preprocess."""
        search, marking = self._search, self._marking
        self.files = {}
        included = "".join(f'#include "{path}"\n' for path in (*marking.forced, self._source))
        opening = _copy(search, Marked(_OPENING, "<command-line>"), included, True, {})
        lacks_text = self._gather(opening.includes)
        source = self.files.get(_number(search, self._source))
        conditions = source.conditions if source else []
        asked = marks.questions(_QUESTIONS, marking.predefined, marking.defined, conditions, search.is_codewarrior)
        written = _written_to(folder)
        for number, marked in self.files.items():
            if written.get(number) is not marked:
                (folder / f"{number}.h").write_bytes(process.encode(marked.text))
                written[number] = marked
        self.files |= {_QUESTIONS: asked, _OPENING: opening.marked}
        # For DECOMPCTX, projects include the text of a precompiled header themselves.
        switch = "#define DECOMPCTX 1\n" if lacks_text else ""
        main = folder / f"main{os.path.splitext(self._source)[1]}"
        main.write_bytes(process.encode(f"{switch}{asked.text}{opening.marked.text}{opening.marked.mark(0)}\n"))
        return main

    def learn_includes(self, output: str) -> bool:
        """Tells whether the output has shown a header that is yet to be copied."""
        found = next(marks.computed_includes(output, self.files), None)
        if found is None:
            return False
        file, line, spelled = found
        known = self._computed.setdefault(file.number, {})
        if line in known:
            raise ConfigError(f"{file.path}:{line}: #include is given {spelled!r}, which names no header. Correct it.")
        known[line] = spelled.replace(" ", "") if spelled.startswith("<") else spelled
        return True
