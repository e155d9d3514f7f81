"""Where the original source files are likely to have begun, and the file in which the user corrects that."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from suiko.config import Section, as_yaml, read_yaml
from suiko.errors import ConfigError
from suiko.machine.loading import load_object
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.linking import link_order
from suiko.project.recipes import Unit

VERSION, FILE_NAME = 1, "cuts.yaml"
# A function that names another this near lies in one file with it.
_LOCAL_REACH = 25
# Files tend to end with small helpers, so one begins where a function is this much larger than the few before it.
_LEAST_JUMP, _FUNCTIONS_BEFORE = 2, 3
_FEWEST_FUNCTIONS = 8
_PREFACE = """# Where `suiko apply` cuts assembly files: each piece's first function, and its C file.
# Add, remove and rename lines at will. An assembly file with no line here is cut where suiko thinks best.
"""


class Piece(NamedTuple):
    """Consecutive functions of one assembly file, which were probably one C file."""

    path: str
    entries: list[Entry]


class CutsFile(Section):
    version: int = VERSION
    cuts: dict[str, str] | None = None


def read_cuts(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    read = read_yaml(path, CutsFile)
    if read.version > VERSION:
        raise ConfigError(f"{path} was written by a later suiko. Upgrade this one.")
    if unknown := next(read.unknown_keys(), None):
        raise ConfigError(f"{path}: {unknown[0]} is not a key of this file. Indent it under `cuts:`.")
    cuts = {name: os.path.normpath(source.strip().replace("\\", "/")) for name, source in (read.cuts or {}).items()}
    for name, source in cuts.items():
        if not source.endswith(".c") or os.path.isabs(source) or source.startswith(".."):
            raise ConfigError(f"{path}: {name} needs the path of a .c file from the project's root, not {source!r}.")
    return cuts


def _is_crossed(entries: Sequence[Entry]) -> list[bool]:
    """For each function, whether a local reference passes over its start."""
    positions = {entry.name: position for position, entry in enumerate(entries)}
    crossed = [False] * len(entries)
    for position, entry in enumerate(entries):
        for other in (positions[name] for name in entry.code.symbols if name in positions):
            if abs(other - position) <= _LOCAL_REACH:
                for between in range(min(position, other) + 1, max(position, other) + 1):
                    crossed[between] = True
    return crossed


def likely_starts(entries: Sequence[Entry], alignment: int) -> list[int]:
    """The positions of the functions that begin a file. The linker put each of those at a multiple of `alignment`."""
    sizes, crossed = [max(1, entry.code.instructions) for entry in entries], _is_crossed(entries)
    jumps = {
        position: sizes[position] / fmean(sizes[max(0, position - _FUNCTIONS_BEFORE) : position])
        for position in range(1, len(entries))
        if not crossed[position] and entries[position].code.offset % alignment == 0
    }
    starts = [0]
    for position in sorted(jumps, key=jumps.__getitem__, reverse=True):
        has_room = all(abs(position - other) >= _FEWEST_FUNCTIONS for other in (*starts, len(entries)))
        if jumps[position] >= _LEAST_JUMP and has_room:
            starts.append(position)
    return sorted(starts)


class Cutter:
    def __init__(self, index: Index, chosen: Mapping[str, str]) -> None:
        """`chosen` are the user's cuts."""
        self._index, self._chosen, self._order = index, chosen, link_order(index)
        self._alignments: dict[Unit, int] = {}
        self._c_folders = [os.path.dirname(unit.source) for unit in index.layout.units if files.is_c(unit.source)]

    def _nearest_c(self, unit: Unit) -> Iterator[Unit]:
        """Before it in the link, and after it."""
        if unit in self._order:
            at = self._order.index(unit)
            for side in (reversed(self._order[:at]), self._order[at + 1 :]):
                yield from [other for other in side if files.is_c(other.source)][:1]

    def _folder(self, unit: Unit) -> str:
        """One that has C files already, so that the build looks there."""
        beside = [os.path.dirname(other.source) for other in self._nearest_c(unit)] or self._c_folders or ["src"]
        shared = os.path.commonpath(beside)
        return shared if shared in self._c_folders else beside[0]

    def _namesake(self, unit: Unit) -> str:
        """Maintainers list a C file beside the assembly of the same name, and move functions across."""
        same = (other.source for other in self._nearest_c(unit) if files.stem(other.source) == files.stem(unit.source))
        return next(same, "")

    def entries(self, unit: Unit) -> list[Entry]:
        own = (entry for entry in self._index.entries if entry.unit.object == unit.object)
        return sorted(own, key=lambda entry: (entry.code.section, entry.code.offset))

    def alignment(self, unit: Unit) -> int:
        """The linker aligns each object, so one can begin only where the code is aligned as both kinds are."""
        if unit not in self._alignments:
            index = self._index
            usual = next((entry.unit for entry in index.entries if entry.unit.recipe == index.nowhere.recipe), unit)
            sections = (section for one in (unit, usual) for section in load_object(index.root / one.object).sections)
            self._alignments[unit] = max(section.alignment for section in sections if section.is_code)
        return self._alignments[unit]

    def pieces(self, unit: Unit, kept_out: Collection[str] = ()) -> list[Piece]:
        """None begins or ends with a function that is `kept_out`, so those stay where they are if they can."""
        entries = self.entries(unit)
        inside = [position for position, entry in enumerate(entries) if entry.name not in kept_out]
        starts = [position for position, entry in enumerate(entries) if entry.name in self._chosen]
        if inside and not starts:
            span = entries[inside[0] : inside[-1] + 1]
            starts = [inside[0] + start for start in likely_starts(span, self.alignment(unit))]
        found = []
        for start, end in pairwise([*sorted({0, *starts}), len(entries)]):
            if own := [position for position in inside if start <= position < end]:
                path = self._chosen.get(entries[start].name) or (self._namesake(unit) if own[0] == 0 else "")
                path = path or os.path.join(self._folder(unit), f"{entries[own[0]].name}.c")
                found.append(Piece(path, entries[own[0] : own[-1] + 1]))
        return found


def as_text(index: Index, chosen: Mapping[str, str], matched: Collection[str]) -> str:
    """The file of cuts, for all the assembly that is to be matched."""
    waiting = (entry.unit for entry in index.entries if entry.status == "unmatched" and not entry.unit.target)
    cutter, lines = Cutter(index, chosen), [f"{_PREFACE}version: {VERSION}", "cuts:"]
    for unit in dict.fromkeys(unit for unit in waiting if files.is_assembly(unit.source)):
        lines.append(f"  # {unit.source}")
        for path, entries in cutter.pieces(unit):
            count = sum(entry.name in matched for entry in entries)
            lines.append(f"  {as_yaml({entries[0].name: path}).strip()}  # {count} of {len(entries)} matched")
    return "\n".join(lines) + "\n"
