"""What one search has seen of each rewrite, edit and pick, and so expects of it."""

from collections import Counter
from collections.abc import Hashable, Sequence

from suiko.c.tree import Node
from suiko.macros.style.counts import NO_STYLE, Style
from suiko.search.rewrites import REWRITES, Rewrite, Safety

# The promise of an edit or a pick multiplies its weight. One that has not been tried has a promise of 1.
_EDIT_DID_NOT_COMPILE, _EDIT_CHANGED_NOTHING, _EDIT_HELPED = 0.01, 0.1, 6.0
_PICK_CHANGED_NOTHING, _PICK_DID_HARM, _PICK_DID_NO_HARM = 0.05, 0.2, 2.0
# Each rewrite starts as if it had changed the code this many times out of this many, and keeps this much weight.
_IMAGINED_TRIES, _LEAST_SHARE = 4, 0.1
# Times a rewrite's usual weight, going by `suiko report --edits`. agbcc has no scheduler, so the lifter seldom has the
# order of statements wrong, and what is left to find is mostly within one.
_FACTORS = {
    "agbcc": {
        "move_statement": 0.2, "exchange_statements": 0.15, "initialise_early": 0.4, "name_address": 0.35,
        "retype_function": 0.3, "test_last": 0.5, "add_cast": 0.6, "reorder_locals": 0.6, "swap_operands": 2.0,
        "split_computation": 2.0, "regroup": 2.0, "merge_variables": 1.5, "narrow_in_steps": 4.0, "count_up": 3.0,
    }
}  # fmt: skip


class Experience:
    def __init__(self, compiler: str, style: Style = NO_STYLE, own: Sequence[Rewrite] = ()) -> None:
        """It starts from what the project's C shows: its style, and its `own` rewrites."""
        self.style = style
        # The rewrites that this compiler notices, and the same by the kind of node that they start from.
        self.rewrites = [each for each in (*REWRITES, *own) if not each.compilers or compiler in each.compilers]
        self.by_kind: dict[type[Node], list[Rewrite]] = {}
        for rewrite in self.rewrites:
            for kind in rewrite.kinds:
                self.by_kind.setdefault(kind, []).append(rewrite)
        self._factors = _FACTORS.get(compiler, {})
        self.allows_tricks = False
        self._tried: Counter[str] = Counter()
        self._changed_the_code: Counter[str] = Counter()
        self.promise: dict[Hashable, float] = {}

    def weight(self, rewrite: Rewrite) -> float:
        """A rewrite that seldom changes this function's code is tried less."""
        if rewrite.safety is Safety.TRICK and not self.allows_tricks:
            return 0.0
        changed, tried = self._changed_the_code[rewrite.name], self._tried[rewrite.name]
        usual = rewrite.weight * self._factors.get(rewrite.name, 1.0)
        return usual * (_LEAST_SHARE + (changed + _IMAGINED_TRIES) / (tried + _IMAGINED_TRIES))

    def note_edit(self, key: Hashable, rewrite: Rewrite, loss: float | None, changed_the_code: bool) -> None:
        """`loss` is how much worse the edit made its candidate; None if it did not compile."""
        self._tried[rewrite.name] += 1
        self._changed_the_code[rewrite.name] += changed_the_code
        if loss is None:
            self.promise[key] = _EDIT_DID_NOT_COMPILE
        elif not changed_the_code:
            self.promise[key] = _EDIT_CHANGED_NOTHING
        elif loss < 0:
            self.promise[key] = _EDIT_HELPED
        else:
            # A half for an edit that did no harm, and a third for one that cost 5.
            self.promise[key] = 1 / (2 + loss / 5)

    def note_pick_tried(self, pick: Hashable) -> None:
        """Most picks give C or code that has been seen, and nothing more is heard of those."""
        self.promise[pick] = _PICK_CHANGED_NOTHING

    def note_pick_changed_the_code(self, pick: Hashable, loss: float) -> None:
        self.promise[pick] = _PICK_DID_NO_HARM if loss <= 0 else _PICK_DID_HARM
