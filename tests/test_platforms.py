"""Every platform, with a real compiler: judging, indexing, prompts, the search and the AI phase."""

import json
from typing import get_args

import pytest
from support import compilers, samples
from support.games import MAKEFILE
from support.models import MODELS, answer

from suiko.config import Platform
from suiko.judge.verdict import compare
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_compiled, read_function
from suiko.machine.listing import assembly, row_text
from suiko.machine.loading import read_object

COMPILERS = {
    "gba": "gcc-thumb", "nds": "gcc-arm", "n3ds": "3ds", "n64": "gcc-mips", "irix": "mips", "gc": "gcc-powerpc",
    "wii": "powerpc", "ps1": "ps1", "ps2": "ps2", "psp": "psp", "win32": "win32", "android_x86": "android",
    "switch": "aarch64", "saturn": "saturn", "dreamcast": "dreamcast",
}  # fmt: skip
ADDED = ["3ds", "aarch64", "x86", "android", "win32", "mingw", "saturn", "dreamcast", "ps1", "ps2", "psp"]
HEADER = "extern int score[4], lives; void play(int, int), stop(int, int);\n"
RIGHT = "int f(int a, int b) { play(a, 1); score[1] = b; lives = a; return a < b; }\n"
SWAPPED = "int f(int a, int b) { play(a, 1); lives = a; score[1] = b; return a < b; }\n"
FLAGS = "-O1 -fno-inline"


def verdict(compiler, target, candidate, flags="-O2"):
    ours, theirs = (compilers.as_object(compilers.compiled(compiler, text, flags)) for text in (target, candidate))
    return compare(read_function(ours, "f"), read_compiled(theirs, "f"), ProjectSymbols(), is_projects=is_projects)


def is_projects(symbol):
    return symbol.is_global


def test_no_platform_is_left_out():
    assert COMPILERS.keys() == set(get_args(Platform))


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ADDED)
def test_each_sample_matches_itself_at_another_offset_and_is_read_whole(compiler, flags):
    names = list(samples.ALL)
    target, candidate = (
        compilers.as_object(
            compilers.compiled(compiler, samples.CONTEXT + "".join(map(samples.ALL.get, order)), f"{flags} -fno-inline")
        )
        for order in (names, names[::-1])
    )
    for name in names:
        ours, theirs = read_function(target, name), read_compiled(candidate, name)
        found = compare(ours, theirs, ProjectSymbols())
        assert found.matched and found.score.cost == 0, assembly(ours) + assembly(theirs)
        assert not [row for row in ours.rows if row.opcode and row.opcode.mnemonic[0] == "."], assembly(ours)
        assert "?" not in assembly(ours) and "<" not in assembly(ours)


@pytest.mark.parametrize(("platform", "compiler"), COMPILERS.items())
def test_a_project_is_indexed_prompted_searched_and_given_to_a_model(project, server, platform, compiler):
    project.write("Makefile", MAKEFILE.replace("{cc}", compilers.command(compiler, "")).replace("{flags}", FLAGS))
    project.write("include/game.h", HEADER)
    project.write("src/done.c", '#include "game.h"\n' + RIGHT.replace(" f(", " done(").replace("a < b", "a"))
    project.write("src/todo.c", '#include "game.h"\n')
    project.write("original/todo.o", compilers.compiled(compiler, HEADER + RIGHT, FLAGS))
    project.write(
        "objdiff.json", json.dumps({"units": [{"target_path": "original/todo.o", "base_path": "build/src/todo.o"}]})
    )
    project.write("suiko.yaml", f"global:\n  target: {platform}\n  build: make all\n")
    compilers.build(project.root)
    prompt = project.suiko("prompt", "f").stdout
    assert "int done(int a, int b)" in prompt and "void play(int, int)" in prompt
    project.write("draft.c", SWAPPED)
    found = project.results("search", "f", "draft.c", "-j1")["f"]
    assert (found["status"], found["engine"]) == ("matched", "search")
    server.script = [answer(RIGHT.replace("play", "stop")), answer(RIGHT)]
    found = project.results("bench", "f", "--stages", "agent", "--model", MODELS["anthropic"], env=server.environment)[
        "f"
    ]
    assert (found["status"], len(found["replies"])) == ("matched", 2) and "stop" in server.said(1)


@pytest.mark.parametrize("compiler", ["aarch64", "win32", "dreamcast"])
def test_stages_step_aside_and_say_why(project, compiler):
    project.configure(compiler, HEADER).task("f", RIGHT).write("near.c", SWAPPED.replace("a < b", "a"))
    done = project.suiko("run")
    assert done.returncode == 1 and "lift skipped: The lifter reads ARM, Thumb and MIPS" in done.stderr
    assert "Behaviour is tested for C on" in project.suiko("check", "f", "near.c", "--equivalent").stdout


@pytest.mark.parametrize("compiler", ["ps1", "ps2", "psp", "gcc-arm", "3ds"])
def test_the_lifter_and_the_search_match_plain_functions(project, compiler):
    sources = {
        "f": RIGHT,
        "many": "int many(int a, int b, int c, int d, int e, int g) { play(e, g); return a * b + c - d; }\n",
        "choice": "int choice(int a, int b) { if (a > b) a = b + 2; return (short)a; }\n",
    }
    project.configure(compiler, HEADER, FLAGS)
    for name, source in sources.items():
        project.task(name, source)
    results = project.results("run", "--budget", 10)
    assert {name: result["status"] for name, result in results.items()} == dict.fromkeys(sources, "matched")


EXTENSIONS = {
    "ps1": ("mipsel", {0x4A180001: "rtps", 0x48886000: "mtc2"}),
    "ps2": ("r5900", {0x70851488: "pextlw", 0x7FBF0000: "sq", 0x4BE0012C: "vsub.xyzw", 0x46000064: "cvt.w.s"}),
    "psp": ("psp", {0xD8800000: "lv.q", 0x0085102C: "max"}),
    "gcc-powerpc": ("powerpc", {0xE3E10018: "psq_l", 0x1022182A: "ps_add", 0xFC011040: "fcmpo"}),
}


@pytest.mark.parametrize("compiler", EXTENSIONS)
def test_extensions_are_named_and_compared(compiler):
    words = EXTENSIONS[compiler][1]
    source = 'void f(void) { __asm__ volatile("' + "".join(f".4byte {word};" for word in words) + '"); }'
    found = verdict(compiler, source, source)
    assert found.matched and set(words.values()) <= {line.target.text.split()[0] for line in found.lines}
    assert not verdict(compiler, source, source.replace(str(max(words)), str(max(words) ^ 0x10000))).matched


@pytest.mark.parametrize(
    ("compiler", "unknown", "other"),
    [("aarch64", ".4byte 0x02000001", ".4byte 0x02000002"), ("x86", ".byte 0x0F, 0x04", ".byte 0x0F, 0x0A"),
     ("saturn", ".2byte 0xFFFF", ".2byte 0x0001"), ("ps2", ".4byte 0xEC000001", ".4byte 0xEC000002")],
)  # fmt: skip
def test_what_cannot_be_decoded_is_compared_by_its_bytes(compiler, unknown, other):
    source = f'int f(int a) {{ __asm__ volatile("{unknown}"); return a + 1; }}'
    assert verdict(compiler, source, source).matched
    assert not verdict(compiler, source, source.replace(unknown, other)).matched


@pytest.mark.parametrize("compiler", ["x86", "win32"])
def test_both_addresses_of_one_x86_instruction_count(compiler):
    source = "extern int *to, *other, a[2], b[2]; void f(void) { to = a; }"
    found = verdict(compiler, source, source)
    assert found.matched and found.lines[0].target.text == "mov dword ptr [to], offset a"
    for wrong in ("to = b", "to = a + 1", "other = a", "to = 0", "*(int *volatile *)0 = (int *)&to"):
        assert not verdict(compiler, source, source.replace("to = a", wrong)).matched, wrong
    assert not verdict(
        compiler, source.replace("to = a", "to = 0"), source.replace("to = a", "*(int *volatile *)0 = (int *)&to")
    ).matched


@pytest.mark.parametrize(
    ("words", "expected"),
    {(0x7C041420,): "signed char", (0x7C823900,): "& 0xFF", (0x0085102C,): "<", (0x00A01021, 0x0086100B): "if ("}.items(),
)  # fmt: skip
def test_the_psps_own_integer_instructions_are_lifted(project, words, expected):
    body = ".set noreorder; " + "".join(f".4byte {word};" for word in words) + "jr $31; nop"
    project.configure("psp").task("f", f'__asm__(".text; .globl f; .type f, @function; f: {body}");')
    draft = project.suiko("lift", "f").stdout
    assert expected in draft and not project.check(draft).problems, draft


def test_tables_that_share_one_address_are_all_compared():
    source = "static const int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8}, c[4] = {9, 1, 2, 3}; int f(int i) { return a[i] + b[i] * c[i]; }"
    assert verdict("gcc-arm", source, source).matched
    for old in ("3, 4}", "7, 8}", "2, 3}"):
        assert not verdict("gcc-arm", source, source.replace(old, "0, 77}")).matched


@pytest.mark.parametrize("name", ["f", "_f@8"])
def test_windows_calling_conventions(project, name):
    right, swapped = (text.replace("int f", "int __stdcall f") for text in (RIGHT, SWAPPED))
    project.configure("win32", HEADER, FLAGS).task(name, right).write("draft.c", swapped)
    (found,) = project.results("search", name, "draft.c").values()
    assert found["status"] == "matched" and "__stdcall" in found["source"]


def test_a_jump_table_after_the_code_belongs_to_the_function():
    """As MSVC lays a switch out, with no size to say where the function ends."""
    text = """.text; .globl _other; _other: {0}; ret; .balign 16, 0x90; .globl _f
        _f: movzbl 8f(%eax), %eax; jmp *9f(,%eax,4); 1: mov $1, %eax; ret; 2: mov $2, %eax; ret
        .balign 4, 0x90; 9: .long 1b, 2b; 8: .byte 0, 1, {1}, 0xE9, 0; .balign 16, 0xCC"""
    target, same, other = (
        compilers.as_object(compilers.assembled("win32", text.format(*parts)))
        for parts in (("nop", 1), (".fill 20", 1), ("nop", 0))
    )
    ours = read_function(target, "f")
    assert ours.size == 41 and [row_text(ours, row) for row in ours.rows[:2]] == [
        "movzx eax, byte ptr [eax + .L24]",
        "jmp dword ptr [eax*4 + .L1c]",
    ]
    assert [compare(ours, read_compiled(file, "f"), ProjectSymbols()).matched for file in (same, other)] == [
        True,
        False,
    ]


FAMILIES = {"thumb": "arm", "gcc-thumb": "arm", "gcc-arm": "arm", "mips": "mips", "powerpc": "powerpc", "aarch64": "aarch64", "saturn": "superh", "ps2": "r5900"}  # fmt: skip


@pytest.mark.parametrize(("compiler", "family"), FAMILIES.items())
def test_a_saved_listing_stands_in_for_a_missing_object(compiler, family):
    file = compilers.as_object(
        compilers.compiled(compiler, samples.CONTEXT + "".join(samples.INTEGERS.values()), FLAGS)
    )
    for name in samples.INTEGERS:
        function = read_function(file, name)
        assembled = read_function(read_object(assemble(assembly(function, annotated=True), family), "listing"), name)
        found = compare(assembled, function, ProjectSymbols())
        assert found.matched, (name, [line for line in found.lines if line.kind][:3])


def test_x86_assembles_from_a_listing_in_intels_syntax():
    function = read_function(compilers.as_object(compilers.compiled("x86", HEADER + RIGHT)), "f")
    assembled = read_function(read_object(assemble(assembly(function), "x86"), "listing"), "f")
    assert compare(assembled, function, ProjectSymbols()).matched
