"""A job's candidates that compiled, and which of them may be handed over.

A near miss is handed over only if there is reason to think that it means what the target means. Either it has passed
the behavioural test, or it has a *root*: C that is relied on, from which it came by edits that keep the meaning.
"""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.behaviour.finding import Behaviour
from suiko.judge.verdict import Verdict
from suiko.runs.record import Author

# The roots. The lifter's first draft is relied on until a test shows a difference in it, or in C that means the same.
LIFTED = "lifted"
# The lifter's draft under other guesses, which takes the first one's place only once it has been run.
GUESSED = "guessed"
# The draft that the user gave to search from. If nothing better is found, it is given back whatever it means.
GIVEN = "given"


class Judged(NamedTuple):
    stage: str
    source: str
    verdict: Verdict
    by_llm: bool = False
    # Whether it has code that only steers the compiler.
    has_tricks: bool = False
    root: str = ""
    # Whether it reads a local that is not set, or past an array's end.
    is_undefined: bool = False

    @property
    def cost(self) -> float:
        """The search's estimate of how much is left to do."""
        assert self.verdict.score
        return self.verdict.score.cost

    @property
    def nearness(self) -> tuple[int, bool, float]:
        """The distance is the measure that users see. The rest only breaks ties."""
        return self.verdict.distance or 0, self.is_undefined, self.cost

    def is_as_good_as(self, other: "Judged") -> bool:
        """It matches; or neither does, and both give the same code and data."""
        assert self.verdict.score and other.verdict.score
        is_same = self.verdict.score.output == other.verdict.score.output
        return self.verdict.matched or (is_same and not other.verdict.matched)


class Unjudged(NamedTuple):
    """A candidate that is kept in reserve, or is on its way to another process."""

    stage: str
    source: str
    by_llm: bool = False
    has_tricks: bool = False
    root: str = ""
    edits: tuple[str, ...] = ()
    # What another process's judge found, if one has ruled on it.
    distance: int | None = None
    author: Author = ""


class Standing:
    """What the tests so far say of each draft."""

    def __init__(self) -> None:
        self.behaviours: dict[str, Behaviour] = {}
        self._refuted_roots: set[str] = set()

    def note(self, draft: Judged, found: Behaviour) -> None:
        self.behaviours[draft.source] = found
        if found.status == "different" and draft.root:
            self._refuted_roots.add(draft.root)

    def status(self, draft: Judged) -> str:
        """Empty if it has not been run."""
        found = self.behaviours.get(draft.source)
        return found.status if found else ""

    def doubt(self, draft: Judged) -> str:
        """Why it cannot be taken to mean what the target means. Empty if it can."""
        status = self.status(draft)
        if draft.verdict.matched:
            return ""
        if status == "different":
            return "It behaves differently."
        if draft.is_undefined and not draft.root:
            # The right value may lie in the register by luck, so running the code shows nothing about the C.
            return "It reads a local that is not set, or past an array's end."
        if status == "no-difference":
            return ""
        if not draft.root:
            return "Its test was undecided." if status else "It has not been tested."
        if status or (draft.root != GUESSED and draft.root not in self._refuted_roots):
            return ""
        return "It has not been tested."

    def sound(self, drafts: list[Judged]) -> Iterator[Judged]:
        return (draft for draft in drafts if not self.doubt(draft))
