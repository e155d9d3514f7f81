"""Declares the globals that the context lacks, and defines the data that has no name at all.

ldr r0, =gLast; strh r1, [r0]        extern u16 gLast;
lui $at, %hi(.rodata + 16); ...      static const f32 sData0[2] = { 0.5f, 2.0f };
"""

from collections.abc import Callable, Mapping

from suiko.c import build, tree
from suiko.c.member_paths import Access
from suiko.c.printer import text
from suiko.c.tree import Expr
from suiko.c.types import VOID, Array, Float, Pointer, Signature, Type, qualified
from suiko.lift import literals
from suiko.lift.types.callees import Callees
from suiko.lift.types.variables import TypeVariable
from suiko.lift.types.writing import Writing
from suiko.machine import objects
from suiko.machine.data import Datum, datum_at
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Value
from suiko.machine.references import Reference


def is_anonymous(symbol: objects.Symbol) -> bool:
    return symbol.kind == objects.SECTION or not symbol.name.isidentifier()


class Globals:
    def __init__(self, writing: Writing, callees: Callees, write: Callable[[Value], Expr]) -> None:
        """`write` spells the addresses that a table holds."""
        self._writing, self._callees, self._write = writing, callees, write
        self._setting, self._declarations, self._scope = writing.setting, writing.declarations, writing.scope

    def pointer_to(self, base: Address) -> Expr:
        """The global is declared the first time that this is asked."""
        if is_anonymous(base.symbol):
            if base not in self._writing.unnamed:
                self._define(base)
            return self._writing.unnamed[base]
        name = base.symbol.name
        if not self._scope.lookup(name) and self._declarations.is_free(name):
            if self.is_function(base):
                self._callees.declare(name)
            else:
                ctype = self._writing.invention.object_type(self._writing.uses.pointer_to(base))
                self._declarations.declare(name, ctype, "extern")
        return build.address_of(tree.Name(name))

    def is_function(self, base: Address) -> bool:
        name, pointer = base.symbol.name, self._writing.uses.pointer_to(base)
        if declared := self._setting.declared(name):
            return isinstance(declared, Signature)
        if base.symbol.kind == objects.FUNCTION or name in self._writing.uses.calls:
            return True
        # It is one if its address goes where a function's is wanted.
        wanted = [ctype for inner in pointer.parts.values() for ctype in (inner.root.type, *inner.root.hints)]
        is_wanted = any(isinstance(ctype, Pointer) and isinstance(ctype.to, Signature) for ctype in wanted)
        return is_wanted and not pointer.accesses

    def content(self, base: Value | None) -> Datum | None:
        """Of a global that the candidate may spell out: one that the context has no name for."""
        if type(base) is not Address or not base.symbol.is_defined or self._setting.context.declares(base.symbol.name):
            return None
        datum = datum_at(self._setting.function.file, base.symbol, base.offset)
        return None if datum.is_code or not datum.start <= datum.offset < datum.end else datum

    def _define(self, base: Address) -> None:
        declarations, unknown = self._declarations, Array(self._declarations.byte, None)
        datum, pointer = self.content(base), self._writing.uses.pointer_to(base)
        # The name is taken first, since a table may point at itself.
        name = declarations.numbered_name("sData")
        declarations.reserve(name, unknown)
        self._writing.unnamed[base] = build.address_of(tree.Name(name))
        if datum is None:
            is_code = base.symbol.is_defined and self._setting.function.file.sections[base.symbol.section].is_code
            declarations.declare(name, Signature(VOID, None) if is_code else unknown, "extern")
        elif not pointer.accesses and (string := _as_string(datum)):
            self._writing.unnamed[base] = string
        else:
            self._define_data(name, datum, pointer)

    def _define_data(self, name: str, datum: Datum, pointer: TypeVariable) -> None:
        size = datum.end - datum.offset
        addresses = datum.pointers(0, size)
        narrowest = min(pointer.accesses, key=lambda access: access.size, default=None)
        unit = min(narrowest.size, WORD) if narrowest and not addresses else WORD
        if size % unit:
            unit = 1
        data = datum.read(0, size) or b""
        numbers = [int.from_bytes(data[at : at + unit], datum.file.byte_order) for at in range(0, size, unit)]
        if addresses:
            element, spellings = self._as_pointers(numbers, addresses)
        else:
            element, spellings = self._as_numbers(numbers, unit, pointer.accesses[narrowest] if narrowest else None)
        if datum.is_constant:
            element = qualified(element, "const")
        # A compiler may keep a variable in a register, but not an element. Zeros after a variable are padding.
        if pointer.uses == [Access(0, (), unit)] and not any(numbers[1:]) and not any(addresses):
            ctype, initial = element, spellings[0]
        else:
            ctype, initial = Array(element, len(numbers)), "{ " + ", ".join(spellings) + " }"
        is_initialised = bool(datum.file.sections[datum.section].data)
        self._declarations.declare(name, ctype, "static", tree.Constant(initial) if is_initialised else None)
        self._declarations.place(name, datum.section, datum.offset)

    def _as_pointers(self, numbers: list[int], addresses: Mapping[int, Reference]) -> tuple[Type, list[str]]:
        spellings = []
        for index, number in enumerate(numbers):
            address = addresses.get(WORD * index)
            spelled = text(self._write(Address(address.symbol, address.addend))) if address else f"{number:#x}"
            spellings.append(f"(void *){spelled}")
        return Pointer(VOID), spellings

    def _as_numbers(self, numbers: list[int], unit: int, accessed: TypeVariable | None) -> tuple[Type, list[str]]:
        known = accessed.root if accessed else TypeVariable()
        if unit == known.float_size == WORD:
            reals = [text(real) for number in numbers if (real := literals.real(number, WORD))]
            if len(reals) == len(numbers):
                return self._scope.spelled(Float(WORD)), reals
        return self._scope.integer(unit, known.sign_votes > 0), [f"{number:#x}" for number in numbers]


def _as_string(datum: Datum) -> Expr | None:
    size = datum.end - datum.offset
    has_terminator = datum.length < size
    if not datum.is_constant or not has_terminator or datum.pointers(0, size):
        return None
    return literals.string(datum.read(0, datum.length) or b"")
