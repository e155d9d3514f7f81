"""Judges a function again each time that its C, or a header, is saved."""

import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from suiko.errors import SuikoError, within_nesting_limit
from suiko.machine.function import Function
from suiko.project import files
from suiko.project.layout import excluded_folders
from suiko.runs.catalogue import Catalogue
from suiko.runs.setup import prepared_for
from suiko.runs.tasks import Task
from suiko.tools.checking import Checked, Matches, checked
from suiko.tools.drafts import Given, against_last_build, given_for

# Looking costs nothing for one file, and works on every file system, a Windows drive under WSL too.
_POLL_SECONDS = 0.02
_POLLS_BETWEEN_HEADERS = 15


class Seen(NamedTuple):
    given: Given
    # None if it could not be judged, which the notes then explain.
    found: Checked | None
    notes: list[str]


class _Session:
    """A judge, which lasts until something that it was made from changes."""

    def __init__(self, catalogue: Catalogue, task: Task, path: Path | None, target: Function | None) -> None:
        self.catalogue, root = catalogue, catalogue.config.root
        self.given = given_for(catalogue, task, path)
        self.task, self.notes = against_last_build(task, self.given)
        own_file = [task.home.unit.source] if task.home and task.home.unit.source else []
        others = [*files.walk(root, (".h",), excluded_folders(catalogue.config)), *own_file, str(catalogue.config.path)]
        self._others = [root / other for other in others if (root / other).resolve() != self.given.path.resolve()]
        self._stamps = _stamps(self._others)
        with ExitStack() as stack:
            setup = stack.enter_context(prepared_for(catalogue.config, self.task))
            self.judge = stack.enter_context(setup.judge(self.task, self.notes))
            self.close = stack.pop_all().close
        if target:
            # Meanwhile the project may have been built from the C that is being edited.
            self.judge = self.judge.with_target(target)

    @property
    def is_stale(self) -> bool:
        return _stamps(self._others) != self._stamps

    def accept_changes(self) -> None:
        self._stamps = _stamps(self._others)


def _stamps(paths: list[Path]) -> list[files.Stamp]:
    return [files.stamp(Path(), str(path)) for path in paths]


def watch(
    find: Callable[[], tuple[Catalogue, Task]], path: Path | None, equivalent: bool = False
) -> Generator[Seen, None, None]:
    """Never ends. `find` reads the project anew. Only the first look raises an error; later ones report it."""
    session = _Session(*find(), path, None)
    # The best so far stays the file that it was at the start, whatever a later match or run does.
    path = None if session.given.is_projects else session.given.path
    stamp, needs_reading = _stamps([session.given.path]), False
    try:
        with closing(Matches(session.catalogue)) as matches:
            while True:
                try:
                    if given := None if needs_reading else session.given.again():
                        session.given = given
                    else:
                        earlier, session = session, _Session(*find(), path, session.judge.target)
                        earlier.close()
                    needs_reading = False
                    with within_nesting_limit():
                        found = checked(session.catalogue.config, session.judge, session.given.numbered, equivalent)
                    seen = Seen(session.given, found, [*session.notes, *matches.keep(session.task, found)])
                except (SuikoError, OSError) as error:
                    seen = Seen(session.given, None, [str(error)])
                yield seen
                stamp, has_changed = _next_save(session, stamp)
                needs_reading |= has_changed
    finally:
        session.close()


def _next_save(session: _Session, judged: list[files.Stamp]) -> tuple[list[files.Stamp], bool]:
    """The file's new stamp, and whether another file has changed."""
    polls, last = 0, judged
    while True:
        time.sleep(_POLL_SECONDS)
        polls += 1
        stamp = _stamps([session.given.path])
        # An editor may empty or remove the file on its way to saving it.
        is_saved = stamp != judged and stamp == last and bool(stamp[0]) and stamp[0][1] > 0
        if is_saved or (stamp == judged and polls % _POLLS_BETWEEN_HEADERS == 0):
            if session.is_stale:
                session.accept_changes()
                return stamp, True
            if is_saved:
                return stamp, False
        last = stamp
