"""Writes memory accesses and addresses as members, elements and variables."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice

from suiko.c import build, tree
from suiko.c.member_paths import Access, Path, access_paths, paths
from suiko.c.printer import text
from suiko.c.scope import Entity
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
from suiko.lift.emit import literals
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.bitfields import Bits
from suiko.lift.types.inference import Place, is_anonymous
from suiko.lift.types.slots import Part, Slot
from suiko.lift.types.writing import Writing
from suiko.machine import objects
from suiko.machine.data import Datum, datum_at
from suiko.machine.lowering.operations import Address, Frame, Load, Value
from suiko.machine.lowering.operators import Operator


class PlaceWriter(ABC):
    def __init__(self, writing: Writing) -> None:
        self.writing, self.inference, self.setting = writing, writing.inference, writing.setting
        self.declarations, self.scope, self.typer = writing.declarations, writing.scope, writing.typer
        self.variables, self.narrow = writing.variables, writing.narrow
        self.stack_names, self.unnamed = writing.stack_names, writing.unnamed

    @abstractmethod
    def value(self, value: Value, bits: int = 32) -> Expr: ...

    @abstractmethod
    def integer(self, value: Value, bits: int = 32) -> Expr: ...

    @abstractmethod
    def declare_function(self, name: str) -> None: ...

    # Bases

    def datum(self, base: Value | None) -> Datum | None:
        """The content of a global that the candidate may spell out: one with no name that C could use."""
        if type(base) is not Address or not base.symbol.is_defined or self.setting.context.declares(base.symbol.name):
            return None
        datum = datum_at(self.setting.function.file, base.symbol, base.offset)
        return None if datum.is_code or not datum.start <= datum.offset < datum.end else datum

    def base_pointer(self, base: Value) -> Expr:
        if base in self.unnamed:
            return self.unnamed[base]
        if type(base) is Frame and base.offset in self.stack_names:
            return build.address_of(tree.Name(self.stack_names[base.offset]))
        if type(base) is not Address:
            return tree.Constant("0") if type(base) is Frame else self._scalar(base)
        if is_anonymous(base.symbol):
            self._define_static(base)
            return self.unnamed[base]
        name = base.symbol.name
        if not self.scope.lookup(name) and self.declarations.is_free(name):
            if self.is_function(base):
                self.declare_function(name)
            else:
                self.declarations.declare(name, self.declarations.object_type(self.inference.object(base)), "extern")
        return build.address_of(tree.Name(name))

    def _scalar(self, value: Value) -> Expr:
        """Something that can be cast to a pointer."""
        node = self.value(value)
        own = decayed(self.typer(node))
        if isinstance(own, Int):
            return node if own.size == 4 else tree.Cast(self.scope.integer(4, False), node)
        return node if isinstance(own, Pointer) else self.integer(value)

    def is_function(self, base: Address) -> bool:
        name, slot = base.symbol.name, self.inference.object(base)
        if declared := self.setting.declared(name):
            return isinstance(declared, Signature)
        if base.symbol.kind == objects.FUNCTION or name in self.inference.sites:
            return True
        wanted = [ctype for inner in slot.parts.values() for ctype in (inner.root.type, *inner.root.hints)]
        return not slot.cells and any(
            isinstance(ctype, Pointer) and isinstance(ctype.to, Signature) for ctype in wanted
        )

    def _define_static(self, base: Address) -> None:
        datum, slot = self.datum(base), self.inference.object(base)
        name = next(name for n in range(1 << 16) if self.declarations.is_free(name := f"sData{n}"))
        self.unnamed[base] = build.address_of(tree.Name(name))
        self.scope.entities[name] = Entity("object", Array(self.declarations.byte, None))
        if datum is None:
            is_code = base.symbol.is_defined and self.setting.function.file.sections[base.symbol.section].is_code
            self.declarations.declare(
                name, Signature(VOID, None) if is_code else Array(self.declarations.byte, None), "extern"
            )
            return
        room, pointers = datum.end - datum.offset, datum.pointers(0, datum.end - datum.offset)
        spelled = literals.string(datum.read(0, datum.length) or b"") if datum.length < room else None
        if spelled and datum.is_constant and not pointers and not slot.cells:
            self.unnamed[base] = spelled
            return
        access = min(slot.cells, key=lambda access: access.size, default=None)
        unit = 4 if pointers else min(access.size, 4) if access else 4
        unit = unit if room % unit == 0 else 1
        cell = slot.cells[access] if access else None
        element = self.scope.integer(unit, bool(cell and cell.root.votes > 0))
        is_real = unit == 4 and cell is not None and cell.root.float_size == 4 and not pointers
        data = datum.read(0, room) or b""
        words = [int.from_bytes(data[at : at + unit], datum.file.byte_order) for at in range(0, room, unit)]
        reals = [literals.real(word, 4) for word in words] if is_real else [None]
        values = [text(real) for real in reals if real] if all(reals) else [f"{word:#x}" for word in words]
        element = self.scope.spelled(Float(4)) if all(reals) else Pointer(VOID) if pointers else element
        for index in range(len(values) if pointers else 0):
            pointer = pointers.get(4 * index)
            inner = text(self.address(Address(pointer.symbol, pointer.addend), None)) if pointer else values[index]
            values[index] = f"(void *){inner}"
        # IDO keeps a variable in a register, but not an element.
        is_single = (
            access is not None
            and [*slot.cells, *slot.parts] == [Access(0, (), unit)]
            and not any(words[1:])
            and not any(pointers)
        )
        initial = tree.Constant(values[0] if is_single else "{ " + ", ".join(values) + " }")
        element = qualified(element, "const" * datum.is_constant)
        self.declarations.declare(
            name,
            element if is_single else Array(element, len(words)),
            "static",
            initial if datum.file.sections[datum.section].data else None,
        )

    def _viewpoints(self, place: Place) -> Iterator[tuple[Expr, Type]]:
        """The base as a pointer: by its own type, then by the types that its uses suggest."""
        if place.base is None:
            return
        pointer, slot = self.base_pointer(place.base), self.inference.object(place.base)
        own = decayed(self.typer(pointer))
        if isinstance(own, Pointer):
            yield pointer, own.to
        if isinstance(slot.type, Pointer) and slot.type != own and is_nameable(slot.type):
            yield self.recast(pointer, slot.type), slot.type.to
        view = self.declarations.view(slot)
        yield self.recast(pointer, Pointer(view)), view

    def recast(self, node: Expr, ctype: Type) -> Expr:
        while isinstance(node, tree.Cast) and isinstance(node.type, Pointer):
            node = node.operand
        if isinstance(node, tree.Unary) and node.op == "&" and isinstance(self.typer(node.operand), Array | Signature):
            node = node.operand
        return tree.Cast(ctype if is_nameable(ctype) else Pointer(VOID), node)

    def _follow(self, pointer: Expr, path: Path, place: Place) -> Expr:
        node: Expr | None = None
        for step in path.steps:
            if isinstance(step, str):
                node = build.member(node or pointer, step)
                continue
            index: Expr | None = None
            for which, factor in step.terms:
                term = self.integer(place.indices[which][0])
                term = term if abs(factor) == 1 else tree.Binary("*", term, build.integer(abs(factor)))
                sign = "+" if factor > 0 else "-"
                index = tree.Binary(sign, index, term) if index else term if factor > 0 else tree.Unary("-", term)
            if node is None and index is None and not step.constant:
                node = build.dereference(pointer)
            else:
                node = tree.Index(
                    node or pointer, build.plus(index, step.constant) if index else build.integer(step.constant)
                )
        return node or pointer

    def _bytewise(self, place: Place) -> Expr:
        node = (
            None if place.base is None else self.recast(self.base_pointer(place.base), Pointer(self.declarations.byte))
        )
        for index, scale in place.indices:
            term = self.integer(index)
            term = term if scale == 1 else tree.Binary("*", term, build.integer(scale))
            node = tree.Binary("+", node, term) if node else term
        return build.plus(node, place.offset) if node else literals.whole(place.offset)

    # Accesses

    def is_misaligned(self, load: Load) -> bool:
        """Whether a word is moved as if its address may be odd, and the context has no packed member there."""
        if not operands(load.address, Operator.UNALIGNED):
            return False
        place, access = self.inference.place(load.address), self.inference.access(load)
        for _, pointee in islice(self._viewpoints(place), 1):
            if isinstance(pointee, Struct) and self.setting.context.record(pointee.tag):
                return not any(access_paths(self.scope, pointee, access))
        return True

    def bit_field(self, bits: Bits) -> Expr | None:
        place, access = self.inference.place(bits.place.address), self.inference.access(bits.place, bits)
        is_inferred = place.base is not None and access in self.inference.object(place.base).cells
        for pointer, pointee in self._viewpoints(place):
            for path in access_paths(self.scope, pointee, access):
                return self._follow(pointer, path, place)
            # Bits of a word that the context knows as a whole are flags.
            if not is_inferred or any(access_paths(self.scope, pointee, access._replace(bits=None))):
                break
        return None

    def lvalue(self, load: Load, wanted: Type | None = None, writes: bool = False) -> Expr:
        """An object of the access's size, and of the wanted type if there is one at that place."""
        place, access = self.inference.place(load.address), self.inference.access(load)
        slot = self.inference.object(place.base) if place.base else None
        cell = slot.cells.get(access) if slot else None

        def suitability(path: Path) -> tuple[bool, ...]:
            return path.type == wanted, *self.inference.suitability(cell.root if cell else Slot(), path.type)

        for pointer, pointee in self._viewpoints(place):
            found = access_paths(self.scope, pointee, access, bool(slot and slot.stride))
            usable = [path for path in found if not (writes and (path.type.const or pointee.const))]
            if usable:
                return self._follow(pointer, max(usable, key=suitability), place)
            if not writes and (part := self._part_of_integer(load, pointer, pointee, place)):
                return part
        if wanted is None or not is_nameable(wanted):
            is_aligned = not operands(
                (operands(load.address, Operator.BLOCK) or (load.address,))[0], Operator.UNALIGNED
            )
            wanted = (
                self.declarations.block(load.size, is_aligned)
                if access.is_block
                else self.scope.integer(load.size, load.signed)
            )
            wanted = (
                self.declarations.type_of(cell, load.size)
                if cell and not access.is_block and load.size >= 4
                else wanted
            )
        ctype = Pointer(qualified(wanted, "volatile" * load.volatile))
        return tree.Unary("*", self.recast(self._nearest(place), ctype))

    def _part_of_integer(self, load: Load, pointer: Expr, pointee: Type, place: Place) -> Expr | None:
        """Compilers load only the bytes of a field that a cast or a shift keeps."""
        for path in paths(self.scope, pointee, place.offset, place.scales):
            if isinstance(path.type, Int) and not path.bit_field and load.size + path.rest <= path.type.size <= 4:
                shift = 8 * abs(path.rest - self.setting.low_offset(path.type.size, load.size))
                is_top = shift + 8 * load.size == 32 and self.setting.traits.shortens
                if shift and not is_top:
                    continue
                node = self._follow(pointer, path, place)
                node = tree.Binary(">>", node, build.integer(shift)) if shift else node
                return tree.Cast(self.scope.integer(load.size, load.signed), node)
        return None

    def _nearest(self, place: Place) -> Expr:
        for pointer, pointee in self._viewpoints(place):
            if not place.offset and not place.indices:
                return pointer
            for path in paths(self.scope, pointee, place.offset, place.scales):
                if not path.rest and not path.bit_field and len(path.steps) > 1:
                    return build.address_of(self._follow(pointer, path, place))
            break
        return self._bytewise(place)

    # Addresses

    def address(self, value: Value, wanted: Type | None) -> Expr:
        """A pointer, to an object of the wanted type if one starts there."""
        place = self.inference.place(value)
        if type(place.base) is Address and not is_anonymous(place.base.symbol) and self.is_function(place.base):
            function = build.dereference(self.base_pointer(place.base))
            return function if place.offset in (0, 1) and not place.indices else self._bytewise(place)
        own = self.inference.slot(value)
        for pointer, pointee in self._viewpoints(place):
            strays = bool(place.base and self.inference.object(place.base).stride)
            found = [
                p
                for p in paths(self.scope, pointee, place.offset, place.scales, strays)
                if not p.rest and not p.bit_field
            ]
            if found:
                if wanted is None or isinstance(wanted, Void):
                    wanted = self.inference.part_type(own, pointee, Part(place.offset, place.scales))
                path = next((path for path in found if path.type == wanted), found[0])
                return self._pointer_to(self._follow(pointer, path, place), pointer)
        return self._bytewise(place)

    def _pointer_to(self, node: Expr, pointer: Expr) -> Expr:
        if isinstance(node, tree.Index):
            amount = literal_value(node.index)
            if amount == 0 or (amount and node.base is pointer):
                return build.plus(node.base, amount)
        return node if isinstance(self.typer(node), Array) else build.address_of(node)
