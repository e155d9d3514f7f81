"""What the function and its callees take and give, which machine code alone does not say."""

from contextlib import suppress
from itertools import repeat
from typing import NamedTuple

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.statements import parse_candidate
from suiko.c.types import Array, Float, Int, Pointer, Signature, Struct, Type, decayed, promoted
from suiko.errors import ParseError

INDIRECT = "(through a pointer)"


class Slot(NamedTuple):
    """An argument or a result. One of no size is not there."""

    size: int
    kind: str = "integer"
    is_signed: bool = False
    align: int = 4
    # For a pointer: the size of what it points at, if that is known, and whether that is const.
    reach: int = 0
    is_read_only: bool = False


class Shape(NamedTuple):
    result: Slot = Slot(4)
    arguments: tuple[Slot, ...] = ()
    is_variadic: bool = False


class Interface:
    def __init__(self, source: str, name: str, context: Context) -> None:
        """From the candidate's C, with its macros expanded."""
        self._name = name
        self._calls: dict[str, Shape] = {}
        self._scope: Scope = context
        with suppress(ParseError):
            unit, outer = parse_candidate(source, name, context)
            self._scope = scope_of(unit, outer)
            self._note_calls(unit.function)
            self._note_pointed_at(unit.function)
            own = unit.function
            self._calls[name] = self._shape(Signature(own.returns, tuple(p.type for p in own.parameters), own.variadic))
        self.own, self.is_known = self.shape(name), name in self._calls

    def _slot(self, ctype: Type) -> Slot:
        ctype, scope = decayed(ctype), self._scope
        if isinstance(ctype, Pointer):
            return Slot(4, "pointer", reach=scope.size_of(ctype.to) or 0, is_read_only=ctype.to.const)
        kind = "real" if isinstance(ctype, Float) else "struct" if isinstance(ctype, Struct) else "integer"
        return Slot(
            scope.size_of(ctype) or 0, kind, isinstance(ctype, Int) and ctype.signed, max(4, scope.align_of(ctype))
        )

    def _shape(self, signature: Signature, extra: tuple[Type, ...] = ()) -> Shape:
        passed = (Float(8) if isinstance(ctype, Float) else promoted(ctype) for ctype in extra)
        slots = tuple(map(self._slot, (*(signature.parameters or ()), *passed)))
        return Shape(self._slot(signature.returns), slots, signature.variadic)

    def _with_extent(self, slot: Slot, argument: tree.Expr, typer: Typer) -> Slot:
        """A whole local is in reach of the callee that it is lent to."""
        while isinstance(argument, tree.Cast):
            argument = argument.operand
        is_address = isinstance(argument, tree.Unary) and argument.op == "&"
        lent = argument.operand if isinstance(argument, tree.Unary) and is_address else argument
        is_whole = isinstance(lent, tree.Name) and (is_address or isinstance(typer(lent), Array))
        return slot._replace(reach=self._scope.size_of(typer(lent)) or 0) if is_whole else slot

    def _note_calls(self, function: tree.Function) -> None:
        """Calls of one function that differ in shape are compared in what they have in common."""
        typer = Typer(self._scope)
        for call in (node for node in tree.walk(function) if isinstance(node, tree.Call)):
            callee, pointer = call.callee, decayed(typer(call.callee))
            while isinstance(callee, tree.Cast):
                callee = callee.operand
            is_direct = isinstance(callee, tree.Name) and not isinstance(typer(callee), Pointer)
            name = callee.name if isinstance(callee, tree.Name) and is_direct else INDIRECT
            known = pointer.to if isinstance(pointer, Pointer) else None
            signature = known if isinstance(known, Signature) else Signature(Int(4, True), None)
            extra = tuple(map(typer, call.arguments[len(signature.parameters or ()) :]))
            shape = self._shape(signature, extra)
            shape = shape._replace(
                arguments=tuple(map(self._with_extent, shape.arguments, call.arguments, repeat(typer)))
            )
            earlier = self._calls.setdefault(name, shape)
            count = next(
                (
                    at
                    for at, pair in enumerate(zip(earlier.arguments, shape.arguments, strict=False))
                    if pair[0].size != pair[1].size
                ),
                len(shape.arguments),
            )
            self._calls[name] = earlier._replace(
                arguments=tuple(map(min, earlier.arguments[:count], shape.arguments)),
                result=max(earlier.result, shape.result),
            )

    def _note_pointed_at(self, function: tree.Function) -> None:
        """A pointer that is made up may lead to a function that the C only names. The call is still the pointer's."""
        if indirect := self._calls.get(INDIRECT):
            for node in tree.walk(function):
                entity = self._scope.lookup(node.name) if isinstance(node, tree.Name) else None
                if isinstance(node, tree.Name) and entity and isinstance(entity.type, Signature):
                    self._calls.setdefault(node.name, indirect)

    def widen(self, other: "Interface") -> None:
        """Takes in the arguments and the result that other C for the function has. Else leaving one out would pass."""
        for name, theirs in other._calls.items():
            ours = self._calls.get(name)
            if ours and name != self._name:
                self._calls[name] = ours._replace(arguments=ours.arguments + theirs.arguments[len(ours.arguments) :])
        if not self.own.result.size:
            self.own = self.own._replace(result=other.own.result)

    def shape(self, name: str) -> Shape:
        entity = self._scope.lookup(name)
        declared = self._shape(entity.type) if entity and isinstance(entity.type, Signature) else Shape()
        return self._calls.get(name, declared)

    def size_of(self, name: str) -> int | None:
        """Of a global variable, if its declaration says."""
        entity = self._scope.lookup(name)
        return self._scope.size_of(entity.type) if entity else None

    def is_constant(self, name: str) -> bool:
        entity = self._scope.lookup(name)
        ctype = entity.type if entity else None
        while isinstance(ctype, Array):
            ctype = ctype.of
        return ctype is None or ctype.const
