"""Whether a variable was narrower than its register."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import (
    EXTENSIONS,
    narrowness,
    operands,
)
from suiko.lift.ir.dataflow import Dataflow
from suiko.machine.lowering.operations import (
    Block,
    Const,
    Entry,
    Load,
    Op,
    Var,
    parts,
    step_parts,
)
from suiko.machine.lowering.operators import Operator


def narrow_parameter(variable: Var, blocks: list[Block]) -> tuple[int, bool] | None:
    """A parameter that is extended before every use that cares was narrow."""
    extensions: list[tuple[int, bool]] = []
    stored: list[int] = [0]
    uses = 0
    for step in graph.all_steps(blocks):
        if step.value is variable and type(step.target) is Load:
            stored.append(step.target.size)
        for part in step_parts(step):
            uses += part is variable
            if type(part) is Op and part.operator in EXTENSIONS and part.args[0] is variable:
                extensions.append(EXTENSIONS[part.operator])
    if not extensions or uses > len(extensions) + len(stored) - 1 or max(stored) > max(extensions)[0]:
        return None
    return max(extensions)


def narrow_variable(variable: Var, flow: Dataflow) -> tuple[int, bool] | None:
    """A variable was narrow if everything put in it has been extended, or fits as it is."""
    values = [write.value for write in flow.writes.get(variable, ()) if type(write.value) is not Entry]
    found = [narrowness(value) for value in values if type(value) is not Const]
    if not found or None in found:
        return None
    size, signed = max(narrow for narrow in found if narrow)
    lowest = -(1 << 8 * size - 1) if signed else 0
    fits = all(lowest <= value.value < lowest + (1 << 8 * size) for value in values if type(value) is Const)
    agrees = all(narrow and (narrow == (size, signed) or (narrow[0] < size and not narrow[1])) for narrow in found)
    return (size, signed) if fits and agrees else None


def is_sign_extended(variable: Var, flow: Dataflow) -> bool:
    """Whether some use of a narrow variable extends its sign."""
    values = (part for read in flow.reads.get(variable, ()) for part in parts(read.value))
    return any((operands(part, Operator.SEXT8) or operands(part, Operator.SEXT16)) == (variable,) for part in values)
