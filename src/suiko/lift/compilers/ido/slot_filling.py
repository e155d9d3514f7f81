"""Undoes what IDO's assembler does to fill delay slots and to hide latencies, where that hides a statement."""

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import constants_added_to
from suiko.lift.ir.algebra import by_constant, extension, replace_and_simplify
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.isa import Flow
from suiko.machine.lowering.mips_delay_slots import INSTRUCTION_BYTES, flow_of
from suiko.machine.lowering.operations import Block, Step, Var, op
from suiko.machine.lowering.operators import Operator

# By how far a value is shifted up and down again, the size that it is cut to.
_SIZE_BY_SHIFT = {16: 2, 24: 1}


def restore_hoisted_arms(state: State) -> None:
    """A jump over nothing shows that an `else` was there, until its one instruction was moved above the test.

    source                  compiled                    restored
    x = a ? b : 7;          x = 7                       if a == 0 goto else
                            if a == 0 goto join         x = b; goto join
                            x = b; goto join            else: x = 7
                            join:                       join:
    """
    blocks, rows = state.blocks, state.setting.function.rows
    skips = (row for row in rows if flow_of(row) is Flow.JUMP and row.label == row.offset + 2 * INSTRUCTION_BYTES)
    slots = {row.offset + INSTRUCTION_BYTES for row in skips}
    for arm in [block for block in blocks if block.kind == "goto" and block.steps]:
        last = arm.steps[-1]
        if type(last.target) is Var and not slots.isdisjoint((last.at, *last.origin)):
            _restore_arm(arm, last.target, state)


def _restore_arm(arm: Block, variable: Var, state: State) -> None:
    blocks, flow, (join,) = state.blocks, Dataflow(state.blocks), arm.successors
    elsewhere = (write for write in flow.writes[variable] if flow.block_of(write) is not arm)
    earlier = [write for write in elsewhere if flow.precedes(write, arm.steps[0])]
    if not earlier or earlier[-1].value.has_effect:
        return
    default = earlier[-1]
    head = flow.block_of(default)
    inside = blocks[blocks.index(head) : blocks.index(join)]
    tests = [block for block in inside if block.kind == "branch" and join in block.successors]
    if not tests or arm not in inside or not _is_entered_and_left_once(inside, join, flow):
        return
    if any(variable in step.reads for step in [*flow.between(default, arm.steps[-1]), arm.steps[-1]]):
        return
    for test in tests:
        is_overridden = flow.is_written_between(variable, default, test.steps[-1])
        if is_overridden or not flow.unchanged(default.value, default, test.steps[-1]):
            return
    if not state.picks.whether("else value", default.at, default=True):
        return
    head.steps.remove(default)
    # The first of several tests may have kept its arm, which holds the same.
    otherwise = next((block for block in inside if block is not arm and _only_repeats(block, default, join)), None)
    if otherwise is None:
        otherwise = Block(arm.at, [default], successors=[join])
        blocks.insert(blocks.index(join), otherwise)
    for test in tests:
        graph.redirect(test, join, otherwise)


def _is_entered_and_left_once(inside: list[Block], join: Block, flow: Dataflow) -> bool:
    """At its first block, and to the join. Every way that sets nothing goes there straight from a test."""
    later, within = inside[1:], set(inside)
    is_entered_once = all(within.issuperset(flow.sources[block]) for block in later)
    is_left_once = all(successor is join or successor in later for block in inside for successor in block.successors)
    arms = [block for block in inside if block.kind != "branch" and join in block.successors]
    return is_entered_once and is_left_once and len({block.steps[-1].target for block in arms if block.steps}) == 1


def _only_repeats(block: Block, default: Step, join: Block) -> bool:
    steps = [(step.target, step.value) for step in block.steps]
    return block.successors == [join] and steps == [(default.target, default.value)]


def rejoin_extensions(state: State) -> None:
    """Where every arm ends by extending a value, a jump may share the second shift of the next arm.

    source                      compiled                            restored
    s16 x = c ? a : b;          t = a << 16 ... t = b << 16         t = sext16(a) ... t = sext16(b)
                                x = sar(t, 16)                      x = t
    """
    flow = Dataflow(state.blocks)
    for variable, writes in flow.writes.items():
        reads = flow.reads_of(variable)
        up = [by_constant(write.value, Operator.SHL) for write in writes]
        down = [by_constant(read.value, Operator.SAR) for read in reads]
        if len(writes) < 2 or not reads or None in up or None in down or variable.partial:
            continue
        amounts = {shift.constant for shift in (*up, *down) if shift}
        is_shifted_itself = all(shift and shift.operand is variable for shift in down)
        if len(amounts) > 1 or not is_shifted_itself or not (size := _SIZE_BY_SHIFT.get(amounts.pop())):
            continue
        if any(read.reads.count(variable) > 1 for read in reads):
            continue
        for write, shift in zip(writes, up, strict=True):
            assert shift
            write.value = op(extension(size, is_signed=True), shift.operand)
        for read in reads:
            read.value = variable


def restore_offsets(state: State) -> None:
    """An addition is moved above an access that needs the old pointer, and the access's offset is corrected.

    source                  compiled                restored
    p->id = 0;              a0 = p + 28             a0 = p + 28
    show(&p->speed);        u32[a0 + -28] = 0       u32[p] = 0
    """
    flow = Dataflow(state.blocks)
    for pointer in flow.writes:
        definition = flow.definition(pointer)
        member = by_constant(definition.value, Operator.ADD) if definition else None
        if not definition or not member or member.constant <= 0:
            continue
        for read in dict.fromkeys(flow.reads_of(pointer)):
            looks_back = any(-member.constant <= offset < 0 for offset in constants_added_to(pointer, read))
            was_passed = looks_back and flow.in_one_block(definition, read)
            if was_passed and flow.unchanged(definition.value, definition, read):
                replace_and_simplify(read, pointer, definition.value)
