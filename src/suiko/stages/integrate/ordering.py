"""Decides which matches go in together, by which way, and in what order."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from suiko.config import Config
from suiko.errors import ConfigError, SuikoError
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.index import Index, load_index, some
from suiko.project.recipes import Unit
from suiko.runs.record import Result
from suiko.stages.integrate.applier import Applier, Match, Trial
from suiko.stages.integrate.naming_members import MemberNaming
from suiko.stages.integrate.outcome import Outcome
from suiko.stages.integrate.sharing import Sharing
from suiko.stages.integrate.splitting.cuts import Piece
from suiko.stages.integrate.splitting.includes import Headers
from suiko.stages.integrate.splitting.splitter import Splitter
from suiko.stages.integrate.staging import Staging
from suiko.tools.choosing import Filters, filtered, idle_skips, kept_out

# Matches that were not applied, each with the reason.
Left = Iterator[tuple[Result, str]]


class Request(NamedTuple):
    # Where `suiko-runs/` is.
    output: Path
    # The part of the project that may be changed.
    filters: Filters = Filters()
    # Whether the user named the functions.
    is_by_name: bool = False
    is_dry: bool = False
    # By `time.monotonic`. No commit is begun that would end after it.
    deadline: float = math.inf


def newest(index: Index, results: Iterable[Result]) -> list[tuple[Result, list[Entry]]]:
    """One for each function, with the entries that it may be for.

    Records may know a function by several objects, as when its file was renamed.
    """
    found: dict[Entry | str, tuple[Result, list[Entry]]] = {}
    for result in results:
        named = index.by_name.get(result.function, [])
        entries = [entry for entry in named if entry.target == result.object] or named
        if len(entries) == 1:
            # An older match that could have been for either of two functions says nothing more.
            found.pop(result.function, None)
        found[entries[0] if len(entries) == 1 else result.function] = result, entries
    return list(found.values())


def _by_file(matches: Iterable[Match]) -> list[list[Match]]:
    """Each in the order of its code."""
    groups: dict[tuple[Unit, str], list[Match]] = {}
    for match in matches:
        groups.setdefault((match.entry.unit, match.entry.file), []).append(match)
    return [sorted(group, key=lambda one: (one.entry.code.section, one.entry.code.offset)) for group in groups.values()]


def _is_in_assembly(match: Match) -> bool:
    return files.is_assembly(match.entry.unit.source)


def _may_be_draft(result: Result) -> bool:
    behaves_differently = result.behaviour is not None and result.behaviour.status == "different"
    return result.status != "matched" and bool(result.source) and not behaves_differently


def wants_a_commit_each(config: Config) -> bool:
    section = config.plugins.integrator
    has_template = "commit_message_template" in section.model_fields_set
    return bool(section.hook) or (has_template and "functionName" in section.commit_message_template)


class Session:
    def __init__(self, staging: Staging, request: Request, cuts: Mapping[str, str], outcome: Outcome) -> None:
        self._staging, self._request, self._cuts, self._outcome = staging, request, cuts, outcome
        self._applier = Applier(staging)
        self._commits_each = request.is_by_name or wants_a_commit_each(staging.original)
        self._began = time.monotonic()
        self._kept_out: set[str] = set()
        self._misses: list[Result] = []
        # Matches that did not fit their new files, and so became stubs there.
        self._stubbed: list[Match] = []
        self._has_split = False
        # The C files that splits have made, and the headers that they were written under.
        self._created: list[Unit] = []
        self._headers: Headers | None = None

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self._staging, self._cuts)

    @cached_property
    def _near_misses(self) -> dict[Entry, Result]:
        found = newest(self._staging.catalogue.index, self._misses)
        return {entries[0]: result for result, entries in found if len(entries) == 1}

    def _current(self, matches: Iterable[Match]) -> list[Match]:
        """After a split, functions are in other files, which the project has to be read again to know."""
        if self._has_split:
            self._staging.read_project()
            self._has_split = False
            for cached in ("_splitter", "_near_misses"):
                self.__dict__.pop(cached, None)
        by_name, found = self._staging.catalogue.index.by_name, []
        for entry, result in matches:
            waiting = [other for other in by_name.get(entry.name, ()) if other.status != "matched"]
            same = [other for other in waiting if other.unit == entry.unit] or waiting
            found.append(Match(same[0] if same else entry, result))
        return found

    def apply(self, results: Sequence[Result]) -> Left:
        catalogue, outcome, filters = self._staging.catalogue, self._outcome, self._request.filters
        self._kept_out = set(kept_out(catalogue, filters))
        self._misses = [result for result in results if _may_be_draft(result) and result.function not in self._kept_out]
        wanted, matches, homeless = self._wanted(), [], []
        for result, entries in newest(catalogue.index, (result for result in results if result.status == "matched")):
            if len(entries) == 1 and entries[0] in wanted and entries[0].status != "matched":
                matches.append(Match(entries[0], result))
            elif len(entries) != 1 and not (filters.paths or filters.ranges):
                homeless.append(result)
        yield from self._without_a_function(homeless)
        outcome.asked += len(matches)
        for entry in catalogue.index.entries:
            outcome.all_instructions += entry.code.instructions * (entry.status != "assembly")
            outcome.instructions_in_c += entry.code.instructions * (entry.status == "matched")
        self._staging.begin({match.entry.unit for match in matches})
        yield from self._one_by_one(matches) if self._commits_each else self._file_by_file(matches)
        self._name_members()
        self._share()

    def _name_members(self) -> None:
        if self._headers is None or time.monotonic() > self._request.deadline:
            return
        try:
            headers = MemberNaming(self._staging, self._headers, self._created).name()
        except SuikoError as error:
            self._staging.say(f"The project's structs stay as they are. {error}")
            return
        if headers:
            self._staging.commit_tidying("Name the members that the new files use")
            self._outcome.commits += 1
            self._staging.say(f"Named the members that the new files use, in {', '.join(headers)}")

    def _share(self) -> None:
        if self._headers is None or time.monotonic() > self._request.deadline:
            return
        try:
            sharing = Sharing(self._staging, self._headers, self._created)
            has_moved = sharing.move()
        except SuikoError as error:
            self._staging.say(f"What the new files share stays in each of them. {error}")
            return
        if has_moved:
            self._staging.commit_tidying(f"Declare what the new files share in {sharing.path}")
            self._outcome.commits += 1
            self._staging.say(f"Moved what the new files share to {sharing.path}")

    def _wanted(self) -> set[Entry]:
        catalogue, filters = self._staging.catalogue, self._request.filters
        wanted = set(filtered(catalogue, catalogue.index.entries, filters))
        if filters.paths and not wanted:
            raise ConfigError(f"No function is in {' or '.join(filters.paths)}. Check the path.")
        for warning in idle_skips(catalogue, filters):
            self._staging.say(warning)
        for name in self._cuts.keys() - catalogue.index.by_name.keys():
            self._staging.say(f"cuts.yaml names {name}, which is no function of the project, so no cut is made there.")
        return wanted

    def _without_a_function(self, results: list[Result]) -> Left:
        """Functions are renamed once they are C, and the runs that matched them keep the old names."""
        by_name, gone = self._staging.catalogue.index.by_name, set[str]()
        if results and not self._request.is_by_name:
            with suppress(SuikoError):
                uncommitted = load_index(self._staging.original).by_name
                gone = {result.function for result in results} - by_name.keys() - uncommitted.keys()
        if gone:
            self._staging.say(
                f"Matches of functions that have been renamed or removed are passed over: {some(sorted(gone))}."
            )
        for result in results:
            if result.function not in gone:
                self._outcome.asked += 1
                how_many = "more than one" if result.function in by_name else "no"
                yield result, f"The committed project has {how_many} such function"

    def _puts_off(self, matches: Sequence[Match]) -> bool:
        """Whether there is no time for their commit."""
        now, commits = time.monotonic(), self._outcome.commits
        usual_seconds = (now - self._began) / commits if commits else 0
        is_late = now + usual_seconds > self._request.deadline
        if is_late:
            self._outcome.put_off += [match.entry.name for match in matches]
        return is_late

    def _file_by_file(self, matches: list[Match]) -> Left:
        for group in _by_file(match for match in matches if not _is_in_assembly(match)):
            yield from self._into_c(group)
        for group in _by_file(filter(_is_in_assembly, matches)):
            yield from self._out_of_assembly(group)
        for group in _by_file(self._current(self._stubbed) if self._stubbed else ()):
            yield from self._into_c(group)

    def _one_by_one(self, matches: list[Match]) -> Left:
        """One in the midst of an assembly file waits for its neighbours, which may bring it to an end."""
        waiting, count = matches, 0
        while len(waiting) != count:
            count, in_time = len(waiting), (match for match in waiting if not self._puts_off([match]))
            trials = [self._committed(self._applier.add([match]))[0] for match in in_time]
            yield from ((trial.result, trial.fault) for trial in trials if trial.fault)
            waiting = [Match(trial.entry, trial.result) for trial in trials if not trial.has_site]
        for match in waiting:
            group = self._current([match])
            if _is_in_assembly(group[0]):
                yield from self._out_of_assembly(group)
            else:
                yield from self._into_c(group)

    def _into_c(self, matches: list[Match]) -> Left:
        if self._puts_off(matches):
            return
        trials = self._committed(self._applier.add(matches))
        yield from ((trial.result, trial.fault) for trial in trials if not trial.is_in)

    def _committed(self, trials: list[Trial]) -> list[Trial]:
        if placed := [trial for trial in trials if trial.is_in]:
            sources = list(dict.fromkeys(trial.source for trial in placed))
            self._commit([Match(trial.entry, trial.result) for trial in placed], sources)
        return trials

    def _commit(self, matches: Sequence[Match], sources: Sequence[str], drafts: Sequence[Result] = ()) -> None:
        results, outcome = [match.result for match in matches], self._outcome
        self._staging.commit(results, sources, drafts)
        outcome.commits += 1
        outcome.drafts += len(drafts)
        outcome.applied += [result.function for result in results]
        outcome.by_llm += [result.function for result in (*results, *drafts) if result.by_llm]
        outcome.instructions += sum(match.entry.code.instructions for match in matches)
        what = results[0].function if len(results) == 1 else f"{len(results)} functions in {', '.join(sources)}"
        self._staging.say(f"Applied {what}")

    def _moved_from_ends(self, matches: list[Match], entries: Sequence[Entry], only_into: str) -> list[Trial]:
        """Those that follow each other from the first of `entries` on, and from the last back."""
        waiting, trials = {match.entry: match for match in matches}, list[Trial]()
        for is_from_end in (False, True):
            tried = {trial.entry: trial for trial in trials}
            order = [entry for entry in entries if not (entry in tried and tried[entry].is_in)]
            order = order[::-1] if is_from_end else order
            run = takewhile(lambda entry: entry in waiting, order)
            if batch := [waiting[entry] for entry in run]:
                trials += [trial for trial in self._committed(self._applier.add(batch, only_into)) if trial.has_site]
                for trial in trials:
                    waiting.pop(trial.entry, None)
        return trials

    def _out_of_assembly(self, matches: list[Match]) -> Left:
        splitter, unit = self._splitter, matches[0].entry.unit
        if obstacle := splitter.obstacle(unit):
            yield from self._without_splitting(matches, obstacle)
            return
        waiting = dict(matches)
        pieces = [piece for piece in splitter.cutter.pieces(unit, self._kept_out) if waiting.keys() & piece.entries]
        commits = self._outcome.commits
        for position, piece in enumerate(pieces):
            own = [Match(entry, waiting[entry]) for entry in piece.entries if entry in waiting]
            if self._has_split and self._outcome.commits > commits and self._needs_fresh_index(piece, own[0].entry):
                later = {entry for other in pieces[position:] for entry in other.entries}
                for group in _by_file(self._current(match for match in matches if match.entry in later)):
                    yield from self._out_of_assembly(group)
                return
            yield from self._out_of_piece(piece, own, keeps_end=piece is not pieces[-1])

    def _without_splitting(self, matches: list[Match], obstacle: str) -> Left:
        if self._puts_off(matches):
            return
        unit = matches[0].entry.unit
        is_editable = self._staging.tree.is_editable(unit.source)
        trials = self._moved_from_ends(matches, self._splitter.cutter.entries(unit), "") if is_editable else []
        faults = {trial.entry: trial.fault for trial in trials}
        yield from ((result, fault) for entry, result in matches if (fault := faults.get(entry, obstacle)))

    def _joins_a_file(self, piece: Piece) -> bool:
        return (self._staging.tree.root / piece.path).exists()

    def _needs_fresh_index(self, piece: Piece, entry: Entry) -> bool:
        """After a split, what lies beside the piece, or where it lies, is no longer what the index says."""
        has_moved = entry.name not in self._staging.verifier.before(entry.unit).by_name
        return has_moved or self._joins_a_file(piece)

    def _out_of_piece(self, piece: Piece, matches: list[Match], keeps_end: bool) -> Left:
        if self._puts_off(matches):
            return
        if self._joins_a_file(piece):
            moved = {trial.entry for trial in self._moved_from_ends(matches, piece.entries, piece.path) if trial.is_in}
            matches = [match for match in matches if match.entry not in moved]
        if matches:
            yield from self._split_off(piece, matches, keeps_end)

    def _split_off(self, piece: Piece, matches: list[Match], keeps_end: bool) -> Left:
        try:
            split = self._splitter.split(piece, self._near_misses | dict(matches), keeps_end)
        except SuikoError as error:
            yield from ((match.result, str(error)) for match in matches)
            return
        if applied := [match for match in matches if match.entry.name not in split.faults]:
            self._has_split = True
            self._created += split.units
            self._headers = self._splitter.headers
            self._commit(applied, [unit.source for unit in split.units], split.drafts)
        for match in matches:
            if match.entry.name in split.stubbed:
                self._stubbed.append(match)
            elif match.entry.name in split.faults:
                yield match.result, split.faults[match.entry.name]
