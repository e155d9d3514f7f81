"""Reads from a function's C how its author would answer the lifter's picks. Each vote is a kind and an option."""

from collections.abc import Iterator
from itertools import pairwise

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Node

Vote = tuple[str, int]
# A longer `switch` could be nothing else, and so says nothing of its author.
_MOST_CASES_IN_DOUBT = 3


def form_votes(function: tree.Function) -> Iterator[Vote]:
    yield from _on_returns(function)
    for node in tree.statements(function.body):
        if isinstance(node, tree.Block):
            yield from _on_counters(node)
            yield from _on_defaults(node)
        elif isinstance(node, tree.Loop):
            yield from _on_indices(node)
        elif isinstance(node, tree.If):
            yield from _on_branch(node)
        elif isinstance(node, tree.Switch):
            cases = sum(isinstance(item, tree.Case) for item in node.body.items)
            yield from [("switch", 1)] if cases <= _MOST_CASES_IN_DOUBT else []


def _target(statement: Node | None) -> str:
    assigned = build.as_assignment(statement) if statement else None
    return text(assigned[0]) if assigned else ""


def _only_target(arm: tree.Block | None) -> str:
    return _target(arm.items[0]) if arm and len(arm.items) == 1 else ""


def _on_returns(function: tree.Function) -> Iterator[Vote]:
    """A `return` in each branch, or one of a variable that the branches set."""
    statements = list(tree.statements(function.body))
    results = [text(node.value) for node in statements if isinstance(node, tree.Return) and node.value]
    if len(results) > 1:
        yield "returns", 1
    elif results and list(map(_target, statements)).count(results[0]) > 1:
        yield "returns", 0


def _on_counters(block: tree.Block) -> Iterator[Vote]:
    """One counter for loop after loop, or one for each."""
    counters = [_target(item.start) for item in block.items if isinstance(item, tree.Loop) and item.start]
    yield from (("same register", int(first == second)) for first, second in pairwise(counters))


def _on_defaults(block: tree.Block) -> Iterator[Vote]:
    for first, second in pairwise(block.items):
        if isinstance(second, tree.If) and not second.otherwise and _target(first) == _only_target(second.then) != "":
            yield "else value", 0


def _on_indices(loop: tree.Loop) -> Iterator[Vote]:
    """`a[i]`, or a pointer that steps along."""
    nodes = list(tree.walk(loop))
    stepped = {text(node.operand) for node in nodes if isinstance(node, tree.Postfix | tree.Unary) and node.op == "++"}
    for node in nodes:
        if isinstance(node, tree.Index) and text(node.index) in stepped:
            yield "indexed", 1
        elif _pointer_of(node).removesuffix("++") in stepped:
            yield "indexed", 0


def _pointer_of(node: Node) -> str:
    if isinstance(node, tree.Field) and node.arrow:
        return text(node.base)
    return text(node.operand) if isinstance(node, tree.Unary) and node.op == "*" else ""


def _compared(branch: Node) -> str:
    test = branch.condition if isinstance(branch, tree.If) else None
    return text(test.left) if isinstance(test, tree.Binary) and test.op == "==" else ""


def _on_branch(branch: tree.If) -> Iterator[Vote]:
    if _only_target(branch.then) == _only_target(branch.otherwise) != "":
        yield "else value", 1
    if branch.otherwise and len(branch.otherwise.items) == 1:
        yield from [("switch", 0)] if _compared(branch) == _compared(branch.otherwise.items[0]) != "" else []
    if isinstance(branch.condition, tree.Binary) and branch.condition.op in ("&&", "||"):
        yield "comma", int(any(isinstance(node, tree.Assign) for node in tree.walk(branch.condition)))
