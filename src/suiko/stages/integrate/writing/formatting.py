"""Formats the C that suiko writes as the project would."""

import shutil
import tempfile
from pathlib import Path

from suiko import process


def formatted(text: str, destination: Path) -> str:
    """By `clang-format`, if that is installed and there is a style for the file that the text is to go in."""
    program = shutil.which("clang-format")
    if not program:
        return text
    # It looks for the style from its input's folder upwards.
    folder = next(folder for folder in destination.resolve().parents if folder.is_dir())
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".suiko-", suffix=".c") as file:
        Path(file.name).write_bytes(process.encode(text))
        command = [program, "--style=file", "--fallback-style=none", file.name]
        done = process.run(command, what="clang-format", timeout=120)
    return text if done.status else done.output.replace("\r\n", "\n")
