"""Finds which of a twin's constants and members to change, given the numbers that differ in its code."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from suiko.c import tokens
from suiko.c.printer import number

_ROUNDS, _MAX_VARIANTS = 6, 160
_REAL = re.compile(r"(\d+\.\d*(?:[eE][+-]?\d+)?|\.\d+)([fF]?)")
# By the offset of a token in the source: its length, and what takes its place.
Edits = dict[int, tuple[int, str]]


class Vocabulary(NamedTuple):
    # Enumerators, and macros that stand for a number.
    constants: Mapping[str, int]
    # For each struct, the offsets of its members.
    structs: Sequence[Mapping[str, int]]


def _new_values(value: int, pairs: Collection[tuple[int, int]]) -> Iterator[int]:
    """Compilers negate, invert and scale constants, and turn `<` into `<=`. The plainest readings come first."""
    for sign, shift in ((1, 0), (-1, 0), (1, 1), (1, -1), (-1, 255), (-1, -1)):
        yield from (sign * new + shift for old, new in pairs if sign * old + shift == value)
    for old, new in pairs:
        if 0 <= old < 32 > new >= 0 and value == 1 << old:
            yield 1 << new
        if value and old and old % value == 0 == new * value % old:
            yield new * value // old
    for size in (1, 2, 4):
        yield from (value + (new - old) // size for old, new in pairs if (new - old) % size == 0)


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
            for members in (members for members in self._vocabulary.structs if word in members):
                yield from (name for name, offset in members.items() if offset - members[word] in self._shifts)
        elif word in self._vocabulary.constants:
            yield from (self._named(word, new) for new in _new_values(self._vocabulary.constants[word], self._numbers))
        elif integer := tokens.INTEGER.fullmatch(word):
            for new in _new_values(int(integer[1], 0), self._numbers):
                spelled = f"0x{abs(new):X}" if "x" in word.lower() else str(abs(new))
                yield f"(-{spelled}{integer[2]})" if new < 0 else spelled + integer[2]
        if real := _REAL.fullmatch(word):
            value = float(real[1])
            for was, now in self._reals:
                if math.isclose(abs(was), value, rel_tol=1e-6) and math.isfinite(now):
                    yield _real_text(now if was >= 0 else -now) + real[2]
            yield from (_real_text(value * new / old) + real[2] for old, new in self._numbers if old and new / old > 0)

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
            combined: Edits = {}
            for _, at in gains:
                combined |= edits[at] if combined.keys().isdisjoint(edits[at]) else {}
            best = [(gains[0][0], _applied(source, edits[gains[0][1]]))]
            if best[0][0] and len(gains) > 1:
                best += [(found, _applied(source, combined)) for found in score([_applied(source, combined)])]
            cost, source = min(best, key=lambda entry: entry[0])
        return source


def _real_text(value: float) -> str:
    text = repr(float(f"{value:.8g}"))
    return f"({text})" if value < 0 else text


def _applied(source: str, edits: Edits) -> str:
    for start in sorted(edits, reverse=True):
        source = source[:start] + edits[start][1] + source[start + edits[start][0] :]
    return source
