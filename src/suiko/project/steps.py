"""Asks the project's build what it would run, without building anything."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from importlib import resources
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from suiko import process
from suiko.errors import ConfigError, ScriptError
from suiko.judge.confinement import confined, shared_folders
from suiko.machine.loading import OBJECT_SUFFIXES
from suiko.project import files, msvc

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
# A first run may build the project's own tools.
_TIMEOUT_SECONDS = 900
_MAKES_OWN = re.compile(r"SUIKO_DRY_\w*|MAKE\w*|MFLAGS|GNUMAKEFLAGS|LC_ALL|SHLVL|_|PWD|OLDPWD|SHELL|.*\W.*")
_PROGRESS = re.compile(
    r" *(?:Must remake target [`'](?P<target>.*)'\.|(?:Successfully remade|Failed to remake) target file .*"
    r"|\S+: (?P<way>Entering|Leaving) directory [`'](?P<folder>.*)')"
)
_COMPILES = re.compile(r"Must remake target .*\.o(?:bj)?'")
# Make remakes its makefiles even in a dry run. So this one's rule runs, with all that the project exports.
_SPY = """ifeq ($(MAKELEVEL),0)
suiko_spy := $(lastword $(MAKEFILE_LIST))
MAKEFILE_LIST :=
unexport MAKEFILES
$(suiko_spy): override SHELL := /bin/sh
$(suiko_spy): $(suiko_spy).never
\t@env -0 > $@.variables; echo '$(subst ',,$(MAKEFILE_LIST))' > $@.read
.PHONY: $(suiko_spy).never
endif
"""


class Step(NamedTuple):
    """The commands that make one file. Paths are from the project's root."""

    output: str
    folder: str
    commands: tuple[str, ...]


class Build(NamedTuple):
    steps: list[Step]
    # What the build adds to the environment, and the files that describe it.
    variables: dict[str, str]
    scripts: list[str]


def guess_builds(root: Path) -> Iterator[str]:
    """The values of `global.build` that could apply, likeliest first."""
    if (root / "build.ninja").is_file():
        yield "ninja"
    if any((root / name).is_file() for name in MAKEFILES):
        yield "make"
    for folder in ("build", "."):
        if folder != "." and (root / folder / "build.ninja").is_file():
            yield f"ninja -C {folder}"
        if (root / folder / "compile_commands.json").is_file():
            yield files.relative(root, f"{folder}/compile_commands.json")


def read_build(root: Path, build: str, goals: Sequence[str] = ()) -> Build:
    if build.strip().lower().endswith(".json"):
        path = files.relative(root, build.strip())
        return Build(_from_database(root, files.read_text(root, path), path), {}, [path])
    try:
        words = shlex.split(build)
    except ValueError as error:
        raise ConfigError(f"global.build is not a shell command: {error}. Correct its quotes.") from None
    program = os.path.basename(words[0]).lower()
    if "ninja" in program or program == "samu":
        return _ask_ninja(root, words)
    if "make" in program:
        return _ask_make(root, words, goals)
    raise ConfigError(f"global.build is {build!r}. Give a make or ninja command, or a compile_commands.json.")


def _option(words: list[str], flag: str, default: str) -> str:
    given = [word[len(flag) :] or after for word, after in pairwise([*words, ""]) if word.startswith(flag)]
    return given[-1] if given else default


def _failure(words: list[str], done: process.Finished) -> ScriptError:
    said = "\n".join(done.errors.strip().splitlines()[-6:])
    return ScriptError(f"A dry run of `{shlex.join(words)}` failed. Get the project to build first.\n{said}".strip())


def _ask_ninja(root: Path, words: list[str]) -> Build:
    folder, script = _option(words, "-C", "."), _option(words, "-f", "build.ninja")
    command = [words[0], "-C", folder, "-f", script, "-t", "compdb"]
    done = process.run(command, what="ninja", timeout=_TIMEOUT_SECONDS, folder=root)
    if done.status:
        raise _failure(words, done)
    steps = _from_database(root, done.output[done.output.find("[") :], "ninja's list of commands")
    return Build(steps, {}, [files.relative(root, f"{folder}/{script}")])


def _from_database(root: Path, text: str, name: str) -> list[Step]:
    try:
        return [step for entry in json.loads(text) if (step := _database_step(root, entry))]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ConfigError(f"{name} is not a compilation database ({error}). Generate it again.") from None


def _database_step(root: Path, entry: Any) -> Step | None:
    command = entry.get("command") or shlex.join(entry.get("arguments", ()))
    output = entry.get("output") or msvc.object_of(command) or _option(shlex.split(command), "-o", "")
    folder = os.path.realpath(os.path.join(root, entry["directory"]))
    if not command or not output:
        return None
    return Step(files.relative(root, os.path.join(folder, output)), files.relative(root, folder), (command,))


def _install_dry_shell(scratch: Path) -> str:
    """Gives its path as make needs it spelled. It is copied, because a package's files are not executable."""
    path = scratch / "dry_shell.sh"
    path.write_text(resources.files("suiko.project").joinpath(path.name).read_text())
    path.chmod(0o700)
    return str(path).replace(" ", "\\ ")


def _dry_variables(dry_shell: str, make: str) -> dict[str, str]:
    """An environment in which every make is dry, and gives the lines that it runs all the same to `dry_shell`."""
    return {
        # `$@` is empty while a makefile is read, so its `$(shell ...)` calls there get a plain shell.
        "SUIKO_DRY_SHELL": f"$(if $@,{dry_shell},bash)",
        "SUIKO_DRY_MAKE": os.path.basename(make),
        # Not on the command line, so that a make which `$(shell ...)` starts gets them too.
        "MAKEFLAGS": "n -- SHELL=$$(SUIKO_DRY_SHELL)",
        # Told that it has restarted, make does not take --always-make to mean its included makefiles too.
        "MAKE_RESTARTS": "1",
    }


def _run_dry(root: Path, command: list[str], variables: dict[str, str], scratch: Path) -> process.Finished:
    """A makefile's `$(shell ...)` calls run while it is read, so the kernel is asked to keep them from writing."""

    def run(words: list[str]) -> process.Finished:
        return process.run(words, what="A dry run of make", timeout=_TIMEOUT_SECONDS, folder=root, variables=variables)

    done = run(confined(command, [scratch, *shared_folders(root)]))
    # A makefile that stops unless it can write has to have its way, as it does under any `make -n`.
    must_write = done.status and "Permission denied" in done.errors and not _COMPILES.search(done.output)
    return run(command) if must_write else done


def _ask_make(root: Path, words: list[str], goals: Sequence[str]) -> Build:
    folder = files.relative(root, _option(words, "-C", "."))
    with tempfile.TemporaryDirectory(prefix="suiko-") as scratch:
        spy = Path(scratch, "spy.mk")
        spy.write_text(_SPY)
        dry_shell = _install_dry_shell(Path(scratch))
        given = {"LC_ALL": "C", "MAKELEVEL": "0", **_dry_variables(dry_shell, words[0])}
        given["MAKEFILES"] = os.path.relpath(spy, root / folder) if " " in scratch else str(spy)
        options = ["--dry-run", "--always-make", "--keep-going", "--debug=b", "-j1", "SHELL=$(SUIKO_DRY_SHELL)"]
        command = [*words, *options, *goals]
        # The usual folder for temporary files cannot be written if the project lies in it.
        given["TMPDIR"] = scratch
        done = _run_dry(root, command, given, Path(scratch))
        exported, read = (_spied(spy.with_name(f"spy.mk.{name}")) for name in ("variables", "read"))
    # A rule may name `$(SHELL)` or `$(TMPDIR)`.
    output = done.output.replace(dry_shell, "bash").replace(scratch, tempfile.gettempdir())
    steps = list(_make_steps(root, folder, output))
    if done.status and not any(step.output.lower().endswith(OBJECT_SUFFIXES) for step in steps):
        raise _failure(words, done)
    variables = {
        name: value.replace(scratch, tempfile.gettempdir())
        for name, _, value in (pair.partition("=") for pair in exported.split("\0") if pair)
        if not _MAKES_OWN.fullmatch(name) and value not in (os.environ.get(name), scratch)
    }
    scripts = [files.relative(root, os.path.join(folder, name)) for name in read.split() if not name.endswith(".d")]
    return Build(steps, variables, scripts)


def _spied(path: Path) -> str:
    return process.decode(path.read_bytes()) if path.exists() else ""


def _make_steps(root: Path, start: str, output: str) -> Iterator[Step]:
    folders, target, commands = [start], "", list[str]()
    for line in output.replace("\r\n", "\n").replace("\\\n", " ").split("\n"):
        progress = _PROGRESS.fullmatch(line)
        if not progress:
            commands += [line.strip()] * bool(target and line.strip())
            continue
        if target and commands:
            yield Step(files.relative(root, os.path.join(folders[-1], target)), folders[-1], tuple(commands))
        # A sub-make says where it is only when it has a command to print, which is after it names its first target.
        awaits_commands = progress["way"] == "Entering" and not commands
        target, commands = target if awaits_commands else progress["target"] or "", []
        if progress["way"] == "Entering":
            folders.append(files.relative(root, os.path.realpath(progress["folder"])))
        elif progress["way"] and len(folders) > 1:
            folders.pop()
