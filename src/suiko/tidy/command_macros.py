"""Finds the macro, and the arguments, that give a display-list command its two words.

    #define gTint(list, r, g) { Gfx *_g = list; _g->w0 = 0xFA000000; _g->w1 = (r & 0xFF) << 24 | (g & 0xFF) << 16; }

    w0 = 0xFA000000, w1 = (green & 0xFF) << 16 | 0x5000000        gTint(list, 5, green)

A macro's definition is not analysed. It is evaluated with one bit of one argument set, to see which bits of the words
change. Here the two words are taken as one number of 64 bits, with the first word on top.
"""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.display_lists import Command, terms_of
from suiko.c.printer import text
from suiko.c.scope import Entity, Scope
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Binary, Expr
from suiko.c.types import UNSIGNED

_WORD_BITS = 32
_WORD_MASK = 0xFFFFFFFF
# The opcode is the top byte.
_OPCODE_SHIFT = 56


def placeholder(index: int) -> str:
    """What stands for an argument when a macro is expanded."""
    return f"suiko_argument_{index}"


class Bits(NamedTuple):
    """What a command stores."""

    constant: int
    # The values that are not constants, by the position of their lowest bit.
    fields: dict[int, Expr]


def bits_of(command: Command, typer: Typer) -> Bits:
    constant, fields = 0, {}
    for start, word in _words(command):
        for term in terms_of(word):
            number = typer.constant(term)
            if number is None:
                value, shift = _unpacked(term)
                fields[start + shift] = value
            else:
                constant |= (number & _WORD_MASK) << start
    return Bits(constant, fields)


class CommandMacro:
    def __init__(self, name: str, count: int, expansion: Command, scope: Scope) -> None:
        """`count` is the number of its arguments, of which the first is the place in the list."""
        self.name, self.count = name, count
        self._expansion, self._scope = expansion, scope
        # With every argument zero. None if the words are not constants even then.
        self._base = self._evaluated({})

    def arguments_for(self, wanted: Bits) -> list[Expr] | None:
        """Those after the first. None if the macro cannot give these bits."""
        if self._base is None or self._base >> _OPCODE_SHIFT != wanted.constant >> _OPCODE_SHIFT:
            return None
        to_change = wanted.constant ^ self._base
        numbers: dict[int, int] = {}
        arguments = []
        for index in range(1, self.count):
            changes = [(self._evaluated({index: 1 << bit}) or 0) ^ self._base for bit in range(_WORD_BITS)]
            position = changes[0].bit_length() - 1
            if position in wanted.fields:
                arguments.append(wanted.fields[position])
            else:
                numbers[index] = _number_that_changes(to_change, changes)
                arguments.append(build.integer(numbers[index]))
        takes_every_field = len(arguments) - len(numbers) == len(wanted.fields)
        return arguments if takes_every_field and self._evaluated(numbers) == wanted.constant else None

    def _evaluated(self, numbers: dict[int, int]) -> int | None:
        """The bits, with these numbers for some arguments and zero for the rest."""
        scope = self._scope.child()
        for index in range(self.count):
            scope.entities[placeholder(index)] = Entity("constant", UNSIGNED, numbers.get(index, 0))
        typer, bits = Typer(scope), 0
        for start, word in _words(self._expansion):
            number = typer.constant(word)
            if number is None:
                return None
            bits |= (number & _WORD_MASK) << start
        return bits


def _number_that_changes(to_change: int, changes: list[int]) -> int:
    """`changes` has what each bit of an argument changes. A bit is set if all of that is to change."""
    number = 0
    for bit, change in enumerate(changes):
        if change and change & to_change == change:
            number |= 1 << bit
    return number


def _words(command: Command) -> Iterator[tuple[int, Expr]]:
    """Each with the position of its lowest bit. The members' names, such as `w0` and `w1`, tell which is first."""
    first, second = sorted(command.stores, key=lambda store: text(store.place))
    yield _WORD_BITS, first.value
    yield 0, second.value


def _unpacked(term: Expr) -> tuple[Expr, int]:
    """The `x` and the `n` of `((u32)x & mask) << n`, in which the cast, the mask and the shift may each be missing."""
    shift = 0
    if isinstance(term, Binary) and term.op == "<<" and (amount := literal_value(term.right)):
        term, shift = term.left, amount
    if isinstance(term, Binary) and term.op == "&" and literal_value(term.right):
        term = term.left
    if isinstance(term, tree.Cast):
        term = term.operand
    return term, shift
