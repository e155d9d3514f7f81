"""Real compilers: Clang from PyPI, which is always there, and Debian's cross tools."""

import shlex
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from suiko.machine.assembler import bundled_zig
from suiko.machine.loading import read_object

ZIG = str(bundled_zig())
_CLANG = f"{shlex.quote(ZIG)} clang -fomit-frame-pointer -fno-unwind-tables"
_MIPS = "-mips2 -mabi=32 -mfp32 -mno-abicalls -fno-pic -G0"
_LITTLE_MIPS = "-EL -mno-abicalls -fno-pic -G0 -fno-stack-protector"
COMPILERS = {
    "thumb": f"{_CLANG} --target=thumbv4t-none-eabi -mthumb",
    "arm": f"{_CLANG} --target=armv5te-none-eabi -marm",
    "mips": f"{_CLANG} --target=mips-none-elf {_MIPS}",
    "mipsel": f"{_CLANG} --target=mipsel-none-elf {_MIPS}",
    "powerpc": f"{_CLANG} --target=powerpc-none-eabi -fno-pic",
    "gcc-thumb": "arm-none-eabi-gcc -mthumb -mcpu=arm7tdmi -fno-short-enums",
    "gcc-arm": "arm-none-eabi-gcc -marm -mcpu=arm946e-s",
    "gcc-mips": f"mips-linux-gnu-gcc {_MIPS} -fno-stack-protector",
    "gcc-powerpc": "powerpc-linux-gnu-gcc -fno-pic -fno-stack-protector",
    "3ds": "arm-none-eabi-gcc -marm -mcpu=mpcore -mfloat-abi=hard -mfpu=vfp",
    "aarch64": f"{_CLANG} --target=aarch64-none-elf -fPIC",
    "x86": f"{_CLANG} --target=i686-none-elf -fno-pic",
    "android": f"{_CLANG} --target=i686-linux-android -fPIC",
    "win32": f"{_CLANG} --target=i686-pc-windows-msvc",
    "mingw": f"{_CLANG} --target=i686-pc-windows-gnu",
    "saturn": "sh4-linux-gnu-gcc -mb -m4-nofpu -fno-pic -falign-functions=4 -fleading-underscore",
    "dreamcast": "sh4-linux-gnu-gcc -ml -fno-pic -falign-functions=4",
    "ps1": f"mips-linux-gnu-gcc {_LITTLE_MIPS} -march=r3000 -mabi=32 -msoft-float",
    "ps2": f"mips-linux-gnu-gcc {_LITTLE_MIPS} -march=r5900 -mabi=eabi -mgp64 -mlong32 -msingle-float -mno-llsc",
    "psp": f"mips-linux-gnu-gcc {_LITTLE_MIPS} -mips2 -mabi=eabi -msingle-float -mfp32",
}
ASSEMBLERS = {
    "thumb": "arm-none-eabi-as -mcpu=arm7tdmi",
    "mips": "mips-linux-gnu-as -march=vr4300 -32 -EB",
    "mipsel": "mips-linux-gnu-as -march=r3000 -32 -EL",
    "ppc": "powerpc-linux-gnu-as",
    "win32": f"{COMPILERS['win32']} -c",
}


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def command(compiler, flags="-O2"):
    require(shlex.split(COMPILERS[compiler])[0])
    return f"{COMPILERS[compiler]} -std=gnu89 -ffreestanding -fno-strict-aliasing -fwrapv {flags}"


def script(compiler, flags="-O2"):
    return command(compiler, flags) + ' -c "{{cFilePath}}" -o "{{objFilePath}}"\n'


@cache
def _built(words, suffix, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in" + suffix).write_text(text + "\n")
        done = subprocess.run([*words, "in" + suffix, "-o", "out.o"], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, f"{done.stderr[:2000]}\n{text[-3000:]}"
        return Path(folder, "out.o").read_bytes()


def compiled(compiler, source, flags="-O2"):
    return _built((*shlex.split(command(compiler, flags)), "-c"), ".c", source)


def assembled(isa, text):
    words = tuple(shlex.split(ASSEMBLERS[isa]))
    require(words[0])
    return _built(words, ".s", text)


def build(root, command="make"):
    done = subprocess.run(shlex.split(command), cwd=root, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr


def as_object(data):
    return read_object(data, "test.o")
