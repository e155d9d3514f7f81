"""Finds the line of C that made each of a candidate's instructions, and the variables that they work on.

The candidate is compiled once more, with debug information. That is used only if the code comes out the same.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from suiko import habits
from suiko.c.preprocessor import Expanded
from suiko.c.tokens import IDENTIFIER
from suiko.errors import SuikoError
from suiko.judge.compiler import Toolchain
from suiko.judge.explaining.inferring import inferred_homes
from suiko.judge.explaining.instructions import is_saved
from suiko.judge.judge import Judge
from suiko.machine.debugging import DebugInfo
from suiko.machine.function import Function, Row, read_compiled
from suiko.machine.loading import read_debug_info

_OPTIMISATION_FLAG = re.compile(r"(?<=\s)-O(?:[0-3sgz]|fast)?(?=\s|$)")
_COMPILE_ONLY_FLAG = re.compile(r"(?<=\s)-[cS](?=\s)")
_NO_DEBUG_FLAG = re.compile(r"(?<=\s)-g0(?=\s|$)")
_STRIPPING = re.compile(r"^[ \t]*\S*(?:objcopy\b.*(?:\.mdebug|--strip-debug)|strip\b)[^\n;&|]*$", re.M)


@dataclass(frozen=True)
class Trace:
    """Offsets are those of the code that was judged, and lines those of the C as it was written."""

    info: DebugInfo = field(default_factory=DebugInfo)
    # The names on each line, once its macros are expanded.
    names: dict[int, frozenset[str]] = field(default_factory=dict)

    def variable_in(self, function: Function, register: str, offset: int) -> str:
        """Of those that share a register, the one that the instruction's line mentions. Empty if none is sure."""
        sharing = self.info.in_register(register, offset)
        # A variable is in place only after the instruction that sets it.
        sharing = sharing or self.info.in_register(register, offset + function.by_offset[offset].size)
        mentioned = [name for name in sharing if name in self.names.get(self.info.line_at(offset), ())]
        if mentioned:
            return mentioned[0]
        return sharing[0] if len(sharing) == 1 and is_saved(function.isa, register) else ""

    def variable_at(self, slot: int, offset: int) -> str:
        """A place inside an array or a struct is known by the name on the instruction's line."""
        if exact := self.info.in_slot(slot):
            return exact[0]
        below = [(home.slot, home.variable) for home in self.info.homes if home.slot is not None and home.slot < slot]
        nearest = max(below)[1] if below else ""
        return nearest if nearest in self.names.get(self.info.line_at(offset), ()) else ""


def trace(judge: Judge, source: str, judged: Function) -> Trace:
    """Empty if the compiler cannot tell without changing its code."""
    try:
        candidate = judge.expand(source)
        for context, script in product(_contexts(judge, candidate), _scripts(judge.compiler.toolchain)):
            file = judge.compiler.compile_with(script, context + candidate.text, judged.name).file
            function = read_compiled(file, judged.name) if file else None
            if function and _encodings(function) == _encodings(judged):
                info = read_debug_info(function.file, function.symbol, function.size)
                return _traced(
                    judge, _translated(info, function, judged, context.count("\n"), candidate), judged, candidate
                )
    except SuikoError:
        # The verdict stands, and is explained without lines.
        pass
    return Trace()


def _contexts(judge: Judge, candidate: Expanded) -> list[str]:
    """With the whole context, most of the time would go on describing its types."""
    whole = judge.expanded.text
    return [whole] if judge.is_cpp else [judge.context.cut(IDENTIFIER.findall(candidate.text)), whole]


def _scripts(toolchain: Toolchain) -> Iterator[str]:
    for script in filter(None, (toolchain.bare_script, toolchain.script)):
        script = _STRIPPING.sub(":", script)
        # IDO always gives lines, and its -g changes the code.
        if toolchain.habits.name != habits.IDO.name:
            flag = _OPTIMISATION_FLAG if _OPTIMISATION_FLAG.search(script) else _COMPILE_ONLY_FLAG
            script = flag.sub(r"\g<0> -g", _NO_DEBUG_FLAG.sub("", script))
        yield script


def _instructions(function: Function) -> list[Row]:
    """Padding depends on where the function starts."""
    return [row for row in function.rows if row.opcode and row.offset not in function.padding]


def _encodings(function: Function) -> list[int]:
    return [row.bits for row in _instructions(function)]


def _translated(info: DebugInfo, function: Function, judged: Function, skipped: int, candidate: Expanded) -> DebugInfo:
    """`skipped` lines of context stand before the candidate. Code from one of its inline functions has no line."""
    lines = []
    for row, judged_row in zip(_instructions(function), _instructions(judged), strict=True):
        index = info.line_at(row.offset) - skipped - 1
        lines.append((judged_row.offset, candidate.lines[index] if 0 <= index < len(candidate.lines) else 0))
    return replace(info, lines=tuple(lines) if info.lines else ())


def _traced(judge: Judge, info: DebugInfo, judged: Function, candidate: Expanded) -> Trace:
    texts: dict[int, str] = {}
    for number, text in zip(candidate.lines, candidate.text.split("\n"), strict=False):
        texts[number] = texts.get(number, "") + text
    if info.lines and not any(home.register for home in info.homes) and not judge.is_cpp:
        info = replace(info, homes=(*info.homes, *inferred_homes(judge, candidate.text, texts, info, judged)))
    # A member may be named like a variable.
    without_members = {number: re.sub(r"(?:->|\.)\s*\w+", "", text) for number, text in texts.items()}
    return Trace(info, {number: frozenset(IDENTIFIER.findall(text)) for number, text in without_members.items()})
