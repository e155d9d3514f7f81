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
from suiko.stages.integrate.worktree import Worktree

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
        self.check = ProjectCheck(setup.config, load_layout(setup.config), tree, original.root)
        self.probes = Probes(setup)
        self._is_link_steady, self._is_proved_by_link = False, True
        self.read_project()

    def read_project(self) -> None:
        """At first, and again when its list of files has changed."""
        self.tree.undo()
        refresh_objects(self.tree, self.setup)
        self.catalogue = Catalogue(self.setup.config, is_exam=True)
        self.verifier = Verifier(self.catalogue.index, self.setup)

    def begin(self, objects: Collection[str]) -> None:
        """Finds what the build links these objects into, and says how they will be verified."""
        check = self.check
        if objects:
            check.find_linked(objects)
            self.tree.undo()
        if check.why_unused:
            self.say(f"Relying on the objects alone. {check.why_unused}")
        elif objects and not check.links:
            self.say(f"`{check.script.splitlines()[0]}` links nothing, so the objects are compared in link order.")

    def write(self, changes: Iterable[Change]) -> set[str]:
        """Gives the paths by which git knows the files."""
        real = [
            change if change.text is None else change.to(self.tree.editable(change.place.file)) for change in changes
        ]
        placing.write(self.tree.root, real)
        return {change.place.file for change in real}

    def _differing(self, checked: Checked) -> list[str]:
        if self.check.differing(checked) and not self._is_link_steady:
            # Once, before a match is blamed: does the build link the same bytes twice?
            self._is_link_steady = True
            with self.tree.set_aside():
                if self.check.forget_unsteady():
                    self.say("The build does not link the same bytes twice, so what differs is not compared.")
        return self.check.differing(checked)

    def confirm(self, units: Iterable[Unit], layout_fault: str = "", keeps_bytes: bool = True) -> str:
        """Runs the project's check on all that is staged, and gives what is wrong.

        `layout_fault` is what the objects alone say. A linked program that has the same bytes overrules that.
        """
        check = self.check
        if layout_fault and not (keeps_bytes and check.links):
            return layout_fault
        checked = check.run(unit.object for unit in units)
        if checked.failure:
            return checked.failure
        if check.script and (rewritten := self.tree.changed_since_staging()):
            return f"The build writes {rewritten[0]}. Change what generates it, and add the C by hand."
        if keeps_bytes and (differing := self._differing(checked)):
            return f"It changes the bytes of {differing[0]}."
        is_proved = keeps_bytes and bool(check.compared(checked))
        if layout_fault and not is_proved:
            return layout_fault
        check.keep(checked)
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
        if self._is_proved_by_link:
            verified = f"{its}, and by the project's check, which links the same bytes"
        elif self.check.script:
            verified = f"{its}, and by the project's check; no linked program was compared"
        else:
            verified = f"{its} only"
        by_llm = [result.function for result in (*matches, *drafts) if result.by_llm]
        hand = f"No LLM had a hand in {them}."
        if by_llm:
            hand = f"An LLM had a hand in {'it' if len(matches) + len(drafts) == 1 else ', '.join(by_llm)}."
        paragraphs = [
            self._subject(matches, sources),
            "\n".join(result.function for result in matches) if len(matches) > 1 else "",
            f"Near misses are kept as drafts: {len(drafts)}." if drafts else "",
            f"{credit([result.engine or 'lift' for result in matches])} {hand}\nVerified by {verified}.",
        ]
        self._keep(self.tree.commit("\n\n".join(filter(None, paragraphs))))
        self._is_proved_by_link = True
