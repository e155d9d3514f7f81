"""Merges variables that are copies of each other."""

from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.interference import interfere
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Call,
    Var,
    substitute,
)


def coalesce(state: State) -> None:
    """Make one variable of two that are copied to each other and never differ."""
    blocks, picks, traits = state.blocks, state.picks, state.setting.traits
    fixed = _fixed_parameters(state) | {variable for variable, is_held in state.held.items() if is_held}
    flow = Dataflow(blocks)
    live = None
    moves_parameters = not traits.leaves_parameters_in_place or any(type(step.value) is Call for step in flow.place)
    for step in graph.all_steps(blocks):
        target, source = step.target, step.value
        if type(target) is not Var or type(source) is not Var or target is source or {target, source} & fixed:
            continue
        is_parameter = source.is_parameter or target.is_parameter
        only_copied = flow.definition(source) and len(flow.reads[source]) == 1 and not is_parameter
        if (source.is_parameter and target.is_parameter) or source not in flow.writes or only_copied:
            continue
        live = live or graph.live_in(blocks)
        is_at_entry = flow.place[step][0] is blocks[0]
        default = (
            (is_parameter and is_at_entry and moves_parameters)
            or source.is_stack_slot
            or target.is_stack_slot
            or source.register == target.register
        )
        if not interfere(blocks, live, target, source) and (
            step.at < 0 or picks.whether("same variable", step.at, default)
        ):
            kept, dropped = (target, source) if target.is_parameter else (source, target)
            kept.partial |= dropped.partial
            kept.moved_to = dropped.register if not dropped.is_stack_slot else kept.moved_to
            kept.home = dropped.home if kept.home is None and (dropped.home or 0) < 0 else kept.home
            for other in graph.all_steps(blocks):
                substitute(other, {dropped: kept})
                other.target = kept if other.target is dropped else other.target
            flow, live = Dataflow(blocks), None
    sweep(blocks)


def _fixed_parameters(state: State) -> set[Var]:
    """Those that cannot also hold whatever else their register does."""
    interface, setting = state.interface, state.setting
    types = setting.parameter_types()
    hidden = interface.declared is not None and setting.returns_in_memory(interface.declared)
    return {
        variable
        for entry, variable in interface.parameters.items()
        if entry in types and (setting.context.size_of(types[entry]) != 4 or (hidden and entry.word == 0))
    }
