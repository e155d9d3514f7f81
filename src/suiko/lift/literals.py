"""Spells numbers, floats and strings, given their bits."""

import math
import re
import struct

from suiko.c import build, tree
from suiko.c.tree import Expr

_WORD_MASK = 0xFFFFFFFF
# A mask that clears more bits than this reads better as the bits that it keeps.
_MOST_CLEARED_BITS = 16
# A word below this is an address or a set of flags, not a negative number.
_LOWEST_NEGATIVE = -0x10000000
# The magnitudes of everyday floats, 1/128 to 131072, as bits.
_EVERYDAY_FLOATS = range(0x3C000000, 0x48000000 + 1)
_MOST_DIGITS = 17
_ESCAPES = {b"\n": r"\n", b"\t": r"\t", b"\r": r"\r", b'"': r"\"", b"\\": r"\\"}
_TEXT = re.compile(rb"[\t\n\r\x1b\x20-\xff]*")


def mask(value: int) -> Expr:
    """`~4` for a mask that clears a few bits."""
    if value < 0 and (~value).bit_count() <= _MOST_CLEARED_BITS:
        return tree.Unary("~", build.integer(~value))
    return build.integer(value & _WORD_MASK)


def whole(value: int) -> Expr:
    return build.integer(value if value > _LOWEST_NEGATIVE else value & _WORD_MASK)


def real(bits: int, size: int) -> Expr | None:
    """The shortest literal with these bits; None for infinities and NaNs."""
    form, suffix = (">f", "f") if size == 4 else (">d", "")
    data = (bits & ((1 << 8 * size) - 1)).to_bytes(size, "big")
    (number,) = struct.unpack(form, data)
    if not math.isfinite(number):
        return None
    roundings = (float(f"{number:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
    spelling = repr(next(rounded for rounded in roundings if _packed(form, rounded) == data))
    digits = tree.Constant(spelling.lstrip("-") + suffix)
    return tree.Unary("-", digits) if spelling.startswith("-") else digits


def _packed(form: str, number: float) -> bytes | None:
    """None if it was rounded up past the largest float."""
    try:
        return struct.pack(form, number)
    except OverflowError:
        return None


def looks_real(bits: int) -> bool:
    """Whether a word is more likely a float of everyday size than an integer."""
    return bits & 0x7FFFFFFF in _EVERYDAY_FLOATS


def string(data: bytes) -> Expr | None:
    """None if the bytes do not look like text."""
    if not _TEXT.fullmatch(data):
        return None
    # Two question marks may start a trigraph.
    escapes = _ESCAPES | {b"?": r"\?"} if b"??" in data else _ESCAPES
    spelled = (escapes.get(bytes([byte])) or _character(byte) for byte in data)
    return tree.Constant(f'"{"".join(spelled)}"')


def _character(byte: int) -> str:
    return chr(byte) if ord(" ") <= byte <= ord("~") else f"\\{byte:03o}"
