"""The real linker, which says what a match is."""

import subprocess
import tempfile
from pathlib import Path

from support import compilers

LINKERS = {8: "mips-linux-gnu-ld", 20: "powerpc-linux-gnu-ld", 40: "arm-none-eabi-ld"}
_SCRIPT = """SECTIONS {
    .text 0x10000 : { *(.text*) }
    .rodata 0x20000 : { *(.rodata*) }
    .data 0x30000 : { *(.data*) }
    .sdata 0x40000 : { _gp = . + 0x7000; _SDA_BASE_ = .; *(.lit4) *(.lit8) *(.sdata*) }
    .sbss 0x42000 : { *(.sbss*) *(.scommon) }
    .got 0x44000 : { *(.got*) }
    .bss 0x50000 : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame) *(.reginfo) *(.options) *(.mdebug) *(.MIPS.*) *(.gptab.*) }
}
"""
_LOADED = (".text", ".rodata", ".data", ".sdata", ".sbss", ".got", ".bss")


def linked(data):
    """The size and bytes of each section. A name that the object lacks gets an address that only its spelling decides."""
    file = compilers.as_object(data)
    compilers.require(LINKERS[file.machine])
    missing = {symbol.name for symbol in file.symbols if symbol.is_global and not symbol.section} - {"_gp_disp"}
    script = "".join(f"PROVIDE({name} = {0x43000 + 4 * (sum(name.encode()) % 1000)});\n" for name in missing) + _SCRIPT
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.o").write_bytes(data)
        Path(folder, "link.ld").write_text(script)
        command = [LINKERS[file.machine], "-T", "link.ld", "-e", "0", "in.o", "-o", "out.elf"]
        command += ["--use-blx"] * (file.machine == 40)
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        program = compilers.as_object(Path(folder, "out.elf").read_bytes())
    return {part.name: (part.size, part.data) for part in program.sections if part.name in _LOADED and part.size}
