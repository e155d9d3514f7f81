"""What names and tags mean, and how types are laid out in memory."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from suiko.c.types import Array, DataModel, Float, Int, Member, Pointer, Record, Struct, Type, qualified


class Entity(NamedTuple):
    kind: Literal["typedef", "object", "constant"]
    type: Type
    value: int = 0


class Definition(NamedTuple):
    """A struct or union as it was written."""

    members: tuple[Member, ...]
    is_union: bool = False
    # From `#pragma pack` or `packed`, with 0 for no limit; and from `aligned`.
    max_align: int = 0
    min_align: int = 1

    def capped(self, align: int) -> int:
        return min(align, self.max_align) if self.max_align else align


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _shares_unit(member: Member, position: int, type_bits: int, align: int, is_packed: bool) -> bool:
    """Whether it is a bit-field that starts right after the member before it. One of width 0 ends the storage unit."""
    if not member.width:
        return False
    return is_packed or position % (8 * align) + member.width <= type_bits


class Scope:
    def __init__(self, model: DataModel, parent: "Scope | None" = None) -> None:
        self.model, self.parent = model, parent
        self.entities: dict[str, Entity] = {}
        self.definitions: dict[str, Definition] = {}
        self._records: dict[str, Record | None] = {}
        self._spellings: dict[Type, Type] = parent._spellings if parent else {}

    def child(self) -> "Scope":
        return Scope(self.model, self)

    def lookup(self, name: str) -> Entity | None:
        return self.entities.get(name) or (self.parent.lookup(name) if self.parent else None)

    def define(self, tag: str, definition: Definition) -> None:
        self.definitions[tag] = definition
        self._records.pop(tag, None)

    def record(self, tag: str) -> Record | None:
        """None for a struct that is incomplete, or that holds one."""
        if tag not in self.definitions:
            return self.parent.record(tag) if self.parent else None
        if tag not in self._records:
            self._records[tag] = None  # A struct that contains itself stays incomplete.
            self._records[tag] = self._lay_out(self.definitions[tag])
        return self._records[tag]

    def size_of(self, ctype: Type) -> int | None:
        if isinstance(ctype, Int | Float):
            return ctype.size
        if isinstance(ctype, Pointer):
            return self.model.pointer_size
        if isinstance(ctype, Array):
            element = self.size_of(ctype.of)
            return None if element is None or ctype.count is None else element * ctype.count
        record = self.record(ctype.tag) if isinstance(ctype, Struct) else None
        return record.size if record else None

    def align_of(self, ctype: Type) -> int:
        if isinstance(ctype, Array):
            return self.align_of(ctype.of)
        if isinstance(ctype, Struct):
            record = self.record(ctype.tag)
            return record.align if record else 1
        return min(self.size_of(ctype) or 1, self.model.wide_align)

    def _lay_out(self, definition: Definition) -> Record | None:
        members: list[Member] = []
        # In bits: where the next member may start, and how far any has reached.
        position = end = 0
        align = max(definition.min_align, definition.capped(self.model.struct_align))
        for member in definition.members:
            size = self.size_of(member.type)
            is_flexible_array = isinstance(member.type, Array) and member.type.count is None
            if size is None and not is_flexible_array:
                return None
            type_bits = 8 * (size or 0)
            member_align = member.align or definition.capped(self.align_of(member.type))
            if definition.is_union:
                position = 0
            if not _shares_unit(member, position, type_bits, member_align, definition.max_align == 1):
                position = round_up(position, 8 * member_align)
            members.append(member._replace(offset=position // 8, bit=position))
            position += type_bits if member.width is None else member.width
            end = max(end, position)
            # A bit-field with no name is only padding, and asks nothing of the struct.
            if member.name or member.width is None:
                align = max(align, member_align)
        return Record(tuple(members), round_up(end, 8 * align) // 8, align)

    def members(self, struct: Struct) -> Iterator[Member]:
        """Named members, those of anonymous structs and unions among them, with the struct's qualifiers."""
        record = self.record(struct.tag)
        for member in record.members if record else ():
            if struct.const or struct.volatile:
                member = member._replace(type=inherit_qualifiers(member.type, struct))
            if member.name:
                yield member
            elif isinstance(member.type, Struct):
                for inner in self.members(member.type):
                    yield inner._replace(offset=member.offset + inner.offset, bit=member.bit + inner.bit)

    def spelled(self, ctype: Int | Float) -> Type:
        """The type under the project's own short name, such as `u16`."""
        if ctype not in self._spellings:
            self._spellings[ctype] = self._find_spelling(ctype)
        return self._spellings[ctype]

    def _find_spelling(self, ctype: Int | Float) -> Type:
        bits = 8 * ctype.size
        if isinstance(ctype, Float):
            names = [f"f{bits}"]
        else:
            names = [f"s{bits}", f"int{bits}_t"] if ctype.signed else [f"u{bits}", f"uint{bits}_t"]
        for name in names:
            found = self.lookup(name)
            if found and found.kind == "typedef" and found.type == ctype:
                return replace(found.type, alias=name)
        return Int(ctype.size, ctype.signed) if isinstance(ctype, Int) else Float(ctype.size)

    def integer(self, size: int, signed: bool) -> Type:
        return self.spelled(Int(size, signed))


def inherit_qualifiers(ctype: Type, owner: Type) -> Type:
    if isinstance(ctype, Array):
        return Array(inherit_qualifiers(ctype.of, owner), ctype.count)
    return qualified(ctype, "const" * owner.const, "volatile" * owner.volatile)
