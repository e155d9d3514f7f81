"""The order and number of locals, and the blocks that they are declared in."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.transforms.frames import laid_out, places
from suiko.c.tree import Declare
from suiko.c.types import Array, Struct, Type
from suiko.search import hazards
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite

# With this many locals, one word of padding is not tried before each of them.
_MANY_LOCALS = 24
_MAX_FRAME_DEPTHS = 6


@rewrite(Safety.PRESERVING, 2, Declare)
def reorder_locals(draft: Draft, node: Declare) -> Offers:
    """Their order decides their places on the stack, and breaks ties for registers.

    int a; int b; int c;    ->    int b; int c; int a;
    """
    if not draft.is_local(node):
        return
    items, index = draft.place(node)
    for at, other in enumerate(items):
        # Exchanging it with the one just before is that one's edit.
        if not isinstance(other, Declare) or at in (index, index - 1):
            continue
        passed = items[min(at, index) : max(at, index) + 1]
        if not any(isinstance(item, Declare) and item.initial for item in passed):
            yield Edit({node: (), other: (node, other) if at < index else (other, node)})


@rewrite(Safety.PRESERVING, 2, Declare)
def drop_or_split_declaration(draft: Draft, node: Declare) -> Offers:
    """An unused local goes, and a first value becomes a statement, which other rewrites can move.

    int a = 1;    ->    int a; a = 1;
    """
    if not draft.is_local(node):
        return
    if not node.initial:
        if node.name not in draft.uses:
            yield ()
        return
    is_last = not any(isinstance(item, Declare) for item in draft.rest(node))
    if is_last and not isinstance(node.type, Array | Struct) and not node.type.const:
        yield tree.altered(node, initial=None), tree.Evaluate(tree.Assign("", tree.Name(node.name), node.initial))


@rewrite(Safety.PRESERVING, 2, tree.Function, only=("ido",))
def add_unused_local(draft: Draft, node: tree.Function) -> Offers:
    """IDO gives a place on the stack even to a local that is optimised away.

    int a;    ->    int pad[2]; int a;
    """
    word = draft.scope.integer(4, True)
    for ctype in (word, Array(word, 2), Array(word, 3)):
        padding = draft.new_local("pad", ctype)
        yield Edit({}, padding)
        if ctype is word and len(draft.locals) >= _MANY_LOCALS:
            continue
        for item in node.body.items:
            if isinstance(item, Declare):
                yield Edit({item: (padding, item)})


@rewrite(Safety.PRESERVING, 60, tree.Function, only=("ido",))
def fit_frame(draft: Draft, node: tree.Function) -> Offers:
    """The order and the padding that put each local where the target has it, in one step.

    int a; int b;    ->    int b; int pad; int a;        if the target has `b` at -4 and `a` at -12
    """
    own = [item for item in node.body.items if isinstance(item, Declare) and draft.is_local(item)]
    if not draft.slots or any(local.initial for local in own):
        return
    homes, depths = _wanted_frame(draft, own)
    used = [local for local in own if local.name in draft.uses]
    statements = [item for item in node.body.items if item not in own]
    for depth in depths[:_MAX_FRAME_DEPTHS]:
        ordered = laid_out(used, homes, draft.scope, partial(_padding, _padding_names(draft)), depth)
        yield Edit({node.body: tree.Block((*ordered, *statements))})


def _wanted_frame(draft: Draft, own: list[Declare]) -> tuple[dict[str, int], list[int]]:
    """Where each local should start, and how far down the locals might reach. All count from the frame's top."""
    starts = places(own, draft.scope)
    depth = starts[-1] if starts else 0
    homes: dict[str, int] = {}
    depths = {0}
    for wanted, found in sorted(draft.slots):
        for local, start in zip(own, starts, strict=True):
            if start <= found < start + (draft.scope.size_of(local.type) or 4):
                homes[local.name] = wanted - (found - start)
                break
        else:
            # The compiler's own spills lie beneath the locals, and move with their end, give or take its alignment.
            if found < depth:
                shifted = depth + wanted - found
                depths |= {shifted, shifted + 4}
    return homes, sorted(depths)


def _padding_names(draft: Draft) -> Iterator[str]:
    for number in count(1):
        name = f"pad{number}" if number > 1 else "pad"
        if name not in draft.uses:
            yield name


def _padding(names: Iterator[str], ctype: Type) -> Declare:
    return Declare(next(names), ctype)


@rewrite(Safety.RISKY, 3, tree.Evaluate, tree.Return, only=("ido",))
def declare_in_block(draft: Draft, node: tree.Stmt) -> Offers:
    """With -g3, a block that declares something ends in a label, which no instruction is moved past.

    int t; if (a) { t = f(); g(t); }    ->    if (a) { int t; t = f(); g(t); }
    """
    arm = draft.parent[node]
    # It starts from the block's last statement, since that is where the code differs.
    if not isinstance(arm, tree.Block) or arm.items[-1] is not node:
        return
    if isinstance(draft.parent[arm], tree.Function | tree.Switch):
        return
    if any(isinstance(item, Declare) for item in arm.items):
        return
    inside = set(tree.walk(arm))
    for local in draft.function.body.items:
        if isinstance(local, Declare) and not local.initial and inside.issuperset(draft.uses_of(local.name)):
            yield Edit({local: (), arm: tree.Block((local, *arm.items))})
    yield Edit({arm: tree.Block((draft.new_local("pad", draft.scope.integer(4, True)), *arm.items))})


@rewrite(Safety.PRESERVING, 2, tree.Evaluate, only=("ido",), unless=hazards.lends_its_target)
def open_block(draft: Draft, node: tree.Evaluate) -> Offers:
    """Such a block also starts with a label. It holds a local from its first value to its last use, or to the end.

    int t; t = f(); g(t); h();    ->    { int t = f(); g(t); } h();
    """
    assigned = build.as_assignment(node)
    local = draft.locals.get(text(assigned[0])) if assigned else None
    if not assigned or not local or not draft.is_local(local) or local.initial:
        return
    value, onwards = assigned[1], (node, *draft.rest(node))
    users = [_index_of_holder(draft, use, onwards) for use in draft.uses[local.name]]
    if -1 in users or users[0] != 0 or tree.mentions(value, local.name):
        return
    for end in dict.fromkeys([users[-1] + 1, len(onwards)]):
        inside = onwards[1:end]
        if not any(map(build.has_labels, inside)):
            opened = tree.Block((tree.altered(local, initial=value, origin=node.origin), *inside))
            yield Edit({local: (), node: (opened,), **dict.fromkeys(inside, ())})


def _index_of_holder(draft: Draft, node: tree.Node, statements: tuple[tree.Stmt, ...]) -> int:
    """-1 if none of the statements holds the node."""
    for outer in draft.ancestors(node):
        if outer in statements:
            return statements.index(outer)
    return -1
