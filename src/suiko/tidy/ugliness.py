"""How unlike a person's C a function is. Tidying makes any edit that lowers this and keeps the match."""

from collections.abc import Collection
from typing import NamedTuple

from suiko.c import tree
from suiko.c.blemishes import blemish_of
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.tree import Node, Unit
from suiko.c.types import Array

_BLEMISHES = {"goto": 30, "trick": 20, "offset cast": 15}
_ANY_NODE = 0.3
# On top of that. A statement counts for less, since two short ones are plainer than one that does both.
_KINDS_OF_NODE: dict[type[Node], float] = {
    tree.Cast: 3,
    tree.Declare: 2,
    tree.Label: 5,
    tree.Conditional: 2.5,
    tree.Evaluate: -0.2,
}
_LOOPS = {"for": 0, "while": 1, "do": 3}
_SHARED_LINE, _CONSTANT_ON_THE_LEFT, _ASSIGNMENT_AS_OPERAND, _SUFFIX = 1, 0.5, 2, 0.2
# `a + i` has one node fewer than `&a[i]`, which is what people write.
_SUM_WITH_AN_ARRAY = 0.5
_OWN_STRUCT = 1
# As in `*(s32 *)&a->x`. It is worth a few more operators to be rid of.
_OBJECT_AS_ANOTHER_TYPE = 4


class _Rating(NamedTuple):
    """Of a node and all inside it."""

    total: float
    names: frozenset[str]
    # Whether one is a trick depends on the rest of the function.
    declared: tuple[tree.Declare, ...]


class Ugliness:
    """For versions of one function. An edit leaves most nodes as they were, so each is rated only once."""

    def __init__(self, outer: Scope) -> None:
        self._outer = outer
        self._rated: dict[Node, _Rating] = {}

    def of(self, unit: Unit) -> float:
        function, typer = unit.function, Typer(scope_of(unit, self._outer))

        def of_blemish(node: Node, mentioned: Collection[str] = ()) -> float:
            kind = blemish_of(node, function, typer, mentioned)
            return _BLEMISHES[kind] if kind else 0

        def rated(node: Node) -> _Rating:
            if node not in self._rated:
                parts = list(map(rated, tree.children(node)))
                own = (node,) if isinstance(node, tree.Declare) else ()
                self._rated[node] = _Rating(
                    _of_one_node(node, typer) + (0 if own else of_blemish(node)) + sum(part.total for part in parts),
                    frozenset([node.name] if isinstance(node, tree.Name) else ()).union(*(p.names for p in parts)),
                    (*own, *(local for part in parts for local in part.declared)),
                )
            return self._rated[node]

        whole = rated(function)
        structs = sum(isinstance(item, tree.StructDefinition) for item in unit.preamble.items)
        return round(
            whole.total + _OWN_STRUCT * structs + sum(of_blemish(local, whole.names) for local in whole.declared), 2
        )


def _of_one_node(node: Node, typer: Typer) -> float:
    total = _ANY_NODE + _KINDS_OF_NODE.get(type(node), 0)
    if isinstance(node, tree.Stmt) and node.shares_line:
        total += _SHARED_LINE
    if isinstance(node, tree.Loop):
        total += _LOOPS[node.form]
    elif isinstance(node, tree.Binary):
        if isinstance(node.left, tree.Constant) and not isinstance(node.right, tree.Constant):
            total += _CONSTANT_ON_THE_LEFT
        if node.op == "+" and isinstance(typer(node.left), Array):
            total += _SUM_WITH_AN_ARRAY
        for operand in (node.left, node.right):
            if isinstance(operand, tree.Assign):
                total += _ASSIGNMENT_AS_OPERAND
    elif isinstance(node, tree.Cast) and isinstance(node.operand, tree.Unary) and node.operand.op == "&":
        total += _OBJECT_AS_ANOTHER_TYPE
    elif isinstance(node, tree.Constant) and node.spelling.upper().endswith(("U", "L")):
        total += _SUFFIX
    return total
