"""Restores the first value of a variable that is set again before it is read.

    source                  compiled                restored
    s32 found = 0;          r7.1 = 0                r7.2 = 0
    ...                     ...                     ...
    p->id = 0;              u32[p] = r7.1           u32[p] = 0
    found = ask(1);         r7.2 = call ask(1)      r7.2 = call ask(1)

GCC would drop the first assignment, had it not found a use for a register that holds that number. A variable that only
ever holds the number gets no register: the number is loaded again wherever it is wanted.
"""

from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.lift.values.holding import is_set_early
from suiko.machine.lowering.operations import Const, Step, Var, replace_in


def restore_initialisers(state: State) -> None:
    if state.setting.traits.schedules:
        return  # Then where a number is set says nothing.
    flow = Dataflow(state.blocks)
    steps = [step for step in graph.all_steps(state.blocks) if _is_in_a_saved_register(step, state)]
    for position, start in enumerate(steps):
        variable, reads = start.target, flow.reads_of(start.target)
        if type(variable) is not Var or type(start.value) is not Const or not flow.definition(variable) or not reads:
            continue
        heir = next((step for step in steps[position + 1 :] if _is_next_in(variable.register, step)), None)
        if heir is None or not is_set_early(start, reads[0], flow) or not flow.precedes(start, heir):
            continue
        # The heir must not be live here, with a value from an earlier iteration.
        if type(heir.target) is not Var or heir.target in graph.live_in(state.blocks)[flow.block_of(start)]:
            continue
        if state.picks.whether("initialiser", start.at, default=start.value.value == 0):
            for read in dict.fromkeys(reads):
                replace_in(read, variable, start.value)
            start.target = heir.target


def _is_in_a_saved_register(step: Step, state: State) -> bool:
    return type(step.target) is Var and step.target.register in state.setting.abi.saved


def _is_next_in(register: str, step: Step) -> bool:
    return type(step.target) is Var and step.target.register == register
