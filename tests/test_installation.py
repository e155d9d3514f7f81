"""What suiko asks of the system and of Python."""

import subprocess
import sys

import pytest

# Windows as an import sees it. The libraries come first, because they would go looking for its own modules.
ON_WINDOWS = """
import click, runpy, sys
sys.platform = "win32"
sys.modules.update(fcntl=None, resource=None, termios=None, pwd=None)
runpy.run_module("suiko", run_name="__main__")
"""


@pytest.mark.parametrize("arguments", [[], ["--help"], ["run", "--all"]])
def test_on_windows_any_command_points_to_wsl(arguments):
    done = subprocess.run([sys.executable, "-c", ON_WINDOWS, *arguments], capture_output=True, text=True)
    assert done.returncode == 2 and "wsl --install" in done.stderr and "Traceback" not in done.stderr
