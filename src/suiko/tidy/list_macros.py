"""Writes display-list commands, and the blocks around them, with the project's own macros.

{                                                                       OPEN_LISTS(screen);
    Screen *lists = screen;
    int pad;
    { Gfx *a = lists->front++; a->w0 = 0xDE000000; a->w1 = model; }     gRun(FRONT++, model);
}                                                                       CLOSE_LISTS(screen);
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.display_lists import COMMAND_STATEMENTS, Command, as_command, as_expansion, is_fence
from suiko.c.printer import text
from suiko.c.scope import Scope
from suiko.c.semantics import Typer
from suiko.c.statements import StatementParser
from suiko.c.tree import Block, Declare, Expr, Name, Node, Stmt
from suiko.errors import ParseError, ScriptError
from suiko.search.draft import Draft, Edit, Replacement
from suiko.tidy.command_macros import CommandMacro, bits_of, placeholder

_DEFINITION = re.compile(r"\s*#\s*define\s+\w+(?:\((?P<parameters>[^)]*)\))?(?P<body>.*)")
_COMMAND_NAME = re.compile(r"g[A-Z]\w+")
_OPEN, _CLOSE = "OPEN_", "CLOSE_"
# The members that a command stores to.
_WORDS = ("w0", "w1")
# In an expansion, the name of a pointer that is declared with a value.
_POINTER = re.compile(r"\*\s*(\w+)\s*=")
# Separates expansions. It is no part of C.
_SEPARATOR = "@"
# The block that a pair of macros makes starts with a pointer and a spare word.
_OPENING_DECLARATIONS = 2


class _Enclosed(NamedTuple):
    """The statements inside one block, or two nested ones, and the pointer that each block starts by declaring."""

    pointers: list[Declare]
    items: list[Stmt]


class ListMacros:
    def __init__(self, macros: Mapping[str, str], expand: Callable[[str], str], scope: Scope) -> None:
        """`macros` has each one's `#define` line, and `expand` runs the preprocessor."""
        self._expand, self._scope = expand, scope
        self._parameter_counts: dict[str, int] = {}
        # The macros with no parameters, such as `POLY_OPA_DISP`, by their bodies without spaces.
        self._names: dict[str, str] = {}
        for name, line in macros.items():
            definition = _DEFINITION.match(line)
            if definition and definition["parameters"]:
                self._parameter_counts[name] = len(definition["parameters"].split(","))
            elif definition and definition["parameters"] is None:
                self._names["".join(definition["body"].split())] = name

    def edits(self, draft: Draft) -> Iterator[Edit]:
        """Guesses, each to be compiled."""
        for node in draft.nodes:
            parent = draft.parent.get(node)
            is_body = isinstance(parent, tree.Loop | tree.Function | tree.If)
            if not is_body and (command := as_expansion(node)):
                for call in self._command_calls(command, draft.typer):
                    yield Edit({node: call})
            elif isinstance(node, Block) and isinstance(parent, Block):
                yield from self._with_pair_of_macros(draft, node)
            elif isinstance(node, tree.Field) and text(node) in self._names:
                yield Edit({node: Name(self._names[text(node)])})
        yield from self._for_loose_commands(draft)

    def _for_loose_commands(self, draft: Draft) -> Iterator[Edit]:
        """Those that are no block of their own, and so use one of the function's locals."""
        together: dict[Node, Replacement] = {}
        for first in draft.nodes:
            items = (first, *draft.rest(first)[: COMMAND_STATEMENTS - 1]) if isinstance(first, tree.Evaluate) else ()
            command = as_command(items)
            if not command or not all(text(store.place).endswith(_WORDS) for store in command.stores):
                continue
            gone, pointer = list(items[1:]), draft.locals.get(command.pointer)
            if pointer and draft.is_local(pointer) and len(draft.uses_of(pointer.name)) == COMMAND_STATEMENTS:
                gone.append(pointer)
            for call in self._command_calls(command, draft.typer):
                changes: dict[Node, Replacement] = {**dict.fromkeys(gone, ()), first: call}
                together = changes | together
                yield Edit(changes)
        # Where each local has a place on the stack, none can go alone.
        yield from [Edit(together)] if together else []

    def _command_calls(self, command: Command, typer: Typer) -> Iterator[Stmt]:
        bits = bits_of(command, typer)
        for macro in self._command_macros:
            arguments = macro.arguments_for(bits)
            if arguments is not None:
                yield _call(macro.name, command.address, *arguments)

    def _with_pair_of_macros(self, draft: Draft, block: Block) -> Iterator[Edit]:
        """`OPEN_X(owner)` and `CLOSE_X(owner)` in place of the block, and of any empty loops beside it."""
        enclosed = _enclosed(block)
        owner = enclosed.pointers[0].initial if enclosed.pointers else None
        if not owner:
            return
        siblings, index = draft.place(block)
        fences = [item for item in siblings[max(0, index - 1) : index + 2] if is_fence(item)]
        for opening, closing in self._pairs:
            their_pointers = _POINTER.findall(self._expansions[opening])
            if len(their_pointers) != len(enclosed.pointers):
                continue
            body = Block(tuple(enclosed.items))
            for ours, theirs in zip(enclosed.pointers, their_pointers, strict=True):
                body = build.substituted(body, ours.name, Name(theirs))
            statements = (_call(opening, owner), *body.items, _call(closing, owner))
            yield Edit({block: statements, **dict.fromkeys(fences, ())})

    def enclosings(self, draft: Draft) -> Iterator[Edit]:
        """For lists that are used with no block around them, where the project names them only inside a pair.

        gRun(screen->front++, a);    ->    OPEN_LISTS(screen); gRun(FRONT++, a); CLOSE_LISTS(screen);
        """
        for opening, closing in self._pairs:
            pointers = _POINTER.findall(self._expansions[opening])
            uses = self._lists_used(draft, pointers[0]) if len(pointers) == 1 else {}
            owners = {text(owner): owner for owner, _ in uses.values()}
            if len(owners) != 1:
                continue
            (owner,), items = owners.values(), draft.function.body.items
            first, *rest = (item for item in items if any(draft.holds(item, use) for use in uses))
            last = rest[-1] if rest else first
            if isinstance(first, Declare):
                continue
            changes: dict[Node, Replacement] = {use: name for use, (_, name) in uses.items()}
            before, after = items[: items.index(first)], items[items.index(last) + 1 :]
            inside = [draft.replaced(item, changes) for item in items[len(before) : len(items) - len(after)]]
            for kept in (_without_padding(before, draft), before):
                body = build.block(*kept, _call(opening, owner), *inside, _call(closing, owner), *after)
                yield Edit({draft.function.body: body})

    def _lists_used(self, draft: Draft, pointer: str) -> dict[Node, tuple[Expr, Name]]:
        """Each member that has a name by way of that pointer: with what stands in the pointer's place, and the name."""
        found: dict[Node, tuple[Expr, Name]] = {}
        for node in draft.nodes:
            step = node
            while isinstance(step, tree.Field) and not step.arrow:
                step = step.base
            if isinstance(step, tree.Field) and text(step.base) != pointer:
                path = text(node).removeprefix(text(step.base))
                if name := self._names.get(pointer + path) or self._names.get(f"({pointer}{path})"):
                    found[node] = step.base, Name(name)
        return found

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        """The names of each `OPEN_X` and `CLOSE_X` that take one argument."""
        pairs = []
        for name in self._expansions:
            closing = _CLOSE + name.removeprefix(_OPEN)
            if name.startswith(_OPEN) and self._parameter_counts[name] == self._parameter_counts.get(closing) == 1:
                pairs.append((name, closing))
        return pairs

    @cached_property
    def _command_macros(self) -> list[CommandMacro]:
        """Those with the fewest arguments come first, since they say the most."""
        found = []
        for name, expansion in self._expansions.items():
            try:
                statement = StatementParser(expansion + ";", self._scope.child()).statement()[0]
            except ParseError:
                continue
            if command := as_expansion(statement):
                found.append(CommandMacro(name, self._parameter_counts[name], command, self._scope))
        return sorted(found, key=lambda macro: macro.count)

    @cached_property
    def _expansions(self) -> dict[str, str]:
        names = [name for name in self._parameter_counts if _COMMAND_NAME.fullmatch(name) or name.startswith(_OPEN)]
        return self._expanded(names)

    def _expanded(self, names: list[str]) -> dict[str, str]:
        """All in one run of the preprocessor. Headers have unused macros that do not expand; halving finds them."""
        source = ""
        for name in names:
            arguments = ", ".join(placeholder(index) for index in range(self._parameter_counts[name]))
            source += f"{name}({arguments}) {_SEPARATOR}\n"
        try:
            return dict(zip(names, self._expand(source).split(_SEPARATOR), strict=False))
        except ScriptError:
            if len(names) <= 1:
                return {}
            half = len(names) // 2
            return self._expanded(names[:half]) | self._expanded(names[half:])


def _enclosed(block: Block) -> _Enclosed:
    pointers: list[Declare] = []
    items: list[Stmt] = [block]
    while len(items) == 1 and isinstance(inner := items[0], Block) and not as_expansion(inner):
        declared = [item for item in inner.items if isinstance(item, Declare)]
        if len(declared) != _OPENING_DECLARATIONS or not declared[0].initial:
            break
        statements = inner.items[_OPENING_DECLARATIONS:]
        if pointers:
            statements = statements[:-1]  # The inner block ends by putting its pointer back.
        items = [item for item in statements if not is_fence(item)]
        pointers.append(declared[0])
    return _Enclosed(pointers, items)


def _without_padding(items: Sequence[Stmt], draft: Draft) -> list[Stmt]:
    """A pair's own locals take up the stack that unused ones stood for."""
    return [item for item in items if not isinstance(item, Declare) or item.name in draft.uses]


def _call(name: str, *arguments: Expr) -> Stmt:
    return tree.Evaluate(tree.Call(Name(name), arguments))
