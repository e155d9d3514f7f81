"""Two passes that undo what IDO's scheduler does to the order of statements.

IDO hands out t6, t7, t8... in rotation, in the order of the source, before it schedules. A step's *rank* is its
register's position in that sequence; integers and floats have a pool of registers each. `temporaries.py` has put the
ranks in `state.ranks`.
"""

from suiko.lift.ir.accesses import places_of
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.picks import Picks
from suiko.lift.state import Rank, State
from suiko.machine.lowering.operations import Block, Load, Step, Var

# Sorting a run takes time in the square of its length.
_MAX_RUN = 120


def unschedule(state: State) -> None:
    """Puts statements back in the order of their ranks.

    source                    compiled                              restored
    thing->timer = 5;         t7 = arg1 + 1                         u16[arg0 + 10] = 5
    thing->id = a + 1;        u8[arg0 + 8] = 7       (in t8)        t7 = arg1 + 1
    thing->kind = 7;          u32[arg0] = t7                        u32[arg0] = t7
                              u16[arg0 + 10] = 5     (in t6)        u8[arg0 + 8] = 7
    """
    if not state.ranks:
        return
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        for span in _runs_between_calls(block):
            run = block.steps[span]
            accesses = _memory_accesses(run)
            if len(accesses) < 2 or len(run) > _MAX_RUN:
                continue
            ranked = _by_rank(run, state.ranks, flow)
            if ranked == run:
                continue
            wanted = _Dependencies(run, flow).nearest_legal_order(ranked)
            if _memory_accesses(wanted) != accesses and state.picks.whether("source order", run[0].at, default=True):
                block.steps[span] = wanted


def _runs_between_calls(block: Block) -> list[slice]:
    """The scheduler moves nothing past a call or a volatile read."""
    runs, start, body = [], 0, block.body
    for index, step in enumerate(body):
        if step.value.has_effect:
            runs.append(slice(start, index))
            start = index + 1
    runs.append(slice(start, len(body)))
    return runs


def _memory_accesses(steps: list[Step]) -> list[Step]:
    """Only their order shows in the C. The other steps become parts of expressions."""
    return [step for step in steps if type(step.target) is Load or type(step.value) is Load]


def _by_rank(run: list[Step], ranks: dict[int, Rank], flow: Dataflow) -> list[Step]:
    """The steps of each pool trade places among themselves. A step with no rank stays where it is."""
    rank_at: dict[int, Rank] = {}
    positions_by_pool: dict[int, list[int]] = {}
    for position, step in enumerate(run):
        if rank := _rank_of(step, ranks, flow):
            rank_at[position] = rank
            positions_by_pool.setdefault(rank.pool, []).append(position)
    order = list(run)
    for positions in positions_by_pool.values():
        for new, old in zip(positions, sorted(positions, key=rank_at.__getitem__), strict=True):
            order[new] = run[old]
    return order


def _rank_of(step: Step, ranks: dict[int, Rank], flow: Dataflow) -> Rank | None:
    """Its own; or else, as for a store, the highest among the instructions that made its operands."""
    if step.at in ranks:
        return ranks[step.at]
    offsets = list(step.origin)
    for variable in step.reads:
        if definition := flow.definition(variable):
            offsets.append(definition.at)
    return max((ranks[at] for at in offsets if at in ranks), default=None)


class _Dependencies:
    """Which steps of a run have to stay in their order."""

    def __init__(self, run: list[Step], flow: Dataflow) -> None:
        self._run, self._flow = run, flow
        self._places = {step: places_of(step) for step in run}
        # Used as a set that keeps its order.
        self._placed: dict[Step, None] = {}

    def nearest_legal_order(self, wanted: list[Step]) -> list[Step]:
        """The wanted order, except that each step brings forward the steps that it has to follow."""
        for step in wanted:
            if step not in self._placed:
                self._place(step)
        return list(self._placed)

    def _place(self, step: Step) -> None:
        for earlier in self._run[: self._run.index(step)]:
            if earlier not in self._placed and (self._affects(earlier, step) or self._affects(step, earlier)):
                self._place(earlier)
        self._placed[step] = None

    def _affects(self, writer: Step, other: Step) -> bool:
        """Whether one step writes something that the other reads or writes."""
        target = writer.target
        if type(target) is Var:
            return target is other.target or target in other.reads
        if type(target) is Load:
            return any(target.volatile or self._flow.may_overlap(target, place) for place in self._places[other])
        return False


def separate_lives(state: State) -> None:
    """A variable's next value is computed early. In the source, that came after the last use of the one before.

        source                    compiled                            restored
        x = m[0];                 f2.1 = f32[m]                       f2.1 = f32[m]
        m[0] = x * c - ...;       f2.2 = f32[m + 4]                   f32[m] = ... f2.1 ...
        m[8] = x * s + ...;       f32[m] = ... f2.1 ...               f32[m + 32] = ... f2.1 ...
        x = m[1];                 f32[m + 32] = ... f2.1 ...          f2.2 = f32[m + 4]

    The live ranges overlap because inlining has moved the uses down to their stores. Apart, they can be one variable.
    """
    if not state.ranks:
        return
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        in_register: dict[str, Var] = {}
        for step in list(block.body):
            variable = step.target
            if type(variable) is not Var or not flow.definition(variable):
                continue
            previous = in_register.get(variable.register)
            in_register[variable.register] = variable
            if previous and not (variable.is_call_result or variable.is_stack_slot or step.value.has_effect):
                _move_past_uses(step, variable, previous, flow, state.picks)


def _move_past_uses(step: Step, variable: Var, previous: Var, flow: Dataflow, picks: Picks) -> None:
    block = flow.block_of(step)
    uses = set(flow.reads_of(previous))
    crossed = block.body[block.steps.index(step) + 1 :]
    while crossed and crossed[-1] not in uses:
        crossed.pop()
    if not crossed or any(variable in other.reads for other in crossed):
        return
    if flow.outlasts(step.value, variable, lambda: crossed) and picks.whether("late load", step.at, default=True):
        block.steps.remove(step)
        block.steps.insert(block.steps.index(crossed[-1]) + 1, step)
