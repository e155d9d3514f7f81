"""One draft as its author wrote it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.outline import outline
from suiko.c.preprocessor import Expanded
from suiko.c.printer import text
from suiko.c.statements import parse_candidate
from suiko.c.tokens import tokenize
from suiko.c.tree import Block, Stmt, Unit
from suiko.errors import ParseError, ScriptError
from suiko.macros.definitions import Definition, Definitions
from suiko.macros.keeping.arguments import arguments_in
from suiko.macros.keeping.patching import Patcher
from suiko.macros.keeping.spelling import meaning, printed_as
from suiko.macros.keeping.text import Edit, Span, changed_alike
from suiko.macros.keeping.written import Range, RangeParser, Written


class _Macros(Definitions):
    # One use of a display list's macro may be a dozen commands.
    max_tokens = 200_000

    def get(self, name: str) -> Definition | None:
        """To the preprocessor, an inline function is none."""
        return super().get(name) if name in self.macros else None


class Keeper:
    def __init__(self, source: str, name: str, context: Context, expand: Callable[[str], Expanded]) -> None:
        self.source, self._name, self._context, self._expand = source, name, context, expand
        expanded = expand(source)
        unit, self.scope = parse_candidate(expanded.text, name, context)
        self._definitions = _Macros(expanded.macros, context, self.scope)
        self.written = Written(source, expanded.macros, lambda marked: tokenize(expand(marked).text))
        self.is_traced = self.written.tokens == tokenize(expanded.text)
        preamble: list[tuple[Range, list[Stmt]]] = []
        items, function, skipped = iter(unit.preamble.items), unit.function, 0
        self._head: Span | None = None
        for span in outline(expanded.text):
            # Between two declarations there may be a stray semicolon.
            first = len(tokenize(expanded.text[skipped : span.start])) + (preamble[-1][0].end if preamble else 0)
            tokens, skipped = Range(first, first + len(tokenize(span.text))), span.end
            if span.is_function and span.names[-1:] == (name,):
                parser = RangeParser(span.text, self.scope.child())
                function = parser.function()
                self.written.take(parser, first)
                self._head = self.written.span_of(Range(first, self.written.ranges[function.body][0].first))
                preamble.append((tokens, []))
            else:
                preamble.append((tokens, [next(items)]))
        self._preamble = self.written.in_chunks([pair for pair in preamble if pair[1]])
        self.unit = Unit(unit.preamble, function)
        self._line_starts = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))

    def lines_of(self, statement: Stmt) -> set[int]:
        """Its own, without those of the statements in it."""
        written, lines = self.written, set[int]()
        values: list[tree.Node] = [child for child in tree.children(statement) if isinstance(child, tree.Expr)]
        for first, end in (written.ranges[node][0] for node in values or [statement] if node in written.ranges):
            ends = written.pieces[first].start, written.pieces[end - 1].end
            top, bottom = (bisect_right(self._line_starts, at) for at in ends)
            lines.update(range(top, bottom + 1))
        return lines

    def arguments(self) -> list[list[list[tree.Expr]]]:
        """For each use of a macro, and each of its arguments, the nodes that are copies of that."""
        written = self.written
        inside: defaultdict[Span, list[tree.Expr]] = defaultdict(list)
        for node, ((first, end), *_) in written.ranges.items() if self.is_traced else ():
            if isinstance(node, tree.Expr) and written.pieces[first] == written.pieces[end - 1]:
                inside[written.pieces[first]].append(node)
        found = []
        for use in written.uses:
            texts = [text(argument.node) for argument in arguments_in(written.text, use, self._definitions)]
            copies = [[node for node in inside[use] if text(node) == words] for words in texts]
            found.append(list(filter(None, copies)))
        return found

    def write(self, unit: Unit) -> str | None:
        """The draft, edited so that it parses to the unit. None if that fails, as around an `#if` it may."""
        if not self.is_traced:
            return None
        patcher, old, new = Patcher(self.written, self._definitions), self.unit.function, unit.function
        around = [self._edit_preamble(patcher, unit.preamble), self._edit_head(old, new)]
        # Should editing in place go wrong, each statement that is as it was still keeps its words.
        for is_in_place in (True, False):
            patcher.spelling.gone.clear()
            parts = [*around, self._edit_body(patcher, new.body, is_in_place)]
            if all(part is not None for part in parts):
                source = self.written.text
                result = source.edited(source.with_each_comment_once([edit for part in parts for edit in part or ()]))
                if self._parses_to(result, unit):
                    return result
        return None

    def _edit_preamble(self, patcher: Patcher, new: Block) -> list[Edit] | None:
        if text(new) == text(self.unit.preamble):
            return []
        if self._preamble or self._head is None:
            return patcher.sequence(self._preamble, new.items, None, "")
        at = self.written.text.with_comments(self._head).start
        return [Edit(at, at, patcher.spelling.lines(new.items, "").lstrip() + "\n\n")]

    def _edit_head(self, old: tree.Function, new: tree.Function) -> list[Edit] | None:
        before, after = (text(tree.altered(one, body=printed_as(Block(()), ""))).strip() for one in (old, new))
        if before == after:
            return []
        if self._head is None or self.written.text.has_directive(self._head):
            return None
        return [Edit(*self._head, changed_alike(self.written.text[self._head], before, after) or after)]

    def _edit_body(self, patcher: Patcher, new: Block, is_in_place: bool) -> list[Edit] | None:
        old = self.unit.function.body
        if is_in_place:
            return patcher.inside(old, new)
        span = self.written.span(old)
        if span is None or self.written.text.has_directive(span):
            return None
        patcher.spelling.gone.append(span)
        return [Edit(*span, patcher.spelling.block(new, "", span))]

    def _parses_to(self, source: str, unit: Unit) -> bool:
        """An edit that brings a macro's name, or drops its brackets, could mean something else."""
        try:
            parsed, wanted = (
                parse_candidate(words, self._name, self._context)[0]
                for words in (self._expand(source).text, text(unit))
            )
        except (ParseError, ScriptError):
            return False
        return meaning(parsed, self.scope) == meaning(wanted, self.scope)
