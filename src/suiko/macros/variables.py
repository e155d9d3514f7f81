"""What the project calls its parameters and locals.

    Player *p                          a Player
    void Create(Thing *, u16 regionX)  parameter 1 of 2 after a Thing
    taskId = CreateTask(f);            set from CreateTask()
    Move(x, y);                        put in Move/0
    for (i = 0; ...)                   a counter

A variable has several such *roles*. It gets the name that most variables in one of them have.
"""

import re
from collections.abc import Collection, Iterator

from suiko.c import tree
from suiko.c.transforms.naming import is_generated
from suiko.c.types import Array, Pointer, Struct, Type
from suiko.macros.places import Keys, Places, type_name
from suiko.macros.terms import without_casts
from suiko.macros.usage import Usage, refined

# How a place starts: one whose forms are names, and one whose forms are the kinds of thing that have one name.
_ROLE, _CALLED = "variable ", "called "
_SET_FROM = "set from "
# The form of all the names that a decompiler made up, which are no more worth learning than a plain number is.
_UNNAMED = "_"
# Such a type says nothing of what a variable is for.
_NUMERIC = re.compile(r"v?[usf]\d+|bool\d*|(?:(?:un)?signed|char|short|int|long|float|double|void| )*")
# A wrong guess is still a name for the same kind of thing, so this is far lower than for a constant.
_LEAST_CHANCE, _WORTH_COUNTING = 0.5, 0.2
# A name suits a kind of thing if this many of its bearers are of that kind, or this share.
_ENOUGH_ALIKE, _SHARE_ALIKE = 5, 0.2
# A role counts for little until it has about this many witnesses.
_DOUBT = 2


def _kind(ctype: Type) -> str:
    name = type_name(ctype)
    return f"a {'number' if _NUMERIC.fullmatch(name) else name}{' *' * isinstance(ctype, Pointer | Array)}"


def _roles(function: tree.Function, places: Places) -> dict[str, list[str]]:
    """Of each variable."""
    declared = [node for node in places.parent if isinstance(node, tree.Declare)]
    roles: dict[str, list[str]] = {node.name: [] for node in declared}
    for node in declared:
        if not _NUMERIC.fullmatch(type_name(node.type)):
            roles[node.name] += [_kind(node.type), *[f"{_kind(node.type)} parameter"] * (node in function.parameters)]
    types = [type_name(parameter.type) for parameter in function.parameters]
    for position, parameter in enumerate(function.parameters):
        roles[parameter.name].append(f"parameter {position} of {type_name(function.returns)}({', '.join(types)})")
        if position and not _NUMERIC.fullmatch(types[0]):
            roles[parameter.name].append(f"parameter {position} of {len(types)} after a {types[0]}")
    for name, values in places.values.items():
        for value in values if name in roles else ():
            roles[name] += (_SET_FROM + source for source in _sources(value, places))
    for use in places.expressions:
        if isinstance(use, tree.Name) and use.name in roles:
            roles[use.name] += _uses(use, places)
    return roles


def _sources(value: tree.Expr, places: Places) -> Iterator[str]:
    value = without_casts(value)
    if isinstance(value, tree.Name) and value.name in places.locals:
        if not _NUMERIC.fullmatch(places.locals[value.name]):
            yield f"a {places.locals[value.name]}"
    elif isinstance(value, tree.Unary) and value.op == "&":
        yield from (f"&{key}" for key in places.named(value.operand))
    else:
        yield from places.named(value)


def _uses(use: tree.Name, places: Places) -> Iterator[str]:
    parent = places.parent[use]
    if isinstance(parent, tree.Unary) and parent.op == "&" and isinstance(places.parent[parent], tree.Call):
        yield from (f"filled by {key}" for key in places.around(parent))
    elif isinstance(parent, tree.Call | tree.Index) or (isinstance(parent, tree.Assign) and not parent.op):
        yield from (f"put in {key}" for key in places.around(use))
    elif isinstance(parent, tree.Return):
        yield "returned"
    elif isinstance(parent, tree.Postfix) and isinstance(loop := places.parent[parent], tree.Loop):
        yield f"a counter inside {_loops_around(loop, places)} loops"


def _loops_around(node: tree.Node, places: Places) -> int:
    count = 0
    while node in places.parent:
        node = places.parent[node]
        count += isinstance(node, tree.Loop)
    return count


def name_sightings(function: tree.Function, places: Places) -> Iterator[tuple[Keys, str]]:
    for name, roles in _roles(function, places).items():
        yield tuple(_ROLE + role for role in roles), _UNNAMED if is_generated(name) else name
    yield from (((_CALLED + node.name,), _kind(node.type)) for node in places.parent if isinstance(node, tree.Declare))


def _chances(role: str, usage: Usage) -> dict[str, float]:
    """Of each name. What the function's neighbours write outweighs the rest of the project."""
    chances: dict[str, float] = {}
    for circle in usage.circles:
        counts = circle.at(_ROLE + role)
        total = counts.total() - counts[_UNNAMED]
        names = chances.keys() | counts.keys() - {_UNNAMED}
        chances = {name: refined(chances.get(name, 0), counts[name], total, _DOUBT) for name in names}
    return chances


def _suits(name: str, ctype: Type, usage: Usage) -> bool:
    """Whether the project gives the name to that kind of thing. A struct that it lacks may be any."""
    kinds = usage.at(_CALLED + name)
    is_unknown = isinstance(ctype, Pointer) and isinstance(ctype.to, Struct) and not usage.at(_ROLE + _kind(ctype))
    alike = sum(count for kind, count in kinds.items() if kind == _kind(ctype) or (is_unknown and kind.endswith("*")))
    return alike >= min(_ENOUGH_ALIKE, _SHARE_ALIKE * kinds.total())


def usual_names(
    function: tree.Function, places: Places, usage: Usage, unnamed: Collection[str]
) -> list[tuple[str, str]]:
    """Variables with what they may be called, the likeliest first."""
    types = {node.name: node.type for node in places.parent if isinstance(node, tree.Declare)}
    found: dict[tuple[str, str], float] = {}
    for old, roles in _roles(function, places).items():
        # Where a value comes from says most. A name that none of many such variables has would mislead.
        sources = [usage.at(_ROLE + role) for role in roles if role.startswith(_SET_FROM)]
        sources = [counts for counts in sources if counts.total() - counts[_UNNAMED] >= _ENOUGH_ALIKE]
        for role in sorted(set(roles)) if old in unnamed else ():
            for new, chance in _chances(role, usage).items():
                if chance >= _WORTH_COUNTING and (not sources or any(new in counts for counts in sources)):
                    # Each role is one more chance of being right.
                    found[old, new] = 1 - (1 - found.get((old, new), 0)) * (1 - chance)
    likely = [pair for pair in found if found[pair] >= _LEAST_CHANCE and _suits(pair[1], types[pair[0]], usage)]
    return sorted(likely, key=lambda pair: (-found[pair], pair))
