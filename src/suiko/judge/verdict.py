"""Compares two functions, and says how each row differs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from suiko.errors import MissingFunctionError
from suiko.judge.contents import IsProjects
from suiko.judge.diagnostics import Problem
from suiko.judge.places import Places
from suiko.judge.score import Score, Scorer
from suiko.judge.tokens import Token, Tokens, align
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row, read_compiled, read_function
from suiko.machine.isa import Flow
from suiko.machine.listing import label_name, labelled_offsets, shown_text
from suiko.machine.loading import load_object

Kind = Literal[
    "", "missing", "extra", "opcode", "register", "stack", "immediate", "symbol", "data", "branch", "encoding"
]


class Side(NamedTuple):
    offset: int
    label: str
    text: str


class Line(NamedTuple):
    kind: Kind
    target: Side | None
    candidate: Side | None


@dataclass(frozen=True)
class Verdict:
    matched: bool = False
    # Rows that differ; None if there was nothing to compare.
    distance: int | None = None
    score: Score | None = None
    lines: tuple[Line, ...] = ()
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    # Register pins and barriers that the configuration let through.
    tricks: tuple[str, ...] = ()
    compiled: Function | None = field(default=None, repr=False)
    # As far as it was compared.
    target: Function | None = field(default=None, repr=False)


def compare(
    target: Function,
    candidate: Function,
    project: ProjectSymbols,
    scorer: Scorer | None = None,
    is_projects: IsProjects = lambda symbol: symbol.is_global,
    names: frozenset[str] = frozenset(),
) -> Verdict:
    scorer = scorer or Scorer(target)
    if target.dialect != candidate.dialect:
        said = f"The target is {target.dialect} but the candidate is {candidate.dialect}. Check the compiler's flags."
        return Verdict(problems=(Problem(said),))
    score = scorer.score(candidate)
    if candidate.size > target.size and not target.symbol.size:
        # Compilers leave unreachable code at a function's end, and a target without a size cannot say so.
        longer = read_function(target.file, target.name, candidate.size)
        if Places(longer, candidate, project, is_projects, names).same_code():
            target = longer
    places = Places(target, candidate, project, is_projects, names)
    ours, theirs = (scorer.tokeniser.tokens(side, every_row=True) for side in (target, candidate))
    if Places(target, candidate, project, is_projects, names).same_code():
        lines = tuple(_Diff(places, ours, theirs).of_match())
        return Verdict(True, 0, score, lines, compiled=candidate, target=target)
    lines = tuple(_Diff(places, ours, theirs).of_miss())
    distance = max(1, sum(1 for line in lines if line.kind))
    return Verdict(False, distance, score, lines, notes=tuple(places.notes), compiled=candidate, target=target)


class _Diff:
    def __init__(self, places: Places, ours: Tokens, theirs: Tokens) -> None:
        self._places, self._ours, self._theirs = places, ours, theirs
        self._our_sides, self._their_sides = _sides(places.target), _sides(places.candidate)
        # For each of the target's offsets, the candidate's on the same line.
        self._their_offsets: dict[int, int] = {}

    def of_match(self) -> Iterator[Line]:
        for ours, theirs in zip(self._our_sides, self._their_sides, strict=True):
            yield Line("", ours, theirs)

    def of_miss(self) -> Iterator[Line]:
        pairs = list(align(self._ours, self._theirs))
        for ours, theirs in pairs:
            if ours is not None and theirs is not None:
                self._their_offsets[self._our_sides[ours].offset] = self._their_sides[theirs].offset
        for ours, theirs in pairs:
            if ours is not None and theirs is not None:
                yield self._line(ours, theirs)
            elif ours is not None:
                yield Line("missing", self._our_sides[ours], None)
            elif theirs is not None:
                yield Line("extra", None, self._their_sides[theirs])

    def _line(self, ours: int, theirs: int) -> Line:
        row, their_row = self._ours.rows[ours], self._theirs.rows[theirs]
        if self._places.same_row(row, their_row):
            kind = self._kind_of_labels(row, their_row)
        else:
            kind = _kind_of_rows(row, their_row, self._ours.all[ours], self._theirs.all[theirs])
        left, right = self._our_sides[ours], self._their_sides[theirs]
        if kind == "encoding":
            left = left._replace(text=f"{left.text} ({row.bits:#x})")
            right = right._replace(text=f"{right.text} ({their_row.bits:#x})")
        return Line(kind, left, right)

    def _kind_of_labels(self, row: Row, their_row: Row) -> Kind:
        """For rows that are otherwise the same: a branch must land on the same line, and a load find the same value."""
        if row.label is None or their_row.label is None:
            return ""
        target, candidate = self._places.target, self._places.candidate
        if not (row.opcode and row.opcode.literal_size):
            landing = self._their_offsets.get(target.isa.aligned(row.label))
            return "" if landing == target.isa.aligned(their_row.label) else "branch"
        literal, their_literal = target.by_offset.get(row.label), candidate.by_offset.get(their_row.label)
        if literal and their_literal and self._places.same_row(literal, their_literal):
            return ""
        return _place_kind(literal or row, their_literal or their_row)


def _sides(function: Function) -> list[Side]:
    labels = labelled_offsets(function)
    return [
        Side(row.offset, label_name(row.offset) if row.offset in labels else "", shown_text(function, row))
        for row in function.rows
    ]


def _kind_of_rows(row: Row, their_row: Row, token: Token, their_token: Token) -> Kind:
    if row.opcode is None or their_row.opcode is None:
        return _place_kind(row, their_row)
    if token.kind != their_token.kind:
        return "opcode"
    if token.registers != their_token.registers:
        return "register"
    if row.reference or their_row.reference:
        return _place_kind(row, their_row)
    if token.stack != their_token.stack:
        return "stack"
    return "encoding" if row.opcode.operands == their_row.opcode.operands else "immediate"


def _place_kind(row: Row, their_row: Row) -> Kind:
    symbols = [side.reference.symbol for side in (row, their_row) if side.reference]
    is_call = any(side.opcode and side.opcode.flow is Flow.CALL for side in (row, their_row))
    return "symbol" if is_call or (symbols and all(symbol.is_global for symbol in symbols)) else "data"


def compare_objects(target: Path, candidate: Path, name: str) -> Verdict:
    """With no project to consult, data that the target only names cannot be checked."""
    ours, theirs = read_function(load_object(target), name), load_object(candidate)
    try:
        return compare(ours, read_compiled(theirs, ours.name), ProjectSymbols())
    except MissingFunctionError as error:
        return Verdict(problems=(Problem(str(error)),))
