"""Finds the members and subscripts that lead to an offset inside a C type."""

from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from suiko.c.scope import Scope
from suiko.c.types import Array, Float, Int, Member, Pointer, Struct, Type

Scales = tuple[int, ...]
_SMALL_BYTES = 8


class Subscript(NamedTuple):
    constant: int
    # Which of the address's indices go in, and what each is multiplied by.
    terms: tuple[tuple[int, int], ...] = ()


class Path(NamedTuple):
    steps: tuple[str | Subscript, ...]
    type: Type
    # How far into the last object the offset is.
    rest: int
    bit_field: Member | None = None


class Access(NamedTuple):
    """A load or store, relative to a pointer."""

    offset: int
    scales: Scales
    size: int
    # For a bit-field: its first bit from the offset, in memory order, and its width.
    bits: tuple[int, int] | None = None
    is_block: bool = False
    # The index goes into a member array as it is, with nothing added.
    is_plain: bool = False


def paths(scope: Scope, pointee: Type, offset: int, scales: Scales, strays: bool = False) -> Iterator[Path]:
    """Every object around the place, outermost first. The first step subscripts the pointer.

    Unless it `strays`, a pointer to a large struct is not taken to reach the next struct without an index.
    """
    size = scope.size_of(pointee)
    indices = tuple(enumerate(scales))
    if not size or (isinstance(pointee, Array) and not strays and size not in scales):
        return _inside(scope, pointee, offset, indices, (Subscript(0),))
    is_indexed = any(scale % size == 0 for scale in scales)
    is_alone = isinstance(pointee, Struct) and not is_indexed and not strays and size > _SMALL_BYTES
    if is_alone and not -size <= offset < size:
        return iter(())
    return _elements(scope, pointee, offset, indices, ())


def _elements(
    scope: Scope, element: Type, offset: int, indices: tuple[tuple[int, int], ...], steps: tuple[str | Subscript, ...]
) -> Iterator[Path]:
    if size := scope.size_of(element):
        taken = tuple((which, scale // size) for which, scale in indices if scale % size == 0)
        left = tuple((which, scale) for which, scale in indices if scale % size)
        yield from _inside(scope, element, offset % size, left, (*steps, Subscript(offset // size, taken)))


def _inside(
    scope: Scope, ctype: Type, offset: int, indices: tuple[tuple[int, int], ...], steps: tuple[str | Subscript, ...]
) -> Iterator[Path]:
    if not indices:
        yield Path(steps, ctype, offset)
    if isinstance(ctype, Array):
        yield from _elements(scope, ctype.of, offset, indices, steps)
    elif isinstance(ctype, Struct):
        later: list[Member] = []
        for member in scope.members(ctype):
            size = scope.size_of(member.type)
            if member.width is not None:
                if not indices and member.bit - 32 < 8 * offset < member.bit + member.width:
                    yield Path((*steps, member.name), member.type, 8 * offset - member.bit, member)
            elif member.offset <= offset and (not size or offset < member.offset + size):
                yield from _inside(scope, member.type, offset - member.offset, indices, (*steps, member.name))
            elif indices and offset < member.offset and isinstance(member.type, Array):
                later.append(member)
        # In `a[i - 1]` the constant lands before the array.
        for member in later[:1]:
            if member.offset - offset <= 2 * max(abs(scale) for _, scale in indices):
                yield from _inside(scope, member.type, offset - member.offset, indices, (*steps, member.name))


def _members(path: Path) -> Iterator[str | Subscript]:
    return dropwhile(lambda step: type(step) is Subscript, path.steps)


def access_paths(scope: Scope, pointee: Type, access: Access, strays: bool = False) -> Iterator[Path]:
    """The objects that an access reads or writes exactly."""
    kinds = (Struct,) if access.is_block else (Int, Float, Pointer)
    for path in paths(scope, pointee, access.offset, access.scales, strays):
        if access.is_plain and any(type(step) is Subscript and step.terms and step.constant for step in _members(path)):
            continue
        if access.bits or path.bit_field:
            if access.bits and path.bit_field and (-path.rest, path.bit_field.width) == access.bits:
                yield path
        elif path.rest == 0 and isinstance(path.type, kinds) and scope.size_of(path.type) == access.size:
            yield path
