"""A descent towards plainer C, through the edits that keep its match.

Each round rates every edit, compiles a batch of the plainest, and then takes together as many as still match.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.tree import Node, Unit
from suiko.c.undefined import undefined_in
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites import REWRITES
from suiko.tidy.joined_tests import separate_tests
from suiko.tidy.list_macros import ListMacros
from suiko.tidy.members import with_members
from suiko.tidy.removals import removals
from suiko.tidy.ugliness import Ugliness
from suiko.tidy.wrappers import without_wrappers

_ROUNDS, _MAX_BATCH, _MAX_COMBINATIONS = 12, 64, 16
# A batch takes a compiler about as long, however large the function.
_NODES_IN_A_BATCH = 50_000
# An edit is known again by this much of its statement's text.
_TELLING_CHARACTERS = 80
# Those of the search's rewrites that can undo what it, or a person in a hurry, has done.
_UNDOING = frozenset({
    "inline_variable", "drop_or_split_declaration", "test_first", "reshape_loop", "move_start", "respell_update",
    "respell_element", "through_pointer", "unfold_assignment", "nest_conditions", "swap_arms", "respell_number",
    "swap_operands", "retype_literal", "reuse_pointer", "structure_goto", "goto_as_condition",
})  # fmt: skip
# Gives the edits that put one of the project's macros in the place of an offset cast.
Macros = Callable[[Draft], Iterator[Edit]]


class Trial(NamedTuple):
    # Compiles a batch, and says of each whether it matches.
    still_match: Callable[[Sequence[Unit]], list[bool]]
    has_time: Callable[[], bool]


class _Offer(NamedTuple):
    key: str
    # Empty for one that cannot be combined with others.
    edit: Edit
    unit: Unit


def plainest(unit: Unit, outer: Scope, is_declared: bool, macros: Macros, lists: ListMacros, trial: Trial) -> Unit:
    """Or the plainest so far, when time is up."""
    refused: set[str] = set()
    trial = _keeping_it_defined(trial, unit, outer)
    for _ in range(_ROUNDS):
        if not trial.has_time():
            break
        draft = Draft(unit, outer, is_declared)
        # A macro is known by its whole shape, so those go before any other edit.
        folds = {key: edit for edit in lists.edits(draft) if (key := _key(draft, edit)) not in refused}
        edits = folds.values() if folds else _edits(draft, macros)
        batch = _plainer(draft, _offers(draft, edits, refused), trial)
        if kept := _still_matching(batch, trial, refused):
            unit = _together(draft, kept, trial)
        elif folds:
            refused.update(folds)
        elif len(batch) < batch_size(draft):
            break  # Nothing was left out of the batch.
    return _enclosed(Draft(unit, outer, is_declared), lists, trial)


def _enclosed(draft: Draft, lists: ListMacros, trial: Trial) -> Unit:
    """This makes it longer, and yet it is how the project writes."""
    units = [draft.apply([edit]) for edit in lists.enclosings(draft)]
    verdicts = trial.still_match(units) if units else []
    return next((unit for unit, matches in zip(units, verdicts, strict=False) if matches), draft.unit)


def _keeping_it_defined(trial: Trial, original: Unit, outer: Scope) -> Trial:
    """Dropping a store can leave a match that reads whatever the register holds."""
    faults = len(undefined_in(original, outer))

    def still_match(units: Sequence[Unit]) -> list[bool]:
        verdicts = zip(units, trial.still_match(units), strict=False)
        return [matches and len(undefined_in(unit, outer)) <= faults for unit, matches in verdicts]

    return trial._replace(still_match=still_match)


def _edits(draft: Draft, macros: Macros) -> Iterator[Edit]:
    yield from macros(draft)
    rewrites = [rewrite for rewrite in REWRITES if rewrite.name in _UNDOING]
    for node in tree.walk(draft.function):
        yield from removals(draft, node)
        yield from separate_tests(draft, node)
        for rewrite in rewrites:
            if isinstance(node, rewrite.kinds):
                yield from (edit for edit in rewrite.edits(draft, node) if not edit.declare)


def _key(draft: Draft, edit: Edit) -> str:
    """An edit that has failed is known by what it changes, since the rest of the function moves on."""
    parts = []
    for old, new in edit.replace.items():
        spelled = " ".join(map(text, new)) if isinstance(new, tuple) else text(new)
        parts.append((text(old), text(draft.statement(old))[:_TELLING_CHARACTERS], spelled))
    return repr(parts)


def _offers(draft: Draft, edits: Iterable[Edit], refused: set[str]) -> Iterator[_Offer]:
    seen = set(refused)
    for edit in edits:
        key = _key(draft, edit)
        if key not in seen:
            seen.add(key)
            yield _Offer(key, edit, draft.apply([edit]))
    for unit in chain(with_members(draft), without_wrappers(draft)):
        if text(unit) not in seen:
            yield _Offer(text(unit), Edit({}), unit)


def batch_size(draft: Draft) -> int:
    return max(2, min(_MAX_BATCH, _NODES_IN_A_BATCH // len(draft.nodes)))


def _plainer(draft: Draft, offers: Iterator[_Offer], trial: Trial) -> list[_Offer]:
    """One batch of the plainest. A large function has so many offers that time may run out on the way."""
    ugliness = Ugliness(draft.outer)
    now, rated = ugliness.of(draft.unit), []
    for offer in offers:
        if not trial.has_time():
            break
        if (rating := ugliness.of(offer.unit)) < now:
            rated.append((rating, offer))
    rated.sort(key=lambda pair: pair[0])
    return [offer for _, offer in rated[: batch_size(draft)]]


def _still_matching(batch: list[_Offer], trial: Trial, refused: set[str]) -> list[_Offer]:
    """The others are added to the refused."""
    verdicts = trial.still_match([offer.unit for offer in batch]) if batch else []
    kept = []
    for offer, matches in zip(batch, verdicts, strict=False):
        if matches:
            kept.append(offer)
        else:
            refused.add(offer.key)
    return kept


def _together(draft: Draft, kept: list[_Offer], trial: Trial) -> Unit:
    """As many edits of different statements as match together."""
    best = kept[0]
    if not best.edit.replace or not trial.has_time():
        return best.unit
    apart: list[Edit] = []
    taken: set[Node] = set()
    for offer in kept:
        statements = set(map(draft.statement, offer.edit.replace))
        if statements and taken.isdisjoint(statements):
            apart.append(offer.edit)
            taken |= statements
    # All of them, then all but the last, and so on.
    units = [draft.apply(apart[:count]) for count in range(len(apart), 1, -1)[:_MAX_COMBINATIONS]]
    verdicts = trial.still_match(units) if units else []
    return next((unit for unit, matches in zip(units, verdicts, strict=False) if matches), best.unit)
