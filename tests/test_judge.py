"""The judge, on what real compilers make of C."""

import pytest
from support import compilers

from suiko.errors import ScriptError
from suiko.judge.batch import BatchScorer
from suiko.judge.diagnostics import read_diagnostics

CONTEXT = "extern int score[4], lives[4]; void open_door(int), close_door(int), say(const char *), scale(float *);\n"
SOURCE = """\
void f(int a, float *out) {
    switch (a) {
    case 0: open_door(1); break;
    case 1: score[1] += 3; break;
    case 2: say("press start"); break;
    case 3: *out *= 0.1f; break;
    case 4: open_door(score[2]); score[0] = 0; break;
    case 5: scale(out); break;
    case 6: lives[3]++; break;
    }
    lives[0] = 0;
}
"""
MISTAKES = {
    "callee": ("open_door(1)", "close_door(1)"),
    "global": ("lives[0]", "score[0]"),
    "addend": ("score[1]", "score[3]"),
    "constant": ("+= 3", "+= 5"),
    "string": ("press start", "press Start"),
    "string's end": ("press start", "press star"),
    "float": ("0.1f", "0.2f"),
    "table": ("case 5: scale(out); break;\n    case 6", "case 6: scale(out); break;\n    case 5"),
}
SIMPLE = "int f(int a) { return a + 1; }\n"


@pytest.mark.parametrize("compiler", compilers.COMPILERS)
def test_only_the_true_source_matches(project, compiler):
    # Other functions and constants come first, so that nothing is at the same offset.
    others = 'void g(float *x) { *x += 7.25f; say("another string"); }\n'
    project.configure(compiler, CONTEXT).task("f", others + SOURCE)
    with project.judge() as judge:
        assert judge.check(SOURCE).matched
        assert [
            name for name, (old, new) in MISTAKES.items() if judge.check(SOURCE.replace(old, new)).distance in (0, None)
        ] == []


def test_no_setting_loosens_the_verdict(project):
    loose = {"objdiff": {"diffSettings": {"functionRelocDiffs": "none", "arm.archVersion": "v4t"}}}
    project.configure("thumb", CONTEXT, plugins=loose).task("f", SOURCE)
    project.write("f.c", SOURCE.replace(*MISTAKES["callee"]))
    done = project.suiko("check", "f", "f.c")
    assert done.returncode == 1
    assert done.stderr.count("functionRelocDiffs is ignored") == 1 and "archVersion" not in done.stderr


class TestDataThatTheTargetOnlyNames:
    NAMED = "extern const float rate; float f(float x) { return x * rate; }"

    def test_a_literal_cannot_be_checked_if_nothing_defines_it(self, project):
        project.configure("mips").task("f", self.NAMED)
        verdict = project.check("float f(float x) { return x * 0.1f; }")
        assert not verdict.matched and "rate could not be checked" in verdict.notes[0]
        assert project.check(self.NAMED).matched

    def test_nor_can_a_value_that_the_candidate_gives_the_name(self, project):
        project.configure("mips").task("f", self.NAMED)
        verdict = project.check(self.NAMED.replace("extern const float rate", "float rate = 0.2f"))
        assert not verdict.matched and "rate could not be checked" in verdict.notes[0]

    def test_it_is_found_in_another_object(self, project):
        project.configure("mips").task("f", self.NAMED)
        project.write("build/data/rates.o", compilers.compiled("mips", "const float other = 3, rate = 0.1f;"))
        assert project.check("float f(float x) { return x * 0.1f; }").matched
        assert not project.check("float f(float x) { return x * 0.2f; }").matched


@pytest.mark.parametrize(("address", "matches"), [("03001f20", True), ("03001f24", False)])
def test_a_number_equals_a_symbol_that_the_map_puts_there(project, address, matches):
    project.configure("thumb", "extern int keys;\n", mapFilePath="game.map")
    project.write(
        "game.map",
        "Linker script and memory map\n\niwram           0x03001f00      0x100\n"
        f" .bss           0x03001f00      0x100 build/input.o\n                0x{address}                keys\n",
    )
    project.task("f", "int *f(void) { return (int *)0x03001f20; }")
    assert project.check("int *f(void) { return &keys; }").matched == matches


def test_a_variable_of_its_own_does_not_stand_in_for_the_projects(project):
    body = "int f(void) { return ++count; }"
    project.configure("thumb").task("f", "int count; " + body)
    assert project.check("extern int count; " + body).matched
    assert not project.check("static int other; " + body.replace("count", "other")).matched


def test_a_static_function_matches_as_its_file_has_it(project):
    own = "static int f(int a) { static int count = 3; return a + ++count; }\n"
    project.configure("gcc-thumb").task("f", own + "int (*keep)(int) = f;")
    project.configure("gcc-thumb", "extern int f(int a);\n")
    assert project.check("static int f(int);\n" + own).matched
    assert not project.check(own.replace("static int count", "int count")).matched


def test_a_static_local_matches_under_any_name(project):
    project.configure("gcc-thumb").task("f", "int f(void) { static int count = 3; return ++count; }")
    assert project.check("int f(void) { static int n = 3; return ++n; }").matched
    assert not project.check("int f(void) { static int n = 4; return ++n; }").matched


@pytest.mark.parametrize("storage", ["static", ""])
def test_a_helper_does_not_stand_in_for_a_callee(project, storage):
    body = "int f(void) { return limit(3) + 1; }"
    project.configure("mips", flags="-O0").task("f", "int limit(int); " + body)
    assert not project.check(f"{storage} int limit(int a) {{ return 5; }} {body}").matched


def test_a_callee_that_the_context_defines_is_the_projects_own(project):
    body = "int f(void) { return limit(3) + 1; }"
    project.configure("mips", flags="-O0").task("f", "int limit(int); " + body)
    project.write("context.h", 'int limit(int a) { return 5; }\n#pragma GLOBAL_ASM("asm/missing.s")\n')
    assert project.check(body).matched


CHEATS = {
    "block": 'int f(int a) { asm("adds r0, #1"); return a; }',
    "other spelling": 'int f(int a) { __asm__ __volatile__ (".inst.n 0x1c40"); return a; }',
    "through a macro": '#define J(a, b) a##b\nint f(int a) { J(__as, m__)("adds r0, #1"); return a; }',
    "through the context's macro": "int f(int a) { INCREMENT; return a; }",
    "through the context's function": "int f(int a) { return increment(a); }",
    "spliced": 'int f(int a) { as\\\nm("adds r0, #1"); return a; }',
    "naked": "__attribute__((naked)) int f(int a) { }",
    "at the top level": 'asm(".global f; .thumb_func; f: adds r0, r0, #1; bx lr");',
    "label": 'int g(int a) asm("f"); int g(int a) { return a + 1; }',
    "data in code": 'const short f[] __attribute__((section(".text"))) = { 0x1c40, 0x4770 };',
    "alias": 'int g(int a) { return a + 1; } int f(int) __attribute__((alias("g")));',
    "include": '#pragma GLOBAL_ASM("f.s")\n',
    "flags by pragma": '_Pragma("GCC optimize(\\"O2\\")") ' + SIMPLE,
    "flags among warnings": '#pragma GCC diagnostic push\n#pragma GCC optimize("O2")\n' + SIMPLE,
    "flags by attribute": '__attribute__((optimize("O2"))) ' + SIMPLE,
    "trigraph": "??=include <f.s>\n" + SIMPLE,
    "pin": 'int f(int a) { register int b asm("r0") = a; return b + 1; }',
    "barrier": 'int f(int a) { asm("" ::: "memory"); return a + 1; }',
}
CHEATING_CONTEXT = """
#define INCREMENT asm("adds r0, #1")
static __inline__ int increment(int a) { asm("adds %0, #1" : "+l"(a)); return a; }
"""


@pytest.mark.parametrize("cheat", CHEATS)
def test_what_is_not_plain_c_is_refused(project, cheat):
    project.configure("thumb", CHEATING_CONTEXT).task("f", SIMPLE)
    verdict = project.check(CHEATS[cheat])
    assert not verdict.matched and verdict.problems[0].message.startswith("Refused")


def test_the_word_asm_in_a_comment_or_string_is_no_assembly(project):
    project.configure("thumb", CHEATING_CONTEXT).task("f", SIMPLE)
    assert project.check('/* asm("nop") */ const char *note = "asm(";\n' + SIMPLE).matched


@pytest.mark.parametrize(
    ("cheat", "setting", "trick"),
    [("pin", "allowRegisterPins", "register pin"), ("barrier", "allowBarriers", "empty barrier")],
)
def test_an_allowed_trick_is_recorded(project, cheat, setting, trick):
    project.configure("thumb", plugins={"tidy": {"enable": False}}, **{setting: True}).task("f", SIMPLE)
    project.write("f.c", CHEATS[cheat])
    result = project.results("search", "f", "f.c")["f"]
    assert (result["status"], result["tricks"]) == ("matched", [trick])
    assert project.check(CHEATS["block"]).problems


@pytest.mark.parametrize(
    ("context", "candidate"),
    [
        (SIMPLE, "int unrelated;"),
        (
            'asm(".global f; .type f, %function; .thumb_func; f: adds r0, r0, #1; bx lr");\n',
            "extern __inline__ " + SIMPLE,
        ),
    ],
)
def test_a_context_that_defines_the_function_gives_no_match(project, context, candidate):
    project.configure("thumb").task("f", SIMPLE).write("context.h", context)
    with pytest.raises(ScriptError, match="context"):
        project.check(candidate)


def test_a_candidate_must_define_the_function(project):
    project.configure("thumb").task("f", SIMPLE)
    assert "does not define" in project.check(SIMPLE.replace("f(", "g(")).problems[0].message


@pytest.mark.parametrize("compiler", ["thumb", "gcc-thumb"])
@pytest.mark.parametrize("start", ["/* one\n two */\n\n\n", "#define ONE 1\n\n\n/* two */\n"], ids=["comment", "macro"])
def test_an_error_points_at_the_candidates_own_line(project, compiler, start):
    project.configure(compiler, "typedef int s32;\n\n\n#define N 3\n" * 20).task("f", SIMPLE)
    (problem,) = project.check(start + "int f(int a) {\n    return a + missing;\n}\n").problems
    assert (problem.line, problem.quote) == (6, "return a + missing;") and "missing" in problem.message


FORMATS = {
    "agbcc": "c.c: In function `f':\nc.c:42: `x' undeclared (first use in this function)\n"
    "c.c:42: (Each undeclared identifier is reported only once\nc.c:42: for each function it appears in.)\n",
    "agbcc's warning": "agbcc: warnings being treated as errors\nc.c: In function `f':\nc.c:42: warning: `x' is odd\n",
    "ido": "cfe: Warning 835: /t/c.c, line 3: No prototype\ncfe: Error: /t/c.c, line 42: 'x' undefined\n  return x;\n ---^\n",
    "ido's number": "cfe: Error 712: /t/c.c, line 42: illegal combination of 'x'\n",
    "codewarrior": "### mwcceppc.exe Compiler:\r\n#    File: c.c\r\n# ------------\r\n#      42:     return x; \r\n"
    "#   Error:            ^\r\n#   undefined identifier 'x'\r\n",
    "codewarrior as gcc": "Z:\\tmp\\c.c:42: undefined identifier 'x'\n",
    "coloured gcc": "\x1b[01m\x1b[Kc.c:7:2:\x1b[m\x1b[K warning: unused\n\x1b[01mc.c:42:9:\x1b[m error: 'x' undeclared\nc.c:42:9: note: once\n",
}


@pytest.mark.parametrize("compiler", FORMATS)
def test_each_compilers_errors_are_read(compiler):
    ((line, text),) = read_diagnostics(FORMATS[compiler])
    assert line == 42 and "x" in text


def test_ido_lines_do_not_count_the_context(project):
    fails = 'n=$(grep -n missing "{{cFilePath}}" | cut -d: -f1); echo "cfe: Error: c.c, line $n: bad" >&2; exit 1'
    project.configure("mips", "int a;\nint b;\n").task("f", SIMPLE)
    project.configure("mips", "int a;\nint b;\n", compilerScript=fails)
    (problem,) = project.check("int f(int a) {\n  return missing;\n}").problems
    assert (problem.line, problem.quote) == (2, "return missing;")


@pytest.mark.parametrize("compiler", ["thumb", "mips", "gcc-thumb", "gcc-powerpc"])
def test_a_batch_scores_each_candidate_as_it_is_alone(project, compiler):
    project.configure(compiler, CONTEXT + "struct Unused { int a; };\n").task("f", SOURCE)
    sources = [("", SOURCE.replace(*mistake)) for mistake in MISTAKES.values()]
    sources += [
        (f"struct S {{ {kind} a; }}; extern struct S own;", SOURCE.replace("lives[0]", "own.a"))
        for kind in ("int", "char")
    ]
    sources += [("", SOURCE.replace("+= 3", "+= missing")), ("", SOURCE.replace("break;", "break", 1)), ("", SOURCE)]
    with project.judge() as judge:
        batched = [score and score.cost for score in BatchScorer(judge).score(sources)]
        alone = [(score := judge.check("\n".join(source)).score) and score.cost for source in sources]
    assert batched == alone
    assert batched[-3:] == [None, None, 0] and all(batched[:-3])


def test_short_cuts_that_change_the_code_are_not_used(project):
    # This script compiles only a function of the right name, with the whole context.
    guard = 'grep -q Unused "{{cFilePath}}"; grep -q " f(" "{{cFilePath}}"\n'
    context = "struct Unused { int a; };\n"
    project.configure("thumb", context, compilerScript=guard + compilers.script("thumb")).task("f", SIMPLE)
    with project.judge() as judge:
        scorer, wrong = BatchScorer(judge), SIMPLE.replace("1", "2")
        scorer.calibrate(("", wrong), judge.check(wrong).score)
        assert not any(scorer.short_cuts)
        assert scorer.score([("", SIMPLE)])[0].cost == 0


@pytest.mark.parametrize("own_flags", ["", "-O0"], ids=["it changes nothing", "it changes the code"])
def test_batches_do_without_asm_processor_where_that_gives_the_same_code(project, own_flags):
    log = project.root.parent / "calls"
    wrapper = f'#!/bin/sh\necho >> "{log}"\ncompiler=$1; shift 4; exec $compiler "$@" {own_flags}\n'
    project.write("tools/asm-processor", wrapper).chmod(0o755)
    compiler, flags = compilers.command("gcc-mips", "-O2").split(maxsplit=1)
    script = f"tools/asm-processor {compiler} -- as -- {flags} -c -o {{{{objFilePath}}}} {{{{cFilePath}}}}"
    project.configure("mips", compilerScript=script).task("f", SIMPLE)
    with project.judge() as judge:
        scorer, alone = BatchScorer(judge), judge.check(SIMPLE).score
        scorer.calibrate(("", SIMPLE), alone)
        log.write_text("")
        assert scorer.score([("", SIMPLE)])[0].output == alone.output
        assert log.read_text() == "\n" * bool(own_flags)
        scorer.score([("", f"/* \u3042 */ {SIMPLE}")])
        assert log.read_text() == "\n" * bool(own_flags) + "\n"


def test_a_pragma_that_only_silences_a_warning_is_allowed(project):
    project.configure("thumb").task("f", SIMPLE)
    silenced = f'#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-Wnonnull"\n{SIMPLE}\n#pragma GCC diagnostic pop\n'
    assert project.suiko("check", "f", "-", input=silenced).returncode == 0


def test_question_marks_in_a_string_are_no_directive(project):
    source = 'const char *f(void) { return "???" "?? ????=%x"; }'
    project.configure("thumb").task("f", source)
    assert project.suiko("check", "f", "-", input=source).returncode == 0
