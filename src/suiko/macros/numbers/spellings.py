"""The ways in which a family of constants could spell a number.

Family    Seen at the place        2, or 0x180, could be
STATE_    STATE_IDLE, STATE_RUN    STATE_JUMP, which has their prefix or is in their enum
Q(        Q(2), Q(0.5)             Q(1.5)
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from suiko.c.printer import number
from suiko.c.tokens import is_name, tokenize
from suiko.macros.definitions import Definitions, arguments_of, rounded
from suiko.macros.solving import solved, worth_of

PLAIN, SIZE = "number", "sizeof("
_USE = re.compile(r"(\w+)\((.*)\)")
_NUMBER = re.compile(r"-?\.?\d[\w.+-]*")
# An argument is at most this many times the largest that was seen, and has at most this many decimals.
_REACH, _MAX_DECIMALS = 4, 5
# With more units than this, any float is a whole number of them.
_LARGEST_COUNT = 1000
# The keyword of an enum's declaration comes within this many characters, after `typedef` at most.
_KEYWORD_REACH = 20
# A macro's name and its arguments, each of them a word that it pastes, or None for any number.
_Template = tuple[str, tuple[str | None, ...]]


def family_of(form: str) -> str:
    """`STATE_` for `STATE_JUMP`, and `Q(` for `Q(1.5)`."""
    if _NUMBER.fullmatch(form):
        return PLAIN
    if form.lower() in ("true", "false"):
        return "truth"
    found = re.match(r"[^\W_]+_(?=\w+$)|\w+\((?=[^()]*(?:\([^()]*\)[^()]*)*\)$)", form)
    return found[0] if found else form


def as_use(form: str) -> tuple[str, list[str]] | None:
    """A macro's name, and its arguments."""
    found = _USE.fullmatch(form) if family_of(form).endswith("(") and not form.startswith(SIZE) else None
    return (found[1], ["".join(tokens) for tokens in arguments_of(tokenize(found[2]))]) if found else None


def _filled(template: _Template, numbers: Sequence[object]) -> str:
    left = iter(numbers)
    return f"{template[0]}({', '.join(word or str(next(left)) for word in template[1])})"


class Spellings:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._prefixed: dict[str, list[str]] = {}

    def enumerators(self, name: str) -> list[str]:
        """Of the enum that declares the name."""
        enums = [span for span in self._definitions.scope.declarations(name) if "enum" in span.text[:_KEYWORD_REACH]]
        return [other for span in enums for other in span.names]

    def like(self, seen: Counter[str], value: float) -> Counter[str]:
        """Those that are like the forms of one family, each with the count of the forms that vouch for it."""
        if all(map(str.isidentifier, seen)):
            return Counter(name for name in self._relatives(list(seen)) if self._number(name) == value)
        found: Counter[str] = Counter()
        for template, uses in self._templates(seen).items():
            if value and (
                use := self._solved(template, uses, value) if isinstance(value, int) else self._scaled(template, value)
            ):
                found[use] += len(uses)
        return found

    def _number(self, form: str) -> float | None:
        value = self._definitions.number(form)
        return None if value is None else rounded(value)

    def _scaled(self, template: _Template, value: float) -> str | None:
        """`DEG_TO_RAD(90)`: a float that is a whole number of the macro's units."""
        unit = self._number(_filled(template, [1])) if template[1].count(None) == 1 else None
        use = _filled(template, [round(value / unit)]) if unit and abs(value / unit) < _LARGEST_COUNT else None
        return use if use and self._number(use) == value else None

    def _relatives(self, names: list[str]) -> list[str]:
        """One enumerator vouches for its whole enum, but it takes two macros to make a prefix a family."""
        relatives: dict[str, None] = {}
        for name in names:
            if name not in relatives:
                relatives.update(dict.fromkeys(self.enumerators(name)))
        columns = zip(*(name.split("_")[:-1] for name in names), strict=False)
        prefix = "".join(f"{words[0]}_" for words in takewhile(lambda words: len(set(words)) == 1, columns))
        if prefix and len(names) > 1:
            if prefix not in self._prefixed:
                self._prefixed[prefix] = [name for name in self._definitions.macros if name.startswith(prefix)]
            relatives.update(dict.fromkeys(self._prefixed[prefix]))
        return list(relatives)

    def _templates(self, seen: Counter[str]) -> dict[_Template, list[list[str]]]:
        """Each with the numbers that every use has given it."""
        found: dict[_Template, list[list[str]]] = {}
        for name, arguments in filter(None, map(as_use, seen.elements())):
            template: _Template = (name, (None,) * len(arguments))
            if self._number(_filled(template, [0] * len(arguments))) is None:
                template = (name, tuple(word if is_name(word) else None for word in arguments))
            numbers = [word for word, kept in zip(arguments, template[1], strict=True) if kept is None]
            if numbers:
                found.setdefault(template, []).append(numbers)
        return found

    def _solved(self, template: _Template, uses: list[list[str]], value: int) -> str | None:
        def evaluate(numbers: Sequence[float]) -> int | None:
            return self._definitions.value(_filled(template, numbers))

        columns = list(zip(*uses, strict=True))
        with_point = sum("." in word for word in columns[0])
        arguments: Sequence[float] | None = solved(evaluate, len(columns), value)
        if len(columns) == 1 and with_point and (arguments is None or with_point == len(uses)):
            worth = worth_of(evaluate, 1, 0)
            fraction = round(value / worth, _MAX_DECIMALS) if worth else 0
            arguments = [fraction] if fraction > 0 and fraction * worth == value == evaluate([fraction]) else None
        if arguments is None:
            return None
        largest = max(abs(self._definitions.number(word) or 0) for column in columns for word in set(column))
        if max(arguments) > _REACH * max(largest, 1):
            return None
        is_hexadecimal = 2 * sum("x" in word for word in columns[0]) > len(uses)
        return _filled(
            template, [number(each) if is_hexadecimal and isinstance(each, int) else each for each in arguments]
        )
