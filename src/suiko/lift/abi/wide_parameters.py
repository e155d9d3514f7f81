"""Finds the parameters of 64 bits in a function that has no prototype.

    void f(long long time, Holder *holder) { holder->time = time * holder->time; }

Each word arrives as a parameter of its own, and the two meet again wherever they are used.

    call &__muldi3(pair(arg0, arg1), ...)    =>    call &__muldi3(arg0, ...)
"""

from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.machine.lowering.operations import Entry, Var, pair, replace_in, step_parts


def join_wide_parameters(state: State) -> None:
    """Two words that are only ever used as the halves of one value were one parameter."""
    interface = state.interface
    if interface.declared is not None:
        return
    flow = Dataflow(state.blocks)
    for entry, first in interface.parameters.items():
        second = interface.parameters.get(Entry(entry.word + 1))
        if second and _may_start_wide(entry, state.setting) and _are_only_read_together(first, second, flow):
            interface.wide.add(first)
            for read in flow.reads[first]:
                replace_in(read, pair(first, second), first)


def _may_start_wide(entry: Entry, setting: Setting) -> bool:
    if entry.floating:
        return False
    return setting.abi.aligned(entry.word, setting.context.model.wide_align) == entry.word


def _are_only_read_together(first: Var, second: Var, flow: Dataflow) -> bool:
    reads = flow.reads.get(first)
    if not reads or reads != flow.reads.get(second):
        return False
    whole = pair(first, second)
    return all(whole in step_parts(read) for read in reads)
