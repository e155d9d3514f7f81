"""IDO hands out its temporary registers in rotation, before it schedules. So their numbers tell the source's order.

    thing->timer = 5;         addiu $t6, $zero, 5         rank 0
    thing->id = a + 1;        addiu $t7, $a1, 1           rank 1
    thing->kind = 7;          addiu $t8, $zero, 7         rank 2
                              sb    $t8, 0x8($a0)
                              sw    $t7, 0x0($a0)
                              sh    $t6, 0xA($a0)

The pool for integers is t6 to t9, then t0 to t5. A rank counts on from one lap of it to the next.
"""

from dataclasses import replace

from suiko.habits import IDO
from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import Rank, State
from suiko.machine.lowering.operations import Block, Frame, Load, Op, Step, Value, Var
from suiko.machine.lowering.operators import Operator

# The optimiser takes these out of the pools, from the first on, when it needs more registers for variables.
_SHARED_SERIES = (("t0", "t1", "t2", "t3", "t4", "t5"), ("f16", "f18"))
_SHARED = frozenset(name for series in _SHARED_SERIES for name in series)
# How far the scheduler is taken to move an instruction back, as a share of one lap of the pool.
_FURTHEST_MOVE = 0.6
# By how many registers more it may move a load.
_LEAD_OF_LOADS = 2
# The comparisons that the machine has, each with the one that takes its operands the other way round.
_MIRRORED = {
    Operator.FLT: Operator.FGT,
    Operator.FLE: Operator.FGE,
    Operator.LT: Operator.GT,
    Operator.LTU: Operator.GTU,
    Operator.EQ: Operator.EQ,
    Operator.NE: Operator.NE,
}


def rank_temporaries(state: State) -> None:
    """Finds which registers the optimiser took for variables, and the order in which the rest were handed out."""
    traits = state.setting.traits
    taken = set() if traits.keeps_locals else _taken_for_variables(state.blocks, state.setting.abi.clobbered)
    traits = replace(traits, variable_registers=traits.variable_registers | taken)
    state.setting = replace(state.setting, traits=traits)

    steps = graph.all_steps(state.blocks)
    state.ranks = {}
    for pool, registers in enumerate(IDO.temporaries):
        remaining = [name for name in registers if name not in taken]
        for at, number in _numbers_in_pool(steps, remaining).items():
            state.ranks.setdefault(at, Rank(pool, number))


def _taken_for_variables(blocks: list[Block], clobbered: frozenset[str]) -> set[str]:
    if not any(type(step.target) is Var and step.target.register in _SHARED for step in graph.all_steps(blocks)):
        return set()
    blocks = graph.copied(blocks)
    split_into_webs(blocks, clobbered, lambda variable: variable.register in _SHARED)
    flow = Dataflow(blocks)
    holding = {web.register for web in flow.writes if web.register in _SHARED and _is_variable(web, flow)}
    taken: set[str] = set()
    for series in _SHARED_SERIES:
        for position, name in enumerate(series):
            if name in holding:
                taken.update(series[: position + 1])
    return taken


def _is_variable(web: Var, flow: Dataflow) -> bool:
    """Whether it is used as no temporary is. Two reads are not enough: a narrow sum is read twice."""
    write, *other_writes = flow.writes[web]
    if other_writes:
        return True
    reads = set(flow.reads_of(web))
    stores = [read for read in reads if read.value is web and type(read.target) is Load]
    if len(stores) > 1:
        return True
    if type(write.value) is Frame:
        return False  # A temporary points at a struct that is being copied, and is read for each word.
    return len(reads) > 1 and not all(flow.in_one_block(write, read) for read in reads)


def _numbers_in_pool(steps: list[Step], pool: list[str]) -> dict[int, int]:
    """By the offset of each instruction that writes one of these registers: how many were handed out before it."""
    numbers: dict[int, int] = {}
    latest: dict[str, int] = {}
    highest = 0
    furthest_move = int(_FURTHEST_MOVE * len(pool))
    for step in steps:
        if type(step.target) is not Var or step.target.register not in pool or step.at in numbers:
            continue
        name = step.target.register
        # `lui $t6` and `addiu $t6, $t6` make one value between them.
        is_second_half = name in latest and step.target in step.value.variables
        if not is_second_half:
            earliest = max(latest.get(name, -1) + 1, highest - furthest_move)
            # The first number from there on that falls to this register.
            latest[name] = earliest + (pool.index(name) - earliest) % len(pool)
        numbers[step.at] = latest[name]
        lead = _LEAD_OF_LOADS if type(step.value) is Load else 0
        highest = max(highest, latest[name] - lead)
    return numbers


def order_comparisons(state: State) -> None:
    """The machine has no `>`. Of two temporaries that it compares, the earlier was on the left in the source.

        if (thing->mass > 3.0f)        f6 = 3.0f
                                       f4 = f32[a0 + 44]
                                       fcc = flt(f6, f4)        fcc = fgt(f4, f6)

    The optimiser always swaps the two sides of `==` and `!=`.
    """
    is_optimised = not state.setting.traits.keeps_locals
    ranks: dict[Value, Rank | None] = {}
    for step in graph.all_steps(state.blocks):
        test = step.value
        if type(test) is Op and test.operator in _MIRRORED and _was_swapped(test, ranks, is_optimised):
            left, right = test.args
            step.value = Op(_MIRRORED[test.operator], (right, left), test.size)
        if type(step.target) is Var:
            # A local that the optimiser left on the stack keeps its side, whichever temporary it is loaded into.
            is_local = is_optimised and type(step.value) is Load and type(step.value.address) is Frame
            ranks[step.target] = None if is_local else state.ranks.get(step.at)


def _was_swapped(test: Op, ranks: dict[Value, Rank | None], is_optimised: bool) -> bool:
    left, right = ranks.get(test.args[0]), ranks.get(test.args[1])
    if left is None or right is None:
        return False
    if test.operator in (Operator.EQ, Operator.NE):
        return is_optimised
    return left > right
