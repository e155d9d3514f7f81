"""Slips in a macro's arguments. The search sees the macro expanded, where one argument may stand in several places."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from suiko.c import tree
from suiko.c.printer import text
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.mistakes.clues import Correction

# For each argument of one use, its copies in the expansion.
Use = Sequence[Sequence[tree.Expr]]
_LIKELY = 3.0


class Copies:
    def __init__(self, draft: Draft, uses: Sequence[Use]) -> None:
        self._twins: dict[tree.Node, Sequence[tree.Node]] = {}
        for copies in (copies for use in uses for copies in use if len(copies) > 1):
            if all(copy in draft.parent for copy in copies):
                for alike in zip(*map(tree.walk, copies), strict=True):
                    self._twins |= dict.fromkeys(alike, alike)

    def of(self, edit: Edit) -> list[Edit]:
        """An edit of one copy of an argument is made in all of them."""
        (old, new), *others = edit.replace.items()
        if old not in self._twins or others:
            return [edit]
        # A number of the macro's own may only look like the argument.
        return [Edit(dict.fromkeys(self._twins[old], new)), *[edit] * isinstance(old, tree.Constant)]


def swapped_arguments(draft: Draft, uses: Sequence[Use]) -> Iterator[Correction]:
    for use in uses:
        for one, other in pairwise(use):
            if all(copy in draft.parent for copy in (*one, *other)) and text(one[0]) != text(other[0]):
                edit = Edit({**dict.fromkeys(one, other[0]), **dict.fromkeys(other, one[0])})
                yield from (Correction("correct_order", _LIKELY, place, edit) for place in (one[0], other[0]))
