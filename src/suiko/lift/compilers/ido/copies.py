"""A large struct is copied by a loop over a few words at a time, and then the words left over."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, operands, simplified
from suiko.lift.ir.dataflow import blank, sweep
from suiko.lift.ir.sums import Sum, split
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import State
from suiko.lift.values import copies
from suiko.lift.values.propagate import propagate
from suiko.machine.lowering.operations import Block, Const, Frame, Load, Step, Value, Var, op, rebuilt
from suiko.machine.lowering.operators import Operator


def _run(steps: list[Step], state: dict[Var, Value]) -> list[tuple[Step, Load, Value]]:
    """Follow the steps, and give their stores in terms of what held before them."""

    def known(value: Value) -> Value:
        return rebuilt(value, lambda part: state.get(part, part) if type(part) is Var else simplified(part))

    stores = []
    for step in steps:
        if type(step.target) is Var:
            state[step.target] = known(step.value)
        elif type(step.target) is Load:
            stores.append((step, Load(known(step.target.address), step.target.size), known(step.value)))
    return stores


def _copied(stores: list[tuple[Step, Load, Value]], target: Sum, source: Sum) -> int:
    """How many bytes the first of the stores copy, in order, from one place to the other."""
    size = 0
    for _, place, value in stores:
        wanted = [start._replace(offset=start.offset + size) for start in (target, source)]
        if (
            type(value) is not Load
            or value.size != place.size
            or [split(place.address), split(value.address)] != wanted
        ):
            break
        size += place.size
    return size


def gather_copies(state: State) -> None:
    """Turns runs of loads and stores back into struct assignments and struct arguments."""
    copies.gather_copies(state, _alternates)


def _alternates(moves: list[copies.Move]) -> bool:
    """A copy alternates between two temporaries, the later one first; separate statements count upward."""
    names = [move.load.target.register for move in moves if type(move.load.target) is Var]
    return names[0] in names[1:] or names[0] == "at" or (names[0] > names[1] and names[:2] != ["t9", "t0"])


def fold_copy_loops(state: State) -> None:
    """A loop that copies three words at a time was one struct assignment."""
    blocks = state.blocks
    sources, changed = graph.predecessors(blocks), False
    for loop in blocks:
        if loop.kind == "branch" and loop.successors[0] is loop and len(sources[loop]) == 2 and len(loop.steps) < 16:
            before, after = next(source for source in sources[loop] if source is not loop), loop.successors[1]
            changed |= before.kind == "goto" and len(sources[after]) == 1 and _fold(before, loop, after)
    if changed:
        sweep(blocks)
        graph.tidy(blocks)
        split_into_webs(blocks, frozenset(), lambda variable: not (variable.is_parameter or variable.is_stack_slot))
        sweep(blocks)
        propagate(state)


def _fold(before: Block, loop: Block, after: Block) -> bool:
    state: dict[Var, Value] = {}
    stores, test = _run(loop.body, state), operands(loop.steps[-1].value, Operator.NE)
    if (
        len(stores) != 3
        or not test
        or type(first := stores[0][2]) is not Load
        or any(s.value.has_effect for s in loop.steps)
    ):
        return False
    goal, origin = split(stores[0][1].address), split(first.address)
    target, source = goal.base, origin.base
    if (
        type(target) is not Var
        or type(source) is not Var
        or source not in test
        or goal.indices + origin.indices
        or _copied(stores, goal, origin) != 12
    ):
        return False
    if any(by_constant(state.get(pointer, pointer), Operator.ADD) != (pointer, 12) for pointer in (target, source)):
        return False
    entering: dict[Var, Value] = {}
    _run(before.steps, entering)
    start, end = (
        split(entering.get(value, value) if type(value) is Var else value)
        for value in (source, test[test[0] is source])
    )
    size = end.offset - start.offset
    if type(start.base) is Frame and type(end.base) is Frame:
        size += end.base.offset - start.base.offset
    elif (start.base, start.indices) != (end.base, end.indices):
        return False
    if size <= 0 or size % 12:
        return False
    rest = _run(after.body[:6], {})
    extra = _copied(rest, goal, origin)
    for step, place, _ in rest:
        if (extra := extra - place.size) < 0:
            break
        blank(step)
    total = size + _copied(rest, goal, origin)
    addresses = [simplified(op(Operator.ADD, target, goal.offset)), simplified(op(Operator.ADD, source, origin.offset))]
    is_aligned = not operands(first.address, Operator.UNALIGNED)
    places = [
        Load(op(Operator.BLOCK, address if is_aligned else op(Operator.UNALIGNED, address)), total)
        for address in addresses
    ]
    loop.steps = [Step(places[0], places[1], loop.at, tuple(step.at for step in loop.steps))]
    loop.steps += [Step(pointer, op(Operator.ADD, pointer, Const(size)), loop.at) for pointer in (target, source)]
    loop.kind, loop.successors = "goto", [after]
    return True
