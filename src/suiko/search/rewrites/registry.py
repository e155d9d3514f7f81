"""A rewrite is a function from a node to the edits that it offers there."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple

from suiko.c.tree import Node
from suiko.search.draft import Draft, Edit, Replacement

# An edit, or just what replaces the node.
Offers = Iterable[Edit | Replacement]
# Says of a node that the edits there may change the meaning after all.
Hazard = Callable[[Draft, Any], bool]


class Safety(Enum):
    PRESERVING = "keeps the meaning"
    RISKY = "may change the meaning, which a match or the behavioural test then vouches for"
    TRICK = "means nothing, and only steers the compiler"


class Rewrite(NamedTuple):
    name: str
    kinds: tuple[type[Node], ...]
    safety: Safety
    weight: float
    offer: Callable[[Draft, Any], Offers]
    # The only compilers that notice it, if not all do.
    compilers: tuple[str, ...]
    unless: Hazard | None

    def keeps_meaning(self, draft: Draft, node: Node) -> bool:
        if self.safety is Safety.RISKY or draft.has_shadowing:
            return False
        return self.unless is None or not self.unless(draft, node)

    def edits(self, draft: Draft, node: Node) -> list[Edit]:
        return [found if isinstance(found, Edit) else Edit({node: found}) for found in self.offer(draft, node)]


REWRITES: list[Rewrite] = []


def rewrite(
    safety: Safety, weight: float, *kinds: type[Node], only: tuple[str, ...] = (), unless: Hazard | None = None
) -> Callable[[Callable[[Draft, Any], Offers]], Rewrite]:
    def register(offer: Callable[[Draft, Any], Offers]) -> Rewrite:
        REWRITES.append(Rewrite(offer.__name__, kinds, safety, weight, offer, only, unless))
        return REWRITES[-1]

    return register
