"""N64 games write display lists with macros, whose blocks and lines steer IDO's scheduler, registers and frame.

    ptr = big->commands++;        {
    ptr->w1 = 0;                      Command *ptr = big->commands++; ptr->w0 = 0xE7000000; ptr->w1 = 0;
    ptr->w0 = 0xE7000000;         }

The macros are not known here, so the pass writes what they expand to.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.display_lists import COMMAND_STATEMENTS, Store, as_command, as_store, expansion
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tree import Block, Declare, Expr, Field, Name, Node, Stmt
from suiko.c.types import Pointer, is_nameable
from suiko.lift.compilers.ido.display_list_blocks import Enclosing
from suiko.lift.compilers.ido.display_list_words import beside, with_masks
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.types.writing import Writing

_COMMAND_BYTES = 8
# The opcode is the top byte of the first word.
_OPCODE_SHIFT = 24
_NO_MEMBER = -1


class _Style(NamedTuple):
    """How one game's macros are written."""

    # Each command is a `do`-`while (0)`, not a bare block.
    has_loops: bool = False
    # A pair of macros puts all the commands in a block.
    is_enclosed: bool = False
    # That pair starts and ends in empty loops.
    has_fences: bool = False


# The options of the pick.
_STYLES = (
    _Style(),
    _Style(has_loops=True),
    _Style(has_loops=True, is_enclosed=True, has_fences=True),
    _Style(has_loops=True, is_enclosed=True),
    _Style(is_enclosed=True),
)


class _Found(NamedTuple):
    pointer: Declare
    stores: Sequence[Stmt]
    # How many statements it replaces.
    length: int
    # The `list` of `list++`, if it appends to one.
    appends_to: Expr | None = None


def restore_display_lists(writing: Writing) -> None:
    """Puts each command of a display list in the block that its macro expands to."""
    commands = _Commands(writing)
    body = commands.restored(writing.body)
    if commands.written and commands.style.is_enclosed:
        enclosing = Enclosing(writing, commands.written, commands.lists, commands.uses, commands.style.has_fences)
        body = enclosing.enclosed(body)
    writing.body = body


class _Commands:
    def __init__(self, writing: Writing) -> None:
        self._writing, self._typer = writing, writing.typer
        self.written: set[Stmt] = set()
        # What each of them appends to.
        self.lists: list[Expr] = []

    @cached_property
    def style(self) -> _Style:
        return _STYLES[self._writing.picks.choose("list macros", WHOLE_FUNCTION, len(_STYLES), 0)]

    @cached_property
    def uses(self) -> Counter[str]:
        """How often each name comes in the body, as it was before this pass."""
        return Counter(node.name for node in tree.walk(self._writing.body) if isinstance(node, Name))

    def restored(self, node: tree.AnyNode) -> tree.AnyNode:
        if isinstance(node, Expr | tree.Evaluate):
            return node
        node = tree.map_children(node, self.restored)
        if isinstance(node, Block):
            return tree.altered(node, items=self._with_commands(node.items))
        return node

    def _with_commands(self, items: tuple[Stmt, ...]) -> tuple[Stmt, ...]:
        kept, index = [], 0
        while index < len(items):
            found = self._appended(items[index : index + COMMAND_STATEMENTS]) or self._in_place(
                items[index : index + 2]
            )
            if found and self._writing.picks.whether("macro", min(items[index].origin, default=0), default=True):
                kept.append(self._write(found))
                index += found.length
            else:
                kept.append(items[index])
                index += 1
        return tuple(kept)

    def _write(self, found: _Found) -> Stmt:
        stores = list(found.stores)
        # The scheduler reverses the two stores, unless a call keeps them apart.
        words = [store for item in stores if (store := as_store(item))]
        if not any(tree.has_effects(word.value) for word in words) and self._offset(words[0]) > self._offset(words[1]):
            stores.reverse()
        if found.appends_to:
            stores = self._as_the_macros_have_them(stores)
        command = expansion(found.pointer, stores, self.style.has_loops)
        self.written.add(command)
        if found.appends_to:
            self.lists.append(found.appends_to)
        return command

    def _as_the_macros_have_them(self, stores: list[Stmt]) -> list[Stmt]:
        first, second = stores
        stores = [beside(second, first, self._typer), beside(first, second, self._typer)]
        has_masks = self._writing.picks.whether("masks", WHOLE_FUNCTION, default=True, about="every command")
        return [with_masks(store, self._typer) for store in stores] if has_masks else stores

    def _appended(self, items: Sequence[Stmt]) -> _Found | None:
        """`p = list++`, and stores to two members through `p`, which nothing else uses."""
        command = as_command(items)
        if not command or not isinstance(command.address, tree.Postfix):
            return None
        if any(self._offset(store) == _NO_MEMBER for store in command.stores):
            return None
        if self.uses[command.pointer] != COMMAND_STATEMENTS:
            return None
        pointer = Declare(command.pointer, self._typer(Name(command.pointer)), command.address, origin=items[0].origin)
        return _Found(pointer, items[1:], COMMAND_STATEMENTS, appends_to=command.address.operand)

    def _in_place(self, items: Sequence[Stmt]) -> _Found | None:
        """`list[2].words.w0 = 0xE7000000; list[2].words.w1 = 0;`, where the compiler has done away with the pointer."""
        stores = [store for item in items if (store := as_store(item))]
        words = _common_owner(stores)
        if not words or not _has_opcode(min(stores, key=self._offset).value):
            return None
        address = words.base if words.arrow else build.address_of(words.base)
        ctype = self._typer(address)
        if not isinstance(ctype, Pointer) or self._typer.scope.size_of(ctype.to) != _COMMAND_BYTES:
            return None
        if not is_nameable(ctype) or tree.has_effects(address):
            return None
        pointer = self._writing.new_name("gfx", ctype)
        owners = [store.place.base for store in stores if isinstance(store.place, Field)]

        def through_pointer(node: Node) -> Node:
            if node in owners:
                return Field(Name(pointer), words.name, arrow=True)
            return tree.map_children(node, through_pointer)

        rewritten = [tree.map_children(item, through_pointer) for item in items]
        return _Found(Declare(pointer, ctype, address), rewritten, len(items))

    def _offset(self, store: Store) -> int:
        """From what the pointer points at."""
        offset, place = 0, store.place
        while isinstance(place, Field) and (member := self._typer.member(place)):
            offset += member.offset
            if place.arrow or not isinstance(place.base, Field):
                return offset
            place = place.base
        return _NO_MEMBER


def _common_owner(stores: list[Store]) -> Field | None:
    """The `x.words` of two stores to its members."""
    match stores:
        case [Store(Field(base=Field() as words)), Store(Field(base=other))] if text(words) == text(other):
            return words
    return None


def _has_opcode(word: Expr) -> bool:
    numbers = (literal_value(part) for part in tree.walk(word) if isinstance(part, Expr))
    return any(number >> _OPCODE_SHIFT for number in numbers if number)
