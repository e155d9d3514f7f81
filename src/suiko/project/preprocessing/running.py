"""Runs a recipe's preprocessor."""

import os
import tempfile
from functools import lru_cache
from pathlib import Path

from suiko import process
from suiko.c.preprocessor import first_error, has_failed
from suiko.errors import ScriptError
from suiko.project.preprocessing import marks
from suiko.project.preprocessing.commands import CODEWARRIOR
from suiko.project.preprocessing.copies import Copies, Search
from suiko.project.recipes import Recipe

_TIMEOUT_SECONDS = 120


def _run(root: Path, script: str, values: dict[str, str], scratch: str | None = None) -> process.Finished:
    script, variables = process.fill_script(script, values)
    # Its messages are read.
    variables["LANGUAGE"] = "en"
    if scratch:
        variables["TMPDIR"] = scratch
    return process.run(
        ["bash", "-ec", script], what="The preprocessor", timeout=_TIMEOUT_SECONDS, folder=root, variables=variables
    )


def _run_on_copy(root: Path, recipe: Recipe, copy: Path, source: str) -> process.Finished:
    # Relative, because MSVC takes a path that starts with `/` for an option.
    path = os.path.relpath(copy.resolve(), (root / recipe.folder).resolve())
    values = {"cFilePath": path, "markedFolder": os.path.dirname(path), "sourceFolder": os.path.dirname(source) or "."}
    return _run(root, recipe.preprocess, values, str(copy.parent))


@lru_cache(maxsize=64)
def compiler_can_preprocess(root: Path, recipe: Recipe) -> bool:
    """One that runs in a container, say, may not see the copies."""
    with tempfile.TemporaryDirectory(prefix="suiko-") as folder:
        trivial = Path(folder, "main.c")
        trivial.write_text(f"#define MARK {marks.Marked(0, '').mark(0)}\nMARK\n")
        done = _run_on_copy(root, recipe, trivial, ".")
    return not done.status and marks.is_marked(done.output)


def _failure(source: str, done: process.Finished) -> ScriptError:
    # CodeWarrior prints its messages with its output.
    said = first_error(done.errors) or first_error(done.output) or done.errors.strip()[-300:]
    return ScriptError(f"{source} cannot be preprocessed. Get it to build first. {said}")


def _with_marks(root: Path, recipe: Recipe, source: str, with_headers: bool, scratch: Path) -> str:
    assert recipe.marking
    folder = root / recipe.folder
    spelled = tuple(os.path.relpath(root / path, folder) for path in recipe.include_folders)
    search = Search(str(folder), spelled, recipe.marking.family == CODEWARRIOR.name)
    copies = Copies(search, recipe.marking, source, with_headers)
    done = _run_on_copy(root, recipe, copies.write(scratch), source)
    while copies.learn_includes(done.output):
        done = _run_on_copy(root, recipe, copies.write(scratch), source)
    if done.status or not marks.is_marked(done.output):
        raise _failure(source, done)
    return marks.as_gcc_prints(done.output, copies.files)


def preprocess(root: Path, recipe: Recipe, source: str, with_headers: bool, scratch: Path | None) -> str:
    """As `gcc -E -dD` prints it. The source's path is from the recipe's folder.

    A caller with many files saves time by giving each process one `scratch` folder for them all.
    """
    if recipe.marking and compiler_can_preprocess(root, recipe):
        if scratch:
            return _with_marks(root, recipe, source, with_headers, scratch)
        with tempfile.TemporaryDirectory(prefix="suiko-") as folder:
            return _with_marks(root, recipe, source, with_headers, Path(folder))
    done = _run(root, recipe.marking.fallback if recipe.marking else recipe.preprocess, {"cFilePath": source})
    if has_failed(done):
        raise _failure(source, done)
    return done.output
