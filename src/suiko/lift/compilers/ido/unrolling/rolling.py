"""Rolls unrolled loops up again.

    for (i = 0; i < 15; i++) {        three stores, for the iterations peeled off        v0 = &gThings
        thing->kind = 1;              v0 = &gThings+144                                  v1 = 0
        thing++;                      v1 = 3                                         top:
    }                             top:                                                   u8[v0 + 8] = 1
                                      v1 = v1 + 4                                        v1 = v1 + 1
                                      four stores, at v0 + 8, 56, 104 and 152            v0 = v0 + 48
                                      v0 = v0 + 192                                      if v1 != 15 goto top
                                      if v1 != 15 goto top

`iterations` finds which steps are copies of which. `remainders` deals with a count that is not a constant.
"""

from suiko.lift.compilers.ido.unrolling import remainders
from suiko.lift.compilers.ido.unrolling.inner_loops import InnerLoop, inner_loops
from suiko.lift.compilers.ido.unrolling.iterations import Iterations, Unrolled
from suiko.lift.compilers.ido.unrolling.symbolic import term
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.lift.values.propagate import propagate
from suiko.machine.lowering.operations import Block, Const, Step, Value, Var, op, rebuild_step, substitute
from suiko.machine.lowering.operators import Operator


def roll_up_loops(state: State) -> None:
    """Keeps one copy of an unrolled loop's body."""
    blocks = state.blocks
    # Loops are known by their tests, since rolling one up joins blocks.
    seen: set[Step] = set()
    is_changed = False
    while loop := next((loop for loop in inner_loops(blocks) if loop.test not in seen), None):
        seen.add(loop.test)
        flow = Dataflow(blocks)
        if remainders.extend_remainder_loop(loop, flow, state.picks) or _roll_up(loop, flow, state.picks):
            graph.tidy(blocks)
            sweep(blocks)
            is_changed = True
    if is_changed:
        propagate(state)


def _roll_up(loop: InnerLoop, flow: Dataflow, picks: Picks) -> bool:
    iterations = Iterations(loop, flow)
    unrolled = iterations.unrolled()
    if not unrolled or not picks.whether("one copy", loop.test.at, default=True):
        return False
    starts = _starts(loop, unrolled, flow)
    peeled = iterations.peeled(unrolled) if len(starts) == len(unrolled.strides) else []
    count = picks.choose("peeled", loop.test.at, len(peeled) + 1, default=len(peeled))

    _step_at_the_end(iterations, unrolled)
    _join_partial_sums(loop, iterations.partial_sums)
    _remove(unrolled.later_copies, loop.blocks, goal=loop.latch)
    for steps in peeled[:count]:
        _remove(steps, loop.lead_in, goal=loop.header)
    if unrolled.copies == 2 and remainders.drop_remainder_iteration(loop, flow, picks):
        # Only now is there one way into the loop, and so one start for each variable.
        test, blocks = loop.test, flow.blocks
        graph.tidy(blocks)
        loop = next(found for found in inner_loops(blocks) if found.test is test)
        starts = _starts(loop, unrolled, Dataflow(blocks))
    for variable, start in starts.items():
        _move_start(variable, start, -count * unrolled.strides[variable], loop)
    return True


def _step_at_the_end(iterations: Iterations, unrolled: Unrolled) -> None:
    """Each induction variable gets one update, just before the test, and keeps its value until then."""
    loop = iterations.loop
    by_terms = {term(variable).terms: variable for variable in unrolled.strides}
    for step in graph.all_steps(loop.blocks)[:-1]:
        if type(step.target) is Var and step.target in unrolled.strides:
            blank(step)
            continue
        stepped: dict[Var, Value] = {}
        for variable in step.reads:
            value = iterations.body.at(step, variable)
            if value.terms in by_terms:
                stepped[variable] = _plus(by_terms[value.terms], value.constant)
        substitute(step, stepped)
        rebuild_step(step, simplified)
    for variable, stride in unrolled.strides.items():
        loop.latch.steps.insert(-1, Step(variable, _plus(variable, stride), loop.test.at))


def _join_partial_sums(loop: InnerLoop, partial_sums: dict[Var, Var]) -> None:
    for step in graph.all_steps(loop.blocks):
        substitute(step, partial_sums)
        if type(step.target) is Var:
            step.target = partial_sums.get(step.target, step.target)


def _remove(steps: list[Step], blocks: list[Block], goal: Block) -> None:
    """Blanks the statements among the steps, and decides the branches so that they lead on to the goal."""
    removed = set(steps)
    leads_on = {goal}
    for block in reversed(blocks):
        for step in block.body:
            if step in removed:
                blank(step)
        if not leads_on.isdisjoint(block.successors):
            leads_on.add(block)
        if block.kind == "branch" and block.steps[-1] in removed:
            is_taken = block.successors[0] in leads_on
            block.steps[-1].value = Const(1) if is_taken else Const(0)


def _starts(loop: InnerLoop, unrolled: Unrolled, flow: Dataflow) -> dict[Var, Step]:
    """For each induction variable that has one, the step that gives it its value on every way into the loop."""
    last_writes = {}
    for step in graph.all_steps(loop.lead_in):
        if type(step.target) is Var and step.target in unrolled.strides:
            last_writes[step.target] = step
    return {variable: step for variable, step in last_writes.items() if flow.precedes(step, loop.test)}


def _move_start(variable: Var, start: Step, distance: int, loop: InnerLoop) -> None:
    """What else the lead-in computes from the variable, such as a pointer to `a[i]`, keeps its value."""
    steps = graph.all_steps(loop.lead_in)
    old_value = start.value if type(start.value) is Const else _plus(variable, -distance)
    for step in steps[steps.index(start) + 1 :]:
        substitute(step, {variable: old_value})
    start.value = _plus(start.value, distance)


def _plus(value: Value, amount: int) -> Value:
    return simplified(op(Operator.ADD, value, amount))
