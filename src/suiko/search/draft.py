"""A candidate, indexed so that rewrites can ask where a node stands, and edits can be applied together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count, islice
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.tree import Block, Declare, Expr, Name, Node, Stmt, Unit
from suiko.c.types import Type

# A statement may be replaced by any number of statements.
Replacement = Node | tuple[Stmt, ...]
Changes = Mapping[Node, Replacement]
# Places on the stack, from its top: where the target has something, and where the candidate has it.
Slots = frozenset[tuple[int, int]]


class Edit(NamedTuple):
    replace: Changes
    # A new local that it needs.
    declare: Declare | None = None


def names_in(node: Node) -> set[str]:
    return {inner.name for inner in tree.walk(node) if isinstance(inner, Name)}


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
        """False if a node stands in two places."""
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
        """Each node's place in the source, a parent before its children."""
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

    def is_first_mention(self, node: Expr) -> bool:
        return self.occurrences[text(node)][0] is node

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def holds(self, outer: Node, inner: Node) -> bool:
        return outer in self.ancestors(inner)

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

    def preceding(self, statement: Stmt) -> Stmt | None:
        items, index = self.place(statement)
        return items[index - 1] if index else None

    def rest(self, statement: Stmt) -> tuple[Stmt, ...]:
        """All that follows it in its block."""
        items, index = self.place(statement)
        return items[index + 1 :]

    def statements_between(self, block: Block, order: int, node: Node) -> list[Stmt]:
        """Those of the block that start after the order and before the node, and that another could be put before."""
        between = (item for item in block.items if order < self.order[item] < self.order[node])
        return [item for item in between if not isinstance(item, Declare | tree.Case | tree.Label)]

    def is_parameter(self, node: Declare) -> bool:
        return node in self.function.parameters

    def is_local(self, node: Declare) -> bool:
        return self.locals.get(node.name) is node and not self.is_parameter(node)

    def uses_of(self, name: str) -> Sequence[Name]:
        return self.uses.get(name, ())

    def uses_after(self, name: str, statement: Stmt) -> list[Name]:
        later = (use for use in self.uses_of(name) if self.order[use] > self.order[statement])
        return [use for use in later if self.statement(use) is not statement]

    def is_written(self, node: Expr) -> bool:
        """Or is in any other way needed as an object, and not for its value."""
        parent = self.parent[node]
        if isinstance(parent, tree.Unary):
            return parent.op in ("++", "--", "&", "sizeof")
        return isinstance(parent, tree.Postfix) or (isinstance(parent, tree.Assign) and parent.target is node)

    def writes(self, name: str) -> list[Name]:
        return [use for use in self.uses.get(name, ()) if self.is_written(use)]

    def ready(self, value: Expr, node: Node) -> int:
        """The order from which the value can be computed: where one of its locals was last declared or set."""
        names = names_in(value) & self.locals.keys()
        settings = [self.order[setting] for name in names for setting in (self.locals[name], *self.writes(name))]
        return max((order for order in settings if order < self.order[node]), default=0)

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
        after, until = self.end(first), self.span(first, last).stop
        writes = [
            use
            for name in names
            if name in self.locals
            for use in self.writes(name)
            if after < self.order[use] < until and not self._is_addressed(use)
        ]
        is_in_a_loop = until > self.order[last]
        if not writes or is_in_a_loop:
            return bool(writes)
        skipped = self._arms_not_taken(last)
        return any(skipped.isdisjoint(self.ancestors(use)) for use in writes)

    def _is_addressed(self, use: Name) -> bool:
        parent = self.parent[use]
        return isinstance(parent, tree.Unary) and parent.op == "&"

    def _arms_not_taken(self, node: Node) -> set[Node]:
        """On the way to the node."""
        around = set(self.ancestors(node))
        branches = (outer for outer in around if isinstance(outer, tree.If))
        arms = {arm for branch in branches for arm in (branch.then, branch.otherwise) if arm}
        return {arm for arm in arms if arm not in around}

    def is_value(self, node: Expr) -> bool:
        """Whether any other expression of its type could stand in its place."""
        parent = self.parent[node]
        if isinstance(parent, tree.Evaluate | tree.Case) or (isinstance(parent, Declare) and parent.storage):
            return False
        if isinstance(parent, tree.Loop) and node is not parent.condition:
            return False
        is_struct_of_a_member = isinstance(parent, tree.Field) and not parent.arrow
        is_callee = isinstance(parent, tree.Call) and parent.callee is node and type(node) is Name
        return not (is_struct_of_a_member or is_callee or self.is_written(node))

    def is_test(self, node: Expr) -> bool:
        parent = self.parent[node]
        if isinstance(parent, tree.If | tree.Loop | tree.Conditional):
            return parent.condition is node
        return isinstance(parent, tree.Binary | tree.Unary) and parent.op in ("&&", "||", "!")

    def new_local(self, stem: str, ctype: Type) -> Declare:
        """`temp`, or else `temp2`, and so on."""
        names = chain([stem], (f"{stem}{number}" for number in count(2)))
        free = (name for name in names if name not in self.uses and not self.scope.lookup(name))
        return Declare(next(islice(free, self.names_taken, None)), ctype)

    def replaced(self, root: tree.AnyNode, replace: Changes) -> tree.AnyNode:
        """A part of the tree with nodes inside it replaced."""
        result: tree.AnyNode = _Rebuilder(self.parent, [replace]).rebuilt(root)  # type: ignore[assignment]
        return result

    def apply(self, edits: Sequence[Edit]) -> Unit:
        """An edit inside a part that another one moves or wraps goes along with it."""
        unit = _Rebuilder(self.parent, [edit.replace for edit in edits]).rebuilt(self.unit)
        assert isinstance(unit, Unit)
        if declared := tuple(edit.declare for edit in edits if edit.declare):
            items = unit.function.body.items
            end = next((index for index, item in enumerate(items) if not isinstance(item, Declare)), len(items))
            body = Block(items[:end] + declared + items[end:])
            unit = Unit(unit.preamble, tree.altered(unit.function, body=body))
        return unit


class _Rebuilder:
    """Makes a tree with changes, and shares all that they leave alone."""

    def __init__(self, parent: Mapping[Node, Node], changes: list[Changes]) -> None:
        self._parent, self._changes = parent, changes
        # The nodes that are replaced, and all that hold one.
        self._touched: set[Node] = set()
        for change in changes:
            for node in change:
                while node not in self._touched:
                    self._touched.add(node)
                    node = parent.get(node, node)

    def rebuilt(self, root: Node) -> Replacement:
        return self._node(root, self._changes)

    def _node(self, node: Node, changes: list[Changes]) -> Replacement:
        # A node without a parent was made by an edit, and may hold old ones that another edit replaces.
        if node not in self._touched and node in self._parent:
            return node
        for change in changes:
            if node in change:
                return self._replacement(node, change, changes)
        if type(node) is Block:
            return Block(self._spliced(node.items, changes))
        return tree.map_children(node, lambda child: self._node(child, changes))  # type: ignore[arg-type,return-value]

    def _replacement(self, node: Node, change: Changes, changes: list[Changes]) -> Replacement:
        new = change[node]
        if isinstance(node, Stmt) and not isinstance(node, Block | Declare):
            new = tuple(_located(item, node) for item in (new if isinstance(new, tuple) else (new,)))
        # A replacement often holds the node itself, so only the other changes apply inside it.
        others = [other for other in changes if other is not change]
        if not others:
            return new
        return self._spliced(new, others) if isinstance(new, tuple) else self._node(new, others)

    def _spliced(self, items: tuple[Stmt, ...], changes: list[Changes]) -> tuple[Stmt, ...]:
        touched, parent = self._touched, self._parent
        spliced: list[Stmt] = []
        for item in items:
            new = self._node(item, changes) if item in touched or item not in parent else item
            spliced += new if isinstance(new, tuple) else (new,)  # type: ignore[arg-type]
        return tuple(spliced)


def _located(new: Node, old: Stmt) -> Stmt:
    """A new statement answers for the instructions of the one that it replaces."""
    assert isinstance(new, Stmt)
    return new if new.origin or not old.origin else tree.altered(new, origin=old.origin)
