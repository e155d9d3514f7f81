"""Finds the tools that suiko runs but does not ship."""

import os
import shutil
import sys
from pathlib import Path

from suiko.config import Config, resolve_path
from suiko.errors import UnsupportedError
from suiko.runs.job import Job


def find_m2c(config: Config) -> list[str] | None:
    return _find_tool(config, config.plugins.m2c.path, "m2c.py", ("m2c", "mips_to_c"), ("m2c", "m2c.py"))


def find_permuter(config: Config) -> list[str] | None:
    return _find_tool(config, config.plugins.permuter.path, "permuter.py", ("decomp-permuter",), ("permuter.py",))


def outside_tools(config: Config) -> dict[str, str | None]:
    """Where each was found."""
    commands = {"m2c": find_m2c(config), "decomp-permuter": find_permuter(config)}
    return {name: command[-1] if command else None for name, command in commands.items()}


def _find_tool(
    config: Config, setting: str, script: str, folders: tuple[str, ...], commands: tuple[str, ...]
) -> list[str] | None:
    """The command for a Python tool: by the setting, in the project's `tools`, or on PATH."""
    if setting:
        named = resolve_path(config.root, setting)
        places = [named / script if named.is_dir() else named]
    else:
        on_path = (Path(found) for name in commands if (found := shutil.which(name)))
        places = [*(config.root / "tools" / folder / script for folder in folders), *on_path]
    path = next((place for place in places if place.is_file()), None)
    if path is None or path.suffix != ".py":
        return [str(path)] if path else None
    # The tool's own dependencies are in the project's environment, not in suiko's.
    environments = (
        folder / name / "bin" / "python3" for folder in (path.parent, config.root) for name in (".venv", "venv")
    )
    python = next((str(found) for found in environments if os.access(found, os.X_OK)), None)
    return [python or shutil.which("python3") or sys.executable, str(path)]


def require_support(job: Job, tool: str) -> None:
    job.judge.require_c(tool)
    if job.target.isa.name not in ("thumb", "arm", "mips", "powerpc"):
        raise UnsupportedError(
            f"{tool} is run on ARM, MIPS and PowerPC, and {job.target.name} is {job.target.isa.name}."
        )
