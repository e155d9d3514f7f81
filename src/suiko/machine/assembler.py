"""Assembles a function's text, for tasks whose target object is missing."""

import importlib.util
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from suiko import process
from suiko.errors import MissingToolError, ScriptError
from suiko.machine.objects import ObjectFile
from suiko.machine.references import base_isa


class _Dialect(NamedTuple):
    prefixes: tuple[str, ...]
    flags: tuple[str, ...]
    clang_flags: tuple[str, ...]
    prelude: str


def _macros(body: str, *names: str) -> str:
    return "".join(f".macro {name} name, rest:vararg\n{body}\n.endm\n" for name in names)


_SHARED = (
    _macros(".global \\name\n.type \\name, %function\n\\name:", "glabel", ".fn")
    + _macros("\\name:", "jlabel", "alabel", "ehlabel")
    + _macros(".global \\name\n\\name:", "dlabel")
    + _macros(".size \\name, . - \\name", "endlabel", "enddlabel", "thumb_func_end", "arm_func_end", ".endfn")
    + _macros("", "nonmatching")
)
_FUNCTION = ".global \\name\n.type \\name, %function"
_ARM = (
    _macros(f".balign 4, 0\n.thumb\n.thumb_func\n{_FUNCTION}", "thumb_func_start")
    + _macros(f".thumb\n.thumb_func\n{_FUNCTION}", "non_word_aligned_thumb_func_start")
    + _macros(f".balign 4, 0\n.arm\n{_FUNCTION}", "arm_func_start")
    + ".syntax unified\n"
)
_FLOAT_NAMES = "fv0 fv1 ft0 ft1 ft2 ft3 fa0 fa1 ft4 ft5 fs0 fs1 fs2 fs3 fs4 fs5".split()  # noqa: SIM905
_MIPS_PREFIXES = ("mips-linux-gnu-", "mips64-linux-gnu-", "mips64-elf-", "mipsel-linux-gnu-", "mips-elf-")
_SUPERH_PREFIXES = ("sh-elf-", "sh4-linux-gnu-")
_MIPS = ".set noat\n.set noreorder\n"
_DIALECTS = {
    "arm": _Dialect(("arm-none-eabi-",), ("-march=armv5te",), ("--target=armv5te-none-eabi",), _ARM),
    "mips": _Dialect(_MIPS_PREFIXES, ("-march=vr4300", "-32", "-EB", "-G0"), ("--target=mips-none-elf",), _MIPS),
    "mipsel": _Dialect(_MIPS_PREFIXES, ("-march=vr4300", "-32", "-EL", "-G0"), ("--target=mipsel-none-elf",), _MIPS),
    "powerpc": _Dialect(
        ("powerpc-eabi-", "powerpc-linux-gnu-"), ("-mgekko", "-mregnames"), ("--target=powerpc-none-eabi",), ""
    ),
    "r5900": _Dialect(
        ("mips-ps2-decompals-", "mips64r5900el-ps2-elf-", *_MIPS_PREFIXES),
        ("-march=r5900", "-mabi=eabi", "-EL", "-G0"),
        (),
        _MIPS,
    ),
    "allegrex": _Dialect(("psp-", "mipsel-linux-gnu-"), ("-march=allegrex", "-mabi=eabi", "-EL", "-G0"), (), _MIPS),
    "aarch64": _Dialect(("aarch64-none-elf-", "aarch64-linux-gnu-"), (), ("--target=aarch64-none-elf",), ""),
    "superh": _Dialect(_SUPERH_PREFIXES, ("--big",), (), ""),
    "superhel": _Dialect(_SUPERH_PREFIXES, ("--little",), (), ""),
    "x86": _Dialect(("i686-linux-gnu-", "x86_64-linux-gnu-"), ("--32",), ("--target=i686-none-elf",), ""),
}


def family_of(file: ObjectFile) -> str:
    name = base_isa(file).name
    return f"{name}el" if name in ("mips", "superh") and file.byte_order == "little" else name


def bundled_zig() -> Path | None:
    package = importlib.util.find_spec("ziglang")
    return Path(package.origin).with_name("zig") if package and package.origin else None


def find_binutil(family: str, tool: str, script: str = "", root: Path = Path()) -> str | None:
    """Beside the binutils that the compiler script names, or else on PATH."""
    prefixes = _DIALECTS[family].prefixes
    folders = re.findall(rf"""([^\s"'=]*/)(?:{"|".join(prefixes)})\w+""", script)
    paths = [str(root / folder / f"{prefix}{tool}") for folder in folders for prefix in prefixes]
    return next(filter(None, map(shutil.which, paths + [prefix + tool for prefix in prefixes])), None)


def assemble(text: str, family: str, script: str = "", root: Path = Path()) -> bytes:
    dialect = _DIALECTS[family]
    if assembler := find_binutil(family, "as", script, root):
        command = [assembler, *dialect.flags]
    elif dialect.clang_flags and (zig := bundled_zig()):
        command = [str(zig), "clang", "-c", *dialect.clang_flags]
    else:
        raise MissingToolError(
            f"No assembler was found. Put {dialect.prefixes[0]}as on PATH, or build the target object."
        )
    if family == "x86" and "%e" not in text:
        text = f".intel_syntax noprefix; {text}"
    if dialect.prelude == _MIPS:
        numbers = {name: 2 * index for index, name in enumerate(_FLOAT_NAMES)}
        text = re.sub(r"\$(f[vtas]\d)(f?)\b", lambda m: f"$f{numbers.get(m[1], 0) + len(m[2])}", text)
        text = text.replace("$FpcCsr", "$31")
    with tempfile.TemporaryDirectory(prefix="suiko-") as name:
        folder = Path(name)
        (folder / "prelude.inc").write_text(_SHARED + dialect.prelude)
        (folder / "asm.s").write_bytes(process.encode(f'.include "prelude.inc"; {text}\n'))
        done = process.run([*command, "asm.s", "-o", "asm.o"], what="The assembler", timeout=60, folder=folder)
        if done.status:
            problems = "\n".join(done.errors.strip().splitlines()[:6])
            raise ScriptError(
                f"The assembly text does not assemble. Correct it, or build the target object.\n{problems}"
            )
        return (folder / "asm.o").read_bytes()
