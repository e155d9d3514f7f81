"""Says where in a function an expression stands, in words that another function can share.

    Player *p;  p->speed += HERE;      Player.speed, and more loosely .speed
    PlaySound(HERE);                   PlaySound/0
    switch (gGame.mode) { case HERE:   gGame.mode, .mode
    SetReg(REG_BLEND, HERE);           SetReg with REG_BLEND/1, and more broadly SetReg/1
    I(p->speed)                        inside the macro: in Player.speed, in .speed

The project's C is read without its headers, so a place rests only on what the function itself spells out.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, Typer, literal_value
from suiko.c.transforms.naming import is_generated, is_placeholder
from suiko.c.tree import Expr, Node
from suiko.c.types import Array, Pointer, Struct, Type

# The operators whose two sides are the same kind of thing. Empty is plain assignment.
_ALIKE = frozenset({"", "+", "-", "&", "|", "^", *COMPARISONS})
# A letter or two is the name of too many variables.
_MIN_VARIABLE_LENGTH = 3
# The place of a local that is only ever true or false.
_YES_OR_NO = ".yes or no"
_TRUTH = {"0": False, "false": False, "1": True, "true": True}
# `MAX_HP`, and `mEnv_WEATHER_CLEAR` too, but not `D_800F10A0`.
_CONSTANTS_NAME = re.compile(r"(?!D_)(?:\w+_)?[A-Z]{2}[A-Z0-9_]*|[A-Z][A-Z0-9]*_[A-Z0-9_]+")
_WITH = " with "
# The most telling first.
Keys = tuple[str, ...]


def is_loose(key: str) -> bool:
    """Whether unrelated things may share it: it is a member of any struct, or a local of any function."""
    return key.removeprefix("in ").startswith(".")


def by_breadth(keys: Keys) -> list[Keys]:
    """In groups, from the one that the most things share to the one that the fewest do."""
    groups: list[list[str]] = [[], [], []]
    for key in keys:
        groups[0 if is_loose(key) else 2 if _WITH in key else 1].append(key)
    return [tuple(group) for group in groups if group]


def is_constants_name(word: str) -> bool:
    return _CONSTANTS_NAME.fullmatch(word) is not None


def type_name(ctype: Type) -> str:
    while isinstance(ctype, Pointer | Array) and not ctype.alias:
        ctype = ctype.to if isinstance(ctype, Pointer) else ctype.of
    return ctype.alias or (ctype.tag if isinstance(ctype, Struct) else "")


def _by_name(local: str) -> Keys:
    is_telling = len(local) >= _MIN_VARIABLE_LENGTH and not is_generated(local) and not is_placeholder(local)
    return (f".{local}",) if is_telling else ()


def _is_offset(node: Expr) -> bool:
    """In `(u8)(a - 2) > 1`, the 1 is the width of a range, and none of `a`'s values."""
    if isinstance(node, tree.Cast):
        return _is_offset(node.operand)
    return isinstance(node, tree.Binary) and node.op == "-" and isinstance(node.right, tree.Constant)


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
                self.locals[node.name] = type_name(node.type)
            for child in reversed(tree.children(node)):
                self.parent[child] = node
                pending.append(child)
        # The names that numbers have been given so far. One argument may say what kind of thing the next is.
        self.spelled: dict[Expr, str] = {}
        # All that each variable is set to.
        self.values: dict[str, list[Expr]] = {}
        for node in self.parent:
            if isinstance(node, tree.Declare) and node.initial:
                self.values.setdefault(node.name, []).append(node.initial)
            elif isinstance(node, tree.Assign) and isinstance(node.target, tree.Name):
                self.values.setdefault(node.target.name, []).append(node.value)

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
                position = parent.arguments.index(node)
                return tuple(f"{key}/{position}" for key in self._called(parent, position))
            case tree.Index() if node is parent.index:
                return self.beside(parent.base, "[]")
        return self._in_statement(parent)

    def is_test(self, node: Expr) -> bool:
        """Whether all that matters of it is if it is zero."""
        parent = self.parent[node]
        if isinstance(parent, tree.If | tree.Loop | tree.Conditional):
            return parent.condition is node
        return isinstance(parent, tree.Binary | tree.Unary) and parent.op in ("&&", "||", "!")

    def inside(self, operands: Iterable[Expr]) -> Keys:
        """What a macro or an operator is applied to."""
        return tuple(f"in {key}" for operand in operands for key in self.named(operand))

    def types_of(self, operands: Iterable[Expr | None]) -> list[str]:
        """The names of their types, for those that are locals."""
        types = (self.locals.get(operand.name) for operand in operands if isinstance(operand, tree.Name))
        return list(filter(None, types))

    def _given_to(self, target: Expr, op: str) -> Keys:
        if isinstance(target, tree.Name) and target.name in self.locals and not op:
            return self._given_to_local(target.name)
        return self.beside(target, op)

    def _given_to_local(self, name: str) -> Keys:
        """It is whatever the local is then passed as, or stored in."""
        if _are_yes_and_no(self.values.get(name, [])):
            return (_YES_OR_NO,)
        keys = list(_by_name(name))
        for use in self._reads.get(name, ()):
            parent = self.parent[use]
            is_stored = isinstance(parent, tree.Assign) and isinstance(parent.target, tree.Field)
            keys += self.around(use) if is_stored or isinstance(parent, tree.Call) else ()
        return tuple(dict.fromkeys(keys))

    @cached_property
    def _reads(self) -> dict[str, list[tree.Name]]:
        found: dict[str, list[tree.Name]] = {}
        for node in self.expressions:
            if isinstance(node, tree.Name) and node.name in self.locals:
                found.setdefault(node.name, []).append(node)
        return found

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
            key = f".return {type_name(self._function.returns)}"
            return (f"{key}, {_YES_OR_NO}" if self._returns_yes_or_no else key,)
        if isinstance(statement, tree.Case) and isinstance(owner := self.parent[self.parent[statement]], tree.Switch):
            return self.named(owner.value)
        return ()

    def beside(self, other: Expr, op: str) -> Keys:
        is_pointer = self._typer is not None and isinstance(self._typer(other), Pointer | Array)
        if (op in COMPARISONS and _is_offset(other)) or (op in ("+", "-") and is_pointer):
            return ()
        keys = self.named(other)
        return keys if op in _ALIKE else tuple(f"{key} {op}" for key in keys)

    def named(self, node: Expr) -> Keys:
        """What a value is."""
        match node:
            case tree.Field():
                owners = [self._owner(node.base), type_name(self._typer(node.base)) if self._typer else ""]
                exact = tuple(f"{owner}.{node.name}" for owner in dict.fromkeys(owners) if owner)
                return exact if is_placeholder(node.name) else (*exact, f".{node.name}")
            case tree.Name() if node.name in self.locals:
                return self._of_local(node.name)
            case tree.Name() if not node.name.isupper() or isinstance(self.parent.get(node), tree.Call | tree.Assign):
                return (node.name,)
            case tree.Call():
                return tuple(f"{key}()" for key in self._called(node, len(node.arguments)))
            case tree.Index():
                keys, index = self.named(node.base), literal_value(node.index)
                return (
                    (f"{keys[0]}{_WITH}{index}", *keys)
                    if keys and index is not None and not is_loose(keys[0])
                    else keys
                )
            case tree.Cast() | tree.Postfix() | tree.Unary(op="-" | "*" | "++" | "--"):
                return self.named(node.operand)
            case tree.Binary(op="+" | "-" | "&" | "|"):
                return self.named(node.left)
        return ()

    def _called(self, call: tree.Call, count: int) -> Keys:
        """The callee; and before that, the callee with the last named constant among its first `count` arguments."""
        keys = self.named(call.callee)
        for argument in reversed(call.arguments[:count]):
            word = argument.name if isinstance(argument, tree.Name) else self.spelled.get(argument, "")
            if keys and is_constants_name(word):
                return (f"{keys[0]}{_WITH}{word}", *keys)
        return keys

    def _of_local(self, name: str) -> Keys:
        """One that is set once, to a member or a result, stands for that."""
        match self.values.get(name):
            case [tree.Field() as member]:
                return self.named(member)
            case [tree.Call(callee=tree.Name(name=callee)) as call] if callee not in self.locals:
                return self.named(call)
        return _by_name(name)

    def _owner(self, base: Expr) -> str:
        """Stands for the struct that a member is of: its type where that is spelled, or else what holds it."""
        match base:
            case tree.Name():
                return self.locals.get(base.name, base.name)
            case tree.Field():
                return base.name
            case tree.Cast():
                return type_name(base.type)
            case tree.Index():
                return self._owner(base.base)
            case tree.Unary():
                return self._owner(base.operand)
        return ""
