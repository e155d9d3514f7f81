"""Proposes the project's macros for the expressions that they expand to.

    a->qx >> 8                          ->    I(a->qx)        if other functions put `qx` in `I`
    (Actor *)(task->data + 0x3000000)   ->    DATA_OF(task)   since the macro itself names `data`

A shift may be one of many things, so such a macro needs the place to vouch for it.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS
from suiko.c.tree import Expr, Node
from suiko.c.types import VOID, Float, Int, Pointer, Void, decayed, is_nameable
from suiko.macros.catalogue import TELLING_SIZE, Catalogue, Fit, Macro, Proposal
from suiko.macros.choosing import likeliest, suits_its_argument, times_outlined, votes
from suiko.macros.patterns import as_unoptimised, match, spellings
from suiko.macros.places import Keys, Places, is_constants_name
from suiko.macros.restating import read_and_step, restated, returned_choice
from suiko.macros.sighting import BLANK, ITS_CONSTANT, NUMBER, operator_form, outline_of
from suiko.macros.terms import WORD, Term, Terms, without_casts
from suiko.macros.usage import ANYWHERE, Usage

# Pasted words are trusted if at least this share of those in use give an expansion of their own.
_DISTINCT_SHARE = 0.8


class ExpressionMacros:
    """For one function."""

    def __init__(self, catalogue: Catalogue, usage: Usage, places: Places, terms: Terms) -> None:
        self._catalogue, self._usage, self._places, self._terms = catalogue, usage, places, terms
        # For an operand, the forms of the macros that would have covered it. They speak against a smaller one.
        self._passed_over: dict[Node, set[str]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[Macro]]:
        found: dict[str, list[Macro]] = {}
        for macro in self._catalogue.macros:
            if macro.pattern.op != "Block":
                found.setdefault(macro.name, []).append(macro)
        return found

    @cached_property
    def _by_operator(self) -> dict[str, list[Macro]]:
        found: dict[str, list[Macro]] = {}
        for alike in self._by_name.values():
            for macro in alike if _can_be_told_apart(alike) else ():
                found.setdefault(macro.pattern.op, []).append(macro)
        return found

    def with_own_words(self) -> Iterator[Proposal]:
        """`TILES_OF(FROG)` is the same number for many animals, but the function may name one."""
        nodes = [node for node in self._places.expressions if isinstance(node, tree.Name | tree.Constant)]
        words = list(dict.fromkeys(filter(is_constants_name, map(text, nodes))))
        unclear = [alike[0] for alike in self._by_name.values() if words and not _can_be_told_apart(alike)]
        macros = [other for macro in unclear for other in self._catalogue.with_other_words(macro, words)]
        for node in self._places.expressions if macros else ():
            if fitting := _fitting(macros, self._terms(node)) if self._terms(node).operands else []:
                # The word is likeliest to be one that comes soon after.
                later = [text(other) for other in self._places.expressions[self._places.expressions.index(node) :]]
                fitting.sort(key=lambda fit: (*later, *fit.macro.words).index(fit.macro.words[0]))
                if chosen := likeliest(self._usage, fitting, (), (), self._written_out(node, macros[0]), self._kin):
                    yield Proposal(node, chosen[0].uses)

    def _kin(self, macro: Macro) -> list[str]:
        """Its forms; and if its shape is telling, those with other words too."""
        return [form for other in (self._by_name[macro.name] if macro.is_telling else [macro]) for form in other.forms]

    def _written_out(self, node: Expr, macro: Macro) -> Callable[[Usage], int]:
        """`a->flags &= ~HOT` says nothing against a macro that clears another flag."""
        outline, pattern = outline_of(node, self._places, self._terms.value), macro.pattern
        fixed = pattern.operands[-1].integer if isinstance(without_casts(node), tree.Assign | tree.Binary) else None
        if fixed is None or pattern.op == "=" or macro.words:
            return partial(times_outlined, outline)

        def has_the_value(form: str) -> bool:
            value = self._catalogue.definitions.value(form)
            return value is not None and value % WORD == fixed

        return lambda usage: sum(n for form, n in usage.at(outline + ITS_CONSTANT).items() if has_the_value(form))

    def _fitting(self, term: Term) -> list[Fit]:
        operators = dict.fromkeys(each.op for each in (*spellings(term), *as_unoptimised(term)) if each.operands)
        return _fitting([macro for op in operators for macro in self._by_operator.get(op, ())], term)

    def for_offset_cast(self, cast: tree.Cast) -> list[Expr]:
        """Any macro that fits is better than such a cast, so this needs none to be in use."""
        fitting = [fit for fit in _fitting(self._catalogue.accessors, self._terms(cast)) if not fit.renames]
        fitting.sort(key=lambda fit: (-fit.macro.size, -votes(self._usage, (ANYWHERE,), [f"{fit.macro.name}(_)"])))
        return self._ways_to_write(fitting[0], cast) if fitting else []

    def proposals(self) -> Iterator[Proposal]:
        for node, parent in self._places.parent.items():
            # A cast and its operand are one term, which is taken at the cast. A temporary is taken where it is set.
            if isinstance(node, Expr) and not isinstance(parent, tree.Cast) and self._terms(node).operands:
                if chosen := self._chosen(node, self._places.around(node), isinstance(parent, tree.Evaluate)):
                    ways = [way for fit in chosen for way in self._ways_to_write(fit, node)]
                    yield Proposal(node, ways, chosen[0].renames)
                else:
                    yield from self._for_test(node)
            elif isinstance(parent, tree.Block) and (assignment := restated(node)):
                yield from self._for_statement(node, assignment)
            elif isinstance(node, tree.Block):
                yield from self._for_steps(node)
                yield from self._for_returns(node)

    def _for_test(self, test: Expr) -> Iterator[Proposal]:
        """`a->kind != 3` may be `!IS_FROG(a)`, and a bare `a->flags & 1` a macro that compares that with zero."""
        is_negated = isinstance(test, tree.Binary) and test.op in (*COMPARISONS, "&&", "||")
        if not is_negated and not (self._places.is_test(test) and isinstance(test, tree.Binary | tree.Field)):
            return
        other = build.negated(test, self._terms.typer) if is_negated else tree.Binary("!=", test, build.integer(0))
        chosen = [fit for fit in self._chosen(other, (), False) if fit.is_telling]
        if ways := [tree.Unary("!", use) if is_negated else use for fit in chosen for use in fit.uses]:
            yield Proposal(test, ways, chosen[0].renames)

    def _for_steps(self, block: tree.Block) -> Iterator[Proposal]:
        """`a = *p; p++;` may be a macro for `*p++`."""
        for reading, step in pairwise(block.items):
            if (found := read_and_step(reading, step)) and (chosen := self._chosen(found[1], (), False)):
                yield Proposal(found[0], [use for fit in chosen for use in fit.uses], others=[step])

    def _for_returns(self, block: tree.Block) -> Iterator[Proposal]:
        """`if (a < b) return a; return b;` may be `return MIN(a, b);`."""
        for test, last in pairwise(block.items):
            if (choice := returned_choice(test, last)) and (chosen := self._chosen(choice, (), False)):
                yield Proposal(test, [tree.Return(fit.uses[-1]) for fit in chosen], chosen[0].renames, [last])

    def _for_statement(self, node: Node, assignment: tree.Assign) -> Iterator[Proposal]:
        chosen = self._chosen(assignment.value, self._places.beside(assignment.target, ""), False)
        # `x <<= 8` is plainer than `x = Q(x)`.
        chosen = [fit for fit in chosen if fit.macro.operators > 1]
        if isinstance(node, tree.If) and not node.otherwise:
            # A clamp is an `if` as often as it is a `MIN`.
            chosen = [fit for fit in chosen if fit.macro.names_something or len(fit.bound) == 1]
        if chosen:
            ways = [tree.Evaluate(tree.Assign("", assignment.target, fit.uses[-1])) for fit in chosen]
            yield Proposal(node, ways, chosen[0].renames)

    def _chosen(self, node: Expr, around: Keys, is_statement: bool) -> list[Fit]:
        """The macros that may be written for it, the likeliest first."""
        fitting = [fit for fit in self._fitting(self._terms(node)) if self._may_stand_for(fit, node, is_statement)]
        # `COS(a)` goes before `SIN(a + 256)`.
        for rank in sorted({fit.rank for fit in fitting}, reverse=True):
            rivals = [fit for fit in fitting if fit.rank == rank]
            smaller = [fit.macro for fit in fitting if fit.rank < rank]
            if chosen := self._likeliest(rivals, smaller, node, around):
                return chosen
            for operand in tree.children(node):
                self._passed_over.setdefault(operand, set()).update(form for fit in rivals for form in fit.macro.forms)
        return []

    def _likeliest(self, rivals: list[Fit], smaller: list[Macro], node: Expr, around: Keys) -> list[Fit]:
        rivals = self._of_its_type(rivals, node) or rivals
        arguments = [part.node for fit in rivals for part in fit.bound.values() if part.node]
        keys = tuple(dict.fromkeys(self._places.inside(arguments) + around))
        plain = self._other_forms(rivals[0], self._terms(node)) | self._passed_over.get(node, set())
        if not rivals[0].macro.names_something:
            plain.update(form for macro in smaller for form in macro.forms)
        return likeliest(self._usage, rivals, keys, plain, self._written_out(node, rivals[0].macro), self._kin)

    def _of_its_type(self, rivals: list[Fit], node: Expr) -> list[Fit]:
        """Of those that differ only in a cast, one that has the very type is best."""
        typer, parent = self._terms.typer, self._places.parent.get(node)
        ctype = typer(node)
        if isinstance(typer(without_casts(node)), Float):
            # It is converted where it is put, so a macro that does so is better than one that does not.
            ctype = typer(parent.target) if isinstance(parent, tree.Assign) else ctype
            ctype = parent.type if isinstance(parent, tree.Declare) else ctype
            if converting := [fit for fit in rivals if isinstance(ctype, Int) and isinstance(fit.macro.type, Int)]:
                return converting
        types = (None, ctype, *([Pointer(VOID)] if isinstance(ctype, Pointer) else []))
        return [fit for fit in rivals if fit.macro.type in types]

    def _may_stand_for(self, fit: Fit, node: Expr, is_statement: bool) -> bool:
        macro, typer = fit.macro, self._terms.typer
        if (macro.is_statement and not is_statement) or not fit.renames.keys() <= self._places.locals.keys():
            return False
        if not suits_its_argument(fit, self._usage, self._places):
            return False
        are_pointers = {isinstance(decayed(typer(form)), Pointer) for form in (node, without_casts(node))}
        if macro.type and isinstance(macro.type, Pointer) not in are_pointers:
            return False
        # `FIELD(i)` for `fields[i]` is there for an index that varies.
        constants = {name for name, term in fit.bound.items() if term.integer is not None}
        return not (macro.names_something or fit.is_folded) or constants.isdisjoint(macro.never_constant)

    def _other_forms(self, fit: Fit, term: Term) -> set[str]:
        """The ways to write it without a macro of this size: bare operators, and smaller macros for its operands."""
        macro = fit.macro
        if macro.operators == 1 and not macro.names_something:
            return {_bare_form(term), _bare_form(macro.pattern), f"{BLANK} {term.op} {NUMBER}"} - {""}
        if fit.is_telling:
            return set()
        forms = {form for form in map(_bare_form, (term, *term.operands)) if form[-1:] not in ("", BLANK)}
        return forms.union(*(self._kin(fit.macro) for operand in term.operands for fit in self._fitting(operand)))

    def _ways_to_write(self, fit: Fit, node: Expr) -> list[Expr]:
        """Without the casts around it and in its arguments, and with them."""
        ways = [] if self._needs_its_cast(fit.macro, node) else fit.uses
        ctype = self._terms.typer(node)
        if isinstance(node, tree.Cast) or (isinstance(fit.macro.type, Pointer) and is_nameable(ctype)):
            return [*ways, *(tree.Cast(ctype, use) for use in fit.uses)]
        return ways

    def _needs_its_cast(self, macro: Macro, node: Expr) -> bool:
        """Old compilers only warn of a pointer of the wrong type, so the match would not show that."""
        if not isinstance(node, tree.Cast) or not isinstance(node.type, Pointer):
            return False
        own = macro.pattern.node
        if not isinstance(own, tree.Cast) or not isinstance(own.type, Pointer):
            return True
        is_converted = isinstance(self._places.parent[node], tree.Assign | tree.Declare | tree.Return | tree.Call)
        return own.type != node.type and not (isinstance(own.type.to, Void) and is_converted)


def _bare_form(term: Term) -> str:
    return operator_form(without_casts(term.node)) if term.node else ""


def _can_be_told_apart(alike: list[Macro]) -> bool:
    """Those that differ in a type are left to the compiler."""
    shapes = {macro.shape for macro in alike}
    return len(shapes) >= _DISTINCT_SHARE * len(alike) or not any(map(is_constants_name, alike[0].words))


def _fitting(macros: list[Macro], term: Term) -> list[Fit]:
    found = []
    for macro in macros:
        bound = match(macro.pattern, term, {}, macro.is_unmistakable)
        if bound is None and macro.forms and macro.is_telling and not macro.is_unmistakable:
            # Any number could be its folded part, so then it needs the place to vouch for it.
            folded = match(macro.pattern, term, {}, is_unmistakable=True)
            found += [Fit(macro, folded, is_folded=True)] if folded and not Fit(macro, folded).renames else []
        # It takes a large macro to justify renaming a local.
        if bound is not None and (macro.operators >= TELLING_SIZE or not Fit(macro, bound).renames):
            found.append(Fit(macro, bound))
    return found
