"""A route says where a function gets a pointer from, in words that hold for its machine code and for its C alike.

arg0                         its first parameter
&gTasks                      the address of a global
stack-24                     the address of a local, by its offset from the stack pointer on entry
call@0x1c                    what the call at that offset returns
arg0 8                       the pointer that lies 8 bytes into what `arg0` points at
&gCurrent 0 6+0x3000000      the number at 6 in what `gCurrent` points at, plus a fixed address
"""

from typing import NamedTuple

Route = str
_PARAMETER, _GLOBAL, _RESULT, _LOCAL = "arg", "&", "call@", "stack"
# A fixed address that is added to a number is a region's start, plus an offset below this into the object.
_REGION_BYTES = 0x10000


def of_parameter(word: int) -> Route:
    return f"{_PARAMETER}{word}"


def of_global(name: str) -> Route:
    return f"{_GLOBAL}{name}"


def of_local(offset: int) -> Route:
    return f"{_LOCAL}{offset}"


def is_local(route: Route) -> bool:
    return route.startswith(_LOCAL)


def of_result(at: int) -> Route:
    return f"{_RESULT}{at:#x}"


def loaded(owner: Route, offset: int) -> Route:
    return f"{owner} {offset}"


def based(number: Route, address: int) -> tuple[Route, int]:
    """The pointer that is made by adding a fixed address to a number, and the offset from it."""
    offset = address % _REGION_BYTES
    return f"{number}+{(address - offset) & 0xFFFFFFFF:#x}", offset


class Parts(NamedTuple):
    root: Route
    steps: list[str]


def parts(route: Route) -> Parts:
    root, *steps = route.split(" ")
    return Parts(root, steps)


def last_step(route: Route) -> tuple[Route, str]:
    """What it is loaded from, and how. The first is empty for a root."""
    owner, _, step = route.rpartition(" ")
    return owner, step


def offset_of(step: str) -> int | None:
    """None if what is loaded there is a number, and no pointer yet."""
    return None if "+" in step else int(step)


def parameter_word(route: Route) -> int | None:
    word = route.removeprefix(_PARAMETER)
    return int(word) if word != route and word.isdigit() else None


def global_name(route: Route) -> str:
    """Empty unless the whole route is the address of a global."""
    return route[1:] if route.startswith(_GLOBAL) and " " not in route else ""


def in_words(route: Route) -> str:
    """For a person: `gCurrent->0x6 + 0x3000000`."""
    root, steps = parts(route)
    if root.startswith(_GLOBAL) and steps[:1] == ["0"]:
        root, steps = root.removeprefix(_GLOBAL), steps[1:]
    said = root.replace(_RESULT, "the result at ")
    for step in steps:
        offset, plus, address = step.partition("+")
        said += f"->{int(offset):#x}{plus}{address}"
    return said.replace("+", " + ")


def is_from_global(route: Route) -> bool:
    return route.startswith(_GLOBAL)
