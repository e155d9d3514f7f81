"""Gives each variable a type and a name, or lets it share another's."""

from functools import cached_property

from suiko.c import build, tree
from suiko.c.printer import declarator
from suiko.c.tree import Declare
from suiko.c.types import VOID, Float, Int, Pointer, Struct, Type, is_nameable
from suiko.errors import UnsupportedError
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, operands
from suiko.lift.ir.interference import interfere
from suiko.lift.ir.narrowness import is_sign_extended, narrow_variable
from suiko.lift.traits import VaStart
from suiko.lift.types.writing import Local, Writing
from suiko.machine.lowering.operations import Block, Entry, Frame, Load, Var, parts
from suiko.machine.lowering.operators import Operator


def declare_locals(writing: Writing) -> None:
    """Declares the stack objects, and the variables that are no parameters."""
    _Locals(writing).declare()


class _Locals:
    def __init__(self, writing: Writing) -> None:
        self.writing, self.interface = writing, writing.state.interface
        self._sharers: dict[object, list[Var]] = {}

    def declare(self) -> None:
        for found in self.writing.inference.stack.objects:
            if found is self.writing.inference.stack.unnamed_arguments:
                self.writing.unnamed[Frame(found.start)] = self._va_start()
            elif found.start not in self.writing.stack_names:
                ctype = self.writing.declarations.object_type(
                    self.writing.inference.object(Frame(found.start)), found.size
                )
                self.writing.stack_names[found.start] = self.writing.new_name(
                    f"sp{found.start - self.writing.state.frame.bottom:X}", ctype
                )
                self.writing.locals.append(Local(Declare(self.writing.stack_names[found.start], ctype), found.start))
        for variable in dict.fromkeys([*self.writing.flow.writes, *self.writing.flow.reads]):
            if variable not in self.writing.variables:
                ctype = self._variable_type(variable)
                if self._is_updated(variable, ctype) or self._joins_earlier(variable, ctype):
                    continue
                self.writing.variables[variable] = name = tree.Name(
                    self.writing.new_name(self._stem(variable, ctype), ctype)
                )
                self.writing.locals.append(
                    Local(Declare(name.name, ctype), variable.home if (variable.home or 0) < 0 else None)
                )

    def _va_start(self) -> tree.Expr:
        """The address of the first argument that has no name, as the compiler's own `va_start` takes it."""
        last, traits = self.writing.parameters[-1], self.writing.setting.traits
        if traits.va_start is VaStart.BUILTIN_NEXT_ARG:
            return tree.Cast(Pointer(VOID), tree.Call(tree.Name("__builtin_next_arg"), (tree.Name(last.name),)))
        if traits.va_start is VaStart.AFTER_LAST_PARAMETER and (self.writing.scope.size_of(last.type) or 1) % 4 == 0:
            return tree.Cast(Pointer(VOID), build.plus(build.address_of(tree.Name(last.name)), 1))
        raise UnsupportedError(
            f"{self.writing.setting.function.name} uses `va_start` in a way that the lifter cannot write."
        )

    def _is_updated(self, variable: Var, ctype: Type) -> bool:
        """`x %= 8` leaves the new value in the old one's register, or in its place on the stack."""
        writes, arguments = self.writing.flow.writes.get(variable, []), self.writing.setting.abi.arguments
        if not writes or not self.writing.setting.traits.updates_in_place or variable in self.writing.narrow:
            return False
        arrivals = {v: name for at, name in enumerate(arguments) if (v := self.interface.parameters.get(Entry(at)))}
        for own in parts(writes[0].value):
            if type(own) is not Var or own not in self.writing.variables or own in self.writing.narrow:
                continue
            register = (
                own.moved_to
                or arrivals.get(own)
                or (own.register if own.register in self.writing.setting.abi.saved else "")
            )
            is_in_place = (register == variable.register and not variable.is_stack_slot) or (
                own.home is not None and own.home == variable.home
            )
            declared = self.writing.typer(self.writing.variables[own])
            is_alike = declared == ctype or (
                isinstance(ctype, Int) and isinstance(declared, Int) and declared.size == 4
            )
            rivals = [other for other, name in self.writing.variables.items() if name is self.writing.variables[own]]
            if (
                is_in_place
                and is_alike
                and not any(interfere(self.writing.state.blocks, self._live, variable, r) for r in rivals)
            ):
                if self.writing.picks.whether("same register", writes[0].at, True):
                    self.writing.variables[variable] = self.writing.variables[own]
                break
        return variable in self.writing.variables

    def _joins_earlier(self, variable: Var, ctype: Type) -> bool:
        """Values of one type that take turns in a register may have been one variable."""
        sharers = self._sharers.setdefault(
            (variable.register, declarator(ctype), self.writing.narrow.get(variable)), []
        )
        if (
            sharers
            and variable in self.writing.flow.writes
            and not variable.partial
            and not (variable.is_stack_slot or variable.is_call_result)
        ):
            is_likely = self.writing.setting.traits.keeps_floats_in_one_register and isinstance(ctype, Float)
            is_free = not any(interfere(self.writing.state.blocks, self._live, variable, other) for other in sharers)
            if is_free and self.writing.picks.whether(
                "same register", self.writing.flow.writes[sharers[0]][0].at, is_likely
            ):
                self.writing.variables[variable] = self.writing.variables[sharers[0]]
                sharers.append(variable)
                return True
        if not sharers and variable in self.writing.flow.writes and not variable.partial:
            sharers.append(variable)
        return False

    @cached_property
    def _live(self) -> dict[Block, set[Var]]:
        return graph.live_in(self.writing.state.blocks)

    def _variable_type(self, variable: Var) -> Type:
        slot, narrow = self.writing.inference.slot(variable), narrow_variable(variable, self.writing.flow)
        if narrow and not slot.points:
            writes, traits = self.writing.flow.writes[variable], self.writing.setting.traits
            is_loaded = all(type(write.value) is Load for write in writes)
            is_widened = traits.shortens and not narrow[1] and self._is_compared_signed(variable)
            if self.writing.picks.whether(
                "narrow", writes[0].at, not is_widened and (traits.shortens or not is_loaded)
            ):
                self.writing.narrow[variable] = narrow
                return self.writing.scope.integer(narrow[0], narrow[1] or is_sign_extended(variable, self.writing.flow))
        ctype = self.writing.declarations.type_of(slot)
        return ctype if is_nameable(ctype) else Pointer(VOID)

    def _is_compared_signed(self, variable: Var) -> bool:
        tests = (
            operands(read.value, name)
            for read in self.writing.flow.reads.get(variable, ())
            for name in (Operator.LT, Operator.LE, Operator.GT, Operator.GE)
        )
        return any(variable in test for test in tests)

    def _stem(self, variable: Var, ctype: Type) -> str:
        writes = self.writing.flow.writes.get(variable, [])
        if isinstance(ctype, Pointer):
            name = ctype.to.alias or (ctype.to.tag if isinstance(ctype.to, Struct) else "")
            is_named = isinstance(ctype.to, Struct) and name.isidentifier() and name[0].isupper() and "_" not in name
            return name[0].lower() + name[1:] if is_named and not name.isupper() else "ptr"
        steps = (by_constant(part, Operator.ADD) for write in writes for part in parts(write.value))
        if isinstance(ctype, Int) and any(step and abs(step[1]) == 1 and variable in parts(step[0]) for step in steps):
            return next((name for name in "ijk" if self.writing.declarations.is_free(name)), "i")
        return "temp" if len(writes) == 1 else "var"
