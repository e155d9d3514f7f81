"""Gives each branch its own copy of an ending that the compiler merged. Runs while variables are registers."""

from itertools import pairwise

from suiko.lift.ir import graph
from suiko.lift.picks import Picks
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.machine.lowering.operations import NOTHING, Block, Call, Frame, Load, Var, parts, step_parts

_MAX_EFFECTS = 8


def split_returns(state: State) -> None:
    """Gives each branch a `return` of its own."""
    _unmerge(state, copies_tails=False)


def unmerge_tails(state: State) -> None:
    """Gives each branch a `return` of its own, and its own copy of an ending that the compiler merged."""
    _unmerge(state, copies_tails=True)


def _unmerge(state: State, copies_tails: bool) -> None:
    blocks, setting, picks = state.blocks, state.setting, state.picks
    live = graph.live_in(blocks)
    for join in blocks[::-1]:
        sources = graph.predecessors(blocks)[join]
        direct = [source for source in sources if source.kind == "goto" and source.at < join.at]
        if len(sources) < 2 or not direct or any(source.at >= join.at for source in sources):
            continue
        ends = [index + 1 for index, step in enumerate(join.body) if step.has_effect]
        if join.kind == "return" and not ends:
            _split_return(blocks, join, direct, picks)
        elif copies_tails and len(direct) > 1:
            ends = ends[:_MAX_EFFECTS] + [len(join.body)] * (join.kind == "goto" and len(ends) < _MAX_EFFECTS)
            ends = list(dict.fromkeys([0, *ends]))
            last = _last_merged_use(join, direct, live[join], setting) if len(direct) == len(sources) else -1
            default = next((index for index, end in enumerate(ends) if end > last), 0)
            if _is_skipped(join, direct, blocks):
                default = len(ends) - 1
            # What the branches share may also end in a variable, short of any effect.
            ends += [last + 1] * (last + 1 not in ends)
            if end := ends[picks.choose("tail", join.at, len(ends), default)]:
                _copy_head(blocks, join, end, direct)
    graph.tidy(blocks)


def _is_skipped(join: Block, sources: list[Block], blocks: list[Block]) -> bool:
    """Whether a test between the branches goes past their short ending, which would then take a `goto`."""
    between = blocks[blocks.index(sources[0]) + 1 : blocks.index(join)]
    is_short = join.kind == "goto" and len(join.steps) <= _MAX_EFFECTS and join.successors[0].kind != "return"
    return is_short and any(block.kind == "branch" and join.successors[0] in block.successors for block in between)


def restore_else_arms(state: State) -> None:
    """`if (a) { store; if (b) { tail } } else { tail }` keeps one tail, and the store rules out `!a || b`."""
    blocks, picks = state.blocks, state.picks
    sources = graph.predecessors(blocks)
    order = list(blocks)
    for index, (inner, tail) in enumerate(pairwise(order), 1):
        outer = sources[tail][0]
        if sources[tail][1:] != [inner] or not outer.kind == inner.kind == "branch":
            continue
        arm = order[order.index(outer) + 1 : index]
        if (
            {source for block in arm for source in sources[block]} <= {outer, *arm}
            and tail.kind in ("goto", "return")
            and all(successor.at >= tail.at for successor in inner.successors)
            and any(type(s.target) is Load and type(s.target.address) is not Frame for s in graph.all_steps(arm))
            and picks.whether("else arm", tail.at, True)
        ):
            blocks.insert(blocks.index(tail), copy := graph.duplicate(tail))
            graph.redirect(inner, tail, copy)


def _split_return(blocks: list[Block], join: Block, direct: list[Block], picks: Picks) -> None:
    """One `return` for each value, unless the result is copied from a variable at the end."""
    result = join.steps[-1].value
    if result != NOTHING and picks.whether("returns", join.at, not any(step.target == result for step in join.body)):
        for source in direct:
            blocks.insert(blocks.index(source) + 1, copy := graph.duplicate(join))
            source.successors = [copy]


def _last_merged_use(join: Block, sources: list[Block], live: set[Var], setting: Setting) -> int:
    """The last step to depend on scratch registers that each branch sets, if they look like no variable's."""
    written = [{step.target for step in source.steps if type(step.target) is Var} for source in sources]
    tainted = {register for register in live.intersection(*written) if register.register in setting.abi.clobbered}
    telling, last = len(tainted) > 1, -1
    for index, step in enumerate(join.steps):
        reads = any(type(part) is Var and part in tainted for part in step_parts(step))
        if reads:
            last = index
            addresses = [part.address for part in (step.target, step.value) if type(part) is Load]
            telling |= step.has_effect or any(type(p) is Var and p in tainted for a in addresses for p in parts(a))
        if type(step.value) is Call:
            tainted.clear()
        elif type(step.target) is Var:
            (tainted.add if reads else tainted.discard)(step.target)
    return last if telling and last < len(join.body) else -1


def _copy_head(blocks: list[Block], join: Block, end: int, sources: list[Block]) -> None:
    while end < len(join.body) and join.steps[end].implicit:
        end += 1
    rest = Block(join.at, join.steps[end:], join.kind, join.successors, join.cases)
    join.steps, join.kind, join.successors = join.steps[:end], "goto", [rest]
    blocks.insert(blocks.index(join) + 1, rest)
    after = rest if rest.steps else rest.successors[0]
    for source in sources:
        source.steps += [step.copy() for step in join.steps]
        source.successors = [after]
    if not any(join in block.successors for block in blocks):
        blocks.remove(join)
        if after is not rest:
            blocks.remove(rest)
