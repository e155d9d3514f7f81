"""Guesses the prototypes that the context lacks, from what the calls pass and how their results are used.

r0.1 = call &find(arg0 + 4, 1); u8[r0.1 + 2] = 0        struct Unk1_f *find(Point *, s32);
"""

from collections.abc import Callable, Sequence

from suiko.c import tree
from suiko.c.tree import Expr
from suiko.c.types import VOID, Float, Int, Pointer, Signature, Struct, Type, Void, decayed, is_nameable, unqualified
from suiko.lift import literals
from suiko.lift.ir.algebra import operands, simplified
from suiko.lift.types.uses import is_block
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.abi import WORD, Passing
from suiko.machine.lowering.operations import Address, Call, Const, Load, Op, Value, Var, pair
from suiko.machine.lowering.operators import Operator

_ANY_WORD = (Int(WORD, True), Int(WORD, False), Pointer(VOID))


def joined(words: Sequence[Value]) -> list[Value]:
    """Two words that are the halves of one value are one argument, and the unused word before it is none."""
    arguments: list[Value] = []
    for word in words:
        whole = simplified(pair(arguments[-1], word)) if arguments else None
        if whole is None or operands(whole, Operator.PAIR) or type(whole) is Load:
            arguments.append(word)
            continue
        arguments[-1] = whole
        if len(arguments) > 1 and type(unused := arguments[-2]) is Var and unused.partial:
            del arguments[-2]
    return arguments


class Callees:
    def __init__(self, writing: Writing, write: Callable[[Value], Expr]) -> None:
        """An argument's type is that of the C which `write` makes of it."""
        self._writing, self._write = writing, write
        self._setting, self._uses, self._scope = writing.setting, writing.uses, writing.scope
        self._word = self._scope.integer(WORD, True)

    def declare(self, name: str) -> None:
        declarations = self._writing.declarations
        if self._scope.lookup(name) or not declarations.is_free(name):
            return
        signature, inferred = self._setting.signature(name), self._setting.inferred.get(name)
        is_unsure = signature is None or (inferred is not None and inferred.is_from_code)
        if is_unsure and name in self._uses.calls:
            declarations.declare(name, signature or Signature(VOID, None))  # Its own arguments may mention it.
            guessed = self.guessed(self._uses.calls[name])
            signature = _sharpened(signature, guessed) if signature else guessed
            self._writing.typer.forget()
        declarations.declare(name, signature or self._as_callback(name))

    def declare_intrinsic(self, name: str) -> None:
        """A library function that the code has as an instruction."""
        self.declare(name)
        pragma, globals_ = f"#pragma intrinsic({name})", self._writing.declarations.globals
        if self._setting.traits.needs_intrinsic_pragma and pragma not in globals_:
            context = self._setting.context.text
            if f"intrinsic({name})" not in context and f"intrinsic ({name})" not in context:
                globals_[pragma] = tree.Verbatim(pragma)

    def _as_callback(self, name: str) -> Signature:
        """A function that is never called has the type of the pointer that its address is put in."""
        for value, variable in self._uses.variables.items():
            if type(value) is Address and self._setting.name_of(value) == name:
                for ctype in (variable.root.type, *variable.root.hints):
                    if isinstance(ctype, Pointer) and isinstance(ctype.to, Signature):
                        return Signature(ctype.to.returns, ctype.to.parameters, ctype.to.variadic)
        return Signature(VOID, ())

    def guessed(self, calls: list[Call]) -> Signature:
        lists = [self._argument_types(call) for call in calls]
        alike = [types for types in lists if len(types) == len(lists[0])]
        parameters = tuple(_agreed(column, self._word) for column in zip(*alike, strict=True))
        returns = _agreed([self._result_type(call) for call in calls], VOID)
        # `f()` takes any number of arguments, but would widen a float.
        has_floats = any(isinstance(ctype, Float) for types in lists for ctype in types)
        return Signature(returns, parameters if len(alike) == len(lists) or has_floats else None)

    def made_for(self, call: Call, arguments: list[Value], is_float: bool) -> Signature:
        """For a call that its callee's declaration does not suit."""
        signature = self.guessed([call])
        if signature.parameters is not None and self.suits(signature, call, arguments, is_float):
            return signature
        return Signature(signature.returns, tuple(ctype or Int(WORD, True) for ctype in self._argument_types(call)))

    def _result_type(self, call: Call) -> Type | None:
        return None if call in self._uses.unused_calls else self._writing.invention.type_of(self._uses.of(call))

    def _argument_types(self, call: Call) -> list[Type | None]:
        abi = self._setting.abi
        types: list[Type | None] = []
        for argument in joined(call.args[1:]):
            # A float here would have travelled in another register.
            is_leading = abi.takes_float_register([isinstance(ctype, Float) for ctype in types])
            # Without a float unit, a number that looks like a float is seldom one.
            may_be_float = not is_leading and (bool(abi.float_arguments) or type(argument) is not Const)
            types.append(self._argument_type(argument, may_be_float))
        return types

    def _argument_type(self, argument: Value, may_be_float: bool) -> Type | None:
        """None for a constant that could be anything."""
        if type(argument) is Op and argument.operator is Operator.FLOAT:
            return self._scope.spelled(Float(argument.size))
        from_float_register = operands(argument, Operator.FLOAT_WORD)
        word = from_float_register[0] if from_float_register else argument
        if type(word) is Const:
            is_real = bool(from_float_register) or literals.looks_real(word.value)
            return self._scope.spelled(Float(WORD)) if may_be_float and is_real else None
        return self._as_parameter(decayed(self._writing.typer(self._write(argument))), may_be_float)

    def _as_parameter(self, ctype: Type, may_be_float: bool) -> Type:
        if isinstance(ctype, Float) and (may_be_float or ctype.size > WORD):
            return self._scope.spelled(ctype)
        if isinstance(ctype, Pointer):
            return unqualified(ctype) if is_nameable(ctype) else Pointer(VOID)
        if isinstance(ctype, Struct):
            size = self._scope.size_of(ctype) or WORD
            return unqualified(ctype) if is_nameable(ctype) else self._writing.declarations.block(size)
        return self._scope.integer(ctype.size, True) if isinstance(ctype, Int) and ctype.size > WORD else self._word

    def suits(self, signature: Signature, call: Call, arguments: list[Value], is_float: bool) -> bool:
        """Whether a call by that prototype would pass and return things where the code has them."""
        if call not in self._uses.unused_calls and not self._suits_result(signature.returns, call, is_float):
            return False
        if signature.parameters is None:
            return not self._setting.returns_in_memory(signature) and Float(WORD) not in self._argument_types(call)
        types = self._setting.passed_types(signature)
        if len(arguments) < len(types) or (len(arguments) > len(types) and not signature.variadic):
            return False
        places = self._setting.passing(types, signature.variadic, self._scope)
        return all(map(_suits_argument, arguments, types, places))

    def _suits_result(self, returns: Type, call: Call, is_float: bool) -> bool:
        if isinstance(returns, Void | Struct):
            return False
        if isinstance(returns, Float) and self._setting.abi.float_result:
            return is_float or self._uses.of(call).float_size > 0
        return not is_float


def _suits_argument(argument: Value, wanted: Type, place: Passing) -> bool:
    if bool(place.float_register) != bool(operands(argument, Operator.FLOAT)):
        return False
    if type(argument) is Load and is_block(argument):
        return isinstance(wanted, Struct) and argument.size == WORD * place.words
    return not isinstance(wanted, Struct)


def _agreed(types: Sequence[Type | None], otherwise: Type) -> Type:
    known = [ctype for ctype in types if ctype]
    if len(set(known)) > 1 and all(isinstance(ctype, Pointer) for ctype in known):
        return Pointer(VOID)
    return known[0] if known else otherwise


def _sharpened(inferred: Signature, guessed: Signature) -> Signature:
    """Where the callee's code shows only a word, the caller's pointer says more."""

    def better(own: Type, other: Type) -> Type:
        return other if own in _ANY_WORD and isinstance(other, Pointer) else own

    parameters = inferred.parameters
    if parameters and guessed.parameters and len(parameters) == len(guessed.parameters):
        parameters = tuple(map(better, parameters, guessed.parameters))
    return Signature(better(inferred.returns, guessed.returns), parameters, inferred.variadic)
