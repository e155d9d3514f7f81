"""Writes calls, and the prototypes that the context lacks."""

from suiko.c import build, tree
from suiko.c.tree import Expr
from suiko.c.types import VOID, Float, Int, Pointer, Signature, Struct, Type, Void, decayed, is_nameable, unqualified
from suiko.lift.emit import literals
from suiko.lift.emit.expressions import ExpressionWriter
from suiko.lift.ir.algebra import operands, simplified
from suiko.machine.lowering.operations import Address, Call, Const, Load, Op, Value, Var, pair
from suiko.machine.lowering.operators import Operator

# Helpers for 64-bit arithmetic: the operator, and whether it is signed.
_WIDE_OPERATORS = {
    name: (symbol, signed)
    for symbol, signed, names in (
        ("*", True, "__muldi3 __ll_mul"), ("<<", True, "__ashldi3 __ll_lshift"),
        ("/", True, "__divdi3 __ll_div"), ("/", False, "__udivdi3 __ull_div"),
        ("%", True, "__moddi3 __ll_rem"), ("%", False, "__umoddi3 __ull_rem"),
        (">>", True, "__ashrdi3 __ll_rshift"), (">>", False, "__lshrdi3 __ull_rshift"),
    )
    for name in names.split()
}  # fmt: skip


def _sharpened(inferred: Signature, guessed: Signature) -> Signature:
    """Where the callee's code shows only a word, the caller's pointer says more."""

    def better(own: Type, other: Type) -> Type:
        is_vague = own in (Int(4, True), Int(4, False), Pointer(VOID))
        return other if is_vague and isinstance(other, Pointer) else own

    parameters = inferred.parameters
    if parameters and guessed.parameters and len(parameters) == len(guessed.parameters):
        parameters = tuple(map(better, parameters, guessed.parameters))
    return Signature(better(inferred.returns, guessed.returns), parameters, inferred.variadic)


class CallWriter(ExpressionWriter):
    def _joined(self, arguments: tuple[Value, ...]) -> list[Value]:
        """Two words that are halves of one value are one argument, and the hole before it is none."""
        joined: list[Value] = []
        for argument in arguments:
            whole = simplified(pair(joined[-1], argument)) if joined else None
            if whole is not None and not operands(whole, Operator.PAIR) and type(whole) is not Load:
                joined[-1] = whole
                if len(joined) > 1 and type(hole := joined[-2]) is Var and hole.partial:
                    del joined[-2]
            else:
                joined.append(argument)
        return joined

    def _natural_type(self, argument: Value, may_be_float: bool) -> Type | None:
        """None for a constant that could be anything."""
        if type(argument) is Op and argument.operator == Operator.FLOAT:
            return self.scope.spelled(Float(argument.size))
        constant = (operands(argument, Operator.FLOAT_WORD) or (argument,))[0]
        if type(constant) is Const:
            is_real = constant is not argument or literals.looks_real(constant.value)
            return self.scope.spelled(Float(4)) if may_be_float and is_real else None
        own = decayed(self.typer(self.value(argument)))
        if isinstance(own, Float) and (may_be_float or own.size == 8):
            return self.scope.spelled(own)
        if isinstance(own, Pointer | Struct) and is_nameable(own):
            return unqualified(own)
        if isinstance(own, Struct):
            return self.declarations.block(self.scope.size_of(own) or 4)
        return (
            Pointer(VOID)
            if isinstance(own, Pointer)
            else self.scope.integer(8 if own in (Int(8, True), Int(8, False)) else 4, True)
        )

    def _natural_types(self, call: Call) -> list[Type | None]:
        types: list[Type | None] = []
        for argument in self._joined(call.args[1:]):
            # A float among the leading arguments would travel in another register.
            is_leading = self.setting.abi.takes_float_register([isinstance(ctype, Float) for ctype in types])
            has_floats = bool(self.setting.abi.float_arguments) or type(argument) is not Const
            types.append(self._natural_type(argument, has_floats and not is_leading))
        return types

    def _result_type(self, call: Call) -> Type | None:
        return None if call in self.inference.unused else self.declarations.type_of(self.inference.slot(call))

    def _agreed(self, types: list[Type | None], otherwise: Type) -> Type:
        known = [ctype for ctype in types if ctype]
        if all(isinstance(ctype, Pointer) for ctype in known) and len(set(known)) > 1:
            return Pointer(VOID)
        return known[0] if known else otherwise

    def _guessed(self, calls: list[Call]) -> Signature:
        lists = [self._natural_types(call) for call in calls]
        alike = [types for types in lists if len(types) == len(lists[0])]
        parameters = tuple(
            self._agreed(list(column), self.scope.integer(4, True)) for column in zip(*alike, strict=True)
        )
        returns = self._agreed([self._result_type(call) for call in calls], VOID)
        has_floats = any(isinstance(ctype, Float) for types in lists for ctype in types)
        return Signature(returns, parameters if len(alike) == len(lists) or has_floats else None)

    def declare_function(self, name: str) -> None:
        if self.scope.lookup(name) or not self.declarations.is_free(name):
            return
        signature = self.setting.signature(name)
        is_loose = name in self.setting.inferred and self.setting.inferred[name].is_from_code
        if (signature is None or is_loose) and name in self.inference.sites:
            self.declarations.declare(name, signature or Signature(VOID, None))  # Its own arguments may mention it.
            guessed = self._guessed(self.inference.sites[name])
            signature = _sharpened(signature, guessed) if signature else guessed
            self.typer.forget()
        if signature is None:
            uses = [slot.root for value, slot in self.inference.slots.items() if self.setting.name_of(value) == name]
            wanted = (ctype.to for slot in uses for ctype in (slot.type, *slot.hints) if isinstance(ctype, Pointer))
            found = next((ctype for ctype in wanted if isinstance(ctype, Signature)), Signature(VOID, ()))
            signature = Signature(found.returns, found.parameters, found.variadic)
        self.declarations.declare(name, signature)

    def _suits(self, signature: Signature, call: Call, arguments: list[Value], is_float: bool) -> bool:
        returns, in_memory = signature.returns, self.setting.returns_in_memory(signature)
        if call not in self.inference.unused:
            in_float_register = isinstance(returns, Float) and bool(self.setting.abi.float_result)
            wants_float = is_float or (in_float_register and self.inference.slot(call).float_size > 0)
            if isinstance(returns, Void | Struct) or in_float_register != wants_float:
                return False
        if signature.parameters is None:
            return not in_memory and not any(ctype == Float(4) for ctype in self._natural_types(call))
        types = self.setting.passed_types(signature)
        if len(arguments) < len(types) or (len(arguments) > len(types) and not signature.variadic):
            return False
        for argument, wanted, place in zip(
            arguments, types, self.setting.passing(types, signature.variadic, self.scope), strict=False
        ):
            is_block = type(argument) is Load and bool(operands(argument.address, Operator.BLOCK))
            if isinstance(wanted, Struct) != is_block or bool(place.float_register) != bool(
                operands(argument, Operator.FLOAT)
            ):
                return False
            if is_block and type(argument) is Load and argument.size != 4 * place.words:
                return False
        return True

    def call(self, call: Call, is_float: bool = False) -> Expr:
        target, name = call.args[0], self.setting.name_of(call.args[0])
        if name in _WIDE_OPERATORS and len(call.args) == 3:
            symbol, signed = _WIDE_OPERATORS[name]
            left, right = (self._wide(argument, signed) for argument in call.args[1:])
            is_shift = symbol in ("<<", ">>")
            return tree.Binary(symbol, left, self._shift_count(call.args[2]) if is_shift else right)
        if type(target) is Address and name.isidentifier():
            self.declare_function(name)
            callee: Expr = tree.Name(name)
        else:
            callee = self.value(target)
        own = decayed(self.typer(callee))
        signature = own.to if isinstance(own, Pointer) and isinstance(own.to, Signature) else None
        if signature and not name and signature.parameters is not None:
            self.writing.pointer_signatures[call.at] = signature
        followed = self.inference.interface.signatures.get(call.at)
        fixed = 1 + len(self.setting.passed_types(followed)) if followed else 1
        arguments = [*call.args[1:fixed], *self._joined(call.args[fixed:])]
        if any(type(argument) is Var and argument.partial for argument in arguments):
            self.writing.misdeclared.add(name)
        if signature is None or not self._suits(signature, call, arguments, is_float):
            # The declaration is wrong for this call, but the candidate cannot declare the function again.
            self.writing.misdeclared.add(name)
            arguments = self._joined(call.args[1:])
            signature = self._guessed([call])
            if signature.parameters is None or not self._suits(signature, call, arguments, is_float):
                signature = Signature(signature.returns, tuple(t or Int(4, True) for t in self._natural_types(call)))
            callee = self.recast(self._as_integer(callee) if isinstance(own, Float) else callee, Pointer(signature))
        types = self.setting.passed_types(signature)
        written = [self.converted(argument, wanted) for argument, wanted in zip(arguments, types, strict=False)]
        written += [self._promoted(argument) for argument in arguments[len(types) :]]
        if self.setting.returns_in_memory(signature):
            return tree.Assign("", build.dereference(written[0]), tree.Call(callee, tuple(written[1:])))
        return tree.Call(callee, tuple(written))

    def _shift_count(self, count: Value) -> Expr:
        words = operands(count, Operator.PAIR)
        return self.integer(self.setting.by_significance(words[0], words[1])[1] if words else count)

    def _wide(self, argument: Value, signed: bool) -> Expr:
        if (bits := self.constant_bits(argument)) is not None and type(argument) is Op:
            return tree.Constant(f"{bits:#x}{'LL' if signed else 'ULL'}")
        node = self.integer(argument, 64)
        return node if self.typer(node) == Int(8, signed) else tree.Cast(self.scope.integer(8, signed), node)

    def _promoted(self, argument: Value) -> Expr:
        """With no prototype a float would be widened, so one that was passed as a word stays a word."""
        node = self.value(argument)
        return self._as_integer(node) if self.typer(node) == Float(4) else node
