"""Copies the project to where it can be edited and built, among links to all that lies around it."""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_LEFT_OUT = frozenset({".git", ".suiko", "suiko-runs", "__pycache__"})
# Large, only read, and unable to work from another place.
_LINKED = frozenset({".venv", "venv", "node_modules"})


def place_in(holder: Path, path: Path) -> Path:
    """The holder stands for the file system's root, so that `../..` leads to the same things from the copy."""
    return holder / path.relative_to(path.anchor)


def link_surroundings(holder: Path, top: Path) -> None:
    """Builds reach for their neighbours, as in `../agbcc`."""
    for inner in (top, *top.parents[:-1]):
        with suppress(PermissionError):
            for neighbour in inner.parent.iterdir():
                if neighbour != inner:
                    place_in(holder, neighbour).symlink_to(neighbour)


def copy_project(root: Path, copy: Path, output_folders: Collection[str]) -> None:
    """Times are kept, so that the build is incremental. A link stays one, unless the build writes its objects there."""

    def copy_folder(folder: Path) -> None:
        (copy / folder).mkdir(parents=True, exist_ok=True)
        for entry in os.scandir(root / folder):
            path = folder / entry.name
            is_output = str(path) in output_folders and entry.is_dir()
            if entry.name in _LEFT_OUT:
                continue
            if entry.is_symlink():
                target = Path(os.path.realpath(entry.path))
                if not target.is_relative_to(root) and is_output:
                    copy_folder(path)
                elif not target.is_relative_to(root):
                    (copy / path).symlink_to(target)
                elif os.path.isabs(os.readlink(entry.path)):
                    (copy / path).symlink_to(copy / target.relative_to(root))
                else:
                    (copy / path).symlink_to(os.readlink(entry.path))
            elif entry.name in _LINKED:
                (copy / path).symlink_to(entry.path)
            elif entry.is_dir():
                copy_folder(path)
            elif entry.is_file():
                shutil.copy2(entry.path, copy / path)

    copy_folder(Path())
