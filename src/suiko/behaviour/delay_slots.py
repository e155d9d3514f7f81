"""Keeps Unicorn's MIPS from two things that it does not survive: a delay slot that touches emulated memory, and a
jump to an odd address. Such branches take a detour."""

from collections.abc import Iterator
from itertools import pairwise

from suiko.errors import UnsupportedError
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow

_K0, _RA = 26, 31


def jump(address: int) -> list[int]:
    return [0x0800_0000 | address >> 2 & 0x3FF_FFFF, 0]


def needing_detours(function: Function) -> Iterator[Row]:
    labels = {row.label for row in function.rows}
    for branch, slot in pairwise(function.rows):
        is_branch = branch.opcode is not None and branch.opcode.flow is not Flow.NEXT
        if is_branch and (slot.bits >> 31 or branch.bits >> 26 == 0):
            if slot.offset in labels:
                raise UnsupportedError("it jumps into a delay slot")
            yield branch


def detour(row: Row, branch: int, slot: int, at: int) -> list[int]:
    """Code that does what the branch at `at` and its slot do, with nothing in a delay slot."""
    assert row.opcode
    after = at + 8
    linking = [0x3C00_0000 | _RA << 16 | after >> 16, 0x3400_0000 | _RA << 21 | _RA << 16 | after & 0xFFFF]
    linking *= row.opcode.flow is Flow.CALL
    if branch >> 26 == 0:
        # srl k0, register, 2; sll k0, k0, 2; and at the end, jr k0
        aligning = [(branch >> 21 & 31) << 16 | _K0 << 11 | 2 << 6 | 2, _K0 << 16 | _K0 << 11 | 2 << 6]
        return [*aligning, *linking, slot, _K0 << 21 | 8, 0]
    if branch >> 27 == 1:
        return [*linking, slot, *jump(branch << 2)]
    taken = at + 4 + 4 * ((branch & 0xFFFF ^ 0x8000) - 0x8000)
    is_likely = row.opcode.flow is Flow.BRANCH and row.opcode.mnemonic.endswith("l")
    return [branch & ~0xFFFF | 4, 0, 0 if is_likely else slot, *jump(after), *linking, slot, *jump(taken)]
