"""The types that the whole program shows for one function's pointers."""

from collections.abc import Mapping
from typing import NamedTuple

from suiko.c.context import Context
from suiko.c.scope import Definition, Entity, Scope
from suiko.c.tree import StructDefinition
from suiko.c.types import Member, Record, Type
from suiko.lift.routes import Route


class Shared(NamedTuple):
    # What each pointer points at.
    types: Mapping[Route, Type]
    # The structs among those that the context lacks, each after the ones that it holds.
    structs: tuple[StructDefinition, ...] = ()
    # The pointers whose types only the project's habits suggest.
    guessed: frozenset[Route] = frozenset()
    # By callee, how many words of arguments its code takes.
    words_taken: Mapping[str, int] = {}


class ExtendedContext(Context):
    """A context with more structs."""

    def __init__(self, base: Context) -> None:
        Scope.__init__(self, base.model, base)
        self._base, self.text = base, base.text

    def adopt(self, struct: StructDefinition) -> None:
        self.define(struct.tag, Definition(tuple(Member(m.name, m.type, width=m.width) for m in struct.members)))

    def declares(self, name: str) -> bool:
        return name in self.definitions or self._base.declares(name)

    def lookup(self, name: str) -> Entity | None:
        return self._base.lookup(name)

    def record(self, tag: str) -> Record | None:
        return Scope.record(self, tag)
