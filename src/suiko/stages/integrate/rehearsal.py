"""Applies one match and throws the commit away, to show early that `apply` works and how long it takes."""

import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from suiko import process
from suiko.config import Config
from suiko.errors import ConfigError, SuikoError
from suiko.project import files
from suiko.project.entries import Entry
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import update_types
from suiko.runs.job import Options
from suiko.runs.record import RUNS_FOLDER, Result
from suiko.runs.setup import Probes, prepared
from suiko.runs.tasks import Task
from suiko.stages.integrate import worktree
from suiko.stages.integrate.applying import staged
from suiko.stages.integrate.ordering import Request, Session, wants_a_commit_each
from suiko.stages.integrate.outcome import Outcome
from suiko.stages.integrate.repository import Branch, Repository
from suiko.stages.integrate.splitting import cuts
from suiko.stages.integrate.staging import Staging, filled
from suiko.stages.running import Plan, run_job
from suiko.tools.choosing import Filters, filtered
from suiko.tools.doctor import Finding

_STAGES, _OPTIONS = ["reuse", "lift", "search"], Options(budget=1, max_candidates=100)
# How many functions are tried for a match, and how many matches for one that applies.
_MOST_FUNCTIONS, _MOST_MATCHES = 6, 3
# About as much code as one piece of an assembly file has.
_PIECE_BYTES = 4096
# A match adds this share to its commit's time. One in a C file is compiled with all that file.
_SHARE_IN_ASSEMBLY, _SHARE_IN_C = 0.05, 0.25
# Opening the worktree includes reading the project, which may be done again after files were split.
_OPENINGS = 1.5


class Forecast:
    """How long it will take to apply the matches so far."""

    def __init__(self, opening_seconds: float, commit_seconds: float, commits_each: bool) -> None:
        self._commit_seconds, self._commits_each = commit_seconds, commits_each
        self._matches: set[Entry] = set()
        self._commits: set[object] = set()
        self.seconds = _OPENINGS * opening_seconds + commit_seconds

    def add(self, entry: Entry) -> None:
        if entry in self._matches:
            return
        is_in_assembly = files.is_assembly(entry.unit.source)
        piece = entry.code.offset // _PIECE_BYTES if is_in_assembly else 0
        commit = entry if self._commits_each else (entry.file, piece)
        share = _SHARE_IN_ASSEMBLY if is_in_assembly else _SHARE_IN_C
        self.seconds += self._commit_seconds * (share if commit in self._commits else 1)
        self._matches.add(entry)
        self._commits.add(commit)


class Rehearsal(NamedTuple):
    text: str
    # Whether there were matches, and none applied.
    has_failed: bool
    # What `apply` said of the project's check.
    remarks: list[str]
    forecast: Forecast


def _varied(tasks: Iterable[Task]) -> list[Task]:
    """The first of each file before the others, since what keeps one function out often holds for its file."""
    usable = [task for task in tasks if task.entry and task.entry.status == "unmatched" and not task.error]
    firsts = {task.folder: number for number, task in reversed(list(enumerate(usable)))}
    order = sorted(range(len(usable)), key=lambda number: firsts[usable[number].folder] != number)
    return [usable[number] for number in order[:_MOST_FUNCTIONS]]


def _quick_matches(config: Config, tasks: Sequence[Task]) -> Iterator[Result]:
    with prepared(config) as setup:
        probes = Probes(setup)
        for task in tasks:
            found = None
            # The run reports a compile command that fails.
            with suppress(SuikoError):
                found = run_job(Plan(probes.setup(task), _STAGES, _OPTIONS), task, lambda _: None)
            if isinstance(found, Result) and found.status == "matched":
                yield found


def _require_a_way_to_publish(config: Config, repository: Repository) -> None:
    section = config.plugins.integrator
    Branch(repository, filled(section.branch_template, "name"), is_pushed=section.auto_action != "commit")
    if section.auto_action != "commit" and "origin" not in repository.git("remote").split():
        raise ConfigError(f"autoAction is {section.auto_action}, but the repository has no remote `origin`. Add it.")
    if section.auto_action == "pr" and not shutil.which("gh"):
        raise ConfigError("autoAction is pr, but `gh` is not on PATH. Install it, or set autoAction to push.")


class _Tried(NamedTuple):
    # Empty if there was no match to try.
    function: str
    # Why it was not applied.
    fault: str
    seconds: float


def _apply_one(staging: Staging, request: Request, tasks: Sequence[Task], matches: Iterable[Result]) -> _Tried:
    """Gives the first that applies, or else the first."""
    chosen_cuts, failures = cuts.read_cuts(request.output / RUNS_FOLDER / cuts.FILE_NAME), []
    for match in matches:
        began, outcome = time.monotonic(), Outcome()
        left = list(Session(staging, request, chosen_cuts, outcome).apply([match]))
        if outcome.applied:
            return _Tried(match.function, "", time.monotonic() - began)
        failures += [_Tried(match.function, reason, time.monotonic() - began) for _, reason in left]
    if failures:
        return failures[0]._replace(fault=failures[0].fault.replace(f"{staging.tree.root}/", ""))
    began = time.monotonic()
    sources = {task.entry.unit.source for task in tasks[:1] if task.entry}
    staging.begin([unit for unit in staging.catalogue.index.layout.units if unit.source in sources])
    return _Tried("", "", time.monotonic() - began)


def rehearse(config: Config, tasks: Iterable[Task], request: Request) -> Rehearsal:
    """`tasks` come likeliest first. Raises `SuikoError` for what would stop `apply` as a whole."""
    config, repository, chosen = config.with_model(None, None, no_llm=True), Repository(config.root), _varied(tasks)
    worktree.require_sources(repository)
    _require_a_way_to_publish(config, repository)
    update_types(config, chosen)
    began, remarks = time.monotonic(), list[str]()
    # From HEAD, since the branch may have the likeliest functions already.
    with (
        process.exclusive(config.root, "worktree"),
        staged(config, repository, repository.commit_of("HEAD"), remarks.append, lambda _: None) as staging,
    ):
        opening_seconds = time.monotonic() - began
        tried = _apply_one(staging, request, chosen, islice(_quick_matches(config, chosen), _MOST_MATCHES))
    if tried.fault:
        text = f"`suiko apply` would leave {tried.function}, and no other quick match applies. {tried.fault}"
    elif tried.function:
        text = f"`suiko apply` works: it would commit {tried.function}."
    else:
        text = "`suiko apply` can set up its worktree. No function matched quickly, so none was tried in it."
    remarks = [line for line in dict.fromkeys(remarks) if line != f"Applied {tried.function}"]
    forecast = Forecast(opening_seconds, tried.seconds, wants_a_commit_each(config))
    return Rehearsal(text, bool(tried.fault), remarks, forecast)


def with_rehearsal(config: Config, findings: Iterable[Finding]) -> Iterator[Finding]:
    """For `doctor`. Matching works without git, and where matches have to be placed by hand, so neither fails."""
    works = True
    for finding in findings:
        works = works and finding.passed is not False
        yield finding
    if not works:
        return
    try:
        worktree.require_sources(Repository(config.root))
    except SuikoError as error:
        yield Finding(None, f"`suiko apply` was not tried. {error}")
        return
    catalogue, filters = Catalogue(config), Filters().with_claims(config)
    waiting = [entry for entry in catalogue.index.entries if entry.status == "unmatched"]
    # Rating them would take longer, and small functions are the likeliest.
    smallest = sorted(filtered(catalogue, waiting, filters), key=lambda entry: entry.code.instructions)
    try:
        rehearsal = rehearse(
            config, map(catalogue.task, smallest), Request(config.beside(config.settings.output_dir), filters)
        )
    except SuikoError as error:
        yield Finding(False, f"`suiko apply` would fail. {error}")
        return
    yield from (Finding(None, remark) for remark in rehearsal.remarks)
    yield Finding(None if rehearsal.has_failed else True, rehearsal.text)
