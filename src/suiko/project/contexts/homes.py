"""Where a function's declarations come from: its own C file, or else the project's headers."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from suiko import process
from suiko.c.translation import Place, Translation
from suiko.errors import ScriptError
from suiko.project import files
from suiko.project.contexts.hiding import HiddenFile
from suiko.project.index import Index
from suiko.project.layout import excluded_folders
from suiko.project.recipes import Recipe, Unit
from suiko.project.sources import preprocessed
from suiko.project.store import Store, fingerprint

_MAX_TRIALS = 200


class Headers(NamedTuple):
    """Those that a function with no C file may use, the most included first."""

    paths: tuple[str, ...]
    state: str


class Home(NamedTuple):
    unit: Unit
    place: Place | None = None
    # Only where the unit has no source.
    headers: Headers | None = None
    # Declarations to add to what the file has there.
    extra: str = ""
    hidden_file: HiddenFile | None = None
    # Each symbol of a function that is still to be matched, with the headers that have its name.
    mentions: tuple[tuple[str, tuple[str, ...]], ...] = ()


def header_files(index: Index) -> list[str]:
    return list(files.walk(index.root, (".h",), excluded_folders(index.config)))


def shared_headers(index: Index, recipe: Recipe) -> Headers:
    known = header_files(index)
    exists, counts = set(known), Counter[str]()
    for unit, names in index.includes.items():
        for name in names:
            paths = (os.path.normpath(os.path.join(folder, name)) for folder in unit.recipe.include_folders)
            counts.update([path for path in paths if path in exists][:1])
    ordered = [*(path for path, _ in counts.most_common()), *(path for path in known if path.startswith("include/"))]
    stamps = [files.stamp(index.root, path) for path in known]
    return Headers(
        tuple(dict.fromkeys(ordered)), fingerprint(ordered, stamps, recipe, index.config.settings.compiler_script)
    )


def _including(root: Path, recipe: Recipe, headers: Sequence[str]) -> Translation:
    with tempfile.TemporaryDirectory(prefix="suiko-") as folder:
        path = Path(folder, "headers.c")
        path.write_bytes(process.encode("".join(f'#include "{root / header}"\n' for header in headers)))
        return preprocessed(root, recipe, str(path))


def _compatible(root: Path, recipe: Recipe, headers: Sequence[str], compiles: Callable[[str], bool]) -> list[str]:
    """Some headers are for other platforms, and some clash. Halving finds them in few compiles."""
    accepted: list[str] = []
    pending = [list(headers)] if headers else []
    for _ in range(_MAX_TRIALS):
        if not pending:
            break
        group = pending.pop()
        try:
            works = compiles(_including(root, recipe, accepted + group).context("", None, False).text)
        except ScriptError:
            works = False
        if works:
            accepted += group
        elif len(group) > 1:
            pending += [group[len(group) // 2 :], group[: len(group) // 2]]
    return accepted


@lru_cache(maxsize=4)
def translated(root: Path, recipe: Recipe, source: str | tuple[str, ...], _run: object) -> Translation:
    """One file, or several that are included in turn."""
    return preprocessed(root, recipe, source) if isinstance(source, str) else _including(root, recipe, source)


def translation(root: Path, home: Home, compiles: Callable[[str], bool], run: object) -> Translation:
    """Within one `run`, files are taken not to change."""
    recipe, headers = home.unit.recipe, home.headers
    if headers is None:
        return translated(root, recipe, home.unit.source, run)
    usable = Store(root).cached("headers", headers.state, lambda: _compatible(root, recipe, headers.paths, compiles))
    return translated(root, recipe, tuple(usable), run)


def has_been_tried(root: Path, headers: Headers) -> bool:
    """Whether it is known which of them compile together."""
    return headers.state in Store(root).read("headers")


def home_among_headers(index: Index) -> Home:
    return Home(index.nowhere, None, shared_headers(index, index.nowhere.recipe))
