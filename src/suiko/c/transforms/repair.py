"""Adds the casts that a loosely typed draft needs before a strict compiler takes it."""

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


class _Repair:
    def __init__(self, unit: tree.Unit, scope: Scope) -> None:
        self.scope, self.typer, self.returns = scope, Typer(scope_of(unit, scope)), unit.function.returns
        self.word = scope.integer(4, True)

    def converted(self, node: Expr, wanted: Type) -> Expr:
        own = decayed(self.typer(node))
        if isinstance(wanted, Int) and isinstance(own, Pointer):
            return Cast(self.word, node)
        if not isinstance(wanted, Pointer) or literal_value(node) == 0:
            return node
        if isinstance(own, Pointer) and converts_silently(own.to, wanted.to):
            return node
        inner = Cast(self.word, node) if isinstance(own, Int) and own.size != 4 else node
        return Cast(unqualified(wanted) if is_nameable(wanted) else Pointer(VOID), inner)

    def _is_sized_pointer(self, node: Expr) -> bool:
        own = decayed(self.typer(node))
        return isinstance(own, Pointer) and bool(self.typer.scope.size_of(own.to))

    def _binary(self, node: Binary) -> Expr:
        left, right = node.left, node.right
        own, other = decayed(self.typer(left)), decayed(self.typer(right))
        if node.op in ("&&", "||", ",") or not (isinstance(own, Pointer) or isinstance(other, Pointer)):
            return node
        if node.op in COMPARISONS and isinstance(own, Pointer):
            return Binary(node.op, left, self.converted(right, own))
        if node.op in ("+", "-") and isinstance(own, Pointer) and isinstance(other, Int):
            return Binary(
                node.op,
                left if self._is_sized_pointer(left) else Cast(Pointer(self.scope.integer(1, False)), left),
                right,
            )
        if node.op == "+" and isinstance(own, Int) and self._is_sized_pointer(right):
            return node
        return Binary(node.op, self.converted(left, self.word), self.converted(right, self.word))

    def _call(self, node: tree.Call) -> Expr:
        own = decayed(self.typer(node.callee))
        signature = own.to if isinstance(own, Pointer) and isinstance(own.to, Signature) else None
        wanted = signature.parameters if signature else None
        fits = (
            wanted is None
            or len(wanted) == len(node.arguments)
            or (signature and signature.variadic and len(wanted) < len(node.arguments))
        )
        if signature is None or not fits:
            return tree.Call(
                Cast(Pointer(Signature(signature.returns if signature else self.word, None)), node.callee),
                node.arguments,
            )
        arguments = tuple(map(self.converted, node.arguments, wanted or ()))
        return tree.Call(node.callee, arguments + node.arguments[len(arguments) :])

    def __call__(self, node: Node) -> Node:
        match node:
            case Binary():
                return self._binary(node)
            case tree.Call():
                return self._call(node)
            case tree.Assign(op=""):
                return tree.Assign("", node.target, self.converted(node.value, self.typer(node.target)))
            case tree.Assign() if isinstance(self.typer(node.target), Pointer) and not self._is_sized_pointer(
                node.target
            ):
                return self(tree.Assign("", node.target, self._binary(Binary(node.op, node.target, node.value))))
            case tree.Unary(op="*") if not self._is_sized_pointer(node.operand):
                own = decayed(self.typer(node.operand))
                is_function = isinstance(own, Pointer) and isinstance(own.to, Signature)
                return node if is_function else tree.Unary("*", Cast(Pointer(self.word), node.operand))
            case tree.Return() if node.value and not isinstance(self.returns, Void):
                return tree.altered(node, value=self.converted(node.value, self.returns))
        return node


def as_declared(unit: tree.Unit, scope: Scope) -> tree.Unit:
    """With the result and parameter types of the function's prototype, if it has one."""
    function, entity = unit.function, scope.lookup(unit.function.name)
    if entity is None or not isinstance(declared := entity.type, Signature) or declared.parameters is None:
        return unit
    names = [parameter.name for parameter in function.parameters]
    names += [f"arg{number}" for number in range(len(names), len(declared.parameters))]
    parameters = tuple(map(tree.Declare, names, declared.parameters))
    return tree.Unit(unit.preamble, tree.altered(function, returns=declared.returns, parameters=parameters))


def with_casts(unit: tree.Unit, scope: Scope) -> tree.Unit:
    return tree.Unit(unit.preamble, tree.transform(unit.function, _Repair(unit, scope)))
