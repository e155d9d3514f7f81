"""The arguments of one use of a macro, each parsed by itself."""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c.tokens import skip_group
from suiko.c.tree import Expr
from suiko.errors import ParseError
from suiko.macros.definitions import Definitions
from suiko.macros.keeping.text import Span, Text
from suiko.macros.keeping.written import RangeParser, Written


class Argument(NamedTuple):
    span: Span
    written: Written
    node: Expr


def arguments_in(source: Text, use: Span, definitions: Definitions) -> Iterator[Argument]:
    """Only those that are expressions: a macro may also take a type, a member's name or a statement."""
    for span in _spans(Text(source[use]), use.start):
        written = Written(source[span], definitions.macros, definitions.tokens)
        parser = RangeParser(" ".join(written.tokens), definitions.inner_scope.child())
        try:
            node = parser.assignment()
        except ParseError:
            continue
        if not parser.next:
            written.take(parser)
            yield Argument(span, written, node)


def _spans(use: Text, offset: int) -> Iterator[Span]:
    # The first comes after the name and the bracket.
    words, first, at = use.words, 2, 2
    while at < len(words):
        if words[at] == "," or at == len(words) - 1:
            if first < at:
                yield Span(offset + use.tokens[first].start, offset + use.tokens[at - 1].end)
            first = at = at + 1
        else:
            at = skip_group(words, at)
