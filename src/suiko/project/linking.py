"""The project's linker scripts, and the order in which they lay out its code."""

import os
import re
from pathlib import Path

from suiko.project import files
from suiko.project.index import Index
from suiko.project.recipes import Unit

LINKED_CODE = re.compile(r"([\w./+-]+\.o)\s*\(\s*\.text[^()]*\)[ \t]*;?")
# A variable or a macro that stands for the build folder.
_FOLDER_VARIABLE = re.compile(r"^(?:\$[({]\w+[)}]|[A-Z_]+)/")
_LINKER_SCRIPTS = re.compile(r"(?i).*\.(?:ld|lcf)|ld_?script.*\.txt")


def _ending(spelled: str) -> str:
    return os.path.normpath(_FOLDER_VARIABLE.sub("", spelled))


def is_spelling_of(spelled: str, path: str) -> bool:
    """Linker scripts and makefiles name a file from the build folder, or from wherever the linker runs."""
    return f"/{path}".endswith(f"/{_ending(spelled)}")


def linker_scripts(root: Path) -> list[str]:
    """In the project's folder, and in those right below it."""
    paths = (path for pattern in ("*", "*/*") for path in sorted(root.glob(pattern)))
    return [files.relative(root, path) for path in paths if _LINKER_SCRIPTS.fullmatch(path.name) and path.is_file()]


def link_order(index: Index) -> list[Unit]:
    """Of the code, as the linker script gives it."""
    by_ending = {
        "/".join(parts[at:]): unit
        for unit in index.layout.units
        for parts in [unit.object.split("/")]
        for at in range(len(parts))
    }
    for name in linker_scripts(index.root):
        listed = LINKED_CODE.findall(files.read_text(index.root, name))
        if found := [by_ending[path] for path in map(_ending, listed) if path in by_ending]:
            return found
    return []


def respelled(spelled: str, old: str, new: str) -> str:
    """`new`, in the way that `old` is spelled: `$(B)/asm/a.o` for build/asm/a.o gives `$(B)/src/b.o`."""
    ours, theirs = spelled.split("/"), old.split("/")
    while ours and theirs and ours[-1] == theirs[-1]:
        ours.pop()
        theirs.pop()
    return "/".join([*ours, os.path.relpath(new, "/".join(theirs) or ".")])
