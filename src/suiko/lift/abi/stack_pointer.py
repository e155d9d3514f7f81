"""Turns addresses from the stack pointer into offsets in the frame."""

from suiko.errors import UnsupportedError
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import simplified
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Block,
    Call,
    Const,
    Frame,
    Value,
    Var,
    parts,
    rebuild_step,
    rebuilt,
)


def resolve_stack_pointer(state: State) -> None:
    """Replace the stack pointer, and any frame pointer, by their values."""
    sp, blocks = state.registers[state.setting.abi.stack_pointer], state.blocks
    moves = (step.value for step in graph.all_steps(blocks) if step.target is sp)
    pointers = {sp} | {part for value in moves for part in parts(value) if type(part) is Var}
    entering: dict[Block, dict[Var, Value]] = {blocks[0]: {sp: Frame(0)}}
    pending, lowest = [blocks[0]], 0
    known: dict[Var, Value] = {}

    def resolve(value: Value) -> Value:
        if type(value) is Call and type(stack := known[sp]) is Frame:
            return Call(value.args, value.at, stack.offset)
        if type(value) is Var and value in pointers and type(known.get(value)) is Frame:
            return known[value]
        return simplified(value)

    def evaluate(value: Value) -> Value:
        return known.get(value, value) if type(value) is Var else simplified(value)

    while pending:
        block = pending.pop()
        known = dict(entering[block])
        for step in block.steps:
            rebuild_step(step, resolve)
            if type(step.target) is Var:
                value = rebuilt(step.value, evaluate)
                known.pop(step.target, None)
                if type(value) is Const or type(value) is Frame:
                    known[step.target] = value
                if step.target is sp:
                    if type(value) is not Frame:
                        raise UnsupportedError(f"The stack grows by a computed amount at offset {step.at:#x}.")
                    lowest = min(lowest, value.offset)
        block.steps = [step for step in block.steps if step.target is not sp]
        for successor in block.successors:
            if successor not in entering:
                entering[successor] = {r: v for r, v in known.items() if type(v) is Frame and r in pointers}
                pending.append(successor)
    state.frame = state.frame._replace(bottom=lowest)
    # No jump may lead to the first block, so that steps can be put there to run once.
    blocks.insert(0, Block(-1, successors=[blocks[0]]))
    graph.tidy(blocks)
