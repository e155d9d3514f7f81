"""What must hold of the IR between any two passes. Tests run it after each; a real lift does not pay for it."""

from collections.abc import Iterator

from suiko.lift.ir import graph
from suiko.lift.state import State
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.operations import Block, Call, Const, Entry, Op, Step, Var, step_parts
from suiko.machine.lowering.operators import Operator

_UNARY = frozenset({
    Operator.NEG, Operator.NOT, Operator.LNOT, Operator.SEXT8, Operator.SEXT16, Operator.ZEXT8, Operator.ZEXT16,
    Operator.FNEG, Operator.FABS, Operator.FSQRT, Operator.ITOF, Operator.UTOF, Operator.FTOI, Operator.FTOU,
    Operator.FCONVERT, Operator.FIRST_WORD, Operator.SECOND_WORD, Operator.FLOAT, Operator.FLOAT_WORD,
    Operator.FLOAT_RESULT, Operator.SECOND_RESULT, Operator.UNALIGNED, Operator.BLOCK,
})  # fmt: skip
_TERNARY = frozenset({Operator.BITS, Operator.SBITS, Operator.CHOOSE, Operator.AFTER, Operator.SELECT})
_LOWEST, _HIGHEST = -(1 << 31), (1 << 31) - 1


def verify(name: str, seen: State | Writing) -> None:
    """A watcher, which fails at the first pass that breaks a rule."""
    found = list(problems(seen if isinstance(seen, State) else seen.state))
    assert not found, f"After {name}: {'; '.join(found)}."


def problems(state: State) -> Iterator[str]:
    blocks, steps = state.blocks, graph.all_steps(state.blocks)
    listed = set(blocks)
    if len(listed) < len(blocks) or len(set(steps)) < len(steps):
        yield "a block or a step is there twice"
    for block in blocks:
        if not listed.issuperset(block.successors):
            yield f"the block at {block.at:#x} leads to one that is gone"
        if blocks[0] in block.successors:
            yield f"the block at {block.at:#x} leads to the first"
        if not _ends_rightly(block):
            yield f"the block at {block.at:#x} does not end as a {block.kind} does"
    stack_pointer = state.registers[state.setting.abi.stack_pointer]
    for step in steps:
        if stack_pointer is step.target or stack_pointer in step.reads:
            yield f"the step at {step.at:#x} still has the stack pointer"
        yield from _step_problems(step)


def _ends_rightly(block: Block) -> bool:
    wanted = {"goto": 1, "branch": 2, "return": 0, "switch": len(block.cases) + 1}[block.kind]
    has_last_step = block.kind == "goto" or (bool(block.steps) and block.steps[-1].target is None)
    return len(block.successors) == wanted and has_last_step


def _step_problems(step: Step) -> Iterator[str]:
    evaluated = step_parts(step)
    calls = [part.at for part in evaluated if type(part) is Call]
    if len(set(calls)) < len(calls):
        yield f"the step at {step.at:#x} makes one call twice"
    for part in evaluated:
        if type(part) is Op and not _has_its_operands(part):
            yield f"`{part.operator}` at {step.at:#x} has {len(part.args)} operands"
        if type(part) is Const and not _LOWEST <= part.value <= _HIGHEST:
            yield f"the constant at {step.at:#x} is no signed word"
        if type(part) is Entry and (part is not step.value or type(step.target) is not Var):
            yield f"the step at {step.at:#x} uses an argument that no variable has received"


def _has_its_operands(operation: Op) -> bool:
    if operation.operator in (Operator.WORDS, Operator.NOTHING):
        return bool(operation.args) == (operation.operator is Operator.WORDS)
    wanted = 1 if operation.operator in _UNARY else 3 if operation.operator in _TERNARY else 2
    return len(operation.args) == wanted
