"""The neighbours that a candidate has by way of the rewrites, the likeliest first."""

import heapq
import math
import random
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Node, Stmt, Unit
from suiko.search.blame import UNPLACED, Blame
from suiko.search.draft import Draft, Edit
from suiko.search.experience import Experience
from suiko.search.leanings import edit_leanings
from suiko.search.rewrites import Rewrite, Safety

# Once a rewrite has been asked for its edits, they are worth more than the chance that another will have some.
_WEIGHT_OF_A_KNOWN_EDIT = 4
# For an edit whose text had been seen before, so that it was never compiled.
_PROMISE_OF_A_REPEAT = 0.1
# One combination in this many has three edits, and the rest have two.
_TRIPLE_EVERY = 4


class Move(NamedTuple):
    rewrite: Rewrite
    node: Node
    # Which of the edits that the rewrite offers there.
    number: int
    edit: Edit


def located(unit: Unit, offsets: Sequence[int]) -> Unit:
    """A draft that the lifter did not make has no origins; its statements are spread evenly over the code."""
    sizes = {
        node: _own_size(node)
        for node in tree.walk(unit.function.body)
        if isinstance(node, Stmt) and not isinstance(node, tree.Block | tree.Declare)
    }
    instructions_per_node = len(offsets) / max(1, sum(sizes.values()))
    origins: dict[Node, tuple[int, ...]] = {}
    done = 0
    for node, size in sizes.items():
        first, last = int(done * instructions_per_node), int((done + size) * instructions_per_node)
        origins[node] = tuple(offsets[first : last + 1])
        done += size

    def place(node: Node) -> Node:
        inner = tree.map_children(node, place)
        return tree.altered(inner, origin=origins[node]) if node in origins else inner

    return Unit(unit.preamble, tree.map_children(unit.function, place))


def _own_size(statement: Stmt) -> int:
    """In nodes, without the statements inside it."""
    return sum(len(list(tree.walk(child))) for child in tree.children(statement) if isinstance(child, tree.Expr))


def _likeness(node: Node) -> Hashable:
    """Equal for the places where a programmer, or a macro, would have made the same choice."""
    if isinstance(node, tree.Binary) and isinstance(node.right, tree.Constant):
        return node.op, node.right.spelling
    if isinstance(node, tree.Cast):
        return node.type
    if isinstance(node, tree.If) and len(node.then.items) == 1 and isinstance(node.then.items[0], tree.Return):
        return text(node.then), node.otherwise is None
    if isinstance(node, tree.Evaluate) and isinstance(node.value, tree.Assign):
        # Locals that are given the same kind of value.
        return type(node.value.value).__name__ if isinstance(node.value.target, tree.Name) else None
    return text(node) if isinstance(node, tree.Expr) else None


class _Tried(NamedTuple):
    move: Move
    key: Hashable
    weight: float


class Moves:
    """Draws moves at random without replacement, in proportion to their weights.

    Each waits for a time drawn from the exponential distribution, and the shortest wait is next. Making edits is slow,
    so a rewrite and a node wait as one, and only when their turn comes do their edits join the queue.
    """

    def __init__(self, draft: Draft, blame: Blame, experience: Experience, rng: random.Random) -> None:
        self.draft, self._experience, self._rng = draft, experience, rng
        # Those that have been tried alone, to be combined when no single one is left.
        self._tried: list[_Tried] = []
        # The wait, a serial number to break ties, the weight, the rewrite, the node, and the move once it is made.
        self._queue: list[tuple[float, int, float, Rewrite, Node, Move | None]] = []
        self._serial = 0
        self._tried_everywhere: set[Hashable] = set()
        rewrite_weights = {rewrite.name: experience.weight(rewrite) for rewrite in experience.rewrites}
        for node, node_weight in _node_weights(draft, blame).items():
            leanings = edit_leanings(experience.style, draft, node)
            for rewrite in experience.by_kind.get(type(node), ()):
                if weight := rewrite_weights[rewrite.name]:
                    self._push(node_weight * weight * leanings.get(rewrite.name, 1), rewrite, node, None)

    def _push(self, weight: float, rewrite: Rewrite, node: Node, move: Move | None, after: float = 0.0) -> None:
        self._serial += 1
        wait = after + self._rng.expovariate(weight)
        heapq.heappush(self._queue, (wait, self._serial, weight, rewrite, node, move))

    def key(self, move: Move) -> Hashable:
        """The same for the same edit of another candidate that has this statement."""
        return hash((move.rewrite.name, text(move.node), move.number, self.draft.statement(move.node).origin))

    def single(self) -> Move | None:
        while self._queue:
            waited, _, weight, rewrite, node, move = heapq.heappop(self._queue)
            if move:
                self._tried.append(_Tried(move, self.key(move), weight))
                return move
            edits = rewrite.edits(self.draft, node)
            for number, edit in enumerate(edits):
                move = Move(rewrite, node, number, edit)
                promise = self._experience.promise.get(self.key(move), 1.0)
                # A rewrite with many edits gets more tries than one with few, but not in proportion.
                own_weight = _WEIGHT_OF_A_KNOWN_EDIT * weight * promise / math.sqrt(len(edits))
                self._push(own_weight, rewrite, node, move, after=waited)
        return None

    def everywhere(self, move: Move) -> list[Move]:
        """The same edit wherever the same thing is written, if that has not been asked for yet."""
        likeness = _likeness(move.node)
        key = move.rewrite.name, move.number, likeness
        if likeness is None or move.edit.declare or key in self._tried_everywhere:
            return []
        self._tried_everywhere.add(key)
        found = []
        # What one edit has reached into is left alone, or a run of statements would fold into one huge expression.
        reached: set[Node] = set()
        for node in self._alike[likeness]:
            edits = move.rewrite.edits(self.draft, node)
            if move.number < len(edits) and node not in reached:
                found.append(Move(move.rewrite, node, move.number, edits[move.number]))
                reached.update(
                    self.draft.statement(part) for part in found[-1].edit.replace if isinstance(part, tree.Expr)
                )
        return found if len(found) > 1 else []

    @cached_property
    def _alike(self) -> dict[Hashable, list[Node]]:
        found: dict[Hashable, list[Node]] = {}
        for node in self.draft.nodes:
            found.setdefault(_likeness(node), []).append(node)
        return found

    def combinations(self, count: int) -> list[list[Move]]:
        """Two or three edits at once, favouring those that did little harm alone."""
        if not self._tried:
            return []
        promise = self._experience.promise
        weights = [math.sqrt(tried.weight) * promise.get(tried.key, _PROMISE_OF_A_REPEAT) for tried in self._tried]
        drawn = iter(self._rng.choices(self._tried, weights, k=3 * count))
        sizes = (3 if index % _TRIPLE_EVERY == 0 else 2 for index in range(count))
        return [[next(drawn).move for _ in range(size)] for size in sizes]


def _node_weights(draft: Draft, blame: Blame) -> dict[Node, float]:
    """An expression has its statement's."""
    weights: dict[Node, float] = {}
    for node in draft.nodes:
        if isinstance(node, Stmt):
            weights[node] = blame.weight(node.origin)
        else:
            weights[node] = UNPLACED if node is draft.unit else weights[draft.parent[node]]
    return weights


def count_tricks(moves: Sequence[Move]) -> int:
    return sum(move.rewrite.safety is Safety.TRICK for move in moves)


def keep_meaning(draft: Draft, moves: Sequence[Move]) -> bool:
    """Each edit was made for the draft as it stands, so one inside what another rebuilds may be half applied."""
    if not all(move.rewrite.keeps_meaning(draft, move.node) for move in moves):
        return False
    if len(moves) == 1:
        return True
    editor = {node: move for move in moves for node in (move.node, *move.edit.replace)}
    for move in moves:
        for node in (move.node, *move.edit.replace):
            if any(editor.get(outer, move) is not move for outer in (node, *draft.ancestors(node))):
                return False
    return True


def combined(draft: Draft, moves: Sequence[Move]) -> Unit:
    """With as many of the moves as do not collide, the first ones first."""
    edits: list[Edit] = []
    replaced: set[Node] = set()
    for move in moves:
        if not replaced.isdisjoint(move.edit.replace):
            continue
        replaced.update(move.edit.replace)
        edit = move.edit
        if edit.declare and draft.names_taken:
            # It chose the same name for its new local as an earlier edit, so it is made again.
            edit = move.rewrite.edits(draft, move.node)[move.number]
        draft.names_taken += edit.declare is not None
        edits.append(edit)
    draft.names_taken = 0
    return draft.apply(edits)
