"""Rewrites addresses on the stack so that they name the object that they are in.

For `a[i]`, a compiler may add the index to the stack pointer and leave the array's offset to the load. That looks as
if the address of the frame's bottom were taken, where there is no object.

    v0 = frame-40 + t7
    v1 = u32[v0 + 24]       =>      v1 = u32[frame-16 + t7]
"""

from functools import partial

from suiko.lift.abi.accesses import frame_offset, index_added_to
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, increment
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import (
    NOTHING,
    Block,
    Frame,
    Load,
    Step,
    Value,
    Var,
    at_address,
    op,
    rebuild_step,
    replaced,
)
from suiko.machine.lowering.operators import Operator


def join_split_offsets(block: Block, bottom: int) -> None:
    """GCC reaches the first local as `sp + i + 4` if an outgoing argument lies below it.

    This has to be put right before the calls are resolved, or that argument would seem to have its address taken.

    r0 = frame-24
    r0 = r0 + r4        =>      r0 = frame-20 + r4
    r0 = r0 + 4
    """
    kept: list[Step] = []
    for step in block.steps:
        amount = increment(step)
        is_next_update = bool(kept) and kept[-1].target is step.target
        if amount and amount > 0 and is_next_update and _move_last_sum(kept, Frame(bottom), amount):
            kept[-1].absorb(step)
        else:
            kept.append(step)
    block.steps = kept


def _move_last_sum(steps: list[Step], base: Frame, amount: int) -> bool:
    """If the last step adds an index to the base, moves the base up by an amount."""
    last = steps[-1]
    # The base may have been put in a register just before.
    copy = steps[-2] if len(steps) > 1 and steps[-2].value == base else None
    value = replaced(last.value, copy.target, base) if copy and type(copy.target) is Var else last.value
    index = index_added_to(base, value)
    if index is None:
        return False
    last.value = op(Operator.ADD, Frame(base.offset + amount), index)
    if copy and copy.target is last.target:
        del steps[-2]
    return True


def index_from_arrays(state: State) -> None:
    """`sp + i` and then a displacement is an element of the array at that displacement."""
    abi, bottom = state.setting.abi, state.frame.bottom
    pointer = bottom if abi.indexes_from_stack_pointer else abi.frame_pointer_offset
    if pointer is None:
        return
    base = Frame(pointer)
    steps = graph.all_steps(state.blocks)
    sums = {step.target for step in steps if index_added_to(base, step.value)}
    if sums:
        rebaser = _Rebaser(Dataflow(state.blocks), base, is_frame_pointer=pointer != bottom)
        for step in steps:
            if not sums.isdisjoint(step.reads):
                rebuild_step(step, partial(rebaser.rebased, step))
    sweep(state.blocks)


class _Rebaser:
    def __init__(self, flow: Dataflow, base: Frame, is_frame_pointer: bool) -> None:
        self._flow = flow
        self._base = base
        self._is_frame_pointer = is_frame_pointer

    def rebased(self, step: Step, value: Value) -> Value:
        """`(base + i) + n` becomes `(base + n) + i`. Any other value stays as it is."""
        displaced = by_constant(value, Operator.ADD)
        if not displaced:
            return value
        pointer, displacement = displaced
        index = index_added_to(self._base, self._held_by(pointer, step))
        if index is None:
            return value
        # Modern GCC splits the displacement from a frame pointer in two, and adds one part to the index.
        if self._is_frame_pointer and (shifted := by_constant(self._held_by(index, step), Operator.ADD)):
            index, other_part = shifted
            displacement += other_part
        return op(Operator.ADD, Frame(self._base.offset + displacement), index)

    def _held_by(self, variable: Value, step: Step) -> Value:
        """What a variable was set to, if that would still have the same value at the step. Otherwise `NOTHING`."""
        definition = self._flow.definition(variable)
        if definition and self._flow.unchanged(definition.value, definition, step):
            return definition.value
        return NOTHING


def align_struct_arguments(state: State) -> None:
    """A struct of bytes is copied to the homes of a call's arguments as if they might be at odd addresses."""
    home_bytes = state.setting.abi.home_bytes
    if not home_bytes:
        return
    homes = range(state.frame.bottom, state.frame.bottom + home_bytes, WORD)
    for step in graph.all_steps(state.blocks):
        if type(step.target) is Load:
            offset = frame_offset(step.target)
            if offset is not None and offset in homes:
                step.target = at_address(step.target, Frame(offset))
