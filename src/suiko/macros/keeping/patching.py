"""Finds the smallest edits of the text that turn the tree it was parsed to into another.

Each node is edited in place if it can be. If not, because what changes lies in a macro, the node around it is
written anew.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import takewhile

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Prefix

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tokens import is_name
from suiko.c.tree import Block, Expr, Node, Stmt
from suiko.macros.definitions import Definitions
from suiko.macros.keeping.arguments import Argument, arguments_in
from suiko.macros.keeping.spelling import Spelling, key, meaning, printed_as
from suiko.macros.keeping.text import Edit, Span, Text, changed_alike, spaced_like
from suiko.macros.keeping.written import Chunk, Range, Written

# None if it cannot be done there.
_Edits = list[Edit] | None
_HOLE = "\0"
# In percent: how like a statement must be to count as an edit of another.
_LIKENESS = 50
# In the square of this many statements, looking for each one's likeness takes a moment.
_MOST_PAIRED = 200
_UNWRITTEN = ("origin", "shares_line", "printed")


class Patcher:
    def __init__(self, written: Written, definitions: Definitions, outer: Spelling | None = None) -> None:
        self.written, self._text, self._definitions = written, written.text, definitions
        self.spelling = Spelling(written, self._arguments, outer)

    def inside(self, old: Node, new: Node) -> _Edits:
        """Without writing the node anew."""
        if text(old) == text(new):
            return []
        if isinstance(old, Block) and isinstance(new, Block):
            return self._block(old, new)
        if isinstance(old, tree.StructDefinition):
            return None
        if type(old) is not type(new) or _slots(old) != _slots(new):
            return self._other_else(old, new)
        edits = [] if _hollow(old) == _hollow(new) else self._own_words(old, new)
        for old_child, new_child in zip(tree.children(old), tree.children(new), strict=True):
            if edits is None or (more := self.child(old_child, new_child, new)) is None:
                return None
            edits += more
        return edits

    def child(self, old: Node, new: Node, parent: Node | None) -> _Edits:
        """An expression or a body."""
        is_bracketed = isinstance(new, Expr) and parent is not None and _needs_brackets(new, parent)
        span = self.written.span(old)
        fits = not is_bracketed or text(old) == text(new) or len(self.written.ranges.get(old, ())) > 1
        # What has only moved keeps its words.
        has_moved = isinstance(new, Expr) and span is not None and self.spelling.knows(new) and text(old) != text(new)
        if fits and not has_moved and (edits := self.inside(old, new)) is not None:
            return edits
        if span is None:
            return self._argument_of_opener(old, new)
        if self._text.has_directive(span):
            return None
        if isinstance(new, Block):
            return self._braced(span, new)
        assert isinstance(new, Expr)
        if (edits := self._arguments(span, [old], [new]) or self._sibling(span, new)) is not None:
            return edits
        spelled = self.spelling.expression(new, span)
        is_bracketed = is_bracketed and not isinstance(spelled, tree.Name)
        words = f"({text(spelled)})" if is_bracketed and not self.written.has_written_brackets(old) else text(spelled)
        return [Edit(*span, self._apart(span, spaced_like(self._text[span], words)))]

    def _apart(self, span: Span, words: str) -> str:
        """`a-b` must not become `a--1`, nor `return(a)+b` `returnb`."""
        before = self._text.source[span.start - 1 : span.start]
        would_fuse = before == words[0] in "+-&" or (before.isalnum() and is_name(words[0]))
        return " " * would_fuse + words

    def _own_words(self, old: Node, new: Node) -> _Edits:
        """An operator, a member's name, or the type of a cast or a declaration."""
        if old not in self.written.ranges:
            return None
        whole = self.written.ranges[old][0]
        parts = [self.written.ranges[child][-1] for child in tree.children(old) if child in self.written.ranges]
        if isinstance(old, tree.Binary | tree.Assign) and isinstance(new, tree.Binary | tree.Assign):
            if isinstance(old, tree.Binary) and self._binds_otherwise(old, new.op):
                return None
            tokens, words = Range(parts[0].end, parts[1].first), new.op + "=" * isinstance(new, tree.Assign)
        elif isinstance(new, tree.Field | tree.Postfix):
            tokens, words = Range(parts[0].end, whole.end), _hollow(new).removeprefix(_HOLE)
        elif isinstance(new, tree.Cast | tree.Declare) or (isinstance(new, tree.Constant) and text(new)[0] == "{"):
            tokens = Range(whole.first, parts[0].first if parts else whole.end)
            span = self.written.span_of(tokens)
            before, after = (_hollow(node).partition(_HOLE)[0] for node in (old, new))
            changed = changed_alike(self._text[span], before, after) if span else None
            return None if span is None or changed is None else [Edit(*span, changed)]
        else:
            return None
        span = self.written.span_of(tokens)
        return [Edit(*span, words)] if span else None

    def _binds_otherwise(self, old: tree.Binary, op: str) -> bool:
        """Whether an operand that has no brackets would need them beside the new operator."""
        changed = tree.altered(old, op=op)
        bare = (side for side in (old.left, old.right) if len(self.written.ranges[side]) == 1)
        return any(_needs_brackets(side, changed) for side in bare)

    def _other_else(self, old: Node, new: Node) -> _Edits:
        """An `if` that gains or loses its `else`."""
        if not (isinstance(old, tree.If) and isinstance(new, tree.If)):
            return None
        whole, then = self.written.span(old), self.written.span(old.then)
        if not whole or not then or not self.written.has_braces(old.then):
            return None
        rest = Span(then.end, whole.end)
        edits = self.inside(tree.If(old.condition, old.then), tree.If(new.condition, new.then))
        if edits is None or self._text.has_directive(rest):
            return None
        self.spelling.gone.append(rest)
        hollow = tree.If(tree.Name(_HOLE), Block(()), new.otherwise)
        words = self.spelling.statement(hollow, self._text.indentation(whole.start), rest).partition("}")[2]
        return [*edits, Edit(*rest, words)]

    def _braced(self, span: Span, new: Block) -> list[Edit]:
        """In the place of a body that had no braces, or had a macro's."""
        before = max(token.end for token in self._text.tokens if token.end <= span.start)
        span = self._text.with_comments(span)
        self.spelling.gone.append(span)
        words = self.spelling.block(new, self._text.indentation(before), span)
        return [Edit(before, span.end, f" {words}")]

    # Macros

    def _arguments(self, span: Span, old: Sequence[Node], new: Sequence[Node]) -> _Edits:
        """If the span is one use of a macro, and gives the new nodes once its arguments are edited."""
        use = next((use for use in self.written.uses if use.start == span.start), None)
        if use is None or self._text[Span(use.end, span.end)].strip(" ;") or len(old) != len(new):
            return None
        edits = []
        for argument in arguments_in(self._text, use, self._definitions):
            copies = (found for pair in zip(old, new, strict=True) for found in _in_place_of(argument.node, *pair))
            if changed := next(copies, None):
                edits += self._in_argument(argument, changed)
        return next((some for some in _subsets(edits) if self._gives(self._text.edited(some, span), new)), None)

    def _argument_of_opener(self, old: Node, new: Node) -> _Edits:
        """A macro that opens or closes a block, as `OPEN_DISPS(context)` does, cannot be parsed alone."""
        if not isinstance(old, Expr) or old not in self.written.ranges:
            return None
        use = self.written.pieces[self.written.ranges[old][0].first]
        tokens = self.written.tokens[slice(*self.written.uses.get(use, (0, 0)))]
        if tokens.count("{") != tokens.count("}"):
            for argument in arguments_in(self._text, use, self._definitions):
                if text(argument.node) == text(old):
                    return self._in_argument(argument, new)
        return None

    def _in_argument(self, argument: Argument, new: Node) -> list[Edit]:
        # An argument holds anything but a comma.
        inner = Patcher(argument.written, self._definitions, self.spelling).child(argument.node, new, _call_of(new))
        return [
            Edit(argument.span.start + start, argument.span.start + end, words) for start, end, words in inner or ()
        ]

    def _gives(self, words: str, nodes: Sequence[Node]) -> bool:
        tokens = self._definitions.tokens(" ".join(Text(words).words))
        if isinstance(nodes[0], Expr):
            found = self._definitions.expression(tokens)
            scope = self._definitions.inner_scope
            return found is not None and meaning(found, scope) == meaning(nodes[0], scope)
        block = self._definitions.block(tokens)
        return block is not None and list(map(key, block.items)) == list(map(key, nodes))

    def _sibling(self, span: Span, new: Expr) -> _Edits:
        """`FLAG_HIDDEN` for `FLAG_SOLID`, rather than its number."""
        name = self._text[span]
        if span not in self.written.uses or "_" not in name or "(" in name or not _is_number(new):
            return None
        family = name[: name.index("_", 1) + 1] if "_" in name[1:] else name
        others = sorted(other for other in self._definitions.macros if other.startswith(family))
        others.sort(key=lambda other: -Prefix.similarity(name, other))
        return next(([Edit(*span, other)] for other in others if self._gives(other, [new])), None)

    # Blocks

    def _block(self, old: Block, new: Block) -> _Edits:
        if old not in self.written.chunks:
            return None
        chunks = self.written.chunks[old]
        if self.written.has_braces(old):
            span = self.written.span(old)
            indent = self._text.indentation(span.start) + self._text.step if span else ""
            return self.sequence(chunks, new.items, self.written.after_brace(old), indent)
        # Without braces, an `else` after it would pass to an `if` that has lost its own.
        if (
            len(chunks) != 1
            or len(old.items) != 1
            or len(new.items) != 1
            or type(old.items[0]) is not type(new.items[0])
        ):
            return None
        return self._chunk(chunks[0], new.items)

    def _chunk(self, chunk: Chunk, items: Sequence[Stmt]) -> _Edits:
        """For as many statements as it had."""
        edits: list[Edit] = []
        for old, new in zip(chunk.items, items, strict=True):
            if (more := self.inside(old, new)) is None:
                break
            edits += more
        else:
            return edits
        if chunk.span is None or self._text.has_directive(chunk.span):
            return None
        if (found := self._arguments(chunk.span, chunk.items, items)) is not None:
            return found
        written, old = self._text[chunk.span], chunk.items[0]
        is_declaration = len(items) == 1 and isinstance(old, tree.StructDefinition | tree.Declare)
        if is_declaration and (changed := changed_alike(written, text(old), text(items[0]))):
            return [Edit(*chunk.span, changed)]
        self.spelling.gone.append(chunk.span)
        words = self.spelling.lines(items, self._text.indentation(chunk.span.start), chunk.span).lstrip()
        return [Edit(*chunk.span, words if "\n" in words else spaced_like(written, words))]

    def sequence(self, chunks: Sequence[Chunk], items: Sequence[Stmt], start: int | None, indent: str) -> _Edits:
        """`start` is where a statement before the first would go."""
        partners = _partners([item for chunk in chunks for item in chunk.items], items)
        kept: list[tuple[Chunk, int]] = []
        edits: list[Edit] = []
        # By how many chunks are kept before it: where one that had a line of its own has gone.
        vacancies: dict[int, int] = {}
        for chunk in chunks:
            places = [partners.get(item) for item in chunk.items]
            first = places[0]
            if first is not None and places == list(range(first, first + len(places))):
                kept.append((chunk, first))
            elif chunk.span is None or self._text.has_directive(chunk.span):
                return None
            else:
                self.spelling.gone.append(chunk.span)
                edits.append(self._text.removal(self._text.with_comments(chunk.span)))
                if self._text.source[edits[-1].start] == "\n" and not isinstance(chunk.items[0], tree.Declare):
                    vacancies.setdefault(len(kept), edits[-1].start)
        previous: Chunk | None = None
        done = 0
        for number, (chunk, first) in enumerate([*kept, (Chunk((), None), len(items))]):
            own_indent, new = _indent(self._text, chunks, previous, indent), items[done:first]
            # Statements take the place of those that have gone, and so stay on their side of an empty line.
            declarations = list(takewhile(lambda item: isinstance(item, tree.Declare), new))
            if number in vacancies and (rest := new[len(declarations) :]) and not rest[0].shares_line:
                added = self._insertion(declarations, previous, chunk, start, own_indent)
                filling = Edit(vacancies[number], vacancies[number], self.spelling.lines(rest, own_indent))
                added = None if added is None else [*added, filling]
            else:
                added = self._insertion(new, previous, chunk, start, own_indent)
            done = first + len(chunk.items)
            changed = self._chunk(chunk, items[first:done])
            if added is None or changed is None:
                return None
            edits += added + changed + self._line_break(previous, chunk, items[first:done])
            previous = chunk
        return edits

    def _insertion(
        self, items: Sequence[Stmt], previous: Chunk | None, following: Chunk, start: int | None, indent: str
    ) -> _Edits:
        if not items:
            return []
        if previous and previous.span:
            at = self._text.with_comments(previous.span).end
            may_follow = at == previous.span.end
        elif following.span and self._text.starts_line(following.span.start) and (previous or start is None):
            at, may_follow = max(0, self._text.line_start(self._text.with_comments(following.span).start) - 1), False
        elif start is not None and not previous:
            at, may_follow = self._text.with_comments(Span(start, start)).end, False
        else:
            return None
        ending = ";" if isinstance(items[-1], tree.Label | tree.Case) and not following.items else ""
        return [Edit(at, at, self.spelling.lines(items, indent, None, may_follow) + ending)]

    def _line_break(self, previous: Chunk | None, chunk: Chunk, items: Sequence[Stmt]) -> list[Edit]:
        """IDO's code depends on which statements share a line. One that is edited too stays where it is."""
        if not previous or not previous.span or not chunk.span or chunk.items[0].shares_line == items[0].shares_line:
            return []
        gap = Span(previous.span.end, chunk.span.start)
        if self._text[gap].strip() or key(chunk.items[0]) != key(items[0]):
            return []
        return [Edit(*gap, " " if items[0].shares_line else "\n" + self._text.indentation(chunk.span.start))]


def _indent(source: Text, chunks: Sequence[Chunk], previous: Chunk | None, otherwise: str) -> str:
    """That of the block's own statements. Labels stand further left."""
    for chunk in [*filter(None, [previous]), *chunks]:
        if (
            chunk.span
            and source.starts_line(chunk.span.start)
            and not isinstance(chunk.items[0], tree.Case | tree.Label)
        ):
            return source.indentation(chunk.span.start)
    return otherwise


def _partners(old: Sequence[Stmt], new: Sequence[Stmt]) -> dict[Stmt, int]:
    """For each old statement that stays, the same or edited, its place among the new."""
    old_keys, new_keys = list(map(key, old)), list(map(key, new))
    both = set(old_keys) & set(new_keys)
    found: dict[Stmt, int] = {}
    start = new_start = 0
    for block in Indel.opcodes(old_keys, new_keys).as_matching_blocks():
        # One that both sides have elsewhere has moved.
        ours = [at for at in range(start, block.a) if old_keys[at] not in both or old_keys.count(old_keys[at]) > 1]
        theirs = [
            at for at in range(new_start, block.b) if new_keys[at] not in both or new_keys.count(new_keys[at]) > 1
        ]
        is_one_for_one = len(ours) == len(theirs)
        pairs = [
            (
                fuzz.ratio(old_keys[one], new_keys[other]) + _LIKENESS * (is_one_for_one and rank == other_rank),
                one,
                other,
            )
            for rank, one in enumerate(ours[:_MOST_PAIRED])
            for other_rank, other in enumerate(theirs[:_MOST_PAIRED])
            if type(old[one]) is type(new[other])
        ]
        chosen: list[tuple[int, int]] = []
        for likeness, one, other in sorted(pairs, reverse=True):
            if likeness >= _LIKENESS and all((one - a) * (other - b) > 0 for a, b in chosen):
                chosen.append((one, other))
        found |= {old[one]: other for one, other in chosen}
        found |= {old[block.a + step]: block.b + step for step in range(block.size)}
        start, new_start = block.a + block.size, block.b + block.size
    return found


def _slots(node: Node) -> list[int]:
    """How many children each of its fields has."""
    values = (getattr(node, field.name) for field in fields(node) if field.name not in _UNWRITTEN)
    return [len(value) if isinstance(value, tuple) else isinstance(value, Node) for value in values]


def _hollow(node: Node) -> str:
    """Its text, with a hole for each child."""
    return text(
        tree.map_children(
            node, lambda child: printed_as(Block(()) if isinstance(child, Block) else tree.Name(""), _HOLE)
        )
    )


def _needs_brackets(node: Expr, parent: Node) -> bool:
    def with_hole(hole: Expr) -> str:
        return text(tree.map_children(parent, lambda child: hole if child is node else child))

    return len(with_hole(printed_as(node, _HOLE))) > len(with_hole(tree.Name(_HOLE)))


def _call_of(argument: Node) -> Node:
    assert isinstance(argument, Expr)
    return tree.Call(tree.Name(_HOLE), (argument,))


def _is_number(node: Expr) -> bool:
    return not any(isinstance(part, tree.Name) for part in tree.walk(node))


def _in_place_of(argument: Expr, old: Node, new: Node) -> Iterator[Node]:
    """What the new tree has instead, wherever the old one has the argument."""
    if text(old) == text(new):
        return
    if text(old) == text(argument):
        yield new
    elif type(old) is type(new) and _slots(old) == _slots(new):
        for pair in zip(tree.children(old), tree.children(new), strict=True):
            yield from _in_place_of(argument, *pair)


def _subsets(edits: list[Edit]) -> list[list[Edit]]:
    """All of them, or one: of two arguments that are written alike, only one may have changed."""
    return [edits, *([edit] for edit in edits)] if edits else []
