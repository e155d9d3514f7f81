"""Whether two variables can be one."""

from suiko.machine.lowering.operations import Block, Var, step_parts


def interfere(blocks: list[Block], live: dict[Block, set[Var]], one: Var, other: Var) -> bool:
    for block in blocks:
        alive = {v for successor in block.successors for v in live[successor] if v is one or v is other}
        for step in reversed(block.steps):
            if step.target is one or step.target is other:
                rival = other if step.target is one else one
                if rival in alive and step.value is not rival:
                    return True
                alive.discard(step.target)
            alive.update(part for part in step_parts(step) if part is one or part is other)
    return False
