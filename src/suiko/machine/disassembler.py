"""Capstone, for the instruction sets that are only judged and shown."""

from functools import cache
from typing import Any


@cache
def _engine(name: str) -> Any:
    import capstone

    if name == "arm":
        return capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_ARM | capstone.CS_MODE_BIG_ENDIAN)
    return capstone.Cs(capstone.CS_ARCH_PPC, capstone.CS_MODE_32 | capstone.CS_MODE_BIG_ENDIAN | capstone.CS_MODE_PS)


def disassemble(name: str, bits: int) -> tuple[str, str]:
    for _, _, mnemonic, operands in _engine(name).disasm_lite(bits.to_bytes(4, "big"), 0):
        return mnemonic, operands
    return ".word", f"{bits:#010x}"
