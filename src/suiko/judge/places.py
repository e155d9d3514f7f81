"""Decides whether two references come to the same thing once linked."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property

from suiko.errors import ObjectError
from suiko.machine import objects
from suiko.machine.data import Datum, ProjectSymbols, datum_at
from suiko.machine.function import Function, Row, read_compiled, read_function
from suiko.machine.mangling import is_named_by_content
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, is_pointed_at, named, plain_name, references

# Whether a function or variable in the candidate's object is the project's own, and so known by its name alone.
IsProjects = Callable[[Symbol], bool]
_STRING = re.compile(rb"[\t\n\r\x1b\x20-\xff]+\0{1,4}")


def _is_own_data(symbol: Symbol) -> bool:
    """Whether the data belongs to its file, and so has no name that another file could use."""
    return symbol.is_defined and not symbol.is_global


def _lacks_thumb_bit(reference: Reference, symbol: Symbol) -> bool:
    """The linker marks an address as Thumb only if it is given by the function's name."""
    return (
        reference.field.kind == "word"
        and symbol.is_thumb
        and not reference.symbol.is_thumb
        and reference.addend % 2 == 0
    )


class Places:
    """One target against one candidate."""

    def __init__(self, target: Function, candidate: Function, project: ProjectSymbols, is_projects: IsProjects) -> None:
        self.target, self.candidate, self.project, self.is_projects = target, candidate, project, is_projects
        self.notes: list[str] = []
        self._assumed: set[Hashable] = set()
        self._paired: dict[tuple[str, int, int], tuple[int, int]] = {}

    def same_row(self, ours: Row, theirs: Row) -> bool:
        """Apart from labels, which the caller lines up."""
        if ours.size != theirs.size or (ours.label is None) != (theirs.label is None):
            return False
        if (ours.second or theirs.second) and not (
            ours.second and theirs.second and self.same(ours.second, theirs.second)
        ):
            return False
        if ours.reference and theirs.reference:
            return ours.bits == theirs.bits and self.same(ours.reference, theirs.reference)
        reference = ours.reference or theirs.reference
        if (ours.bits ^ theirs.bits) & ~(reference.field.mask if reference else 0):
            return False
        return self._linked_bits(ours, self.target.file) == self._linked_bits(theirs, self.candidate.file) is not None

    def _linked_bits(self, row: Row, file: ObjectFile) -> int | None:
        if row.reference is None:
            return row.bits
        address, write = self._address(row.reference, file), row.reference.field.write
        return None if address is None or write is None else row.bits | write(address)

    def _address(self, reference: Reference, file: ObjectFile) -> int | None:
        symbol = reference.symbol
        base = file.address_of(symbol)
        if base is None and symbol.is_global:
            known = self.target.file.by_name.get(symbol.name)
            base = self.target.file.address_of(known) if known else None
            base = self.project.address(symbol.name) if base is None else base
            if base is not None and reference.field.kind == "word" and self._is_thumb(symbol.name):
                return base + reference.addend | 1
        return None if base is None else base + reference.addend

    def _is_thumb(self, name: str) -> bool:
        if self.target.file.machine != objects.ARM:
            return False
        known = self.target.file.by_name.get(name)
        symbols = [known] if known else [symbol for _, symbol in self.project.definitions(name)]
        return bool(symbols) and all(symbol.is_thumb for symbol in symbols)

    def same(self, ours: Reference, theirs: Reference, home: ObjectFile | None = None) -> bool:
        """`home` is the object that holds our reference, if not the target's own."""
        home = home or self.target.file
        if (ours.field.kind, ours.field.at) != (theirs.field.kind, theirs.field.at):
            return False
        our_symbol, our_addend = named(home, ours.symbol, ours.addend)
        their_symbol, their_addend = named(self.candidate.file, theirs.symbol, theirs.addend)
        if home is not self.target.file and our_symbol.is_global and our_symbol.name in self.target.file.by_name:
            home, our_symbol = self.target.file, self.target.file.by_name[our_symbol.name]
            ours = Reference(ours.field, our_symbol, our_addend)
        if (their_label := self.candidate.label_of(theirs)) is not None:
            return home is self.target.file and self.target.label_of(ours) == their_label
        if _lacks_thumb_bit(ours, our_symbol) != _lacks_thumb_bit(theirs, their_symbol):
            return False
        if their_symbol.is_defined and self.candidate.file.sections[their_symbol.section].is_code:
            if their_symbol.kind != objects.SECTION and self.is_projects(their_symbol):
                outside = their_symbol._replace(section=objects.UNDEFINED, offset=0)
                return self._same_name(ours.field.kind, home, our_symbol, our_addend, outside, their_addend)
            return our_addend == their_addend and self._same_helper(our_symbol, their_symbol)
        if our_symbol.name == their_symbol.name and is_named_by_content(our_symbol.name):
            return our_addend == their_addend
        if _is_own_data(their_symbol):
            return self._same_own_data(
                home, our_symbol, our_addend, datum_at(self.candidate.file, their_symbol, their_addend)
            )
        if not self._same_name(ours.field.kind, home, our_symbol, our_addend, their_symbol, their_addend):
            return False
        return not their_symbol.is_defined or self._same_definition(home, their_symbol)

    def _same_definition(self, home: ObjectFile, theirs: Symbol) -> bool:
        """A candidate that gives named data a value must give it the project's."""
        if not self.candidate.file.sections[theirs.section].data:
            return True
        data = self._data(home, theirs._replace(section=objects.UNDEFINED), 0)
        if not data and not self.is_projects(theirs):
            self._note_unchecked(theirs.name, "Declare it `extern`, with no value.")
            return False
        return all(self._same_content(ours, datum_at(self.candidate.file, theirs, 0)) for ours in data)

    def _note_unchecked(self, name: str, cure: str) -> None:
        note = f"The value of {name} could not be checked: no object of the project defines it. {cure}"
        self.notes += [note] * (note not in self.notes)

    def _same_name(
        self, kind: str, home: ObjectFile, ours: Symbol, addend: int, theirs: Symbol, their_addend: int
    ) -> bool:
        if ours.name != theirs.name or ours.section == theirs.section == objects.ABSOLUTE:
            if theirs.section != objects.ABSOLUTE:
                theirs = home.by_name.get(theirs.name, theirs._replace(section=objects.UNDEFINED))
            if ours.section == objects.ABSOLUTE and theirs.section == objects.UNDEFINED:
                address = self.project.address(theirs.name)
                theirs = theirs if address is None else theirs._replace(section=objects.ABSOLUTE, offset=address)
            if ours.section != theirs.section or ours.section == objects.UNDEFINED:
                return False
            addend, their_addend = addend + ours.offset, their_addend + theirs.offset
        if kind == "word" and addend != their_addend:
            # The linker sets the low bit of a Thumb function's address.
            is_odd = ours.name == theirs.name or ours.is_thumb or addend & 1 == 1
            return is_odd and addend | 1 == their_addend | 1 and self._is_thumb(theirs.name)
        # The upper half is judged at its own instruction.
        return (addend - their_addend) & (0xFFFF if kind == "lo" else 0xFFFFFFFF) == 0

    def _same_helper(self, ours: Symbol, theirs: Symbol) -> bool:
        """A function that the candidate brings along must be the target's own, and match too."""
        if ours.name != theirs.name or self.target.file.by_name.get(ours.name) != ours:
            return False
        if ours.name in self._assumed:
            return True
        self._assumed.add(ours.name)
        try:
            helper = read_compiled(self.candidate.file, theirs.name)
            inner = Places(
                read_function(self.target.file, ours.name, helper.size), helper, self.project, self.is_projects
            )
        except ObjectError:
            return False
        inner._assumed = self._assumed
        if not inner.same_code():
            self._assumed.discard(ours.name)
        return ours.name in self._assumed

    def same_code(self) -> bool:
        ours, theirs = self.target, self.candidate
        if (ours.isa.name, ours.file.byte_order) != (theirs.isa.name, theirs.file.byte_order) or len(ours.rows) != len(
            theirs.rows
        ):
            return False
        return all(a.label == b.label and self.same_row(a, b) for a, b in zip(ours.rows, theirs.rows, strict=True))

    def _data(self, home: ObjectFile, symbol: Symbol, addend: int) -> list[Datum]:
        if not symbol.is_defined and symbol.name in home.by_name:
            symbol = home.by_name[symbol.name]
        definitions = [(home, symbol)] if symbol.section else self.project.definitions(symbol.name)
        return [datum_at(file, found, addend) for file, found in definitions if found.is_defined]

    def _same_own_data(self, home: ObjectFile, symbol: Symbol, addend: int, theirs: Datum) -> bool:
        data = self._data(home, symbol, addend)
        if not data and theirs.is_constant:
            self._note_unchecked(symbol.name, "Use that name in place of the literal.")
        return bool(data) and all(
            ours.is_constant == theirs.is_constant
            and (ours.is_constant or self._same_variable(ours, theirs))
            and self._same_content(ours, theirs)
            and all(self._same_content(*pair) for pair in self._anchored(ours, theirs))
            for ours in data
        )

    def _anchored(self, ours: Datum, theirs: Datum) -> Iterator[tuple[Datum, Datum]]:
        """Some compilers reach all of a file's statics from the address of the first. Gives the others."""
        file, shift = theirs.file, ours.offset - theirs.offset
        named_ones = {row.reference.symbol for row in self.candidate.rows if row.reference}
        for label in file.labels_after(theirs.section, theirs.offset):
            if label.is_global or label in named_ones or is_pointed_at(file, label.section, label.offset):
                return
            if label.size and file.sections[label.section].data and not self.is_projects(label):
                other = datum_at(file, label, 0)
                start = label.offset + shift
                yield Datum(ours.file, ours.section, start, start, start + label.size, label), other

    def _same_variable(self, ours: Datum, theirs: Datum) -> bool:
        """Equal content does not make two variables one."""
        if ours.file is not self.target.file:
            return False
        our_place, their_place = (ours.section, ours.start), (theirs.section, theirs.start)
        if ours.symbol and theirs.symbol and plain_name(ours.symbol) == plain_name(theirs.symbol):
            identified = ours.offset - ours.start == theirs.offset - theirs.start
        else:
            same_section = ours.file.sections[ours.section].name == theirs.file.sections[theirs.section].name
            same_spot = same_section and ours.offset == theirs.offset and not (ours.symbol or theirs.symbol)
            is_private = not (ours.symbol and ours.symbol.is_global) and our_place not in self._used_by_others
            identified = same_spot or is_private
        one_to_one = self._paired.setdefault(("target", *our_place), their_place) == their_place
        return (
            identified and one_to_one and self._paired.setdefault(("candidate", *their_place), our_place) == our_place
        )

    @cached_property
    def _used_by_others(self) -> set[tuple[int, int]]:
        file, own = self.target.file, self.target.symbol
        return {
            (reference.symbol.section, datum_at(file, reference.symbol, reference.addend).start)
            for section, holder in enumerate(file.sections)
            if holder.is_code
            for at, reference in references(file, section).items()
            if reference.symbol.is_defined
            and not file.sections[reference.symbol.section].is_constant
            and (section != own.section or not 0 <= at - own.offset < self.target.size)
        }

    def _same_content(self, ours: Datum, theirs: Datum) -> bool:
        pair = (id(ours.file), ours.section, ours.offset, theirs.section, theirs.offset)
        if pair in self._assumed:
            return True
        start = min(ours.start - ours.offset, theirs.start - theirs.offset)
        shared = min(ours.end - ours.offset, theirs.end - theirs.offset)
        end = max(ours.length, theirs.length, min(shared, 4))
        if ours.symbol is None and _is_first_string(theirs, ours):
            end = theirs.length + 1
        content = ours.read(start, end)
        if not content or content != theirs.read(start, end):
            return False
        our_pointers, their_pointers = ours.pointers(start, end), theirs.pointers(start, end)
        self._assumed.add(pair)  # Data may point back at itself.
        same = our_pointers.keys() == their_pointers.keys() and all(
            self.same(pointer, their_pointers[at], ours.file) for at, pointer in our_pointers.items()
        )
        self._assumed.discard(pair)
        return same


def _is_first_string(short: Datum, long: Datum) -> bool:
    """Strings that no code uses have nothing to mark their start, and seem part of the one before."""
    text = long.read(0, long.length) or b""
    first = _STRING.match(text)
    aligned = first is not None and first.end() % 4 == 0 and len(first[0].rstrip(b"\0")) == short.length > 3
    return aligned and re.fullmatch(rb"(?:[\t\n\r\x1b\x20-\xff]{2,}\0{1,4})+", text + b"\0") is not None
