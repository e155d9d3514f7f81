"""What a function's C says of types. It is read from the text as it stands, since preprocessing would be far slower."""

import re
from typing import NamedTuple

from suiko.c.tokens import strip_comments
from suiko.c.translation import prototype

# A declaration or a cast of a pointer, and what `sizeof` is taken of.
_POINTEE = re.compile(r"\b([A-Za-z_]\w*)\s*\*+\s*(?:const\b\s*)?(?:[A-Za-z_]\w*\s*(?:[A-Z]+\s*)?[=;,)]|\))")
_SIZED = re.compile(r"\bsizeof\s*\(\s*(?:struct\s+)?([A-Za-z_]\w*)\s*\)")
_POINTER_PARAMETER = re.compile(r"[^*]*\b([A-Za-z_]\w*)\s*\*[^*]*")


class Written(NamedTuple):
    prototype: str
    # The names that may be structs which it points at.
    pointees: list[str]

    def parameter(self, position: int) -> str:
        """The name of what it points at. Empty unless it is a plain pointer."""
        parameters = self.prototype.rpartition("(")[2].split(",")
        found = _POINTER_PARAMETER.fullmatch(parameters[position]) if position < len(parameters) else None
        return found[1] if found else ""


def written(source: str) -> Written:
    plain = strip_comments(source)
    return Written(" ".join(prototype(plain).split()), sorted({*_POINTEE.findall(plain), *_SIZED.findall(plain)}))
