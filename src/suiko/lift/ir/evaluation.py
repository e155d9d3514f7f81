"""Follows a run of steps, to say what they leave in each variable."""

from suiko.lift.ir.algebra import simplified
from suiko.machine.lowering.operations import Load, Step, Value, Var, rebuilt


def known(value: Value, state: dict[Var, Value]) -> Value:
    return rebuilt(value, lambda part: state.get(part, part) if type(part) is Var else simplified(part))


def evaluate(steps: list[Step], state: dict[Var, Value]) -> dict[Var, Value]:
    """Registers in terms of those at the start. What cannot be followed becomes a fresh unknown."""
    state = dict(state)
    for step in steps:
        if type(step.target) is Var:
            opaque = type(step.value) is Load or step.value.has_effect
            state[step.target] = Var("unknown") if opaque else known(step.value, state)
    return state
