"""Writes a match again in the terms that the project has now: its structs and prototypes, and the shared structs.

Which struct takes the place of one that the match defines shows in a declaration that both have, in the type that the
program gives a parameter, in a member of another struct that is replaced, or in its being the only one left that fits.
"""

from collections.abc import Collection, Iterator

from suiko.c import structs, tree
from suiko.c.blemishes import structs_used
from suiko.c.context import Context
from suiko.c.member_paths import Access, Paths
from suiko.c.outline import outline
from suiko.c.printer import pretty
from suiko.c.semantics import Typer, scope_of
from suiko.c.statements import parse_candidate
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.transforms.declarations import names_in, needed_by
from suiko.c.transforms.repair import as_declared, with_casts
from suiko.c.transforms.restructuring import Replacements, Restructuring, Way, replaced
from suiko.c.transforms.transplant import renamed
from suiko.c.types import Array, Pointer, Signature, Struct, Type, is_nameable, unqualified
from suiko.lift import routes
from suiko.lift.shared import ExtendedContext, Shared


def count_structs(source: str) -> int:
    return sum(span.is_type and "{" in span.text for span in outline(source))


class NewTerms:
    def __init__(self, source: str, function: str, context: Context, shared: Shared) -> None:
        """It raises `ParseError` for C that it cannot read."""
        self._context, self._shared = context, shared
        self._new = ExtendedContext(context)
        for struct in shared.structs:
            self._new.adopt(struct)
        self._paths = Paths(self._new)
        source, self._former_tags = self._without_clashes(strip_comments(source), function)
        self._unit, self._old = parse_candidate(source, function, context)
        self._typer = Typer(scope_of(self._unit, self._old))
        self._replacements: dict[str, Struct] = {}
        for tag, former in self._former_tags.items():
            self._pair(Struct(tag), Struct(former))
        for old, new in self._declared_twice():
            self._pair(old, new)
        self._pair_the_rest()

    @property
    def has_news(self) -> bool:
        """False if the C has just the structs that it would be given."""
        has_other_structs = any(not self._is_same(tag, struct) for tag, struct in self._replacements.items())
        return has_other_structs or any(map(self._is_declared, self._unit.preamble.items))

    @property
    def is_enough(self) -> bool:
        """Whether the new structs have a member for every use of the old."""
        return self._fits(self._replacements)

    def _is_same(self, tag: str, new: Struct) -> bool:
        is_shared = new.tag in self._new.definitions and self._former_tags.get(tag) == new.tag
        old_members = [(m.name, m.offset, replaced(m.type, self._replacements)) for m in self._old.members(Struct(tag))]
        return is_shared and old_members == [(m.name, m.offset, m.type) for m in self._new.members(new)]

    def written(self, way: Way, macros: Collection[str] = ()) -> str:
        restructuring = Restructuring(self._typer, self._paths, self._replacements, way)
        function = restructuring.rewritten(self._unit.function)
        kept = [item for item in self._unit.preamble.items if not self._is_declared(item)]
        items = [*self._shared.structs, *map(restructuring.rewritten, kept)]
        source = pretty(tree.Unit(needed_by(names_in(function), items), function))
        unit, scope = parse_candidate(source, function.name, self._context)
        return pretty(with_casts(as_declared(unit, self._context), scope, macros))

    def _is_declared(self, item: tree.Stmt) -> bool:
        """By the project, since. A variable's definition is no mere declaration."""
        if not isinstance(item, tree.Declare):
            return False
        return (item.storage == "extern" or isinstance(item.type, Signature)) and self._context.declares(item.name)

    def _without_clashes(self, source: str, function: str) -> tuple[str, dict[str, str]]:
        """A struct whose tag now means something else gets another. Gives the former tag of each."""
        unit, _ = parse_candidate(source, function, self._context)
        words = set(IDENTIFIER.findall(source))
        free = (tag for tag in structs.tags(function) if tag not in words and not self._new.declares(tag))
        changes = {
            item.tag: next(free)
            for item in unit.preamble.items
            if isinstance(item, tree.StructDefinition) and self._new.declares(item.tag)
        }
        return renamed(source, changes), {new: former for former, new in changes.items()}

    # Which struct replaces which

    def _declared_twice(self) -> Iterator[tuple[Type, Type]]:
        function = self._unit.function
        own = Signature(function.returns, tuple(parameter.type for parameter in function.parameters))
        declared = [(item.name, item.type) for item in self._unit.preamble.items if isinstance(item, tree.Declare)]
        for name, ctype in [(function.name, own), *declared]:
            if entity := self._context.lookup(name):
                yield ctype, entity.type
            elif pointee := self._shared.types.get(routes.of_global(name)):
                yield ctype, pointee
        for word, parameter in enumerate(function.parameters):
            if pointee := self._shared.types.get(routes.of_parameter(word)):
                yield parameter.type, Pointer(pointee)

    def _pair(self, old: Type, new: Type) -> None:
        """Follows two types that stand for one thing, down to their structs."""
        if isinstance(old, Pointer) and isinstance(new, Pointer):
            self._pair(old.to, new.to)
        elif isinstance(old, Array) and isinstance(new, Array):
            self._pair(old.of, new.of)
        elif isinstance(old, Signature) and isinstance(new, Signature):
            self._pair(old.returns, new.returns)
            for pair in zip(old.parameters or (), new.parameters or (), strict=False):
                self._pair(*pair)
        elif isinstance(old, Struct) and isinstance(new, Struct) and self._may_replace(old, new):
            self._replacements[old.tag] = unqualified(new)
            self._pair_members(old, new)

    def _may_replace(self, old: Struct, new: Struct) -> bool:
        is_open = old.tag in self._old.definitions and old.tag not in self._replacements
        return is_open and is_nameable(new) and self._new.record(new.tag) is not None

    def _pair_members(self, old: Struct, new: Struct) -> None:
        for member in self._old.members(old):
            size = self._old.size_of(member.type) or 0
            access = Access(member.offset, (), size, is_block=isinstance(member.type, Struct))
            for path in self._paths.accessed(new, access)[:1] if member.offset or not access.is_block else ():
                self._pair(member.type, path.type)

    def _pair_the_rest(self) -> None:
        used = structs_used(self._unit.function, self._typer)
        offered = dict.fromkeys(ctype for ctype in self._shared.types.values() if isinstance(ctype, Struct))
        for tag in sorted(used & self._old.definitions.keys() - self._replacements.keys()):
            taken = used | {struct.tag for struct in self._replacements.values()}
            fitting = [struct for struct in offered if struct.tag not in taken and self._fits({tag: struct})]
            if len(fitting) == 1:
                self._pair(Struct(tag), fitting[0])

    def _fits(self, replacements: Replacements) -> bool:
        trial = Restructuring(self._typer, self._paths, replacements, Way.PLAIN)
        trial.rewritten(self._unit.function)
        return not trial.still_needed
