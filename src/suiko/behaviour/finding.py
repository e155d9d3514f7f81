"""What running the two sides showed. This needs no emulator."""

import importlib.util
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

EMULATED = ("thumb", "arm", "mips", "powerpc")
INSTALL = 'Testing behaviour needs Unicorn. In suiko\'s folder, run: pip install ".[equivalence]"'


def can_run() -> bool:
    return importlib.util.find_spec("unicorn") is not None


class Limits(NamedTuple):
    trials: int
    # For one input.
    instructions: int
    seed: int
    cpu_seconds: float = math.inf


class SavedInput(NamedTuple):
    # Each value with its size.
    given: dict[Hashable, tuple[int, int]]
    clobbers: bool


@dataclass
class Lessons:
    """What earlier tests against the same target have found."""

    # The inputs that showed a difference, and those that reached new code.
    telling: list[SavedInput] = field(default_factory=list)
    reaching: list[SavedInput] = field(default_factory=list)
    # The values that turned out to be pointers.
    pointers: set[Hashable] = field(default_factory=set)


@dataclass
class Behaviour:
    status: Literal["no-difference", "different", "undecided"]
    # The inputs on which both ran to their end, and the shares of their instructions that those reached.
    trials: int = 0
    coverage: float = 0.0
    candidate_coverage: float = 0.0
    reason: str = ""
    inputs: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.status == "different":
            given = "; ".join(self.inputs) or "any"
            return f"It behaves differently. {self.reason}\nThe input: {given}"
        reached = (
            f"{self.coverage:.0%} of the target's instructions and {self.candidate_coverage:.0%} of the candidate's"
        )
        if self.status == "no-difference":
            return f"No difference was found on {self.trials} inputs, which ran {reached}. That is testing, not proof."
        return f"Its behaviour is undecided: {self.trials} inputs ran {reached}. {self.reason}"
