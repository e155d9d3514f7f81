"""What IDO does with the stack."""

from itertools import pairwise

from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.evaluation import evaluate, known
from suiko.lift.ir.sums import split
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Frame,
    Load,
    const,
    step_parts,
)

_TRAP = const(0xFFFA5A5A)


def drop_stack_filling(state: State) -> None:
    """With -trapuv, IDO's prologue fills the frame with a value that traps."""
    blocks = state.blocks
    for before, loop in pairwise(blocks[:3]):
        before_loop, stores = evaluate(before.steps, {}), [step for step in loop.steps if step.has_effect]
        if loop in loop.successors and stores and all(known(step.value, before_loop) == _TRAP for step in stores):
            loop.steps, loop.kind, loop.successors = [], "goto", loop.successors[1:]
            graph.tidy(blocks)
            return


def find_copied_objects(state: State) -> None:
    """IDO copies a struct through a register that points at it, and reaches all else from the stack pointer."""
    blocks, abi = state.blocks, state.setting.abi
    flow, found = Dataflow(blocks), dict[int, int]()
    for variable, writes in flow.writes.items():
        if (
            len(writes) == 1
            and type(place := writes[0].value) is Frame
            and variable.register not in (abi.stack_pointer, abi.frame_pointer)
        ):
            accesses = (part for read in flow.reads.get(variable, ()) for part in (read.target, *step_parts(read)))
            sums = ((split(access.address), access) for access in accesses if type(access) is Load)
            ends = [
                total.offset + access.size for total, access in sums if total.base is variable and not total.indices
            ]
            if ends:
                found[place.offset] = max(found.get(place.offset, 0), *ends)
    state.frame = state.frame._replace(copied=tuple(found.items()))
