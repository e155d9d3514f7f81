"""Turns the build's commands for one file into scripts that compile, and preprocess, any file in the same way."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from suiko.machine.loading import OBJECT_SUFFIXES
from suiko.project import files, msvc, shell
from suiko.project.preprocessing.commands import Marking, preprocessing
from suiko.project.shell import WRITES_NEXT
from suiko.project.steps import Build, Step

_LEADING_CD = re.compile(r"""cd\s+("[^"]*"|'[^']*'|(?:\\.|[^\s;&])+)\s*(?:&&|;)\s*""")
_DOES_NOT_COMPILE = re.compile(r"(?:echo|printf)\s(?:\"[^\"]*\"|'[^']*'|[^>|;&])*$|(?:mkdir|:|true)(?:\s[^;&|]*)?$")
_ONLY_CHECKS = frozenset({"-fsyntax-only", "-M", "-MM"})
_HEADERS = (".h", ".inc", ".hpp", ".pch", ".mch")
_ALL_WARNINGS = re.compile(r"(?<!\S)-Wall(?!\S)")
_WARNING_OF_UNUSED = re.compile(r"\s-W(?:error=)?unused[-\w=]*")
_FORCED_INCLUDE = re.compile(r"""\s-(?:include|imacros|prefix)\s+(?:"[^"]*"|'[^']*'|\S+)""")
# What a file's name may be joined to.
_OPTION_BEFORE_NAME = re.compile(r"-o|-MF|/Fo|-[\w,-]+[=,]|\w+=")


class Recipe(NamedTuple):
    """Scripts that take {{cFilePath}}, which is relative to `folder`."""

    compile: str = ""
    preprocess: str = ""
    folder: str = "."
    # Where its #include lines look, from the project's root.
    include_folders: tuple[str, ...] = ()
    # Only where the preprocessor cannot list its macros.
    marking: Marking | None = None

    @classmethod
    def recalled(cls, stored: list[Any]) -> "Recipe":
        """JSON has made lists of its tuples."""
        script, preprocess, folder, include_folders, marking = stored
        fields = (tuple(field) if isinstance(field, list) else field for field in marking or ())
        return cls(script, preprocess, folder, tuple(include_folders), marking and Marking._make(fields))


class Unit(NamedTuple):
    """One file of the build. Paths are from the project's root."""

    source: str
    object: str
    recipe: Recipe = Recipe()
    # The object that holds the original's code, where that is not the one built from the source.
    target: str = ""
    # Some symbols of the target, each with the name that the source gives it.
    renames: tuple[tuple[str, str], ...] = ()


class _Line(NamedTuple):
    folder: str
    text: str
    words: list[str]


class _Reader:
    def __init__(self, root: Path, build: Build) -> None:
        self.root, self.steps = root, {step.output: step for step in build.steps}
        self.exports = [_export(name, value) for name, value in sorted(build.variables.items())]
        self.variables = build.variables
        self.intermediate: set[str] = set()

    def _path(self, line: _Line, word: str) -> str:
        return files.relative(self.root, os.path.join(line.folder, word))

    def _own_files(self, line: _Line, stem: str) -> Iterator[tuple[str, str, bool]]:
        """The words that name a file with the stem: as written, as a path, and whether it is written to."""
        for before, word in pairwise(["", *line.words]):
            joined = _OPTION_BEFORE_NAME.match(word)
            name = word[joined.end() :] if joined else word
            if os.path.basename(name.replace("\\", "/")).startswith(stem + ".") and not name.lower().endswith(_HEADERS):
                yield name, self._path(line, name), before in WRITES_NEXT or word.startswith(("-o", "-M", "/Fo"))

    def _lines(self, step: Step, seen: set[str]) -> Iterator[_Line]:
        """With those of the steps that lead up to it, such as C to assembly."""
        seen.add(step.output)
        for command in step.commands:
            if not _DOES_NOT_COMPILE.match(command):
                moved = _LEADING_CD.match(command)
                folder = files.relative(self.root, os.path.join(step.folder, *shell.split(moved[1]) if moved else ()))
                text = command[moved.end() :] if moved else command
                text = msvc.spelled_out(text) if msvc.is_command(text) else text
                line = _Line(folder, text, shell.split(text))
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
            if before not in WRITES_NEXT and before != "-include"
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
        words = [shell.split(script) for _, script in kept]
        found_way = preprocessing(words, str(self.root / first.folder), files.is_cpp(source), self.variables)
        marking = found_way.marking
        recipe = Recipe(
            script,
            self._as_script(first.folder, found_way.command),
            first.folder,
            tuple(self._path(first, folder) for folder in found_way.folders),
            marking and marking._replace(fallback=self._as_script(first.folder, marking.fallback)),
        )
        return Unit(source, step.output, recipe)

    def _as_script(self, folder: str, command: str) -> str:
        return "\n".join([*self.exports, _in_folder(folder, command), ""])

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
            text = re.sub(
                rf"(?:(?<![\w./}}-])|(?<=-o)|(?<=-MF)|(?<=/Fo)){_spelled(name)}(?![\w./-])", names[name], text
            )
        return msvc.redirected(text, files.is_cpp(source)) if msvc.is_command(text) else text


def _spelled(path: str) -> str:
    return "".join(re.escape(letter) if letter.isalnum() else rf"\\?{re.escape(letter)}" for letter in path)


def _export(name: str, value: str) -> str:
    inherited = os.environ.get(name, "")
    if name.endswith("PATH") and inherited and value.endswith(inherited):
        return f'export {name}={shlex.quote(value.removesuffix(inherited))}"${name}"'
    return f"export {name}={shlex.quote(value)}"


def _in_folder(folder: str, command: str) -> str:
    return command if folder == "." else f"(cd {shlex.quote(folder)} && {command})"


def script_recipe(root: Path, script: str) -> Recipe:
    """For a compiler script that the user wrote, which is given its C preprocessed and so may name no folder."""
    lines = [shell.split(line) for line in script.replace("\\\n", " ").split("\n") if not line.lstrip().startswith("#")]
    plain = [[word for word in words if "$" not in word] for words in lines]
    found = preprocessing(plain, str(root), is_cpp=False, variables={}, also=["include", "src", "."])
    return Recipe("", found.command, ".", tuple(found.folders), found.marking)


def for_candidates(script: str) -> str:
    """A candidate comes preprocessed, and without the code that used the file's static names."""
    script = _FORCED_INCLUDE.sub("", script)
    script = msvc.FORCED_INCLUDE.sub("", script) if msvc.is_command(script) else script
    if "-Werror" not in script:
        return script
    # The last word on a warning counts, so they are turned off wherever they are turned on.
    return _ALL_WARNINGS.sub("-Wall -Wno-unused", _WARNING_OF_UNUSED.sub("", script))


def read_units(root: Path, build: Build) -> list[Unit]:
    reader = _Reader(root, build)
    units = [reader.unit(step) for step in reader.steps.values() if step.output.lower().endswith(OBJECT_SUFFIXES)]
    return [unit for unit in units if unit and unit.object not in reader.intermediate]
