"""IDO writes the body of a loop with no calls two or four times, and runs the odd turns before it."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, operands, simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.loops import Loop, guard_of, loops
from suiko.lift.ir.sums import split
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.lift.values.propagate import propagate
from suiko.machine.lowering.operations import Block, Const, Load, Step, Value, Var, op, parts, rebuild_step, substitute
from suiko.machine.lowering.operators import Operator

# A variable, as another's value at the top of the loop plus a number.
Offsets = dict[Var, tuple[Var, int]]


def roll_up_loops(state: State) -> None:
    """Keeps one copy of an unrolled loop's body."""
    if _roll_up(state.blocks, state.picks):
        propagate(state)


def _roll_up(blocks: list[Block], picks: Picks) -> bool:
    """True if anything changed."""
    done: set[int] = set()
    while True:
        flow = Dataflow(blocks)
        fresh = (loop for loop in loops(blocks, flow) if loop.test.at not in done)
        rolled = (
            loop for loop in fresh if _keep_odd_turns(loop, flow, picks) or _keep_first_copy(loop, blocks, flow, picks)
        )
        loop = next(rolled, None)
        if loop:
            done.add(loop.test.at)
        elif not _skip_odd_turn(blocks, flow, picks):
            return bool(done)
        graph.tidy(blocks)
        sweep(blocks)


def _seen(value: Value, flow: Dataflow) -> Value:
    definition = flow.definition(value)
    return definition.value if definition else value


def _skips(block: Block | None, mask: int, flow: Dataflow) -> bool:
    """Whether a block branches where a count, masked, is zero."""
    tested = by_constant(block.steps[-1].value, Operator.EQ) if block and block.kind == "branch" else None
    if not tested or tested[1]:
        return False
    value = _seen(tested[0], flow)
    masked = by_constant(_seen((operands(value, Operator.NEG) or (value,))[0], flow), Operator.AND)
    return masked is not None and masked[1] == mask


def _end_test(block: Block, flow: Dataflow) -> tuple[Value, ...]:
    """The two sides of the `==` by which a block leaves once the odd turns were all there was to do."""
    test = block.steps[-1].value if block.kind == "branch" else Const(0)
    return operands(_seen((by_constant(test, Operator.NE) or (test,))[0], flow), Operator.EQ)


def _keep_odd_turns(single: Loop, flow: Dataflow, picks: Picks) -> bool:
    """For a count that it does not know, a plain loop runs `count % 4` turns. Let it run them all."""
    skip, leave = guard_of(single, flow), single.blocks[-1].successors[1]
    done, inside = _end_test(leave, flow), graph.all_steps(single.blocks)
    stepped = (side for side in operands(single.test.value, Operator.NE) if any(step.target is side for step in inside))
    counter = next((side for side in stepped if side in done), None)
    if not skip or not counter or not _skips(skip, 3, flow) or any(step.has_effect for step in leave.steps):
        return False
    if not picks.whether("unrolled", single.test.at, True, about=single.test):
        return False
    single.test.value = op(Operator.NE, counter, done[done[0] is counter])
    skip.steps[-1].value, leave.steps[-1].value = Const(0), Const(1)
    return True


def _skip_odd_turn(blocks: list[Block], flow: Dataflow, picks: Picks) -> bool:
    """Before a loop of two copies, one turn runs if the count is odd."""
    for index, skip in enumerate(blocks):
        if _skips(skip, 1, flow) and blocks.index(rest := skip.successors[0]) > index:
            last, top = blocks[blocks.index(rest) - 1], (rest, *rest.successors[: rest.kind == "goto"])
            is_looped = any(
                blocks.index(source) >= blocks.index(block) for block in top for source in flow.sources[block]
            )
            if is_looped and _end_test(last, flow) and picks.whether("odd turn", skip.steps[-1].at, True, about=skip):
                skip.steps[-1].value = Const(1)
                return True
    return False


def _follow(steps: list[Step]) -> list[Offsets]:
    """What is known before each step, and after the last."""
    states: list[Offsets] = [{}]
    changed: set[Var] = set()
    for step in steps:
        state = dict(states[-1])
        if type(step.target) is Var:
            source, amount = by_constant(step.value, Operator.ADD) or (step.value, 0)
            state.pop(step.target, None)
            if type(source) is Var and (source in states[-1] or source not in changed):
                root, offset = states[-1].get(source, (source, 0))
                state[step.target] = root, offset + amount
            changed.add(step.target)
        states.append(state)
    return states


def _deeds(spine: list[Block], idle: set[Step]) -> list[tuple[Block, Step]]:
    """What is done on every way through: stores, tests, and updates of running totals."""
    return [
        (block, step)
        for block in spine
        for step in block.steps
        if step not in idle and (type(step.target) is not Var or step.target in parts(step.value))
    ]


def _undo(deeds: list[tuple[Block, Step]], goal: Block, blocks: list[Block]) -> None:
    for block, step in deeds:
        if block.kind == "branch" and step is block.steps[-1]:
            onward = [blocks.index(to) if blocks.index(to) <= blocks.index(goal) else -1 for to in block.successors]
            is_taken = onward[0] > onward[1] and goal in graph.reachable(block.successors[0])
            step.value = Const(int(is_taken))
        else:
            blank(step)


def _keep_first_copy(loop: Loop, blocks: list[Block], flow: Dataflow, picks: Picks) -> bool:
    steps = graph.all_steps(loop.blocks)
    spine = [block for block in loop.blocks if flow.always_after(loop.test, block)]
    on_spine = graph.all_steps(spine)
    states = _follow(steps)
    totals = {variable: total for variable, (root, total) in states[-1].items() if root is variable and total}
    moves = {
        step
        for step, after in zip(steps, states[1:], strict=True)
        if type(step.target) is Var and after.get(step.target, (None,))[0] in totals and step in on_spine
    }
    tested = next((part for part in parts(loop.test.value) if type(part) is Var and part in totals), None)
    if not tested or any(s.value.has_effect or (s.target in totals and s not in moves) for s in steps):
        return False
    deeds = _deeds(spine, {*moves, loop.test})
    starts = {v: [w for w in flow.writes[v] if w not in steps and flow.precedes(w, loop.test)][-1:] for v in totals}
    counter = min(totals, key=lambda variable: abs(totals[variable]))
    fitting = (n for n in (4, 2) if not any(number % n for number in (len(deeds), *totals.values())))
    copies = next(fitting, 1)
    if copies == 1 or not deeds or not _is_repeated(deeds, copies):
        return False
    if not picks.whether("one copy", loop.test.at, True, about=loop.test):
        return False
    for step, state in zip(steps, states, strict=False):
        known = {v: simplified(op(Operator.ADD, root, offset)) for v, (root, offset) in state.items() if root in totals}
        if step in moves:
            blank(step)
        elif known and step is not loop.test:
            substitute(step, known)
            rebuild_step(step, simplified)
    loop.blocks[-1].steps[-1:-1] = [
        Step(v, op(Operator.ADD, v, total // copies), loop.test.at) for v, total in totals.items()
    ]
    kept = _first_copy(deeds, copies)
    _undo([deed for deed in deeds if deed not in kept], loop.blocks[-1], blocks)
    first = starts[counter][0].value if starts[counter] else None
    is_counted = abs(totals[counter]) == copies and type(first) is Const
    turns = (
        first.value % copies
        if is_counted and type(first) is Const
        else picks.choose("odd turns", loop.test.at, copies, 0)
    )
    if is_counted and first and not turns:
        for step in flow.between(starts[counter][0], steps[0]):
            substitute(step, {} if step in steps else {counter: first})
    if turns:
        before = [block for block in blocks[: blocks.index(loop.blocks[0])] if flow.always_after(loop.test, block)]
        updates = {step for step in graph.all_steps(before) if type(step.target) is Var and step.target in totals}
        _undo(_deeds(before, updates)[-turns * len(kept) :], loop.blocks[0], blocks)
        for variable, total in totals.items():
            for start in starts[variable]:
                start.value = simplified(op(Operator.ADD, start.value, -turns * total // copies))
    return True


def _shape(step: Step) -> tuple[object, ...]:
    return getattr(step.target, "size", 0), type(step.target), getattr(step.value, "operator", "")


def _is_repeated(deeds: list[tuple[Block, Step]], copies: int) -> bool:
    """Whether every kind of deed, of a value that is fixed or not, comes a multiple of times."""
    kinds = [(_shape(step), step.value if type(step.value) is Const else None) for _, step in deeds]
    return all(kinds.count(kind) % copies == 0 for kind in kinds)


def _first_copy(deeds: list[tuple[Block, Step]], copies: int) -> list[tuple[Block, Step]]:
    """Stores alone may be scheduled in any order, and are told apart by their offsets."""
    places = [split(step.target.address) for _, step in deeds if type(step.target) is Load]
    if len(places) < len(deeds):
        return deeds[: len(deeds) // copies]
    kept = []
    for base in dict.fromkeys(place.base for place in places):
        offsets = {deed: place.offset for deed, place in zip(deeds, places, strict=True) if place.base == base}
        kept += sorted(offsets, key=offsets.__getitem__)[: len(offsets) // copies]
    return kept
