"""Learns from any preprocessor what GCC's would tell: each line's origin, and the macros and pragmas that it met.

IDO's, CodeWarrior's and MSVC's print no #define, and CodeWarrior's may drop pragmas and line numbers too. But all
pass on an unknown name. So they are given a copy of each file, with a *mark* for each line:

    #if __option(fp_contract)          #if __option(fp_contract)
    #define FUSED 1                    suiko__7_2
    float fma(float, float);     ->    #define FUSED 1
    #endif                             suiko__7_3 float fma(float, float);
                                       #endif

The marks that come out say which lines were taken, and in which order.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from suiko.c.tokens import IDENTIFIER, STRING, strip_comments
from suiko.c.translation import without_global_asm

_MARK = re.compile(r"suiko__(\d+)_(\d+)\b")
_COMMENT = re.compile(rf"{STRING}|(//[^\n]*|/\*.*?\*/)", re.S)
_LOGICAL_LINE = re.compile(r"(?:[^\n\\]+|\\\n?)*\n")
_DIRECTIVE = re.compile(r"\s*#\s*(\w*)\s*(.*)", re.S)
_HEADER_NAME = re.compile(r'"([^"]*)"|<([^>]*)>')
_END_OF_HEAD = re.compile(r"""[^{"']*\)\s*(?=\{)""")
_STRING = re.compile(STRING)
_OPTION = re.compile(r"\b__option\s*\(\s*(\w+)\s*\)")
_NOT_ASKED = re.compile(r"defined|__option|__has_\w+|__(?:LINE|FILE|COUNTER|DATE|TIME|STDC\w*)__|__cplusplus")
_ONLY_FOR_HEADERS = re.compile(r"once\b|precompile_target\b|asmproc\b")
_PRINTED_DIRECTIVE = re.compile(r"^[ \t]*#(?![ \t]*pragma\b).*", re.M)
# A compiler that reads Shift-JIS would take the quote after some UTF-8 for half of a character.
_NOT_ASCII, _SPELLED = re.compile(r"[^\0-\x7f\udc80-\udcff]+"), re.compile(r"suiko__x([0-9a-f]+)_")
# Where the text of a header that was not copied is said to come from.
_ELSEWHERE = "<compiler>.h"
_MOST_BLANK_LINES = 8


@dataclass
class Marked:
    """One file's copy, and what its marks stand for, by line. Any other mark is for a line of code."""

    number: int
    # As the build spells it.
    path: str
    text: str = ""
    # Each #define, #undef and #pragma.
    directives: dict[int, str] = field(default_factory=dict)
    # The start of a #define, which the preprocessor's output completes.
    questions: dict[int, str] = field(default_factory=dict)
    # Each #include that is left to the compiler. After the mark of one that is a macro comes its expansion.
    foreign: set[int] = field(default_factory=set)
    computed: set[int] = field(default_factory=set)
    # Those of its #if lines.
    conditions: list[str] = field(default_factory=list)

    def mark(self, line: int) -> str:
        return f"suiko__{self.number}_{line}"


def _without_comments(text: str) -> str:
    """A comment that spans lines does not end the directive that it is in."""

    def replaced(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        breaks = match[1].count("\n")
        if not breaks:
            return " "
        start = text.rfind("\n", 0, match.start()) + 1
        is_in_directive = text[start : match.start()].lstrip().startswith("#") or text.endswith("\\\n", 0, start)
        return " " + ("\\\n" if is_in_directive else "\n") * breaks

    return _COMMENT.sub(replaced, text)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, each with the number of its first line."""
    number = 1
    for line in _LOGICAL_LINE.findall(text + "\n\n"):
        if not line.isspace():
            yield number, line
        number += line.count("\n")


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _Marker:
    def __init__(self, marked: Marked, copy_of: Callable[[int, str], str | None], with_code: bool) -> None:
        self._marked, self._copy_of, self._with_code = marked, copy_of, with_code
        self.lines: list[str] = []
        # The number that the compiler will give to the next line, which `__LINE__` shows. None if it is not known.
        self._next: int | None = 1
        # A mark within parentheses could end up in a macro's argument, and be pasted or made a string.
        self._depth = 0
        # For each open #if, the depth before it. None once it has an #else, since one of its branches is then taken.
        self._depths: list[int | None] = []

    def _add(self, line: str) -> None:
        self.lines.append(line)
        if self._next is not None:
            self._next += line.count("\n")

    def _add_at(self, number: int, line: str) -> None:
        if self._next is not None and self._next <= number:
            self.lines.append("\n" * (number - self._next) + line)
        elif not self._depth:
            self.lines.append(f"#line {number}\n{line}")
        else:
            self._add(line)
            return
        self._next = number + line.count("\n")

    def code(self, number: int, line: str) -> None:
        mark = self._marked.mark(number)
        if self._depth or line.lstrip().startswith("("):
            # The end of a function's head is out of any macro's reach, and the body may end on the same line.
            head = _END_OF_HEAD.match(line)
            is_outside = head and self._depth + head[0].count("(") == head[0].count(")")
            self._add_at(number, f"{head[0]} {mark} {line[head.end() :]}" if head and is_outside else line)
        else:
            self._add_at(number, f"{mark} {line}")
        bare = _STRING.sub("", line) if '"' in line or "'" in line else line
        self._depth = max(0, self._depth + bare.count("(") - bare.count(")"))

    def directive(self, number: int, line: str, name: str, rest: str) -> None:
        if name == "include":
            self._include(number, line, rest)
            return
        if name in ("define", "undef", "pragma") and self._with_code:
            if not (name == "pragma" and _ONLY_FOR_HEADERS.match(rest)):
                self._marked.directives[number] = f"#{name} {rest}"
                self._add(self._marked.mark(number) + "\n")
        elif name.startswith(("if", "el", "endif")):
            self._branch(name, rest)
        if name == "error":
            self._add_at(number, line)
        elif not (name == "pragma" and rest.startswith("precompile_target")):
            self._add(line)
        if name in ("line", "else", "elif", "endif"):
            # A #line in a branch that is not taken has no effect.
            self._next = None

    def _branch(self, name: str, condition: str) -> None:
        self._marked.conditions.append(condition)
        if name.startswith("if"):
            self._depths.append(self._depth)
        elif self._depths:
            before = self._depths.pop()
            self._depth = self._depth if before is None else before
            if name != "endif":
                self._depths.append(None if name == "else" else before)

    def _include(self, number: int, line: str, spelled: str) -> None:
        if copy := self._copy_of(number, spelled):
            self._add_at(number, f'#include "{copy}"\n')
        elif _HEADER_NAME.match(spelled):
            self._marked.foreign.add(number)
            self._add(self._marked.mark(number) + "\n")
            self._add_at(number, line)
        else:
            self._marked.computed.add(number)
            self._add(f"{self._marked.mark(number)} {spelled}\n")


def header_name(spelled: str) -> tuple[str, bool] | None:
    """With whether it is in quotes. None for a macro."""
    found = _HEADER_NAME.match(spelled.strip())
    return (found[1] or found[2] or "", found[1] is not None) if found else None


def mark(marked: Marked, text: str, shown: str, copy_of: Callable[[int, str], str | None], with_code: bool) -> None:
    """Fills in `marked`.

    `shown` is for `__FILE__`, and `copy_of` gives the copy to include in place of the header that a line names.
    """
    marker = _Marker(marked, copy_of, with_code)
    for number, line in _logical_lines(_without_comments(without_global_asm(text))):
        if "#" in line and (directive := _DIRECTIVE.match(line)):
            marker.directive(number, line, directive[1], directive[2].replace("\\\n", "").strip())
        elif with_code:
            marker.code(number, line)
    text = f"#line 1 {_quoted(shown)}\n" + "".join(marker.lines)
    marked.text = _NOT_ASCII.sub(lambda run: f"suiko__x{run[0].encode().hex()}_", text)


def questions(
    number: int, predefined: Sequence[str], defined: Sequence[str], conditions: Sequence[str], has_options: bool
) -> Marked:
    """A file that asks for the macros that no file defines: a candidate may use them, or test them as its file does."""
    asked, lines = Marked(number, "<built-in>"), list[str]()
    tested = " ".join(conditions)
    for name in dict.fromkeys([*predefined, *IDENTIFIER.findall(_OPTION.sub("", tested))]):
        if not _NOT_ASKED.fullmatch(name):
            asked.questions[len(lines)] = f"#define {name} "
            lines.append(f"#ifdef {name}\n{asked.mark(len(lines))} {name}\n#endif\n")
    for macro in defined:
        head, has_value, value = macro.partition("=")
        asked.directives[len(lines)] = f"#define {head} {value if has_value else 1}"
        lines.append(f"#ifdef {head.partition('(')[0]}\n{asked.mark(len(lines))}\n#endif\n")
    if has_options:
        for option in dict.fromkeys(_OPTION.findall(tested)):
            asked.directives[len(lines)] = f"#define __option_{option} 1"
            lines.append(f"#if __option({option})\n{asked.mark(len(lines))}\n#endif\n")
        asked.directives[len(lines)] = "#define __option(name) __option_##name"
        lines.append(asked.mark(len(lines)) + "\n")
    asked.text = "".join(lines)
    return asked


def is_marked(output: str) -> bool:
    return bool(_MARK.search(output))


def _pieces(output: str, files: Mapping[int, Marked]) -> Iterator[tuple[Marked, int, str]]:
    """For each mark, its file and line, and what was printed from there to the next."""
    output = _PRINTED_DIRECTIVE.sub("", output.replace("\r", ""))
    if "/*" in output:
        output = strip_comments(output)
    output = _SPELLED.sub(lambda spelled: bytes.fromhex(spelled[1]).decode(), output)
    parts = _MARK.split(output)
    for file, line, printed in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        yield files[int(file)], int(line), printed.rstrip().removeprefix(" ")


def computed_includes(output: str, files: Mapping[int, Marked]) -> Iterator[tuple[Marked, int, str]]:
    """What each `#include MACRO` that was reached has turned out to name."""
    if any(file.computed for file in files.values()):
        yield from ((file, line, name) for file, line, name in _pieces(output, files) if line in file.computed)


def as_gcc_prints(output: str, files: Mapping[int, Marked]) -> str:
    """As with `-E -dD`."""
    lines: list[str] = []
    path, expected = "", 0
    for file, line, printed in _pieces(output, files):
        origin = file.path
        if line in file.directives:
            printed = file.directives[line]
        elif line in file.questions:
            # A macro with parameters stays as it is.
            printed = file.questions[line] + printed if printed.split() != file.questions[line].split()[1:] else ""
        elif line in file.foreign:
            origin = _ELSEWHERE
        if origin != path or not 0 <= line - expected <= _MOST_BLANK_LINES:
            lines.append(f"# {line} {_quoted(origin)}")
        else:
            lines += [""] * (line - expected)
        lines.append(printed)
        path, expected = origin, line + printed.count("\n") + 1
    return "\n".join(lines) + "\n"
