"""Gives C the project's typedefs, and its locals names that say something. Neither changes the code.

Before                          After
struct Actor *arg0              Actor *actor          It is passed as a parameter of that name
short temp = arg0->speed;       s16 speed = actor->speed;
int var1 = GetLives();          s32 lives = GetLives();
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, literal_value, scope_of
from suiko.c.tokens import IDENTIFIER, KEYWORDS
from suiko.c.tree import Expr, Node, Unit
from suiko.c.types import Float, Int, Pointer, Struct, Type

# The names that decompilers make up for members.
_PLACEHOLDER = re.compile(r"_*(unk|field|pad|filler)", re.I)
# And for locals.
_GENERATED = re.compile(r"(temp|var|ptr|arg|sp|phi|new_var)(_\w+|[0-9A-F]*)")
# The names that projects give to what they have yet to understand, and single letters.
_MEANINGLESS = re.compile(r"(?i)(unk|pad|filler|field_|sub_|func_|fn_|d_|param\d|[ag]\d|gunknown|\w+_[0-9a-f]{6})|.$")
_COORDINATES = ("x", "y", "z")
# The `g` of `gScore`, the `s` of `sTimer`, and all up to the `Get` of `Player_GetLives`.
_PREFIX = re.compile(r"^(?:[gs](?=[A-Z])|.*?[Gg]et_?(?=[A-Za-z]{2}))")
_GETTER = re.compile("[Gg]et")
_MEMBER = re.compile(r"(\.|->)\w+")
# Not `long` or a bare `char`, which a compiler tells from the typedef of the same size.
_PLAIN_SPELLING = re.compile(r"(?:(?:un)?signed|short|int|float|double| )*")


def is_placeholder(member: str) -> bool:
    """Such a name says nothing without its struct's."""
    return _PLACEHOLDER.match(member) is not None


def is_generated(name: str) -> bool:
    return _GENERATED.fullmatch(name) is not None


# Types


def with_typedefs(unit: Unit, context: Context) -> Unit:
    def spelled(node: Node) -> Node:
        if isinstance(node, tree.Declare | tree.Cast):
            return tree.altered(node, type=_spelled(node.type, context))
        if isinstance(node, tree.Function):
            return tree.altered(node, returns=_spelled(node.returns, context))
        return node

    return tree.transform(unit, spelled)


def _spelled(ctype: Type, context: Context) -> Type:
    match ctype:
        case Pointer(alias=""):
            return replace(ctype, to=_spelled(ctype.to, context))
        case Int() | Float() if ctype.alias and _PLAIN_SPELLING.fullmatch(ctype.alias.replace("signed char", "")):
            return replace(ctype, alias=context.spelled(ctype).alias or ctype.alias)
        case Struct() if not ctype.alias or " " in ctype.alias:
            # `struct Actor` has a typedef only if that is `Actor`.
            entity = context.lookup(ctype.tag)
            if entity and entity.kind == "typedef" and entity.type == ctype:
                return replace(ctype, alias=ctype.tag)
    return ctype


# Locals


def unnamed_variables(function: tree.Function, is_lifted: bool) -> set[str]:
    """Those with a made-up name. The lifter also calls a pointer after its type, or `self`."""
    declared = [node for node in tree.walk(function) if isinstance(node, tree.Declare) and not node.storage]
    unnamed = {node.name for node in declared if is_generated(node.name)}
    for node in declared if is_lifted else ():
        if isinstance(node.type, Pointer) and isinstance(node.type.to, Struct) and node not in function.parameters:
            stems = (node.type.to.alias.lower(), node.type.to.tag.lower(), "self")
            unnamed.update(
                [node.name] if any(re.fullmatch(rf"{re.escape(stem)}\d*", node.name.lower()) for stem in stems) else []
            )
    return unnamed


def with_local_names(
    unit: Unit, outer: Scope, context: Context, macros: Collection[str], usual: Iterable[tuple[str, str]]
) -> Unit:
    """`usual` has variables with what the project calls their like, the likeliest first. Those go before any hint."""
    function, used = unit.function, set(IDENTIFIER.findall(_MEMBER.sub("", text(unit))))
    hints = _hints(function, Typer(scope_of(unit, outer)))
    unnamed = unnamed_variables(function, is_lifted=False)

    def is_free(name: str) -> bool:
        return name not in used and name not in KEYWORDS and name not in macros and not context.declares(name)

    names: dict[str, str] = {}
    for old, new in (*usual, *((old, _as_local(hint)) for old, hint in hints if old in unnamed)):
        if old not in names and new and (new == old or is_free(new)):
            names[old] = new
            used.add(new)
    return with_new_names(unit, names)


def with_new_names(unit: Unit, names: Mapping[str, str]) -> Unit:
    def renamed(node: Node) -> Node:
        if isinstance(node, tree.Name | tree.Declare) and node.name in names:
            return tree.altered(node, name=names[node.name])
        return node

    return Unit(unit.preamble, tree.transform(unit.function, renamed))


def _as_local(hint: str) -> str:
    """`gScore` and `GetScore` give `score`. Empty if the word says nothing, or starts in capitals."""
    if hint in _COORDINATES:
        return hint
    if not hint or _MEANINGLESS.match(hint) or is_generated(hint):
        return ""
    name = _PREFIX.sub("", hint)
    if len(name) > 1 and name[:2] == name[:2].upper():
        return ""
    return name[0].lower() + name[1:]


def _hints(function: tree.Function, typer: Typer) -> Iterator[tuple[str, str]]:
    """For a variable, a word: best what it is stored to, then what it is loaded from, then what it is passed as."""
    nodes = list(tree.walk(function))
    assignments = [node for node in nodes if isinstance(node, tree.Assign) and not node.op]
    for assignment in assignments:
        if isinstance(assignment.value, tree.Name):
            yield assignment.value.name, _subject(assignment.target)
    for assignment in assignments:
        if isinstance(assignment.target, tree.Name):
            yield assignment.target.name, _subject(assignment.value)
    for node in nodes:
        if isinstance(node, tree.Declare) and node.initial:
            yield node.name, _subject(node.initial)
    for node in nodes:
        if isinstance(node, tree.Call):
            yield from _parameter_names(node, typer)


def _parameter_names(call: tree.Call, typer: Typer) -> Iterator[tuple[str, str]]:
    """Each variable that is passed, or whose address is, with the name that the prototype has there."""
    signature = typer.signature(call)
    for argument, name in zip(call.arguments, signature.names if signature else (), strict=False):
        passed = argument.operand if isinstance(argument, tree.Unary) and argument.op == "&" else argument
        if isinstance(passed, tree.Name):
            yield passed.name, name


def _subject(node: Expr) -> str:
    """What a value is, if it is one thing give or take a little."""
    match node:
        case tree.Field() | tree.Name():
            return node.name
        case tree.Cast() | tree.Unary(op="&"):
            return _subject(node.operand)
        case tree.Call(callee=tree.Name(name=name)) if _GETTER.search(name):
            return name
        case tree.Binary(op="+" | "-" | ">>") if literal_value(node.right) is not None:
            return _subject(node.left)
    return ""
