"""How well a type from the context explains the uses of a pointer."""

from suiko.c.context import Context
from suiko.c.member_paths import Access, Part, Path, Paths
from suiko.c.types import Array, Float, Int, Pointer, Struct, Type, Void
from suiko.lift.types.variables import TypeVariable

# The share of a pointer's uses that a type must explain.
_ENOUGH_USES = 0.6


class Fitting:
    def __init__(self, context: Context, paths: Paths) -> None:
        self._context, self._paths = context, paths

    def is_vague(self, ctype: Type | None) -> bool:
        """Whether a type says nothing of what is pointed at."""
        if not isinstance(ctype, Pointer):
            return True
        is_incomplete = isinstance(ctype.to, Struct) and self._context.size_of(ctype.to) is None
        return is_incomplete or isinstance(ctype.to, Void)

    def paths(self, pointer: TypeVariable, pointee: Type, use: Access | Part) -> list[Path]:
        """The objects in the pointee that this use may be of."""
        if isinstance(use, Access):
            return self._paths.accessed(pointee, use, pointer.stride > 0)
        return [
            path for path in self._paths.around(pointee, use, pointer.stride > 0) if not path.rest or path.bit_field
        ]

    def explains_all(self, pointer: TypeVariable, pointee: Type) -> bool:
        return all(self.paths(pointer, pointee, use) for use in pointer.uses)

    def explains_most(self, pointer: TypeVariable, pointee: Type) -> bool:
        return self.share_explained(pointer, pointee) >= _ENOUGH_USES

    def share_explained(self, pointer: TypeVariable, pointee: Type) -> float:
        uses = pointer.uses
        if not uses:
            return 1.0
        explained = [use for use in uses if self.paths(pointer, pointee, use) or self._is_narrowed(pointee, use)]
        return len(explained) / len(uses)

    def _is_narrowed(self, pointee: Type, use: Access | Part) -> bool:
        """Whether it takes only the low part of an integer, or a unit of bit-fields whole."""
        if not isinstance(use, Access) or use.is_block:
            return False
        around = self._paths.around(pointee, Part(use.offset, use.scales))
        return any(path.bit_field or (not use.bits and self._paths.is_low_part(path, use.size)) for path in around)

    def refutes(self, pointer: TypeVariable, pointee: Type) -> bool:
        """Whether some member would be used as what it is not: a pointer as a number, or a float as an integer."""
        for access, accessed in pointer.accesses.items():
            paths = self.paths(pointer, pointee, access)
            if paths and all(_is_misused(accessed.root, path.type) for path in paths):
                return True
        return False

    def suitability(self, value: TypeVariable, ctype: Type) -> tuple[bool, bool, bool]:
        """To choose among the members of a union: its kind matters most, then its members, then its details."""
        if isinstance(ctype, Pointer):
            return value.is_pointer, self.explains_all(value, ctype.to), ctype == value.type or ctype in value.hints
        is_right_kind = not value.is_pointer and isinstance(ctype, Float) == bool(value.float_size)
        if not isinstance(ctype, Int):
            return is_right_kind, True, True
        # Where nothing says, a word is signed and a narrow value is not.
        looks_signed = value.sign_votes > 0 if ctype.size < 4 else value.sign_votes >= 0
        return is_right_kind, True, ctype.signed == looks_signed

    def type_of_part(self, inner: TypeVariable, pointee: Type, part: Part) -> Type | None:
        """Of the nested objects that start at an address, the one that the uses of that address suit."""
        options = []
        for path in self._paths.around(pointee, part):
            if path.is_exact:
                options.append(path.type.of if isinstance(path.type, Array) else path.type)
        favoured = [ctype for ctype in options if self._is_favoured(inner, ctype)]
        shares = {ctype: self.share_explained(inner, ctype) for ctype in favoured + options}
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] >= _ENOUGH_USES else None

    def _is_favoured(self, pointer: TypeVariable, pointee: Type) -> bool:
        return any(hint.to == pointee for hint in pointer.hints) or self._context.size_of(pointee) == pointer.stride


def _is_misused(value: TypeVariable, member: Type) -> bool:
    is_number = value.is_integer or isinstance(value.type, Int)
    if isinstance(member, Float):
        return value.is_pointer or (is_number and not value.float_size)
    if value.computed_as_float or isinstance(value.type, Float):
        return not isinstance(member, Struct)
    if isinstance(member, Pointer):
        return is_number and not value.is_pointer and bool(value.sign_votes or value.type)
    return False
