"""Spells numbers, floats and strings."""

import math
import re
import struct

from suiko.c import build, tree
from suiko.c.tree import Expr

_MASK = 0xFFFFFFFF
_ESCAPES = {10: "\\n", 9: "\\t", 13: "\\r", 34: '\\"', 92: "\\\\", 63: "\\?"}
_TEXT = re.compile(rb"[\t\n\r\x1b\x20-\xff]*")


def mask(value: int) -> Expr:
    """`~4` for a mask that clears a few bits."""
    if value < 0 and (~value).bit_count() <= 16:
        return tree.Unary("~", build.integer(~value))
    return build.integer(value & _MASK)


def whole(value: int) -> Expr:
    return build.integer(value if value > -0x10000000 else value & _MASK)


def real(bits: int, size: int) -> Expr | None:
    """The shortest literal with these bits; None for infinities and NaNs."""
    form = ">f" if size == 4 else ">d"
    data = (bits & ((1 << 8 * size) - 1)).to_bytes(size, "big")
    (number,) = struct.unpack(form, data)
    if not math.isfinite(number):
        return None
    spellings = (repr(float(f"{number:.{digits}g}")) for digits in range(1, 18))
    spelling = next(
        text
        for text in spellings
        if abs(float(text)) < 3.4028235e38 * 1.00000001 or size == 8
        if struct.pack(form, float(text)) == data
    )
    digits = tree.Constant(spelling.lstrip("-") + "f" * (size == 4))
    return tree.Unary("-", digits) if spelling.startswith("-") else digits


def looks_real(bits: int) -> bool:
    """Whether a word is more likely a float of everyday size than an integer."""
    return 0x3C000000 <= bits & 0x7FFFFFFF <= 0x48000000


def string(data: bytes) -> Expr | None:
    if not _TEXT.fullmatch(data):
        return None
    plain = (_ESCAPES.get(byte) if byte != 63 or b"??" in data else "?" for byte in data)
    spelled = (
        text or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}") for text, byte in zip(plain, data, strict=True)
    )
    return tree.Constant(f'"{"".join(spelled)}"')
