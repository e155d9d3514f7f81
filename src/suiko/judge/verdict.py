"""Compares two functions, and says how each row differs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from suiko.errors import MissingFunctionError
from suiko.judge.diagnostics import Problem
from suiko.judge.places import IsProjects, Places
from suiko.judge.score import Score, Scorer, Token, align
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row, read_compiled, read_function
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


def compare(
    target: Function,
    candidate: Function,
    project: ProjectSymbols,
    scorer: Scorer | None = None,
    is_projects: IsProjects = lambda symbol: symbol.is_global,
) -> Verdict:
    scorer = scorer or Scorer(target)
    if (target.isa.name, target.file.byte_order) != (candidate.isa.name, candidate.file.byte_order):
        ours, theirs = (f"{side.file.byte_order}-endian {side.isa.name}" for side in (target, candidate))
        return Verdict(
            problems=(Problem(f"The target is {ours} but the candidate is {theirs}. Check the compiler's flags."),)
        )
    score = scorer.score(candidate)
    if candidate.size > target.size and not target.symbol.size:
        # Compilers leave unreachable code at a function's end, and a target without a size cannot say so.
        longer = read_function(target.file, target.name, candidate.size)
        if Places(longer, candidate, project, is_projects).same_code():
            target = longer
    matched = Places(target, candidate, project, is_projects).same_code()
    places = Places(target, candidate, project, is_projects)
    lines = tuple(_lines(places, scorer, matched))
    distance = 0 if matched else max(1, sum(bool(line.kind) for line in lines))
    return Verdict(matched, distance, score, lines, notes=tuple(places.notes), compiled=candidate)


def _lines(places: Places, scorer: Scorer, matched: bool) -> list[Line]:
    target, candidate = places.target, places.candidate
    ours, theirs = scorer.tokens(target, with_data=True), scorer.tokens(candidate, with_data=True)
    pairs = [(index, index) for index in range(len(ours.rows))] if matched else list(align(ours, theirs))
    aligned = {ours.rows[a].offset: theirs.rows[b].offset for a, b in pairs if a is not None and b is not None}
    our_labels, their_labels = labelled_offsets(target), labelled_offsets(candidate)
    lines = []
    for our_index, their_index in pairs:
        left = None if our_index is None else _side(target, ours.rows[our_index], our_labels)
        right = None if their_index is None else _side(candidate, theirs.rows[their_index], their_labels)
        kind: Kind = "missing" if their_index is None else "extra"
        if our_index is not None and their_index is not None and left and right:
            row, their_row = ours.rows[our_index], theirs.rows[their_index]
            kind = (
                "" if matched else _kind(places, row, their_row, ours.all[our_index], theirs.all[their_index], aligned)
            )
            if kind == "encoding":
                left, right = (s._replace(text=f"{s.text} ({r.bits:#x})") for s, r in ((left, row), (right, their_row)))
        lines.append(Line(kind, left, right))
    return lines


def _side(function: Function, row: Row, labels: set[int]) -> Side:
    return Side(row.offset, label_name(row.offset) if row.offset in labels else "", shown_text(function, row))


def _kind(places: Places, row: Row, their_row: Row, token: Token, their_token: Token, aligned: dict[int, int]) -> Kind:
    if places.same_row(row, their_row):
        if row.label is None or their_row.label is None:
            return ""
        if not (row.opcode and row.opcode.literal_size):
            isa = places.target.isa
            return "" if aligned.get(isa.aligned(row.label)) == isa.aligned(their_row.label) else "branch"
        literal, their_literal = places.target.by_offset.get(row.label), places.candidate.by_offset.get(their_row.label)
        if literal and their_literal and places.same_row(literal, their_literal):
            return ""
        return _place_kind(literal or row, their_literal or their_row)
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
    is_call = any(side.opcode and side.opcode.flow.name == "CALL" for side in (row, their_row))
    return "symbol" if is_call or (symbols and all(symbol.is_global for symbol in symbols)) else "data"


def compare_objects(target: Path, candidate: Path, name: str) -> Verdict:
    """With no project to consult, data that the target only names cannot be checked."""
    ours, theirs = read_function(load_object(target), name), load_object(candidate)
    try:
        return compare(ours, read_compiled(theirs, ours.name), ProjectSymbols())
    except MissingFunctionError as error:
        return Verdict(problems=(Problem(str(error)),))
