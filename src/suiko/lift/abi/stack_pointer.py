"""Turns addresses from the stack pointer into offsets in the frame.

    void f(void) { int a[4]; fill(a); }

The stack pointer moves, so `sp + 0` is a different place at different times. An offset from its value at entry is not.

    sp = sp + -4
    u32[sp] = lr                    u32[frame-4] = lr
    sp = sp + -16           =>
    r0 = sp                         r0 = frame-20
"""

from suiko.errors import UnsupportedError
from suiko.lift.abi.accesses import frame_offset
from suiko.lift.abi.frame.indexing import join_split_offsets
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import simplified
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    ON_ENTRY,
    Block,
    Call,
    Const,
    Frame,
    Step,
    Value,
    Var,
    rebuild_step,
    rebuilt,
)

Contents = dict[Var, Frame | Const]


def resolve_stack_pointer(state: State) -> None:
    """Replace the stack pointer, and any frame pointer, by their values."""
    blocks = state.blocks
    stack_pointer = state.registers[state.setting.abi.stack_pointer]
    tracker = _Tracker(stack_pointer, _frame_pointers(blocks, stack_pointer))

    # A compiler has the same stack pointer on every way into a block, so it is enough to come by one of them.
    entering: dict[Block, Contents] = {blocks[0]: {stack_pointer: Frame(0)}}
    pending = [blocks[0]]
    while pending:
        block = pending.pop()
        leaving = tracker.resolve_block(block, entering[block])
        for successor in block.successors:
            if successor not in entering:
                entering[successor] = leaving
                pending.append(successor)
    direct_stores = frozenset(step.at for step in graph.all_steps(blocks) if frame_offset(step.target) is not None)
    state.frame = state.frame._replace(bottom=tracker.bottom, direct_stores=direct_stores)
    for block in blocks:
        join_split_offsets(block, tracker.bottom)

    # No jump may lead to the first block, so that steps can be put there to run once.
    blocks.insert(0, Block(ON_ENTRY, successors=[blocks[0]]))
    graph.tidy(blocks)


def _frame_pointers(blocks: list[Block], stack_pointer: Var) -> set[Var]:
    """The registers that the stack pointer is set from, as the epilogue sets it from a frame pointer."""
    found: set[Var] = set()
    for step in graph.all_steps(blocks):
        if step.target is stack_pointer:
            found.update(step.value.variables)
    return found


class _Tracker:
    def __init__(self, stack_pointer: Var, frame_pointers: set[Var]) -> None:
        self._stack_pointer = stack_pointer
        self._pointers = {stack_pointer, *frame_pointers}
        # Constants are followed too, as the size of a large frame is put in a register first.
        self._contents: Contents = {}
        # The lowest that the stack pointer gets.
        self.bottom = 0

    def resolve_block(self, block: Block, entering: Contents) -> Contents:
        """Returns where the pointers point at the end of the block."""
        self._contents = dict(entering)
        for step in block.steps:
            rebuild_step(step, self._resolved)
            self._follow(step)
        block.steps = [step for step in block.steps if step.target is not self._stack_pointer]
        return {
            register: value
            for register, value in self._contents.items()
            if register in self._pointers and type(value) is Frame
        }

    def _resolved(self, value: Value) -> Value:
        if type(value) is Var:
            held = self._contents.get(value)
            return held if type(held) is Frame and value in self._pointers else value
        if type(value) is Call:
            stack = self._contents[self._stack_pointer]
            assert type(stack) is Frame
            return Call(value.args, value.at, stack.offset)
        return simplified(value)

    def _follow(self, step: Step) -> None:
        """Notes what a step leaves in its register."""
        if type(step.target) is not Var:
            return
        value = step.value
        if not self._contents.keys().isdisjoint(value.variables):
            value = rebuilt(value, self._evaluated)
        if type(value) is Const or type(value) is Frame:
            self._contents[step.target] = value
        else:
            self._contents.pop(step.target, None)

        if step.target is self._stack_pointer:
            if type(value) is not Frame:
                raise UnsupportedError(f"The stack grows by a computed amount at offset {step.at:#x}.")
            self.bottom = min(self.bottom, value.offset)

    def _evaluated(self, value: Value) -> Value:
        if type(value) is Var:
            return self._contents.get(value, value)
        return simplified(value)
