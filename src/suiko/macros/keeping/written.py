"""C with its macros expanded and parsed, and the place in the text that each node came from."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from suiko.c import tree
from suiko.c.scope import Scope
from suiko.c.statements import StatementParser
from suiko.c.tokens import skip_group
from suiko.c.tree import Block, Expr, Node, Stmt
from suiko.macros.keeping.text import Edit, Span, Text

_OPENING, _CLOSING = "suiko_piece_", "suiko_piece_end"
_DEFINED = re.compile(r"#\s*define\s+(\w+)")


class Range(NamedTuple):
    """Of tokens, after expansion."""

    first: int
    end: int


class Chunk(NamedTuple):
    """The statements of a block that are written as one: a macro's, or those of `int a, b;`."""

    items: tuple[Stmt, ...]
    # None if a macro has one of the block's braces too.
    span: Span | None


class RangeParser(StatementParser):
    """Notes which tokens each node was read from, without any brackets around it and with each pair."""

    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope)
        self.ranges: dict[Node, list[Range]] = {}
        # For each block, what each statement in it gave. An empty statement gives nothing.
        self.statements: dict[Block, list[tuple[Range, list[Stmt]]]] = {}
        self._open: list[list[tuple[Range, list[Stmt]]]] = [[]]

    def _noted(self, first: int, node: tree.AnyNode) -> tree.AnyNode:
        ranges = self.ranges.setdefault(node, [])
        if Range(first, self.position) not in ranges:
            ranges.append(Range(first, self.position))
        return node

    def made(self, first: int, node: Expr) -> Expr:
        return self._noted(first, node)

    def assignment(self) -> Expr:
        return self._noted(self.position, super().assignment())

    def conditional(self) -> Expr:
        return self._noted(self.position, super().conditional())

    def unary(self) -> Expr:
        return self._noted(self.position, super().unary())

    def primary(self) -> Expr:
        return self._noted(self.position, super().primary())

    def initializer(self) -> Expr:
        return self._noted(self.position, super().initializer())

    def statement(self) -> list[Stmt]:
        first = self.position
        items = super().statement()
        self._open[-1].append((Range(first, self.position), items))
        return [self._noted(first, items[0])] if len(items) == 1 else items

    def body(self) -> Block:
        first = self.position
        self._open.append([])
        block = self._noted(first, super().body())
        self.statements[block] = self._open.pop()
        return block


class Written:
    def __init__(self, source: str, macros: Collection[str], expand: Callable[[str], list[str]]) -> None:
        """A *piece* is one token, or one use of a macro. Marks around each show what `expand` makes of it."""
        self.text = Text(source)
        pieces = list(self._pieces(macros))
        marks = [Edit(piece.start, piece.start, f" {_OPENING}{number} ") for number, piece in enumerate(pieces)]
        # A piece's closing mark comes before the opening one of the next, where the two touch.
        marked = self.text.edited([*(Edit(piece.end, piece.end, f" {_CLOSING} ") for piece in pieces), *marks])
        self.tokens: list[str] = []
        # For each token, the piece that it came from.
        self.pieces: list[Span] = []
        # In the text: where the piece starts whose expansion starts at a token, and where the one ends that ends there.
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        # The uses of macros, with the tokens that each became.
        self.uses: dict[Span, Range] = {}
        piece, first = Span(0, 0), 0
        for token in expand(marked):
            if token == _CLOSING:
                self._close(piece, Range(first, len(self.tokens)))
            elif token.startswith(_OPENING):
                piece, first = pieces[int(token.removeprefix(_OPENING))], len(self.tokens)
                self._starts.setdefault(first, piece.start)
            else:
                self.tokens.append(token)
                self.pieces.append(piece)
        self.ranges: dict[Node, list[Range]] = {}
        self.chunks: dict[Block, list[Chunk]] = {}

    def _pieces(self, macros: Collection[str]) -> Iterator[Span]:
        words, tokens = self.text.words, self.text.tokens
        own = {name for line in self.text.directives for name in _DEFINED.findall(self.text[line])}
        at = 0
        while at < len(words):
            is_call = (words[at] in macros or words[at] in own) and words[at + 1 : at + 2] == ["("]
            end = skip_group(words, at + 1) if is_call else at + 1
            yield Span(tokens[at].start, tokens[end - 1].end)
            at = end

    def _close(self, piece: Span, tokens: Range) -> None:
        # A macro that comes to nothing counts as a part of what follows it.
        if tokens.first < tokens.end:
            self._ends[tokens.end] = piece.end
        if self.tokens[tokens.first : tokens.end] != [self.text[piece]]:
            self.uses[piece] = tokens

    def take(self, parser: RangeParser, skipped: int = 0) -> None:
        """The parser has read the tokens that follow the first `skipped`."""

        def shifted(tokens: Range) -> Range:
            return Range(tokens.first + skipped, tokens.end + skipped)

        self.ranges |= {node: list(map(shifted, ranges)) for node, ranges in parser.ranges.items()}
        for block, statements in parser.statements.items():
            self.chunks[block] = self.in_chunks([(shifted(tokens), items) for tokens, items in statements])

    def in_chunks(self, statements: Sequence[tuple[Range, list[Stmt]]]) -> list[Chunk]:
        groups: list[tuple[Range, list[Stmt]]] = []
        for tokens, items in statements:
            if groups and (tokens.first not in self._starts or not items):
                groups[-1] = Range(groups[-1][0].first, tokens.end), groups[-1][1] + items
            else:
                groups.append((tokens, items))
        return [Chunk(tuple(items), self.span_of(tokens)) for tokens, items in groups if items]

    def span_of(self, tokens: Range) -> Span | None:
        """None if they start or end inside a macro."""
        start, end = self._starts.get(tokens.first), self._ends.get(tokens.end)
        return None if start is None or end is None or start >= end else Span(start, end)

    def span(self, node: Node) -> Span | None:
        """With as few of its brackets as can be: a macro's own go with it."""
        return next(filter(None, map(self.span_of, self.ranges.get(node, ()))), None)

    def has_own_brackets(self, node: Node) -> bool:
        """Whether its span has a macro's brackets in it, and so holds together anywhere."""
        return self.span_of(self.ranges[node][0]) is None

    def has_written_brackets(self, node: Node) -> bool:
        """Around its span."""
        return len(list(filter(None, map(self.span_of, self.ranges[node])))) > 1

    def has_braces(self, block: Block) -> bool:
        return self.tokens[self.ranges[block][0].first] == "{"

    def after_brace(self, block: Block) -> int | None:
        return self._ends.get(self.ranges[block][0].first + 1)
