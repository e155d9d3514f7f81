"""Decides whether two references come to the same thing once linked."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from suiko.errors import ObjectError
from suiko.judge.contents import Contents, IsProjects
from suiko.machine import objects
from suiko.machine.addresses import added_offsets
from suiko.machine.data import Datum, ProjectSymbols, datum_at
from suiko.machine.function import Function, Row, read_compiled, read_function, read_unnamed
from suiko.machine.mangling import is_named_by_content
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import Reference, named, uses


class _Destination(NamedTuple):
    """What a reference points at, by the symbol that covers the place if there is one."""

    file: ObjectFile
    symbol: Symbol
    addend: int

    @property
    def offset(self) -> int:
        return self.symbol.offset + self.addend

    @property
    def is_code(self) -> bool:
        return self.symbol.is_defined and self.file.sections[self.symbol.section].is_code

    @property
    def is_unnamed(self) -> bool:
        return self.symbol.kind == objects.SECTION

    def as_external(self) -> "_Destination":
        return self._replace(symbol=self.symbol._replace(section=objects.UNDEFINED, offset=0))


def _destination(file: ObjectFile, reference: Reference) -> _Destination:
    return _Destination(file, *named(file, reference.symbol, reference.addend))


def _lacks_thumb_bit(reference: Reference, symbol: Symbol) -> bool:
    """The linker marks an address as Thumb only if it is given by the function's name."""
    is_given_by_place = reference.field.kind == "word" and symbol.is_thumb and not reference.symbol.is_thumb
    return is_given_by_place and reference.addend % 2 == 0


def _moved(file: ObjectFile, reference: Reference, step: int) -> Reference:
    """To the place that lies a step further on, whatever is there."""
    return Reference(reference.field, file.section_symbol(reference.symbol.section), reference.offset + step)


def _local_datum(file: ObjectFile, reference: Reference) -> Datum | None:
    symbol = reference.symbol
    if not symbol.is_defined or file.sections[symbol.section].is_code:
        return None
    return datum_at(file, symbol, reference.addend)


class Places:
    """One target against one candidate."""

    def __init__(
        self,
        target: Function,
        candidate: Function,
        project: ProjectSymbols,
        is_projects: IsProjects,
        names: frozenset[str] = frozenset(),
    ) -> None:
        """`names` are those in the candidate's source, if that is known."""
        self._names = names
        self.target, self.candidate, self.project, self.is_projects = target, candidate, project, is_projects
        self._contents = Contents(target, candidate, is_projects, self.same)
        # Helpers that match, or are being compared: they may call each other.
        self._assumed: set[Hashable] = set()

    @property
    def notes(self) -> list[str]:
        return list(self._contents.notes)

    # Rows

    def same_code(self) -> bool:
        ours, theirs = self.target, self.candidate
        if ours.dialect != theirs.dialect or len(ours.rows) != len(theirs.rows):
            return False
        return all(a.label == b.label and self.same_row(a, b) for a, b in zip(ours.rows, theirs.rows, strict=True))

    def same_row(self, ours: Row, theirs: Row) -> bool:
        """Apart from labels, which the caller lines up."""
        if ours.size != theirs.size or (ours.label is None) != (theirs.label is None):
            return False
        if (ours.second is None) != (theirs.second is None):
            return False
        if ours.second and theirs.second and not self._same_operand(ours, ours.second, theirs.second):
            return False
        if ours.reference and theirs.reference:
            return ours.bits == theirs.bits and self._same_operand(ours, ours.reference, theirs.reference)
        reference = ours.reference or theirs.reference
        if reference is None:
            return ours.bits == theirs.bits
        # One side has a number where the other has a symbol.
        if (ours.bits ^ theirs.bits) & ~reference.field.mask:
            return False
        return self._linked_bits(ours, self.target.file) == self._linked_bits(theirs, self.candidate.file)

    def _same_operand(self, row: Row, ours: Reference, theirs: Reference) -> bool:
        """Code may use an address to reach more than the data that lies there."""
        our_data, their_data = _local_datum(self.target.file, ours), _local_datum(self.candidate.file, theirs)
        if our_data is None or their_data is None or theirs.symbol.is_global:
            return self.same(ours, theirs)
        if not self.same(ours, theirs):
            steps = self._contents.steps_inside(our_data, their_data)
            if any(self._same_further_on(ours, theirs, step) for step in steps):
                return True
            steps_to_bases = self._contents.steps_to_possible_bases(our_data, their_data, self._names)
            return bool(steps_to_bases) and all(self._same_further_on(ours, theirs, step) for step in steps_to_bases)
        if not all(self._contents.same(*pair) for pair in self._contents.unmarked_followers(our_data, their_data)):
            return False
        return all(self._same_further_on(ours, theirs, step) for step in self._steps_to_neighbours(row, ours))

    def _same_further_on(self, ours: Reference, theirs: Reference, step: int) -> bool:
        return self.same(_moved(self.target.file, ours, step), _moved(self.candidate.file, theirs, step))

    @cached_property
    def _added_offsets(self) -> dict[int, set[int]]:
        return added_offsets(self.target)

    def _steps_to_neighbours(self, row: Row, ours: Reference) -> Iterator[int]:
        """From an anchor to the target's variables that are reached only from it."""
        file, section = self.target.file, ours.symbol.section
        if ours.symbol.is_global or file.is_from_ido:
            return
        for step in sorted(self._added_offsets.get(row.offset, ())):
            neighbour = datum_at(file, file.section_symbol(section), ours.offset + step)
            start, label = neighbour.start, file.label_before(section, neighbour.offset)
            if label is None or not label.size:
                continue
            if neighbour.symbol is None:
                # A literal among the variables. It starts where the one before it ends.
                start = label.offset + label.size
            if start < neighbour.end and not uses(file, section, start, neighbour.end):
                yield start - ours.offset

    # Addresses that are known as numbers

    def _linked_bits(self, row: Row, file: ObjectFile) -> int | None:
        if row.reference is None:
            return row.bits
        address, write = self._address(row.reference, file), row.reference.field.write
        return None if address is None or write is None else row.bits | write(address)

    def _address(self, reference: Reference, file: ObjectFile) -> int | None:
        symbol = reference.symbol
        base = file.address_of(symbol)
        if base is not None:
            return base + reference.addend
        if not symbol.is_global:
            return None
        if known := self.target.file.by_name.get(symbol.name):
            base = self.target.file.address_of(known)
        if base is None:
            base = self.project.address(symbol.name)
        if base is None:
            return None
        is_thumb_address = reference.field.kind == "word" and self._is_thumb(symbol.name)
        return (base + reference.addend) | is_thumb_address

    def _is_thumb(self, name: str) -> bool:
        if self.target.file.machine != objects.ARM:
            return False
        known = self.target.file.by_name.get(name)
        symbols = [known] if known else [symbol for _, symbol in self.project.definitions(name)]
        return bool(symbols) and all(symbol.is_thumb for symbol in symbols)

    # References

    def same(self, ours: Reference, theirs: Reference, home: ObjectFile | None = None) -> bool:
        """`home` is the object that holds our reference, if not the target's own."""
        if (ours.field.kind, ours.field.at) != (theirs.field.kind, theirs.field.at):
            return False
        own_file = self.target.file
        our_end, their_end = _destination(home or own_file, ours), _destination(self.candidate.file, theirs)
        if our_end.file is not own_file and our_end.symbol.is_global and our_end.symbol.name in own_file.by_name:
            # Data in another object, such as a jump table, that points back into the target's.
            our_end = _Destination(own_file, own_file.by_name[our_end.symbol.name], our_end.addend)
            ours = Reference(ours.field, our_end.symbol, our_end.addend)
        if (their_label := self.candidate.label_of(theirs)) is not None:
            return our_end.file is own_file and self.target.label_of(ours) == their_label
        if _lacks_thumb_bit(ours, our_end.symbol) != _lacks_thumb_bit(theirs, their_end.symbol):
            return False
        if their_end.is_code:
            return self._same_callee(ours.field.kind, our_end, their_end)
        return self._same_data(ours.field.kind, our_end, their_end)

    def _same_name(self, kind: str, ours: _Destination, theirs: _Destination) -> bool:
        """Two names may be one place, or a known distance apart."""
        our_offset, their_offset = ours.addend, theirs.addend
        is_same_name = ours.symbol.name == theirs.symbol.name
        if not is_same_name or ours.symbol.section == theirs.symbol.section == objects.ABSOLUTE:
            distance = self._distance(ours, theirs)
            if distance is None:
                return False
            our_offset, their_offset = ours.offset, ours.symbol.offset + distance + theirs.addend
        if kind == "word" and our_offset != their_offset:
            # The linker sets the low bit of a Thumb function's address.
            is_odd = is_same_name or ours.symbol.is_thumb or our_offset & 1 == 1
            return is_odd and our_offset | 1 == their_offset | 1 and self._is_thumb(theirs.symbol.name)
        # The upper half is judged at its own instruction.
        return (our_offset - their_offset) & (0xFFFF if kind == "lo" else 0xFFFFFFFF) == 0

    def _distance(self, ours: _Destination, theirs: _Destination) -> int | None:
        """From our symbol to theirs, once linked."""
        name, section = theirs.symbol.name, ours.symbol.section
        known = theirs.symbol if theirs.symbol.section == objects.ABSOLUTE else ours.file.by_name.get(name)
        if known:
            return known.offset - ours.symbol.offset if known.section == section else None
        if section == objects.ABSOLUTE:
            address = self.project.address(name)
            return None if address is None else address - ours.symbol.offset
        # A disassembler names the end of a table after whatever follows it. Without an addend, two names at one
        # address are more likely to be in two overlays.
        if section == objects.UNDEFINED and ours.addend != theirs.addend:
            return self.project.distance(ours.symbol.name, name)
        return None

    # Code

    def _same_callee(self, kind: str, ours: _Destination, theirs: _Destination) -> bool:
        """For code that is in the candidate's object."""
        is_projects = not theirs.is_unnamed and self.is_projects(theirs.symbol)
        if is_projects and self._same_name(kind, ours, theirs.as_external()):
            return True
        if ours.file is not self.target.file or not ours.is_code:
            return False
        if ours.is_unnamed or theirs.is_unnamed:
            return self._same_unnamed_code(ours, theirs)
        if is_projects or (ours.symbol.name, ours.addend) != (theirs.symbol.name, theirs.addend):
            return False
        return self._same_helper(ours, theirs, is_named=True)

    def _same_unnamed_code(self, ours: _Destination, theirs: _Destination) -> bool:
        """IDO's static functions in a stripped object, or the `bx r3` that GCC adds for Thumb's calls."""
        if theirs.symbol.is_global or ours.symbol.is_global:
            return False
        if not 0 <= ours.offset < ours.file.sections[ours.symbol.section].size:
            # Bytes copied from a program can branch out of their file. Only the distance is known.
            return ours.offset - self.target.symbol.offset == theirs.offset - self.candidate.symbol.offset
        return self._same_helper(ours, theirs, is_named=False)

    def _same_helper(self, ours: _Destination, theirs: _Destination, is_named: bool) -> bool:
        """A function that the candidate brings along must be the target's own, and match too."""
        pair = (ours.symbol.section, ours.offset, theirs.symbol.section, theirs.offset)
        if pair in self._assumed:
            return True
        try:
            if is_named:
                helper = read_compiled(theirs.file, theirs.symbol.name)
                original = read_function(ours.file, ours.symbol.name, helper.size)
            else:
                isa, is_thumb = self.target.isa, self.target.isa.name == "thumb"
                helper = read_unnamed(theirs.file, theirs.symbol.section, isa.aligned(theirs.offset), is_thumb)
                original = read_unnamed(ours.file, ours.symbol.section, isa.aligned(ours.offset), is_thumb)
        except ObjectError:
            return False
        inner = Places(original, helper, self.project, self.is_projects)
        inner._assumed = self._assumed
        self._assumed.add(pair)
        if not inner.same_code():
            self._assumed.discard(pair)
        return pair in self._assumed

    # Data

    def _same_data(self, kind: str, ours: _Destination, theirs: _Destination) -> bool:
        """Also for any name that the candidate does not define."""
        symbol = theirs.symbol
        if ours.symbol.name == symbol.name and is_named_by_content(symbol.name):
            return ours.addend == theirs.addend
        if symbol.is_defined and not symbol.is_global:
            return self._same_literal_or_static(ours, datum_at(*theirs))
        return self._same_name(kind, ours, theirs) and (not symbol.is_defined or self._same_definition(ours, symbol))

    def _definitions(self, ours: _Destination) -> list[Datum]:
        """Several, where a project keeps several builds."""
        symbol = ours.symbol
        if not symbol.is_defined:
            symbol = ours.file.by_name.get(symbol.name, symbol)
        is_here = symbol.section != objects.UNDEFINED
        definitions = [(ours.file, symbol)] if is_here else self.project.definitions(symbol.name)
        return [datum_at(file, found, ours.addend) for file, found in definitions if found.is_defined]

    def _same_literal_or_static(self, ours: _Destination, theirs: Datum) -> bool:
        definitions = self._definitions(ours)
        if not definitions and theirs.is_constant:
            self._note_unchecked(ours.symbol.name, "Use that name in place of the literal.")
        return bool(definitions) and all(self._contents.same_unnamed(datum, theirs) for datum in definitions)

    def _same_definition(self, ours: _Destination, symbol: Symbol) -> bool:
        """A candidate that defines a global must give it the project's value and size. The context's own stays."""
        if self.is_projects(symbol):
            return True
        theirs = datum_at(self.candidate.file, symbol, 0)
        if not theirs.holder.data:
            # Without a value it may be meant as a mere declaration, unless it would take the place of the target's.
            replaced = self.target.file.by_name.get(symbol.name)
            if replaced is None or not (replaced.is_defined and replaced.size):
                return True
        definitions = self._definitions(_Destination(ours.file, symbol, 0).as_external())
        if not definitions:
            self._note_unchecked(symbol.name, "Declare it `extern`, with no value.")
            return False
        return all(self._contents.same(datum, theirs) for datum in definitions)

    def _note_unchecked(self, name: str, cure: str) -> None:
        note = f"The value of {name} could not be checked: no object of the project defines it. {cure}"
        self._contents.notes[note] = None
