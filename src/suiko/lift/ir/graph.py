"""The control-flow graph. The order of its blocks is the machine code's, which is mostly the source's."""

from suiko.machine.lowering.operations import Block, Const, Step, Var


def copied(blocks: list[Block]) -> list[Block]:
    copies = {block: duplicate(block) for block in blocks}
    for copy in copies.values():
        copy.successors = [copies[successor] for successor in copy.successors]
    return list(copies.values())


def duplicate(block: Block) -> Block:
    return Block(block.at, [step.copy() for step in block.steps], block.kind, list(block.successors), block.cases)


def predecessors(blocks: list[Block]) -> dict[Block, list[Block]]:
    sources: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in dict.fromkeys(block.successors):
            sources[successor].append(block)
    return sources


def redirect(block: Block, old: Block, new: Block) -> None:
    block.successors = [new if successor is old else successor for successor in block.successors]


def all_steps(blocks: list[Block]) -> list[Step]:
    return [step for block in blocks for step in block.steps]


def variables(blocks: list[Block]) -> set[Var]:
    found: set[Var] = set()
    for step in all_steps(blocks):
        found.update(step.reads)
        if type(step.target) is Var:
            found.add(step.target)
    return found


def reachable(start: Block) -> set[Block]:
    reached, pending = {start}, [start]
    while pending:
        found = [successor for successor in pending.pop().successors if successor not in reached]
        reached.update(found)
        pending += found
    return reached


def tidy(blocks: list[Block]) -> bool:
    """Drop decided branches and empty or unreachable blocks, and join straight runs. True if a branch went."""
    decided = False
    while True:
        for block in blocks:
            block.successors = [_past_empty(successor) for successor in block.successors]
        idle = [block for block in blocks if block.kind == "branch" and _is_decided(block)]
        for block in idle:
            condition = block.steps[-1].value
            block.successors = [block.successors[condition == Const(0)]]
            block.kind = "goto"
            if not condition.has_effect:
                block.steps.pop()
        decided |= bool(idle)
        if not idle:
            break
    reached = reachable(blocks[0])
    blocks[:] = [block for block in blocks if block in reached]
    sources, kept = predecessors(blocks), blocks[:1]
    for block in blocks[1:]:
        last = kept[-1]
        if last.kind == "goto" and last.successors[0] is block and len(sources[block]) == 1:
            last.steps += block.steps
            last.kind, last.successors, last.cases = block.kind, block.successors, block.cases
        else:
            kept.append(block)
    blocks[:] = kept
    return decided


def _is_decided(block: Block) -> bool:
    return block.successors[0] is block.successors[1] or type(block.steps[-1].value) is Const


def _past_empty(block: Block) -> Block:
    seen = set()
    while not block.steps and block not in seen:
        seen.add(block)
        block = block.successors[0]
    return block


def dominators(blocks: list[Block]) -> dict[Block, set[Block]]:
    sources = predecessors(blocks)
    found = {blocks[0]: {blocks[0]}}
    changed = True
    while changed:
        changed = False
        for block in blocks[1:]:
            known = [found[source] for source in sources[block] if source in found]
            if known and (new := set.intersection(*known) | {block}) != found.get(block):
                found[block], changed = new, True
    return found


def live_in(blocks: list[Block]) -> dict[Block, set[Var]]:
    read: dict[Block, set[Var]] = {}
    written: dict[Block, set[Var]] = {}
    for block in blocks:
        read[block], written[block] = set(), set()
        for step in block.steps:
            read[block].update(variable for variable in step.reads if variable not in written[block])
            if type(step.target) is Var:
                written[block].add(step.target)
    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            for successor in block.successors:
                if added := read[successor] - written[block] - read[block]:
                    read[block] |= added
                    changed = True
    return read
