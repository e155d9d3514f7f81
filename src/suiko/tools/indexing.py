"""Works out ahead of time what the first command on a function would otherwise wait for."""

from contextlib import suppress

from suiko.errors import SuikoError
from suiko.program.indexing import update
from suiko.project.contexts.homes import has_been_tried
from suiko.runs.catalogue import Catalogue
from suiko.runs.setup import prepared_for


def complete_index(catalogue: Catalogue) -> None:
    update(catalogue.index)
    if not catalogue.config.settings.get_context_script.strip():
        _try_headers(catalogue)


def _try_headers(catalogue: Catalogue) -> None:
    """A function with no C file gets the headers that compile together, and finding those takes many compiles."""
    index = catalogue.index
    fileless = (entry for entry in index.entries if entry.status == "unmatched" and not index.home(entry).source)
    task = next(map(catalogue.task, fileless), None)
    if task and task.home and task.home.headers and not has_been_tried(index.root, task.home.headers):
        # The index is of use without a compiler. A command that needs one says what is wrong with it.
        with suppress(SuikoError), prepared_for(catalogue.config, task) as setup:
            setup.translation(task.home)
