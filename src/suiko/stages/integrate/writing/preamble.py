"""The top of a C file, as it is written: its includes, types and declarations, up to its first function or stub."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from suiko.c.outline import Span, outline
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.project import markers

_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*', re.S)
_DIRECTIVE = re.compile(r"#\s*(\w*)")
# A struct that is only pointed at need not be complete, nor even declared.
_POINTED_AT = re.compile(r"\b(?:struct|union)\s+\w+\s*\*")
Kind = Literal["include", "type", "declaration", "other"]


class Item(NamedTuple):
    kind: Kind
    names: tuple[str, ...]
    # Its whole lines, and their numbers.
    text: str
    first: int
    last: int


def _blanked(source: str) -> str:
    """Without comments, but with everything else in its place."""
    return _COMMENT.sub(lambda match: match[0] if match[0][0] == '"' else re.sub(r".", " ", match[0]), source)


def spans_with_comments(source: str) -> list[Span]:
    """Found without the comments, and then given them back."""
    spans = outline(_blanked(source))
    starts = [0, *(span.end for span in spans)]
    return [span._replace(text=source[start : span.end].strip()) for span, start in zip(spans, starts, strict=False)]


def is_type(span: Span) -> bool:
    plain = strip_comments(span.text).strip()
    has_body = "{" in plain and not span.is_function and "=" not in plain.partition("{")[0]
    return plain.startswith("typedef") or has_body


def _kind(span: Span) -> Kind:
    if span.is_directive:
        return "include" if re.match(r"#\s*include\b.*\.h\b", span.text) else "other"
    if is_type(span):
        return "type"
    is_declaration = span.text.startswith("extern") or span.text.rstrip("; \t").endswith(")")
    return "declaration" if is_declaration and span.names and "=" not in span.text else "other"


def items(text: str) -> list[Item]:
    """Those that have their lines to themselves, and stand in no conditional."""
    lines, plain = text.split("\n"), _blanked(text)
    first_stub = min((marker.first for marker in markers.markers(text)), default=len(lines) + 1)
    found, level = [], 0
    for span in outline("\n".join(plain.split("\n")[: first_stub - 1])):
        if span.is_function:
            break
        word = directive[1] if (directive := _DIRECTIVE.match(span.text)) else ""
        level += word.startswith("if") - (word == "endif")
        first, last = plain.count("\n", 0, span.start) + 1, plain.count("\n", 0, span.end) + 1
        own = "\n".join(lines[first - 1 : last])
        is_alone = _blanked(own).strip() == span.text
        if level == 0 and is_alone:
            found.append(Item(_kind(span), tuple(dict.fromkeys(span.names)), own, first, last))
    return found


def needed_types(types: Mapping[str, str], words: Iterable[str]) -> list[str]:
    """The texts of those that the words lead to, each after the ones that it cannot do without.

    `types` are by each name that they define, in the order in which they are best written.
    """
    reached, pending = set[str](), list(words)
    while pending:
        text = types.get(pending.pop())
        if text is not None and text not in reached:
            reached.add(text)
            pending += IDENTIFIER.findall(text)

    def in_order(text: str) -> Iterator[str]:
        if text in reached:
            reached.remove(text)
            for word in IDENTIFIER.findall(_POINTED_AT.sub("", text)):
                yield from in_order(types.get(word, ""))
            yield text

    return [ordered for text in types.values() for ordered in in_order(text)]
