"""Which other integer types are worth trying for a value.

GCC warns of a test that the type decides, as `u8` does `x == 0x660B`, and of a pointer made from a narrow value.
Under `-Werror` that fails a whole batch, so such types are not offered.
"""

from collections.abc import Iterable

from suiko.c.semantics import COMPARISONS, MIRRORS, literal_value, wrapped
from suiko.c.tree import Binary, Cast, Expr
from suiko.c.types import Int, Pointer, Type
from suiko.search.draft import Draft

_INTEGERS = (Int(4, True), Int(4, False), Int(2, True), Int(2, False), Int(1, False), Int(1, True))
_VALUES_OF_A_HALFWORD = 1 << 16


def mask_of(size: int) -> int:
    """0xFF for one byte."""
    return (1 << 8 * size) - 1


def other_integers(draft: Draft, ctype: Type, uses: Iterable[Expr] = (), inner: Type | None = None) -> list[Type]:
    """Those that suit all the `uses`. For a cast, `inner` is the type of its operand."""
    uses = list(uses)
    others = (other for other in _INTEGERS if other != ctype)
    return [draft.scope.spelled(other) for other in others if all(_suits(draft, use, other, inner) for use in uses)]


def _range_of(ctype: Int) -> range:
    count = mask_of(ctype.size) + 1
    return range(-count // 2, count // 2) if ctype.signed else range(count)


def _converted(values: range, ctype: Int) -> range:
    """What they may be after a cast."""
    all_fit = wrapped(values[0], ctype) == values[0] and wrapped(values[-1], ctype) == values[-1]
    return values if all_fit else _range_of(ctype)


def _suits(draft: Draft, use: Expr, ctype: Int, inner: Type | None) -> bool:
    values = _converted(_range_of(inner), ctype) if isinstance(inner, Int) else _range_of(ctype)
    while isinstance(parent := draft.parent[use], Cast) and isinstance(parent.type, Int):
        use, ctype, values = parent, parent.type, _converted(values, parent.type)
    if isinstance(parent, Cast) and isinstance(parent.type, Pointer):
        return ctype.size == 4
    is_narrow = values.stop - values.start <= _VALUES_OF_A_HALFWORD
    if is_narrow and isinstance(parent, Binary) and parent.op in COMPARISONS:
        return _can_go_either_way(parent, use, values)
    return True


def _can_go_either_way(test: Binary, use: Expr, values: range) -> bool:
    if test.left is use:
        relation, bound = test.op, literal_value(test.right)
    else:
        relation, bound = MIRRORS[test.op], literal_value(test.left)
    if bound is None:
        return True
    if relation in ("==", "!="):
        return bound in values
    # `x < bound` needs a value below the bound, and `x > bound` one above it.
    return bound in (values[1:] if relation in ("<", ">=") else values[:-1])
