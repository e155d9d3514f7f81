"""Whether a variable was narrower than its register, going by where it is extended."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import EXTENSIONS, Narrow, by_constant, narrowness, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.machine.lowering.operations import Block, Const, Entry, Load, Op, Value, Var, parts, step_parts
from suiko.machine.lowering.operators import Operator


def _extensions_of(variable: Var, values: list[Value]) -> list[Narrow]:
    """The types that those of the values extend the variable from."""
    found = []
    for value in values:
        if type(value) is Op and value.operator in EXTENSIONS and value.args[0] is variable:
            found.append(EXTENSIONS[value.operator])
    return found


def narrow_parameter(variable: Var, blocks: list[Block]) -> Narrow | None:
    """A parameter was narrow if no use sees its upper bits: each extends it, or stores no more than that of it."""
    extensions: list[Narrow] = []
    stored_sizes: list[int] = []
    uses = 0
    for step in graph.all_steps(blocks):
        reads = step.reads
        if variable not in reads:
            continue
        uses += reads.count(variable)
        extensions += _extensions_of(variable, step_parts(step))
        if step.value is variable and type(step.target) is Load:
            stored_sizes.append(step.target.size)
    if not extensions or uses > len(extensions) + len(stored_sizes):
        return None
    widest = max(extensions)
    return widest if max(stored_sizes, default=0) <= widest.size else None


def narrow_variable(variable: Var, flow: Dataflow) -> Narrow | None:
    """A variable was narrow if everything put in it has been extended, or fits as it is."""
    types: list[Narrow] = []
    numbers: list[int] = []
    for write in flow.writes_of(variable):
        if type(write.value) is Const:
            numbers.append(write.value.value)
        elif narrow := narrowness(write.value):
            types.append(narrow)
        elif (mask := _bits_changed(variable, write.value)) is not None:
            numbers.append(mask)
        elif type(write.value) is not Entry and not _stays_narrow(variable, write.value, flow):
            return None
    if not types:
        return _of_signed_numbers(variable, numbers, flow)
    widest = max(types)
    for narrow in types:
        is_smaller_unsigned = narrow.size < widest.size and not narrow.is_signed
        if narrow != widest and not is_smaller_unsigned:
            return None
    return widest if all(map(widest.holds, numbers)) else None


def _bits_changed(variable: Var, value: Value) -> int | None:
    """`x |= 1` needs no extension, if the compiler knows that x fits."""
    found = by_constant(value, Operator.OR) or by_constant(value, Operator.XOR) or by_constant(value, Operator.AND)
    return found.constant if found and found.operand is variable else None


def _stays_narrow(variable: Var, value: Value, flow: Dataflow) -> bool:
    """Nor does `x &= a`, if x has no sign."""
    types = (narrowness(write.value) for write in flow.writes_of(variable))
    return variable in operands(value, Operator.AND) and not any(narrow and narrow.is_signed for narrow in types)


def _of_signed_numbers(variable: Var, numbers: list[int], flow: Dataflow) -> Narrow | None:
    """`s16 speed = -3;` is kept as 0xFFFD, and its sign is extended where it is used."""
    uses = [part for read in flow.reads_of(variable) for part in step_parts(read)]
    sizes = {narrow.size for narrow in _extensions_of(variable, uses) if narrow.is_signed}
    if len(sizes) != 1 or not numbers or variable.is_parameter:
        return None
    kept_as = Narrow(sizes.pop(), is_signed=False)
    return kept_as if all(map(kept_as.holds, numbers)) else None


def is_sign_extended(variable: Var, flow: Dataflow) -> bool:
    """Whether some use of a narrow variable extends its sign."""
    for read in flow.reads_of(variable):
        if any(narrow.is_signed for narrow in _extensions_of(variable, parts(read.value))):
            return True
    return False
