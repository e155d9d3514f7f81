"""A compiler does not load what it has just stored: it takes it from the register. The source read the field again."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import EXTENSIONS, WORD_BITS, by_constant, extension, operands
from suiko.lift.ir.bitfields import written_bits
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.lift.traits import Traits
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Call, Load, Op, Step, Value, Var, op, replace_in, step_parts
from suiko.machine.lowering.operators import Operator

# The low bits of these results depend only on the low bits of the operands, so a narrow operand need not be extended.
_WRAPPING = frozenset({Operator.ADD, Operator.SUB, Operator.OR, Operator.AND, Operator.XOR})


def restore_updates(state: State) -> None:
    """The value that was stored is a constant. Propagation has left it in its variable for this pass to see.

    source                  compiled            restored
    p->id = 0x1000;         r3 = 0x1000         r3 = 0x1000
                            u32[p] = r3         u32[p] = r3
    if (a == 0)             ...                 ...
        p->id |= 0x400;     r0 = r3 | 0x400     r0 = u32[p] | 0x400
                            u32[p] = r0         u32[p] = r0
    """
    flow = Dataflow(state.blocks)
    for variable in state.stored_constants:
        state.held[variable] = False
        for store, place in flow.stores_of(variable):
            if place.size != WORD:
                continue
            for read in flow.reads_of(variable):
                if place in flow.destinations(read) and _still_holds(place, store, read, flow):
                    replace_in(read, variable, place)


def _still_holds(place: Load, store: Step, read: Step, flow: Dataflow) -> bool:
    """Whether loading the place at the read would give what the store put there."""
    return flow.precedes(store, read) and flow.unchanged(place, store, read)


def restore_reloads(state: State) -> None:
    """The value that was stored is computed.

    source                  compiled                restored
    if (--p->kind == 0)     r0 = u8[p + 8] + -1     r0 = u8[p + 8] + -1
                            u8[p + 8] = r0          u8[p + 8] = r0
                            if zext8(r0) != 0       if u8[p + 8] != 0
    """
    flow = Dataflow(state.blocks)
    for store in graph.all_steps(state.blocks):
        place, variable = store.target, store.value
        if type(place) is not Load or type(variable) is not Var or place.size > WORD or place.volatile:
            continue
        if not _is_computed(variable, place, flow):
            continue
        traits, reloads = state.setting.traits, _reloads_after(store, place, variable, flow)
        narrow = _narrow_reloads(store, place, variable, flow) if traits.shortens and place.size < WORD else []
        if reloads and state.picks.whether(
            "reload", store.at, _is_likely_reloaded(place, variable, len(reloads), traits, flow)
        ):
            for read, replacements in reloads.items():
                for old, new in replacements.items():
                    replace_in(read, old, new)
        narrow = [read for read in narrow if read not in reloads]
        if narrow and state.picks.whether("reload", store.at, _is_update(place, variable, flow)):
            for read in narrow:
                replace_in(read, variable, place)


def _is_computed(variable: Var, place: Load, flow: Dataflow) -> bool:
    """Or chosen by a branch, for a narrow store and one use more."""
    is_chosen = place.size < WORD and len(flow.writes_of(variable)) > 1 and len(flow.reads_of(variable)) == 2
    return is_chosen or type(flow.defined_as(variable)) in (Op, Load, Call)


def _narrow_reloads(store: Step, place: Load, variable: Var, flow: Dataflow) -> list[Step]:
    """The later steps that look at no more of the variable than was stored. These leave no extension as a sign."""
    reads = (read for read in dict.fromkeys(flow.reads_of(variable)) if read is not store)
    return [
        read
        for read in reads
        if _bits_seen(read, variable, flow) <= 8 * place.size
        and _still_holds(place, store, read, flow)
        and flow.unchanged(variable, store, read)
    ]


def _bits_seen(step: Step, variable: Var, flow: Dataflow) -> int:
    """How many of the variable's low bits make a difference to the step, and to those that use its result."""
    target, value = step.target, step.value
    if type(target) is Load:
        is_plain = variable not in target.variables and not written_bits(target, value)
        wanted = 8 * target.size if is_plain else WORD_BITS
    elif type(target) is Var and flow.definition(target) and target is not variable:
        wanted = max((_bits_seen(read, target, flow) for read in flow.reads_of(target)), default=WORD_BITS)
    else:
        wanted = WORD_BITS
    return _bits_needed(value, variable, wanted)


def _bits_needed(value: Value, variable: Var, wanted: int) -> int:
    """Of the variable, for so many low bits of the value."""
    if variable not in value.variables:
        return 0
    if type(value) is not Op:
        return wanted if value is variable else WORD_BITS
    if value.operator in EXTENSIONS:
        wanted = min(wanted, 8 * EXTENSIONS[value.operator].size)
    elif (masked := by_constant(value, Operator.AND)) and masked.constant > 0:
        wanted = min(wanted, masked.constant.bit_length())
    elif shift := by_constant(value, Operator.SHR) or by_constant(value, Operator.SAR):
        wanted += shift.constant
    elif value.operator not in _WRAPPING:
        wanted = WORD_BITS
    return max(_bits_needed(operand, variable, wanted) for operand in value.args)


def _reloads_after(store: Step, place: Load, variable: Var, flow: Dataflow) -> dict[Step, dict[Value, Value]]:
    """Each later step that could have read the place, with the loads to put in it."""
    forms = _forms_in_register(place, variable, flow)
    reloads = {}
    for read in flow.reads_of(variable):
        if read is store:
            continue
        if _updates(read, place, flow):
            replacements = forms | {variable: place}
        elif not forms.keys().isdisjoint(step_parts(read)):
            replacements = forms
        else:
            continue
        if _still_holds(place, store, read, flow) and flow.unchanged(variable, store, read):
            reloads[read] = replacements
    return reloads


def _forms_in_register(place: Load, variable: Var, flow: Dataflow) -> dict[Value, Value]:
    """What the compiler makes of the stored variable, for each load of the place that it saves."""
    if place.size == WORD:
        return {variable: place}
    # The register may have more bits than were stored, so a load becomes an extension.
    forms: dict[Value, Value] = {}
    for is_signed in (False, True):
        extended = op(extension(place.size, is_signed), variable)
        forms[extended] = Load(place.address, place.size, is_signed)
    forms[op(Operator.AND, variable, (1 << 8 * place.size) - 1)] = Load(place.address, place.size)
    # After `x &= mask` it has none.
    for operand in operands(flow.defined_as(variable), Operator.AND):
        if type(operand) is Var and flow.defined_as(operand) == place:
            forms[variable] = place
    return forms


def _updates(step: Step, place: Load, flow: Dataflow) -> bool:
    """Whether a step is the middle of `place += x`, where bits above the place's own do not matter."""
    return type(step.value) is Op and step.value.operator in _WRAPPING and flow.destinations(step) == [place]


def _is_update(place: Load, variable: Var, flow: Dataflow) -> bool:
    """Whether the variable is computed from what the place held before."""
    olds = map(flow.defined_as, flow.defined_as(variable).variables)
    return any(type(old) is Load and old.address == place.address for old in olds)


def _is_likely_reloaded(place: Load, variable: Var, reloads: int, traits: Traits, flow: Dataflow) -> bool:
    if place.size < WORD:
        return True
    has_other_uses = len(flow.reads_of(variable)) != reloads + 1
    if has_other_uses:
        return False
    # The result of `p->x += 1` has no name.
    if _is_update(place, variable, flow):
        return True
    # Nor has a value in a register that is never given to a variable.
    if not traits.variable_registers:
        return not traits.schedules and type(flow.defined_as(variable)) is Op
    return variable.register in traits.temporary_registers and variable.register not in traits.variable_registers
