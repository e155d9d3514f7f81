"""Recovers a `switch` from a jump through a table.

    switch (a) { case 1: ... case 6: ... }

The compiler subtracts the lowest case, checks the bounds with one unsigned comparison, and loads the destination.
Lowering has read the table, so the jump has its successors already; here it gets its selector and its default.

    block 0:  t6 = arg0 + -1
              if geu(t6, 6) goto 8 else 1
    block 1:  t7 = t6 << 2                              =>   block 0:  switch arg0 goto {1: 2, ..., 6: 7, default: 8}
              t8 = u32[&table + t7]
              switch t8 goto {0: 2, ..., 5: 7}
"""

from suiko.errors import UnsupportedError
from suiko.lift.control.edges import other_successor
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import OPPOSITE, by_constant, simplified
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.sums import split
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Block, Const, Load, Op, Step, Value, rebuilt
from suiko.machine.lowering.operators import Operator


def recover_jump_tables(state: State) -> None:
    """Gives each jump through a table the selector, the case values and the default that the source had."""
    blocks = state.blocks
    jumps = [block for block in blocks if block.kind == "switch"]
    if not jumps:
        return

    flow = Dataflow(blocks)
    for jump in jumps:
        jump.steps[-1].value = _table_index(jump.steps[-1], flow)
    # This removes the loads from the tables, which leaves nothing between a bounds check and its jump.
    sweep(blocks)

    flow = Dataflow(blocks)
    for jump in jumps:
        switch = _merge_with_bounds_check(jump, flow.sources[jump])
        _restore_lowest_case(switch, flow)
    graph.tidy(blocks)
    sweep(blocks)


def _table_index(jump: Step, flow: Dataflow) -> Value:
    """The `i` of a jump to `table[i]`."""

    def expanded(value: Value) -> Value:
        """Sees through the variables that hold the scaled index, and its sum with the table's address."""
        definition = flow.definition(value)
        if definition and flow.unchanged(definition.value, definition, jump):
            held = definition.value
            if by_constant(held, Operator.SHL) or by_constant(held, Operator.MUL):
                jump.absorb(definition)
                return held
            if type(held) is Op and held.operator == Operator.ADD and type(held.args[1]) is not Const:
                return rebuilt(held, expanded)
        return simplified(value)

    load = flow.definition(jump.value)
    if load and type(load.value) is Load and flow.unchanged(load.value.address, load, jump):
        jump.absorb(load)
        indices = split(rebuilt(load.value.address, expanded)).indices
        if len(indices) == 1:
            index, scale = indices[0]
            if scale == WORD:
                return index
    raise UnsupportedError(f"The computed jump at offset {jump.at:#x} does not follow a jump table.")


def _merge_with_bounds_check(jump: Block, predecessors: list[Block]) -> Block:
    """Makes the check the switch, with its other successor as the default. Returns the block that is the switch now."""
    if len(predecessors) != 1 or jump.body:
        return jump
    check = predecessors[0]
    allowed = _indices_let_through(check, jump)
    if allowed is None:
        return jump

    count = min(allowed, len(jump.cases))
    default = other_successor(check, jump)
    check.kind = "switch"
    check.cases = jump.cases[:count]
    check.successors = [*jump.successors[:count], default]
    check.steps[-1].value = jump.steps[-1].value
    check.steps[-1].absorb(jump.steps[-1])
    return check


def _indices_let_through(check: Block, jump: Block) -> int | None:
    """The `n` of a branch that reaches the jump when the index is below `n`, unsigned. None for any other block."""
    if check.kind != "branch":
        return None
    test = check.steps[-1].value
    if type(test) is not Op or test.operator not in OPPOSITE:
        return None
    index, bound = test.args
    if index != jump.steps[-1].value or type(bound) is not Const:
        return None
    relation = test.operator if check.successors[0] is jump else OPPOSITE[test.operator]
    if relation == Operator.LTU:
        return bound.value
    if relation == Operator.LEU:
        return bound.value + 1
    return None


def _restore_lowest_case(switch: Block, flow: Dataflow) -> None:
    """`switch (a - 1)` with cases from 0 was `switch (a)` with cases from 1."""
    selector = switch.steps[-1]
    definition = flow.definition(selector.value)
    if definition is None:
        return
    added = by_constant(definition.value, Operator.ADD)
    if added and flow.unchanged(definition.value, definition, selector):
        selector.value, amount = added
        switch.cases = [case - amount for case in switch.cases]
