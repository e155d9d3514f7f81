"""A task, and Mizuchi's folders of them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from suiko.c.preprocessor import Expanded
from suiko.config import Config, Section, read_yaml, resolve_path
from suiko.errors import ConfigError
from suiko.lift.setting import Inferred
from suiko.lift.shared import Shared
from suiko.machine.data import ProjectSymbols
from suiko.machine.objects import ObjectFile
from suiko.macros.style.counts import Style
from suiko.project.contexts.homes import Home
from suiko.project.entries import Entry
from suiko.project.recipes import Unit
from suiko.runs.record import FROM_EARLIER_RUN, TWIN

_FUNCTION_NAME = re.compile(r"[A-Za-z_$?@][\w$?@:~]{0,999}|\w+__\w[\w$@<>,]{0,999}", re.A)


class TaskSettings(Section):
    function_name: str = Field(min_length=1)
    target_object_path: str = ""
    asm: str = ""


class Twin(NamedTuple):
    """A function with the same opcodes, whose C is known."""

    entry: Entry
    home: Home
    # If a run found it. Otherwise it is in the project.
    source: str = ""
    by_llm: bool = False
    is_from_earlier_run: bool = False

    @property
    def origin(self) -> str:
        """As an attempt's record names it."""
        name = f"{TWIN}{self.entry.name}"
        return name + FROM_EARLIER_RUN if self.is_from_earlier_run else name


class Parcel(NamedTuple):
    """All that a job needs of the project's build."""

    file: ObjectFile
    symbol: str
    context: Expanded
    project: ProjectSymbols
    prototypes: dict[str, Inferred]
    shared: Shared | None
    style: Style


class Draft(NamedTuple):
    source: str
    by_llm: bool = False


@dataclass(frozen=True)
class Task:
    function: str
    # Its task folder, or else its source file.
    folder: Path
    target_object: Path | None = None
    asm: str = ""
    # Why it cannot run. A bad task fails alone.
    error: str = ""
    # The rest is what the index knows.
    entry: Entry | None = None
    home: Home | None = None
    # Whether its object cannot be trusted, so that it is built again, and from what.
    rebuilds: bool = False
    maker: Unit | None = None
    drafts: tuple[Draft, ...] = ()
    twins: tuple[Twin, ...] = ()
    callees: tuple[Entry, ...] = ()
    # The state that the index was in.
    index_state: str = ""
    # The functions from whose C nothing may be learned: this one, its copies, and the rest of a file that is hidden.
    hidden: frozenset[str] = frozenset()
    tier: str | None = None
    round: int = 0
    # In place of all that, on another machine.
    parcel: Parcel | None = None


def checked_name(name: str) -> str:
    """Names go into scripts and file names, so nothing but a name from C or C++, plain or mangled, gets past here."""
    if not _FUNCTION_NAME.fullmatch(name):
        raise ConfigError(
            f"{name[:80]!r} is not a function name. Give it as the source or the object spells it, without parameters."
        )
    return name


def file_stem(function: str) -> str:
    return re.sub(r"[^\w$]", "_", function, flags=re.A)[:120]


def _settings_file(folder: Path) -> Path | None:
    return next(
        (path for path in sorted(folder.iterdir()) if path.name.lower() in ("settings.yaml", "settings.yml")), None
    )


def load_task(folder: Path, root: Path) -> Task:
    try:
        settings = read_yaml(_settings_file(folder) or folder / "settings.yaml", TaskSettings)
        target = resolve_path(root, settings.target_object_path) if settings.target_object_path else None
        return Task(checked_name(settings.function_name.strip()), folder, target, settings.asm)
    except (ConfigError, OSError) as error:
        return Task(folder.name, folder, error=str(error))


def _task_folders(config: Config, prompts: Path | None) -> list[Path]:
    folder = prompts or config.beside(config.settings.prompts_dir)
    if not folder.is_dir():
        raise ConfigError(
            f"There is no task folder {folder}. Name a function or give --all, or name the folder with -p."
        )
    if _settings_file(folder):
        return [folder]
    folders = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    if not folders:
        raise ConfigError(f"{folder} holds no tasks. Each task is a folder with a settings.yaml in it.")
    return folders


def _mentions(folder: Path, name: str) -> bool:
    path = _settings_file(folder)
    return folder.name == name or bool(path and name.encode(errors="replace") in path.read_bytes())


def find_task(config: Config, prompts: Path | None, name: str) -> Task | None:
    """By the name of its function or of its folder. Parsing thousands of tasks to find one would be slow."""
    with suppress(ConfigError):
        likely = [
            load_task(folder, config.root) for folder in _task_folders(config, prompts) if _mentions(folder, name)
        ]
        broken = (Task(name, task.folder, error=task.error) for task in likely if task.error)
        return next((task for task in likely if name in (task.function, task.folder.name)), next(broken, None))
    return None


def load_tasks(config: Config, prompts: Path | None = None, names: list[str] | None = None) -> list[Task]:
    """All of them, or one for each name of a function or of a task's folder."""
    folders = _task_folders(config, prompts)
    if not names:
        return [load_task(folder, config.root) for folder in folders]
    return [find_task(config, prompts, name) or _unknown(name, folders, config) for name in dict.fromkeys(names)]


def _unknown(name: str, folders: list[Path], config: Config) -> Task:
    tasks = [load_task(folder, config.root) for folder in folders]
    known = {task.function.lower(): task.function for task in tasks if not task.error}
    close = get_close_matches(name.lower(), known, 1)
    advice = f"Did you mean {known[close[0]]}?" if close else "Add a task folder for it, or run `suiko index`."
    advice += next((f" One task cannot be read: {task.error}" for task in tasks if task.error), "")
    return Task(
        name, folders[0].parent, error=f"No task in {folders[0].parent} is for a function {name[:80]!r}. {advice}"
    )
