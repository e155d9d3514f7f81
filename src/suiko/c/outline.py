"""Splits a file into its top-level declarations and finds their names, without parsing them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from suiko.c import tokens
from suiko.c.tokens import is_name, skip_group

_STRUCTURE = re.compile(rf"{tokens.DIRECTIVE}|{tokens.STRING}|[{{}};]", re.M)
# A struct's head can end in a bracket too.
_RECORD_HEAD = re.compile(r"\b(?:struct|union|enum)\s*__attribute__\s*\(\([^;]*\)\)\s*$")
_OLD_STYLE_HEAD = re.compile(r"[^=(]*\([\w\s,]+\)\s*(?!__attribute|__asm|asm)\w")
_SKIPPED_WITH_GROUP = tokens.ATTRIBUTES | tokens.ASM | tokens.TYPEOF | {"_Static_assert"}
# As many as C89 promises.
_MAX_PARAMETERS = 31


class Span(NamedTuple):
    text: str
    names: tuple[str, ...]
    is_function: bool = False
    # Where it lies in the outlined text.
    start: int = 0
    end: int = 0

    @property
    def is_directive(self) -> bool:
        return self.text.startswith("#")

    @property
    def is_type(self) -> bool:
        return not self.is_function and (self.text.startswith("typedef") or "{" in self.text.partition("=")[0])


def outline(text: str) -> list[Span]:
    tokens.require_shallow(text)
    spans: list[Span] = []
    for span in _spans(text):
        # In `f(a) int a; { ... }`, the parameters' declarations have cut the body off from its head.
        if span.text.startswith("{") and (head := _old_style_head(spans)) is not None:
            start = spans[head].start
            span = Span(text[start : span.end], spans[head].names[:1], True, start, span.end)
            del spans[head:]
        spans.append(span)
    return spans


def _old_style_head(spans: list[Span]) -> int | None:
    for index in reversed(range(max(0, len(spans) - _MAX_PARAMETERS), len(spans))):
        if _OLD_STYLE_HEAD.match(spans[index].text):
            return index
    return None


def _spans(text: str) -> Iterator[Span]:
    """A span ends at a semicolon outside all braces, at the end of a function's body, or with a directive."""
    depth = start = 0
    is_function, head = False, ""
    for match in _STRUCTURE.finditer(text):
        mark = match[0]
        if mark == "{":
            if depth == 0:
                head = text[start : match.start()].strip()
                is_function = _opens_a_body(head)
            depth += 1
        elif mark == "}":
            depth = max(0, depth - 1)
        if depth > 0:
            continue
        ends_function = mark == "}" and is_function
        if mark == ";" or ends_function or mark.lstrip()[0] == "#":
            spaced = text[start : match.end()].rstrip()
            piece, end = spaced.lstrip(), start + len(spaced)
            if piece != ";":
                names = () if piece[0] == "#" else _names(head if ends_function else piece)
                yield Span(piece, names, ends_function, end - len(piece), end)
            start, is_function = match.end(), False
    if rest := text[start:].strip():
        end = len(text.rstrip())
        yield Span(rest, _names(rest), False, end - len(rest), end)


def _opens_a_body(head: str) -> bool:
    """Whether a brace after the text is a function's, and not that of an initialiser or a struct."""
    if not head:
        return True
    return head.endswith(")") and "=" not in head and not _RECORD_HEAD.search(head)


# The contexts of one project's functions share nearly all their declarations.
@lru_cache(maxsize=1 << 15)
def _names(text: str) -> tuple[str, ...]:
    """Tags and enumerators, then the declarators' names."""
    words = [*tokens.tokenize(text), "", ""]
    names: list[str] = []
    position, has_type = 0, False
    while word := words[position]:
        position += 1
        if word in _SKIPPED_WITH_GROUP:
            has_type |= word in tokens.TYPEOF
            position = skip_group(words, position)
        elif word in tokens.TAGS:
            has_type, position = True, _tagged(words, position - 1, names)
        elif word in tokens.BASIC_TYPES:
            has_type = True
        elif not has_type and tokens.is_type_macro(words, position - 1):
            has_type, position = True, skip_group(words, position)
        elif is_name(word):
            # The first name is a typedef's, unless the type is an implicit `int`.
            if has_type or _follows_declared_name(words, position):
                names.append(word)
                # On to the next declarator, past any parameters and initialiser.
                while words[position] not in (",", ""):
                    position = min(skip_group(words, position), len(words) - 1)
            has_type = True
        position = min(position, len(words) - 1)
    return tuple(names)


def _follows_declared_name(words: list[str], position: int) -> bool:
    if words[position] == "(":
        return words[position + 1] != "*"
    return words[position] in (";", ",", "=", "[")


def _tagged(words: list[str], position: int, names: list[str]) -> int:
    """Notes what a struct, union or enum specifier defines, and gives its end."""
    keyword, position = words[position], position + 1
    while words[position] in tokens.ATTRIBUTES:
        position = min(skip_group(words, position + 1), len(words) - 2)
    if is_name(words[position]):
        position += 1
        if words[position] == "{":
            names.append(words[position - 1])
    if words[position] != "{":
        return position
    end = min(skip_group(words, position), len(words) - 2)
    while position < end:
        if words[position] in tokens.TAGS:
            position = _tagged(words, position, names)
            continue
        if keyword == "enum" and words[position] in ("{", ",") and is_name(words[position + 1]):
            names.append(words[position + 1])
        position += 1
    return end
