"""Tells from the lines alone which register a variable is in, for a compiler that does not say: IDO."""

import re
from collections import defaultdict
from collections.abc import Iterator

from suiko.c import tree
from suiko.c.statements import parse_candidate
from suiko.c.types import Int, Pointer
from suiko.errors import ParseError
from suiko.judge.explaining.instructions import Instruction, is_saved
from suiko.judge.judge import Judge
from suiko.machine.debugging import DebugInfo, Home
from suiko.machine.function import Function
from suiko.machine.isa import Flow
from suiko.machine.listing import shown_text

_ARGUMENTS, _RESULT = ("$a0", "$a1", "$a2", "$a3"), "$v0"
# A line that only declares or assigns one variable, and the step at the end of a `for`.
_ASSIGNMENT = re.compile(r"\s*(?:\w[\w\s*]*[\s*])?(\w+)\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)[^;]*|\+\+|--);\s*")
_STEP = re.compile(r"\bfor\b.*;\s*(?:(?:\+\+|--)(\w+)|(\w+)\s*(?:\+\+|--|[-+]=))")


def inferred_homes(judge: Judge, text: str, lines: dict[int, str], info: DebugInfo, code: Function) -> Iterator[Home]:
    """`text` is the candidate with its macros expanded, and `lines` the same by the number of each line."""
    if code.isa.name != "mips":
        return
    try:
        function = parse_candidate(text, code.name, judge.context)[0].function
    except ParseError:
        return
    instructions = [Instruction(code.isa, row, shown_text(code, row)) for row in code.rows if row.opcode]
    yield from _of_parameters(function.parameters, instructions)
    variables = {node.name for node in tree.walk(function) if isinstance(node, tree.Declare)}
    by_line: defaultdict[int, list[Instruction]] = defaultdict(list)
    for instruction in instructions:
        by_line[info.line_at(instruction.row.offset)].append(instruction)
    for number, own in by_line.items():
        if assigned := _ASSIGNMENT.fullmatch(lines.get(number, "")):
            name, register = assigned[1], _last_result(own)
        elif stepped := _STEP.search(lines.get(number, "")):
            steps = (one.result for one in own if one.mnemonic == "addiu" and one.registers == [one.result] * 2)
            name, register = stepped[1] or stepped[2], next(steps, "")
        else:
            continue
        if register and name in variables:
            yield Home(name, register)


def _of_parameters(parameters: tuple[tree.Declare, ...], instructions: list[Instruction]) -> Iterator[Home]:
    """Each is where it arrived, and where it is copied to before the first call."""
    arrivals: dict[str, str] = {}
    for parameter, register in zip(parameters, _ARGUMENTS, strict=False):
        # After one of another type, it is no longer one register for each.
        if not isinstance(parameter.type, Pointer) and not (
            isinstance(parameter.type, Int) and parameter.type.size < 8
        ):
            break
        arrivals[register] = parameter.name
        yield Home(parameter.name, register)
    for instruction in instructions:
        if instruction.flow is Flow.CALL:
            return
        is_copy = instruction.is_copy or instruction.narrows_to
        if is_copy and instruction.registers[1] in arrivals and is_saved(instruction.isa, instruction.result):
            yield Home(arrivals[instruction.registers[1]], instruction.result)
        arrivals.pop(instruction.result, None)


def _last_result(instructions: list[Instruction]) -> str:
    """What a call's delay slot sets is an argument."""
    result, slot = "", -1
    for instruction in instructions:
        if instruction.flow is Flow.CALL:
            result, slot = _RESULT, instruction.row.offset + instruction.row.size
        elif instruction.result and instruction.row.offset != slot:
            result = instruction.result
    return result
