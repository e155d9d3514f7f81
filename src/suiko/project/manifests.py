"""What other tools' files say about the project. Every key of theirs is optional."""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from suiko.errors import ConfigError
from suiko.project import files

_ABSOLUTE = re.compile(r"(?:[A-Za-z]:|~)?/")


class Pair(NamedTuple):
    """One of objdiff's units: the original's object, ours, and its source. Any may be empty."""

    target: str
    base: str
    source: str
    # Its `symbol_mappings`: names in the target, each with its name in ours.
    renames: tuple[tuple[str, str], ...]


class Version(NamedTuple):
    """One of decomp.yaml's versions of the game."""

    name: str = ""
    build_folder: str = ""
    map_file: str = ""
    expected_folder: str = "expected"
    assembly_folder: str = ""


@dataclass
class Manifests:
    root: Path
    read: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # Why, by the file's name. They are among the problems too.
    unreadable: dict[str, str] = field(default_factory=dict)
    platform: str = ""
    build: str = ""
    # With suiko's placeholders, and the file that it came from.
    compiler_script: str = ""
    compiler_origin: str = ""
    # The default one first.
    versions: list[Version] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)

    @property
    def expected_folders(self) -> list[str]:
        return [version.expected_folder for version in self.versions or [Version()]]

    def version_of(self, objects: Iterable[str]) -> Version:
        """The version that a build with these objects makes."""
        paths = list(objects)

        def evidence(version: Version) -> tuple[int, int, int]:
            own_folders = [folder for folder in (version.build_folder, os.path.dirname(version.map_file)) if folder]
            return (
                sum(version.name.lower() in path.lower().split("/") for path in paths),
                sum(files.is_under(path, own_folders) for path in paths),
                sum((self.root / path).exists() for path in (version.map_file, version.assembly_folder) if path),
            )

        return max(self.versions, key=evidence, default=Version())


def _at(data: Any, *keys: str | int) -> Any:
    for key in keys:
        is_there = key in data if isinstance(data, dict) else isinstance(data, list) and key in range(len(data))
        data = data[key] if is_there else None
    return data


def _text(data: Any, *keys: str | int) -> str:
    value = _at(data, *keys)
    return value.strip() if isinstance(value, str) else ""


def _path(data: Any, *keys: str | int) -> str:
    value = _text(data, *keys)
    return os.path.normpath(value.replace("\\", "/")) if value else ""


def _within(root: Path, path: str) -> str:
    """From the root. An absolute path may be another machine's: then, the end of it that is here, if any."""
    if not _ABSOLUTE.match(path):
        return path
    if path.startswith(f"{root}/"):
        return files.relative(root, path)
    parts = path.split("/")
    endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
    here = next((ending for ending in endings if ending and os.path.exists(root / ending)), "")
    return here or (files.relative(root, path) if os.path.exists(path) else "")


def _version(data: Any, found: Manifests) -> Version:
    def path(*keys: str) -> str:
        given = next(filter(None, (_path(data, "paths", key) for key in keys)), "")
        here = _within(found.root, given)
        if given and not here:
            found.problems.append(f"decomp.yaml names {given}, which does not exist. Give it from the project's root.")
        return here

    # YAML reads a version such as 1.0 as a number.
    name = str(_at(data, "name") or "").strip()
    expected = path("expected_dir") or Version().expected_folder
    return Version(name, path("build_dir"), path("map"), expected, path("asm", "nonmatchings"))


def _decomp(data: Any, found: Manifests) -> None:
    found.platform = _text(data, "platform").lower()
    if (system := _text(data, "build_system").lower()) in ("make", "ninja"):
        found.build = found.build or system
    listed, default = _at(data, "versions"), str(_at(data, "default_version"))
    versions = [_version(version, found) for version in listed] if isinstance(listed, list) else []
    found.versions = sorted(versions, key=lambda version: version.name != default)
    if script := _text(data, "tools", "transmuter", "compiler") or _text(data, "tools", "asmlift", "compiler"):
        script = script.replace("{{inputPath}}", "{{cFilePath}}").replace("{{outputPath}}", "{{objFilePath}}")
        found.compiler_script, found.compiler_origin = script + "\n", "decomp.yaml"


def _objdiff(data: Any, found: Manifests) -> None:
    if program := _text(data, "custom_make"):
        arguments = _at(data, "custom_args")
        found.build = shlex.join([program, *map(str, arguments if isinstance(arguments, list) else ())])
    units = _at(data, "units") or _at(data, "objects")
    for unit in units if isinstance(units, list) else ():
        shared = _path(unit, "path")
        target, base = (
            _path(unit, f"{side}_path") or (shared and os.path.join(_path(data, f"{side}_dir"), shared))
            for side in ("target", "base")
        )
        paths = (target, base, _path(unit, "metadata", "source_path"))
        target, base, source = (_within(found.root, path) or path for path in paths)
        mappings = _at(unit, "symbol_mappings")
        renames = [(name, _text(mappings, name)) for name in mappings] if isinstance(mappings, dict) else []
        found.pairs.append(Pair(target, base, source, tuple(pair for pair in renames if pair[1])))
        found.platform = found.platform or _text(unit, "scratch", "platform").lower()


def _permuter(data: Any, found: Manifests) -> None:
    found.build = found.build or _text(data, "build_system").lower()
    if (command := _text(data, "compiler_command")) and not found.compiler_script:
        found.compiler_script = command + ' "{{cFilePath}}" -o "{{objFilePath}}"\n'
        found.compiler_origin = "permuter_settings.toml"


_READERS: dict[str, tuple[Callable[[str], Any], Callable[[Any, Manifests], None]]] = {
    "decomp.yaml": (yaml.safe_load, _decomp),
    "decomp.yml": (yaml.safe_load, _decomp),
    "objdiff.json": (json.loads, _objdiff),
    "permuter_settings.toml": (tomllib.loads, _permuter),
    "tools/permuter_settings.toml": (tomllib.loads, _permuter),
    "config/permuter_settings.toml": (tomllib.loads, _permuter),
}
NAMES = tuple(_READERS)


def read_manifests(root: Path) -> Manifests:
    found = Manifests(root)
    for name, (parse, take) in _READERS.items():
        if (root / name).is_file():
            try:
                # A comment in another encoding is no reason to lose the file.
                take(parse(files.read_text(root, name).encode(errors="replace").decode()), found)
                found.read.append(name)
            except (ValueError, yaml.YAMLError, RecursionError) as error:
                cause = " ".join(str(error).split())[:200]
                found.unreadable[name] = f"{name} cannot be parsed: {cause}. Correct it."
            except ConfigError as error:
                found.unreadable[name] = str(error)
    found.problems += found.unreadable.values()
    return found
