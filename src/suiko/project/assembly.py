"""The files that the assembler reads for an object. Makefiles seldom list them, so an object can be out of date."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from suiko.errors import ConfigError
from suiko.project import files, shell
from suiko.project.recipes import Recipe

# `.include`, `.incbin` and `#include`. In C, the quotes are escaped.
_INCLUDE = re.compile(r'inc(?:lude|bin)[ \t]+\\?"([^"\\\n]+)\\?"')
_BETWEEN_STRINGS = re.compile(r'(?<!\\)"\s*"')
_FOLDER_OPTION = re.compile(r"(?:-Wa,)?-I,?(.*)")


def included_by_c(preprocessed: str) -> list[str]:
    """What its `asm` statements include, however macros have put the paths together."""
    return _INCLUDE.findall(_BETWEEN_STRINGS.sub("", preprocessed)) if ".inc" in preprocessed else []


@lru_cache(maxsize=64)
def _folders(recipe: Recipe) -> tuple[str, ...]:
    """Where the assembler might look, from the project's root."""
    named = ["."]
    for word, after in pairwise([*shell.split(recipe.compile), ""]):
        if option := _FOLDER_OPTION.fullmatch(word):
            named.append(option[1] or after)
    return tuple(dict.fromkeys([*(os.path.join(recipe.folder, folder) for folder in named), ".", "include"]))


@lru_cache(maxsize=256)
def _included(root: Path, path: str, _stamp: tuple[int, ...]) -> list[str]:
    try:
        return _INCLUDE.findall(files.read_text(root, path))
    except ConfigError:
        # It is data, from .incbin.
        return []


def with_includes(root: Path, recipe: Recipe, names: Iterable[str]) -> list[str]:
    """The paths of the assembly files that exist, and of all that they include."""
    found: dict[str, None] = {}
    pending = [(name, ".") for name in names]
    seen = set(pending)
    while pending:
        name, beside = pending.pop()
        places = (files.relative(root, os.path.join(folder, name)) for folder in (*_folders(recipe), beside))
        path = next((place for place in places if os.path.isfile(os.path.join(root, place))), None)
        if path and path not in found:
            found[path] = None
            folder = os.path.dirname(path)
            further = {(name, folder) for name in _included(root, path, tuple(files.stamp(root, path)))} - seen
            seen |= further
            pending += sorted(further)
    return list(found)
