"""Keeps the project's build, run in the worktree, from writing anything of the user's.

What the build says that it will write is checked beforehand. What its programs write unannounced is refused by the
kernel, where it can do that.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from suiko import process
from suiko.judge.confinement import confined, shared_folders
from suiko.judge.written import written_from
from suiko.project.steps import Step
from suiko.stages.integrate.worktree import Worktree


class Sandbox:
    def __init__(self, tree: Worktree, original: Path) -> None:
        self._tree = tree
        self._writable = [tree.holder, *shared_folders(original)]

    def _written_outside(self, folder: str, script: str) -> Iterator[Path]:
        expanded = os.path.expandvars(script.replace(" ~/", f" {Path.home()}/"))
        for word in written_from(str(self._tree.root / folder), expanded):
            path = Path(os.path.realpath(word))
            if not any(map(path.is_relative_to, self._writable)):
                yield path

    def escapes(self, steps: list[Step]) -> Iterator[Path]:
        """The files outside the worktree that a build would write."""
        for step in steps:
            output = Path(os.path.realpath(self._tree.root / step.output))
            if not output.is_relative_to(self._tree.holder):
                yield output
            for command in step.commands:
                yield from self._written_outside(step.folder, command)

    def run(self, script: str, timeout: float, is_users: bool) -> process.Finished:
        """A script of the user's own that names a file outside, to write it, is taken at its word."""
        filled, variables = process.fill_script(script, {"worktreePath": str(self._tree.root)})
        command = ["bash", "-ec", filled]
        if not (is_users and any(self._written_outside(".", script))):
            command = confined(command, self._writable)
        with tempfile.TemporaryDirectory(dir=self._tree.holder) as temporary:
            # A linked virtual environment is the user's, and Python would write its caches there.
            variables |= {"MAKEFLAGS": "", "TMPDIR": temporary, "PYTHONPYCACHEPREFIX": str(self._tree.holder / ".pyc")}
            root = self._tree.root
            return process.run(command, what="The project's check", timeout=timeout, folder=root, variables=variables)
