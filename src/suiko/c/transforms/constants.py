"""Puts the project's names for its constants in place of numbers. It does not change the code.

    Before               After
    a->state = 2;        a->state = STATE_JUMP;    The member is an enum, or other C gives it STATE_ constants
    PlaySound(7);        PlaySound(SOUND_COIN);    Other C passes SOUND_ constants there
    if (a->next == 0)    if (a->next == NULL)

A number stays unless exactly one name fits.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, literal_value, scope_of
from suiko.c.tokens import integer_value
from suiko.c.transforms.naming import is_generated
from suiko.c.tree import Expr, Node, Unit
from suiko.c.types import Int, Pointer, Type

# A member and a constant that meet, and a call's arguments, in the project's C.
_MEMBER_USE = re.compile(r"(\w+)\s*(?:==|!=|\|?=|&)\s*([A-Z][A-Z0-9]*_[A-Z0-9_]+)\s*[;)&|]")
_CALL_USE = re.compile(r"(\w+)\(([^()]*[A-Z]_[A-Z0-9][^()]*)\)")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]+")
# A letter or two is the name of too many things.
_MIN_KEY_LENGTH = 3
# The keyword of an enum's declaration comes within this many characters, after `typedef` at most.
_KEYWORD_REACH = 20

# For each key, the constants that the project's C uses with it. A key is a member, a variable or `function/position`.
Usage = Mapping[str, list[str]]


def constant_uses(source: str) -> Iterator[tuple[str, str]]:
    """Each named constant, after the key that it is used with."""
    for member, constant in _MEMBER_USE.findall(source):
        if not member.lower().startswith("unk"):
            yield member, constant
    for function, arguments in _CALL_USE.findall(source):
        for position, argument in enumerate(arguments.split(",")):
            if _CONSTANT.fullmatch(argument.strip()):
                yield f"{function}/{position}", argument.strip()


class _Use(NamedTuple):
    """A value, with the type and the key of what it is given to or compared with."""

    value: Expr
    type: Type
    key: str


def _key(node: Expr) -> str:
    if isinstance(node, tree.Field) or (isinstance(node, tree.Name) and not is_generated(node.name)):
        return node.name if len(node.name) >= _MIN_KEY_LENGTH else ""
    return ""


def _uses(function: tree.Function, typer: Typer) -> Iterator[_Use]:
    for node in tree.walk(function):
        match node:
            case tree.Assign(op="" | "|"):
                yield _Use(node.value, typer(node.target), _key(node.target))
            case tree.Binary(op="==" | "!=" | "&"):
                yield _Use(node.right, typer(node.left), _key(node.left))
            case tree.Declare(initial=Expr() as value):
                yield _Use(value, node.type, "")
            case tree.Return(value=Expr() as value):
                yield _Use(value, function.returns, "")
            case tree.Switch():
                for item in node.body.items:
                    if isinstance(item, tree.Case) and item.value:
                        yield _Use(item.value, typer(node.value), _key(node.value))
            case tree.Call() if signature := typer.signature(node):
                for position, (argument, ctype) in enumerate(
                    zip(node.arguments, signature.parameters or (), strict=False)
                ):
                    yield _Use(argument, ctype, f"{_key(node.callee)}/{position}")


class Constants:
    def __init__(self, context: Context, macros: Mapping[str, str], usage: Usage) -> None:
        self._context, self._macros, self._usage = context, macros, usage

    def named_in(self, unit: Unit, outer: Scope) -> Unit:
        names: dict[Node, Node] = {}
        for use in _uses(unit.function, Typer(scope_of(unit, outer))):
            if name := self._name_for(use):
                names[use.value] = tree.Name(name)

        def named(node: Node) -> Node:
            return names.get(node) or tree.map_children(node, named)

        return tree.map_children(unit, named)

    def _name_for(self, use: _Use) -> str | None:
        if isinstance(use.type, Pointer):
            literal = use.value.operand if isinstance(use.value, tree.Cast) else use.value
            return "NULL" if literal_value(literal) == 0 and "NULL" in self._macros else None
        number = literal_value(use.value)
        if number is None:
            return None
        for family in self._families(use):
            fitting = {name for name in family if self._value(name) == number}
            if len(fitting) == 1:
                return fitting.pop()
        return None

    def _families(self, use: _Use) -> Iterator[list[str]]:
        """Sets of constants that the value may be one of, the surest first."""
        if isinstance(use.type, Int) and use.type.basic == "enum":
            yield self._enumerators(use.type.alias.rpartition(" ")[2])

        seen = [name for name in self._usage.get(use.key, ()) if self._value(name) is not None]
        prefixes = {name.partition("_")[0] + "_" for name in seen}
        # Constants of several kinds meet a name such as `type`, and then none can be trusted.
        if len(prefixes) != 1:
            return
        yield seen

        # One enumerator vouches for its whole enum, but it takes two macros to make a prefix a family.
        if len(seen) > 1 or seen[0] not in self._macros:
            prefix = prefixes.pop()
            relatives = [name for name in self._macros if name.startswith(prefix)]
            for name in seen:
                relatives += self._enumerators(name)
            yield relatives

    def _value(self, name: str) -> int | None:
        if name in self._macros:
            return integer_value(self._macros[name].partition(name)[2])
        entity = self._context.lookup(name)
        return entity.value if entity and entity.kind == "constant" else None

    def _enumerators(self, name: str) -> list[str]:
        """Of the enum that declares the name."""
        enums = [span for span in self._context.declarations(name) if "enum" in span.text[:_KEYWORD_REACH]]
        return [other for span in enums for other in span.names]
