"""The project's own check, and the bytes that its build links."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from suiko import workers
from suiko.config import Config
from suiko.errors import ObjectError, SuikoError
from suiko.judge import workspace
from suiko.machine.formats import elf
from suiko.machine.loading import OBJECT_SUFFIXES, load_object
from suiko.project import files
from suiko.project.layout import Layout
from suiko.project.steps import read_build
from suiko.stages.integrate.isolation import Sandbox
from suiko.stages.integrate.link_order import is_in_program
from suiko.stages.integrate.worktree import Worktree

_COMPARE_GOAL = re.compile(r"^compare\s*:", re.M)
_ARCHIVE_MAGIC = b"!<"
_MOST_SHOWN = 300
# In seconds since 1970. To ninja, 0 means that a file is missing.
_LONG_AGO = 86_400


class Checked(NamedTuple):
    failure: str = ""
    # The digest of each program or ROM that was linked again, by its path.
    linked: dict[str, bytes] = {}  # noqa: RUF012


def _linked_digest(path: Path) -> bytes | None:
    """None for what no linker made: objects, archives, and text such as maps, which names the functions' files."""
    if path.name.startswith(".") or path.name.lower().endswith(OBJECT_SUFFIXES) or not path.is_file():
        return None
    data = path.read_bytes()
    if data.startswith(_ARCHIVE_MAGIC) or b"\0" not in data:
        return None
    if not data.startswith(elf.MAGIC):
        return hashlib.sha256(data).digest()
    try:
        program = load_object(path)
    except ObjectError:
        return None
    digest = hashlib.sha256()
    for section in program.sections:
        # Symbols and debugging information change with the source, and are no part of the program.
        if is_in_program(section):
            digest.update(f"{section.address} {section.size}".encode() + section.data)
    return digest.digest() if program.is_linked else None


class ProjectCheck:
    """`verifyBuildScript`, or else the build. `script` is empty if there is none that can be used."""

    def __init__(self, config: Config, layout: Layout, tree: Worktree, original: Path) -> None:
        section = config.plugins.integrator
        self._tree, self._sandbox, self._timeout = tree, Sandbox(tree, original), section.build_timeout_ms / 1000
        self.script = section.verify_build_script.strip()
        self._is_users = bool(self.script)
        # As of the last commit.
        self._linked: dict[str, bytes] = {}
        # The objects that the build may have made of changes that were then undone.
        self._uncommitted: set[str] = set()
        self.why_unused = self._prepare(layout, original)
        if not self.why_unused and (failure := self._run()):
            self.why_unused = f"Even without a change: {failure}"
        if self.why_unused:
            self.script = ""

    def _prepare(self, layout: Layout, original: Path) -> str:
        """Gives why it must not be run."""
        root, build = self._tree.root, layout.build
        if not build or build.endswith(".json"):
            return "" if self._is_users else "The project has no check that can run in a worktree."
        described = "".join(files.read_text(root, path) for path in layout.scripts if (root / path).is_file())
        if str(original) in described and not self._is_users:
            return f"The build is not run, because it names {original} by its absolute path."
        goals = ["compare"] if "make" in shlex.split(build)[0] and _COMPARE_GOAL.search(described) else []
        try:
            steps = read_build(root, build, goals).steps
        except SuikoError as error:
            return f"The build is not run, because what it would write is not known. {error}"
        if outside := next(self._sandbox.escapes(steps), None):
            return f"The build is not run, because it would write {outside}, outside the worktree."
        self.script = self.script or " ".join([build, f"-j{workers.cores()}", *goals])
        return ""

    def _run(self) -> str:
        done = self._sandbox.run(self.script, self._timeout, self._is_users)
        if not done.status:
            return ""
        said = [*done.output.strip().splitlines()[-2:], *done.errors.strip().splitlines()[-4:]]
        return "\n".join([f"`{self.script.splitlines()[0]}` failed:", *(line[:_MOST_SHOWN] for line in said)])

    def _outdate(self, objects: Iterable[str]) -> None:
        """A makefile need not know of every file that a source includes, and would then keep the old object."""
        for path in objects:
            real = (self._tree.root / path).resolve()
            if real.is_relative_to(self._tree.holder) and real.is_file():
                os.utime(real, (_LONG_AGO, _LONG_AGO))

    def run(self, objects: Iterable[str]) -> Checked:
        """Goals and outputs can be called anything. What is linked is what the build writes once objects are new."""
        if not self.script:
            return Checked()
        root = self._tree.root
        self._uncommitted.update(objects)
        self._outdate(self._uncommitted)
        before = workspace.snapshot(root)
        if failure := self._run():
            return Checked(failure)
        digests = {str(path): _linked_digest(root / path) for path in sorted(workspace.changes(root, before))}
        return Checked("", {path: digest for path, digest in digests.items() if digest})

    def find_linked(self, objects: Iterable[str]) -> None:
        """Before any change."""
        checked = self.run(objects)
        self._linked, self._uncommitted = checked.linked, set()
        if checked.failure:
            self.script, self.why_unused = "", f"Even without a change: {checked.failure}"

    def forget_unsteady(self) -> bool:
        """With the change undone. A file that holds its time of linking proves nothing. True if there is one."""
        unsteady = self.differing(self.run(()))
        for path in unsteady:
            del self._linked[path]
        return bool(unsteady)

    @property
    def links(self) -> bool:
        return bool(self._linked)

    def compared(self, checked: Checked) -> list[str]:
        return [path for path in checked.linked if path in self._linked]

    def differing(self, checked: Checked) -> list[str]:
        return [path for path in self.compared(checked) if checked.linked[path] != self._linked[path]]

    def keep(self, checked: Checked) -> None:
        self._linked |= {path: checked.linked[path] for path in self.compared(checked)}
        self._uncommitted.clear()
