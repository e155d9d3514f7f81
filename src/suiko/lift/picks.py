"""Where the lifter has to guess, it asks for a pick; the search later tries the other answers."""

from collections.abc import Mapping
from typing import NamedTuple


class Key(NamedTuple):
    kind: str
    # The offset of the instruction that the guess is about.
    at: int


class Choice(NamedTuple):
    options: int
    taken: int


class Picks:
    def __init__(self, chosen: Mapping[Key, int]) -> None:
        self._chosen = chosen
        self.asked: dict[Key, Choice] = {}

    def choose(self, kind: str, at: int, options: int, default: int) -> int:
        key = Key(kind, at)
        taken = self._chosen.get(key, default)
        taken = taken if taken < options else default
        if options > 1:
            self.asked[key] = Choice(options, taken)
        return taken

    def whether(self, kind: str, at: int, default: bool) -> bool:
        return bool(self.choose(kind, at, 2, int(default)))
