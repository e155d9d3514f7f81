"""MSVC's command line, whose options start with `/` or `-` and are joined to their values."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PureWindowsPath

from suiko.project import files, shell

_PROGRAM = r"""(?i:(?:^|(?<=[\s/\\"']))(?:cl|clang-cl(?:-\d+)?)(?:\.exe|\.sh)?["']?(?=\s)|--driver-mode=cl\b)"""
SIGN = rf"{_PROGRAM}|\s/Fo"
# The rest of a shell word.
_VALUE = r"""(?:"[^"]*"|'[^']*'|\\.|[^\s;&|<>"'\\])*"""
_OBJECT = re.compile(rf"""(?<!\S)["']?[/-]Fo(?::\s*)?(?:{_VALUE}(?![^\s;&|<>])|[^"']*["'])""")
_BY_PRODUCT = re.compile(rf"(?<!\S)[/-](F[daRr])(?::\s*)?{_VALUE}")
_PRECOMPILED = re.compile(rf"\s[/-](?:Y[cuX]|Fp){_VALUE}")
_NAMED_SOURCE = re.compile(r"(?<!\S)[/-]T[cp]\s*")
FORCED_INCLUDE = re.compile(rf"\s[/-]FI\s*{_VALUE}")
_OPTION = re.compile(r"[/-](I|D|U|FI|imsvc|external:I)(.*)")
_AS_GCC = {"I": "-I", "imsvc": "-I", "external:I": "-I", "D": "-D", "U": "-U", "FI": "-include"}
_ABOUT_FILES = re.compile(r"[/-](?:c|EP?|P|F[a-zIR].*|FA\w*|Y[cuX].*|showIncludes.*|Z[iI])|.*\{\{.*")
_BY_PRODUCT_SUFFIXES = {"Fd": ".pdb", "Fa": ".asm", "FR": ".sbr", "Fr": ".sbr"}


def is_command(text: str) -> bool:
    return bool(re.search(SIGN, text))


def spelled_out(text: str) -> str:
    """With the source as a word of its own, and the object named in full: cl works it out from a folder, or nothing.

    Precompiled headers go, since their text is included all the same.
    """
    text = _NAMED_SOURCE.sub("", _PRECOMPILED.sub("", text))
    source = next(filter(files.is_c, shell.split(text)), "")
    if not source:
        return text
    default = PureWindowsPath(source).stem + ".obj"
    if found := _OBJECT.search(text):
        named = "".join(shell.split(found[0]))[len("/Fo") :].removeprefix(":").replace("\\", "/")
        if not named or named.endswith("/"):
            named += default
        elif not PureWindowsPath(named).suffix:
            named += ".obj"
        return f"{text[: found.start()]}/Fo{shlex.quote(named)}{text[found.end() :]}"
    return re.sub(_PROGRAM, lambda program: f"{program[0]} /Fo{shlex.quote(default)}", text, count=1)


def object_of(text: str) -> str:
    """What the command writes. Empty if it is not MSVC's."""
    words = shell.split(spelled_out(text)) if is_command(text) else []
    return next((word.removeprefix("/Fo") for word in words if word.startswith("/Fo")), "")


def redirected(script: str, is_cpp: bool) -> str:
    """Of a line that has its placeholders. By-products move beside the object."""
    script = _BY_PRODUCT.sub(lambda found: f"/{found[1]}{{{{objStem}}}}{_BY_PRODUCT_SUFFIXES[found[1]]}", script)
    program = re.search(SIGN, script)
    assert program
    # cl takes a path that starts with `/` for an option, unless it is told that this is the source.
    source = "/Tp" if is_cpp or re.search(r"\s[/-]TP\b", script) else "/Tc"
    arguments = re.sub(r"""["']?\{\{cFilePath\}\}""", rf"{source}\g<0>", script[program.start() :], count=1)
    return script[: program.start()] + arguments


def preprocessor_options(command: list[str]) -> Iterator[tuple[str, str]]:
    """As GCC spells them."""
    start = next((at for at, word in enumerate(command) if re.search(_PROGRAM, word + " ")), 0)
    for word, after in pairwise([*command[start + 1 :], ""]):
        if (option := _OPTION.fullmatch(word)) and "{{" not in word:
            value = option[2] or after
            # `#` may stand for `=`, which a variable of cmd.exe cannot hold.
            yield _AS_GCC[option[1]], re.sub(r"^(\w+)#", r"\1=", value) if option[1] == "D" else value


def without_files(command: list[str]) -> list[str]:
    """Less its source, its forced includes and all that it would write."""
    return [
        word
        for before, word in pairwise(["", *command])
        if before not in ("/FI", "-FI") and not _ABOUT_FILES.fullmatch(word)
    ]
