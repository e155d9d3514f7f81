"""Puts matches into C files that exist: in place of their stubs, or from the end of a neighbouring assembly file."""

import runpy
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from suiko.config import Config
from suiko.errors import ConfigError, ScriptError, SuikoError, UnsupportedError
from suiko.machine.function import Function
from suiko.project.contexts.homes import Home, home_among_headers
from suiko.project.entries import Entry
from suiko.project.recipes import Unit
from suiko.runs.job import Options
from suiko.runs.record import Result
from suiko.runs.setup import prepared
from suiko.runs.tasks import Draft
from suiko.stages.integrate import placing
from suiko.stages.integrate.fitting import Fitting
from suiko.stages.integrate.placing import Change, Site
from suiko.stages.integrate.staging import Staging
from suiko.stages.integrate.verifying import Objects, keeps_bytes
from suiko.stages.running import Plan, run_job

# It starts from a match, and so is near or nowhere.
_MOST_REMATCHING_SECONDS = 4.0
_REMATCHING, _LIFTING = ["reuse", "lift", "search", "tidy"], ["lift", "tidy"]
Hook = Callable[[str, str, Path], object]


class Match(NamedTuple):
    entry: Entry
    result: Result


def _load_hook(config: Config) -> Hook | None:
    if not config.plugins.integrator.hook:
        return None
    try:
        hook: Hook = runpy.run_path(str(config.beside(config.plugins.integrator.hook)))["apply"]
    except Exception as error:
        raise ConfigError(
            f"plugins.integrator.hook must be a Python file with a function `apply`: {error!r}."
        ) from None
    return hook


@dataclass
class Trial:
    """One function on its way in."""

    entry: Entry
    result: Result
    # Whether the project's check is left until the rest of its file is in.
    is_check_put_off: bool
    fault: str = ""
    # Whether it was tried at all. One in the midst of an assembly file has no place to go.
    has_site: bool = True
    # The C file that it went into.
    source: str = ""
    # Those that the change is known to touch, and what the latest verification made of them.
    units: list[Unit] = field(default_factory=list)
    objects: Objects = field(default_factory=dict)

    @property
    def is_in(self) -> bool:
        return self.has_site and not self.fault


class Applier:
    def __init__(self, staging: Staging) -> None:
        self._staging, self._tree, self.config = staging, staging.tree, staging.setup.config
        self._hook = _load_hook(staging.original)

    def add(self, matches: Sequence[Match], only_into: str = "") -> list[Trial]:
        """Those that verify are accepted, and left for the caller to commit.

        Each is compiled in its file. The project's check is slower, so it runs once for all, and after a failure
        for each half.
        """
        staging = self._staging
        if len(matches) == 1 or not all(keeps_bytes(match.entry) for match in matches):
            return [self._add(Trial(*match, is_check_put_off=False), only_into) for match in matches]
        mark = staging.mark()
        trials = [self._add(Trial(*match, is_check_put_off=True), only_into) for match in matches]
        units = {unit for trial in trials if trial.is_in for unit in trial.units}
        if not units or not staging.confirm(units):
            return trials
        staging.go_back(mark)
        half = len(matches) // 2
        return self.add(matches[:half], only_into) + self.add(matches[half:], only_into)

    def _add(self, trial: Trial, only_into: str) -> Trial:
        try:
            trial.fault = self._fault_of_placing(trial, only_into)
        except SuikoError as error:
            trial.fault = str(error)
        if trial.is_in:
            self._staging.accept(trial.objects)
        else:
            self._tree.undo()
        return trial

    def _target(self, trial: Trial) -> Function:
        return self._staging.verifier.target(trial.entry)

    def _fault_of_placing(self, trial: Trial, only_into: str) -> str:
        """If there is none, the change is staged."""
        staging, trial.units, trial.source = self._staging, [trial.entry.unit], trial.entry.file
        # While its file is as it was.
        self._target(trial)
        if self._hook and (fault := self._apply_by_hook(self._hook, trial)) is not None:
            return fault
        sites = placing.sites(staging.catalogue.index, trial.entry, staging.check.links)
        faults = []
        for site in (site for site in sites if only_into in ("", site.unit.source)):
            faults.append(self._apply_at(site, trial))
            if not faults[-1]:
                trial.source = site.place.file
                return ""
        trial.has_site = bool(faults)
        return next(iter(faults), "")

    def _apply_by_hook(self, hook: Hook, trial: Trial) -> str | None:
        """None if the hook leaves it to suiko."""
        tree, entry = self._tree, trial.entry
        # The hook would write through a link as readily as suiko.
        if not (tree.root / entry.file).resolve().is_relative_to(tree.top):
            tree.editable(entry.file)
        dirty = tree.dirty_paths()
        try:
            if hook(entry.name, trial.result.source or "", tree.root) is False:
                # What it changed before it declined would be verified, but not committed.
                tree.undo()
                return None
        except Exception as error:
            raise ScriptError(f"The hook failed: {error!r}") from None
        return self._verify(trial, tree.dirty_paths() - dirty | {tree.real_path(entry.file)}, is_free_edit=True)

    def _apply_at(self, site: Site, trial: Trial) -> str:
        tree, verifier = self._tree, self._staging.verifier
        # An assembly file that git does not have is generated, and is not suiko's to remove.
        others = [change for change in site.others if change.text is not None or tree.is_tracked(change.place.file)]
        site = site._replace(others=tuple(others))
        for place in (site.place, *(change.place for change in others if change.text is not None)):
            tree.editable(place.file)
        if not site.unit.recipe.compile:
            raise UnsupportedError("The build cannot be read, so its file cannot be verified. Set global.build")
        trial.units = self._compilable([trial.entry.unit, site.unit, *verifier.units_with([site.place.file])])
        for unit in trial.units:
            verifier.before(unit)
        faults, tried = [], list[list[Change]]()
        for changes in self._ways(trial, site):
            if changes in tried:
                continue
            tried.append(changes)
            faults.append(self._verify(trial, self._staging.write(changes)))
            if not faults[-1]:
                return ""
            tree.undo()
        if self._repaired(trial, tried[0]):
            trial.result = replace(trial.result, by_llm=True)
            return ""
        tree.undo()
        return faults[0]

    def _ways(self, trial: Trial, site: Site) -> Iterator[list[Change]]:
        entry, source = trial.entry, trial.result.source or ""
        task, home = self._staging.catalogue.task(entry), Home(site.unit, site.place)
        setup = self._staging.probes.setup(replace(task, home=home))
        is_moving = task.home is not None and task.home.unit.source != site.unit.source
        headers = setup.translation(task.home) if task.home and is_moving else None
        fitted = partial(Fitting, setup, site, entry.name, self._tree.was_written_by_suiko, self._staging.style)
        fitting = fitted(headers)
        yield from fitting.ways(source)
        if not is_moving:
            # It may have been matched before its assembly file was split, under all the headers.
            with suppress(ScriptError):
                yield from fitted(setup.translation(home_among_headers(self._staging.catalogue.index))).ways(source)
        # The file's declarations differ too much, so it is matched again under them.
        home = home._replace(extra=fitting.hoisted([*entry.code.symbols, entry.name]))
        drafts = (Draft(source, trial.result.by_llm),)
        # The build's object may be older than the function's assembly.
        rebuilds = keeps_bytes(entry) and bool(entry.unit.recipe.compile)
        again = replace(task, home=home, drafts=drafts, twins=(), rebuilds=rebuilds)
        # A match may bring a copy of data that lies elsewhere. The lifter's own draft names the data.
        budget = min(self.config.settings.budget, _MOST_REMATCHING_SECONDS)
        for stages in (_REMATCHING, _LIFTING):
            with prepared(self.config) as fresh:
                plan = Plan(replace(setup, scratch=fresh.scratch), stages, Options(budget))
                found = run_job(plan, again, lambda _: None)
            if not (isinstance(found, Result) and found.status == "matched" and found.source):
                return
            yield from fitting.changes(found.source)

    def _compilable(self, units: Iterable[Unit]) -> list[Unit]:
        root = self._tree.root
        return [unit for unit in dict.fromkeys(units) if unit.recipe.compile and (root / unit.source).is_file()]

    def _verify(self, trial: Trial, paths: Collection[str], is_free_edit: bool = False) -> str:
        """Stages the paths, and gives what is wrong with that. A free edit is a hook's or a model's."""
        entry, units, verifier = trial.entry, trial.units, self._staging.verifier
        self._tree.stage(paths)
        if is_free_edit:
            units = self._compilable([*units, *self._units_reached(paths)])
        fault, trial.objects = verifier.examine(entry, self._target(trial), units)
        if fault:
            return fault
        layout_fault = verifier.layout_fault(entry, trial.objects)
        if trial.is_check_put_off and not layout_fault and not is_free_edit:
            return ""
        return self._staging.confirm(units, layout_fault, keeps_bytes(entry))

    def _units_reached(self, paths: Collection[str]) -> list[Unit]:
        """Any file may include a header, so without a link to compare, all of them have to be looked at."""
        all_units = self._staging.catalogue.index.layout.units
        present = [path for path in paths if (self._tree.root / path).exists()]
        has_header = any(not self._staging.verifier.units_with([path]) for path in present)
        if has_header and not self._staging.check.links:
            return [unit for unit in all_units if unit.recipe.preprocess]
        return self._staging.verifier.units_with(paths)

    def _repaired(self, trial: Trial, changes: list[Change]) -> bool:
        if not self.config.plugins.integrator.ai_build_fix.enable:
            return False
        from suiko.stages.agent.consulting import meter_of
        from suiko.stages.integrate import build_fix

        if (section := build_fix.settings(self.config)) is None:
            return False
        own, meter = (
            self._staging.write(changes),
            meter_of(section, self._staging.setup.scratch, self.config.run_folder),
        )

        def may_edit(path: str) -> bool:
            """Only a linked program can vouch for what a header does to other files."""
            return self._staging.check.links or path in own

        def fault(edited: Collection[str]) -> str:
            return self._verify(trial, own.union(edited), is_free_edit=True)

        try:
            return build_fix.repair(self.config, section, meter, self._tree, may_edit, fault)
        finally:
            spent = f"{section.model} worked on the build, for at most ${meter.charged:.2f}."
            self._staging.say(f"{trial.entry.name}: {spent} {meter.ledger.halted}".strip())
