"""Proposes the project's spelling for a number, from what its other functions write in the same place.

    a->state = 2;        a->state = STATE_JUMP;       The member is an enum, or is given STATE_ constants
    a->speed = 0x180;    a->speed = Q(1.5);           It is given Q() of other numbers
    a->flags &= -6;      a->flags &= ~(HOT | WET);    It has flags, and each bit has a name
    a->next == 0         a->next == NULL

A number stays unless one spelling clearly fits.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import takewhile
from typing import NamedTuple

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.printer import text
from suiko.c.semantics import Typer, literal_value, wrapped
from suiko.c.tokens import is_name
from suiko.c.tree import Expr
from suiko.c.types import Array, Int, Pointer, Struct, Type, decayed, unqualified
from suiko.macros.definitions import Definitions
from suiko.macros.expressions import DISTINCT_SHARE, Proposal
from suiko.macros.places import Keys, Places, is_loose
from suiko.macros.usage import ANYWHERE, BITS, BLANK, Usage, is_among_bits

# A family has a place if it is these shares of the names there, and of all its constants, plain numbers included.
_SHARE_OF_NAMES, _SHARE_OF_ALL = 0.7, 0.35
# A loose place needs more, and several functions.
_LOOSE_SHARE, _LOOSE_WITNESSES = 0.7, 3
# Unfinished C has plain numbers for what has a name, so a name needs only this share of the spellings of its value.
_SHARE_OF_VALUE = 1 / 3
# A macro whose last argument is a number: `Q(1.5)`, `FLAG(PRIORITY, 2)`.
_WITH_A_NUMBER = re.compile(r"(\w+\((?:[^()]*, )?)(-?(?:0x[\dA-Fa-f]+|\d+\.?\d*))\)")
# An argument is at most this many times the largest that was seen, and has at most this many decimals.
_REACH, _MAX_DECIMALS = 4, 5
# The keyword of an enum's declaration comes within this many characters, after `typedef` at most.
_KEYWORD_REACH = 20
_WORD_BITS = 32
_PLAIN, _SIZE = "number", "sizeof("
_NAME_IN_CAPITALS = re.compile(r"[A-Z]\w*[A-Z0-9]")
# `a <= 1` is `a < 2`.
_WITH_THE_NEXT_NUMBER = {"<=": "<", ">": ">="}


class _Number(NamedTuple):
    node: Expr
    value: int
    # Of what it is given to or compared with.
    type: Type | None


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

    def __init__(self, keys: Keys, usage: Usage, definitions: Definitions, context: Context) -> None:
        self._definitions, self._context, self._is_loose = definitions, context, any(map(is_loose, keys))
        sighted = sum(map(usage.at, keys), Counter[str]())
        self.has_bits = bool(sighted.pop(BITS, 0))
        # One that has no value here is of another file, or no constant at all.
        self.counts = Counter({form: count for form, count in sighted.items() if definitions.value(form) is not None})
        self.families: Counter[str] = Counter()
        for form, count in sighted.items():
            # Zero is written plainly even among names. Another file's names show that the place has several families.
            if form != "0" and (form in self.counts or form.startswith(_SIZE) or _NAME_IN_CAPITALS.fullmatch(form)):
                self.families[_family(form)] += count

    @cached_property
    def ruling_family(self) -> str:
        """Empty unless one has the place."""
        named = Counter({family: count for family, count in self.families.items() if family != _PLAIN})
        for family, count in named.most_common(1):
            if self._is_loose:
                return family if count >= max(_LOOSE_WITNESSES, _LOOSE_SHARE * self.families.total()) else ""
            if count >= max(_SHARE_OF_NAMES * named.total(), _SHARE_OF_ALL * self.families.total()):
                return family
        return ""

    @cached_property
    def _ruling(self) -> list[str]:
        return [form for form in self.counts if _family(form) == self.ruling_family]

    def has_seen(self, value: int) -> bool:
        return value in map(self._definitions.value, self.counts)

    def spelling(self, value: int) -> str | None:
        seen = Counter({form: n for form, n in self.counts.items() if self._definitions.value(form) == value})
        if any(_family(form) != _PLAIN for form in seen):
            return self._favourite(value, seen)
        # A value that several functions write plainly has no name, or they would know it.
        if seen.total() > 1 or (seen and value <= 1):
            return None
        if not self._ruling:
            return None
        if all(map(is_name, self._ruling)) and "(" not in self._ruling[0]:
            return self._relative(value)
        return self._solved(value) if value else None

    def _favourite(self, value: int, seen: Counter[str]) -> str | None:
        """Of the ways in which the value has been written here."""
        named = Counter({form: count for form, count in seen.items() if _family(form) != _PLAIN})
        form, count = named.most_common(1)[0]
        is_habit = count >= (_LOOSE_WITNESSES if self._is_loose else 2)
        # 0 and 1 mean too many things for a minority to name them.
        is_lenient = value > 1 and not self._is_loose and 2 * count > named.total()
        has_share = count >= _SHARE_OF_VALUE * seen.total() if is_lenient else 2 * count > seen.total()
        return form if has_share and (is_habit or form in self._ruling) and self._says_which(form) else None

    def _says_which(self, form: str) -> bool:
        """A size is the same for many things, so it does not say which is meant."""
        if "sizeof" in form:
            return self.counts[form] >= _SHARE_OF_NAMES * self.families.total()
        if "(" not in form or _WITH_A_NUMBER.fullmatch(form):
            return True
        alike = [other for other in self.counts if _family(other) == _family(form)]
        return len(set(map(self._definitions.value, alike))) >= DISTINCT_SHARE * len(alike)

    @cached_property
    def _relatives(self) -> set[str]:
        """One enumerator vouches for its whole enum, but it takes two macros to make a prefix a family."""
        names = {other for name in self._ruling for other in _enumerators(self._context, name)}
        columns = zip(*(name.split("_")[:-1] for name in self._ruling), strict=False)
        prefix = "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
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
        self._vocabularies: dict[Keys, _Vocabulary] = {}
        everywhere = usage.at(ANYWHERE)
        # A project with no C yet is taken to want it.
        self._uses_null = "NULL" in definitions.macros and ("NULL" in everywhere or not everywhere)

    def proposals(self, function: tree.Function, places: Places, typer: Typer) -> Iterator[Proposal]:
        for node in places.expressions:
            value = literal_value(node.operand if isinstance(node, tree.Cast) else node)
            parent = places.parent[node]
            if value is None or (isinstance(parent, tree.Unary) and parent.op == "-"):
                continue
            wanted = _wanted_type(node, function, places, typer)
            if isinstance(wanted, Pointer):
                if value == 0 and self._uses_null:
                    yield Proposal(node, [tree.Name("NULL")])
            elif not isinstance(node, tree.Cast):
                yield from self._for_number(_Number(node, value, wanted), places, typer)

    def _for_number(self, number: _Number, places: Places, typer: Typer) -> Iterator[Proposal]:
        node, parent = number.node, places.parent[number.node]
        if ways := self._ways(number, places, typer):
            yield Proposal(node, ways)
            return
        # Compilers turn the one comparison into the other.
        if isinstance(parent, tree.Binary) and (op := _WITH_THE_NEXT_NUMBER.get(parent.op)) and node is parent.right:
            following = self._ways(number._replace(value=number.value + 1), places, typer)
            if following:
                yield Proposal(parent, [tree.Binary(op, parent.left, way) for way in following])

    def _ways(self, number: _Number, places: Places, typer: Typer) -> list[Expr]:
        if spelled := self._enumerator(number) or self._size(number, places, typer) or self._learned(number, places):
            return [spelled]
        if count := self._count(number, places, typer):
            # A size has no sign, which changes the comparison.
            return [count, tree.Cast(self._context.integer(4, signed=True), count)]
        return []

    @cached_property
    def _counting_macro(self) -> str | None:
        """The commonest that divides one size by another."""
        for form, _ in self._usage.at(ANYWHERE).most_common():
            name = form.removesuffix(f"({BLANK})")
            definition = self._definitions.get(name)
            if definition and name != form and definition.body.count("sizeof") == 2 and "/" in definition.body:
                return name
        return None

    def _count(self, number: _Number, places: Places, typer: Typer) -> Expr | None:
        """For the limit of a loop over the whole of one array, or the argument that says how long another is."""
        if not self._counting_macro:
            return None
        elements = [places.parent[use] for use in places.counter_uses(number.node)]
        counted = [element.base for element in elements if isinstance(element, tree.Index)]
        call, form = places.parent[number.node], f"{self._counting_macro}({BLANK})"
        if isinstance(call, tree.Call) and any(form in self._usage.at(key) for key in places.around(number.node)):
            counted += call.arguments
        arrays = {}
        for node in counted:
            ctype = typer(node)
            if isinstance(ctype, Array) and ctype.count == number.value and "[" not in text(node):
                arrays[text(node)] = node
        return tree.Call(tree.Name(self._counting_macro), tuple(arrays.values())) if len(arrays) == 1 else None

    def _enumerator(self, number: _Number) -> Expr | None:
        if not isinstance(number.type, Int) or number.type.basic != "enum":
            return None
        names = _enumerators(self._context, number.type.alias.rpartition(" ")[2])
        fitting = [name for name in names if self._definitions.value(name) == number.value]
        return tree.Name(fitting[0]) if len(fitting) == 1 else None

    def _size(self, number: _Number, places: Places, typer: Typer) -> Expr | None:
        """Where the project gives sizes: that of the one struct of that size that a local is, or points to."""
        if self._vocabulary(places.around(number.node)).ruling_family != _SIZE:
            return None
        structs = set()
        for name in places.locals:
            ctype = decayed(typer(tree.Name(name)))
            ctype = ctype.to if isinstance(ctype, Pointer) else ctype
            if isinstance(ctype, Struct) and self._context.size_of(ctype) == number.value:
                structs.add(unqualified(ctype))
        return tree.SizeOf(structs.pop()) if len(structs) == 1 else None

    def _learned(self, number: _Number, places: Places) -> Expr | None:
        if number.value == 0 and _is_a_test_of_bits(number.node, places):
            return None
        keys = places.around(number.node)
        exact = self._vocabulary(tuple(key for key in keys if not is_loose(key)))
        if (spelled := _in_words_of(exact, number, places)) or exact.has_seen(number.value):
            return spelled
        # What other structs have in a member of that name counts only if this one has nothing else there.
        loose = self._vocabulary(tuple(filter(is_loose, keys)))
        agrees = exact.families.keys() <= {loose.ruling_family} or loose.ruling_family in exact.families
        return _in_words_of(loose, number, places) if agrees else None

    def _vocabulary(self, keys: Keys) -> _Vocabulary:
        if keys not in self._vocabularies:
            self._vocabularies[keys] = _Vocabulary(keys, self._usage, self._definitions, self._context)
        return self._vocabularies[keys]


def _in_words_of(vocabulary: _Vocabulary, number: _Number, places: Places) -> Expr | None:
    if form := vocabulary.spelling(number.value):
        # Under a cast, an address is plainer than a sum or another cast.
        is_cast = isinstance(places.parent[number.node], tree.Cast)
        return None if is_cast and not _is_one_piece(form) else _as_tree(form)
    if vocabulary.has_bits and (flags := _as_flags(*number, vocabulary, places)):
        return flags
    # 0xFD00 is negative, if a signed halfword takes it.
    signed = wrapped(number.value, number.type) if isinstance(number.type, Int) else number.value
    if signed >= 0 or is_among_bits(number.node, places):
        return None
    if form := vocabulary.spelling(signed):
        return _as_tree(form)
    form = vocabulary.spelling(-signed)
    return tree.Unary("-", _as_tree(form)) if form and "(" in form else None


def _is_one_piece(form: str) -> bool:
    return re.fullmatch(r"\w+(\([^()]*\))?", form) is not None


def _as_tree(form: str) -> Expr:
    """It is only printed, so it need not be parsed, as long as it holds together."""
    return tree.Constant(form if _is_one_piece(form) else f"({form})")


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
