"""Brings the worktree's objects up to its commit. They were copied from the user's tree, which may differ from it."""

from contextlib import suppress

from suiko.errors import ScriptError
from suiko.project import files
from suiko.project.layout import load_layout
from suiko.project.recipes import Unit
from suiko.runs.setup import Setup
from suiko.stages.integrate.worktree import Worktree


def store_object(tree: Worktree, unit: Unit, data: bytes) -> None:
    """Unless the build keeps its objects outside the project."""
    path = (tree.root / unit.object).resolve()
    if path.is_relative_to(tree.holder):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def refresh_objects(tree: Worktree, setup: Setup) -> None:
    """The project's own build has done this already, where it can run to its end."""
    root = tree.root
    units = [unit for unit in load_layout(setup.config).units if unit.recipe.compile]
    built = {unit: files.stamp(root, unit.object) for unit in units}
    # Assembly in other folders that was never built is data, which needs the ROM.
    tops = {unit.source.partition("/")[0] for unit in units if built[unit]}
    for unit in units:
        is_older = files.stamp(root, unit.source)[:1] > built[unit][:1]
        if is_older and (files.is_c(unit.source) or unit.source.partition("/")[0] in tops):
            # The index reports a file that does not compile.
            with suppress(ScriptError):
                store_object(tree, unit, setup.rebuilt(unit))
