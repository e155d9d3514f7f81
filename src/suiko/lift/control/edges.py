"""Questions about the edges between blocks."""

from suiko.lift.ir import graph
from suiko.machine.lowering.operations import Block


def other_successor(branch: Block, successor: Block) -> Block:
    taken, not_taken = branch.successors
    return not_taken if taken is successor else taken


def strong_components(blocks: list[Block]) -> dict[Block, Block]:
    """Maps blocks that can all reach each other to one of them. Kosaraju's algorithm."""
    predecessors = graph.predecessors(blocks)
    leaders: dict[Block, Block] = {}
    for leader in reversed(_postorder(blocks)):
        pending = [leader]
        while pending:
            block = pending.pop()
            if block not in leaders:
                leaders[block] = leader
                pending += predecessors[block]
    return leaders


def _postorder(blocks: list[Block]) -> list[Block]:
    """Without recursion, as a function may have more blocks in a row than Python allows calls."""
    finished: list[Block] = []
    seen: set[Block] = set()
    for root in blocks:
        if root in seen:
            continue
        seen.add(root)
        path = [(root, iter(root.successors))]
        while path:
            block, successors = path[-1]
            for successor in successors:
                if successor not in seen:
                    seen.add(successor)
                    path.append((successor, iter(successor.successors)))
                    break
            else:
                finished.append(block)
                path.pop()
    return finished
