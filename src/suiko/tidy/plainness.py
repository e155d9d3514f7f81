"""Edits that make C plainer, and a descent through those that keep its match."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.blemishes import OffsetCast, blemishes, is_trick, offset_cast
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.tokens import integer_value, tokenize
from suiko.c.tree import Expr, Node, Unit
from suiko.c.types import Array, Float, Pointer, Struct, Type, converts_silently, decayed, unqualified
from suiko.c.undefined import undefined_in
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites import REWRITES
from suiko.tidy.list_macros import ListMacros

# Gives the expansion of each of the project's macros that takes one argument.
Macros = Callable[[], Mapping[str, str]]
_ROUNDS, _MAX_VARIANTS, _MAX_COMBINATIONS, _MAX_ARGUMENTS = 12, 64, 16, 6
# A batch takes a compiler about as long, however large the function.
_NODES_IN_A_BATCH = 50_000
_BLEMISHES = {"goto": 30, "trick": 20, "offset cast": 15}
_NODES: dict[type[Node], float] = {
    tree.Cast: 3,
    tree.Declare: 2,
    tree.Label: 5,
    tree.Conditional: 2.5,
    tree.Evaluate: -0.2,
}
_LOOPS = {"for": 0, "while": 1, "do": 3}
# Those of the search's rewrites that can undo what it, or a person in a hurry, has done.
_UNDOING = frozenset({
    "inline_variable", "drop_or_split_declaration", "test_first", "reshape_loop", "move_start", "respell_update",
    "respell_element", "through_pointer", "unfold_assignment", "nest_conditions", "swap_arms", "respell_number",
    "swap_operands", "retype_literal",
})  # fmt: skip


def ugliness(unit: Unit, outer: Scope) -> float:
    total = float(sum(_BLEMISHES[kind] for kind, _ in blemishes(unit.function, Typer(scope_of(unit, outer)))))
    for node in tree.walk(unit.function):
        total += 0.3 + _NODES.get(type(node), 0) + getattr(node, "shares_line", False)
        if isinstance(node, tree.Loop):
            total += _LOOPS[node.form]
        elif isinstance(node, tree.Binary):
            # `4 + x`, and an assignment inside an expression.
            total += 0.5 * (isinstance(node.left, tree.Constant) and not isinstance(node.right, tree.Constant))
            total += 2 * sum(isinstance(side, tree.Assign) for side in (node.left, node.right))
        elif isinstance(node, tree.Constant):
            total += 0.2 * node.spelling.upper().endswith(("U", "L"))
    return round(total, 2)


def _is_silent(own: Type, wanted: Type) -> bool:
    if isinstance(own, Pointer) and isinstance(wanted, Pointer):
        return converts_silently(own.to, wanted.to)
    return not isinstance(own, Pointer) and not isinstance(wanted, Pointer)


def _undone(draft: Draft, node: Node) -> Iterator[Edit]:
    # One that a compiler would only warn of the lack of is needed all the same.
    if isinstance(node, tree.Cast) and _is_silent(decayed(draft.typer(node.operand)), node.type):
        yield Edit({node: node.operand})
    if isinstance(node, tree.Stmt) and node.shares_line:
        yield Edit({node: tree.altered(node, shares_line=False)})
    if is_trick(node, draft.function):
        if isinstance(node, tree.Declare):
            yield Edit(
                {node: tree.altered(node, type=unqualified(node.type), suffix="") if draft.uses.get(node.name) else ()}
            )
        else:
            yield Edit({node: node.body.items if isinstance(node, tree.Loop) else getattr(node, "then").items})  # noqa: B009
    if isinstance(node, tree.Label):
        yield from _without_goto(draft, node)


def _without_goto(draft: Draft, label: tree.Label) -> Iterator[Edit]:
    """A goto may say no more than `break`, `continue`, a short tail that returns, or an `if` around what it skips."""
    jumps = [node for node in draft.nodes if isinstance(node, tree.Jump) and node.label == label.name]
    items, index = draft.place(label)
    tail = items[index + 1 :]
    is_last = draft.parent[label] is draft.function.body
    ways: list[tuple[tree.Stmt, ...]] = [(), (tree.Jump("break"),), (tree.Jump("continue"),)]
    if len(tail) <= 3 and (build.leaves(tail) or is_last) and not any(isinstance(item, tree.Label) for item in tail):
        ways.append(tail if build.leaves(tail) else (*tail, tree.Return()))
    for way in ways:
        yield Edit({label: (), **dict.fromkeys(jumps, way)})
    for at, test in enumerate(items[:index]):
        if isinstance(test, tree.If) and not test.otherwise and list(test.then.items) == jumps:
            skipped = items[at + 1 : index]
            around = tree.If(build.negated(test.condition, draft.typer), tree.Block(skipped))
            yield Edit({draft.parent[label]: tree.Block((*items[:at], around, *tail))})


def _member_at(scope: Scope, owner: Expr, ctype: Type, offset: int, wanted: Type) -> Expr | None:
    if isinstance(ctype, Array) and (size := scope.size_of(ctype.of)):
        return _member_at(scope, tree.Index(owner, build.integer(offset // size)), ctype.of, offset % size, wanted)
    if isinstance(ctype, Struct) and (offset or ctype != wanted):
        inside = (
            m
            for m in scope.members(ctype)
            if m.offset <= offset < m.offset + (scope.size_of(m.type) or 0) and not m.width
        )
        found = (_member_at(scope, build.member(owner, m.name), m.type, offset - m.offset, wanted) for m in inside)
        return next(filter(None, found), None)
    fits = scope.size_of(ctype) == scope.size_of(wanted) and isinstance(ctype, Float) == isinstance(wanted, Float)
    return owner if fits and not offset else None


def _accessed(draft: Draft, cast: Node, member: Expr) -> dict[Node, Node]:
    parent = draft.parent[cast]
    return {parent: member} if isinstance(parent, tree.Unary) and parent.op == "*" else {cast: build.address_of(member)}


def _with_members(draft: Draft) -> Iterator[Unit]:
    """Offset casts become members: of the project's struct if it has one there, or else of a new one."""
    by_base: dict[str, list[tuple[Node, OffsetCast]]] = {}
    for node in draft.nodes:
        if (found := offset_cast(node, draft.typer)) and found.offset is not None and found.offset >= 0:
            pointer = decayed(draft.typer(found.base))
            to = pointer.to if isinstance(pointer, Pointer) else None
            if member := isinstance(to, Struct) and _member_at(
                draft.scope, build.dereference(found.base), to, found.offset, found.to
            ):
                yield draft.apply([Edit(_accessed(draft, node, member))])
            else:
                by_base.setdefault(text(found.base), []).append((node, found))
    for name, casts in by_base.items():
        tags = (f"Unk{number}_{draft.function.name}" for number in range(1, 1000))
        struct = Struct(next(tag for tag in tags if not draft.scope.record(tag)))
        members, end = list[tree.Declare](), 0
        for offset, ctype in sorted({found.offset or 0: found.to for _, found in casts}.items()):
            if offset >= end and (size := draft.scope.size_of(ctype)):
                members += [tree.Declare(f"pad{end:X}", Array(draft.scope.integer(1, False), offset - end))] * (
                    offset > end
                )
                members, end = [*members, tree.Declare(f"unk{offset:X}", ctype)], offset + size
        known = [(node, found) for node, found in casts if f"unk{found.offset:X}" in (m.name for m in members)]
        variable = draft.locals.get(name)
        for retyped in ({variable: tree.altered(variable, type=Pointer(struct))}, {}) if variable else ({},):
            changes = dict[Node, Node](retyped.items())
            for node, found in known:
                base = found.base if retyped else tree.Cast(Pointer(struct), found.base)
                changes |= _accessed(draft, node, tree.Field(base, f"unk{found.offset:X}", True))
            unit = draft.apply([Edit(changes)])
            yield Unit(
                tree.Block((tree.StructDefinition(struct.tag, tuple(members)), *unit.preamble.items)), unit.function
            )


def _as_macro(draft: Draft, node: Node, macros: Macros) -> Iterator[Edit]:
    """A project that turns an offset into a pointer in many places has a macro for it."""
    if not isinstance(node, tree.Cast) or not offset_cast(node, draft.typer):
        return
    for argument in [inner for inner in tree.walk(node.operand) if isinstance(inner, Expr)][1:_MAX_ARGUMENTS]:
        rest = set(_marks(text(node.operand).replace(text(argument), "", 1)))
        for name, expansion in macros().items():
            if rest and _marks(expansion) == rest:
                call = tree.Call(tree.Name(name), (argument,))
                yield Edit({node: call if re.match(r"[(\s]*void\s*\*", expansion) else tree.Cast(node.type, call)})


@lru_cache(maxsize=4096)
def _marks(code: str) -> frozenset[str | int]:
    """The members and numbers in it."""
    numbers = filter(None, map(integer_value, tokenize(code)))
    return frozenset([*re.findall(r"(?:\.|->)\s*([A-Za-z_]\w*)", code), *numbers])


def _edits(draft: Draft, macros: Macros) -> Iterator[Edit]:
    rewrites = [rewrite for rewrite in REWRITES if rewrite.name in _UNDOING]
    for node in draft.nodes[draft.order[draft.function] :]:
        yield from _undone(draft, node)
        yield from _as_macro(draft, node, macros)
        yield from (
            edit
            for one in rewrites
            if isinstance(node, one.kinds)
            for edit in one.edits(draft, node)
            if not edit.declare
        )


class Trial(NamedTuple):
    # Compiles a batch, and says of each whether it matches.
    still_match: Callable[[Sequence[Unit]], list[bool]]
    has_time: Callable[[], bool]


class _Offer(NamedTuple):
    key: str
    edit: Edit
    unit: Unit


def plainest(unit: Unit, outer: Scope, is_declared: bool, macros: Macros, lists: ListMacros, trial: Trial) -> Unit:
    """Or the plainest so far, when time is up."""
    refused: set[str] = set()
    for _ in range(_ROUNDS):
        if not trial.has_time():
            break
        draft = Draft(unit, outer, is_declared)
        # A macro is known by its whole shape, so those go before any other edit.
        folds = {key: edit for edit in lists.edits(draft) if (key := _change(draft, edit)) not in refused}
        edits = folds.values() if folds else _edits(draft, macros)
        plainer = _plainer(draft, _offers(draft, edits, refused), trial)
        kept = []
        for offer, holds in zip(plainer, trial.still_match([o.unit for o in plainer]) if plainer else (), strict=False):
            if holds:
                kept.append(offer)
            else:
                refused.add(offer.key)
        if kept:
            unit = _together(draft, kept, trial)
        elif folds:
            refused.update(folds)
        elif len(plainer) < _batch_size(draft):
            break
    return unit


def _batch_size(draft: Draft) -> int:
    return max(2, min(_MAX_VARIANTS, _NODES_IN_A_BATCH // len(draft.nodes)))


def _offers(draft: Draft, edits: Iterable[Edit], refused: set[str]) -> Iterator[_Offer]:
    seen = set(refused)
    for edit in edits:
        key = _change(draft, edit)
        if key not in seen:
            seen.add(key)
            yield _Offer(key, edit, draft.apply([edit]))
    for unit in _with_members(draft):
        if text(unit) not in seen:
            yield _Offer(text(unit), Edit({}), unit)


def _plainer(draft: Draft, offers: Iterator[_Offer], trial: Trial) -> list[_Offer]:
    """One batch of the plainest. Rating an offer takes as long as the function is, so time may run out on the way."""
    now, rated = ugliness(draft.unit, draft.outer), []
    faults = len(undefined_in(draft.unit, draft.outer))
    for offer in offers:
        if not trial.has_time():
            break
        rating = ugliness(offer.unit, draft.outer)
        # Dropping a store can leave a match that reads whatever the register holds.
        if rating < now and len(undefined_in(offer.unit, draft.outer)) <= faults:
            rated.append((rating, offer))
    rated.sort(key=lambda pair: pair[0])
    return [offer for _, offer in rated[: _batch_size(draft)]]


def _change(draft: Draft, edit: Edit) -> str:
    """One that has failed is known by what it changes, since the rest of the function moves on."""
    return repr([(text(old), text(draft.statement(old))[:80], _spelled(new)) for old, new in edit.replace.items()])


def _spelled(new: Node | tuple[tree.Stmt, ...]) -> str:
    return " ".join(map(text, new)) if isinstance(new, tuple) else text(new)


def _together(draft: Draft, kept: list[_Offer], trial: Trial) -> Unit:
    """As many edits of different statements as match together."""
    best = kept[0]
    if not best.edit.replace or not trial.has_time():
        return best.unit
    apart: list[Edit] = []
    taken: set[Node] = set()
    for offer in kept:
        statements = set(map(draft.statement, offer.edit.replace))
        if statements and taken.isdisjoint(statements):
            apart.append(offer.edit)
            taken |= statements
    units = [draft.apply(apart[:count]) for count in range(len(apart), 1, -1)[:_MAX_COMBINATIONS]]
    verdicts = trial.still_match(units) if units else []
    return next((unit for unit, holds in zip(units, verdicts, strict=False) if holds), best.unit)
