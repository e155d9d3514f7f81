"""The function's own parameters and result."""

from suiko.c import build, tree
from suiko.c.scope import Entity
from suiko.c.tree import Declare
from suiko.c.types import VOID, Array, Float, Signature, Type
from suiko.lift.ir.narrowness import is_sign_extended, narrow_parameter
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Local, Writing
from suiko.machine.lowering.operations import Entry, Frame, Var


def declare_signature(writing: Writing) -> None:
    """Takes them from the prototype, or else from how the code uses them."""
    signature = _Signature(writing)
    writing.parameters = signature.parameters()
    writing.returns = signature.returns()
    signature.declare_self()


class _Signature:
    def __init__(self, writing: Writing) -> None:
        self.writing, self.interface = writing, writing.state.interface

    def parameters(self) -> list[Declare]:
        declared = self.interface.declared
        in_memory = {found.word: found for found in self.writing.inference.stack.objects if found.word is not None}
        listed: list[Declare] = []
        if declared and declared.parameters is not None:
            types = self.writing.setting.passed_types(declared)
            names = [""] * self.writing.setting.returns_in_memory(declared) + [*declared.names, *[""] * len(types)]
            entries = [Entry(place.word) for place in self.writing.setting.passing(types)]
        else:
            entries, types = self._guessed_parameters(set(in_memory))
            names = [""] * len(types)
        for index, (entry, ctype) in enumerate(zip(entries, types, strict=True)):
            variable = self.interface.parameters.get(entry)
            if index == 0 and declared and self.writing.setting.returns_in_memory(declared):
                self.writing.result = tree.Name(self.writing.new_name("result", declared.returns))
                self.writing.locals.append(Local(Declare(self.writing.result.name, declared.returns), None))
                self.writing.variables[variable or Var("")] = build.address_of(self.writing.result)
                continue
            name = self.writing.new_name(names[index] or f"arg{len(listed)}", ctype)
            listed.append(Declare(name, ctype))
            if entry.word in in_memory and not entry.floating:
                self.writing.stack_names[in_memory[entry.word].start] = name
            if variable and not (entry.word in in_memory and variable in self.writing.flow.writes):
                self.writing.variables[variable] = tree.Name(name)
        return listed

    def _guessed_parameters(self, in_memory: set[int]) -> tuple[list[Entry], list[Type]]:
        parameters = self.interface.parameters
        live = {entry for entry, variable in parameters.items() if variable in self.writing.flow.reads}
        floats = max((entry.word + 1 for entry in live if entry.floating), default=0)
        count = max(
            [entry.word + 1 for entry in live if not entry.floating]
            + [word + 1 for word in self.interface.homed | in_memory],
            default=0,
        )
        count = self.interface.first_unnamed or count
        entries = [Entry(index, True) for index in range(floats)]
        types = [
            self.writing.scope.spelled(Float(self.writing.inference.slot(parameters[entry]).floating or 4))
            for entry in entries
        ]
        places = self.writing.setting.passing(types)
        for word in range(places[-1].word + places[-1].words if places else 0, count):
            variable = parameters.get(Entry(word), Var(""))
            holder = self.writing.inference.stack.holder(self.writing.setting.abi.home(word))
            if parameters.get(Entry(word - 1)) in self.interface.wide or (holder and holder.word not in (None, word)):
                continue
            slot = self.writing.inference.slot(variable)
            narrow = narrow_parameter(variable, self.writing.state.blocks)
            if word in in_memory:
                found = next(found for found in self.writing.inference.stack.objects if found.word == word)
                slot = self.writing.inference.object(Frame(found.start))
                ctype = self.writing.declarations.object_type(slot, found.size)
                ctype = (
                    self.writing.declarations.view(slot, found.size)
                    if isinstance(ctype, Array) and found.size > 4
                    else ctype
                )
            elif variable in self.writing.narrow:
                ctype = self.writing.scope.integer(
                    self.writing.narrow[variable][0],
                    self.writing.narrow[variable][1] or is_sign_extended(variable, self.writing.flow),
                )
            elif (
                narrow
                and self.interface.declared is None
                and self.writing.picks.whether("narrow parameter", WHOLE_FUNCTION, True)
            ):
                ctype = self.writing.scope.integer(*narrow)
            else:
                ctype = self.writing.declarations.type_of(slot)
            is_leading = self.writing.setting.abi.takes_float_register([isinstance(t, Float) for t in types])
            if (
                isinstance(ctype, Array)
                or (
                    self.writing.scope.size_of(ctype) == 8
                    and variable not in self.interface.wide
                    and word not in in_memory
                )
                or (isinstance(ctype, Float) and (is_leading or self.interface.declared))
            ):
                ctype = self.writing.scope.integer(4, True)
            entries.append(Entry(word))
            types.append(ctype)
        return entries, types

    def returns(self) -> Type:
        if self.interface.declared:
            return self.interface.declared.returns
        if self.interface.returns == "nothing":
            return VOID
        ctype = self.writing.declarations.type_of(self.writing.inference.returned)
        if self.writing.setting.abi.float_result and isinstance(ctype, Float) != (self.interface.returns == "float"):
            return (
                self.writing.scope.integer(4, True)
                if isinstance(ctype, Float)
                else self.writing.scope.spelled(Float(4))
            )
        return ctype

    def declare_self(self) -> None:
        if not self.interface.declared:
            types = tuple(parameter.type for parameter in self.writing.parameters)
            signature = Signature(self.writing.returns, types, self.interface.first_unnamed is not None)
            self.writing.scope.entities[self.writing.setting.function.name] = Entity("object", signature)
