"""Proposes the project's spelling for a number, from what its other functions write in the same place.

    a->state = 2;        a->state = STATE_JUMP;       The member is an enum, or is given STATE_ constants
    a->speed = 0x180;    a->speed = Q(1.5);           It is given Q() of other numbers
    a->flags &= -6;      a->flags &= ~(HOT | WET);    It has flags, and each bit has a name
    a->next == 0         a->next == NULL

A number stays unless one spelling clearly fits.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, reduce

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.semantics import Typer, literal_value
from suiko.c.tokens import is_name, tokenize
from suiko.c.tree import Expr
from suiko.c.types import Int, Pointer, Type
from suiko.macros.definitions import Definitions
from suiko.macros.expressions import DISTINCT_SHARE
from suiko.macros.places import Places, is_loose
from suiko.macros.usage import ANYWHERE, BITS, BLANK, Usage, is_among_bits

# A family has a place if it is this share of the constants there. A loose place needs more, and several functions.
_SHARE, _LOOSE_SHARE, _LOOSE_WITNESSES = 0.55, 0.75, 3
# A macro whose last argument is a number: `Q(1.5)`, `FLAG(PRIORITY, 2)`.
_WITH_A_NUMBER = re.compile(r"(\w+\((?:[^()]*, )?)(-?(?:0x[\dA-Fa-f]+|\d+\.?\d*))\)")
# An argument is at most this many times the largest that was seen, and has at most this many decimals.
_REACH, _MAX_DECIMALS = 4, 5
# The keyword of an enum's declaration comes within this many characters, after `typedef` at most.
_KEYWORD_REACH = 20
_WORD_BITS = 32
_PLAIN = "number"


def _family(form: str) -> str:
    """`STATE_` for `STATE_JUMP`, and `Q(` for `Q(1.5)`."""
    if form.lstrip("-").isdigit():
        return _PLAIN
    if form.lower() in ("true", "false"):
        return "truth"
    found = re.match(r"[^\W_]+_(?=\w+$)|\w+\(", form)
    return found[0] if found else form


def _enumerators(context: Context, name: str) -> list[str]:
    """Of the enum that declares the name."""
    enums = [span for span in context.declarations(name) if "enum" in span.text[:_KEYWORD_REACH]]
    return [other for span in enums for other in span.names]


class _Vocabulary:
    """The constants of one place."""

    def __init__(self, key: str, usage: Usage, definitions: Definitions, context: Context) -> None:
        self._definitions, self._context, self._is_loose = definitions, context, is_loose(key)
        self.has_bits = BITS in usage.at(key)
        # One that has no value here is of another file, or no constant at all.
        self.counts = Counter(
            {form: count for form, count in usage.at(key).items() if definitions.value(form) is not None}
        )
        self._families: Counter[str] = Counter()
        for form, count in usage.at(key).items():
            # Zero is written plainly even among names. Another file's names show that the place has several families.
            if form != "0" and (form in self.counts or (form.isupper() and BLANK + ")" not in form)):
                self._families[_family(form)] += count

    @cached_property
    def _ruling(self) -> list[str]:
        """The forms of the family that has the place, if one has."""
        for family, count in self._families.most_common(1):
            share = _LOOSE_SHARE if self._is_loose else _SHARE
            is_witnessed = count >= _LOOSE_WITNESSES or not self._is_loose
            if family != _PLAIN and is_witnessed and count >= share * self._families.total():
                return [form for form in self.counts if _family(form) == family]
        return []

    def spelling(self, value: int) -> str | None:
        seen = Counter({form: n for form, n in self.counts.items() if self._definitions.value(form) == value})
        for form, count in seen.most_common(1):
            if _family(form) == _PLAIN or 2 * count <= seen.total():
                return None
            is_habit = count >= (_LOOSE_WITNESSES if self._is_loose else 2)
            return form if (is_habit or form in self._ruling) and self._says_which(form) else None
        if not self._ruling:
            return None
        if all(map(is_name, self._ruling)) and "(" not in self._ruling[0]:
            return self._relative(value)
        return self._solved(value) if value else None

    def _says_which(self, form: str) -> bool:
        """A size is the same for many things, so it does not say which is meant."""
        if "sizeof" in form:
            return self.counts[form] >= _LOOSE_WITNESSES and form in self._ruling and len(self._ruling) == 1
        if "(" not in form or _WITH_A_NUMBER.fullmatch(form):
            return True
        alike = [other for other in self.counts if _family(other) == _family(form)]
        return len(set(map(self._definitions.value, alike))) >= DISTINCT_SHARE * len(alike)

    @cached_property
    def _relatives(self) -> set[str]:
        """One enumerator vouches for its whole enum, but it takes two macros to make a prefix a family."""
        names = {other for name in self._ruling for other in _enumerators(self._context, name)}
        prefix = os.path.commonprefix(self._ruling).rpartition("_")[0]
        if prefix and len(self._ruling) > 1:
            names.update(name for name in self._definitions.macros if name.startswith(prefix + "_"))
        return names

    def _relative(self, value: int) -> str | None:
        fitting = [name for name in self._relatives if self._definitions.value(name) == value]
        return fitting[0] if len(fitting) == 1 else None

    def _solved(self, value: int) -> str | None:
        """The ruling macro, with the argument that gives the value."""
        arguments: dict[str, list[str]] = {}
        for found in filter(None, map(_WITH_A_NUMBER.fullmatch, self._ruling)):
            arguments.setdefault(found[1], []).append(found[2])
        uses = [self._solved_for(head, seen, value) for head, seen in arguments.items()]
        fitting = [use for use in uses if use and self._definitions.value(use) == value]
        return fitting[0] if len(fitting) == 1 else None

    def _solved_for(self, head: str, seen: list[str], value: int) -> str | None:
        """Takes the macro to be linear in its last argument."""
        at_zero, at_one = self._definitions.value(f"{head}0)"), self._definitions.value(f"{head}1)")
        if at_zero is None or at_one is None or at_zero == at_one:
            return None
        argument = (value - at_zero) / (at_one - at_zero)
        largest = max(abs(int(number, 16) if "x" in number else float(number)) for number in seen)
        with_point = sum("." in number for number in seen)
        if not 0 < argument <= _REACH * max(largest, 1):
            return None
        if argument.is_integer():
            return f"{head}{argument if with_point == len(seen) else int(argument)})"
        return f"{head}{argument})" if with_point and round(argument, _MAX_DECIMALS) == argument else None

    def flags(self, value: int) -> list[str]:
        """Empty unless every bit has a name."""
        names = [self.spelling(1 << bit) for bit in range(_WORD_BITS) if value >> bit & 1]
        return [name for name in names if name] if all(names) else []


class Constants:
    def __init__(self, definitions: Definitions, usage: Usage, context: Context) -> None:
        self._definitions, self._usage, self._context = definitions, usage, context
        self._vocabularies: dict[str, _Vocabulary] = {}
        everywhere = usage.at(ANYWHERE)
        # A project with no C yet is taken to want it.
        self._uses_null = "NULL" in definitions.macros and ("NULL" in everywhere or not everywhere)

    def proposals(self, function: tree.Function, places: Places, typer: Typer) -> Iterator[tuple[Expr, list[Expr]]]:
        """Each number that has a spelling, with that."""
        for node in places.expressions:
            value = literal_value(node.operand if isinstance(node, tree.Cast) else node)
            parent = places.parent[node]
            if value is None or (isinstance(parent, tree.Unary) and parent.op == "-"):
                continue
            wanted = _wanted_type(node, function, places, typer)
            if isinstance(wanted, Pointer):
                if value == 0 and self._uses_null:
                    yield node, [tree.Name("NULL")]
            elif not isinstance(node, tree.Cast) and (spelled := self._spelled(node, value, wanted, places)):
                yield node, [spelled]

    def _spelled(self, node: Expr, value: int, wanted: Type | None, places: Places) -> Expr | None:
        if isinstance(wanted, Int) and wanted.basic == "enum":
            names = _enumerators(self._context, wanted.alias.rpartition(" ")[2])
            fitting = [name for name in names if self._definitions.value(name) == value]
            if len(fitting) == 1:
                return tree.Name(fitting[0])
        if value == 0 and _is_a_test_of_bits(node, places):
            return None
        # The most telling place that has any constants decides.
        vocabulary = next((found for key in places.around(node) if (found := self._vocabulary(key)).counts), None)
        if vocabulary is None:
            return None
        if form := vocabulary.spelling(value):
            return _as_tree(form)
        if vocabulary.has_bits and (flags := _as_flags(node, value, wanted, vocabulary, places)):
            return flags
        if value < 0 and not is_among_bits(node, places) and (form := vocabulary.spelling(-value)) and "(" in form:
            return tree.Unary("-", _as_tree(form))
        return None

    def _vocabulary(self, key: str) -> _Vocabulary:
        if key not in self._vocabularies:
            self._vocabularies[key] = _Vocabulary(key, self._usage, self._definitions, self._context)
        return self._vocabularies[key]


def _as_tree(form: str) -> Expr:
    """It is only printed, so it need not be parsed, as long as it holds together."""
    is_one_piece = len(tokenize(form)) == 1 or re.fullmatch(r"\w+\([^()]*\)", form)
    return tree.Constant(form if is_one_piece else f"({form})")


def _is_a_test_of_bits(zero: Expr, places: Places) -> bool:
    """In `(a & HOT) != 0`, the zero is none of `a`'s values."""
    parent = places.parent[zero]
    return isinstance(parent, tree.Binary) and isinstance(parent.left, tree.Binary) and parent.left.op == "&"


def _as_flags(node: Expr, value: int, wanted: Type | None, vocabulary: _Vocabulary, places: Places) -> Expr | None:
    """A mask with most of its bits set clears the others."""
    parent = places.parent[node]
    bits = 8 * wanted.size if isinstance(wanted, Int) else _WORD_BITS
    cleared = ~value % (1 << bits)
    is_mask = isinstance(parent, tree.Binary | tree.Assign) and parent.op == "&"
    clears = is_mask and 2 * cleared.bit_count() < bits
    if value < 0 and not clears:
        return None
    whole = vocabulary.spelling(cleared) if clears and cleared else None
    names = [whole] if whole else vocabulary.flags(cleared if clears else value)
    if not names:
        return None
    flags = reduce(lambda left, right: tree.Binary("|", left, right), map(_as_tree, names))
    return tree.Unary("~", flags) if clears else flags


def _wanted_type(node: Expr, function: tree.Function, places: Places, typer: Typer) -> Type | None:
    """Of what it is given to or compared with."""
    match parent := places.parent[node]:
        case tree.Assign(op="" | "|" | "&"):
            return typer(parent.target)
        case tree.Binary(op="==" | "!=" | "&") if node is parent.right:
            return typer(parent.left)
        case tree.Declare():
            return parent.type
        case tree.Return():
            return function.returns
        case tree.Case() if isinstance(owner := places.parent[places.parent[parent]], tree.Switch):
            return typer(owner.value)
        case tree.Call() if signature := typer.signature(parent):
            return dict(zip(parent.arguments, signature.parameters or (), strict=False)).get(node)
    return None
