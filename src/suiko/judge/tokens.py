"""Turns a function's rows into small numbers, which an aligner compares quickly."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from suiko.machine import objects
from suiko.machine.addresses import loop_limits
from suiko.machine.data import Datum, datum_at
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow
from suiko.machine.objects import Symbol
from suiko.machine.references import Reference, named, plain_name, references

_BATCH_SUFFIX = re.compile(r"__sk\d+(?=$|[.$])")
# MIPS's stores, moves to a coprocessor, multiplications, divisions and comparisons of floats.
_READS_FIRST_REGISTER = re.compile(r"s[bhwd](?:[lr]|c1)?|m[ut]\w+|divu?|c\..*|ctc1")
_MAX_CONTENT_BYTES, _MAX_POINTER_DEPTH, _WORD = 512, 2, 4
_LABEL, _UNNAMED_CODE, _SOME_DATA = "label", "unnamed code", "some data"


def batch_name(name: str, number: int) -> str:
    """A name made unique in a batch. It has the key of the plain one."""
    return f"{name}__sk{number}"


class Token(NamedTuple):
    """One row, at three levels of detail."""

    # Its mnemonic.
    kind: int
    # All but its registers and its stack offset.
    shape: int
    exact: int
    registers: tuple[str, ...]
    stack: int
    # Whether its first register is its result.
    writes: bool = False


class Tokens(NamedTuple):
    rows: list[Row]
    kinds: tuple[int, ...]
    shapes: tuple[int, ...]
    all: list[Token]


class _Content(NamedTuple):
    data: bytes
    pointers: tuple[Hashable, ...]


class _Keys:
    """Gives each reference a key, which is equal for those that are likely the same. The verdict is stricter.

    The key is a number for a label or a known address, a name if both sides have it, and otherwise the content.
    """

    def __init__(self, target: Function) -> None:
        self._target = target
        self._cached_file = target.file
        self._cached: dict[Hashable, Hashable] = {}
        self._variables_by_content: dict[Hashable, Hashable] | None = None
        self._limits: set[Hashable] = set()
        self._limits = {self._identify(target, limit, 0) for limit in loop_limits(target).values()}
        self._cached.clear()

    def of(self, function: Function, reference: Reference, depth: int = 0) -> Hashable:
        symbol = reference.symbol
        if symbol.section == function.symbol.section:
            return self._make(function, reference, depth)
        if function.file is not self._cached_file:
            self._cached_file, self._cached = function.file, {}
        asked = (symbol, reference.addend, reference.field.kind)
        key = self._cached.get(asked)
        if key is None:
            key = self._make(function, reference, depth)
            # What a jump table holds is relative to its function.
            if not symbol.is_defined or not references(function.file, symbol.section):
                self._cached[asked] = key
        return key

    def _make(self, function: Function, reference: Reference, depth: int) -> Hashable:
        key = self._identify(function, reference, depth)
        # What lies at a table's end differs from file to file, and any of the candidate's places could be that one.
        if self._limits and (key in self._limits or isinstance(key, _Content)):
            return _SOME_DATA
        return key

    def _identify(self, function: Function, reference: Reference, depth: int) -> Hashable:
        if (label := function.label_of(reference)) is not None:
            return label
        known = self._target.file.by_name
        symbol, addend = named(function.file, reference.symbol, reference.addend)
        name = _BATCH_SUFFIX.sub("", symbol.name)
        if not symbol.is_defined and name in known:
            function, symbol = self._target, known[name]
        if symbol.section == objects.ABSOLUTE:
            return symbol.offset + addend
        if symbol.is_defined and function.file.sections[symbol.section].is_code:
            if not self._is_known_by_name(symbol, name):
                return _UNNAMED_CODE
        elif symbol.is_defined:
            name = plain_name(symbol._replace(name=name))
            datum = datum_at(function.file, symbol, addend)
            if datum.is_constant:
                return self._of_constant(function, datum, depth)
            if not self._is_known_by_name(symbol, name):
                # Where a variable with no name ends depends on what else points at it, so only a word is sure.
                return self._content(function, datum, min(datum.length, _WORD - datum.offset % _WORD), depth)
        if reference.field.kind == "lo":
            return name, addend & 0xFFFF
        has_thumb_bit = symbol.is_thumb or addend == 1
        return name, addend & ~1 if has_thumb_bit else addend

    def _is_known_by_name(self, symbol: Symbol, name: str) -> bool:
        return symbol.kind != objects.SECTION and (symbol.is_global or name in self._target.file.by_name)

    def _of_constant(self, function: Function, datum: Datum, depth: int) -> Hashable:
        content = self._content(function, datum, datum.length, depth)
        if datum.holder.is_constant or depth or function is self._target:
            return content
        # CodeWarrior's literals lie among the variables, where the target may have a name for them.
        if self._variables_by_content is None:
            self._variables_by_content = dict(self._targets_variables())
        return self._variables_by_content.get(content, content)

    def _targets_variables(self) -> Iterator[tuple[Hashable, Hashable]]:
        target = self._target
        for reference in (row.reference for row in target.rows if row.reference):
            if reference.symbol.is_defined:
                datum = datum_at(target.file, reference.symbol, reference.addend)
                if not datum.is_code and not datum.is_constant:
                    yield self._content(target, datum, datum.length, 0), self._make(target, reference, 0)

    def _content(self, function: Function, datum: Datum, length: int, depth: int) -> Hashable:
        length = min(length, _MAX_CONTENT_BYTES)
        pointers = datum.pointers(0, length).values() if depth < _MAX_POINTER_DEPTH else ()
        keys = [self.of(function, pointer, depth + 1) for pointer in pointers]
        # A case moves whenever the code before it changes, so only its rank is compared.
        cases = sorted({key for key in keys if isinstance(key, int)})
        ranked = tuple(cases.index(key) if isinstance(key, int) else key for key in keys)
        return _Content((datum.read(0, length) or b"").rstrip(b"\0"), ranked)


class Tokeniser:
    """Its numbers mean something only beside others that it has given."""

    def __init__(self, target: Function) -> None:
        self._isa = target.isa
        self._keys = _Keys(target)
        self._numbers: dict[Hashable, int] = {}
        self._tokens: dict[Hashable, Token] = {}

    def tokens(self, function: Function, every_row: bool = False) -> Tokens:
        """Unless asked for, padding is left out, and so is the pool: a pool load stands for what it loads."""
        rows = function.rows
        if not every_row:
            rows = [row for row in _without_padding(function) if row.opcode or row.label is not None]
        found, known = [], self._tokens
        for row in rows:
            opcode = row.opcode
            place: Hashable = None
            if opcode and opcode.literal_size and row.label in function.by_offset:
                literal, place = self._with_key(function, function.by_offset[row.label])
                place = literal.bits, place
            elif row.reference or row.label is not None:
                row, place = self._with_key(function, row)
            identity = (row.bits, place, 0 if opcode else row.size)
            token = known.get(identity)
            if token is None:
                token = known[identity] = self._token(row, place)
            found.append(token)
        return Tokens(rows, tuple([token.kind for token in found]), tuple([token.shape for token in found]), found)

    def _with_key(self, function: Function, row: Row) -> tuple[Row, Hashable]:
        """An address that is known goes into the row's bits, as the linker would put it there."""
        if row.reference is None:
            return row, None if row.label is None else _LABEL
        key, write = self._keys.of(function, row.reference), row.reference.field.write
        if row.second:
            return row, (key, self._keys.of(function, row.second))
        if isinstance(key, int) and write:
            bits = row.bits | write(key)
            return row._replace(bits=bits, opcode=row.opcode and function.isa.decode(bits)), None
        return row, key

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _token(self, row: Row, place: Hashable) -> Token:
        if row.opcode is None:
            number = self._number((row.size, row.bits, place))
            return Token(self._number(row.size), number, number, (), 0)
        isa, operands, mnemonic = self._isa, row.opcode.operands, row.opcode.mnemonic
        stack = isa.stack_operand.search(operands)
        shape = isa.registers.sub("R", isa.stack_operand.sub("S", operands))
        return Token(
            kind=self._number(mnemonic),
            shape=self._number((mnemonic, shape, place)),
            exact=self._number((row.bits, place)),
            registers=tuple(isa.registers.findall(operands)),
            stack=int(stack[0].lstrip("#"), 0) if stack else 0,
            writes=row.opcode.flow is Flow.NEXT and not _READS_FIRST_REGISTER.fullmatch(mnemonic),
        )

    def fingerprint(self, function: Function) -> int:
        """Of the code, wherever it starts. It is the same in every process, unlike the tokens' numbers."""
        rows, padding = _without_padding(function), function.padding
        encodings = [row.bits for row in rows]
        labels = [row.label for row in rows if row.label is not None]
        if padding:
            labels = [label - function.padding_before(label) for label in labels]
        referring = [(row.reference, row.second) for row in rows if row.reference]
        keys = [self._keys.of(function, reference) for pair in referring for reference in pair if reference]
        return hash((tuple(encodings), tuple(labels))) ^ zlib.crc32(repr(keys).encode())


def _without_padding(function: Function) -> list[Row]:
    if not function.padding:
        return function.rows
    return [row for row in function.rows if row.offset not in function.padding]


def data_layout(function: Function) -> int:
    """A fingerprint of the order of its literals and statics, and of how far into each it points."""
    file = function.file
    own = [
        reference
        for row in function.rows
        if (reference := row.reference)
        and not reference.symbol.is_global
        and reference.symbol.is_defined
        and not file.sections[reference.symbol.section].is_code
    ]
    if not own:
        return 0
    places = sorted({(reference.symbol.section, reference.offset) for reference in own})
    layout = []
    for _, symbol, addend in own:
        rank = bisect_left(places, (symbol.section, symbol.offset + addend)) - bisect_left(places, (symbol.section,))
        label, inside = named(file, symbol, addend)
        is_sized_variable = label.kind == objects.DATA and label.size
        layout.append((rank, inside if is_sized_variable else 0))
    return hash(tuple(layout))


def align(ours: Tokens, theirs: Tokens) -> Iterator[tuple[int | None, int | None]]:
    """Pairs of row numbers: by shape, and between such runs by mnemonic."""
    our_start = their_start = 0
    for block in Levenshtein.opcodes(ours.shapes, theirs.shapes).as_matching_blocks():
        for span in Levenshtein.opcodes(ours.kinds[our_start : block.a], theirs.kinds[their_start : block.b]):
            yield from zip_longest(
                range(our_start + span.src_start, our_start + span.src_end),
                range(their_start + span.dest_start, their_start + span.dest_end),
            )
        our_start, their_start = block.a + block.size, block.b + block.size
        yield from zip(range(block.a, our_start), range(block.b, their_start), strict=True)
