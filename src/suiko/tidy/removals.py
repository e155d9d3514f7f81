"""Edits that take away a cast, a trick, a goto or a second pointer for the same purpose."""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.blemishes import is_trick, repeated_test
from suiko.c.semantics import literal_value
from suiko.c.tree import Node, Stmt
from suiko.c.types import Int, Pointer, Struct, Type, converts_silently, decayed, unqualified
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.variables import merge_variables

# A tail of up to this many statements is copied to each `goto` that leads to it.
_MAX_COPIED_TAIL = 3
# By the comparison, and whether the range has only two values: how its ends are tested, and what joins the tests.
_BOUNDS = {
    ("<=", False): (">=", "&&", "<="),
    ("<=", True): ("==", "||", "=="),
    (">", False): ("<", "||", ">"),
    (">", True): ("!=", "&&", "!="),
}


def removals(draft: Draft, node: Node) -> Iterator[Edit]:
    if isinstance(node, tree.Cast) and _needs_no_cast(decayed(draft.typer(node.operand)), node.type):
        yield Edit({node: node.operand})
    if isinstance(node, Stmt) and node.shares_line:
        yield Edit({node: tree.altered(node, shares_line=False)})
    if is_trick(node, draft.function, draft.uses):
        yield Edit({node: _without_trick(draft, node)})
    if isinstance(node, tree.Label):
        yield from _without_goto(draft, node)
    if isinstance(node, tree.Binary):
        yield from _as_a_range(node)
    if isinstance(node, tree.Declare):
        yield from _merged_with_its_like(draft, node)


def _as_a_range(test: tree.Binary) -> Iterator[Edit]:
    """Compilers test both bounds at once.

    (u32)(a - 5) <= 3    ->    a >= 5 && a <= 8              (u8)(a - 5) > 1    ->    a != 5 && a != 6
    """
    match test:
        case tree.Binary(
            "<=" | ">", tree.Cast(Int(signed=False), tree.Binary("+" | "-", value, start) as moved), width
        ):
            distance, span = literal_value(start), literal_value(width)
            if distance is None or span is None or tree.has_effects(value):
                return
            least = distance if moved.op == "-" else -distance
            low, joiner, high = _BOUNDS[test.op, span == 1]
            ends = (tree.Binary(op, value, build.integer(end)) for op, end in ((low, least), (high, least + span)))
            yield Edit({test: tree.Binary(joiner, *ends)})


def _merged_with_its_like(draft: Draft, local: tree.Declare) -> Iterator[Edit]:
    """One `sprite` for each of several in turn. Other variables of one type seldom have one purpose."""
    if isinstance(local.type, Pointer) and isinstance(local.type.to, Struct) and local.name[-1].isdigit():
        # The first that it can join has the plainest name.
        edits = merge_variables.edits(draft, local)
        yield from [edit for edit in edits if not _sets_a_parameter(draft, edit)][:1]


def _sets_a_parameter(draft: Draft, merging: Edit) -> bool:
    heirs = {new.name for new in merging.replace.values() if isinstance(new, tree.Name)}
    return any(draft.is_parameter(draft.locals[name]) for name in heirs)


def _needs_no_cast(own: Type, wanted: Type) -> bool:
    """One that a compiler would only warn of the lack of is needed all the same."""
    if isinstance(own, Pointer) and isinstance(wanted, Pointer):
        return converts_silently(own.to, wanted.to)
    return not isinstance(own, Pointer) and not isinstance(wanted, Pointer)


def _without_trick(draft: Draft, node: Node) -> Replacement:
    """What is left of it.

    do { f(); } while (0);    ->    f();              volatile int a;    ->    int a;
    """
    if isinstance(node, tree.Loop):
        return node.body.items
    if isinstance(node, tree.If):
        twice = repeated_test(node.condition)
        return draft.replaced(node, {twice: twice.left}) if twice else node.then.items
    assert isinstance(node, tree.Declare)
    return tree.altered(node, type=unqualified(node.type), suffix="") if node.name in draft.uses else ()


def _without_goto(draft: Draft, label: tree.Label) -> Iterator[Edit]:
    """A goto may say no more than `break`, `continue`, a short tail that returns, or an `if` around what it skips.

    if (a) { goto done; } f(); done: g();    ->    if (!a) { f(); } g();
    """
    jumps = [node for node in draft.nodes if isinstance(node, tree.Jump) and node.label == label.name]
    for replacement in _instead_of_a_jump(draft, label):
        yield Edit({label: (), **dict.fromkeys(jumps, replacement)})
    items, index = draft.place(label)
    for at, test in enumerate(items[:index]):
        if isinstance(test, tree.If) and not test.otherwise and list(test.then.items) == jumps:
            skipped = tree.Block(items[at + 1 : index])
            around = tree.If(build.negated(test.condition, draft.typer), skipped)
            yield Edit({draft.parent[label]: build.block(*items[:at], around, *draft.rest(label))})


def _instead_of_a_jump(draft: Draft, label: tree.Label) -> Iterator[tuple[Stmt, ...]]:
    yield from ((), (tree.Jump("break"),), (tree.Jump("continue"),))
    tail = draft.rest(label)
    if len(tail) > _MAX_COPIED_TAIL or any(isinstance(item, tree.Label) for item in tail):
        return
    if build.leaves(tail):
        yield tail
    elif draft.parent[label] is draft.function.body:
        yield (*tail, tree.Return())
