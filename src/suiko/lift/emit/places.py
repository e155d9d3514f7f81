"""Writes memory accesses and addresses as members, elements and variables.

s16[arg0 + 16 + (i << 1)]        thing->history[i]
arg0 + 28                        &thing->speed
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.member_paths import Access, Path, followed
from suiko.c.semantics import literal_value
from suiko.c.tree import Expr
from suiko.c.types import (
    VOID,
    Array,
    Float,
    Int,
    Pointer,
    Signature,
    Struct,
    Type,
    Void,
    decayed,
    is_nameable,
    qualified,
)
from suiko.lift import literals
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.bitfields import Bits
from suiko.lift.types.callees import Callees
from suiko.lift.types.globals import Globals, is_anonymous
from suiko.lift.types.locations import Location
from suiko.lift.types.uses import is_unaligned
from suiko.lift.types.variables import TypeVariable
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Frame, Load, Value
from suiko.machine.lowering.operators import Operator

WORD_BITS = 8 * WORD
# In an address, the lowest bit of a function's says that it is Thumb code.
_FUNCTION_OFFSETS = (0, 1)


# A location's base as a pointer, and the type that it then points at.
_Viewpoint = tuple[Expr, Type]


class PlaceWriter(ABC):
    def __init__(self, writing: Writing) -> None:
        self.writing, self.setting, self.traits = writing, writing.setting, writing.setting.traits
        self.uses, self.scope, self.typer = writing.uses, writing.scope, writing.typer
        self.declarations, self.paths = writing.declarations, writing.declarations.paths
        self.callees = Callees(writing, self.value)
        self.globals = Globals(writing, self.callees, self.address)

    @abstractmethod
    def value(self, value: Value, bits: int = WORD_BITS) -> Expr:
        """In whatever type comes naturally. Only the low `bits` of an integer have to be right."""

    @abstractmethod
    def integer(self, value: Value, bits: int = WORD_BITS) -> Expr:
        """The same bits, as some type of integer."""

    def recast(self, node: Expr, ctype: Type) -> Expr:
        """A cast, in place of any that the node has to another pointer."""
        while isinstance(node, tree.Cast) and isinstance(node.type, Pointer):
            node = node.operand
        if isinstance(node, tree.Unary) and node.op == "&" and isinstance(self.typer(node.operand), Array | Signature):
            node = node.operand
        return tree.Cast(ctype if is_nameable(ctype) else Pointer(VOID), node)

    # Bases

    def _base_pointer(self, base: Value) -> Expr:
        if type(base) is Address:
            return self.globals.pointer_to(base)
        if type(base) is Frame:
            name = self.writing.stack_names.get(base.offset)
            return build.address_of(tree.Name(name)) if name else self.writing.unnamed.get(base, tree.Constant("0"))
        # Whatever it is has to be fit for a cast to a pointer.
        node = self.value(base)
        own = decayed(self.typer(node))
        if isinstance(own, Int):
            return node if own.size == WORD else tree.Cast(self.scope.integer(WORD, False), node)
        return node if isinstance(own, Pointer) else self.integer(base)

    def _viewpoints(self, location: Location) -> Iterator[_Viewpoint]:
        """By the base's own type, then by the type that was inferred for it, and last by an invented one."""
        if location.base is None:
            return
        pointer = self._base_pointer(location.base)
        own = decayed(self.typer(pointer))
        if isinstance(own, Pointer):
            yield pointer, own.to
        if isinstance(pointer, tree.Name):
            self.writing.recast_names.add(pointer.name)
        inferred = self.uses.pointer_to(location.base)
        if isinstance(inferred.type, Pointer) and inferred.type != own and is_nameable(inferred.type):
            yield self.recast(pointer, inferred.type), inferred.type.to
        view = self.writing.invention.view(inferred)
        yield self.recast(pointer, Pointer(view)), view

    def _owner(self, location: Location) -> TypeVariable:
        return TypeVariable() if location.base is None else self.uses.pointer_to(location.base)

    def _follow(self, pointer: Expr, path: Path, location: Location) -> Expr:
        return followed(pointer, path, lambda position: self.integer(location.indices[position]))

    def bytewise(self, location: Location) -> Expr:
        """The last resort: `(u8 *)base + index * 12 + 4`."""
        node = None
        if location.base is not None:
            node = self.recast(self._base_pointer(location.base), Pointer(self.declarations.byte))
        for index, scale in zip(location.indices, location.part.scales, strict=True):
            term = self.integer(index)
            if scale != 1:
                term = tree.Binary("*", term, build.integer(scale))
            node = tree.Binary("+", node, term) if node else term
        return build.plus(node, location.part.offset) if node else literals.whole(location.part.offset)

    # Accesses

    def is_misaligned(self, load: Load) -> bool:
        """Whether a word is moved as if its address may be odd, and the context has no packed member there."""
        if not operands(load.address, Operator.UNALIGNED):
            return False
        _, pointee = next(self._viewpoints(self.uses.locations.of(load.address)), (None, None))
        if isinstance(pointee, Struct) and self.setting.context.record(pointee.tag):
            return not self.paths.accessed(pointee, self.uses.access(load))
        return True

    def bit_field(self, bits: Bits) -> Expr | None:
        location, access = self.uses.locations.of(bits.place.address), self.uses.access(bits.place, bits)
        is_inferred = access in self._owner(location).accesses
        for pointer, pointee in self._viewpoints(location):
            if found := self.paths.accessed(pointee, access):
                return self._follow(pointer, found[0], location)
            # Bits of a word that the context knows as a whole are flags.
            if not is_inferred or self.paths.accessed(pointee, self.uses.access(bits.place)):
                break
        return None

    def lvalue(self, load: Load, wanted: Type | None = None, writes: bool = False) -> Expr:
        """An object of the access's size, and of the wanted type if there is one at that place."""
        location, access = self.uses.locations.of(load.address), self.uses.access(load)
        owner = self._owner(location)
        for pointer, pointee in self._viewpoints(location):
            found = self.paths.accessed(pointee, access, owner.stride > 0)
            if writes:
                found = [path for path in found if not (path.type.const or pointee.const)]
            if found:
                return self._follow(pointer, self._best(found, wanted, owner, access), location)
            if not writes and not load.volatile and (part := self._part_of_integer(load, pointer, pointee, location)):
                return part
            if field := self._whole_bit_field(load, pointee, access, writes):
                return self._follow(pointer, field, location)
            if self._has_other_member(pointee, location):
                break
        if wanted is None or not is_nameable(wanted):
            wanted = self._accessed_type(load, access, owner)
        pointee = qualified(wanted, "volatile") if load.volatile else wanted
        return tree.Unary("*", self.recast(self._nearest(location), Pointer(pointee)))

    def _whole_bit_field(self, load: Load, pointee: Type, access: Access, writes: bool) -> Path | None:
        """One that just fills a byte or a halfword is moved as that."""
        for path in self.paths.accessed(pointee, access._replace(bits=(0, 8 * load.size))):
            if isinstance(path.type, Int) and (writes or path.type.signed == load.signed):
                return path
        return None

    def _has_other_member(self, pointee: Type, location: Location) -> bool:
        """Where the project's struct has a member of another width, `*(u32 *)&task->data[2]` needs no new struct."""
        element = pointee.of if isinstance(pointee, Array) else pointee
        if not isinstance(element, Struct) or not self.setting.context.record(element.tag):
            return False
        owner = self._owner(location)
        inferred = owner.type.to if isinstance(owner.type, Pointer) else pointee
        if inferred != pointee or not self.writing.fitting.explains_most(owner, pointee):
            return False
        is_inside = 0 <= location.part.offset < (self.scope.size_of(element) or 0)
        found = self.paths.around(pointee, location.part) if is_inside else []
        return any(path.is_exact and not isinstance(path.type, Struct | Array) for path in found)

    def _best(self, paths: list[Path], wanted: Type | None, owner: TypeVariable, access: Access) -> Path:
        """Among the members of a union."""
        if len(paths) == 1:
            return paths[0]
        accessed, fitting = owner.accesses.get(access, TypeVariable()).root, self.writing.fitting
        return max(
            paths,
            key=lambda path: (path.type == wanted, fitting.suitability(accessed, path.type), _is_named_float(path)),
        )

    def _accessed_type(self, load: Load, access: Access, owner: TypeVariable) -> Type:
        if access.is_block:
            return self.declarations.block(load.size, not is_unaligned(load))
        if access in owner.accesses and load.size >= WORD:
            return self.writing.invention.type_of(owner.accesses[access], load.size)
        return self.scope.integer(load.size, load.signed)

    def _part_of_integer(self, load: Load, pointer: Expr, pointee: Type, location: Location) -> Expr | None:
        """Compilers load only the bytes of a field that a cast or a shift keeps."""
        for path in self.paths.around(pointee, location.part):
            if not isinstance(path.type, Int) or path.bit_field or not load.size + path.rest <= path.type.size <= WORD:
                continue
            shift = 8 * abs(path.rest - self.setting.low_offset(path.type.size, load.size))
            keeps_top = shift + 8 * load.size == WORD_BITS
            if shift and not (keeps_top and self.traits.shortens):
                continue
            node = self._follow(pointer, path, location)
            if shift:
                node = tree.Binary(">>", node, build.integer(shift))
            return tree.Cast(self.scope.integer(load.size, load.signed), node)
        return None

    def _nearest(self, location: Location) -> Expr:
        """Some pointer to the place, whatever its type."""
        if location.base is None:
            return self.bytewise(location)
        pointer, pointee = next(self._viewpoints(location))
        if location.is_at_base:
            return pointer
        for path in self.paths.around(pointee, location.part):
            if path.is_exact and len(path.steps) > 1:
                return build.address_of(self._follow(pointer, path, location))
        return self.bytewise(location)

    # Addresses

    def address(self, value: Value, wanted: Type | None = None) -> Expr:
        """A pointer, to an object of the wanted type if one starts there."""
        location = self.uses.locations.of(value)
        base = location.base
        if type(base) is Address and not is_anonymous(base.symbol) and self.globals.is_function(base):
            is_entry = location.part.offset in _FUNCTION_OFFSETS and not location.indices
            return build.dereference(self._base_pointer(base)) if is_entry else self.bytewise(location)
        own = self.uses.of(value)
        for pointer, pointee in self._viewpoints(location):
            around = self.paths.around(pointee, location.part, self._owner(location).stride > 0)
            if found := [path for path in around if path.is_exact]:
                if len(found) > 1 and (wanted is None or isinstance(wanted, Void)):
                    wanted = self.writing.fitting.type_of_part(own, pointee, location.part)
                path = next((path for path in found if path.type == wanted), found[0])
                return self._pointer_to(self._follow(pointer, path, location), pointer)
        return self.bytewise(location)

    def _pointer_to(self, node: Expr, pointer: Expr) -> Expr:
        """`a` for `&a[0]`, and `p + 2` for `&p[2]`."""
        if isinstance(node, tree.Index):
            amount = literal_value(node.index)
            if amount == 0 or (amount and node.base is pointer):
                return build.plus(node.base, amount)
        return node if isinstance(self.typer(node), Array) else build.address_of(node)


def _is_named_float(path: Path) -> bool:
    """A matrix is often both an array and a struct. Code that has no index uses the names."""
    return isinstance(path.type, Float) and isinstance(path.steps[-1], str)
