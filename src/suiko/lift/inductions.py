"""Variables that step once in each turn of a loop. Compilers move the steps, and make such variables of indices."""

from typing import NamedTuple

from suiko.habits import Habits
from suiko.lift import graph
from suiko.lift.algebra import by_constant, simplified
from suiko.lift.dataflow import Dataflow, blank, sweep
from suiko.lift.picks import Picks
from suiko.lift.sums import split
from suiko.machine.operations import (
    Block,
    Const,
    Entry,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    op,
    parts,
    rebuild_step,
    step_parts,
)


class Loop(NamedTuple):
    """One that is entered at its top, and goes round from one test at its bottom."""

    blocks: list[Block]
    # The one block outside that leads in.
    before: Block

    @property
    def test(self) -> Step:
        return self.blocks[-1].steps[-1]


class Induction(NamedTuple):
    update: Step
    amount: int
    # Its only other write, if that is on the way in.
    start: Step | None


def loops(blocks: list[Block], flow: Dataflow) -> list[Loop]:
    found = []
    for end, latch in enumerate(blocks):
        top = next((block for block in latch.successors if block in blocks[: end + 1]), None)
        if top and latch.kind == "branch" and len(flow.sources[top]) == 2 and flow.always_after(latch.steps[-1], top):
            inside = blocks[blocks.index(top) : end + 1]
            if all(source in inside for block in inside[1:] for source in flow.sources[block]):
                found.append(Loop(inside, next(source for source in flow.sources[top] if source is not latch)))
    return found


def hoisted_steps(blocks: list[Block], flow: Dataflow) -> set[Step]:
    """GCC puts what it takes out of a loop, and its own pointers, after the counter's start and the first test."""
    found: set[Step] = set()
    for loop in loops(blocks, flow):
        tested = {part for step in loop.blocks[-1].steps for part in (step.target, *parts(step.value))}
        tested &= {step.target for step in graph.all_steps(loop.blocks) if not flow.definition(step.target)}
        steps = loop.before.steps if loop.before.kind == "goto" else []
        starts = [at for at, step in enumerate(steps) if type(step.target) is Var and step.target in tested]
        if starts or guard_of(loop, flow):
            found.update(steps[starts[0] + 1 if starts else 0 :])
    return found


def _inductions(loop: Loop, flow: Dataflow) -> dict[Var, Induction]:
    found = {}
    for step in graph.all_steps(loop.blocks):
        variable, added = step.target, by_constant(step.value, "add")
        if type(variable) is Var and added and added[0] is variable and flow.precedes(step, loop.test):
            others = [write for write in flow.writes[variable] if write is not step]
            block = flow.place[step][0]
            is_nested = any(
                b in loop.blocks[1 : loop.blocks.index(block) + 1]
                for later in loop.blocks[loop.blocks.index(block) :]
                for b in later.successors
            )
            if not is_nested and all(flow.place[write][0] not in loop.blocks for write in others):
                is_begun = len(others) == 1 and flow.precedes(others[0], step) and not variable.partial
                found[variable] = Induction(step, added[1], others[0] if is_begun else None)
    return found


def _replace(steps: list[Step], variable: Var, value: Value) -> None:
    for step in steps:
        if any(part is variable for part in step_parts(step)):
            rebuild_step(step, lambda part: value if part is variable else simplified(part))


def sink_updates(blocks: list[Block], picks: Picks) -> None:
    """A scheduler moves `i++` up as far as it can, and corrects the offsets that it passes."""
    flow, live = Dataflow(blocks), None
    for loop in loops(blocks, flow):
        for variable, (update, amount, _) in _inductions(loop, flow).items():
            passed = [step for step in flow.between(update, loop.test) if flow.place[step][0] in loop.blocks]
            if all(by_constant(step.value, "add") and step.target in parts(step.value) for step in passed):
                continue
            live = live or graph.live_in(blocks)
            later = loop.blocks[loop.blocks.index(flow.place[update][0]) : -1]
            if any(variable in live[out] for block in later for out in block.successors if out not in loop.blocks):
                continue
            reads = [part for step in passed for part in step_parts(step) if part is variable]
            offsets = [by_constant(part, "add") for step in passed for part in step_parts(step)]
            undone = sum(offset[1] * amount < 0 for offset in offsets if offset and offset[0] is variable)
            if picks.whether("late step", update.at, undone == len(reads)):
                _replace(passed, variable, op("add", variable, amount))
                flow.place[update][0].steps.remove(update)
                loop.blocks[-1].steps.insert(-1, update)
                flow = Dataflow(blocks)


def _copies(loop: Loop, variable: Var, amount: int) -> int:
    """How many times the body has been written out, going by the offsets that a pointer is used at."""
    places = (
        split(part.address)
        for step in graph.all_steps(loop.blocks)
        for part in (step.target, *step_parts(step))
        if type(part) is Load
    )
    offsets = {place.offset for place in places if variable in (place.base, *(index for index, _ in place.indices))}
    for count in (4, 2):
        first = {offset for offset in offsets if offset < min(offsets) + amount // count}
        if (
            first
            and amount % count == 0
            and offsets == {at + k * amount // count for at in first for k in range(count)}
        ):
            return count
    return 1


def _distance(start: Value, end: Value) -> int | None:
    if type(start) is Frame and type(end) is Frame:
        return end.offset - start.offset
    one, other = split(start), split(end)
    return other.offset - one.offset if (one.base, one.indices) == (other.base, other.indices) else None


def _new_counter(loop: Loop, found: dict[Var, Induction], flow: Dataflow, picks: Picks) -> tuple[Var, Induction] | None:
    """With no other use for the index, the compiler tests the pointer or the offset against its last value."""
    test = loop.test.value
    if type(test) is not Op or test.name not in ("ne", "ltu") or loop.blocks[-1].successors[0] is not loop.blocks[0]:
        return None
    variable, bound = test.args if test.args[0] in found or test.name == "ltu" else test.args[::-1]
    if type(variable) is not Var or variable not in found or not (start := found[variable].start):
        return None
    limit, amount = flow.definition(bound), found[variable].amount
    distance = _distance(start.value, limit.value if limit else bound)
    copies, uses = _copies(loop, variable, amount), flow.reads[variable]
    is_offset = any(
        type(part) is Load and variable in parts(part) for step in uses for part in (step.target, *step_parts(step))
    )
    if not distance or (amount <= copies and type(start.value) is Const) or not is_offset:
        return None
    if amount <= 0 or distance < 0 or distance % amount or not picks.whether("counter", loop.test.at, True):
        return None
    counter = Var("counter")
    begin, update = (
        Step(counter, Const(0), start.at, start.origin),
        Step(counter, op("add", counter, copies), loop.test.at),
    )
    loop.before.steps.insert(len(loop.before.body), begin)
    loop.blocks[-1].steps.insert(-1, update)
    loop.test.value = op("lt", counter, distance // amount * copies)
    return counter, Induction(update, copies, begin)


def restore_indices(blocks: list[Block], picks: Picks, habits: Habits) -> None:
    """A pointer that steps along with the counter may have been `a[i]`. Its update must have been sunk."""
    flow = Dataflow(blocks)
    hoisted = set() if habits.schedules else hoisted_steps(blocks, flow)
    for loop in loops(blocks, flow):
        last = loop.blocks[-1].body
        while last and last[-1].target in parts(last[-1].value) and by_constant(last[-1].value, "add"):
            last = last[:-1]
        trailing = loop.blocks[-1].body[len(last) :]
        found = {v: induction for v, induction in _inductions(loop, flow).items() if induction.update in trailing}
        made = _new_counter(loop, found, flow, picks) if habits.homes_locals else None
        tested = [(v, found[v]) for v in parts(loop.test.value) if type(v) is Var and v in found]
        counter, counting = made or next(iter(tested), (None, None))
        if counter is None or counting is None or not counting.start or type(counting.start.value) is not Const:
            continue
        flow = Dataflow(blocks) if made else flow
        for variable, (update, amount, start) in found.items():
            inside = [
                read for read in flow.reads[variable] if flow.place[read][0] in loop.blocks and read is not loop.test
            ]
            if not start or variable is counter or amount % counting.amount or len(inside) < len(flow.reads[variable]):
                continue
            if (
                graph.has_effect(start.value)
                or type(start.value) in (Load, Entry)
                or not flow.unchanged(start.value, start, update)
            ):
                continue
            is_made = start in hoisted
            if habits.homes_locals:
                is_made = made is not None or counting.amount > 1 or type(start.value) in (Frame, Const)
                is_made |= flow.place[start][0] is loop.before is not flow.place[counting.start][0]
            if picks.whether("indexed", update.at, is_made):
                scale = amount // counting.amount
                base = simplified(op("add", start.value, -scale * counting.start.value.value))
                value = simplified(op("add", base, simplified(op("mul", counter, scale))))
                blank(update)
                _replace(inside, variable, value)
                flow = Dataflow(blocks)
    sweep(blocks)


def loosen_starts(blocks: list[Block]) -> None:
    """A pointer that steps from the start of a struct may point at its first member. A sum leaves its type open."""
    steps = graph.all_steps(blocks)
    stepped = {step.target for step in steps if (by_constant(step.value, "add") or (None,))[0] is step.target}
    for step in steps:
        if type(step.target) is Var and step.target in stepped and type(step.value) is Var:
            step.value = op("add", step.value, 0)


def guard_of(loop: Loop, flow: Dataflow) -> Block | None:
    block = (
        loop.before
        if loop.before.kind == "branch"
        else flow.sources[loop.before][0]
        if flow.sources[loop.before]
        else None
    )
    return block if block and block.kind == "branch" else None
