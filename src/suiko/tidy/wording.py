"""Puts a match in the project's words: first its macros for expressions, and then its names for numbers."""

from collections.abc import Iterable, Iterator, Sequence

from suiko.c import tree
from suiko.c.blemishes import offset_cast
from suiko.c.context import Context
from suiko.c.scope import Scope
from suiko.c.transforms.naming import with_new_names
from suiko.c.tree import Node, Unit
from suiko.macros.constants import Constants
from suiko.macros.definitions import Definitions
from suiko.macros.expressions import ExpressionMacros, Proposal, words_of
from suiko.macros.patterns import Terms
from suiko.macros.places import Places
from suiko.macros.usage import Usage
from suiko.search.draft import Draft, Edit
from suiko.tidy.plainness import Trial, batch_size

# What takes each node's place.
_Choices = dict[Node, Node]


class Wording:
    def __init__(self, macros: dict[str, str], context: Context, usage: Usage) -> None:
        self._definitions, self._usage = Definitions(macros, context), usage
        self._constants = Constants(self._definitions, usage, context)
        self._words: set[str] = set()
        self._macros = ExpressionMacros(self._definitions, usage, self._words)

    def _macros_for(self, draft: Draft) -> ExpressionMacros:
        """They are read again only if an edit has brought a new member or callee."""
        words = words_of(draft.nodes)
        if not words <= self._words:
            self._words = self._words | words
            self._macros = ExpressionMacros(self._definitions, self._usage, self._words)
        return self._macros

    def for_offset_casts(self, draft: Draft) -> Iterator[Edit]:
        """These are wanted early, before a struct is invented for the offset."""
        casts = [node for node in draft.nodes if isinstance(node, tree.Cast) and offset_cast(node, draft.typer)]
        if casts:
            places, terms = Places(draft.function, draft.typer), Terms(draft.typer)
            for cast in filter(places.parent.__contains__, casts):
                yield from (Edit({cast: way}) for way in self._macros_for(draft).for_offset_cast(cast, places, terms))

    def worded(self, unit: Unit, outer: Scope, trial: Trial) -> Unit:
        if trial.has_time():
            unit = self._with_macros(Draft(unit, outer, is_declared=True), trial)
        if trial.has_time():
            draft = Draft(unit, outer, is_declared=True)
            places = Places(draft.function, draft.typer)
            unit = _taken(draft, self._constants.proposals(draft.function, places, draft.typer), trial)
        return unit

    def _with_macros(self, draft: Draft, trial: Trial) -> Unit:
        proposals = self._proposals(draft)
        renames = next((proposal.renames for proposal in proposals if proposal.renames), {})
        if renames and (draft.uses.keys() | draft.locals.keys()).isdisjoint(renames.values()):
            draft = Draft(with_new_names(draft.unit, renames), draft.outer, is_declared=True)
            proposals = self._proposals(draft)
        return _taken(draft, proposals, trial)

    def _proposals(self, draft: Draft) -> list[Proposal]:
        return list(self._macros_for(draft).proposals(Places(draft.function, draft.typer), Terms(draft.typer)))


def _applied(unit: Unit, choices: _Choices) -> Unit:
    """A macro's arguments are nodes of the function, so they get their own replacements."""

    def replaced(node: Node) -> Node:
        return tree.map_children(choices.get(node, node), replaced)

    return tree.map_children(unit, replaced)


def _taken(draft: Draft, proposals: Iterable[Proposal], trial: Trial) -> Unit:
    """With as many of the proposals as keep the match. Most often that is all of them, and takes one compile."""
    ways = {node: its_ways for node, its_ways, renames in proposals if not renames}
    if not ways:
        return draft.unit
    whole = _applied(draft.unit, {node: its_ways[0] for node, its_ways in ways.items()})
    if any(trial.still_match([whole])):
        return whole
    good = _good_alone(draft, ways, trial)
    # Those that match alone may not match together. Then all but the last are tried, and so on.
    counts = range(len(good), 0, -max(1, len(good) // batch_size(draft)))
    units = [_applied(draft.unit, dict(list(good.items())[:count])) for count in counts]
    for batch in (units[:1], units[1:]):
        verdicts = trial.still_match(batch) if batch and trial.has_time() else []
        if True in verdicts:
            return batch[verdicts.index(True)]
    return draft.unit


def _good_alone(draft: Draft, ways: dict[Node, Sequence[Node]], trial: Trial) -> _Choices:
    """For each node, the first of its ways that matches."""
    good: _Choices = {}
    waiting = [(node, way) for node, its_ways in ways.items() for way in its_ways]
    size = batch_size(draft)
    while waiting and trial.has_time():
        batch = waiting[:size]
        verdicts = trial.still_match([_applied(draft.unit, {node: way}) for node, way in batch])
        for (node, way), matches in zip(batch, verdicts, strict=False):
            if matches:
                good.setdefault(node, way)
        waiting = [(node, way) for node, way in waiting[size:] if node not in good]
    return good
