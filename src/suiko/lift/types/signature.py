"""Declares the function's own parameters and result: from its prototype, or else from how the code uses them.

lsls r1, r1, #24; lsrs r1, r1, #24; ldrh r0, [r0, #6]; ...        void f(struct Unk1_f *arg0, u8 arg1)
"""

from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.tree import Declare
from suiko.c.types import VOID, Array, Float, Signature, Type
from suiko.lift.ir.narrowness import is_sign_extended, narrow_parameter
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import StackObject
from suiko.lift.types.writing import Local, Writing
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import PARAMETER, Entry, Frame, Var


class _Parameter(NamedTuple):
    entry: Entry
    type: Type
    name: str = ""


def declare_signature(writing: Writing) -> None:
    interface = writing.state.interface
    declared = interface.declared
    if declared and declared.parameters is not None:
        parameters = _declared_parameters(writing, declared)
    else:
        parameters = _guessed_parameters(writing)
    if parameters and declared and writing.setting.returns_in_memory(declared):
        _declare_result(writing, parameters.pop(0).entry, declared.returns)
    for parameter in parameters:
        _declare_parameter(writing, parameter)
    writing.returns = declared.returns if declared else _guessed_result(writing)
    if not declared:
        # For a function that calls itself.
        types = tuple(parameter.type for parameter in writing.parameters)
        signature = Signature(writing.returns, types, interface.first_unnamed is not None)
        writing.declarations.reserve(writing.setting.function.name, signature)


def _declared_parameters(writing: Writing, declared: Signature) -> list[_Parameter]:
    hidden = [""] if writing.setting.returns_in_memory(declared) else []
    names = iter([*hidden, *declared.names])
    return [_Parameter(entry, ctype, next(names, "")) for entry, ctype in writing.setting.parameter_types().items()]


def _declare_result(writing: Writing, entry: Entry, struct: Type) -> None:
    """The hidden pointer that a struct is returned through is written as the address of a local."""
    writing.result = tree.Name(writing.new_name("result", struct))
    writing.locals.append(Local(Declare(writing.result.name, struct), None))
    if variable := writing.state.interface.parameters.get(entry):
        writing.variables[variable] = build.address_of(writing.result)


def _declare_parameter(writing: Writing, parameter: _Parameter) -> None:
    name = writing.new_name(parameter.name or f"arg{len(writing.parameters)}", parameter.type)
    writing.parameters.append(Declare(name, parameter.type))
    in_memory = _in_memory(writing).get(parameter.entry.word)
    if in_memory and not parameter.entry.floating:
        writing.stack_names[in_memory.start] = name
    variable = writing.state.interface.parameters.get(parameter.entry)
    # The variable of a parameter that lives in memory holds a copy that was loaded from there.
    if variable and not (in_memory and variable in writing.flow.writes):
        writing.variables[variable] = tree.Name(name)


def _in_memory(writing: Writing) -> dict[int, StackObject]:
    """The parameters whose addresses are taken, by their first word."""
    return {found.word: found for found in writing.state.frame.objects if found.word is not None}


def _guessed_parameters(writing: Writing) -> list[_Parameter]:
    interface, abi = writing.state.interface, writing.setting.abi
    read = [entry for entry, variable in interface.parameters.items() if variable in writing.flow.reads]
    parameters = []
    for index in range(_count([entry.word for entry in read if entry.floating])):
        entry = Entry(index, floating=True)
        size = writing.uses.of(interface.parameters[entry]).computed_as_float or WORD
        parameters.append(_Parameter(entry, writing.scope.spelled(Float(size))))
    floats = writing.setting.passing([parameter.type for parameter in parameters])
    seen_words = [*(entry.word for entry in read if not entry.floating), *interface.homed, *_in_memory(writing)]
    for word in range(floats[-1].end if floats else 0, interface.first_unnamed or _count(seen_words)):
        if _continues_earlier_parameter(writing, word):
            continue
        is_leading = abi.takes_float_register([isinstance(earlier.type, Float) for earlier in parameters])
        parameters.append(_Parameter(Entry(word), _type_that_arrives_in(writing, word, is_leading)))
    return parameters


def _count(words: list[int]) -> int:
    return max(words, default=-1) + 1


def _continues_earlier_parameter(writing: Writing, word: int) -> bool:
    interface = writing.state.interface
    holder = writing.state.frame.holder(writing.setting.abi.home(word))
    is_inside_struct = holder is not None and holder.word not in (None, word)
    return is_inside_struct or interface.parameters.get(Entry(word - 1)) in interface.wide


def _type_that_arrives_in(writing: Writing, word: int, is_leading: bool) -> Type:
    """The likeliest type, unless a parameter of that type would arrive somewhere else. Then a plain word."""
    interface, plain = writing.state.interface, writing.scope.integer(WORD, True)
    variable, in_memory = interface.parameters.get(Entry(word)) or Var(PARAMETER), _in_memory(writing).get(word)
    ctype = _type_in_memory(writing, in_memory) if in_memory else _type_in_register(writing, variable)
    if isinstance(ctype, Array):
        return plain
    if writing.scope.size_of(ctype) == 2 * WORD and variable not in interface.wide and not in_memory:
        return plain
    # A float would travel in a float register, or, after a declaration in the old style, as a double.
    if isinstance(ctype, Float) and (is_leading or interface.declared):
        return plain
    return ctype


def _type_in_memory(writing: Writing, found: StackObject) -> Type:
    pointer = writing.uses.pointer_to(Frame(found.start))
    ctype = writing.invention.object_type(pointer, found.size)
    # An array cannot be passed, but a struct of the same members can.
    return writing.invention.view(pointer, found.size) if isinstance(ctype, Array) and found.size > WORD else ctype


def _type_in_register(writing: Writing, variable: Var) -> Type:
    if variable in writing.narrow:
        size, is_signed = writing.narrow[variable]
        return writing.scope.integer(size, is_signed or is_sign_extended(variable, writing.flow))
    narrow = None if writing.state.interface.declared else narrow_parameter(variable, writing.state.blocks)
    if narrow and writing.picks.whether("narrow parameter", WHOLE_FUNCTION, default=True):
        return writing.scope.integer(*narrow)
    return writing.invention.type_of(writing.uses.of(variable))


def _guessed_result(writing: Writing) -> Type:
    returns = writing.state.interface.returns
    if returns == "nothing":
        return VOID
    ctype = writing.invention.type_of(writing.uses.returned)
    # Where floats have a register for results, the register says which it is, whatever the uses do.
    if writing.setting.abi.float_result and isinstance(ctype, Float) != (returns == "float"):
        return writing.scope.spelled(Float(WORD)) if returns == "float" else writing.scope.integer(WORD, True)
    return ctype
