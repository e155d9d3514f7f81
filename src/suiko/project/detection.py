"""Works out a project's settings, and writes them down."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_args

from suiko.config import CONFIG_NAMES, Platform, as_yaml, load_config
from suiko.errors import ConfigError, ObjectError, ParseError
from suiko.machine import objects
from suiko.machine.loading import load_object
from suiko.project import files, markers
from suiko.project.index import assembly_folders
from suiko.project.layout import Layout, discover, remember
from suiko.project.manifests import Manifests, Version, read_manifests

_OTHER_NAMES = {"gc_wii": "gc", "gamecube": "gc", "ngc": "gc", "psx": "ps1", "nds_arm9": "nds", "3ds": "n3ds"}
# For each kind of object: the platforms that a compile command can give away, and then the usual one.
_PLATFORMS = {
    (objects.ARM, "little"): {r"mpcore|armcc": "n3ds", r"arm946|mwccarm|armv5": "nds", "": "gba"},
    (objects.MIPS, "big"): {"": "n64"},
    (objects.MIPS, "little"): {r"r5900|ee-|mwccps2": "ps2", r"allegrex|psp": "psp", "": "ps1"},
    (objects.POWERPC, "big"): {r"\bwii\b|broadway": "wii", "": "gc"},
    (objects.AARCH64, "little"): {"": "switch"},
    (objects.SUPERH, "big"): {"": "saturn"},
    (objects.SUPERH, "little"): {"": "dreamcast"},
    (objects.X86, "little"): {r"mingw|windows|\bcl(?:\.exe|\s)|/Fo|wine|wibo": "win32", "": "android_x86"},
}
_SAMPLED_OBJECTS = 20
_REPLACED_BY_THE_BUILD = ("compilerscript", "getcontextscript")
_COMMENTS = {
    "build": "A dry run of this gives each file's compile command and object. Add variables as you would type them.",
    "compilerScript": "Compiles one preprocessed file. Every function gets these flags.",
    "nonMatchingAsmFolders": "Functions in the assembly files here are to be matched; other assembly is left alone.",
    "mapFilePath": "Optional. It gives addresses.",
}


class Detection(NamedTuple):
    # Empty if there is no way to compile.
    text: str
    layout: Layout
    found: list[str]
    unknown: list[str]
    # Whether every manifest could be read.
    is_whole: bool


def _platform(root: Path, layout: Layout, told: Manifests) -> str:
    named = _OTHER_NAMES.get(told.platform, told.platform)
    if named in get_args(Platform):
        return named
    kinds: Counter[tuple[int, str]] = Counter()
    for unit in sorted(layout.units, key=lambda unit: not files.is_c(unit.source)):
        with suppress(ObjectError):
            file = load_object(root / (unit.target or unit.object))
            kinds[file.machine, file.byte_order] += 1
        if kinds.total() == _SAMPLED_OBJECTS:
            break
    commands = " ".join({told.compiler_script, *(unit.recipe.compile for unit in layout.units)})
    signs = _PLATFORMS.get(kinds.most_common(1)[0][0], {}) if kinds else {r"agbcc|arm7tdmi": "gba", r"vr4300": "n64"}
    return next((platform for sign, platform in signs.items() if re.search(sign, commands, re.I)), "")


def _map_file(root: Path, layout: Layout, version: Version) -> str:
    beside = [program.rpartition(".")[0] + ".map" for program in layout.programs]
    named = [version.map_file, f"build/{version.map_file}"] if version.map_file else []
    return next((path for path in (*named, *beside) if (root / path).is_file()), "")


def _assembly_folders(root: Path, layout: Layout) -> list[str]:
    """Those whose files hold functions, and those that stubs point into."""
    candidates, found = assembly_folders(layout.units), set[str]()
    for unit in layout.units:
        top = unit.source.partition("/")[0]
        with suppress(ConfigError, ParseError):
            if files.is_c(unit.source):
                paths = (marker.assembly for marker in markers.markers(files.read_text(root, unit.source)))
                found.update(path.partition("/")[0] for path in paths if "/" in path)
            elif top in candidates and top not in found and markers.function_starts(files.read_text(root, unit.source)):
                found.add(top)
    with_c = {unit.source.partition("/")[0] for unit in layout.units if files.is_c(unit.source)}
    return sorted(found - with_c - {"", ".", ".."})


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


# Whether it is something known, and what to say of it.
_Findings = Iterator[tuple[bool, str]]


def _manifest_findings(layout: Layout, told: Manifests) -> _Findings:
    if told.read:
        yield True, f"Read {', '.join(told.read)}."
    if len(told.versions) > 1:
        chosen = told.version_of(unit.object for unit in layout.units).name
        others = ", ".join(version.name for version in told.versions if version.name != chosen)
        yield True, f"Version: {chosen}. For another ({others}), name its build with --build."


def _build_findings(layout: Layout, told: Manifests, settings: dict[str, Any]) -> _Findings:
    if layout.build:
        in_c = [unit for unit in layout.units if files.is_c(unit.source)]
        commands = _plural(len({unit.recipe.compile for unit in in_c} - {""}), "distinct compile command")
        yield True, f"Build: `{layout.build}` has {_plural(len(in_c), 'C file')}, with {commands}."
    elif "compilerScript" in settings:
        yield True, f"Compile command: from {told.compiler_origin or 'the Mizuchi configuration'}."
        yield False, "Each file's own flags: no build could be read, so every function gets the same command."
    else:
        yield False, (
            "The compile command: no Makefile, build.ninja or compile_commands.json here gave one, and neither did "
            "decomp.yaml or permuter_settings.toml. Name the build with --build, or write global.compilerScript."
        )  # fmt: skip
    yield from ((False, problem) for problem in layout.problems)


def _target_findings(root: Path, layout: Layout, told: Manifests) -> _Findings:
    targets = [unit.target or unit.object for unit in layout.units]
    missing = [path for path in targets if not (root / path).is_file()]
    if built := len(targets) - len(missing):
        yield True, f"Targets: {_plural(built, 'object')}" + ", paired by objdiff.json" * bool(told.pairs) + "."
    if missing:
        count = _plural(len(missing), "object")
        yield False, f"The code of {count} not built yet, such as {missing[0]}. Build the project."
    elif not built:
        yield False, "The targets: no object was found. Build the project."


def _findings(root: Path, layout: Layout, told: Manifests, settings: dict[str, Any]) -> _Findings:
    yield from _manifest_findings(layout, told)
    yield from _build_findings(layout, told, settings)
    if "target" in settings:
        yield True, f"Platform: {settings['target']}."
    else:
        cause = "no manifest names it, and no object for a known processor is built"
        yield False, f"The platform: {cause}. Set global.target."
    yield from _target_findings(root, layout, told)
    if folders := settings.get("nonMatchingAsmFolders"):
        yield True, f"Assembly to match: {', '.join(folders)}."
    yield True, f"Map file: {settings.get('mapFilePath') or 'none, and none is needed'}."


def _as_text(settings: dict[str, Any], plugins: dict[str, Any]) -> str:
    lines = ["# Written by `suiko init`. `suiko doctor` checks it.", "global:"]
    for key, value in settings.items():
        comment = [f"# {_COMMENTS[key]}"] if key in _COMMENTS else []
        lines += [f"  {line}".rstrip() for line in (*comment, *as_yaml({key: value}).splitlines())]
    return "\n".join([*lines, as_yaml({"plugins": plugins}) if plugins else ""])


def detect(root: Path, build: str = "") -> Detection:
    """The settings of a Mizuchi configuration are kept, since the new file takes its place."""
    told, settings, plugins = read_manifests(root), dict[str, Any](), dict[str, Any]()
    if older := next((root / name for name in CONFIG_NAMES if "mizuchi" in name and (root / name).is_file()), None):
        config = load_config(older)
        settings = config.settings.model_dump(by_alias=True, exclude_unset=True)
        plugins = config.plugins.model_dump(by_alias=True, exclude_unset=True)
        root = config.root
    script = settings.get("compilerScript") or told.compiler_script
    layout = discover(root, build, script, settings.get("excludeFromScan", ["tools"]), told)
    version = told.version_of(unit.object for unit in layout.units)
    assembly = [version.assembly_folder, *_assembly_folders(root, layout)]
    found = {
        "target": _platform(root, layout, told),
        "build": layout.build,
        "compilerScript": "" if layout.build else script,
        "nonMatchingAsmFolders": list(dict.fromkeys(filter(None, assembly))),
        "mapFilePath": _map_file(root, layout, version),
    }
    kept = {
        key: value for key, value in settings.items() if not (layout.build and key.lower() in _REPLACED_BY_THE_BUILD)
    }
    settings = {key: value for key, value in found.items() if value} | kept
    findings = list(_findings(root, layout, told, settings))
    findings += [(True, f"Kept the other settings of {older.name}.")] if older else []
    text = _as_text(settings, plugins) if layout.build or script else ""
    known, unknown = ([line for is_known, line in findings if is_known is wanted] for wanted in (True, False))
    return Detection(text, layout, known, unknown, is_whole=not told.unreadable)


def write_config(root: Path, detection: Detection) -> Path | None:
    """None if there is one already."""
    path = root / CONFIG_NAMES[0]
    if any((root / name).exists() for name in CONFIG_NAMES if "suiko" in name):
        return None
    try:
        with path.open("x", encoding="utf-8", errors="backslashreplace") as file:
            file.write(detection.text)
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. Check the folder's permissions.") from None
    if detection.is_whole:
        remember(load_config(path), detection.layout)
    return path
