"""Starts type inference from what the whole program shows.

r4.1 = u32[arg0 + 8]        its route is `arg0 8`, which other functions show to be a `Boss *`
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from suiko.c.member_paths import Part, Paths
from suiko.c.scope import round_up
from suiko.c.types import Pointer, Type
from suiko.lift import routes
from suiko.lift.ir import graph
from suiko.lift.ir.sums import is_absolute
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.routes import Route
from suiko.lift.shared import ExtendedContext
from suiko.lift.state import State
from suiko.lift.types.fitting import Fitting
from suiko.lift.types.uses import Uses
from suiko.lift.types.variables import TypeVariable
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Call, Const, Entry, Frame, Load, Op, Value, Var
from suiko.machine.lowering.operators import Operator

# Of a pointer's uses in this function, the share that the program's type must explain.
_ENOUGH_USES = 0.6


def trust_shared_types(state: State) -> None:
    """They are only a guess, so one pick drops them all, and they can never cost a match."""
    setting = state.setting
    if not setting.shared or not setting.shared.types:
        return
    if not state.picks.whether("shared types", WHOLE_FUNCTION, default=True):
        state.setting = replace(setting, shared=None)
    elif setting.shared.structs:
        context = ExtendedContext(setting.context)
        for struct in setting.shared.structs:
            context.adopt(struct)
        state.setting = replace(setting, context=context, paths=Paths(context, setting.paths))


class _Reached(NamedTuple):
    route: Route
    offset: int = 0


def seed_types(state: State, uses: Uses, fitting: Fitting) -> bool:
    """Says whether it gave any value a type."""
    shared, has_seeded = state.setting.shared, False
    if not shared:
        return False
    finder = _Routes(state, uses)
    sources = [(value, variable) for value, variable in uses.variables.items() if _is_source(value)]
    for value, variable in [*sources, *uses.objects.items()]:
        reached = finder.of(value)
        if reached and reached.route in shared.types:
            pointee: Type | None = shared.types[reached.route]
            if pointee and reached.offset:
                pointee = fitting.type_of_part(variable.root, pointee, Part(reached.offset, ()))
            if pointee and reached.route in shared.guessed and fitting.refutes(variable.root, pointee):
                continue
            if pointee and type(value) is Frame and not _fills_the_local(state, value, pointee):
                continue
            if pointee and _is_better(variable.root, pointee, fitting):
                variable.root.type, has_seeded = Pointer(pointee), True
    return has_seeded


def _is_source(value: Value) -> bool:
    """Whether a pointer may come into the function so. Any other has its type from one that does."""
    return type(value) in (Entry, Load, Call) or is_absolute(value)


def _fills_the_local(state: State, local: Frame, pointee: Type) -> bool:
    """With a struct of another size, the frame would change."""
    holder, size = state.frame.holder(local.offset), state.setting.context.size_of(pointee) or 0
    return holder is not None and round_up(size, WORD) == round_up(holder.size, WORD)


def _is_better(variable: TypeVariable, pointee: Type, fitting: Fitting) -> bool:
    """What the context declares stays, unless it is only the start of what the function uses."""
    if variable.float_size or (variable.is_integer and not variable.is_pointer and variable.sign_votes):
        return False
    share = fitting.share_explained(variable, pointee)
    if variable.type is None or (isinstance(variable.type, Pointer) and fitting.is_vague(variable.type)):
        return share >= _ENOUGH_USES
    known = fitting.share_explained(variable, variable.type.to) if isinstance(variable.type, Pointer) else 0
    return bool(variable.uses) and share >= _ENOUGH_USES and share > known


class _Routes:
    def __init__(self, state: State, uses: Uses) -> None:
        self._state, self._uses = state, uses
        self._known: dict[Value, _Reached | None] = {}

    @cached_property
    def _assigned(self) -> dict[Var, list[Value]]:
        found: dict[Var, list[Value]] = {}
        for step in graph.all_steps(self._state.blocks):
            if type(step.target) is Var:
                found.setdefault(step.target, []).append(step.value)
        return found

    def of(self, value: Value) -> _Reached | None:
        if value not in self._known:
            self._known[value] = None  # A variable may be set from itself.
            self._known[value] = self._find(value)
        return self._known[value]

    def _find(self, value: Value) -> _Reached | None:
        match value:
            case Entry(word, floating=False):
                return _Reached(routes.of_parameter(word))
            case Address(symbol, offset):
                return _Reached(routes.of_global(symbol.name), offset)
            case Frame(offset):
                return _Reached(routes.of_local(offset))
            case Call(at=at):
                return _Reached(routes.of_result(at))
            case Var() if value in self._assigned:
                return self.of(self._assigned[value][0])
            case Load(address):
                base, _, part = self._uses.locations.of(address)
                owner = base and self.of(base)
                return _Reached(routes.loaded(owner.route, owner.offset + part.offset)) if owner else None
            case Op(Operator.ADD, (operand, Const(number))) if inner := self.of(operand):
                if is_absolute(value):
                    return _Reached(*routes.based(inner.route, inner.offset + number))
                return inner._replace(offset=inner.offset + number)
        return None
