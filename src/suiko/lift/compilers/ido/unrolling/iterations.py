"""Recognises the copies of an unrolled body, and the iterations that were peeled off before it.

    for (i = 0; i < 15; i++) {        u8[&gThings+8] = 1                  three iterations, peeled off
        thing->kind = 1;              u8[&gThings+104] = 1
        thing++;                      u8[&gThings+56] = 1
    }                                 v0 = &gThings+144
                                      v1 = 3
                                  top:
                                      v1 = v1 + 4
                                      u8[v0 + 8] = 1                      the first copy
                                      u8[v0 + 56] = 1                     the same, one iteration later
                                      u8[v0 + 104] = 1
                                      u8[v0 + 152] = 1
                                      v0 = v0 + 192
                                      if v1 != 15 goto top

The scheduler mixes the copies, so their order says nothing. Instead, each induction variable is written in terms of the
iteration's number `n`, here `v0 = &gThings+144 + 48 * n`. A step is in the first copy if, evaluated for `n + 1`,
`n + 2` and `n + 3`, it does what three other steps do for `n`. What it does for -1, -2 and -3 is looked for
before the loop.
"""

from collections.abc import Hashable
from typing import NamedTuple

from suiko.lift.compilers.ido.unrolling.inner_loops import InnerLoop
from suiko.lift.compilers.ido.unrolling.symbolic import Execution, Linear, term
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import negation
from suiko.lift.ir.dataflow import Dataflow
from suiko.machine.lowering.operations import Block, Load, Op, Step, Var

_UNROLL_FACTORS = (4, 2)
_ITERATION_NUMBER = term("n")


class Action(NamedTuple):
    """What a step does that shows afterwards: a store, a test, a return, a call, or an assignment that lasts."""

    kind: str
    is_conditional: bool
    # The size of a store, or the variable that is assigned.
    target: Hashable
    values: frozenset[Linear] | tuple[Linear, ...]

    @property
    def is_vague(self) -> bool:
        return any(value.is_vague for value in self.values)

    def resembles(self, other: "Action") -> bool:
        return (self.kind, self.is_conditional, self.target) == (other.kind, other.is_conditional, other.target)


class Unrolled(NamedTuple):
    copies: int
    # What one iteration adds to each induction variable.
    strides: dict[Var, int]
    # The steps that act in the first copy, and in all the others.
    first_copy: list[Step]
    later_copies: list[Step]


class Iterations:
    def __init__(self, loop: InnerLoop, flow: Dataflow) -> None:
        self.loop = loop
        self._flow = flow
        # In terms of the variables at the top of the loop.
        self.body = Execution(loop.blocks, {})
        # What all the copies together add to each induction variable.
        self.increments = self._increments()
        # `sum += a[i]` passes through a variable for each copy. Each of these is mapped to the sum that it is part of.
        self.partial_sums: dict[Var, Var] = {}
        self._lasting: set[Var] = set()
        self._live: dict[Block, set[Var]] = {}
        self._at_entry: dict[Var, Linear] = {}

    def unrolled(self) -> Unrolled | None:
        """None unless the body is several copies of one."""
        if self.increments.keys().isdisjoint(self.loop.test.reads):
            return None
        factors = [copies for copies in _UNROLL_FACTORS if self._divides_increments(copies)]
        if not factors:
            return None
        self._find_lasting_variables()
        self._at_entry = Execution(self.loop.lead_in, {}).entering(self.loop.header)
        for copies in factors:
            unrolled = self._as_copies(copies)
            if unrolled and not self._leaves_after_stepping(unrolled):
                return unrolled
        return None

    def peeled(self, unrolled: Unrolled) -> list[list[Step]]:
        """The steps that act in each iteration before the loop, the nearest iteration first."""
        lead_in = self.loop.lead_in
        unclaimed = self._actions(lead_in, Execution(lead_in, {}, self._lasting))
        found = []
        for back in range(1, unrolled.copies):
            actions = self._actions_in(Linear(constant=-back), unrolled.strides)
            claimed = _claim([actions[step] for step in unrolled.first_copy], unclaimed)
            if not claimed or not self._runs_into_loop(claimed, unclaimed):
                break
            found.append(claimed)
        return found

    # Variables

    def _increments(self) -> dict[Var, int]:
        found = {}
        for variable, value in self.body.leaving[self.loop.latch].items():
            if value.terms == term(variable).terms and value.constant:
                found[variable] = value.constant
        return found

    def _divides_increments(self, copies: int) -> bool:
        return all(increment % copies == 0 for increment in self.increments.values())

    def _find_lasting_variables(self) -> None:
        """Those that the body assigns for the next iteration or for the code after the loop, other than by stepping."""
        self._live = graph.live_in(self._flow.blocks)
        wanted = self._live[self.loop.header] | self._live[self.loop.exit]
        for step in graph.all_steps(self.loop.blocks):
            if type(step.target) is Var and step.target in wanted and step.target not in self.increments:
                self._lasting.add(step.target)
                self.partial_sums |= dict.fromkeys(self._partial_sums_of(step.target, step), step.target)
        self._lasting.update(self.partial_sums)

    def _partial_sums_of(self, total: Var, last: Step) -> list[Var]:
        """`a` and `b`, in `a = total + x; b = a + y; total = b + z`. IDO keeps them all in one register."""
        found: list[Var] = []
        step: Step | None = last
        while step and type(step.value) is Op:
            if total in step.value.args:
                return found
            earlier = [part for part in step.value.args if type(part) is Var and part.register == total.register]
            if len(earlier) != 1 or earlier[0] in found:
                break
            found += earlier
            step = self._flow.definition(earlier[0])
        return []

    # Actions

    def _actions_in(self, iteration: Linear, strides: dict[Var, int]) -> dict[Step, Action]:
        """What the body does if it is entered in the iteration with this number."""
        at_header = dict(self._at_entry)
        for variable, stride in strides.items():
            start = self._at_entry.get(variable, term(variable))
            at_header[variable] = start.plus(iteration.times(stride))
        return self._actions(self.loop.blocks, Execution(self.loop.blocks, at_header, self._lasting))

    def _actions(self, blocks: list[Block], execution: Execution) -> dict[Step, Action]:
        found = {}
        for block in blocks:
            is_conditional = not self._flow.always_after(self.loop.test, block)
            for step in block.body:
                if action := self._statement(step, is_conditional, execution):
                    found[step] = action
            if block.kind != "goto" and block is not self.loop.latch:
                found[block.steps[-1]] = _ending(block, is_conditional, execution)
        return found

    def _statement(self, step: Step, is_conditional: bool, execution: Execution) -> Action | None:
        """None for a step that only computes a value for another, or steps an induction variable."""
        target = step.target
        if step.value.has_effect:
            return Action("call", is_conditional, step, ())
        if type(target) is Load:
            values = execution.at(step, target.address), execution.at(step, step.value)
            return Action("store", is_conditional, target.size, values)
        if type(target) is not Var or target in self.increments:
            return None
        if target in self._lasting:
            variable = self.partial_sums.get(target, target)
            return Action("assignment", is_conditional, variable, (execution.at(step, step.value),))
        if is_conditional and not self._flow.definition(target):
            # The arms of an `if` choose a value. Each copy has a variable of its own for it.
            return Action("assignment", is_conditional, None, (execution.at(step, step.value),))
        return None

    # Copies

    def _as_copies(self, copies: int) -> Unrolled | None:
        strides = {variable: increment // copies for variable, increment in self.increments.items()}
        actions = self._actions_in(_ITERATION_NUMBER, strides)
        if not actions or len(actions) % copies:
            return None
        later = [self._actions_in(_ITERATION_NUMBER._replace(constant=ahead), strides) for ahead in range(1, copies)]
        # The steps that do each action and are in no copy yet, earliest first.
        unclaimed: dict[Action, list[Step]] = {}
        for step, action in actions.items():
            unclaimed.setdefault(action, []).append(step)
        first_copy, later_copies = [], []
        for step, action in actions.items():
            series = [action, *(iteration[step] for iteration in later)]
            is_complete = all(len(unclaimed.get(wanted, ())) >= series.count(wanted) for wanted in series)
            if is_complete and step in unclaimed[action]:
                unclaimed[action].remove(step)
                first_copy.append(step)
                later_copies += [unclaimed[wanted].pop(0) for wanted in series[1:]]
        if any(unclaimed.values()):
            return None
        return Unrolled(copies, strides, first_copy, later_copies)

    def _leaves_after_stepping(self, unrolled: Unrolled) -> bool:
        """In `p++; if (*p) break;` the step cannot move to the end of the body, if `p` is used after the loop."""
        for block in self.loop.blocks[:-1]:
            if block.kind == "branch" and block.steps[-1] in unrolled.later_copies:
                break
            values = self.body.leaving[block]
            stepped = {variable for variable in self.increments if values.get(variable, term(variable)).constant}
            exits = [successor for successor in block.successors if successor not in self.loop.blocks]
            if any(stepped & self._live[successor] for successor in exits):
                return True
        return False

    def _runs_into_loop(self, claimed: list[Step], others: dict[Step, Action]) -> bool:
        """Whether no call or test of the source's comes between these steps and the loop."""
        steps = graph.all_steps(self.loop.lead_in)
        first = min(steps.index(step) for step in claimed)
        return all(others[step].kind in ("store", "assignment") for step in steps[first:] if step in others)


def _ending(block: Block, is_conditional: bool, execution: Execution) -> Action:
    step = block.steps[-1]
    values = {execution.at(step, step.value)}
    if block.kind == "branch":
        # One copy may branch on the opposite condition, to suit the order of its blocks.
        values.add(execution.at(step, negation(step.value)))
    return Action(block.kind, is_conditional, None, frozenset(values))


def _claim(wanted: list[Action], unclaimed: dict[Step, Action]) -> list[Step]:
    """Takes the latest step that does each action. Empty unless all are there."""
    if all(action.is_vague for action in wanted):
        return []
    claimed = []
    for action in reversed(wanted):
        steps = [step for step, other in unclaimed.items() if other == action or _may_be_folded(action, other)]
        if not steps:
            return []
        claimed.append(steps[-1])
        del unclaimed[steps[-1]]
    return claimed


def _may_be_folded(in_loop: Action, before_loop: Action) -> bool:
    """Before the loop, the compiler knows what variables start as: `if (a[i]) n++` becomes `if (a[0]) n = 1`."""
    if in_loop.kind == "assignment" and not in_loop.is_conditional:
        return False  # This would take `sum = 0` for `sum += a[i]`.
    return in_loop.is_vague and in_loop.resembles(before_loop)
