"""From a task to a judge: the target, the context and the compiler."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from suiko import process
from suiko.c.hiding import Remainder
from suiko.c.preprocessor import Expanded, expand_context
from suiko.c.translation import CppTranslation, Translation
from suiko.config import Config
from suiko.errors import ConfigError, ScriptError, TimeLimitError
from suiko.judge import cheats
from suiko.judge.compiler import Compiler, Toolchain, probe
from suiko.judge.judge import Judge, indexed
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, read_function
from suiko.machine.loading import load_object, read_object
from suiko.machine.mangling import demangled, is_mangled
from suiko.project import files
from suiko.project.contexts.hiding import remainder
from suiko.project.contexts.homes import Home, translation
from suiko.project.contexts.unincluded import lacking_declarations
from suiko.project.preprocessing.commands import without_asm_processor
from suiko.project.recipes import Unit, for_candidates
from suiko.project.sources import from_folder
from suiko.project.store import fingerprint
from suiko.runs.record import write_atomically
from suiko.runs.scratch import keep_newest, scratch_folder
from suiko.runs.tasks import Task

FAMILIES = {
    **dict.fromkeys(("gba", "nds", "n3ds"), "arm"),
    **dict.fromkeys(("n64", "irix"), "mips"),
    **dict.fromkeys(("gc", "wii"), "powerpc"),
    **dict.fromkeys(("win32", "android_x86"), "x86"),
    "ps1": "mipsel",
    "ps2": "r5900",
    "psp": "allegrex",
    "switch": "aarch64",
    "saturn": "superh",
    "dreamcast": "superhel",
}
_KEPT_FILES = 48
_AS_CPP = "#ifndef __cplusplus\n#define __cplusplus 199711L\n#endif\n#line 1\n"


def allowed_tricks(config: Config) -> frozenset[str]:
    settings = config.settings
    return frozenset([cheats.PIN] * settings.allow_register_pins + [cheats.BARRIER] * settings.allow_barriers)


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
        return allowed_tricks(self.config)

    def choosing(self, task: Task) -> "Setup":
        """With the command of the task's own file, unless the configuration has a script. It is not probed yet."""
        script, is_cpp = self.config.settings.compiler_script, bool(task.home and files.is_cpp(task.home.unit.source))
        if not script.strip() and task.home:
            script = for_candidates(task.home.unit.recipe.compile)
        toolchain = replace(self.toolchain, script=script, bare_script=without_asm_processor(script), is_cpp=is_cpp)
        return replace(self, toolchain=toolchain)

    @contextmanager
    def judge(self, task: Task, notes: list[str]) -> Iterator[Judge]:
        if task.error:
            raise ConfigError(task.error)
        target = read_function(task.parcel.file, task.parcel.symbol) if task.parcel else self.target(task, notes)
        toolchain = replace(self.toolchain, is_cpp=self.toolchain.is_cpp or is_mangled(target.name))
        if task.parcel:
            context, project = task.parcel.context, task.parcel.project
        else:
            root, map_file = self.config.root, self.config.settings.map_file_path
            context = replace(self, toolchain=toolchain)._without_answer(task, target.name)
            project = _project_symbols(root, root / map_file if map_file else None, self.scratch)
        has_own_file = task.home is not None and not self.config.settings.get_context_script.strip()
        with_bodies = partial(self.context, task.function, task.target_object, task.home, keeps_bodies=True)
        may_matter = toolchain.habits.carries_state and has_own_file
        with Compiler(toolchain) as compiler:
            yield Judge(target, context, compiler, project, self.allowed, with_bodies if may_matter else None)

    def _without_answer(self, task: Task, symbol: str) -> Expanded:
        """A script may print the very C that is to be found."""
        context = self.context(task.function, task.target_object, task.home)
        if task.entry and task.entry.status == "matched" and self.config.settings.get_context_script.strip():
            printed = (CppTranslation if self.toolchain.is_cpp else Translation)(context.text, "")
            return context._replace(text=printed.context(self._source_name(symbol), None, False).text)
        return context

    def target(self, task: Task, notes: list[str]) -> Function:
        if task.entry and task.rebuilds and (unit := task.maker):
            file = read_object(self._once(unit, lambda: self.rebuilt(unit)), unit.object)
            return read_function(file.renamed(dict(task.entry.unit.renames)), task.function)
        if task.entry and task.entry.unit.renames and task.target_object == self.config.root / task.entry.target:
            return task.entry.read(self.config.root)
        if task.target_object and (task.target_object.exists() or not task.asm.strip()):
            return read_function(load_object(task.target_object), task.function)
        if not task.asm.strip():
            raise ConfigError(f"{task.folder / 'settings.yaml'} has neither targetObjectPath nor asm. Add one of them.")
        missing = f"{task.target_object} is missing" if task.target_object else "The task names no object"
        platform = self.config.settings.target
        try:
            data = assemble(task.asm, FAMILIES[platform], self.toolchain.script, self.config.root)
        except ScriptError as error:
            raise ScriptError(f"{missing} (global.target is {platform}). {error}") from None
        notes.append(f"{missing}, so the target was assembled from the task's asm text.")
        return read_function(read_object(data, "the task's asm text"), task.function)

    def rebuilt(self, unit: Unit) -> bytes:
        root = self.config.root
        with Compiler(Toolchain(root, unit.recipe.compile, self.toolchain.timeout, scratch=self.scratch)) as compiler:
            compiled = compiler.compile(Path(from_folder(root, unit.recipe, unit.source)), "function")
        if compiled.file is None:
            said = "\n".join(compiled.output.strip().splitlines()[-6:])
            raise ScriptError(f"{unit.source} does not build as it stands. Correct it, and build again.\n{said}")
        return compiled.file.data

    def context(self, function: str, target: Path | None, home: Home | None, keeps_bodies: bool = False) -> Expanded:
        settings, root = self.config.settings, self.config.root
        if settings.get_context_script.strip():
            values = {"functionName": function, "targetObjectPath": str(target or "")}
            script, variables = process.fill_script(settings.get_context_script, values)
            printed = self._once((script, variables), lambda: process.encode(self._run_script(script, variables)))
            return _expanded(_AS_CPP * self.toolchain.is_cpp + process.decode(printed), root)
        if home is None:
            return _expanded("", root)
        # Old compilers look at one function at a time, unless they are told to inline.
        keeps_bodies |= self.toolchain.habits.looks_across_functions or bool(
            re.search(r"-O3|-finline-f", self.toolchain.script)
        )
        found = self.translation(home).context(self._source_name(function), home.place, keeps_bodies)
        text = found.text + home.extra
        if home.mentions:
            lacking = lacking_declarations(root, home, indexed(text, self.toolchain.model), self.scratch)
            # A file may leave a header out because the two clash.
            text += lacking if lacking and self.compiles(text + lacking) else ""
        return found._replace(text=text, include_folders=home.unit.recipe.include_folders)

    def _source_name(self, symbol: str) -> str:
        return (self.toolchain.is_cpp and demangled(symbol)) or symbol

    def translation(self, home: Home) -> Translation:
        return self.remainder(home).translation

    def remainder(self, home: Home) -> Remainder:
        """What is left to see there, if a file is hidden."""
        root = self.config.root
        whole = translation(root, home, self.compiles, self.scratch)
        return remainder(root, whole, home.hidden_file, self.scratch) if home.hidden_file else Remainder(whole, [])

    def compiles(self, text: str) -> bool:
        with Compiler(self.toolchain) as compiler:
            return compiler.compile(text + "int suiko_nothing;\n", "function").file is not None

    def _once(self, key: object, make: Callable[[], bytes]) -> bytes:
        """Once in a run for each key, and one at a time: many context scripts write a shared `ctx.c`."""
        folder = self.scratch / "made"
        kept, failure = folder / fingerprint(key), folder / f"{fingerprint(key)}.failed"
        with suppress(FileNotFoundError):
            os.utime(kept)
            return kept.read_bytes()
        with process.exclusive(self.config.root, "once"):
            folder.mkdir(exist_ok=True)
            if not kept.exists() and not failure.exists():
                keep_newest(folder, _KEPT_FILES)
                try:
                    write_atomically(kept, [make()])
                except ScriptError as error:
                    write_atomically(failure, str(error))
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


class Probes:
    """Each distinct way of compiling is probed once."""

    def __init__(self, unprobed: Setup, parallel: bool = False) -> None:
        self._unprobed, self._parallel = unprobed, parallel
        self._known: dict[Toolchain, Setup | ScriptError] = {}

    def setup(self, task: Task) -> Setup:
        chosen = self._unprobed.choosing(task)
        if chosen.toolchain not in self._known:
            try:
                self._known[chosen.toolchain] = chosen.probed(task.function, self._parallel)
            except ScriptError as error:
                self._known[chosen.toolchain] = error
        if isinstance(found := self._known[chosen.toolchain], ScriptError):
            raise found.with_traceback(None)
        return found


@contextmanager
def prepared(config: Config) -> Iterator[Setup]:
    """Every temporary file of a run lies in one folder, which goes when the run ends."""
    with scratch_folder() as scratch:
        settings = config.settings
        toolchain = Toolchain(
            config.root, settings.compiler_script, settings.compile_timeout_ms / 1000, scratch=scratch
        )
        yield Setup(config, toolchain, scratch)


@contextmanager
def prepared_for(config: Config, task: Task) -> Iterator[Setup]:
    """For one task, outside a run."""
    if task.error:
        raise ConfigError(task.error)
    with prepared(config) as setup:
        yield setup.choosing(task).probed(task.function, parallel=False)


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
