"""Finds what C leaves undefined, and yet may match: a read of a local that nothing has set, or past an object's end.

Both come of a stack object that was declared smaller than it is:

    int x, z;                   int v[3];
    GetPos(&x);         for     GetPos(v);
    return x + z;               return v[0] + v[2];

Only what is certain is found. A local that some path sets may well be set on every path that can be taken.
"""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import tree
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, literal_value, scope_of
from suiko.c.tokens import IDENTIFIER
from suiko.c.tree import Declare, Name, Node
from suiko.c.types import Array


class Undefined(NamedTuple):
    node: Node
    # The local that it is about, and what is done to it.
    name: str
    what: str


UNSET, PAST_THE_END = "is read uninitialised", "is indexed past its end"


def _is_address(node: Node) -> bool:
    return isinstance(node, tree.Unary) and node.op == "&"


class _Body:
    """A function's nodes in the order of the source, each with its parent."""

    def __init__(self, function: tree.Function, typer: Typer) -> None:
        self.typer = typer
        self.nodes = list(tree.walk(function.body))
        self.parent: dict[Node, Node] = {}
        self.uses: dict[str, list[Name]] = {}
        # Words in text that has no nodes, such as `{&x, 1}` or inline assembly, where anything may be done to them.
        self.hidden: set[str] = set()
        for node in self.nodes:
            self.parent.update(dict.fromkeys(tree.children(node), node))
            if isinstance(node, Name):
                self.uses.setdefault(node.name, []).append(node)
            elif isinstance(node, tree.Constant):
                self.hidden.update(IDENTIFIER.findall(node.spelling))
            elif isinstance(node, tree.Verbatim):
                self.hidden.update(IDENTIFIER.findall(node.text))
        self.has_goto = any(isinstance(node, tree.Label) for node in self.nodes)

    def locals(self) -> Iterator[Declare]:
        """Not those that share their name with another, since uses are known by name alone."""
        declared = [node for node in self.nodes if isinstance(node, Declare)]
        names = [node.name for node in declared]
        for node in declared:
            is_automatic = node.storage in ("", "auto", "register")
            if is_automatic and names.count(node.name) == 1 and node.name not in self.hidden:
                yield node

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def whole_access(self, use: Name) -> tree.Expr:
        """`a.b[1]` or `(&a)->b`, for its `a`."""
        node: tree.Expr = use
        while True:
            parent = self.parent[node]
            if _is_address(parent) and isinstance(outer := self.parent[parent], tree.Field):
                node = outer
                continue
            is_member = isinstance(parent, tree.Field) and not parent.arrow
            is_element = isinstance(parent, tree.Index) and parent.base is node and isinstance(self.typer(node), Array)
            if not (is_member or is_element) or not isinstance(parent, tree.Expr):
                return node
            node = parent

    def role(self, use: Name) -> str:
        """`set`, `lent` (its address is taken), `measured` (by `sizeof`) or `read`."""
        if any(isinstance(outer, tree.Unary) and outer.op == "sizeof" for outer in self.ancestors(use)):
            return "measured"
        access = self.whole_access(use)
        parent = self.parent[access]
        if isinstance(self.typer(access), Array) or _is_address(parent):
            return "lent"
        if isinstance(parent, tree.Assign) and parent.target is access:
            # `a.b |= 1` is how one member of a word gets its value, so only a whole variable's update is a read.
            is_update = bool(parent.op) or tree.mentions(parent.value, use.name) > 0
            return "read" if is_update and access is use else "set"
        return "read"

    def may_repeat(self, node: Node) -> bool:
        loops = [outer for outer in self.ancestors(node) if isinstance(outer, tree.Loop)]
        # `do { } while (0)` is no loop.
        return self.has_goto or any(literal_value(loop.condition) != 0 for loop in loops)


def _unset_read(body: _Body, local: Declare) -> Name | None:
    if local.initial or local.suffix:
        return None
    uses = body.uses.get(local.name, [])
    roles = [body.role(use) for use in uses]
    if "read" not in roles or "lent" in roles:
        return None
    first = roles.index("read")
    if "set" not in roles:
        return uses[first]
    # In `a.b = a.c` the write stands first, and happens last.
    around = set(body.ancestors(uses[first]))
    earlier_writes = [use for use, role in zip(uses[:first], roles, strict=False) if role == "set"]
    is_before_any_write = all(body.parent[body.whole_access(use)] in around for use in earlier_writes)
    return uses[first] if is_before_any_write and not body.may_repeat(uses[first]) else None


def _element(body: _Body, array: Node) -> tuple[Node, tree.Expr] | None:
    """`array[i]` or `*(array + i)`, and its `i`."""
    parent = body.parent[array]
    if isinstance(parent, tree.Index) and parent.base is array:
        return parent, parent.index
    if isinstance(parent, tree.Binary) and parent.op == "+":
        outer = body.parent[parent]
        if isinstance(outer, tree.Unary) and outer.op == "*":
            return outer, parent.right if parent.left is array else parent.left
    return None


def _element_past_the_end(body: _Body, local: Declare) -> Node | None:
    for use in body.uses.get(local.name, ()):
        if _is_address(body.parent[use]):
            element, count = _element(body, body.parent[use]), 1
        elif isinstance(local.type, Array) and local.type.count is not None:
            element, count = _element(body, use), local.type.count
        else:
            continue
        if element is None:
            continue
        access, index = element[0], body.typer.constant(element[1])
        # The address just past the end is allowed.
        limit = count + 1 if _is_address(body.parent[access]) else count
        if index is not None and not 0 <= index < limit:
            return access
        if index is None and count == 1:
            return access  # Nobody computes an index that can only be 0.
    return None


def undefined(function: tree.Function, typer: Typer) -> Iterator[Undefined]:
    """The first place of each kind, for each local."""
    body = _Body(function, typer)
    for local in body.locals():
        if read := _unset_read(body, local):
            yield Undefined(read, local.name, UNSET)
        if element := _element_past_the_end(body, local):
            yield Undefined(element, local.name, PAST_THE_END)


def undefined_in(unit: tree.Unit, outer: Scope) -> list[Undefined]:
    return list(undefined(unit.function, Typer(scope_of(unit, outer))))
