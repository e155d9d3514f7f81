"""Where GCC knows that a register holds a constant, it uses the register. The source had the constant."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.sums import is_address_like
from suiko.lift.ir.webs import NEVER_SET, reaching_writes
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Call, Const, Op, Step, Var, replace_in
from suiko.machine.lowering.operators import Operator


def restore_constants(state: State) -> None:
    """The compiler knows the value from a test.

    source              compiled                    restored
    if (kind == 0)      if kind != 0 goto end       if kind != 0 goto end
        p->id = 0;      u32[p] = kind               u32[p] = 0
    """
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        if block.kind != "branch":
            continue
        test = block.steps[-1]
        taken, not_taken = block.successors
        if comparison := by_constant(test.value, Operator.EQ):
            when_equal = taken
        elif comparison := by_constant(test.value, Operator.NE):
            when_equal = not_taken
        else:
            continue
        variable = comparison.operand
        if type(variable) is not Var:
            continue
        reads = _plain_uses_after(test, when_equal, variable, flow)
        if reads and state.picks.whether("known value", test.at, default=True):
            for read in reads:
                replace_in(read, variable, Const(comparison.constant))


def _plain_uses_after(test: Step, arm: Block, variable: Var, flow: Dataflow) -> list[Step]:
    """The steps that copy, store, pass or mask with the variable, while it has the value that led into the arm."""
    if len(flow.sources[arm]) > 1:
        return []
    uses = []
    for read in flow.reads_of(variable):
        is_plain = read.value is variable or (type(read.value) is Call and variable in read.value.args)
        is_plain = is_plain or variable in operands(read.value, Operator.AND)
        if is_plain and flow.always_after(read, arm) and not flow.is_written_between(variable, test, read):
            uses.append(read)
    return uses


def restore_starts(state: State) -> None:
    """The compiler knows the value because a variable has just been started at it, whatever that one's type.

    source          compiled            restored
    found = 0;      found = 0           found = 0
    p->id = 0;      u32[p] = found      u32[p] = 0

    This is only for variables that are set again. Propagation deals with the others.
    """
    blocks = state.blocks
    flow = Dataflow(blocks)
    tests = {block.steps[-1] for block in blocks if block.kind == "branch"}
    reassigned = {variable for variable, writes in graph.writes(blocks).items() if len(writes) > 1}
    for step, reaching in reaching_writes(blocks, frozenset(), lambda variable: variable in reassigned):
        is_test = step in tests
        has_operands = type(step.value) is Call or (is_test and type(step.value) is Op)
        used = step.value.args if has_operands and isinstance(step.value, Call | Op) else (step.value,)
        for variable in used:
            if type(variable) is not Var:
                continue
            constant = _only_constant(reaching.get(variable, NEVER_SET))
            if not constant or (is_test and _is_tested_twice(variable, tests, flow)):
                continue
            if state.picks.whether("known value", step.at, default=True):
                replace_in(step, variable, constant)


def _only_constant(writes: frozenset[Step]) -> Const | None:
    """What a single write sets, if that is a plain number. An address is not there by chance."""
    if len(writes) != 1:
        return None
    (write,) = writes
    return write.value if type(write.value) is Const and not is_address_like(write.value) else None


def _is_tested_twice(variable: Var, tests: set[Step], flow: Dataflow) -> bool:
    """As a counter is, by its loop's test and by the guard, which must stay a copy of that."""
    # A signed narrow one is tested by way of its extension.
    extended = (read.target for read in flow.reads_of(variable) if read.value.variables == (variable,))
    reads = [*flow.reads_of(variable), *(read for other in extended for read in flow.reads_of(other))]
    blocks = [flow.block_of(read) for read in dict.fromkeys(reads) if read in tests]
    return len(blocks) > 1 and any(successor.at <= block.at for block in blocks for successor in block.successors)
