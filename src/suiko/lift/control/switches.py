"""Recovers `switch` from jump tables and from trees of comparisons."""

from suiko.errors import UnsupportedError
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import MIRRORED, OPPOSITE, UNSIGNED_ORDERS, by_constant, narrowness, simplified
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.sums import split
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Const, Load, Op, Step, Value, Var, rebuilt
from suiko.machine.lowering.operators import Operator

Ranges = list[tuple[int, int]]
_LOWEST, _HIGHEST = -(1 << 31), (1 << 31) - 1
_MAX_CASES = 64


def recover_jump_tables(state: State) -> None:
    blocks = state.blocks
    tables = [block for block in blocks if block.kind == "switch"]
    if not tables:
        return
    flow = Dataflow(blocks)
    for block in tables:
        block.steps[-1].value = _table_index(block.steps[-1], flow)
    sweep(blocks)
    flow = Dataflow(blocks)
    for block in tables:
        step, guard = block.steps[-1], flow.sources[block][0]
        if len(flow.sources[block]) == 1 and guard.kind == "branch" and not block.body:
            test, is_taken = guard.steps[-1].value, guard.successors[0] is block
            name = (test.operator if is_taken else OPPOSITE.get(test.operator)) if type(test) is Op else None
            if (
                name in (Operator.LTU, Operator.LEU)
                and type(test) is Op
                and test.args[0] == step.value
                and type(test.args[1]) is Const
            ):
                count = min(len(block.cases), test.args[1].value + (name == Operator.LEU))
                guard.kind, guard.cases = "switch", block.cases[:count]
                guard.successors = [*block.successors[:count], guard.successors[is_taken]]
                guard.steps[-1].value = step.value
                guard.steps[-1].absorb(step)
                block, step = guard, guard.steps[-1]
        definition = flow.definition(step.value)
        shifted = definition and by_constant(definition.value, Operator.ADD)
        if definition and shifted and flow.unchanged(definition.value, definition, step):
            step.value, block.cases = shifted[0], [case - shifted[1] for case in block.cases]
    graph.tidy(blocks)
    sweep(blocks)


def _table_index(step: Step, flow: Dataflow) -> Value:
    def expand(value: Value) -> Value:
        definition = flow.definition(value)
        if definition and flow.unchanged(definition.value, definition, step):
            inner = definition.value
            if by_constant(inner, Operator.SHL) or by_constant(inner, Operator.MUL):
                step.absorb(definition)
                return inner
            if type(inner) is Op and inner.operator == Operator.ADD and type(inner.args[1]) is not Const:
                return rebuilt(inner, expand)
        return simplified(value)

    definition = flow.definition(step.value)
    if definition and type(definition.value) is Load and flow.unchanged(definition.value.address, definition, step):
        step.absorb(definition)
        indices = split(rebuilt(definition.value.address, expand)).indices
        if len(indices) == 1 and indices[0][1] == 4:
            return indices[0][0]
    raise UnsupportedError(f"The computed jump at offset {step.at:#x} does not follow a jump table.")


def _satisfying(name: Operator, bound: int) -> Ranges:
    if name in (Operator.NE, Operator.GT, Operator.GE, Operator.GTU, Operator.GEU):
        return _complement(_satisfying(OPPOSITE[name], bound))
    if name == Operator.EQ:
        return [(bound, bound)]
    return [(0 if name in UNSIGNED_ORDERS else _LOWEST, bound - (name in (Operator.LT, Operator.LTU)))]


def _complement(ranges: Ranges) -> Ranges:
    ((low, high),) = ranges
    return [(_LOWEST, low - 1), (high + 1, _HIGHEST)]


def _common(first: Ranges, second: Ranges) -> Ranges:
    return [(max(a, c), min(b, d)) for a, b in first for c, d in second if max(a, c) <= min(b, d)]


def _comparison(block: Block) -> tuple[Value, Operator, int] | None:
    test = block.steps[-1].value if block.kind == "branch" else None
    if type(test) is Op and test.operator in MIRRORED and type(bound := test.args[1]) is Const:
        return (
            None if test.operator in UNSIGNED_ORDERS and bound.value < 0 else (test.args[0], test.operator, bound.value)
        )
    return None


def recover_switch_trees(state: State) -> None:
    blocks, picks = state.blocks, state.picks
    flow = Dataflow(blocks)
    absorbed: set[Block] = set()
    for index, root in enumerate(blocks):
        first = _comparison(root)
        if not first or root in absorbed:
            continue
        subject, tree = first[0], [root]
        for block in blocks[index + 1 :]:
            compared = _comparison(block)
            if not compared or compared[0] != subject or block.body or not set(flow.sources[block]) <= set(tree):
                break
            tree.append(block)
        if len(tree) > 1 and _as_switch(tree, subject, flow, picks):
            absorbed.update(tree)
    graph.tidy(blocks)


def _as_switch(tree: list[Block], subject: Value, flow: Dataflow, picks: Picks) -> bool:
    root, definition = tree[0], flow.definition(subject) if type(subject) is Var else None
    narrow = narrowness(definition.value if definition else subject)
    reaching: dict[Block, Ranges] = {root: [(0 if narrow and not narrow[1] else _LOWEST, _HIGHEST)]}
    for block in tree:
        compared = _comparison(block)
        assert compared
        _, name, bound = compared
        values = reaching.pop(block, [])
        for successor, outcome in zip(block.successors, (name, OPPOSITE[name]), strict=True):
            reaching.setdefault(successor, []).extend(_common(values, _satisfying(outcome, bound)))
    defaults = [leaf for leaf, ranges in reaching.items() if sum(high - low + 1 for low, high in ranges) > _MAX_CASES]
    if len(defaults) != 1 or any(leaf in tree for leaf in reaching):
        return False
    listed = {
        value: leaf
        for leaf, ranges in reaching.items()
        if leaf is not defaults[0]
        for low, high in ranges
        for value in range(low, high + 1)
    }
    tests = (_comparison(block) for block in tree)
    idle = {test[2]: defaults[0] for test in tests if test and test[1] in (Operator.EQ, Operator.NE)}
    cases = sorted((idle | listed).items(), key=lambda case: case[0])
    if not listed or not picks.whether("switch", root.steps[-1].at, len({leaf for _, leaf in cases}) > 1):
        return False
    for block in tree[1:]:
        root.steps[-1].absorb(block.steps[-1])
    root.kind, root.cases, root.steps[-1].value = "switch", [value for value, _ in cases], subject
    root.successors = [*(leaf for _, leaf in cases), defaults[0]]
    return True
