"""A statement too few, too many or in the wrong place.

One that is missing is taken from the lifter's draft, and put in the author's terms.

temp->sprite.x = arg1;    ->    s->x = left;
"""

from collections.abc import Iterator
from itertools import islice, product

from suiko.c import build, tree
from suiko.c.member_paths import Access, Part, Paths, followed
from suiko.c.printer import text
from suiko.c.semantics import Typer
from suiko.c.tree import Block, Expr, Stmt
from suiko.c.types import Pointer, Struct, decayed
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.mistakes.clues import Clues, Correction
from suiko.search.rewrites.mistakes.words import could_replace, is_unset, locals_at

_LIKELY, _POSSIBLE = 6.0, 1.0
_MOST_STATEMENTS, _MOST_VALUES, _MOST_WORDINGS, _FURTHEST_MOVE = 4, 8, 12, 3


def corrections(draft: Draft, clues: Clues) -> Iterator[Correction]:
    paths = Paths(draft.scope)
    for block in (node for node in tree.statements(draft.function.body) if isinstance(node, Block)):
        # C89 has a block's declarations first.
        first = max((at + 1 for at, item in enumerate(block.items) if isinstance(item, tree.Declare)), default=0)
        for at in range(first, len(block.items) + 1):
            beside = block.items[max(0, at - 1) : at + 1] or (block,)
            for likelihood, statement in _missing(draft, clues, paths, block, at):
                edit = Edit({block: Block((*block.items[:at], statement, *block.items[at:]))})
                yield from (Correction("add_statement", likelihood, place, edit) for place in beside)
        for item in block.items:
            if isinstance(item, tree.Evaluate | tree.Jump | tree.Return):
                yield Correction("drop_statement", _POSSIBLE, item, Edit({item: ()}))
        yield from _moved(block, first)


def _moved(block: Block, first: int) -> Iterator[Correction]:
    """Unlike the search's own moves, these pass what the statement depends on."""
    items = block.items
    for at, item in enumerate(items[first:], first):
        others = (*items[:at], *items[at + 1 :])
        for place in range(max(first, at - _FURTHEST_MOVE), min(len(items), at + _FURTHEST_MOVE + 1)):
            if place != at:
                edit = Edit({block: Block((*others[:place], item, *others[place:]))})
                yield Correction("correct_order", _LIKELY / abs(place - at) ** 2, item, edit)
        # Into the end of the arm before it, or out of the end of its own.
        if isinstance(item, tree.If) and at + 1 < len(items) and not isinstance(items[at + 1], tree.Case | tree.Label):
            arm = item.otherwise or item.then
            yield Correction(
                "correct_order", _POSSIBLE, item, Edit({arm: Block((*arm.items, items[at + 1])), items[at + 1]: ()})
            )
        if isinstance(item, tree.If) and (arm := item.otherwise or item.then).items[1:]:
            shorter = tree.map_children(item, lambda child: Block(arm.items[:-1]) if child is arm else child)  # noqa: B023
            yield Correction("correct_order", _POSSIBLE, arm.items[-1], Edit({item: (shorter, arm.items[-1])}))


def _missing(draft: Draft, clues: Clues, paths: Paths, block: Block, at: int) -> Iterator[tuple[float, Stmt]]:
    before, after = block.items[:at], block.items[at : at + 1]
    if before and after and isinstance(before[-1], tree.Case) and isinstance(after[0], Block):
        return  # It belongs inside the case's braces.
    if before and not build.leaves(before) and not isinstance(before[-1], tree.Case):
        if after and isinstance(after[0], tree.Case):
            yield _LIKELY, tree.Jump("break")
        elif not after and isinstance(draft.parent[block], tree.If):
            if any(isinstance(outer, tree.Loop | tree.Switch) for outer in draft.ancestors(block)):
                yield _POSSIBLE, tree.Jump("break")
            yield _POSSIBLE, tree.Return()
    if clues.lifted is None or clues.typer is None:
        return
    visible = locals_at(draft, after[0] if after else block)
    visible += [item for item in before if isinstance(item, tree.Declare) and item not in visible]
    wording = _Wording(draft, clues.lifted, clues.typer, paths, visible)
    statements = clues.statements[:_MOST_STATEMENTS]
    for statement in statements:
        values = wording.all_of(statement.value)
        for rank, value in enumerate(values):
            yield _LIKELY / len(statements) / (1 + rank) ** 0.5, tree.Evaluate(value)
    # The lifter has no variable for a value that is used once.
    for local in (local for local in visible if after and is_unset(draft, local)):
        first_use = draft.uses_of(local.name)[0]
        share = (
            _LIKELY
            if draft.holds(after[0], first_use)
            else _POSSIBLE * (draft.order[after[0]] < draft.order[first_use])
        )
        fitting = [value for value in clues.values if could_replace(local.type, clues.typer(value))] if share else []
        for order, lifted in enumerate(fitting[:_MOST_VALUES]):
            for rank, value in enumerate(wording.all_of(lifted)):
                if not tree.mentions(value, local.name):
                    yield (
                        share / (1 + rank + order) ** 0.5,
                        tree.Evaluate(tree.Assign("", tree.Name(local.name), value)),
                    )


class _Wording:
    """The ways that one of the lifter's expressions could be written with the author's variables."""

    def __init__(
        self, draft: Draft, lifted: tree.Function, typer: Typer, paths: Paths, visible: list[tree.Declare]
    ) -> None:
        self._draft, self._typer, self._paths, self._visible = draft, typer, paths, visible
        self._own = {node.name for node in tree.walk(lifted) if isinstance(node, tree.Declare)}
        self._chosen: dict[str, Expr] = {}
        pairs = zip(lifted.parameters, draft.function.parameters, strict=False)
        self._parameters = {theirs.name: ours.name for theirs, ours in pairs}

    def all_of(self, node: Expr) -> list[Expr]:
        """A local that it uses twice is the same variable both times."""
        repeated = [name for name in self._own if tree.mentions(node, name) > 1 and name not in self._parameters]
        choices = [list(self._variables_for(tree.Name(name))) for name in sorted(repeated)]
        found: list[Expr] = []
        for chosen in islice(
            (some for some in product(*choices) if len(set(map(text, some))) == len(some)), _MOST_WORDINGS
        ):
            self._chosen = dict(zip(sorted(repeated), chosen, strict=True))
            found += self.of(node)
        self._chosen = {}
        return found[: 2 * _MOST_WORDINGS] or self.of(node)

    def of(self, node: Expr) -> list[Expr]:
        return list({text(found): found for found in islice(self._ways(node), _MOST_WORDINGS)}.values())

    def _ways(self, node: Expr) -> Iterator[Expr]:
        if isinstance(node, tree.Name) and node.name in self._parameters:
            yield tree.Name(self._parameters[node.name])
        if isinstance(node, tree.Name) and node.name in self._chosen:
            yield self._chosen[node.name]
        elif isinstance(node, tree.Field):
            yield from self._members(node)
        elif isinstance(node, tree.Name) and node.name in self._own:
            yield from self._variables_for(node)
        elif isinstance(node, tree.Name) and not self._draft.scope.lookup(node.name):
            return
        else:
            # The author may have a variable for an address that the lifter works out each time.
            if isinstance(node, tree.Unary | tree.Cast) and isinstance(self._typer(node), Pointer):
                yield from self._variables_for(node)
            if isinstance(node, tree.Cast):
                yield from self.of(node.operand)
            for children in product(*(self.of(child) for child in tree.children(node) if isinstance(child, Expr))):
                given = iter(children)
                yield tree.map_children(node, lambda _: next(given))  # noqa: B023

    def _variables_for(self, node: Expr) -> Iterator[Expr]:
        ctype = decayed(self._typer(node))
        is_pointer = isinstance(ctype, Pointer)
        fitting = [
            one for one in self._visible if could_replace(ctype, one.type) or (is_pointer and self._is_invented(node))
        ]
        # Those of its very type first.
        for local in sorted(fitting, key=lambda local: decayed(local.type) != ctype):
            if isinstance(decayed(local.type), Pointer) == is_pointer:
                yield tree.Name(local.name)

    def _is_invented(self, node: Expr) -> bool:
        ctype = decayed(self._typer(node))
        owner = ctype.to if isinstance(ctype, Pointer) else ctype
        return isinstance(owner, Struct) and self._draft.scope.record(owner.tag) is None

    def _members(self, node: tree.Field) -> Iterator[Expr]:
        base = decayed(self._typer(node.base))
        owner = base.to if isinstance(base, Pointer) else base
        pointers = [(tree.Name(one.name), one.type.to) for one in self._visible if isinstance(one.type, Pointer)]
        if not self._is_invented(node.base):
            yield from (tree.Field(pointer, node.name, True) for pointer, pointee in pointers if pointee == owner)
            yield from (tree.Field(found, node.name, node.arrow) for found in self.of(node.base))
        # The lifter may have taken the pointer for another struct's.
        offset, size, outer = 0, self._typer.scope.size_of(self._typer(node)), node
        while member := self._typer.member(outer):
            offset += member.offset
            if outer.arrow or not isinstance(outer.base, tree.Field):
                break
            outer = outer.base
        for pointer, pointee in pointers if size and outer.arrow else ():
            if isinstance(pointee, Struct):
                paths = self._paths.accessed(pointee, Access(offset, (), size or 0))
                # Only its address is taken, if it is a struct or an array.
                around = (path for path in self._paths.around(pointee, Part(offset, ())) if path.is_exact)
                paths = paths or [path for path in around if could_replace(self._typer(node), path.type)]
                yield from (followed(pointer, path) for path in paths)
