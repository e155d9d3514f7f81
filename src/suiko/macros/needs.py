"""Rules out, without parsing them, the macros that name something which a function lacks. Those are most."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from suiko.c import tree
from suiko.c.semantics import literal_value
from suiko.c.tokens import integer_value, is_name
from suiko.macros.definitions import PASTE, Definition, Definitions
from suiko.macros.terms import HOLE

# Numbers between these are too large for a member's offset, and too small for a negative one.
_LOWEST_ADDRESS, _NEGATIVE = 0x100000, 0xFFF00000
# Among a function's words if it has such a number.
_AN_ADDRESS = "(an address)"


def is_address(value: int | None) -> bool:
    return value is not None and _LOWEST_ADDRESS <= abs(value) < _NEGATIVE


def words_of(function: tree.Function) -> set[str]:
    """What a macro may name, and still be found in it."""
    own = {node.name for node in tree.walk(function) if isinstance(node, tree.Declare)}
    words = set()
    for node in tree.walk(function):
        if isinstance(node, tree.Field) or (isinstance(node, tree.Name) and node.name not in own):
            words.add(node.name)
        elif isinstance(node, tree.Constant) and is_address(literal_value(node)):
            words.add(_AN_ADDRESS)
    return words


@lru_cache(maxsize=8192)
def _own_members(definition: Definition) -> frozenset[str]:
    """Those that it spells out itself."""
    body, parameters = definition.body, definition.parameters or ()
    pairs = zip(body, body[1:], (*body[2:], ""), strict=False)
    members = (token for before, token, after in pairs if before in (".", "->") and after != PASTE)
    return frozenset(() if "sizeof" in body else members).difference(parameters)


class Needs:
    def __init__(self, definitions: Definitions, words: set[str]) -> None:
        self._definitions, self._words = definitions, words

    def may_have(self, name: str) -> bool:
        """A first look, at a macro's own text."""
        definition = self._definitions.get(name)
        if definition is None:
            return False
        return all(member in self._definitions.macros for member in _own_members(definition) - self._words)

    def is_about_it(self, name: str) -> bool:
        """Whether a macro's own text has one of the function's words; or, if it is an object, may be its address."""
        definition = self._definitions.get(name)
        if definition is None or not self._words.isdisjoint(definition.body):
            return definition is not None
        return _AN_ADDRESS in self._words and definition.parameters is None and definition.body[:3] == ("(", "*", "(")

    def has_all_of(self, tokens: Sequence[str]) -> bool:
        return self._words.issuperset(self.needed_by(tokens))

    def needed_by(self, tokens: Sequence[str]) -> Iterator[str]:
        """The members, variables and functions that an expansion names, and whether it points to a fixed address."""
        if "sizeof" in tokens:
            return
        has_pointer_cast = False
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            has_pointer_cast |= (before, token) == ("*", ")")
            if token[0].isdigit():
                yield from [_AN_ADDRESS] if has_pointer_cast and is_address(integer_value(token)) else []
            elif not is_name(token) or HOLE.search(token):
                continue
            elif before in (".", "->") or after == "(" or self._is_a_variable(token):
                yield token

    def _is_a_variable(self, name: str) -> bool:
        # Asking for its entity would parse it, and all the types that it needs.
        spans = self._definitions.scope.declarations(name)
        return bool(spans) and not any(span.is_type for span in spans)
