"""IDO hands out its temporaries in turn, before it schedules. Their numbers so tell the source's order."""

from collections.abc import Sequence
from dataclasses import replace

from suiko.habits import IDO
from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import Rank, State
from suiko.machine.lowering.operations import Block, Frame, Load, Op, Step, Value, Var, parts, step_parts
from suiko.machine.lowering.operators import Operator

# How far the scheduler is taken to move an instruction back, as a share of one round of the registers.
_FURTHEST = 0.6
_MAX_RUN = 120
# The temporaries that the optimiser can take over for variables.
_SHARED_REGISTERS = (("t0", "t1", "t2", "t3", "t4", "t5"), ("f16", "f18"))
_MIRRORS = {
    Operator.FLT: Operator.FGT,
    Operator.FLE: Operator.FGE,
    Operator.LT: Operator.GT,
    Operator.LTU: Operator.GTU,
    Operator.EQ: Operator.EQ,
    Operator.NE: Operator.NE,
}


def rank_temporaries(state: State) -> None:
    """Finds which registers the optimiser took for variables, and the order in which the rest were handed out."""
    setting, traits = state.setting, state.setting.traits
    shared = () if traits.keeps_locals else _SHARED_REGISTERS
    taken = _taken_for_variables(state.blocks, setting.abi.clobbered, shared)
    state.setting = replace(setting, traits=replace(traits, variable_registers=traits.variable_registers | taken))
    state.ranks = _ranks(state.blocks, [[name for name in names if name not in taken] for names in IDO.temporaries])


def _taken_for_variables(
    blocks: list[Block], clobbered: frozenset[str], shared: Sequence[Sequence[str]]
) -> frozenset[str]:
    """The optimiser takes the `shared` registers in order, as it needs more, and the rest are left as temporaries."""
    blocks = graph.copied(blocks)
    split_into_webs(blocks, clobbered, lambda variable: any(variable.register in names for names in shared))
    flow = Dataflow(blocks)

    def is_variable(variable: Var) -> bool:
        reads = dict.fromkeys(flow.reads.get(variable, ()))
        stored = [read for read in reads if read.value is variable and type(read.target) is Load]
        # A pointer for copying a struct is used often, and a narrow sum twice.
        is_far = any(flow.place[read][0] is not flow.place[flow.writes[variable][0]][0] for read in reads)
        is_copier = type(flow.writes[variable][0].value) is Frame
        return len(flow.writes[variable]) > 1 or len(stored) > 1 or (is_far and len(reads) > 1 and not is_copier)

    seen = {v.register for v in flow.writes if any(v.register in names for names in shared) and is_variable(v)}
    return frozenset(name for names in shared for at, name in enumerate(names) if not seen.isdisjoint(names[at:]))


def _ranks(blocks: list[Block], rounds: list[list[str]]) -> dict[int, Rank]:
    """By the offset of each instruction that writes a temporary."""
    found: dict[int, Rank] = {}
    for kind, names in enumerate(rounds):
        last, furthest, size = dict[str, int](), 0, len(names)
        for step in graph.all_steps(blocks):
            if type(step.target) is Var and (name := step.target.register) in names and step.at not in found:
                if step.target not in parts(step.value) or name not in last:
                    earliest = max(last.get(name, -1) + 1, furthest - int(_FURTHEST * size))
                    last[name] = earliest + (names.index(name) - earliest) % size
                furthest = max(furthest, last[name])
                found[step.at] = Rank(kind, last[name])
    return found


def order_comparisons(state: State) -> None:
    """The machine has only `<`: of two temporaries, the earlier was on the left. The optimiser turns `==` round."""
    blocks = state.blocks
    known, is_optimised = state.ranks, not state.setting.traits.keeps_locals
    latest: dict[Value, Rank | None] = {}
    for step in graph.all_steps(blocks):
        if type(test := step.value) is Op and test.operator in _MIRRORS:
            left, right = map(latest.get, test.args)
            if left and right and (is_optimised if test.operator in (Operator.EQ, Operator.NE) else left > right):
                step.value = Op(_MIRRORS[test.operator], test.args[::-1], test.size)
        if type(step.target) is Var:
            # Locals keep their order.
            is_local = is_optimised and type(step.value) is Load and type(step.value.address) is Frame
            latest[step.target] = None if is_local else known.get(step.at)


def unschedule(state: State) -> None:
    """Puts statements back in the order of their temporaries."""
    blocks, picks, known = state.blocks, state.picks, state.ranks
    if not known:
        return
    flow = Dataflow(blocks)
    for block in blocks:
        body, start = block.body, 0
        for end in [*(index for index, step in enumerate(body) if step.value.has_effect), len(body)]:
            run = body[start:end]
            wanted = _in_turn(run, known, flow) if 2 <= len(run) <= _MAX_RUN else run
            if _statements(wanted) != _statements(run) and picks.whether("source order", run[0].at, True):
                block.steps[start:end] = wanted
            start = end + 1


def separate_lives(state: State) -> None:
    """A variable's next value is loaded early. In the source, it came after the last use of the one before."""
    blocks, picks = state.blocks, state.picks
    if not state.ranks:
        return
    flow = Dataflow(blocks)
    for block in blocks:
        latest: dict[str, Var] = {}
        for step in list(block.body):
            if type(variable := step.target) is not Var or not flow.definition(variable):
                continue
            old, latest[variable.register] = latest.get(variable.register), variable
            later = block.body[block.steps.index(step) + 1 :]
            uses = [at for at, other in enumerate(later) if old and other in flow.reads.get(old, ())]
            passed = later[: uses[-1] + 1] if uses and not (variable.is_call_result or variable.is_stack_slot) else []
            is_pure = passed and not step.value.has_effect and set(passed).isdisjoint(flow.reads.get(variable, ()))
            if (
                is_pure
                and flow.outlasts(step.value, variable, passed.copy)
                and picks.whether("late load", step.at, True)
            ):
                block.steps.remove(step)
                block.steps.insert(block.steps.index(passed[-1]) + 1, step)


def _statements(steps: list[Step]) -> list[Step]:
    return [step for step in steps if type(step.target) is Load or type(step.value) is Load]


def _turn_of(step: Step, known: dict[int, Rank], flow: Dataflow) -> Rank | None:
    """Its own, or else the latest of its operands'."""
    definitions = (flow.definition(part) for part in step_parts(step))
    offsets = [*step.origin, *(found.at for found in definitions if found)]
    return known.get(step.at) or max((known[at] for at in offsets if at in known), default=None)


def _in_turn(run: list[Step], known: dict[int, Rank], flow: Dataflow) -> list[Step]:
    """Steps with a turn trade places among themselves, and each brings along what it must follow."""
    keyed = {step: turn for step in run if (turn := _turn_of(step, known, flow))}
    order = list(run)
    for kind in {turn.cycle for turn in keyed.values()}:
        places = [index for index, step in enumerate(run) if step in keyed and keyed[step].cycle == kind]
        for index, step in zip(places, sorted((run[index] for index in places), key=keyed.__getitem__), strict=True):
            order[index] = step
    if order == run:
        return run
    reads = {step: step_parts(step) for step in run}
    placed: dict[Step, None] = {}

    def place(step: Step) -> None:
        for earlier in run[: run.index(step)]:
            if earlier not in placed and (
                _affects(earlier, step, reads[step], flow) or _affects(step, earlier, reads[earlier], flow)
            ):
                place(earlier)
        placed[step] = None

    for step in order:
        if step not in placed:
            place(step)
    return list(placed)


def _affects(writer: Step, other: Step, reads: list[Value], flow: Dataflow) -> bool:
    target = writer.target
    if type(target) is not Load:
        return target is not None and (target is other.target or any(part is target for part in reads))
    places = (part for part in (other.target, *reads) if type(part) is Load)
    return any(target.volatile or flow.may_overlap(target, place) for place in places)
