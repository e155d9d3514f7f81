"""Prototypes for the callees that a context does not declare."""

from contextlib import suppress
from dataclasses import replace

from suiko.c.context import Context
from suiko.c.parser import Parser
from suiko.c.types import VOID, Float, Int, Pointer, Signature, Struct, Type, Void, is_nameable, unqualified
from suiko.errors import ParseError, UnsupportedError
from suiko.habits import Habits
from suiko.lift.lifter import Lifter
from suiko.lift.shared import Shared
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function

# Lifting a larger callee would cost more than the guesses that it saves.
MAX_INSTRUCTIONS = 300


def _portable(ctype: Type, context: Context) -> Type | None:
    """As the context can spell it. A pointer to what it does not know points to void."""
    if isinstance(ctype, Int | Float):
        return unqualified(ctype) if context.declares(ctype.alias) else context.spelled(ctype)
    if isinstance(ctype, Pointer):
        to = ctype.to
        is_known = isinstance(to, Struct) and is_nameable(to) and context.record(to.tag) is not None
        is_plain = isinstance(to, Int | Float) and (context.declares(to.alias) or " " in f"{to.alias} ")
        return Pointer(to if is_known or is_plain else VOID)
    is_known = isinstance(ctype, Struct) and context.record(ctype.tag) is not None
    return ctype if is_known or isinstance(ctype, Void) else None


def _in_context(signature: Signature, context: Context) -> Signature | None:
    types = [_portable(ctype, context) for ctype in (signature.returns, *(signature.parameters or ()))]
    known = [ctype for ctype in types if ctype is not None]
    if signature.parameters is None or len(known) < len(types):
        return None
    return replace(signature, returns=known[0], parameters=tuple(known[1:]))


def from_declaration(text: str, context: Context) -> Signature | None:
    with suppress(ParseError, RecursionError):
        for declared in Parser(text, context.child()).declaration():
            if isinstance(declared.type, Signature):
                return _in_context(declared.type, context)
    return None


def from_code(callee: Function, context: Context, habits: Habits, shared: Shared) -> Signature | None:
    with suppress(UnsupportedError):
        function = Lifter(callee, context, habits, ProjectSymbols(), shared=shared).first.unit.function
        parameters = tuple(parameter.type for parameter in function.parameters)
        return _in_context(Signature(function.returns, parameters, function.variadic), context)
    return None
