"""The parts of a project that a user can name: functions, ranges of them, files, folders and patterns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch

from suiko.errors import ConfigError
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.linking import link_order

# In a path, two dots stand beside a slash.
_RANGE = re.compile(r"\s*(.*[^\s./\\])\s*\.\.\s*([^\s./\\].*?)\s*")


def is_in(index: Index, path: str, patterns: Sequence[str]) -> bool:
    """The patterns are files, folders or globs, in any letter case."""
    path = path.lower()
    plain = (files.relative(index.root, pattern.strip()).lower() for pattern in patterns)
    return any(files.is_under(path, [one]) or f"/{path}".endswith(f"/{one}") or fnmatch(path, one) for one in plain)


def in_paths(index: Index, patterns: Sequence[str]) -> set[Entry]:
    paths = {path for entry in index.entries for path in (entry.file, entry.unit.source)}
    wanted = {path for path in paths if is_in(index, path, patterns)}
    return {entry for entry in index.entries if entry.file in wanted or entry.unit.source in wanted}


def _in_order(index: Index, first: Entry, last: Entry) -> list[Entry]:
    """Functions as the program has them. The two are among them."""
    units = [first.unit] if first.unit == last.unit else link_order(index)
    if first.unit in units and last.unit in units:
        positions = {unit: position for position, unit in enumerate(units)}
        listed = (entry for entry in index.entries if entry.unit in positions)
        return sorted(listed, key=lambda entry: (positions[entry.unit], entry.code.section, entry.code.offset))
    if first in index.addresses and last in index.addresses:
        return sorted(index.addresses, key=index.addresses.__getitem__)
    raise ConfigError(
        f"{first.name} and {last.name} are in different files, and no linker script or map gives their order. "
        "Give a range for each file."
    )


def in_range(index: Index, text: str) -> list[Entry]:
    """`FIRST..LAST`, with both ends."""
    ends = _RANGE.fullmatch(text)
    if ends is None:
        raise ConfigError(f"{text[:80]!r} is no range of functions. Write it as FIRST..LAST.")
    first, last = index.find(ends[1]), index.find(ends[2])
    ordered = _in_order(index, first, last)
    start, end = sorted((ordered.index(first), ordered.index(last)))
    return ordered[start : end + 1]


def meant_by(index: Index, text: str) -> set[Entry]:
    """Whichever kind of part it names. Empty if it names nothing."""
    if named := index.by_name.get(text.strip()):
        return set(named)
    if in_files := text.strip() and in_paths(index, [text]):
        return in_files
    with suppress(ConfigError):
        return set(in_range(index, text)) if _RANGE.fullmatch(text) else {index.find(text)}
    return set()
