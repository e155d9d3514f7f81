"""Undoes cross-jumping that is left as a `goto`: the compiler kept one copy of what several branches ended with.

case 1: if (a) { goto end; } break;                 case 1: if (a) { f(); g(); } break;
case 2: if (b) { end: f(); g(); } break;            case 2: if (b) { f(); g(); } break;
"""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Block, Stmt
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.polish.jumps import drop_idle_jumps, gotos_in
from suiko.lift.types.writing import Writing

# In statements, those inside others included.
_MAX_COPIED = 8
# People seldom write more than this many twice.
_MAX_LIKELY = 5


class _Way(NamedTuple):
    """What runs from some place on, up to a jump or a return, which is the last."""

    statements: tuple[Stmt, ...]
    # The innermost loop or `switch`, which a `break` among them leaves.
    within: Stmt | None


def copy_tails(writing: Writing) -> None:
    if not (labels := gotos_in(writing.body)):
        return
    for name in labels:
        ways = dict(_ways(writing.body, _Way((tree.Return(writing.result),), None)))
        label = next(node for node in ways if isinstance(node, tree.Label) and node.name == name)
        jumps: list[Stmt] = [node for node in ways if isinstance(node, tree.Jump) and node.label == name]
        copies = {jump: copy for jump in jumps if (copy := _instead(ways[jump], ways[label])) is not None}
        if len(copies) < len(jumps) or not _is_run_into(label, writing.body):
            continue
        # Outside a `switch`, a jump that skips something is more likely to have been a `goto`, or a condition.
        is_branch_end = isinstance(ways[label].within, tree.Switch) or not any(map(build.leaves, copies.values()))
        is_likely = is_branch_end and max(map(len, copies.values())) <= _MAX_LIKELY
        if writing.picks.whether("copy tail", WHOLE_FUNCTION, default=is_likely):
            writing.body = _spliced(writing.body, {label: (), **copies})
    drop_idle_jumps(writing)


def _is_run_into(label: Stmt, body: Block) -> bool:
    """If only jumps lead to it, there is no branch whose end it is."""
    holder = next(node for node in tree.statements(body) if isinstance(node, Block) and label in node.items)
    return not build.leaves(holder.items[: holder.items.index(label)])


def _ways(block: Block, way: _Way) -> Iterator[tuple[Stmt, _Way]]:
    """Each statement of the block, at any depth, with the way on from its end."""
    for item in reversed(block.items):
        yield item, way
        if isinstance(item, tree.If):
            for arm in filter(None, (item.then, item.otherwise)):
                yield from _ways(arm, way)
        elif isinstance(item, tree.Loop | tree.Switch):
            yield from _ways(item.body, _Way((tree.Jump("continue" if type(item) is tree.Loop else "break"),), item))
        if build.leaves([item]):
            way = way._replace(statements=(item,))
        elif not isinstance(item, tree.Label | tree.Case):
            way = way._replace(statements=(item, *way.statements))


def _instead(after_jump: _Way, after_label: _Way) -> tuple[Stmt, ...] | None:
    """What can stand in a `goto`'s place. What would follow there anyway is not copied."""
    tail, anyway = after_label.statements, after_jump.statements
    is_same_construct = after_jump.within is after_label.within
    if is_same_construct and _ends_with(tail, anyway):
        tail = tail[: -len(anyway)]
    copy = Block(tail)
    # A jump to the end of a loop's body is left for `restore_continues`.
    if build.jumps_out(copy, "continue") or (build.jumps_out(copy, "break") and not is_same_construct):
        return None
    if build.has_labels(copy) or gotos_in(copy):
        return None
    return tail if sum(not isinstance(node, Block) for node in tree.statements(copy)) <= _MAX_COPIED else None


def _ends_with(tail: tuple[Stmt, ...], end: tuple[Stmt, ...]) -> bool:
    return len(end) <= len(tail) and list(map(text, tail[-len(end) :])) == list(map(text, end))


def _spliced(body: Block, replacements: dict[Stmt, tuple[Stmt, ...]]) -> Block:
    def in_block(node: Stmt) -> Stmt:
        if not isinstance(node, Block):
            return node
        return Block(tuple(new for item in node.items for new in replacements.get(item, (item,))))

    return tree.transform_statements(body, in_block)
