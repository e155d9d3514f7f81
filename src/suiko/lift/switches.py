"""Recovers `switch` from jump tables and from trees of comparisons."""

from suiko.errors import UnsupportedError
from suiko.lift import graph
from suiko.lift.algebra import MIRRORED, OPPOSITE, by_constant, narrowness, simplified
from suiko.lift.dataflow import Dataflow, sweep
from suiko.lift.picks import Picks
from suiko.lift.propagate import absorb
from suiko.lift.sums import split
from suiko.machine.operations import Block, Const, Load, Op, Step, Value, Var, rebuilt

Ranges = list[tuple[int, int]]
_LOWEST, _HIGHEST = -(1 << 31), (1 << 31) - 1
_MAX_CASES = 64


def recover_tables(blocks: list[Block]) -> None:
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
            name = (test.name if is_taken else OPPOSITE.get(test.name, "")) if type(test) is Op else ""
            if (
                name in ("ltu", "leu")
                and type(test) is Op
                and test.args[0] == step.value
                and type(test.args[1]) is Const
            ):
                count = min(len(block.cases), test.args[1].value + (name == "leu"))
                guard.kind, guard.cases = "switch", block.cases[:count]
                guard.successors = [*block.successors[:count], guard.successors[is_taken]]
                guard.steps[-1].value = step.value
                absorb(guard.steps[-1], step)
                block, step = guard, guard.steps[-1]
        definition = flow.definition(step.value)
        shifted = definition and by_constant(definition.value, "add")
        if definition and shifted and flow.unchanged(definition.value, definition, step):
            step.value, block.cases = shifted[0], [case - shifted[1] for case in block.cases]
    graph.tidy(blocks)
    sweep(blocks)


def _table_index(step: Step, flow: Dataflow) -> Value:
    def expand(value: Value) -> Value:
        definition = flow.definition(value)
        if definition and flow.unchanged(definition.value, definition, step):
            inner = definition.value
            if by_constant(inner, "shl") or by_constant(inner, "mul"):
                absorb(step, definition)
                return inner
            if type(inner) is Op and inner.name == "add" and type(inner.args[1]) is not Const:
                return rebuilt(inner, expand)
        return simplified(value)

    definition = flow.definition(step.value)
    if definition and type(definition.value) is Load and flow.unchanged(definition.value.address, definition, step):
        absorb(step, definition)
        indices = split(rebuilt(definition.value.address, expand)).indices
        if len(indices) == 1 and indices[0][1] == 4:
            return indices[0][0]
    raise UnsupportedError(f"The computed jump at offset {step.at:#x} does not follow a jump table.")


def _satisfying(name: str, bound: int) -> Ranges:
    if name in ("ne", "gt", "ge", "gtu", "geu"):
        return _complement(_satisfying(OPPOSITE[name], bound))
    if name == "eq":
        return [(bound, bound)]
    return [(0 if name.endswith("u") else _LOWEST, bound - name.startswith("lt"))]


def _complement(ranges: Ranges) -> Ranges:
    ((low, high),) = ranges
    return [(_LOWEST, low - 1), (high + 1, _HIGHEST)]


def _common(first: Ranges, second: Ranges) -> Ranges:
    return [(max(a, c), min(b, d)) for a, b in first for c, d in second if max(a, c) <= min(b, d)]


def _comparison(block: Block) -> tuple[Value, str, int] | None:
    test = block.steps[-1].value if block.kind == "branch" else None
    if type(test) is Op and test.name in MIRRORED and type(bound := test.args[1]) is Const:
        return None if test.name.endswith("u") and bound.value < 0 else (test.args[0], test.name, bound.value)
    return None


def recover_trees(blocks: list[Block], picks: Picks) -> None:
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
        _, name, bound = _comparison(block) or (None, "", 0)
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
    idle = {test[2]: defaults[0] for test in tests if test and test[1] in ("eq", "ne")}
    cases = sorted((idle | listed).items(), key=lambda case: case[0])
    if not listed or not picks.whether("switch", root.steps[-1].at, len({leaf for _, leaf in cases}) > 1):
        return False
    for block in tree[1:]:
        absorb(root.steps[-1], block.steps[-1])
    root.kind, root.cases, root.steps[-1].value = "switch", [value for value, _ in cases], subject
    root.successors = [*(leaf for _, leaf in cases), defaults[0]]
    return True
