"""Lets a parameter whose address is taken live in its home.

    void f(int n) { fill(&n); ask(n); }

The prologue stores the register so that there is something to point at. In C the parameter is that object from the
start, and the store is no statement.

    object at frame+0: 4 bytes              object at frame+0: 4 bytes
    arg0 = argument 0
    u32[frame+0] = arg0              =>
    call &fill(frame+0)                     call &fill(frame+0)
"""

from suiko.lift.abi.accesses import word_start
from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.state import StackObject, State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ON_ENTRY, Block, Entry, Frame, Load, Step, Var


def read_parameters_from_memory(state: State) -> None:
    """A parameter whose address is taken lives in its place on the stack, and the prologue's store is no statement."""
    for found in state.frame.objects:
        if found.word is not None:
            _move_into_object(found, found.word, state)
    _drop_stores_back(state.blocks)
    sweep(state.blocks)


def _move_into_object(found: StackObject, first_word: int, state: State) -> None:
    """A struct that had no prototype arrived as several parameters, one for each of its words."""
    steps = graph.all_steps(state.blocks)
    for index, offset in enumerate(range(found.start, found.start + found.size, WORD)):
        parameter = state.interface.parameters.get(Entry(first_word + index))
        if parameter is None:
            continue
        for step in steps:
            if step.target is parameter and type(step.value) is Entry:
                step.value = Load(Frame(offset), min(WORD, found.size))
            elif _stores(step, parameter, word_start(offset)):
                blank(step)


def _stores(step: Step, parameter: Var, home: int) -> bool:
    return step.value is parameter and type(step.target) is Load and step.target.address == Frame(home)


def _drop_stores_back(blocks: list[Block]) -> None:
    """The registers of a declared struct are taken to be loaded from it on entry, so to store them does nothing."""
    steps = graph.all_steps(blocks)
    if not any(step.at == ON_ENTRY and type(step.value) is Load for step in steps):
        return
    flow = Dataflow(blocks)
    for step in steps:
        if type(step.target) is not Load:
            continue
        arrival = flow.definition(step.value)
        if arrival and arrival.at == ON_ENTRY and arrival.value == step.target:
            blank(step)
