"""The macros that a project writes for the type of a result that is never given.

    RESULT(s32) on_landing(Camera *c) { c->mode = 0; }

The code is often the same as for `void`, so only the likes of the function can tell.
"""

from collections.abc import Iterator
from dataclasses import replace

from suiko.c import tree
from suiko.c.printer import declarator
from suiko.c.types import Void
from suiko.macros.places import Keys, type_name
from suiko.macros.usage import Usage, refined

_NO_RESULT = "no result"
_LIKELY = 0.6
_DOUBT_IN_THE_PROJECT, _DOUBT_NEARBY = 4, 1


def _gives_a_result(function: tree.Function) -> bool:
    return any(isinstance(node, tree.Return) and node.value for node in tree.statements(function.body))


def _place(function: tree.Function) -> str:
    """Functions that go in one table have the same parameters."""
    named = (parameter for parameter in function.parameters if parameter.name not in ("", "void"))
    return f"{_NO_RESULT} of {', '.join(type_name(parameter.type) for parameter in named)}"


def result_sightings(function: tree.Function) -> Iterator[tuple[Keys, str]]:
    if not _gives_a_result(function):
        written = type_name(function.returns)
        yield (_place(function), *([_NO_RESULT] if written != "void" else [])), written


def _likeliest_form(function: tree.Function, usage: Usage) -> str:
    """Empty unless it is a macro."""
    if not isinstance(function.returns, Void):
        # The type is settled. It remains to see whether the project would say so with a macro.
        commonest = next((form for form, _ in usage.at(_NO_RESULT).most_common(1)), "")
        return f"{commonest.partition('(')[0]}({declarator(function.returns)})" if "(" in commonest else ""
    place = _place(function)
    for form in (form for form in usage.at(place) if "(" in form):
        chance = 0.0
        for circle in usage.circles:
            doubt = _DOUBT_IN_THE_PROJECT if circle is usage else _DOUBT_NEARBY
            chance = refined(chance, circle.at(place)[form], circle.at(place).total(), doubt)
        if chance >= _LIKELY:
            return form
    return ""


def with_result_macro(function: tree.Function, usage: Usage) -> tree.Function | None:
    """None if the project would write none."""
    form = "" if _gives_a_result(function) else _likeliest_form(function, usage)
    return tree.altered(function, returns=replace(function.returns, alias=form)) if form else None
