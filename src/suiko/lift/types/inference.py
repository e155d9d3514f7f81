"""Infers a type for every value: from how the code uses it, and from the context's types."""

from collections.abc import Set
from typing import NamedTuple

from suiko.c.types import Pointer
from suiko.lift.state import State
from suiko.lift.types.fitting import Fitting
from suiko.lift.types.locations import Locations
from suiko.lift.types.seeding import seed_types
from suiko.lift.types.spreading import spread_types
from suiko.lift.types.uses import Uses
from suiko.lift.types.variables import TypeVariable
from suiko.machine.lowering.operations import Value


class Inference(NamedTuple):
    uses: Uses
    fitting: Fitting
    # The sums that are pointer arithmetic.
    pointer_sums: set[Value]


def infer_types(state: State) -> Inference:
    """In `u8[a + b]`, either may be the pointer. If the first guess turns out wrong, it starts again."""
    inference = _inferred(state, pointers=set())
    guessed = inference.uses.locations
    if guessed.has_guessed:
        pointers = {value for value, variable in inference.uses.variables.items() if _surely_points(variable.root)}
        if guessed.agrees_with(Locations(state, pointers)):
            guessed.pointers = pointers
        else:
            inference = _inferred(state, pointers)
    inference.uses.stop_asking()
    return inference


def _inferred(state: State, pointers: Set[Value]) -> Inference:
    uses = Uses(state, Locations(state, pointers))
    uses.gather()
    fitting = Fitting(state.setting.context, state.setting.paths)
    pointer_sums = spread_types(uses, fitting)
    # What the context says comes first. The program's types fill the gaps, and are spread in their turn.
    if seed_types(state, uses, fitting):
        pointer_sums = spread_types(uses, fitting)
    return Inference(uses, fitting, pointer_sums)


def _surely_points(variable: TypeVariable) -> bool:
    """An access with an unscaled index shows nothing, since the index may have been the pointer."""
    if variable.hints or isinstance(variable.type, Pointer):
        return True
    return any(1 not in access.scales for access in variable.accesses)
