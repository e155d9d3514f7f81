"""The m2c and permuter stages: against stand-ins, and against the real tools where they are checked out."""

import os

import pytest
from support import compilers, samples

CONTEXT = "typedef int s32; typedef signed char s8; struct Unused { int a; }; int ask(int); void fill(char *);\n"
TRUE = "int f(int *p) { char buffer[8]; fill(buffer); return ask(p[3]) + buffer[1]; }\n"


@pytest.mark.parametrize(("stage", "section"), [("m2c", "m2c"), ("permuter", "decomp-permuter")])
def test_a_stage_that_is_enabled_but_missing_says_so(project, stage, section):
    plugins = {section: {"enable": True, "path": "nowhere"}, "lift": {"enable": False}, "search": {"enable": False}}
    done = project.configure("thumb", CONTEXT, plugins=plugins).task("f", TRUE).suiko("run")
    assert done.returncode == 2 and done.stderr.count(f"The {stage} stage is enabled, but {section} was not found") == 1
    assert [(report["stage"], report["outcome"]) for report in project.results("run")["f"]["stages"]] == [
        (stage, "missing")
    ]


def test_m2c_is_run_so_that_its_output_compiles(project):
    project.configure("thumb", CONTEXT, "-O2 -Werror").task("f", TRUE)
    project.write(
        "tools/m2c/m2c.py",
        """
import sys
context = open(sys.argv[sys.argv.index("--context") + 1]).read()
assert "--valid-syntax" in sys.argv and "bl ask" in open(sys.argv[-1]).read() and "ask" in context and "Unused" not in context
print('''M2C_UNK ask(M2C_UNK, M2C_UNK); /* extern */
s32 f(void *arg0) {
    u8 sp0[8];
    fill(&sp0);
    return ask(M2C_FIELD(arg0, s32 *, 0xC)) + sp0[1];
}''')
""",
    )
    result = project.results("run", "--stages", "m2c")["f"]
    assert (result["status"], result["engine"]) == ("matched", "m2c")


def test_a_crash_of_m2c_is_a_failure_and_not_an_empty_result(project):
    project.configure("thumb", CONTEXT).task("f", TRUE).write(
        "tools/m2c/m2c.py", "raise SystemExit('no module graphviz')"
    )
    (report,) = project.results("run", "--stages", "m2c")["f"]["stages"]
    assert report["outcome"] == "failed" and "no module graphviz" in report["detail"]


PERMUTER = """
import pathlib, subprocess, sys
folder = pathlib.Path(sys.argv[-1])
base = (folder / "base.c").read_text()
assert "-j" not in sys.argv and "Unused" not in base and b"neighbour" not in (folder / "target.o").read_bytes()
subprocess.run([folder / "compile.sh", folder / "base.c", "-o", folder / "base.o"], check=True)
assert (folder / "base.o").exists()
for score, source in OUTPUTS:
    output = folder / f"output-{score}-1"
    output.mkdir()
    (output / "source.c").write_text("int ask(int); void fill(char *);\\n" + source)
    (output / "score.txt").write_text(str(score))
print("iteration 7, 0 errors, score = 0")
"""


@pytest.mark.parametrize(
    ("outputs", "status"),
    [([(0, TRUE.replace("[8]", "[16]"))], "unmatched"), ([(0, TRUE.replace("[8]", "[16]")), (15, TRUE)], "matched")],
    ids=["a score of 0 with wrong stack offsets", "a real match that scores 15"],
)
def test_the_judge_rules_on_the_permuters_outputs_whatever_their_score(project, outputs, status):
    compilers.require("arm-none-eabi-objdump")
    project.configure("thumb", CONTEXT, plugins={"decomp-permuter": {"flags": ["--show-errors", "-j 8"]}})
    project.task("f", "int neighbour(void) { return 1; }\n" + TRUE)
    project.write("tools/decomp-permuter/permuter.py", PERMUTER.replace("OUTPUTS", repr(outputs)))
    project.write("tools/m2c/m2c.py", f"print({TRUE.replace('p[3]', 'p[2]').replace('[8]', '[32]')!r})")
    result = project.results("run", "--stages", "m2c,permuter")["f"]
    assert (result["status"], result["stages"][1]["candidates"]) == (status, 7), result["stages"]


def checkout(variable):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to a checkout")
    return os.environ[variable]


@pytest.mark.outside
@pytest.mark.parametrize("compiler", ["gcc-thumb", "gcc-mips"])
def test_the_real_m2c(project, compiler):
    plugins = {"m2c": {"path": checkout("SUIKO_TEST_M2C")}}
    project.configure(compiler, samples.CONTEXT, "-O1 -Werror", plugins).task("branches", samples.ALL["branches"])
    assert project.results("run", "--stages", "m2c")["branches"]["distance"] is not None


@pytest.mark.outside
def test_the_real_permuter(project):
    plugins = {"decomp-permuter": {"path": checkout("SUIKO_TEST_PERMUTER"), "maxIterations": 30}}
    project.configure("gcc-mips", samples.CONTEXT, "-O2", plugins).task("tangle", samples.ALL["tangle"])
    report = project.results("run", "--stages", "lift,permuter")["tangle"]["stages"][-1]
    assert report["stage"] == "permuter" and report["candidates"] > 0, report
