"""C that the lifter may not match yet. Its draft must still mean what the code means, or else be refused."""

import re
import subprocess
from pathlib import Path

import pytest
from support import compilers, old_compilers

IDIOMS = sorted((Path(__file__).parent / "idioms").glob("*.c"))
# Their drafts would have to call `alloca`, or a modern compiler's `va_start`.
REFUSED = {
    "alloca-agbcc": "computed amount",
    "alloca-gcc-mips": "computed amount",
    "va-start-gcc-arm": "va_start",
}
CROSS_COMPILERS = {"gcc-mips": "mips-linux-gnu-gcc", "gcc-arm": "arm-none-eabi-gcc"}

IDO = "-G 0 -non_shared -O2"
GCC_MIPS = "-mfp32 -mno-abicalls -fno-pic -G0 -O2 -ffreestanding -fno-strict-aliasing"
BUILDS = {
    "agbcc": ("agbcc", "-O2"),
    "ido": ("ido", f"{IDO} -mips2"),
    "ido-mips1": ("ido", f"{IDO} -mips1"),
    "gcc-thumb": ("gcc-arm", "-mcpu=arm7tdmi -mthumb -O2 -ffreestanding -fno-strict-aliasing"),
    "gcc-mips1": ("gcc-mips", f"{GCC_MIPS} -march=mips1"),
    "gcc-mipsel": ("gcc-mips", f"{GCC_MIPS} -march=mips2 -EL"),
}
# The context, and the function.
DOUBLES = {
    "assigned-parameter": (
        "double Root(double); int f(int n, double t);",
        "int f(int n, double t) { if (t < 0.25) t = 0.25; return Root(t * n + 1.5); }",
    ),
    "variadic-call": (
        "void Print(const char *, ...); void f(float t, int n);",
        'void f(float t, int n) { Print("%f", t); Print("%d %f %f", n, t * 2.5, 1.25); }',
    ),
    "constant-argument-and-result": (
        "void Wait(double); double f(int n);",
        "double f(int n) { Wait(0.1); return n ? 2.0 : 0.3; }",
    ),
    "undeclared": (
        "extern double gLast;",
        "double Get(int); void Take(int, double); void f(int n, double t) { Take(n, Get(n) * t); gLast = Get(3); }",
    ),
}
VA_START = {"agbcc": "__builtin_next_arg(last)", "ido": "(&last + 1)"}
VARIADICS = {
    "loop": "int f(int n, ...) { int *next = START(n), sum = 0; while (n--) sum += *next++; return sum; }",
    "fixed-places": "int f(int n, ...) { int *list = START(n); return Use(list[0], list[1]) + n; }",
}


def case(compiler, *values, name):
    marks = [pytest.mark.outside] if compiler in old_compilers.VARIABLES else []
    return pytest.param(compiler, *values, id=name, marks=marks)


def lifted(project, compiler, flags, name, context, source):
    """Runs `suiko lift` on what the compiler makes of the source."""
    if compiler in CROSS_COMPILERS:
        compilers.require(CROSS_COMPILERS[compiler])
        script = f'{CROSS_COMPILERS[compiler]} {flags} -c "{{{{cFilePath}}}}" -o "{{{{objFilePath}}}}"'
    else:
        script = old_compilers.script(compiler, flags)
    project.write("target.c", f"{context}\n{source}\n")
    command = script.replace("{{cFilePath}}", "target.c").replace("{{objFilePath}}", "target.o")
    subprocess.run(["bash", "-ec", command], cwd=project.root, check=True)
    project.configure(context=context + "\n", compilerScript=script).task(name, targetObjectPath="target.o")
    return project.suiko("lift", name)


def assert_means_the_same(project, name, draft):
    assert draft.returncode == 0, draft.stderr
    checked = project.suiko("check", name, "-", "--equivalent", input=draft.stdout)
    assert checked.returncode == 0, draft.stdout + checked.stdout


def idiom_cases():
    for path in IDIOMS:
        name, compiler, flags = re.match(r"/\* (\w+): (\S+) (.*) \*/", path.read_text()).groups()
        yield case(compiler, flags, name, path, name=path.stem)


@pytest.mark.parametrize(("compiler", "flags", "name", "path"), list(idiom_cases()))
def test_an_idiom_is_lifted_rightly_or_refused(project, compiler, flags, name, path):
    context, _, source = path.read_text().partition("/* target */")
    draft = lifted(project, compiler, flags, name, context, source)
    if path.stem in REFUSED:
        assert draft.returncode == 2 and REFUSED[path.stem] in draft.stderr
    else:
        assert_means_the_same(project, name, draft)


@pytest.mark.parametrize(
    ("compiler", "flags", "context", "source"),
    [case(*BUILDS[build], *DOUBLES[use], name=f"{build}-{use}") for build in BUILDS for use in DOUBLES],
)
def test_a_double_keeps_both_its_words_in_order(project, compiler, flags, context, source):
    assert_means_the_same(project, "f", lifted(project, compiler, flags, "f", context, source))


@pytest.mark.parametrize(
    ("compiler", "source"),
    [case(compiler, VARIADICS[use], name=f"{compiler}-{use}") for compiler in VA_START for use in VARIADICS],
)
def test_unnamed_arguments_are_read_where_the_caller_put_them(project, compiler, source):
    context = f"#define START(last) (int *){VA_START[compiler]}\nint Use(int, int); int f(int n, ...);"
    draft = lifted(project, *BUILDS[compiler], "f", context, source)
    assert VA_START[compiler].replace("last", "n") in draft.stdout
    assert_means_the_same(project, "f", draft)


def test_a_word_at_an_odd_address_is_not_moved_as_an_aligned_one(project):
    source = "int f(char *p, int x) { int old; __builtin_memcpy(&old, p + 1, 4); x += old; __builtin_memcpy(p + 7, &x, 4); return old; }"
    draft = lifted(project, *BUILDS["gcc-mips1"], "f", "int f(char *p, int x);", source)
    compiled = project.suiko("check", "f", "-", input=draft.stdout).stdout
    assert "Block4Bytes" in draft.stdout and not re.search(r"\b[ls]w\s+\S+, \S*\(\$?a0\)", compiled), compiled


@pytest.mark.outside
@pytest.mark.parametrize("first", ["1", "0x5800"])
def test_a_table_whose_first_index_is_folded_into_its_address(project, first):
    source = f"static short table[] = {{3, 5, 7, 11, 13, 17, 19, 23}}; int f(int id) {{ return table[id - {first}]; }}"
    draft = lifted(project, *BUILDS["ido"], "f", "int f(int id);", source)
    assert f"[id - {first}]" in draft.stdout and "{ 0x3, 0x5, 0x7, 0xb," in draft.stdout
    assert project.suiko("check", "f", "-", input=draft.stdout).returncode == 0


@pytest.mark.outside
def test_a_folded_table_that_lies_elsewhere_is_not_said_to_differ(project):
    function = "static short table[] = {3, 5, 7, 11}; int f(int id) { return table[id - 0x5800] + id; }"
    lifted(project, *BUILDS["ido"], "f", "int f(int id);", "short gOther[64] = {1};" + function)
    reworded = function.replace("return table", "volatile int unused = 0; return table")
    assert "behaves differently" not in project.suiko("check", "f", "-", "--equivalent", input=reworded).stdout


@pytest.mark.outside
def test_a_hardware_register_is_read_no_more_often_than_the_code_reads_it(project):
    source = "void f(void) { volatile short *dma = (short *)0x40000B0; dma[5] &= 0x45FF; dma[5] &= 0x3FF; dma[4] = 0; }"
    assert_means_the_same(project, "f", lifted(project, *BUILDS["agbcc"], "f", "void f(void);", source))
