"""Capstone, for the text of instructions."""

from functools import cache
from typing import Any

_DATA = {1: ".byte", 2: ".short", 4: ".word"}


@cache
def _engine(name: str) -> Any:
    import capstone as c

    kinds = {
        "arm": (c.CS_ARCH_ARM, c.CS_MODE_ARM | c.CS_MODE_BIG_ENDIAN),
        "powerpc": (c.CS_ARCH_PPC, c.CS_MODE_32 | c.CS_MODE_BIG_ENDIAN | c.CS_MODE_PS),
        "aarch64": (c.CS_ARCH_ARM64, c.CS_MODE_ARM),
        "superh": (c.CS_ARCH_SH, c.CS_MODE_SH4 | c.CS_MODE_SHFPU | c.CS_MODE_BIG_ENDIAN),
        "x86": (c.CS_ARCH_X86, c.CS_MODE_32),
    }
    return c.Cs(*kinds[name])


def first_size(name: str, data: bytes) -> int:
    return next((int(size) for _, size, _, _ in _engine(name).disasm_lite(data, 0, 1)), 1)


def disassemble(name: str, data: bytes) -> tuple[str, str]:
    """What is no instruction is shown as a number."""
    for _, _, mnemonic, operands in _engine(name).disasm_lite(data, 0, 1):
        return mnemonic, operands
    return _DATA.get(len(data), ".byte"), "0x" + data[:: -1 if name == "aarch64" else 1].hex()
