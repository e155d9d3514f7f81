"""Writes and builds Burrow, a small game with some of its functions still in assembly."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from importlib.resources import as_file, files
from pathlib import Path

from suiko import process
from suiko.config import load_config
from suiko.errors import MissingToolError, ScriptError, SuikoError
from suiko.machine.assembler import bundled_zig
from suiko.project.detection import detect, write_config
from suiko.runs.catalogue import Catalogue
from suiko.stages.integrate.repository import git
from suiko.tools.prompts import build_prompts, save_prompt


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
    _build(folder, zig, f"The demo in {folder}")
    say("Built it, and the checksum is right.")
    if not (folder / "suiko.yaml").exists():
        write_config(folder.resolve(), detect(folder.resolve()))
        _write_tasks(folder, say)
        say("Wrote suiko.yaml and prompts/, as `suiko init` and `suiko prompt --save` do.")
    if shutil.which("git") and not (folder / ".git").exists():
        _commit(folder)
    say("Matching the functions that are still assembly, as `suiko run --all` does:")
    return folder / "suiko.yaml"


def _build(folder: Path, zig: Path | str, subject: str) -> None:
    (folder / "tools").mkdir(exist_ok=True)
    (folder / "tools" / "zig").unlink(missing_ok=True)
    (folder / "tools" / "zig").symlink_to(zig)
    built = process.run(["make"], what="The demo's build", timeout=300, folder=folder, variables={"MAKEFLAGS": ""})
    if built.status:
        said = "\n".join((built.output + built.errors).splitlines()[-10:])
        raise ScriptError(f"{subject} does not build to its checksum. Undo your changes, or name a new folder.\n{said}")


def build_branch(folder: Path, branch: str, say: Callable[[str], None]) -> None:
    """From a fresh clone, as a reviewer would."""
    with tempfile.TemporaryDirectory(prefix="suiko-") as clone:
        git(folder, "clone", "--quiet", f"--branch={branch}", ".", clone)
        _build(Path(clone), (folder / "tools" / "zig").resolve(), f"The branch {branch}")
    say(f"Built a fresh clone of {branch}, and the checksum is right.")
    say(f"To read it: git -C {shlex.quote(str(folder))} log -p {branch}")


def _commit(folder: Path) -> None:
    """So that `suiko apply` has something to branch from."""
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    identity = ["-c", "user.name=suiko", "-c", "user.email=suiko@localhost", "-c", "commit.gpgSign=false"]
    git(folder, *identity, "commit", "--quiet", "--no-verify", "--message", "Burrow")


def _write_tasks(folder: Path, say: Callable[[str], None]) -> None:
    catalogue = Catalogue(load_config(folder / "suiko.yaml"))
    names = [entry.name for entry in catalogue.unmatched() if not (folder / "prompts" / entry.name).exists()]
    for prompt in build_prompts(catalogue, names, say):
        save_prompt(prompt, folder / "prompts")


def _write_project(folder: Path) -> None:
    with as_file(files(__name__) / "project") as project:
        shutil.copytree(project, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / ".gitignore").write_text("/build/\n/tools/\n/suiko-runs/\n")
