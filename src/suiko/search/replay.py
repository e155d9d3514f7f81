"""Makes a candidate's edits again, on another draft of the same function.

That is how a pick is changed after the C has been edited:

    the lifter's draft        edited                  lifted with another pick      the edit replayed
    t = f(a);                 t = f(a);               g(f(a), b + c);               g(f(a), c + b);
    g(t, b + c);              g(t, c + b);

The two drafts share no nodes, so an edit is remembered by its rewrite and by where it was made. An edit whose place
is gone is left out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Node
from suiko.search.draft import Draft
from suiko.search.moves import Move
from suiko.search.rewrites import Rewrite


class RecordedMove(NamedTuple):
    rewrite: Rewrite
    # Which of the edits that the rewrite offered there.
    number: int
    kind: type[Node]
    spelling: str
    # The instructions that its statement came from. These stay when a pick renames the variables.
    origin: tuple[int, ...]
    # Its place among the nodes of its kind that came from those instructions, and how many there were.
    position: int
    peers: int


# The moves of one step were made together.
History = tuple[tuple[RecordedMove, ...], ...]


def _spelling(node: Node) -> str:
    """There is only one function, so it needs none."""
    return "" if isinstance(node, tree.Function) else text(node)


def _nodes_from(draft: Draft, origin: tuple[int, ...], kind: type[Node]) -> list[Node]:
    return [node for node in draft.by_origin.get(origin, ()) if type(node) is kind]


def recorded(draft: Draft, moves: Sequence[Move]) -> tuple[RecordedMove, ...]:
    records = []
    for rewrite, node, number, _ in moves:
        origin = draft.statement(node).origin
        peers = _nodes_from(draft, origin, type(node))
        records.append(
            RecordedMove(rewrite, number, type(node), _spelling(node), origin, peers.index(node), len(peers))
        )
    return tuple(records)


def _place_of(draft: Draft, record: RecordedMove) -> Node | None:
    peers = _nodes_from(draft, record.origin, record.kind)
    # A declaration comes from no instruction, so only its text says which it is.
    if len(peers) == record.peers and (record.origin or _spelling(peers[record.position]) == record.spelling):
        return peers[record.position]
    for origin, nodes in draft.by_origin.items():
        # A pick may have joined its statement with another, or split it.
        if origin == record.origin or not set(origin).isdisjoint(record.origin):
            for node in nodes:
                if type(node) is record.kind and _spelling(node) == record.spelling:
                    return node
    return None


def moves_again(draft: Draft, step: Sequence[RecordedMove]) -> list[Move]:
    """Those that the draft has a place for."""
    moves = []
    for record in step:
        if node := _place_of(draft, record):
            edits = record.rewrite.edits(draft, node)
            if record.number < len(edits):
                moves.append(Move(record.rewrite, node, record.number, edits[record.number]))
    return moves
