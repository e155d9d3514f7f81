"""Spreads the context's types along pointers.

Thing *arg0;
r4 = u32[arg0 + 40]        `Thing` has `Thing *next` at 40, so r4 is a `Thing *`
r5 = r4 + 28               and a `Vector` at 28, so r5 is a `Vector *`
"""

from suiko.c.member_paths import Part
from suiko.c.types import Int, Pointer, Signature, Struct, Type
from suiko.lift.types.fitting import Fitting
from suiko.lift.types.uses import Uses
from suiko.lift.types.variables import TypeVariable
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Frame, Load, Value

# A type that one round finds can show the next that another sum is pointer arithmetic.
_ROUNDS = 2
AT_START = Part(0, ())


def spread_types(uses: Uses, fitting: Fitting) -> set[Value]:
    """Gives the sums that are pointer arithmetic."""
    spreading = _Spreading(uses, fitting)
    # What a pointer is passed as is weaker evidence than what it was read as, so it only fills the gaps.
    for takes_hints in (False, True):
        for _ in range(_ROUNDS):
            if not spreading.round(takes_hints):
                break
    return spreading.pointer_sums


class _Spreading:
    def __init__(self, uses: Uses, fitting: Fitting) -> None:
        self._uses, self._fitting = uses, fitting
        self.pointer_sums: set[Value] = set()
        self._seen: set[TypeVariable] = set()
        self._takes_hints = self._has_learned = False

    def round(self, takes_hints: bool) -> bool:
        """Says whether it learned anything."""
        self._seen, self._takes_hints, self._has_learned = set(), takes_hints, False
        for value in reversed(self._uses.sums):
            if value not in self.pointer_sums:
                self._link_sum(value)
        for variable in [*self._uses.objects.values(), *self._uses.variables.values()]:
            root = variable.root
            if root.type or root.hints:
                self._spread(root)
        return self._has_learned

    def _link_sum(self, value: Value) -> None:
        """A sum is pointer arithmetic if its result or its base is a pointer, and no index is."""
        uses = self._uses
        result, (base, indices, part) = uses.of(value), uses.locations.of(value)
        if base is None or any(_is_object(index) or uses.of(index).is_pointer for index in indices):
            return
        owner = uses.pointer_to(base)
        is_too_narrow = type(base) is Load and base.size < WORD
        if not (_is_object(base) or owner.is_pointer or (result.is_pointer and not is_too_narrow)):
            return
        self.pointer_sums.add(value)
        self._has_learned = True
        if owner is result and not _is_object(base):
            # `p = p + 12` steps to the next element.
            owner.stride = owner.stride or abs(part.scales[0] if part.scales else part.offset)
        else:
            owner.parts.setdefault(part, result).merge(result)

    def _spread(self, pointer: TypeVariable) -> None:
        fitting = self._fitting
        if self._takes_hints and pointer.hints and (fitting.is_vague(pointer.type) or self._is_recast(pointer)):
            self._take_hint(pointer)
        if pointer in self._seen or not isinstance(pointer.type, Pointer):
            return
        self._seen.add(pointer)
        pointee = pointer.type.to
        for access, accessed in list(pointer.accesses.items()):
            types = [path.type for path in fitting.paths(pointer, pointee, access)]
            if types:
                self._learn(accessed.root, self._most_suitable(accessed.root, types))
        for part, inner in list(pointer.parts.items()):
            if ctype := fitting.type_of_part(inner.root, pointee, part):
                self._learn(inner.root, Pointer(ctype))

    def _most_suitable(self, variable: TypeVariable, types: list[Type]) -> Type:
        if len(types) == 1:
            return types[0]
        return max(types, key=lambda ctype: self._fitting.suitability(variable, ctype))

    def _learn(self, variable: TypeVariable, ctype: Type) -> None:
        if variable.type is None or (not self._fitting.is_vague(ctype) and self._fitting.is_vague(variable.type)):
            variable.type, self._has_learned = ctype, True
        self._spread(variable)

    def _is_recast(self, pointer: TypeVariable) -> bool:
        """Whether a buffer of numbers is used as the struct that a callee takes it for."""
        if not isinstance(pointer.type, Pointer) or not isinstance(pointer.type.to, Int) or not pointer.accesses:
            return False
        if pointer in self._uses.objects.values() or self._fitting.explains_all(pointer, pointer.type.to):
            return False
        structs = [hint.to for hint in pointer.hints if isinstance(hint.to, Struct)]
        return any(self._fitting.explains_all(pointer, struct) for struct in structs)

    def _take_hint(self, pointer: TypeVariable) -> None:
        hints = [hint for hint in pointer.hints if not self._fitting.is_vague(hint)]
        for hint in hints:
            # Bytes explain any struct of bytes, which is passed as them only to be copied or cleared.
            is_raw_memory = isinstance(hint.to, Int) and hint.to.size == 1 and len(pointer.accesses) > 1
            if not is_raw_memory and self._fitting.explains_all(pointer, hint.to):
                pointer.type, self._has_learned = hint, True
                return
        # A struct that is passed as a smaller one starts with it.
        if hints and not isinstance(hints[0].to, Signature) and AT_START not in pointer.parts:
            pointer.parts[AT_START], self._has_learned = TypeVariable(hints[0]), True


def _is_object(value: Value) -> bool:
    """Whether it is the address of a global, or of something on the stack."""
    return type(value) is Address or type(value) is Frame
