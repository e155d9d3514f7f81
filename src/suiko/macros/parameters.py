"""Gives a parameter that is never read the type that the functions around it have there.

    void on_landing(s32 arg0) { Play(1); }      ->      void on_landing(Camera *arg0) { Play(1); }

Such a function is one of a table's, or a callback, and its code says nothing of what it is given.
"""

from collections.abc import Iterator

from suiko.c import tree
from suiko.c.context import Context, struct_named
from suiko.c.transforms.naming import is_generated
from suiko.c.types import Int, Pointer
from suiko.macros.places import Keys, type_name
from suiko.macros.usage import Usage, refined

_NO_POINTER = "_"
_LIKELY, _DOUBT = 0.6, 1


def _place(function: tree.Function, position: int) -> str:
    return f"type of parameter {position} of {len(function.parameters)}"


def parameter_sightings(function: tree.Function) -> Iterator[tuple[Keys, str]]:
    for position, parameter in enumerate(function.parameters):
        if parameter.name not in ("", "void"):
            form = type_name(parameter.type) if isinstance(parameter.type, Pointer) else _NO_POINTER
            yield (_place(function, position),), form


def _usual_pointee(place: str, usage: Usage) -> str:
    """Only the function's own file can tell."""
    chances: dict[str, float] = {}
    for counts in (circle.at(place) for circle in usage.circles[1:]):
        forms = chances.keys() | counts.keys()
        chances = {form: refined(chances.get(form, 0), counts[form], counts.total(), _DOUBT) for form in forms}
    return next((form for form, chance in chances.items() if chance >= _LIKELY), _NO_POINTER)


def with_usual_parameters(function: tree.Function, usage: Usage, context: Context) -> tree.Function:
    parameters = list(function.parameters)
    for position, parameter in enumerate(parameters):
        is_a_word = isinstance(parameter.type, Int) and parameter.type.size == context.model.pointer_size
        if is_a_word and is_generated(parameter.name) and not tree.mentions(function.body, parameter.name):
            struct = struct_named(_usual_pointee(_place(function, position), usage), context)
            parameters[position] = tree.altered(parameter, type=Pointer(struct)) if struct else parameter
    return tree.altered(function, parameters=tuple(parameters))
