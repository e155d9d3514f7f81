"""Decides whether data that the candidate brings is the target's: the same bytes, as many, and in the same order."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from suiko.machine import objects
from suiko.machine.addresses import is_loop_limit, offsets_added_to
from suiko.machine.data import Datum, datum_at
from suiko.machine.function import Function
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, Use, has_own_name, next_label, plain_name, previous_boundary, uses

# Whether a function or variable in the candidate's object is the project's own, and so known by its name alone.
# For a section's symbol: whether data that has no name there may be.
IsProjects = Callable[[Symbol], bool]
# For a pointer in the target's data, one in the candidate's, and the object that holds the first.
SamePointer = Callable[[Reference, Reference, ObjectFile], bool]

# As disassemblers name what has no name yet: lbl_80401234, jumptable_80401234.
_NAMED_BY_ADDRESS = re.compile(r".*_[0-9A-Fa-f]{8}")
_TEXT_AT_END = re.compile(rb"(?<![^\0])[\t\n -~]+\Z")
_ROUND_FLOAT = re.compile(rb"[?@A-F].?\0\0", re.S)
_WORD = 4


class _Span(NamedTuple):
    """Bytes that were found to be the same, by where they start on each side."""

    ours: int
    theirs: int
    length: int

    def may_precede(self, later: "_Span") -> bool:
        """Either they are parts of one thing, or it comes first on both sides."""
        our_distance, their_distance = later.ours - self.ours, later.theirs - self.theirs
        return our_distance == their_distance or min(our_distance, their_distance) >= self.length


class Contents:
    """In its arguments `ours` is the target's data, perhaps in another of the project's objects."""

    def __init__(
        self, target: Function, candidate: Function, is_projects: IsProjects, same_pointer: SamePointer
    ) -> None:
        self.target, self.candidate = target, candidate
        self._is_projects, self._same_pointer = is_projects, same_pointer
        self.notes: dict[str, None] = {}
        # Pairs that are the same, or are being compared: data may point back at itself.
        self._assumed: set[Hashable] = set()
        # Pointers in the target's data that this function was found to reach, by section and offset.
        self._own_pointers: set[tuple[int, int]] = set()
        # By the two sections, in order.
        self._spans: dict[tuple[int, int], list[_Span]] = {}
        self._partners: dict[tuple[str, int, int], tuple[int, int]] = {}

    def same_unnamed(self, ours: Datum, theirs: Datum) -> bool:
        """For a literal or a static, which no name in another file stands for."""
        if _is_literal_among_variables(theirs) and not ours.is_constant:
            name = ours.symbol.name if ours.symbol else ""
            may_be_literal = _NAMED_BY_ADDRESS.fullmatch(name) is not None or self._is_private(ours)
            return may_be_literal and self.same(ours, theirs)
        if ours.is_constant or theirs.is_constant:
            return ours.is_constant == theirs.is_constant and self.same(ours, theirs)
        return self._same_variable(ours, theirs) and self.same(ours, theirs) and self._are_partners(ours, theirs)

    # Whose it is

    def _is_candidates(self, theirs: Datum) -> bool:
        return theirs.symbol is None or not self._is_projects(theirs.symbol)

    def _is_private(self, ours: Datum, start: int | None = None) -> bool:
        """Whether only this function uses it in the target's file. Then it goes when the function is replaced."""
        if ours.file is not self.target.file:
            return False
        found = uses(ours.file, ours.section, ours.start if start is None else start, ours.end)
        return not any(map(self._is_anothers, found))

    def _is_anothers(self, use: Use) -> bool:
        own, file = self.target.symbol, self.target.file
        if use.section == own.section and 0 <= use.offset - own.offset < self.target.size:
            return False
        if (use.section, use.offset) in self._own_pointers:
            return False
        return not is_loop_limit(file, use)

    def _same_variable(self, ours: Datum, theirs: Datum) -> bool:
        """Equal content does not make two variables one."""
        # A variable with no initial value goes to another section than one that is given zero.
        if ours.file is not self.target.file or bool(ours.holder.data) != bool(theirs.holder.data):
            return False
        our_place = _named_place(ours)
        if our_place and our_place == _named_place(theirs):
            return True
        if ours.symbol:
            return not ours.symbol.is_global and self._is_candidates(theirs) and self._is_private(ours)
        if ours.holder.name == theirs.holder.name and ours.offset == theirs.offset:
            return True
        return self._is_private(ours) and not self._has_better_claim(ours, theirs)

    def _has_better_claim(self, ours: Datum, theirs: Datum) -> bool:
        """Where the target has no names: whether another of the context's variables lies at its very place."""
        if self._is_candidates(theirs) or ours.holder.name != theirs.holder.name:
            return False
        rival = _datum_in(theirs, ours.offset)
        if self._is_candidates(rival) or rival.symbol == theirs.symbol:
            return False
        length = min(ours.end, rival.end) - ours.offset
        return length > 0 and rival.read(0, length) == ours.read(0, length)

    def _are_partners(self, ours: Datum, theirs: Datum) -> bool:
        """One variable cannot stand for two, nor two for one."""
        if not (ours.symbol and theirs.symbol):
            ours, theirs = ours._replace(start=ours.offset), theirs._replace(start=theirs.offset)
        our_place, their_place = (ours.section, ours.start), (theirs.section, theirs.start)
        their_partner = self._partners.setdefault(("target", *our_place), their_place)
        our_partner = self._partners.setdefault(("candidate", *their_place), our_place)
        return (our_partner, their_partner) == (our_place, their_place)

    # How far it goes, and what it holds

    def same(self, ours: Datum, theirs: Datum) -> bool:
        pair = (id(ours.file), ours.section, ours.offset, theirs.section, theirs.offset)
        if pair in self._assumed:
            return True
        if ours.symbol is None and ours.end - ours.offset > theirs.end - theirs.offset and ours.is_text:
            ours = self._without_others_strings(ours)
        start, end = self._start(ours, theirs), self._end(ours, theirs)
        if start >= end:
            return bool(ours.symbol and theirs.symbol and ours.symbol.name == theirs.symbol.name)
        fits = self._has_room(theirs, end) and self._may_take_in(ours, theirs, end)
        if not (fits and _same_bytes(ours, theirs, start, end)):
            self._note_length(ours, theirs)
            return False
        self._assumed.add(pair)
        if self._same_pointers(ours, theirs, start, end) and self._is_in_order(ours, theirs, start, end):
            return True
        self._assumed.discard(pair)
        return False

    def _without_others_strings(self, ours: Datum) -> Datum:
        """Clang can pool a file's strings, and reach them all from the first. Those that others reach are theirs."""
        if ours.file is not self.target.file or self._is_private(ours):
            return ours
        own_reach, others = 0, []
        for function, added in offsets_added_to(ours):
            if function == self.target.symbol:
                own_reach = max(own_reach, added)
            elif added > 0 and ours.read(added - 1, added) == b"\0":
                others.append(added)
        cuts = [ours.offset + added for added in others if added > own_reach]
        return ours._replace(end=min([ours.end, *cuts]))

    def _start(self, ours: Datum, theirs: Datum) -> int:
        """From the place. Code may point into the middle of a table or a string, and nowhere at its start."""
        our_start, their_start = min(ours.start, _start_of_text(ours)), min(theirs.start, _start_of_text(theirs))
        label = theirs.file.label_before(theirs.section, theirs.offset)
        if theirs.symbol is None and label and not label.size and not self._is_projects(label):
            is_unmarked = not uses(theirs.file, theirs.section, label.offset, theirs.offset)
            their_start = label.offset if is_unmarked else their_start
        return min(our_start - ours.offset, their_start - theirs.offset)

    def _end(self, ours: Datum, theirs: Datum) -> int:
        """From the place. Each side is cut into pieces by its own labels and pointers, and only whole pieces count."""
        if ours.symbol is None and not self._is_candidates(theirs):
            # The context says how long it is. In the target, whatever nothing points at seems a part of it.
            return theirs.least_length(may_be_assembly=False)
        end = 0
        while True:
            needed = max(ours.least_length(may_be_assembly=True), theirs.least_length(may_be_assembly=False))
            if needed <= end:
                return end
            end = needed
            ours, theirs = ours.covering(end), theirs.covering(end)

    def _has_room(self, theirs: Datum, end: int) -> bool:
        """What comes after it in the context is no part of it, even if it has the right bytes."""
        for label in theirs.file.labels_after(theirs.section, theirs.offset):
            if label.offset >= theirs.offset + end:
                break
            if self._is_projects(label) and self._is_candidates(theirs):
                return False
        return True

    def _may_take_in(self, ours: Datum, theirs: Datum, end: int) -> bool:
        """Whether the candidate's data may run on past the target's piece, which may be only a part of a thing."""
        if ours.offset + end <= ours.end:
            return True
        if ours.symbol and ours.has_size and not ours.symbol.is_global:
            return ours.offset + end <= next_label(ours.file, ours.section, ours.start)
        # The context's statics may have no names, and then seem one thing up to the next that this function uses.
        # A round float among them reads as a short text: 60.0f is "Bp".
        is_string = theirs.is_text and (
            theirs.is_constant or _ROUND_FLOAT.match(theirs.holder.data, theirs.offset) is None
        )
        may_be_several = not (theirs.symbol or is_string) and self._is_projects(
            theirs.file.section_symbol(theirs.section)
        )
        if self._is_candidates(theirs) and not may_be_several and self._is_private(ours):
            return self._is_private(ours._replace(end=ours.offset + end), ours.end)
        return True

    def _note_length(self, ours: Datum, theirs: Datum) -> None:
        """A diff shows only how data begins."""
        our_room, their_room = ours.end - ours.offset, theirs.end - theirs.offset
        shared = min(our_room, their_room, max(_WORD, min(ours.filled, theirs.filled)))
        if shared > 0 and our_room != their_room and _same_bytes(ours, theirs, 0, shared):
            self.notes[
                f"{_name(ours)} begins as the candidate's data does, but has {our_room} bytes where that has "
                f"{their_room}, padding included."
            ] = None

    def _same_pointers(self, ours: Datum, theirs: Datum, start: int, end: int) -> bool:
        our_pointers, their_pointers = ours.pointers(start, end), theirs.pointers(start, end)
        if our_pointers.keys() != their_pointers.keys():
            return False
        if our_pointers and self._is_private(ours):
            self._own_pointers.update((ours.section, ours.offset + at) for at in our_pointers)
        return all(self._same_pointer(pointer, their_pointers[at], ours.file) for at, pointer in our_pointers.items())

    # Where it lies

    def _is_in_order(self, ours: Datum, theirs: Datum, start: int, end: int) -> bool:
        """The linker keeps the compiler's order. What other functions use too was put in its place by the first."""
        if not (self._is_candidates(theirs) and self._is_private(ours)):
            return True
        span = _Span(ours.offset + start, theirs.offset + start, end - start)
        spans = self._spans.setdefault((ours.section, theirs.section), [])
        position = bisect_left(spans, span)
        follows = position == 0 or spans[position - 1].may_precede(span)
        if follows and (position == len(spans) or span.may_precede(spans[position])):
            spans.insert(position, span)
            return True
        self.notes[
            f"{_name(ours)} has the right content, but not its place among the function's data. Define statics and "
            "write literals in the target's order, and as many times."
        ] = None
        return False

    def unmarked_followers(self, ours: Datum, theirs: Datum) -> Iterator[tuple[Datum, Datum]]:
        """The candidate's statics that come next and that nothing points at, each with what the target has there."""
        shift = ours.offset - theirs.offset
        for label in theirs.file.labels_after(theirs.section, theirs.offset):
            follower = datum_at(theirs.file, label, 0)
            if label.is_global or uses(theirs.file, theirs.section, follower.start, follower.end):
                return
            if label.kind == objects.DATA and not self._is_projects(label):
                yield _datum_in(ours, label.offset + shift), follower

    def steps_inside(self, ours: Datum, theirs: Datum) -> Iterator[int]:
        """For an address that may lie just outside the data that it is for: how far it is to that data's start.

        A loop stops at `table + 4`, and `table[i - 1]` counts from `table - 1`. What lies there is another's data,
        which the candidate need not have.
        """
        if not self._is_vacant(theirs) or self._would_be_lost(ours):
            return
        file, section = theirs.file, theirs.section
        if 0 < theirs.offset <= theirs.holder.size:
            before = _datum_in(theirs, theirs.offset - 1)
            start = before.start if before.symbol else previous_boundary(file, section, before.offset)
            is_past_end = theirs.symbol is None or theirs.offset == theirs.start or self._is_candidates(theirs)
            if is_past_end and uses(file, section, start, theirs.offset):
                yield start - theirs.offset
        if theirs.offset < 0:
            yield -theirs.offset
        elif label := next(file.labels_after(section, theirs.offset), None):
            is_unmarked = not uses(file, section, label.offset, label.offset + 1)
            if is_unmarked and not self._is_projects(label):
                yield label.offset - theirs.offset

    def steps_to_possible_bases(self, ours: Datum, theirs: Datum, names: frozenset[str]) -> list[int]:
        """For an address among the context's statics: how far it is to each variable that it may be counted from.

        IDO folds `sTable[i - 1]` into an offset in the section, which lands in whatever comes before the table. The
        object does not say what it was counted from, but that must be a variable which the source names.
        """
        file, section = theirs.file, theirs.section
        following = next(file.labels_after(section, theirs.offset), None)
        if not (file.is_from_ido and following and self._is_projects(following)) or self._would_be_lost(ours):
            return []
        labels = file.labels_after(section, -1)
        return [label.offset - theirs.offset for label in labels if plain_name(label) in names]

    def _is_vacant(self, theirs: Datum) -> bool:
        """Whether the candidate has nothing of its own at the place."""
        if not 0 <= theirs.offset < theirs.holder.size or not self._is_candidates(theirs):
            return True
        if theirs.has_size or theirs.filled or (theirs.symbol and theirs.offset == theirs.start):
            return False
        return theirs.end == theirs.holder.size or theirs.end - theirs.offset < _WORD

    def _would_be_lost(self, ours: Datum) -> bool:
        """Whether the target has data of the function's own at the place, which the candidate must then have too."""
        if ours.symbol:
            return not ours.symbol.is_global and ours.offset == ours.start and self._is_private(ours)
        start = previous_boundary(ours.file, ours.section, ours.offset - 1)
        return ours.filled > 0 and self._is_private(ours, start)


def _datum_in(neighbour: Datum, offset: int) -> Datum:
    """At an offset in the same section."""
    return datum_at(neighbour.file, neighbour.file.section_symbol(neighbour.section), offset)


def _name(ours: Datum) -> str:
    return f"The target's {ours.symbol.name if ours.symbol else f'data at {ours.holder.name}{ours.offset:+#x}'}"


def _named_place(datum: Datum) -> tuple[str, bool, int] | None:
    """By the name before it, and the distance from that. A function's own `count` is not the file's."""
    label = datum.symbol or datum.file.label_before(datum.section, datum.offset)
    return (plain_name(label), has_own_name(label), datum.offset - label.offset) if label else None


def _is_literal_among_variables(theirs: Datum) -> bool:
    return theirs.is_literal and not theirs.holder.is_constant


def _start_of_text(datum: Datum) -> int:
    """For `"Start" + 2`, where the string starts. For anything else, the place itself."""
    if datum.symbol or datum.offset <= 0 or not datum.is_text:
        return datum.offset
    earliest = previous_boundary(datum.file, datum.section, datum.offset - 1)
    head = _TEXT_AT_END.search(datum.holder.data, earliest, datum.offset)
    if head is None or head.start() % min(datum.holder.alignment, _WORD):
        return datum.offset
    is_marked = head.start() in datum.file.labels(datum.section) or uses(
        datum.file, datum.section, head.start(), datum.offset
    )
    return datum.offset if is_marked else head.start()


def _same_bytes(ours: Datum, theirs: Datum, start: int, end: int) -> bool:
    if not all(side.offset + start >= 0 and side.offset + end <= side.holder.size for side in (ours, theirs)):
        return False
    # A section of zeros can be far too large to spell out.
    are_zeros = not ours.holder.data and not theirs.holder.data
    return are_zeros or ours.read(start, end) == theirs.read(start, end)


def unused_statics(target: Function, candidate: Function, is_candidates: Callable[[Symbol], bool]) -> Iterator[Symbol]:
    """The candidate's statics that nothing uses and that the target's file lacks. The linker would keep them."""
    file = candidate.file
    for symbol in file.by_name.values():
        if symbol.is_global or symbol.kind != objects.DATA or not symbol.is_defined or not is_candidates(symbol):
            continue
        datum = datum_at(file, symbol, 0)
        # Code may reach it from an address before it. It was then compared with what follows that.
        if uses(file, datum.section, -datum.holder.size, datum.end):
            continue
        content = datum.holder.data[datum.offset : datum.offset + datum.filled]
        homes = [home for home in target.file.sections if home.name == datum.holder.name and home.size]
        if not any(datum.pointers(0, datum.filled) or content in home.data for home in homes):
            yield symbol
