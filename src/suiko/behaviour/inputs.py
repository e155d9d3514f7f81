"""Inputs that are made up as the code asks for them, and then varied towards code that has not run yet."""

import random
import struct
import zlib
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from suiko.machine.differences import constants
from suiko.machine.function import Function

HEAP, HEAP_END, OBJECT_SIZE = 0x2000_0000, 0x4000_0000, 0x1_0000
_ELSEWHERE = 0x4000_0000
_REALS = (0.0, 1.0, -1.0, 0.5, 2.0, 10.0, -7.25, 100.0, 1000.5, 0.01)


def interesting_numbers(target: Function, candidate: Function) -> list[int]:
    """Those in the code, and their neighbours. The ones that only one side has are half of the list."""
    ours, theirs = (Counter(number for row in constants(side) for number in row) for side in (target, candidate))

    def around(numbers: Iterable[int]) -> list[int]:
        return sorted({near for number in numbers for near in (number - 1, number, number + 1, -number)})

    usual, suspect = around([*ours, *theirs, 0]), around((ours - theirs) + (theirs - ours))
    return usual + suspect * max(1, len(usual) // max(1, len(suspect)))


@dataclass
class Knowledge:
    """What the trials so far have shown of the inputs."""

    numbers: list[int]
    has_reals: bool
    # The addresses that the code names, which it may compare an input with.
    symbols: list[int]
    hardware: tuple[range, ...]
    pointers: set[Hashable] = field(default_factory=set)


class Inputs:
    """By key: an argument, a place in memory, or a call's result. Both sides get what the first was given."""

    def __init__(
        self, known: Knowledge, dice: random.Random, given: dict[Hashable, tuple[int, int]], clobbers: bool
    ) -> None:
        self.known, self._dice, self._given = known, dice, given
        # Whether calls change the global variables.
        self.clobbers = clobbers
        # Tests of ranges and distances pass when most numbers are nothing, or next to it.
        self._calm = dice.choice((0, 0, 0.5, 0.9, 0.97))
        self._spread = dice.choice((0, 0, 1, 8, 100))
        # Each with its size.
        self.taken: dict[Hashable, tuple[int, int]] = {}

    def get(self, key: Hashable, size: int, kind: str = "") -> int:
        if key not in self.taken:
            value = self._given[key][0] if key in self._given else self._made_up(key, size, kind)
            # No input leads to the hardware, where the sides' ordinary accesses would be compared one by one.
            leads_there = size == 4 and any(
                (value + near) & 0xFFFF_FFFF in span for span in self.known.hardware for near in (0, OBJECT_SIZE)
            )
            self.taken[key] = value ^ _ELSEWHERE * leads_there, size
        return self.taken[key][0] & (1 << 8 * size) - 1

    def _made_up(self, key: Hashable, size: int, kind: str) -> int:
        dice = self._dice
        if kind == "pointer":
            self.known.pointers.add(key)
        if size == 4 and (key in self.known.pointers or (not kind and dice.random() < 0.1 * (1 - self._calm))):
            return 0 if dice.random() < 0.04 else pointer_for(key)
        if dice.random() < self._calm and not (size >= 4 and self.known.has_reals):
            return dice.randint(-self._spread * (size > 1), self._spread)
        return self.number(size, kind == "real")

    def number(self, size: int, is_real: bool = False) -> int:
        dice, roll = self._dice, self._dice.random()
        if is_real or (size >= 4 and self.known.has_reals and roll < 0.5):
            value = dice.choice(_REALS) if dice.random() < 0.6 else dice.uniform(-300, 300)
            return int.from_bytes(struct.pack(">f" if size == 4 else ">d", value), "big")
        roll = dice.random()
        if roll < 0.3:
            return dice.choice(self.known.numbers)
        if roll < 0.6:
            return dice.choice((0, 0, 0, 1, 1, 2, 3, 4, -1))
        if roll < 0.7:
            return dice.choice(self.known.numbers) << dice.choice((1, 2, 4, 8, 8, 16))
        bits = dice.randint(1, 8 * size)
        return 1 << bits - 1 if roll < 0.78 else dice.getrandbits(bits) * dice.choice((1, 1, -1))

    def varied(self) -> "Inputs":
        """The same, but for a few."""
        dice, given = self._dice, dict(self.taken)
        keys = list(given)
        for _ in range(dice.choice((1, 1, 1, 2, 3, 5)) if keys else 0):
            # Those that were read last decided the last branches.
            key = keys[-1 - int(len(keys) * dice.random() ** dice.choice((1, 2)))]
            (value, size), roll = given[key], dice.random()
            if size == 4 and self.known.symbols and dice.random() < 0.1:
                value = dice.choice(self.known.symbols)
            elif key in self.known.pointers:
                value = pointer_for(key) if not value or roll < 0.5 else 0
            elif roll < 0.15:
                value += dice.choice((-1, 1))
            elif roll < 0.35:
                value = dice.choice(self.known.numbers)
            elif roll < 0.55:
                value = given[dice.choice(keys)][0] + dice.choice((0, 0, 1, -1, *dice.choices(self.known.numbers, k=2)))
            else:
                value = self.number(size)
            given[key] = value, size
        return Inputs(self.known, dice, given, self.clobbers != (dice.random() < 0.05))

    def blame(self, address: int) -> None:
        """A wild address shows which input was a pointer."""
        words = [(key, value & 0xFFFF_FFFF) for key, (value, size) in self.taken.items() if size == 4]
        near = (key for key, value in reversed(words) if 0 <= address - value < OBJECT_SIZE // 8)
        self.known.pointers.update(key for key in [next(near, None)] if key is not None)


def pointer_for(key: Hashable) -> int:
    """The same in every trial, so that what it points at keeps its key too."""
    return HEAP + zlib.crc32(repr(key).encode()) % ((HEAP_END - HEAP) // OBJECT_SIZE) * OBJECT_SIZE + OBJECT_SIZE // 4
