"""Puts one match at a time into a worktree, and commits it if it is verified."""

import re
import runpy
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from suiko.config import Config
from suiko.errors import ConfigError, ScriptError, UnsupportedError
from suiko.machine.function import Function
from suiko.project.entries import Entry
from suiko.project.homes import Home
from suiko.project.layout import load_layout
from suiko.project.recipes import Unit
from suiko.runs.catalogue import Catalogue
from suiko.runs.job import Options
from suiko.runs.record import Result
from suiko.runs.setup import Probes, Setup, prepared
from suiko.runs.tasks import Draft
from suiko.stages.integrate import placing
from suiko.stages.integrate.checking import Checked, ProjectCheck
from suiko.stages.integrate.fitting import Fitting
from suiko.stages.integrate.placing import Change, Site
from suiko.stages.integrate.refreshing import refresh_objects
from suiko.stages.integrate.repository import credit
from suiko.stages.integrate.verifying import Objects, Verifier, keeps_bytes
from suiko.stages.integrate.worktree import Worktree
from suiko.stages.running import Plan, run_job

_REMATCHING, _LIFTING = ["reuse", "lift", "search", "tidy"], ["lift", "tidy"]
Say = Callable[[str], None]
Hook = Callable[[str, str, Path], object]


def filled(template: str, function: str) -> str:
    values = {"functionName": function, "timestamp": time.strftime("%Y%m%d-%H%M%S")}
    return re.sub(r"\{\{\s*(functionName|timestamp)\s*\}\}", lambda match: values[match[1]], template)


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
class _Trial:
    """One function on its way in."""

    entry: Entry
    result: Result
    target: Function
    # Those that the change is known to touch.
    units: list[Unit] = field(default_factory=list)
    # What the latest verification made.
    objects: Objects = field(default_factory=dict)
    checked: Checked = field(default_factory=Checked)
    is_proved_by_link: bool = False


class Applier:
    def __init__(
        self, original: Config, tree: Worktree, unprobed: Setup, say: Say, keep: Callable[[str], None]
    ) -> None:
        """`keep` is given each commit."""
        self.config, self._tree, self._unprobed, self._say, self._keep = unprobed.config, tree, unprobed, say, keep
        self._section, self._hook = original.plugins.integrator, _load_hook(original)
        self._check = ProjectCheck(self.config, load_layout(self.config), tree, original.root)
        tree.undo()
        refresh_objects(tree, unprobed)
        self._catalogue = Catalogue(self.config, is_exam=True)
        self._verifier, self._probes = Verifier(self._catalogue.index, unprobed), Probes(unprobed)
        self._is_link_steady = False

    def entries_for(self, result: Result) -> list[Entry]:
        """Several, if it cannot be told which is meant."""
        named = self._catalogue.index.by_name.get(result.function, [])
        return [entry for entry in named if entry.target == result.object] or named

    def begin(self, entries: Iterable[Entry]) -> None:
        """Finds what the build links these functions into, and says how they will be verified."""
        objects = {entry.unit.object for entry in entries if entry.status != "matched"}
        if objects:
            self._check.find_linked(objects)
            self._tree.undo()
        if self._check.why_unused:
            self._say(f"Relying on the objects alone. {self._check.why_unused}")
        elif objects and not self._check.links:
            self._say(
                f"`{self._check.script.splitlines()[0]}` links nothing, so the objects are compared in link order."
            )

    def apply(self, entry: Entry, result: Result) -> str:
        """Gives why it could not be kept."""
        try:
            trial = _Trial(entry, result, self._verifier.target(entry), [entry.unit])
            if self._hook and (fault := self._apply_by_hook(self._hook, trial)) is not None:
                return fault
            faults = []
            for site in placing.sites(self._catalogue.index, entry, self._check.links):
                faults.append(self._apply_at(site, trial))
                if not faults[-1]:
                    return ""
            return faults[0]
        finally:
            self._tree.undo()

    def _apply_by_hook(self, hook: Hook, trial: _Trial) -> str | None:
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
        fault = self._verify(trial, tree.dirty_paths() - dirty | {tree.real_path(entry.file)}, is_free_edit=True)
        if not fault:
            self._commit(trial, trial.result.by_llm)
        return fault

    def _apply_at(self, site: Site, trial: _Trial) -> str:
        tree = self._tree
        # An assembly file that git does not have is generated, and is not suiko's to remove.
        others = [change for change in site.others if change.text is not None or tree.is_tracked(change.place.file)]
        site = site._replace(others=tuple(others))
        for place in (site.place, *(change.place for change in others if change.text is not None)):
            tree.editable(place.file)
        if not site.unit.recipe.compile:
            raise UnsupportedError("The build cannot be read, so its file cannot be verified. Set global.build")
        sharing = self._verifier.units_with([site.place.file])
        trial.units = self._compilable([trial.entry.unit, site.unit, *sharing])
        for unit in trial.units:
            self._verifier.before(unit)
        faults, tried = [], list[list[Change]]()
        for changes in self._ways(trial, site):
            if changes in tried:
                continue
            tried.append(changes)
            faults.append(self._verify_changes(trial, changes))
            if not faults[-1]:
                self._commit(trial, trial.result.by_llm)
                return ""
            tree.undo()
        if self._repaired(trial, tried[0]):
            self._commit(trial, by_llm=True)
            return ""
        tree.undo()
        return faults[0]

    def _ways(self, trial: _Trial, site: Site) -> Iterator[list[Change]]:
        entry, source = trial.entry, trial.result.source or ""
        task, home = self._catalogue.task(entry), Home(site.unit, site.place)
        setup = self._probes.setup(replace(task, home=home))
        is_moving = task.home is not None and task.home.unit.source != site.unit.source
        headers = setup.translation(task.home) if task.home and is_moving else None
        fitting = Fitting(setup, site, entry.name, headers, self._tree.was_written_by_suiko)
        yield from fitting.ways(source)
        # The file's declarations differ too much, so it is matched again under them.
        home = home._replace(extra=fitting.hoisted([*entry.code.symbols, entry.name]))
        drafts = (Draft(source, trial.result.by_llm),)
        # The build's object may be older than the function's assembly.
        rebuilds = keeps_bytes(entry) and bool(entry.unit.recipe.compile)
        again = replace(task, home=home, drafts=drafts, twins=(), rebuilds=rebuilds)
        # A match may bring a copy of data that lies elsewhere. The lifter's own draft names the data.
        for stages in (_REMATCHING, _LIFTING):
            with prepared(self.config) as fresh:
                plan = Plan(replace(setup, scratch=fresh.scratch), stages, Options(self.config.settings.budget))
                found = run_job(plan, again, lambda _: None)
            if not (isinstance(found, Result) and found.status == "matched" and found.source):
                return
            yield next(fitting.ways(found.source))

    def _write(self, changes: list[Change]) -> set[str]:
        """Gives the paths by which git knows the files."""
        real = [
            change if change.text is None else change.to(self._tree.editable(change.place.file)) for change in changes
        ]
        placing.write(self._tree.root, real)
        return {change.place.file for change in real}

    def _compilable(self, units: Iterable[Unit]) -> list[Unit]:
        root = self._tree.root
        return [unit for unit in dict.fromkeys(units) if unit.recipe.compile and (root / unit.source).is_file()]

    def _verify_changes(self, trial: _Trial, changes: list[Change]) -> str:
        fault = self._verify(trial, self._write(changes))
        if self._check.differing(trial.checked) and fault and not self._is_link_steady:
            # Once, before a match is blamed: does the build link the same bytes twice?
            self._tree.undo()
            if self._check.forget_unsteady():
                self._say("The build does not link the same bytes twice, so what differs is not compared.")
                return self._verify_changes(trial, changes)
            self._is_link_steady = True
        return fault

    def _verify(self, trial: _Trial, paths: Collection[str], is_free_edit: bool = False) -> str:
        """Stages the paths, and gives what is wrong with that. A free edit is a hook's or a model's."""
        entry, units = trial.entry, trial.units
        self._tree.stage(paths)
        trial.checked, trial.is_proved_by_link = Checked(), False
        if is_free_edit:
            units = self._compilable([*units, *self._units_reached(paths)])
        fault, trial.objects = self._verifier.examine(entry, trial.target, units)
        if fault:
            return fault
        trial.checked = self._check.run(unit.object for unit in units)
        if trial.checked.failure:
            return trial.checked.failure
        if self._check.script and (rewritten := self._tree.changed_since_staging(paths)):
            return f"The build writes {rewritten[0]}. Change what generates it, and add the C by hand."
        if not keeps_bytes(entry) or not self._check.compared(trial.checked):
            return self._verifier.layout_fault(entry, trial.objects)
        differing = self._check.differing(trial.checked)
        trial.is_proved_by_link = not differing
        return f"It changes the bytes of {differing[0]}." if differing else ""

    def _units_reached(self, paths: Collection[str]) -> list[Unit]:
        """Any file may include a header, so without a link to compare, all of them have to be looked at."""
        all_units = self._catalogue.index.layout.units
        present = [path for path in paths if (self._tree.root / path).exists()]
        has_header = any(not self._verifier.units_with([path]) for path in present)
        if has_header and not self._check.links:
            return [unit for unit in all_units if unit.recipe.preprocess]
        return self._verifier.units_with(paths)

    def _commit(self, trial: _Trial, by_llm: bool) -> None:
        if trial.is_proved_by_link:
            verified = "its object, and by the project's check, which links the same bytes"
        elif self._check.script:
            verified = "its object, and by the project's check; no linked program was compared"
        else:
            verified = "its object only"
        hand = "An LLM had a hand in it." if by_llm else "No LLM had a hand in it."
        subject = filled(self._section.commit_message_template, trial.entry.name)
        self._keep(self._tree.commit(f"{subject}\n\n{credit(trial.result.engine)} {hand}\nVerified by {verified}."))
        self._verifier.keep(trial.objects)
        self._check.keep(trial.checked)

    def _repaired(self, trial: _Trial, changes: list[Change]) -> bool:
        if not self._section.ai_build_fix.enable:
            return False
        from suiko.stages.agent.consulting import meter_of
        from suiko.stages.integrate import build_fix

        if (section := build_fix.settings(self.config)) is None:
            return False
        own, meter = self._write(changes), meter_of(section, self._unprobed.scratch, None)

        def may_edit(path: str) -> bool:
            """Only a linked program can vouch for what a header does to other files."""
            return self._check.links or path in own

        def fault(edited: Collection[str]) -> str:
            return self._verify(trial, own.union(edited), is_free_edit=True)

        try:
            return build_fix.repair(self.config, section, meter, self._tree, may_edit, fault)
        finally:
            spent = f"{section.model} worked on the build, for at most ${meter.charged:.2f}."
            self._say(f"{trial.entry.name}: {spent} {meter.ledger.halted}".strip())
