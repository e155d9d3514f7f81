"""What makes functions miss on agbcc and IDO, one cause to a function. Needs those compilers."""

import os
import subprocess

import pytest
from support import samples

from suiko.c.outline import outline

CONTEXT = samples.CONTEXT + (samples.FOLDER / "habits.h").read_text()
SCRIPTS = {
    "agbcc": '"$SUIKO_TEST_AGBCC" "{{cFilePath}}" -o asm.s -mthumb-interwork -Wimplicit -Wparentheses -Werror -O2\n'
    'arm-none-eabi-as -mcpu=arm7tdmi asm.s -o "{{objFilePath}}"',
    "ido": '"$SUIKO_TEST_IDO" -c -G 0 -non_shared -Xcpluscomm -w -mips2 -O2 -g3 -o "{{objFilePath}}" "{{cFilePath}}"',
}
CAUSES = [
    (compiler, span.names[-1])
    for compiler in SCRIPTS
    for span in outline((samples.FOLDER / f"{compiler}.c").read_text())
    if span.is_function and not span.text.startswith("static")
]


@pytest.mark.outside
@pytest.mark.parametrize(("compiler", "name"), CAUSES)
def test_it_matches(project, compiler, name):
    if not os.environ.get(f"SUIKO_TEST_{compiler.upper()}"):
        pytest.skip(f"set SUIKO_TEST_{compiler.upper()} to the compiler's path")
    project.write("all.c", CONTEXT + (samples.FOLDER / f"{compiler}.c").read_text())
    script = SCRIPTS[compiler].replace("{{cFilePath}}", "all.c").replace("{{objFilePath}}", "all.o")
    subprocess.run(["bash", "-ec", script], cwd=project.root, check=True)
    project.configure(context=CONTEXT, compilerScript=SCRIPTS[compiler]).task(name, targetObjectPath="all.o")
    result = project.results("run", "--max-candidates", 3000, "--budget", 60, "-j", 1)[name]
    assert result["status"] == "matched", (
        result["attempts"][0]["source"] + project.suiko("check", name, "-", input=result["source"]).stdout
    )
