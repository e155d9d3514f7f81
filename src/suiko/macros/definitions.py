"""What a use of a macro comes to: its expansion as a tree, and its value if it is a constant.

An inline function counts as a macro, since the code shows its body and no call.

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
from suiko.c.context import Context
from suiko.c.parser import Parser
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, wrapped
from suiko.c.statements import StatementParser
from suiko.c.tokens import integer_value, is_name, skip_group, tokenize
from suiko.c.tree import Expr
from suiko.c.types import Float, Int, Signature
from suiko.errors import ParseError

_DEFINE = re.compile(r"\s*#\s*define\s+\w+(?:\(([^)]*)\))?(.*)", re.S)
# Stands for `##`.
PASTE = "\0"
_REST, _REST_AS_USED = "...", "__VA_ARGS__"
_INLINE = re.compile(r"[^{]*\b(?:__)?inline(?:__)?\b")
_FLOAT_DIGITS = 6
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
    return Definition(parameters, tuple(tokenize(";" + found[2].replace("##", PASTE))[1:]))


def arguments_of(tokens: list[str]) -> list[list[str]]:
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


def _as_a_macro(parameters: tuple[str, ...], body: list[str]) -> Definition:
    """From an inline function. Unlike a macro's, its arguments hold together, and a member may be named like one."""
    if body[1] == "return" and body.count(";") == 1:
        body = ["(", *body[2:-2], ")"]
    tokens: list[str] = []
    for before, token in zip(["", *body], body, strict=False):
        tokens += ["(", f"${token}", ")"] if token in parameters and before not in (".", "->") else [token]
    return Definition(tuple(f"${name}" for name in parameters), tuple(tokens))


def _given(parameters: tuple[str, ...], arguments: list[list[str]]) -> dict[str, list[str]]:
    """The tokens that each parameter stands for."""
    if parameters and parameters[-1].endswith(_REST):
        named = len(parameters) - 1
        rest = [token for argument in arguments[named:] for token in (",", *argument)]
        parameters = (*parameters[:named], parameters[-1].removesuffix(_REST) or _REST_AS_USED)
        arguments = [*arguments[:named], rest[1:]]
    if len(arguments) != len(parameters):
        raise ParseError("the arguments do not fit")
    return dict(zip(parameters, arguments, strict=True))


class Definitions:
    # For the tokens of one use, those of the macros inside it included. No person's expression comes near.
    max_tokens = 3000

    def __init__(self, macros: Mapping[str, str], scope: Context, inner_scope: Scope | None = None) -> None:
        """`macros` has each one's `#define` line. `inner_scope` has the types of a candidate that uses them."""
        self.macros, self.scope, self.inner_scope = macros, scope, inner_scope or scope
        self._numbers: dict[str, int | float | None] = {}
        self._inline_functions: dict[str, Definition | None] = {}
        self._tokens_left = 0

    def get(self, name: str) -> Definition | None:
        if name in self.macros:
            return _definition(self.macros[name])
        if name not in self._inline_functions:
            self._inline_functions[name] = self._inline_function(name)
        return self._inline_functions[name]

    def is_empty(self, name: str) -> bool:
        definition = self.get(name)
        return definition is not None and not definition.body

    def _inline_function(self, name: str) -> Definition | None:
        for span in self.scope.declarations(name):
            entity = self.scope.lookup(name) if span.is_function and _INLINE.match(span.text) else None
            if entity and isinstance(entity.type, Signature):
                return _as_a_macro(entity.type.names, tokenize(span.text[span.text.index("{") :]))
        return None

    def tokens(self, use: str) -> list[str]:
        """Of its expansion. Empty if it cannot be expanded."""
        self._tokens_left = self.max_tokens
        with suppress(ParseError, RecursionError):
            return self._expanded(tokenize(use), frozenset())
        return []

    def expression(self, tokens: list[str]) -> Expr | None:
        """None unless they are one whole expression."""
        with suppress(ParseError, RecursionError):
            parser = Parser(" ".join(tokens), self.inner_scope.child())
            node = parser.expression()
            return None if parser.next else node
        return None

    def block(self, tokens: list[str]) -> tree.Block | None:
        """None unless they are whole statements."""
        with suppress(ParseError, RecursionError):
            parser = StatementParser(f"{{ {' '.join(tokens)}; }}", self.inner_scope.child())
            block = parser.body()
            return None if parser.next else block
        return None

    def value(self, use: str) -> int | None:
        """Of an integer constant expression, such as `Q(1.5)`."""
        value = self.number(use)
        return value if isinstance(value, int) else None

    def number(self, use: str) -> int | float | None:
        """Of any constant expression."""
        if use not in self._numbers:
            self._numbers[use] = self._evaluated(self.tokens(use))
        return self._numbers[use]

    def _evaluated(self, tokens: list[str]) -> int | float | None:
        # Most are a plain number, and thousands may be asked for.
        if len(tokens) == 1 and (value := integer_value(tokens[0])) is not None:
            return value
        node = self.expression(tokens)
        return number_of(node, Typer(self.scope)) if node else None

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
            definition = self.get(name) if is_name(name) and name not in active else None
            if definition and definition.parameters is None:
                result += self._expanded(self._substituted(definition, [], active), active | {name})
            elif definition and tokens[position : position + 1] == ["("]:
                end = skip_group(tokens, position)
                arguments = arguments_of(tokens[position + 1 : end - 1])
                result += self._expanded(self._substituted(definition, arguments, active), active | {name})
                position = end
            else:
                result.append(name)
        return result

    def _substituted(self, definition: Definition, arguments: list[list[str]], active: frozenset[str]) -> list[str]:
        given, body = _given(definition.parameters or (), arguments), definition.body
        if "#" in body:
            raise ParseError("an argument is made a string")
        result: list[str] = []
        for before, token, after in zip(("", *body), body, (*body[1:], ""), strict=False):
            if token == PASTE:
                continue
            tokens = given.get(token, [token])
            if token in given and PASTE not in (before, after):
                tokens = self._expanded(tokens, active)
            # After a comma, `##` is only GCC's way to allow for no arguments.
            if before == PASTE and result and tokens and result[-1] != ",":
                tokens = [result.pop() + tokens[0], *tokens[1:]]
            result += tokens
        return result


def rounded(value: float) -> float:
    """A macro may have more digits than a `float` holds, and the compiler rounds at each step. An integer stays."""
    return float(f"{value:.{_FLOAT_DIGITS}g}") if isinstance(value, float) else value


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
