"""How common each access is: among all the program's pointers, and among those that its C gives a certain struct.

Each function in C is an example of which accesses go with which struct. Every answer leaves the hidden ones out.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log
from typing import Any, NamedTuple

from suiko.c.types import Struct
from suiko.lift import routes
from suiko.program.pointers import Subject
from suiko.program.survey import Use
from suiko.program.written import Written

_BYTES_USED, _MOST_ASSUMED = 16, 0.7
# In examples.
_WEIGHT_OF_ASSUMPTION, _LEAST_EXAMPLES = 5, 10
# In a small program, an access is not common only because few are seen.
_LEAST_OTHERS = 100


class _Examples(NamedTuple):
    """The parameters that point at one struct: how many there are, and how many have each sign."""

    number: int
    signs: Counter[str]


def _signs(uses: Iterable[Use]) -> set[str]:
    """What tells one struct from another."""
    return {f"{use.offset}:{use.size}" for use in uses if not use.stride}


def as_stored(subjects: Sequence[Subject], written: Sequence[Written | None]) -> dict[str, Any]:
    """`written` is by subject."""
    examples: dict[str, list[tuple[str, list[str]]]] = {}
    structs_with: dict[str, set[str]] = {}
    counts, total = Counter[str](), 0
    for subject, text in zip(subjects, written, strict=True):
        for route, uses in subject.survey.uses.items():
            word, signs = routes.parameter_word(route), _signs(uses)
            if word is None or not signs:
                continue
            total += 1
            counts.update(signs)
            if name := text and text.parameter(word):
                examples.setdefault(name, []).append((subject.name, sorted(signs)))
                for sign in signs:
                    structs_with.setdefault(sign, set()).add(name)
    return {
        "total": total,
        "counts": counts,
        "examples": {name: json.dumps(found) for name, found in examples.items()},
        "structs": {sign: " ".join(sorted(names)) for sign, names in structs_with.items()},
    }


class Conventions:
    def __init__(self, stored: dict[str, Any], hidden: Collection[str]) -> None:
        self._stored, self._hidden = stored, hidden
        # Of all the program's parameters that are used as pointers, in C or not: how many, and how many have each sign.
        self._total: int = stored["total"]
        self._counts: dict[str, int] = stored["counts"]
        self._examples: dict[str, _Examples] = {}

    def structs_with(self, uses: Iterable[Use]) -> list[str]:
        """The names of those that are often passed, and are known to have the rarest of these accesses."""
        rarest = min(sorted(_signs(uses)), key=lambda sign: self._counts.get(sign, 0), default="")
        known = ((name, self._named(name)) for name in self._stored["structs"].get(rarest, "").split())
        return [name for name, examples in known if examples.signs[rarest] and examples.number >= _LEAST_EXAMPLES]

    def share_of(self, struct: Struct) -> float:
        """Of all the parameters that are pointers."""
        return self._examples_of(struct).number / (self._total + 1)

    def evidence(self, uses: Iterable[Use], struct: Struct, size: int) -> float:
        """The logarithm of how much likelier these accesses are for the struct than for any other pointer."""
        examples, counts = self._examples_of(struct)
        # Until examples say otherwise, a function uses a few of a struct's members, and any as likely as another.
        assumed = min(_MOST_ASSUMED, _BYTES_USED / size)
        others = max(_LEAST_OTHERS, self._total - examples)
        total = 0.0
        for sign in sorted(_signs(uses)):
            with_struct = (counts[sign] + _WEIGHT_OF_ASSUMPTION * assumed) / (examples + _WEIGHT_OF_ASSUMPTION)
            with_others = (self._counts.get(sign, 0) - counts[sign] + 1) / others
            total += log(with_struct / with_others)
        return total

    def _examples_of(self, struct: Struct) -> _Examples:
        by_tag, by_alias = self._named(struct.tag), self._named(struct.alias)
        return max(by_tag, by_alias, key=lambda examples: examples.number)

    def _named(self, name: str) -> _Examples:
        if name not in self._examples:
            listed = json.loads(self._stored["examples"].get(name, "[]"))
            seen = [signs for function, signs in listed if function not in self._hidden]
            self._examples[name] = _Examples(len(seen), Counter(sign for signs in seen for sign in signs))
        return self._examples[name]
