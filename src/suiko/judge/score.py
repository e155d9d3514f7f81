"""How far a candidate is from the target: structure first, then registers, then the stack."""

import re
import zlib
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from suiko.machine import objects
from suiko.machine.data import Datum, datum_at
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow
from suiko.machine.references import Reference, named, plain_name, references

# Names made unique for a batch end like this.
BATCH_SUFFIX = re.compile(r"__sk\d+$")
_READS_FIRST = re.compile(r"s[bhwd](?:[lr]|c1)?|m[ut]\w+|divu?|c\..*|ctc1")
MAX_CACHED_OUTPUTS = 10_000
_STRUCTURE, _MISSING, _BRANCH, _RENAMING, _STACK_SHIFT, _ROW = 10.0, 6.0, 10.0, 1.5, 2.0, 0.4
# A row that differs only as a result of a slip or a shift further up counts for little.
_SLIP, _FRAME_WORD, _FOLLOWING_ROW = 3.0, 0.3, 0.03


class Score(NamedTuple):
    """A cost of 0 only nominates a candidate; the verdict decides."""

    cost: float
    # Offsets of the target's instructions that differ.
    blame: frozenset[int]
    # Equal for candidates that compile to the same code.
    output: int
    # Places on the stack, from its top: the target's, and the candidate's in its stead. Empty if all agree.
    slots: frozenset[tuple[int, int]] = frozenset()


class Token(NamedTuple):
    """One row, at three levels of detail, as small numbers for the aligner."""

    kind: int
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


class Scorer:
    def __init__(self, target: Function, temporaries: Sequence[Sequence[str]] = ()) -> None:
        """`temporaries` are the registers that the compiler hands out in turn."""
        self.target = target
        self._turns = {
            f"${name}": (kind, at, len(names))
            for kind, names in enumerate(temporaries)
            for at, name in enumerate(names)
        }
        self._numbers: dict[Hashable, int] = {}
        self._tokens: dict[Hashable, Token] = {}
        self._keys: dict[Hashable, Hashable] = {}
        self._keyed_file = target.file
        self._scores: dict[int, Score] = {}
        self.ours = self.tokens(target)
        self._bag = sorted(self.ours.shapes)
        self._whole = self._fingerprint(target)

    def _key(self, function: Function, reference: Reference, depth: int = 0) -> Hashable:
        """Equal for references that are likely the same. The verdict is stricter."""
        symbol = reference.symbol
        if symbol.section == function.symbol.section:
            return self._place(function, reference, depth)
        if function.file is not self._keyed_file:
            self._keyed_file, self._keys = function.file, {}
        cached = (symbol, reference.addend, reference.field.kind)
        key = self._keys.get(cached)
        if key is None:
            key = self._place(function, reference, depth)
            # What a jump table holds is relative to its function.
            if not symbol.is_defined or not references(function.file, symbol.section):
                self._keys[cached] = key
        return key

    def _place(self, function: Function, reference: Reference, depth: int) -> Hashable:
        if (label := function.label_of(reference)) is not None:
            return label
        file = function.file
        symbol, addend = named(file, reference.symbol, reference.addend)
        name = BATCH_SUFFIX.sub("", symbol.name)
        if not symbol.is_defined and name in self.target.file.by_name:
            file, symbol = self.target.file, self.target.file.by_name[name]
        if symbol.section == objects.ABSOLUTE:
            return symbol.offset + addend
        if symbol.is_defined and not file.sections[symbol.section].is_code:
            datum = datum_at(file, symbol, addend)
            if datum.is_constant or symbol.kind == objects.SECTION:
                return self._content(function if file is function.file else self.target, datum, depth)
            name = plain_name(symbol._replace(name=name))
        return name, addend & 0xFFFF if reference.field.kind == "lo" else addend & ~(symbol.is_thumb or addend == 1)

    def _content(self, function: Function, datum: Datum, depth: int) -> Hashable:
        length = min(datum.length, 512)
        pointers = datum.pointers(0, length).values() if depth < 2 else ()
        keys = [self._key(function, pointer, depth + 1) for pointer in pointers]
        # A case moves whenever the code before it changes, so only its rank is compared.
        order = sorted({key for key in keys if isinstance(key, int)})
        ranked = tuple(order.index(key) if isinstance(key, int) else key for key in keys)
        return (datum.read(0, length) or b"").rstrip(b"\0"), ranked

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _token(self, row: Row, place: Hashable) -> Token:
        if row.opcode is None:
            number = self._number((row.size, row.bits, place))
            return Token(self._number(row.size), number, number, (), 0)
        isa, operands, mnemonic = self.target.isa, row.opcode.operands, row.opcode.mnemonic
        stack = isa.stack_operand.search(operands)
        shape = isa.registers.sub("R", isa.stack_operand.sub("S", operands))
        return Token(
            self._number(mnemonic),
            self._number((mnemonic, shape, place)),
            self._number((row.bits, place)),
            tuple(isa.registers.findall(operands)),
            int(stack[0].lstrip("#"), 0) if stack else 0,
            row.opcode.flow is Flow.NEXT and not _READS_FIRST.fullmatch(mnemonic),
        )

    def _identity(self, function: Function, row: Row) -> tuple[Row, Hashable]:
        if row.reference is None:
            return row, None if row.label is None else "label"
        place, write = self._key(function, row.reference), row.reference.field.write
        if row.second:
            return row, (place, self._key(function, row.second))
        if isinstance(place, int) and write:
            bits = row.bits | write(place)
            return row._replace(bits=bits, opcode=row.opcode and function.isa.decode(bits)), None
        return row, place

    def tokens(self, function: Function, with_data: bool = False) -> Tokens:
        """A pool load stands for what it loads, so the pool itself is left out unless asked for."""
        rows, found, known = [], [], self._tokens
        for original in function.rows:
            row, opcode = original, original.opcode
            if opcode is None and not with_data and row.label is None:
                continue
            place: Hashable = None
            if opcode and opcode.literal_size and row.label in function.by_offset:
                literal, place = self._identity(function, function.by_offset[row.label])
                place = literal.bits, place
            elif row.reference or row.label is not None:
                row, place = self._identity(function, row)
            key = (row.bits, place, opcode is None and row.size)
            token = known.get(key)
            if token is None:
                token = known[key] = self._token(row, place)
            rows.append(original)
            found.append(token)
        return Tokens(rows, tuple([token[0] for token in found]), tuple([token[1] for token in found]), found)

    def _fingerprint(self, function: Function) -> int:
        """The same in every process, unlike the tokens' numbers."""
        places = [self._key(function, row.reference) for row in function.rows if row.reference]
        places += [self._key(function, row.second) for row in function.rows if row.second]
        layout = hash(tuple([row[2] ^ (row[4] or 0) << 32 for row in function.rows]))
        return layout ^ zlib.crc32(repr(places).encode())

    def score(self, candidate: Function) -> Score:
        output = self._fingerprint(candidate)
        if output not in self._scores:
            if len(self._scores) >= MAX_CACHED_OUTPUTS:
                self._scores.clear()
            self._scores[output] = (
                Score(0.0, frozenset(), output) if output == self._whole else self._measure(candidate, output)
            )
        return self._scores[output]

    def _measure(self, candidate: Function, output: int) -> Score:
        ours, theirs = self.ours, self.tokens(candidate)
        blame: set[int] = set()
        pairs: list[tuple[int, Token, Token]] = []
        branches: list[tuple[Row, Row]] = []
        aligned: dict[int | None, int] = {}
        edits = 0
        for span in Levenshtein.opcodes(ours.shapes, theirs.shapes):
            start, end, their_start, their_end = span.src_start, span.src_end, span.dest_start, span.dest_end
            if span.tag != "equal":
                edits += max(end - start, their_end - their_start)
                blame.update(row.offset for row in ours.rows[max(0, start - (start == end)) : end + (start == end)])
                continue
            for index in range(start, end):
                their_index = index - start + their_start
                row, their_row = ours.rows[index], theirs.rows[their_index]
                aligned[row.offset] = their_row.offset
                if row.label is not None and not (row.opcode and row.opcode.literal_size):
                    branches.append((row, their_row))
                pairs.append((row.offset, ours.all[index], theirs.all[their_index]))
        astray = [
            row.offset for row, their_row in branches if aligned.get(row.label, their_row.label) != their_row.label
        ]
        blame.update(astray)
        missing = Indel.distance(self._bag, sorted(theirs.shapes))
        cost = (
            _STRUCTURE * (edits + Levenshtein.distance(ours.kinds, theirs.kinds)) / 2
            + _MISSING * missing / 2
            + _BRANCH * len(astray)
            + self._register_cost(pairs, blame)
        )
        stack_cost, slots = _stack_cost(pairs, blame)
        return Score(round(max(cost + stack_cost, _ROW), 2), frozenset(blame), output, slots)

    def _register_cost(self, pairs: list[tuple[int, Token, Token]], blame: set[int]) -> float:
        """One temporary too many moves all that follow along by one: one slip, blamed where it starts."""
        renamings: set[tuple[str, str]] = set()
        turns, slips, since, cost = self._turns, [0, 0], [0, 0], 0.0
        for index, (offset, token, other) in enumerate(pairs):
            if turns and token.registers and (first := turns.get(token.registers[0])) and token.writes:
                kind, at, count = first
                if (their := turns.get(other.registers[0])) and their[0] == kind:
                    if slips[kind] != (slip := (their[1] - at) % count):
                        blame.update(pair[0] for pair in pairs[max(since[kind], index - 12) : index + 1])
                        cost += _SLIP
                    slips[kind], since[kind] = slip, index
            if token.exact != other.exact and (token.stack == other.stack or token.registers != other.registers):
                changed = [pair for pair in zip(token.registers, other.registers, strict=False) if pair[0] != pair[1]]
                named = [(old, new) for old, new in changed if old not in turns or new not in turns]
                renamings.update(named)
                if changed and not named and any(slips):
                    cost += _FOLLOWING_ROW
                else:
                    cost += _ROW
                    blame.add(offset)
        return cost + _RENAMING * len(renamings)


def _stack_cost(pairs: list[tuple[int, Token, Token]], blame: set[int]) -> tuple[float, frozenset[tuple[int, int]]]:
    moved = [(offset, token.stack - other.stack) for offset, token, other in pairs if token.stack != other.stack]
    if not moved:
        return 0.0, frozenset()
    frame, their_frame = min((token.stack, other.stack) for _, token, other in pairs)
    frame, their_frame = (frame, their_frame) if frame < 0 else (0, 0)
    # Whatever moves with the frame's size is one difference.
    growth = abs(frame - their_frame)
    shifts = {shift for _, shift in moved if abs(shift) != growth}
    blame.update(offset for offset, shift in moved if shift in shifts)
    slots = ((token.stack + frame, other.stack + their_frame) for _, token, other in pairs if token.stack > 0)
    cost = (
        _STACK_SHIFT * (len(shifts) + bool(growth)) + _FRAME_WORD * min(growth // 4, 20) + _FOLLOWING_ROW * len(moved)
    )
    return cost, frozenset([(frame, their_frame), *slots])


def align(ours: Tokens, theirs: Tokens) -> Iterator[tuple[int | None, int | None]]:
    """Pairs of row numbers: by shape, and between such runs by mnemonic."""
    start = their_start = 0
    for block in Levenshtein.opcodes(ours.shapes, theirs.shapes).as_matching_blocks():
        gap = Levenshtein.opcodes(ours.kinds[start : block.a], theirs.kinds[their_start : block.b])
        for span in gap:
            low, high, their_low, their_high = span.src_start, span.src_end, span.dest_start, span.dest_end
            for step in range(max(high - low, their_high - their_low)):
                yield (
                    start + low + step if low + step < high else None,
                    their_start + their_low + step if their_low + step < their_high else None,
                )
        start, their_start = block.a + block.size, block.b + block.size
        yield from zip(range(block.a, start), range(block.b, their_start), strict=True)
