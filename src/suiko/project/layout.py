"""The project's units: each source file, its object, and how the one is made from the other."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz.distance import Postfix

from suiko.config import Config
from suiko.errors import ConfigError, ScriptError, SuikoError
from suiko.machine.loading import OBJECT_SUFFIXES
from suiko.project import files, manifests
from suiko.project.manifests import Manifests, read_manifests
from suiko.project.recipes import Recipe, Unit, read_units, script_recipe
from suiko.project.steps import MAKEFILES, Build, guess_builds, read_build
from suiko.project.store import Store, fingerprint

_SOURCES = files.C_SUFFIXES + files.ASSEMBLY_SUFFIXES


class Layout(NamedTuple):
    # The value of `global.build` that gave the units. Empty if they were found by their names.
    build: str
    units: list[Unit]
    # Linked programs, which know the addresses.
    programs: list[str]
    # The files that describe the build.
    scripts: list[str]
    problems: list[str]
    expected_folder: str
    # The units whose objects are others' targets.
    makers: list[Unit]


def excluded_folders(config: Config) -> list[str]:
    return [files.relative(config.root, folder.strip()) for folder in config.settings.exclude_from_scan]


def _read_build(root: Path, build: str, goals: list[str]) -> Build:
    """A manifest may name an object that the build no longer makes."""
    with suppress(ScriptError):
        if goals:
            return read_build(root, build, goals)
    return read_build(root, build, [])


def _goals(told: Manifests) -> list[str]:
    bases = [pair.base for pair in told.pairs if pair.base]
    # The build may make the targets too, from assembly.
    return [*bases, *(pair.target for pair in told.pairs if pair.target)] if bases else []


def discover(root: Path, build: str, script: str, excluded: list[str], told: Manifests) -> Layout:
    """With no `build` named, it is guessed, and the objects that lie in the project are the last resort."""
    problems, units, read = list(told.problems), list[Unit](), Build([], {}, [])
    for guess in [build] if build else dict.fromkeys(filter(None, [told.build, *guess_builds(root)])):
        try:
            read = _read_build(root, guess, _goals(told))
        except SuikoError as error:
            if build:
                raise
            problems.append(str(error))
            continue
        units = [unit for unit in read_units(root, read) if not files.is_under(unit.source, excluded)]
        if any(unit.recipe.preprocess for unit in units):
            build = guess
            break
        problems.append(f"A dry run of `{guess}` compiles no C file. Name the right goal in global.build.")
    if not build:
        units = _scanned(root, script, [*excluded, *told.expected_folders], {pair.target for pair in told.pairs})
    programs = [step.output for step in read.steps if step.output.lower().endswith(".elf")]
    expected = told.version_of(unit.object for unit in units).expected_folder
    targets = {pair.target for pair in told.pairs}
    makers = [unit for unit in units if unit.object in targets]
    return Layout(build, _with_targets(root, units, told, script), programs, read.scripts, problems, expected, makers)


def _scanned(root: Path, script: str, excluded: list[str], targets: set[str]) -> list[Unit]:
    """Pairs each object with the source whose path ends most like its own."""
    sources: dict[str, list[str]] = {}
    objects = []
    for path in files.walk(root, (*_SOURCES, *OBJECT_SUFFIXES), excluded):
        if not path.lower().endswith(OBJECT_SUFFIXES):
            sources.setdefault(files.stem(path), []).append(path)
        elif path not in targets:
            objects.append(path)
    recipe, units = script_recipe(root, script), dict[str, Unit]()
    # Where several versions have been built, the newest one counts.
    for path in sorted(objects, key=lambda path: files.stamp(root, path)):
        if candidates := sources.get(files.stem(path)):
            source = max(candidates, key=lambda source: _likeness(source, path))
            units[source] = Unit(source, path, recipe if files.is_c(source) else Recipe())
    return [units[source] for source in sorted(units)]


def _likeness(source: str, path: str) -> tuple[bool, int, bool]:
    ours, theirs = (os.path.dirname(name).split("/") for name in (source, path))
    # Assembly beside the object is likely the compiler's own output.
    return files.is_c(source) or ours != theirs, Postfix.similarity(ours, theirs), files.is_c(source)


def _with_targets(root: Path, units: list[Unit], told: Manifests, script: str) -> list[Unit]:
    built = {unit.object: unit for unit in units}
    for target, base, source, renames in told.pairs:
        if target:
            built.pop(target, None)
            unit = built.get(base) or Unit(source, base, script_recipe(root, script) if script and source else Recipe())
            built[base or target] = unit._replace(target=target, renames=renames)
    return list(built.values())


def _state(config: Config, layout: Layout) -> str:
    """Changes when the build's description does, or the list of sources."""
    root, settings, excluded = config.root, config.settings, excluded_folders(config)
    options = [name for name in sorted(os.listdir(root)) if name.endswith(".mk") or name.startswith(".make")]
    described = [*MAKEFILES, "build.ninja", "compile_commands.json", *manifests.NAMES, *options, *layout.scripts]
    tops = sorted({unit.source.partition("/")[0] for unit in layout.units if "/" in unit.source} - {".."})
    if not layout.build:
        listed = list(files.walk(root, (*_SOURCES, *OBJECT_SUFFIXES), excluded))
    else:
        listed = [path for top in tops for path in files.walk(root, _SOURCES, excluded, top)]
        if any("/" not in unit.source for unit in layout.units):
            listed += sorted(name for name in os.listdir(root) if name.lower().endswith(_SOURCES))
    stamps = [files.stamp(root, path) for path in described]
    return fingerprint(str(root), settings.build, settings.compiler_script, excluded, stamps, listed)


def remember(config: Config, layout: Layout) -> None:
    """Many units share a recipe, which is stored once."""
    recipes = list(dict.fromkeys(unit.recipe for unit in (*layout.units, *layout.makers)))
    numbers = {recipe: number for number, recipe in enumerate(recipes)}

    def numbered(units: list[Unit]) -> list[dict[str, Any]]:
        return [unit._asdict() | {"recipe": numbers[unit.recipe]} for unit in units]

    stored = layout._asdict() | {"units": numbered(layout.units), "makers": numbered(layout.makers)}
    whole = {"state": _state(config, layout), "recipes": recipes, "layout": stored}
    Store(config.root).write("layout", {"whole": whole})


def _recalled(stored: dict[str, Any]) -> Layout:
    recipes, layout = [Recipe.recalled(fields) for fields in stored["recipes"]], stored["layout"]

    def unit(fields: dict[str, Any]) -> Unit:
        renames = tuple((theirs, ours) for theirs, ours in fields["renames"])
        return Unit(**fields)._replace(recipe=recipes[fields["recipe"]], renames=renames)

    return Layout(**layout | {name: list(map(unit, layout[name])) for name in ("units", "makers")})


def load_layout(config: Config, afresh: bool = False) -> Layout:
    stored = Store(config.root).read("layout").get("whole")
    if stored and not afresh and _state(config, layout := _recalled(stored)) == stored["state"]:
        return layout
    settings, told = config.settings, read_manifests(config.root)
    # Without it, work in progress would be its own target, and match.
    if problem := told.unreadable.get("objdiff.json"):
        raise ConfigError(problem)
    layout = discover(config.root, settings.build.strip(), settings.compiler_script, excluded_folders(config), told)
    remember(config, layout)
    return layout


def usual_recipe(units: list[Unit]) -> Recipe | None:
    counts = Counter(unit.recipe for unit in units if unit.recipe.preprocess)
    return counts.most_common(1)[0][0] if counts else None
