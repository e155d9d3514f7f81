"""A diff's lines, marks and findings."""

import json
import random
import re

import pytest
from support import compilers, old_compilers, samples

from suiko.judge.explaining.findings import explain_code
from suiko.judge.verdict import compare
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function
from suiko.machine.listing import assembly
from suiko.machine.objects import FUNCTION

CONTEXT = """
typedef struct { short x, y; unsigned char kind; int speed; } Actor;
int ask(int); void tell(int, int); void fill(int *); extern int score, lives;
#define TWICE(n) ((n) * 2)
"""
SOURCE = """int f(Actor *actor, int count) {
    /* A comment, which counts as a line. */
    int total = ask(1);
    int step = ask(2);

    tell(total, step);
    tell(actor->x, 7);
    tell(TWICE(actor->kind), count >> 3);
    score = total;
    tell(step, 40);
    return total - step;
}
"""
# The compiler, and its flags if it is an old one.
OLD = {"agbcc": "-O2", "ido": "-O2 -g3 -mips2 -non_shared -G0"}
BUILDS = ["gcc-thumb", "gcc-mips", *(pytest.param(name, marks=pytest.mark.outside) for name in OLD)]


def set_up(project, compiler, source=SOURCE):
    if compiler not in OLD:
        return project.configure(compiler, CONTEXT).task("f", source)
    script = old_compilers.script(compiler, OLD[compiler]) + old_compilers.STRIP * (compiler == "ido")
    old_compilers.build(project, script, CONTEXT + source)
    return project.configure(context=CONTEXT, compilerScript=script).task("f", targetObjectPath="all.o")


def checked(project, source):
    project.write("draft.c", source)
    return json.loads(project.suiko("check", "f", "draft.c", "--json").stdout)


@pytest.mark.parametrize("compiler", BUILDS)
def test_each_mistake_is_one_finding_at_its_line(project, compiler):
    mistakes = {"actor->x": "actor->y", "count >> 3": "(unsigned)count >> 3", "score =": "lives =", "40": "41"}
    source = SOURCE
    for right, wrong in mistakes.items():
        source = source.replace(right, wrong)
    found = checked(set_up(project, compiler), source)
    causes = {finding["cause"]: finding for finding in found["findings"] if finding["cause"] != "pool"}
    assert {cause: finding["lines"][0] for cause, finding in causes.items()} == {
        "member": 7, "sign": 8, "symbol": 9, "constant": 10,
    }  # fmt: skip
    assert "score where you have lives" in causes["symbol"]["text"]
    (row,) = (found["rows"][number] for number in causes["constant"]["rows"])
    marked = [row[side]["text"][slice(*row["marks"][side][0])] for side in ("target", "candidate")]
    assert (marked, row["line"]) == (["0x28", "0x29"], 10)


@pytest.mark.parametrize("compiler", ["thumb", *BUILDS])
def test_a_swap_of_two_registers_is_one_finding_that_names_the_variables(project, compiler):
    source = """void f(void) {
    int first = ask(1);
    int second = ask(2);
    while (ask(0)) {
        tell(first, second);
        first += 3;
        second += 5;
    }
}
"""
    # The same source again: only its assembly is changed, so that nothing but the two registers differs.
    own = checked(set_up(project, compiler, source), source)["rows"]
    steps = [row["candidate"]["text"] for row in own if re.search(r"^add.*\b(0x)?[35]$", row["candidate"]["text"])]
    one, other = (text.split()[1].rstrip(",") for text in sorted(steps, key=lambda text: text[-1]))
    with project.judge() as judge:
        listing = assembly(judge.target)
    swapped = re.sub(r"\$?\b[rs]\d\b", lambda found: {one: other, other: one}.get(found[0], found[0]), listing)
    project.write("swapped.o", assemble(swapped, "mips" if "$" in one else "arm", "", project.root))
    found = checked(project.task("f", targetObjectPath="swapped.o"), source)
    (finding,) = found["findings"]
    assert (finding["cause"], sorted(finding["variables"])) == ("registers", ["first", "second"])
    assert f"`first` in {one}" in finding["text"] and "swapped" in finding["text"]
    assert len(finding["rows"]) == found["distance"] >= 4


@pytest.mark.parametrize("compiler", ["thumb", *BUILDS[2:]])
def test_locals_that_lie_elsewhere_on_the_stack_are_named(project, compiler):
    source = "void f(void) {\n    int first[3];\n    int near[3];\n    int far[3];\n    fill(first);\n    fill(near);\n    fill(far);\n    tell(near[1], far[1]);\n}\n"
    wrong = source.replace("int near", "int @").replace("int far", "int near").replace("@", "far")
    findings = checked(set_up(project, compiler, source), wrong)["findings"]
    assert [sorted(finding["variables"]) for finding in findings if finding["cause"] == "stack"] == [["far", "near"]]


def test_swapped_arguments_and_a_wrong_variable_are_named(project):
    source = SOURCE.replace(
        "    score =", "    tell(ask(3), 0);\n    fill(&score);\n    tell(step, total);\n    score ="
    )
    wrong = source.replace("tell(step, total)", "tell(total, step)").replace("tell(step, 40)", "tell(total, 40)")
    assert [finding["text"] for finding in checked(set_up(project, "gcc-thumb", source), wrong)["findings"]] == [
        "The target uses `step` where you use `total`.",
        "The target passes two arguments of tell the other way round.",
    ]


def test_the_terminal_folds_marks_and_quotes_and_a_run_records_the_same(project):
    source = SOURCE.replace("    score =", "    tell(1, 2);\n" * 4 + "    score =")
    set_up(project, "gcc-thumb", source).write("draft.c", source.replace("40", "41"))
    shown = project.suiko("check", "f", "draft.c").stdout
    assert re.search(r"\.\.\. \d+ equal rows\n", shown) and "ask" not in shown
    assert re.search(r"#«0x28» +immediate 1 .*#«0x29» +14", shown) and "14  tell(step, 41);" in shown
    assert "\n1. constant: The target has 0x28 where you have 0x29, in movs. (line 14; 1 row)\n" in shown
    full = project.suiko("check", "f", "draft.c", "--full").stdout
    assert "equal rows" not in full and "3  int total = ask(1);" in full

    project.write("draft.c", source.replace("tell(step, 40)", "fill(0)"))
    result = project.results("search", "f", "draft.c", "--max-candidates", 1, "-j", 1)["f"]
    again, explanation = checked(project, result["source"]), result["explanation"]
    assert explanation["findings"] == again["findings"] and explanation["findings"][0]["cause"] == "call"
    assert explanation["lines"] == [row["line"] or 0 for row in again["rows"]]
    assert [marks["row"] for marks in explanation["marks"]] == [
        at for at, row in enumerate(result["diff"]) if row[0] != "\t"
    ]


def test_lines_are_left_out_if_debug_information_changes_the_code(project):
    flags = 'flags="-O2"; set -- -O1 ; if [ $# = 2 ]; then flags=-O0; fi\n'
    script = flags + compilers.script("thumb", "$flags")
    project.configure("thumb", CONTEXT, compilerScript=script).task("f", SOURCE)
    found = checked(project, SOURCE.replace("40", "41"))
    assert not any(row["line"] for row in found["rows"])
    assert [(finding["cause"], finding["lines"]) for finding in found["findings"]] == [("constant", [])]


# The target's instructions, the candidate's, and the first finding's cause and some of its words.
PATTERNS = [
    ("ldrsb r0, [r1, r2]", "ldrb r0, [r1, r2]", "sign", "as signed"),
    ("bl g; movs r1, #2; ldrsh r0, [r4, r1]; bl h", "bl g; ldrh r0, [r4, #2]; bl h", "sign", "as signed"),
    ("adds r0, #1; lsls r0, #16; lsrs r0, #16", "adds r0, #1", "width", "Only the target narrows a value to 16 bits"),
    ("cmp r0, #0; beq 1f; subs r1, #1; b 2f; 1: adds r1, #2; 2:", "cmp r0, #0; bne 1f; adds r1, #2; b 2f; 1: subs r1, #1; 2:", "condition", "opposite"),
    ("str r0, [r4, #4]; muls r1, r2; bl g", "muls r1, r2; str r0, [r4, #4]; bl g", "order", "`muls r1, r2` later"),
    ("cmp r0, #0; beq 1f; ldr r0, [r4]; movs r1, #1; b 2f; 1: ldr r0, [r4]; movs r1, #2; 2: bl g", "cmp r0, #0; beq 1f; movs r1, #1; b 2f; 1: movs r1, #2; 2: ldr r0, [r4]; bl g", "tail", "in each arm"),
    ("cmp r1, #1; bne 1f; bl g; 1: cmp r1, #1; blt 2f; bl h; 2:", "cmp r1, #1; bne 1f; bl g; 1: bl h; 2:", "branch", "`switch`"),
    ("movs r0, #7; bl g; movs r0, #7; bl h", "movs r0, #7; bl g; bl h", "copy", "builds `movs r0, #7` again"),
    ("ldrh r1, [r4]; ldr r0, [r5]; adds r0, r0, r1", "ldrh r0, [r4]; ldr r1, [r5]; adds r0, r0, r1", "operand order", "adds"),
    ("bl g; bl h", "bl g; mov r4, sp; ldrh r4, [r4, #8]; bl h", "width", "a type of 16 bits"),
    ("sub sp, #8; bl g; add sp, #8", "sub sp, #16; bl g; add sp, #16", "stack", "8 bytes smaller"),
    ("cmp r0, #1; ble 1f; b 2f; 1: bl g; 2: bl h", "cmp r0, #1; bgt 2f; b 1f; 1: bl g; 2: bl h", "condition", "twice"),
    ("movs r4, #7; movs r3, #5; 1: subs r3, #1; bge 1b", "movs r3, #5; movs r4, #7; 1: subs r3, #1; bge 1b", "order", "count up"),
    ("ldr r1, =g; lsls r0, r0, #3; adds r0, r0, r1", "lsls r0, r0, #3; ldr r1, =g; adds r0, r0, r1", "order", "subscript `g`"),
    ("movs r2, #9; str r2, [r0]; adds r2, #4; str r2, [r1]", "movs r2, #9; str r2, [r0]; movs r2, #13; str r2, [r1]", "constant", "just stored"),
    ("ldr r4, =g; ldr r0, [r4]; adds r4, #64; ldr r1, [r4]", "ldr r4, =g; ldr r0, [r4]; ldr r4, =g+64; ldr r1, [r4]", "constant", "step one pointer"),
    ("lsls r0, r0, #24; lsrs r0, r0, #24", "lsls r0, r0, #16; lsrs r0, r0, #16", "width", "parameter has 8 bits"),
    ("ldrh r1, [r0, #4]; ldrh r2, [r0]; adds r1, r1, r2", "ldrh r1, [r0]; ldrh r2, [r0, #4]; adds r1, r1, r2", "operand order", "two terms"),
    ("adds r2, #4; adds r1, r1, r2; ldr r2, [r1]", "add r1, r8; ldr r2, [r1, #4]", "order", "with no pointer"),
    ("movs r1, #0xFE; lsls r1, r1, #8; ands r0, r1", "ldr r1, =0xFFFFFE00; ands r0, r1", "constant", "another width"),
    ("movs r1, #2; lsls r1, r1", "movs r1, #3; negs r1, r1", "constant", "2"),
]  # fmt: skip


@pytest.mark.parametrize(("ours", "theirs", "cause", "words"), PATTERNS, ids=[row[2] for row in PATTERNS])
def test_a_pattern_gets_its_cause(ours, theirs, cause, words):
    texts = (f".syntax unified; .thumb; .global f; .thumb_func; f: {code}; bx lr" for code in (ours, theirs))
    functions = (read_function(compilers.as_object(compilers.assembled("thumb", text)), "f") for text in texts)
    first, *_ = explain_code(compare(*functions, ProjectSymbols())).findings
    assert first.cause == cause and words in first.text, first


def test_a_zero_that_one_side_stores_on_the_stack_is_explained():
    texts = (
        f".set noreorder; .globl f; .type f, @function; f: {code} jr $ra; nop" for code in ("sw $zero, 16($sp);", "")
    )
    functions = (read_function(compilers.as_object(compilers.assembled("mips", text)), "f") for text in texts)
    assert [finding.cause for finding in explain_code(compare(*functions, ProjectSymbols())).findings] == ["stack"]


def test_a_variable_in_another_variables_register_may_be_that_one(project):
    source = "void f(Actor *a) {\n    int n = ask(1);\n    int m;\n    tell(n, n);\n    tell(n, 2);\n    m = score;\n    a->x = m;\n    lives = m;\n}\n"
    rows = checked(set_up(project, "gcc-thumb", source), source)["rows"]
    with project.judge() as judge:
        head, call, rest = assembly(judge.target).rpartition("bl tell")
    homes = [row["candidate"]["text"] for row in rows]
    kept = next(
        text.split()[1][:2] for text in homes[homes.index("bl ask") :] if re.fullmatch(r"movs r[4-7], r0", text)
    )
    passing = next(text.split()[1][:2] for text in homes if text.startswith("strh"))
    project.write("moved.o", assemble(head + call + _with_value_in(rest, passing, kept), "arm", "", project.root))
    (finding,) = checked(project.task("f", targetObjectPath="moved.o"), source)["findings"]
    assert finding["variables"] == ["m", "n"] and "try one variable for both" in finding["text"]


def _with_value_in(code, old, new):
    return re.sub(
        rf"^( *(?:ldr {old}(?=, \[)|strh? {old}))", lambda found: found[0].replace(old, new), code, flags=re.M
    )


@pytest.mark.outside
def test_a_first_value_that_only_the_target_has_is_named(project):
    source = "void f(void) {\n    int n = 0;\n    ask(2);\n    score = 0;\n    n = ask(1);\n    tell(n, 1);\n    tell(n, 2);\n}\n"
    findings = checked(set_up(project, "agbcc", source), source.replace("n = 0", "n"))["findings"]
    assert "gives `n` the value 0 at first" in findings[0]["text"]


def test_the_tests_of_a_switch_are_one_finding(project):
    source = "void f(int a) {\n    switch (a) {\n    case 1: ask(1); break;\n    case 9: tell(1, 2); break;\n    }\n}\n"
    findings = checked(set_up(project, "gcc-thumb", source), source.replace("case 9", "case 12"))["findings"]
    assert [(finding["lines"], "with 1 and 9, and yours with 1 and 12" in finding["text"]) for finding in findings] == [
        ([2], True)
    ]


@pytest.mark.parametrize("compiler", ["gcc-thumb", "gcc-mips", "gcc-powerpc", "x86"])
def test_every_row_that_differs_is_in_exactly_one_finding(compiler):
    file = compilers.as_object(
        compilers.compiled(compiler, samples.CONTEXT + (samples.FOLDER / "integers.c").read_text())
    )
    names = sorted(name for name, symbol in file.by_name.items() if symbol.kind == FUNCTION)
    functions, chance = [read_function(file, name) for name in names], random.Random(1)
    for _ in range(40):
        verdict = compare(*chance.sample(functions, 2), ProjectSymbols())
        explanation = explain_code(verdict)
        differing = [row for row, line in enumerate(verdict.lines) if line.kind]
        assert sorted(row for finding in explanation.findings for row in finding.rows) == differing
        assert [marks.row for marks in explanation.marks] == differing
