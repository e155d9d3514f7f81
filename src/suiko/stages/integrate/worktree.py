"""A git worktree outside the project, with copies of the ignored files that its build needs."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from suiko import process
from suiko.errors import ScriptError, SuikoError
from suiko.project.store import fingerprint

_LEFT_OUT = frozenset({".git", ".suiko", "suiko-runs", "__pycache__"})
# Large, only read, and unable to work from another place.
_LINKED = frozenset({".venv", "venv", "node_modules"})
SOURCES = ("*.c", "*.h", "*.s", "*.inc")


def git(folder: Path, *arguments: str, may_fail: bool = False) -> str:
    command = ["git", "-c", "core.quotePath=false", *arguments]
    done = process.run(command, what="git", timeout=600, folder=folder, variables={"GIT_TERMINAL_PROMPT": "0"})
    if done.status and not may_fail:
        verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise ScriptError(f"git {verb} failed: {(done.errors or done.output).strip()[-600:]}")
    return "" if done.status else done.output


def _copy(source: Path, copy: Path, project: Path, outputs: Collection[str]) -> None:
    """Copies and not links, so that no build can write into the user's tree. Times are kept, so that it is quick."""
    copy.mkdir(parents=True, exist_ok=True)
    for entry in os.scandir(source):
        path, new = Path(entry.path), copy / entry.name
        if entry.name in _LEFT_OUT:
            continue
        is_own_link = (
            entry.is_symlink() and not os.path.isabs(os.readlink(path)) and path.resolve().is_relative_to(project)
        )
        is_written = entry.is_symlink() and entry.name in outputs and entry.is_dir()
        if is_own_link and not is_written:
            new.symlink_to(os.readlink(path))
        elif entry.name in _LINKED or (entry.is_symlink() and not is_written):
            new.symlink_to(path.resolve())
        elif entry.is_dir():
            _copy(path, new, project, ())
        elif entry.is_file():
            shutil.copy2(path, new)


class Worktree:
    def __init__(self, root: Path, branch: str, start: str, expected_tip: str) -> None:
        self.root, self.branch, self.start, self._tip = root, branch, start, expected_tip

    def git(self, *arguments: str, may_fail: bool = False) -> str:
        return git(self.root, *arguments, may_fail=may_fail)

    def changed_sources(self) -> list[str]:
        listed = self.git("ls-files", "-z", "--modified", "--deleted", "--others", "--exclude-standard", "--", *SOURCES)
        return sorted(set(filter(None, listed.split("\0"))))

    def is_tracked(self, path: str) -> bool:
        return bool(self.git("--literal-pathspecs", "ls-files", "--", path, may_fail=True))

    def undo(self) -> None:
        self.git("reset", "--quiet")
        self.git("checkout", "--quiet", "--", ":/")
        self.git("clean", "--quiet", "--force", "--", *SOURCES)

    def commit(self, paths: list[str], message: str, moves_branch: bool) -> None:
        """The branch moves in one step, so a kill leaves it at a whole commit."""
        unnamed = (key for key in ("user.name", "user.email") if not self.git("config", key, may_fail=True))
        identity = [word for key in unnamed for word in ("-c", f"{key}=suiko" + "@localhost" * key.endswith("email"))]
        self.git("--literal-pathspecs", "add", "--all", "--", *paths)
        self.git(*identity, "commit", "--quiet", "--message", message)
        if moves_branch:
            self.git("update-ref", f"refs/heads/{self.branch}", "HEAD", self._tip)
            self._tip = self.git("rev-parse", "HEAD").strip()


def _choose_branch(root: Path, wanted: str) -> tuple[str, str, str]:
    """Its name, where to start, and its tip if it exists. One with commits that HEAD lacks is added to."""
    if not git(root, "check-ref-format", "--branch", wanted, may_fail=True):
        raise SuikoError(f"{wanted!r} cannot be a branch's name. Correct plugins.integrator.branchTemplate.")
    listing = git(root, "worktree", "list", "--porcelain").split("\n")
    names = (wanted + f"-{number}" * (number > 1) for number in range(1, 1000))
    # Moving a branch that is checked out would change what its tree seems to hold.
    branch = next(name for name in names if f"branch refs/heads/{name}" not in listing)
    head, tip = (
        git(root, "rev-parse", "--verify", "--quiet", name, may_fail=True).strip()
        for name in ("HEAD", f"refs/heads/{branch}")
    )
    is_ahead = tip and git(root, "rev-list", "--max-count=1", tip, "--not", head)
    return branch, tip if is_ahead else head, tip


@contextmanager
def opened(root: Path, wanted: str, outputs: Collection[str]) -> Iterator[Worktree]:
    """`outputs` are the top folders that the build writes to."""
    if not git(root, "rev-parse", "--verify", "--quiet", "HEAD", may_fail=True) or not git(
        root, "ls-files", "--", *SOURCES
    ):
        raise SuikoError(f"The sources in {root} are not in git. Commit them first: matches go on a branch.")
    top = Path(git(root, "rev-parse", "--show-toplevel").rstrip("\n"))
    # The same place each time, so that what a killed run left is cleared away.
    holder = Path(tempfile.gettempdir(), f"suiko-{os.getuid()}-worktree-{fingerprint(str(root))}").resolve()

    def remove() -> None:
        git(root, "worktree", "remove", "--force", "--force", str(holder / top.name), may_fail=True)
        shutil.rmtree(holder, ignore_errors=True)

    with process.exclusive(root, "worktree"):
        remove()
        try:
            holder.mkdir(mode=0o700)
            branch, start, tip = _choose_branch(root, wanted)
            git(
                root,
                "worktree",
                "add",
                "--force",
                "--quiet",
                "--no-checkout",
                "--detach",
                str(holder / top.name),
                start,
            )
            tree = Worktree(holder / top.name / root.relative_to(top), branch, start, tip)
            _copy(root, tree.root, root, outputs)
            # Builds reach for their neighbours, as in `../agbcc`.
            for sibling in top.parent.iterdir() if top != top.parent else ():
                if sibling != top:
                    (holder / sibling.name).symlink_to(sibling)
            tree.undo()
            yield tree
        finally:
            remove()
