"""What IDO does with the stack."""

from itertools import pairwise

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import places_of
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.evaluation import evaluate, known
from suiko.lift.ir.sums import split
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import State
from suiko.lift.values.coalescing import inherit_home
from suiko.machine.lowering.operations import Block, Const, Frame, Var, const

# As a float it is a NaN, and as a pointer it is outside memory.
_TRAP_VALUE = const(0xFFFA5A5A)
# The loop that fills the frame is among the first blocks.
_PROLOGUE_BLOCKS = 3


def drop_stack_filling(state: State) -> None:
    """With -trapuv, the prologue fills the frame with a value that traps. The source has nothing for this loop.

        lui   $t8, 0xFFFA
        move  $t9, $sp
        addiu $sp, $sp, -0x18
        ori   $t8, $t8, 0x5A5A
    .L: addiu $t9, $t9, -0x8
        sw    $t8, 0x0($t9)
        bne   $t9, $sp, .L
        sw    $t8, 0x4($t9)
    """
    for before, loop in pairwise(state.blocks[:_PROLOGUE_BLOCKS]):
        if _fills_with_traps(loop, before):
            loop.steps, loop.kind, loop.successors = [], "goto", loop.successors[1:]
            graph.tidy(state.blocks)
            return


def _fills_with_traps(loop: Block, before: Block) -> bool:
    if loop not in loop.successors:
        return False
    registers = evaluate(before.steps, {})
    stored = [known(step.value, registers) for step in loop.steps if step.has_effect]
    return set(stored) == {_TRAP_VALUE}


def find_copied_objects(state: State) -> None:
    """IDO copies a struct through a register that points at it, and reaches all else from the stack pointer.

        v = *a;        addiu $a0, $sp, 0x1C
        show(&v);      ...
                       sw    $t7, 0x0($a0)
                       sw    $t6, 0x4($a0)
                       sw    $t7, 0x8($a0)

    So the three words are one object. This is noted for `separate_frame`.
    """
    abi = state.setting.abi
    flow = Dataflow(state.blocks)
    sizes: dict[int, int] = {}
    for pointer, writes in flow.writes.items():
        start = writes[0].value
        if len(writes) > 1 or type(start) is not Frame or pointer.register in (abi.stack_pointer, abi.frame_pointer):
            continue
        for end in _ends_of_accesses(pointer, flow):
            sizes[start.offset] = max(sizes.get(start.offset, 0), end)
    state.frame = state.frame._replace(copied=tuple(sizes.items()))


def _ends_of_accesses(pointer: Var, flow: Dataflow) -> list[int]:
    """For each load and store at a constant offset from the pointer, the offset just past it."""
    ends = []
    for step in flow.reads_of(pointer):
        for access in places_of(step):
            address = split(access.address)
            if address.base is pointer and not address.indices:
                ends.append(address.offset + access.size)
    return ends


def restore_spilled_constants(state: State) -> None:
    """A number is never put aside for its own sake. It is the first value of a variable, which is set before a call.

    source                  compiled                    restored
    s32 rank = 2;           stack = 2                   v1 = 2
    ask(0);                 call &ask(0)                call &ask(0)
    if (...) rank = 0;      v1 = stack
    """
    split_into_webs(state.blocks, frozenset(), lambda variable: variable.is_stack_slot)
    flow = Dataflow(state.blocks)
    for slot in [variable for variable in flow.writes if variable.is_stack_slot]:
        store, loads = flow.definition(slot), flow.reads_of(slot)
        if not store or type(store.value) is not Const or len(loads) != 1 or not flow.in_one_block(store, loads[0]):
            continue
        variable, loaded = loads[0].target, known(loads[0].value, {slot: store.value})
        if type(variable) is not Var or len(flow.writes[variable]) < 2 or loaded != store.value:
            continue
        if not any(step.target is variable or variable in step.reads for step in flow.between(store, loads[0])):
            store.target = variable
            inherit_home(variable, slot)
            blank(loads[0])
    sweep(state.blocks)
