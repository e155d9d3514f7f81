"""Gives one function the types of its pointers: the project's own, or one invented struct for each kind of object."""

from collections import Counter
from itertools import count

from suiko.c.context import Context
from suiko.c.member_paths import Part, Paths
from suiko.c.tree import StructDefinition
from suiko.c.types import Array, Pointer, Struct, Type
from suiko.lift import routes
from suiko.lift.routes import Route
from suiko.lift.shared import ExtendedContext, Shared
from suiko.lift.types.declarations import Declarations
from suiko.lift.types.fitting import Fitting
from suiko.lift.types.invention import Invention
from suiko.lift.types.variables import TypeVariable
from suiko.machine.lowering.abi import WORD
from suiko.program.explaining import access_of
from suiko.program.guessing import Viewpoint
from suiko.program.knowledge import Kind, Knowledge
from suiko.program.members import Members
from suiko.program.naming import Naming
from suiko.program.prevailing import prevailing
from suiko.program.survey import Use

# A struct with fewer members says too little to be worth sharing.
_LEAST_MEMBERS = 2


def shared_types(knowledge: Knowledge, viewpoint: Viewpoint, context: Context) -> Shared:
    naming = Naming(knowledge, context, viewpoint)
    sharing = _Sharing(knowledge, context, naming)
    types = sharing.types_of(viewpoint.key)
    guessed = [route for route, number in knowledge.kinds_of(viewpoint.key).items() if number in naming.guessed]
    return Shared(types, tuple(sharing.structs), frozenset(guessed))


class _Sharing:
    def __init__(self, knowledge: Knowledge, context: Context, naming: Naming) -> None:
        self._knowledge, self._context, self._naming = knowledge, context, naming
        self._members = Members(knowledge, context, naming)
        self._scope = ExtendedContext(context)
        self.structs: list[StructDefinition] = []
        self._begun: set[int] = set()

    def types_of(self, key: str) -> dict[Route, Type]:
        types = {}
        for route, number in self._knowledge.kinds_of(key).items():
            if self._scope.declares(routes.global_name(route)):
                continue
            if routes.global_name(route) and (table := self._table(self._knowledge.kind(number))):
                types[route] = table
            elif ctype := self._complete(number):
                # A pointer that is set to a global array points at an element.
                types[route] = ctype.of if isinstance(ctype, Array) and not routes.global_name(route) else ctype
        return types

    def _table(self, kind: Kind) -> Type | None:
        """For a global that is an array of structs, or of arrays."""
        if row := self._members.row_of(kind) or self._row_of_numbers(kind):
            return Array(row, None)
        strides = {use.stride for use, _ in kind.uses} - {0}
        if not kind.tag or len(strides) != 1 or any(use.offset < 0 for use, _ in kind.uses):
            return None
        (stride,) = strides
        uses = Counter[Use]()
        for use, users in kind.uses:
            inner, *further = use.inner_strides or (0,)
            uses[use._replace(offset=use.offset % stride, stride=inner, inner_strides=tuple(further))] += users
        is_indexed_from_start = any(use.stride and use.offset < stride for use, _ in kind.uses)
        if (
            not is_indexed_from_start
            or len({use.offset for use in uses}) < _LEAST_MEMBERS
            or stride % self._scope.model.struct_align
        ):
            return None
        if not self._scope.record(kind.tag):
            self._define(
                Struct(kind.tag), kind._replace(size=stride, uses=sorted(uses.items()), addressed=[], lengths=[])
            )
        return Array(Struct(kind.tag), None)

    def _row_of_numbers(self, table: Kind) -> Type | None:
        """GCC 2 reaches a struct's narrow member by a displacement, but adds a column's offset to the table."""
        uses = [use for use, _ in table.uses]
        sizes = {use.size for use in uses}
        strides = sorted({stride for use in uses for stride in (use.stride, *use.inner_strides)} - {0})
        if len(sizes) != 1 or not any(use.is_column and use.size < WORD for use in uses):
            return None
        size, stride = sizes.pop(), strides[0]
        if stride % size or stride == size or any(other % stride for other in strides):
            return None
        row = Array(self._scope.integer(size, any(use.is_signed for use in uses)), stride // size)
        outer = next((use.stride for use in uses if use.inner_strides == (stride,)), 0)
        return Array(row, outer // stride) if outer else row

    def _named(self, number: int) -> Type | None:
        """Its type, which may be incomplete so far."""
        kind = self._knowledge.kind(number)
        if declared := self._naming.type_of(number):
            return declared
        return Struct(kind.tag) if kind.tag and _is_struct(kind) else None

    def _complete(self, number: int) -> Type | None:
        """None for one that is being defined, and would hold itself."""
        ctype = self._named(number)
        # A struct that the user has pasted into the project is in the context, and so is theirs.
        if isinstance(ctype, Struct) and not self._scope.record(ctype.tag) and number not in self._begun:
            self._begun.add(number)
            self._define(ctype, self._knowledge.kind(number))
        return ctype if ctype and self._scope.size_of(ctype) else None

    def _define(self, struct: Struct, kind: Kind) -> None:
        pointer = self._type_variable(kind)
        inner_tags = (f"{struct.tag}_part{number}" for number in count(1))
        declarations = Declarations(self._scope, Paths(self._scope), struct.tag, inner_tags)
        lengths = {Part(offset, (stride,)): elements for offset, stride, elements in sorted(kind.lengths)}
        Invention(declarations, Fitting(self._scope, declarations.paths)).define(struct, pointer, kind.size, lengths)
        for definition in declarations.structs:
            self._scope.adopt(definition)
        self.structs += declarations.structs

    def _type_variable(self, kind: Kind) -> TypeVariable:
        """What the lifter would have found, had all the kind's functions been one."""
        pointer = TypeVariable()
        for use, users in prevailing(kind.uses):
            accessed = pointer.accesses.setdefault(access_of(use), TypeVariable())
            # Only a load says that it is signed, and a signed member is often loaded without its sign.
            accessed.sign_votes += users if use.is_signed else 0
            accessed.moved_as_float = use.size if use.is_float else accessed.moved_as_float
        held = self._members.pointer_types(kind)
        held |= {offset: Pointer(pointee) for offset, number in kind.members if (pointee := self._named(number))}
        for access, accessed in pointer.accesses.items():
            if access.size == WORD and access.offset in held:
                accessed.type = held[access.offset]
        for offset, stride, callee, word in kind.addressed:
            part = Part(offset, (stride,) if stride else ())
            if offset >= 0 and (part not in pointer.parts or not pointer.parts[part].type):
                embedded = self._embedded(callee, word)
                if embedded or not stride:
                    pointer.parts[part] = TypeVariable(embedded and Pointer(embedded))
        passed = (inner.type.to for inner in pointer.parts.values() if isinstance(inner.type, Pointer))
        offered = dict.fromkeys(one for one in passed if isinstance(one, Struct) and self._context.record(one.tag))
        for part, struct in self._members.element_types(kind, offered):
            if not any(
                other.scales == part.scales and abs(other.offset - part.offset) < part.scales[0]
                for other in pointer.parts
            ):
                pointer.parts[part] = TypeVariable(Pointer(struct))
        # What is passed with no index is the array's first element.
        for array in [part for part in pointer.parts if part.scales]:
            pointer.parts.pop(Part(array.offset, ()), None)
        return pointer

    def _embedded(self, callee: str, word: int) -> Type | None:
        declared = self._naming.parameter_pointee(callee, word)
        if declared and self._scope.size_of(declared):
            return declared
        number = self._knowledge.parameter_kind(callee, word)
        return None if number is None else self._complete(number)


def _is_struct(kind: Kind) -> bool:
    """An array of objects, or of numbers, is left to each function."""
    fixed = {use.offset for use, _ in kind.uses if not use.stride} | {offset for offset, *_ in kind.addressed}
    first_element = [use for use, _ in kind.uses if use.stride and 0 <= use.offset < use.stride]
    if not first_element or kind.size:
        return len(fixed) >= _LEAST_MEMBERS
    return any(_follows_the_array(use, first_element) for use, _ in kind.uses)


def _follows_the_array(use: Use, first_element: list[Use]) -> bool:
    """Whether it cannot be of a later element, since an element has a member of another width there."""
    if use.stride:
        return False
    widths = {one.size for one in first_element if one.stride <= use.offset and one.offset == use.offset % one.stride}
    return bool(widths) and use.size not in widths and len(first_element) >= _LEAST_MEMBERS
