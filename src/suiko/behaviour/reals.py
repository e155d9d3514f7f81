"""Which NaN comes of a calculation depends on the order of its operands, which C leaves open. So all count as one.

In memory a NaN has the bits of a small negative integer, and only the instruction that stored it tells them apart.
"""

import math
import struct
from collections.abc import Iterator
from typing import NamedTuple

from unicorn import mips_const, ppc_const

from suiko.machine.function import Function

# By opcode, how many bytes are stored: swc1 and sdc1; stfs and stfd, with and without update.
_MIPS_STORES = {0x39: 4, 0x3D: 8}
_POWERPC_STORES = {52: 4, 53: 4, 54: 8, 55: 8}
# By extended opcode: the same, with an index.
_POWERPC_INDEXED, _POWERPC_INDEXED_STORES = 31, {663: 4, 695: 4, 727: 8, 759: 8}
_MIPS_FLOAT_OPERATION, _MIPS_FIRST_FORMAT, _MIPS_FIRST_COMPARISON = 0x11, 0x10, 0x30
# round, trunc, ceil, floor and cvt, to a word.
_MIPS_TO_INTEGER = (0x0C, 0x0D, 0x0E, 0x0F, 0x24)


class RealStore(NamedTuple):
    # Where the instruction lies in the code.
    at: int
    register: int
    size: int


def unless_nan(bits: int, size: int) -> object:
    (value,) = struct.unpack(">f" if size == 4 else ">d", bits.to_bytes(size, "big"))
    return "NaN" if math.isnan(value) else bits


def real_stores(function: Function, code: bytes) -> Iterator[RealStore]:
    """`code` is the function as it is run: relocated, and with copies of its delay slots."""
    if function.isa.name not in ("mips", "powerpc"):
        return
    of_integers = _mips_stores_of_integers(function) if function.isa.name == "mips" else set()
    for at in range(0, len(code), 4):
        word = int.from_bytes(code[at : at + 4], function.file.byte_order)
        opcode = word >> 26
        if function.isa.name == "mips":
            size = 0 if word >> 16 in of_integers else _MIPS_STORES.get(opcode, 0)
            register = mips_const.UC_MIPS_REG_F0 + (word >> 16 & 31)
        else:
            is_indexed = opcode == _POWERPC_INDEXED
            size = _POWERPC_INDEXED_STORES.get(word >> 1 & 0x3FF, 0) if is_indexed else _POWERPC_STORES.get(opcode, 0)
            register = ppc_const.UC_PPC_REG_FPR0 + (word >> 21 & 31)
        if size:
            yield RealStore(at, register, size)


def _mips_stores_of_integers(function: Function) -> set[int]:
    """GCC stores `(int)x` straight from the float register. Gives the upper halves, which no relocation changes."""
    holding: set[int] = set()
    found = set()
    for word in (row.bits for row in function.rows if row.opcode):
        opcode, operation, result = word >> 26, word & 0x3F, word >> 6 & 31
        is_calculation = opcode == _MIPS_FLOAT_OPERATION and word >> 21 & 31 >= _MIPS_FIRST_FORMAT
        if is_calculation and operation in _MIPS_TO_INTEGER:
            holding.add(result)
        elif is_calculation and operation < _MIPS_FIRST_COMPARISON:
            holding.discard(result)
        elif opcode in _MIPS_STORES and word >> 16 & 31 in holding:
            found.add(word >> 16)
    return found
