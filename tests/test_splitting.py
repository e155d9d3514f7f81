"""`apply` takes matches out of the midst of assembly files. The real linker and a checksum are the witnesses."""

import json
import random
import subprocess

import pytest
import yaml
from support import compilers
from support.games import INCLUDE, MACROS, MAKEFILE
from support.repositories import (
    BRANCH,
    LINKED,
    NO_LINK,
    builds_to_its_checksum,
    commit_all,
    committed,
    git,
    shown,
    subjects,
    with_matches,
)
from test_index import ASM_PROCESSOR, body

from suiko.c.types import VOID, Array, Int, Pointer, Signature, Struct
from suiko.stages.integrate.splitting.assembly import AssemblyFile
from suiko.stages.integrate.splitting.casting import Clash, with_casts

NAMES = ["first", "second", "third", "fourth", "fifth"]
SOURCES = {name: body(name, number) for number, name in enumerate(NAMES, 1)}
CUTS = "suiko-runs/cuts.yaml"


def lay_out(game, stub="", sources=SOURCES, **options):
    game.write("src/a.c", INCLUDE + body("before", 7) + stub)
    if not (game.root / "asm/code.s").exists():
        game.whole_file("asm/code.s", **sources)
    game.write("src/b.c", INCLUDE + body("after", 8))
    return committed(game, "src/a", "asm/code", "src/b", **options)


def matched(game, *names, **options):
    return with_matches(game, **{name: SOURCES[name] for name in names}, **options)


def linked_objects(game):
    lines = shown(game, "link.ld").decode().splitlines()
    return [line.strip().removeprefix("build/").removesuffix(".o(.text)") for line in lines if "(.text)" in line]


def test_with_no_form_of_stub_misses_stay_in_smaller_files(game, tmp_path):
    done = matched(lay_out(game), "second", "third", "fifth").suiko("apply")
    assert done.returncode == 0 and subjects(game) == ["Match 3 functions in src/first.c and 1 more"], done.stdout
    assert linked_objects(game) == ["src/a", "asm/code", "src/first", "asm/fourth", "src/first_2", "src/b"]
    assert shown(game, "src/first.c").decode() == f"{INCLUDE}\n{SOURCES['second']}\n{SOURCES['third']}"
    assert "Matches 3 functions (27 instructions), in 1 commit" in done.stdout and "from 28.6% to 71.4%" in done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


def test_misses_become_stubs_and_a_second_night_fills_them(game, tmp_path):
    guarded = f"#ifdef NON_MATCHING\n{body('old', 0)}#else\n{game.stub('old', body('old', 9))}#endif\n"
    matched(lay_out(game, guarded, rules=NO_LINK), "second", "fourth")
    with_matches(game, run="2020-01-02-000000", distance=1, third=body("third", 100))
    done = game.suiko("apply")
    stub = 'INCLUDE_ASM("asm/stubs/first", {});\n'.format
    draft = f"#ifdef NON_MATCHING\n{body('third', 100)}#else\n{stub('third')}#endif\n"
    parts = [INCLUDE, stub("first"), SOURCES["second"], draft, SOURCES["fourth"], stub("fifth")]
    assert shown(game, "src/first.c").decode() == "\n".join(parts), done.stdout
    assert linked_objects(game) == ["src/a", "src/first", "src/b"] and not git(game, "ls-tree", BRANCH, "asm/code.s")
    done = matched(game, "third", "fifth", run="2020-01-03-000000").suiko("apply")
    assert subjects(game) == ["Match 2 functions in src/first.c"] * 2, done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


def test_functions_that_guess_each_other_differently_share_a_file(game, tmp_path):
    sources = {
        "caller": "struct A { s32 x, y; };\nextern struct A crate;\nvoid callee(struct A *);\ns32 missed(struct A *);\n\n"
        "void caller(struct A *a) { callee(a); a->y = missed(a) + crate.y; /* Kept. */ }\n",
        "missed": "s32 missed(s32 *a) { return ask(*a) + 1; }\n",
        "callee": "struct B { u8 pad[8]; s32 z; };\nextern struct B crate;\n\n"
        "void callee(struct B *b) { b->z = crate.z * STEP; }\n",
    }
    stub = f'NONMATCH("{game.body("old", body("old", 4))}", s32 old(s32 a))\n{{\n    return a;\n}}\nEND_NONMATCH\n'
    lay_out(game, stub, sources)
    done = with_matches(game, caller=sources["caller"], callee=sources["callee"]).suiko("apply")
    text = shown(game, "src/caller.c").decode()
    assert done.returncode == 0 and "callee((struct B *)a);" in text and "/* Kept. */" in text, done.stdout + text
    assert "((struct B *)&crate)->z * STEP" in text and text.count("extern") == 1
    assert 'ASM_FUNC("asm/stubs/caller/missed.inc", s32 missed(struct A *arg0))' in text
    assert builds_to_its_checksum(game.root, tmp_path)


def test_a_table_is_declared_as_one_though_a_function_reads_only_its_start(game, tmp_path):
    sources = {
        "start": "extern s32 crate;\n\ns32 start(s32 a) { return crate + a; }\n",
        "pick": "extern s32 crate[];\n\ns32 pick(s32 a) { return crate[a]; }\n",
    }
    done = with_matches(lay_out(game, sources=sources), **sources).suiko("apply")
    text = shown(game, "src/start.c").decode()
    assert "extern s32 crate[];" in text and "crate[0] + a" in text and "return crate[a];" in text, done.stdout + text


TANGLED = """.set LIMIT, 5
.section .rodata
.balign 4
table: .word .Linside
.text
@ Adds one.
thumb_func_start plain
plain:
    adds r0, #1
    bx lr
thumb_func_start sharer
sharer:
    ldr r0, .Lpool
    bx lr
thumb_func_start owner
owner:
    ldr r0, .Lpool
    bx lr
.Lpool: .word 0x12345678
thumb_func_start trailed
trailed:
    bx lr
    .byte 1, 2, 3, 4, 5, 6
thumb_func_start versions
versions:
.ifdef JAPAN
    adds r0, #3
.endif
    adds r0, #2
    bx lr
thumb_func_start odd
odd:
    movs r0, #LIMIT
.Linside:
    ldr r1, .Ltable
    bx lr
    .balign 4, 0
.Ltable: .word table
thumb_func_start last
last:
    adds r0, #4
    bx lr
"""


def test_labels_data_and_settings_survive_the_cuts(game, tmp_path):
    game.write("asm/code.s", ("@ 速い\n" + MACROS + TANGLED).replace("\n", "\r\n").encode("shift_jis"))
    sources = {name: f"s32 {name}(s32 a) {{ return a + {n}; }}\n" for name, n in (("plain", 1), ("versions", 2), ("last", 4))}  # fmt: skip
    sources |= {"owner": "s32 owner(void) { return 0x12345678; }\n", "trailed": "void trailed(void) {}\n"}
    lay_out(game, rules=NO_LINK).write(CUTS, "cuts: {plain: src/one.c, odd: 'src\\two.c'}")
    done = with_matches(game, **sources).suiko("apply")
    assert subjects(game) == ["Match plain", "Match last"], done.stdout
    for said in ("use its label .Lpool", "6 bytes follow it", "it has a conditional"):
        assert said in done.stdout and said in (game.root / "suiko-runs/applied.md").read_text()
    assert b"/* Adds one. */\r\ns32 plain" in shown(game, "src/one.c") and b"last" in shown(game, "src/two.c")
    assert shown(game, "asm/code.s").startswith("@ 速い\r\n".encode("shift_jis"))
    assert builds_to_its_checksum(game.root, tmp_path)


def test_a_stub_keeps_the_constants_that_it_uses(game, tmp_path):
    functions = {"limited": "movs r0, #LIMIT", "middle": "adds r0, #9"}
    code = "".join(f"thumb_func_start {name}\n{name}:\n{line}\nbx lr\n" for name, line in functions.items())
    game.write("asm/code.s", f"{MACROS}.set LIMIT, 5\n{code}")
    lay_out(game, game.stub("old", body("old", 9)), rules=NO_LINK)
    done = with_matches(game, middle="s32 middle(s32 a) { return a + 9; }\n").suiko("apply")
    assert b".set LIMIT, 0x5\n" in shown(game, "asm/stubs/limited/limited.s"), done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


def test_where_stubs_do_not_assemble_misses_stay_in_assembly_files(game, tmp_path):
    code = "thumb_func_start shy\nshy:\nnop\nreturn\nthumb_func_start middle\nmiddle:\nadds r0, #9\nreturn\n"
    game.write("asm/code.s", f"{MACROS}.macro return\nbx lr\n.endm\n{code}")
    lay_out(game, game.stub("old", body("old", 9)))
    done = with_matches(game, middle="s32 middle(s32 a) { return a + 9; }\n").suiko("apply")
    assert linked_objects(game) == ["src/a", "asm/code", "src/shy", "src/b"], done.stdout


def test_labels_between_code_and_its_data_become_global(game, tmp_path):
    middle = "thumb_func_start middle\nmiddle:\n    adds r0, #9\n    bx lr\n"
    game.write("asm/code.s", MACROS + TANGLED.replace("thumb_func_start odd", middle + "thumb_func_start odd"))
    lay_out(game, rules=NO_LINK)
    done = with_matches(game, middle="s32 middle(s32 a) { return a + 9; }\n").suiko("apply")
    assert done.returncode == 0 and b".global .Linside" in shown(game, "asm/odd.s"), done.stdout
    assert b".global table" in shown(game, "asm/code.s") and builds_to_its_checksum(game.root, tmp_path)


@pytest.mark.parametrize(
    "listed",
    [
        "OBJECTS := build/src/a.o \\\n\tbuild/asm/code.o build/src/b.o",
        "C := src/a.c src/b.c\nS = asm/code.s\nOBJECTS := $(C:%.c=build/%.o) $(S:%.s=build/%.o)",
    ],
    ids=["objects", "sources"],
)
def test_a_makefile_that_lists_its_files_gets_the_new_ones(game, tmp_path, listed):
    lay_out(game)
    lines = [listed if line.startswith("OBJECTS") else line for line in MAKEFILE.split("\n")]
    game.makefile(LINKED, "\n".join(lines))
    done = matched(commit_all(game), "third").suiko("apply")
    assert done.returncode == 0 and builds_to_its_checksum(game.root, tmp_path), done.stdout


def test_a_failing_check_costs_only_the_function_at_fault(game, tmp_path):
    check = 'make && if grep -q "s32 third" src/*.c; then echo "third is cursed" >&2; exit 1; fi'
    lay_out(game, game.stub("old", body("old", 9)), integrator={"verifyBuildScript": check})
    done = matched(game, *NAMES[1:]).suiko("apply")
    assert "third is cursed" in done.stdout and subjects(game) == ["Match 3 functions in src/first.c"], done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


def test_a_match_that_does_not_fit_its_new_file_is_matched_again_there_and_all_is_formatted(game):
    compilers.require("clang-format")
    game.write(".clang-format", "BreakBeforeBraces: Allman\nAllowShortFunctionsOnASingleLine: None\n")
    lay_out(game, game.stub("old", body("old", 9)))
    done = with_matches(game, second=SOURCES["second"], third=body("third", 50)).suiko("apply")
    assert done.returncode == 0 and b"+ 3)" in shown(game, "src/first.c"), done.stdout
    assert shown(game, "src/first.c").count(b")\n{\n") == 2


def test_named_functions_get_a_commit_each(game, tmp_path):
    lay_out(game, game.stub("old", body("old", 9)))
    done = matched(game, "second", "third", "fourth").suiko("apply", "second", "fourth")
    assert subjects(game) == ["Match second", "Match fourth"] and b"s32 third" not in shown(game, "src/first.c")
    assert done.returncode == 0 and builds_to_its_checksum(game.root, tmp_path)


def test_a_c_file_of_the_same_name_takes_the_functions_next_to_it(game, tmp_path):
    game.write("src/code.c", INCLUDE + body("before", 7))
    game.whole_file("asm/code.s", **SOURCES)
    done = matched(committed(game, "src/code", "asm/code"), "first", "second", "fourth").suiko("apply")
    assert subjects(game) == ["Match 2 functions in src/code.c", "Match fourth"], done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


def test_the_cuts_fall_where_a_large_function_follows_small_ones_and_can_be_edited(game):
    large = "s32 {}(s32 a) {{ return {}; }}\n"
    sources = {}
    for part in "xy":
        sources[f"{part}_main"] = large.format(f"{part}_main", " + ".join(f"{part}{n}(a)" for n in range(8)))
        sources |= {f"{part}{n}": f"s32 {part}{n}(s32 a) {{ return a + {n}; }}\n" for n in range(8)}
    with_matches(lay_out(game, sources=sources), y1=sources["y1"])
    text = game.suiko("apply", "--cuts").stdout
    assert yaml.safe_load(text) == {"version": 1, "cuts": {"x_main": "src/x_main.c", "y_main": "src/y_main.c"}}
    assert "# 1 of 9 matched" in text and (game.root / CUTS).read_text() == text
    game.write(CUTS, "\ufeffcuts:\r\n  y1: src/mine.c # mine\r\n")
    assert "y1: src/mine.c" in game.suiko("apply", "--cuts").stdout and "# mine" in (game.root / CUTS).read_text()
    for cuts, said in [
        ("cuts: {y1: ../out.c}", "needs the path"),
        ("version: 2", "later suiko"),
        ("y1: a.c", "Indent"),
    ]:
        game.write(CUTS, cuts)
        assert said in game.suiko("apply").stderr


MIPS_RULES = """OBJECTS := $(patsubst %.c,build/%.o,$(wildcard src/*.c)) $(patsubst %.s,build/%.o,$(wildcard asm/*.s))
all: $(OBJECTS)
check: $(OBJECTS)
\tmips-linux-gnu-ld -T link.ld --oformat binary -o build/game.bin && sha1sum -c game.sha1
build/%.o: %.c
\tmkdir -p $(@D); ./wrap {cc} -O2 -fno-toplevel-reorder -Iinclude -c -o $@ $<
build/%.o: %.s
\tmkdir -p $(@D); mips-linux-gnu-as -mips2 -32 -o $@ $<
"""


def test_mips_is_cut_only_where_an_object_can_begin(game, tmp_path):
    def adding(number):
        return f"glabel f{number}\n.set push\n.set noreorder\njr $ra\naddiu $2, $4, {number}\n.set pop\n"

    macro = ".macro glabel name\n.global \\name\n\\name:\n.endm\n"
    game.cc = compilers.command("gcc-mips", "")
    game.makefile(text=MIPS_RULES)
    prelude = f"__asm__({json.dumps(macro)});\n"
    game.write("wrap", ASM_PROCESSOR.replace("input=text", f"input={prelude!r} + text")).chmod(0o755)
    game.write("asm/stubs/f9.s", adding(9))
    game.write("src/a.c", INCLUDE + '#pragma GLOBAL_ASM("asm/stubs/f9.s")\n')
    game.write("asm/code.s", macro + "".join(map(adding, range(1, 7))))
    game.write(
        "link.ld", "SECTIONS { .text : {\nbuild/src/a.o(.text);\nbuild/asm/code.o(.text);\n} /DISCARD/ : { *(*) } }"
    )
    game.write(".gitignore", "/build/\n")
    game.ready().build("mips-linux-gnu-ld -T link.ld --oformat binary -o build/game.bin")
    game.write("game.sha1", subprocess.check_output(["sha1sum", "build/game.bin"], cwd=game.root))
    commit_all(game).write(CUTS, "cuts: {f3: src/middle.c, f5: src/end.c}")
    done = with_matches(game, f4="s32 f4(s32 a) { return a + 4; }\n").suiko("apply")
    assert b'#pragma GLOBAL_ASM("asm/stubs/middle/f3.s")\n\ns32 f4' in shown(game, "src/middle.c"), done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)
    game.write(CUTS, "cuts: {f2: src/odd.c}")
    done = with_matches(game, f2="s32 f2(s32 a) { return a + 2; }\n").suiko("apply")
    assert done.returncode == 1 and "No object can begin or end beside it" in done.stdout


def test_with_no_link_a_piece_joins_no_file_that_is_not_next_to_it(game, tmp_path):
    lay_out(game, rules=NO_LINK).write(
        CUTS, "cuts: {first: src/new.c, second: src/a.c, fourth: src/b.c, typo: src/c.c}"
    )
    done = matched(game, "first", "second", "fifth").suiko("apply")
    assert linked_objects(game) == ["src/a", "src/new", "src/a_2", "asm/code", "src/b"], done.stdout
    assert b"fifth" in shown(game, "src/b.c") and "names typo" in done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


def test_with_no_link_code_that_the_script_would_not_place_is_left(game):
    done = matched(lay_out(game, rules=NO_LINK + "build/src/first.o: CFLAGS += -ffunction-sections\n"), "third").suiko(
        "apply"
    )
    assert done.returncode == 1 and "where the new code would go" in done.stdout


def test_a_folder_that_the_build_does_not_look_in_is_named(game):
    lay_out(game).write(CUTS, "cuts: {first: elsewhere/new.c}")
    done = matched(game, "third").suiko("apply")
    assert done.returncode == 1 and "does not take in a new file in elsewhere" in done.stdout


def test_for_splat_the_line_to_change_is_named(game):
    game.write("game.yaml", "segments:\n  - [0x1000, c, a]\n  - [0x1040, asm, code]\n")
    game.write(".git/info/exclude", "/asm/\n")
    done = matched(lay_out(game), "third").suiko("apply")
    assert "On line 3 of game.yaml, change `asm` to `c` in `[0x1040, asm, code]`" in done.stdout


A, B = Pointer(Struct("A")), Pointer(Struct("B"))
CLASHES = {
    "f": Clash(Signature(A, (A, A)), Signature(B, (B, Pointer(VOID)))),
    "few": Clash(Signature(VOID, (A,)), Signature(VOID, ())),
    "one": Clash(Struct("A"), Struct("B")),
    "many": Clash(Array(Struct("A"), None), Struct("B")),
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("; f(p->q[1], g(a, b));", "; f((struct B *)p->q[1], g(a, b));"),
        ("; f((struct A *)p + 1, p);", "; f((struct B *)((struct A *)p + 1), p);"),
        ("; f((struct A *)&x, p);", "; f((struct B *)&x, p);"),
        ("x = f(p, p)->y;", "x = ((struct A *)f((struct B *)p, p))->y;"),
        ("; few(p);", "; ((void (*)(struct A *))few)(p);"),
        ("t->main = few;", "t->main = (void (*)(struct A *))few;"),
        ("t->main = (int (*)())few;", "t->main = (int (*)())few;"),
        ("one.x = many[1].x;", "((struct A *)&one)->x = ((struct A *)&many)[1].x;"),
        ("g(&one, &one.x);", "g((struct A *)&one, &((struct A *)&one)->x);"),
        ('p->one = s.f + someone; /* one */ "f(p)"', 'p->one = s.f + someone; /* one */ "f(p)"'),
    ],
)
def test_casts_adapt_a_use_to_another_declaration(before, after):
    assert with_casts(before, CLASHES, ()) == after


@pytest.mark.parametrize(
    ("declared", "after"),
    [
        (Signature(VOID, (Pointer(VOID),)), "t->main = f;"),
        (Signature(VOID, (Int(2, True),)), "t->main = (void (*)())f;"),
        (Signature(Pointer(VOID), ()), "t->main = (void (*)())f;"),
    ],
)
def test_a_function_needs_no_cast_for_a_pointer_with_no_prototype_that_suits_it(declared, after):
    assert with_casts("t->main = f;", {"f": Clash(Signature(VOID, None), declared)}, ()) == after


def test_every_line_of_an_assembly_file_belongs_to_one_part():
    chance = random.Random(15)
    pieces = ["\tnop", "", "@ glabel no", "/* a\nglabel b */", ".section .rodata", ".text", ".if X\n\tnop\n.endif"]
    pieces += [".macro m\nglabel c\n.endm", '.ascii "@ /*"', "label:"]
    for _ in range(200):
        names = [f"f{number}" for number in range(chance.randint(1, 5))]
        text = "".join(
            f"glabel {name}\n" + "".join(f"{line}\n" for line in chance.choices(pieces, k=4)) for name in names
        )
        file = AssemblyFile(text, [*names, "no", "b", "c"])
        assert [block.name for block in file.blocks] == names
        assert sorted(file.data + [line for block in file.blocks for line in block.lines]) == [*range(text.count("\n"))]
