"""The project's macros as patterns: those that one function could have."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import Typer
from suiko.c.tree import Expr, Node
from suiko.c.types import Pointer, Type
from suiko.macros.definitions import Definitions
from suiko.macros.flattening import flattened, without_statement_expressions
from suiko.macros.needs import Needs, is_address
from suiko.macros.patterns import Bindings
from suiko.macros.sighting import BLANK, NUMBER
from suiko.macros.terms import HOLE, Term, Terms, hole, without_casts
from suiko.macros.usage import ANYWHERE, Usage

# A pattern with this many operators and numbers is not met by chance.
TELLING_SIZE = 4
# A macro that nothing uses yet needs this many.
_LEAST_UNUSED_SIZE = 3
# A macro with no arguments is looked into only if it has a member, an element, a call, a statement or a pointer.
_MORE_THAN_A_NUMBER = re.compile(r"->|\[|;|[A-Za-z)]\.[A-Za-z]|\(\)|\*\s*\)")
# A longer macro is not read. Its code would hardly be lifted statement for statement.
_MAX_STATEMENTS = 24


class Proposal(NamedTuple):
    node: Node
    # What could take its place, the plainest first.
    ways: Sequence[Node]
    # The locals that must first take the names that a macro knows them by.
    renames: Mapping[str, str] = {}
    # The statements after the node that go with it.
    others: Sequence[Node] = ()


@dataclass(eq=False)
class Macro:
    name: str
    # Each is a hole, or a word that the macro pastes. None if it takes no brackets.
    arguments: tuple[str, ...] | None
    # A `Block` for one that is more than an expression.
    pattern: Term
    # Whether it can only stand as a statement.
    is_statement: bool
    # The sighted forms that are uses of it.
    forms: list[str] = field(default_factory=list)

    @cached_property
    def size(self) -> int:
        return sum(term.op != "hole" for term in self.pattern.walk())

    @cached_property
    def operators(self) -> int:
        return sum(bool(term.operands) for term in self.pattern.walk())

    @cached_property
    def words(self) -> list[str]:
        return [word for word in self.arguments or () if not HOLE.fullmatch(word)]

    @cached_property
    def shape(self) -> tuple[object, ...]:
        """No compiler can tell apart two macros that have the same."""
        return self.type, *((term.op, term.label) for term in self.pattern.walk())

    @cached_property
    def type(self) -> Type | None:
        """Of its value, if a cast says."""
        match self.pattern.node:
            case tree.Cast(type=ctype) | tree.Unary(op="*", operand=tree.Cast(type=Pointer(to=ctype))):
                return ctype
        return None

    @cached_property
    def never_constant(self) -> set[str]:
        """The holes in which the project has put no constant."""
        columns = zip(*map(_arguments_in, self.forms), strict=True)
        return {hole(position) for position, column in enumerate(columns) if set(column) == {BLANK}}

    @cached_property
    def names_something(self) -> bool:
        """A member, a global or a function: it brings its own place."""
        return self.arguments is None or any(term.op in ("name", "member") for term in self.pattern.walk())

    @cached_property
    def has_an_address(self) -> bool:
        return any(is_address(term.integer) for term in self.pattern.walk())

    @cached_property
    def is_unmistakable(self) -> bool:
        """Whether it would still be telling with some of its parts folded away."""
        holes = self.pattern.holes
        return self.is_telling and (self.names_something or self.has_an_address or len(set(holes)) < len(holes))

    @cached_property
    def operator_forms(self) -> set[str]:
        """Of its operators with a number, all of which anyone has who writes it out."""
        numbered = (term for term in self.pattern.walk() if len(term.operands) == 2 and term.op != "Index")
        return {f"{BLANK} {term.op} {term.operands[1].integer}" for term in numbered if term.operands[1].integer}

    @cached_property
    def member(self) -> str:
        """If all that it does is reach one, through others."""
        path = {term.op for term in self.pattern.walk()} <= {"member", "unary &", "hole"}
        return str(self.pattern.label) if path and self.pattern.op == "member" else ""

    @cached_property
    def is_telling(self) -> bool:
        """Whether its shape alone gives it away."""
        if self.names_something:
            # `a->x = b` is too little, with only holes around the member.
            return self.arguments is None or self.size > self.operators or self.operators >= TELLING_SIZE
        holes = self.pattern.holes
        return self.size >= TELLING_SIZE or len(set(holes)) < len(holes)

    @cached_property
    def _cast_holes(self) -> set[str | float]:
        """Those that it casts itself, wherever they stand."""
        holes = [term for term in self.pattern.walk() if term.op == "hole"]
        return {term.label for term in holes} - {term.label for term in holes if not isinstance(term.node, tree.Cast)}

    def use(self, bound: Bindings, with_casts: bool) -> Expr:
        if self.arguments is None:
            return tree.Name(self.name)
        arguments = []
        for word in self.arguments:
            node = (bound[word].node if word in bound else None) or tree.Name(word)
            # Old compilers only warn of a missing cast to a pointer, so the match would not show that.
            is_needed = isinstance(node, tree.Cast) and isinstance(node.type, Pointer) and word not in self._cast_holes
            arguments.append(node if with_casts or is_needed else without_casts(node))
        return tree.Call(tree.Name(self.name), tuple(arguments))


class Fit(NamedTuple):
    macro: Macro
    bound: Bindings
    # It fits only with arguments that the compiler would have folded, and its shape is no longer to be seen.
    is_folded: bool = False

    @property
    def is_telling(self) -> bool:
        return self.macro.is_telling and not self.is_folded

    @property
    def rank(self) -> tuple[bool, int]:
        """Of macros for the same C, the one that leaves least of it to its arguments is considered first."""
        return self.macro.arguments is None, -sum(1 for term in self.bound.values() for _ in term.walk())

    @property
    def renames(self) -> dict[str, str]:
        locals_ = {str(term.label): name for name, term in self.bound.items() if not HOLE.fullmatch(name)}
        return {own: wanted for own, wanted in locals_.items() if own != wanted}

    @property
    def uses(self) -> list[Expr]:
        """Without the casts of its arguments, and with them."""
        uses = [self.macro.use(self.bound, with_casts) for with_casts in (False, True)]
        return uses[: len({text(use) for use in uses})]


class Catalogue:
    def __init__(self, definitions: Definitions, usage: Usage, words: set[str]) -> None:
        """`words` are the `words_of` the function."""
        self.definitions, self._usage, self._needs = definitions, usage, Needs(definitions, words)
        self._patterns = Terms(Typer(definitions.scope))
        self._read_already: dict[str, Macro | None] = {}
        self._pasted: dict[tuple[str, int], set[str] | None] = {}

    def _read(self, name: str, arguments: tuple[str, ...] | None) -> Macro | None:
        use = name if arguments is None else f"{name}({', '.join(arguments)})"
        if use not in self._read_already:
            self._read_already[use] = self._as_pattern(name, arguments, self.definitions.tokens(use))
        return self._read_already[use]

    def _as_pattern(self, name: str, arguments: tuple[str, ...] | None, tokens: list[str]) -> Macro | None:
        """None unless it is an operation on all its arguments, each of them whole."""
        holes = {word for word in arguments or () if HOLE.fullmatch(word)}
        if tokens.count(";") > _MAX_STATEMENTS or {token for token in tokens if HOLE.search(token)} != holes:
            return None
        tokens, is_a_value = without_statement_expressions(tokens)
        block = self.definitions.block(tokens) if self._needs.has_all_of(tokens) else None
        # Only an inline function gives a value with `return`.
        has_result = name not in self.definitions.macros
        flat = flattened(block, len(arguments or ()), has_result) if block else None
        if flat is None:
            return None
        pattern = self._patterns.statement(flat)
        if not pattern.operands or not holes.issubset(pattern.holes):
            return None
        return Macro(name, arguments, pattern, is_statement=";" in tokens and "return" not in tokens and not is_a_value)

    def _pasted_holes(self, name: str, count: int) -> set[str] | None:
        """None if it cannot fit, whatever words it pastes. One that only works out a number is a constant."""
        if (name, count) not in self._pasted:
            holes = set(map(hole, range(count)))
            tokens = self.definitions.tokens(f"{name}({', '.join(map(hole, range(count)))})")
            is_constant = holes and (holes | {";"}).isdisjoint(tokens) and not any(self._needs.needed_by(tokens))
            may_fit = tokens and not is_constant and self._needs.has_all_of(tokens)
            pasted = {found for token in set(tokens) - holes for found in HOLE.findall(token)}
            self._pasted[name, count] = pasted if may_fit else None
        return self._pasted[name, count]

    def _sighted_as(self, form: str) -> Macro | None:
        name, bracket, _ = form.partition("(")
        if not bracket:
            may_fit = _is_more_than_a_number(self.definitions.macros.get(name, "")) and self._needs.may_have(name)
            return self._read(name, None) if may_fit else None
        # `#define debug_print` leaves its brackets to the compiler, and would fit any comma.
        if not self._needs.may_have(name) or self.definitions.is_empty(name):
            return None
        words = {hole(position): word for position, word in enumerate(_arguments_in(form))}
        pasted = self._pasted_holes(name, len(words))
        if pasted is None or any(words[own] in (BLANK, NUMBER) for own in pasted):
            return None
        kept = pasted | {own for own, word in words.items() if self._is_a_type(word)}
        return self._read(name, tuple(word if own in kept else own for own, word in words.items()))

    def _is_a_type(self, word: str) -> bool:
        entity = self.definitions.scope.lookup(word) if word.islower() else None
        return " " in word or (entity is not None and entity.kind == "typedef")

    @cached_property
    def macros(self) -> list[Macro]:
        """Those in use; and those that no other function has used, if they are about what this one has."""
        macros = self.in_use()
        used = {form.partition("(")[0] for form in self._usage.at(ANYWHERE)}
        for name in self.definitions.macros.keys() - used:
            if self._needs.is_about_it(name) and self._needs.may_have(name) and (found := self.definitions.get(name)):
                holes = None if found.parameters is None else tuple(map(hole, range(len(found.parameters))))
                macro = self._read(name, holes)
                macros += [macro] if macro and macro.is_telling and macro.size >= _LEAST_UNUSED_SIZE else []
        return sorted(macros, key=lambda macro: macro.name)

    def in_use(self) -> list[Macro]:
        macros = []
        for form in self._usage.at(ANYWHERE):
            if macro := self._sighted_as(form):
                macros += [] if macro.forms else [macro]
                macro.forms.append(form)
        return macros

    @cached_property
    def accessors(self) -> list[Macro]:
        """All that take one argument and name a member, a global or an address, whether they are in use or not."""
        lines = self.definitions.macros
        names = [name for name, line in lines.items() if f"{name}(" in line and "," not in line.partition(")")[0]]
        macros = [self._read(name, (hole(0),)) for name in names if self._needs.may_have(name)]
        return [
            macro
            for macro in macros
            if macro and (macro.has_an_address or (macro.names_something and macro.is_telling))
        ]

    def with_other_words(self, macro: Macro, words: Iterable[str]) -> Iterator[Macro]:
        """Of one that pastes a single word: the same with each of those."""
        for word in words if len(macro.words) == 1 else ():
            arguments = tuple(word if own in macro.words else own for own in macro.arguments or ())
            if other := self._read(macro.name, arguments):
                yield other


def _arguments_in(form: str) -> list[str]:
    listed = form.partition("(")[2].removesuffix(")")
    return listed.split(", ") if listed else []


@lru_cache(maxsize=16384)
def _is_more_than_a_number(line: str) -> bool:
    return _MORE_THAN_A_NUMBER.search(line) is not None
