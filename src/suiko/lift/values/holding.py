"""Which constants and copies were variables in the source, so that propagation must leave them.

    source                      compiled                    if it were propagated
    Thing *p = &gThings[1];     r4 = &gThings+48
    p->timer = 0;               u16[r4 + 10] = 0            gThings[1].timer = 0;

The last would be compiled from `&gThings` and an offset of 58. Each variable is decided once, when propagation first
meets it, and the answer is kept in `state.held`.
"""

from suiko.lift.ir.accesses import accesses_at_offset
from suiko.lift.ir.algebra import by_constant, is_test, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.sums import is_address_like
from suiko.lift.state import State
from suiko.machine.lowering.operations import ON_ENTRY, Address, Call, Const, Frame, Load, Step, Var
from suiko.machine.lowering.operators import Operator
from suiko.machine.objects import SECTION


def holds_copy(variable: Var, copy: Step, state: State, flow: Dataflow) -> bool:
    if variable not in state.held:
        state.held[variable] = _decide_copy(variable, copy, state, flow)
    return state.held[variable]


def holds_constant(variable: Var, definition: Step, state: State, flow: Dataflow) -> bool:
    if variable not in state.held:
        state.held[variable] = _decide_constant(variable, definition, state, flow)
    return state.held[variable]


def _decide_copy(variable: Var, copy: Step, state: State, flow: Dataflow) -> bool:
    """A compiler that keeps registers for variables has no reason to move a pointer into one but `p = q`."""
    abi, variable_registers = state.setting.abi, state.setting.traits.variable_registers
    source = copy.value
    if copy.at == ON_ENTRY or copy.implicit:
        return False
    if not state.setting.traits.schedules:
        # It may be `sprite = &thing->sprite`, of a first member.
        is_possible = (
            type(source) is Var and not source.is_parameter and _is_base(source, flow) and _is_base(variable, flow)
        )
        return is_possible and state.picks.whether("copy", copy.at, default=True)
    if not variable_registers:
        return False
    if variable.register not in variable_registers and variable.register not in abi.arguments:
        return False
    if type(source) is not Var or source.is_stack_slot:
        return False
    if not any(type(read.target) is Load and variable in read.target.variables for read in flow.reads_of(variable)):
        return False
    # A move to a saved register has another reason: to keep the value over a call.
    is_likely = len(flow.writes_of(source)) > 1 and variable.register not in abi.saved
    return state.picks.whether("copy", copy.at, is_likely)


def _decide_constant(variable: Var, definition: Step, state: State, flow: Dataflow) -> bool:
    value, traits = definition.value, state.setting.traits
    if type(value) is Frame or variable.is_stack_slot or variable.is_call_result or not flow.definition(variable):
        return False
    if not traits.schedules:
        return _decide_by_position(variable, definition, state, flow)
    # After scheduling, only the register says anything. An address takes two instructions, and half of one is no
    # variable's value.
    is_complete = type(value) is Const or len(definition.origin) > 1
    if is_complete and variable.register in traits.variable_registers:
        return state.picks.whether("hold", definition.at, default=False)
    return False


def _decide_by_position(variable: Var, definition: Step, state: State, flow: Dataflow) -> bool:
    """With no scheduler, a constant is set just where it is first needed, unless the source set a variable."""
    value, reads = definition.value, flow.reads_of(variable)
    if type(value) is Const and _is_stored_and_updated(variable, flow):
        # Only until `restore_updates` has seen it.
        state.stored_constants.add(variable)
        return True
    is_base = _is_base(variable, flow)
    if is_base and is_address_like(value):
        # The compiler would have added the offset to a plain number itself.
        return state.picks.whether("hold", definition.at, variable not in state.reused_constants)
    if not reads or not (is_base or flow.waits(definition, reads[0])):
        return False
    # A static variable has no symbol, and so always lies at some offset from its section's.
    points_inside_object = is_base and type(value) is Address and value.offset != 0 and value.symbol.kind != SECTION
    is_saved = variable.register not in state.setting.abi.clobbered and type(value) is not Const
    is_likely = points_inside_object or (is_saved and _is_kept_by_the_source(variable, definition, flow))
    return state.picks.whether("hold", definition.at, is_likely and variable not in state.reused_constants)


def _is_kept_by_the_source(variable: Var, definition: Step, flow: Dataflow) -> bool:
    """For an address that is set early, where the compiler had no reason of its own for that."""
    reads = flow.reads_of(variable)
    # In `gPointer = ask();` the address on the left comes first.
    is_assigned_to = type(reads[0].target) is Load and reads[0].target.address is variable
    if is_assigned_to or _waits_for_a_result(definition, reads[0], flow) or _is_hoisted(definition, flow):
        return False
    # Nobody keeps a function in a variable for a single use, nor the address of a global that is only loaded.
    is_only_loaded = all(type(read.value) is Load and read.value.address is variable for read in reads)
    is_only_used = (len(reads) == 1 or is_only_loaded) and not _is_base(variable, flow)
    return not is_only_used and is_set_early(definition, reads[0], flow)


def _waits_for_a_result(definition: Step, first_read: Step, flow: Dataflow) -> bool:
    """As `&gThing` does in `gThing.id = ask(a)`: nothing comes between but that call."""
    between = flow.between(definition, first_read) if flow.in_one_block(definition, first_read) else []
    effects = [step for step in between if step.has_effect]
    return len(effects) == 1 and type(effects[0].value) is Call and bool(flow.reads_of(effects[0].target))


def _is_hoisted(definition: Step, flow: Dataflow) -> bool:
    """GCC sets what later paths share at the end of a block: after the loads for its test, or a counter's start."""
    block, position = flow.positions[definition]
    if not all(type(later.value) in (Address, Const, Var) or is_test(later.value) for later in block.body[position:]):
        return False
    earlier = next((step for step in reversed(block.steps[:position]) if type(step.value) is not Address), None)
    if earlier is None or type(earlier.target) is not Var:
        return False
    if block.kind == "branch":
        return all(flow.in_one_block(definition, read) for read in flow.reads_of(earlier.target))
    return type(earlier.value) is Const and len(flow.writes_of(earlier.target)) > 1


def _is_base(variable: Var, flow: Dataflow) -> bool:
    """Whether members are reached from it. A block move does not count, since it steps its base by itself."""
    reads = flow.reads_of(variable)
    if any(read.implicit for read in reads):
        return False
    return any(accesses_at_offset(read, variable) for read in reads)


def is_set_early(definition: Step, first_read: Step, flow: Dataflow) -> bool:
    """Before a branch or a call; but not just before a loop, out of which the compiler may have hoisted it."""
    if not flow.in_one_block(definition, first_read):
        return not flow.repeats_without(definition, first_read)
    return any(type(step.value) is Call for step in flow.between(definition, first_read))


def _is_stored_and_updated(variable: Var, flow: Dataflow) -> bool:
    """As in `p->flags = 1; p->flags |= 2`. Had the source combined the constants, the compiler would have too."""
    if not flow.stores_of(variable):
        return False
    for read in flow.reads_of(variable):
        for operand in operands(read.value, Operator.OR) or operands(read.value, Operator.AND):
            other = flow.defined_as(operand)
            # A large constant may still be a small one, shifted.
            if operand is not variable and (type(other) is Const or by_constant(other, Operator.SHL)):
                return True
    return False
