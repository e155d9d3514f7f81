"""Puts steps and operands back in the order of the source."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import COMMUTATIVE, EXTENSIONS, by_constant, is_operation
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ON_ENTRY, Block, Load, Op, Step, Value, Var
from suiko.machine.lowering.operators import Operator


def sink_into_branches(state: State) -> None:
    """Moves a step from a branch's delay slot back into the one successor that needs it.

    source              compiled                    restored
    if (id < 90)        t6 = id + 4                 if id >= 90 goto end
        p->id += 4;     if id >= 90 goto end        t6 = id + 4
                        u32[p] = t6                 u32[p] = t6
    """
    blocks = state.blocks
    live, predecessors, writes = graph.live_in(blocks), graph.predecessors(blocks), graph.writes(blocks)
    for block in list(blocks):
        variable = _set_in_delay_slot(block)
        if variable is None:
            continue
        needing = [successor for successor in block.successors if variable in live[successor]]
        if len(needing) != 1:
            continue
        (successor,) = needing
        step = block.steps[-2]
        if len(predecessors[successor]) > 1:
            # Other paths come there too, so the step needs an arm of its own. That is only worth it for a reason.
            is_wanted = successor is block.successors[1] and _spoils_condition(block, variable)
            if is_wanted and state.picks.whether("sink", step.at, default=True):
                _move_to_new_arm(step, block, blocks)
            continue
        # A value that is set only here needs no statement, so it can go anywhere.
        is_statement = len(writes[variable]) > 1
        if not is_statement or state.picks.whether("sink", step.at, not _goes_on_testing(block, successor)):
            block.steps.remove(step)
            successor.steps.insert(0, step)


def _set_in_delay_slot(block: Block) -> Var | None:
    """The variable that the slot's step sets, if that step could as well run after the branch."""
    if block.kind != "branch" or len(block.steps) < 2:
        return None
    step, test = block.steps[-2:]
    # Lowering has put the slot's step before the branch, but its instruction comes after.
    if type(step.target) is not Var or step.at <= test.at:
        return None
    if step.has_effect or step.target in test.reads:
        return None
    return step.target


def _spoils_condition(block: Block, variable: Var) -> bool:
    """Whether the condition is computed from the variable's old value, and so cannot be written in the `if`."""
    *earlier, _slot, test = block.steps
    return any(step.target in test.reads and variable in step.value.variables for step in earlier)


def _move_to_new_arm(step: Step, block: Block, blocks: list[Block]) -> None:
    taken, not_taken = block.successors
    arm = Block(step.at, [step], successors=[not_taken])
    block.steps.remove(step)
    block.successors = [taken, arm]
    blocks.insert(blocks.index(block) + 1, arm)


def _goes_on_testing(block: Block, successor: Block) -> bool:
    """In the middle of `a || b`, or of the tests of a `switch`, there is no place for a statement."""
    if successor.kind != "branch":
        return False
    if not set(successor.successors).isdisjoint(block.successors):
        return True
    subject = _compared_with_constant(block)
    return subject is not None and subject == _compared_with_constant(successor)


def _compared_with_constant(branch: Block) -> Value | None:
    condition = branch.steps[-1].value
    comparison = by_constant(condition, Operator.EQ) or by_constant(condition, Operator.NE)
    return comparison.operand if comparison else None


def order_operands(state: State) -> None:
    """Without a scheduler, the operand that was computed first was written first.

    source                      compiled                restored
    (a & 3) | (p->kind & 240)   r1 = a & 3              r1 = a & 3
                                r2 = u8[p + 8] & 240    r2 = u8[p + 8] & 240
                                r0 = r2 | r1            r0 = r1 | r2
    """
    flow = Dataflow(state.blocks)
    for step in graph.all_steps(state.blocks):
        value = step.value
        if type(value) is not Op or value.operator not in COMMUTATIVE:
            continue
        left, right = value.args
        if _is_narrow_update(step, flow.defined_as(right), flow):
            step.value = Op(value.operator, (right, left))
            continue
        left_step, right_step = _computed_for_one_use(left, flow), _computed_for_one_use(right, flow)
        if not left_step or not right_step or right_step.at == ON_ENTRY:
            continue
        if _is_narrow_sum(step, left_step.value, right_step.value, flow):
            is_left_loaded_first = flow.precedes(left_step, right_step)
            if is_left_loaded_first and not _is_stored_back(step, left_step.value, flow):
                step.value = Op(value.operator, (right, left))
            continue
        # In `x += y`, though, y is computed before x is loaded.
        if flow.precedes(right_step, left_step) and not _is_stored_back(step, left_step.value, flow):
            step.value = Op(value.operator, (right, left))


def _is_narrow_sum(step: Step, left: Value, right: Value, flow: Dataflow) -> bool:
    """To add two narrow places in their own width, GCC loads the second first."""
    if not is_operation(step.value, Operator.ADD) or type(left) is not Load or type(right) is not Load:
        return False
    return left.size == right.size < WORD and not (left.signed or right.signed) and _is_cut_to(left.size, step, flow)


def _is_cut_to(size: int, step: Step, flow: Dataflow) -> bool:
    """Whether its result is only stored or extended at that size, if need be after further additions."""
    reads = flow.reads_of(step.target) if flow.definition(step.target) else ()
    if len(reads) != 1:
        return False
    (read,) = reads
    if type(read.target) is Load:
        return read.value is step.target and read.target.size == size
    if type(read.value) is Op and read.value.operator in EXTENSIONS:
        return EXTENSIONS[read.value.operator].size == size
    is_added_to = is_operation(read.value, Operator.ADD) or is_operation(read.value, Operator.SUB)
    return is_added_to and _is_cut_to(size, read, flow)


def _computed_for_one_use(operand: Value, flow: Dataflow) -> Step | None:
    return flow.definition(operand) if len(flow.reads_of(operand)) == 1 else None


def _is_narrow_update(step: Step, operand: Value, flow: Dataflow) -> bool:
    """In `x += y` on a narrow x, the compiler puts y on the left."""
    return type(operand) is Load and operand.size < WORD and _is_stored_back(step, operand, flow)


def _is_stored_back(step: Step, operand: Value, flow: Dataflow) -> bool:
    """Whether a step's result goes to the address that the operand was loaded from."""
    if type(operand) is not Load:
        return False
    return any(type(place) is Load and place.address == operand.address for place in flow.destinations(step))
