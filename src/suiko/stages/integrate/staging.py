"""Gathers verified changes in a worktree, and makes one commit of those that belong together."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from suiko.config import Config
from suiko.project.layout import load_layout
from suiko.project.recipes import Unit
from suiko.runs.catalogue import Catalogue
from suiko.runs.record import Result
from suiko.runs.setup import Probes, Setup
from suiko.stages.integrate import placing
from suiko.stages.integrate.checking import Checked, ProjectCheck
from suiko.stages.integrate.placing import Change
from suiko.stages.integrate.refreshing import refresh_objects, store_object
from suiko.stages.integrate.repository import credit
from suiko.stages.integrate.verifying import Objects, Verifier
from suiko.stages.integrate.versions import Version
from suiko.stages.integrate.worktree import Worktree
from suiko.stages.integrate.writing.style import find_style

Say = Callable[[str], None]


def filled(template: str, function: str) -> str:
    values = {"functionName": function, "timestamp": time.strftime("%Y%m%d-%H%M%S")}
    return re.sub(r"\{\{\s*(functionName|timestamp)\s*\}\}", lambda match: values[match[1]], template)


class Mark(NamedTuple):
    """All that had been accepted at one time."""

    commit: str
    objects: Objects


class Staging:
    """A change is staged, verified, and then accepted or undone. A commit takes all that was accepted."""

    def __init__(self, original: Config, tree: Worktree, setup: Setup, say: Say, keep: Callable[[str], None]) -> None:
        """`keep` is given each commit."""
        self.original, self.tree, self.setup, self.say, self._keep = original, tree, setup, say, keep
        layout = load_layout(setup.config)
        self.check = ProjectCheck(setup.config, layout, tree, original.root)
        builds = filter(None, map(str.strip, original.plugins.integrator.other_builds))
        self._versions = [Version(build, setup.config, layout, tree, original.root) for build in builds]
        self.probes = Probes(setup)
        # The checks that are known to link the same bytes each time, in the files that they still compare.
        self._steady: set[ProjectCheck] = set()
        self._is_proved_by_link = True
        self.read_project()
        self.style = find_style(self.catalogue.index)

    def read_project(self) -> None:
        """At first, and again when its list of files has changed."""
        self.tree.undo()
        refresh_objects(self.tree, self.setup)
        self.catalogue = Catalogue(self.setup.config, is_exam=True)
        self.verifier = Verifier(self.catalogue.index, self.setup)

    def objects_of(self, unit: Unit) -> list[str]:
        """Its own, and then those that the other versions make of its source."""
        return [unit.object, *(path for version in self._versions for path in version.objects_of([unit]))]

    def begin(self, units: Collection[Unit]) -> None:
        """Finds what the builds link these units into, and says how they will be verified."""
        check = self.check
        if units:
            check.find_linked(unit.object for unit in units)
            for version in self._versions:
                version.check.find_linked(version.objects_of(units))
                version.require_working()
                if not version.check.links:
                    self.say(f"`{version.build}` links none of these files, so it only has to build.")
            self.tree.undo()
        if check.why_unused:
            self.say(f"Relying on the objects alone. {check.why_unused}")
        elif units and not check.links:
            self.say(f"`{check.script.splitlines()[0]}` links nothing, so the objects are compared in link order.")

    def write(self, changes: Iterable[Change]) -> set[str]:
        """Gives the paths by which git knows the files."""
        real = [
            change if change.text is None else change.to(self.tree.editable(change.place.file)) for change in changes
        ]
        placing.write(self.tree.root, real)
        return {change.place.file for change in real}

    def _differing(self, check: ProjectCheck, checked: Checked) -> list[str]:
        if check.differing(checked) and check not in self._steady:
            # Once, before a match is blamed: does the build link the same bytes twice?
            self._steady.add(check)
            with self.tree.set_aside():
                if check.forget_unsteady():
                    self.say("The build does not link the same bytes twice, so what differs is not compared.")
        return check.differing(checked)

    def _fault_of(self, check: ProjectCheck, checked: Checked, keeps_bytes: bool) -> str:
        if checked.failure:
            return checked.failure
        if check.script and (rewritten := self.tree.changed_since_staging()):
            return f"The build writes {rewritten[0]}. Change what generates it, and add the C by hand."
        if keeps_bytes and (differing := self._differing(check, checked)):
            return f"It changes the bytes of {differing[0]}."
        return ""

    def confirm(self, units: Collection[Unit], layout_fault: str = "", keeps_bytes: bool = True) -> str:
        """Runs the project's check on all that is staged, and then the other versions' builds. Gives what is wrong.

        `layout_fault` is what the objects alone say. A linked program that has the same bytes overrules that.
        """
        check = self.check
        if layout_fault and not (keeps_bytes and check.links):
            return layout_fault
        passed = {check: check.run(unit.object for unit in units)}
        if fault := self._fault_of(check, passed[check], keeps_bytes):
            return fault
        is_proved = keeps_bytes and bool(check.compared(passed[check]))
        if layout_fault and not is_proved:
            return layout_fault
        for version in self._versions:
            passed[version.check] = version.check.run(version.objects_of(units))
            if fault := self._fault_of(version.check, passed[version.check], keeps_bytes):
                return fault
        for one, checked in passed.items():
            one.keep(checked)
        self._is_proved_by_link &= is_proved
        return ""

    def accept(self, objects: Objects) -> None:
        self.tree.accept(credit(["apply"]))
        self.verifier.keep(objects)
        if not self.check.script:
            for unit, file in objects.items():
                store_object(self.tree, unit, file.data)

    def mark(self) -> Mark:
        return Mark(self.tree.head(), self.verifier.kept())

    def go_back(self, mark: Mark) -> None:
        self.tree.undo(mark.commit)
        self.verifier.forget_all_but(mark.objects)

    def _subject(self, matches: Sequence[Result], sources: Sequence[str]) -> str:
        template = self.original.plugins.integrator.commit_message_template
        if len(matches) == 1 or "functionName" not in template:
            return filled(template, matches[0].function)
        return f"Match {len(matches)} functions in {sources[0]}" + f" and {len(sources) - 1} more" * (len(sources) > 1)

    def commit(self, matches: Sequence[Result], sources: Sequence[str], drafts: Sequence[Result] = ()) -> None:
        """`sources` are the C files that the matches went into."""
        its, them = ("its object", "it") if len(matches) == 1 else ("their objects", "them")
        by_llm = [result.function for result in (*matches, *drafts) if result.by_llm]
        hand = f"No LLM had a hand in {them}."
        if by_llm:
            hand = f"An LLM had a hand in {'it' if len(matches) + len(drafts) == 1 else ', '.join(by_llm)}."
        paragraphs = [
            self._subject(matches, sources),
            "\n".join(result.function for result in matches) if len(matches) > 1 else "",
            f"Near misses are kept as drafts: {len(drafts)}." if drafts else "",
            f"{credit([result.engine or 'lift' for result in matches])} {hand}",
        ]
        self._commit("\n\n".join(filter(None, paragraphs)), its)

    def commit_tidying(self, subject: str) -> None:
        """Of a change that matches nothing."""
        self._commit(f"{subject}\n\n{credit(['apply'])}", "the objects")

    def _commit(self, message: str, objects: str) -> None:
        if self._is_proved_by_link:
            verified = f"{objects}, and by the project's check, which links the same bytes"
        elif self.check.script:
            verified = f"{objects}, and by the project's check; no linked program was compared"
        else:
            verified = f"{objects} only"
        if self._versions:
            verified += f". It was also built with {' and '.join(f'`{version.build}`' for version in self._versions)}"
        self._keep(self.tree.commit(f"{message}\nVerified by {verified}."))
        self._is_proved_by_link = True
