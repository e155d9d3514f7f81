"""Reads compilers' error messages."""

import re
from typing import NamedTuple

_FORMATS = (
    # IDO
    re.compile(r"^\w+: (?P<level>Error|Fatal|Warning)[ \d]*: [^\n]*?[,:] (?:line )?(?P<line>\d+): (?P<text>.*)", re.M),
    # CodeWarrior, which quotes the line and then explains below it
    re.compile(r"^#\s+(?P<line>\d+): .*\n#\s+(?P<level>Error|Warning):[ ^]*\n#\s+(?P<text>.*)", re.M),
    # MSVC
    re.compile(
        r"^[^\n(]*\((?P<line>\d+)(?:,\d+)?\) ?: (?:fatal )?(?P<level>error|warning|note)\b[ \w]*: (?P<text>.*)", re.M
    ),
    # GCC, agbcc and Clang; an assembler's messages count other lines
    re.compile(
        r"^(?!cfe:)[^\n]*?(?<!\.s)(?<!input\}):(?P<line>\d+):(?:\d+:)? (?:(?P<level>(?:fatal )?error|warning|note): )?"
        r"(?P<text>(?!\(Each undeclared|for each function it).+)",
        re.M,
    ),
)


class Diagnostic(NamedTuple):
    line: int
    text: str


class Problem(NamedTuple):
    """Why a candidate was not compared."""

    message: str
    line: int | None = None
    quote: str = ""

    def __str__(self) -> str:
        where = f"line {self.line}: " if self.line else ""
        return where + self.message + (f"\n    {self.quote}" if self.quote else "")


def read_diagnostics(output: str) -> list[Diagnostic]:
    """Of a failed compile. Warnings count only where the compiler treats them as errors."""
    output = re.sub(r"\x1b\[[\d;]*[mK]|\r", "", output)
    for pattern in _FORMATS:
        found = [match for match in pattern.finditer(output) if match["level"] != "note"]
        errors = [match for match in found if (match["level"] or "").lower() != "warning"]
        if found:
            chosen = found if not errors or "warnings being treated as errors" in output else errors
            return [Diagnostic(int(match["line"]), match["text"].strip()) for match in chosen]
    return []


def problem_at(message: str, source: str, line: int | None) -> Problem:
    lines = source.split("\n")
    if line and line <= len(lines):
        return Problem(message, line, lines[line - 1].strip()[:200])
    return Problem(message)
