"""Reaching definitions, and webs: the groups of writes of a register that share a read.

if c goto 1 else 2              Both writes reach the first call, so they are one web and become one variable.
1: r0 = 1; goto 3               The last write is a web of its own.
2: r0 = 2
3: f(r0); r0 = 3; g(r0)
"""

from collections.abc import Callable, Iterator

from suiko.lift.ir.graph import predecessors
from suiko.machine.lowering.operations import NOTHING, ON_ENTRY, Block, Call, Step, Var, substitute

# Stands among the writes that reach a read when some path has none.
UNSET = Step(None, NOTHING, ON_ENTRY)
NEVER_SET = frozenset({UNSET})
# For each variable, the writes that may have been its last. One that is missing is never set.
Reaching = dict[Var, frozenset[Step]]


def reaching_writes(
    blocks: list[Block], clobbered: frozenset[str], is_followed: Callable[[Var], bool] = lambda _: True
) -> Iterator[tuple[Step, Reaching]]:
    """Each step, with the writes that reach it. The mapping is only valid until the next is asked for.

    A call unsets the clobbered registers. The fewer variables are followed, the faster this is.
    """
    analysis = _ReachingWrites(blocks, clobbered, is_followed)
    for block in blocks:
        reaching = analysis.entering(block)
        for step in block.steps:
            yield step, reaching
            analysis.advance(reaching, step)


class _ReachingWrites:
    def __init__(self, blocks: list[Block], clobbered: frozenset[str], is_followed: Callable[[Var], bool]) -> None:
        self._clobbered = clobbered
        self._is_followed = is_followed
        self._predecessors = predecessors(blocks)
        self._leaving: dict[Block, Reaching] = {}
        self._solve(blocks)

    def _solve(self, blocks: list[Block]) -> None:
        stale = {blocks[0]}
        while stale:
            for block in blocks:
                if block not in stale:
                    continue
                stale.remove(block)
                reaching = self.entering(block)
                for step in block.steps:
                    self.advance(reaching, step)
                if reaching != self._leaving.get(block):
                    self._leaving[block] = reaching
                    stale.update(block.successors)

    def entering(self, block: Block) -> Reaching:
        """The union of what leaves its predecessors, as far as that is known yet."""
        incoming = [self._leaving[other] for other in self._predecessors[block] if other in self._leaving]
        if not incoming:
            return {}
        reaching = dict(incoming[0])
        for other in incoming[1:]:
            for variable in reaching.keys() | other.keys():
                ours, theirs = reaching.get(variable, NEVER_SET), other.get(variable, NEVER_SET)
                if ours is not theirs:
                    reaching[variable] = ours | theirs
        return reaching

    def advance(self, reaching: Reaching, step: Step) -> None:
        """Changes what reaches a step into what leaves it."""
        if type(step.value) is Call and self._clobbered:
            for variable in list(reaching):
                if variable.register in self._clobbered:
                    del reaching[variable]
        if type(step.target) is Var and self._is_followed(step.target):
            reaching[step.target] = frozenset((step,))


def split_into_webs(blocks: list[Block], clobbered: frozenset[str], chosen: Callable[[Var], bool]) -> None:
    """Replaces each chosen variable by a new one for each of its webs."""
    webs = _Webs()
    reaching_by_step: dict[Step, Reaching] = {}
    for step, reaching in reaching_writes(blocks, clobbered, chosen):
        reaching_here = reaching_by_step[step] = {}
        for variable in step.reads:
            if chosen(variable):
                writes = reaching_here[variable] = reaching.get(variable, NEVER_SET)
                if len(writes) > 1:
                    webs.join(writes)

    for step, reaching_here in reaching_by_step.items():
        if reaching_here:
            substitute(step, {old: webs.variable_read(old, writes) for old, writes in reaching_here.items()})
        if type(step.target) is Var and chosen(step.target):
            step.target = webs.variable_written(step.target, step)


class _Webs:
    """A union-find over writes, and a variable for each of its sets."""

    def __init__(self) -> None:
        self._parents: dict[Step, Step] = {}
        self._variables: dict[Step, Var] = {}

    def join(self, writes: frozenset[Step]) -> None:
        root, *others = {self._root(write) for write in writes if write is not UNSET}
        for other in others:
            self._parents[other] = root

    def variable_written(self, old: Var, write: Step) -> Var:
        root = self._root(write)
        if root not in self._variables:
            self._variables[root] = Var(old.register, home=old.home)
        return self._variables[root]

    def variable_read(self, old: Var, writes: frozenset[Step]) -> Var:
        """The variable for a read that those writes reach. They have been joined, so any of them names the web."""
        for write in writes:
            if write is not UNSET:
                variable = self.variable_written(old, write)
                break
        else:
            variable = Var(old.register)
        if UNSET in writes:
            variable.partial = True
        return variable

    def _root(self, write: Step) -> Step:
        while write in self._parents:
            write = self._parents[write]
        return write
