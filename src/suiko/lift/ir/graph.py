"""The control-flow graph. The order of its blocks is the machine code's, which is mostly the source's."""

from suiko.machine.lowering.operations import ZERO, Block, Const, Step, Var


def all_steps(blocks: list[Block]) -> list[Step]:
    steps: list[Step] = []
    for block in blocks:
        steps += block.steps
    return steps


def variables(blocks: list[Block]) -> set[Var]:
    """All that are read or written."""
    found: set[Var] = set()
    for step in all_steps(blocks):
        found.update(step.reads)
        if type(step.target) is Var:
            found.add(step.target)
    return found


def writes(blocks: list[Block]) -> dict[Var, list[Step]]:
    """The steps that set each variable, in the order of the code."""
    found: dict[Var, list[Step]] = {}
    for step in all_steps(blocks):
        if type(step.target) is Var:
            found.setdefault(step.target, []).append(step)
    return found


# Copying and changing


def duplicate(block: Block) -> Block:
    """A block with steps of its own, and the same successors."""
    return Block(block.at, [step.copy() for step in block.steps], block.kind, list(block.successors), block.cases)


def copied(blocks: list[Block]) -> list[Block]:
    """A whole graph that shares only values with this one."""
    copies = {block: duplicate(block) for block in blocks}
    for copy in copies.values():
        copy.successors = [copies[successor] for successor in copy.successors]
    return list(copies.values())


def redirect(block: Block, old: Block, new: Block) -> None:
    block.successors = [new if successor is old else successor for successor in block.successors]


# Analyses


def predecessors(blocks: list[Block]) -> dict[Block, list[Block]]:
    """Each is listed once, however many edges come from it."""
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in block.successors:
            listed = found[successor]
            if not listed or listed[-1] is not block:
                listed.append(block)
    return found


def reachable(start: Block) -> set[Block]:
    reached, pending = {start}, [start]
    while pending:
        for successor in pending.pop().successors:
            if successor not in reached:
                reached.add(successor)
                pending.append(successor)
    return reached


def dominators(blocks: list[Block]) -> dict[Block, set[Block]]:
    """For each reachable block, those that every path to it runs through, itself among them."""
    predecessors_of = predecessors(blocks)
    entry = blocks[0]
    found = {entry: {entry}}
    stale = set(entry.successors) - {entry}
    while stale:
        for block in blocks:
            if block not in stale:
                continue
            stale.remove(block)
            incoming = [found[predecessor] for predecessor in predecessors_of[block] if predecessor in found]
            common = set.intersection(*incoming)
            common.add(block)
            if common != found.get(block):
                found[block] = common
                stale.update(block.successors)
                stale.discard(entry)
    return found


def live_in(blocks: list[Block]) -> dict[Block, set[Var]]:
    """For each block, the variables that some path from its start reads before writing them."""
    live: dict[Block, set[Var]] = {}
    written: dict[Block, set[Var]] = {}
    for block in blocks:
        live[block], written[block] = _read_first_and_written(block)
    is_growing = True
    while is_growing:
        is_growing = False
        for block in reversed(blocks):
            alive = live[block]
            count = len(alive)
            for successor in block.successors:
                alive |= live[successor] - written[block]
            is_growing = is_growing or len(alive) > count
    return live


def _read_first_and_written(block: Block) -> tuple[set[Var], set[Var]]:
    read_first: set[Var] = set()
    written: set[Var] = set()
    for step in reversed(block.steps):
        if type(step.target) is Var:
            written.add(step.target)
            read_first.discard(step.target)
        read_first.update(step.reads)
    return read_first, written


# Tidying


def tidy(blocks: list[Block]) -> bool:
    """Drops decided branches and empty or unreachable blocks, and joins straight runs. True if a branch went."""
    has_lost_branch = False
    _bypass_empty_blocks(blocks)
    while _drop_decided_branches(blocks):
        has_lost_branch = True
        _bypass_empty_blocks(blocks)
    reached = reachable(blocks[0])
    blocks[:] = [block for block in blocks if block in reached]
    _join_straight_runs(blocks)
    return has_lost_branch


def _bypass_empty_blocks(blocks: list[Block]) -> None:
    for block in blocks:
        for successor in block.successors:
            if not successor.steps:
                block.successors = list(map(_past_empty, block.successors))
                break


def _past_empty(block: Block) -> Block:
    seen = set()  # An empty loop leads nowhere else.
    while not block.steps and block not in seen:
        seen.add(block)
        block = block.successors[0]
    return block


def _drop_decided_branches(blocks: list[Block]) -> bool:
    """A branch is decided if its condition is a constant, or if both ways lead to one block."""
    has_dropped = False
    for block in blocks:
        if block.kind != "branch":
            continue
        taken, not_taken = block.successors
        condition = block.steps[-1].value
        if taken is not not_taken and type(condition) is not Const:
            continue
        block.kind = "goto"
        block.successors = [not_taken if condition == ZERO else taken]
        if not condition.has_effect:
            block.steps.pop()
        has_dropped = True
    return has_dropped


def _join_straight_runs(blocks: list[Block]) -> None:
    """A block that is only entered by falling through from the one before becomes part of that."""
    predecessors_of = predecessors(blocks)
    kept = blocks[:1]
    for block in blocks[1:]:
        previous = kept[-1]
        if previous.kind == "goto" and previous.successors[0] is block and len(predecessors_of[block]) == 1:
            previous.steps += block.steps
            previous.kind, previous.successors, previous.cases = block.kind, block.successors, block.cases
        else:
            kept.append(block)
    blocks[:] = kept
