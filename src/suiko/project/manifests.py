"""What other tools' files say about the project. Every key of theirs is optional."""

import json
import os
import shlex
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from suiko.errors import ConfigError
from suiko.project import files


class Pair(NamedTuple):
    """One of objdiff's units: the original's object, ours, and its source. Any may be empty."""

    target: str
    base: str
    source: str


@dataclass
class Manifests:
    read: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    platform: str = ""
    build: str = ""
    # With suiko's placeholders, and the file that it came from.
    compiler_script: str = ""
    compiler_origin: str = ""
    map_file: str = ""
    expected_folder: str = "expected"
    assembly_folders: list[str] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)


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


def _decomp(data: Any, found: Manifests) -> None:
    found.platform = _text(data, "platform").lower()
    if (system := _text(data, "build_system").lower()) in ("make", "ninja"):
        found.build = found.build or system
    paths = _at(data, "versions", 0, "paths")
    found.map_file, found.expected_folder = _path(paths, "map"), _path(paths, "expected_dir") or found.expected_folder
    found.assembly_folders = list(filter(None, [_path(paths, "asm") or _path(paths, "nonmatchings")]))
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
        found.pairs.append(Pair(target, base, _path(unit, "metadata", "source_path")))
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
    found = Manifests()
    for name, (parse, take) in _READERS.items():
        if (root / name).is_file():
            try:
                # A comment in another encoding is no reason to lose the file.
                take(parse(files.read_text(root, name).encode(errors="replace").decode()), found)
                found.read.append(name)
            except (ValueError, yaml.YAMLError, RecursionError) as error:
                cause = " ".join(str(error).split())[:200]
                found.problems.append(f"{name} was skipped, because it cannot be parsed: {cause}. Correct it.")
            except ConfigError as error:
                found.problems.append(str(error))
    return found
