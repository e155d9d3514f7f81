"""Finds which of a twin's constants and members to change, given the numbers that differ in its code.

    the twin's code      the target's code      the twin's C           tried
    mov r1, #5           mov r1, #9             play(SOUND_JUMP)       play(SOUND_LAND), if that is 9
    ldr r0, [r4, #8]     ldr r0, [r4, #12]      actor->x               actor->y, if that lies 4 further on

Nothing says which token a number came from, so each token that could have is changed, and the result is compiled.
"""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from suiko.c import tokens
from suiko.c.printer import number

_ROUNDS, _MAX_VARIANTS = 6, 160
_REAL = re.compile(r"(\d+\.\d*(?:[eE][+-]?\d+)?|\.\d+)([fF]?)")
_BITS_IN_A_WORD = 32
# How the source's constant may follow from the code's: by a sign, and then a step. The plainest readings come first.
_READINGS = (
    (1, 0),  # As it is.
    (-1, 0),  # `x - 5` adds -5.
    (1, 1),  # `x < 5` tests `x <= 4`.
    (1, -1),  # `x > 5` tests `x >= 6`.
    (-1, 255),  # The complement of a byte.
    (-1, -1),  # The complement of a word.
)
# By the offset of a token in the source: its length, and what takes its place.
Edits = dict[int, tuple[int, str]]


class Vocabulary(NamedTuple):
    # Enumerators, and macros that stand for a number.
    constants: Mapping[str, int]
    # For each struct, the offsets of its members.
    structs: Sequence[Mapping[str, int]]


def _new_values(value: int, pairs: Collection[tuple[int, int]]) -> Iterator[int]:
    """What a constant of the source may have become. Each pair is a number in the twin's code, and in the target's."""
    for sign, step in _READINGS:
        for old, new in pairs:
            if sign * old + step == value:
                yield sign * new + step
    for old, new in pairs:
        are_shifts = old in range(_BITS_IN_A_WORD) and new in range(_BITS_IN_A_WORD)
        if are_shifts and value == 1 << old:
            yield 1 << new
        is_scaled = value != 0 and old != 0 and old % value == 0
        if is_scaled and new * value % old == 0:
            yield new * value // old
    # It may be an index, or one term of a sum.
    for element_size in (1, 2, 4):
        for old, new in pairs:
            if (new - old) % element_size == 0:
                yield value + (new - old) // element_size


class Substitutions:
    def __init__(
        self,
        numbers: Collection[tuple[int, int]],
        reals: Collection[tuple[float, float]],
        names: Collection[tuple[str, str]],
        vocabulary: Vocabulary,
    ) -> None:
        self._numbers, self._reals, self._vocabulary = sorted(numbers), sorted(reals), vocabulary
        self._names = sorted(names)
        self._shifts = {new - old for old, new in numbers}

    def _named(self, name: str, value: int) -> str:
        """A constant of the same family, if there is one."""
        kin = [other for other, its in self._vocabulary.constants.items() if its == value]
        best = max(kin, key=lambda other: Prefix.similarity(name, other), default="")
        return best if "_" in name[: Prefix.similarity(name, best)] else number(value)

    def _alternatives(self, word: str, is_member: bool) -> Iterator[str]:
        yield from (new for old, new in self._names if old == word)
        if is_member:
            yield from self._other_members(word)
        elif word in self._vocabulary.constants:
            for value in _new_values(self._vocabulary.constants[word], self._numbers):
                yield self._named(word, value)
        elif integer := tokens.INTEGER.fullmatch(word):
            yield from self._other_integers(*integer.group(1, 2))
        if real := _REAL.fullmatch(word):
            yield from (_real_text(value) + real[2] for value in self._other_reals(float(real[1])))

    def _other_members(self, name: str) -> Iterator[str]:
        for offsets in self._vocabulary.structs:
            if name in offsets:
                yield from (other for other in offsets if offsets[other] - offsets[name] in self._shifts)

    def _other_integers(self, digits: str, suffix: str) -> Iterator[str]:
        """In the same base."""
        for value in _new_values(int(digits, 0), self._numbers):
            spelled = f"0x{abs(value):X}" if "x" in digits.lower() else str(abs(value))
            yield f"(-{spelled}{suffix})" if value < 0 else spelled + suffix

    def _other_reals(self, value: float) -> Iterator[float]:
        for old_real, new_real in self._reals:
            if math.isclose(abs(old_real), value, rel_tol=1e-6) and math.isfinite(new_real):
                # A minus sign before the token stays where it is.
                yield new_real if old_real >= 0 else -new_real
        # A macro may have made a fixed-point number of it.
        for old, new in self._numbers:
            if old and new / old > 0:
                yield value * new / old

    def _edits(self, source: str) -> list[Edits]:
        """Each token alone, and all that are spelled alike together."""
        ranked: list[tuple[int, Edits]] = []
        alike: dict[tuple[str, str], Edits] = {}
        before = ""
        for token in tokens.TOKEN.finditer(source):
            word = token[0]
            for rank, new in enumerate(dict.fromkeys(self._alternatives(word, before in (".", "->")))):
                if new != word:
                    ranked.append((rank, {token.start(): (len(word), new)}))
                    alike.setdefault((word, new), {}).update(ranked[-1][1])
            before = word
        together = [edits for edits in alike.values() if len(edits) > 1][: _MAX_VARIANTS // 4]
        return (together + [edits for _, edits in sorted(ranked, key=lambda entry: entry[0])])[:_MAX_VARIANTS]

    def improve(self, source: str, cost: float, score: Callable[[list[str]], list[float]]) -> str:
        """`score` gives infinity for a source that does not compile, and nothing once time is up."""
        for _ in range(_ROUNDS):
            edits = self._edits(source) if cost else []
            costs = score([_applied(source, edit) for edit in edits]) if edits else []
            gains = sorted((found, at) for at, found in enumerate(costs) if found < cost)
            if not gains:
                break
            winners = [edits[at] for _, at in gains]
            cost, best = gains[0][0], _applied(source, winners[0])
            if cost and len(winners) > 1:
                together = _applied(source, _combined(winners))
                for found in score([together]):
                    if found < cost:
                        cost, best = found, together
            source = best
        return source


def _combined(winners: list[Edits]) -> Edits:
    """Where two change the same token, the first has its way."""
    combined: Edits = {}
    for edits in winners:
        if combined.keys().isdisjoint(edits):
            combined |= edits
    return combined


def _real_text(value: float) -> str:
    text = repr(float(f"{value:.8g}"))
    return f"({text})" if value < 0 else text


def _applied(source: str, edits: Edits) -> str:
    for start in sorted(edits, reverse=True):
        length, new = edits[start]
        source = source[:start] + new + source[start + length :]
    return source
