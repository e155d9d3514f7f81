"""Puts in what the project's macros expand to, where a draft says the same in other words.

    #define TO_WORLD(tile, region) ((tile) * 8 + (region) * 256)

    x = (region << 8) + (tile << 3);    ->    x = tile * 8 + region * 256;

The order of a macro's operands, its casts and its temporaries all decide the code. Tidying puts the name back.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Expr, Node, Stmt
from suiko.macros.catalogue import Catalogue, Macro
from suiko.macros.definitions import Definitions
from suiko.macros.flattening import without_statement_expressions
from suiko.macros.needs import words_of
from suiko.macros.patterns import Bindings, match, match_all, spellings
from suiko.macros.restating import restated
from suiko.macros.terms import HOLE, Terms
from suiko.macros.usage import ANYWHERE, Usage
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.registry import Offers, Rewrite, Safety

# It is asked once for each candidate, and so needs more weight than the rewrites that are asked at every node.
_WEIGHT = 60
# With more uses than this, they are tried only a macro at a time.
_MAX_SINGLE_USES = 6


class _Use(NamedTuple):
    macro: str
    changes: Mapping[Node, Replacement]


def use_macros(definitions: Definitions, forms: Sequence[str]) -> Rewrite:
    """The rewrite for one function. `forms` are the uses of macros that were sighted in the project's other C."""
    return Rewrite(
        "use_macros", (tree.Function,), Safety.RISKY, _WEIGHT, _Expansions(definitions, forms).offers, (), None
    )


class _Expansions:
    def __init__(self, definitions: Definitions, forms: Sequence[str]) -> None:
        self._definitions, self._usage = definitions, Usage([{ANYWHERE: list(forms)}])
        self._by_operator: dict[str, list[Macro]] | None = None
        self._bodies: dict[Macro, tree.Block | None] = {}

    def offers(self, draft: Draft, _: tree.Function) -> Offers:
        """All the uses at once, those of each macro, and each alone."""
        if self._by_operator is None:
            self._by_operator = self._telling_macros(draft)
        uses = list(self._uses(draft, Terms(draft.typer, {}))) if self._by_operator else []
        groups = [
            uses,
            *([use for use in uses if use.macro == name] for name in dict.fromkeys(use.macro for use in uses)),
        ]
        groups += [[use] for use in uses] if len(uses) <= _MAX_SINGLE_USES else []
        for number, group in enumerate(groups):
            if group and group not in groups[:number]:
                yield Edit({node: new for use in group for node, new in use.changes.items()})

    def _telling_macros(self, draft: Draft) -> dict[str, list[Macro]]:
        """The largest first. Edits bring no new members or callees, so the first draft shows which can occur."""
        words = {word for word in words_of(draft.function) if not self._definitions.get(word)}
        found: dict[str, list[Macro]] = {}
        for macro in sorted(Catalogue(self._definitions, self._usage, words).in_use(), key=lambda macro: -macro.size):
            if macro.is_telling:
                found.setdefault(macro.pattern.op, []).append(macro)
        return found

    def _uses(self, draft: Draft, terms: Terms) -> Iterator[_Use]:
        taken: set[Node] = set()
        for node in draft.nodes[draft.order[draft.function] :]:
            if draft.parent.get(node) in taken or node in taken:
                taken.add(node)
            elif use := self._use_at(draft, node, terms):
                taken.update(use.changes)
                yield use

    def _use_at(self, draft: Draft, node: Node, terms: Terms) -> _Use | None:
        if isinstance(node, Expr):
            found = self._expression(node, terms) if draft.is_value(node) and not isinstance(node, tree.Cast) else None
            return _Use(found[0], {node: found[1]}) if found and text(found[1]) != text(node) else None
        if not isinstance(node, tree.Evaluate | tree.If) or not isinstance(draft.parent[node], tree.Block):
            return None
        if use := self._statements((node, *draft.rest(node)), terms):
            return use
        assignment = restated(node) if isinstance(node, tree.If) else None
        if assignment and (found := self._expression(assignment.value, terms)):
            return _Use(found[0], {node: tree.Evaluate(tree.Assign("", assignment.target, found[1]))})
        return None

    def _candidates(self, operators: Sequence[str]) -> Iterator[Macro]:
        assert self._by_operator is not None
        for operator in dict.fromkeys(operators):
            yield from self._by_operator.get(operator, ())

    def _expression(self, node: Expr, terms: Terms) -> tuple[str, Expr] | None:
        term = terms(node)
        for macro in self._candidates([spelling.op for spelling in spellings(term) if spelling.operands]):
            bound = None if macro.is_statement else match(macro.pattern, term, {}, macro.is_unmistakable)
            match self._expanded(macro, bound) if bound is not None else None:
                case (tree.Evaluate(value=value),):
                    return macro.name, value
        return None

    def _statements(self, items: Sequence[Stmt], terms: Terms) -> _Use | None:
        """For a macro that starts with the first of them."""
        for macro in self._candidates(["Block", terms.statement(items[0]).op]):
            patterns = macro.pattern.operands if macro.pattern.op == "Block" else (macro.pattern,)
            run = items[: len(patterns)]
            bound = match_all(patterns, [terms.statement(item) for item in run], {}, macro.is_unmistakable)
            expanded = self._expanded(macro, bound) if bound is not None else None
            if expanded and list(map(text, expanded)) != list(map(text, run)):
                return _Use(macro.name, {run[0]: expanded, **dict.fromkeys(run[1:], ())})
        return None

    def _expanded(self, macro: Macro, bound: Bindings) -> tuple[Stmt, ...] | None:
        """With the draft's own nodes for its arguments, and for the locals that it counts on."""
        if macro.name not in self._definitions.macros:
            return (tree.Evaluate(macro.use(bound, with_casts=True)),)  # An inline function is called.
        if macro not in self._bodies:
            tokens, _ = without_statement_expressions(self._definitions.tokens(text(macro.use({}, with_casts=True))))
            self._bodies[macro] = self._definitions.block(tokens)
        body = self._bodies[macro]
        if body is None:
            return None
        given = {name: term.node for name, term in bound.items() if term.node}
        filled = tree.transform(body, lambda node: given.get(node.name, node) if isinstance(node, tree.Name) else node)
        if HOLE.search(text(filled)):
            return None  # It lies in a part that the parser keeps as text.
        return (filled,) if any(isinstance(item, tree.Declare) for item in filled.items) else filled.items
