"""Writes a function with other structs in the place of some that it defines. Each member is found by its offset.

    struct Unk1_f { u8 pad0[6]; s16 unk6; };        With `Boss` for `Unk1_f`
    struct Unk1_f *p;  p->unk6 = 1;                 Boss *p;  p->at.y = 1;

What the new struct has no member for is reached through a cast to the old one.
"""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.member_paths import Access, Part, Path, Paths, followed
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Expr, Node
from suiko.c.types import Array, Member, Pointer, Signature, Struct, Type, decayed, is_nameable, qualified, unqualified

Replacements = Mapping[str, Struct]


class Way(Enum):
    # Members are taken as they are now declared.
    PLAIN = "plain"
    # One that is read is cast to the type that it had.
    OLD_TYPES = "old types"
    # Only declarations change.
    OLD_STRUCTS = "old structs"


class _Place(NamedTuple):
    """A member, however deep, of a struct that is replaced."""

    pointer: Expr
    struct: Struct
    offset: int = 0
    # Each index with its scale.
    indices: tuple[tuple[Expr, int], ...] = ()
    # For a bit-field: its first bit from the offset, and its width.
    bits: tuple[int, int] | None = None

    def at(self, member: Member) -> "_Place":
        bits = None if member.width is None else (member.bit % 8, member.width)
        return self._replace(offset=self.offset + member.offset, bits=bits)


def replaced(ctype: Type, replacements: Mapping[str, Type]) -> Type:
    match ctype:
        case Struct() if ctype.tag in replacements:
            return qualified(replacements[ctype.tag], "const" * ctype.const, "volatile" * ctype.volatile)
        case Pointer() if (to := replaced(ctype.to, replacements)) is not ctype.to:
            return replace(ctype, to=to, alias="")
        case Array() if (element := replaced(ctype.of, replacements)) is not ctype.of:
            return replace(ctype, of=element, alias="")
        case Signature() if not ctype.alias:
            parameters = ctype.parameters and tuple(replaced(one, replacements) for one in ctype.parameters)
            return replace(ctype, returns=replaced(ctype.returns, replacements), parameters=parameters)
    return ctype


class Restructuring:
    def __init__(self, typer: Typer, new_paths: Paths, replacements: Replacements, way: Way) -> None:
        """`typer` knows the function as it is, and `new_paths` the structs that it is to have."""
        self._typer, self._paths, self._replacements, self._way = typer, new_paths, replacements, way
        # The tags of the old structs that still have to be cast to.
        self.still_needed: set[str] = set()

    def rewritten(self, node: tree.AnyNode) -> tree.AnyNode:
        """Of a function or a declaration."""
        changed = tree.map_children(node, self._child)
        if isinstance(changed, tree.Cast | tree.SizeOf | tree.Declare):
            return tree.altered(changed, type=replaced(changed.type, self._replacements))
        if isinstance(changed, tree.Function):
            return tree.altered(changed, returns=replaced(changed.returns, self._replacements))
        return changed

    def _child(self, node: Node) -> Node:
        return self._value(node) if isinstance(node, Expr) else self.rewritten(node)

    def _value(self, node: Expr) -> Expr:
        match node:
            case tree.Assign():
                return tree.Assign(node.op, self._object(node.target), self._value(node.value))
            case tree.Postfix() | tree.Unary(op="++" | "--"):
                return tree.altered(node, operand=self._object(node.operand))
            case tree.Unary(op="&"):
                return build.address_of(self._object(node.operand, only_its_address=True))
        place = self._place(node)
        if place is None:
            return self.rewritten(node)
        wanted = replaced(self._typer(node), self._replacements)
        path = self._path(place, wanted, isinstance(wanted, Array))
        if path is None:
            return self._through_old_struct(node, place)
        found = self._followed(place, path)
        if isinstance(wanted, Array):
            return found if isinstance(path.type, Array) else build.address_of(found)
        is_followed = isinstance(wanted, Pointer) and isinstance(wanted.to, Struct)
        if path.type != wanted and (is_followed or self._way is Way.OLD_TYPES) and is_nameable(wanted):
            return tree.Cast(unqualified(wanted), found)
        return found

    def _object(self, node: Expr, only_its_address: bool = False) -> Expr:
        place = self._place(node)
        if place is None:
            return self.rewritten(node)
        path = self._path(place, replaced(self._typer(node), self._replacements), only_its_address)
        return self._followed(place, path) if path else self._through_old_struct(node, place)

    def _place(self, node: Expr) -> _Place | None:
        if isinstance(node, tree.Index):
            array = self._typer(node.base)
            outer = self._place(node.base) if isinstance(array, Array) else None
            size, number = self._typer.scope.size_of(self._typer(node)) or 0, literal_value(node.index)
            if outer and number is not None:
                return outer._replace(offset=outer.offset + number * size)
            return outer and outer._replace(indices=(*outer.indices, (node.index, size)))
        if not isinstance(node, tree.Field) or not (member := self._typer.member(node)):
            return None
        if not node.arrow and (outer := self._place(node.base)):
            return outer.at(member)
        pointer = node.base if node.arrow else build.address_of(node.base)
        own = decayed(self._typer(pointer))
        if isinstance(own, Pointer) and isinstance(own.to, Struct) and own.to.tag in self._replacements:
            return _Place(pointer, own.to).at(member)
        return None

    def _path(self, place: _Place, wanted: Type, only_its_address: bool) -> Path | None:
        if self._way is Way.OLD_STRUCTS:
            return None
        struct, scales = self._replacements[place.struct.tag], tuple(scale for _, scale in place.indices)
        exact = [path for path in self._paths.around(struct, Part(place.offset, scales)) if path.is_exact]
        if same := [path for path in exact if path.type == wanted and not place.bits]:
            return same[0]
        if only_its_address:
            return next((path for path in exact if len(path.steps) > 1), None)
        size = self._paths.scope.size_of(wanted) or 0
        access = Access(place.offset, scales, size, place.bits, isinstance(wanted, Struct))
        return next(iter(self._paths.accessed(struct, access)), None)

    def _followed(self, place: _Place, path: Path) -> Expr:
        return followed(self._value(place.pointer), path, lambda position: self._value(place.indices[position][0]))

    def _through_old_struct(self, node: Expr, place: _Place) -> Expr:
        self.still_needed.add(place.struct.tag)
        assert isinstance(node, tree.Field | tree.Index)
        if isinstance(node, tree.Index):
            return tree.Index(self._through_old_struct(node.base, place), self._value(node.index))
        if node.arrow or not self._place(node.base):
            return tree.Field(tree.Cast(Pointer(place.struct), self._value(place.pointer)), node.name, True)
        return tree.Field(self._through_old_struct(node.base, place), node.name, False)
