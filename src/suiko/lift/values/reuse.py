"""Where the compiler reused a value that it had at hand, says again what the source said."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, extension, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.sums import is_absolute
from suiko.lift.ir.webs import reaching_writes
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Call,
    Const,
    Load,
    Op,
    Step,
    Value,
    Var,
    op,
    parts,
    replace_in,
    step_parts,
    substitute,
    words_of,
)
from suiko.machine.lowering.operators import Operator


def widen_results(state: State) -> None:
    """A call whose second result register is read returns 64 bits."""
    blocks = state.blocks
    read = Dataflow(blocks).reads
    for block in blocks:
        for index, step in enumerate(block.steps):
            if (whole := operands(step.value, Operator.SECOND_RESULT)) and step.target in read:
                first, step.value = words_of(whole[0])
                for earlier in block.steps[:index]:
                    earlier.value = first if earlier.value is whole[0] else earlier.value


def share_shifts(state: State) -> None:
    """A narrow sum is made in the upper bits, shifted down into its variable, then down again with its sign."""
    blocks = state.blocks
    flow = Dataflow(blocks)
    for step in graph.all_steps(blocks):
        narrow, shift = step.target, by_constant(step.value, Operator.SHR)
        if (
            type(narrow) is Var
            and shift
            and shift[1] in (16, 24)
            and type(wide := shift[0]) is Var
            and flow.definition(wide)
        ):
            for read in flow.reads[wide]:
                if flow.precedes(step, read) and all(other.target is not narrow for other in flow.between(step, read)):
                    replace_in(read, op(Operator.SAR, *shift), op(extension(4 - shift[1] // 8, True), narrow))


def share_extensions(state: State) -> None:
    """A narrow variable is kept zero-extended; where its sign matters, the same bits are extended again."""
    blocks = state.blocks
    flow = Dataflow(blocks)
    for step in graph.all_steps(blocks):
        for size in (1, 2):
            narrow, wide = step.target, operands(step.value, extension(size, False))
            if type(narrow) is not Var or not wide or type(wide[0]) is not Var or not flow.definition(wide[0]):
                continue
            for read in flow.reads[wide[0]]:
                if flow.precedes(step, read) and all(other.target is not narrow for other in flow.between(step, read)):
                    replace_in(read, op(extension(size, True), wide[0]), op(extension(size, True), narrow))
                    replace_in(read, step.value, narrow)


def restore_constants(state: State) -> None:
    """After `if (x == 0)`, the compiler stores x where the source stored 0."""
    blocks, picks = state.blocks, state.picks
    flow = Dataflow(blocks)
    for block in blocks:
        if block.kind != "branch":
            continue
        test = block.steps[-1]
        for name, equal in zip((Operator.EQ, Operator.NE), block.successors, strict=True):
            known = by_constant(test.value, name)
            if not known or type(variable := known[0]) is not Var or len(flow.sources[equal]) > 1:
                continue
            reads = [
                read
                for read in flow.reads[variable]
                if flow.always_after(read, equal)
                and variable in (read.value.args if type(read.value) is Call else (read.value,))
                and all(other.target is not variable for other in flow.between(test, read))
            ]
            if reads and picks.whether("known value", test.at, True):
                for read in reads:
                    replace_in(read, variable, Const(known[1]))


def restore_starts(state: State) -> None:
    """After `a = 0`, the compiler uses a's register for other zeros, of whatever type."""
    blocks, picks = state.blocks, state.picks
    flow = Dataflow(blocks)
    tests = [block.steps[-1] for block in blocks if block.kind == "branch"]
    for step, reaching in reaching_writes(blocks, frozenset()):
        is_test = step in tests
        for variable in step.value.args if is_test and type(step.value) is Op else (step.value,):
            if (
                type(variable) is not Var
                or len(flow.writes.get(variable, ())) < 2
                or len(reaching.get(variable, ())) != 1
            ):
                continue
            (write,) = reaching[variable]
            is_counter = is_test and sum(read in tests for read in flow.reads[variable]) > 1
            if type(write.value) is Const and not is_counter and picks.whether("known value", step.at, True):
                replace_in(step, variable, write.value)


def restore_bases(state: State) -> None:
    """A pointer made by adding a fixed address has its fields' offsets folded into that address."""
    blocks, held = state.blocks, state.held
    flow = Dataflow(blocks)
    groups: dict[tuple[Var, int], list[tuple[Step, int]]] = {}
    for step in graph.all_steps(blocks):
        added = by_constant(step.value, Operator.ADD) if is_absolute(step.value) else None
        if added and type(added[0]) is Var and flow.definition(added[0]) and flow.definition(step.target):
            groups.setdefault((added[0], added[1] & ~0xFFFF), []).append((step, added[1]))
    for (number, base), members in groups.items():
        definition, first = flow.definition(number), members[0][0]
        if not definition or type(definition.value) is not Load or all(address == base for _, address in members):
            continue
        pointer = Var("base")
        held[pointer] = True
        anchor = first if all(flow.precedes(first, step) for step, _ in members[1:]) else None
        steps = flow.place[anchor or definition][0].steps
        position = steps.index(anchor) if anchor else steps.index(definition) + 1
        steps.insert(position, Step(pointer, op(Operator.ADD, number, base), first.at, first.origin))
        for step, address in members:
            step.value = op(Operator.ADD, pointer, address - base) if address != base else pointer


def restore_updates(state: State) -> None:
    """In `x = 1; x |= 2`, the compiler takes x from the register that it has just stored."""
    blocks, held = state.blocks, state.held
    flow = Dataflow(blocks)
    for variable in state.stored_constants:
        held[variable] = False
        stores = [read for read in flow.reads.get(variable, ()) if read.value is variable and type(read.target) is Load]
        for read in flow.reads.get(variable, ()) if stores else ():
            goals = [later.target for later in flow.reads.get(read.target, ())] if type(read.target) is Var else []
            for store in stores:
                place = store.target
                if (
                    type(place) is Load
                    and place.size == 4
                    and place in goals
                    and flow.precedes(store, read)
                    and flow.unchanged(place, store, read)
                ):
                    replace_in(read, variable, place)


def restore_stepped_pointers(state: State) -> None:
    """A pointer that is stepped along in its register, and used at each stop, is one variable."""
    blocks, picks = state.blocks, state.picks
    flow = Dataflow(blocks)
    merged: dict[Var, Value] = {}
    amounts: dict[Var, int] = {}

    def is_base(variable: Var) -> bool:
        copies = [
            read.target for read in flow.reads.get(variable, ()) if read.value is variable and type(read.target) is Var
        ]
        stores = (read.target for name in (variable, *copies) for read in flow.reads.get(name, ()))
        return any(type(place) is Load and not {variable, *copies}.isdisjoint(parts(place)) for place in stores)

    chains: dict[Var, list[Step]] = {}
    for step in graph.all_steps(blocks):
        new, added = step.target, by_constant(step.value, Operator.ADD)
        if (
            type(new) is Var
            and added
            and type(old := added[0]) is Var
            and old.register == new.register
            and not step.implicit
        ):
            first = merged.get(old, old)
            if (
                type(first) is Var
                and flow.definition(new)
                and flow.definition(old)
                and is_base(old)
                and amounts.setdefault(first, added[1]) == added[1]
            ):
                merged[new] = first
                chains.setdefault(first, []).append(step)
    for first, steps in chains.items():
        is_copied = any(read.value is first for read in flow.reads[first])
        if (len(steps) > 1 or is_copied) and picks.whether("stepped", steps[0].at, is_copied or amounts[first] >= 4):
            renamed: dict[Var, Value] = {step.target: first for step in steps if type(step.target) is Var}
            for step in graph.all_steps(blocks):
                substitute(step, renamed)
            for step in steps:
                step.target = first


def _feeds(step: Step, place: Load, flow: Dataflow) -> bool:
    """Whether a step's result is only stored in the place, and takes just the low bits of its operands."""
    goals = [read.target for read in flow.reads.get(step.target, ())] if type(step.target) is Var else []
    return (
        goals == [place]
        and type(step.value) is Op
        and step.value.operator in (Operator.ADD, Operator.SUB, Operator.OR, Operator.AND, Operator.XOR)
    )


def restore_reloads(state: State) -> None:
    """A field that is read just after it is written is not loaded again."""
    blocks, traits, picks = state.blocks, state.setting.traits, state.picks
    flow = Dataflow(blocks)
    for store in graph.all_steps(blocks):
        place, variable = store.target, store.value
        definition = flow.definition(variable)
        if type(place) is not Load or type(variable) is not Var or not definition or place.size > 4 or place.volatile:
            continue
        forms: dict[Value, Value] = {variable: place}
        if place.size < 4:
            forms = {
                op(extension(place.size, sign), variable): Load(place.address, place.size, sign)
                for sign in (False, True)
            }
            masked = operands(definition.value, Operator.AND)
            olds = (load.value for part in masked if (load := flow.definition(part)))
            forms |= {variable: place} if place in olds else {}
        updates_place = {read for read in flow.reads[variable] if _feeds(read, place, flow)} - {store}
        reads = [
            read
            for read in dict.fromkeys(flow.reads[variable])
            if flow.precedes(store, read)
            and (read in updates_place or any(part in forms for part in step_parts(read)))
            and flow.unchanged(place, store, read)
        ]
        if not reads or type(definition.value) not in (Op, Load, Call):
            continue
        earlier = (flow.definition(part) for part in parts(definition.value))
        updates = any(step and type(step.value) is Load and step.value.address == place.address for step in earlier)
        only_these = len(flow.reads[variable]) == len(reads) + 1
        is_passing = bool(traits.variable_registers) and (
            variable.register in traits.temporary_registers - traits.variable_registers
        )
        if picks.whether("reload", store.at, place.size < 4 or (only_these and (updates or is_passing))):
            for read in reads:
                for old, new in (forms | ({variable: place} if read in updates_place else {})).items():
                    replace_in(read, old, new)
