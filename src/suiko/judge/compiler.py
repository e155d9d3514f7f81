"""Runs the user's compiler script."""

import os
import shlex
import shutil
import struct
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from suiko import habits, process
from suiko.c.types import DataModel
from suiko.errors import ScriptError
from suiko.habits import MODERN, Habits
from suiko.judge import workspace
from suiko.judge.workspace import Isolation, Mirror
from suiko.machine import objects
from suiko.machine.loading import read_object
from suiko.machine.objects import ObjectFile

_PROBE = """
struct suiko_byte { char only; };
struct suiko_wide { char first; double second; };
enum suiko_enum { SUIKO_ONLY };
int suiko_facts[] = {
    sizeof(struct suiko_byte), sizeof(struct suiko_wide) - 8, (char)255 == -1, sizeof(enum suiko_enum),
    sizeof(void *), sizeof(long), sizeof('a') == 1
};
int suiko_sum(int a);
int suiko_sum(int a) { int b = 1, c = 2, d = 3, e = 4; if (a) a += b + c + d + e; return a; }
"""
# Of the probe's code, with an old compiler that optimises.
_MOST_OPTIMISED_BYTES = 48


@dataclass(frozen=True)
class Toolchain:
    """A compiler script, and what has been found out about it."""

    root: Path
    script: str
    timeout: float
    isolation: Isolation = field(default_factory=Isolation)
    model: DataModel = field(default_factory=DataModel)
    habits: Habits = MODERN
    is_cpp: bool = False
    # Where compiles keep their files; by default, with the system's temporary files.
    scratch: Path | None = None
    # The script without asm-processor, if it has that. No verdict comes from it.
    bare_script: str = ""


class Compiled(NamedTuple):
    file: ObjectFile | None
    output: str
    status: int


class Compiler:
    def __init__(self, toolchain: Toolchain) -> None:
        self.toolchain = toolchain
        self.folder = Path(tempfile.mkdtemp(prefix="suiko-", dir=toolchain.scratch)).resolve()
        self._mirror: Mirror | None = None
        self._in_place = self._has_worked = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def standalone_script(self, function: str) -> str:
        """For an outside tool, which calls it as `script SOURCE -o OBJECT`."""
        toolchain = self.toolchain
        values = {"cFilePath": '"$1"', "objFilePath": '"$3"', "objStem": '"${3%.o}"'}
        values["functionName"] = shlex.quote(function)
        script, variables = process.fill_script(toolchain.script, values)
        folder = (
            toolchain.root if self._in_place else self._new_mirror(f"outside-{len(os.listdir(self.folder))}").folder
        )
        lines = ["#!/usr/bin/env bash", "set -e", *(f"export {name}={word}" for name, word in variables.items())]
        if self._in_place or not toolchain.isolation.parallel:
            # The lock belongs to the open file, so it outlasts the process that takes it.
            lock = shlex.quote(str(process.lock_file(toolchain.root)))
            lines += [
                f"exec 9>>{lock}",
                f"{shlex.quote(sys.executable)} -ISc 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'",
            ]
        return "\n".join([*lines, f"cd {shlex.quote(str(folder))}", script, ""])

    @property
    def in_place(self) -> bool:
        return self._in_place

    def _new_mirror(self, name: str) -> Mirror:
        toolchain = self.toolchain
        return Mirror(toolchain.root, self.folder / name, toolchain.isolation.written, toolchain.script)

    def _private_folder(self) -> Path:
        if self._mirror is None:
            self._mirror = self._new_mirror("project")
        self._mirror.clean()
        return self._mirror.folder

    def compile(self, text: str | Path, function: str, trace: bool = False, is_bare: bool = False) -> Compiled:
        """A path stands for one of the project's own files."""
        if is_bare and self.toolchain.bare_script:
            return self.compile_with(self.toolchain.bare_script, text, function)
        compiled = self._attempt(text, function, self._in_place, trace)
        # Some scripts cannot work through links: those that mount their folder in a container, say.
        if not compiled.file and not self._has_worked and self._links_fail(function):
            self._in_place = True
            compiled = self._attempt(text, function, True, trace)
        self._has_worked |= compiled.file is not None
        return compiled

    def compile_with(self, script: str, text: str | Path, function: str) -> Compiled:
        """With a changed copy of the script. No verdict comes from that."""
        return self._attempt(text, function, self._in_place, script=script)

    def _links_fail(self, function: str) -> bool:
        self._has_worked = self._attempt(_PROBE, function, False).file is not None
        return not self._has_worked and self._attempt(_PROBE, function, True).file is not None

    def _attempt(
        self, text: str | Path, function: str, in_place: bool, trace: bool = False, script: str = ""
    ) -> Compiled:
        toolchain = self.toolchain
        target = self.folder / "candidate.o"
        source = text if isinstance(text, Path) else target.with_suffix(".cpp" if toolchain.is_cpp else ".c")
        if isinstance(text, str):
            source.write_bytes(process.encode(text))
        target.unlink(missing_ok=True)
        values = {"cFilePath": str(source), "objFilePath": str(target), "functionName": function}
        values["objStem"] = str(target.with_suffix(""))
        script, variables = process.fill_script(script or toolchain.script, values)
        with nullcontext() if toolchain.isolation.parallel and not in_place else process.exclusive(toolchain.root):
            done = process.run(
                ["bash", "-exc" if trace else "-ec", script, "compilerScript"],
                what="compilerScript",
                timeout=toolchain.timeout,
                folder=toolchain.root if in_place else self._private_folder(),
                variables={**variables, "TMPDIR": str(self.folder)},
                cure="Check that it does not wait for input, or raise global.compileTimeoutMs.",
            )
        output = (done.errors + done.output).replace(f"{self.folder}/", "")
        if done.status:
            return Compiled(None, output, done.status)
        if not target.is_file():
            return Compiled(None, output + "\nThe script ended without writing {{objFilePath}}.", 0)
        return Compiled(read_object(target.read_bytes(), "the compiler's output"), output, 0)


def script_failure(compiled: Compiled) -> ScriptError:
    said = "\n".join([line for line in compiled.output.splitlines() if line and not line.startswith("+")][-8:])
    return ScriptError(
        f"The compile command fails even on a trivial file (exit status {compiled.status}). "
        f"Check the compiler's path and flags, in compilerScript or in the project's build.\n{said}".strip()
    )


def probe(toolchain: Toolchain, function: str, parallel: bool) -> Toolchain:
    """Learn the compiler's family and layout rules, and, if `parallel`, whether its compiles can overlap."""
    for _ in range(2):
        with Compiler(toolchain) as compiler:
            before = workspace.snapshot(toolchain.root) if parallel else {}
            started = compiler.folder.stat().st_mtime_ns
            compiled = compiler.compile(_PROBE, function, trace=parallel)
            if not compiled.file:
                raise script_failure(compiled)
            toolchain = _with_facts(toolchain, compiled.file)
            commands = f"{toolchain.script}\n{compiled.output}"
            if not parallel or compiler.in_place or workspace.writes_elsewhere(commands, compiler.folder, started):
                return toolchain
            written = workspace.changes(toolchain.root, before)
            if not written:
                return replace(toolchain, isolation=toolchain.isolation._replace(parallel=True))
            toolchain = replace(toolchain, isolation=Isolation(False, written))
    return replace(toolchain, isolation=Isolation())


def _with_facts(toolchain: Toolchain, file: ObjectFile) -> Toolchain:
    is_big = file.byte_order == "big"
    symbol = next((symbol for name, symbol in file.by_name.items() if "suiko_facts" in name), None)
    if symbol is None:
        raise ScriptError(
            "compilerScript wrote an object that is not its input's. Check that it compiles {{cFilePath}}."
        )
    small, wide, signed, enum, pointer, long, is_cpp = struct.unpack_from(
        "<>"[is_big] + "7i", file.sections[symbol.section].data, symbol.offset
    )
    model = DataModel(is_big, small, wide, bool(signed), enum < 4, pointer, long)
    family, code = _habits(file), sum(section.size for section in file.sections if section.is_code)
    if family in (habits.AGBCC, habits.GCC2, habits.IDO) and code > _MOST_OPTIMISED_BYTES:
        family = family.unoptimised()
    return replace(toolchain, model=model, habits=family, is_cpp=bool(is_cpp))


def _habits(file: ObjectFile) -> Habits:
    comment = b"".join(section.data for section in file.sections if section.name == ".comment")
    if any("gcc2_compiled" in symbol.name for symbol in file.symbols) or b"GCC: (GNU) 2." in comment:
        return habits.AGBCC if file.machine == objects.ARM else habits.GCC2
    if b"GCC" in comment or b"clang" in comment:
        return habits.MODERN
    if file.machine == objects.MIPS and any(section.name in (".options", ".mdebug") for section in file.sections):
        return habits.IDO
    # The assemblers of the old MIPS toolchains leave no mark. CodeWarrior leaves a comment.
    return habits.GCC2 if file.machine == objects.MIPS and not comment else habits.UNKNOWN
