"""What the project's C usually makes of a pointer that is declared as less than it is.

    Info *info = entity->data;        Info *info = GetData();        Info *info = gCurrent->data;

The *origin* of each is its route, with the struct or the callee at its start named: `Entity 112`, `GetData()`,
`&gCurrent 0 112`. If many functions with that origin name one struct, and it explains what they all do there, that is
the project's convention. An origin that gives different things has none.
"""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.program.pointers import Subject
from suiko.program.survey import Use
from suiko.program.written import Written

_LEAST_EXAMPLES, _MAX_EXAMPLES = 3, 40
_LEAST_NAMING_SHARE = 0.3


class Example(NamedTuple):
    function: str
    uses: list[Use]
    pointees: list[str]


class Usual(NamedTuple):
    # Those that many of the functions have, the most common first.
    names: list[str]
    # Each with the number of functions that have it.
    uses: list[tuple[Use, int]]


def origin(route: Route, struct: str, callee: str) -> str:
    """`struct` is what its root points at, if that is a parameter; `callee` is what returns it. It may be empty."""
    root, steps = routes.parts(route)
    if routes.parameter_word(root) is not None:
        return " ".join([struct, *steps]) if struct and steps else ""
    if routes.is_from_global(root):
        return route if steps else ""
    return " ".join([f"{callee}()", *steps]) if callee else ""


def as_stored(subjects: Sequence[Subject], written: Sequence[Written | None]) -> dict[str, str]:
    """`written` is by subject."""
    found: dict[str, list[Example]] = {}
    for subject, text in zip(subjects, written, strict=True):
        if not text:
            continue
        callees = {routes.of_result(call.at): call.callee for call in subject.survey.calls}
        for route, uses in subject.survey.uses.items():
            root = routes.parts(route).root
            word = routes.parameter_word(root)
            if key := origin(route, "" if word is None else text.parameter(word), callees.get(root, "")):
                found.setdefault(key, []).append(Example(subject.name, uses, text.pointees))
    # From all over the program, and not only from its first files.
    spread = {key: examples[:: 1 + len(examples) // _MAX_EXAMPLES] for key, examples in found.items()}
    return {key: json.dumps(examples) for key, examples in spread.items() if len(examples) >= _LEAST_EXAMPLES}


def usual(stored: str, hidden: Collection[str]) -> Usual:
    examples = [example for listed in json.loads(stored) if (example := Example(*listed)).function not in hidden]
    if len(examples) < _LEAST_EXAMPLES:
        return Usual([], [])
    names = Counter(name for example in examples for name in example.pointees)
    uses = Counter(Use.recalled(use) for example in examples for use in example.uses)
    common = [name for name, count in names.most_common() if count >= max(2, _LEAST_NAMING_SHARE * len(examples))]
    return Usual(common, sorted(uses.items()))
