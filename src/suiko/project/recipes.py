"""Turns the build's commands for one file into scripts that compile, and preprocess, any file in the same way."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from suiko.c.preprocessor import HOST_PREPROCESSOR
from suiko.machine.loading import OBJECT_SUFFIXES
from suiko.project import files
from suiko.project.steps import Build, Step

_SEPARATOR = re.compile(r"[;|&()<>]+")
_LEADING_CD = re.compile(r"""cd\s+("[^"]*"|'[^']*'|(?:\\.|[^\s;&])+)\s*(?:&&|;)\s*""")
_DOES_NOT_COMPILE = re.compile(r"(?:echo|printf)\s(?:\"[^\"]*\"|'[^']*'|[^>|;&])*$|(?:mkdir|:|true)(?:\s[^;&|]*)?$")
_ONLY_CHECKS = frozenset({"-fsyntax-only", "-M", "-MM"})
_WRITES_NEXT = frozenset({"-o", "-MF", "-MT", "-MQ", ">", ">>"})
_HEADERS = (".h", ".inc", ".hpp", ".pch", ".mch")
_PREPROCESSOR = re.compile(r"(?:.*[-/])?(?:cpp|gcc|clang|(?:g|c|clang)\+\+)(?:-[\w.]+)?(?:\.exe)?")
# As GCC spells them; the short ones are CodeWarrior's.
_PREPROCESSOR_OPTIONS = {
    **{flag: flag for flag in ("-include", "-imacros", "-iquote", "-isystem", "-idirafter", "-I", "-D", "-U")},
    "-i": "-I",
    "-ir": "-I",
    "-d": "-D",
    "-prefix": "-include",
}
_FORCED_INCLUDE = re.compile(r"""\s-(?:include|imacros|prefix)\s+(?:"[^"]*"|'[^']*'|\S+)""")
# What compilers that cannot list their macros define.
_PREDEFINED = {
    r"mwcc": "__MWERKS__=0x4000 __PPC__ __PPCGEKKO__",
    r"-non_shared|-Xcpluscomm|-woff|\bido": "__sgi _LANGUAGE_C LANGUAGE_C _MIPSEB _MIPS_SZINT=32 _MIPS_SZLONG=32 "
    "_MIPS_SZPTR=32 _MIPS_FPSET=16 _MIPS_ISA=2 _MIPS_SIM=1 __mips=2 _LONGLONG",
}


class Recipe(NamedTuple):
    """Scripts that take {{cFilePath}}, which is relative to `folder`."""

    compile: str = ""
    preprocess: str = ""
    folder: str = "."
    # Where its #include lines look, from the project's root.
    include_folders: tuple[str, ...] = ()


class Unit(NamedTuple):
    """One file of the build. Paths are from the project's root."""

    source: str
    object: str
    recipe: Recipe = Recipe()
    # The object that holds the original's code, where that is not the one built from the source.
    target: str = ""


class _Line(NamedTuple):
    folder: str
    text: str
    words: list[str]


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return command.split()


class _Reader:
    def __init__(self, root: Path, build: Build) -> None:
        self.root, self.steps = root, {step.output: step for step in build.steps}
        self.exports = [_export(name, value) for name, value in sorted(build.variables.items())]
        self.intermediate: set[str] = set()

    def _path(self, line: _Line, word: str) -> str:
        return files.relative(self.root, os.path.join(line.folder, word))

    def _own_files(self, line: _Line, stem: str) -> Iterator[tuple[str, str, bool]]:
        """The words that name a file with the stem: as written, as a path, and whether it is written to."""
        for before, word in pairwise(["", *line.words]):
            joined = re.match(r"-o|-MF|-[\w,-]+[=,]|\w+=", word)
            name = word[joined.end() :] if joined else word
            if os.path.basename(name).startswith(stem + ".") and not name.lower().endswith(_HEADERS):
                yield name, self._path(line, name), before in _WRITES_NEXT or word[:2] in ("-o", "-M")

    def _lines(self, step: Step, seen: set[str]) -> Iterator[_Line]:
        """With those of the steps that lead up to it, such as C to assembly."""
        seen.add(step.output)
        for command in step.commands:
            if not _DOES_NOT_COMPILE.match(command):
                moved = _LEADING_CD.match(command)
                folder = files.relative(self.root, os.path.join(step.folder, *_words(moved[1]) if moved else ()))
                text = command[moved.end() :] if moved else command
                line = _Line(folder, text, _words(text))
                for _, path, _ in self._own_files(line, files.stem(step.output)):
                    if path in self.steps and path not in seen:
                        self.intermediate.add(path)
                        yield from self._lines(self.steps[path], seen)
                if _ONLY_CHECKS.isdisjoint(line.words):
                    yield line

    def _source(self, lines: list[_Line]) -> tuple[_Line, str] | None:
        read = [
            (line, word)
            for line in lines
            for before, word in pairwise(["", *line.words])
            if before not in _WRITES_NEXT and before != "-include"
        ]
        for suffixes in (files.C_SUFFIXES, files.ASSEMBLY_SUFFIXES):
            for line, word in read:
                if word.lower().endswith(suffixes) and (self.root / self._path(line, word)).is_file():
                    return line, word
        return None

    def unit(self, step: Step) -> Unit | None:
        lines = list(self._lines(step, set()))
        found = self._source(lines)
        if found is None:
            return None
        first, source = found[0], self._path(*found)
        scripts = [self._generalised(line, source, step.output) for line in lines]
        kept = [(line, script) for line, script in zip(lines, scripts, strict=True) if "{{" in script]
        commands = [_in_folder(line.folder, script) for line, script in kept]
        piped = ["set -o pipefail"] * any("|" in line.words for line, _ in kept)
        script = "\n".join([*self.exports, *piped, *commands, ""])
        if not files.is_c(source):
            return Unit(source, step.output, Recipe(script, folder=first.folder))
        command, folders = preprocessing([line.words for line, _ in kept], found[1])
        recipe = Recipe(
            script,
            "\n".join([*self.exports, _in_folder(first.folder, command), ""]),
            first.folder,
            tuple(self._path(first, folder) for folder in folders),
        )
        return Unit(source, step.output, recipe)

    def _generalised(self, line: _Line, source: str, output: str) -> str:
        """Every file that the line would write moves beside the new object, so that the real build is not touched."""
        names: dict[str, str] = {}
        for stem in {files.stem(output), files.stem(source)}:
            for name, path, is_written in self._own_files(line, stem):
                suffix = os.path.basename(path)[len(stem) :]
                is_built = os.path.dirname(path) == os.path.dirname(output) != os.path.dirname(source)
                if path in (source, output):
                    names[name] = "{{cFilePath}}" if path == source else "{{objFilePath}}"
                elif is_written or is_built or path in self.steps or suffix.endswith((".i", ".s", ".d", ".o")):
                    names[name] = "{{objStem}}" + ".step" * (suffix in (".c", ".cpp", ".o")) + suffix
                elif not (self.root / path).exists():
                    names[name] = "{{objStem}}" + suffix
        text = line.text
        for before, word in pairwise(line.words):
            # CodeWarrior is given the folder to write to.
            if before == "-o" and self._path(line, word) == os.path.dirname(output):
                text = re.sub(rf"""-o\s+(["']?){_spelled(word)}\1""", "-o {{objFilePath}}", text)
        for name in sorted(names, key=len, reverse=True):
            text = re.sub(rf"(?:(?<![\w./}}-])|(?<=-o)|(?<=-MF)){_spelled(name)}(?![\w./-])", names[name], text)
        return text


def _spelled(path: str) -> str:
    return "".join(re.escape(letter) if letter.isalnum() else rf"\\?{re.escape(letter)}" for letter in path)


def _export(name: str, value: str) -> str:
    inherited = os.environ.get(name, "")
    if name.endswith("PATH") and inherited and value.endswith(inherited):
        return f'export {name}={shlex.quote(value.removesuffix(inherited))}"${name}"'
    return f"export {name}={shlex.quote(value)}"


def _in_folder(folder: str, command: str) -> str:
    return command if folder == "." else f"(cd {shlex.quote(folder)} && {command})"


def _simple_commands(words: list[str]) -> Iterator[list[str]]:
    command: list[str] = []
    for before, word in pairwise(["", *words, ";"]):
        if not _SEPARATOR.fullmatch(word):
            command += [word] * (not before.endswith(("<", ">")))
        elif word.endswith(("<", ">", ">&")):
            del command[len(command) - (command[-1:] == ["2"]) :]
        elif command:
            yield command
            command = []


def _preprocessor_flags(words: list[str]) -> Iterator[tuple[str, str]]:
    for word, after in pairwise([*words, ""]):
        if word in _PREPROCESSOR_OPTIONS:
            yield _PREPROCESSOR_OPTIONS[word], after
        elif word != "-I-" and (joined := re.fullmatch(r"(-iquote|-isystem|-[IDU])(.+)", word)):
            yield joined[1], joined[2]


def _is_preprocessor(command: list[str]) -> bool:
    program = command[: next((at for at, word in enumerate(command) if word.startswith("-")), len(command))][:3]
    is_zig = [os.path.basename(word) for word in program[:2]] in (["zig", "cc"], ["zig", "c++"])
    return "--" not in command and (is_zig or "-E" in command or any(map(_PREPROCESSOR.fullmatch, program)))


def preprocessing(lines: Sequence[list[str]], source: str) -> tuple[str, list[str]]:
    """A command that prints the file with its macros and line markers, and the folders that it includes from.

    It is the build's own preprocessor where that is of GCC's kind, and the host's otherwise.
    """
    commands = [command for words in lines for command in _simple_commands(words)]
    own = next(filter(_is_preprocessor, commands), None)
    front = own or max(commands, key=lambda command: len(list(_preprocessor_flags(command))), default=[])
    # asm-processor takes the compiler, the assembler, and then the compiler's flags.
    start = max((at for at, word in enumerate(front) if word == "--"), default=0)
    flags = list(_preprocessor_flags(front[start:]))
    if own:
        dropped = re.compile(rf"-[cSPE]?|-o.*|-M.*|-Wp,-M.*|-Werror.*|.*\{{\{{.*|{re.escape(source)}|.*\.[ic]")
        kept = [
            word
            for before, word in pairwise(["", *own])
            if before in _PREPROCESSOR_OPTIONS or not (before in _WRITES_NEXT or dropped.fullmatch(word))
        ]
    else:
        macros = next((names for sign, names in _PREDEFINED.items() if re.search(sign, " ".join(front))), "")
        kept = [*HOST_PREPROCESSOR, "-undef", "-std=gnu89", *(["-nostdinc"] * ("-nostdinc" in front))]
        # The host need not have a C++ compiler.
        kept += ["-x", "c", "-D__cplusplus=199711L"] * files.is_cpp(source)
        kept += [*(f"-D{name}" for name in macros.split()), *(word for flag in flags for word in flag)]
    folders = [value for flag, value in flags if flag in ("-I", "-iquote")]
    return shlex.join([*kept, "-E", "-dD", "-w"]) + " {{cFilePath}}", folders


def script_recipe(script: str) -> Recipe:
    """For a compiler script that the user wrote, which is given its C preprocessed and so may name no folder."""
    lines = [_words(line) for line in script.replace("\\\n", " ").split("\n") if not line.lstrip().startswith("#")]
    plain = [[word for word in words if "$" not in word] for words in lines]
    command, folders = preprocessing(plain, "{{cFilePath}}")
    usual = ["include", "src", "."]
    return Recipe("", command + "".join(f" -I{folder}" for folder in usual), ".", (*folders, *usual))


def for_candidates(script: str) -> str:
    """A candidate comes preprocessed, and without the code that used the file's static names."""
    script = _FORCED_INCLUDE.sub("", script)
    return re.sub(r"(?<!\S)-Werror(?!\S)", "-Werror -Wno-unused", script) if "-Wall" in script else script


def read_units(root: Path, build: Build) -> list[Unit]:
    reader = _Reader(root, build)
    units = [reader.unit(step) for step in reader.steps.values() if step.output.lower().endswith(OBJECT_SUFFIXES)]
    return [unit for unit in units if unit and unit.object not in reader.intermediate]
