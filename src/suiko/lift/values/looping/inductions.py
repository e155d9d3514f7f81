"""Induction variables. Compilers move their updates, and make new ones out of array indices."""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import constants_added_to, loads_or_calls, places_of
from suiko.lift.ir.algebra import by_constant, negation, offset_by, plus_constant, replace_and_simplify, simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.loops import Induction, Loop, hoisted_steps, inductions, loops, may_have_loops
from suiko.lift.ir.sums import distance_between
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Const, Entry, Load, Op, Step, Value, Var, op, parts
from suiko.machine.lowering.operators import Operator


def _is_update(step: Step) -> bool:
    """Whether it adds a constant to something that depends on its own target, as `i++` and `p->count++` do."""
    return by_constant(step.value, Operator.ADD) is not None and step.target in parts(step.value)


def _replace(variable: Var, value: Value, steps: Iterable[Step]) -> None:
    for step in steps:
        if variable in step.reads:
            replace_and_simplify(step, variable, value)


def sink_updates(state: State) -> None:
    """A scheduler moves `i++` up as far as it can, and corrects the offsets that it passes. This moves it back.

    source              compiled                restored
    do {                loop: p = p + 4         loop: u32[p] = 7
        *p = 7;         u32[p + -4] = 7         p = p + 4
    } while (++p < q);  if p < q goto loop      if p < q goto loop
    """
    blocks = state.blocks
    if not may_have_loops(blocks):
        return
    flow, live = Dataflow(blocks), graph.live_in(blocks)
    for loop in loops(blocks, flow):
        for variable, (update, amount, _) in inductions(loop, flow).items():
            passed = [step for step in flow.between(update, loop.test) if flow.block_of(step) in loop.blocks]
            is_at_end = all(map(_is_update, passed))
            if is_at_end or _is_live_at_early_exit(variable, flow.block_of(update), loop, live):
                continue
            if state.picks.whether("late step", update.at, _all_correct_for(variable, amount, passed)):
                _replace(variable, op(Operator.ADD, variable, amount), passed)
                flow.block_of(update).steps.remove(update)
                loop.latch.steps.insert(-1, update)
                flow = Dataflow(blocks)


def _is_live_at_early_exit(variable: Var, start: Block, loop: Loop, live: dict[Block, set[Var]]) -> bool:
    """Whether a `break` between that block and the latch needs the updated value."""
    for block in loop.blocks[loop.blocks.index(start) : -1]:
        for successor in block.successors:
            if successor not in loop.blocks and variable in live[successor]:
                return True
    return False


def _all_correct_for(variable: Var, amount: int, steps: list[Step]) -> bool:
    """Whether each read of the variable in those steps has an offset that goes against the update."""
    for step in steps:
        corrections = [offset for offset in constants_added_to(variable, step) if offset * amount < 0]
        if len(corrections) != step.reads.count(variable):
            return False
    return True


class StrengthReduction:
    """How to tell the pointers that a compiler made of `a[i]` from those that the source had.

    A compiler's module may subclass this, and pass its own to `restore_indices`.
    """

    def __init__(self, state: State) -> None:
        self.picks = state.picks
        self._state = state

    def lost_counter(self, loop: Loop, found: dict[Var, Induction], flow: Dataflow) -> tuple[Var, Induction] | None:
        """Gives the loop its counter back, if the compiler did away with it.

        GCC tests the pointer in place of an `int` counter, and still as signed, which no test of pointers is.

        source                      compiled                            restored
        for (i = 0; i < 5; i++)     p = &gTable+8                       i = 0; p = &gTable
            gTable[i] = 0;          loop: u16[p] = 0; p = p + -2        loop: u16[p] = 0; p = p + 2; i = i + 1
                                    if p >= &gTable goto loop           if i < 5 goto loop
        """
        test = loop.test.value if loop.latch.successors[0] is loop.header else negation(loop.test.value)
        if type(test) is not Op or test.operator not in (Operator.LE, Operator.GE):
            return None
        pointer, last = test.args[0], flow.defined_as(test.args[1])
        if type(pointer) is not Var or pointer not in found or type(last) is Const:
            return None
        update, amount, start = found[pointer]
        distance = start and distance_between(_expanded(start.value, flow), _expanded(last, flow))
        if not start or not distance or distance % amount or (amount > 0) != (test.operator is Operator.LE):
            return None
        count = distance // amount + 1
        if count <= 1 or not self.picks.whether("counter", loop.test.at, default=True):
            return None
        if amount > 0:
            return add_counter(loop, range(count), start)
        if not _only_fills(loop, pointer, flow):
            return add_counter(loop, range(count - 1, -1, -1), start)
        # GCC runs such a loop backwards, since the order does not matter.
        start.value, update.value = offset_by(start.value, distance), op(Operator.ADD, pointer, -amount)
        found[pointer] = Induction(update, -amount, start)
        return add_counter(loop, range(count), start)

    def is_made(self, start: Step, counting: Induction, loop: Loop, flow: Dataflow) -> bool:
        """Whether the pointer that starts there looks like the compiler's own."""
        return self._state.setting.traits.hoists_after_counter and start in self._hoisted

    @cached_property
    def _hoisted(self) -> set[Step]:
        blocks = self._state.blocks
        return hoisted_steps(blocks, Dataflow(blocks))


def _expanded(address: Value, flow: Dataflow) -> Value:
    """`q + 4` as `p + 12`, if `q` is `p + 8` for good."""
    base, offset = plus_constant(address)
    known = flow.defined_as(base)
    is_lasting = not loads_or_calls(known) and all(map(flow.definition, known.variables)) and type(known) is not Entry
    return offset_by(known, offset) if is_lasting else address


def _only_fills(loop: Loop, pointer: Var, flow: Dataflow) -> bool:
    """Whether all that it does is store one value through the pointer, which nothing needs afterwards."""
    if len(loop.blocks) != 1 or len(loop.latch.body) != 2:
        return False
    store = loop.latch.body[0]
    is_invariant = not loads_or_calls(store.value) and pointer not in store.value.variables
    is_used_after = any(flow.block_of(read) is not loop.latch for read in flow.reads_of(pointer))
    return type(store.target) is Load and store.target.address is pointer and is_invariant and not is_used_after


def is_in_an_address(variable: Var, flow: Dataflow) -> bool:
    places = (place for step in flow.reads_of(variable) for place in places_of(step))
    return any(variable in place.variables for place in places)


def add_counter(loop: Loop, counts: range, beside: Step) -> tuple[Var, Induction]:
    """Has the loop test a new variable, which goes up or down by one."""
    counter = Var("counter")
    start = Step(counter, Const(counts.start), beside.at, beside.origin)
    update = Step(counter, op(Operator.ADD, counter, counts.step), loop.test.at)
    loop.before.steps.insert(len(loop.before.body), start)
    loop.latch.steps.insert(-1, update)
    goes_on = op(Operator.LT, counter, counts.stop) if counts.step > 0 else op(Operator.GE, counter, counts[-1])
    loop.test.value = goes_on if loop.latch.successors[0] is loop.header else negation(goes_on)
    return counter, Induction(update, counts.step, start)


def restore_indices(state: State, reduction: StrengthReduction | None = None) -> None:
    """Undoes strength reduction: a pointer that steps along with the counter may have been `a[i]`.

    source                      compiled                    restored
    for (i = 0; i < 8; i++)     i = 0; p = &gTable          i = 0
        gTable[i] = f(i);       loop: u16[p] = call f(i)    loop: u16[&gTable + i * 2] = call f(i)
                                p = p + 2; i = i + 1        i = i + 1
                                if i <= 7 goto loop         if i <= 7 goto loop
    """
    blocks = state.blocks
    if may_have_loops(blocks):
        restorer = _IndexRestorer(state, reduction or StrengthReduction(state))
        for loop in loops(blocks, restorer.flow):
            restorer.restore(loop)
    sweep(blocks)


class _IndexRestorer:
    def __init__(self, state: State, reduction: StrengthReduction) -> None:
        self._blocks, self._picks, self._reduction = state.blocks, state.picks, reduction
        self._reverses_loops = state.setting.traits.hoists_after_counter
        self.flow = Dataflow(state.blocks)

    def restore(self, loop: Loop) -> None:
        in_step = self._updated_at_end(loop)
        recovered = self._reduction.lost_counter(loop, in_step, self.flow)
        if recovered:
            self.flow = Dataflow(self._blocks)
        counted = recovered or _tested_variable(loop, in_step)
        if counted is None:
            return
        counter, counting = self._upwards(loop, *counted, in_step)
        if counting.start is None or type(first_count := counting.start.value) is not Const:
            return
        for pointer, (update, amount, start) in in_step.items():
            if pointer is counter or start is None or amount % counting.amount != 0:
                continue
            if not self._is_replaceable(pointer, start, update, loop):
                continue
            is_likely = recovered is not None or self._reduction.is_made(start, counting, loop, self.flow)
            if self._picks.whether("indexed", update.at, is_likely):
                element = _in_terms_of(counter, first_count.value, start.value, scale=amount // counting.amount)
                blank(update)
                _replace(pointer, element, self.flow.reads_of(pointer))
                self.flow = Dataflow(self._blocks)

    def _upwards(
        self, loop: Loop, counter: Var, counting: Induction, in_step: dict[Var, Induction]
    ) -> tuple[Var, Induction]:
        """GCC counts down where a counter has no other use, or its pointers have left it none. People count up."""
        start, is_only_counted = counting.start, len(self.flow.reads_of(counter)) == 2
        goes_on = loop.test.value if loop.latch.successors[0] is loop.header else negation(loop.test.value)
        if not start or type(start.value) is not Const or not is_only_counted or goes_on != op(Operator.GE, counter, 0):
            return counter, counting
        is_indexing = any(
            other.start and other.amount > 0 and self._reduction.is_made(other.start, counting, loop, self.flow)
            for other in in_step.values()
        )
        is_alone = self._reverses_loops and all(other is counting or other.amount > 0 for other in in_step.values())
        if counting.amount != -1 or start.value.value < 1 or not (is_indexing or is_alone):
            return counter, counting
        if not self._picks.whether("counter", loop.test.at, default=True):
            return counter, counting
        added = add_counter(loop, range(start.value.value + 1), start)
        del in_step[counter]
        self.flow = Dataflow(self._blocks)
        return added

    def _updated_at_end(self, loop: Loop) -> dict[Var, Induction]:
        """The induction variables that step just before the test. Anywhere in the body, they have all stepped alike."""
        last_steps = set(takewhile(_is_update, reversed(loop.latch.body)))
        found = inductions(loop, self.flow)
        return {variable: induction for variable, induction in found.items() if induction.update in last_steps}

    def _is_replaceable(self, pointer: Var, start: Step, update: Step, loop: Loop) -> bool:
        """Whether only the body reads the pointer, and could compute its start again in each iteration."""
        for read in self.flow.reads_of(pointer):
            if read is loop.test or self.flow.block_of(read) not in loop.blocks:
                return False
        if start.value.has_effect or type(start.value) is Entry:
            return False
        return self.flow.unchanged(start.value, start, update)


def _tested_variable(loop: Loop, candidates: dict[Var, Induction]) -> tuple[Var, Induction] | None:
    for part in parts(loop.test.value):
        if type(part) is Var and part in candidates:
            return part, candidates[part]
    return None


def _in_terms_of(counter: Var, first_count: int, start: Value, scale: int) -> Value:
    """`start + (counter - first_count) * scale`, with the constants gathered in the base."""
    base = offset_by(start, -scale * first_count)
    index = simplified(op(Operator.MUL, counter, scale))
    return simplified(op(Operator.ADD, base, index))
