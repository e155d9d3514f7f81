"""The user's repository, and the branch that suiko keeps in it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path

from suiko import process
from suiko.errors import ScriptError, SuikoError

_TIMEOUT_SECONDS = 600
# A hook could change a commit after it was verified, or act on the user's own tree.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "gc.auto=0")
_CREDIT = re.compile(r"^Found by suiko's .+? stages?\.", re.M)
# How git and GitHub list the commits that they squash.
_SQUASHED = re.compile(r"^\* |^Squashed commit", re.M)


def git(folder: Path, *arguments: str, may_fail: bool = False) -> str:
    command = ["git", "-c", "core.quotePath=false", *arguments]
    variables = {"GIT_TERMINAL_PROMPT": "0"}
    done = process.run(command, what="git", timeout=_TIMEOUT_SECONDS, folder=folder, variables=variables)
    if done.status and not may_fail:
        verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise ScriptError(f"git {verb} failed: {(done.errors or done.output).strip()[-600:]}")
    return "" if done.status else done.output


def credit(engines: Iterable[str]) -> str:
    """The sentence by which a commit is later known to be suiko's."""
    *others, last = sorted(set(engines))
    return f"Found by suiko's {', '.join(others)} and {last} stages." if others else f"Found by suiko's {last} stage."


class Repository:
    """That of the project's folder. Git's environment counts only where the folder has none of its own."""

    def __init__(self, root: Path) -> None:
        self.root, self._location = root, list[str]()
        if "GIT_DIR" in os.environ and not git(root, "rev-parse", "--git-dir", may_fail=True):
            folder, work_tree = (os.path.abspath(os.environ.get(name, ".")) for name in ("GIT_DIR", "GIT_WORK_TREE"))
            self._location = [f"--git-dir={folder}", f"--work-tree={work_tree}"]

    def git(self, *arguments: str, may_fail: bool = False) -> str:
        return git(self.root, *self._location, *arguments, may_fail=may_fail)

    def commit_of(self, name: str) -> str:
        """Empty if there is none."""
        return self.git("rev-parse", "--verify", "--quiet", name, may_fail=True).strip()

    def commits(self, tip: str, since: str) -> list[str]:
        return self.git("rev-list", tip, "--not", since).split()

    def is_suikos(self, commit: str) -> bool:
        """Whether `apply` made all of it."""
        message = self.git("cat-file", "commit", commit, may_fail=True)
        return len(_CREDIT.findall(message)) == 1 and not _SQUASHED.search(message)


def _names(wanted: str) -> Iterator[str]:
    yield wanted
    yield from (f"{wanted}-{number}" for number in count(2))


class Branch:
    """Where the matches go. It always lies on top of `HEAD`, and no commit that it had is lost."""

    def __init__(self, repository: Repository, wanted: str, is_pushed: bool) -> None:
        if not repository.git("check-ref-format", "--branch", wanted, may_fail=True):
            raise SuikoError(f"{wanted!r} cannot be a branch's name. Correct plugins.integrator.branchTemplate.")
        self._repository, self._head = repository, repository.commit_of("HEAD")
        self.name = next(name for name in _names(wanted) if self._may_move(name, is_pushed))
        self._tip = repository.commit_of(f"refs/heads/{self.name}")
        is_on_head = self._tip and not repository.commits(self._head, since=self._tip)
        self.start = self._tip if is_on_head else self._head
        # What becomes of a tip that would otherwise be lost.
        has_unmerged_work = self._has_diverged(self._tip) and not self._is_merged(self._tip)
        self._backup = f"{self.name}-old-{self._tip[:8]}" if has_unmerged_work else ""

    def _has_diverged(self, tip: str) -> bool:
        commits = self._repository.commits
        return bool(tip and commits(tip, since=self._head) and commits(self._head, since=tip))

    def _is_merged(self, tip: str) -> bool:
        """As after a squash. Git before 2.38 cannot tell, and then it is taken not to be."""
        merged = self._repository.git("merge-tree", "--write-tree", self._head, tip, may_fail=True)
        return merged.strip() == self._repository.commit_of("HEAD^{tree}")

    def _may_move(self, name: str, is_pushed: bool) -> bool:
        repository = self._repository
        # Moving a branch that is checked out would change what its tree seems to hold.
        if f"branch refs/heads/{name}" in repository.git("worktree", "list", "--porcelain").split("\n"):
            return False
        if repository.git("symbolic-ref", "--quiet", "HEAD", may_fail=True).strip() == f"refs/heads/{name}":
            return False
        tip = repository.commit_of(f"refs/heads/{name}")
        if not self._has_diverged(tip):
            return True
        # It would have to start again, which is right only for commits of suiko's own that no remote expects.
        return not is_pushed and all(map(repository.is_suikos, repository.commits(tip, since=self._head)))

    def move(self, commit: str, say: Callable[[str], None]) -> None:
        """In one step, so that a kill leaves it at a whole commit."""
        if self._backup:
            self._repository.git(*NO_HOOKS, "update-ref", f"refs/heads/{self._backup}", self._tip)
            say(f"{self.name} was not on top of HEAD, so it starts again. Its old commits are kept as {self._backup}.")
            self._backup = ""
        self._repository.git(*NO_HOOKS, "update-ref", f"refs/heads/{self.name}", commit, self._tip)
        self._tip = commit
