"""Which writes reach which reads, and the separate variables that this shows in one register."""

from collections.abc import Callable, Iterator

from suiko.lift.ir.graph import predecessors
from suiko.machine.lowering.operations import NOTHING, Block, Call, Step, Value, Var, substitute

# Stands among the writes that reach a read when some path has none.
UNSET = Step(None, NOTHING, -1)
NEVER_SET = frozenset({UNSET})
Reaching = dict[Var, frozenset[Step]]


def reaching_writes(blocks: list[Block], clobbered: frozenset[str]) -> Iterator[tuple[Step, Reaching]]:
    """Each step, with the writes that reach it. The mapping is only valid until the next is asked for."""

    def advance(state: Reaching, step: Step) -> None:
        if clobbered and type(step.value) is Call:
            for register in [register for register in state if register.register in clobbered]:
                del state[register]
        if type(step.target) is Var:
            state[step.target] = frozenset((step,))

    def entering(block: Block) -> Reaching:
        known = [leaving[source] for source in sources[block] if source in leaving]
        state = dict(known[0]) if known else {}
        for other in known[1:]:
            for register in state.keys() | other.keys():
                ours, theirs = state.get(register, NEVER_SET), other.get(register, NEVER_SET)
                if ours is not theirs:
                    state[register] = ours | theirs
        return state

    sources = predecessors(blocks)
    leaving: dict[Block, Reaching] = {}
    stale = {blocks[0]}
    while stale:
        for block in blocks:
            if block in stale:
                stale.remove(block)
                state = entering(block)
                for step in block.steps:
                    advance(state, step)
                if state != leaving.get(block):
                    leaving[block] = state
                    stale.update(block.successors)
    for block in blocks:
        state = entering(block)
        for step in block.steps:
            yield step, state
            advance(state, step)


def split_into_webs(blocks: list[Block], clobbered: frozenset[str], chosen: Callable[[Var], bool]) -> None:
    """Give a variable of its own to each group of writes that share a read."""
    leader: dict[Step, Step] = {}
    variables: dict[Step, Var] = {}
    reads: list[tuple[Step, dict[Var, frozenset[Step]]]] = []

    def find(write: Step) -> Step:
        while write in leader:
            write = leader[write]
        return write

    def variable(write: Step, register: Var) -> Var:
        write = find(write)
        if write not in variables:
            variables[write] = Var(register.register, home=register.home)
        return variables[write]

    for step, state in reaching_writes(blocks, clobbered):
        seen = {part: state.get(part, NEVER_SET) for part in step.reads if chosen(part)}
        reads.append((step, seen))
        for writes in seen.values():
            if len(writes) > 1:
                first, *others = {find(write) for write in writes if write is not UNSET}
                leader.update(dict.fromkeys(others, first))
    for step, seen in reads:
        renamed: dict[Var, Value] = {}
        for register, writes in seen.items():
            write = next((write for write in writes if write is not UNSET), None)
            found = renamed[register] = variable(write, register) if write else Var(register.register)
            found.partial |= UNSET in writes
        substitute(step, renamed)
        if type(step.target) is Var and chosen(step.target):
            step.target = variable(step, step.target)
