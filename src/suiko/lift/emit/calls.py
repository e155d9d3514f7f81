"""Writes calls.

call &tell(r0.1, 2)              tell(temp, 2)
call &__muldi3(arg0, arg2)       a * b
"""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.tree import Expr
from suiko.c.types import Float, Int, Pointer, Signature, decayed
from suiko.lift.emit.operations import OperationWriter
from suiko.lift.emit.places import WORD_BITS
from suiko.lift.ir.algebra import operands
from suiko.lift.types.callees import joined
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Call, Op, Value, Var
from suiko.machine.lowering.operators import Operator


class _WideOperator(NamedTuple):
    symbol: str
    is_signed: bool


# The functions that compilers call for arithmetic of 64 bits.
_WIDE_HELPERS = {
    **dict.fromkeys(("__muldi3", "__ll_mul"), _WideOperator("*", True)),
    **dict.fromkeys(("__divdi3", "__ll_div"), _WideOperator("/", True)),
    **dict.fromkeys(("__udivdi3", "__ull_div"), _WideOperator("/", False)),
    **dict.fromkeys(("__moddi3", "__ll_rem"), _WideOperator("%", True)),
    **dict.fromkeys(("__umoddi3", "__ull_rem"), _WideOperator("%", False)),
    **dict.fromkeys(("__ashldi3", "__ll_lshift"), _WideOperator("<<", True)),
    **dict.fromkeys(("__ashrdi3", "__ll_rshift"), _WideOperator(">>", True)),
    **dict.fromkeys(("__lshrdi3", "__ull_rshift"), _WideOperator(">>", False)),
}


class CallWriter(OperationWriter):
    def call(self, call: Call, is_float: bool = False) -> Expr:
        target, *words = call.args
        name = self.setting.name_of(target)
        if name in _WIDE_HELPERS and len(words) == 2:
            return self._wide_operation(_WIDE_HELPERS[name], words[0], words[1])
        callee = self._callee(target, name)
        signature, arguments = self._signature_of(callee), self._arguments(call)
        if signature and not name and signature.parameters is not None:
            self.writing.pointer_signatures[call.at] = signature
        if any(type(argument) is Var and argument.partial for argument in arguments):
            self.writing.misdeclared.add(name)  # It takes an argument that nothing sets.
        if signature is None or not self.callees.suits(signature, call, arguments, is_float):
            # The declaration is wrong for this call, and the candidate cannot declare the function again.
            self.writing.misdeclared.add(name)
            arguments = joined(words)
            signature = self.callees.made_for(call, arguments, is_float)
            is_float_callee = isinstance(self.typer(callee), Float)
            callee = self.recast(self.as_integer(callee) if is_float_callee else callee, Pointer(signature))
        return self._called(callee, signature, arguments)

    def _callee(self, target: Value, name: str) -> Expr:
        if not name.isidentifier():
            return self.value(target)
        self.callees.declare(name)
        return tree.Name(name)

    def _signature_of(self, callee: Expr) -> Signature | None:
        ctype = decayed(self.typer(callee))
        return ctype.to if isinstance(ctype, Pointer) and isinstance(ctype.to, Signature) else None

    def _arguments(self, call: Call) -> list[Value]:
        """Those that a prototype accounts for are whole already; the rest are still words."""
        followed = self.writing.state.interface.signatures.get(call.at)
        whole = len(self.setting.passed_types(followed)) if followed else 0
        words = call.args[1:]
        return [*words[:whole], *joined(words[whole:])]

    def _called(self, callee: Expr, signature: Signature, arguments: list[Value]) -> Expr:
        types = self.setting.passed_types(signature)
        written = [*map(self.converted, arguments, types), *map(self._promoted, arguments[len(types) :])]
        if self.setting.returns_in_memory(signature):
            result, *rest = written
            return tree.Assign("", build.dereference(result), tree.Call(callee, tuple(rest)))
        return tree.Call(callee, tuple(written))

    def _promoted(self, argument: Value) -> Expr:
        """With no prototype a float would be widened, so one that was passed as a word stays a word."""
        node = self.value(argument)
        return self.as_integer(node) if self.typer(node) == Float(WORD) else node

    def _wide_operation(self, operator: _WideOperator, left: Value, right: Value) -> Expr:
        first = self._wide(left, operator.is_signed)
        if operator.symbol not in ("<<", ">>"):
            return tree.Binary(operator.symbol, first, self._wide(right, operator.is_signed))
        # Some helpers take even the count of a shift as 64 bits.
        if words := operands(right, Operator.PAIR):
            _, right = self.setting.by_significance(words[0], words[1])
        return tree.Binary(operator.symbol, first, self.integer(right))

    def _wide(self, argument: Value, is_signed: bool) -> Expr:
        bits = self.constant_bits(argument) if type(argument) is Op else None
        if bits is not None:
            return tree.Constant(f"{bits:#x}{'LL' if is_signed else 'ULL'}")
        node = self.integer(argument, 2 * WORD_BITS)
        if self.typer(node) == Int(2 * WORD, is_signed):
            return node
        return tree.Cast(self.scope.integer(2 * WORD, is_signed), node)
