"""Invents the types that the context lacks, and collects the candidate's declarations."""

from typing import NamedTuple

from suiko.c import tree
from suiko.c.member_paths import Access, access_paths
from suiko.c.scope import Definition, Entity, round_up
from suiko.c.types import (
    VOID,
    Array,
    Float,
    Int,
    Member,
    Pointer,
    Signature,
    Struct,
    Type,
    is_nameable,
    qualified,
    unqualified,
)
from suiko.lift.types.inference import Inference, is_vague
from suiko.lift.types.slots import Part, Slot

_MAX_STRUCT_BYTES = 1 << 24
Cells = dict[Access, Slot]


class Item(NamedTuple):
    offset: int
    type: Type
    # Bit-fields that share the storage of the type: first bit, width, sign.
    bits: tuple[tuple[int, int, bool], ...] = ()


class Declarations:
    def __init__(self, inference: Inference) -> None:
        self.inference, self.setting = inference, inference.setting
        self.scope = self.setting.context.child()
        self.structs: list[tree.StructDefinition] = []
        self.externals: dict[str, tree.Stmt] = {}
        self.byte = self.scope.integer(1, False)
        self._views: dict[Slot, Type] = {}
        self._tags = 0

    def is_free(self, name: str) -> bool:
        return not self.setting.context.declares(name) and name not in self.scope.entities

    def declare(self, name: str, ctype: Type, storage: str = "", initial: tree.Expr | None = None) -> None:
        self.scope.entities[name] = Entity("object", ctype)
        self.externals[name] = tree.Declare(name, ctype, initial, storage)

    def type_of(self, slot: Slot, size: int = 4) -> Type:
        """For a variable, field or result that the context does not declare."""
        slot = slot.root
        known = slot.type if slot.type and is_nameable(slot.type) else None
        if size >= 4 and isinstance(known, Float):
            return self.scope.spelled(Float(known.size))
        if size >= 4 and slot.float_size and not isinstance(known, Pointer | Int):
            return self.scope.spelled(Float(8 if slot.is_wide else slot.float_size))
        if slot.is_wide or size == 8:
            return self.scope.integer(8, slot.votes >= 0)
        if size == 4 and slot.points and (slot.cells or slot.parts or slot.is_called or not isinstance(known, Int)):
            return self._pointer(slot, known)
        is_signed = slot.votes > 0 or (
            slot.votes == 0 and size == 4 and not (isinstance(known, Int) and not known.signed)
        )
        return self.scope.integer(size, is_signed)

    def _pointer(self, slot: Slot, known: Type | None) -> Type:
        if isinstance(known, Pointer) and not is_vague(known, self.setting):
            fits = self.inference.fits(slot, known.to)
            if any(fits) or not fits:
                return Pointer(known.to.of) if isinstance(known.to, Array) else unqualified(known)
        if slot.cells or slot.parts or slot.stride:
            return Pointer(self.view(slot))
        if slot.is_called:
            return Pointer(Signature(VOID, None))
        return next(
            (unqualified(ctype) for ctype in (known, *slot.hints) if isinstance(ctype, Pointer) and is_nameable(ctype)),
            Pointer(VOID),
        )

    def view(self, slot: Slot, size: int = 0) -> Type:
        """A type for what a pointer points at, made from the uses that its known type does not explain."""
        slot = slot.root
        if slot not in self._views:
            cells, parts = dict(slot.cells), dict(slot.parts)
            if isinstance(slot.type, Pointer) and not is_vague(slot.type, self.setting):
                fits = iter(self.inference.fits(slot, slot.type.to))
                cells = {access: cell for access, cell in cells.items() if not next(fits)}
                parts = {part: inner for part, inner in parts.items() if not next(fits)}
            self._build_view(slot, cells, parts, size)
        return self._views[slot]

    def _build_view(self, slot: Slot, cells: Cells, parts: dict[Part, Slot], size: int) -> None:
        keys = _keys(cells, parts)
        scales = {max(map(abs, key.scales), default=0) for key in keys}
        stride = slot.stride or (scales.pop() if len(scales) == 1 and not size else 0)
        if not slot.stride and not all(0 <= key.offset < stride for key in keys):
            stride = 0
        if stride:
            cells = {_within(access, stride): cell for access, cell in cells.items()}
            parts = {
                Part(p.offset % stride, tuple(s for s in p.scales if s % stride)): inner for p, inner in parts.items()
            }
            if row := self._row(cells, stride):
                self._views[slot] = row
                return
        # Until it is known better, so that a struct can point at itself.
        self._views[slot] = tag = self._new_struct()
        only = next(iter(cells)) if len(cells) == 1 else None
        is_plain = only and only == Access(0, (), only.size) and max(stride, size) in (0, only.size)
        if only and is_plain and set(parts) <= {Part(0, ())} and not _leads_to(cells[only], slot):
            view = self.type_of(cells[only], only.size)
        elif not cells and set(parts) <= {Part(0, ())} and not size and stride <= 1:
            view = self.byte
        else:
            view = self._struct(tag, self._items(cells, parts, slot), stride or size)
        self._views[slot] = qualified(view, "volatile" * slot.is_volatile)

    def _new_struct(self) -> Struct:
        while True:
            self._tags += 1
            tag = f"Unk{self._tags}_{self.setting.function.name}"
            if not self.setting.context.declares(tag):
                return Struct(tag)

    def block(self, size: int, is_aligned: bool = True) -> Type:
        """A struct that is only ever copied."""
        unit = 4 if is_aligned and size % 4 == 0 else 1
        tag = f"Unk{size}{'Bytes' if unit == 1 else ''}_{self.setting.function.name}".replace("Unk", "Block")
        if tag not in self.scope.definitions:
            self._struct(Struct(tag), [Item(0, Array(self.scope.integer(unit, unit == 4), size // unit))], size)
        return Struct(tag)

    def _items(self, cells: Cells, parts: dict[Part, Slot], owner: Slot) -> list[Item]:
        """In order of preference, should they overlap."""
        items: list[Item] = []
        for part, inner in parts.items():
            if not part.scales and (ctype := self._embedded(part.offset, inner.root, cells, parts, owner)):
                items.append(Item(part.offset, ctype))
        items += self._arrays(cells, parts, owner)
        plain = sorted(
            (access for access in cells if not access.scales), key=lambda access: (access.is_block, -access.size)
        )
        items += [Item(access.offset, self._cell_type(access, cells[access])) for access in plain if not access.bits]
        units: dict[tuple[int, int], list[tuple[int, int, bool]]] = {}
        for access in plain:
            if access.bits:
                units.setdefault((access.offset, access.size), []).append((*access.bits, cells[access].root.votes > 0))
        items += [Item(at, self.scope.integer(size, False), tuple(sorted(bits))) for (at, size), bits in units.items()]
        return items + [Item(part.offset, self.byte) for part in parts if not part.scales]

    def _cell_type(self, access: Access, cell: Slot) -> Type:
        if not access.is_block:
            return self.type_of(cell, access.size)
        known = cell.root.type
        fits = isinstance(known, Struct) and is_nameable(known) and self.scope.size_of(known) == access.size
        is_aligned = access.offset % 4 == 0 and not cell.root.is_unaligned
        return unqualified(known) if known and fits else self.block(access.size, is_aligned)

    def _embedded(self, offset: int, inner: Slot, cells: Cells, parts: dict[Part, Slot], owner: Slot) -> Type | None:
        """The type of a member whose address is taken, if the other uses leave room for it."""
        if inner is owner or (inner in self._views and not self.scope.size_of(self._views[inner])):
            return None
        pointer = self.type_of(inner)
        size = self.scope.size_of(pointer.to) if isinstance(pointer, Pointer) else None
        if not size or not isinstance(pointer, Pointer) or (pointer.to.const and isinstance(pointer.to, Struct)):
            return None
        ctype = unqualified(pointer.to)
        for access in cells:
            moved = access._replace(offset=access.offset - offset)
            if -access.size < moved.offset < size and not next(access_paths(self.scope, ctype, moved), None):
                return None
        return ctype

    def _arrays(self, cells: Cells, parts: dict[Part, Slot], owner: Slot) -> list[Item]:
        items: list[Item] = []
        indexed = [key for key in _keys(cells, parts) if key.scales]
        fixed = sorted(key.offset for key in _keys(cells, parts))
        while indexed:
            first = min(indexed, key=lambda key: key.offset)
            stride = max(map(abs, first.scales))
            start = first.offset & ~3 if stride % 4 == 0 else first.offset & ~1 if stride % 2 == 0 else first.offset
            group = [key for key in indexed if max(map(abs, key.scales)) == stride and key.offset < start + stride]
            indexed = [key for key in indexed if key not in group]
            element = Slot()
            for key in group:
                scales = tuple(scale for scale in key.scales if scale % stride)
                if isinstance(key, Access):
                    element.cells[key._replace(offset=key.offset - start, scales=scales)] = cells[key]
                else:
                    element.parts[Part(key.offset - start, scales)] = parts[key]
            limit = next((offset for offset in fixed if offset >= start + stride), start + stride)
            if stride <= _MAX_STRUCT_BYTES:
                items.append(Item(start, Array(self._element(element, stride), (limit - start) // stride)))
        return items

    def _row(self, cells: Cells, stride: int) -> Type | None:
        """Where no struct could have the size of an element, it is a row of a table."""
        sizes = {access.size for access in cells} or {1}
        size = min(sizes)
        if (
            not stride % self.scope.model.struct_align
            or len(sizes) > 1
            or stride % size
            or any(access.bits for access in cells)
        ):
            return None
        scalar = self.type_of(max(cells.values(), key=lambda cell: cell.root.votes, default=Slot()), size)
        return scalar if size == stride else Array(scalar, stride // size)

    def _element(self, element: Slot, stride: int) -> Type:
        if row := self._row(element.cells, stride):
            return row
        for inner in element.parts.values():
            ctype = self._embedded(0, inner.root, element.cells, {}, element) if Part(0, ()) in element.parts else None
            if ctype and self.scope.size_of(ctype) == stride:
                return ctype
        return self.view(element, stride)

    def _struct(self, struct: Struct, items: list[Item], size: int) -> Struct:
        placed: list[tuple[int, int, Item]] = []
        for item in items:
            end = item.offset + (self.scope.size_of(item.type) or 0)
            in_bounds = 0 <= item.offset < end <= (size or _MAX_STRUCT_BYTES)
            is_aligned = item.offset % self.scope.align_of(item.type) == 0
            if in_bounds and is_aligned and all(end <= low or high <= item.offset for low, high, _ in placed):
                placed.append((item.offset, end, item))
        members: list[Member] = []
        cursor = 0
        for offset, end, item in sorted(placed, key=lambda entry: entry[0]):
            members += self._padding(cursor, offset)
            members += self._bit_fields(item) if item.bits else [Member(f"unk{offset:X}", item.type)]
            cursor = end
        members += self._padding(cursor, max(size, 1))
        self.scope.define(struct.tag, Definition(tuple(members)))
        declared = tuple(tree.Declare(member.name, member.type, width=member.width) for member in members)
        self.structs.append(tree.StructDefinition(struct.tag, declared))
        return struct

    def _padding(self, start: int, end: int) -> list[Member]:
        return [Member(f"pad{start:X}", Array(self.byte, end - start))] if end > start else []

    def _bit_fields(self, item: Item) -> list[Member]:
        size, members, cursor = self.scope.size_of(item.type) or 1, [], 0
        for first, width, is_signed in [*item.bits, (8 * size, 0, False)]:
            if first > cursor:
                members.append(Member(f"pad{item.offset:X}_{cursor}", item.type, width=first - cursor))
            if first >= cursor and width:
                members.append(Member(f"unk{item.offset:X}_{first}", self.scope.integer(size, is_signed), width=width))
                cursor = first + width
        return members

    def object_type(self, slot: Slot, size: int = 0) -> Type:
        """For a global that the context lacks, or a stack object of a known size."""
        slot = slot.root
        whole = slot.parts.get(Part(0, ()))
        known = slot.type or (self.type_of(whole) if whole and (whole.root.points or not slot.cells) else None)
        copied = (cell.root.type for access, cell in slot.cells.items() if access.is_block and not access.offset)
        known = next((Pointer(ctype) for ctype in copied if isinstance(ctype, Struct) and not slot.type), known)
        if isinstance(known, Pointer) and not is_vague(known, self.setting) and is_nameable(known):
            ctype, unit = unqualified(known.to), self.scope.size_of(known.to)
            if unit and all(self.inference.fits(slot, ctype)) and (not size or unit <= round_up(size, 4)):
                is_array = (
                    any(key.scales or key.offset >= unit for key in _keys(slot.cells, slot.parts)) or size >= 2 * unit
                )
                is_bytes = unit == 1 != size and not slot.cells
                return Array(ctype, size // unit or None) if is_array or is_bytes else ctype
        sizes = {access.size for access in slot.cells if not access.bits and not access.is_block}
        unit = min(sizes, default=1)
        is_regular = len(sizes) == 1 and all(
            access.offset % unit == 0 and not access.bits and not access.is_block for access in slot.cells
        )
        if size and (not slot.cells or (is_regular and size > unit and size % unit == 0)):
            return Array(self.type_of(next(iter(slot.cells.values()), Slot()), unit), size // unit)
        ctype = self.view(slot, size)
        is_indexed = all(key.scales for key in _keys(slot.cells, slot.parts)) and not isinstance(ctype, Struct)
        unit = self.scope.size_of(ctype) or 1
        is_indexed |= any(scale % unit == 0 for key in _keys(slot.cells, slot.parts) for scale in key.scales)
        return Array(ctype, None) if not size and (is_indexed or (not slot.cells and ctype == self.byte)) else ctype


def _keys(cells: Cells, parts: dict[Part, Slot]) -> list[Access | Part]:
    return [*cells, *parts]


def _within(access: Access, stride: int) -> Access:
    return access._replace(offset=access.offset % stride, scales=tuple(s for s in access.scales if s % stride))


def _leads_to(start: Slot, goal: Slot) -> bool:
    """Whether following pointers from one slot comes to another: only a struct can point at itself."""
    seen, pending = set(), [start.root]
    while pending:
        slot = pending.pop()
        if slot not in seen:
            seen.add(slot)
            pending += [inner.root for inner in (*slot.cells.values(), *slot.parts.values())]
    return goal in seen
