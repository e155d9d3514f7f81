"""The candidate's own scope: the structs and globals that it declares because the context lacks them."""

from collections.abc import Iterator, Sequence
from itertools import count

from suiko.c import structs, tree
from suiko.c.context import Context
from suiko.c.member_paths import Paths
from suiko.c.printer import text
from suiko.c.scope import Definition, Entity
from suiko.c.structs import Wanted
from suiko.c.tokens import IDENTIFIER
from suiko.c.types import Array, Struct, Type
from suiko.machine.lowering.abi import WORD


class Declarations:
    def __init__(self, context: Context, paths: Paths, owner: str, tags: Iterator[str]) -> None:
        """`owner` goes into the names of structs that are only copied, and `tags` are for the others."""
        self._context, self._owner, self._tags = context, owner, tags
        self.scope = context.child()
        self.paths = Paths(self.scope, paths)
        self.byte = self.scope.integer(1, False)
        self.structs: list[tree.StructDefinition] = []
        self.globals: dict[str, tree.Stmt] = {}
        # Where the target has each static: its section and offset.
        self._places: dict[str, tuple[int, int]] = {}

    def is_free(self, name: str) -> bool:
        return name not in self.scope.entities and not self._context.declares(name)

    def numbered_name(self, stem: str) -> str:
        """The first of `stem0`, `stem1`... that is free."""
        return next(name for number in count() if self.is_free(name := f"{stem}{number}"))

    def reserve(self, name: str, ctype: Type) -> None:
        self.scope.entities[name] = Entity("object", ctype)

    def declare(self, name: str, ctype: Type, storage: str = "", initial: tree.Expr | None = None) -> None:
        self.reserve(name, ctype)
        self.globals[name] = tree.Declare(name, ctype, initial, storage)

    def place(self, name: str, section: int, offset: int) -> None:
        """Compilers lay statics out in the order of their definitions, so those at higher addresses move after it."""
        self._places[name] = section, offset
        later = [other for other, place in self._places.items() if place > (section, offset)]
        staying = " ".join(text(self.globals[other]) for other in self._places if other not in later)
        # A table must come after what it points at.
        if not set(later) & set(IDENTIFIER.findall(staying)):
            for other in sorted(later, key=self._places.__getitem__):
                self.globals[other] = self.globals.pop(other)

    def new_struct(self) -> Struct:
        """It is incomplete until it is defined, so that it can point at itself."""
        return Struct(next(tag for tag in self._tags if not self._context.declares(tag)))

    def define(self, struct: Struct, wanted: Sequence[Wanted], size: int) -> None:
        members = structs.members(self.scope, wanted, size)
        self.scope.define(struct.tag, Definition(members))
        self.structs.append(structs.definition(struct.tag, members))

    def block(self, size: int, is_aligned: bool = True) -> Struct:
        """A struct that is only ever copied: of words, or of bytes if it may lie at an odd address."""
        if is_aligned and size % WORD == 0:
            tag, content = f"Block{size}_{self._owner}", Array(self.scope.integer(WORD, True), size // WORD)
        else:
            tag, content = f"Block{size}Bytes_{self._owner}", Array(self.byte, size)
        if tag not in self.scope.definitions:
            self.define(Struct(tag), [Wanted(0, content)], size)
        return Struct(tag)
