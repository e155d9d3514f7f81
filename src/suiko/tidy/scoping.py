"""Declares each local where the project would: in the innermost block that uses it, and with its first value.

Player *p;                      for (i = 0; i < 2; i++) {
for (i = 0; i < 2; i++) {           Player *p = &gPlayers[i];
    p = &gPlayers[i];
"""

import re
from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.transforms.naming import is_generated, with_new_names
from suiko.c.tree import Block, Declare, Stmt, Unit
from suiko.c.types import Array, Struct, is_same_type
from suiko.macros.style.declaring import Declaring
from suiko.search.draft import Draft, Edit, names_in

# `sprite2`, for want of a better name that was free.
_NUMBERED = re.compile(r"[a-z]\w*[A-Za-z]\d\d?")


def scoped(draft: Draft, habits: Declaring) -> Iterator[Unit]:
    """The ways to try, the one with most of the habits first. Unoptimised code shows the order of the declarations."""
    if draft.has_shadowing or build.has_labels(draft.function.body):
        return
    inner = draft.apply(list(_moves_inwards(draft))) if habits.in_inner_blocks else draft.unit
    for unit in dict.fromkeys([inner, draft.unit]):
        unit = tree.transform(unit, _with_first_values) if habits.with_values else unit
        yield _with_names_again(Draft(unit, draft.outer, draft.is_declared))


def _is_plain(local: Declare) -> bool:
    return not (local.storage or local.initial or local.suffix or isinstance(local.type, Array | Struct))


def _moves_inwards(draft: Draft) -> Iterator[Edit]:
    """Only into a block that sets it before all else, since a loop's body would otherwise lose its last value."""
    moving: dict[Block, list[Declare]] = {}
    for local in draft.function.body.items:
        if isinstance(local, Declare) and _is_plain(local) and (uses := draft.uses_of(local.name)):
            setting = draft.statement(uses[0])
            home, assigned = draft.parent[setting], build.as_assignment(setting)
            is_set_first = assigned and assigned[0] is uses[0] and local.name not in names_in(assigned[1])
            if is_set_first and _can_declare(draft, home) and all(_stays_in(draft, use, home) for use in uses):
                assert isinstance(home, Block)
                moving.setdefault(home, []).append(local)
    for home, declared in moving.items():
        moved = (tree.altered(local) for local in declared)
        yield Edit({**dict.fromkeys(declared, ()), home: Block((*moved, *home.items))})


def _can_declare(draft: Draft, home: tree.Node) -> bool:
    return isinstance(home, Block) and isinstance(draft.parent[home], tree.If | tree.Loop)


def _stays_in(draft: Draft, use: tree.Name, home: tree.Node) -> bool:
    """An address may outlive the block."""
    parent = draft.parent[use]
    return draft.holds(home, use) and not (isinstance(parent, tree.Unary) and parent.op == "&")


def _with_first_values(node: tree.Node) -> tree.Node:
    """C89 has the declarations first, so only the assignments that come straight after them can join them."""
    if not isinstance(node, Block):
        return node
    declared = {item.name: item for item in node.items[: _count_declarations(node)] if isinstance(item, Declare)}
    rest, initialised = list(node.items[len(declared) :]), []
    if any(local.initial for local in declared.values()):
        return node
    while rest and not rest[0].shares_line and (assigned := build.as_assignment(rest[0])):
        local = declared.get(text(assigned[0]))
        if not local or not _is_plain(local) or local.name in names_in(assigned[1]):
            break
        initialised.append(tree.altered(declared.pop(local.name), initial=assigned[1]))
        rest.pop(0)
    # A value may name a local that has none yet, to take its address.
    is_named = any(not declared.keys().isdisjoint(names_in(local)) for local in initialised)
    ordered = (*declared.values(), *initialised) if is_named else (*initialised, *declared.values())
    return Block((*ordered, *rest))


def _count_declarations(block: Block) -> int:
    return next((at for at, item in enumerate(block.items) if not isinstance(item, Declare)), len(block.items))


def _with_names_again(draft: Draft) -> Unit:
    """`player2` can be `p` too, once the other `p` has a block to itself."""
    names: dict[str, str] = {}
    bearers: dict[str, list[Declare]] = {name: [local] for name, local in draft.locals.items()}
    for local in draft.locals.values():
        if _NUMBERED.fullmatch(local.name) and not is_generated(local.name):
            for name, others in bearers.items():
                if not _NUMBERED.fullmatch(name) and all(_may_share(draft, local, other) for other in others):
                    names[local.name] = name
                    others.append(local)
                    break
    return with_new_names(draft.unit, names)


def _may_share(draft: Draft, one: Declare, other: Declare) -> bool:
    is_in_sight = draft.holds(draft.parent[one], other) or draft.holds(draft.parent[other], one)
    return is_same_type(one.type, other.type) and not is_in_sight and not is_generated(other.name)


def spaced(unit: Unit) -> Unit:
    """With an empty line after a block's declarations, and after a loop or a `switch`."""

    def with_lines(node: tree.Node) -> tree.Node:
        if not isinstance(node, Block):
            return node
        items: list[Stmt] = []
        for before, item in zip((None, *node.items), node.items, strict=False):
            ends_a_part = isinstance(before, tree.Loop | tree.Switch | Declare) and not item.shares_line
            is_another_declaration = isinstance(before, Declare) and isinstance(item, Declare | tree.Verbatim)
            items += [tree.Verbatim(""), item] if ends_a_part and not is_another_declaration else [item]
        return Block(tuple(items))

    return Unit(unit.preamble, tree.transform(unit.function, with_lines))
