"""What a use of a macro comes to: its expansion as a tree, and its value if it is a constant.

Hundreds of uses are tried for each function, and any may be malformed, so they are expanded here and not by `cpp`.
This only proposes. What is written with it goes through the real preprocessor when it is judged.
"""

import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from suiko.c import tree
from suiko.c.parser import Parser
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, wrapped
from suiko.c.statements import StatementParser
from suiko.c.tokens import skip_group, tokenize
from suiko.c.tree import Expr
from suiko.c.types import Float, Int
from suiko.errors import ParseError

_DEFINE = re.compile(r"\s*#\s*define\s+\w+(?:\(([^)]*)\))?(.*)", re.S)
_PASTE = "\0"
# For the tokens of one use, those of the macros inside it included. No person's expression comes near.
_MAX_TOKENS = 3000
_FLOAT_FOLDS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Definition(NamedTuple):
    # None for a macro that takes no brackets.
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


@lru_cache(maxsize=8192)
def _definition(line: str) -> Definition:
    found = _DEFINE.match(line)
    assert found
    parameters = None if found[1] is None else tuple(found[1].replace(",", " ").split())
    # The semicolon keeps a `#` at the start from being read as a directive.
    return Definition(parameters, tuple(tokenize(";" + found[2].replace("##", _PASTE))[1:]))


def _arguments(tokens: list[str]) -> list[list[str]]:
    """Of what stands between a use's brackets."""
    arguments: list[list[str]] = [[]]
    position = 0
    while position < len(tokens):
        end = skip_group(tokens, position)
        if tokens[position] == ",":
            arguments.append([])
        else:
            arguments[-1] += tokens[position:end]
        position = end
    return arguments if tokens else []


class Definitions:
    def __init__(self, macros: Mapping[str, str], scope: Scope) -> None:
        """`macros` has each one's `#define` line."""
        self.macros, self.scope = macros, scope
        self._values: dict[str, int | None] = {}
        self._tokens_left = 0

    def get(self, name: str) -> Definition | None:
        return _definition(self.macros[name]) if name in self.macros else None

    def tokens(self, use: str) -> list[str]:
        """Of its expansion. Empty if it cannot be expanded."""
        self._tokens_left = _MAX_TOKENS
        with suppress(ParseError, RecursionError):
            return self._expanded(tokenize(use), frozenset())
        return []

    def expression(self, tokens: list[str]) -> Expr | None:
        """None unless they are one whole expression."""
        with suppress(ParseError, RecursionError):
            parser = Parser(" ".join(tokens), self.scope.child())
            node = parser.expression()
            return None if parser.next else node
        return None

    def block(self, tokens: list[str]) -> tree.Block | None:
        """None unless they are whole statements."""
        with suppress(ParseError, RecursionError):
            parser = StatementParser(f"{{ {' '.join(tokens)}; }}", self.scope.child())
            block = parser.body()
            return None if parser.next else block
        return None

    def value(self, use: str) -> int | None:
        """Of an integer constant expression, such as `Q(1.5)`."""
        if use.isdigit():
            return int(use)
        if use not in self._values:
            node = self.expression(self.tokens(use))
            value = number_of(node, Typer(self.scope)) if node else None
            self._values[use] = value if isinstance(value, int) else None
        return self._values[use]

    def _expanded(self, tokens: list[str], active: frozenset[str]) -> list[str]:
        """`active` has the macros that are being expanded, which C does not expand again."""
        self._tokens_left -= len(tokens)
        if self._tokens_left < 0:
            raise ParseError("the expansion is too long")
        result: list[str] = []
        position = 0
        while position < len(tokens):
            name = tokens[position]
            position += 1
            definition = None if name in active else self.get(name)
            if definition and definition.parameters is None:
                result += self._expanded(self._substituted(definition, [], active), active | {name})
            elif definition and tokens[position : position + 1] == ["("]:
                end = skip_group(tokens, position)
                arguments = _arguments(tokens[position + 1 : end - 1])
                result += self._expanded(self._substituted(definition, arguments, active), active | {name})
                position = end
            else:
                result.append(name)
        return result

    def _substituted(self, definition: Definition, arguments: list[list[str]], active: frozenset[str]) -> list[str]:
        parameters, body = definition.parameters or (), definition.body
        if len(arguments) != len(parameters) or "#" in body or "..." in parameters:
            raise ParseError("the arguments do not fit, or one is made a string")
        given = dict(zip(parameters, arguments, strict=True))
        result: list[str] = []
        for before, token, after in zip(("", *body), body, (*body[1:], ""), strict=False):
            if token == _PASTE:
                continue
            tokens = given.get(token, [token])
            if token in given and _PASTE not in (before, after):
                tokens = self._expanded(tokens, active)
            if before == _PASTE and result and tokens:
                tokens = [result.pop() + tokens[0], *tokens[1:]]
            result += tokens
        return result


def number_of(node: Expr, typer: Typer) -> int | float | None:
    """The value of a constant expression. Unlike the compiler's own, those of macros often go by way of floats."""
    match node:
        case tree.Constant() if isinstance(typer(node), Float):
            with suppress(ValueError):
                return float(node.spelling.rstrip("fFlL"))
        case tree.Cast():
            value = number_of(node.operand, typer)
            if value is not None and isinstance(node.type, Int):
                return wrapped(int(value), node.type) if abs(value) < 2**64 else None
            return float(value) if value is not None and isinstance(node.type, Float) else value
        case tree.Unary(op="-"):
            value = number_of(node.operand, typer)
            return None if value is None else -value
        case tree.Binary():
            return _of_binary(node, typer)
        case tree.Field() | tree.Index() | tree.Call() | tree.Assign():
            return None
    return typer.constant(node)


def _of_binary(node: tree.Binary, typer: Typer) -> int | float | None:
    left = number_of(node.left, typer)
    right = None if left is None else number_of(node.right, typer)
    if left is None or right is None:
        return None
    if isinstance(left, int) and isinstance(right, int):
        return typer.constant(tree.Binary(node.op, _literal(left), _literal(right)))
    if node.op not in _FLOAT_FOLDS or (node.op == "/" and right == 0):
        return None
    return float(_FLOAT_FOLDS[node.op](left, right))


@lru_cache(maxsize=1024)
def _literal(value: int) -> Expr:
    return tree.Unary("-", tree.Constant(str(-value))) if value < 0 else tree.Constant(str(value))
