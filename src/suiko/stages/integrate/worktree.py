"""A git worktree outside the project, with copies of the ignored files that its build needs."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from suiko import process
from suiko.c.translation import Place
from suiko.errors import SuikoError, UnsupportedError
from suiko.project import files
from suiko.project.layout import Layout
from suiko.project.store import fingerprint
from suiko.stages.integrate import copying
from suiko.stages.integrate.repository import NO_HOOKS, Repository, git

_SOURCE_SUFFIXES = (*files.C_SUFFIXES, *files.ASSEMBLY_SUFFIXES, ".h", ".hpp", ".inc")
_SOURCES = [f":(icase)*{suffix}" for suffix in _SOURCE_SUFFIXES]
_BLAMED_COMMIT = re.compile(r"^([0-9a-f]{40,}) \d", re.M)


class Worktree:
    """Each accepted change is a commit of its own at first. `commit` joins those into one."""

    def __init__(self, repository: Repository, holder: Path, top: Path, start: str) -> None:
        self._repository, self._last_commit = repository, start
        self._created: set[str] = set()
        # Nothing outside this folder may be written.
        self.holder = holder
        self.top, self.root = copying.place_in(holder, top), copying.place_in(holder, repository.root)

    def git(self, *arguments: str, may_fail: bool = False) -> str:
        return git(self.root, *NO_HOOKS, *arguments, may_fail=may_fail)

    def _listed(self, *arguments: str) -> set[str]:
        return set(self.git(*arguments).split("\0")) - {""}

    def real_path(self, path: str) -> str:
        """With links followed. It may lie outside the worktree."""
        return os.path.relpath(os.path.realpath(self.root / path), self.root)

    def is_tracked(self, path: str) -> bool:
        return bool(self.git("--literal-pathspecs", "ls-files", "--", path, may_fail=True))

    def editable(self, path: str) -> str:
        """The file that git has for a path. Raises `UnsupportedError` if there is none."""
        real = self.real_path(path)
        if not (self.root / real).resolve().is_relative_to(self.top):
            raise UnsupportedError(f"{path} is a link out of the repository, or an absolute one. Add the C by hand")
        if not self.is_tracked(real):
            raise UnsupportedError(f"{path} is not in git. Change what generates it, and add the C by hand")
        return real

    def is_editable(self, path: str) -> bool:
        return (self.root / path).resolve().is_relative_to(self.top) and self.is_tracked(self.real_path(path))

    def new_path(self, path: str) -> Path:
        """Raises `UnsupportedError` unless a file there would be new, and the repository's."""
        file = self.root / path
        if os.path.lexists(file) or not file.resolve().is_relative_to(self.top):
            raise UnsupportedError(f"{path} exists already, or lies outside the repository. Rename it in cuts.yaml")
        return file

    def create(self, path: str, data: bytes) -> None:
        file = self.new_path(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        self._created.add(path)
        file.write_bytes(data)

    def repoint(self, script: str) -> None:
        """Generators such as CMake name the sources absolutely, and so the user's files and not their copies."""
        path, original = self.root / script, os.fsencode(self._repository.root)
        if path.is_file() and path.resolve().is_relative_to(self.top) and not self.is_tracked(self.real_path(script)):
            text = path.read_bytes()
            if original in text:
                whole_name = re.compile(re.escape(original) + rb"(?![\w.-])")
                path.write_bytes(whole_name.sub(lambda _: os.fsencode(self.root), text))

    def was_written_by_suiko(self, place: Place) -> bool:
        lines = f"-L{place.first},{place.last}"
        blame = self.git("blame", "--porcelain", lines, "HEAD", "--", self.real_path(place.file), may_fail=True)
        commits = set(_BLAMED_COMMIT.findall(blame))
        return bool(commits) and all(map(self._repository.is_suikos, commits))

    def dirty_paths(self) -> set[str]:
        return self._listed("ls-files", "-z", "--modified", "--deleted", "--others", "--exclude-standard", "--", ":/")

    def stage(self, paths: Collection[str]) -> None:
        """The files are then written again from the index, so that what is verified is what git will give others."""
        present = [path for path in paths if os.path.lexists(self.root / path)]
        if absent := set(paths).difference(present):
            self.git("update-index", "--force-remove", "--", *absent)
        if present:
            self.git("--literal-pathspecs", "add", "--", *present)
            for path in present:
                (self.root / path).unlink()
            self.git("checkout-index", "--index", "--", *present)

    def changed_since_staging(self) -> list[str]:
        """Among the files of the coming commit."""
        staged = self._listed("diff", "--cached", "-z", "--name-only", "--no-renames", "--relative", self._last_commit)
        changed = self._listed("--literal-pathspecs", "ls-files", "-z", "--modified", "--others", "--", *staged)
        return sorted(changed & staged)

    def head(self) -> str:
        return self.git("rev-parse", "HEAD").strip()

    def undo(self, to: str = "HEAD") -> None:
        for path in self._created:
            (self.root / path).unlink(missing_ok=True)
        self._created.clear()
        self.git("reset", "--quiet", "--hard", "--no-recurse-submodules", to)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """For a while, the files are those of the last commit."""
        head, staged = self.head(), self.git("write-tree").strip()
        self.undo(self._last_commit)
        yield
        self.undo(head)
        self.git("read-tree", "--reset", "-u", staged)

    @cached_property
    def _identity(self) -> list[str]:
        options = []
        for key, default in (("user.name", "suiko"), ("user.email", "suiko@localhost")):
            if not self.git("config", key, may_fail=True):
                options += ["-c", f"{key}={default}"]
        return options

    def accept(self, message: str) -> None:
        self.git(*self._identity, "commit", "--quiet", "--no-gpg-sign", "--message", message)
        self._created.clear()

    def commit(self, message: str) -> str:
        self.git("reset", "--quiet", "--soft", self._last_commit)
        self.git(*self._identity, "commit", "--quiet", "--message", message)
        self._last_commit = self.head()
        return self._last_commit


def require_sources(repository: Repository) -> None:
    if not repository.commit_of("HEAD") or not repository.git("ls-files", "--", *_SOURCES):
        raise SuikoError(f"The sources in {repository.root} are not in git. Commit them first: matches go on a branch.")


@contextmanager
def opened(repository: Repository, start: str, layout: Layout | None) -> Iterator[Worktree]:
    """At the commit `start`. One at a time for each project: the caller holds the lock."""
    root, top = repository.root, Path(repository.git("rev-parse", "--show-toplevel").rstrip("\n"))
    # The same place each time, so that what a killed run left is cleared away.
    holder = Path(tempfile.gettempdir(), f"suiko-{os.getuid()}-worktree-{fingerprint(str(root))}").resolve()
    tree = Worktree(repository, holder, top, start)
    units, scripts = (layout.units, layout.scripts) if layout else ([], [])
    output_folders = {str(folder) for unit in units for folder in Path(unit.object).parents}

    def remove() -> None:
        repository.git("worktree", "remove", "--force", "--force", str(tree.top), may_fail=True)
        shutil.rmtree(holder, ignore_errors=True)

    with process.stops_unwind():
        remove()
        try:
            holder.mkdir(mode=0o700)
            options = ["--force", "--quiet", "--no-checkout", "--detach"]
            repository.git(*NO_HOOKS, "worktree", "add", *options, str(tree.top), start)
            copying.link_surroundings(holder, top)
            copying.copy_project(root, tree.root, output_folders)
            # The index first, so that files that are as git has them keep their times.
            tree.git("reset", "--quiet")
            tree.git("update-index", "-q", "--refresh", may_fail=True)
            tree.undo()
            tree.git("clean", "--quiet", "--force", "--", *_SOURCES)
            for path in scripts:
                tree.repoint(path)
            yield tree
        finally:
            remove()
