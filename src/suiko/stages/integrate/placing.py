"""Where a match goes in the project's files, and what makes way for it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from suiko import process
from suiko.c.tokens import STRING
from suiko.c.translation import Place
from suiko.errors import UnsupportedError
from suiko.project import files, markers
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.linking import link_order
from suiko.project.recipes import Unit
from suiko.project.sources import Sources

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENT = re.compile(rf"{STRING}|(//[^\n]*|/\*.*?\*/)", re.S)
_BOM = b"\xef\xbb\xbf"
_LEAVES_CODE = re.compile(r"\s*\.(?:section\s+\.?(?!text)|data\b|rodata\b|bss\b)")


class Change(NamedTuple):
    """The lines give way to the text. If `last` is before `first`, nothing is removed; with no text, the file is."""

    place: Place
    text: str | None

    def to(self, file: str) -> "Change":
        return Change(self.place._replace(file=file), self.text)


class Site(NamedTuple):
    """Where the function's C goes, in which unit, and what else has to change."""

    unit: Unit
    place: Place
    others: tuple[Change, ...] = ()
    # Those on the lines that give way, which the user wrote about the function.
    comments: tuple[str, ...] = ()


def line_ending(data: bytes) -> bytes:
    return b"\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else b"\n"


def _edited(data: bytes, changes: list[Change]) -> bytes:
    lines, ending = _LINE.findall(data.removeprefix(_BOM)), line_ending(data)
    # From the end, so that the numbers of the lines before stay true.
    for (_, first, last), text in sorted(changes, key=lambda change: change.place, reverse=True):
        if first > len(lines) > 0 and not lines[-1].endswith((b"\n", b"\r")):
            lines[-1] += ending
        lines[first - 1 : max(last, first - 1)] = _LINE.findall(process.encode(text or "").replace(b"\n", ending))
    return _BOM * data.startswith(_BOM) + b"".join(lines)


def write(root: Path, changes: list[Change]) -> None:
    """Every other byte stays as it is, and new lines end as the file's do."""
    for path in {change.place.file for change in changes}:
        own = [change for change in changes if change.place.file == path]
        if any(change.text is None for change in own):
            (root / path).unlink()
        else:
            (root / path).write_bytes(_edited((root / path).read_bytes(), own))


def _with_comments(text: str, stub: Place) -> tuple[Place, tuple[str, ...]]:
    """The comments that touch a stub's first or last line, and its place with all of their lines."""
    first, last, comments = stub.first, stub.last, []
    line, counted = 1, 0
    for match in _COMMENT.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        end = line + match[0].count("\n")
        if match[1] and (line <= stub.first <= end or line <= stub.last <= end):
            comments.append(match[1].rstrip())
            first, last = min(first, line), max(last, end)
    return Place(stub.file, first, last), tuple(comments)


def _holds_others(index: Index, entry: Entry, path: str) -> bool:
    labelled = markers.function_starts(files.read_text(index.root, path))
    others = (other for name in labelled if name != entry.name for other in index.by_name.get(name, ()))
    return any(other.unit is entry.unit for other in others)


def _at_stub(index: Index, entry: Entry) -> Site:
    root = index.root
    sources = Sources(root, entry.unit.source, entry.unit.recipe, ())
    stub, defined = sources.stub(entry.name), sources.definitions.get(entry.name)
    if stub is None:
        if defined is None:
            raise UnsupportedError(f"{entry.unit.source} has no stub for it. Add it there, in the target's order")
        place, comments = _with_comments(files.read_text(root, defined.place.file), defined.place)
        return Site(entry.unit, place, comments=comments)
    place, text = stub.place, files.read_text(root, stub.place.file)
    everything = list(markers.markers(text))
    marker = next((found for found in everything if found.first == place.first), None)
    path = files.relative(root, marker.assembly) if marker and marker.assembly else ""
    has_file = bool(path) and (root / path).is_file()
    if has_file and _holds_others(index, entry, path):
        raise UnsupportedError(f"{path} holds other functions too. Split it, with one stub for each")
    place, comments = _with_comments(text, place)
    for choice in markers.alternatives(text):
        inside = [found for found in everything if choice.first < found.first < choice.last]
        if choice.first < place.first < choice.last and len(choice.drafts) == 1 >= len(inside):
            place = Place(place.file, choice.first, choice.last)
            break
    is_shared = sum(found.assembly == marker.assembly for found in everything) > 1 if marker else False
    return Site(entry.unit, place, (Change(Place(path, 1, 0), None),) * (has_file and not is_shared), comments)


def _neighbours(index: Index, unit: Unit, links: bool) -> Iterator[tuple[Unit, bool]]:
    """The C files that its code may lie next to, and whether each comes before it."""
    order = link_order(index)
    if unit in order:
        at = order.index(unit)
        beside = [(other, True) for other in order[max(0, at - 1) : at]] + [
            (other, False) for other in order[at + 1 : at + 2]
        ]
    else:
        # Which comes first is a guess, and only the linked program can tell.
        same = [other for other in index.layout.units if files.stem(other.source) == files.stem(unit.source)]
        beside = [(other, is_before) for other in same * links for is_before in (True, False)]
    return (pair for pair in beside if pair[0].recipe.preprocess)


def _from_whole_file(index: Index, entry: Entry, links: bool) -> Iterator[Site]:
    root, path = index.root, entry.unit.source
    lines = files.read_text(root, path).split("\n")
    functions = {other.name for other in index.entries if other.unit is entry.unit}
    starts = {
        name: number
        for number, line in enumerate(lines, 1)
        for name in markers.function_starts(line)
        if name in functions
    }
    first, order = starts.get(entry.name, 0), sorted(starts.values())
    ends = (
        number - 1
        for number, line in enumerate(lines, 1)
        if number > first and (number in order or _LEAVES_CODE.match(line))
    )
    removal = Change(Place(path, first, next(ends, len(lines))), "")
    for unit, is_before in _neighbours(index, entry.unit, links) if first else ():
        if first == order[0 if is_before else -1]:
            sources, end = (
                Sources(root, unit.source, unit.recipe, ()),
                files.read_text(root, unit.source).rstrip("\n").count("\n") + 2,
            )
            own = [found.place.first for found in sources.definitions.values() if found.place.file == unit.source]
            own += [found.first for found in markers.markers(files.read_text(root, unit.source))]
            line = end if is_before else min(own, default=end)
            yield Site(unit, Place(unit.source, line, line - 1), (removal,))


def sites(index: Index, entry: Entry, links: bool) -> list[Site]:
    """There is none in the midst of an assembly file. Raises `UnsupportedError` with what is left to do."""
    if files.is_cpp(entry.unit.source):
        raise UnsupportedError(f"{entry.unit.source} is C++. Put the function there")
    if files.is_c(entry.unit.source) and (index.root / entry.unit.source).is_file():
        return [_at_stub(index, entry)]
    if files.is_assembly(entry.unit.source):
        return list(_from_whole_file(index, entry, links))
    raise UnsupportedError(f"It is in {entry.file}, which has no source in the project. Add a C file for it")
