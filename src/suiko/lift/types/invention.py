"""Turns what is known of a value into a C type, and invents a struct where the context has none that fits.

u8[p + 4], s16[p + 8 + 2 * i]        struct Unk1_f { u8 pad0[4]; u8 unk4; u8 pad5[3]; s16 unk8[1]; } *p;
"""

from collections.abc import Iterable, Mapping
from math import gcd
from types import MappingProxyType
from typing import NamedTuple

from suiko.c import structs
from suiko.c.member_paths import Access, Part, Scales
from suiko.c.scope import round_up
from suiko.c.structs import BitField, Wanted
from suiko.c.types import VOID, Array, Float, Int, Pointer, Signature, Struct, Type, is_nameable, qualified, unqualified
from suiko.lift.types.declarations import Declarations
from suiko.lift.types.fitting import Fitting
from suiko.lift.types.spreading import AT_START
from suiko.lift.types.variables import TypeVariable
from suiko.machine.lowering.abi import WORD

# A smaller struct explains whatever follows an array of them.
_LEAST_TELLING_STRIDE = 12
# A longer row is likelier a struct.
_MOST_COLUMNS = 4


class _Contents(NamedTuple):
    """The uses of a pointer that an invented type has to explain."""

    accesses: dict[Access, TypeVariable]
    parts: dict[Part, TypeVariable]
    # How many elements an indexed use is known to reach.
    lengths: Mapping[Part, int] = MappingProxyType({})

    @property
    def uses(self) -> list[Access | Part]:
        return [*self.accesses, *self.parts]


class Invention:
    def __init__(self, declarations: Declarations, fitting: Fitting) -> None:
        self._declarations, self._fitting = declarations, fitting
        self._scope = declarations.scope
        self._views: dict[TypeVariable, Type] = {}

    # Values

    def type_of(self, variable: TypeVariable, size: int = WORD) -> Type:
        """For a variable, a field or a result that the context does not declare."""
        variable = variable.root
        known = variable.type if variable.type and is_nameable(variable.type) else None
        if size >= WORD and (float_size := _float_size(variable, known)):
            return self._scope.spelled(Float(float_size))
        if variable.is_wide or size == 2 * WORD:
            return self._scope.integer(2 * WORD, variable.sign_votes >= 0)
        if size == WORD and _is_used_as_pointer(variable, known):
            return self._pointer_type(variable, known)
        if variable.sign_votes:
            return self._scope.integer(size, variable.sign_votes > 0)
        # Where nothing says, a word is signed and a narrow value is not.
        is_known_unsigned = isinstance(known, Int) and not known.signed
        return self._scope.integer(size, size == WORD and not is_known_unsigned)

    def _pointer_type(self, pointer: TypeVariable, known: Type | None) -> Type:
        is_telling = isinstance(known, Pointer) and not self._fitting.is_vague(known)
        if isinstance(known, Pointer) and is_telling and self._fitting.share_explained(pointer, known.to) > 0:
            return Pointer(known.to.of) if isinstance(known.to, Array) else unqualified(known)
        if pointer.accesses or pointer.parts or pointer.stride:
            return Pointer(self.view(pointer))
        if pointer.is_called:
            return Pointer(Signature(self._scope.integer(WORD, True) if pointer.is_called_for_a_result else VOID, None))
        for ctype in (known, *pointer.hints):
            if isinstance(ctype, Pointer) and is_nameable(ctype):
                return unqualified(ctype)
        return Pointer(VOID)

    # Globals and stack objects

    def object_type(self, pointer: TypeVariable, size: int = 0) -> Type:
        """For a global that the context lacks, or a stack object of a known size, given a pointer to it."""
        pointer = pointer.root
        return (
            self._known_object_type(pointer, size)
            or self._buffer_type(pointer, size)
            or self._invented_object_type(pointer, size)
        )

    def _known_object_type(self, pointer: TypeVariable, size: int) -> Type | None:
        known = self._known_pointer_type(pointer)
        if not isinstance(known, Pointer) or not is_nameable(known):
            return None
        # A struct that was invented for a pointer to it is not in the context, and yet is complete.
        if self._fitting.is_vague(known) and (size or not self._scope.size_of(known.to) or pointer.accesses):
            return None
        element, element_size = unqualified(known.to), self._scope.size_of(known.to)
        if isinstance(element, Array) and not element_size and not size:
            return element if self._fitting.explains_all(pointer, element) else None
        if not element_size or not self._fitting.explains_all(pointer, element):
            return None
        if size and element_size > round_up(size, WORD):
            return None
        reaches_further = any(use.scales or use.offset >= element_size for use in pointer.uses)
        is_text_or_bytes = element_size == 1 and size != 1 and not pointer.accesses
        if reaches_further or is_text_or_bytes or size >= 2 * element_size:
            return Array(element, size // element_size or None)
        return element

    def _known_pointer_type(self, pointer: TypeVariable) -> Type | None:
        """From the context: by a declaration, by a struct that is copied to it, or by what its address is used as."""
        if pointer.type:
            return pointer.type
        address = pointer.parts.get(AT_START)
        known = self.type_of(address) if address and (address.is_pointer or not pointer.accesses) else None
        for access, copied in pointer.accesses.items():
            if access.is_block and access.offset == 0 and isinstance(copied.root.type, Struct):
                return Pointer(copied.root.type)
        return known

    def _buffer_type(self, pointer: TypeVariable, size: int) -> Type | None:
        """An object that is indexed, or has a known size, is an array if all its accesses are alike."""
        if not size and not any(access.scales == (access.size,) for access in pointer.accesses):
            return None
        if not pointer.accesses:
            return Array(self._declarations.byte, size)
        first, accessed = max(
            pointer.accesses.items(), key=lambda item: (bool(item[1].root.accesses), item[1].is_pointer)
        )
        for access in pointer.accesses:
            if access.size != first.size or access.offset % first.size or access.bits or access.is_block:
                return None
        if not size:
            is_flat = all(set(use.scales) <= {first.size} for use in pointer.uses)
            element = self.type_of(accessed, first.size)
            return Array(_row_of(element, first.size, pointer.accesses), None) if is_flat else None
        if size <= first.size or size % first.size:
            return None
        return Array(self.type_of(accessed, first.size), size // first.size)

    def _invented_object_type(self, pointer: TypeVariable, size: int) -> Type:
        if not size and (row := self._row_with_one_column(pointer)):
            return Array(row, None)
        ctype = self.view(pointer, size)
        if size:
            return ctype
        element_size = self._scope.size_of(ctype) or 1
        is_always_indexed = not isinstance(ctype, Struct) and all(use.scales for use in pointer.uses)
        has_elements = any(scale % element_size == 0 for use in pointer.uses for scale in use.scales)
        is_only_pointed_at = not pointer.accesses and ctype == self._declarations.byte
        return Array(ctype, None) if is_always_indexed or has_elements or is_only_pointed_at else ctype

    def _row_with_one_column(self, table: TypeVariable) -> Type | None:
        """If only the first number of each short row is used, `table[i][0]` says all that a struct would."""
        if table.parts or table.stride or len(table.accesses) != 1:
            return None
        ((access, accessed),) = table.accesses.items()
        if access.offset or access.bits or access.is_block or len(access.scales) != 1 or accessed.is_pointer:
            return None
        columns, rest = divmod(access.scales[0], access.size)
        is_short_row = not rest and 1 < columns <= _MOST_COLUMNS
        return Array(self.type_of(accessed, access.size), columns) if is_short_row else None

    # What a pointer points at

    def view(self, pointer: TypeVariable, size: int = 0) -> Type:
        """A type for what a pointer points at, made from the uses that its known type does not explain."""
        pointer = pointer.root
        if pointer not in self._views:
            self._views[pointer] = self._new_view(pointer, self._unexplained(pointer), size)
        return self._views[pointer]

    def define(self, struct: Struct, pointer: TypeVariable, size: int, lengths: Mapping[Part, int]) -> None:
        """As a view, but it is a struct whatever its uses, and has this tag. `lengths` are those that loops show."""
        self._views[pointer] = struct
        contents = self._unexplained(pointer)._replace(lengths=lengths)
        self._declarations.define(struct, self._wanted_members(pointer, contents, size), size)

    def _unexplained(self, pointer: TypeVariable) -> _Contents:
        contents = _Contents(dict(pointer.accesses), dict(pointer.parts))
        if isinstance(pointer.type, Pointer) and not self._fitting.is_vague(pointer.type):
            for access in pointer.accesses:
                if self._fitting.paths(pointer, pointer.type.to, access):
                    del contents.accesses[access]
            for part in pointer.parts:
                if self._fitting.paths(pointer, pointer.type.to, part):
                    del contents.parts[part]
        return contents

    def _new_view(self, pointer: TypeVariable, contents: _Contents, size: int) -> Type:
        if pointer.points_at_volatile and not size and (register := self._hardware_register_type(contents)):
            return qualified(register, "volatile")
        stride = pointer.stride or (0 if size else _common_stride(contents))
        if stride and not size and self._is_only_counted_in_bytes(pointer):
            return self._declarations.byte
        if stride:
            contents = _in_one_element(contents, stride)
            if row := self._row_type(contents.accesses, stride):
                return row
        # Its members may point back at it.
        self._views[pointer] = struct = self._declarations.new_struct()
        view = self._scalar_view(pointer, contents, size, stride)
        if view is None:
            self._declarations.define(struct, self._wanted_members(pointer, contents, stride or size), stride or size)
            view = struct
        return qualified(view, "volatile") if pointer.points_at_volatile else view

    def _is_only_counted_in_bytes(self, pointer: TypeVariable) -> bool:
        """As an address in video memory is: it moves by some amounts, and nothing is read or written through it."""
        for one in (pointer, *(inner.root for inner in pointer.parts.values())):
            declared = (ctype.to for ctype in (one.type, *one.hints) if isinstance(ctype, Pointer))
            if one.accesses or any((self._scope.size_of(ctype) or 1) > 1 for ctype in declared):
                return False
        return True

    def _hardware_register_type(self, contents: _Contents) -> Type | None:
        """Registers of one size are an array. A compiler may read a volatile struct's member before it writes it."""
        sizes = {access.size for access in contents.accesses}
        if len(sizes) != 1 or any(part != AT_START for part in contents.parts):
            return None
        (size,) = sizes
        if any(access.bits or access.is_block or access.offset % size for access in contents.accesses):
            return None
        return self._scope.integer(size, False)

    def _scalar_view(self, pointer: TypeVariable, contents: _Contents, size: int, stride: int) -> Type | None:
        """What is only ever read or written as a whole needs no struct, unless it points at itself."""
        if any(part != AT_START for part in contents.parts):
            return None
        if not contents.accesses:
            return self._declarations.byte if not size and stride <= 1 else None
        access, accessed = max(contents.accesses.items(), key=lambda item: item[0].size)
        # The others may only take its low part.
        for other in contents.accesses.keys() - {access}:
            low_offset = access.size - other.size if self._scope.model.big_endian else 0
            if other != Access(low_offset, (), other.size) or accessed.root.float_size:
                return None
        is_whole = access == Access(0, (), access.size) and max(stride, size) in (0, access.size)
        return self.type_of(accessed, access.size) if is_whole and not accessed.leads_to(pointer) else None

    def _row_type(self, accesses: dict[Access, TypeVariable], stride: int) -> Type | None:
        """Where no struct could have the size of an element, it is a scalar, or a row of a table."""
        sizes = {access.size for access in accesses} or {1}
        size, model = max(sizes), self._scope.model
        # Nor is a struct of any use around nothing but an array.
        is_one_array = all((use.offset, use.scales) == (0, (size,)) for use in accesses) and len(accesses) == 1
        if (stride % model.struct_align == 0 and not is_one_array) or (len(sizes) > 1 and model.big_endian):
            return None
        # A narrower load takes the low part of an element.
        if stride % size or any(access.bits or (len(sizes) > 1 and access.offset % size) for access in accesses):
            return None
        most_signed = max(accesses.values(), key=lambda accessed: accessed.root.sign_votes, default=TypeVariable())
        scalar = self.type_of(most_signed, size)
        return scalar if size == stride else Array(scalar, stride // size)

    # The members of a struct

    def _wanted_members(self, owner: TypeVariable, contents: _Contents, size: int) -> list[Wanted]:
        """In order of preference, should they overlap."""
        addressed = {part.offset: inner.root for part, inner in contents.parts.items() if not part.scales}
        arrays, wanted = self._arrays(contents, size), []
        for offset, inner in addressed.items():
            is_element = any(self._is_past_first_element(array, offset) for array in arrays)
            ctype = None if is_element or inner is owner else self._embedded_type(offset, inner, contents)
            if ctype and not any(_starts_with(array, Wanted(offset, ctype)) for array in arrays):
                wanted.append(Wanted(offset, ctype))
        wanted += arrays
        wanted += self._scalars(contents.accesses)
        # An address that is taken needs a member, even if nothing shows what is there.
        return wanted + [Wanted(offset, self._declarations.byte) for offset in addressed]

    def _is_past_first_element(self, array: Wanted, offset: int) -> bool:
        assert isinstance(array.type, Array)
        element, whole = (self._scope.size_of(ctype) or 0 for ctype in (array.type.of, array.type))
        return element <= offset - array.offset < whole

    def _embedded_type(self, offset: int, inner: TypeVariable, contents: _Contents) -> Type | None:
        """The type of a member whose address is taken, if the other uses leave room for it."""
        if inner in self._views and not self._scope.size_of(self._views[inner]):
            return None  # It is being invented, and would hold itself.
        pointer = self.type_of(inner)
        if not isinstance(pointer, Pointer) or (pointer.to.const and isinstance(pointer.to, Struct)):
            return None
        ctype, size = unqualified(pointer.to), self._scope.size_of(pointer.to)
        if not size:
            return None
        for access in contents.accesses:
            inside = access._replace(offset=access.offset - offset)
            if -access.size < inside.offset < size and not self._declarations.paths.accessed(ctype, inside):
                return None
        return ctype

    def _scalars(self, accesses: dict[Access, TypeVariable]) -> list[Wanted]:
        """The widest first, then whole structs, and then bit-fields."""
        unindexed = [access for access in accesses if not access.scales]
        wanted = []
        bit_fields: dict[tuple[int, int], list[BitField]] = {}
        for access in sorted(unindexed, key=lambda access: (access.is_block, -access.size)):
            accessed = accesses[access].root
            if access.bits:
                field = BitField(*access.bits, is_signed=accessed.sign_votes > 0)
                bit_fields.setdefault((access.offset, access.size), []).append(field)
            elif access.is_block:
                wanted.append(Wanted(access.offset, self._copied_type(access, accessed)))
            else:
                wanted.append(Wanted(access.offset, self.type_of(accessed, access.size)))
        for (offset, size), fields in bit_fields.items():
            wanted.append(Wanted(offset, self._scope.integer(size, False), tuple(sorted(fields))))
        return wanted

    def _copied_type(self, access: Access, copied: TypeVariable) -> Type:
        known = copied.type
        if isinstance(known, Struct) and is_nameable(known) and self._scope.size_of(known) == access.size:
            return unqualified(known)
        return self._declarations.block(access.size, access.offset % WORD == 0 and not copied.is_unaligned)

    def _arrays(self, contents: _Contents, size: int) -> list[Wanted]:
        """Indexed uses with one stride are of one array, if they lie in its first element."""
        wanted = []
        indexed = [use for use in contents.uses if use.scales]
        while indexed:
            first = min(indexed, key=lambda use: use.offset)
            stride = _stride_of(first.scales)
            alike = [use for use in indexed if _stride_of(use.scales) == stride]
            start, end = _first_elements(alike, contents, stride)
            group = [use for use in alike if use.offset < end]
            indexed = [use for use in indexed if use not in group]
            if stride <= structs.MAX_BYTES:
                uses = _element(contents, group, start, stride)
                element = self._passed_element(contents, start, uses, stride) or self._element_type(uses, stride)
                others = _Contents(
                    {use: one for use, one in contents.accesses.items() if use not in group},
                    {use: one for use, one in contents.parts.items() if use not in group},
                )
                reached = max(contents.lengths.get(Part(use.offset, (stride,)), 1) for use in group)
                least = reached if self._can_hold(Array(element, reached), start, others, size) else 1
                wanted.append(Wanted(start, Array(element, self._length(element, start, least, others, size))))
        return wanted

    def _can_hold(self, array: Array, start: int, others: _Contents, size: int) -> bool:
        """Whether it fits there, and explains the other accesses that would lie inside it."""
        end = start + (self._scope.size_of(array) or 0)
        inside = (use._replace(offset=use.offset - start) for use in others.accesses if start <= use.offset < end)
        return not 0 < size < end and all(self._declarations.paths.accessed(array, use) for use in inside)

    def _length(self, element: Type, start: int, least: int, others: _Contents, size: int) -> int:
        """It runs up to the next use that is not plainly of one of its elements."""
        offsets = sorted([size, *(use.offset for use in others.uses)])
        length, stride = least, self._scope.size_of(element) or 1
        while (end := next((offset for offset in offsets if offset >= start + length * stride), None)) is not None:
            length = (end - start) // stride
            at = start + length * stride
            # Any number could be one more element, and so could a struct that is passed by itself.
            inside = [use for use in others.uses if at <= use.offset < at + stride]
            is_telling = isinstance(element, Struct) and stride > _LEAST_TELLING_STRIDE and len(inside) > 1
            is_passed = any(isinstance(use, Part) for use in inside)
            if not ((length == 1 or (is_telling and not is_passed)) and self._is_element(element, at, others, size)):
                break
            length += 1
        return length

    def _is_element(self, element: Type, start: int, contents: _Contents, size: int) -> bool:
        """Whether what is used there is used as one, with no index."""
        end = start + (self._scope.size_of(element) or 0)
        inside = [use._replace(offset=use.offset - start) for use in contents.uses if start <= use.offset < end]
        if not inside or 0 < size < end or any(use.scales for use in inside):
            return False
        paths = self._declarations.paths
        return all(paths.accessed(element, use) if isinstance(use, Access) else not use.offset for use in inside)

    def _passed_element(self, contents: _Contents, start: int, element: TypeVariable, stride: int) -> Type | None:
        """The struct that the array's start is passed as, if the indexed uses are of more of those."""
        first = contents.parts.get(Part(start, ()))
        if not first or not _points_at_a_struct(first.root):
            return None
        ctype = self._embedded_type(0, first.root, _Contents(element.accesses, {}))
        return ctype if ctype and self._scope.size_of(ctype) == stride else None

    def _element_type(self, element: TypeVariable, stride: int) -> Type:
        if row := self._row_type(element.accesses, stride):
            return row
        for inner in element.parts.values() if AT_START in element.parts else ():
            ctype = self._embedded_type(0, inner.root, _Contents(element.accesses, {}))
            if ctype and self._scope.size_of(ctype) == stride:
                return ctype
        return self.view(element, stride)


def _row_of(element: Type, size: int, accesses: Iterable[Access]) -> Type:
    """An offset that is added to the table, and not to the index, is that of a row: `table[2][i]`."""
    row_bytes = gcd(*(access.offset for access in accesses if access.is_plain))
    return Array(element, row_bytes // size) if row_bytes > _MOST_COLUMNS * size else element


def _float_size(variable: TypeVariable, known: Type | None) -> int:
    if isinstance(known, Float):
        return known.size
    if isinstance(known, Pointer | Int) or not variable.float_size:
        return 0
    return 2 * WORD if variable.is_wide else variable.float_size


def _is_used_as_pointer(variable: TypeVariable, known: Type | None) -> bool:
    """An integer from the context stays one if it is only passed as a pointer."""
    if variable.accesses or variable.parts or variable.is_called:
        return True
    return variable.is_pointer and not isinstance(known, Int)


def _stride_of(scales: Scales) -> int:
    """The largest is the outermost array's."""
    return max(map(abs, scales), default=0)


def _common_stride(contents: _Contents) -> int:
    """If every use is in element `i` of the same array, the size of an element. Otherwise 0."""
    strides = {_stride_of(use.scales) for use in contents.uses}
    stride = strides.pop() if len(strides) == 1 else 0
    return stride if all(0 <= use.offset < stride for use in contents.uses) else 0


def _inner_scales(scales: Scales, stride: int) -> Scales:
    return tuple(scale for scale in scales if scale % stride)


def _in_one_element(contents: _Contents, stride: int) -> _Contents:
    folded = _Contents({}, {})
    for access, accessed in contents.accesses.items():
        inside = access._replace(offset=access.offset % stride, scales=_inner_scales(access.scales, stride))
        folded.accesses[inside] = accessed
    for part, inner in contents.parts.items():
        folded.parts[Part(part.offset % stride, _inner_scales(part.scales, stride))] = inner
    return folded


def _first_elements(uses: list[Access | Part], contents: _Contents, stride: int) -> tuple[int, int]:
    """Where the first array among the uses starts, and where its uses end.

    `a[i - 1].x` and `a[i + 1].x` lie beside the first element, which shows only if `&a[i]` is passed.
    """
    lowest = min(use.offset for use in uses)
    passed = [use.offset for use in uses if isinstance(use, Part) and _points_at_a_struct(contents.parts[use].root)]
    if passed and min(passed) <= lowest + stride and _is_before_the_array(min(passed), uses, stride):
        return min(passed), min(passed) + 2 * stride
    alignment = next(size for size in (WORD, 2, 1) if stride % size == 0)
    start = lowest - lowest % alignment
    return start, start + stride


def _starts_with(array: Wanted, member: Wanted) -> bool:
    return array.offset == member.offset and isinstance(array.type, Array) and array.type.of == member.type


def _points_at_a_struct(pointer: TypeVariable) -> bool:
    return isinstance(pointer.type, Pointer) and isinstance(pointer.type.to, Struct)


def _is_before_the_array(start: int, uses: list[Access | Part], stride: int) -> bool:
    """Whether all that is used before the start is used one element later too. Otherwise it is the element's own."""
    offsets = {use.offset for use in uses}
    return all(offset + stride in offsets for offset in offsets if offset < start)


def _element(contents: _Contents, group: list[Access | Part], start: int, stride: int) -> TypeVariable:
    """As of a pointer to one element of the array that these uses are in."""
    element = TypeVariable()
    for use in group:
        offset, scales = (use.offset - start) % stride, _inner_scales(use.scales, stride)
        if isinstance(use, Access):
            element.accesses[use._replace(offset=offset, scales=scales)] = contents.accesses[use]
        else:
            element.parts[Part(offset, scales)] = contents.parts[use]
    return element
