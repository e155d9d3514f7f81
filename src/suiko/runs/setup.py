"""From a task to a judge: the target, the context and the compiler."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from suiko import process
from suiko.c.preprocessor import Expanded, expand_context
from suiko.c.translation import Translation
from suiko.config import Config
from suiko.errors import ConfigError, ObjectError, ScriptError, TimeLimitError
from suiko.habits import MODERN
from suiko.judge import cheats
from suiko.judge.compiler import Compiler, Toolchain, probe
from suiko.judge.judge import Judge
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.elf import ObjectFile, load_object
from suiko.machine.function import Function, read_function
from suiko.project.homes import Home, translation
from suiko.project.recipes import Unit, for_candidates
from suiko.project.sources import from_folder
from suiko.project.store import fingerprint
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

    @property
    def allowed(self) -> frozenset[str]:
        settings = self.config.settings
        return frozenset([cheats.PIN] * settings.allow_register_pins + [cheats.BARRIER] * settings.allow_barriers)

    def choosing(self, task: Task) -> "Setup":
        """With the command of the task's own file, unless the configuration has a script. It is not probed yet."""
        script = self.config.settings.compiler_script
        if not script.strip() and task.home:
            script = for_candidates(task.home.unit.recipe.compile)
        return replace(self, toolchain=replace(self.toolchain, script=script))

    @contextmanager
    def judge(self, task: Task, notes: list[str]) -> Iterator[Judge]:
        if task.error:
            raise ConfigError(task.error)
        settings = self.config.settings
        target, context = self.target(task, notes), self.context(task.function, task.target_object, task.home)
        if task.entry and task.entry.status == "matched" and settings.get_context_script.strip():
            # The script may print the very C that is to be found.
            context = context._replace(text=Translation(context.text, "").context(task.function, None, False).text)
        map_file = self.config.root / settings.map_file_path if settings.map_file_path else None
        with Compiler(self.toolchain) as compiler:
            project = _project_symbols(self.config.root, map_file, self.scratch)
            yield Judge(target, context, compiler, project, self.allowed)

    def target(self, task: Task, notes: list[str]) -> Function:
        if task.rebuilds and task.entry:
            unit = task.entry.unit
            return read_function(ObjectFile(self._once(unit, lambda: self.rebuilt(unit)), unit.object), task.function)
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

    def rebuilt(self, unit: Unit) -> bytes:
        root = self.config.root
        with Compiler(Toolchain(root, unit.recipe.compile, self.toolchain.timeout, scratch=self.scratch)) as compiler:
            compiled = compiler.compile(Path(from_folder(root, unit.recipe, unit.source)), "function")
        if compiled.file is None:
            said = "\n".join(compiled.output.strip().splitlines()[-6:])
            raise ScriptError(f"{unit.source} does not compile as it stands. Correct it, and build again.\n{said}")
        return compiled.file.data

    def context(self, function: str, target: Path | None, home: Home | None) -> Expanded:
        settings, root = self.config.settings, self.config.root
        if settings.get_context_script.strip():
            values = {"functionName": function, "targetObjectPath": str(target or "")}
            script, variables = process.fill_script(settings.get_context_script, values)
            printed = self._once((script, variables), lambda: process.encode(self._run_script(script, variables)))
            return _expanded(process.decode(printed), root)
        if home is None:
            return _expanded("", root)
        # Old compilers look at one function at a time, unless they are told to inline.
        keeps_bodies = self.toolchain.habits == MODERN or bool(re.search(r"-O3|-finline-f", self.toolchain.script))
        found = self.translation(home).context(function, home.place, keeps_bodies)
        return found._replace(text=found.text + home.extra)

    def translation(self, home: Home) -> Translation:
        return translation(self.config.root, home, self._compiles, self.scratch)

    def _compiles(self, text: str) -> bool:
        with Compiler(self.toolchain) as compiler:
            return compiler.compile(text + "int suiko_nothing;\n", "function").file is not None

    def _once(self, key: object, make: Callable[[], bytes]) -> bytes:
        """Once in a run for each key, and one at a time: many context scripts write a shared `ctx.c`."""
        kept = self.scratch / fingerprint(key)
        failure = kept.with_suffix(".failed")
        if not kept.exists():
            with process.exclusive(self.config.root, "once"):
                if not kept.exists() and not failure.exists():
                    try:
                        kept.with_suffix(".part").write_bytes(make())
                        os.replace(kept.with_suffix(".part"), kept)
                    except ScriptError as error:
                        failure.write_bytes(process.encode(str(error)))
        if failure.exists():
            raise ScriptError(process.decode(failure.read_bytes()))
        return kept.read_bytes()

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


@contextmanager
def prepared_for(config: Config, task: Task, probes: bool = True) -> Iterator[Setup]:
    """For one task, outside a run."""
    if task.error:
        raise ConfigError(task.error)
    with prepared(config) as setup:
        yield setup.choosing(task).probed(task.function, parallel=False) if probes else setup.choosing(task)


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
