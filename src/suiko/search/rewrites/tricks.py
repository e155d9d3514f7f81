"""Code that does nothing, but that compilers notice. Macros and dead code left such things in the originals."""

from suiko.c import build, tree
from suiko.c.build import block
from suiko.c.printer import text
from suiko.c.types import Float, Int, Pointer, qualified
from suiko.search import hazards
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.registry import Offers, Safety, rewrite

_MAX_TESTED_VALUES = 4


@rewrite(Safety.TRICK, 0.6, tree.Evaluate, tree.If)
def wrap_like_a_macro(draft: Draft, node: tree.Stmt) -> Offers:
    """GCC weighs what is inside a loop more when it allocates registers; IDO starts a new block.

    a = b;    ->    do { a = b; } while (0);
    """
    if not build.jumps_out(node, "break") and not build.jumps_out(node, "continue"):
        yield tree.Loop("do", build.integer(0), block(node))
    items, index = draft.place(node)
    for count in (2, 3):
        run = items[index : index + count]
        if len(run) == count and all(isinstance(item, tree.Evaluate) for item in run):
            on_one_line = block(*(tree.altered(item, shares_line=True) for item in run))
            yield Edit({**dict.fromkeys(run, ()), node: tree.Loop("do", build.integer(0), on_one_line)})


@rewrite(Safety.TRICK, 0.5, tree.Evaluate, tree.Return, only=("ido",), unless=hazards.reads_memory)
def add_empty_test(draft: Draft, node: tree.Stmt) -> Offers:
    """A use lengthens a variable's live range, and raises its claim to a register.

    f(a);    ->    f(a); if (a) {}
                   if (1) {} f(a);
    """
    yield tree.If(build.integer(1), block()), node
    used = (inner for inner in tree.walk(node) if isinstance(inner, tree.Name | tree.Field))
    values = {text(inner): inner for inner in used if isinstance(draft.typer(inner), Int | Pointer | Float)}
    for value in list(values.values())[:_MAX_TESTED_VALUES]:
        if not tree.has_effects(value):
            yield node, tree.If(value, block())


@rewrite(Safety.TRICK, 0.4, tree.Declare)
def keep_in_memory(draft: Draft, node: tree.Declare) -> Offers:
    """It forces a spill.

    int a;    ->    volatile int a;
    """
    uses = draft.uses_of(node.name)
    is_addressed = any(draft.is_written(use) and type(draft.parent[use]) is tree.Unary for use in uses)
    is_scalar = isinstance(node.type, Int | Float | Pointer) and not node.type.volatile
    if is_scalar and draft.is_local(node) and not is_addressed:
        yield tree.altered(node, type=qualified(node.type, "volatile"))


@rewrite(Safety.TRICK, 0.5, tree.If, only=("agbcc",))
def repeat_test(draft: Draft, node: tree.If) -> Offers:
    """GCC drops the second test late, and leaves a branch over a jump where it would have had one branch.

    if (a && b) { f(); }    ->    if (a && (b && b)) { f(); }
    """
    if tree.has_effects(node.condition):
        return
    last = node.condition
    while isinstance(last, tree.Binary) and last.op in ("&&", "||"):
        last = last.right
    for symbol in ("&&", "||"):
        yield Edit({last: tree.Binary(symbol, last, tree.altered(last))})
