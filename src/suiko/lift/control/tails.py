"""Undoes cross-jumping, and gives each branch its own `return`. Runs before `split_registers`.

    if (a) { gCount = 1; } else { gTotal = 2; }

Where two branches end in the same instructions, GCC may keep one copy of that tail and jump to it from the other
branch. Left like that, its operands would become variables: `p = &gCount; n = 1; ... *p = n`.

    block 1:  r1 = &gCount; r0 = 1; goto 3            block 1:  r1 = &gCount; r0 = 1; u32[r1] = r0; goto 3
    block 2:  r1 = &gTotal; r0 = 2; goto 3      =>    block 2:  r1 = &gTotal; r0 = 2; u32[r1] = r0; goto 3
    block 3:  u32[r1] = r0; ...                       block 3:  ...

Nothing marks where the tail ends and the code after the `if` begins, so its length is a pick. A *join* is a block
that several others lead to, and its *arms* are those that lead nowhere else.
"""

from suiko.lift.control.joins import Join, Joins
from suiko.lift.control.returns import is_epilogue, split_return
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, is_operation
from suiko.lift.state import State
from suiko.machine.lowering.abi import Abi
from suiko.machine.lowering.operations import Address, Block, Call, Load, Step, Var
from suiko.machine.lowering.operators import Operator

# A tail is offered with up to this many stores and calls.
_MAX_STATEMENTS = 8
# A tail of up to this many steps is copied whole if that spares a `goto`.
_MAX_SHORT_TAIL = 8
# A shift up, and a shift down.
_EXTENSION_STEPS = 2


def unmerge_tails(state: State) -> None:
    """Gives each branch a `return` of its own, and its own copy of an ending that the compiler merged."""
    live = graph.live_in(state.blocks)
    joins = Joins(state.blocks)
    for join in joins.last_first():
        if is_epilogue(join.block):
            split_return(join, joins, state.picks)
        elif len(join.arms) > 1:
            length = _tail_length(join, joins, live[join.block], state)
            if length:
                joins.copy_first_steps(join, _past_call_results(join.block, length))
    joins.finish()


def _tail_length(join: Join, joins: Joins, live: set[Var], state: State) -> int:
    """How many of the join's first steps each arm had for itself."""
    lengths = _statement_ends(join.block)
    needed = _steps_fed_by_arms(join, live, state.setting.abi)
    if _is_short(join.block) and joins.is_bypassed(join):
        # An earlier test jumps past this join, and would need a `goto` if the tail stayed shared.
        default_index = len(lengths) - 1
    else:
        # The shortest that uses up what the arms set. If no statement ends that late, nothing is copied.
        default_index = next((index for index, length in enumerate(lengths) if length >= needed), 0)
        if needed not in lengths and _ends_a_statement(join.block.steps[needed - 1], state.setting.abi):
            default_index = len(lengths)
        elif needed and _then_returns_early(join.block, lengths[default_index], state):
            default_index = len(lengths) - 1
    # A tail may also end in an assignment to a variable, short of any store or call. That comes last, so that the
    # default keeps its index.
    if needed not in lengths:
        lengths.append(needed)
    return lengths[state.picks.choose("tail", join.block.at, len(lengths), default_index)]


def _statement_ends(block: Block) -> list[int]:
    """The lengths at which a tail ends in a whole statement, from zero upward."""
    ends = [index + 1 for index, step in enumerate(block.body) if step.has_effect]
    lengths = [0, *ends[:_MAX_STATEMENTS]]
    # A block that ends in a plain jump can be copied whole.
    if block.kind == "goto" and len(ends) < _MAX_STATEMENTS and len(block.steps) not in lengths:
        lengths.append(len(block.steps))
    return lengths


def _then_returns_early(block: Block, length: int, state: State) -> bool:
    """Whether only a `return` follows those steps, with more of the function below. Each arm had that too."""
    if block.kind != "goto" or not is_epilogue(block.successors[0]) or block in state.blocks[-2:]:
        return False
    rest = [step for step in block.steps[length:] if not step.implicit]
    return bool(length and rest) and not any(step.has_effect for step in rest)


def _is_short(block: Block) -> bool:
    """A tail just before the epilogue does not count: `return` gets past it with no `goto`."""
    return block.kind == "goto" and len(block.steps) <= _MAX_SHORT_TAIL and block.successors[0].kind != "return"


def _steps_fed_by_arms(join: Join, live: set[Var], abi: Abi) -> int:
    """How many steps it takes to use up the scratch registers that every arm sets, and so *feeds* to the join.

    Zero if they may just hold a variable of the source.
    One register that is only used in arithmetic is what `x = a ? b : c` leaves too. But several at once, or one that
    goes into a call, a store or an address, are the operands of a statement that was cut in two.
    """
    if join.has_other_predecessors:
        return 0
    fed = _scratch_set_by_all(join.arms, live, abi)
    if all(arm.steps and arm.steps[-1].implicit for arm in join.arms) and _narrows_result_at(join.block, 0):
        return _EXTENSION_STEPS
    is_cut_statement = len(fed) > 1
    count = 0
    for index, step in enumerate(join.block.steps):
        is_fed = not fed.isdisjoint(step.reads) and not _is_compilers_copy(step, join)
        if not count and len(fed) == 1 and not is_fed and _sets_variable(step, abi):
            return 0  # Another statement, or another operand, comes before the first use.
        if is_fed:
            count = index + 1
            # A register that a load reads is part of an address.
            if step.has_effect or type(step.value) is Load or _is_scaled_into_variable(step, index, abi):
                is_cut_statement = True
        _pass_on(fed, step, is_fed and not (_sets_variable(step, abi) and _is_finished(join.block, index)))
    # The block's own test cannot be copied.
    if not is_cut_statement or count > len(join.block.body):
        return 0
    return count


def _sets_variable(step: Step, abi: Abi) -> bool:
    """What goes into a register that calls preserve is kept for later statements."""
    return type(step.target) is Var and step.target.register in abi.saved


def _is_finished(block: Block, index: int) -> bool:
    """Whether the next step does not go on computing in the same register."""
    target = block.steps[index].target
    return not any(step.target is target and target in step.reads for step in block.steps[index + 1 : index + 2])


def _ends_a_statement(step: Step, abi: Abi) -> bool:
    return _sets_variable(step, abi) or is_operation(step.value, Operator.SHR)


def _narrows_result_at(block: Block, start: int) -> bool:
    """Whether the steps there cut a call's result down into a narrow variable."""
    steps = block.body[start : start + _EXTENSION_STEPS]
    if len(steps) < _EXTENSION_STEPS:
        return False
    up, down = by_constant(steps[0].value, Operator.SHL), by_constant(steps[1].value, Operator.SHR)
    if not up or up.operand is not steps[0].target or down != (up.operand, up.constant):
        return False
    # If it is stored at once, it had no variable.
    soon = block.steps[start : start + 2 * _EXTENSION_STEPS]
    return not any(step.value is steps[1].target and step.has_effect for step in soon)


def _is_scaled_into_variable(step: Step, index: int, abi: Abi) -> bool:
    """The end of `p = &array[...]`, which takes several steps."""
    return index > 1 and _sets_variable(step, abi) and is_operation(step.value, Operator.ADD)


def _is_compilers_copy(step: Step, join: Join) -> bool:
    """An address that every arm has loaded is moved to where later statements expect it."""
    if type(step.target) is not Var or type(step.value) is not Var:
        return False
    if any(other.target is step.value for other in join.block.steps[: join.block.steps.index(step)]):
        return False
    writes = [other for arm in join.arms for other in arm.steps if other.target is step.value]
    return bool(writes) and all(type(write.value) is Address for write in writes)


def _scratch_set_by_all(arms: list[Block], live: set[Var], abi: Abi) -> set[Var]:
    registers = {variable for variable in live if variable.register in abi.clobbered}
    for arm in arms:
        registers.intersection_update(step.target for step in arm.steps)
    return registers


def _pass_on(fed: set[Var], step: Step, is_fed: bool) -> None:
    """Updates which registers depend on the arms, after one more step."""
    if type(step.value) is Call:
        fed.clear()
    elif type(step.target) is Var:
        if is_fed:
            fed.add(step.target)
        else:
            fed.discard(step.target)


def _past_call_results(block: Block, length: int) -> int:
    """The steps that put a call's result in its registers, or in a narrow variable, stay with the call."""
    body = block.body
    while length < len(body) and body[length].implicit:
        length += 1
    return length + _EXTENSION_STEPS * (body[length - 1].implicit and _narrows_result_at(block, length))
