"""As much of C++ as the judge and the index need: where functions are defined, and what they are called."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import tokens

_STRUCTURE = re.compile(rf"{tokens.DIRECTIVE}|{tokens.STRING}|[{{}};]", re.M)
_SCOPE = re.compile(r'(?:inline\s+)?namespace\b\s*([\w:]*)|extern\s*"C(?:\+\+)?"')
_ATTRIBUTE = re.compile(r"__(?:attribute__|declspec)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_ARGUMENTS = re.compile(r"<[^<>]*>")
_NAME = re.compile(r"(?<![\w$])(?:[\w$]+::)*~?[\w$]+$")
_MAX_HEAD, _MAX_TEMPLATE_DEPTH = 2000, 8


class Body(NamedTuple):
    """A function that is defined outside any class. An operator's name ends at the keyword."""

    name: str
    start: int
    opening: int
    end: int
    # As it was written, without its namespaces.
    is_qualified: bool


def _function_name(head: str) -> str:
    before, bracket, _ = _ATTRIBUTE.sub("", head[:_MAX_HEAD]).partition("(")
    before = "".join(re.split(r"(\boperator\b)", before, maxsplit=1)[:2])
    # Templates' arguments go, from the innermost outwards.
    for _ in range(_MAX_TEMPLATE_DEPTH):
        before = _ARGUMENTS.sub("", before)
    name = _NAME.search(re.sub(r"\s*(::|~)\s*", r"\1", " ".join(before.split())))
    return name[0] if name and bracket and "=" not in before else ""


def bodies(text: str) -> Iterator[Body]:
    tokens.require_shallow(text)
    scopes: list[str] = []
    depth = start = opening = 0
    name = ""
    for match in _STRUCTURE.finditer(text):
        mark = match[0]
        if mark == "{" and not depth:
            head = text[start : match.start()].strip()
            if scope := _SCOPE.fullmatch(head):
                scopes.append(scope[1] or "")
            else:
                depth, name, opening = 1, _function_name(head), match.start()
                continue
        elif depth:
            depth += (mark == "{") - (mark == "}")
            if depth or not name:
                continue
            first = opening - len(text[start:opening].lstrip())
            yield Body("::".join([*filter(None, scopes), name]), first, opening, match.end(), "::" in name)
        elif mark == "}":
            del scopes[-1:]
        elif mark[-1] in "\"'" and not mark.lstrip().startswith("#"):
            continue
        start = match.end()


def last_name(name: str) -> str:
    return name.rpartition("::")[2]


def own_bodies(text: str, name: str) -> list[Body]:
    """`using namespace` lets a definition leave out any part of its name but the last."""
    wanted = f"::{_ARGUMENTS.sub('', name)}"
    return [body for body in bodies(text) if wanted.endswith(f"::{body.name}")]


def with_stores(text: str, found: list[Body]) -> str:
    """Each body gains a store that no compiler can leave out."""
    for body in reversed(found):
        text = f"{text[: body.opening + 1]} *(volatile char *)5 = 7; {text[body.opening + 1 :]}"
    return text


def without(text: str, found: list[Body]) -> str:
    """A function that nothing else has declared stays declared."""
    for body in reversed(found):
        # A qualified name has been declared in its class or namespace, and may not be declared again outside it.
        declaration = "" if body.is_qualified else text[body.start : body.opening] + ";"
        text = text[: body.start] + declaration + text[body.end :]
    return text
