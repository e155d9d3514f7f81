"""IDO gives every local a place on the stack, from the top down in the order of their declarations."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from suiko.c.scope import Scope
from suiko.c.tree import Declare
from suiko.c.types import Array, Struct, Type


def _below(cursor: int, ctype: Type, scope: Scope) -> int:
    align = max(scope.align_of(ctype), 4 if isinstance(ctype, Array | Struct) else 1)
    return cursor - (scope.size_of(ctype) or 4) & -align


def places(declared: Sequence[Declare], scope: Scope) -> list[int]:
    """Counted from the stack pointer at entry."""
    found = [0]
    for declaration in declared:
        found.append(_below(found[-1], declaration.type, scope))
    return found[1:]


def _padding(cursor: int, end: int, scope: Scope) -> Iterator[Type]:
    """What takes the cursor down to the end, and no further."""
    while cursor > end:
        size = next(size for size in (4, 2, 1) if cursor % size == 0 and cursor - size >= end)
        count = (cursor - end) // 4 if size == 4 else 1
        yield scope.integer(size, True) if count == 1 else Array(scope.integer(4, True), count)
        cursor -= size * count


def laid_out(
    declared: Sequence[Declare], homes: Mapping[str, int], scope: Scope, pad: Callable[[Type], Declare], depth: int = 0
) -> list[Declare]:
    """Those with a home get it. The others fill the gaps, and padding what is left, down to `depth` at least."""
    loose = [declaration for declaration in declared if declaration.name not in homes]
    ordered: list[Declare] = []
    cursor = 0
    for declaration in sorted((d for d in declared if d.name in homes), key=lambda d: -homes[d.name]):
        home = homes[declaration.name]
        top = home + (scope.size_of(declaration.type) or 4)
        for other in list(loose):
            if _below(cursor, declaration.type, scope) > home and _below(cursor, other.type, scope) >= top:
                ordered.append(other)
                loose.remove(other)
                cursor = _below(cursor, other.type, scope)
        for ctype in _padding(cursor, top, scope):
            if _below(cursor, declaration.type, scope) > home:
                ordered.append(pad(ctype))
                cursor = _below(cursor, ctype, scope)
        ordered.append(declaration)
        cursor = _below(cursor, declaration.type, scope)
    ordered += loose
    return ordered + list(map(pad, _padding([0, *places(ordered, scope)][-1] & -4, depth & -4, scope)))
