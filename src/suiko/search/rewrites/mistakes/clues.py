"""What the target has that a draft lacks, and the reverse."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import Typer, literal_value
from suiko.search.draft import Edit

# With more numbers than this on a side, their pairs say little.
_MOST_PAIRED = 6


class Correction(NamedTuple):
    name: str
    # Beside the others; about 10 if the clues point straight at it.
    likelihood: float
    # Where the differing instructions would be.
    place: tree.Node
    # Or what makes its edits, if that is too slow to do for all.
    edit: Edit | Callable[[], list[Edit]]

    def edits(self) -> list[Edit]:
        return [self.edit] if isinstance(self.edit, Edit) else self.edit()


@dataclass
class Words:
    """What some code has in it."""

    numbers: Counter[int] = field(default_factory=Counter)
    # Floats and strings, as they are spelled.
    literals: Counter[str] = field(default_factory=Counter)
    names: Counter[str] = field(default_factory=Counter)
    members: Counter[str] = field(default_factory=Counter)

    def take_c(self, function: tree.Function) -> None:
        own = {node.name for node in tree.walk(function) if isinstance(node, tree.Declare)}
        negated = {node.operand for node in tree.walk(function) if isinstance(node, tree.Unary) and node.op == "-"}
        for node in tree.walk(function.body):
            if isinstance(node, tree.Constant) and (value := literal_value(node)) is not None:
                self.numbers[-value if node in negated else value] += 1
            elif isinstance(node, tree.Constant):
                self.literals[node.spelling] += 1
            elif isinstance(node, tree.Name) and node.name not in own:
                self.names[node.name] += 1
            elif isinstance(node, tree.Field):
                self.members[node.name] += 1

    def plus(self, other: "Words") -> "Words":
        return Words(
            self.numbers + other.numbers,
            self.literals + other.literals,
            self.names + other.names,
            self.members + other.members,
        )

    def less(self, other: "Words") -> "Words":
        return Words(
            self.numbers - other.numbers,
            self.literals - other.literals,
            self.names - other.names,
            self.members - other.members,
        )


@dataclass
class Clues:
    wanted: Words
    unwanted: Words
    # Statements and values of the lifter's draft that the author's seems to lack, and what types their names.
    statements: list[tree.Evaluate] = field(default_factory=list)
    values: list[tree.Expr] = field(default_factory=list)
    lifted: tree.Function | None = None
    typer: Typer | None = None
    # The initialisers of the tables that the lifter finds: each of the target's, with the draft's.
    tables: list[tuple[str, str]] = field(default_factory=list)
    # Numbers that stand on one row of the diff: the draft's, and the target's.
    replaced: list[tuple[int, int]] = field(default_factory=list)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """A number of the draft's code, and one that the target may have in its place."""
        old, new = (list(side.numbers)[:_MOST_PAIRED] for side in (self.unwanted, self.wanted))
        return list(
            dict.fromkeys([*self.replaced[: 2 * _MOST_PAIRED], *((one, other) for one in old for other in new)])
        )


def surplus(ours: tree.Function, theirs: tree.Function) -> tuple[list[tree.Evaluate], list[tree.Expr]]:
    """The statements and the values of the first that the second lacks, whatever their locals are called.

    A value that holds another such may differ only by that one, so the smaller come first.
    """
    shapes = _shapes(ours)
    lacking = Counter(shapes.values()) - Counter(_shapes(theirs).values())
    found = list({text(node): node for node, shape in shapes.items() if shape in lacking}.values())
    values = [node for node in found if isinstance(node, tree.Expr) and not isinstance(node, tree.Assign | tree.Name)]
    return [node for node in found if isinstance(node, tree.Evaluate)], sorted(values, key=lambda node: len(text(node)))


def _shapes(function: tree.Function) -> dict[tree.Node, str]:
    own = {node.name for node in tree.walk(function) if isinstance(node, tree.Declare)}

    def nameless(node: tree.Node) -> tree.Node:
        return tree.Name("_") if isinstance(node, tree.Name) and node.name in own else node

    pairs = zip(tree.walk(function.body), tree.walk(tree.transform(function.body, nameless)), strict=True)
    return {node: text(shape) for node, shape in pairs if isinstance(node, tree.Evaluate | tree.Expr)}
