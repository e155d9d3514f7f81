"""Orders and pads the locals so that each gets the stack slot that the target has for it.

IDO gives every local a slot, used or not, from the top of the frame down in the order of their declarations. If the
target keeps `a` at -12 and `b` at -4, its source declared something between the two:

    Before     After
    s32 a;     s32 b;      -4
    s32 b;     s32 pad;    -8
               s32 a;     -12

Offsets count from the stack pointer at entry, so they are negative.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from suiko.c.scope import Scope
from suiko.c.tree import Declare
from suiko.c.types import Array, Struct, Type

_WORD = 4


def _round_down(offset: int, alignment: int) -> int:
    return offset & -alignment


def _size(ctype: Type, scope: Scope) -> int:
    return scope.size_of(ctype) or _WORD


def _slot_below(bottom: int, ctype: Type, scope: Scope) -> int:
    """The offset that a local gets if those before it reach down to `bottom`."""
    alignment = scope.align_of(ctype)
    if isinstance(ctype, Array | Struct):
        alignment = max(alignment, _WORD)
    return _round_down(bottom - _size(ctype, scope), alignment)


def places(declared: Sequence[Declare], scope: Scope) -> list[int]:
    """The offset of each local."""
    offsets, bottom = [], 0
    for declaration in declared:
        bottom = _slot_below(bottom, declaration.type, scope)
        offsets.append(bottom)
    return offsets


def _padding(top: int, bottom: int, scope: Scope) -> Iterator[Type]:
    """Types that fill the gap between two offsets exactly. Whole words make one array."""
    while top > bottom:
        size = next(size for size in (_WORD, 2, 1) if top % size == 0 and top - size >= bottom)
        count = (top - bottom) // _WORD if size == _WORD else 1
        element = scope.integer(size, True)
        yield element if count == 1 else Array(element, count)
        top -= size * count


class _Frame:
    """The locals that have been declared so far."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.declared: list[Declare] = []
        self.bottom = 0

    def next_slot(self, declaration: Declare) -> int:
        return _slot_below(self.bottom, declaration.type, self._scope)

    def add(self, declaration: Declare) -> None:
        self.bottom = self.next_slot(declaration)
        self.declared.append(declaration)


def laid_out(
    declared: Sequence[Declare], homes: Mapping[str, int], scope: Scope, pad: Callable[[Type], Declare], depth: int = 0
) -> list[Declare]:
    """`homes` has the offsets that are known. The other locals fill the gaps, and padding fills what they leave.

    The frame is then padded down to `depth`, if it does not reach that far.
    """
    known = [declaration for declaration in declared if declaration.name in homes]
    fillers = [declaration for declaration in declared if declaration.name not in homes]
    frame = _Frame(scope)
    for declaration in sorted(known, key=lambda local: -homes[local.name]):
        home = homes[declaration.name]
        top = home + _size(declaration.type, scope)
        # Alignment alone may take it down to its home, so the gap is filled only while it would lie too high.
        for filler in list(fillers):
            if frame.next_slot(declaration) > home and frame.next_slot(filler) >= top:
                frame.add(filler)
                fillers.remove(filler)
        for ctype in _padding(frame.bottom, top, scope):
            if frame.next_slot(declaration) > home:
                frame.add(pad(ctype))
        frame.add(declaration)
    for filler in fillers:
        frame.add(filler)
    for ctype in _padding(_round_down(frame.bottom, _WORD), _round_down(depth, _WORD), scope):
        frame.add(pad(ctype))
    return frame.declared
