"""How much of what the code does with a kind of object a struct explains."""

from collections.abc import Callable

from suiko.c.context import Context
from suiko.c.member_paths import Access, Part, Path, Paths
from suiko.c.scope import round_up
from suiko.c.types import Array, Float, Struct, Type, is_nameable
from suiko.machine.lowering.abi import WORD
from suiko.program.knowledge import Kind
from suiko.program.survey import Use


def access_of(use: Use) -> Access:
    return Access(use.offset, (use.stride, *use.inner_strides) if use.stride else (), use.size)


class Explaining:
    def __init__(self, context: Context, parameter_pointee: Callable[[str, int], Type | None]) -> None:
        self._context, self._parameter_pointee = context, parameter_pointee
        self.paths = Paths(context)

    def share(self, kind: Kind, ctype: Type, is_guess: bool = False) -> float:
        """Of its accesses, and of the structs inside it that are passed on. A guess must fit more closely."""
        size = self._context.size_of(ctype)
        if not isinstance(ctype, Struct) or not size or not is_nameable(ctype):
            return 0.0
        if kind.size and round_up(kind.size, WORD) != round_up(size, WORD):
            return 0.0
        if is_guess and not all(self.has_at(ctype, 0, start) for at, start in self.passed(kind) if at == 0):
            return 0.0
        explains = self._has_member if is_guess else self._explains
        inner = self.inner_structs(kind)
        explained = sum(users for use, users in kind.uses if explains(ctype, size, use))
        explained += sum(1 for offset, wanted in inner if self._has_room_for(ctype, offset, wanted, is_guess))
        total = sum(users for _, users in kind.uses) + len(inner)
        return explained / total if total else 1.0

    def inner_structs(self, kind: Kind) -> set[tuple[int, Struct]]:
        return {(offset, struct) for offset, struct in self.passed(kind) if offset > 0}

    def passed(self, kind: Kind) -> set[tuple[int, Struct]]:
        """Each offset whose address is passed as a struct, with that struct."""
        passed = (
            (offset, self._parameter_pointee(callee, word))
            for offset, stride, callee, word in kind.addressed
            if not stride
        )
        return {(offset, ctype) for offset, ctype in passed if isinstance(ctype, Struct)}

    def structs_at(self, owner: Type, offset: int) -> list[Struct]:
        """Those that start there, the outermost first."""
        found = self.paths.around(owner, Part(offset, ()))
        return [path.type for path in found if path.is_exact and isinstance(path.type, Struct)]

    def has_at(self, owner: Type, offset: int, wanted: Struct) -> bool:
        return any(found.tag == wanted.tag for found in self.structs_at(owner, offset))

    def _has_room_for(self, struct: Struct, offset: int, wanted: Struct, is_guess: bool) -> bool:
        """Projects cast between structs that start alike."""
        is_inside = offset < (self._context.size_of(struct) or 0)
        return self.has_at(struct, offset, wanted) or (is_inside and not is_guess)

    def _holders(self, struct: Struct, use: Use) -> list[Path]:
        return self.paths.around(struct, Part(use.offset, access_of(use).scales), steps=bool(use.stride))[1:]

    def _has_member(self, struct: Struct, size: int, use: Use) -> bool:
        """Of that width, and a float if the access is; or bit-fields, an integer's low part, or a struct to copy."""
        if (not use.stride or use.stride % size) and not 0 <= use.offset < size:
            return False
        for path in self.paths.accessed(struct, access_of(use), steps=bool(use.stride)):
            if isinstance(path.type, Float) or not use.is_float:
                return True
        for path in () if use.is_float else self._holders(struct, use):
            is_copied = use.size == WORD and isinstance(path.type, Struct) and not path.rest
            if path.bit_field or is_copied or self.paths.is_low_part(path, use.size):
                return True
        return False

    def _explains(self, struct: Struct, size: int, use: Use) -> bool:
        """A member of that width; or a narrower access to a number, or a word of a struct that is copied."""
        if use.stride % size and not 0 <= use.offset < size:
            return False
        if self.paths.accessed(struct, access_of(use), steps=bool(use.stride)):
            return True
        for path in self._holders(struct, use):
            is_copied = use.size == WORD and isinstance(path.type, Struct) and not path.rest
            is_narrowed = (
                not isinstance(path.type, Struct | Array) and (self._context.size_of(path.type) or 0) > use.size
            )
            if path.bit_field or is_copied or is_narrowed:
                return True
        return False
