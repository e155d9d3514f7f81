r"""Writes a string that is not ASCII as text, and no longer as octal escapes.

    "\245\306\245\271\245\310"    ->    "テスト"

Most projects keep their C in UTF-8, and their build converts it. Some keep it in the game's own encoding. The compiler
says whether a spelling gives the same bytes.
"""

import re
from collections.abc import Iterator

from suiko import process
from suiko.c import tree
from suiko.macros.catalogue import Proposal
from suiko.macros.sighting import ENCODINGS, OTHER_THAN_UTF8, UNDECODED
from suiko.macros.usage import Usage

# Bytes that can be read in several of these are likeliest to be in the first.
_ENCODINGS = ("utf-8", "euc_jp", "cp932")
_HIGH_BYTE = re.compile(r"\\[23][0-7]{2}")
# The escapes that the lifter writes for what a character of several bytes may hold.
_ESCAPE = re.compile(r"\\(?:([23][0-7]{2})|(\\)|.)")
# Stands for any other escape while the bytes are decoded, and then gives way to it again.
_KEPT = "\0"
_WIDE_SPACE = "\u3000"


def _spellings(literal: str, as_bytes: bool) -> Iterator[str]:
    kept: list[str] = []

    def as_byte(escape: re.Match[str]) -> str:
        if escape[1] or escape[2]:
            return escape[2] or chr(int(escape[1], 8))
        kept.append(escape[0])
        return _KEPT

    def restored(text: str) -> str:
        return "".join(part + escape for part, escape in zip(text.split(_KEPT), [*kept, ""], strict=True))

    data = _ESCAPE.sub(as_byte, literal).encode("latin-1")
    for encoding in _ENCODINGS:
        text = data.decode(encoding, "surrogateescape").replace("\\", "\\\\")
        # A game may have a few codes of its own among the characters.
        text, codes = UNDECODED.subn(lambda byte: f"\\{process.encode(byte[0])[0]:o}", text)
        characters = [character for character in text if not character.isascii()]
        if len(characters) <= codes or not all(each.isprintable() or each == _WIDE_SPACE for each in characters):
            continue
        if as_bytes:
            # In Shift-JIS, half of a character may be a backslash. Only some compilers need it doubled.
            yield restored(process.decode(text.encode(encoding)))
            yield restored(process.decode(data.replace(b"\\", b"\\\\")))
        yield restored(text)


def strings_as_text(unit: tree.Unit, usage: Usage) -> Iterator[Proposal]:
    as_bytes = OTHER_THAN_UTF8 in usage.at(ENCODINGS)
    for node in tree.walk(unit):
        if isinstance(node, tree.Constant) and node.spelling.isascii() and _HIGH_BYTE.search(node.spelling):
            spellings = dict.fromkeys(_spellings(node.spelling, as_bytes))
            yield from [Proposal(node, list(map(tree.Constant, spellings)))] if spellings else []
