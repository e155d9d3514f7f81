"""Adapts a function to declarations other than those that it was matched with, by casts.

It edits the text, so that macros and comments stay. With `void Draw(struct A *)` in place of its own guess,

    Draw(ptr);      becomes      Draw((struct A *)ptr);
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from suiko.c.printer import declarator
from suiko.c.tokens import STRING
from suiko.c.types import Array, Pointer, Signature, Type, Void, converts_silently, is_same_type

_SKIPPED = rf"{STRING}|/\*.*?\*/|//[^\n]*"
# With the `.` or `->` of a member, the `&` of an address, and what follows it.
_NAME = re.compile(
    rf"{_SKIPPED}|(?P<member>(?:\.|->)\s*)?(?P<address>(?<![\w)\]&])&(?=\w))?(?<![\w$])(?P<name>[A-Za-z_$][\w$]*)(?P<next>\s*[.(])?",
    re.S,
)
_PUNCTUATION = re.compile(rf"{_SKIPPED}|[()\[\],]", re.S)
_GROUP = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_UNARY = re.compile(r"[&*]?(?:[\w$.]|->)*")
_POINTER_CAST = re.compile(r"\(\w[\w\s]*\*+\)(?=[\w&(])")
# To a pointer to a function, or to anything.
_ENDS_IN_CAST = re.compile(r"(?:\(\*\)\([^()]*\)|\(void \*)\)$")


class Clash(NamedTuple):
    # The type that the function was matched with, and the one that its file has.
    own: Type
    declared: Type


def _cast(ctype: Type, operand: str) -> str:
    """An earlier cast to a pointer gives way."""
    inner = _POINTER_CAST.sub("", operand, count=1) if _POINTER_CAST.match(operand) else operand
    bare = inner
    while _GROUP.search(bare):
        bare = _GROUP.sub("", bare)
    return f"({declarator(ctype)})" + (inner if _UNARY.fullmatch(bare) else f"({operand})")


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """From just after a call's opening bracket. Also gives the end of the call."""
    found, depth = [], 0
    for match in _PUNCTUATION.finditer(text, start):
        if depth == 0 and match[0] in (",", ")"):
            found.append(text[start : match.start()].strip())
            start = match.end()
            if match[0] == ")":
                break
        depth += (match[0] in ("(", "[")) - (match[0] in (")", "]"))
    return list(filter(None, found)), start


def _needs_cast(given: Type, wanted: Type) -> bool:
    if isinstance(given, Pointer) and isinstance(wanted, Pointer) and isinstance(wanted.to, Void):
        return False
    return (isinstance(given, Pointer) or isinstance(wanted, Pointer)) and not is_same_type(given, wanted)


def _call(name: str, arguments: list[str], clash: Clash, is_statement: bool, casts_callee: bool) -> str:
    own, declared = clash
    assert isinstance(own, Signature)
    if isinstance(declared, Signature) and not casts_callee:
        wanted = declared.parameters
        has_result = is_statement or not isinstance(declared.returns, Void)
        if has_result and (wanted is None or len(wanted) == len(arguments)):
            for position, (given, parameter) in enumerate(zip(own.parameters or (), wanted or (), strict=False)):
                if _needs_cast(given, parameter):
                    arguments[position] = _cast(parameter, arguments[position])
            call = f"{name}({', '.join(arguments)})"
            is_converted = not is_statement and not is_same_type(own.returns, declared.returns)
            return f"({_cast(own.returns, call)})" if is_converted else call
    return f"({_cast(Pointer(own), name)})({', '.join(arguments)})"


def _use(match: re.Match[str], clash: Clash) -> str:
    """Of a name that is not called."""
    name, address, following = match["name"], match["address"] or "", match["next"] or ""
    own = clash.own
    if isinstance(own, Signature):
        if converts_silently(clash.declared, own) or _ENDS_IN_CAST.search(match.string, 0, match.start()):
            return match[0]
        return _cast(Pointer(own), name) + following
    if isinstance(own, Array):
        return f"{address}({_cast(Pointer(own.of), f'&{name}')}){following}"
    if isinstance(clash.declared, Array) and is_same_type(own, clash.declared.of):
        return f"{address}{name}[0]{following}"
    if isinstance(clash.declared, Pointer) and not address and match.string.startswith(" = 0;", match.end()):
        return match[0]
    pointer = _cast(Pointer(own), f"&{name}")
    if following.endswith("."):
        return f"{address}({pointer})->"
    return f"{pointer}{following}" if address else f"(*{pointer}){following}"


def with_casts(body: str, clashes: Mapping[str, Clash], cast_callees: Collection[str]) -> str:
    """Casting a callee keeps the code where casting its arguments does not, but reads worse."""
    parts, position = [], 0
    while match := _NAME.search(body, position):
        clash = None if match["member"] else clashes.get(match["name"])
        parts.append(body[position : match.start()])
        if clash is None:
            position = match.end("name") if match["name"] else match.end()
            parts.append(body[match.start() : position])
        elif isinstance(clash.own, Signature) and (match["next"] or "").endswith("("):
            arguments, position = _arguments(body, match.end())
            arguments = [with_casts(argument, clashes, cast_callees) for argument in arguments]
            is_statement = body[: match.start()].rstrip().endswith((";", "{", "}", ":")) and body[position:][:1] == ";"
            call = _call(match["name"], arguments, clash, is_statement, match["name"] in cast_callees)
            parts.append((match["address"] or "") + call)
        else:
            position = match.end()
            parts.append(_use(match, clash))
    return "".join(parts) + body[position:]
