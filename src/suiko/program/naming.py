"""Finds the project's own type for a kind of object, by following its clues into one context.

A layout alone never chooses a struct, since many have the same. It only refuses one that a clue has offered.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from suiko.c.context import Context
from suiko.c.member_paths import Access, Part, Paths
from suiko.c.scope import round_up
from suiko.c.types import Array, Pointer, Signature, Struct, Type, is_nameable, unqualified
from suiko.lift.prototypes import from_declaration
from suiko.machine.lowering.abi import WORD
from suiko.program.knowledge import Clue, Kind, Knowledge
from suiko.program.survey import Use

# How many other kinds a clue may lead through.
_MAX_DEPTH = 3
# The share of a kind's accesses that a struct must explain; and more, if a function only mentions the struct.
_ENOUGH, _ENOUGH_IF_MENTIONED = 0.75, 0.9
_LEAST_USES_IF_MENTIONED = 2
_FIRST_WAYS = ("parameter", "global", "result", "member", "callback", "stored callback")


def access_of(use: Use) -> Access:
    return Access(use.offset, (use.stride,) if use.stride else (), use.size)


class Naming:
    def __init__(self, knowledge: Knowledge, context: Context, hidden: Collection[str]) -> None:
        """Nothing is taken from the C of the `hidden` functions."""
        self._knowledge, self._context, self._hidden = knowledge, context, hidden
        self._paths = Paths(context)
        self._known: dict[tuple[int, int], Type | None] = {}
        self._signatures: dict[str, Signature | None] = {}

    def type_of(self, number: int, depth: int = 0) -> Type | None:
        """What the kind's pointers point at."""
        if depth > _MAX_DEPTH:
            return None
        if (number, depth) not in self._known:
            self._known[number, depth] = self._choose(self._knowledge.kind(number), depth)
        return self._known[number, depth]

    def parameter_pointee(self, function: str, word: int) -> Type | None:
        return _pointee(self._parameter(self._signature(function), word))

    def _choose(self, kind: Kind, depth: int) -> Type | None:
        if kind.clues and kind.clues[0].way == "global":
            entity = self._context.lookup(kind.clues[0].name)
            return entity.type if entity and entity.kind == "object" else None
        best, best_share = None, 0.0
        for ctype, least in self._offers(kind, depth):
            share = self._share_explained(kind, ctype)
            if share >= least and share > best_share:
                best, best_share = ctype, share
            if best_share == 1:
                break
        return best

    def _offers(self, kind: Kind, depth: int) -> Iterator[tuple[Type, float]]:
        """The surest first, each with the share of accesses that it must explain."""
        offered: set[Type | None] = {None}
        for clue in kind.clues:
            if clue.way in _FIRST_WAYS and (ctype := self._declared_by(clue, depth)) not in offered:
                offered.add(ctype)
                assert ctype
                yield ctype, _ENOUGH
        # Of the nested structs that start where its callers point, the one that most of them have.
        around = Counter(c for clue in kind.clues if clue.way == "inside" for c in self._structs_at(clue, depth))
        yield from ((ctype, _ENOUGH) for ctype, _ in around.most_common())
        if mentioned := self._mentioned(kind):
            yield mentioned, _ENOUGH_IF_MENTIONED
        for clue in kind.clues:
            if clue.way == "passed" and (ctype := self.parameter_pointee(clue.name, clue.word)):
                yield ctype, 1.0

    def _share_explained(self, kind: Kind, ctype: Type) -> float:
        size = self._context.size_of(ctype)
        if not isinstance(ctype, Struct) or not size or not is_nameable(ctype):
            return 0.0
        if kind.size and round_up(kind.size, WORD) != round_up(size, WORD):
            return 0.0
        if not kind.uses:
            return 1.0
        explained = sum(users for use, users in kind.uses if self._explains(ctype, size, use))
        return explained / sum(users for _, users in kind.uses)

    def _explains(self, struct: Struct, size: int, use: Use) -> bool:
        """A member of that width; or a narrower access to a number, or a word of a struct that is copied."""
        if use.stride % size and not 0 <= use.offset < size:
            return False
        if self._paths.accessed(struct, access_of(use), steps=bool(use.stride)):
            return True
        for path in self._paths.around(struct, Part(use.offset, access_of(use).scales), steps=bool(use.stride))[1:]:
            is_copied = use.size == WORD and isinstance(path.type, Struct) and not path.rest
            is_narrowed = (
                not isinstance(path.type, Struct | Array) and (self._context.size_of(path.type) or 0) > use.size
            )
            if path.bit_field or is_copied or is_narrowed:
                return True
        return False

    # Clues

    def _declared_by(self, clue: Clue, depth: int) -> Type | None:
        if clue.way == "parameter":
            return self.parameter_pointee(clue.name, clue.word)
        if clue.way == "result":
            signature = self._signature(clue.name)
            return _pointee(signature and signature.returns)
        if clue.way == "callback":
            return _pointee(self._parameter(self.parameter_pointee(clue.name, clue.offset), clue.word))
        pointee = _pointee(self._member(clue, depth))
        return pointee if clue.way == "member" else _pointee(self._parameter(pointee, clue.word))

    def _member(self, clue: Clue, depth: int) -> Type | None:
        owner = self.type_of(clue.kind, depth + 1)
        found = self._paths.accessed(owner, Access(clue.offset, (), WORD)) if owner else []
        pointers = {path.type for path in found if isinstance(path.type, Pointer)}
        # A union does not say which it is.
        return pointers.pop() if len(pointers) == 1 else None

    def _structs_at(self, clue: Clue, depth: int) -> list[Type]:
        owner = self.type_of(clue.kind, depth + 1)
        found = self._paths.around(owner, Part(clue.offset, ())) if owner else []
        return [unqualified(path.type) for path in found if path.is_exact and isinstance(path.type, Struct)]

    def _mentioned(self, kind: Kind) -> Type | None:
        """Of the structs that its functions in C point at, the one that explains most, if no other does as well."""
        if len(kind.uses) < _LEAST_USES_IF_MENTIONED and not kind.size:
            return None
        names: set[str] = set()
        for clue in kind.clues:
            if clue.way == "mentioned" and clue.name not in self._hidden:
                written = self._knowledge.written(clue.name)
                names.update(written.pointees if written else ())
        shares = {ctype: self._share_explained(kind, ctype) for name in sorted(names) if (ctype := self._named(name))}
        most = max(shares.values(), default=0)
        best = [ctype for ctype, share in shares.items() if share == most]
        return best[0] if len(best) == 1 else None

    def _named(self, name: str) -> Type | None:
        entity = self._context.lookup(name)
        if entity and entity.kind == "typedef":
            return replace(entity.type, alias=name, qualifiers="")
        return Struct(name) if self._context.record(name) else None

    def _signature(self, function: str) -> Signature | None:
        """What the context declares wins over what the function's own C says."""
        if function not in self._signatures:
            entity, written = self._context.lookup(function), self._knowledge.written(function)
            if entity and isinstance(entity.type, Signature):
                self._signatures[function] = entity.type
            elif written and function not in self._hidden:
                self._signatures[function] = from_declaration(written.prototype, self._context)
            else:
                self._signatures[function] = None
        return self._signatures[function]

    def _parameter(self, signature: Type | None, word: int) -> Type | None:
        """None too if a wider parameter before it makes its place unsure."""
        parameters = signature.parameters if isinstance(signature, Signature) else None
        if not parameters or word >= len(parameters):
            return None
        is_in_step = all((self._context.size_of(ctype) or WORD) <= WORD for ctype in parameters[:word])
        return parameters[word] if is_in_step else None


def _pointee(ctype: Type | None) -> Type | None:
    return unqualified(ctype.to) if isinstance(ctype, Pointer) else None
