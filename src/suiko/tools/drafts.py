"""The C that a command starts from: a file, the function's C in the project, or the best that a run has found."""

import codecs
import difflib
import os
import sys
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from suiko import process
from suiko.config import Config
from suiko.errors import ConfigError, SuikoError
from suiko.judge.cheats import without_tricks
from suiko.project import files
from suiko.project.sources import source_text
from suiko.runs.catalogue import Catalogue
from suiko.runs.history import best_result
from suiko.runs.record import Result, find_runs, load_run
from suiko.runs.setup import allowed_tricks
from suiko.runs.tasks import Task

STANDARD_INPUT = Path("-")
_MAX_SOURCE_BYTES = 4 << 20
_NO_LAST_NEWLINE = "\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Saved:
    """A file's text, and what it takes to write that as it was saved."""

    text: str
    line_end: str = "\n"
    has_mark: bool = False

    def written(self, text: str) -> str:
        return "\ufeff" * self.has_mark + text.replace("\n", self.line_end)


def read_saved(path: Path, limit: int = _MAX_SOURCE_BYTES) -> Saved:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise SuikoError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > limit:
        raise SuikoError(f"{path} is over the limit of {limit >> 20} MiB. Give only the function's own C.")
    if b"\0" in data:
        raise SuikoError(f"{path} is binary or UTF-16. Give a C file, saved as UTF-8 or in the project's own encoding.")
    text = process.decode(data).replace("\r\n", "\n").replace("\r", "\n")
    return Saved(text, "\r\n" if b"\r\n" in data else "\n", data.startswith(codecs.BOM_UTF8))


@dataclass(frozen=True)
class Given:
    """The C is `head`, which the file spells in another way, and then all of the file but `before` and `after`."""

    source: str
    path: Path
    saved: Saved
    # Where it was found, if no file was named.
    origin: str = ""
    is_projects: bool = False
    head: str = ""
    before: str = ""
    after: str = ""

    @property
    def numbered(self) -> str:
        """After enough empty lines for its own to have the numbers that they have in its file."""
        return "\n" * (self.before.count("\n") - self.head.count("\n")) + self.source

    def again(self) -> "Given | None":
        """As the file has it now. None if more than the function has changed."""
        saved = read_saved(self.path, files.MAX_SOURCE_BYTES if self.is_projects else _MAX_SOURCE_BYTES)
        rest = saved.text.removeprefix(self.before)
        if not saved.text.startswith(self.before) or not rest.endswith(self.after):
            return None
        return replace(self, source=self.head + rest.removesuffix(self.after) + "\n" * self.is_projects, saved=saved)

    def printed(self, source: str) -> str:
        """With the line ends of a file that was named, so that it can take that file's place."""
        return source if self.origin else self.saved.written(source)

    def patch(self, source: str, function: str) -> str:
        """Of its file, for `git apply` or `patch -p1`."""
        name, old, new = os.path.relpath(self.path), self.saved.text, source
        if self.path == STANDARD_INPUT or not source.startswith(self.head):
            name, old = f"{function}.c", self.source
        elif self.is_projects:
            new = self.before + source.removeprefix(self.head).removesuffix("\n") + self.after
        before, after = (_lines(self.saved.written(text)) for text in (old, new))
        # A tab tells `patch` where a name with spaces ends.
        names = (f"{side}/{name}" + "\t" * (" " in name) for side in "ab")
        lines = difflib.unified_diff(before, after, next(names), next(names))
        return "".join(line if line.endswith("\n") else line + _NO_LAST_NEWLINE for line in lines)


def _lines(text: str) -> list[str]:
    """`splitlines` would also cut at a form feed."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def given_for(catalogue: Catalogue, task: Task, path: Path | None) -> Given:
    if path is not None:
        saved = read_saved(path)
        return Given(saved.text, path, saved)
    if found := stored_for(catalogue, task):
        return found
    raise ConfigError(
        f"{task.function} has no C in the project, and no run has left any. "
        f"Name a file, or make a draft with `suiko run {task.function}`."
    )


def stored_for(catalogue: Catalogue, task: Task) -> Given | None:
    if task.error:
        raise ConfigError(task.error)
    return _in_project(catalogue.config.root, task) or _best_so_far(catalogue, task)


def to_search_from(config: Config, given: Given) -> str:
    """A project's drafts often have register pins and barriers, from a try at the match."""
    return without_tricks(given.source, allowed_tricks(config)) if given.is_projects else given.source


def against_last_build(task: Task, given: Given) -> tuple[Task, list[str]]:
    """The target of a function that is in C is its built object. Built again, it would be the very C that is judged."""
    if not given.is_projects or task.entry is None or task.entry.status != "matched":
        return task, []
    note = f"{task.function} is in C, so its target is only what your build last made of it, in {task.entry.target}."
    return replace(task, rebuilds=False), [note] * (task.entry.target == task.entry.unit.object)


def _in_project(root: Path, task: Task) -> Given | None:
    entry = task.entry
    if entry is None or entry.place is None:
        return None
    source = source_text(root, entry.place) if entry.status == "matched" else entry.draft
    if not source:
        return None
    path, origin = root / entry.place.file, f"its C in {entry.place.file}"
    saved, lines = read_saved(path, files.MAX_SOURCE_BYTES), _lines(source)
    near = sum(len(line) for line in _lines(saved.text)[: entry.place.last])
    # A draft's head may stand inside a macro, and other functions between it and its declarations.
    for count in range(len(lines)):
        own = "".join(lines[count:]).rstrip("\n")
        at = saved.text.rfind(own, 0, near) if own in saved.text[:near] else saved.text.find(own)
        if at >= 0:
            head, before, after = "".join(lines[:count]), saved.text[:at], saved.text[at + len(own) :]
            return Given(source, path, saved, origin, True, head, before, after)
    return Given(source, path, saved, origin, True, source, saved.text)


def _best_so_far(catalogue: Catalogue, task: Task) -> Given | None:
    found: list[tuple[Path, Result | None]] = []
    if task.entry and (record := catalogue.history.records.get(task.entry.key)):
        found = [(record.parent, best_result(record, task.entry.key))]
    for folder in () if task.entry else find_runs(catalogue.output):
        with suppress(ConfigError):
            found += ((folder, result) for result in load_run(folder).results if result.function == task.function)
    known = [(folder, result) for folder, result in reversed(found) if result and result.source and result.file]
    if not known:
        return None
    folder, result = min(known, key=lambda pair: pair[1].distance or 0)
    path = folder / (result.file or "")
    # Its file is there to be edited.
    saved = read_saved(path) if path.is_file() else Saved(result.source or "")
    return Given(saved.text, path, saved, f"the best so far, {os.path.relpath(path)}")
