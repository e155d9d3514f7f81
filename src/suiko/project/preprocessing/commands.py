"""From the commands that compile a file to the one that preprocesses it."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from suiko.c.preprocessor import HOST_PREPROCESSOR
from suiko.project import msvc
from suiko.project.shell import WRITES_NEXT, simple_commands, split

_GCC = re.compile(r"(?:.*[-/])?(?:cpp|gcc|clang|(?:g|c|clang)\+\+)(?:-[\w.]+)?(?:\.exe)?")
_ASM_PROCESSOR = re.compile(r".*(?:asm.processor[^/]*|\.py)")
_FOR_THE_SHELL = re.compile(r"[$`|&;<>()*\\]")
# A launcher and its program, as in `wine cmd gcc.exe`.
_PROGRAM_WORDS = 3
# As GCC spells them. The short ones are CodeWarrior's, and its -ir takes a folder with all those below it.
_OPTIONS = {
    **{flag: flag for flag in ("-include", "-imacros", "-iquote", "-isystem", "-idirafter", "-I", "-D", "-U", "-ir")},
    "-i": "-I",
    "-d": "-D",
    "-define": "-D",
    "-u": "-U",
    "-prefix": "-include",
}
_JOINED_OPTION = re.compile(r"(-iquote|-isystem|-[IDU])(.+)")
_FOLDER_OPTIONS = ("-iquote", "-I", "-ir", "-isystem", "-idirafter")
_FORCING_OPTIONS = ("-include", "-imacros", "-prefix")
# What asks for another output than preprocessed text, or names an input.
_NOT_FOR_GCC = re.compile(r"-[cSPE]?|-o.*|-M.*|-Wp,-M.*|-Werror.*|.*\{\{.*|.*\.[ic]")
_NOT_FOR_OTHERS = re.compile(r"-[cSPEK]?|-EP|-M.*|--md|-gccdep\w*|-make|.*\{\{.*|.*\.[ic]")


class Family(NamedTuple):
    """Compilers that can preprocess, but cannot list their macros as GCC does."""

    name: str
    # Found in the command.
    sign: str
    # What it defines by itself. The values are used only where the host's preprocessor has to stand in.
    predefined: str = ""
    # The environment variable that lists more folders of headers.
    folders_variable: str = ""


CODEWARRIOR = Family("CodeWarrior", r"mwcc", "__MWERKS__=0x4000 __PPC__ __PPCGEKKO__", "MWCIncludes")
IDO = Family(
    "IDO",
    r"-non_shared|-Xcpluscomm|-woff|\bido",
    "__sgi _LANGUAGE_C LANGUAGE_C _MIPSEB _MIPS_SZINT=32 _MIPS_SZLONG=32 _MIPS_SZPTR=32 _MIPS_FPSET=16 _MIPS_ISA=2 "
    "_MIPS_SIM=1 __mips=2 _LONGLONG",
)
MSVC = Family("MSVC", msvc.SIGN, "_MSC_VER=1200 _WIN32 _M_IX86=500", "INCLUDE")
ARMCC = Family("armcc", r"(?:^|[\s/])(?:armcc|armcpp|tcc|tcpp)(?:\.exe)?\s", "__arm __CC_ARM")
PSYQ = Family("PSY-Q", r"(?:^|[\s/])(?i:ccpsx)\b", "__GNUC__=2 __mips__")
_FAMILIES = (CODEWARRIOR, MSVC, ARMCC, PSYQ, IDO)


class Marking(NamedTuple):
    """What it takes to give the compiler marked copies of the files. See `marks`."""

    family: str
    # Headers that the command includes before the source.
    forced: tuple[str, ...]
    # The command's -D options, as `NAME` or `NAME=VALUE`.
    defined: tuple[str, ...]
    # The names of the compiler's own macros.
    predefined: tuple[str, ...]
    # The host's preprocessor, for when the compiler turns out to have none that works here.
    fallback: str


class Preprocessing(NamedTuple):
    # Without `marking`, it prints {{cFilePath}} with GCC's line markers and every #define.
    command: str
    # Where #include looks, in order and as the command spells them.
    folders: list[str]
    marking: Marking | None = None


def _unwrapped(command: list[str]) -> list[str]:
    """asm-processor takes its own options, the compiler, `--`, the assembler, `--`, and the compiler's flags."""
    if command.count("--") < 2:
        return command
    head = command[: command.index("--")]
    flags = [*takewhile(lambda word: word != "--", reversed(command))][::-1]
    wrapper = next((at for at, word in enumerate(head) if _ASM_PROCESSOR.fullmatch(word)), 0)
    compiler = head[wrapper + 1 :]
    while compiler and compiler[0].startswith("-"):
        del compiler[0]
    return compiler + flags


def without_asm_processor(script: str) -> str:
    """Empty if it has no line that plainly calls that."""
    lines, found = script.split("\n"), False
    for number, line in enumerate(lines):
        words = split(line)
        if words.count("--") == 2 and any(map(_ASM_PROCESSOR.fullmatch, words)) and not _FOR_THE_SHELL.search(line):
            lines[number], found = shlex.join(_unwrapped(words)), True
    return "\n".join(lines) if found else ""


def _family(command: list[str]) -> Family | None:
    text = " ".join(command) + " "
    return next((family for family in _FAMILIES if re.search(family.sign, text)), None)


def _is_gcc(command: list[str]) -> bool:
    if _family(command) is MSVC:
        return False
    program = [*takewhile(lambda word: not word.startswith("-"), command)][:_PROGRAM_WORDS]
    is_zig = [os.path.basename(word) for word in program[:2]] in (["zig", "cc"], ["zig", "c++"])
    return is_zig or any(map(_GCC.fullmatch, program)) or ("-E" in command and not _family(command))


def _options(command: list[str]) -> Iterator[tuple[str, str]]:
    """Those that concern the preprocessor."""
    if _family(command) is MSVC:
        yield from msvc.preprocessor_options(command)
        return
    for word, after in pairwise([*command, ""]):
        if word in _OPTIONS:
            yield _OPTIONS[word], after
        elif word != "-I-" and (joined := _JOINED_OPTION.fullmatch(word)):
            yield joined[1], joined[2]


def _without(command: list[str], unwanted: re.Pattern[str]) -> list[str]:
    """Nor the options that name a file to write."""
    kept = []
    for before, word in pairwise(["", *command]):
        is_output = word in WRITES_NEXT or before in WRITES_NEXT
        if before in _OPTIONS or not (is_output or unwanted.fullmatch(word)):
            kept.append(word)
    return kept


def _listing_macros(words: Sequence[str]) -> str:
    return shlex.join([*words, "-E", "-dD", "-w"]) + " {{cFilePath}}"


def _on_the_host(command: list[str], options: list[tuple[str, str]], folders: list[str], is_cpp: bool) -> str:
    family = _family(command)
    words = [*HOST_PREPROCESSOR, "-undef", "-std=gnu89"]
    if "-nostdinc" in command:
        words.append("-nostdinc")
    if is_cpp:
        # The host need not have a C++ compiler.
        words += ["-x", "c", "-D__cplusplus=199711L"]
    if family:
        words += [f"-D{macro}" for macro in family.predefined.split()]
    if family is CODEWARRIOR:
        # Projects give DECOMPCTX the text of their precompiled headers.
        words += ["-DDECOMPCTX", "-D__option(name)=0"]
    words += [f"-I{folder}" for folder in folders]
    words += [word for option in options if option[0] not in _FOLDER_OPTIONS for word in option]
    return _listing_macros(words)


def _with_marks(command: list[str], family: Family, folders: list[str]) -> str:
    if family is MSVC:
        words, include, preprocess = msvc.without_files(command), "/I", "/E"
    else:
        unforced = (word for before, word in pairwise(["", *command]) if {before, word}.isdisjoint(_FORCING_OPTIONS))
        # sjiswrap would turn the output into Shift-JIS, and the candidate goes through it again.
        words = [word for word in _without(list(unforced), _NOT_FOR_OTHERS) if "sjiswrap" not in word]
        include, preprocess = "-I", "-E"
    searched = [f"{include}{folder}" for folder in folders]
    ours = f" {include}{{{{markedFolder}}}} {include}{{{{sourceFolder}}}}"
    return shlex.join([*words, *searched]) + f"{ours} {preprocess} {{{{cFilePath}}}}"


def _folders(options: list[tuple[str, str]], folder: str) -> Iterator[str]:
    for flag, value in options:
        if flag == "-ir":
            below = sorted(path for path, _, _ in os.walk(os.path.join(folder, value)))
            yield from (os.path.relpath(path, folder) for path in below)
        elif flag in _FOLDER_OPTIONS:
            yield value.replace("\\", "/")


def _listed_folders(value: str) -> list[str]:
    """As Windows lists them. Wine's drive Z: is the host's root."""
    return [re.sub(r"^[Zz]:", "", folder).replace("\\", "/") for folder in value.split(";") if folder]


def preprocessing(
    lines: Sequence[list[str]], folder: str, is_cpp: bool, variables: dict[str, str], also: Sequence[str] = ()
) -> Preprocessing:
    """The lines run in `folder` with the build's `variables`. `also` are more folders of headers."""
    commands = [_unwrapped(command) for words in lines for command in simple_commands(words)]
    if gcc := next(filter(_is_gcc, commands), None):
        words = [*_without(gcc, _NOT_FOR_GCC), *(f"-I{name}" for name in also)]
        named = [value for flag, value in _options(gcc) if flag in ("-I", "-iquote")]
        return Preprocessing(_listing_macros(words), [*named, *also])
    # Of a pipeline's programs, the compiler is the one that is told most about headers and macros.
    front = max(commands, key=lambda command: (len([*_options(command)]), bool(_family(command))), default=[])
    options, family = list(_options(front)), _family(front)
    folders = [*_folders(options, folder), *also]
    if family:
        folders += _listed_folders((os.environ | variables).get(family.folders_variable, ""))
    host = _on_the_host(front, options, folders, is_cpp)
    if not family:
        return Preprocessing(host, folders)
    marking = Marking(
        family.name,
        forced=tuple(value for flag, value in options if flag in _FORCING_OPTIONS),
        defined=tuple(value for flag, value in options if flag == "-D"),
        predefined=tuple(macro.partition("=")[0] for macro in family.predefined.split()),
        fallback=host,
    )
    return Preprocessing(_with_marks(front, family, list(also)), folders, marking)
