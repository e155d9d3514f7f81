"""C in a normal form, in which a macro's expansion and what the lifter made of it look alike.

    a << 8      a * 256           *(p + i)    p[i]           a.b        (&a)->b
    a - 1       a + -1            &p[i]       p + i          if (a)     if (a != 0)

Constants are folded, and casts are left out.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, Typer
from suiko.c.tree import Expr, Node
from suiko.c.types import Array, Pointer, Struct, decayed
from suiko.macros.definitions import number_of, rounded

HOLE = re.compile(r"\$\d+\$")
WORD = 1 << 32
_MAX_SHIFT = 31


def hole(position: int) -> str:
    """Stands for an argument. It is a name to the parser, and shows even when it is pasted into another."""
    return f"${position}$"


class Term(NamedTuple):
    # An operator, a kind of node or statement, or `number`, `size`, `name`, `hole`, `local`, `member` and `other`.
    op: str
    # A number's value, or the name of a variable, a hole or a member.
    label: str | float = ""
    operands: tuple["Term", ...] = ()
    # As it was written, with its casts. None for a statement, and for what only the normal form has.
    node: Expr | None = None
    # What else it may be taken for: a temporary for its value, and a member behind a cast for so many bytes on.
    meanings: tuple["Term", ...] = ()

    def walk(self) -> Iterator["Term"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def views(self) -> Iterator["Term"]:
        """Itself, and what it stands for."""
        yield self
        for meaning in self.meanings:
            yield from meaning.views()

    @property
    def integer(self) -> int | None:
        return self.label if self.op == "number" and isinstance(self.label, int) else None

    @property
    def holes(self) -> list[str]:
        return [str(term.label) for term in self.walk() if term.op == "hole"]


def without_casts(node: Expr) -> Expr:
    while isinstance(node, tree.Cast):
        node = node.operand
    return node


def number(value: float) -> Term:
    if isinstance(value, int):
        return Term("number", value % WORD, node=build.integer(value))
    return Term("number", rounded(value))


class _Address(NamedTuple):
    # None for a fixed address.
    base: Expr | None
    offset: int
    is_cast: bool = False


class Terms:
    """Makes terms, each once."""

    def __init__(self, typer: Typer, values: Mapping[tree.Name, Expr] | None = None) -> None:
        """A function has `values`, those of its temporaries. A macro's expansion has none."""
        self.typer, self._values, self._is_pattern = typer, values or {}, values is None
        self._known: dict[Expr, Term] = {}

    def __call__(self, node: Expr) -> Term:
        if node not in self._known:
            self._known[node] = self._term(node)._replace(node=node)
        return self._known[node]

    def value(self, node: Expr) -> int | None:
        """Of a number, or of a temporary that holds one."""
        numbers = (view.integer for view in self(node).views() if view.integer is not None)
        return next((number - WORD * (number >= WORD // 2) for number in numbers), None)

    def statement(self, node: Node | None) -> Term:
        match node:
            case Expr():
                return self(node)
            case tree.Evaluate():
                return self(node.value)
            case tree.If():
                arms = self.statement(node.then), self.statement(node.otherwise)
                return Term("if", "", (_as_comparison(self(node.condition)), *arms))
            case tree.Loop():
                test = _as_comparison(self(node.condition)) if node.condition else number(1)
                parts = map(self.statement, (node.start, node.step, node.body))
                return Term("do" if node.form == "do" else "while", "", (test, *parts))
            case None:
                return Term("Block")
            case tree.Block() | tree.Return():
                return Term(type(node).__name__, "", tuple(map(self.statement, tree.children(node))))
        return Term("other", text(node))

    def _term(self, node: Expr) -> Term:
        if (value := number_of(node, self.typer)) is not None:
            # The size of an argument may be any.
            return Term("size") if self._is_pattern and HOLE.search(text(node)) else number(value)
        if isinstance(node, tree.Name):
            return self._name(node)
        term = self._operation(node, tuple(self(child) for child in tree.children(node) if isinstance(child, Expr)))
        if term.op == "+" and not self._is_pattern and (step := self._step(term.operands[0])) > 1:
            # The lifter may count in a struct of its own where the macro counts in bytes.
            base, index = term.operands
            return term._replace(meanings=(Term("+", "", (base, _binary("*", index, number(step)))),))
        address = self._address_of(node)
        if address is None or not address.is_cast or (address.base and self._is_pattern):
            return term
        parts = (self(address.base), number(address.offset)) if address.base else (number(address.offset), number(0))
        in_bytes = Term("Index", "", parts)
        return in_bytes if self._is_pattern else term._replace(meanings=(*term.meanings, in_bytes))

    def _step(self, pointer: Term) -> int:
        """The size of what it is cast to point to; 0 if it is not."""
        if isinstance(pointer.node, tree.Cast) and isinstance(pointer.node.type, Pointer):
            return self.typer.scope.size_of(pointer.node.type.to) or 0
        return 0

    def _operation(self, node: Expr, operands: tuple[Term, ...]) -> Term:
        match node:
            case tree.Cast():
                return operands[0]
            case tree.Field():
                return Term("member", node.name, (operands[0] if node.arrow else self(tree.Unary("&", node.base)),))
            case tree.Binary():
                return _binary(node.op, *operands)
            case tree.Assign():
                return Term(f"{node.op}=", "", operands)
            case tree.Conditional():
                return Term("?", "", (_as_comparison(operands[0]), *operands[1:]))
            case tree.Unary():
                return self._unary(node.op, operands[0])
            case tree.Postfix():
                return Term(f"postfix {node.op}", "", operands)
        return Term(type(node).__name__, "", operands) if operands else Term("other", text(node))

    def _unary(self, op: str, operand: Term) -> Term:
        if op == "!":
            return Term("==", "", (operand, number(0)))
        if op == "&" and operand.op == "Index":
            return operand.operands[0] if operand.operands[1].integer == 0 else Term("+", "", operand.operands)
        if op != "*":
            return Term(f"unary {op}", "", (operand,))
        if operand.op != "+":
            pointed = tuple(view.operands[0] for view in operand.views() if view.op == "unary &")
            return Term("Index", "", (operand, number(0)), meanings=pointed)
        right = operand.operands[1].node
        is_swapped = right is not None and isinstance(decayed(self.typer(right)), Pointer)
        return Term("Index", "", operand.operands[::-1] if is_swapped else operand.operands)

    def _name(self, node: tree.Name) -> Term:
        if HOLE.fullmatch(node.name):
            return Term("hole", node.name)
        if node in self._values:
            return Term("name", node.name, meanings=(self(self._values[node]),))
        # A macro may count on its user to have a local of that name.
        is_free = self._is_pattern and node.name[0].islower() and not self.typer.scope.lookup(node.name)
        return Term("local" if is_free else "name", node.name)

    def _address_of(self, node: Expr) -> _Address | None:
        """Of a member or an element, as a pointer and a count of bytes."""
        outer, offset = None, 0
        match node:
            case tree.Field() if member := self.typer.member(node):
                outer, offset = self._pointed(node.base) if node.arrow else self._address_of(node.base), member.offset
            case tree.Index() if (index := self.typer.constant(node.index)) is not None:
                outer, offset = self._pointed(node.base), index * (self.typer.scope.size_of(self.typer(node)) or 0)
                # `p[1].kind` may be only the lifter's way to reach past the end of what `p` points at.
                is_past = index and isinstance(self.typer(node.base), Pointer) and isinstance(self.typer(node), Struct)
                outer = outer._replace(is_cast=True) if is_past and not self._is_pattern else outer
            case tree.Unary(op="*"):
                outer = self._pointed(node.operand)
        return outer and outer._replace(offset=outer.offset + offset)

    def _pointed(self, pointer: Expr) -> _Address:
        """Where it points."""
        if (fixed := self(pointer).integer) is not None:
            return _Address(None, fixed, is_cast=True)
        inner = None
        if isinstance(pointer, tree.Cast):
            inner = self._pointed(pointer.operand)._replace(is_cast=True)
        elif isinstance(pointer, tree.Unary) and pointer.op == "&":
            inner = self._address_of(pointer.operand)
        elif isinstance(pointer, tree.Name) and pointer in self._values:
            inner = self._pointed(self._values[pointer])
        elif isinstance(self.typer(pointer), Array):
            inner = self._address_of(pointer)
        return inner or _Address(pointer, 0)


def _binary(op: str, left: Term, right: Term) -> Term:
    if op in ("+", "*", "|") and left.integer is not None and right.integer is None:
        left, right = right, left
    if right.integer is not None:
        # One macro may give another an argument that does nothing.
        if right.integer == (1 if op in ("*", "/") else 0) and op in ("+", "-", "|", "<<", "*", "/"):
            return left
        if op == "<<" and right.integer <= _MAX_SHIFT:
            return Term("*", "", (left, number(1 << right.integer)))
        if op == "-":
            return Term("+", "", (left, number(-right.integer)))
        if op in ("+", "*") and left.op == op and (inner := left.operands[1].integer) is not None:
            return Term(
                op, "", (left.operands[0], number(inner + right.integer if op == "+" else inner * right.integer))
            )
    if op in ("&&", "||"):
        return Term(op, "", (_as_comparison(left), _as_comparison(right)))
    return Term(op, "", (left, right))


def _as_comparison(condition: Term) -> Term:
    is_a_test = condition.op in COMPARISONS or condition.op in ("&&", "||")
    return condition if is_a_test else Term("!=", "", (condition, number(0)))
