"""Where a project declares its locals, and whether it gives them their first values there."""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.macros.usage import Usage

_DECLARING = "style: declaring"
_WITH_VALUE, _VALUE_LATER, _INNER, _OUTER = "with a value", "value later", "inner", "outer"
_LEAST_FUNCTIONS = 5


class Declaring(NamedTuple):
    with_values: bool
    in_inner_blocks: bool


def declaring_sightings(function: tree.Function) -> Iterator[tuple[tuple[str], str]]:
    """Only where the author had the choice."""
    items = function.body.items
    declared = [item for item in items if isinstance(item, tree.Declare) and not item.storage]
    bare = {local.name for local in declared if not local.initial}
    statements = [item for item in items if not isinstance(item, tree.Declare)]
    if len(bare) < len(declared):
        yield (_DECLARING,), _WITH_VALUE
    elif statements and (assigned := build.as_assignment(statements[0])) and text(assigned[0]) in bare:
        yield (_DECLARING,), _VALUE_LATER
    inner = [node for item in statements for node in tree.statements(item) if isinstance(node, tree.Block)]
    if any(isinstance(item, tree.Declare) for block in inner for item in block.items):
        yield (_DECLARING,), _INNER
    elif any(_has_to_itself(block, bare, function) for block in inner):
        yield (_DECLARING,), _OUTER


def _has_to_itself(block: tree.Block, names: set[str], function: tree.Function) -> bool:
    """Whether it starts by setting one of the locals, which nothing outside it uses."""
    assigned = build.as_assignment(block.items[0]) if block.items else None
    name = text(assigned[0]) if assigned else ""
    return name in names and tree.mentions(block, name) == tree.mentions(function.body, name)


def declaring_habits(usage: Usage) -> Declaring:
    counts = usage.at(_DECLARING)

    def prefers(one: str, other: str) -> bool:
        return counts[one] >= max(_LEAST_FUNCTIONS, counts[other])

    return Declaring(prefers(_WITH_VALUE, _VALUE_LATER), prefers(_INNER, _OUTER))
