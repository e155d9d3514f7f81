"""Writes a new part of a tree. Whatever in it the author has written somewhere is written as it is there."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, wrapped
from suiko.c.tree import Block, Expr, Node, Stmt
from suiko.c.types import INT
from suiko.macros.keeping.text import Edit, Span, reindented
from suiko.macros.keeping.written import Written

# Edits the use of a macro at a span, which gave the first nodes, so that it gives the second.
_Editor = Callable[[Span, Sequence[Node], Sequence[Node]], list[Edit] | None]


def printed_as(node: tree.AnyNode, words: str) -> tree.AnyNode:
    """A copy that the printer brackets as it would the node, but prints in these words."""
    copy = tree.altered(node)
    copy.printed = words
    return copy


def key(node: Node) -> str:
    """Equal for nodes that differ only in which of their statements share a line."""
    return text(node).replace("\n", " ")


def meaning(node: Node, scope: Scope) -> str:
    """As `key`, but an `int` counts by its value: a macro may have `(1 << 2)` for 4."""
    typer = Typer(scope)

    def folded(inner: Node) -> Node:
        is_arithmetic = isinstance(inner, tree.Constant | tree.Binary | tree.Unary)
        if (
            isinstance(inner, Expr)
            and is_arithmetic
            and all(type(one) is tree.Constant for one in tree.children(inner))
        ):
            value = typer.constant(inner)
            if value is not None and typer(inner) == INT and 0 <= value == wrapped(value, INT):
                return tree.Constant(str(value))
        return inner

    return key(tree.transform(node, folded))


def _is_number(node: Expr) -> bool:
    return isinstance(node, tree.Constant) and not node.spelling.endswith('"')


class Spelling:
    def __init__(self, written: Written, with_other_arguments: _Editor, outer: "Spelling | None" = None) -> None:
        """`outer` is for the function, if `written` is only one of a macro's arguments."""
        self._written, self._outer, self._step = written, outer, written.text.step
        self._expressions: defaultdict[str, list[tuple[Span, Node]]] = defaultdict(list)
        for node in written.ranges:
            if isinstance(node, Expr) and (span := written.span(node)):
                self._expressions[text(node)].append((span, node))
        self._uses = [pair for found in self._expressions.values() for pair in found if pair[0] in written.uses]
        self._with_other_arguments = with_other_arguments
        # By the first of their statements.
        self._chunks: defaultdict[str, list[tuple[list[str], Span]]] = defaultdict(list)
        for items, span in (chunk for chunks in written.chunks.values() for chunk in chunks):
            if span and not written.text.has_directive(span):
                self._chunks[key(items[0])].append((list(map(key, items)), span))
        # The statements that have gone from their places. Only those take their comments along.
        self.gone: list[Span] = []

    def expression(self, node: Expr, near: Span | None) -> Expr:
        """To be printed. Of several ways that it is written, it takes the one `near` the edit."""
        return self._known(node, near) or self._as_macro(node, near) or self.with_children(node, near)

    def with_children(self, node: tree.AnyNode, near: Span | None) -> tree.AnyNode:
        def spelled(child: Node) -> Node:
            return self.expression(child, near) if isinstance(child, Expr) else child

        return tree.map_children(node, spelled)

    def knows(self, node: Expr) -> bool:
        """Whether the author has written it somewhere, and it is more than a name or a number."""
        return text(node) in self._expressions and not isinstance(node, tree.Name) and not _is_number(node)

    def _as_macro(self, node: Expr, near: Span | None) -> Expr | None:
        """One that the edited statements use, with other arguments."""
        places = [place for place in (near, *self.gone) if place]
        for span, old in self._uses:
            is_edited = type(old) is type(node) and any(place.holds(span) for place in places)
            if is_edited and (edits := self._with_other_arguments(span, [old], [node])):
                return self._spelled(old, node, self._written.text.edited(edits, span))
        return None

    def _spelled(self, old: Node, node: Expr, words: str) -> Expr:
        return tree.Name(words) if self._written.has_own_brackets(old) else printed_as(node, words)

    def _known(self, node: Expr, near: Span | None) -> Expr | None:
        written, found = self._written, self._expressions.get(text(node), [])
        nearby = [(span, old) for span, old in found if any(place.holds(span) for place in [near, *self.gone] if place)]
        # A 0 elsewhere that is written FALSE says nothing of this one.
        if not nearby and (_is_number(node) or not found):
            return self._outer._known(node, None) if self._outer else None
        span, old = next((pair for pair in nearby if near and near.holds(pair[0])), (nearby or found)[0])
        return self._spelled(old, node, written.text[span])

    def statements(self, items: Sequence[Stmt], indent: str, near: Span | None = None) -> Iterator[tuple[Stmt, str]]:
        """The text of each chunk, with its first statement."""
        keys, at = list(map(key, items)), 0
        while at < len(items):
            alike = [(own, span) for own, span in self._chunks.get(keys[at], ()) if own == keys[at : at + len(own)]]
            gone = [(own, span) for own, span in alike if span in self.gone]
            gone = gone or [(own, span) for own, span in alike if any(place.holds(span) for place in self.gone)]
            if alike:
                own, span = (gone or alike)[0]
                source = self._written.text
                moved = source[source.with_comments(span) if gone else span]
                yield items[at], reindented(moved, source.indentation(span.start), indent)
                # Two like statements each have their own comments.
                with suppress(ValueError):
                    self.gone.remove(span)
                at += len(own)
            else:
                yield items[at], self.statement(items[at], indent, near)
                at += 1

    def lines(self, items: Sequence[Stmt], indent: str, near: Span | None = None, may_follow: bool = False) -> str:
        """Each starts with its line break. If it `may_follow` another statement, the first may share its line."""
        parts, is_open = [], may_follow
        for item, words in self.statements(items, indent, near):
            is_label = isinstance(item, tree.Case | tree.Label)
            start = f"\n{indent.removesuffix(self._step) if is_label else indent}"
            parts += [" " if item.shares_line and is_open and not words.startswith("/") else start, words]
            is_open = "//" not in words.rpartition("\n")[2]
        return "".join(parts)

    def statement(self, node: Stmt, indent: str, near: Span | None) -> str:
        if isinstance(node, Block):
            return self.block(node, indent, near)

        def spelled(child: Node) -> Node:
            if not isinstance(child, Block):
                return child
            if isinstance(node, tree.If) and child is node.otherwise and list(map(type, child.items)) == [tree.If]:
                ((inner, words),) = self.statements(child.items, indent, near)
                return Block((printed_as(inner, words),))
            return printed_as(child, self.block(child, indent, near, steps=2 if isinstance(node, tree.Switch) else 1))

        return text(tree.map_children(self.with_children(node, near), spelled))

    def block(self, node: Block, indent: str, near: Span | None, steps: int = 1) -> str:
        # A label needs a statement.
        ending = ";" if node.items and isinstance(node.items[-1], tree.Label | tree.Case) else ""
        return f"{{{self.lines(node.items, indent + self._step * steps, near)}{ending}\n{indent}}}"
