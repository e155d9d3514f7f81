"""Restores the `else` of an `if` that only chooses a value.

    if (p->kind == 3) { id = 7; } else { id = 5; }

GCC saves a jump by setting the second value first, at the last moment before the branch. Had the source set it before
the `if`, it would come before the test's own steps too.

    block 0:  r0 = u8[p + 8]; r1 = 5; if r0 != 3 goto 2 else 1      block 0:  r0 = u8[p + 8]; if r0 != 3 goto 3 else 1
    block 1:  r1 = 7                                            =>  block 1:  r1 = 7; goto 2
                                                                    block 3:  r1 = 5
"""

from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import Address, Block, Const, Step, Var


def restore_else_values(state: State) -> None:
    blocks = state.blocks
    flow = Dataflow(blocks)
    for block in list(blocks):
        arm = _overriding_arm(block, flow)
        if arm is None:
            continue
        default = block.steps[-2]
        if state.picks.whether(
            "else value", default.at, _interrupts_the_test(block, flow) or _is_only_stored(default, flow)
        ):
            block.steps.remove(default)
            otherwise = Block(arm.at, [default], successors=list(arm.successors))
            block.successors = [successor if successor is arm else otherwise for successor in block.successors]
            blocks.insert(blocks.index(arm) + 1, otherwise)


def _overriding_arm(block: Block, flow: Dataflow) -> Block | None:
    """The arm that does nothing but give another plain value to the variable that was set just before the branch."""
    if block.kind != "branch" or len(block.steps) < 2:
        return None
    default, test = block.steps[-2:]
    past, arm = block.successors
    if arm.kind != "goto" or arm.successors != [past] or len(arm.steps) != 1 or flow.sources[arm] != [block]:
        return None
    (override,) = arm.steps
    if not _sets_plainly(default) or not _sets_plainly(override) or override.target is not default.target:
        return None
    return None if default.target in test.reads + override.reads else arm


def _sets_plainly(step: Step) -> bool:
    return type(step.target) is Var and type(step.value) in (Const, Address, Var)


def _is_only_stored(default: Step, flow: Dataflow) -> bool:
    """As by `p->id = a ? 7 : 5`."""
    return len(flow.reads_of(default.target)) == len(flow.stores_of(default.target)) == 1


def _interrupts_the_test(block: Block, flow: Dataflow) -> bool:
    """Whether the step before the default computes something for the test alone."""
    *earlier, _default, test = block.steps
    return bool(earlier) and list(flow.reads_of(earlier[-1].target)) == [test]
