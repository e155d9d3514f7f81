"""Proposes the project's spelling for a number, from what its other functions write in the same place.

    a->state = 2;        a->state = STATE_JUMP;       The member is an enum, or is given STATE_ constants
    a->speed = 0x180;    a->speed = Q(1.5);           It is given Q() of other numbers
    a->flags &= -6;      a->flags &= ~(HOT | WET);    It has flags, and each bit has a name
    a->next == 0         a->next == NULL

A number stays unless one spelling is likely.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import Typer, literal_value, wrapped
from suiko.c.tokens import IDENTIFIER
from suiko.c.tree import Expr
from suiko.c.types import Float, Int, Pointer, Type, decayed
from suiko.macros.catalogue import Proposal
from suiko.macros.definitions import Definitions, number_of, rounded
from suiko.macros.numbers.sizes import Sizes
from suiko.macros.numbers.spellings import PLAIN, Spellings, as_use, family_of
from suiko.macros.numbers.vocabulary import Vocabulary
from suiko.macros.places import Keys, Places, by_breadth
from suiko.macros.sighting import AS_A_SET, BARE, POINTER_TESTS, is_among_bits
from suiko.macros.terms import WORD, without_casts
from suiko.macros.usage import ANYWHERE, Usage, refined

# The chance from which a name is written. Each flag of a set needs less, if the set's family is likely.
_LIKELY, _LIKELY_AMONG_FLAGS = 0.75, 0.4
# The same for a macro of plain numbers, such as `Q(1.5)`.
_LIKELY_IN_UNITS = 0.5
# The same for `p != NULL` against a bare `p`, and how many witnesses halve the doubt of it.
_LIKELY_NULL, _DOUBT_OF_NULL = 0.6, 2
_WORD_BITS = 32
# A longer list is more likely to have had a name of its own, or none.
_MOST_FLAGS = 6
# A float with this many digits is not met by chance, and needs no place to vouch for it.
_TELLING_DIGITS = 5
_MAY_BE_A_FLOAT = re.compile(r"\d\.|/")
# `a <= 1` is `a < 2`.
_WITH_THE_NEXT_NUMBER = {"<=": ("<", 1), ">": (">=", 1), ">=": (">", -1)}


class _Number(NamedTuple):
    node: Expr
    value: int
    # Of what it is given to or compared with.
    type: Type | None


class Constants:
    """For one function."""

    def __init__(self, definitions: Definitions, usage: Usage, function: tree.Function, typer: Typer) -> None:
        self._definitions, self._usage, self._function, self._typer = definitions, usage, function, typer
        self._places, self._spellings = Places(function, typer), Spellings(definitions)
        self._sizes = Sizes(definitions, usage, self._places, typer)
        self._vocabularies: dict[Keys, Vocabulary] = {}

    def _vocabulary(self, keys: Keys) -> Vocabulary:
        if keys not in self._vocabularies:
            self._vocabularies[keys] = Vocabulary(keys, self._usage, self._definitions, self._spellings)
        return self._vocabularies[keys]

    def proposals(self) -> Iterator[Proposal]:
        places = self._places
        for node in places.expressions:
            value = literal_value(node.operand if isinstance(node, tree.Cast) else node)
            parent = places.parent[node]
            if isinstance(node, tree.Constant) and isinstance(self._typer(node), Float):
                yield from self._for_float(node)
            if value is None or (isinstance(parent, tree.Unary) and parent.op == "-"):
                continue
            wanted = self._wanted_type(node)
            if isinstance(wanted, Pointer) and value == 0:
                yield from self._for_null(node)
            elif not isinstance(node, tree.Cast):
                yield from self._for_number(_Number(node, value, wanted))

    def selectors(self) -> dict[Expr, str]:
        """The names of the numbers that come before a computed argument, and may say what that is: a register, say."""
        for call in self._places.expressions:
            for node, following in pairwise(call.arguments if isinstance(call, tree.Call) else ()):
                if (value := literal_value(node)) is not None and isinstance(without_casts(following), tree.Binary):
                    self._ways(_Number(node, value, self._wanted_type(node)))
        return self._places.spelled

    def _for_null(self, zero: Expr) -> Iterator[Proposal]:
        """A project with no C yet is taken to want `NULL`. One that tests its pointers bare gets that."""
        everywhere, test = self._usage.at(ANYWHERE), self._places.parent[zero]
        has_null = "NULL" in self._definitions.macros and ("NULL" in everywhere or not everywhere)
        is_test = isinstance(test, tree.Binary) and self._places.is_test(test)
        if isinstance(test, tree.Binary) and is_test and self._is_tested_bare(zero):
            yield Proposal(test, [test.left if test.op == "!=" else tree.Unary("!", test.left)])
        elif has_null:
            yield Proposal(zero, [tree.Name("NULL")])

    def _is_tested_bare(self, zero: Expr) -> bool:
        chance = 1.0
        for circle in self._usage.circles:
            for keys in [(POINTER_TESTS,), *by_breadth(self._places.around(zero))]:
                named, bare = (sum(circle.at(key)[form] for key in keys) for form in ("NULL", BARE))
                chance = refined(chance, named, named + bare, _DOUBT_OF_NULL)
        return chance < _LIKELY_NULL

    def _for_float(self, node: tree.Constant) -> Iterator[Proposal]:
        value = number_of(node, self._typer)
        if not value:
            return
        form, _ = self._vocabulary(self._places.around(node)).likeliest(value, _LIKELY)
        is_telling = float(f"{value:.{_TELLING_DIGITS - 1}g}") != rounded(value)
        if forms := [form] if form else self._floats.get(rounded(value), []) if is_telling else []:
            yield Proposal(node, list(map(_as_tree, forms)))

    @cached_property
    def _floats(self) -> dict[float, list[str]]:
        """The names in use for each, such as `M_PI`, the commonest first."""
        found: dict[float, list[str]] = {}
        for name, _ in self._usage.at(ANYWHERE).most_common():
            if _MAY_BE_A_FLOAT.search(self._definitions.macros.get(name, "")):
                value = self._definitions.number(name)
                if isinstance(value, float):
                    found.setdefault(rounded(value), []).append(name)
        return found

    def _for_number(self, number: _Number) -> Iterator[Proposal]:
        node, parent = number.node, self._places.parent[number.node]
        if ways := self._ways(number):
            yield Proposal(node, ways)
        # Compilers turn the one comparison into the other.
        elif isinstance(parent, tree.Binary) and parent.op in _WITH_THE_NEXT_NUMBER and node is parent.right:
            op, step = _WITH_THE_NEXT_NUMBER[parent.op]
            if ways := self._ways(number._replace(value=number.value + step)):
                yield Proposal(parent, [tree.Binary(op, parent.left, way) for way in ways])

    def _ways(self, number: _Number) -> list[Expr]:
        vocabulary = self._vocabulary(self._places.around(number.node))
        if size := self._sizes.of_the_same_call(number.node, number.value, vocabulary):
            return [size]
        if spelled := self._enumerator(number) or self._learned(number, vocabulary):
            self._places.spelled[number.node] = spelled.spelling if isinstance(spelled, tree.Constant) else ""
            return [self._as_a_known_set(number, spelled)]
        return self._sizes.ways(number.node, number.value, vocabulary)

    def _as_a_known_set(self, number: _Number, spelled: Expr) -> Expr:
        """If most who write these flags here write the same set, in one order and with some that are zero, that."""
        for key in self._places.around(number.node)[:1]:
            sets = self._usage.at(key + AS_A_SET)
            first = next(iter(IDENTIFIER.findall(text(spelled))), "")
            alike = Counter(
                {form: count for form, count in sets.items() if "(" not in form and first in form.split(" | ")}
            )
            for form, count in alike.most_common():
                others = self._usage.at(key)[first] - alike.total()
                if count > max(1, others) and self._definitions.value(form) == number.value:
                    return _joined(form.split(" | "))
        return spelled

    def _enumerator(self, number: _Number) -> Expr | None:
        if not isinstance(number.type, Int) or number.type.basic != "enum":
            return None
        names = self._spellings.enumerators(number.type.alias.rpartition(" ")[2])
        fitting = [name for name in names if self._definitions.value(name) == number.value]
        return _as_tree(fitting[0]) if len(fitting) == 1 else None

    def _learned(self, number: _Number, vocabulary: Vocabulary) -> Expr | None:
        places = self._places
        if number.value == 0 and _is_a_test_of_bits(number.node, places):
            return None
        if form := _likely_form(vocabulary, number.value):
            # Under a cast, an address is plainer than a sum or another cast.
            is_cast = isinstance(places.parent[number.node], tree.Cast)
            return None if is_cast and not _is_one_piece(form) else self._with_named_arguments(form)
        if vocabulary.has_bits and (flags := self._as_flags(number, vocabulary)):
            return flags
        # 0xFD00 is negative, if a signed halfword takes it.
        signed = (
            wrapped(number.value, number.type) if isinstance(number.type, Int) and number.value > 0 else number.value
        )
        if signed >= 0 or is_among_bits(number.node, places):
            return None
        if form := vocabulary.likeliest(signed, _LIKELY)[0] or vocabulary.likeliest(signed % WORD, _LIKELY)[0]:
            return _as_tree(form)
        form = _likely_form(vocabulary, -signed)
        return tree.Unary("-", _as_tree(form)) if "(" in form else None

    def _with_named_arguments(self, form: str) -> Expr:
        """`SONG(4, 29)` may be `SONG(4, SONG_BOSS)`."""
        name, arguments = as_use(form) or ("", [])
        if not any(map(str.isdigit, arguments)):
            return _as_tree(form)
        for position, word in enumerate(arguments):
            if word.isdigit():
                arguments[position] = self._vocabulary((f"{name}/{position}",)).likeliest(int(word), _LIKELY)[0] or word
        return _as_tree(f"{name}({', '.join(arguments)})")

    def _as_flags(self, number: _Number, vocabulary: Vocabulary) -> Expr | None:
        """A mask with most of its bits set clears the others."""
        parent = self._places.parent[number.node]
        bits = 8 * number.type.size if isinstance(number.type, Int) else _WORD_BITS
        cleared = ~number.value % (1 << bits)
        is_mask = isinstance(parent, tree.Binary | tree.Assign) and parent.op == "&"
        clears = is_mask and 2 * cleared.bit_count() < bits
        value = cleared if clears else number.value
        if value <= 0:
            return None
        whole = vocabulary.likeliest(value, _LIKELY)[0]
        names = [whole] if whole else _flags_in(value, vocabulary)
        if not names:
            return None
        return tree.Unary("~", _joined(names)) if clears else _joined(names)

    def _wanted_type(self, node: Expr) -> Type | None:
        """Of what it is given to or compared with."""
        typer, places = self._typer, self._places
        match parent := places.parent[node]:
            case tree.Assign(op="" | "|" | "&"):
                return typer(parent.target)
            case tree.Binary(op="==" | "!=" | "&") if node is parent.right:
                return decayed(typer(parent.left))
            case tree.Declare():
                return parent.type
            case tree.Return():
                return self._function.returns
            case tree.Case() if isinstance(owner := places.parent[places.parent[parent]], tree.Switch):
                return typer(owner.value)
            case tree.Call() if signature := typer.signature(parent):
                return dict(zip(parent.arguments, signature.parameters or (), strict=False)).get(node)
        return None


def _likely_form(vocabulary: Vocabulary, value: int) -> str:
    """A wrong name misleads, where a macro of plain numbers only says the number in the place's units."""
    form, chance = vocabulary.likeliest(value, _LIKELY_IN_UNITS)
    _, arguments = as_use(form) or ("", [])
    is_in_units = bool(arguments) and all(family_of(word) == PLAIN for word in arguments)
    return form if is_in_units or chance >= _LIKELY else ""


def _flags_in(value: int, vocabulary: Vocabulary) -> list[str]:
    """Empty unless every bit has a name, and the set as a whole is likely to be named."""
    found = [vocabulary.likeliest(1 << bit, _LIKELY_AMONG_FLAGS) for bit in range(_WORD_BITS) if value >> bit & 1]
    names = [name for name, _ in found]
    is_likely = sum(chance for _, chance in found) >= _LIKELY * len(found) and len(found) <= _MOST_FLAGS
    return names if all(names) and is_likely and len(set(map(family_of, names))) <= 2 else []


def _joined(flags: list[str]) -> Expr:
    return reduce(lambda left, right: tree.Binary("|", left, right), map(_as_tree, flags))


def _is_one_piece(form: str) -> bool:
    return form.isidentifier() or as_use(form) is not None


def _as_tree(form: str) -> Expr:
    """It is only printed, so it need not be parsed, as long as it holds together."""
    return tree.Constant(form if _is_one_piece(form) else f"({form})")


def _is_a_test_of_bits(zero: Expr, places: Places) -> bool:
    """In `(a & HOT) != 0`, the zero is none of `a`'s values."""
    parent = places.parent[zero]
    return isinstance(parent, tree.Binary) and isinstance(parent.left, tree.Binary) and parent.left.op == "&"
