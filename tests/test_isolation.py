"""Compiles that run at once, with scripts as users write them."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import compilers

from suiko.judge.compiler import Compiler, Toolchain, probe


def through(file):
    """Goes through a file of a fixed name, and lingers there."""
    compile_it = compilers.command("thumb") + f' -c {file} -o "{{{{objFilePath}}}}"'
    return f'cp "{{{{cFilePath}}}}" {file}\nsleep 0.03\n{compile_it}\n'


SCRIPTS = {
    "a fixed name": (through("work.c"), True),
    "a leftover of that name": (through("leftover.c"), True),
    "a file in a subfolder": (through("build/work.c"), True),
    "a file that is removed again": (through("build/work.c") + "rm build/work.c\n", True),
    "a tool above the project": ("../tools/check\n" + through("work.c"), True),
    "the project by its absolute path": ('cd "ROOT"\n' + through("work.c"), False),
    "a file outside the project": (through("OUTSIDE/work.c") + "rm OUTSIDE/work.c\n", False),
    "a file outside, with a space": (through('"OUTSIDE/my tools/work.c"'), False),
    "a file outside, in a quoted command": ("sh -c '/bin/touch OUTSIDE/flag'\n" + through("work.c"), False),
    "a tool with a space in its path": ('"OUTSIDE/my tools/check"\n' + through("work.c"), True),
    "a script that needs the real folder": ("test ! -L build\n" + through("work.c"), False),
}


@pytest.mark.parametrize("kind", SCRIPTS)
def test_no_compile_gets_anothers_code(project, kind):
    script, can_overlap = SCRIPTS[kind]
    project.write("leftover.c", "old")
    project.write("build/kept.o", "kept")
    for folder in ("tools", "my tools"):
        tool = project.write(f"../{folder}/check", "#!/bin/sh\n")
        tool.chmod(0o755)
        os.utime(tool, (0, 0))
    script = script.replace("ROOT", str(project.root)).replace("OUTSIDE", str(project.root.parent))
    toolchain = probe(Toolchain(project.root, script, 60), "f", parallel=True)

    def names(number):
        with Compiler(toolchain) as compiler:
            return compiler.compile(f"int f{number}(void) {{ return 1; }}", "f").file.by_name

    with ThreadPoolExecutor(6) as threads:
        assert all(f"f{number}" in found for number, found in enumerate(threads.map(names, range(12))))
    assert toolchain.isolation.parallel == can_overlap
    assert (project.root / "build/kept.o").read_text() == "kept"


def test_a_failed_step_cannot_pass_off_the_last_compiles_file(project):
    script = compilers.command("thumb") + ' -c "{{cFilePath}}" -o work.o || true\ncp work.o "{{objFilePath}}"'
    with Compiler(Toolchain(project.root, script, 60)) as compiler:
        assert compiler.compile("int f(void) { return 1; }", "f").file
        assert compiler.compile("not C", "f").file is None


@pytest.mark.parametrize(
    ("compiler", "big_endian", "char_signed"),
    [("thumb", False, False), ("mips", True, True), ("gcc-powerpc", True, False)],
)
def test_the_probe_learns_the_compilers_layout(project, compiler, big_endian, char_signed):
    toolchain = probe(Toolchain(project.root, compilers.script(compiler), 60), "f", parallel=False)
    assert (toolchain.model.big_endian, toolchain.model.char_signed, toolchain.habits.name) == (
        big_endian,
        char_signed,
        "modern",
    )
