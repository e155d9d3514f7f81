"""Type variables: what the code shows of a value's type. Values that are assigned to each other share one."""

from suiko.c.member_paths import Access, Part
from suiko.c.types import Pointer, Type


class TypeVariable:
    """Merged ones form a union-find set, and only its `root` is up to date."""

    # Few type variables have much to say, so these are the class's own until one is set.

    # From the context: what it was declared or read as.
    type: Type | None = None
    # The size of float that it is computed with; and, weaker, that it is only moved as.
    computed_as_float = 0
    moved_as_float = 0
    is_integer = False
    is_wide = False
    is_called = False
    is_called_for_a_result = False
    is_unaligned = False
    # One up for each signed use, and one down for each unsigned.
    sign_votes = 0
    # If it is a pointer: how far it steps, and whether it points at hardware.
    stride = 0
    points_at_volatile = False
    _merged_into: "TypeVariable | None" = None

    def __init__(self, known: Type | None = None) -> None:
        self.type = known
        # The pointer types of the parameters that it is passed for.
        self.hints: list[Pointer] = []
        # What is loaded or stored through it, and the addresses that are taken inside what it points at.
        self.accesses: dict[Access, TypeVariable] = {}
        self.parts: dict[Part, TypeVariable] = {}

    @property
    def root(self) -> "TypeVariable":
        found = self
        while found._merged_into:
            found = found._merged_into
        return found

    @property
    def uses(self) -> list[Access | Part]:
        return [*self.accesses, *self.parts]

    @property
    def is_pointer(self) -> bool:
        root = self.root
        if root.accesses or root.parts or root.hints or root.stride or root.is_called:
            return True
        return isinstance(root.type, Pointer)

    @property
    def float_size(self) -> int:
        """0 if it is no float. Compilers also move integers and pointers through float registers."""
        if self.computed_as_float or not self.moved_as_float:
            return self.computed_as_float
        return 0 if self.is_integer or self.is_pointer else self.moved_as_float

    def merge(self, other: "TypeVariable") -> None:
        ours, theirs = self.root, other.root
        if ours is theirs:
            return
        theirs._merged_into = ours
        ours.type = ours.type or theirs.type
        ours.stride = ours.stride or theirs.stride
        ours.hints += theirs.hints
        ours.computed_as_float = max(ours.computed_as_float, theirs.computed_as_float)
        ours.moved_as_float = max(ours.moved_as_float, theirs.moved_as_float)
        ours.sign_votes += theirs.sign_votes
        ours.is_integer |= theirs.is_integer
        ours.is_wide |= theirs.is_wide
        ours.is_called |= theirs.is_called
        ours.is_called_for_a_result |= theirs.is_called_for_a_result
        ours.is_unaligned |= theirs.is_unaligned
        ours.points_at_volatile |= theirs.points_at_volatile
        # Pointers of one type have one type at each offset. In a linked list, merging those merges `ours` again.
        for access, accessed in list(theirs.accesses.items()):
            ours.root.accesses.setdefault(access, accessed).merge(accessed)
        for part, inner in list(theirs.parts.items()):
            ours.root.parts.setdefault(part, inner).merge(inner)

    def leads_to(self, goal: "TypeVariable") -> bool:
        """Whether following pointers from here comes to the goal."""
        seen: set[TypeVariable] = set()
        pending = [self.root]
        while pending:
            variable = pending.pop()
            if variable not in seen:
                seen.add(variable)
                pending += [inner.root for inner in (*variable.accesses.values(), *variable.parts.values())]
        return goal in seen
