"""From a task to a judge: the target, the context and the compiler."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from suiko import process
from suiko.c.preprocessor import Expanded, expand_context
from suiko.config import Config
from suiko.errors import ConfigError, ObjectError, ScriptError, TimeLimitError
from suiko.judge import cheats
from suiko.judge.compiler import Compiler, Toolchain, probe
from suiko.judge.judge import Judge
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.elf import ObjectFile, load_object
from suiko.machine.function import Function, read_function
from suiko.runs.tasks import Task

FAMILIES = {
    **dict.fromkeys(("gba", "nds", "n3ds"), "arm"),
    **dict.fromkeys(("n64", "irix"), "mips"),
    **dict.fromkeys(("ps1", "ps2", "psp"), "mipsel"),
    **dict.fromkeys(("gc", "wii"), "powerpc"),
}


@dataclass(frozen=True)
class Setup:
    """What the jobs of one run share. It travels to worker processes."""

    config: Config
    toolchain: Toolchain
    # For the run's contexts and assembled targets.
    scratch: Path

    def probed(self, function: str, parallel: bool) -> "Setup":
        return replace(self, toolchain=probe(self.toolchain, function, parallel))

    @contextmanager
    def judge(self, task: Task, notes: list[str]) -> Iterator[Judge]:
        if task.error:
            raise ConfigError(task.error)
        settings = self.config.settings
        target, context = self._target(task, notes), _expanded(self._context(task), self.config.root)
        allowed = {cheats.PIN: settings.allow_register_pins, cheats.BARRIER: settings.allow_barriers}
        map_file = self.config.root / settings.map_file_path if settings.map_file_path else None
        with Compiler(self.toolchain) as compiler:
            project = _project_symbols(self.config.root, map_file, self.scratch)
            yield Judge(target, context, compiler, project, frozenset(what for what in allowed if allowed[what]))

    def _target(self, task: Task, notes: list[str]) -> Function:
        if task.target_object and (task.target_object.exists() or not task.asm.strip()):
            return read_function(load_object(task.target_object), task.function)
        if not task.asm.strip():
            raise ConfigError(f"{task.folder / 'settings.yaml'} has neither targetObjectPath nor asm. Add one of them.")
        missing = f"{task.target_object} is missing" if task.target_object else "The task names no object"
        platform = self.config.settings.target
        if platform not in FAMILIES:
            raise ObjectError(f"{missing}, and suiko cannot assemble for {platform}. Build the project.")
        try:
            data = assemble(task.asm, FAMILIES[platform], self.toolchain.script, self.config.root)
        except ScriptError as error:
            raise ScriptError(f"{missing} (global.target is {platform}). {error}") from None
        notes.append(f"{missing}, so the target was assembled from the task's asm text.")
        return read_function(ObjectFile(data, "the task's asm text"), task.function)

    def _context(self, task: Task) -> str:
        """The script runs once for each distinct input, and one at a time: many write a shared `ctx.c`."""
        settings = self.config.settings
        if not settings.get_context_script.strip():
            return ""
        values = {"functionName": task.function, "targetObjectPath": str(task.target_object or "")}
        script, variables = process.fill_script(settings.get_context_script, values)
        kept = self.scratch / hashlib.sha256(process.encode(repr((script, variables)))).hexdigest()
        failure = kept.with_suffix(".failed")
        if not kept.exists():
            with process.exclusive(self.config.root, "context"):
                if not kept.exists() and not failure.exists():
                    try:
                        kept.with_suffix(".part").write_bytes(process.encode(self._run_script(script, variables)))
                        os.replace(kept.with_suffix(".part"), kept)
                    except ScriptError as error:
                        failure.write_bytes(process.encode(str(error)))
        if failure.exists():
            raise ScriptError(process.decode(failure.read_bytes()))
        return process.decode(kept.read_bytes())

    def _run_script(self, script: str, variables: dict[str, str]) -> str:
        done = process.run(
            ["bash", "-ec", script, "getContextScript"],
            what="getContextScript",
            timeout=self.config.settings.context_timeout_ms / 1000,
            folder=self.config.root,
            variables=variables,
            cure="Check that it does not wait for input, or raise global.contextTimeoutMs.",
        )
        if done.status:
            said = "\n".join(done.errors.strip().splitlines()[-8:])
            cure = f"Correct it in {self.config.path.name}."
            raise ScriptError(f"getContextScript failed with exit status {done.status}. {cure}\n{said}".strip())
        # Files that were joined each bring their own byte-order mark.
        return done.output.replace("\ufeff", "")


@contextmanager
def prepared(config: Config) -> Iterator[Setup]:
    """Every temporary file of a run lies in one folder, which goes when the run ends."""
    with tempfile.TemporaryDirectory(prefix="suiko-", ignore_cleanup_errors=True) as folder:
        settings, scratch = config.settings, Path(folder)
        toolchain = Toolchain(
            config.root, settings.compiler_script, settings.compile_timeout_ms / 1000, scratch=scratch
        )
        yield Setup(config, toolchain, scratch)


@lru_cache(maxsize=2)
def _expanded(context: str, root: Path) -> Expanded:
    try:
        return expand_context(context, root)
    except TimeLimitError:
        raise
    except ScriptError as error:
        raise ScriptError(
            f"The context cannot be preprocessed. Correct what getContextScript prints.\n{str(error)[:1000]}"
        ) from None


@lru_cache(maxsize=1)
def _project_symbols(root: Path, map_file: Path | None, _run: Path) -> ProjectSymbols:
    return ProjectSymbols(root, map_file)
