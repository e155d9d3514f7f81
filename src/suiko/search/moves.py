"""The neighbours of one candidate, the likeliest first."""

import heapq
import math
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Node, Stmt, Unit
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites import REWRITES, Rewrite, Safety

_NEAR_BYTES = 12
_BLAMED, _NEAR, _UNPLACED, _INNOCENT = 1.0, 0.35, 0.6, 0.06


class Move(NamedTuple):
    rewrite: Rewrite
    node: Node
    number: int
    edit: Edit


class Experience:
    """What this search has seen of each rewrite, and of each edit."""

    def __init__(self, compiler: str) -> None:
        self.by_kind: dict[type[Node], list[Rewrite]] = {}
        for rewrite in REWRITES:
            if not rewrite.compilers or compiler in rewrite.compilers:
                for kind in rewrite.kinds:
                    self.by_kind.setdefault(kind, []).append(rewrite)
        self.tried: Counter[str] = Counter()
        self.changed: Counter[str] = Counter()
        self.promise: dict[Hashable, float] = {}
        self.allows_tricks = False

    def weight(self, rewrite: Rewrite) -> float:
        if rewrite.safety is Safety.TRICK and not self.allows_tricks:
            return 0.0
        return rewrite.weight * (0.1 + (self.changed[rewrite.name] + 4) / (self.tried[rewrite.name] + 4))

    def note(self, key: Hashable, name: str, loss: float | None, changed: bool) -> None:
        """`loss` is how much worse the edit made its candidate; None if it did not compile."""
        self.tried[name] += 1
        self.changed[name] += changed
        self.promise[key] = 0.01 if loss is None else 0.1 if not changed else 6.0 if loss < 0 else 1 / (2 + loss / 5)


def blame_weight(origin: Sequence[int], blame: Sequence[int]) -> float:
    """Differing instructions point at the places to try first. `blame` is sorted."""
    if not origin or not blame:
        return _UNPLACED
    nearest = math.inf
    for offset in origin:
        index = bisect_left(blame, offset)
        nearest = min(nearest, *(abs(other - offset) for other in blame[max(0, index - 1) : index + 1]))
    return _BLAMED if nearest == 0 else _NEAR if nearest <= _NEAR_BYTES else _INNOCENT


def located(unit: Unit, offsets: Sequence[int]) -> Unit:
    """A draft that the lifter did not make has no origins; its statements are spread evenly over the code."""
    sizes = {
        node: sum(1 for child in tree.children(node) if isinstance(child, tree.Expr) for _ in tree.walk(child))
        for node in tree.walk(unit.function.body)
        if isinstance(node, Stmt) and not isinstance(node, tree.Block | tree.Declare)
    }
    scale, done, origins = len(offsets) / max(1, sum(sizes.values())), 0, {}
    for node, size in sizes.items():
        origins[node] = tuple(offsets[int(done * scale) : int((done + size) * scale) + 1])
        done += size

    def place(node: Node) -> Node:
        inner = tree.map_children(node, place)
        return tree.altered(inner, origin=origins[node]) if node in origins else inner

    return Unit(unit.preamble, tree.map_children(unit.function, place))


def _likeness(node: Node) -> Hashable:
    """Equal for the places where a programmer, or a macro, would have made the same choice."""
    if isinstance(node, tree.Binary) and isinstance(node.right, tree.Constant):
        return node.op, node.right.spelling
    if isinstance(node, tree.Cast):
        return node.type
    return text(node) if isinstance(node, tree.Expr) else None


class Moves:
    def __init__(self, draft: Draft, blame: frozenset[int], experience: Experience, rng: random.Random) -> None:
        self.draft, self.experience, self.rng = draft, experience, rng
        # Those that have been tried alone, with their weights, to be combined when no single one is left.
        self.tried: list[tuple[Move, Hashable, float]] = []
        self._queue: list[tuple[float, int, float, Rewrite, Node, Move | None]] = []
        self._count = 0
        self._spread: set[Hashable] = set()
        weights = {rewrite.name: experience.weight(rewrite) for rewrite in REWRITES}
        ordered, blamed = sorted(blame), dict[Node, float]()
        for node in draft.nodes:
            is_statement = isinstance(node, Stmt)
            blamed[node] = weight = (
                blame_weight(getattr(node, "origin", ()), ordered)
                if is_statement or node is draft.unit
                else blamed[draft.parent[node]]
            )
            for rewrite in experience.by_kind.get(type(node), ()):
                if weights[rewrite.name]:
                    self._push(weight * weights[rewrite.name], rewrite, node, None)

    def _push(self, weight: float, rewrite: Rewrite, node: Node, move: Move | None, after: float = 0.0) -> None:
        """Sorting by exponential delays draws without replacement, in proportion to weight."""
        self._count += 1
        heapq.heappush(self._queue, (after + self.rng.expovariate(weight), self._count, weight, rewrite, node, move))

    def key(self, move: Move) -> Hashable:
        """The same for the same edit of another candidate that has this statement."""
        return hash((move.rewrite.name, text(move.node), move.number, self.draft.statement(move.node).origin))

    def single(self) -> Move | None:
        while self._queue:
            delay, _, weight, rewrite, node, move = heapq.heappop(self._queue)
            if move:
                self.tried.append((move, self.key(move), weight))
                return move
            edits = rewrite.edits(self.draft, node)
            for number, edit in enumerate(edits):
                move = Move(rewrite, node, number, edit)
                promise = self.experience.promise.get(self.key(move), 1.0)
                self._push(4 * weight * promise / math.sqrt(len(edits)), rewrite, node, move, delay)
        return None

    def everywhere(self, move: Move) -> list[Move]:
        """The same edit wherever the same thing is written, if that has not been asked for yet."""
        likeness = _likeness(move.node)
        if likeness is None or move.edit.declare or (key := (move.rewrite.name, move.number, likeness)) in self._spread:
            return []
        self._spread.add(key)
        offered = ((node, move.rewrite.edits(self.draft, node)) for node in self._alike[likeness])
        found = [
            Move(move.rewrite, node, move.number, edits[move.number])
            for node, edits in offered
            if len(edits) > move.number
        ]
        return found if len(found) > 1 else []

    @cached_property
    def _alike(self) -> dict[Hashable, list[Node]]:
        found: dict[Hashable, list[Node]] = {}
        for node in self.draft.nodes:
            found.setdefault(_likeness(node), []).append(node)
        return found

    def walks(self, count: int) -> list[list[Move]]:
        """A few edits at once, favouring those that did little harm alone."""
        weights = [math.sqrt(weight) * self.experience.promise.get(key, 0.1) for _, key, weight in self.tried]
        drawn = iter(self.rng.choices([move for move, _, _ in self.tried], weights, k=3 * count) if weights else ())
        return [[next(drawn) for _ in range(2 + (index % 4 == 0))] for index in range(count if weights else 0)]

    def keep_meaning(self, moves: Sequence[Move]) -> bool:
        """Each edit was made for the draft as it stands, so one inside what another rebuilds may be half applied."""
        if not all(move.rewrite.keeps_meaning(self.draft, move.node) for move in moves):
            return False
        if len(moves) == 1:
            return True
        editor = {node: move for move in moves for node in (move.node, *move.edit.replace)}
        for move in moves:
            for node in (move.node, *move.edit.replace):
                if any(editor.get(outer, move) is not move for outer in (node, *self.draft.ancestors(node))):
                    return False
        return True

    def combined(self, moves: Sequence[Move]) -> Unit:
        """With as many of the moves as do not collide, the first ones first."""
        edits: list[Edit] = []
        taken: set[Node] = set()
        for move in moves:
            if taken.isdisjoint(move.edit.replace):
                taken.update(move.edit.replace)
                self.draft.names_taken = sum(edit.declare is not None for edit in edits)
                needs_new_name = move.edit.declare and self.draft.names_taken
                edits.append(move.rewrite.edits(self.draft, move.node)[move.number] if needs_new_name else move.edit)
        self.draft.names_taken = 0
        return self.draft.apply(edits)
