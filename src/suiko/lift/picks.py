"""Where the lifter has to guess, it asks for a pick; the search later tries the other answers."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

# In place of an offset, for a decision about the function's signature, its frame or its style.
WHOLE_FUNCTION = 0


class Key(NamedTuple):
    """Names one decision."""

    kind: str
    # The offset of the instruction that it is about.
    at: int
    # Counts the decisions of this kind about this instruction.
    part: int = 0

    @staticmethod
    def spelled(kind: str) -> str:
        """As one word that needs no quotes in a shell."""
        return kind.replace(" ", "-").replace("'", "")

    def __str__(self) -> str:
        return f"{self.spelled(self.kind)}@{self.at:#x}" + (f".{self.part}" if self.part else "")


class Choice(NamedTuple):
    options: int
    taken: int


class Picks:
    def __init__(self, chosen: Mapping[Key, int]) -> None:
        self.chosen = chosen
        self.asked: dict[Key, Choice] = {}
        self._keys_by_subject: dict[tuple[str, int, Hashable], Key] = {}

    def choose(self, kind: str, at: int, options: int, default: int, about: Hashable = None) -> int:
        """Each call is a new decision. A pass that may come to the same one again says what it is `about`."""
        if options <= 1:
            return default
        key = self._key(kind, max(at, WHOLE_FUNCTION), about)
        taken = self.chosen.get(key, default)
        if taken >= options:
            taken = default
        self.asked[key] = Choice(options, taken)
        return taken

    def whether(self, kind: str, at: int, default: bool, about: Hashable = None) -> bool:
        return bool(self.choose(kind, at, 2, int(default), about))

    def _key(self, kind: str, at: int, about: Hashable) -> Key:
        if (kind, at, about) in self._keys_by_subject:
            return self._keys_by_subject[kind, at, about]
        key = Key(kind, at)
        while key in self.asked:
            key = Key(kind, at, key.part + 1)
        if about is not None:
            self._keys_by_subject[kind, at, about] = key
        return key

    def going_on_with(self, chosen: Mapping[Key, int]) -> "Picks":
        """A copy that has been asked the same so far, and has other answers for what is to come."""
        picks = Picks(chosen)
        picks.asked = dict(self.asked)
        picks._keys_by_subject = dict(self._keys_by_subject)
        return picks

    def agrees_so_far(self, chosen: Mapping[Key, int]) -> bool:
        """Whether those answers would have been the same as these, to all that has been asked."""
        keys = self.chosen.keys() | chosen.keys()
        return all(self.chosen.get(key) == chosen.get(key) for key in keys if key in self.asked)
