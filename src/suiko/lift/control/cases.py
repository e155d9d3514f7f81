"""Where the body of a `switch` ends, and which `case` labels it gets. Machine code marks neither."""

from collections import Counter

from suiko.c import build, tree
from suiko.c.tree import Stmt
from suiko.lift.control.regions import Layout, Region, is_bare_return
from suiko.machine.lowering.operations import Block

# With fewer cases than this, compilers make a tree of comparisons rather than a table.
_MIN_CASES_FOR_TABLE = 5
# From this many values on, those that go to the default are taken for gaps in a table, however few the others are.
_MIN_VALUES_FOR_GAPS = 12


def case_starts(layout: Layout, index: int, end: int) -> list[int]:
    """The positions, in order, at which the switch at an index enters the blocks between itself and `end`."""
    positions = {layout.position[target] for target in layout.blocks[index].successors}
    return sorted(position for position in positions if index < position < end)


def end_of_switch(layout: Layout, index: int, region: Region) -> int:
    """The position that a `break` goes to."""
    starts = case_starts(layout, index, region.end)
    if not starts:
        return index + 1
    last = layout.blocks[starts[-1]]
    # A default that only returns can be written anywhere, and says nothing of where the other cases meet.
    if len(starts) > 1 and last is layout.blocks[index].successors[-1] and is_bare_return(last):
        end = _where_cases_meet(layout, index, starts[-2], region)
        if end < starts[-1] and end not in starts:
            return end
    return _where_cases_meet(layout, index, starts[-1], region)


def _where_cases_meet(layout: Layout, index: int, last_start: int, region: Region) -> int:
    """The earlier cases show it, by where they jump to once they are done."""
    landings: Counter[int] = Counter()
    for block in layout.blocks[index + 1 : last_start]:
        for successor in block.successors:
            landing = layout.landing(successor, last_start, region)
            if landing is not None:
                landings[landing] += 1

    past_last_case = sorted(landing for landing in landings if landing > last_start)
    # Cases that go on to the default's code were more likely broken out of, if the others can `return`.
    is_joined = landings[last_start] > 1 and layout.blocks[last_start] is layout.blocks[index].successors[-1]
    returns = [landing for landing in past_last_case if any(map(is_bare_return, layout.blocks[landing : landing + 1]))]
    if is_joined and returns == past_last_case:
        return last_start
    if past_last_case:
        return max(past_last_case, key=landings.__getitem__)
    # What seemed to be the last case is the code after the switch: others jump to it, or it is a missing default.
    if landings or layout.blocks[last_start] is layout.blocks[index].successors[-1]:
        return last_start
    return region.end


def case_labels(switch: Block, after: Block | None) -> dict[Block, list[Stmt]]:
    """The labels to write before each successor. `after` is the block that follows the whole statement."""
    *targets, default = switch.successors
    labels: dict[Block, list[Stmt]] = {}
    # A case that does what the default does still counts toward the shape of a tree, or the bounds of a table.
    real_cases = len(targets) - targets.count(default)
    is_tree = len(switch.cases) <= switch.cases[-1] - switch.cases[0]
    keeps_all = is_tree or (real_cases < _MIN_CASES_FOR_TABLE and len(targets) < _MIN_VALUES_FOR_GAPS)
    for value, target in zip(switch.cases, targets, strict=True):
        is_bound = value in (switch.cases[0], switch.cases[-1])
        if target is not default or is_bound or keeps_all:
            labels.setdefault(target, []).append(tree.Case(build.integer(value)))
    if default is not after:
        labels.setdefault(default, []).append(tree.Case(None))
    return labels
