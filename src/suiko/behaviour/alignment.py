"""MIPS reaches a word that may not be aligned with `lwl` and `lwr`, or `swl` and `swr`.

Made-up addresses are aligned, so `lw` gives the same value there. On the console it would fault.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from suiko.machine.isa import signed

_LOADS, _STORES = (0x22, 0x26), (0x2A, 0x2E)


class UnalignedAccess(NamedTuple):
    # Where the instruction lies in the code.
    at: int
    base_register: int
    displacement: int
    is_load: bool


def unaligned_accesses(code: bytes, order: Literal["big", "little"]) -> Iterator[UnalignedAccess]:
    for at in range(0, len(code), 4):
        word = int.from_bytes(code[at : at + 4], order)
        opcode = word >> 26
        if opcode in _LOADS + _STORES:
            yield UnalignedAccess(at, word >> 21 & 31, signed(word & 0xFFFF, 16), opcode in _LOADS)
