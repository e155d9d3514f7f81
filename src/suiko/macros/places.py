"""Says where in a function an expression stands, in words that another function can share.

    Player *p;  p->speed += HERE;      Player.speed, and more loosely .speed
    PlaySound(HERE);                   PlaySound/0
    switch (gGame.mode) { case HERE:   gGame.mode, .mode
    I(p->speed)                        inside the macro: in Player.speed, in .speed

The project's C is read without its headers, so a place rests only on what the function itself spells out.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, Typer
from suiko.c.transforms.naming import is_generated
from suiko.c.tree import Expr, Node
from suiko.c.types import Array, Pointer, Struct, Type

# The operators whose two sides are the same kind of thing. Empty is plain assignment.
_ALIKE = frozenset({"", "+", "-", "&", "|", "^", *COMPARISONS})
# Such a name says nothing without its struct's.
_PLACEHOLDER = re.compile(r"_*(unk|field|pad|filler)", re.I)
# A letter or two is the name of too many variables.
_MIN_VARIABLE_LENGTH = 3
# The place of a local that is only ever true or false.
_YES_OR_NO = ".yes or no"
_TRUTH = {"0": False, "false": False, "1": True, "true": True}
# The most telling first.
Keys = tuple[str, ...]


def is_loose(key: str) -> bool:
    """Whether unrelated things may share it: it is a member of any struct, or a local of any function."""
    return key.removeprefix("in ").startswith(".")


def _type_name(ctype: Type) -> str:
    while isinstance(ctype, Pointer | Array) and not ctype.alias:
        ctype = ctype.to if isinstance(ctype, Pointer) else ctype.of
    return ctype.alias or (ctype.tag if isinstance(ctype, Struct) else "")


def _by_name(local: str) -> Keys:
    is_telling = len(local) >= _MIN_VARIABLE_LENGTH and not is_generated(local) and not _PLACEHOLDER.match(local)
    return (f".{local}",) if is_telling else ()


def _are_yes_and_no(values: list[Expr]) -> bool:
    return {_TRUTH.get(text(value).lower()) for value in values} == {False, True}


class Places:
    def __init__(self, function: tree.Function, typer: Typer | None = None) -> None:
        self._function, self._typer = function, typer
        self.parent: dict[Node, Node] = {}
        # The name of each one's type.
        self.locals: dict[str, str] = {}
        # Parents first.
        self.expressions: list[Expr] = []
        pending: list[Node] = [function]
        while pending:
            node = pending.pop()
            if isinstance(node, Expr):
                self.expressions.append(node)
            elif isinstance(node, tree.Declare):
                self.locals[node.name] = _type_name(node.type)
            for child in reversed(tree.children(node)):
                self.parent[child] = node
                pending.append(child)
        self._values: dict[str, list[Expr]] = {}
        for node in self.parent:
            if isinstance(node, tree.Declare) and node.initial:
                self._values.setdefault(node.name, []).append(node.initial)
            elif isinstance(node, tree.Assign) and isinstance(node.target, tree.Name):
                self._values.setdefault(node.target.name, []).append(node.value)

    @cached_property
    def _returns_yes_or_no(self) -> bool:
        return _are_yes_and_no([node.value for node in self.parent if isinstance(node, tree.Return) and node.value])

    def around(self, node: Expr) -> Keys:
        """What it is given to, compared with or added to."""
        parent = self.parent[node]
        match parent:
            case tree.Cast() | tree.Unary(op="-" | "~" | "+"):
                return self.around(parent)
            case tree.Conditional() if node is not parent.condition:
                return self.around(parent)
            case tree.Assign():
                return self._given_to(parent.target, parent.op) if node is parent.value else ()
            case tree.Binary() if uses := self.counter_uses(node):
                return tuple(dict.fromkeys(f"{key} limit" for use in uses for key in self.around(use)))
            case tree.Binary():
                keys = self.beside(parent.left if node is parent.right else parent.right, parent.op)
                return keys or (self.around(parent) if parent.op in ("+", "-", "|") else ())
            case tree.Call() if node is not parent.callee:
                return tuple(f"{key}/{parent.arguments.index(node)}" for key in self._named(parent.callee))
            case tree.Index() if node is parent.index:
                return self.beside(parent.base, "[]")
        return self._in_statement(parent)

    def inside(self, operands: Iterable[Expr]) -> Keys:
        """What a macro or an operator is applied to."""
        return tuple(f"in {key}" for operand in operands for key in self._named(operand))

    def _given_to(self, target: Expr, op: str) -> Keys:
        if isinstance(target, tree.Name) and target.name in self.locals and not op:
            return self._given_to_local(target.name)
        return self.beside(target, op)

    def _given_to_local(self, name: str) -> Keys:
        return (_YES_OR_NO,) if _are_yes_and_no(self._values.get(name, [])) else _by_name(name)

    def counter_uses(self, limit: Expr) -> list[Expr]:
        """If it is a loop's limit, the counter's uses as an index or an argument, which say what is counted."""
        test = self.parent[limit]
        if not isinstance(test, tree.Binary) or test.op not in ("<", "<=", "!=") or limit is not test.right:
            return []
        counter, loop = test.left, self.parent[test]
        if not isinstance(counter, tree.Name) or not isinstance(loop, tree.Loop):
            return []
        uses = [node for node in tree.walk(loop.body) if isinstance(node, tree.Name) and node.name == counter.name]
        return [use for use in uses if isinstance(self.parent[use], tree.Index | tree.Call)]

    def _in_statement(self, statement: Node) -> Keys:
        if isinstance(statement, tree.Declare):
            return self._given_to_local(statement.name)
        if isinstance(statement, tree.Return):
            key = f".return {_type_name(self._function.returns)}"
            return (f"{key}, {_YES_OR_NO}" if self._returns_yes_or_no else key,)
        if isinstance(statement, tree.Case) and isinstance(owner := self.parent[self.parent[statement]], tree.Switch):
            return self._named(owner.value)
        return ()

    def beside(self, other: Expr, op: str) -> Keys:
        keys = self._named(other)
        return keys if op in _ALIKE else tuple(f"{key} {op}" for key in keys)

    def _named(self, node: Expr) -> Keys:
        match node:
            case tree.Field():
                owners = [self._owner(node.base), _type_name(self._typer(node.base)) if self._typer else ""]
                exact = tuple(f"{owner}.{node.name}" for owner in dict.fromkeys(owners) if owner)
                return exact if _PLACEHOLDER.match(node.name) else (*exact, f".{node.name}")
            case tree.Name() if node.name in self.locals:
                return self._of_local(node.name)
            case tree.Name() if not node.name.isupper() or isinstance(self.parent.get(node), tree.Call):
                return (node.name,)
            case tree.Call():
                return tuple(f"{key}()" for key in self._named(node.callee))
            case tree.Index():
                return self._named(node.base)
            case tree.Cast() | tree.Postfix() | tree.Unary(op="-" | "*" | "++" | "--"):
                return self._named(node.operand)
            case tree.Binary(op="+" | "-" | "&" | "|"):
                return self._named(node.left)
        return ()

    def _of_local(self, name: str) -> Keys:
        """One that is set once, to a member or a result, stands for that."""
        match self._values.get(name):
            case [tree.Field() as member]:
                return self._named(member)
            case [tree.Call(callee=tree.Name(name=callee))] if callee not in self.locals:
                return (f"{callee}()",)
        return _by_name(name)

    def _owner(self, base: Expr) -> str:
        """Stands for the struct that a member is of: its type where that is spelled, or else what holds it."""
        match base:
            case tree.Name():
                return self.locals.get(base.name, base.name)
            case tree.Field():
                return base.name
            case tree.Cast():
                return _type_name(base.type)
            case tree.Index():
                return self._owner(base.base)
            case tree.Unary():
                return self._owner(base.operand)
        return ""
