"""Finds a macro's expansion in C that a compiler cannot tell from it.

    #define TO_WORLD(tile, region) ((tile) * TILE_WIDTH + (region) * 256)

    (a->region << 8) + (u8)a->x * 8    is    TO_WORLD((u8)a->x, a->region)

Constants go by their value, a shift is a product, and operands may be swapped. Casts are looked through, so a find is
only a proposal for the compiler to rule on.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, MIRRORS, Typer
from suiko.c.tree import Expr
from suiko.macros.definitions import number_of

HOLE = re.compile(r"\$\d+\$")
_COMMUTATIVE = frozenset({"+", "*", "&", "|", "^"})
_WORD = 1 << 32
_MAX_SHIFT = 31
# What each hole, and each local of the macro's user, stands for.
Bindings = dict[str, "Term"]


def hole(position: int) -> str:
    """Stands for an argument. It is a name to the parser, and shows even when it is pasted into another."""
    return f"${position}$"


class Term(NamedTuple):
    """An expression in normal form."""

    # An operator, or one of `number`, `name`, `hole`, `local`, `member`, `Call`, `Index` and `other`.
    op: str
    # A number's value, or the name of a variable, a hole or a member.
    label: str | float = ""
    operands: tuple["Term", ...] = ()
    # As it was written, with its casts. None for a number that only the normal form has.
    node: Expr | None = None

    def walk(self) -> Iterator["Term"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


def without_casts(node: Expr) -> Expr:
    while isinstance(node, tree.Cast):
        node = node.operand
    return node


def _number(value: float, node: Expr | None = None) -> Term:
    return Term("number", value % _WORD if isinstance(value, int) else value, node=node)


class Terms:
    """Makes terms, each once."""

    def __init__(self, typer: Typer, is_pattern: bool = False) -> None:
        self._typer, self._is_pattern = typer, is_pattern
        self._known: dict[Expr, Term] = {}

    def __call__(self, node: Expr) -> Term:
        if node not in self._known:
            self._known[node] = self._term(node)._replace(node=node)
        return self._known[node]

    def _term(self, node: Expr) -> Term:
        if (value := number_of(node, self._typer)) is not None:
            return _number(value)
        operands = tuple(self(child) for child in tree.children(node) if isinstance(child, Expr))
        match node:
            case tree.Cast():
                return operands[0]
            case tree.Name():
                return self._name(node.name)
            case tree.Field():
                # `a.b` is `(&a)->b`.
                return Term("member", node.name, (operands[0] if node.arrow else self(tree.Unary("&", node.base)),))
            case tree.Binary():
                return self._binary(node.op, *operands)
            case tree.Assign():
                return Term(f"{node.op}=", "", operands)
            case tree.Conditional():
                return Term("?", "", (_as_comparison(operands[0]), *operands[1:]))
            case tree.Unary(op="&", operand=tree.Index()):
                return Term("+", "", operands[0].operands)
            case tree.Unary():
                return Term(f"unary {node.op}", "", operands)
            case tree.Postfix():
                return Term(f"postfix {node.op}", "", operands)
        return Term(type(node).__name__, "", operands) if operands else Term("other", text(node))

    def _name(self, name: str) -> Term:
        if HOLE.fullmatch(name):
            return Term("hole", name)
        # A macro may count on its user to have a local of that name.
        is_free = self._is_pattern and name.islower() and not self._typer.scope.lookup(name)
        return Term("local" if is_free else "name", name)

    @staticmethod
    def _binary(op: str, left: Term, right: Term) -> Term:
        if right.op == "number" and isinstance(right.label, int):
            if op == "<<" and right.label <= _MAX_SHIFT:
                return Term("*", "", (left, _number(1 << right.label)))
            if op == "-":
                return Term("+", "", (left, _number(-right.label)))
        return Term(op, "", (left, right))


def _as_comparison(condition: Term) -> Term:
    if condition.op in COMPARISONS:
        return condition
    if condition.op == "unary !":
        return Term("==", "", (condition.operands[0], _number(0)))
    return Term("!=", "", (condition, _number(0)))


def _is_narrowed(wide: Term, narrow: Term) -> bool:
    """Whether one is a negative number, and the other what a byte or a halfword holds of it."""
    if wide.op != "number" or narrow.op != "number" or not isinstance(wide.label, int):
        return False
    return any(wide.label >= _WORD - size // 2 and wide.label % size == narrow.label for size in (1 << 8, 1 << 16))


def _is_same(one: Term, other: Term) -> bool:
    if (one.op, one.label, len(one.operands)) != (other.op, other.label, len(other.operands)):
        return False
    return all(map(_is_same, one.operands, other.operands))


def _spellings(term: Term) -> Iterator[Term]:
    """Itself, and the others that say the same with the operands in another order."""
    yield term
    if term.op in _COMMUTATIVE or term.op in MIRRORS:
        yield term._replace(op=MIRRORS.get(term.op, term.op), operands=term.operands[::-1])
    elif term.op == "?":
        condition, then, otherwise = term.operands
        yield term._replace(operands=(condition._replace(op=COMPARISONS[condition.op], node=None), otherwise, then))


def match(pattern: Term, term: Term, bound: Bindings) -> Bindings | None:
    """The bindings, with those that make the pattern the term. None if there are none."""
    if pattern.op == "hole":
        name = str(pattern.label)
        if name in bound:
            return bound if _is_same(bound[name], term) else None
        return {**bound, name: term} if term.node else None
    if pattern.op == "local":
        is_new = str(pattern.label) not in bound or _is_same(bound[str(pattern.label)], term)
        return {**bound, str(pattern.label): term} if term.op == "name" and is_new else None
    if _is_narrowed(pattern, term):
        return bound
    for spelling in _spellings(term):
        if (pattern.op, pattern.label) == (spelling.op, spelling.label):
            found = match_all(pattern.operands, spelling.operands, bound)
            if found is not None:
                return found
    return None


def match_all(patterns: tuple[Term, ...], terms: tuple[Term, ...], bound: Bindings) -> Bindings | None:
    if len(patterns) != len(terms):
        return None
    for pattern, term in zip(patterns, terms, strict=True):
        found = match(pattern, term, bound)
        if found is None:
            return None
        bound = found
    return bound
