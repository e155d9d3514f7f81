"""Refuses what is not C: assembly in any spelling, and ways to change how the compiler is run."""

import re
from typing import NamedTuple

from suiko.c import tokens
from suiko.c.context import Context

PIN, BARRIER = "register pin", "empty barrier"
_MAX_FINDINGS = 200
# How far before an `asm` a pin's `register` may stand.
_MAX_DECLARATION_WORDS = 50
_SETTINGS = {PIN: "allowRegisterPins", BARRIER: "allowBarriers"}
_ASSEMBLY_MACROS = frozenset({"GLOBAL_ASM", "INCLUDE_ASM", "INCLUDE_RODATA", "ASM_FUNC", "_asm", "_Pragma", "__pragma"})
_HARMLESS_ATTRIBUTES = frozenset(
    {"packed", "aligned", "unused", "used", "noreturn", "const", "pure", "noinline", "always_inline", "format"}
    | {"mode", "may_alias", "nonnull", "deprecated", "fallthrough", "warn_unused_result", "nothrow", "malloc", "leaf"}
    | {"cdecl", "stdcall", "fastcall", "thiscall", "regparm", "dllimport", "dllexport", "visibility", "novtable"}
)
_WARNING_PRAGMA = r'(GCC|clang)\s+diagnostic\s+(push|pop|(ignored|warning|error)\s+"-W[\w=-]+")'
_HARMLESS_DIRECTIVE = re.compile(rf"\s*#\s*pragma\s+((pack|intrinsic)\s*\([\w\s,]*\)|once|{_WARNING_PRAGMA})\s*")
_REGISTER = re.compile(r'"[$%]?(?:[a-z]{0,2}\d{1,2}|sp|lr|ip|fp|sl|sb|at|gp|ra)"')
# Many compilers preprocess again, and would find in these what the first pass did not.
_SECOND_READING = re.compile(r"\?\?[/']|\\\s*\n|\bR\"|\r")


class Finding(NamedTuple):
    what: str
    line: int

    @property
    def refusal(self) -> str:
        if self.what in _SETTINGS:
            return f"Refused: this {self.what} is not plain C. Remove it, or set global.{_SETTINGS[self.what]}."
        return f"Refused: {self.what}. The candidate must be plain C."


def findings(text: str) -> list[Finding]:
    """In text whose macros are expanded."""
    matches = list(tokens.TOKEN.finditer(text))
    words = [match[0] for match in matches] + [""]
    found = [(match.start(), "a trigraph, raw string or spliced line") for match in _SECOND_READING.finditer(text)]
    for index, match in enumerate(matches):
        if what := _fault_at(words, index):
            found.append((match.end() - 1, what))
        if len(found) > _MAX_FINDINGS:
            found = [*found[:_MAX_FINDINGS], (0, "too many directives, barriers or pins")]
            break
    return [Finding(what, text.count("\n", 0, at) + 1) for at, what in sorted(found)]


def _fault_at(words: list[str], index: int) -> str:
    word, following = words[index], words[index + 1]
    if word in tokens.ASM:
        return _kind_of_assembly(words, index)
    if word in _ASSEMBLY_MACROS:
        return f"{word} can bring in assembly"
    if word in tokens.ATTRIBUTES:
        return _harmful_attribute(words, index + 1)
    if word == following == "[":
        return _harmful_attribute(words, index)
    if word.lstrip().startswith("#") and not _HARMLESS_DIRECTIVE.fullmatch(word):
        return f"the directive `{word.strip()[:40]}`"
    if word == following == "?":
        # In a string, as in "???=%d", it can only become a character of that string.
        return "a trigraph"
    return "a digraph" if word in ("%", "<") and following == ":" else ""


def _kind_of_assembly(words: list[str], index: int) -> str:
    start = index + 1
    while words[start] in tokens.QUALIFIERS:
        start += 1
    inside = words[start + 1 : tokens.skip_group(words, start) - 1] if words[start] == "(" else []
    if inside[:1] == ['""'] and inside[1:2] in ([], [":"]):
        return BARRIER
    opening = index
    while opening > max(0, index - _MAX_DECLARATION_WORDS) and words[opening - 1] not in (";", "{", "}"):
        opening -= 1
    is_pin = "register" in words[opening:index] and len(inside) == 1 and _REGISTER.fullmatch(inside[0])
    return PIN if is_pin else "assembly"


def without_tricks(text: str, allowed: frozenset[str]) -> str:
    """Takes out the register pins and barriers that would be refused, but not those inside macros."""
    matches = list(tokens.TOKEN.finditer(tokens.blank_comments(text)))
    words = [match[0] for match in matches] + [""]
    for index in reversed(range(len(matches))):
        if words[index] in tokens.ASM and _kind_of_assembly(words, index) in _SETTINGS.keys() - allowed:
            end = tokens.skip_group(words, words.index("(", index))
            is_own_statement = words[index - 1] in (";", "{", "}") and words[min(end, len(matches))] == ";"
            before = text[: matches[index].start()].rstrip(" \t")
            after = text[matches[min(end + is_own_statement, len(matches)) - 1].end() :]
            text = before + (after.removeprefix("\n") if before.endswith("\n") else after)
    return text


def _harmful_attribute(words: list[str], start: int) -> str:
    position, end = start + 1, tokens.skip_group(words, start)
    while position < end:
        word = words[position]
        position += 1
        if word not in ("(", ")", "[", "]", ","):
            if word.strip("_") not in _HARMLESS_ATTRIBUTES:
                return f"the attribute `{word}`"
            position = tokens.skip_group(words, position) if words[position] == "(" else position
    return ""


def borrowed_findings(text: str, function: str, context: Context) -> list[Finding]:
    """What the candidate takes on from the context: helpers that it calls, and attributes of its own prototype."""
    found = []
    for span in context.reached(tokens.IDENTIFIER.findall(text)):
        if not span.is_function and function not in span.names:
            continue
        for what, _ in findings(span.text):
            if what in _SETTINGS:
                found.append(Finding(what, 0))
            # The project may give its own functions any other attribute.
            elif "naked" in what or not what.startswith("the attribute"):
                found.append(Finding(f"{what} in the context's {span.names[-1]}", 0))
    return found


def may_define_in_assembly(context: Context) -> bool:
    """Whether the context has assembly that a candidate does not need to call to get into its object."""
    words = "|".join(tokens.ASM | _ASSEMBLY_MACROS | {"alias", "weak"})
    return re.search(rf"\b(?:{words})\b", context.text) is not None
