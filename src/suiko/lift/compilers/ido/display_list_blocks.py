"""Some games put a function's display-list commands between a pair of macros, which open and close a block.

    OPEN_DISPS(play->gfxCtx);         {
                                          GraphicsContext *lists = play->gfxCtx;
                                          s32 pad;
    gDPPipeSync(POLY_OPA_DISP++);         { Gfx *ptr = lists->polyOpa.p++; ... }
    CLOSE_DISPS(play->gfxCtx);        }

The block's two variables take stack space, and its pointer a register. A second pair, inside the first, may copy the
list's end to a cursor, and put it back after the last command.
"""

from collections import Counter
from dataclasses import dataclass

from suiko.c import build, tree
from suiko.c.display_lists import as_store, fence
from suiko.c.printer import text
from suiko.c.tree import Block, Declare, Expr, Field, Name, Node, Stmt
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.abi import WORD

Items = tuple[Stmt, ...]


@dataclass
class Enclosing:
    writing: Writing
    commands: set[Stmt]
    # What the commands append to.
    lists: list[Expr]
    # How often each name comes in the function.
    uses: Counter[str]
    has_fences: bool

    def enclosed(self, block: Block) -> Block:
        """With the statements from the first command to the last in a block, if their lists have one owner."""
        items = block.items
        drawing = [index for index, item in enumerate(items) if self._draws(item)]
        if not drawing:
            return block
        before, inside, after = items[: drawing[0]], items[drawing[0] : drawing[-1] + 1], items[drawing[-1] + 1 :]
        match inside:
            case [tree.If(otherwise=None) as only]:
                return Block((*before, tree.altered(only, then=self.enclosed(only.then)), *after))
        copied = self._copied_to_cursor(inside[0])
        lists = [copied] if copied else self.lists
        owner = _only_owner(lists)
        if not owner or any(build.has_labels(item) for item in items):
            return block
        if not copied and (opened := self._opened_where_it_is_set(owner, items, drawing)):
            return opened
        alias = self.writing.new_name("lists", self.writing.typer(owner))
        inside = _through_alias(inside, [*self.lists, *lists], owner, alias)
        if copied:
            inside = self._with_cursor_enclosed(inside)
        return Block((*before, *self._fences(), self._block(alias, owner, inside), *self._fences(), *after))

    def _opened_where_it_is_set(self, owner: Expr, items: Items, drawing: list[int]) -> Block | None:
        """If the lists' owner is in a local already, that is the macro's own pointer."""
        is_local = any(local.declaration.name == text(owner) for local in self.writing.locals)
        users = [index for index, item in enumerate(items) if is_local and tree.mentions(item, text(owner))]
        setting = as_store(items[users[0]]) if users and users[0] < drawing[0] else None
        if not setting or text(setting.place) != text(owner) or tree.has_effects(setting.value):
            return None
        name, first, end = text(owner), users[0], max(users[-1], drawing[-1]) + 1
        inside = list(items[first + 1 : end])
        if tree.mentions(Block(items[first:end]), name) < self.uses[name]:
            return None
        # Only the macros name their pointer. The source said its value again, and the compiler had that at hand.
        if isinstance(inside[0], tree.Evaluate) and first + 1 < drawing[0] and _is_one_call(inside[0]):
            inside[0] = build.substituted(inside[0], name, setting.value)
        block = self._block(name, setting.value, tuple(inside))
        return Block((*items[:first], *self._fences(), block, *self._fences(), *items[end:]))

    @property
    def _cursor(self) -> str:
        """The local that the commands append to, if they do not append to the list itself."""
        return self.lists[0].name if self.lists and isinstance(self.lists[0], Name) else ""

    def _draws(self, item: Stmt) -> bool:
        return any(node in self.commands for node in tree.walk(item)) or tree.mentions(item, self._cursor) > 0

    def _copied_to_cursor(self, item: Stmt) -> Expr | None:
        store = as_store(item)
        return store.value if store and text(store.place) == self._cursor else None

    def _with_cursor_enclosed(self, items: Items) -> Items:
        """The first statement sets the cursor, and the last puts it back."""
        opening = as_store(items[0])
        is_local = tree.mentions(Block(items), self._cursor) == self.uses[self._cursor]
        if not opening or not is_local or not items[1:-1]:
            return items
        return (self._block(self._cursor, opening.value, items[1:-1], closing=items[-1:]),)

    def _block(self, pointer: str, value: Expr, inside: Items, closing: Items = ()) -> Block:
        typer = self.writing.typer
        word = typer.scope.integer(WORD, True)
        variables = Declare(pointer, typer(Name(pointer)), value), Declare(self.writing.new_name("pad", word), word)
        return Block((*variables, *self._fences(), *inside, *self._fences(), *closing))

    def _fences(self) -> Items:
        return (fence(),) if self.has_fences else ()


def _is_one_call(statement: tree.Evaluate) -> bool:
    call = statement.value
    return isinstance(call, tree.Call) and not any(map(tree.has_effects, call.arguments))


def _only_owner(lists: list[Expr]) -> Expr | None:
    """The pointer that the lists are reached through, as `gfxCtx` in `gfxCtx->polyOpa.p`. None if there are several."""
    owners: dict[str, Expr] = {}
    for member in lists:
        while isinstance(member, Field) and not member.arrow:
            member = member.base
        if isinstance(member, Field) and not tree.has_effects(member):
            owners[text(member.base)] = member.base
    return owners.popitem()[1] if len(owners) == 1 else None


def _through_alias(items: Items, lists: list[Expr], owner: Expr, alias: str) -> Items:
    """Only the lists are reached through the macro's pointer. Other uses of the owner were the source's own."""
    spellings = {text(member) for member in lists}

    def owner_renamed(node: Node) -> Node:
        return Name(alias) if text(node) == text(owner) else node

    def list_renamed(node: Node) -> Node:
        is_list = isinstance(node, Field) and text(node) in spellings
        return tree.transform(node, owner_renamed) if is_list else node

    return tuple(tree.transform(item, list_renamed) for item in items)
