"""Finds the project's own type for a kind of object, by following its clues into one context.

A layout alone never chooses a struct, since many have the same. It only refuses one that has been offered: by a clue,
or else by `guessing`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from suiko.c.context import Context, struct_named
from suiko.c.member_paths import Access
from suiko.c.types import Pointer, Signature, Struct, Type, is_nameable, unqualified
from suiko.lift import routes
from suiko.lift.prototypes import from_declaration
from suiko.lift.routes import Route
from suiko.machine.lowering.abi import WORD
from suiko.program.explaining import Explaining
from suiko.program.guessing import Guessing, Hints, Viewpoint
from suiko.program.knowledge import Clue, Kind, Knowledge
from suiko.program.origins import origin

# How many other kinds a clue may lead through.
_MAX_DEPTH = 3
# The share of a kind's accesses that a struct must explain; and more, if no declaration has offered it.
_ENOUGH, _ENOUGH_IF_MENTIONED = 0.75, 0.9
_LEAST_USES_IF_MENTIONED = 2
_FIRST_WAYS = ("parameter", "global", "result", "member", "callback", "stored callback")
_AGREEING_CALLERS = 0.75


class Naming:
    def __init__(self, knowledge: Knowledge, context: Context, viewpoint: Viewpoint) -> None:
        self._knowledge, self._context, self._hidden = knowledge, context, viewpoint.hidden
        self._explaining = Explaining(context, self.parameter_pointee)
        self.paths = self._explaining.paths
        self._guessing = Guessing(knowledge, context, viewpoint, self._explaining)
        self._kinds = knowledge.kinds_of(viewpoint.key)
        # For each kind that the function has, its shortest route there.
        self._routes = {self._kinds[route]: route for route in sorted(self._kinds, key=len, reverse=True)}
        # Those whose struct no clue has offered.
        self.guessed: set[int] = set()
        self._known: dict[tuple[int, int], Type | None] = {}
        self._signatures: dict[str, Signature | None] = {}

    def type_of(self, number: int, depth: int = 0) -> Type | None:
        """What the kind's pointers point at."""
        if depth > _MAX_DEPTH:
            return None
        if (number, depth) not in self._known:
            self._known[number, depth] = self._choose(number, depth)
        return self._known[number, depth]

    def parameter_pointee(self, function: str, word: int) -> Type | None:
        return _pointee(self._parameter(self._signature(function), word))

    def _choose(self, number: int, depth: int) -> Type | None:
        kind = self._knowledge.kind(number)
        if name := next((clue.name for clue in kind.clues if clue.way == "global"), ""):
            if (entity := self._context.lookup(name)) and entity.kind == "object":
                return entity.type
            if not any(clue.way == "parameter" for clue in kind.clues):
                return None
        best, best_share = None, 0.0
        for ctype, least in self._offers(kind, depth):
            share = self._explaining.share(kind, ctype)
            if share >= least and share > best_share:
                best, best_share = ctype, share
            if best_share == 1:
                return best
        return self._guess(number, depth, best_share) or best

    def _offers(self, kind: Kind, depth: int) -> Iterator[tuple[Type, float]]:
        """The surest first, each with the share of accesses that it must explain."""
        yield from ((ctype, _ENOUGH) for ctype in self._declared(kind, depth))
        yield from ((ctype, _ENOUGH) for ctype in self._passed_by_callers(kind, depth))
        if mentioned := self._mentioned(kind):
            yield mentioned, _ENOUGH_IF_MENTIONED
        for clue in kind.clues:
            if clue.way == "passed" and (taken := self.parameter_pointee(clue.name, clue.word)):
                yield taken, 1.0
            if clue.way == "alike" and (alike := self.type_of(clue.kind, depth + 1)):
                yield alike, 1.0

    def _declared(self, kind: Kind, depth: int) -> Iterator[Type]:
        offered: set[Type] = set()
        for clue in kind.clues:
            if clue.way in _FIRST_WAYS and (ctype := self.declared_by(clue, depth)) and ctype not in offered:
                offered.add(ctype)
                yield ctype

    def _guess(self, number: int, depth: int, share_to_beat: float) -> Type | None:
        kind = self._knowledge.kind(number)
        # A struct that the user has pasted under its tag is the kind's.
        if number not in self._routes or self._context.declares(kind.tag):
            return None
        route, declared = self._routes[number], self._declared(kind, depth)
        starts = [ctype for ctype in declared if isinstance(ctype, Struct) and self._context.size_of(ctype)]
        hints = Hints(routes.parameter_word(route), self._origins(route, depth), starts)
        found = self._guessing.guess(kind, hints, share_to_beat)
        if found:
            self.guessed.add(number)
        return found

    def _origins(self, route: Route, depth: int) -> list[str]:
        """A struct may go by its tag or by a typedef."""
        root = routes.parts(route).root
        if root not in self._kinds:
            return []
        clues = self._knowledge.kind(self._kinds[root]).clues
        callee = next((clue.name for clue in clues if clue.way == "result"), "")
        owner = None if root == route else self.type_of(self._kinds[root], depth + 1)
        names = (owner.tag, owner.alias) if isinstance(owner, Struct) else ("",)
        return list(dict.fromkeys(origin(route, name, callee) for name in names))

    def struct_in_global(self, clue: Clue) -> Struct | None:
        """The outermost that starts at that offset."""
        entity = self._context.lookup(clue.name)
        found = self._explaining.structs_at(entity.type, clue.offset) if entity and entity.kind == "object" else []
        return replace(found[0], qualifiers="") if found and is_nameable(found[0]) else None

    # Clues

    def declared_by(self, clue: Clue, depth: int = 0) -> Type | None:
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
        found = self.paths.accessed(owner, Access(clue.offset, (), WORD)) if owner else []
        pointers = {path.type for path in found if isinstance(path.type, Pointer)}
        # A union does not say which it is.
        return pointers.pop() if len(pointers) == 1 else None

    def _passed_by_callers(self, kind: Kind, depth: int) -> list[Struct]:
        """The nested structs that start where nearly all its callers point. First is the one that is passed most."""
        clues = [clue for clue in kind.clues if clue.way == "inside"]
        owners = [(owner, clue.offset) for clue in clues if (owner := self.type_of(clue.kind, depth + 1))]
        found = [struct for owner, offset in owners for struct in self._explaining.structs_at(owner, offset)]
        callers = Counter(struct.tag for struct in found)
        # With no access to refuse a struct, a caller that passes who knows what speaks against it.
        least = _AGREEING_CALLERS * len(owners if kind.uses else clues)
        agreed = {struct.tag: replace(struct, qualifiers="") for struct in found if callers[struct.tag] >= least}
        fitting = [
            struct for struct in agreed.values() if self._explaining.share(kind, struct, is_guess=True) >= _ENOUGH
        ]
        if len(fitting) > 1 and not kind.uses:
            return []
        usual = self._guessing.conventions.share_of
        return sorted(fitting, key=lambda struct: (-callers[struct.tag], -usual(struct)))

    def _mentioned(self, kind: Kind) -> Type | None:
        """Of the structs that its functions in C point at, the one that explains most, if no other does as well."""
        if len(kind.uses) < _LEAST_USES_IF_MENTIONED and not kind.size:
            return None
        names: set[str] = set()
        for clue in kind.clues:
            if clue.way == "mentioned" and clue.name not in self._hidden:
                written = self._knowledge.written(clue.name)
                names.update(written.pointees if written else ())
        structs = (struct_named(name, self._context) for name in sorted(names))
        shares = {struct: self._explaining.share(kind, struct) for struct in structs if struct}
        most = max(shares.values(), default=0)
        best = [ctype for ctype, share in shares.items() if share == most]
        return best[0] if len(best) == 1 else None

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
