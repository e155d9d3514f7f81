"""Gives a candidate the surroundings that it would have in the target's file.

Assemblers pad to a boundary inside a function: before Thumb's literal pool, at the head of a loop, and under IDO after
an endless loop. How much depends on where the function starts, so a filler before the candidate moves it to the
target's alignment.

IDO gives statics no size, and pads each section. So markers after the candidate show where its data ends.
"""

import re
from collections.abc import Callable

from suiko.machine import objects
from suiko.machine.function import Function
from suiko.machine.objects import ObjectFile, Symbol

_FILLER, _MARKER = "suiko_filler_", "suiko_end_of_"
# Fillers grow by one instruction each, so these many reach every place within the widest alignment.
_FILLERS = 18
# Small ones go to sections of their own under -G. Of those that have no value, only a later function's statics are sure
# to come last, and its use of them marks their place even if the build strips their names.
END_MARKERS = f"""
int {_MARKER}small_data = 1, {_MARKER}data[16] = {{ 1 }};
const int {_MARKER}constants[16] = {{ 1 }};
void {_MARKER}code(int **places);
void {_MARKER}code(int **places) {{
    static int {_MARKER}small_zeros, {_MARKER}zeros[16];
    places[0] = &{_MARKER}small_zeros;
    places[1] = {_MARKER}zeros;
}}
"""


def is_marker(symbol: Symbol) -> bool:
    return symbol.name.startswith(_MARKER)


def needs_end_markers(candidate: Function) -> bool:
    file = candidate.file
    reached = (row.reference.symbol for row in candidate.rows if row.reference)
    has_data = any(symbol.kind == objects.SECTION and not file.sections[symbol.section].is_code for symbol in reached)
    return file.is_from_ido and has_data


def has_same_variables(plain: Function, marked: Function) -> bool:
    """IDO puts some of a file's statics after those of every function. Markers then move them, and show nothing."""
    return _variable_offsets(plain) == _variable_offsets(marked)


def _variable_offsets(function: Function) -> list[int]:
    sections = function.file.sections
    reached = (row.reference for row in function.rows if row.reference and row.reference.symbol.is_defined)
    return [reference.offset for reference in reached if not sections[reference.symbol.section].is_constant]


def _filler(stores: int) -> str:
    """On one line, so that the candidate's lines keep their numbers."""
    head = f"void {_FILLER}{stores}(volatile int *place, int value)"
    return f"{head}; {head} {{ {'*place = value; ' * stores}}} "


def _start(target: Function) -> int:
    """IDO's padding ends at the boundary. That tells even where the target was assembled alone."""
    if target.isa.name == "mips" and target.padding:
        return -(max(target.padding) + target.isa.unit)
    return target.symbol.offset


class Aligner:
    def __init__(self, target: Function, compile_alone: Callable[[str], ObjectFile | None]) -> None:
        self._target, self._compile_alone = target, compile_alone
        self._fillers: dict[int, str] | None = None

    def filler(self, candidate: Function) -> str:
        """C to put before the candidate. Empty if its place makes no difference, or cannot be changed."""
        lacking = self._lacking(candidate)
        if not lacking or not (self._target.padding or candidate.padding):
            return ""
        if self._fillers is None:
            self._fillers = self._measure_fillers()
        return self._fillers.get(lacking, "")

    def is_aligned(self, candidate: Function) -> bool:
        return self._lacking(candidate) == 0

    def _lacking(self, candidate: Function) -> int:
        return (_start(self._target) - candidate.symbol.offset) % self._target.isa.widest_alignment

    def _measure_fillers(self) -> dict[int, str]:
        """By how far each moves the function after it."""
        file = self._compile_alone("".join(map(_filler, range(1, _FILLERS + 1))) + "\n")
        starts: dict[int, Symbol] = {}
        for symbol in file.by_name.values() if file else ():
            if number := re.search(rf"{_FILLER}(\d+)", symbol.name):
                starts[int(number[1])] = symbol
        fillers: dict[int, str] = {}
        for stores, symbol in sorted(starts.items()):
            following = starts.get(stores + 1)
            if following and following.section == symbol.section:
                size = following.offset - symbol.offset
                fillers.setdefault(size % self._target.isa.widest_alignment, _filler(stores))
        return fillers
