"""Adds the casts that a loosely typed draft needs before a strict compiler takes it.

    With `void *p` and `s32 n`    After
    n = p;                        n = (s32)p;
    p += 4;                       p = (u8 *)p + 4;
    *n = 0;                       *(s32 *)n = 0;
    f(1, 2);                      ((void (*)())f)(1, 2);    If `f` is declared with one parameter

A bare address counts in bytes, and what it points to is taken for a word.
"""

from collections.abc import Collection

from suiko.c import tree
from suiko.c.scope import Scope
from suiko.c.semantics import COMPARISONS, Typer, literal_value, scope_of
from suiko.c.tree import Binary, Cast, Expr, Node
from suiko.c.types import (
    VOID,
    Int,
    Pointer,
    Signature,
    Type,
    Void,
    converts_silently,
    decayed,
    is_nameable,
    unqualified,
)

_WORD_SIZE = 4


def as_declared(unit: tree.Unit, scope: Scope) -> tree.Unit:
    """With the result and parameter types of the function's prototype, if it has one."""
    function, entity = unit.function, scope.lookup(unit.function.name)
    if entity is None or not isinstance(declared := entity.type, Signature) or declared.parameters is None:
        return unit
    names = [parameter.name for parameter in function.parameters]
    names += [f"arg{number}" for number in range(len(names), len(declared.parameters))]
    parameters = tuple(map(tree.Declare, names, declared.parameters))
    return tree.Unit(unit.preamble, tree.altered(function, returns=declared.returns, parameters=parameters))


def with_casts(unit: tree.Unit, scope: Scope, macros: Collection[str] = ()) -> tree.Unit:
    """The uses of `macros` have no type that is known, and are left alone."""
    return tree.Unit(unit.preamble, tree.transform(unit.function, _Repair(unit, scope, macros).repaired))


def _accepts(signature: Signature, count: int) -> bool:
    if signature.parameters is None:
        return True
    return count >= len(signature.parameters) if signature.variadic else count == len(signature.parameters)


class _Repair:
    def __init__(self, unit: tree.Unit, scope: Scope, macros: Collection[str]) -> None:
        self._macros = macros
        self._typer, self._returns = Typer(scope_of(unit, scope)), unit.function.returns
        self._word, self._byte_pointer = scope.integer(_WORD_SIZE, True), Pointer(scope.integer(1, False))

    def repaired(self, node: Node) -> Node:
        """Its children have been repaired already."""
        match node:
            case Binary():
                return self._binary(node)
            case tree.Call() if not self._is_macro(node):
                return self._call(node)
            case tree.Assign():
                return self._assignment(node)
            case tree.Unary(op="*") if not self._is_macro(node.operand):
                return self._dereference(node)
            case tree.Return() if node.value and not isinstance(self._returns, Void):
                return tree.altered(node, value=self._converted(node.value, self._returns))
        return node

    def _is_macro(self, node: Expr) -> bool:
        name = node.callee if isinstance(node, tree.Call) else node
        return isinstance(name, tree.Name) and name.name in self._macros

    def _type(self, node: Expr) -> Type:
        return decayed(self._typer(node))

    def _is_sized_pointer(self, node: Expr) -> bool:
        """Only such a pointer can be added to, or followed."""
        own = self._type(node)
        return isinstance(own, Pointer) and bool(self._typer.scope.size_of(own.to))

    def _converted(self, node: Expr, wanted: Type) -> Expr:
        own = self._type(node)
        if isinstance(wanted, Int) and isinstance(own, Pointer):
            return Cast(self._word, node)
        if not isinstance(wanted, Pointer) or literal_value(node) == 0 or self._is_macro(node):
            return node
        if isinstance(own, Pointer) and converts_silently(own.to, wanted.to):
            return node
        # Compilers warn of a pointer that is made from an integer of another size.
        if isinstance(own, Int) and own.size != _WORD_SIZE:
            node = Cast(self._word, node)
        return Cast(unqualified(wanted) if is_nameable(wanted) else Pointer(VOID), node)

    def _binary(self, node: Binary) -> Expr:
        left, right = node.left, node.right
        left_type, right_type = self._type(left), self._type(right)
        has_pointer = isinstance(left_type, Pointer) or isinstance(right_type, Pointer)
        if not has_pointer or node.op in ("&&", "||", ","):
            return node
        if node.op in COMPARISONS and isinstance(left_type, Pointer):
            return Binary(node.op, left, self._converted(right, left_type))
        if node.op in ("+", "-") and isinstance(left_type, Pointer) and isinstance(right_type, Int):
            base = left if self._is_sized_pointer(left) else Cast(self._byte_pointer, left)
            return Binary(node.op, base, right)
        if node.op == "+" and isinstance(left_type, Int) and self._is_sized_pointer(right):
            return node
        return Binary(node.op, self._converted(left, self._word), self._converted(right, self._word))

    def _assignment(self, node: tree.Assign) -> Expr:
        target_type, value = self._typer(node.target), node.value
        if node.op:
            if not isinstance(target_type, Pointer) or self._is_sized_pointer(node.target):
                return node
            # A cast cannot stand on the left of `+=`, so the sum is written out.
            value = self._binary(Binary(node.op, node.target, value))
        return tree.Assign("", node.target, self._converted(value, target_type))

    def _dereference(self, node: tree.Unary) -> Expr:
        own = self._type(node.operand)
        is_function = isinstance(own, Pointer) and isinstance(own.to, Signature)
        if is_function or self._is_sized_pointer(node.operand):
            return node
        return tree.Unary("*", Cast(Pointer(self._word), node.operand))

    def _call(self, node: tree.Call) -> Expr:
        signature = self._typer.signature(node)
        if signature is None or not _accepts(signature, len(node.arguments)):
            unprototyped = Signature(signature.returns if signature else self._word, None)
            return tree.Call(Cast(Pointer(unprototyped), node.callee), node.arguments)
        declared = tuple(map(self._converted, node.arguments, signature.parameters or ()))
        return tree.Call(node.callee, declared + node.arguments[len(declared) :])
