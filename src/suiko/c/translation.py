"""A whole C file after the preprocessor: where its functions are, and what is declared before each."""

import copy
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from suiko.c import cpp
from suiko.c.outline import Span, outline
from suiko.c.preprocessor import LINE_MARKER, Expanded
from suiko.c.tokens import ASM, IDENTIFIER
from suiko.process import decode, encode

_MACRO = re.compile(r"^[ \t]*#[ \t]*(define|undef)[ \t]+(\w+).*", re.M)
# `#pragma GLOBAL_ASM("f.s")`, and `GLOBAL_ASM(` with assembly up to a line that starts with `)`.
_ASM_PROCESSOR = re.compile(
    r"^[ \t]*(?:#[ \t]*pragma[ \t]+GLOBAL_ASM\b.*|GLOBAL_ASM\((?:.*\)|(?s:.*?)(?:^\)|\Z)))", re.M
)
_ANY_ASM = re.compile(rf"\b(?:{'|'.join(ASM)})\b")
# A function that is naked, that includes a file of assembly, or that CodeWarrior's `asm` stands before.
_ALL_ASM = re.compile(
    rf'\b(?:__)?naked(?:__)?\b|\b(?:{"|".join(ASM)})\b[^;"]{{0,99}}"[^;]{{0,999}}?\.include\b|\A(?:static\s+)?asm\s'
)
_NAKED = re.compile(r"__attribute__\s*\(\(\s*(?:__)?naked(?:__)?\s*\)\)|\basm\s")
_MACRO_FILE = re.compile(r'[^"]*"\s*\.include\s+\\"[^"]*(?:macro|label|prelude)[^"/]*\\"[^"]*"\s*\)\s*;')
_INCLUDED_ASSEMBLY = re.compile(rf"\b(?:{'|'.join(ASM)})\b\s*\([^;]{{0,999}}?\.include\b[^;]*;")
_SAYS_NOTHING = re.compile(r"\bvoid\s+\w+\s*\(\s*(?:void)?\s*\);")
_OPEN_ARRAY = re.compile(r"\[\s*\]")
_STATIC = re.compile(r"\bstatic\b\s*")
_INLINE = re.compile(r"\b(?:__)?inline(?:__)?\b")
# The text before any line marker, and that after the first, which names the file that was preprocessed.
_OPENING_PIECES = 2
_ONLY_THE_PREPROCESSORS = ("__STDC", "__has_", "__cplusplus")


class Place(NamedTuple):
    """Lines of a file, both ends included."""

    file: str
    first: int
    last: int


class Definition(NamedTuple):
    name: str
    place: Place
    # Whether its body is all assembly, and whether it has any.
    is_stub: bool
    has_assembly: bool


class Macro(NamedTuple):
    """A `#define`; or, with no definition, an `#undef`."""

    offset: int
    name: str
    definition: str


def blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def without_global_asm(text: str) -> str:
    """asm-processor takes its blocks out before the compiler sees them. Every line keeps its number."""
    return _ASM_PROCESSOR.sub(blanked, text) if "GLOBAL_ASM" in text else text


def _unescaped(path: str) -> str:
    """Clang spells the bytes that are not ASCII in octal."""
    spelled = re.sub(rb"\\([0-7]{3}|.)", lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1], encode(path))
    return decode(spelled)


def as_external(function: str) -> str:
    """Compilers drop a function that is static and unused."""
    head, brace, body = function.partition("{")
    return _INLINE.sub("", _STATIC.sub("", head)) + brace + body


def prototype(function: str) -> str:
    head = _NAKED.sub("", as_external(function.partition("{")[0])).strip()
    # An old-style definition declares no parameter types to its callers.
    return re.sub(r"\(.*", "()", head, count=1, flags=re.S) + ";" if ";" in head else head + ";"


class Translation:
    def __init__(self, output: str, name: str, locate: Callable[[str], str] = str, with_headers: bool = True) -> None:
        """`locate` turns the paths that the preprocessor prints into those that places have."""
        locate = cache(locate)
        # The text is made of pieces, one after each line marker: where each starts, and its file and first line.
        self._starts: list[int] = []
        self._origins: list[tuple[str, int]] = []
        self.macros: list[Macro] = []
        pieces, length = list[str](), 0
        file, parts = name, ["1", "", *LINE_MARKER.split(output.replace("\r\n", "\n"))]
        for number, named, piece in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            file = locate(_unescaped(named)) if named else file
            if with_headers or not file.endswith(".h"):
                piece = self._without_macros(piece[1:] if pieces or named else piece, length)
                self._starts.append(length)
                self._origins.append((file, int(number)))
                pieces.append(piece)
                length += len(piece)
        self.text = "".join(pieces)

    def _without_macros(self, piece: str, start: int) -> str:
        piece = without_global_asm(piece)
        removed = 0
        for match in _MACRO.finditer(piece):
            if not match[2].startswith(_ONLY_THE_PREPROCESSORS):
                definition = match[0] if match[1] == "define" else ""
                self.macros.append(Macro(start + match.start() - removed, match[2], definition))
            removed += len(match[0])
        return _MACRO.sub("", piece) if removed else piece

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(file for file, _ in self._origins))

    @cached_property
    def spans(self) -> list[Span]:
        return outline(self.text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def _line_at(self, offset: int) -> int:
        """Of the whole text, from 0."""
        return bisect_left(self._line_ends, offset)

    def _line_start(self, line: int) -> int:
        if line > len(self._line_ends):
            return len(self.text)
        return self._line_ends[line - 1] + 1 if line else 0

    def _origin(self, offset: int) -> tuple[str, int]:
        """The file and the line that it came from."""
        piece = bisect_right(self._starts, offset) - 1
        file, first = self._origins[piece]
        return file, first + self._line_at(offset) - self._line_at(self._starts[piece])

    def _offset(self, place: Place) -> int:
        """Of the start of a line, or the end of the text if the file is not in it."""
        found = len(self.text)
        for piece, (file, first) in enumerate(self._origins):
            if file != place.file:
                continue
            start = self._starts[piece]
            # IDO comes back from a header only at the next line that has text, and a stub's line has none.
            if first > place.first:
                return start
            end = self._starts[piece + 1] if piece + 1 < len(self._starts) else len(self.text)
            line = self._line_at(start) + place.first - first
            found = max(start, min(end, self._line_start(line)))
            if found < end:
                return found
        is_outermost = any(file == place.file for file, _ in self._origins[:_OPENING_PIECES])
        return len(self.text) if is_outermost else found

    def place_of(self, span: Span) -> Place:
        return Place(*self._origin(span.start), self._origin(span.end - 1)[1])

    def macro_place(self, macro: Macro) -> Place:
        """Of its first line."""
        file, line = self._origin(macro.offset)
        return Place(file, line, line)

    def with_only(self, spans: list[Span], macros: list[Macro]) -> "Translation":
        """A copy whose contexts have only these of its own."""
        rest = copy.copy(self)
        rest.spans, rest.macros = spans, macros
        return rest

    def files_declaring(self, names: Collection[str]) -> list[str]:
        """For each name, the first; in their order."""
        found = [(span.start, name) for span in self.spans for name in span.names if name in names]
        found += [(at, name) for at, name, line in self.macros if line and name in names]
        firsts = {name: at for at, name in sorted(found, reverse=True)}
        paths = (self._origin(at)[0] for at in sorted(firsts.values()))
        return list(dict.fromkeys(path for path in paths if path.endswith(".h") and "<" not in path))

    def definitions(self) -> Iterator[Definition]:
        for span in self.spans:
            if span.is_function and span.names:
                (file, first), (last_file, last) = self._origin(span.start), self._origin(span.end - 1)
                has_assembly = "asm" in span.text and bool(_ANY_ASM.search(span.text))
                is_stub = has_assembly and bool(_ALL_ASM.search(span.text))
                if file == last_file:
                    yield Definition(span.names[-1], Place(file, first, last), is_stub, has_assembly)

    def context(self, function: str, place: Place | None, keeps_bodies: bool, with_stub_head: bool = True) -> Expanded:
        """What a function at the place can see; with no place, the whole file. It never has the function's body.

        Other functions are cut to prototypes, unless the compiler could learn something from their bodies.
        """
        own = next((span for span in self.spans if span.is_function and span.names[-1:] == (function,)), None)
        end = len(self.text)
        if place:
            end = own.start if own else self._offset(place)
        seen = [span for span in self.spans if span.end <= end and span is not own]
        bodies = {span.names[-1] for span in seen if span.names and _keeps_body(span, keeps_bodies)}
        elsewhere = ({function} | _defined_names(seen, self.spans[len(seen) :])) - bodies
        lines = [line for span in seen for line in _declared(span, bodies, elsewhere).split("\n")]
        if own and with_stub_head:
            lines.append(self._stub_head(own, function))
        own_names = self._names_from(place.file, seen, end) if place else ()
        return _as_context(lines, self._macros_at(end))._replace(own_names=own_names)

    def _names_from(self, file: str, seen: list[Span], end: int) -> tuple[str, ...]:
        """In the declarations and macros of a file, and of any that differs from it only in its folder and suffix."""
        is_own = [_stem(other) == _stem(file) for other, _ in self._origins]
        texts = [(span.start, span.text) for span in seen if not span.is_function]
        texts += [(macro.offset, macro.definition) for macro in self.macros if macro.offset <= end]
        own = " ".join(text for offset, text in texts if is_own[bisect_right(self._starts, offset) - 1])
        # What is declared last is nearest, and holds what came before it.
        return tuple(dict.fromkeys(reversed(IDENTIFIER.findall(own))))

    def _stub_head(self, own: Span, function: str) -> str:
        """A stub's head is binding if it says something, or if the code after it relies on it. Otherwise empty."""
        if not _ALL_ASM.search(own.text):
            return ""
        head = prototype(own.text)
        if _SAYS_NOTHING.search(head) and not re.search(rf"\b{re.escape(function)}\s*\(", self.text[own.end :]):
            return ""
        return " ".join(head.split())

    def _macros_at(self, end: int) -> dict[str, str]:
        macros: dict[str, str] = {}
        for offset, name, line in self.macros:
            if offset <= end:
                # One that is defined again moves to the end.
                macros.pop(name, None)
                if line:
                    macros[name] = line
        return macros


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _defined_names(seen: list[Span], later: list[Span]) -> set[str]:
    """What the file defines and a context leaves out: the functions before its end, and all that comes after."""
    names = {span.names[-1] for span in seen if span.is_function and span.names}
    for span in later:
        if span.is_function or "=" in span.text:
            names.update(span.names)
    return names


def _as_context(lines: list[str], macros: dict[str, str]) -> Expanded:
    return Expanded("".join(f"{line}\n" for line in lines if line and not line.isspace()), (), macros)


def _keeps_body(span: Span, keeps_bodies: bool) -> bool:
    is_wanted = span.is_function and (keeps_bodies or _INLINE.search(span.text.partition("{")[0]))
    return bool(is_wanted) and not _ALL_ASM.search(span.text)


def _declared(span: Span, bodies: set[str], elsewhere: set[str]) -> str:
    """As a context has it. What is defined `elsewhere` cannot stay static, since its definition will be missing."""
    text = span.text
    if span.is_function:
        if not span.names:
            return ""
        return text if span.names[-1] in bodies else prototype(text)
    if not span.names:
        is_assembly = not span.is_directive and not ASM.isdisjoint(IDENTIFIER.findall(text[:40]))
        # The assembler's macros may change what the compiler's output assembles to.
        return text if not is_assembly or _MACRO_FILE.fullmatch(text) else ""
    if span.names[-1] in elsewhere and "=" not in text and "{" not in text:
        text = _STATIC.sub("extern ", _INLINE.sub("", _NAKED.sub("", text)))
        # With nothing to complete it, `int a[];` would be defined here, with one element and a warning.
        is_tentative = _OPEN_ARRAY.search(text) and "extern" not in IDENTIFIER.findall(text)
        return f"extern {text}" if is_tentative else text
    return text


class CppTranslation(Translation):
    """Functions go by their qualified names."""

    def definitions(self) -> Iterator[Definition]:
        for body in cpp.bodies(self.text):
            (file, first), (last_file, last) = self._origin(body.start), self._origin(body.end - 1)
            text = self.text[body.start : body.end]
            has_assembly = bool(_ANY_ASM.search(text))
            if file == last_file:
                yield Definition(
                    body.name, Place(file, first, last), has_assembly and bool(_ALL_ASM.search(text)), has_assembly
                )

    def context(self, function: str, place: Place | None, keeps_bodies: bool, with_stub_head: bool = True) -> Expanded:
        """The whole file, less the function, its overloads and the assembly that is included."""
        found = {*cpp.own_bodies(self.text, function)}
        found.update(body for body in cpp.bodies(self.text) if _ALL_ASM.search(self.text[body.start : body.end]))
        text = _INCLUDED_ASSEMBLY.sub("", cpp.without(self.text, sorted(found, key=lambda body: body.start)))
        return _as_context(text.split("\n"), self._macros_at(len(self.text)))
