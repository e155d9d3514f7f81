"""Variables that step once in each turn of a loop. Compilers move the steps, and make such variables of indices."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.loops import Induction, Loop, hoisted_steps, inductions, loops
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Const,
    Entry,
    Load,
    Step,
    Value,
    Var,
    op,
    parts,
    rebuild_step,
    step_parts,
)
from suiko.machine.lowering.operators import Operator


def _replace(steps: list[Step], variable: Var, value: Value) -> None:
    for step in steps:
        if any(part is variable for part in step_parts(step)):
            rebuild_step(step, lambda part: value if part is variable else simplified(part))


def sink_updates(state: State) -> None:
    """A scheduler moves `i++` up as far as it can, and corrects the offsets that it passes."""
    blocks, picks = state.blocks, state.picks
    flow, live = Dataflow(blocks), None
    for loop in loops(blocks, flow):
        for variable, (update, amount, _) in inductions(loop, flow).items():
            passed = [step for step in flow.between(update, loop.test) if flow.place[step][0] in loop.blocks]
            if all(by_constant(step.value, Operator.ADD) and step.target in parts(step.value) for step in passed):
                continue
            live = live or graph.live_in(blocks)
            later = loop.blocks[loop.blocks.index(flow.place[update][0]) : -1]
            if any(variable in live[out] for block in later for out in block.successors if out not in loop.blocks):
                continue
            reads = [part for step in passed for part in step_parts(step) if part is variable]
            offsets = [by_constant(part, Operator.ADD) for step in passed for part in step_parts(step)]
            undone = sum(offset[1] * amount < 0 for offset in offsets if offset and offset[0] is variable)
            if picks.whether("late step", update.at, undone == len(reads)):
                _replace(passed, variable, op(Operator.ADD, variable, amount))
                flow.place[update][0].steps.remove(update)
                loop.blocks[-1].steps.insert(-1, update)
                flow = Dataflow(blocks)


class StrengthReduction:
    """How to tell the pointers that a compiler made of `a[i]` from those that the source had."""

    def __init__(self, state: State) -> None:
        self.picks = state.picks
        is_telling = state.setting.traits.hoists_after_counter
        self._hoisted = hoisted_steps(state.blocks, Dataflow(state.blocks)) if is_telling else set()

    def lost_counter(self, loop: Loop, found: dict[Var, Induction], flow: Dataflow) -> tuple[Var, Induction] | None:
        """Gives the loop its counter back, if the compiler did away with it."""
        return None

    def is_made(self, start: Step, counting: Induction, loop: Loop, flow: Dataflow) -> bool:
        """Whether the pointer that starts there looks like the compiler's own."""
        return start in self._hoisted


def restore_indices(state: State, reduction: StrengthReduction | None = None) -> None:
    """A pointer that steps along with the counter may have been `a[i]`. Its update must have been sunk."""
    blocks, picks = state.blocks, state.picks
    reduction = reduction or StrengthReduction(state)
    flow = Dataflow(blocks)
    for loop in loops(blocks, flow):
        last = loop.blocks[-1].body
        while last and last[-1].target in parts(last[-1].value) and by_constant(last[-1].value, Operator.ADD):
            last = last[:-1]
        trailing = loop.blocks[-1].body[len(last) :]
        found = {v: induction for v, induction in inductions(loop, flow).items() if induction.update in trailing}
        made = reduction.lost_counter(loop, found, flow)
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
                start.value.has_effect
                or type(start.value) in (Load, Entry)
                or not flow.unchanged(start.value, start, update)
            ):
                continue
            is_made = made is not None or reduction.is_made(start, counting, loop, flow)
            if picks.whether("indexed", update.at, is_made):
                scale = amount // counting.amount
                base = simplified(op(Operator.ADD, start.value, -scale * counting.start.value.value))
                value = simplified(op(Operator.ADD, base, simplified(op(Operator.MUL, counter, scale))))
                blank(update)
                _replace(inside, variable, value)
                flow = Dataflow(blocks)
    sweep(blocks)


def loosen_starts(state: State) -> None:
    """A pointer that steps from the start of a struct may point at its first member. A sum leaves its type open."""
    blocks = state.blocks
    steps = graph.all_steps(blocks)
    stepped = {step.target for step in steps if (by_constant(step.value, Operator.ADD) or (None,))[0] is step.target}
    for step in steps:
        if type(step.target) is Var and step.target in stepped and type(step.value) is Var:
            step.value = op(Operator.ADD, step.value, 0)
