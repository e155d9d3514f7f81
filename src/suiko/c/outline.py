"""Splits a file into its top-level declarations and finds their names, without parsing them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from suiko.c import tokens
from suiko.c.tokens import is_name, skip_group

_STRUCTURE = re.compile(rf"{tokens.DIRECTIVE}|{tokens.STRING}|[{{}};]", re.M)
_RECORD_HEAD = re.compile(r"\b(?:struct|union|enum)\s*__attribute__\s*\(\([^;]*\)\)\s*$")
_OLD_STYLE_HEAD = re.compile(r"[^=(]*\([\w\s,]+\)\s*(?!__attribute|__asm|asm)\w")
_SKIPPED_WITH_GROUP = tokens.ATTRIBUTES | tokens.ASM | tokens.TYPEOF | {"_Static_assert"}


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


def outline(text: str) -> list[Span]:
    tokens.require_shallow(text)
    spans: list[Span] = []
    for span in _spans(text):
        if span.text.startswith("{"):
            # In an old-style definition, the parameters' declarations come between the head and the body.
            heads = (
                at
                for at in range(len(spans) - 1, max(-1, len(spans) - 32), -1)
                if _OLD_STYLE_HEAD.match(spans[at].text)
            )
            if (head := next(heads, None)) is not None:
                start = spans[head].start
                span = Span(text[start : span.end], spans[head].names[:1], True, start, span.end)
                del spans[head:]
        spans.append(span)
    return spans


def _spans(text: str) -> Iterator[Span]:
    depth = start = 0
    is_function, head = False, ""
    for match in _STRUCTURE.finditer(text):
        mark = match[0]
        if mark == "{":
            if depth == 0:
                head = text[start : match.start()].strip()
                is_function = not head or (head.endswith(")") and "=" not in head and not _RECORD_HEAD.search(head))
            depth += 1
        elif mark == "}":
            depth = max(0, depth - 1)
        if depth == 0 and (mark == ";" or (mark == "}" and is_function) or mark.lstrip()[0] == "#"):
            piece = text[start : match.end()].strip()
            if piece != ";":
                end = start + len(text[start : match.end()].rstrip())
                names = () if piece[0] == "#" else _names(head if mark == "}" else piece)
                yield Span(piece, names, mark == "}", end - len(piece), end)
            start, is_function = match.end(), False
    if rest := text[start:].strip():
        end = len(text.rstrip())
        yield Span(rest, _names(rest), False, end - len(rest), end)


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
        elif is_name(word):
            implicit_int = words[position] in (";", ",", "=", "[") or (
                words[position] == "(" and words[position + 1] != "*"
            )
            if has_type or implicit_int:
                names.append(word)
                while words[position] not in (",", ""):
                    position = min(skip_group(words, position), len(words) - 1)
            has_type = True
        position = min(position, len(words) - 1)
    return tuple(names)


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
