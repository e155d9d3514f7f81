"""Declares the stack objects and the variables. A variable gets a name of its own, or shares an earlier one's.

s0.1 = call &ask(); s0.2 = s0.1 % 8; ...        s32 temp;  temp = ask(); temp %= 8; ...
"""

from collections.abc import Hashable
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import declarator
from suiko.c.tree import Declare
from suiko.c.types import VOID, Float, Int, Pointer, Struct, Type, is_nameable, qualified
from suiko.errors import UnsupportedError
from suiko.lift.ir.algebra import SIGNED_ORDERS, Narrow, by_constant, narrowness
from suiko.lift.ir.interference import Interference
from suiko.lift.ir.narrowness import is_sign_extended, narrow_variable
from suiko.lift.traits import VaStart
from suiko.lift.types.writing import Local, Writing
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Const, Entry, Frame, Load, Op, Value, Var, parts
from suiko.machine.lowering.operators import Operator


class _Sharing(NamedTuple):
    """A name that a variable might share."""

    # The variables that have it so far.
    holders: list[Var]
    # Where the question arises, and the likelier answer.
    at: int
    is_likely: bool


def declare_locals(writing: Writing) -> None:
    """Adds them to the writing, which holds all the names, types and declarations that have been chosen so far."""
    frame = writing.state.frame
    for found in frame.objects:
        if found is frame.unnamed_arguments:
            writing.unnamed[Frame(found.start)] = _va_start(writing)
        elif found.start not in writing.stack_names:
            ctype = writing.invention.object_type(writing.uses.pointer_to(Frame(found.start)), found.size)
            ctype = qualified(ctype, "volatile") if found.is_volatile and isinstance(ctype, Int) else ctype
            name = writing.stack_names[found.start] = writing.new_name(f"sp{found.start - frame.bottom:X}", ctype)
            writing.locals.append(Local(Declare(name, ctype), found.start))
    variables = _Variables(writing)
    for variable in dict.fromkeys([*writing.flow.writes, *writing.flow.reads]):
        if variable not in writing.variables:
            variables.declare(variable)


def _va_start(writing: Writing) -> tree.Expr:
    """The address of the first argument that has no name, as the compiler's own `va_start` takes it."""
    last, way = writing.parameters[-1], writing.setting.traits.va_start
    if way is VaStart.BUILTIN_NEXT_ARG:
        return tree.Cast(Pointer(VOID), tree.Call(tree.Name("__builtin_next_arg"), (tree.Name(last.name),)))
    if way is VaStart.AFTER_LAST_PARAMETER and (writing.scope.size_of(last.type) or 1) % WORD == 0:
        return tree.Cast(Pointer(VOID), build.plus(build.address_of(tree.Name(last.name)), 1))
    raise UnsupportedError(f"{writing.setting.function.name} uses `va_start` in a way that the lifter cannot write.")


class _Variables:
    def __init__(self, writing: Writing) -> None:
        self._writing, self._flow, self._traits = writing, writing.flow, writing.setting.traits
        self._interference = Interference(writing.state.blocks)
        self._narrow_homes = dict(writing.state.frame.narrow_homes)
        # For each register and type, the first variable that had it, and those that share its name.
        self._first_holders: dict[Hashable, list[Var]] = {}

    def declare(self, variable: Var) -> None:
        writing, ctype = self._writing, self._type_of(variable)
        if self._try_to_share(variable, self._updated_in_place(variable, ctype)):
            return
        if self._try_to_share(variable, self._earlier_in_register(variable, ctype)):
            return
        name = writing.new_name(self._stem(variable, ctype), ctype)
        writing.variables[variable] = tree.Name(name)
        # A slot above the stack pointer at entry is an argument's, and no place for a local.
        home = variable.home if variable.home is not None and variable.home < 0 else None
        writing.locals.append(Local(Declare(name, ctype), home))

    # Sharing a name

    def _try_to_share(self, variable: Var, sharing: _Sharing | None) -> bool:
        if sharing is None or not self._writing.picks.whether("same register", sharing.at, sharing.is_likely):
            return False
        self._writing.variables[variable] = self._writing.variables[sharing.holders[0]]
        sharing.holders.append(variable)
        return True

    def _updated_in_place(self, new: Var, ctype: Type) -> _Sharing | None:
        """`x %= 8` makes a new value from the old one, and leaves it where the old one was."""
        writing, writes = self._writing, self._flow.writes.get(new)
        if not writes or not self._traits.updates_in_place or new in writing.narrow:
            return None
        for old in parts(writes[0].value):
            if type(old) is not Var or old not in writing.variables or old in writing.narrow:
                continue
            name = writing.variables[old]
            if not self._shares_storage(old, new) or not _can_hold(writing.typer(name), ctype):
                continue
            holders = [other for other, written in writing.variables.items() if written is name]
            if self._interference.can_join(new, holders):
                return _Sharing(holders, writes[0].at, is_likely=True)
        return None

    def _shares_storage(self, old: Var, new: Var) -> bool:
        """Whether they are in the same stack slot, or in one register: a saved one, or where a parameter arrived."""
        if old.home is not None and old.home == new.home:
            return True
        return self._lasting_register(old) == new.register

    def _lasting_register(self, variable: Var) -> str | None:
        abi, parameters = self._writing.setting.abi, self._writing.state.interface.parameters
        if variable.moved_to:
            return variable.moved_to
        for word, register in enumerate(abi.arguments):
            if parameters.get(Entry(word)) is variable:
                return register
        return variable.register if variable.register in abi.saved else None

    def _earlier_in_register(self, variable: Var, ctype: Type) -> _Sharing | None:
        """Values of one type that follow each other in a register may have been one variable."""
        if variable not in self._flow.writes or variable.partial or variable.is_stack_slot or variable.is_call_result:
            return None
        kind = (variable.register, declarator(ctype), self._writing.narrow.get(variable))
        holders = self._first_holders.setdefault(kind, [variable])
        if holders[0] is variable or not self._interference.can_join(variable, holders):
            return None
        is_likely = self._traits.keeps_floats_in_one_register and isinstance(ctype, Float)
        if self._traits.keeps_variables_in_one_register:
            is_saved = variable.register in self._writing.setting.abi.saved
            points_at_struct = isinstance(ctype, Pointer) and isinstance(ctype.to, Struct)
            is_narrow = variable in self._writing.narrow
            is_likely = (is_saved and (points_at_struct or is_narrow)) or (
                self._is_counter(variable) and self._is_counter(holders[0])
            )
        # All that could join one variable are asked about at its first write, so the search also tries them together.
        return _Sharing(holders, self._flow.writes[holders[0]][0].at, is_likely)

    # Types and names

    def _type_of(self, variable: Var) -> Type:
        writing = self._writing
        known, narrow = writing.uses.of(variable), narrow_variable(variable, self._flow) or self._by_slot(variable)
        if narrow and not known.is_pointer:
            size, is_signed = narrow
            at = self._flow.writes[variable][0].at
            if writing.picks.whether("narrow", at, self._looks_narrow(variable, is_signed)):
                writing.narrow[variable] = narrow
                return writing.scope.integer(size, is_signed or is_sign_extended(variable, self._flow))
        ctype = writing.invention.type_of(known)
        return ctype if is_nameable(ctype) else Pointer(VOID)

    def _by_slot(self, variable: Var) -> Narrow | None:
        """Small numbers say nothing of the type that holds them, but its slot does."""
        narrow = self._narrow_homes.get(variable.home) if variable.home is not None else None
        values = [write.value for write in self._flow.writes_of(variable)]
        fits = narrow and values and all(type(value) is Const and narrow.holds(value.value) for value in values)
        return narrow if fits else None

    def _looks_narrow(self, variable: Var, is_signed: bool) -> bool:
        """Whether it was likelier declared narrow than `int`, given that every value that it gets is narrow."""
        if self._traits.shortens:
            # A narrow unsigned variable would be compared as unsigned.
            return is_signed or not self._is_compared_signed(variable)
        if self._traits.spills_to_own_slots and variable.home is not None and variable.home < 0:
            return variable.home in self._narrow_homes
        # Only a narrow variable makes the compiler cut down what it has computed.
        return any(type(write.value) is not Load for write in self._flow.writes[variable])

    def _is_compared_signed(self, variable: Var) -> bool:
        tests = (part for read in self._flow.reads.get(variable, ()) for part in parts(read.value))
        orders = (test.args for test in tests if type(test) is Op and test.operator in SIGNED_ORDERS)
        # Against an `int` that is computed, a narrow variable is compared as signed too; and against a variable, if
        # it is cut down where it is set.
        is_cut_down = any(type(write.value) is Op for write in self._flow.writes[variable])
        others = ([side for side in sides if side is not variable] for sides in orders if variable in sides)
        return any(
            not _is_computed_int(side) and not (is_cut_down and type(side) is Var) for sides in others for side in sides
        )

    def _stem(self, variable: Var, ctype: Type) -> str:
        if isinstance(ctype, Pointer):
            return _pointer_stem(ctype.to)
        if isinstance(ctype, Int) and self._is_counter(variable):
            return next((name for name in "ijk" if self._writing.declarations.is_free(name)), "i")
        return "temp" if len(self._flow.writes.get(variable, ())) == 1 else "var"

    def _is_counter(self, variable: Var) -> bool:
        for write in self._flow.writes.get(variable, ()):
            for part in parts(write.value) if variable in write.value.variables else ():
                added = by_constant(part, Operator.ADD)
                if added and abs(added.constant) == 1 and variable in added.operand.variables:
                    return True
        return False


def _is_computed_int(value: Value) -> bool:
    return type(value) is Op and not narrowness(value)


def _can_hold(declared: Type, ctype: Type) -> bool:
    is_word = isinstance(declared, Int) and declared.size == WORD
    return declared == ctype or (is_word and isinstance(ctype, Int))


def _pointer_stem(pointee: Type) -> str:
    """`sprite` for a `Sprite *`. Only a struct's name in CamelCase is used; any other pointer is `ptr`."""
    name = (pointee.alias or pointee.tag) if isinstance(pointee, Struct) else ""
    is_camel_case = name.isidentifier() and name[0].isupper() and not name.isupper() and "_" not in name
    return name[0].lower() + name[1:] if is_camel_case else "ptr"
