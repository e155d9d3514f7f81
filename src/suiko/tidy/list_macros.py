"""Writes display-list commands, and the blocks around them, with the project's own macros."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.scope import Entity, Scope
from suiko.c.semantics import Typer, literal_value
from suiko.c.statements import StatementParser
from suiko.c.tree import Binary, Block, Declare, Expr, Name, Node, Stmt
from suiko.c.types import UNSIGNED
from suiko.errors import ParseError, ScriptError
from suiko.search.draft import Draft, Edit

_DEFINITION = re.compile(r"\s*#\s*define\s+\w+(?:\(([^)]*)\))?(.*)")
_COMMAND_NAME = re.compile(r"g[A-Z]\w+")
_POINTER = re.compile(r"\*\s*(\w+)\s*=")
_ARGUMENT = "suiko_argument_"
_WORD = 0xFFFFFFFF


class Command(NamedTuple):
    place: Expr
    first: Expr
    second: Expr


def _command(node: Node) -> Command | None:
    """A block that takes a pointer, and stores two words through it."""
    body = node.body if isinstance(node, tree.Loop) and node.form == "do" else node
    if isinstance(body, Block) and len(body.items) == 1 and isinstance(body.items[0], Block):
        return _command(body.items[0])
    if isinstance(body, Block) and len(body.items) == 3 and isinstance(pointer := body.items[0], Declare):
        stores = [store for item in body.items[1:] if (store := build.as_assignment(item))]
        if pointer.initial and [tree.mentions(place, pointer.name) for place, _ in stores] == [1, 1]:
            return Command(pointer.initial, *(value for _, value in sorted(stores, key=lambda store: text(store[0]))))
    return None


def _terms(node: Expr) -> list[Expr]:
    return [*_terms(node.left), *_terms(node.right)] if isinstance(node, Binary) and node.op == "|" else [node]


def _unpacked(term: Expr) -> tuple[Expr, int]:
    """The x and the n of `(x & mask) << n`."""
    shift = literal_value(term.right) if isinstance(term, Binary) and term.op == "<<" else None
    term = term.left if shift and isinstance(term, Binary) else term
    term = term.left if isinstance(term, Binary) and term.op == "&" and literal_value(term.right) else term
    return term.operand if isinstance(term, tree.Cast) else term, shift or 0


def _is_fence(node: Node) -> bool:
    return isinstance(node, tree.Loop) and not node.body.items and literal_value(node.condition) == 0


def _call(name: str, *arguments: Expr) -> Stmt:
    return tree.Evaluate(tree.Call(Name(name), arguments))


class ListMacros:
    def __init__(self, macros: Mapping[str, str], expand: Callable[[str], str], scope: Scope) -> None:
        self.expand, self.scope = expand, scope
        definitions = {name: found for name, line in macros.items() if (found := _DEFINITION.match(line))}
        self.counts = {name: found[1].count(",") + 1 for name, found in definitions.items() if found[1]}
        self.names = {"".join(found[2].split()): name for name, found in definitions.items() if found[1] is None}

    def edits(self, draft: Draft) -> Iterator[Edit]:
        """Guesses, each to be compiled."""
        for node in draft.nodes:
            is_whole = not isinstance(draft.parent.get(node), tree.Loop | tree.Function | tree.If)
            if is_whole and (command := _command(node)):
                yield from (Edit({node: call}) for call in self._calls(command, draft.typer))
            elif isinstance(node, Block) and isinstance(draft.parent.get(node), Block):
                yield from self._opened(draft, node)
            elif isinstance(node, tree.Field) and text(node) in self.names:
                yield Edit({node: Name(self.names[text(node)])})

    @cached_property
    def _expansions(self) -> dict[str, str]:
        return self._expanded(
            [name for name in self.counts if _COMMAND_NAME.fullmatch(name) or name.startswith("OPEN_")]
        )

    def _expanded(self, names: list[str]) -> dict[str, str]:
        """Headers have macros that nobody uses, and that do not expand."""
        calls = (f"{name}({', '.join(f'{_ARGUMENT}{n}' for n in range(self.counts[name]))}) @\n" for name in names)
        with suppress(ScriptError):
            return dict(zip(names, self.expand("".join(calls)).split("@"), strict=False))
        half = len(names) // 2
        return self._expanded(names[:half]) | self._expanded(names[half:]) if half else {}

    @cached_property
    def _commands(self) -> list[tuple[str, Command, int]]:
        """Each with its two words where every argument is zero. Those with the fewest arguments come first."""
        found = []
        for name, expansion in self._expansions.items():
            with suppress(ParseError):
                command = _command(StatementParser(expansion + ";", self.scope.child()).statement()[0])
                if command and (words := self._words(command, [0] * self.counts[name])) is not None:
                    found.append((name, command, words))
        return sorted(found, key=lambda entry: self.counts[entry[0]])

    def _words(self, command: Command, arguments: list[int]) -> int | None:
        scope = self.scope.child()
        scope.entities |= {f"{_ARGUMENT}{n}": Entity("constant", UNSIGNED, value) for n, value in enumerate(arguments)}
        first, second = map(Typer(scope).constant, command[1:])
        return None if first is None or second is None else (first & _WORD) << 32 | second & _WORD

    def _calls(self, command: Command, typer: Typer) -> Iterator[Stmt]:
        fixed, variable = 0, dict[int, Expr]()
        for word, start in ((command.first, 32), (command.second, 0)):
            for term in _terms(word):
                if (number := typer.constant(term)) is None:
                    value, shift = _unpacked(term)
                    variable[start + shift] = value
                fixed |= ((number or 0) & _WORD) << start
        for name, macro, plain in self._commands:
            if plain >> 56 == fixed >> 56 and (arguments := self._arguments(name, macro, plain, fixed, variable)):
                yield _call(name, command.place, *arguments[1:])

    def _arguments(self, name: str, macro: Command, plain: int, fixed: int, variable: dict[int, Expr]) -> list[Expr]:
        """Found by watching which bits of the words each bit of an argument changes. Empty if none will do."""
        count, numbers, given = self.counts[name], [0], dict[int, Expr]()
        for index in range(1, count):
            probes = ([(n == index) << bit for n in range(count)] for bit in range(32))
            changes = [(self._words(macro, probe) or 0) ^ plain for probe in probes]
            if (lowest := changes[0].bit_length() - 1) in variable:
                given[index] = variable[lowest]
            shown = (1 << bit for bit, change in enumerate(changes) if change and change & (fixed ^ plain) == change)
            numbers.append(0 if index in given else sum(shown))
        fits = len(given) == len(variable) and self._words(macro, numbers) == fixed
        return [given.get(index) or build.integer(number) for index, number in enumerate(numbers)] if fits else []

    def _opened(self, draft: Draft, block: Block) -> Iterator[Edit]:
        """`OPEN_X(owner)` and `CLOSE_X(owner)`, for one or two nested blocks that each start by taking a pointer."""
        pointers: list[Declare] = []
        inside: list[Stmt] = [block]
        while len(inside) == 1 and isinstance(scope := inside[0], Block) and not _command(scope):
            declared = [item for item in scope.items if isinstance(item, Declare)]
            if len(declared) != 2 or not declared[0].initial:
                break
            # The inner block ends by putting its pointer back.
            inside = [item for item in scope.items[2 : -1 if pointers else None] if not _is_fence(item)]
            pointers.append(declared[0])
        items, at = draft.place(block)
        fences = [item for item in items[max(0, at - 1) : at + 2] if _is_fence(item)]
        if not pointers or not (owner := pointers[0].initial):
            return
        for name, expansion in self._expansions.items():
            theirs, closing = _POINTER.findall(expansion), name.replace("OPEN_", "CLOSE_", 1)
            if name != closing and self.counts[name] == self.counts.get(closing) == 1 and len(theirs) == len(pointers):
                body = Block(tuple(inside))
                for ours, their in zip(pointers, theirs, strict=True):
                    body = build.substituted(body, ours.name, Name(their))
                yield Edit(
                    {block: (_call(name, owner), *body.items, _call(closing, owner)), **dict.fromkeys(fences, ())}
                )
