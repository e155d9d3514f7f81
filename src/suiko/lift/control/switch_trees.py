"""Recovers a `switch` from a tree of comparisons.

    switch (a) { case 0: ... case 3: ... case 9: ... }

With too few cases for a table, or cases too far apart, a compiler searches for the value, often by halves.

    block 0:  if arg0 == 3 goto 5 else 1
    block 1:  if arg0 > 3 goto 3 else 2       =>   block 0:  switch arg0 goto {0: 4, 3: 5, 9: 6, default: 7}
    block 2:  if arg0 == 0 goto 4 else 7
    block 3:  if arg0 == 9 goto 6 else 7

The pass works out which values reach each leaf of the tree. It is a switch if all leaves but one get only a few.
"""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import EQUALITIES, MIRRORED, OPPOSITE, UNSIGNED_ORDERS, narrowness
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.state import State
from suiko.machine.lowering.operations import Block, Const, Op, Value
from suiko.machine.lowering.operators import Operator

# Sets of values are lists of ranges within this one.
_INTEGERS = range(-(1 << 31), 1 << 31)
# A leaf that more values reach can only be the default.
_MAX_LABELS_PER_CASE = 64
_INCLUSIVE = (Operator.LE, Operator.GT, Operator.LEU, Operator.GTU)
_SIGNED_LOWER = (Operator.LT, Operator.GE)


class _Comparison(NamedTuple):
    """A block that ends in a comparison with a constant."""

    block: Block
    subject: Value
    relation: Operator
    bound: int


class _Switch(NamedTuple):
    cases: dict[int, Block]
    default: Block


def recover_switch_trees(state: State) -> None:
    """Makes one switch of each run of comparisons that sorts the values of one subject into cases."""
    blocks = state.blocks
    predecessors = graph.predecessors(blocks)
    # Most functions have no tree, and do without it.
    flow: Dataflow | None = None
    index = 0
    while index < len(blocks):
        tree = _tree_at(index, blocks, predecessors)
        index += 1
        if len(tree) < 2:
            continue
        flow = flow or Dataflow(blocks)
        switch = _as_switch(tree, _possible_values(tree[0].subject, flow))
        if switch and _was_switch(tree, switch, state):
            _replace_tree(tree, switch)
            index += len(tree) - 1
        elif _is_chain(tree):
            index += len(tree) - 1  # Nor are its last tests a switch.
    graph.tidy(blocks)


def _comparison(block: Block) -> _Comparison | None:
    if block.kind != "branch":
        return None
    test = block.steps[-1].value
    if type(test) is not Op or test.operator not in MIRRORED:
        return None
    subject, bound = test.args
    if type(bound) is not Const:
        return None
    # The ranges here are signed, and the values below such a bound would not be one range.
    if test.operator in UNSIGNED_ORDERS and bound.value < 0:
        return None
    return _Comparison(block, subject, test.operator, bound.value)


def _tree_at(start: int, blocks: list[Block], predecessors: dict[Block, list[Block]]) -> list[_Comparison]:
    """The run of blocks that do nothing but compare one subject, and that are entered only through the first."""
    root = _comparison(blocks[start])
    if root is None:
        return []
    tree = [root]
    inside = {root.block}
    for index in range(start + 1, len(blocks)):
        block = blocks[index]
        comparison = _comparison(block)
        if comparison is None or comparison.subject != root.subject:
            break
        if block.body or not inside.issuperset(predecessors[block]):
            break
        tree.append(comparison)
        inside.add(block)
    return tree


def _possible_values(subject: Value, flow: Dataflow) -> range:
    """A compiler knows that an unsigned byte or halfword is not negative, and makes no test for that."""
    definition = flow.definition(subject)
    narrow = narrowness(definition.value if definition else subject)
    if narrow is None or narrow.is_signed:
        return _INTEGERS
    return range(_INTEGERS.stop)


def _as_switch(tree: list[_Comparison], possible: range) -> _Switch | None:
    leaves = _values_by_leaf(tree, possible)
    if any(comparison.block in leaves for comparison in tree):
        return None  # A jump back into the tree makes it a loop.

    cases: dict[int, Block] = {}
    defaults: list[Block] = []
    for leaf, ranges in leaves.items():
        if sum(map(len, ranges)) > _MAX_LABELS_PER_CASE:
            defaults.append(leaf)
            continue
        for values in ranges:
            cases.update(dict.fromkeys(values, leaf))
    if len(defaults) != 1 or not cases:
        return None

    # A value that is singled out only to go to the default had a `case` too, and the tree's shape depends on it.
    default = defaults[0]
    for comparison in tree:
        if comparison.relation in EQUALITIES:
            cases.setdefault(comparison.bound, default)
    if len(cases) == 2 and (unseen := _unseen_case(tree, cases, possible)) is not None:
        cases[unseen] = default
    for comparison in tree:
        if (unseen := _unseen_lower_case(comparison, cases, default)) is not None and unseen in possible:
            cases[unseen] = default
    cases.update(dict.fromkeys(_unseen_higher_cases(tree, cases), default))
    return _Switch(cases, default)


def _unseen_case(tree: list[_Comparison], cases: dict[int, Block], possible: range) -> int | None:
    """Two cases are tested one by one. If the first splits the range too, a third lay beyond: `case 0: default:`."""
    is_one_range = not any(comparison.relation in EQUALITIES for comparison in tree)
    if all(comparison.relation in EQUALITIES for comparison in tree) or is_one_range or tree[0].bound not in cases:
        return None
    unseen = tree[0].bound - 1 if tree[0].bound == min(cases) else tree[0].bound + 1
    return unseen if unseen in possible else None


def _unseen_lower_case(comparison: _Comparison, cases: dict[int, Block], default: Block) -> int | None:
    """After `x == 100`, GCC asks `x > 100` only if there is a lower case. An empty one leaves no test of its own."""
    block, _, relation, bound = comparison
    if relation not in (Operator.GT, Operator.LE) or bound not in cases or bound - 1 in cases:
        return None
    lower, higher = block.successors if relation is Operator.LE else block.successors[::-1]
    if lower is not default or higher is default:
        return None
    return 0 if 0 < bound == min(cases) else bound - 1


def _unseen_higher_cases(tree: list[_Comparison], cases: dict[int, Block]) -> range:
    """GCC tests the middle case first. If fewer lie above that than below, the last ones were empty."""
    middle, highest = tree[0].bound, max(cases)
    is_halved = tree[0].relation in EQUALITIES and tree[1].relation not in EQUALITIES and tree[1].bound == middle
    has_ranges = any(cases.get(value + 1) is target for value, target in cases.items())
    if not is_halved or has_ranges or highest > _INTEGERS.stop - len(cases):
        return range(0)
    missing = sum(value < middle for value in cases) - sum(value > middle for value in cases)
    return range(highest + 1, highest + 1 + missing)


def _values_by_leaf(tree: list[_Comparison], possible: range) -> dict[Block, list[range]]:
    """Sends all values in at the root. Each comparison passes what reaches it on to its two successors."""
    reaching = {tree[0].block: [possible]}
    for block, _, relation, bound in tree:
        values = reaching.pop(block, [])
        taken, not_taken = block.successors
        reaching.setdefault(taken, []).extend(_intersection(values, _satisfying(relation, bound)))
        reaching.setdefault(not_taken, []).extend(_intersection(values, _satisfying(OPPOSITE[relation], bound)))
    return reaching


def _satisfying(relation: Operator, bound: int) -> list[range]:
    """The values of `x` for which `x relation bound` holds."""
    match relation:
        case Operator.EQ:
            return [range(bound, bound + 1)]
        case Operator.LT:
            return [range(_INTEGERS.start, bound)]
        case Operator.LE:
            return [range(_INTEGERS.start, bound + 1)]
        case Operator.LTU:
            return [range(bound)]
        case Operator.LEU:
            return [range(bound + 1)]
    (failing,) = _satisfying(OPPOSITE[relation], bound)
    return [range(_INTEGERS.start, failing.start), range(failing.stop, _INTEGERS.stop)]


def _intersection(first: list[range], second: list[range]) -> list[range]:
    overlaps = []
    for one in first:
        for other in second:
            overlap = range(max(one.start, other.start), min(one.stop, other.stop))
            if overlap:
                overlaps.append(overlap)
    return overlaps


def _is_chain(tree: list[_Comparison]) -> bool:
    # An unsigned search that starts at 1 goes on with `x < 1`, which reads as `x == 0`.
    is_halved = [comparison.bound for comparison in tree[:3]] == [1, 0, 2]
    return len(tree) > 2 and not is_halved and all(comparison.relation in EQUALITIES for comparison in tree)


def _was_switch(tree: list[_Comparison], switch: _Switch, state: State) -> bool:
    """With one destination for all its cases, it was more likely `if (a == 1 || a == 5)`."""
    has_several_destinations = len(set(switch.cases.values())) > 1
    # In an `if`, GCC makes `x <= 9` of `x < 10`. A switch has tests of both kinds.
    is_ladder = all(comparison.relation in _INCLUSIVE for comparison in tree)
    # And in an `if`, it would have tested both ends of a range at once.
    is_range = len(tree) == 2 and tree[0].relation in (Operator.GT, Operator.LE) and tree[1].relation in _SIGNED_LOWER
    is_likely = (has_several_destinations or (is_range and state.setting.traits.halves_switches)) and not (
        (_is_chain(tree) or is_ladder) and state.setting.traits.halves_switches
    )
    return state.picks.whether("switch", tree[0].block.steps[-1].at, is_likely)


def _replace_tree(tree: list[_Comparison], switch: _Switch) -> None:
    """The root becomes the switch, which leaves the other comparisons unreachable."""
    root = tree[0].block
    selector = root.steps[-1]
    selector.value = tree[0].subject
    for comparison in tree[1:]:
        selector.absorb(comparison.block.steps[-1])
    root.kind = "switch"
    root.cases = sorted(switch.cases)
    root.successors = [*(switch.cases[value] for value in root.cases), switch.default]
