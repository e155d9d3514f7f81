"""A candidate, indexed so that rewrites can ask where a node stands, and edits can be applied together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.tree import Block, Declare, Expr, Name, Node, Stmt, Unit
from suiko.c.types import Type

# A statement may be replaced by any number of statements.
Replacement = Node | tuple[Stmt, ...]
# Places on the stack, from its top: where the target has something, and where the candidate has it.
Slots = frozenset[tuple[int, int]]


class Edit(NamedTuple):
    replace: Mapping[Node, Replacement]
    declare: Declare | None = None


def _unshared(unit: Unit) -> Unit:
    """Edits name nodes by identity, so none may stand in two places."""
    seen: set[Node] = set()

    def unique(node: Node) -> Node:
        node = tree.altered(node) if node in seen else node
        seen.add(node)
        return node

    return tree.transform(unit, unique)


class Draft:
    def __init__(self, unit: Unit, outer: Scope, is_declared: bool, slots: Slots = frozenset()) -> None:
        self.outer, self.slots = outer, slots
        # Whether the context has the function's prototype, which the candidate must then keep to.
        self.is_declared = is_declared
        # How many temporaries other edits of the same candidate have named.
        self.names_taken = 0
        if not self._index(unit):
            self._index(_unshared(unit))
        self.function = self.unit.function
        self.scope = scope_of(self.unit, outer)
        self.typer = Typer(self.scope)

    def _index(self, unit: Unit) -> bool:
        self.unit = unit
        self.parent: dict[Node, Node] = {}
        self.uses: dict[str, list[Name]] = {}
        self.nodes: list[Node] = []
        pending: list[Node] = [unit]
        while pending:
            node = pending.pop()
            self.nodes.append(node)
            if type(node) is Name:
                self.uses.setdefault(node.name, []).append(node)
                continue
            for child in reversed(tree.children(node)):
                if child in self.parent:
                    return False
                self.parent[child] = node
                pending.append(child)
        return True

    @cached_property
    def order(self) -> dict[Node, int]:
        return {node: index for index, node in enumerate(self.nodes)}

    @cached_property
    def locals(self) -> dict[str, Declare]:
        """Parameters too."""
        inside = self.nodes[self.order[self.function] :]
        return {node.name: node for node in inside if type(node) is Declare and "static" not in node.storage}

    @cached_property
    def has_shadowing(self) -> bool:
        """Rewrites know a variable by its name, and so cannot be relied on where one name means two things."""
        inside = self.nodes[self.order[self.function] :]
        declared = [node for node in inside if type(node) is Declare]
        if len({node.name for node in declared}) < len(declared):
            return True
        outermost = {*self.function.parameters, *self.function.body.items}
        return any(self.outer.lookup(node.name) for node in declared if node not in outermost)

    @cached_property
    def occurrences(self) -> dict[str, list[Expr]]:
        found: dict[str, list[Expr]] = {}
        for node in self.nodes:
            if isinstance(node, Expr):
                found.setdefault(text(node), []).append(node)
        return found

    @cached_property
    def by_origin(self) -> dict[tuple[int, ...], list[Node]]:
        """Every node, by the instructions that its statement came from."""
        found: dict[tuple[int, ...], list[Node]] = {}
        for node in self.nodes:
            found.setdefault(self.statement(node).origin, []).append(node)
        return found

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def statement(self, node: Node) -> Stmt:
        """The innermost one that is or holds the node."""
        while not isinstance(node, Stmt):
            node = self.parent.get(node, self.function.body)
        return node

    def place(self, statement: Stmt) -> tuple[tuple[Stmt, ...], int]:
        """The statements around one, and its index among them. The body of an `if` or a loop has no neighbours."""
        holder = self.parent[statement]
        return (holder.items, holder.items.index(statement)) if isinstance(holder, Block) else ((statement,), 0)

    def following(self, statement: Stmt) -> Stmt | None:
        items, index = self.place(statement)
        return items[index + 1] if index + 1 < len(items) else None

    def is_local(self, node: Declare) -> bool:
        return self.locals.get(node.name) is node and node not in self.function.parameters

    def is_written(self, node: Expr) -> bool:
        parent = self.parent[node]
        if isinstance(parent, tree.Unary):
            return parent.op in ("++", "--", "&", "sizeof")
        return isinstance(parent, tree.Postfix) or (isinstance(parent, tree.Assign) and parent.target is node)

    def writes(self, name: str) -> list[Name]:
        return [use for use in self.uses.get(name, ()) if self.is_written(use)]

    def end(self, node: Node) -> int:
        """The order of the last node inside one."""
        while inner := tree.children(node):
            node = inner[-1]
        return self.order[node]

    def span(self, first: Node, last: Node) -> range:
        """The orders of what may run after one node and before another: a loop around only the second counts whole."""
        outside = set(self.ancestors(first))
        loops = [node for node in self.ancestors(last) if isinstance(node, tree.Loop) and node not in outside]
        return range(self.order[first], self.end(loops[-1]) + 1 if loops else self.order[self.statement(last)])

    def changes(self, names: Iterable[str], first: Node, last: Node) -> bool:
        """Whether any of the locals may be assigned after one statement, on the way to a later node."""
        span, done = self.span(first, last), self.end(first)
        arms = {node for node in self.ancestors(last) if isinstance(self.parent.get(node), tree.If)}
        others = {arm for taken in arms for arm in tree.children(self.parent[taken]) if type(arm) is Block} - arms
        return any(
            done < self.order[use] < span.stop
            and getattr(self.parent[use], "op", "") != "&"
            and (span.stop > self.order[last] or others.isdisjoint(self.ancestors(use)))
            for name in names
            if name in self.locals
            for use in self.writes(name)
        )

    def is_value(self, node: Expr) -> bool:
        """Whether any other expression of its type could stand in its place."""
        parent = self.parent[node]
        if isinstance(parent, tree.Evaluate | tree.Case) or (isinstance(parent, Declare) and parent.storage):
            return False
        if isinstance(parent, tree.Loop) and node is not parent.condition:
            return False
        is_owner = isinstance(parent, tree.Field) and not parent.arrow
        return (
            not is_owner
            and not self.is_written(node)
            and not (isinstance(parent, tree.Call) and parent.callee is node and type(node) is Name)
        )

    def is_test(self, node: Expr) -> bool:
        parent = self.parent[node]
        if isinstance(parent, tree.If | tree.Loop | tree.Conditional):
            return parent.condition is node
        return isinstance(parent, tree.Binary | tree.Unary) and parent.op in ("&&", "||", "!")

    def new_local(self, stem: str, ctype: Type) -> Declare:
        names = (stem + str(number) * (number > 1) for number in range(1, 1 << 16))
        free = (name for name in names if name not in self.uses and not self.scope.lookup(name))
        return Declare(next(name for index, name in enumerate(free) if index == self.names_taken), ctype)

    def replaced(self, root: tree.AnyNode, replace: Mapping[Node, Replacement]) -> tree.AnyNode:
        """A part of the tree with nodes inside it replaced."""
        result: tree.AnyNode = self._rebuilt(root, [replace])  # type: ignore[assignment]
        return result

    def apply(self, edits: Sequence[Edit]) -> Unit:
        """An edit inside a part that another one moves or wraps goes along with it."""
        unit = self._rebuilt(self.unit, [edit.replace for edit in edits])
        assert isinstance(unit, Unit)
        if declared := tuple(edit.declare for edit in edits if edit.declare):
            items = unit.function.body.items
            end = next((index for index, item in enumerate(items) if not isinstance(item, Declare)), len(items))
            body = Block(items[:end] + declared + items[end:])
            unit = Unit(unit.preamble, tree.altered(unit.function, body=body))
        return unit

    def _rebuilt(self, root: Node, changes: list[Mapping[Node, Replacement]]) -> Replacement:
        parent, touched = self.parent, set[Node]()
        for change in changes:
            for node in change:
                while node not in touched:
                    touched.add(node)
                    node = parent.get(node, node)

        def rebuild(node: Node, active: list[Mapping[Node, Replacement]]) -> Replacement:
            if node not in touched and node in parent:
                return node
            for change in active:
                if node in change:
                    new, others = change[node], [other for other in active if other is not change]
                    if isinstance(node, Stmt) and not isinstance(node, Block | Declare):
                        new = tuple(_located(item, node) for item in (new if isinstance(new, tuple) else (new,)))
                    if not others:
                        return new
                    return splice(new, others) if isinstance(new, tuple) else rebuild(new, others)
            if type(node) is Block:
                return Block(splice(node.items, active))
            return tree.map_children(node, lambda child: rebuild(child, active))  # type: ignore[arg-type,return-value]

        def splice(items: tuple[Stmt, ...], active: list[Mapping[Node, Replacement]]) -> tuple[Stmt, ...]:
            spliced: list[Stmt] = []
            for item in items:
                new = rebuild(item, active) if item in touched or item not in parent else item
                spliced += new if isinstance(new, tuple) else (new,)  # type: ignore[arg-type]
            return tuple(spliced)

        return rebuild(root, changes)


def _located(new: Node, old: Stmt) -> Stmt:
    assert isinstance(new, Stmt)
    return new if new.origin or not old.origin else tree.altered(new, origin=old.origin)
