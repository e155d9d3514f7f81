"""Writes and builds Burrow, a small game with some of its functions still in assembly."""

import re
import shutil
from collections.abc import Callable
from importlib.resources import as_file, files
from pathlib import Path

from suiko import process
from suiko.errors import MissingToolError, ScriptError, SuikoError
from suiko.machine.assembler import bundled_zig

_STUB = re.compile(r'^INCLUDE_ASM\("asm", (\w+)\);', re.M)


def set_up(folder: Path, say: Callable[[str], None]) -> Path:
    """Gives the configuration file. A demo that is already there is kept as it is, with any changes."""
    zig = bundled_zig()
    if zig is None:
        raise MissingToolError('The demo needs its compiler. In suiko\'s folder, run: pip install ".[demo]"')
    if not (folder / "burrow.sha1").exists():
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise SuikoError(f"{folder} is not an empty folder. Name another one for the demo.")
        _write_project(folder)
        say(f"Wrote the example project to {folder}")
    (folder / "tools").mkdir(exist_ok=True)
    (folder / "tools" / "zig").unlink(missing_ok=True)
    (folder / "tools" / "zig").symlink_to(zig)
    built = process.run(["make"], what="The demo's build", timeout=300, folder=folder, variables={"MAKEFLAGS": ""})
    if built.status:
        said = "\n".join((built.output + built.errors).splitlines()[-10:])
        raise ScriptError(
            f"The demo in {folder} does not build to its checksum. Undo your changes, or name a new folder.\n{said}"
        )
    say("Built it, and the checksum is right. Matching the functions that are still assembly:")
    return folder / "suiko.yaml"


def _write_project(folder: Path) -> None:
    with as_file(files(__name__) / "project") as project:
        shutil.copytree(project, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / ".gitignore").write_text("/build/\n/tools/\n/suiko-runs/\n")
    for source in sorted(folder.glob("src/*.c")):
        for name in _STUB.findall(source.read_text()):
            task = folder / "prompts" / name
            task.mkdir(parents=True)
            (task / "settings.yaml").write_text(f"functionName: {name}\ntargetObjectPath: build/src/{source.stem}.o\n")
            assembly = (folder / "asm" / f"{name}.s").read_text()
            (task / "prompt.md").write_text(f"Write C that compiles to this Thumb code.\n\n```asm\n{assembly}```\n")
