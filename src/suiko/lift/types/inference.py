"""Gathers how each value is used, then spreads the context's types along pointers."""

from statistics import fmean
from typing import NamedTuple

from suiko.c.member_paths import Access, Path, access_paths, paths
from suiko.c.types import Array, Float, Int, Pointer, Signature, Struct, Type, Void
from suiko.lift import statics
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import EXTENSIONS, FLOAT_HELPERS, FLOAT_TESTS, MIRRORED, by_constant, operands
from suiko.lift.ir.bitfields import Bits, read_bits, written_bits
from suiko.lift.ir.sums import is_absolute, split
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.lift.types.slots import Part, Slot
from suiko.machine import objects
from suiko.machine.lowering.operations import (
    NOTHING,
    Address,
    Block,
    Call,
    Const,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    is_float_register,
    parts,
)
from suiko.machine.lowering.operators import Operator
from suiko.machine.references import named

FLOAT_ARITHMETIC = {
    Operator.FADD: "+",
    Operator.FSUB: "-",
    Operator.FMUL: "*",
    Operator.FDIV: "/",
    Operator.FNEG: "-",
    Operator.FABS: "fabs",
    Operator.FSQRT: "sqrt",
}
# The share of a pointer's uses that a type must explain.
_ENOUGH_USES = 0.6
_SIGNED = frozenset(
    {
        Operator.LT,
        Operator.LE,
        Operator.GT,
        Operator.GE,
        Operator.SAR,
        Operator.DIV,
        Operator.MOD,
        Operator.ITOF,
        Operator.BIASED,
        Operator.SEXT8,
        Operator.SEXT16,
    }
)
_UNSIGNED = frozenset(
    {Operator.LTU, Operator.LEU, Operator.GTU, Operator.GEU, Operator.SHR, Operator.DIVU, Operator.MODU, Operator.UTOF}
)


class Place(NamedTuple):
    """An address: from a pointer, a global or a stack object; or from nothing that is known."""

    base: Value | None
    offset: int
    indices: tuple[tuple[Value, int], ...]

    @property
    def scales(self) -> tuple[int, ...]:
        return tuple(scale for _, scale in self.indices)


def is_anonymous(symbol: objects.Symbol) -> bool:
    return symbol.kind == objects.SECTION or not symbol.name.isidentifier()


def is_vague(ctype: Type | None, setting: Setting) -> bool:
    """Whether a type says nothing of what is pointed at."""
    if not isinstance(ctype, Pointer):
        return True
    return isinstance(ctype.to, Void) or (isinstance(ctype.to, Struct) and setting.context.size_of(ctype.to) is None)


def infer_types(state: State) -> "Inference":
    """In `a + b`, either may be the pointer. If that comes up, a second round knows from the first which it is."""
    inference = Inference(state, set())
    inference.run(state.blocks)
    if inference.was_ambiguous:
        inference = Inference(state, inference.pointers())
        inference.run(state.blocks)
    inference.settle()
    return inference


class Inference:
    def __init__(self, state: State, pointers: set[Value]) -> None:
        self.setting, self.interface, self.stack, self.picks = state.setting, state.interface, state.frame, state.picks
        self.scope = state.setting.context
        self.slots: dict[Value, Slot] = {}
        self.returned = Slot()
        self.sites: dict[str, list[Call]] = {}
        self.unused: set[Call] = set()
        self.was_ambiguous = False
        # Sums that are pointer arithmetic.
        self.linked: set[Value] = set()
        self._pointers = pointers
        self._places: dict[Value, Place] = {}
        self._objects: dict[Value, Slot] = {}
        self._sums: list[Value] = []
        self._at = 0

    def run(self, blocks: list[Block]) -> None:
        self._receive()
        for step in graph.all_steps(blocks):
            self._at = step.at
            self._visit_step(step)
        for block in blocks:
            self.unused.update(step.value for step in block.body if step.target is None and type(step.value) is Call)
        for block in blocks:
            exits = block.steps[len(block.body) :]
            used = [step for step in block.body if step.target is not None or type(step.value) is not Call] + exits
            self.unused.difference_update(part for step in used for part in parts(step.value) if type(part) is Call)
            if block.kind == "return" and block.steps[-1].value != NOTHING:
                self._flows(block.steps[-1].value, self.returned)
        for hinting in (False, False, True, True):
            self._link_sums()
            seen: set[Slot] = set()
            for slot in [*self._objects.values(), *self.slots.values()]:
                self._spread(slot.root, seen, hinting)

    def settle(self) -> None:
        """From now on it only answers questions. The answers to its picks hold, and it asks for no new one."""
        self.picks = self.picks.going_on_with(self.picks.chosen)

    def pointers(self) -> set[Value]:
        return {value for value, slot in self.slots.items() if slot.points and not self._is_guessed_base(value)}

    def _is_guessed_base(self, value: Value) -> bool:
        root = self.slots[value].root
        sure = root.hints or isinstance(root.type, Pointer) or any(1 not in access.scales for access in root.cells)
        return not sure

    def _receive(self) -> None:
        declared = self.interface.declared
        if declared:
            self.returned.type = declared.returns
        if declared and declared.parameters is not None:
            types = self.setting.passed_types(declared)
            words = {place.word: ctype for ctype, place in zip(types, self.setting.passing(types), strict=True)}
            for entry, variable in self.interface.parameters.items():
                self.slot(variable).type = words[entry.word]
            for found in self.stack.objects:
                if found.word in words:
                    self.object(Frame(found.start)).type = Pointer(words[found.word])
        for entry, variable in self.interface.parameters.items():
            self.slot(variable).is_wide |= variable in self.interface.wide
            if entry.floating:
                self.slot(variable).moved_as_float = 4
        if self.interface.returns == "float":
            self.returned.moved_as_float = 4

    # Places

    def place(self, address: Value) -> Place:
        if address not in self._places:
            base, offset, indices = split(address, self._rank)
            if type(base) is Address:
                symbol, offset = statics.holder(
                    self.setting.statics, *named(self.setting.function.file, base.symbol, offset)
                )
                base, offset = (
                    (Address(symbol, offset), 0) if symbol.kind == objects.SECTION else (Address(symbol, 0), offset)
                )
            elif type(base) is Frame and (holder := self.stack.holder(base.offset)):
                base, offset = Frame(holder.start), offset + base.offset - holder.start
            self._places[address] = Place(base, offset, indices)
        return self._places[address]

    def _rank(self, value: Value) -> int:
        self.was_ambiguous = True
        return 2 * (value in self._pointers) + (type(value) is Load)

    def object(self, base: Value) -> Slot:
        """The slot of a pointer to what a base points at or is."""
        if type(base) is not Address and type(base) is not Frame:
            return self.slot(base)
        if base not in self._objects:
            declared = self.setting.declared(base.symbol.name) if type(base) is Address else None
            self._objects[base] = Slot(type=declared and Pointer(declared))
        return self._objects[base].root

    def access(self, place: Load, bits: Bits | None = None) -> Access:
        found = self.place(place.address)
        position = bits.in_memory_order(self.setting.big_endian) if bits else None
        is_block = bool(operands(place.address, Operator.BLOCK))
        return Access(found.offset, found.scales, place.size, position, is_block, self._is_plain(place.address))

    def _is_plain(self, address: Value) -> bool:
        """Old GCC adds what a subscript adds to the index, and only a member's offset to the base."""
        place = self.place(address)
        if not self.setting.traits.keeps_index_apart or len(place.indices) != 1:
            return False
        added = (by_constant(part, Operator.ADD) for part in parts(address))
        return not any(found and found[0] == place.indices[0][0] for found in added) and self.picks.whether(
            "plain index", WHOLE_FUNCTION, True, about=self.setting.function.name
        )

    def _cell(self, load: Load, bits: Bits | None = None) -> Slot:
        place = self.place(load.address)
        for index, _ in place.indices:
            self.slot(index).is_integer = True
        if place.base is None:
            return Slot()
        owner = self.object(place.base)
        owner.is_volatile |= load.volatile
        cell = owner.cells.setdefault(self.access(load, bits), Slot()).root
        cell.votes += 2 * (bits.signed if bits else load.signed)
        cell.is_unaligned |= bool(
            operands((operands(load.address, Operator.BLOCK) or (load.address,))[0], Operator.UNALIGNED)
        )
        cell.moved_as_float = load.size if load.floating else cell.moved_as_float
        cell.is_wide |= load.size == 8 and not load.floating and not operands(load.address, Operator.BLOCK)
        return cell

    # Uses

    def slot(self, value: Value) -> Slot:
        if type(value) is Const and not is_absolute(value):
            return Slot()
        found = self.slots.get(value)
        if found is None:
            found = self.slots[value] = self._visit(value)
        return found.root

    def _flows(self, value: Value, into: Slot) -> None:
        if type(value) is not Load or value.size >= 4:
            into.merge(self.slot(value))
        else:
            self.slot(value)
            into.root.is_integer = True

    def _visit_step(self, step: Step) -> None:
        target, value = step.target, step.value
        if type(target) is Var:
            self._flows(value, self.slot(target))
        elif type(target) is not Load:
            self.slot(value)
        elif (written := written_bits(target, value)) and self._is_bit_field(target, value):
            self._cell(target, written[0])
            self.slot(written[1])
        elif target.size >= 4:
            self._flows(value, self._cell(target))
        else:
            self.slot(value)
            # GCC writes a signed byte's constant as a positive number.
            is_telling = target.size > 1 or not self.setting.traits.shortens
            self._cell(target).votes += is_telling and type(value) is Const and value.value < 0

    def _is_bit_field(self, place: Load, value: Value) -> bool:
        """A mask written by hand is as narrow as its variable; a bit-field's is the compiler's own `int`."""
        masks = (by_constant(part, Operator.AND) for part in (value, *operands(value, Operator.OR)))
        is_negative = place.size < 4 and any(mask and mask[1] < 0 for mask in masks)
        inserts = len(operands(value, Operator.OR)) == 2 and any(
            by_constant(part, Operator.AND) for part in operands(value, Operator.OR)
        )
        default = is_negative if self.setting.traits.masks_bit_fields_as_int else inserts and place.size < 4
        return self.picks.whether("bit-field", self._at, default, about=(place, value))

    def _visit(self, value: Value) -> Slot:
        if type(value) is Load:
            return self._cell(value)
        if type(value) is Call:
            return self._visit_call(value)
        if type(value) is Address or type(value) is Frame:
            self._sums.append(value)
        elif type(value) is Var and is_float_register(value.register):
            return Slot(moved_as_float=4)
        return self._visit_operation(value) if type(value) is Op else Slot()

    def _visit_operation(self, value: Op) -> Slot:
        name, bits = value.operator, read_bits(value)
        if (
            bits
            and name in (Operator.BITS, Operator.SBITS)
            and self.picks.whether("bit-field", self._at, True, about=value)
        ):
            self._cell(bits.place, bits)
            return Slot(is_integer=True)
        inner = [self.slot(argument) for argument in value.args]
        if name in FLOAT_ARITHMETIC or name in (
            *FLOAT_TESTS,
            *FLOAT_HELPERS,
            Operator.FTOI,
            Operator.FTOU,
            Operator.FLOAT,
            Operator.FCONVERT,
        ):
            for slot in inner:
                slot.root.floating = 12 - value.size if name == Operator.FCONVERT else value.size
        if name in (Operator.FLOAT_RESULT, Operator.FLOAT_WORD, Operator.FLOAT):
            inner[0].root.moved_as_float = 4
            return inner[0]
        if name in FLOAT_ARITHMETIC or name in (Operator.ITOF, Operator.UTOF, Operator.FCONVERT):
            inner[0].root.is_integer |= name in (Operator.ITOF, Operator.UTOF)
            return Slot(floating=value.size)
        if name in (Operator.FIRST_WORD, Operator.SECOND_WORD):
            inner[0].root.is_wide = True
        elif name == Operator.AFTER:
            self._flows(value.args[1], inner[0])
        elif name in (Operator.ADD, Operator.SUB) and not is_absolute(value):
            self._sums.append(value)
        for slot in inner:
            slot.root.votes += (name in _SIGNED) - (name in _UNSIGNED)
            slot.root.is_integer |= (
                name not in (Operator.AFTER, Operator.PAIR, Operator.FIRST_WORD, Operator.SECOND_WORD)
                and name not in FLOAT_TESTS
                and not slot.root.floating
            )
        votes = int(name in _SIGNED and name not in MIRRORED) - int(name in _UNSIGNED and name not in MIRRORED)
        return Slot(
            is_integer=name != Operator.PAIR, is_wide=name == Operator.PAIR, votes=votes * (name not in EXTENSIONS)
        )

    def _visit_call(self, call: Call) -> Slot:
        name, signature = self.setting.name_of(call.args[0]), self.interface.signatures.get(call.at)
        self.slot(call.args[0]).is_called = True
        if name:
            self.sites.setdefault(name, []).append(call)
        wanted = self.setting.passed_types(signature) if signature else []
        for index, argument in enumerate(call.args[1:]):
            slot, ctype = self.slot(argument), wanted[index] if index < len(wanted) else None
            if isinstance(ctype, Pointer):
                slot.hints.append(ctype)
            elif isinstance(ctype, Float):
                slot.floating = ctype.size
            elif isinstance(ctype, Struct) and type(argument) is Load:
                slot.type = slot.type or ctype
        declared = signature or self.setting.signature(name)
        returns = declared.returns if declared and not isinstance(declared.returns, Void | Struct) else None
        return Slot(type=returns, is_wide=isinstance(returns, Int) and returns.size == 8)

    # Spreading

    def _link_sums(self) -> None:
        """A sum is pointer arithmetic if its result or its base is a pointer."""
        for value in reversed(self._sums):
            if value in self.linked:
                continue
            result, place = self.slot(value), self.place(value)
            if place.base is None or any(type(i) in (Address, Frame) or self.slot(i).points for i, _ in place.indices):
                continue
            owner = self.object(place.base)
            is_fixed = type(place.base) in (Address, Frame)
            if not (is_fixed or owner.points or (result.points and not self._is_narrow(place.base))):
                continue
            self.linked.add(value)
            if owner is result and not is_fixed:
                owner.stride = owner.stride or abs((place.scales or (place.offset,))[0])
            else:
                owner.parts.setdefault(Part(place.offset, place.scales), result).merge(result)

    @staticmethod
    def _is_narrow(value: Value) -> bool:
        return type(value) is Load and value.size < 4

    def _paths(self, pointee: Type, use: Access | Part, strays: bool = False) -> list[Path]:
        key, known = (pointee, pointee.const, use, strays), self.setting.paths
        if key not in known:
            found = (
                access_paths(self.scope, pointee, use, strays)
                if isinstance(use, Access)
                else paths(self.scope, pointee, *use, strays)
            )
            known[key] = [path for path in found if not path.rest or path.bit_field]
        return known[key]

    def fits(self, slot: Slot, pointee: Type) -> list[bool]:
        """For each use of a pointer, whether a type explains it."""
        uses: list[Access | Part] = [*slot.cells, *slot.parts]
        return [bool(self._paths(pointee, use, slot.stride > 0)) for use in uses]

    def suitability(self, slot: Slot, ctype: Type) -> tuple[bool, ...]:
        """To choose among the members of a union."""
        if isinstance(ctype, Pointer):
            return slot.points, all(self.fits(slot, ctype.to)), ctype == slot.type or ctype in slot.hints
        is_right_kind = not slot.points and isinstance(ctype, Float) == bool(slot.float_size)
        return is_right_kind, True, not isinstance(ctype, Int) or ctype.signed == (slot.votes >= (ctype.size < 4))

    def _settle(self, slot: Slot, ctype: Type) -> None:
        if slot.type is None or (is_vague(slot.type, self.setting) and not is_vague(ctype, self.setting)):
            slot.type = ctype

    def _spread(self, slot: Slot, seen: set[Slot], hinting: bool) -> None:
        if hinting and (is_vague(slot.type, self.setting) or self._is_recast(slot)):
            self._take_hint(slot)
        if slot in seen or not isinstance(slot.type, Pointer):
            return
        seen.add(slot)
        pointee = slot.type.to
        for access, cell in list(slot.cells.items()):
            found = self._paths(pointee, access, slot.stride > 0)
            if found:
                best = max(found, key=lambda path: self.suitability(cell.root, path.type))
                self._settle(cell.root, best.type)
                self._spread(cell.root, seen, hinting)
        for part, inner in list(slot.parts.items()):
            if (ctype := self.part_type(inner.root, pointee, part)) is not None:
                self._settle(inner.root, Pointer(ctype))
                self._spread(inner.root, seen, hinting)

    def _is_recast(self, slot: Slot) -> bool:
        """Whether a buffer of numbers is used as the struct that a callee takes it for."""
        if not isinstance(slot.type, Pointer) or not isinstance(slot.type.to, Int) or not slot.cells:
            return False
        structs = (hint.to for hint in slot.hints if isinstance(hint, Pointer) and isinstance(hint.to, Struct))
        is_fixed = slot in self._objects.values()
        return not is_fixed and not all(self.fits(slot, slot.type.to)) and any(all(self.fits(slot, s)) for s in structs)

    def part_type(self, inner: Slot, pointee: Type, part: Part) -> Type | None:
        """Of the nested objects that start at an address, the one that its uses suit."""
        options = [path.type for path in self._paths(pointee, part) if not path.bit_field]
        options = [ctype.of if isinstance(ctype, Array) else ctype for ctype in options]
        hinted = [
            ctype for ctype in options if Pointer(ctype) in inner.hints or self.scope.size_of(ctype) == inner.stride
        ]
        shares = {ctype: fmean(self.fits(inner, ctype) or [True]) for ctype in hinted + options}
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] >= _ENOUGH_USES else None

    def _take_hint(self, slot: Slot) -> None:
        hints = [hint for hint in slot.hints if isinstance(hint, Pointer) and not is_vague(hint, self.setting)]
        for hint in hints:
            if all(self.fits(slot, hint.to)) and not (
                isinstance(hint.to, Int) and hint.to.size == 1 and len(slot.cells) > 1
            ):
                slot.type = hint
                return
        # A struct that is passed as a smaller one starts with it.
        for hint in hints[:1]:
            if not isinstance(hint.to, Signature) and Part(0, ()) not in slot.parts:
                slot.parts[Part(0, ())] = Slot(type=hint)
