"""How far a candidate is from the target: structure first, then registers, then the stack."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from suiko.judge.tokens import Token, Tokeniser, Tokens, data_layout
from suiko.machine.function import Function, Row

MAX_CACHED_OUTPUTS = 10_000

# What each difference costs.
_EDIT = 10.0  # A row to add, drop or replace.
_MISSING = 6.0  # On top of that, a row that is nowhere else either: it has not merely moved.
_BRANCH = 10.0  # A branch that lands elsewhere.
_SLIP = 3.0  # A temporary too many or too few, after which the compiler's rotation of them is out of step.
_STACK_SHIFT = 2.0  # Each distinct distance by which stack slots have moved.
_RENAMING = 1.5  # Each distinct pair of a register and the one in its stead.
_ROW = 0.4  # A row with another register or number.
_FRAME_WORD, _MAX_FRAME_WORDS = 0.3, 20  # Each word by which the frame's size is off.
_FOLLOWING_ROW = 0.03  # A row that differs only as a result of a slip or a shift.
# How many rows before a slip shows may have caused it.
_SLIP_REACH = 12


class Score(NamedTuple):
    """A cost of 0 only nominates a candidate; the verdict decides."""

    cost: float
    # Offsets of the target's instructions that differ.
    blame: frozenset[int]
    # Equal for candidates that compile to the same code and data.
    output: int
    # Places on the stack, from its top: the target's, and the candidate's in its stead. Empty if all agree.
    slots: frozenset[tuple[int, int]] = frozenset()
    # The part of the blame that is for more than registers and the stack.
    misshapen: frozenset[int] = frozenset()


class _Temporary(NamedTuple):
    """A register that the compiler hands out in rotation with others."""

    # Integers and floats each have their own.
    rotation: int
    position: int
    rotation_length: int


# The offset of one of the target's rows, its token, and the candidate's token of the same shape.
_Pair = tuple[int, Token, Token]


class _Alignment(NamedTuple):
    pairs: list[_Pair]
    edits: int
    # Offsets in the target: of rows that have no pair or stand beside a gap, and of branches that land elsewhere.
    unpaired: set[int]
    astray: list[int]


class Scorer:
    def __init__(self, target: Function, temporaries: Sequence[Sequence[str]] = ()) -> None:
        """`temporaries` are the registers that the compiler hands out in rotation."""
        self.target = target
        self.tokeniser = Tokeniser(target)
        self._temporaries = {
            f"${name}": _Temporary(rotation, position, len(names))
            for rotation, names in enumerate(temporaries)
            for position, name in enumerate(names)
        }
        self._ours = self.tokeniser.tokens(target)
        self._our_sorted_shapes = sorted(self._ours.shapes)
        self._our_fingerprint = self.tokeniser.fingerprint(target)
        self._scores: dict[int, Score] = {}

    def score(self, candidate: Function) -> Score:
        """The order of data costs nothing, because in a batch GCC shares strings between the candidates."""
        fingerprint = self.tokeniser.fingerprint(candidate)
        output = fingerprint ^ data_layout(candidate)
        if fingerprint == self._our_fingerprint:
            return Score(0.0, frozenset(), output)
        if output not in self._scores:
            if len(self._scores) >= MAX_CACHED_OUTPUTS:
                self._scores.clear()
            self._scores[output] = self._measure(candidate, output)
        return self._scores[output]

    def _measure(self, candidate: Function, output: int) -> Score:
        ours, theirs = self._ours, self.tokeniser.tokens(candidate)
        pairs, edits, blame, astray = _by_shape(ours, theirs)
        blame.update(astray)
        misshapen = frozenset(blame)
        # A row with the right mnemonic is half right.
        structure = _EDIT * (edits + Levenshtein.distance(ours.kinds, theirs.kinds)) / 2
        # A row that is replaced is lacking on one side, and spare on the other.
        missing = _MISSING * Indel.distance(self._our_sorted_shapes, sorted(theirs.shapes)) / 2
        registers = self._register_cost(pairs, blame)
        stack, slots = _stack_cost(pairs, blame)
        cost = structure + missing + _BRANCH * len(astray) + registers + stack
        return Score(round(max(cost, _ROW), 2), frozenset(blame), output, slots, misshapen)

    def _register_cost(self, pairs: list[_Pair], blame: set[int]) -> float:
        temporaries, slips = self._temporaries, _Slips(self._temporaries, pairs, blame)
        renamings: set[tuple[str, str]] = set()
        cost = 0.0
        for index, (offset, token, other) in enumerate(pairs):
            if temporaries and token.writes and token.registers and token.registers[0] in temporaries:
                slips.follow(index)
            if token.exact == other.exact:
                continue
            if token.stack != other.stack and token.registers == other.registers:
                continue  # That is the stack's cost.
            changed = [(old, new) for old, new in zip(token.registers, other.registers, strict=False) if old != new]
            renamed = [(old, new) for old, new in changed if old not in temporaries or new not in temporaries]
            renamings.update(renamed)
            if changed and not renamed and slips.is_out_of_step:
                cost += _FOLLOWING_ROW
            else:
                cost += _ROW
                blame.add(offset)
        return cost + _SLIP * slips.count + _RENAMING * len(renamings)


class _Slips:
    """One temporary too many moves all that follow along by one: one slip, blamed where it starts."""

    def __init__(self, temporaries: dict[str, _Temporary], pairs: list[_Pair], blame: set[int]) -> None:
        self._temporaries, self._pairs, self._blame = temporaries, pairs, blame
        self.count = 0
        # For each rotation: how far ahead the candidate is, and the last pair that showed it.
        self._ahead, self._last_seen = [0, 0], [0, 0]

    @property
    def is_out_of_step(self) -> bool:
        return any(self._ahead)

    def follow(self, index: int) -> None:
        """Takes in a pair whose target's row writes a temporary."""
        _, token, other = self._pairs[index]
        rotation, position, length = self._temporaries[token.registers[0]]
        theirs = self._temporaries.get(other.registers[0])
        if theirs is None or theirs.rotation != rotation:
            return
        ahead = (theirs.position - position) % length
        if ahead != self._ahead[rotation]:
            first_suspect = max(self._last_seen[rotation], index - _SLIP_REACH)
            self._blame.update(offset for offset, _, _ in self._pairs[first_suspect : index + 1])
            self.count += 1
        self._ahead[rotation], self._last_seen[rotation] = ahead, index


def _by_shape(ours: Tokens, theirs: Tokens) -> _Alignment:
    pairs: list[_Pair] = []
    unpaired: set[int] = set()
    branches: list[tuple[Row, Row]] = []
    their_offsets: dict[int | None, int] = {}
    edits = 0
    for span in Levenshtein.opcodes(ours.shapes, theirs.shapes):
        start, end, their_start = span.src_start, span.src_end, span.dest_start
        if span.tag != "equal":
            edits += max(end - start, span.dest_end - their_start)
            # Rows that only the candidate has are blamed on those on either side.
            blamed = ours.rows[start:end] or ours.rows[max(0, start - 1) : end + 1]
            unpaired.update(row.offset for row in blamed)
            continue
        for index in range(start, end):
            their_index = index - start + their_start
            row, their_row = ours.rows[index], theirs.rows[their_index]
            their_offsets[row.offset] = their_row.offset
            pairs.append((row.offset, ours.all[index], theirs.all[their_index]))
            if row.label is not None and not (row.opcode and row.opcode.literal_size):
                branches.append((row, their_row))
    # A branch to a row that has no pair is given the benefit of the doubt.
    astray = [row.offset for row, other in branches if their_offsets.get(row.label, other.label) != other.label]
    return _Alignment(pairs, edits, unpaired, astray)


def _stack_cost(pairs: list[_Pair], blame: set[int]) -> tuple[float, frozenset[tuple[int, int]]]:
    moved = [(offset, token.stack - other.stack) for offset, token, other in pairs if token.stack != other.stack]
    if not moved:
        return 0.0, frozenset()
    # The row that makes the frame has the lowest number, if that is negative.
    frame, their_frame = min((token.stack, other.stack) for _, token, other in pairs)
    if frame >= 0:
        frame = their_frame = 0
    # Whatever moves with the frame's size is one difference.
    growth = abs(frame - their_frame)
    shifts = {shift for _, shift in moved if abs(shift) != growth}
    blame.update(offset for offset, shift in moved if shift in shifts)
    cost = _STACK_SHIFT * len(shifts) + _FOLLOWING_ROW * len(moved)
    if growth:
        cost += _STACK_SHIFT + _FRAME_WORD * min(growth // 4, _MAX_FRAME_WORDS)
    slots = ((token.stack + frame, other.stack + their_frame) for _, token, other in pairs if token.stack > 0)
    return cost, frozenset([(frame, their_frame), *slots])
