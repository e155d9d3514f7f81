"""The places that list the project's objects: its linker scripts, its makefiles, and splat's YAML."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from suiko.c.translation import Place
from suiko.project import files
from suiko.project.linking import LINKED_CODE, is_spelling_of, respelled
from suiko.project.recipes import Unit
from suiko.stages.integrate.placing import Change

# A word of a makefile that is not a rule's target.
_LISTED_FILE = re.compile(r"(?<![^\s=])[^\s=:]+\.[ocsS](?=\s|$)(?![^\n=]*:)")
_SPLAT_SEGMENT = re.compile(r"\[\s*0x([0-9A-Fa-f]+)\s*,\s*asm\s*(?:,\s*\"?([^\]\"\s]+)\"?\s*)?\]")


def _lines(root: Path, paths: Sequence[str]) -> Iterator[tuple[Place, str]]:
    for path in paths:
        for number, line in enumerate(files.read_text(root, path).split("\n"), 1):
            yield Place(path, number, number), line


def is_named_beyond_code(root: Path, scripts: Sequence[str], objects: Sequence[str]) -> bool:
    """Whether a linker script places other sections of one source's objects, and would miss its file."""
    rest = (LINKED_CODE.sub("", line) for _, line in _lines(root, scripts))
    words = (word for line in rest for word in re.findall(r"[\w./+-]+\.o\b", line))
    return any(_is_one_of(word, objects) for word in words)


def _is_one_of(spelled: str, objects: Sequence[str]) -> bool:
    return any(is_spelling_of(spelled, path) for path in objects)


def code_patterns(root: Path, scripts: Sequence[str], unit: Unit) -> list[str]:
    """The sections that the scripts take from its object for their code, such as `.text*`. None if it is not listed."""
    entries = (match for _, line in _lines(root, scripts) for match in LINKED_CODE.finditer(line))
    own = (match[0].removeprefix(match[1]) for match in entries if is_spelling_of(match[1], unit.object))
    return [pattern for sections in own for pattern in re.findall(r"\.[^\s,;()]+", sections)]


def in_linker_scripts(root: Path, scripts: Sequence[str], old: Sequence[str], new: Sequence[Unit]) -> list[Change]:
    """The old object's code gives way to that of the new ones, each on a line of its own if it had one.

    `old` has that object, and then those that other versions make of its source.
    """
    changes = []
    for place, line in _lines(root, scripts):
        match = next((found for found in LINKED_CODE.finditer(line) if _is_one_of(found[1], old)), None)
        if match:
            before, after, sections = line[: match.start()], line[match.end() :], match[0].removeprefix(match[1])
            between = f"\n{before}" if not before.strip() else " "
            entries = (respelled(match[1], old[0], unit.object) + sections for unit in new)
            changes.append(Change(place, f"{before}{between.join(entries)}{after}\n"))
    return changes


def _spelled_like(word: str, model: Unit, source: str) -> str:
    if not word.endswith(".o"):
        return respelled(word, model.source, source)
    # Objects lie in the build folder as their sources do in the project.
    stem, new_stem = (os.path.splitext(path)[0] for path in (model.source, source))
    keeps_suffix = word.endswith(os.path.basename(model.source) + ".o")
    return (
        respelled(word, f"{model.source}.o", f"{source}.o")
        if keeps_suffix
        else (respelled(word, f"{stem}.o", f"{new_stem}.o"))
    )


def _mention(
    root: Path, makefiles: Sequence[str], units: Sequence[Unit]
) -> tuple[Place, str, re.Match[str], Unit] | None:
    """The first word that lists one of the units."""
    for place, line in _lines(root, makefiles):
        for match in _LISTED_FILE.finditer(line.partition("#")[0]):
            for unit in units:
                if is_spelling_of(match[0], unit.object) or is_spelling_of(match[0], unit.source):
                    return place, line, match, unit
    return None


def in_place_of(root: Path, makefiles: Sequence[str], old: Unit, sources: Sequence[str]) -> list[Change]:
    """Where a makefile lists the old file, the new ones go. Only a list of objects takes C files too."""
    if (found := _mention(root, makefiles, [old])) is None:
        return []
    place, line, match, _ = found
    listed = [source for source in sources if match[0].endswith(".o") or files.is_assembly(source)]
    words = " ".join(_spelled_like(match[0], old, source) for source in listed)
    return [Change(place, f"{line[: match.start()]}{words}{line[match.end() :]}\n")]


def after_a_c_file(root: Path, makefiles: Sequence[str], units: Sequence[Unit], sources: Sequence[str]) -> list[Change]:
    """After the first that a makefile lists."""
    if (found := _mention(root, makefiles, [unit for unit in units if files.is_c(unit.source)])) is None:
        return []
    place, line, match, model = found
    words = "".join(f" {_spelled_like(match[0], model, source)}" for source in sources)
    return [Change(place, f"{line[: match.end()]}{words}{line[match.end() :]}\n")]


def splat_advice(root: Path, source: str) -> str:
    """Splat writes the assembly, the linker script and the stubs from its YAML, which needs the ROM."""
    name = os.path.splitext(source)[0]
    for place, line in _lines(root, list(files.walk(root, (".yaml", ".yml")))):
        match = _SPLAT_SEGMENT.search(line)
        if match and name.endswith(f"/{match[2] or match[1].upper().lstrip('0')}"):
            return (
                f"splat generates {source}. On line {place.first} of {place.file}, change `asm` to `c` in "
                f"`{match[0]}`. Then run splat, build, commit the new C file, and apply again"
            )
    return ""
