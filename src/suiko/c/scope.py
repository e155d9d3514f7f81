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
    max_align: int = 0
    min_align: int = 1


_SHORT_NAMES = {True: ("s{}", "int{}_t"), False: ("u{}", "uint{}_t")}


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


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
        bit = end = 0
        align = max(definition.min_align, min(self.model.struct_align, definition.max_align or 8))
        for member in definition.members:
            size = self.size_of(member.type)
            if size is None and not (isinstance(member.type, Array) and member.type.count is None):
                return None
            wanted = member.align or min(self.align_of(member.type), definition.max_align or 1 << 16)
            bit = 0 if definition.is_union else bit
            bits = 8 * (size or 0) if member.width is None else member.width
            straddles = bit % (8 * wanted) + bits > 8 * (size or 0) and definition.max_align != 1
            if not member.width or straddles:
                bit = round_up(bit, 8 * wanted)
            members.append(member._replace(offset=bit // 8, bit=bit))
            bit += bits
            end = max(end, bit)
            if member.name or member.width is None:
                align = max(align, wanted)
        return Record(tuple(members), round_up(round_up(end, 8) // 8, align), align)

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
            patterns = _SHORT_NAMES[ctype.signed] if isinstance(ctype, Int) else ("f{}",)
            names = (pattern.format(8 * ctype.size) for pattern in patterns)
            typedefs = ((name, self.lookup(name)) for name in names)
            plain = Int(ctype.size, ctype.signed) if isinstance(ctype, Int) else Float(ctype.size)
            named = (
                replace(found.type, alias=name)
                for name, found in typedefs
                if found and found == Entity("typedef", ctype)
            )
            self._spellings[ctype] = next(named, plain)
        return self._spellings[ctype]

    def integer(self, size: int, signed: bool) -> Type:
        return self.spelled(Int(size, signed))


def inherit_qualifiers(ctype: Type, owner: Type) -> Type:
    if isinstance(ctype, Array):
        return Array(inherit_qualifiers(ctype.of, owner), ctype.count)
    return qualified(ctype, "const" * owner.const, "volatile" * owner.volatile)
