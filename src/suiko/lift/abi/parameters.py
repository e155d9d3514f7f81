"""Ties variables to the parameters that they are."""

from suiko.c.types import Int
from suiko.lift.ir.algebra import narrowness
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.narrowness import narrow_variable
from suiko.lift.state import State
from suiko.machine.lowering.operations import Entry, Frame, Load, Op, Var, pair, replace_in, step_parts


def read_parameters_from_memory(state: State) -> None:
    """A parameter whose address is taken lives in its place on the stack, and the prologue's store is no statement."""
    blocks, interface = state.blocks, state.interface
    words = [(found, at) for found in state.frame.objects if found.word is not None for at in range(0, found.size, 4)]
    for found, at in words:
        variable = interface.parameters.get(Entry((found.word or 0) + at // 4))
        for step in (step for block in blocks for step in block.steps):
            target, home = step.target, (found.start & ~3) + at
            is_home = type(target) is Load and type(target.address) is Frame and target.address.offset == home
            if variable and step.target is variable and type(step.value) is Entry:
                step.value = Load(Frame(found.start + at), min(4, found.size))
            elif variable and step.value is variable and is_home:
                blank(step)
    flow = Dataflow(blocks)
    for step in flow.place:
        source = flow.definition(step.value)
        if source and source.at < 0 and type(step.target) is Load and source.value == step.target:
            blank(step)
    sweep(blocks)


def join_wide_parameters(state: State) -> None:
    """Two words that are only ever used as the halves of one value were one parameter."""
    blocks, interface, setting = state.blocks, state.interface, state.setting
    flow = Dataflow(blocks)
    for entry, first in list(interface.parameters.items()) if interface.declared is None else ():
        second = interface.parameters.get(Entry(entry.word + 1)) if not entry.floating else None
        if second and (entry.word % 2 == 0 or setting.context.model.wide_align == 4):
            whole, reads = pair(first, second), flow.reads.get(first, [])
            if reads and reads == flow.reads.get(second) and all(whole in step_parts(read) for read in reads):
                interface.wide.add(first)
                for read in reads:
                    replace_in(read, whole, first)


def adopt_narrow_copies(state: State) -> None:
    """A narrow parameter is extended on entry; if the result is assigned to later, it is the parameter."""
    blocks, interface, setting = state.blocks, state.interface, state.setting
    flow, types = Dataflow(blocks), setting.parameter_types()
    for entry, variable in interface.parameters.items():
        reads = flow.reads.get(variable, [])
        if len(reads) != 1 or flow.place[reads[0]][0] is not blocks[0] or not flow.definition(variable):
            continue
        target, value = reads[0].target, reads[0].value
        if (
            type(target) is not Var
            or type(value) is not Op
            or value.args != (variable,)
            or not (narrow := narrowness(value))
        ):
            continue
        if flow.definition(target):
            continue
        declared = types.get(entry, None if interface.declared else Int(*narrow))
        if isinstance(declared, Int) and declared.size == narrow[0] and narrow_variable(target, flow) == narrow:
            interface.parameters[entry], interface.narrow[target] = target, narrow
            # The step stays as the parameter's arrival, or a later assignment would seem to be its only value.
            reads[0].value, reads[0].at = entry, -1
    sweep(blocks)
