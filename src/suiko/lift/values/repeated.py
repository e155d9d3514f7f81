"""Expressions that a compiler kept in a register across branches."""

from functools import partial

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, replace_and_simplify
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.state import State
from suiko.lift.values.inlining import inline_values
from suiko.machine.lowering.operations import Block, Load, Op, Step, Value, Var
from suiko.machine.lowering.operators import Operator


def restore_repeated(state: State) -> None:
    """Undoes partial redundancy elimination, which computes an expression again only on the paths that may change it.

    source                          compiled                    restored
    for (...; i < p->id + 1; i++)   v0 = u32[p] + 1
        if (i & 1)                  loop: if ... goto next      loop: if ... goto next
            ask(i);                 call ask(i)                 call ask(i)
                                    v0 = u32[p] + 1
                                    next: i = i + 1             next: i = i + 1
                                    if i < v0 goto loop         if i < u32[p] + 1 goto loop

    The register looks like a variable, but is only ever set to the one expression, and is up to date at each read.
    """
    while _restore_one(state):
        # With the variable gone, the values that went into it may be used once and need no name.
        inline_values(state)


def restore_repeated_addresses(state: State) -> None:
    """The same for the address of a member. It is done early, since it may be set among the tests of a `switch`."""
    while _restore_one(state, only_addresses=True):
        # A block that only set it stood between the tests and the `default`.
        graph.tidy(state.blocks)


def _restore_one(state: State, only_addresses: bool = False) -> bool:
    flow = Dataflow(state.blocks)
    for variable, writes in flow.writes.items():
        expression = _only_expression(variable, writes, flow)
        if expression is None or (only_addresses and not _is_part_of_an_address(expression)):
            continue
        first, reads = writes[0], flow.reads_of(variable)
        is_up_to_date = all(
            flow.outlasts(expression, variable, partial(_steps_since_written, variable, read, flow)) for read in reads
        )
        if is_up_to_date and state.picks.whether("repeated", first.at, default=True, about=variable):
            for read in reads:
                replace_and_simplify(read, variable, expression)
            sweep(state.blocks)
            return True
    return False


def _only_expression(variable: Var, writes: list[Step], flow: Dataflow) -> Value | None:
    """If it is set in several places, and always to the same thing."""
    if len(writes) < 2 or variable.partial:
        return None
    expression, *others = (_computed_by(write, flow) for write in writes)
    if type(expression) not in (Op, Load) or expression.has_effect:
        return None
    return expression if all(other == expression for other in others) else None


def _computed_by(write: Step, flow: Dataflow) -> Value:
    """On a path that has the value in another register already, it is only copied."""
    earlier = flow.definition(write.value)
    return earlier.value if earlier and flow.unchanged(earlier.value, earlier, write) else write.value


def _steps_since_written(variable: Var, read: Step, flow: Dataflow) -> list[Step]:
    """Every step that may run between a write of the variable and a read. They are found by walking backward."""
    found: list[Step] = []
    seen: set[Block] = set()
    block, position = flow.positions[read]
    pending = [(block, block.steps[:position])]
    while pending:
        block, steps = pending.pop()
        for step in reversed(steps):
            if step.target is variable:
                break
            found.append(step)
        else:
            for predecessor in flow.sources[block]:
                if predecessor not in seen:
                    seen.add(predecessor)
                    pending.append((predecessor, predecessor.steps))
    return found


def _is_part_of_an_address(expression: Value) -> bool:
    """A member's offset, or the first step of scaling an index."""
    return bool(by_constant(expression, Operator.ADD) or by_constant(expression, Operator.SHL))
