"""A compiler keeps a field in a register across branches, and loads it again only on the paths that may change it.

That register looks like a variable, but the source only ever named the field.
"""

from functools import partial
from itertools import takewhile

from suiko.lift.ir.algebra import extended_from, narrowness
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.lift.values.inlining import inline_values
from suiko.machine.lowering.operations import Block, Call, Const, Load, Op, Step, Value, Var, parts, replace_in


def _advance(equal: frozenset[Value], step: Step, place: Load, earlier: list[Step], flow: Dataflow) -> frozenset[Value]:
    """The variables and values that equal the place after a step, given those before it."""
    target, value = step.target, step.value
    if type(value) is Call or (type(target) is Var and target in parts(place)):
        return frozenset()
    if type(target) is Load and (target.address, target.size) == (place.address, place.size):
        fits = place.size == 4 or (type(value) is Const and 0 <= value.value < 0x80)
        stored = value if fits or narrowness(value) == narrowness(place) else Load(value, place.size, place.signed)
        last = {other.target: other.value for other in earlier if type(other.target) is Var}
        is_stable = type(value) is Const or flow.definition(value) is not None
        copies = [copy for copy, source in last.items() if is_stable and _as_read(source, place) == stored]
        return frozenset([stored, *copies])
    if type(target) is Load:
        return frozenset() if flow.may_overlap(place, target) else equal
    if type(target) is Var:
        rest = frozenset(known for known in equal if target not in parts(known))
        return rest | {target} if value == place or _as_read(value, place) in equal else rest
    return equal


def _as_read(value: Value, place: Load) -> Value:
    """A stored value cut down to the place's size is written as a load of that value, to tell it from the whole."""
    inner = extended_from(value, place.size, place.signed)
    return Load(inner, place.size, place.signed) if inner else value


def _mirroring(blocks: list[Block], variable: Var, place: Load, flow: Dataflow) -> set[Step]:
    """The steps before which the variable equals the place."""
    leaving: dict[Block, frozenset[Value]] = {}
    found: set[Step] = set()
    changed = True
    while changed:
        changed, found = False, set()
        for block in blocks:
            known = [leaving[source] for source in flow.sources[block] if source in leaving]
            if not known and block is not blocks[0]:
                continue
            equal = frozenset.intersection(*known) if known else frozenset()
            for index, step in enumerate(block.steps):
                if variable in equal:
                    found.add(step)
                equal = _advance(equal, step, place, block.steps[:index] if type(step.target) is Load else [], flow)
            changed |= leaving.get(block) != equal
            leaving[block] = equal
    return found


def _since_written(variable: Var, read: Step, flow: Dataflow) -> list[Step]:
    """Every step that may run between a write of the variable and a read."""
    found: list[Step] = []
    pending, seen = [flow.place[read]], set[Block]()
    while pending:
        block, end = pending.pop()
        steps = list(takewhile(lambda step: step.target is not variable, block.steps[:end][::-1]))
        found += steps
        if len(steps) == end:
            pending += [(source, len(source.steps)) for source in flow.sources[block] if source not in seen]
            seen.update(flow.sources[block])
    return found


def restore_repeated(state: State) -> None:
    """The same for any expression, such as a loop's bound: a variable that only ever holds it, up to date."""
    while _restore_one(state.blocks, state.picks):
        inline_values(state)


def _restore_one(blocks: list[Block], picks: Picks) -> bool:
    flow = Dataflow(blocks)
    for variable, writes in flow.writes.items():
        value, reads = writes[0].value, flow.reads.get(variable, [])
        if len(writes) < 2 or variable.partial or type(value) not in (Op, Load) or value.has_effect:
            continue
        if (
            all(write.value == value for write in writes)
            and all(flow.outlasts(value, variable, partial(_since_written, variable, read, flow)) for read in reads)
            and picks.whether("repeated", writes[0].at, True, about=variable)
        ):
            for read in reads:
                replace_in(read, variable, value)
            sweep(blocks)
            return True
    return False


def restore_cached_loads(state: State) -> None:
    blocks, picks = state.blocks, state.picks
    flow = Dataflow(blocks)
    for variable, writes in flow.writes.items():
        stores = (
            read
            for write in writes
            if type(write.value) is Var
            for read in flow.reads[write.value]
            if read.value is write.value
        )
        places = [*(write.value for write in writes), *(store.target for store in stores)]
        place = next((place for place in places if type(place) is Load), None)
        if len(writes) < 2 or place is None or place.volatile or variable in parts(place):
            continue
        if any(type(write.value) is Load and write.value != place for write in writes) or place.has_effect:
            continue
        reads = flow.reads.get(variable, [])
        if (
            reads
            and _mirroring(blocks, variable, place, flow).issuperset(reads)
            and picks.whether("cached", writes[0].at, True)
        ):
            for read in reads:
                replace_in(read, variable, place)
