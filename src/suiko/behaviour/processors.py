"""Unicorn's processors, and where each passes arguments."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import unicorn
from unicorn import arm_const, mips_const, ppc_const

from suiko.behaviour.interface import Shape, Slot
from suiko.machine.function import Function


class Processor(NamedTuple):
    architecture: int
    mode: int
    general: tuple[int, ...]
    arguments: tuple[int, ...]
    results: tuple[int, int]
    # Those that a call may leave anything in.
    scratch: tuple[int, ...]
    stack_pointer: int
    link: int
    small_data: int
    real_arguments: tuple[int, ...]
    real_result: int
    # Where the arguments on the stack begin, and the code of a stub that returns.
    stack_arguments: int
    returning: int
    hardware: tuple[range, ...]


def _registers(first: int, count: int) -> tuple[int, ...]:
    return tuple(range(first, first + count))


_R, _M, _P = (
    _registers(arm_const.UC_ARM_REG_R0, 13),
    _registers(mips_const.UC_MIPS_REG_0, 32),
    _registers(ppc_const.UC_PPC_REG_0, 32),
)
_ARM = Processor(
    unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM, _R, _R[:4], (_R[0], _R[1]), (*_R[:4], _R[12]), arm_const.UC_ARM_REG_SP,
    arm_const.UC_ARM_REG_LR, 0, (), 0, 0, 0xE12FFF1E, (range(0x0400_0000, 0x0500_0000),),
)  # fmt: skip
PROCESSORS = {
    "arm": _ARM,
    "thumb": _ARM._replace(mode=unicorn.UC_MODE_THUMB, returning=0x4770_4770),
    "mips": Processor(
        unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32, _M[1:28], _M[4:8], (_M[2], _M[3]), _M[2:8], _M[29], _M[31],
        _M[28], (mips_const.UC_MIPS_REG_F12, mips_const.UC_MIPS_REG_F14), mips_const.UC_MIPS_REG_F0, 16, 0x03E00008,
        (range(0xA3F0_0000, 0xA500_0000), range(0x1F80_1000, 0x1F81_0000), range(0xBF80_1000, 0xBF81_0000)),
    ),
    "powerpc": Processor(
        unicorn.UC_ARCH_PPC, unicorn.UC_MODE_PPC32, _P[3:], _P[3:11], (_P[3], _P[4]), _P[3:13], _P[1],
        ppc_const.UC_PPC_REG_LR, _P[13], _registers(ppc_const.UC_PPC_REG_FPR1, 8), ppc_const.UC_PPC_REG_FPR1,
        8, 0x4E800020, (range(0xC800_0000, 0xCE00_0000),),
    ),
}  # fmt: skip
_FLOATS_AVAILABLE = 0x2000


def new_processor(function: Function) -> Any:
    processor, is_big = PROCESSORS[function.isa.name], function.file.byte_order == "big"
    cpu: Any = unicorn.Uc(processor.architecture, processor.mode | unicorn.UC_MODE_BIG_ENDIAN * is_big)
    cpu.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
    if function.isa.name == "powerpc":
        cpu.reg_write(ppc_const.UC_PPC_REG_MSR, cpu.reg_read(ppc_const.UC_PPC_REG_MSR) | _FLOATS_AVAILABLE)
    return cpu


class Place(NamedTuple):
    """A register for reals, or else argument words, of which the first are in registers."""

    slot: Slot
    real_register: int
    words: range


def returns_in_memory(isa: str, result: Slot) -> bool:
    return result.kind == "struct" and result.size > {"mips": 0, "powerpc": 8}.get(isa, 4)


def places(isa: str, shape: Shape) -> Iterator[Place]:
    word, reals = 0, list(PROCESSORS[isa].real_arguments if isa == "powerpc" or not shape.is_variadic else ())
    hidden = [Slot(4, "pointer", reach=shape.result.size)] * returns_in_memory(isa, shape.result)
    for slot in (*hidden, *shape.arguments):
        if isa == "powerpc":
            if slot.kind == "real" and reals:
                yield Place(slot, reals.pop(0), range(0))
                continue
            slot = Slot(4, "pointer", reach=slot.size, is_read_only=True) if slot.kind == "struct" else slot
        elif slot.kind != "real":
            reals = []
        word += word % 2 * (slot.align == 8)
        words = range(word, word + max(1, -(-slot.size // 4)))
        yield Place(slot, reals.pop(0) if reals and slot.kind == "real" else 0, words)
        word = words.stop
