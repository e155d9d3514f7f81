"""Notes what one of the project's functions writes, and where.

A *sighting* is a form at a place. Plain numbers and operators are sighted too, since they speak against a name:

    Kind of form   Examples
    a constant     STATE_JUMP    Q(1.5)    WIDTH / 2    8
    a macro        I(_)          SET_FLAG(_, X_FLIP)    REG_KEYS
    an operator    _ >> 8        _ * 256, for `<< 8` as well
    an outline     .flags |=     Copy(_, _, 4)          Free(_); =
    a name         gActor        .oPosX                 .data[0]
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, pairwise

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Expr, Node
from suiko.macros.parameters import parameter_sightings
from suiko.macros.places import Keys, Places, is_constants_name
from suiko.macros.reading import read_function
from suiko.macros.results import result_sightings
from suiko.macros.style.counts import style_sightings
from suiko.macros.style.declaring import declaring_sightings
from suiko.macros.usage import ANYWHERE, Sightings
from suiko.macros.variables import name_sightings

# The places of all outlines, of all globals and members, and of the limits of all loops over arrays.
OUTLINES, NAMES, LIMITS = "outlines", "names", "limits"
# The place of all operators, and of all macros that are given more than constants.
OPERATIONS = "operations"
# The place of all that a pointer is compared with; and the form of a test that compares with nothing, `if (p)`.
POINTER_TESTS, BARE = "pointer tests", "!"
# The place and the form of C that has bytes which are not UTF-8; and what reading leaves of those.
ENCODINGS, OTHER_THAN_UTF8 = "encodings", "other"
UNDECODED = re.compile("[\udc80-\udcff]")
# Stands for an argument or an operand; and for an argument that is a constant, but no single word.
BLANK, NUMBER = "_", "#"
# The form that is sighted where bits are combined or tested.
BITS = "|"
# After a place: its sets of flags, whole.
AS_A_SET = " as a set"
# After an outline: the place of the constant that it ends in.
ITS_CONSTANT = " its constant"
# After a macro's name: the place of the type of its first argument.
IS_GIVEN = " is given"
_LOWER_CASE_CONSTANTS = ("true", "false")
# An argument that a macro may paste into a name, or use as a type.
_WORD = re.compile(r"[A-Z][A-Z0-9_]+|\d\d?|[usf](?:8|16|32|64)|[\w ]+ \*|struct \w+")
_ARITHMETIC = frozenset({"*", "/", "<<", ">>", "&", "%", "+", "-", "|", "^"})
_MAX_SHIFT = 31


def operator_form(node: Expr) -> str:
    """Empty unless it is an operator that a macro may stand for."""
    if isinstance(node, tree.Index) and (index := literal_value(node.index)) is not None:
        return f"{BLANK}[{index}]"
    if isinstance(node, tree.Unary) and node.op == "*":
        return f"{BLANK}[0]"
    if not isinstance(node, tree.Binary) or node.op not in _ARITHMETIC:
        return ""
    if (value := literal_value(node.right)) is None:
        right = text(node.right)
        other = "itself" if right == text(node.left) else NUMBER if is_constants_name(right) else BLANK
        return f"{BLANK} {node.op} {other}"
    if node.op == "<<" and 0 <= value <= _MAX_SHIFT:
        return f"{BLANK} * {1 << value}"
    return f"{BLANK} {node.op} {value}"


def name_form(node: Expr) -> str:
    """Of a global, or of a member with any constant indexes after it. Empty for anything else."""
    if isinstance(node, tree.Index) and (index := literal_value(node.index)) is not None:
        inner = name_form(node.base)
        return f"{inner}[{index}]" if inner.startswith(".") else ""
    return f".{node.name}" if isinstance(node, tree.Field) else node.name if isinstance(node, tree.Name) else ""


def outline_of(node: Node, places: Places, value_of: Callable[[Expr], int | None] = literal_value) -> str:
    """What is done to a member or a global, or how a function is called: enough to count the times that no macro is."""

    def subject(operand: Expr) -> str:
        if isinstance(operand, tree.Index) and not name_form(operand):
            return subject(operand.base) and f"{subject(operand.base)}[]"
        return "" if isinstance(operand, tree.Name) and operand.name in places.locals else name_form(operand)

    def number(operand: Expr) -> str:
        value = 0 if text(operand) == "NULL" else value_of(operand)
        return BLANK if value is None else str(value)

    match node:
        case tree.Evaluate():
            return outline_of(node.value, places, value_of)
        case tree.Cast():
            return outline_of(node.operand, places, value_of)
        case tree.Call():
            return f"{subject(node.callee)}({', '.join(map(number, node.arguments))})"
        case tree.Assign():
            return f"{subject(node.target)} {node.op}= {'' if node.op else number(node.value)}".strip()
        case tree.Binary() if subject(node.left):
            return f"{subject(node.left)} {node.op}"
        case tree.Index() if subject(node.base):
            return f"{subject(node.base)} []"
        case tree.If() if node.then.items:
            return f"if {outline_of(node.then.items[0], places, value_of)}"
    return ""


def outline_of_run(statements: Sequence[Node], places: Places) -> str:
    """Of its first two statements. After a call, it does not matter what is assigned to."""
    outlines = [outline_of(statement, places) for statement in statements[:2]]
    if outlines[0].endswith(")") and "=" in outlines[-1]:
        outlines[-1] = outlines[-1][outlines[-1].index("=") :]
    return "; ".join(outlines)


def is_among_bits(node: Expr, places: Places) -> bool:
    parent = places.parent[node]
    if isinstance(parent, tree.Unary):
        return parent.op == "~"
    return isinstance(parent, tree.Binary | tree.Assign) and parent.op in ("&", "|", "^")


class _Observer:
    def __init__(self, function: tree.Function, callees: Collection[str]) -> None:
        self._function, self._places, self._callees = function, Places(function), callees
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
            if not (isinstance(parent, tree.Call) and node is parent.callee):
                yield from self._of_expression(node, parent)
                yield from self._of_plain_c(node)
                yield from self._of_test(node, parent)
        for block in tree.statements(self._function.body):
            if isinstance(block, tree.Block):
                yield from (((OUTLINES,), outline_of_run(pair, places)) for pair in pairwise(block.items))
            elif isinstance(block, tree.If):
                yield (OUTLINES,), outline_of(block, places)
        yield from name_sightings(self._function, places)

    def _of_expression(self, node: Expr, parent: Node) -> Iterator[tuple[Keys, str]]:
        places, is_constant = self._places, node in self._constants
        if is_constant and (parent not in self._constants or isinstance(parent, tree.Call)):
            yield from self._of_constant(node, places.around(node))
            if isinstance(node, tree.Binary) and node.op == "|":
                yield tuple(key + AS_A_SET for key in places.around(node)), text(node)
        if isinstance(node, tree.Name) and is_constant and node.name.isupper():
            yield (ANYWHERE,), node.name
        elif isinstance(node, tree.Call) and self._is_macro(node.callee):
            keys = places.around(node) + places.inside(node.arguments)
            yield (ANYWHERE, *(() if is_constant else (OPERATIONS, *keys))), self._macro_form(node)
            yield from (((text(node.callee) + IS_GIVEN,), name) for name in places.types_of(node.arguments[:1]))
        elif not is_constant and (form := operator_form(node)):
            operand = tree.children(node)[0]
            assert isinstance(operand, Expr)
            yield (OPERATIONS, *places.around(node), *places.inside([operand])), form

    def _of_plain_c(self, node: Expr) -> Iterator[tuple[Keys, str]]:
        is_local = isinstance(node, tree.Name) and node.name in self._places.locals
        if (form := name_form(node)) and not is_local and not form.isupper():
            yield (NAMES,), form
        if form := outline_of(node, self._places):
            yield (OUTLINES,), form
            if isinstance(node, tree.Assign | tree.Binary) and (last := tree.children(node)[-1]) in self._constants:
                yield (form + ITS_CONSTANT,), text(last)
        if self._places.counter_uses(node):
            is_number = literal_value(node) is not None
            uses = [part for part in tree.walk(node) if isinstance(part, tree.Call)]
            if is_number or uses:
                yield (LIMITS,), BLANK if is_number else self._macro_form(uses[0])

    def _of_test(self, node: Expr, parent: Node) -> Iterator[tuple[Keys, str]]:
        if not isinstance(node, tree.Name | tree.Field | tree.Index | tree.Call):
            return
        if self._places.is_test(node):
            yield (*self._places.named(node), *([POINTER_TESTS] if text(node) in self._pointers else [])), BARE
        elif isinstance(parent, tree.Binary) and text(parent.right) == "NULL" and text(node) in self._pointers:
            yield (POINTER_TESTS,), "NULL"

    @cached_property
    def _pointers(self) -> set[str]:
        """With no headers, these are the only ones that show."""
        return {text(node.base) for node in self._places.expressions if isinstance(node, tree.Field) and node.arrow}

    def _of_constant(self, node: Expr, keys: Keys) -> Iterator[tuple[Keys, str]]:
        """A set of flags counts as each of them, and a sign or a cast does not count."""
        if is_among_bits(node, self._places):
            yield keys, BITS
        if isinstance(node, tree.Binary) and node.op == "|":
            yield from self._of_constant(node.left, keys)
            yield from self._of_constant(node.right, keys)
        elif (value := literal_value(node)) is not None:
            yield keys, str(value)
        elif isinstance(node, tree.Cast) or (isinstance(node, tree.Unary) and node.op != "sizeof"):
            yield from self._of_constant(node.operand, keys)
        else:
            yield keys, text(node)

    def _macro_form(self, use: tree.Call) -> str:
        return f"{text(use.callee)}({', '.join(map(self._argument_form, use.arguments))})"

    def _argument_form(self, argument: Expr) -> str:
        if _WORD.fullmatch(text(argument)):
            return text(argument)
        is_number = argument in self._constants and (
            not isinstance(argument, tree.Name) or is_constants_name(argument.name)
        )
        return NUMBER if is_number else BLANK


def sightings_in(source: str, callees: Collection[str]) -> Sightings:
    """Of one function's C. `callees` are the functions that its code calls."""
    found: dict[str, set[str]] = {}
    with suppress(RecursionError):
        if function := read_function(source):
            observers = (style_sightings, declaring_sightings, result_sightings, parameter_sightings)
            of_style = chain.from_iterable(observe(function) for observe in observers)
            for keys, form in chain(_Observer(function, callees).sightings(), of_style):
                for key in keys:
                    found.setdefault(key, set()).add(form)
    if UNDECODED.search(source):
        found[ENCODINGS] = {OTHER_THAN_UTF8}
    return {key: sorted(forms) for key, forms in found.items()}
