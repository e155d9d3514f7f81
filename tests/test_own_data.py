"""A function's own data and padding, where its place in the file could mislead the judge."""

import subprocess
from functools import partial

import pytest
from support import compilers, old_compilers

from suiko.c.preprocessor import expand_candidate, expand_context
from suiko.judge.batch import BatchScorer
from suiko.judge.judge import Judge
from suiko.machine.function import read_function

CONTEXT = "void say(const char *), keep(const void *, int);\n"
IDO = "-non_shared -mips2 -O2 -G 0"


def task(project, compiler, flags, source, context=CONTEXT, is_stripped=False):
    """The source is the whole file after CONTEXT. Some projects strip IDO's names from their objects."""
    script = (old_compilers if compiler in old_compilers.VARIABLES else compilers).script(compiler, flags)
    script += old_compilers.STRIP * is_stripped
    project.write("all.c", CONTEXT + source + "\n")
    command = script.replace("{{cFilePath}}", "all.c").replace("{{objFilePath}}", "all.o")
    subprocess.run(["bash", "-ec", command], cwd=project.root, check=True)
    return project.configure(context=context, compilerScript=script).task("f", targetObjectPath="all.o")


def assert_found(project, source):
    """By the judge, and by the search, which needs a batch to give the cost and the output of a plain compile."""
    with project.judge() as judge:
        verdict, scorer = judge.check(source), BatchScorer(judge)
        assert verdict.matched, ([line for line in verdict.lines if line.kind], verdict.notes)
        scorer.calibrate(("", source), verdict.score)
        assert scorer.short_cuts.batches and [score.cost for score in scorer.score([("", source)] * 5)] == [0] * 5


ANCHORED = "int f(int i) { static int a = 1; static int t[4] = {1, 2, 3, 4}; a++; return t[i]++; }"


@pytest.mark.parametrize(
    "wrong",
    [
        ANCHORED.replace("[4] = {1, 2, 3, 4}", "[2] = {1, 2}"),
        "int f(int i) { static int a[1] = {1}; a[0]++; return (a + i)[1]++; }",
    ],
    ids=["shorter", "lost"],
)
def test_a_table_that_only_an_anchor_reaches_is_compared_whole(project, wrong):
    task(project, "gcc-thumb", "-O1", ANCHORED)
    assert project.check(ANCHORED).matched and not project.check(wrong).matched


def test_a_table_is_missed_even_if_the_code_is_the_same(project):
    code = ".thumb; .global f; .thumb_func; f: ldr r3, =.La; add r3, #4; ldr r0, [r3, r0]; bx lr; .pool"
    data = "; .data; .type {0}, %object; {1} {0}: .word {2}; .size {0}, .-{0}"
    first, table = data.format("a.0", ".La:", 1), data.format("t.1", "", "1, 2, 3")
    project.write("whole.o", compilers.assembled("thumb", code + first + table))
    project.write("part.o", compilers.assembled("thumb", code + first))
    assert project.suiko("diff", "whole.o", "whole.o", "f").returncode == 0
    assert project.suiko("diff", "whole.o", "part.o", "f").returncode == 1


USES_BOTH = "void f(void) { keep(a, 0); keep(b, 0); }"


@pytest.mark.parametrize(
    ("right", "wrong", "note"),
    [
        (
            'void f(void) { say("Start\\0\\0\\0Options"); }',
            'void f(void) { say("Start"); }',
            "16 bytes where that has 8",
        ),
        ('void f(void) { say("Start" + 2); }', 'void f(void) { say("Smart" + 2); }', ""),
        ("void f(void) {}", "static const int spare[] = {3}; void f(void) {}", "the unused spare"),
        (
            "static int a[] = {1}, b[] = {2};" + USES_BOTH,
            "static int b[] = {2}, a[] = {1};" + USES_BOTH,
            "target's order",
        ),
    ],
    ids=["cut string", "start of a string", "unused", "order"],
)
def test_a_note_says_what_the_rows_do_not_show(project, right, wrong, note):
    task(project, "gcc-mips", "-O1 -fno-toplevel-reorder", right)
    verdict = project.check(wrong)
    assert project.check(right).matched and not verdict.matched and note in "".join(verdict.notes)


def test_a_string_that_an_earlier_function_shares_may_come_in_any_order(project):
    source = 'void f(void) { say("first"); say("shared"); }'
    assert_found(task(project, "gcc-mips", "-O1", 'void g(void) { say("shared"); }' + source), source)


def test_a_functions_own_static_is_not_the_files(project):
    shared = "static int count = 1; void g(void) { count--; }"
    task(project, "gcc-mips", "-O1", shared + "int f(void) { return ++count; }")
    assert not project.check("int f(void) { static int count = 1; return ++count; }").matched


def test_one_static_of_the_context_is_not_another(project):
    statics = "static int lives, score;\n"
    task(project, "gcc-mips", "-O0", statics + "int f(void) { return ++lives; }", CONTEXT + statics)
    assert project.check("int f(void) { return ++lives; }").matched
    assert not project.check("int f(void) { return ++score; }").matched


NEIGHBOUR = "void {}(int i) {{ static int own[4] = {{5, 6, 7, 8}}; keep(own, own[i]); }}\n"
OUTSIDE = {
    "end": "void f(int i) { static int t[4] = {1, 2, 3, 4}; int *p; for (p = t; p != t + 4; p++) keep(p, i); }",
    "before": "void f(int i) { static int t[4] = {1, 2, 3, 4}; t[i - 1]++; }",
}
BUILDS = [
    pytest.param("gcc-mips", "-O1 -fno-toplevel-reorder", False, id="gcc"),
    pytest.param("ido", IDO, False, id="ido", marks=pytest.mark.outside),
    pytest.param("ido", IDO, True, id="ido-stripped", marks=pytest.mark.outside),
]


@pytest.mark.parametrize(("compiler", "flags", "is_stripped"), BUILDS)
@pytest.mark.parametrize("place", OUTSIDE)
def test_an_address_just_outside_a_table_is_the_tables(project, compiler, flags, is_stripped, place):
    source = OUTSIDE[place]
    task(project, compiler, flags, NEIGHBOUR.format("g") + source + NEIGHBOUR.format("h"), is_stripped=is_stripped)
    assert project.check(source).matched
    assert not project.check(source.replace("3, 4}", "3, 5}")).matched


@pytest.mark.parametrize(("compiler", "flags", "is_stripped"), BUILDS)
def test_a_loop_that_ends_at_a_table_does_not_share_it(project, compiler, flags, is_stripped):
    source = NEIGHBOUR.format("f").replace("own", "mine")
    whole = OUTSIDE["end"].replace(" f(", " g(") + NEIGHBOUR.format("f")
    assert_found(task(project, compiler, flags, whole, is_stripped=is_stripped), source)


@pytest.mark.outside
@pytest.mark.parametrize("is_stripped", [False, True])
def test_ido_tables_keep_their_order_and_their_zeros(project, is_stripped):
    tables = ["static int a[4] = {1, 2};", "static int b[8] = {3, 4};"]
    source = "void f(int i) {{ {} {} keep(a, b[i]); }}"
    task(project, "ido", IDO, source.format(*tables) + NEIGHBOUR.format("h"), is_stripped=is_stripped)
    assert_found(project, source.format(*tables))
    assert not project.check(source.format(*tables[::-1])).matched
    assert not project.check(source.format(*tables).replace("[8]", "[6]")).matched


@pytest.mark.parametrize(("compiler", "flags", "is_stripped"), BUILDS)
def test_literals_and_the_contexts_statics_can_be_searched_for_in_batches(project, compiler, flags, is_stripped):
    context = "static int sFirst = 1, sBuffer[50]; void scale(float);\n"
    source = 'void f(int i) { say("go"); scale(i * 0.3f); keep(sBuffer, sFirst++); }'
    assert_found(task(project, compiler, flags, context + source, CONTEXT + context, is_stripped), source)


@pytest.mark.outside
@pytest.mark.parametrize("flags", ["-O2", "-O2 -g3"])
def test_a_shared_static_with_no_name_and_no_value_is_known_by_its_place(project, flags):
    context = "static struct { int a[50]; } sFade; static short sTimer;\n"
    source = "void f(int i) { keep(&sFade, sTimer); }"
    whole = context + source + source.replace(" f(", " g(")
    assert_found(task(project, "ido", IDO.replace("-O2", flags), whole, CONTEXT + context, is_stripped=True), source)


@pytest.mark.outside
def test_ido_names_its_static_functions_only_for_the_debugger(project):
    helpers = 'static void open_door(int a) { say("open"); }\nstatic void shut_door(int a) { say("shut"); }\n'
    source = "void f(int a) { shut_door(a); keep(open_door, a); }"
    task(project, "ido", IDO, helpers + source, CONTEXT + "void open_door(int), shut_door(int);\n")
    assert_found(project, source)
    assert not project.check(source.replace("shut_door", "open_door")).matched
    assert "shut_door(" in project.suiko("lift", "f").stdout


def test_the_debuggers_names_are_read_wherever_objcopy_has_moved_them():
    """The table is written by hand, with places that count from somewhere else."""
    entries = [(1, 0, 2, 2, 0), (8, 0, 14, 1, 0), (15, 4, 2, 2, 0), (8, 8, 8, 1, 1)]
    words = ", ".join(
        f"{name}, {value}, {kind << 26 | storage << 21 | closes}" for name, value, kind, storage, closes in entries
    )
    text = f""".set noreorder; .text; 1: jr $31; nop; .global f; f: j 1b; nop; .data; .word 1, 2
        .section .options; .section .mdebug
        .word 0x70090000, 0, 0, 0, 0, 0, 0, 0, 4, 5096, 0, 0, 0, 0, 24, 5144, 0, 0, 1, 5168, 0, 0, 0, 0
        .word {words}; .ascii "\\0sLives\\0helper\\0count\\0\\0\\0\\0"; .word 0, 0, 0, 24, 0, 4; .fill 12, 4, 0"""
    file = compilers.as_object(compilers.assembled("mips", text))
    found = {name: (symbol.offset, symbol.size) for name, symbol in file.by_name.items() if not symbol.is_global}
    assert found == {"sLives": (0, 0), "helper": (0, 8), "count.2": (4, 0)}
    assert read_function(file, "helper").instructions == 2


def lead(stores):
    return f"void lead(volatile int *p, int a) {{ {'*p = a;' * stores} }}\n"


@pytest.mark.outside
@pytest.mark.parametrize("flags", ["-O2", "-g"])
@pytest.mark.parametrize("stores", range(1, 9))
def test_ido_pads_after_an_endless_loop_by_the_functions_place(project, flags, stores):
    source = "void f(int i) { for (;;) keep(0, i); }"
    assert_found(task(project, "ido", IDO.replace("-O2", flags), lead(stores) + source), source)
    near = project.check(source.replace("0, i", "(void *)1, i"))
    assert {line.kind for line in near.lines} == {"", "opcode"}


@pytest.mark.parametrize(
    ("compiler", "flags", "leads"),
    [
        ("gcc-thumb", "-O1", (1, 2)),
        ("dreamcast", "-O1 -falign-functions=2", (1, 2)),
        ("aarch64", "-O1 -falign-loops=32", (1, 2, 3)),
    ],
)
def test_padding_inside_a_function_does_not_depend_on_where_the_candidate_starts(project, compiler, flags, leads):
    source = "void f(volatile int *p, int n) { do *p = 0x12345678; while (--n); }"
    starts = set()
    for stores in leads:
        assert_found(task(project, compiler, flags, lead(stores) + source), source)
        with project.judge() as judge:
            starts.add(judge.target.symbol.offset % judge.target.isa.widest_alignment)
            assert judge.check(source.replace("678", "679")).distance in (1, 2)
    assert len(starts) == len(leads)


@pytest.mark.outside
def test_an_address_before_the_projects_table_is_counted_from_the_table_that_the_source_names(project):
    first, second = "static int before[4] = {1, 2, 3, 4};\n", "static int table[4] = {5, 6, 7, 8};\n"
    source = "int f(int i) { return table[i - 1]; }"
    # The context lacks this function's static, so there `table - 1` lies in `before`.
    between = "void g(int i) { static int own[4] = {9, 9, 9, 9}; keep(own, own[i]); keep(before, 0); }\n"
    task(project, "ido", IDO, first + between + second + source, context=CONTEXT + first + second)
    assert project.check(source).matched
    assert not project.check("int f(int i) { return before[i + 3]; }").matched
    assert not project.check("int f(int i) { (void)table; return before[i + 3]; }").matched
    assert not project.check("int f(int i) { return table[i - 2]; }").matched


def test_a_global_that_the_context_defines_goes_by_its_name(project):
    """In the whole file, a string that nothing uses follows the table's, and would seem a part of it."""
    table = 'const char *names[] = {"abc"};\n'
    source = "void f(void) { say(names[0]); }"
    unused = '__asm__(".section .rodata.str1.4; .asciz \\"unused\\"; .text");\n'
    task(project, "gcc-mips", "-O1 -fno-toplevel-reorder", table + unused + source, CONTEXT + table)
    assert project.check(source).matched
    assert not project.check(source.replace("names[0]", '"abc"')).matched


@pytest.mark.outside
def test_a_round_float_among_the_contexts_statics_is_no_string(project):
    table = "static struct { float scale, height; int id; } sizes[] = {{1.0f, 60.0f, 24}, {0.6f, 40.0f, 25}};\n"
    source = "float f(int i) { return sizes[i].height; }"
    later = "int g(int i) { return sizes[i].id; }"
    task(project, "ido", IDO, table + source + later, CONTEXT + table, is_stripped=True)
    assert project.check(source).matched and not project.check(source.replace("height", "scale")).matched


@pytest.mark.parametrize("compiler", ["gcc-mips", pytest.param("ido", marks=pytest.mark.outside)])
def test_a_table_that_gets_its_value_after_the_function_is_the_projects(project, compiler):
    early, source = "int table[3];\n", "int f(int i) { return table[i]; }\n"
    flags = IDO if compiler == "ido" else "-O1 -fno-common"
    task(project, compiler, flags, early + source + "int table[3] = {1, 2, 3};", CONTEXT + early)
    assert project.check(source).matched and project.check("int table[3] = {1, 2, 3};\n" + source).matched
    assert not project.check("int table[3] = {1, 2, 4};\n" + source).matched


def test_statements_that_a_backslash_joins_reach_the_compiler_on_one_line(tmp_path):
    source = "void f(int *p) {\n    p[0] = 1; \\\r\n    p[1] = 2;\n    p[2] = __LINE__;\n}\n"
    expanded = expand_candidate(source, expand_context("", tmp_path), tmp_path)
    assert [line.split() for line in expanded.text.splitlines()[1:3]] == [
        ["p[0]", "=", "1;", "p[1]", "=", "2;"],
        ["p[2]", "=", "4;"],
    ]


def test_c_that_is_right_only_after_the_earlier_functions_matches(project):
    earlier, source = "int three(void) { return 3; }\n", "int f(int i) { return i + three(); }"
    task(project, "gcc-mips", "-O2", earlier + source, CONTEXT + "int three(void);\n")
    with project.judge() as alone:
        with_bodies = partial(alone.expanded._replace, text=alone.expanded.text + earlier)
        judge = Judge(alone.target, alone.expanded, alone.compiler, alone.project, with_bodies=with_bodies)
        assert judge.check(source).matched and not judge.check_alone(source).matched
        wrong = source.replace("i +", "i -")
        assert judge.check(wrong).distance == alone.check(wrong).distance > 0
