"""agbcc and IDO, which come from other projects. A test that needs one is skipped unless a variable names it."""

import os
import subprocess

import pytest

VARIABLES = {"agbcc": "SUIKO_TEST_AGBCC", "ido": "SUIKO_TEST_IDO"}
_SCRIPTS = {
    "agbcc": 'cpp -P "{{cFilePath}}" | "$SUIKO_TEST_AGBCC" -o asm.s FLAGS\n'
    'arm-none-eabi-as -mcpu=arm7tdmi asm.s -o "{{objFilePath}}"',
    "ido": '"$SUIKO_TEST_IDO" -c -w FLAGS -o "{{objFilePath}}" "{{cFilePath}}"',
}
# Some projects take the names of IDO's statics out of their objects.
STRIP = '\nmips-linux-gnu-objcopy --remove-section .mdebug "{{objFilePath}}"'


def script(compiler, flags):
    if not os.environ.get(VARIABLES[compiler]):
        pytest.skip(f"set {VARIABLES[compiler]} to the compiler's path")
    return _SCRIPTS[compiler].replace("FLAGS", flags)


def build(project, script, source):
    """Compiles the source to the project's `all.o`."""
    project.write("all.c", source)
    command = script.replace("{{cFilePath}}", "all.c").replace("{{objFilePath}}", "all.o")
    subprocess.run(["bash", "-ec", command], cwd=project.root, check=True)
