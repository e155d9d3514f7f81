"""Finds the narrow parameters that the function assigns to.

    void f(u8 count) { if (count > 9) { count = ask(0); } tell(count, count + 1); }

The prologue extends the word that arrives, and from then on the extended copy is `count`. Left like that, the draft
would have a parameter and a second variable that starts as a copy of it.

    arg0 = argument 0                       arg0 = argument 0
    r0 = zext8(arg0)
    if leu(r0, 9) goto 2 else 1      =>     if leu(arg0, 9) goto 2 else 1
    r0 = zext8(call &ask(0))                arg0 = zext8(call &ask(0))
"""

from suiko.c.types import Int, Type
from suiko.lift.ir.algebra import narrowness
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.narrowness import narrow_variable
from suiko.lift.state import State
from suiko.machine.lowering.operations import ON_ENTRY, Op, Step, Var


def adopt_narrow_copies(state: State) -> None:
    """A narrow parameter is extended on entry; if the result is assigned to later, it is the parameter."""
    interface = state.interface
    flow = Dataflow(state.blocks)
    declared_types = state.setting.parameter_types()
    for entry, parameter in interface.parameters.items():
        step = _only_use_on_entry(parameter, flow)
        if step is None or type(step.value) is not Op or step.value.args != (parameter,):
            continue
        copy, narrow = step.target, narrowness(step.value)
        # A copy that is set only once needs nothing done: it is an expression, and will be inlined.
        if narrow is None or type(copy) is not Var or flow.definition(copy):
            continue
        if interface.declared and not _is_integer_of_size(declared_types.get(entry), narrow.size):
            continue
        if narrow_variable(copy, flow) != narrow:
            continue
        interface.parameters[entry] = copy
        interface.narrow[copy] = narrow
        # The step stays as the parameter's arrival, or a later assignment would seem to be its only value.
        step.value = entry
        step.at = ON_ENTRY
    sweep(state.blocks)


def _only_use_on_entry(parameter: Var, flow: Dataflow) -> Step | None:
    """The one step that reads a parameter, if that is in the first block and the parameter is never assigned to."""
    reads = flow.reads.get(parameter, [])
    if len(reads) != 1 or not flow.definition(parameter):
        return None
    block, _ = flow.positions[reads[0]]
    return reads[0] if block is flow.blocks[0] else None


def _is_integer_of_size(ctype: Type | None, size: int) -> bool:
    return isinstance(ctype, Int) and ctype.size == size
