"""A rewrite is a function from a node to the edits that it offers there."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple

from suiko.c.tree import Node
from suiko.search.draft import Draft, Edit, Replacement

# An edit, or just what replaces the node.
Offers = Iterable[Edit | Replacement]


class Safety(Enum):
    PRESERVING = "keeps the meaning"
    RISKY = "may change the meaning, which a match then vouches for"
    TRICK = "means nothing, and only steers the compiler"


class Rewrite(NamedTuple):
    name: str
    kinds: tuple[type[Node], ...]
    safety: Safety
    weight: float
    offer: Callable[[Draft, Any], Offers]
    # The only compilers that notice it, if not all do.
    compilers: tuple[str, ...]

    def edits(self, draft: Draft, node: Node) -> list[Edit]:
        return [found if isinstance(found, Edit) else Edit({node: found}) for found in self.offer(draft, node)]


REWRITES: list[Rewrite] = []


def rewrite(
    safety: Safety, weight: float, *kinds: type[Node], only: tuple[str, ...] = ()
) -> Callable[[Callable[[Draft, Any], Offers]], Rewrite]:
    def register(offer: Callable[[Draft, Any], Offers]) -> Rewrite:
        REWRITES.append(Rewrite(offer.__name__, kinds, safety, weight, offer, only))
        return REWRITES[-1]

    return register
