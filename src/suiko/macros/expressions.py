"""Proposes the project's macros for the expressions that they expand to.

    a->qx >> 8                          ->    I(a->qx)        if other functions put `qx` in `I`
    (Actor *)(task->data + 0x3000000)   ->    DATA_OF(task)   since the macro itself names `data`

A shift may be one of many things, so such a macro needs the place to vouch for it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import MIRRORS, Typer, literal_value
from suiko.c.tokens import is_name
from suiko.c.tree import Expr, Node
from suiko.c.types import Pointer, Void
from suiko.macros.definitions import Definitions
from suiko.macros.patterns import HOLE, Bindings, Term, Terms, hole, match, without_casts
from suiko.macros.places import Keys, Places
from suiko.macros.restating import as_one_expression, restated
from suiko.macros.usage import ANYWHERE, BLANK, Usage, operator_form

# With no word from the place, a macro must be this share of all that the project writes for its shape, and this common.
_NEARLY_ALWAYS, _COMMON = 0.9, 10
# A pattern with this many operators and numbers is not met by chance.
_TELLING_SIZE = 4
_MAX_RIVALS = 3
# Numbers between these are too large for a member's offset, and too small for a negative one.
_LOWEST_ADDRESS, _NEGATIVE = 0x100000, 0xFFF00000
# A macro with no arguments is looked into only if it may be more than a number.
_NAMES_AN_OBJECT, _POINTER_CAST = re.compile(r"->|\[|[A-Za-z)]\.[A-Za-z]"), re.compile(r"\*\s*\)")
# Among a function's words if it casts a number to a pointer.
_FIXED_ADDRESS = "(fixed address)"
# Pasted words are trusted if at least this share of those in use give an expansion of their own.
DISTINCT_SHARE = 0.8
# A longer macro is not read. It would hardly come to one expression.
_MAX_STATEMENTS = 6


class Proposal(NamedTuple):
    node: Node
    # What could take its place, the plainest first.
    ways: Sequence[Node]
    # The locals that must first take the names that a macro knows them by.
    renames: Mapping[str, str] = {}


@dataclass
class _Macro:
    name: str
    # Each is a hole, or a word that the macro pastes. None if it takes no brackets.
    arguments: tuple[str, ...] | None
    pattern: Term
    # The sighted forms that are uses of it.
    forms: list[str] = field(default_factory=list)
    is_statement: bool = False

    @cached_property
    def size(self) -> int:
        return sum(term.op != "hole" for term in self.pattern.walk())

    @cached_property
    def operators(self) -> int:
        return sum(bool(term.operands) for term in self.pattern.walk())

    @cached_property
    def names_something(self) -> bool:
        """A member, a global, a function or an address: it brings its own place."""
        return self.arguments is None or any(term.op in ("name", "member") for term in self.pattern.walk())

    @cached_property
    def has_an_address(self) -> bool:
        numbers = [term.label for term in self.pattern.walk() if term.op == "number"]
        return any(isinstance(number, int) and _LOWEST_ADDRESS <= number < _NEGATIVE for number in numbers)

    @cached_property
    def is_telling(self) -> bool:
        """Whether its shape alone gives it away."""
        holes = [term.label for term in self.pattern.walk() if term.op == "hole"]
        if self.names_something:
            # `a->x = b` is too little, with only holes around the member.
            return self.arguments is None or self.size > self.operators
        return self.size >= _TELLING_SIZE or len(set(holes)) < len(holes)

    def use(self, bound: Bindings, with_casts: bool) -> Expr:
        if self.arguments is None:
            return tree.Name(self.name)
        arguments = []
        for word in self.arguments:
            node = (bound[word].node if word in bound else None) or tree.Name(word)
            arguments.append(node if with_casts else without_casts(node))
        return tree.Call(tree.Name(self.name), tuple(arguments))


_Fit = tuple[_Macro, Bindings]


class ExpressionMacros:
    def __init__(self, definitions: Definitions, usage: Usage, words: set[str]) -> None:
        """`words` are those of the function. Most macros name something that it lacks, and are not parsed."""
        self._definitions, self._usage, self._words = definitions, usage, words
        self._patterns = Terms(Typer(definitions.scope), is_pattern=True)
        self._read_already: dict[str, _Macro | None] = {}
        self._fitting_names: dict[str, bool] = {}

    def _read(self, name: str, arguments: tuple[str, ...] | None) -> _Macro | None:
        use = name if arguments is None else f"{name}({', '.join(arguments)})"
        if use not in self._read_already:
            self._read_already[use] = self._as_pattern(name, arguments, self._definitions.tokens(use))
        return self._read_already[use]

    def _as_pattern(self, name: str, arguments: tuple[str, ...] | None, tokens: list[str]) -> _Macro | None:
        """None unless it is an operation on all its arguments, each of them whole."""
        holes = {word for word in arguments or () if HOLE.fullmatch(word)}
        if tokens.count(";") > _MAX_STATEMENTS or {token for token in tokens if HOLE.search(token)} != holes:
            return None
        if not self._words.issuperset(_needed_words(tokens)):
            return None
        block = self._definitions.block(tokens)
        node = as_one_expression(block) if block else None
        if node is None:
            return None
        pattern = self._patterns(node)
        if not pattern.operands or {term.label for term in pattern.walk() if term.op == "hole"} != holes:
            return None
        return _Macro(name, arguments, pattern, is_statement=";" in tokens)

    def _may_fit(self, name: str, holes: tuple[str, ...]) -> bool:
        """Whatever words it pastes. One with no member, call or whole argument is a constant."""
        if name not in self._fitting_names:
            tokens = self._definitions.tokens(f"{name}({', '.join(holes)})")
            needed = set(_needed_words(tokens))
            self._fitting_names[name] = needed <= self._words and bool(needed or set(holes) & set(tokens) or not holes)
        return self._fitting_names[name]

    def _sighted_as(self, form: str) -> _Macro | None:
        name, bracket, rest = form.partition("(")
        definition = self._definitions.get(name)
        if definition is None or bool(bracket) != (definition.parameters is not None):
            return None
        if not bracket:
            line = self._definitions.macros[name]
            may_fit = _NAMES_AN_OBJECT.search(line) or (_FIXED_ADDRESS in self._words and _POINTER_CAST.search(line))
            return self._read(name, None) if may_fit else None
        words = rest.removesuffix(")").replace(",", " ").split()
        holes = tuple(map(hole, range(len(words))))
        if not self._may_fit(name, holes):
            return None
        with_words = tuple(own if word == BLANK else word for own, word in zip(holes, words, strict=True))
        return self._read(name, holes) or self._read(name, with_words)

    @cached_property
    def _in_use(self) -> list[_Macro]:
        by_name: dict[str, list[_Macro]] = {}
        for form in self._usage.at(ANYWHERE):
            if macro := self._sighted_as(form):
                if not macro.forms:
                    by_name.setdefault(macro.name, []).append(macro)
                macro.forms.append(form)
        return [macro for alike in by_name.values() if _can_be_told_apart(alike) for macro in alike]

    @cached_property
    def _accessors(self) -> list[_Macro]:
        """All that take one argument and name a member, a global or an address, whether they are in use or not."""
        lines = self._definitions.macros
        names = [name for name, line in lines.items() if f"{name}(" in line and "," not in line.partition(")")[0]]
        macros = [self._read(name, (hole(0),)) for name in names]
        return [
            macro
            for macro in macros
            if macro and (macro.has_an_address or (macro.names_something and macro.is_telling))
        ]

    def for_offset_cast(self, cast: tree.Cast, places: Places, terms: Terms) -> list[Expr]:
        """Any macro that fits is better than such a cast, so this needs none to be in use."""
        fitting = _fitting(self._accessors, terms(cast))
        fitting.sort(key=lambda pair: (-pair[0].size, -self._votes(pair[0], (ANYWHERE,))))
        fitting = [(macro, bound) for macro, bound in fitting if not _renames(bound)]
        return _ways_to_write(*fitting[0], cast, places) if fitting else []

    def proposals(self, places: Places, terms: Terms) -> Iterator[Proposal]:
        for node, parent in places.parent.items():
            # A cast and its operand are one term, which is taken at the cast.
            if isinstance(node, Expr) and not isinstance(parent, tree.Cast):
                chosen = self._chosen(terms(node), places.around(node), places, isinstance(parent, tree.Evaluate))
                if chosen:
                    ways = [way for pair in chosen for way in _ways_to_write(*pair, node, places)]
                    yield Proposal(node, ways, _renames(chosen[0][1]))
            elif isinstance(parent, tree.Block) and (assignment := restated(node)):
                yield from self._for_statement(node, assignment, places, terms)

    def _for_statement(self, node: Node, assignment: tree.Assign, places: Places, terms: Terms) -> Iterator[Proposal]:
        ways: list[Expr]
        if isinstance(node, tree.Block):
            chosen = self._chosen(terms(assignment), (), places, is_statement=True)
            ways = [macro.use(bound, with_casts=False) for macro, bound in chosen]
        else:
            chosen = self._chosen(terms(assignment.value), places.beside(assignment.target, ""), places, False)
            # `x <<= 8` is plainer than `x = Q(x)`.
            chosen = [(macro, bound) for macro, bound in chosen if macro.operators > 1]
            if isinstance(node, tree.If):
                # A clamp is an `if` as often as it is a `MIN`.
                chosen = [pair for pair in chosen if pair[0].names_something or len(pair[1]) == 1]
            ways = [tree.Assign("", assignment.target, macro.use(bound, with_casts=True)) for macro, bound in chosen]
        if chosen:
            yield Proposal(node, [tree.Evaluate(way) for way in ways], _renames(chosen[0][1]))

    def _votes(self, macro: _Macro, keys: Keys) -> int:
        return sum(self._usage.at(key)[form] for key in keys for form in macro.forms)

    def _chosen(self, term: Term, around: Keys, places: Places, is_statement: bool) -> list[_Fit]:
        """The macros that may be written for the term, the likeliest first."""
        fitting = [
            (macro, bound)
            for macro, bound in (_fitting(self._in_use, term) if term.operands else ())
            if (is_statement or not macro.is_statement) and _renames(bound).keys() <= places.locals.keys()
        ]
        # `COS(a)` goes before `SIN(a + 256)`.
        for size in sorted({macro.size for macro, _ in fitting}, reverse=True):
            rivals = [pair for pair in fitting if pair[0].size == size]
            arguments = [part.node for _, bound in rivals for part in bound.values() if part.node]
            if chosen := self._winners(rivals, term, tuple(dict.fromkeys(places.inside(arguments) + around))):
                return chosen
        return []

    def _winners(self, rivals: list[_Fit], term: Term, nearby: Keys) -> list[_Fit]:
        rivals.sort(key=lambda pair: (-self._votes(pair[0], nearby), -self._votes(pair[0], (ANYWHERE,))))
        best = rivals[0][0]
        if best.is_telling:
            # They differ in what only the compiler can tell, such as a cast or the order of two arms.
            return rivals[:_MAX_RIVALS]
        if total := self._all_votes(rivals, term, nearby):
            return rivals[:1] if 2 * self._votes(best, nearby) > total else []
        votes = self._votes(best, (ANYWHERE,))
        is_the_rule = votes >= _COMMON and votes >= _NEARLY_ALWAYS * self._all_votes(rivals, term, (ANYWHERE,))
        return rivals[:1] if is_the_rule and best.operators == 1 and _bare_form(term) else []

    def _all_votes(self, rivals: list[_Fit], term: Term, keys: Keys) -> int:
        """For every way to write it: these macros, bare operators, and the smaller macros for its operands."""
        macros, parts = [macro for macro, _ in rivals], [term]
        if macros[0].operators > 1:
            parts += term.operands
            macros += (macro for operand in term.operands for macro, _ in _fitting(self._in_use, operand))
        bare = sum(self._usage.at(key)[form] for key in keys for form in set(map(_bare_form, parts)))
        return bare + sum(self._votes(macro, keys) for macro in macros)


def words_of(nodes: Iterable[Node]) -> set[str]:
    """What a macro may name, and still be found among these."""
    words = set()
    for node in nodes:
        if isinstance(node, tree.Field):
            words.add(node.name)
        elif isinstance(node, tree.Call):
            words.add(text(node.callee))
        elif isinstance(node, tree.Cast) and isinstance(node.type, Pointer) and literal_value(node.operand):
            words.add(_FIXED_ADDRESS)
    return words


def _needed_words(tokens: list[str]) -> Iterator[str]:
    """The members that an expansion names, and the functions that it calls."""
    if "sizeof" not in tokens:
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            if is_name(token) and not HOLE.search(token) and (before in (".", "->") or after == "("):
                yield token


def _bare_form(term: Term) -> str:
    return operator_form(without_casts(term.node)) if term.node else ""


def _renames(bound: Bindings) -> dict[str, str]:
    locals_ = {str(term.label): name for name, term in bound.items() if not HOLE.fullmatch(name)}
    return {own: wanted for own, wanted in locals_.items() if own != wanted}


def _can_be_told_apart(alike: list[_Macro]) -> bool:
    """`TILES_OF(FROG)` is the same number for many animals, so the number does not say which."""
    shapes = Counter(tuple((term.op, term.label) for term in macro.pattern.walk()) for macro in alike)
    return len(shapes) >= DISTINCT_SHARE * len(alike)


def _fitting(macros: list[_Macro], term: Term) -> list[_Fit]:
    found = []
    for macro in macros:
        if macro.pattern.op in (term.op, MIRRORS.get(term.op)):
            bound = match(macro.pattern, term, {})
            # It takes a large macro to justify renaming a local.
            if bound is not None and (macro.operators >= _TELLING_SIZE or not _renames(bound)):
                found.append((macro, bound))
    return found


def _ways_to_write(macro: _Macro, bound: Bindings, node: Expr, places: Places) -> list[Expr]:
    """Without the casts around it and in its arguments, and with them."""
    uses = [macro.use(bound, with_casts=False), macro.use(bound, with_casts=True)]
    ways = [] if _needs_its_cast(macro, node, places) else list(uses)
    if isinstance(node, tree.Cast):
        ways += [tree.Cast(node.type, use) for use in uses]
    return list({text(way): way for way in ways}.values())


def _needs_its_cast(macro: _Macro, node: Expr, places: Places) -> bool:
    """Old compilers only warn of a pointer of the wrong type, so the match would not show that."""
    if not isinstance(node, tree.Cast) or not isinstance(node.type, Pointer):
        return False
    own = macro.pattern.node
    if not isinstance(own, tree.Cast) or not isinstance(own.type, Pointer):
        return True
    is_converted = isinstance(places.parent[node], tree.Assign | tree.Declare | tree.Return | tree.Call)
    return own.type != node.type and not (isinstance(own.type.to, Void) and is_converted)
