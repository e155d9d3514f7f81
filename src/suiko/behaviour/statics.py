"""Tells which of the candidate's statics is which of the target's, where names alone cannot.

IDO's code reaches a static by its offset in a section, and a loop's limit by the offset of whatever comes next. A draft
may also have other names for them. So the target's lie in their section as they are, and each of the candidate's is
moved to where its like lies in the target: the one with the same name, or else the next with the same values.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from suiko.machine import objects
from suiko.machine.data import datum_at
from suiko.machine.function import Function
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, named, plain_name

_TELLING_BYTES = 16
# A section's number, and an offset in it.
_Place = tuple[int, int]


class _Contents(NamedTuple):
    """What a variable starts as: its first bytes, and the names that those point at."""

    section: str
    values: bytes
    pointers: tuple[str, ...]


class _Static(NamedTuple):
    # Empty if it has none. The code may reach it some way in.
    name: str
    inside: int
    contents: _Contents


class Pairing:
    def __init__(self, target: Function, candidate: Function) -> None:
        # A static that one side defines, the other may only declare.
        self._shared_names = {
            plain_name(reference.symbol)
            for function in (target, candidate)
            for reference in _references(function)
            if not reference.symbol.is_defined or not function.file.is_from_ido
        }
        # For a place in the candidate, the offset in the target.
        self._moved: dict[_Place, int] = {}
        ours, theirs = self._statics(target), self._statics(candidate)
        self.sections = {static.contents.section for static in ours.values()}
        all_ours = dict(ours)
        self._pair(ours, theirs, _by_name)
        with_values = [static.contents for static in theirs.values() if any(static.contents.values)]
        self._pair(ours, theirs, _by_contents)
        self._pair(ours, theirs, _by_part)
        # It may have a table, and one of its elements again as a variable.
        self._pair(all_ours, theirs, _by_part)
        # The candidate may have cut one table into several, or declared two like ones in the other order.
        is_cut_otherwise = bool(ours) and len(ours) != len(theirs)
        self.is_unsure = bool(with_values) and (is_cut_otherwise or len(set(with_values)) < len(with_values))
        # `table[id - 0x5800]` is reached by an address before its section, which does not say what table is meant.
        self.has_unplaced_tables = self._before_sections(target) != self._before_sections(candidate)

    def goes_by_place(self, file: ObjectFile, symbol: Symbol | None) -> bool:
        if symbol is None or symbol.kind == objects.SECTION:
            return True
        is_static = symbol.is_defined and not symbol.is_global
        return file.is_from_ido and is_static and plain_name(symbol) not in self._shared_names

    def offset_in_target(self, section: int, offset: int) -> int:
        """Of a place in the candidate. A table's end moves along with the table."""
        starts = [start for own_section, start in self._moved if own_section == section and start <= offset]
        if not starts:
            return offset
        return self._moved[section, max(starts)] + offset - max(starts)

    def _statics(self, function: Function) -> dict[_Place, _Static]:
        """The variables that it reaches by their places, in the order of those."""
        found, file = {}, function.file
        for reference in _references(function):
            if not reference.symbol.is_defined:
                continue
            datum = datum_at(file, reference.symbol, reference.addend)
            if self.goes_by_place(file, datum.symbol) and not (datum.is_constant or datum.is_code) and datum.length:
                size = min(datum.length, _TELLING_BYTES)
                held = [named(file, pointer.symbol, pointer.addend)[0] for pointer in datum.pointers(0, size).values()]
                pointers = tuple("" if self.goes_by_place(file, symbol) else symbol.name for symbol in held)
                contents = _Contents(datum.holder.name, datum.read(0, size) or b"", pointers)
                name = plain_name(datum.symbol) if datum.symbol else ""
                found[datum.section, datum.offset] = _Static(name, datum.offset - datum.start, contents)
        return dict(sorted(found.items()))

    def _before_sections(self, function: Function) -> set[int]:
        defined = (reference for reference in _references(function) if reference.symbol.is_defined)
        data = (datum_at(function.file, reference.symbol, reference.addend) for reference in defined)
        return {datum.offset for datum in data if datum.offset < 0 and self.goes_by_place(function.file, datum.symbol)}

    def _pair(
        self,
        ours: dict[_Place, _Static],
        theirs: dict[_Place, _Static],
        offset_in: Callable[[_Static, _Static], int | None],
    ) -> None:
        """Takes those that it pairs out of both."""
        for place, static in list(theirs.items()):
            for own_place, own in ours.items():
                if (offset := offset_in(own, static)) is not None:
                    self._moved[place] = own_place[1] + offset
                    del ours[own_place], theirs[place]
                    break


def _references(function: Function) -> Iterator[Reference]:
    return (row.reference for row in function.rows if row.reference)


# Each of these gives how far into the target's static the candidate's lies, or None if it is another.


def _by_name(ours: _Static, theirs: _Static) -> int | None:
    return 0 if ours.name and ours == theirs else None


def _by_contents(ours: _Static, theirs: _Static) -> int | None:
    return 0 if ours.contents == theirs.contents else None


def _by_part(ours: _Static, theirs: _Static) -> int | None:
    """A candidate may leave out the start of a table, if the code never reads it. Zeros at its end may be padding."""
    whole, part = ours.contents, theirs.contents
    values = part.values.rstrip(b"\0")
    if values and (whole.section, whole.pointers) == (part.section, part.pointers) and values in whole.values:
        return whole.values.index(values)
    return None
