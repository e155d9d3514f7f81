"""Puts matches into a worktree one at a time, and commits each that is verified."""

import re
import runpy
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from suiko import process
from suiko.config import Config
from suiko.errors import ConfigError, ScriptError, SuikoError, UnsupportedError
from suiko.machine.function import Function, read_function
from suiko.machine.loading import load_object
from suiko.machine.objects import ObjectFile
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.homes import Home
from suiko.project.layout import load_layout
from suiko.project.recipes import Unit
from suiko.runs.catalogue import Catalogue
from suiko.runs.job import Options
from suiko.runs.record import RUNS_FOLDER, Result, write_atomically
from suiko.runs.setup import Probes, Setup, prepared
from suiko.runs.tasks import Draft
from suiko.stages.integrate import placing, worktree
from suiko.stages.integrate.fitting import Fitting
from suiko.stages.integrate.placing import Change, Site
from suiko.stages.integrate.verifying import Verifier, check_script, run_check
from suiko.stages.running import Plan, run_job

_REMATCHING = ["reuse", "lift", "search", "tidy"]
Say = Callable[[str], None]


@dataclass
class Outcome:
    branch: str = ""
    applied: list[str] = field(default_factory=list)
    # Already in C on the branch.
    present: list[str] = field(default_factory=list)
    # By function: why not, and where its C was written.
    left: dict[str, str] = field(default_factory=dict)
    patch: str = ""

    @property
    def is_complete(self) -> bool:
        return not self.left


def _filled(template: str, function: str) -> str:
    values = {"functionName": function, "timestamp": time.strftime("%Y%m%d-%H%M%S")}
    return re.sub(r"\{\{\s*(functionName|timestamp)\s*\}\}", lambda match: values[match[1]], template)


class _Applier:
    def __init__(self, original: Config, tree: worktree.Worktree, unprobed: Setup, say: Say, is_dry: bool) -> None:
        self.config, self.tree, self._unprobed, self._say, self._is_dry = unprobed.config, tree, unprobed, say, is_dry
        self._section, self._original = original.plugins.integrator, original
        self._check = check_script(Catalogue(self.config, is_exam=True).index, original.root)
        if failure := self._check_failure() if self._check else "The project has no check that can run in a worktree.":
            say(
                f"Relying on the objects alone. Even without a change: {failure}"
                if self._check
                else f"{failure} Relying on the objects alone."
            )
            self._check = ""
        tree.undo()
        self.catalogue = Catalogue(self.config, is_exam=True)
        self._verifier, self._probes = Verifier(self.catalogue.index, unprobed), Probes(unprobed)
        self._objects: dict[Unit, ObjectFile] = {}
        self._hook = self._load_hook()

    def _load_hook(self) -> Callable[[str, str, Path], object] | None:
        if not self._section.hook:
            return None
        try:
            hook: Callable[[str, str, Path], object] = runpy.run_path(str(self._original.beside(self._section.hook)))[
                "apply"
            ]
        except Exception as error:
            raise ConfigError(
                f"plugins.integrator.hook must be a Python file with a function `apply`: {error!r}."
            ) from None
        return hook

    def _check_failure(self) -> str:
        return run_check(self._check, self.tree.root, self._section.build_timeout_ms / 1000) if self._check else ""

    def entry_of(self, result: Result) -> Entry | None:
        """None if it is in C already."""
        named = self.catalogue.index.by_name.get(result.function, [])
        found = [entry for entry in named if entry.target == result.object] or named
        if len(found) != 1:
            raise UnsupportedError(f"The committed project has {'no' if not found else 'more than one'} such function")
        return found[0] if found[0].status != "matched" else None

    def _setup(self, entry: Entry, home: Home) -> Setup:
        return self._probes.setup(replace(self.catalogue.task(entry), home=home))

    def _ways(self, entry: Entry, site: Site, result: Result) -> Iterator[list[Change]]:
        task, home = self.catalogue.task(entry), Home(site.unit, site.place)
        setup = self._setup(entry, home)
        is_moving = task.home is not None and task.home.unit.source != site.unit.source
        fitting = Fitting(setup, site, entry.name, setup.translation(task.home) if task.home and is_moving else None)
        yield from list(fitting.ways(result.source or ""))
        # The file's declarations differ too much, so it is matched again under them.
        drafts, hoisted = (
            (Draft(result.source or "", result.by_llm),),
            fitting.hoisted([*entry.code.symbols, entry.name]),
        )
        again = replace(task, home=home._replace(extra=hoisted), drafts=drafts, twins=(), rebuilds=False)
        with prepared(self.config) as fresh:
            plan = Plan(replace(setup, scratch=fresh.scratch), _REMATCHING, Options(self.config.settings.budget))
            found = run_job(plan, again, lambda _: None)
        if isinstance(found, Result) and found.status == "matched" and found.source:
            yield next(fitting.ways(found.source))

    def _target(self, entry: Entry) -> Function:
        is_own = entry.target == entry.unit.object and entry.unit.recipe.compile
        return read_function(
            self._verifier.before(entry.unit) if is_own else load_object(self.tree.root / entry.target), entry.name
        )

    def _verify(self, entry: Entry, target: Function, units: list[Unit]) -> str:
        changed = self.tree.changed_sources()
        units = list(
            dict.fromkeys([*units, *(unit for unit in self.catalogue.index.layout.units if unit.source in changed)])
        )
        units = [unit for unit in units if unit.recipe.compile and (self.tree.root / unit.source).is_file()]
        fault, self._objects = self._verifier.fault(entry, target, units, bool(self._check))
        return fault or self._check_failure()

    def _commit(self, entry: Entry, result: Result, by_llm: bool) -> None:
        verified = "its object, and by the project's check" if self._check else "its object only"
        hand = "An LLM had a hand in it." if by_llm else "No LLM had a hand in it."
        subject = _filled(self._section.commit_message_template, entry.name)
        message = f"{subject}\n\nFound by suiko's {result.engine} stage. {hand}\nVerified by {verified}."
        self.tree.commit(self.tree.changed_sources(), message, moves_branch=not self._is_dry)
        self._verifier.keep(self._objects)

    def apply(self, entry: Entry, result: Result) -> str:
        """Gives why it could not be kept."""
        try:
            return self._apply(entry, result)
        finally:
            self.tree.undo()

    def _apply(self, entry: Entry, result: Result) -> str:
        target, faults = self._target(entry), []
        if self._hook and self._run_hook(self._hook, entry, result) is not False:
            if not (fault := self._verify(entry, target, [entry.unit])):
                self._commit(entry, result, result.by_llm)
            return fault
        for site in placing.sites(self.catalogue.index, entry, bool(self._check)):
            # An assembly file that git does not have is generated, and is not suiko's to remove.
            others = (
                change for change in site.others if change.text is not None or self.tree.is_tracked(change.place.file)
            )
            site, units, tried = site._replace(others=tuple(others)), [entry.unit, site.unit], list[list[Change]]()
            if not all(
                self.tree.is_tracked(place.file) for place in (site.place, *(other.place for other in site.others))
            ):
                raise UnsupportedError(f"{entry.file} is not in git. Change what generates it, and add the C by hand")
            if not site.unit.recipe.compile:
                raise UnsupportedError("The build cannot be read, so its file cannot be verified. Set global.build")
            self._verifier.before(site.unit)
            for changes in self._ways(entry, site, result):
                if changes not in tried:
                    tried.append(changes)
                    placing.write(self.tree.root, changes)
                    if not (fault := self._verify(entry, target, units)):
                        self._commit(entry, result, result.by_llm)
                        return ""
                    faults.append(fault)
                    self.tree.undo()
            if self._repaired(entry, target, units, tried[0]):
                self._commit(entry, result, by_llm=True)
                return ""
            self.tree.undo()
        return faults[0]

    def _run_hook(self, hook: Callable[[str, str, Path], object], entry: Entry, result: Result) -> object:
        try:
            return hook(entry.name, result.source or "", self.tree.root)
        except Exception as error:
            raise ScriptError(f"The hook failed: {error!r}") from None

    def _repaired(self, entry: Entry, target: Function, units: list[Unit], changes: list[Change]) -> bool:
        if not self._section.ai_build_fix.enable:
            return False
        from suiko.stages.agent.consulting import meter_of
        from suiko.stages.integrate import build_fix

        if (section := build_fix.settings(self.config)) is None:
            return False
        placing.write(self.tree.root, changes)
        meter, own = meter_of(section, self._unprobed.scratch, None), {change.place.file for change in changes}

        def may_edit(path: str) -> bool:
            """Only the project's check can vouch for what a header does to other files."""
            return bool(self._check) or path in own

        try:
            return build_fix.repair(
                self.config, section, meter, self.tree, may_edit, lambda: self._verify(entry, target, units)
            )
        finally:
            spent = f"{section.model} worked on the build, for at most ${meter.charged:.2f}."
            self._say(f"{entry.name}: {spent} {meter.ledger.halted}".strip())


def _write_out(config: Config, result: Result, reason: str) -> str:
    path = config.beside(config.settings.output_dir) / RUNS_FOLDER / "unapplied" / f"{result.function}.c"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, result.source or "")
    return f"{reason.rstrip('.')}.\nIts C is in {files.relative(config.root, path)}"


def _publish(config: Config, outcome: Outcome, say: Say) -> None:
    section, names = (
        config.plugins.integrator,
        ", ".join(outcome.applied[:3]) + " and more" * (len(outcome.applied) > 3),
    )
    if section.auto_action != "commit":
        worktree.git(config.root, "push", "--quiet", "origin", f"refs/heads/{outcome.branch}")
        say(f"Pushed {outcome.branch} to origin.")
    if section.auto_action == "pr":
        title, body = _filled(section.pr.title, names), _filled(section.pr.body, names) or "\n".join(outcome.applied)
        command = ["gh", "pr", "create", f"--head={outcome.branch}", f"--title={title}", f"--body={body}"]
        done = process.run(command, what="gh", timeout=120, folder=config.root)
        if done.status and "already exists" not in done.errors:
            raise ScriptError(f"The branch is pushed, but gh made no pull request: {done.errors.strip()[-400:]}")
        say((done.output or done.errors).strip())


def _apply_all(
    applier: _Applier, matches: Sequence[Result], outcome: Outcome, say: Say
) -> Iterator[tuple[Result, str]]:
    """Gives those that are left, with the reasons. One in the midst of an assembly file waits for its neighbour."""
    waiting = list(matches)
    while True:
        blocked, count = [], len(outcome.applied)
        for result in waiting:
            try:
                if (entry := applier.entry_of(result)) is None:
                    outcome.present.append(result.function)
                elif fault := applier.apply(entry, result):
                    yield result, fault
                else:
                    outcome.applied.append(result.function)
                    say(f"Applied {result.function}")
            except UnsupportedError as error:
                blocked.append((result, str(error)))
            except SuikoError as error:
                yield result, str(error)
        if not blocked or len(outcome.applied) == count:
            yield from blocked
            return
        waiting = [result for result, _ in blocked]


def apply_matches(config: Config, matches: Sequence[Result], say: Say, is_dry: bool = False) -> Outcome:
    outputs = set[str]()
    with suppress(SuikoError):
        outputs = {unit.object.partition("/")[0] for unit in load_layout(config).units}
    outcome, wanted = Outcome(), _filled(config.plugins.integrator.branch_template, matches[0].function)
    with worktree.opened(config.root, wanted, outputs) as tree, prepared(replace(config, root=tree.root)) as setup:
        outcome.branch = tree.branch
        for result, reason in _apply_all(_Applier(config, tree, setup, say, is_dry), matches, outcome, say):
            outcome.left[result.function] = _write_out(config, result, reason.replace(f"{tree.root}/", ""))
            say(f"Left {result.function}: " + outcome.left[result.function].replace("\n", "\n    "))
        outcome.patch = tree.git("diff", "--no-ext-diff", "--no-color", tree.start, "HEAD") if is_dry else ""
    counts = f"{len(outcome.applied)} of {len(matches) - len(outcome.present)} matches"
    say(f"{counts} would apply." if is_dry else f"Committed {counts} to the branch {outcome.branch}.")
    if outcome.applied and not is_dry:
        _publish(config, outcome, say)
    return outcome
