"""The other versions of the game that the project builds from the same sources, and that must keep building."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from suiko.config import Config
from suiko.errors import ConfigError, SuikoError
from suiko.project import files
from suiko.project.layout import Layout, discover, excluded_folders
from suiko.project.linking import respelled
from suiko.project.manifests import Manifests
from suiko.project.recipes import Unit
from suiko.stages.integrate.checking import ProjectCheck
from suiko.stages.integrate.worktree import Worktree


class Version:
    def __init__(self, build: str, config: Config, main: Layout, tree: Worktree, original: Path) -> None:
        """Raises `ConfigError` unless it builds as it is, beside the `main` one."""
        self.build, root = build, tree.root
        try:
            layout = discover(root, build, "", excluded_folders(config), Manifests(root))
        except SuikoError as error:
            raise self.failure(str(error)) from None
        if shared := {unit.object for unit in main.units}.intersection(unit.object for unit in layout.units):
            raise self.failure(f"It makes {min(shared)} too. Give each version a build folder of its own.")
        self._objects = {unit.source: unit.object for unit in layout.units}
        # One source's two objects show where this version puts those of new files.
        self._example = next(
            (unit for unit in main.units if unit.source in self._objects and files.is_c(unit.source)), None
        )
        section = config.plugins.integrator.model_copy(update={"verify_build_script": ""})
        own = replace(config, plugins=config.plugins.model_copy(update={"integrator": section}))
        self.check = ProjectCheck(own, layout, tree, original)
        self.require_working()

    def failure(self, reason: str) -> ConfigError:
        return ConfigError(f"`{self.build}`, in plugins.integrator.otherBuilds, cannot be checked. {reason}")

    def require_working(self) -> None:
        if self.check.why_unused:
            raise self.failure(self.check.why_unused)

    def object_of(self, unit: Unit) -> str:
        """Of a unit of the main build."""
        if unit.source in self._objects or self._example is None:
            return self._objects.get(unit.source, "")
        return respelled(self._objects[self._example.source], self._example.object, unit.object)

    def objects_of(self, units: Iterable[Unit]) -> list[str]:
        return list(filter(None, map(self.object_of, units)))
