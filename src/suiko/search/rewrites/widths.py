"""Which other integer types are worth trying for a value."""

from collections.abc import Iterable

from suiko.c.loops import MIRRORS
from suiko.c.semantics import COMPARISONS, literal_value, wrapped
from suiko.c.tree import Binary, Cast, Expr
from suiko.c.types import Int, Pointer, Type
from suiko.search.draft import Draft

_INTEGERS = (Int(4, True), Int(4, False), Int(2, True), Int(2, False), Int(1, False), Int(1, True))


def other_integers(draft: Draft, ctype: Type, uses: Iterable[Expr] = (), inner: Type | None = None) -> list[Type]:
    """Those that suit all the `uses`. For a cast, `inner` is the type of its operand."""
    uses = list(uses)
    others = (other for other in _INTEGERS if other != ctype)
    return [draft.scope.spelled(other) for other in others if all(_suits(draft, use, other, inner) for use in uses)]


def _converted(values: range | None, ctype: Int) -> range:
    if values and all(wrapped(end, ctype) == end for end in (values[0], values[-1])):
        return values
    lowest = -(1 << (8 * ctype.size - 1)) if ctype.signed else 0
    return range(lowest, lowest + (1 << 8 * ctype.size))


def _suits(draft: Draft, node: Expr, ctype: Int, inner: Type | None) -> bool:
    """GCC warns of a test that the type decides, and of a pointer made from a narrow value. That can fail a batch."""
    values = _converted(_converted(None, inner) if isinstance(inner, Int) else None, ctype)
    while isinstance(parent := draft.parent[node], Cast) and isinstance(parent.type, Int):
        node, ctype, values = parent, parent.type, _converted(values, parent.type)
    if isinstance(parent, Cast) and isinstance(parent.type, Pointer):
        return ctype.size == 4
    if not isinstance(parent, Binary) or parent.op not in COMPARISONS or values.stop - values.start > 1 << 16:
        return True
    is_left = parent.left is node
    bound, relation = literal_value(parent.right if is_left else parent.left), parent.op
    if bound is None or relation in ("==", "!="):
        return bound is None or bound in values
    splits_below = (relation if is_left else MIRRORS[relation]) in ("<", ">=")
    return bound in (values[1:] if splits_below else values[:-1])
