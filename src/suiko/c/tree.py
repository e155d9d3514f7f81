"""The C tree. Nodes are never changed once made, so they are shared freely and cache their text.

They are not frozen dataclasses only because those are slow to construct.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeVar

from suiko.c.types import Type


@dataclass(slots=True, eq=False)
class Node:
    printed: str | None = field(default=None, init=False, repr=False)


@dataclass(slots=True, eq=False)
class Expr(Node):
    pass


@dataclass(slots=True, eq=False)
class Name(Expr):
    name: str


@dataclass(slots=True, eq=False)
class Constant(Expr):
    """A number, character or string as spelled; also any expression that is kept without being understood."""

    spelling: str


@dataclass(slots=True, eq=False)
class Unary(Expr):
    op: str
    operand: Expr


@dataclass(slots=True, eq=False)
class Postfix(Expr):
    op: str
    operand: Expr


@dataclass(slots=True, eq=False)
class Binary(Expr):
    op: str
    left: Expr
    right: Expr


@dataclass(slots=True, eq=False)
class Assign(Expr):
    """`op` is empty for plain assignment, `+` for `+=`."""

    op: str
    target: Expr
    value: Expr


@dataclass(slots=True, eq=False)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(slots=True, eq=False)
class Cast(Expr):
    type: Type
    operand: Expr


@dataclass(slots=True, eq=False)
class SizeOf(Expr):
    type: Type


@dataclass(slots=True, eq=False)
class Call(Expr):
    callee: Expr
    arguments: tuple[Expr, ...]


@dataclass(slots=True, eq=False)
class Index(Expr):
    base: Expr
    index: Expr


@dataclass(slots=True, eq=False)
class Field(Expr):
    base: Expr
    name: str
    arrow: bool


@dataclass(slots=True, eq=False)
class Stmt(Node):
    # Offsets of the instructions that the statement, less any nested statements, came from.
    origin: tuple[int, ...] = field(default=(), kw_only=True)
    shares_line: bool = field(default=False, kw_only=True)


@dataclass(slots=True, eq=False)
class Block(Stmt):
    items: tuple[Stmt, ...]


@dataclass(slots=True, eq=False)
class Evaluate(Stmt):
    value: Expr


@dataclass(slots=True, eq=False)
class Declare(Stmt):
    name: str
    type: Type
    initial: Expr | None = None
    storage: str = ""
    # Attributes or a register pin, as written.
    suffix: str = ""
    width: int | None = None
    # Attributes that stand before its name, as written.
    prefix: str = ""


@dataclass(slots=True, eq=False)
class If(Stmt):
    condition: Expr
    then: Block
    otherwise: Block | None = None


@dataclass(slots=True, eq=False)
class Loop(Stmt):
    form: Literal["while", "do", "for"]
    condition: Expr | None
    body: Block
    start: Expr | None = None
    step: Expr | None = None


@dataclass(slots=True, eq=False)
class Switch(Stmt):
    value: Expr
    body: Block


@dataclass(slots=True, eq=False)
class Case(Stmt):
    """Labels stand alone in their block. No value means `default`."""

    value: Expr | None


@dataclass(slots=True, eq=False)
class Label(Stmt):
    name: str


@dataclass(slots=True, eq=False)
class Jump(Stmt):
    keyword: Literal["break", "continue", "goto"]
    label: str = ""


@dataclass(slots=True, eq=False)
class Return(Stmt):
    value: Expr | None = None


@dataclass(slots=True, eq=False)
class Verbatim(Stmt):
    """Text that rewrites leave alone, with the file-level names that it declares."""

    text: str
    names: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class StructDefinition(Stmt):
    tag: str
    members: tuple[Declare, ...]


@dataclass(slots=True, eq=False)
class Function(Node):
    name: str
    returns: Type
    parameters: tuple[Declare, ...]
    body: Block
    variadic: bool = False
    storage: str = ""
    convention: str = ""
    # As in `f(a) short a; {`. Its callers pass a narrow parameter as an `int`, and it narrows that itself.
    is_old_style: bool = False


@dataclass(slots=True, eq=False)
class Unit(Node):
    """A candidate: the declarations that the context lacks, then the function."""

    preamble: Block
    function: Function


AnyNode = TypeVar("AnyNode", bound=Node)
# A field holds nodes if its annotation has one of these in it.
_NODE_WORDS = ("Expr", "Stmt", "Block", "Declare", "Function")


class _Layout(NamedTuple):
    """The fields that a kind of node's constructor takes, and those among them that hold nodes."""

    fields: tuple[str, ...]
    child_fields: tuple[str, ...]


class _Layouts(dict[type[Node], _Layout]):
    """Worked out when a kind is first met. Looking in a dictionary is quicker than calling a cached function."""

    def __missing__(self, kind: type[Node]) -> _Layout:
        taken = [item for item in fields(kind) if item.init]
        holders = [item for item in taken if any(word in str(item.type) for word in _NODE_WORDS)]
        self[kind] = _Layout(tuple(item.name for item in taken), tuple(item.name for item in holders))
        return self[kind]


_LAYOUTS = _Layouts()


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for name in _LAYOUTS[type(node)].child_fields:
        child = getattr(node, name)
        if type(child) is tuple:
            found += child
        elif child is not None:
            found.append(child)
    return found


def walk(node: Node) -> Iterator[Node]:
    """Parents first, in source order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)[::-1]


def altered(node: AnyNode, **changes: Any) -> AnyNode:
    for name in _LAYOUTS[type(node)].fields:
        if name not in changes:
            changes[name] = getattr(node, name)
    return type(node)(**changes)


def map_children(node: AnyNode, change: Callable[[Node], Node]) -> AnyNode:
    """The same node if no child changes."""
    changes: dict[str, Any] = {}
    for name in _LAYOUTS[type(node)].child_fields:
        old = getattr(node, name)
        if old is not None:
            new = tuple(map(change, old)) if type(old) is tuple else change(old)
            if new != old:
                changes[name] = new
    return altered(node, **changes) if changes else node


def transform(node: AnyNode, change: Callable[[Any], Any]) -> AnyNode:
    """Apply a change to every node, children first."""
    result: AnyNode = change(map_children(node, lambda child: transform(child, change)))
    return result


def _inner_statements(node: Stmt) -> tuple[Stmt, ...]:
    if type(node) is Block:
        return node.items
    if type(node) is If:
        return (node.then,) if node.otherwise is None else (node.then, node.otherwise)
    return (node.body,) if type(node) is Loop or type(node) is Switch else ()


def statements(node: Stmt) -> Iterator[Stmt]:
    """As `walk`, but it does not look inside expressions, which are most of a tree."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += _inner_statements(node)[::-1]


def transform_statements(node: AnyNode, change: Callable[[Stmt], Stmt]) -> AnyNode:
    """As `transform`, but only for the statements that hold others, and for blocks."""

    def changed(inner: Any) -> Any:
        return change(map_children(inner, changed)) if type(inner) in (Block, If, Loop, Switch) else inner

    result: AnyNode = changed(node)
    return result


def mentions(node: Node, name: str) -> int:
    """How many times it uses the name."""
    return sum(type(inner) is Name and inner.name == name for inner in walk(node))


def has_effects(node: Node) -> bool:
    return any(
        isinstance(inner, Assign | Call | Postfix) or (isinstance(inner, Unary) and inner.op in ("++", "--"))
        for inner in walk(node)
    )
