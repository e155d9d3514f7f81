"""Turns one piece of an assembly file into C files, with as many of its matches as can be verified."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from suiko import process
from suiko.c.translation import Place
from suiko.errors import ObjectError, ScriptError, UnsupportedError
from suiko.judge.compiler import Compiler
from suiko.machine.function import read_function
from suiko.project import files
from suiko.project.contexts.homes import home_among_headers
from suiko.project.entries import Entry
from suiko.project.linking import linker_scripts
from suiko.project.recipes import Unit, read_units
from suiko.project.steps import read_build
from suiko.runs.record import Result
from suiko.runs.setup import Setup
from suiko.stages.integrate import placing
from suiko.stages.integrate.placing import Change
from suiko.stages.integrate.splitting import listings
from suiko.stages.integrate.splitting.composing import Composer
from suiko.stages.integrate.splitting.cuts import Cutter, Piece
from suiko.stages.integrate.splitting.dividing import Division, Run
from suiko.stages.integrate.splitting.includes import Headers
from suiko.stages.integrate.splitting.merging import compose
from suiko.stages.integrate.splitting.stubs import StubForm, find_form
from suiko.stages.integrate.staging import Staging
from suiko.stages.integrate.verifying import Objects
from suiko.stages.integrate.writing.formatting import formatted

# With more in one piece, the fault lies with the form of stub.
_MOST_BAD_STUBS = 3


class Split(NamedTuple):
    # The matches that are now C, and the near misses that are now drafts.
    applied: list[Result]
    drafts: list[Result]
    # The new C files.
    units: list[Unit]
    # By function, why a match is not C.
    faults: dict[str, str]
    # Those of them that only did not fit. They are stubs now, which `apply` has more ways to fill.
    stubbed: list[str]


class _Tried(NamedTuple):
    fault: str = ""
    # The functions that are seen to be the cause, and how.
    blamed: dict[str, str] | None = None
    runs: Sequence[Run] = ()
    objects: Objects | None = None


class Splitter:
    """For the project as `staging` last read it. Pieces of a file are split off in their order."""

    def __init__(self, staging: Staging, cuts: Mapping[str, str]) -> None:
        self.staging, self.index = staging, staging.catalogue.index
        self.cutter = Cutter(self.index, cuts)
        self.linker_scripts = list(filter(staging.tree.is_editable, linker_scripts(self.index.root)))
        self.makefiles = list(filter(staging.tree.is_editable, self.index.layout.scripts))

    def obstacle(self, unit: Unit) -> str:
        """Why no part of the file can be split off."""
        source, build = unit.source, self.index.layout.build
        if not self.staging.tree.is_editable(source):
            generic = f"{source} is not in git. Change what generates it, and add the C by hand"
            return listings.splat_advice(self.index.root, source) or generic
        if unit.target or not unit.recipe.compile or "make" not in build.partition(" ")[0]:
            return f"It is in {source}, and suiko can add files only to a build by make. Split the file there"
        if not self.code_patterns(unit) and not self.staging.check.links:
            return f"It is in {source}, which no linker script lists, and nothing links. Split the file there"
        return ""

    def code_patterns(self, unit: Unit) -> list[str]:
        return listings.code_patterns(self.index.root, self.linker_scripts, unit)

    @cached_property
    def form(self) -> StubForm | None:
        return find_form(self.index, self.staging.tree.is_tracked)

    @cached_property
    def setup(self) -> Setup:
        task = self.staging.catalogue.task(next(entry for entry in self.index.entries if entry.status == "unmatched"))
        return self.staging.probes.setup(replace(task, home=home_among_headers(self.index)))

    @cached_property
    def headers(self) -> Headers:
        return Headers(self.setup, self.index)

    def split(self, piece: Piece, results: Mapping[Entry, Result], keeps_end: bool) -> Split:
        """`results` has matches and near misses. What is verified is accepted, and left for the caller to commit."""
        try:
            return _PieceSplitter(self, piece, results, keeps_end).split()
        finally:
            self.staging.tree.undo()


class _PieceSplitter:
    def __init__(self, splitter: Splitter, piece: Piece, results: Mapping[Entry, Result], keeps_end: bool) -> None:
        self._splitter, self._staging, self._tree = splitter, splitter.staging, splitter.staging.tree
        self._unit, self._form, self._keeps_end = piece.entries[0].unit, splitter.form, keeps_end
        self._root, built = self._tree.root, self._staging.verifier.before(self._unit)
        entries = {entry.name: entry for entry in splitter.cutter.entries(self._unit)}
        self._division = Division(self._root, self._unit, built, entries, piece, splitter.cutter.alignment(self._unit))
        self._results = {entry.name: results[entry] for entry in piece.entries if entry in results}
        self._matches = [name for name, result in self._results.items() if result.status == "matched"]
        self._faults = {name: fault for name in self._matches if (fault := self._division.obstacle(name))}
        isa = entries[self._matches[0]].code.isa
        usable = [name for name in self._results if name not in self._faults and self._has_a_place(name, isa)]
        self._targets = {name: read_function(built, name) for name in usable}
        with Compiler(splitter.setup.toolchain) as compiler:
            composer = Composer(
                splitter.headers, splitter.setup, compiler, self._targets, self._staging.verifier.project
            )
            self._composition = compose([self._results[name] for name in usable], composer)
        self._may_be_static = self._unused_elsewhere() if self._staging.style.has_statics else set()
        self._patterns = splitter.code_patterns(self._unit)
        self._has_tried_stubs = False
        # By the new sources, and the way in which they were listed.
        self._dry_runs: dict[tuple[tuple[str, ...], int], dict[str, Unit]] = {}

    def _unused_elsewhere(self) -> set[str]:
        """The matches that no other file names. The text is searched, since other versions and data are not built."""
        patterns = [f"-e{name}" for name in self._matches]
        others = ["--", ".", f":(exclude,literal){self._unit.source}"]
        named = self._tree.git(
            "grep", "-FIhow", "--no-color", "--no-line-number", "--no-column", *patterns, *others, may_fail=True
        )
        return set(self._matches).difference(named.split())

    def _statics(self, run: Run, in_c: Sequence[str]) -> set[str]:
        """Those that this file's C uses, and nothing else does."""
        file, used_in_c, used_outside = self._division.file, set[str](), set[str]()
        for block in file.blocks if self._may_be_static else ():
            is_inside = block in run.blocks and block.name in in_c
            (used_in_c if is_inside else used_outside).update(set(file.words(block.lines)) - {block.name})
        return self._may_be_static.intersection(in_c, used_in_c).difference(used_outside, file.words(file.data))

    def _has_a_place(self, name: str, isa: str) -> bool:
        block, form = self._division.blocks.get(name), self._form
        return name in self._matches or bool(
            block and form and form.keeps_drafts and self._division.can_be_stub(block, form, isa)
        )

    def split(self) -> Split:
        obstacles = set(self._faults)
        self._faults |= self._composition.faults
        fitted = sorted(self._composition.fitted, key=lambda name: name not in self._matches)
        chosen, tried = self._most_that_verify(fitted)
        in_c_files = {block.name for run in tried.runs if run.is_c for block in run.blocks}
        results = [self._results[name] for name in chosen if name in in_c_files]
        applied = [result for result in results if result.status == "matched"]
        if applied:
            self._staging.accept(tried.objects or {})
        faults = {name: self._faults[name] for name in self._matches if name not in chosen}
        return Split(
            applied,
            [result for result in results if result.status != "matched"],
            [unit for unit in tried.objects or () if files.is_c(unit.source)],
            faults,
            [name for name in faults if name in in_c_files and name not in obstacles],
        )

    def _most_that_verify(self, names: list[str]) -> tuple[list[str], _Tried]:
        """All at once, and after a failure by halves. What it gives is staged."""
        chosen, pending, latest = list[str](), [names], _Tried()
        while pending:
            group = pending.pop()
            if not any(name in self._matches for name in (*chosen, *group)):
                continue
            latest = self._try([*chosen, *group])
            if not latest.fault:
                chosen += group
                continue
            had_stubs = self._form is not None
            pending += self._groups_after_failure(latest, chosen, group)
            if had_stubs and self._form is None:
                # Without stubs the files are other ones, and have no place for drafts.
                chosen, pending = [], [[name for name in names if name in self._matches and name not in self._faults]]
        if not chosen:
            return [], _Tried()
        latest = self._try(chosen) if latest.fault else latest
        if latest.fault:
            raise ScriptError(latest.fault)
        return chosen, latest

    def _groups_after_failure(self, tried: _Tried, chosen: list[str], group: list[str]) -> list[list[str]]:
        """Notes what is to blame, and gives what to try in the group's place, the last first."""
        if self._may_be_static:
            # A compiler may inline a static function, or call it in another way.
            self._may_be_static = set()
            return [group]
        if blamed := {name: fault for name, fault in (tried.blamed or {}).items() if name in group}:
            self._faults |= blamed
            return [[name for name in group if name not in blamed]]
        if bad_stubs := self._new_bad_stubs(tried, chosen):
            self._division.not_stubs |= bad_stubs
            return [group]
        if self._form and not self._has_tried_stubs:
            # If the stubs themselves do not work here, every half would fail.
            self._has_tried_stubs = True
            if self._verify(self._runs([*chosen, *group]), []).fault:
                self._form = None
            return [group]
        if len(group) > 1:
            return [group[len(group) // 2 :], group[: len(group) // 2]]
        self._faults |= dict.fromkeys(group, tried.fault)
        return []

    def _new_bad_stubs(self, tried: _Tried, chosen: Sequence[str]) -> set[str]:
        """Those that assemble to other bytes as stubs, and so stay in an assembly file."""
        known = self._division.not_stubs
        if not self._form or len(known) >= _MOST_BAD_STUBS:
            return set()
        stubs = {block.name for run in tried.runs if run.is_c for block in run.blocks}.difference(chosen)
        return stubs.intersection(tried.blamed or ()) - known

    def _runs(self, names: Sequence[str]) -> list[Run]:
        self._tree.undo()
        return self._division.runs([name for name in names if name in self._matches], self._form, self._keeps_end)

    def _try(self, names: list[str]) -> _Tried:
        runs = self._runs(names)
        in_assembly = [block.name for run in runs if not run.is_c for block in run.blocks]
        if stranded := [name for name in in_assembly if name in names and name in self._matches]:
            fault = "No object can begin or end beside it, and its neighbour is not C. Match that too"
            return _Tried(fault, dict.fromkeys(stranded, fault))
        return self._verify(runs, names)

    def _verify(self, runs: Sequence[Run], names: Sequence[str]) -> _Tried:
        """Writes the runs, with the C of the functions that are named and stubs for the others."""
        matches = [name for name in names if name in self._matches]
        units, verifier = self._write(runs, names, matches), self._staging.verifier
        try:
            objects = {unit: verifier.built(unit) for unit in units}
            homes = {block.name: unit for run, unit in zip(runs, units, strict=False) for block in run.blocks}
            targets = {name: self._targets[name] for name in matches}
            if blamed := verifier.mismatches(targets, homes, objects):
                return _Tried(next(iter(blamed.values())), blamed)
        except (ScriptError, ObjectError) as error:
            return _Tried(str(error).replace(" as it stands. Correct it, and build again.", " with it:"))
        layout_fault, culprit = self._layout_fault(objects, matches)
        fault = self._staging.confirm(units, layout_fault)
        return _Tried(fault, {culprit: layout_fault} if fault and culprit else None, runs, objects)

    def _layout_fault(self, objects: Objects, matches: Sequence[str]) -> tuple[str, str]:
        """With the function that is its likely cause."""
        code = {part.name for file in objects.values() for part in file.sections if part.is_code and part.size}
        if all(any(fnmatchcase(name, pattern) for pattern in self._patterns) for name in code):
            return self._staging.verifier.split_fault(self._unit, objects, matches)
        return "Neither a linker script nor a link shows where the new code would go.", ""

    def _c_file(self, run: Run, names: Sequence[str]) -> str:
        composition, form, parts = self._composition, self._form, {}
        for block in run.blocks:
            name = block.name
            code = composition.fitted[name] if name in names else ""
            if code and name in self._matches:
                comments = self._division.file.comments_above(block)
                parts[name] = "".join(f"/* {comment.replace('*/', '* /')} */\n" for comment in comments) + code
            else:
                assert form
                macros = self._splitter.headers.expanded.macros
                parts[name] = form.written(form.path(run.source, name), composition.head(name), code, macros)
        has_heads = bool(form and form.has_head)
        defined = [name for name in parts if has_heads or (name in names and name in self._matches)]
        statics = self._statics(run, [name for name in parts if name in names and name in self._matches])
        return formatted(
            composition.text(parts, defined, statics, self._staging.style), self._tree.new_path(run.source)
        )

    def _write(self, runs: Sequence[Run], names: Sequence[str], matches: Sequence[str]) -> list[Unit]:
        """Gives the units that take the old one's place, in link order."""
        old, root, scripts = self._unit, self._root, self._splitter.linker_scripts
        edits = self._division.edits(runs, matches, self._form, lambda run: self._c_file(run, names))
        sources, old_objects = [run.source for run in runs], self._staging.objects_of(old)
        if old.source not in sources:
            if self._division.file.has_data or listings.is_named_beyond_code(root, scripts, old_objects):
                sources.append(old.source)
            else:
                edits.changes = [Change(Place(old.source, 1, 0), None)]
        ending = placing.line_ending((root / old.source).read_bytes())
        for path, text in edits.created.items():
            self._tree.create(path, process.encode(text).replace(b"\n", ending))
        self._tree.stage([*edits.created, *self._staging.write(edits.changes)])
        units = self._list_in_build(sources)
        self._tree.stage(self._staging.write(listings.in_linker_scripts(root, scripts, old_objects, units)))
        return units

    def _read_units(self, sources: Sequence[str]) -> dict[str, Unit]:
        """The build is asked, since its rules decide each file's flags and object."""
        build, stems = read_build(self._root, self._splitter.index.layout.build), set(map(files.stem, sources))
        steps = [step for step in build.steps if files.stem(step.output) in stems]
        return {unit.source: unit for unit in read_units(self._root, build._replace(steps=steps))}

    def _ways_to_list(self, sources: Sequence[str]) -> Iterator[None]:
        """Edits the makefiles in each way in turn. Most find new C files by themselves, and must not get them twice."""
        root, makefiles = self._root, self._splitter.makefiles
        assembly, c = ([source for source in sources if files.is_c(source) == is_c] for is_c in (False, True))
        without_c = listings.in_place_of(root, makefiles, self._unit, assembly)
        with_c = listings.in_place_of(root, makefiles, self._unit, sources)
        self._tree.stage(edited := self._staging.write(without_c))
        yield
        if with_c != without_c:
            self._tree.git("--literal-pathspecs", "checkout", "HEAD", "--", *edited)
            changes = with_c
        else:
            changes = listings.after_a_c_file(root, makefiles, self._splitter.index.layout.units, c)
        if changes:
            self._tree.stage(self._staging.write(changes))
            yield

    def _list_in_build(self, sources: Sequence[str]) -> list[Unit]:
        known: dict[str, Unit] = {}
        for way, _ in enumerate(self._ways_to_list(sources)):
            if (tuple(sources), way) not in self._dry_runs:
                self._dry_runs[tuple(sources), way] = self._read_units(sources)
            known = self._dry_runs[tuple(sources), way]
            if all(source in known for source in sources):
                return [known[source] for source in sources]
        missing = next(source for source in sources if source not in known)
        folder = os.path.dirname(missing) or "."
        raise UnsupportedError(f"The build does not take in a new file in {folder}. Name another folder in cuts.yaml")
