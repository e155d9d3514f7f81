"""Tasks from the index, which need no folders."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from rapidfuzz.distance import Hamming

from suiko.config import Config
from suiko.errors import ConfigError
from suiko.project import files
from suiko.project.contexts.hiding import HiddenFile, hidden_files
from suiko.project.contexts.homes import Headers, Home, shared_headers
from suiko.project.contexts.unincluded import headers_with_each_name
from suiko.project.entries import Entry
from suiko.project.index import Index, has_index, load_index, objects_of, shares_source, some
from suiko.project.recipes import Recipe, Unit
from suiko.runs.history import History, load_history
from suiko.runs.tasks import Draft, Task, Twin, checked_name, find_task, load_tasks

if TYPE_CHECKING:
    from suiko.project.ranking.difficulty import Difficulty

_TWINS, _TWINS_CONSIDERED = 3, 200


def nearest_twins(entry: Entry, twins: Iterable[Twin]) -> tuple[Twin, ...]:
    others = (twin for twin in twins if not shares_source(entry, twin.entry))
    ranked = sorted(
        islice(others, _TWINS_CONSIDERED),
        key=lambda twin: (Hamming.distance(entry.code.shapes, twin.entry.code.shapes), twin.entry.file != entry.file),
    )
    return tuple(ranked[:_TWINS])


# By run, so that a worker reads the index once.
_shared: dict[Path, "Catalogue"] = {}


def shared_catalogue(config: Config, run: Path) -> "Catalogue | None":
    """For stages. It knows nothing of earlier runs."""
    if run not in _shared and has_index(config):
        _shared.clear()
        _shared[run] = Catalogue(config, is_exam=True)
    return _shared.get(run)


class Catalogue:
    def __init__(self, config: Config, output: Path | None = None, is_exam: bool = False) -> None:
        """In an exam, what earlier runs matched is neither offered nor learned from."""
        self.config, self._output, self._is_exam = config, output, is_exam
        self._headers: dict[Recipe, Headers] = {}
        self._twins: dict[str, list[Twin]] = {}

    @property
    def output(self) -> Path:
        """Where the folder of runs is."""
        return self._output or self.config.beside(self.config.settings.output_dir)

    @cached_property
    def index(self) -> Index:
        return load_index(self.config)

    @property
    def warnings(self) -> list[str]:
        return self.index.problems if "index" in self.__dict__ else []

    @cached_property
    def history(self) -> History:
        return History({}, {}, {}) if self._is_exam else load_history(self.config, self._output)

    @cached_property
    def difficulty(self) -> "Difficulty":
        from suiko.project.ranking.difficulty import rate

        return rate(self.index, self.history.outcomes)

    @cached_property
    def _names_by_place(self) -> dict[object, list[str]]:
        """A file that is included twice makes two functions of one text."""
        found: dict[object, list[str]] = {}
        for entry in self.index.entries:
            if entry.place:
                found.setdefault(entry.place, []).append(entry.name)
        return found

    def _home(self, unit: Unit, entry: Entry | None = None) -> Home:
        if unit.source:
            return Home(unit, entry.place if entry else None)
        if unit.recipe not in self._headers:
            self._headers[unit.recipe] = shared_headers(self.index, unit.recipe)
        return Home(unit, None, self._headers[unit.recipe])

    @cached_property
    def _headers_with_each_symbol(self) -> dict[str, list[str]]:
        index = self.index
        symbols = {name for entry in index.entries if entry.status == "unmatched" for name in entry.code.symbols}
        return headers_with_each_name(index.root, shared_headers(index, index.nowhere.recipe).paths, symbols)

    def _home_to_match_in(self, entry: Entry) -> Home:
        """A C file includes what its C needs. A function that is still assembly may need more."""
        home = self._home(self.index.home(entry), entry)
        if entry.status != "unmatched" or not files.is_c(home.unit.source) or files.is_cpp(home.unit.source):
            return home
        found = self._headers_with_each_symbol
        symbols = (name for name in entry.code.symbols if name in found and name != entry.name)
        return home._replace(mentions=tuple((name, tuple(found[name])) for name in symbols))

    def _solved(self, entry: Entry) -> list[Twin]:
        """Those with its opcodes whose C is known."""
        if entry.code.opcodes not in self._twins:
            known = (other for other in self.index.family(entry) if other.is_plain or other.key in self.history.sources)
            self._twins[entry.code.opcodes] = list(map(self._twin, known))
        return self._twins[entry.code.opcodes]

    def _twin(self, entry: Entry) -> Twin:
        home = self._home(self.index.home(entry), entry)
        if entry.is_plain:
            return Twin(entry, home)
        return Twin(entry, home, *self.history.sources[entry.key], is_from_earlier_run=True)

    def task(self, entry: Entry) -> Task:
        """It never holds the C of a function that the project has matched."""
        index, is_matched = self.index, entry.status == "matched"
        try:
            checked_name(entry.name)
        except ConfigError as error:
            return Task(entry.name, index.root / entry.file, error=str(error), entry=entry)
        drafts = (
            () if is_matched else (self.history.sources.get(entry.key), Draft(entry.draft) if entry.draft else None)
        )
        maker, newer = index.maker(entry), index.newer.get(entry.target, [])
        assembly = [path for path in newer if not files.is_c(path)]
        if assembly and not maker and not is_matched:
            refusal = f"{entry.target} is older than {some(assembly)}. Delete it, and build the project again."
            return Task(entry.name, index.root / entry.file, index.root / entry.target, error=refusal, entry=entry)
        # The object may have been built with NON_MATCHING, or from C or assembly that has changed since.
        is_doubtful = bool(newer) or (bool(entry.draft) and maker is entry.unit)
        return Task(
            entry.name,
            index.root / entry.file,
            index.root / entry.target,
            entry=entry,
            home=self._home_to_match_in(entry),
            rebuilds=is_doubtful and maker is not None,
            maker=maker,
            drafts=tuple(filter(None, drafts)),
            twins=nearest_twins(entry, self._solved(entry)),
            callees=tuple(index.callees(entry)),
            index_state=index.state,
            hidden=frozenset({entry.name, *self._names_by_place.get(entry.place, ())}),
        )

    @cached_property
    def _hidden_files(self) -> dict[str, HiddenFile]:
        return hidden_files(self.index)

    def with_file_hidden(self, task: Task) -> Task:
        """As if all the functions of its file were still in assembly."""
        if self.config.settings.get_context_script.strip():
            raise ConfigError("A file cannot be hidden from what getContextScript prints. Remove that setting.")
        entry, home = task.entry, task.home
        if task.error or not entry or not home or entry.status != "matched":
            return task
        if files.is_cpp(entry.unit.source):
            return replace(task, error="Only a file of C can be hidden, and this is C++. Leave out --hide file.")
        file = self._hidden_files[entry.file]
        hidden = task.hidden | file.functions
        twins = nearest_twins(entry, (twin for twin in self._solved(entry) if twin.entry.name not in hidden))
        return replace(
            task,
            home=home._replace(hidden_file=file),
            twins=tuple(twin._replace(home=twin.home._replace(hidden_file=file)) for twin in twins),
            callees=tuple(callee.without_c() if callee.name in hidden else callee for callee in task.callees),
            hidden=hidden,
        )

    def rated(self, entries: Iterable[Entry]) -> list[Task]:
        return self.tiered(map(self.task, entries))

    def tiered(self, tasks: Iterable[Task]) -> list[Task]:
        return [replace(task, tier=self.difficulty.ratings[task.entry].tier) if task.entry else task for task in tasks]

    def unmatched(self) -> list[Entry]:
        """Likeliest first."""
        waiting = [entry for entry in self.index.entries if entry.status == "unmatched"]
        if not waiting:
            self.require_built(self.index.unbuilt)
            if not self.index.entries:
                cause = next(iter(self.index.problems), "Build the project.")
                raise ConfigError(f"No function was found in the project's objects. {cause}")
        return sorted(waiting, key=lambda entry: -self.difficulty.ratings[entry].chance)

    def require_built(self, units: Sequence[Unit]) -> None:
        """Before saying that nothing is left to match."""
        if units:
            raise ConfigError(
                f"What is left to match cannot be told, because these are not built: {objects_of(units)}. "
                "Build the project."
            )

    def _completed(self, task: Task) -> Task:
        """A task folder's task, with what the index knows of its function."""
        if task.error or not has_index(self.config):
            return task
        path = files.relative(self.index.root, task.target_object) if task.target_object else ""
        named = self.index.by_name.get(task.function, [])
        entries = [entry for entry in named if entry.target == path] or named
        if len(entries) != 1:
            units = (unit for unit in self.index.layout.units if unit.recipe.preprocess and unit.object == path)
            return replace(task, home=self._home(next(units, self.index.nowhere)))
        known = self.task(entries[0])
        is_same = entries[0].target == path or not (path or task.asm.strip())
        return replace(
            known,
            folder=task.folder,
            asm=task.asm,
            target_object=known.target_object if is_same else task.target_object,
            rebuilds=known.rebuilds and is_same,
            error=known.error if is_same else "",
        )

    def from_folders(self, prompts: Path | None) -> list[Task]:
        return [self._completed(task) for task in load_tasks(self.config, prompts)]

    def in_object(self, function: str, target: Path) -> Task:
        return self._completed(Task(checked_name(function), target.parent, target.absolute()))

    def named(self, names: Sequence[str], prompts: Path | None = None) -> list[Task]:
        """A task folder comes first. A name that is nowhere gives a task that fails alone."""
        return [self._named(name, prompts) for name in dict.fromkeys(names)]

    def _named(self, name: str, prompts: Path | None) -> Task:
        has_folders = prompts is not None or self.config.beside(self.config.settings.prompts_dir).is_dir()
        if has_folders and (task := find_task(self.config, prompts, name)):
            return self._completed(task)
        if has_folders and (prompts or not has_index(self.config)):
            return load_tasks(self.config, prompts, [name])[0]
        try:
            return self.task(self.index.find(name))
        except ConfigError as error:
            return Task(name, self.config.root, error=str(error))
