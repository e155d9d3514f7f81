"""Puts a match in the project's words: its names for variables, its macros, and its constants."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from suiko.c import tree
from suiko.c.blemishes import offset_cast
from suiko.c.context import Context
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.transforms.naming import unnamed_variables, with_local_names, with_new_names
from suiko.c.tree import Node, Unit
from suiko.macros.aliases import Aliases
from suiko.macros.catalogue import Catalogue, Proposal
from suiko.macros.definitions import Definitions
from suiko.macros.expressions import ExpressionMacros
from suiko.macros.needs import words_of
from suiko.macros.numbers.constants import Constants
from suiko.macros.parameters import with_usual_parameters
from suiko.macros.places import Places
from suiko.macros.results import with_result_macro
from suiko.macros.statements import StatementMacros
from suiko.macros.style.declaring import declaring_habits
from suiko.macros.temporaries import Temporaries
from suiko.macros.terms import Terms
from suiko.macros.usage import Usage
from suiko.macros.variables import usual_names
from suiko.search.draft import Draft, Edit
from suiko.tidy.plainness import Trial, batch_size
from suiko.tidy.scoping import scoped
from suiko.tidy.strings import strings_as_text
from suiko.tidy.variadic import with_va_list


class _Choice(NamedTuple):
    way: Node
    # The statements that go with the node that it replaces.
    others: Sequence[Node]


# By the node that each replaces.
_Choices = dict[Node, _Choice]
_Step = Callable[[Draft, Temporaries], Iterable[Proposal]]


class Wording:
    def __init__(self, macros: Mapping[str, str], context: Context, usage: Usage) -> None:
        self._definitions, self._usage = Definitions(macros, context), usage
        self._aliases = Aliases(self._definitions, usage)
        self._words: set[str] = set()
        self._catalogue = Catalogue(self._definitions, usage, self._words)

    def _catalogue_for(self, draft: Draft) -> Catalogue:
        """Macros are read again only if an edit has brought a new member or callee."""
        words = {word for word in words_of(draft.function) if not self._definitions.get(word)}
        if not words <= self._words:
            self._words = self._words | words
            self._catalogue = Catalogue(self._definitions, self._usage, self._words)
        return self._catalogue

    def _expression_macros(self, draft: Draft, values: Mapping[tree.Name, tree.Expr]) -> ExpressionMacros:
        places, terms = Places(draft.function, draft.typer), Terms(draft.typer, values)
        places.spelled = Constants(self._definitions, self._usage, draft.function, draft.typer).selectors()
        return ExpressionMacros(self._catalogue_for(draft), self._usage, places, terms)

    def for_offset_casts(self, draft: Draft) -> Iterator[Edit]:
        """These are wanted early, before a struct is invented for the offset."""
        casts = [node for node in tree.walk(draft.function) if isinstance(node, tree.Cast)]
        if casts := [cast for cast in casts if offset_cast(cast, draft.typer)]:
            macros = self._expression_macros(draft, {})
            yield from (Edit({cast: way}) for cast in casts for way in macros.for_offset_cast(cast))

    def _for_statements(self, draft: Draft, temporaries: Temporaries) -> Iterable[Proposal]:
        places, terms = Places(draft.function, draft.typer), Terms(draft.typer, temporaries.values)
        macros = StatementMacros(self._catalogue_for(draft), self._usage, places, terms, temporaries)
        return macros.proposals(draft.function.body)

    def _for_expressions(self, draft: Draft, temporaries: Temporaries) -> Iterable[Proposal]:
        return self._expression_macros(draft, temporaries.values).proposals()

    def _for_aliases(self, draft: Draft, _: Temporaries) -> Iterable[Proposal]:
        return self._aliases.proposals(Places(draft.function, draft.typer))

    def _for_constants(self, draft: Draft, _: Temporaries) -> Iterable[Proposal]:
        return Constants(self._definitions, self._usage, draft.function, draft.typer).proposals()

    def _for_words(self, draft: Draft, temporaries: Temporaries) -> Iterable[Proposal]:
        """A macro may paste the name of a constant that the function has only now."""
        return self._expression_macros(draft, temporaries.values).with_own_words()

    def _for_addresses(self, draft: Draft, _: Temporaries) -> Iterable[Proposal]:
        """Late, since no other step knows the type of such a macro."""
        return self._aliases.for_addresses(Places(draft.function, draft.typer))

    def _for_result(self, draft: Draft, _: Temporaries) -> Iterable[Proposal]:
        function = with_result_macro(draft.function, self._usage)
        return [Proposal(draft.function, [function])] if function else []

    def named(self, unit: Unit, outer: Scope, is_lifted: bool) -> Unit:
        """With the project's names for its parameters and locals. A person's names stay."""
        definitions = self._definitions
        if is_lifted and not definitions.scope.declares(unit.function.name):
            unit = tree.altered(unit, function=with_usual_parameters(unit.function, self._usage, definitions.scope))
        draft = Draft(unit, outer, is_declared=True)
        unnamed = unnamed_variables(draft.function, is_lifted)
        usual = usual_names(draft.function, Places(draft.function, draft.typer), self._usage, unnamed)
        return with_local_names(unit, outer, definitions.scope, definitions.macros, usual)

    def worded(self, unit: Unit, outer: Scope, trial: Trial) -> Unit:
        """Most often every proposal keeps the match, and one compile shows that."""
        hoped = self._step_by_step(unit, outer, trial._replace(still_match=lambda units: [True] * len(units)))
        if text(hoped) == text(unit) or any(trial.still_match([hoped])):
            return hoped
        return self._step_by_step(unit, outer, trial)

    def scoped(self, unit: Unit, outer: Scope, trial: Trial) -> Unit:
        """With its locals declared where the project would declare them."""
        ways = scoped(Draft(unit, outer, is_declared=True), declaring_habits(self._usage))
        changed = [way for way in ways if text(way) != text(unit)]
        verdicts = trial.still_match(changed) if changed and trial.has_time() else []
        return next((way for way, matches in zip(changed, verdicts, strict=False) if matches), unit)

    def _step_by_step(self, unit: Unit, outer: Scope, trial: Trial) -> Unit:
        steps: list[_Step] = [
            lambda draft, _: with_va_list(draft, self._definitions.macros),
            self._for_statements,
            self._for_expressions,
            self._for_aliases,
            self._for_constants,
            self._for_words,
            self._for_addresses,
            self._for_result,
            lambda draft, _: strings_as_text(draft.unit, self._usage),
        ]
        worded = _Worded.of(unit, outer)
        for step in steps:
            if trial.has_time():
                worded = _with_step(worded, step, trial)
        return worded.draft.unit


class _Worded(NamedTuple):
    draft: Draft
    temporaries: Temporaries

    @classmethod
    def of(cls, unit: Unit, outer: Scope) -> "_Worded":
        draft = Draft(unit, outer, is_declared=True)
        return cls(draft, Temporaries(draft.function))


def _with_step(worded: _Worded, step: _Step, trial: Trial) -> _Worded:
    draft, proposals = worded.draft, list(step(*worded))
    renames = next((proposal.renames for proposal in proposals if proposal.renames), {})
    if renames and (draft.uses.keys() | draft.locals.keys()).isdisjoint(renames.values()):
        worded = _Worded.of(with_new_names(draft.unit, renames), draft.outer)
        proposals = list(step(*worded))
    if proposals := [proposal for proposal in proposals if not proposal.renames]:
        return _Worded.of(_Taking(*worded, trial).taken(proposals), draft.outer)
    return worded


class _Taking:
    def __init__(self, draft: Draft, temporaries: Temporaries, trial: Trial) -> None:
        self._unit, self._temporaries, self._trial, self._batch_size = draft.unit, temporaries, trial, batch_size(draft)

    def _applied(self, choices: _Choices) -> Unit:
        """A macro's arguments are nodes of the function, so they get their own replacements."""
        gone = {other for choice in choices.values() for other in choice.others}
        waiting = dict(choices)

        def replaced(node: Node) -> Node:
            if isinstance(node, tree.Block) and not gone.isdisjoint(node.items):
                node = tree.Block(tuple(item for item in node.items if item not in gone))
            if node not in waiting:
                return tree.map_children(node, replaced)
            # What takes its place may hold it.
            choice = waiting.pop(node)
            result = replaced(choice.way)
            waiting[node] = choice
            return result

        return self._temporaries.dropped_from(self._unit, tree.map_children(self._unit, replaced))

    def taken(self, proposals: Sequence[Proposal]) -> Unit:
        """With as many of them as keep the match."""
        whole = self._applied({each.node: _Choice(each.ways[0], each.others) for each in proposals})
        if any(self._trial.still_match([whole])):
            return whole
        good = self._good_alone(proposals)
        # Those that match alone may not match together. Then all but the last are tried, and so on.
        counts = range(len(good), 0, -max(1, len(good) // self._batch_size))
        for batch in (counts[:1], counts[1:]):
            units = [self._applied(dict(list(good.items())[:count])) for count in batch]
            verdicts = self._trial.still_match(units) if units and self._trial.has_time() else []
            if True in verdicts:
                return units[verdicts.index(True)]
        return self._unit

    def _good_alone(self, proposals: Sequence[Proposal]) -> _Choices:
        """For each node, the first of its ways that matches."""
        good: _Choices = {}
        waiting = [(each.node, _Choice(way, each.others)) for each in proposals for way in each.ways]
        while waiting and self._trial.has_time():
            batch, waiting = waiting[: self._batch_size], waiting[self._batch_size :]
            verdicts = self._trial.still_match([self._applied({node: choice}) for node, choice in batch])
            for (node, choice), matches in zip(batch, verdicts, strict=False):
                if matches:
                    good.setdefault(node, choice)
            waiting = [(node, choice) for node, choice in waiting if node not in good]
        return good
