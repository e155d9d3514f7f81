"""N64 games write display lists with macros, whose blocks and lines steer IDO's scheduler, registers and frame."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Block, Declare, Expr, Field, Name, Node, Stmt
from suiko.c.types import Pointer, Type, is_nameable
from suiko.lift.picks import WHOLE_FUNCTION, Picks
from suiko.lift.types.writing import Writing

_COMMAND_BYTES = 8


class Style(NamedTuple):
    # Each command is a `do`-`while (0)`, not a bare block.
    loops: bool
    # A pair of macros puts the commands in a block, with a pointer to the lists' owner and a spare word.
    opens: bool = False
    # That pair starts and ends in empty loops.
    fences: bool = False


_STYLES = (Style(False), Style(True), Style(True, True, True), Style(True, True), Style(False, True))


def restore_display_lists(writing: Writing) -> None:
    """Puts each command of a display list in the block that its macro expands to."""
    writing.body = _DisplayLists(writing.typer, writing.picks, writing.new_name).restored(writing.body)


class _DisplayLists:
    def __init__(self, typer: Typer, picks: Picks, namer: Callable[[str, Type], str]) -> None:
        self.typer, self.picks, self.namer = typer, picks, namer
        self._uses: Counter[str] = Counter()
        # With the list that each appends to.
        self._commands: dict[Stmt, Expr | None] = {}

    @property
    def _style(self) -> Style:

        return _STYLES[self.picks.choose("list macros", WHOLE_FUNCTION, len(_STYLES), 0, about=_STYLES)]

    def restored(self, body: Block) -> Block:
        self._uses = Counter(node.name for node in tree.walk(body) if isinstance(node, Name))
        body = tree.transform(body, lambda node: self._with_commands(node) if isinstance(node, Block) else node)
        return self._opened(body) if self._commands and self._style.opens else body

    def _with_commands(self, block: Block) -> Block:
        items = list(block.items)
        for index, item in enumerate(items):
            appending = self._appending(items[index : index + 3])
            found = appending or self._in_place(items[index : index + 2])
            if found and self.picks.whether("macro", min(item.origin, default=0), True):
                declared, stores = found
                keys = [self._order(store) for store in stores]
                # The scheduler reverses them, unless a call keeps them apart.
                stores = stores[::-1] if keys[0] > keys[1] and not any(call for _, call in keys) else stores
                inside = Block((declared, *(tree.altered(store, shares_line=True) for store in stores)))
                command = tree.Loop("do", build.integer(0), inside) if self._style.loops else inside
                self._commands[command] = getattr(appending and declared.initial, "operand", None)
                items[index : index + 2 + bool(appending)] = [command]
        return Block(tuple(items))

    def _order(self, store: Stmt) -> tuple[int, bool]:
        """The member's offset, and whether the value has effects."""
        field, value = build.as_assignment(store) or (None, None)
        member = self.typer.member(field) if isinstance(field, Field) else None
        return (member.offset, tree.has_effects(value)) if member and value else (-1, False)

    def _appending(self, items: list[Stmt]) -> tuple[Declare, list[Stmt]] | None:
        """`p = list++`, and two stores through p."""
        pointer, value = build.as_assignment(items[0]) or (None, None)
        if len(items) < 3 or not isinstance(pointer, Name) or not isinstance(value, tree.Postfix):
            return None
        stores = [pair for item in items[1:] if self._order(item)[0] >= 0 and (pair := build.as_assignment(item))]
        if [tree.mentions(field, pointer.name) for field, _ in stores] != [1, 1] or self._uses[pointer.name] != 3:
            return None
        return Declare(pointer.name, self.typer(pointer), value, origin=items[0].origin), items[1:]

    def _in_place(self, items: list[Stmt]) -> tuple[Declare, list[Stmt]] | None:
        """Both words of one command, the first with an opcode in its top byte."""
        stores = [pair for item in sorted(items, key=self._order) if (pair := build.as_assignment(item))]
        fields = [field for field, _ in stores if isinstance(field, Field)]
        if len(fields) < 2 or not isinstance(words := fields[0].base, Field) or text(words) != text(fields[1].base):
            return None
        address = words.base if words.arrow else build.address_of(words.base)
        ctype = self.typer(address)
        is_command = isinstance(ctype, Pointer) and self.typer.scope.size_of(ctype.to) == _COMMAND_BYTES
        has_opcode = any((literal_value(part) or 0) >> 24 for part in tree.walk(stores[0][1]) if isinstance(part, Expr))
        if not is_command or not has_opcode or not is_nameable(ctype) or tree.has_effects(address):
            return None
        pointer = self.namer("gfx", ctype)
        shared = Field(Name(pointer), words.name, True)

        def through(node: Node) -> Node:
            return shared if any(node is field.base for field in fields) else tree.map_children(node, through)

        return Declare(pointer, ctype, address), [tree.map_children(item, through) for item in items]

    def _opened(self, block: Block) -> Block:
        items, lists = block.items, [place for place in self._commands.values() if place]
        # Commands may go through a copy of the list's end, which is put back after the last.
        cursor = lists[0].name if lists and isinstance(lists[0], Name) else ""
        holders = [
            at
            for at, item in enumerate(items)
            if tree.mentions(item, cursor) or any(node in self._commands for node in tree.walk(item))
        ]
        first = items[holders[0]] if holders else None
        if len(holders) == 1 and isinstance(first, tree.If) and not first.otherwise:
            inner = tree.altered(first, then=self._opened(first.then))
            return Block(tuple(inner if item is first else item for item in items))
        start = first and build.as_assignment(first)
        copied = start[1] if start and text(start[0]) == cursor else None
        owners = {text(owner): owner for place in ([copied] if copied else lists) if (owner := _owner(place))}
        if len(owners) != 1 or not holders or any(map(build.has_labels, items)):
            return block
        ((spelled, owner),) = owners.items()
        alias = Name(self.namer("lists", self.typer(owner)))
        inside = items[holders[0] : holders[-1] + 1]

        def aliased(node: Node) -> Node:
            is_list = isinstance(node, Field) and text(node) in {text(place) for place in (*lists, copied or alias)}
            return tree.transform(node, lambda part: alias if text(part) == spelled else part) if is_list else node

        inside = tuple(tree.transform(item, aliased) for item in inside)
        is_closed = copied and len(inside) > 2 and sum(tree.mentions(i, cursor) for i in inside) == self._uses[cursor]
        if is_closed and (opening := build.as_assignment(inside[0])):
            inside = (self._scope(cursor, opening[1], inside[1:-1], inside[-1:]),)
        opened = self._scope(alias.name, owner, inside)
        return Block((*items[: holders[0]], *self._fence(), opened, *self._fence(), *items[holders[-1] + 1 :]))

    def _fence(self) -> tuple[Stmt, ...]:
        return (tree.Loop("do", build.integer(0), build.block()),) * self._style.fences

    def _scope(self, name: str, value: Expr, inside: tuple[Stmt, ...], closing: tuple[Stmt, ...] = ()) -> Block:
        word = self.typer.scope.integer(4, True)
        declared = Declare(name, self.typer(Name(name)), value), Declare(self.namer("pad", word), word)
        return Block((*declared, *self._fence(), *inside, *self._fence(), *closing))


def _owner(node: Expr) -> Expr | None:
    """The pointer that a member is reached through."""
    while isinstance(node, Field) and not node.arrow:
        node = node.base
    return node.base if isinstance(node, Field) and not tree.has_effects(node) else None
