"""What the members of an invented struct are, going by the values that they share with what the project declares.

sprite->tiles = boss->unk78;        unk78 is a `u8 *`, as `tiles` is
sprite->anim = gTable[i].unk0;      gTable is of a struct that has `anim` and `variant` at those offsets
sprite->variant = gTable[i].unk2;
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from suiko.c.context import Context, struct_named
from suiko.c.member_paths import Access, Part, Path
from suiko.c.transforms.naming import is_placeholder
from suiko.c.types import VOID, Pointer, Signature, Struct, Type, is_nameable
from suiko.machine.lowering.abi import WORD
from suiko.program.explaining import access_of
from suiko.program.knowledge import Clue, Kind, Knowledge
from suiko.program.naming import Naming
from suiko.program.survey import Use

# Too many structs have one member of a certain name.
_LEAST_COLUMNS = 2
# Fewer accesses fit too many structs.
_LEAST_TELLING_MEMBERS = 4


class Members:
    def __init__(self, knowledge: Knowledge, context: Context, naming: Naming) -> None:
        self._knowledge, self._context, self._naming = knowledge, context, naming

    def pointer_types(self, kind: Kind) -> dict[int, Type]:
        """By offset, for the members that hold pointers. It is `void *` where nothing says more."""
        found: dict[int, Counter[Type]] = {}
        for offset, clue in kind.sources:
            if pointee := self._pointee(clue):
                found.setdefault(offset, Counter())[pointee] += 1
        for offset, number in kind.members:
            if (held := self._knowledge.kind(number)).uses:
                found.setdefault(offset, Counter())[self._number_type(held) or VOID] += 1
        types: dict[int, Type] = {
            offset: Pointer(max(counts, key=lambda pointee: (pointee != VOID, counts[pointee])))
            for offset, counts in found.items()
        }
        return types | {offset: Pointer(function) for offset, function in self._called_types(kind).items()}

    def _called_types(self, kind: Kind) -> dict[int, Signature]:
        """For the members that are called, or are copied to or from one that is."""
        results: dict[int, list[int]] = {}
        for offset, clue in kind.sources:
            clues = [clue]
            if clue.way == "member":
                clues = [other for at, other in self._knowledge.kind(clue.kind).sources if at == clue.offset]
            for call in (one for one in clues if one.way == "called"):
                results.setdefault(offset, []).append(call.word)
        word = self._context.integer(WORD, True)
        return {offset: Signature(word if any(words) else VOID, None) for offset, words in results.items()}

    def _pointee(self, clue: Clue) -> Type | None:
        if clue.way in ("code", "called"):
            return Signature(VOID, None)
        if clue.way == "global":
            return self._naming.struct_in_global(clue) or VOID
        if clue.way == "inside":
            return VOID
        if clue.way != "member":
            return self._naming.declared_by(clue)
        member = self._member(clue, WORD)
        ctype = member and member.type
        return ctype.to if isinstance(ctype, Pointer) and is_nameable(ctype) else None

    def _number_type(self, kind: Kind) -> Type | None:
        """If its pointers lead to one number, or to an array of them."""
        sizes = {use.size for use, _ in kind.uses}
        # A narrower load at the start takes the number's low part.
        size = max(sizes)
        if len(sizes) > 1 and self._context.model.big_endian:
            return None
        if any(use.offset or use.is_float or use.stride not in (0, size) for use, _ in kind.uses):
            return None
        return self._context.integer(size, size == WORD or any(use.is_signed for use, _ in kind.uses))

    def _member(self, clue: Clue, size: int) -> Path | None:
        """In one of the project's structs, which may lie inside an invented one."""
        for start, holder in self._declared_parts(clue.kind):
            if 0 <= clue.offset - start < (self._context.size_of(holder) or 0):
                found = self._naming.paths.accessed(holder, Access(clue.offset - start, (), size))
                # A union does not say which it is.
                return found[0] if len(found) == 1 else None
        return None

    def _declared_parts(self, number: int) -> Iterator[tuple[int, Type]]:
        if whole := self._naming.type_of(number):
            yield 0, whole
        for offset, _, callee, word in self._knowledge.kind(number).addressed:
            if isinstance(part := self._naming.parameter_pointee(callee, word), Struct):
                yield offset, part

    def element_types(self, kind: Kind, offered: Collection[Struct]) -> Iterator[tuple[Part, Struct]]:
        """The arrays in it that are of one of those structs, by their stride and by all that is done with them."""
        for struct in offered:
            size = self._context.size_of(struct) or 0
            uses = sorted(use for use, _ in kind.uses if use.stride == size)
            start = None
            while uses:
                # One that goes on where another ends needs no evidence of its own.
                is_next = start is not None and 0 <= uses[0].offset - start - size < size
                starts = [start + size] if start is not None and is_next else _starts_before(uses[0].offset, size)
                least = 1 if is_next else _LEAST_TELLING_MEMBERS
                start = next((at for at in starts if self._members_explained(struct, at, uses) >= least), None)
                if start is not None:
                    yield Part(start, (size,)), struct
                uses = [use for use in uses if use.offset >= (uses[0].offset if start is None else start) + size]

    def _members_explained(self, struct: Struct, start: int, uses: list[Use]) -> int:
        """Of an element that starts there. 0 unless that is all of them."""
        inside = {Access(use.offset - start, (), use.size) for use in uses if use.offset < start + use.stride}
        return len(inside) if all(self._naming.paths.accessed(struct, access) for access in inside) else 0

    def row_of(self, table: Kind) -> Struct | None:
        """The project's struct for an undeclared table, if the members that its columns go to have the same names."""
        sizes = {use.offset: use.size for use, _ in table.uses}
        columns = set()
        for offset, clue in table.sources:
            member = self._member(clue, sizes[offset]) if clue.way == "member" and offset in sizes else None
            if member and isinstance(name := member.steps[-1], str) and not is_placeholder(name):
                columns.add((offset, name))
        names = {name for _, name in columns}
        if not names or len(sizes) < _LEAST_COLUMNS:
            return None
        rows = [row for row in self._structs_with(names) if self._is_row(row, table, columns)]
        return max(rows, key=lambda row: self._context.text.count(row.alias or row.tag), default=None)

    def _structs_with(self, names: set[str]) -> Iterator[Struct]:
        for span in self._context.spans:
            if "{" in span.text and any(re.search(rf"\b{name};", span.text) for name in names):
                # A typedef's name comes after the tag's, and is the one that the project writes.
                found = (struct_named(name, self._context) for name in reversed(span.names))
                yield from [struct for struct in found if struct][:1]

    def _is_row(self, row: Struct, table: Kind, columns: set[tuple[int, str]]) -> bool:
        size, paths = self._context.size_of(row), self._naming.paths
        if not size or any(use.stride % size for use, _ in table.uses):
            return False
        members = {use.offset: paths.accessed(row, access_of(use), steps=True) for use, _ in table.uses}
        alike = {name for offset, name in columns if any(path.steps[1:] == (name,) for path in members[offset])}
        return all(members.values()) and len(alike) >= min(_LEAST_COLUMNS, len({name for _, name in columns}))


def _starts_before(offset: int, size: int) -> list[int]:
    """Where a struct of that size could start that holds the offset, the nearest first."""
    return [start for start in range(offset - offset % WORD, offset - size, -WORD) if start >= 0]
