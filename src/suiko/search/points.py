"""A candidate as the search holds it: its C, how it was made, and how near it came."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.tree import Declare, Unit
from suiko.search.blame import NO_BLAME, Blame
from suiko.search.draft import Slots
from suiko.search.moves import Move, Moves
from suiko.search.replay import History


class PickKey(Hashable, Protocol):
    """Names one decision of the lifter's."""

    @property
    def kind(self) -> str: ...
    # The offset of the instruction that it is about, or 0 if it is about the whole function.
    @property
    def at(self) -> int: ...


# By `PickKey`: the option that the lifter is told to take.
Chosen = Mapping[Any, int]
# By `PickKey`: the number of options that the lifter had, and the one that it took.
Choices = Mapping[Any, tuple[int, int]]


class Scored(Protocol):
    @property
    def cost(self) -> float: ...
    # The offsets of the target's instructions that differ.
    @property
    def blame(self) -> frozenset[int]: ...
    # Those of them that differ in more than registers and the stack.
    @property
    def misshapen(self) -> frozenset[int]: ...
    # A hash of the compiled code.
    @property
    def output(self) -> int: ...
    @property
    def slots(self) -> Slots: ...


class Start(NamedTuple):
    unit: Unit
    # The scope of any declarations that the unit keeps only as text.
    scope: Scope
    # None unless it is a draft of the lifter's.
    choices: Choices | None = None
    # Names the C that it means the same as, if that C is relied on to mean what the target does.
    root: str = ""


class Base(NamedTuple):
    """The lifter's draft that a candidate is, or was edited from."""

    chosen: Chosen
    choices: Choices
    root: str
    # The kinds of pick that were changed to get it.
    trail: tuple[str, ...] = ()


@dataclass(eq=False)
class Point:
    unit: Unit
    scope: Scope
    # Its start's root, as long as every step from there has kept the meaning.
    root: str = ""
    # The rewrites and kinds of pick that led here, and how many of them were tricks.
    trail: tuple[str, ...] = ()
    tricks: int = 0
    # None if it does not come from the lifter. Otherwise the history leads from the base to here.
    base: Base | None = None
    history: History = ()

    # Its last step: either moves or changed picks. Forgotten after its batch, so that no chain of drafts stays alive.
    parent: "Point | None" = None
    steps: Sequence[Move] = ()
    changed_picks: Chosen = field(default_factory=dict)

    # From its score.
    cost: float = 0.0
    blame: Blame = NO_BLAME
    output: int = 0
    slots: Slots = frozenset()
    # The places where its behaviour is undefined. Counting is slow, so it is done only where it decides.
    undefined: int = 0

    # What is left to try from here. Each is made when it is first needed.
    visits: int = 0
    moves: Moves | None = None
    untried_picks: list[Chosen] | None = None

    @property
    def is_lifted(self) -> bool:
        """Whether it is as the lifter wrote it."""
        return self.base is not None and not self.history and not self.steps

    @cached_property
    def locals(self) -> int:
        return sum(isinstance(item, Declare) for item in self.unit.function.body.items)

    @property
    def rank(self) -> tuple[float, int, int, int, int]:
        """Of two that are as near, the one whose behaviour is defined, and then the plainer."""
        return self.cost, self.undefined, self.tricks, len(self.trail), len(text(self.unit.function))

    def take_score(self, score: Scored) -> None:
        self.cost, self.output, self.slots = score.cost, score.output, score.slots
        self.blame = Blame(score.blame, score.misshapen)


def best_of(points: Sequence[Point | None]) -> Point | None:
    return min(filter(None, points), key=lambda point: point.rank, default=None)
