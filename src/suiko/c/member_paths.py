"""Finds the members and subscripts that lead to an offset inside a C type.

struct Thing { s32 id; s16 history[6]; } *thing;

thing + 8 + 2 * i        thing[0], then .history, then [i + 2]
"""

from collections.abc import Callable, Hashable, Iterator
from math import inf
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.scope import Scope
from suiko.c.tree import Expr
from suiko.c.types import Array, Float, Int, Member, Pointer, Struct, Type

# What each of an address's indices is multiplied by.
Scales = tuple[int, ...]
# A pointer to a struct of up to this size is taken to reach its neighbours, even with no index.
_SMALL_STRUCT_BYTES = 8
# How many elements before its array a subscript such as `a[i - 1]` is looked for.
_ELEMENTS_BEFORE = 2
_WORD_BITS = 32


class Term(NamedTuple):
    """One of the address's indices, by its position, times a factor."""

    position: int
    factor: int


class Subscript(NamedTuple):
    constant: int
    terms: tuple[Term, ...] = ()


# The first step subscripts the pointer. A string is a member's name.
Steps = tuple[str | Subscript, ...]


class Path(NamedTuple):
    steps: Steps
    type: Type
    # How far into the last object the offset is: in bytes, or in bits for a bit-field.
    rest: int
    bit_field: Member | None = None

    @property
    def is_exact(self) -> bool:
        """Whether it leads to an object that starts at the offset, and has an address."""
        return self.rest == 0 and self.bit_field is None


class Part(NamedTuple):
    """A place whose address is taken, relative to a pointer."""

    offset: int
    scales: Scales


class Access(NamedTuple):
    """A load or store, relative to a pointer."""

    offset: int
    scales: Scales
    size: int
    # For a bit-field: its first bit from the offset, in memory order, and its width.
    bits: tuple[int, int] | None = None
    # A whole struct is copied.
    is_block: bool = False
    # The index goes into a member array as it is, with nothing added.
    is_plain: bool = False


class Paths:
    """The paths through a scope's types. It remembers those through structs, which are slow to find.

    A pointer that `steps` along an array may reach the next struct without an index; others of a large struct do not.
    """

    def __init__(self, scope: Scope, outer: "Paths | None" = None) -> None:
        """`outer` has the paths of the scope's parent, which may be remembered for longer."""
        self.scope, self._outer = scope, outer
        self._known: dict[Hashable, list[Path]] = {}
        self._members: dict[Hashable, list[tuple[int, float, Member]]] = {}

    def around(self, pointee: Type, part: Part, steps: bool = False) -> list[Path]:
        """Every object that holds the place, outermost first."""
        return self._remembered(pointee, part, steps)

    def accessed(self, pointee: Type, access: Access, steps: bool = False) -> list[Path]:
        """The objects that an access reads or writes exactly."""
        return self._remembered(pointee, access, steps)

    def is_low_part(self, path: Path, size: int) -> bool:
        """Whether that many bytes there are the least significant of a wider integer."""
        if not isinstance(path.type, Int) or path.bit_field or path.type.size <= size:
            return False
        return path.rest == (path.type.size - size if self.scope.model.big_endian else 0)

    def _remembered(self, pointee: Type, use: Access | Part, steps: bool) -> list[Path]:
        element = pointee
        while isinstance(element, Array):
            element = element.of
        if not isinstance(element, Struct):
            return self._find(pointee, use, steps)
        if self._outer and element.tag not in self.scope.definitions:
            return self._outer._remembered(pointee, use, steps)
        key = (element.tag if element is pointee else pointee, element.const, element.volatile, use, steps)
        found = self._known.get(key)
        if found is None:
            found = self._find(pointee, use, steps)
            if self.scope.record(element.tag):  # Or else it may be completed later.
                self._known[key] = found
        return found

    def _find(self, pointee: Type, use: Access | Part, steps: bool) -> list[Path]:
        if isinstance(use, Access) and use.bits:
            # A compiler may load a word that starts before the struct which has the bit-field.
            skipped, first_bit = divmod(use.bits[0], 8)
            use = use._replace(offset=use.offset + skipped, bits=(first_bit, use.bits[1]))
        found = self._from_pointer(pointee, use.offset, use.scales, steps)
        if isinstance(use, Access):
            return [path for path in found if self._is_accessed(path, use)]
        return list(found)

    def _from_pointer(self, pointee: Type, offset: int, scales: Scales, steps: bool) -> Iterator[Path]:
        size = self.scope.size_of(pointee)
        terms = tuple(map(Term, range(len(scales)), scales))
        is_one_array = isinstance(pointee, Array) and not steps and size not in scales
        if not size or is_one_array:
            return self._inside(pointee, offset, terms, (Subscript(0),))
        is_one_of_many = steps or any(scale % size == 0 for scale in scales)
        is_large_struct = isinstance(pointee, Struct) and size > _SMALL_STRUCT_BYTES
        if is_large_struct and not is_one_of_many and not -size <= offset < size:
            return iter(())
        return self._in_element(pointee, offset, terms, ())

    def _in_element(self, element: Type, offset: int, terms: tuple[Term, ...], steps: Steps) -> Iterator[Path]:
        size = self.scope.size_of(element)
        if not size:
            return iter(())
        if not terms:
            return self._inside(element, offset % size, (), (*steps, Subscript(offset // size)))
        used = tuple(Term(term.position, term.factor // size) for term in terms if term.factor % size == 0)
        left_over = tuple(term for term in terms if term.factor % size)
        return self._inside(element, offset % size, left_over, (*steps, Subscript(offset // size, used)))

    def _inside(self, ctype: Type, offset: int, terms: tuple[Term, ...], steps: Steps) -> Iterator[Path]:
        if not terms:
            yield Path(steps, ctype, offset)
        if isinstance(ctype, Array):
            yield from self._in_element(ctype.of, offset, terms, steps)
        elif isinstance(ctype, Struct):
            yield from self._in_members(ctype, offset, terms, steps)

    def _in_members(self, struct: Struct, offset: int, terms: tuple[Term, ...], steps: Steps) -> Iterator[Path]:
        next_array = None
        for start, end, member in self._extents(struct):
            if member.width is not None:
                if not terms and member.bit - _WORD_BITS < 8 * offset < member.bit + member.width:
                    yield Path((*steps, member.name), member.type, 8 * offset - member.bit, member)
            elif start <= offset < end:
                yield from self._inside(member.type, offset - start, terms, (*steps, member.name))
            elif terms and next_array is None and offset < start and isinstance(member.type, Array):
                next_array = member
        # In `a[i - 1]` the constant lands before the array.
        if next_array:
            reach = _ELEMENTS_BEFORE * max(abs(term.factor) for term in terms)
            if next_array.offset - offset <= reach:
                yield from self._inside(next_array.type, offset - next_array.offset, terms, (*steps, next_array.name))

    def _extents(self, struct: Struct) -> list[tuple[int, float, Member]]:
        """Each member, after its start and its end. An array of no stated length has no end."""
        key = (struct.tag, struct.const, struct.volatile)
        if not self._members.get(key):
            members = self.scope.members(struct)
            self._members[key] = [(m.offset, m.offset + (self.scope.size_of(m.type) or inf), m) for m in members]
        return self._members[key]

    def _is_accessed(self, path: Path, access: Access) -> bool:
        if access.is_plain and _adds_to_member_index(path):
            return False
        if path.bit_field:
            # A bit-field that fills its bytes is reached with no shift or mask.
            whole = None if access.is_block else (0, 8 * access.size)
            return (access.bits or whole) == (-path.rest, path.bit_field.width)
        if access.bits or path.rest:
            return False
        kinds = Struct if access.is_block else (Int, Float, Pointer)
        return isinstance(path.type, kinds) and self.scope.size_of(path.type) == access.size


def _adds_to_member_index(path: Path) -> bool:
    """As in `p->a[i + 1]`, but not `p[i + 1].a`."""
    is_in_member = False
    for step in path.steps:
        if isinstance(step, str):
            is_in_member = True
        elif is_in_member and step.terms and step.constant:
            return True
    return False


def followed(pointer: Expr, path: Path, write_index: Callable[[int], Expr] = build.integer) -> Expr:
    """The object that a path leads to. `write_index` gives each index of the address, by its position."""
    first, *steps = path.steps
    assert isinstance(first, Subscript)
    node = build.dereference(pointer) if first == (0, ()) else tree.Index(pointer, _subscript(first, write_index))
    for step in steps:
        node = build.member(node, step) if isinstance(step, str) else tree.Index(node, _subscript(step, write_index))
    return node


def _subscript(subscript: Subscript, write_index: Callable[[int], Expr]) -> Expr:
    total: Expr | None = None
    for position, factor in subscript.terms:
        term = write_index(position)
        if abs(factor) != 1:
            term = tree.Binary("*", term, build.integer(abs(factor)))
        if total is not None:
            total = tree.Binary("+" if factor > 0 else "-", total, term)
        else:
            total = term if factor > 0 else tree.Unary("-", term)
    return build.integer(subscript.constant) if total is None else build.plus(total, subscript.constant)
