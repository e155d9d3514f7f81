"""Sees through a match's temporaries, since a macro's expansion may be spread over several statements.

    wide = -2; narrow = wide; p->x = narrow;      is found as      p->x = -2

Once a macro has taken their place they are dropped. This goes by the order of the text, and the compiler then rules.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Expr, Name, Node, Unit
from suiko.c.types import Signature

_STRUCT = re.compile(r"\bstruct (\w+)")


class _Setting(NamedTuple):
    # The target of the assignment, or the declaration. Edits to the value leave a target as it is.
    key: Node | str
    statement: tree.Stmt
    value: Expr


def _as_setting(statement: Node) -> tuple[str, _Setting] | None:
    match statement:
        case tree.Evaluate(value=tree.Assign(op="", target=Name() as target, value=value)):
            return target.name, _Setting(target, statement, value)
        case tree.Declare(initial=Expr() as value, storage=""):
            return statement.name, _Setting(statement.name, statement, value)
    return None


def _is_changed(name: Name, parent: Node) -> bool:
    if isinstance(parent, tree.Unary):
        return parent.op in ("++", "--", "&")
    return isinstance(parent, tree.Postfix) or (isinstance(parent, tree.Assign) and parent.target is name)


def _names_in(node: Node) -> Iterator[tuple[Name, bool]]:
    """Each with whether it may be changed there."""
    for parent in tree.walk(node):
        yield from ((child, _is_changed(child, parent)) for child in tree.children(parent) if isinstance(child, Name))


def _is_fixed(value: Expr) -> bool:
    """A number or a variable's address, which is as good wherever it is written."""
    while isinstance(value, tree.Cast):
        value = value.operand
    is_address = isinstance(value, tree.Unary) and value.op == "&" and isinstance(value.operand, Name)
    return is_address or isinstance(value, tree.Constant)


class Temporaries:
    def __init__(self, function: tree.Function) -> None:
        self._locals = {node.name for node in tree.statements(function.body) if isinstance(node, tree.Declare)}
        self._settings: dict[Name, _Setting] = {}
        self._follow(function.body, {})
        readers = Counter(setting.key for setting in self._settings.values())
        # For each read of a temporary, what it holds; and the statements that only set one.
        self.values = {
            name: setting.value
            for name, setting in self._settings.items()
            if readers[setting.key] == 1 or _is_fixed(setting.value)
        }
        self.statements = {setting.statement for setting in self._settings.values()}

    def _follow(self, block: tree.Block, outer: dict[str, _Setting]) -> None:
        known = dict(outer)
        for item in block.items:
            inner = [child for child in tree.children(item) if isinstance(child, tree.Block)]
            changed = {name.name for name, is_changed in _names_in(item) if is_changed}
            if isinstance(item, tree.Label | tree.Case | tree.Loop):
                known = {name: setting for name, setting in known.items() if name not in changed}
            for name, is_changed in _names_in(tree.map_children(item, _emptied)):
                if not is_changed and name.name in known and not isinstance(item, tree.Block):
                    self._settings[name] = known[name.name]
            for part in [item] if isinstance(item, tree.Block) else inner:
                self._follow(part, known)
            known = {name: setting for name, setting in known.items() if name not in changed}
            if (found := _as_setting(item)) and found[0] in self._locals:
                known[found[0]] = found[1]

    def dropped_from(self, before: Unit, unit: Unit) -> Unit:
        """`unit` is an edit of `before`. It loses the temporaries, locals and structs that the edit has left unused."""
        used_before = _used_names(before)
        while True:
            reads = (node for node in tree.walk(unit.function) if isinstance(node, Name) and node in self._settings)
            unread = {setting.key for setting in self._settings.values()} - {self._settings[read].key for read in reads}
            smaller = tree.transform(unit, _Dropper(unread, used_before - _used_names(unit)))
            if smaller is unit:
                return unit
            unit = smaller


def _emptied(node: Node) -> Node:
    return tree.Block(()) if isinstance(node, tree.Block) else node


def _used_names(unit: Unit) -> set[str]:
    """The function's variables, and the structs that anything but their own definitions names."""
    used = {node.name for node in tree.walk(unit.function) if isinstance(node, Name)}
    for part in (*unit.preamble.items, unit.function):
        own = part.tag if isinstance(part, tree.StructDefinition) else ""
        used.update(f"struct {tag}" for tag in _STRUCT.findall(text(part)) if tag != own)
    return used


class _Dropper:
    def __init__(self, unread: set[Node | str], unused: set[str]) -> None:
        self._unread, self._unused = unread, unused
        # Blocks that were there only for their declarations.
        self._opened: set[Node] = set()

    def _is_idle(self, item: tree.Stmt) -> bool:
        if isinstance(item, tree.StructDefinition):
            return f"struct {item.tag}" in self._unused
        if isinstance(item, tree.Declare):
            # What a macro names still needs its `extern`.
            return item.name in self._unused and not item.storage and not isinstance(item.type, Signature)
        found = _as_setting(item)
        return found is not None and found[1].key in self._unread

    def __call__(self, node: Node) -> Node:
        if not isinstance(node, tree.Block):
            return node
        items: list[tree.Stmt] = []
        for item in node.items:
            if isinstance(item, tree.Block) and item in self._opened:
                items += item.items
            elif not self._is_idle(item):
                items.append(item)
        if tuple(items) == node.items:
            return node
        block = tree.Block(tuple(items))
        if not any(isinstance(item, tree.Declare) for item in items):
            self._opened.add(block)
        return block
