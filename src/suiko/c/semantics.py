"""C's typing rules and constant expressions."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from suiko.c import tree
from suiko.c.scope import Definition, Entity, Scope
from suiko.c.tree import Expr
from suiko.c.types import (
    DOUBLE,
    FLOAT,
    INT,
    UNSIGNED,
    Array,
    Int,
    Member,
    Pointer,
    Signature,
    Struct,
    Type,
    common_type,
    decayed,
    promoted,
)

# Each comparison with its opposite; and with the one that says the same once the sides are swapped.
COMPARISONS = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORS = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)([uUlL]*)")
_ESCAPES = {"n": 10, "t": 9, "r": 13, "0": 0, "\\": 92, "'": 39, '"': 34}


def _quotient(left: int, right: int) -> int:
    """C rounds towards zero, where Python rounds down."""
    magnitude = abs(left) // abs(right)
    return magnitude if (left < 0) == (right < 0) else -magnitude


_FOLDS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "<<": lambda left, right: left << (right & 63), ">>": lambda left, right: left >> (right & 63),
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
    "&&": lambda left, right: bool(left and right), "||": lambda left, right: bool(left or right),
}  # fmt: skip


def fold(op: str, left: int, right: int) -> int | None:
    """None for what is no binary operator, and for a division by zero."""
    if op not in _FOLDS or (right == 0 and op in ("/", "%")):
        return None
    return int(_FOLDS[op](left, right))


@lru_cache(maxsize=4096)
def _literal(spelling: str) -> tuple[int | None, Type]:
    """Its value, if it is an integer or a character; and its type."""
    if match := _INTEGER.fullmatch(spelling):
        digits, suffix = match[1], match[2].lower()
        is_octal = digits[0] == "0" and digits.isdigit()
        value = int(digits, 8 if is_octal else 0)
        size = 8 if "ll" in suffix or value.bit_length() > 32 else 4
        needs_sign_bit = value.bit_length() >= 8 * size
        return value, Int(size, signed="u" not in suffix and not needs_sign_bit)
    if spelling.endswith('"'):
        return None, Array(Int(1, False, "char", alias="char"), None)
    if spelling.endswith("'"):
        body = spelling[spelling.index("'") + 1 : -1]
        return (ord(body) if len(body) == 1 else _ESCAPES.get(body[1:])), INT
    if spelling[0].isdigit() or spelling[0] == ".":
        return None, FLOAT if spelling[-1] in "fF" else DOUBLE
    return None, INT


def wrapped(value: int, ctype: Int) -> int:
    """What converting to the type leaves of the value."""
    bits = 8 * ctype.size
    value &= (1 << bits) - 1
    return value - (1 << bits) if ctype.signed and value >> (bits - 1) else value


def literal_value(node: Expr | None) -> int | None:
    """Of an integer literal, perhaps negated."""
    if isinstance(node, tree.Unary) and node.op == "-":
        value = literal_value(node.operand)
        return None if value is None else -value
    return _literal(node.spelling)[0] if isinstance(node, tree.Constant) else None


class Typer:
    """Lenient: what cannot be typed counts as `int`, and the compiler has the last word."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._known: dict[Expr, Type] = {}
        self._members: dict[tuple[str, bool, bool], dict[str, Member]] = {}

    def __call__(self, node: Expr) -> Type:
        found = self._known.get(node)
        if found is None:
            found = self._known[node] = self._derive(node)
        return found

    def forget(self) -> None:
        """For when a declaration has changed."""
        self._known.clear()

    def _derive(self, node: Expr) -> Type:
        match node:
            case tree.Name():
                entity = self.scope.lookup(node.name)
                return entity.type if entity else INT
            case tree.Constant():
                ctype = _literal(node.spelling)[1]
                is_string = isinstance(ctype, Array)
                return Array(Int(1, self.scope.model.char_signed, "char", alias="char"), None) if is_string else ctype
            case tree.Field():
                member = self.member(node)
                return member.type if member else INT
            case tree.Binary():
                return self._binary(node)
            case tree.Cast():
                return node.type
            case tree.Index():
                return self._pointee(self._binary(tree.Binary("+", node.base, node.index)))
            case tree.Assign():
                return self(node.target)
            case tree.Call():
                signature = self.signature(node)
                return signature.returns if signature else INT
            case tree.Postfix() | tree.Unary(op="++" | "--"):
                return self(node.operand)
            case tree.Unary(op="*"):
                return self._pointee(self(node.operand))
            case tree.Unary(op="&"):
                return Pointer(self(node.operand))
            case tree.Unary(op="-" | "+" | "~"):
                return self.promoted(node.operand)
            case tree.Unary(op="!"):
                return INT
            case tree.Conditional():
                return common_type(self(node.then), self(node.otherwise))
        # All that is left is `sizeof`.
        return UNSIGNED

    @staticmethod
    def _pointee(ctype: Type) -> Type:
        ctype = decayed(ctype)
        return ctype.to if isinstance(ctype, Pointer) else INT

    def signature(self, call: tree.Call) -> Signature | None:
        """None if what is called is not declared as a function, or as a pointer to one."""
        called = self._pointee(self(call.callee))
        return called if isinstance(called, Signature) else None

    def member(self, node: tree.Field) -> Member | None:
        owner = self._pointee(self(node.base)) if node.arrow else self(node.base)
        if not isinstance(owner, Struct):
            return None
        key = (owner.tag, owner.const, owner.volatile)
        if not self._members.get(key):
            self._members[key] = {member.name: member for member in reversed(list(self.scope.members(owner)))}
        return self._members[key].get(node.name)

    def promoted(self, node: Expr) -> Type:
        """The integer promotions. They make an `int` of an unsigned bit-field too, if all its values fit."""
        if isinstance(node, tree.Field) and self(node) == UNSIGNED:
            member = self.member(node)
            if member and member.width and member.width < 8 * INT.size:
                return INT
        return promoted(self(node))

    def _binary(self, node: tree.Binary) -> Type:
        if node.op in COMPARISONS or node.op in ("&&", "||"):
            return INT
        if node.op == ",":
            return self(node.right)
        self(node.left)  # A long sum leans to the left. Going there directly keeps the stack shallow.
        left, right = self.promoted(node.left), self.promoted(node.right)
        if isinstance(left, Pointer) and isinstance(right, Pointer):
            return INT
        return left if node.op in ("<<", ">>") else common_type(left, right)

    def constant(self, node: Expr) -> int | None:
        """The value of an integer constant expression."""
        value = self._fold(node)
        ctype = self(node)
        return wrapped(value, ctype) if value is not None and isinstance(ctype, Int) else value

    def _fold(self, node: Expr) -> int | None:
        match node:
            case tree.Name():
                entity = self.scope.lookup(node.name)
                return entity.value if entity and entity.kind == "constant" else None
            case tree.SizeOf():
                return self.scope.size_of(node.type)
            case tree.Unary(op="sizeof"):
                return self.scope.size_of(self(node.operand))
            case tree.Cast():
                return self.constant(node.operand)
            case tree.Unary(op="-" | "+" | "~" | "!") if (value := self.constant(node.operand)) is not None:
                return {"-": -value, "+": value, "~": ~value, "!": int(not value)}[node.op]
            case tree.Conditional() if (value := self.constant(node.condition)) is not None:
                return self.constant(node.then if value else node.otherwise)
            case tree.Binary():
                return self._fold_binary(node)
        return literal_value(node)

    def _fold_binary(self, node: tree.Binary) -> int | None:
        left, right = self.constant(node.left), self.constant(node.right)
        return None if left is None or right is None else fold(node.op, left, right)


def scope_of(unit: tree.Unit, outer: Scope) -> Scope:
    """The names of a whole candidate. Locals share one scope, so of two with the same name the last wins."""
    scope = outer.child()
    for node in tree.walk(unit.function):
        if isinstance(node, tree.Declare):
            scope.entities[node.name] = Entity("object", node.type)
    for item in unit.preamble.items:
        if isinstance(item, tree.Declare):
            scope.entities.setdefault(item.name, Entity("object", item.type))
        elif isinstance(item, tree.StructDefinition):
            scope.define(item.tag, Definition(tuple(Member(m.name, m.type, width=m.width) for m in item.members)))
    return scope
