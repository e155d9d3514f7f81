"""Gives C the project's own words: its constants, its typedefs, and names for locals. None of it changes the code."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, literal_value, scope_of
from suiko.c.tokens import IDENTIFIER, KEYWORDS, integer_value
from suiko.c.tree import Expr, Node, Unit
from suiko.c.types import Float, Int, Pointer, Signature, Struct, Type, decayed

_GENERATED = re.compile(r"(temp|var|ptr|arg|sp|phi|new_var)(_\w+|[0-9A-F]*)")
_MEANINGLESS = re.compile(r"(?i)(unk|pad|filler|field_|sub_|func_|fn_|d_|param\d|[ag]\d|gunknown|\w+_[0-9a-f]{6})|.$")
_PLAIN_SPELLING = re.compile(r"(?:(?:un)?signed|short|int|float|double| )*")
# A member and a constant that meet, and a call's arguments, in the project's C.
_MEMBER_USE = re.compile(r"(\w+)\s*(?:==|!=|\|?=|&)\s*([A-Z][A-Z0-9]*_[A-Z0-9_]+)\s*[;)&|]")
_CALL_USE = re.compile(r"(\w+)\(([^()]*[A-Z]_[A-Z0-9][^()]*)\)")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]+")
Usage = Mapping[str, list[str]]


def constant_uses(source: str) -> Iterator[tuple[str, str]]:
    """Each named constant, after the member or the `function/position` that it is used with."""
    yield from (pair for pair in _MEMBER_USE.findall(source) if not pair[0].lower().startswith("unk"))
    for function, arguments in _CALL_USE.findall(source):
        for position, argument in enumerate(arguments.split(",")):
            if _CONSTANT.fullmatch(argument.strip()):
                yield f"{function}/{position}", argument.strip()


def _signature(typer: Typer, call: tree.Call) -> Signature | None:
    pointer = decayed(typer(call.callee))
    return pointer.to if isinstance(pointer, Pointer) and isinstance(pointer.to, Signature) else None


def _meetings(function: tree.Function, typer: Typer) -> Iterator[tuple[Expr, Type, str]]:
    """Each value, with the type and the key of what it is given to or compared with."""

    def key(node: Expr) -> str:
        is_named = isinstance(node, tree.Field) or (isinstance(node, tree.Name) and not _GENERATED.fullmatch(node.name))
        # A letter or two is the name of too many things.
        return name if is_named and len(name := getattr(node, "name", "")) > 2 else ""

    for node in tree.walk(function):
        match node:
            case tree.Assign(op="" | "|"):
                yield node.value, typer(node.target), key(node.target)
            case tree.Binary(op="==" | "!=" | "&"):
                yield node.right, typer(node.left), key(node.left)
            case tree.Declare(initial=Expr() as value):
                yield value, node.type, ""
            case tree.Return(value=Expr() as value):
                yield value, function.returns, ""
            case tree.Switch():
                cases = (item.value for item in node.body.items if isinstance(item, tree.Case) and item.value)
                yield from ((value, typer(node.value), key(node.value)) for value in cases)
            case tree.Call() if signature := _signature(typer, node):
                for position, pair in enumerate(zip(node.arguments, signature.parameters or (), strict=False)):
                    yield *pair, f"{key(node.callee)}/{position}"


class Namer:
    def __init__(self, context: Context, macros: Mapping[str, str], usage: Usage) -> None:
        self._context, self._macros, self._usage = context, macros, usage

    def _value(self, name: str) -> int | None:
        if name in self._macros:
            return integer_value(self._macros[name].partition(name)[2])
        entity = self._context.lookup(name)
        return entity.value if entity and entity.kind == "constant" else None

    def _enumerators(self, name: str) -> list[str]:
        """Of the enum that declares the name."""
        return [other for span in self._context.declarations(name) if "enum" in span.text[:20] for other in span.names]

    def _constant(self, value: int, ctype: Type, key: str) -> str | None:
        if isinstance(ctype, Pointer):
            return "NULL" if value == 0 and "NULL" in self._macros else None
        seen = [name for name in self._usage.get(key, ()) if self._value(name) is not None]
        typed = (
            self._enumerators(ctype.alias.rpartition(" ")[2])
            if isinstance(ctype, Int) and ctype.basic == "enum"
            else []
        )
        prefixes = {name.partition("_")[0] + "_" for name in seen}
        # Constants of several kinds meet a name such as `type`, and then none can be trusted.
        seen, prefix = (seen, prefixes.pop()) if len(prefixes) == 1 else ([], "")
        kin = [
            *(other for name in seen for other in self._enumerators(name)),
            *(m for m in self._macros if prefix and m.startswith(prefix)),
        ]
        for names in (typed, seen, kin if len(seen) > 1 or not self._macros.keys() & set(seen) else []):
            if len(found := {name for name in names if self._value(name) == value}) == 1:
                return found.pop()
        return None

    def with_constants(self, unit: Unit, outer: Scope) -> Unit:
        names: dict[Node, Node] = {}
        for node, ctype, key in _meetings(unit.function, Typer(scope_of(unit, outer))):
            is_null = isinstance(node, tree.Cast) and isinstance(ctype, Pointer)
            value = literal_value(node.operand if isinstance(node, tree.Cast) and is_null else node)
            if value is not None and (name := self._constant(value, ctype, key)):
                names[node] = tree.Name(name)

        def named(node: Node) -> Node:
            return names.get(node) or tree.map_children(node, named)

        return tree.map_children(unit, named)

    def _spelled(self, ctype: Type) -> Type:
        if isinstance(ctype, Pointer):
            return replace(ctype, to=self._spelled(ctype.to)) if not ctype.alias else ctype
        if (
            isinstance(ctype, Int | Float)
            and _PLAIN_SPELLING.fullmatch(ctype.alias.replace("signed char", ""))
            and ctype.alias
        ):
            return replace(ctype, alias=self._context.spelled(ctype).alias or ctype.alias)
        entity = (
            self._context.lookup(ctype.tag)
            if isinstance(ctype, Struct) and (not ctype.alias or " " in ctype.alias)
            else None
        )
        return (
            replace(ctype, alias=ctype.tag)
            if isinstance(ctype, Struct) and entity and entity[:2] == ("typedef", ctype)
            else ctype
        )

    def with_typedefs(self, unit: Unit) -> Unit:
        def spelled(node: Node) -> Node:
            if isinstance(node, tree.Declare | tree.Cast):
                return tree.altered(node, type=self._spelled(node.type))
            return tree.altered(node, returns=self._spelled(node.returns)) if isinstance(node, tree.Function) else node

        return tree.transform(unit, spelled)

    def with_local_names(self, unit: Unit, outer: Scope, taken: str) -> Unit:
        """`taken` is text whose words a new name must not be among."""
        function, used = unit.function, set(IDENTIFIER.findall(re.sub(r"(\.|->)\w+", "", taken)))
        own = {
            node.name
            for node in tree.walk(function)
            if isinstance(node, tree.Declare) and _GENERATED.fullmatch(node.name)
        }
        names: dict[str, str] = {}
        for old, hint in _hints(function, Typer(scope_of(unit, outer))):
            new = _as_local(hint)
            is_free = (
                new not in used and new not in KEYWORDS and new not in self._macros and not self._context.declares(new)
            )
            if old in own and old not in names and new and is_free:
                names[old] = new
                used.add(new)

        def renamed(node: Node) -> Node:
            is_named = isinstance(node, tree.Name | tree.Declare) and node.name in names
            return tree.altered(node, name=names[getattr(node, "name")]) if is_named else node  # noqa: B009

        return Unit(unit.preamble, tree.transform(function, renamed))


def _as_local(hint: str) -> str:
    if hint not in ("x", "y", "z") and (not hint or _MEANINGLESS.match(hint) or _GENERATED.fullmatch(hint)):
        return ""
    name = re.sub(r"^(?:[gs](?=[A-Z])|.*?[Gg]et_?(?=[A-Za-z]{2}))", "", hint)
    return name[0].lower() + name[1:] if name[:2] != name[:2].upper() or len(name) == 1 else ""


def _subject(node: Expr) -> str:
    """What a value is, if it is one thing give or take a little."""
    match node:
        case tree.Field() | tree.Name():
            return node.name
        case tree.Cast() | tree.Unary(op="&"):
            return _subject(node.operand)
        case tree.Call(callee=tree.Name(name=name)) if re.search("[Gg]et", name):
            return name
        case tree.Binary(op="+" | "-" | ">>") if literal_value(node.right) is not None:
            return _subject(node.left)
    return ""


def _hints(function: tree.Function, typer: Typer) -> Iterator[tuple[str, str]]:
    """For a variable, a word: best what it is stored to, then what it is loaded from, then what it is passed as."""
    nodes = list(tree.walk(function))
    assignments = [node for node in nodes if isinstance(node, tree.Assign) and not node.op]
    yield from ((a.value.name, _subject(a.target)) for a in assignments if isinstance(a.value, tree.Name))
    yield from ((a.target.name, _subject(a.value)) for a in assignments if isinstance(a.target, tree.Name))
    yield from (
        (node.name, _subject(node.initial)) for node in nodes if isinstance(node, tree.Declare) and node.initial
    )
    for call in (node for node in nodes if isinstance(node, tree.Call)):
        signature = _signature(typer, call)
        for argument, name in zip(call.arguments, signature.names if signature else (), strict=False):
            lent = argument.operand if isinstance(argument, tree.Unary) and argument.op == "&" else argument
            if isinstance(lent, tree.Name):
                yield lent.name, name
