"""Reads from a compile command which of decomp.me's compilers it runs, and the flags that decide the code."""

import os
import re
import shlex
from collections.abc import Iterator

from suiko.judge.written import simple_commands

_BY_PROGRAM = {"agbcc": "agbcc", "old_agbcc": "old_agbcc", "agbcc_arm": "agbcc_arm", "agbcp": "agbccpp"}
# By the folders in which projects keep CodeWarrior's releases.
_CODEWARRIOR = {
    "gc/1.0": "233_144", "gc/1.1": "233_159", "gc/1.2.5": "233_163", "gc/1.2.5e": "233_163e", "gc/1.2.5n": "233_163n",
    "gc/1.3": "242_53", "gc/1.3.2": "242_81", "gc/1.3.2r": "242_81r", "gc/2.0": "247_92", "gc/2.5": "247_105",
    "gc/2.6": "247_107", "gc/2.7": "247_108", "wii/1.0": "43_145", "wii/1.1": "43_151", "wii/1.3": "43_172",
    "wii/1.5": "43_188", "wii/1.6": "43_202", "wii/1.7": "43_213",
}  # fmt: skip
# By platform: what the program's path has in it, and the compiler that this means.
_BY_PATH = {
    "n64": [(r"5[._]?3.*/cc$", "ido5.3"), (r"7[._]?1.*/cc$", "ido7.1"), (r"kmc.*(?:gcc|cc1)$", "gcc2.7.2kmc")],
    "irix": [(r"5[._]?3.*/cc$", "ido5.3_irix"), (r"7[._]?1.*/cc$", "ido7.1_irix")],
    "ps1": [
        (rf"{re.escape(version)}.*(?:gcc|cc1)$", f"gcc{version}-psx")
        for version in ("2.7.2", "2.8.0", "2.8.1", "2.95.2")
    ],
}
_COMPILER = re.compile(r"(?:\S*-)?(?:g?cc|g\+\+|cc1\w*|clang(?:\+\+)?|mwcc\w*|cl|\w*agbc[cp]\w*|zig)(?:-[\d.]+)?")
# These name the user's files, or concern only the preprocessor or the messages. Some take the next word too.
_WITH_A_WORD = frozenset(
    {"-o", "-I", "-i", "-ir", "-D", "-d", "-U", "-B", "-L", "-iquote", "-isystem", "-include", "-MF", "-MT", "-woff"}
)
_IDLE = re.compile(
    r"-[cSE]?|-(?:[IDUBLM]|iquote|isystem|W(?!ab,|[oc],))\S*|-o\S*\.\S*|-nostdinc|-quiet|-fullwarn|-verbose|-w|-pipe|/[cIDUF]\S*"
)
_REDIRECTION = re.compile(r"[<>&|]+")


def _name(word: str) -> str:
    return os.path.basename(word).lower().removesuffix(".exe")


def _invocations(script: str) -> Iterator[list[str]]:
    """From each compiler's name on. An emulator or a wrapper may stand before it."""
    for command in simple_commands(script):
        start = next((at for at, word in enumerate(command) if _COMPILER.fullmatch(_name(word))), None)
        if start is not None and "-E" not in command:
            yield command[start:]


def compiler_of(script: str, platform: str) -> str:
    """Empty if the command does not say."""
    for program, *_ in _invocations(script):
        path = program.lower().replace("\\", "/").removesuffix(".exe")
        if _name(program) in _BY_PROGRAM:
            return _BY_PROGRAM[_name(program)]
        if _name(program) == "mwcceppc" and (release := _CODEWARRIOR.get("/".join(path.split("/")[-3:-1]))):
            return f"mwcc_{release}"
        if known := next((name for sign, name in _BY_PATH.get(platform, ()) if re.search(sign, path)), ""):
            return known
    return ""


def flags_of(script: str) -> str:
    flags: list[str] = []
    words = iter(next(_invocations(script), [""])[1:])
    for word in words:
        if word in _WITH_A_WORD or _REDIRECTION.fullmatch(word):
            next(words, None)
        # A word that is no option is an option's value, as in `-G 0`, unless it is a file.
        elif not _IDLE.fullmatch(word) and not re.search(r"\{\{|\$|./|\.[cis]$", word) and (flags or word[:1] in "-/"):
            flags.append(word)
    return shlex.join(flags)
