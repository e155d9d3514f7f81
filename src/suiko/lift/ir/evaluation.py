"""Symbolic evaluation: what a run of steps leaves in each variable, in terms of what they held at its start.

r1 = r5; r1 = r1 + 3; r0 = r1 + 1        r1 is r5 + 3, and r0 is r5 + 4
"""

from suiko.lift.ir.algebra import simplified
from suiko.machine.lowering.operations import Load, Step, Value, Var, rebuilt

# A variable that is missing still holds what it did at the start.
Contents = dict[Var, Value]


def known(value: Value, contents: Contents) -> Value:
    """The value with each variable replaced by its contents, and simplified."""

    def change(part: Value) -> Value:
        if type(part) is Var:
            return contents.get(part, part)
        return simplified(part)

    return rebuilt(value, change)


def evaluate(steps: list[Step], before: Contents) -> Contents:
    """The contents after the steps. Memory is not followed: a load or a call gives a value that equals no other."""
    contents = dict(before)
    for step in steps:
        if type(step.target) is not Var:
            continue
        if type(step.value) is Load or step.value.has_effect:
            contents[step.target] = Var("unknown")
        else:
            contents[step.target] = known(step.value, contents)
    return contents
