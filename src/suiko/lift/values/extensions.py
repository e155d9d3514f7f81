"""Signed narrow variables.

GCC keeps a narrow variable zero-extended in its register, and extends the sign for each use that needs it. Just after
an assignment, it takes that from the value that was assigned, not from the variable. The two passes here make such a
use name the variable again.
"""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import EXTENSIONS, SIZE_BY_SHIFT, WORD_BITS, by_constant, extension, narrowness
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import Const, Op, Step, Value, Var, op, rebuild_step, replace_in
from suiko.machine.lowering.operators import Operator


def share_shifts(state: State) -> None:
    """A narrow sum is made in the upper bits, shifted down into its variable, then down again with its sign.

    source                  compiled                        restored
    s16 i;                  sum = (i << 16) + 0x10000       sum = (i << 16) + 0x10000
    for (...; i < 3; i++)   i = shr(sum, 16)                i = shr(sum, 16)
                            if sar(sum, 16) <= 2            if sext16(i) <= 2

    It runs before propagation, which would fold the sum into each shift separately.
    """
    flow = Dataflow(state.blocks)
    for step in graph.all_steps(state.blocks):
        narrow, shift = step.target, by_constant(step.value, Operator.SHR)
        if type(narrow) is not Var or not shift or shift.constant not in SIZE_BY_SHIFT:
            continue
        shifted_with_sign = op(Operator.SAR, shift.operand, shift.constant)
        extended = op(extension(SIZE_BY_SHIFT[shift.constant], is_signed=True), narrow)
        for read in _reads_while_in(narrow, shift.operand, step, flow):
            replace_in(read, shifted_with_sign, extended)


def restore_narrowed_shifts(state: State) -> None:
    """A shift down, and the cut to a narrow type after it, are done as a shift up and a shift down.

    source                  compiled                restored
    s16 x = p->id >> 8;     x = bits(id, 8, 16)     x = zext16(sar(id, 8))
    """
    flow = Dataflow(state.blocks)

    def restored(value: Value) -> Value:
        if type(value) is not Op or value.operator not in (Operator.BITS, Operator.SBITS):
            return value
        whole, shift, width = value.args
        if type(width) is not Const or WORD_BITS - width.value not in SIZE_BY_SHIFT:
            return value
        narrow = narrowness(flow.defined_as(whole))
        down = Operator.SHR if narrow and not narrow.is_signed else Operator.SAR
        return op(extension(width.value // 8, value.operator is Operator.SBITS), op(down, whole, shift))

    for step in graph.all_steps(state.blocks):
        rebuild_step(step, restored)


def share_extensions(state: State) -> None:
    """A value is zero-extended into a narrow variable, and then extended once more for a use.

    source              compiled                    restored
    s16 x = ask(1);     x = zext16(result)          x = zext16(result)
    if (x < 0)          if sext16(result) >= 0      if sext16(x) >= 0
    """
    flow = Dataflow(state.blocks)
    for step in graph.all_steps(state.blocks):
        narrow, value = step.target, step.value
        if type(narrow) is not Var or type(value) is not Op or value.operator not in EXTENSIONS:
            continue
        size, is_signed = EXTENSIONS[value.operator]
        if is_signed:
            continue
        (wide,) = value.args
        extend_sign = extension(size, is_signed=True)
        for read in _reads_while_in(narrow, wide, step, flow):
            replace_in(read, op(extend_sign, wide), op(extend_sign, narrow))
            replace_in(read, value, narrow)


def _reads_while_in(narrow: Var, wide: Value, assignment: Step, flow: Dataflow) -> list[Step]:
    """The reads of the wide value at which the narrow variable still holds what the assignment made of it."""
    if not flow.definition(wide):
        return []
    reads = []
    for read in flow.reads_of(wide):
        if flow.precedes(assignment, read) and not flow.is_written_between(narrow, assignment, read):
            reads.append(read)
    return reads
