"""How the project's C writes things, place by place.

A *sighting* is a form at a place. Plain numbers and operators are sighted too, since they speak against a name:

    Kind of form   Examples
    a constant     STATE_JUMP    Q(1.5)    WIDTH / 2    8
    a macro        I(_)          SET_FLAG(_, X_FLIP)    REG_KEYS
    an operator    _ >> 8        _ * 256, for `<< 8` as well
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Expr
from suiko.macros.places import Keys, Places
from suiko.macros.reading import read_function

# The place of every macro and operator, wherever else it is.
ANYWHERE = "anywhere"
# Stands for an argument or an operand.
BLANK = "_"
# The form that is sighted where bits are combined or tested.
BITS = "|"
_LOWER_CASE_CONSTANTS = ("true", "false")
_MAX_SHIFT = 31
# By place, its forms.
Sightings = dict[str, list[str]]


def operator_form(node: Expr) -> str:
    """Empty unless it is an operator with a number on its right."""
    if not isinstance(node, tree.Binary) or (value := literal_value(node.right)) is None:
        return ""
    if node.op == "<<" and 0 <= value <= _MAX_SHIFT:
        return f"{BLANK} * {1 << value}"
    return f"{BLANK} {node.op} {value}" if node.op in ("*", "/", ">>", "&", "%", "+", "-", "|") else ""


def is_among_bits(node: Expr, places: Places) -> bool:
    parent = places.parent[node]
    if isinstance(parent, tree.Unary):
        return parent.op == "~"
    return isinstance(parent, tree.Binary | tree.Assign) and parent.op in ("&", "|", "^")


class _Observer:
    def __init__(self, function: tree.Function, callees: Collection[str]) -> None:
        self._places, self._callees = Places(function), callees
        self._constants: set[tree.Node] = set()
        for node in reversed(self._places.expressions):
            if self._looks_constant(node):
                self._constants.add(node)

    def _is_macro(self, callee: Expr) -> bool:
        """It is written as a call, and the code has no such call."""
        return isinstance(callee, tree.Name) and callee.name not in self._callees

    def _looks_constant(self, node: Expr) -> bool:
        """Its parts have been looked at. Whether it is one shows later, when it is given a value."""
        match node:
            case tree.Name():
                has_capitals = not node.name.islower() or node.name in _LOWER_CASE_CONSTANTS
                return has_capitals and node.name not in self._places.locals
            case tree.Constant():
                return not node.spelling.endswith(('"', "}", ")"))
            case tree.SizeOf() | tree.Unary(op="sizeof"):
                return True
            case tree.Call():
                return self._is_macro(node.callee) and self._constants.issuperset(node.arguments)
            case tree.Binary() | tree.Cast() | tree.Unary(op="-" | "~"):
                return self._constants.issuperset(tree.children(node))
        return False

    def sightings(self) -> Iterator[tuple[Keys, str]]:
        places = self._places
        for node in places.expressions:
            parent = places.parent[node]
            if isinstance(parent, tree.Call) and node is parent.callee:
                continue
            is_constant = node in self._constants
            if is_constant and parent not in self._constants:
                yield from self._of_constant(node, places.around(node))
            if isinstance(node, tree.Name) and is_constant and node.name.isupper():
                yield (ANYWHERE,), node.name
            elif isinstance(node, tree.Call) and self._is_macro(node.callee):
                keys = () if is_constant else places.around(node) + places.inside(node.arguments)
                yield (ANYWHERE, *keys), self._macro_form(node)
            elif isinstance(node, tree.Binary) and not is_constant and (form := operator_form(node)):
                yield (ANYWHERE, *places.around(node), *places.inside([node.left])), form

    def _of_constant(self, node: Expr, keys: Keys) -> Iterator[tuple[Keys, str]]:
        """A set of flags counts as each of them, and a sign does not count."""
        if is_among_bits(node, self._places):
            yield keys, BITS
        if isinstance(node, tree.Binary) and node.op == "|":
            yield from self._of_constant(node.left, keys)
            yield from self._of_constant(node.right, keys)
        elif (value := literal_value(node)) is not None:
            yield keys, str(value)
        elif isinstance(node, tree.Unary) and node.op != "sizeof":
            yield from self._of_constant(node.operand, keys)
        else:
            yield keys, text(node)

    def _macro_form(self, use: tree.Call) -> str:
        """An argument that is a word in capitals stays, since the macro may paste it into a name."""
        words = [text(argument) if isinstance(argument, tree.Name) else BLANK for argument in use.arguments]
        return f"{text(use.callee)}({', '.join(word if word.isupper() else BLANK for word in words)})"


def sightings_in(source: str, callees: Collection[str]) -> Sightings:
    """Of one function's C. `callees` are the functions that its code calls."""
    found: dict[str, set[str]] = {}
    with suppress(RecursionError):
        if function := read_function(source):
            for keys, form in _Observer(function, callees).sightings():
                for key in keys:
                    found.setdefault(key, set()).add(form)
    return {key: sorted(forms) for key, forms in found.items()}


class Usage:
    """For each place, how many functions have each form there."""

    def __init__(self, functions: Iterable[Sightings] = ()) -> None:
        self._forms: dict[str, list[str]] = {}
        self._hidden: list[Sightings] = []
        self._counts: dict[str, Counter[str]] = {}
        for sightings in functions:
            for key, forms in sightings.items():
                self._forms.setdefault(key, []).extend(forms)

    def without(self, functions: Iterable[Sightings]) -> "Usage":
        """As if those, which are among its own, had never been read."""
        rest = Usage()
        rest._forms, rest._hidden = self._forms, [*self._hidden, *functions]
        return rest

    def at(self, key: str) -> Counter[str]:
        if key not in self._counts:
            hidden = Counter(form for sightings in self._hidden for form in sightings.get(key, ()))
            # Sorted, so that not even their order tells of a hidden function.
            self._counts[key] = Counter(sorted(self._forms.get(key, ()))) - hidden
        return self._counts[key]
