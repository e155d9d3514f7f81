"""What the index finds, and how it keeps up."""

import os
import random
import shutil
import sqlite3

import pytest
from support import compilers
from support.games import INCLUDE

from suiko.c.translation import Translation
from suiko.config import load_config
from suiko.project import markers
from suiko.project.index import load_index
from suiko.project.sources import source_text
from suiko.project.store import Store


def body(name, number):
    return f"s32 {name}(s32 a) {{ return ask(a + {number}) ^ lives; }}\n"


def sources(game):
    index = load_index(load_config(game.root / "suiko.yaml"))
    return {entry.name: source_text(game.root, entry.place) for entry in index.entries if entry.is_plain}


def test_every_marker_of_unmatched_code(game):
    def guarded(name, opening, flipped=False):
        branches = [body(name, 1), game.stub(name, body(name, 2))][:: -1 if flipped else 1]
        return f"{opening}\n{branches[0]}#else\n{branches[1]}#endif\n"

    text = [
        INCLUDE + body("plain", 1) + game.stub("included", body("included", 2)),
        f'ASM_FUNC("{game.body("whole", body("whole", 3))}", s32 whole(s32 a))\n',
        f'NONMATCH("{game.body("game_near", body("game_near", 4))}", s32 NAMED(near)(s32 a))\n{{\n    return ask(a);\n}}\nEND_NONMATCH\n',
        f'NONMATCH("{game.body("empty", body("empty", 5))}", void empty(void)) {{ }}\nEND_NONMATCH\n',
        guarded("one", "#ifdef NON_MATCHING") + guarded("two", "#if defined(NONMATCHING)"),
        guarded("three", "#ifdef NON_EQUIVALENT") + guarded("four", "#ifndef NON_MATCHING", flipped=True),
        '// INCLUDE_ASM("asm/stubs", plain);\n' + body("last", 6),
    ]
    game.write("src/main.c", "".join(text))
    game.whole_file("asm/rest.s", first=body("first", 7), second=body("second", 8))
    found = game.ready().functions()
    assert {name for name, one in found.items() if one["status"] == "matched"} == {"plain", "last"}
    assert {name for name, one in found.items() if one["has_draft"]} == {"game_near", "one", "two", "three", "four"}
    assert {name for name, one in found.items() if one["status"] == "unmatched" and not one["has_draft"]} == {
        "included", "whole", "empty", "first", "second",
    }  # fmt: skip
    results = game.results("run", "--all", "--stages", "lift")
    assert len(results) == 10 and all(result["distance"] is not None for result in results.values())


ASM_PROCESSOR = """#!/usr/bin/env python3
import re, subprocess, sys
*command, source = sys.argv[1:]
text = re.sub(r'#pragma GLOBAL_ASM\\((.*)\\)', r'__asm__(".include \\\\"" \\1 "\\\\"");', open(source).read())
sys.exit(subprocess.run([*command, "-x", "c", "-"], input=text, text=True).returncode)
"""


def test_global_asm_with_untyped_labels(game):
    game.cc = "tools/wrap " + compilers.command("gcc-mips", "")
    game.write("tools/wrap", ASM_PROCESSOR).chmod(0o755)
    game.makefile(text="build/a.o: src/a.c\n\tmkdir -p build; {cc} -O2 -Iinclude -c -o $@ $<\n")
    macro = ".macro glabel name\n.global \\name\n\\name:\n.endm\n.text\n.set push\n.set noreorder\n"
    game.write(
        "asm/pair.s", macro + "glabel left\njr $ra\naddiu $2, $4, 1\nglabel right\njr $ra\naddiu $2, $4, 2\n.set pop\n"
    )
    game.write("src/a.c", INCLUDE + body("plain", 1) + '#pragma GLOBAL_ASM("asm/pair.s")\n')
    assert "Platform: n64" in game.build().init()
    assert game.statuses("run", "--all", "--stages", "lift") == dict.fromkeys(["left", "right"], ("matched", "lift"))


def test_the_c_is_that_which_was_built(game):
    port = "#ifdef PORT\ns32 timer(s32 a) { return 0; }\n#else\n" + body("timer", 1) + "#endif\n"
    heads = "#ifdef PORT\nvoid heads(long a)\n#else\nvoid heads(s32 a)\n#endif\n{\n    play(a);\n}\n"
    game.write("src/more.inc", body("included", 3))
    game.write("src/main.c", INCLUDE + port + body("NAMED(start)", 2) + '#include "more.inc"\n' + heads)
    game.write("platform/sdl.c", "s32 timer(s32 a) { }\n")
    assert sources(game.ready()) == {
        "timer": body("timer", 1), "game_start": body("NAMED(start)", 2), "included": body("included", 3), "heads": heads,
    }  # fmt: skip


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("shift_jis"),
        lambda text: text.encode("euc_jp"),
    ],
    ids=["crlf", "bom", "shift-jis", "euc-jp"],
)
def test_sources_as_editors_save_them(game, saved):
    draft = "#ifdef NON_MATCHING\n" + body("near", 2) + "#else\n" + game.stub("near", body("near", 2)) + "#endif\n"
    game.write("src/main.c", saved(INCLUDE + "/* 速い { */\n" + body("plain", 1) + draft))
    assert sources(game.ready()) == {"plain": body("plain", 1)}
    assert game.statuses("run", "--all") == {"near": ("matched", "reuse")}


def test_callers_callees_and_addresses(game):
    game.write(
        "src/main.c", INCLUDE + "static " + body("helper", 1) + "s32 top(s32 a) { return helper(a) + helper(lives); }\n"
    )
    game.write(
        "src/other.c",
        INCLUDE + "s32 top(s32);\nstatic " + body("helper", 2) + "s32 user(s32 a) { return top(helper(a)) + 1; }\n",
    )
    link = "all: game.elf\ngame.elf: $(OBJECTS)\n\tarm-none-eabi-ld -Ttext=0x8000000 --unresolved-symbols=ignore-all $^ -o $@\n"
    game.makefile(link)
    index = load_index(load_config(game.ready().root / "suiko.yaml"))
    top, helper, other = (index.find(name) for name in ("top", "main.c:helper", "src/other.c:helper"))
    assert (index.callees(top), index.callers(top), index.callers(other)) == (
        [helper],
        [index.find("user")],
        [index.find("user")],
    )
    assert (index.addresses[helper], index.addresses[top]) == (0x8000000, 0x8000000 + top.code.offset)
    assert "Name one: src/main.c:helper, src/other.c:helper" in game.suiko("lift", "helper").stderr
    assert "Did you mean user?" in game.suiko("run", "User").stderr


def test_only_what_changed_is_read_again(game):
    for number in range(9):
        game.write(f"src/file{number}.c", INCLUDE + body(f"f{number}", number))
    assert "9 of them new" in game.ready().suiko("index").stdout
    assert "0 of them new" in game.suiko("index").stdout
    game.write("src/file1.c", INCLUDE + "\n\n" + body("renamed", 1))
    game.write("src/added.c", INCLUDE + body("added", 20))
    (game.root / "src/file2.c").unlink()
    assert "9 objects, 2 of them new" in game.build().suiko("index").stdout
    assert set(game.functions()) ^ {f"f{number}" for number in range(9)} == {"f1", "f2", "renamed", "added"}


def test_a_bad_file_is_skipped_and_reported(game):
    for name in ("good", "damaged", "absent", "unreadable"):
        game.write(f"src/{name}.c", INCLUDE + body(name, 1))
    game.ready().write("build/src/damaged.o", b"\x7fELF\x01\x01" + bytes(20))
    game.write("src/unreadable.c", (INCLUDE + body("unreadable", 1)).encode("utf-16"))
    (game.root / "build/src/absent.o").unlink()
    said = game.suiko("index").stderr
    assert all(
        cause in said
        for cause in ("damaged.o is truncated", "not built: build/src/absent.o", "unreadable.c is binary or UTF-16")
    )
    assert list(game.functions()) == ["good"]


@pytest.mark.parametrize("state", ["garbage", "another version"])
def test_a_store_that_cannot_be_used_is_made_anew(game, state):
    game.write("src/main.c", INCLUDE + body("plain", 1))
    path = game.ready().root / ".suiko/index.db"
    if state == "garbage":
        path.write_bytes(b"not a database" * 100)
    else:
        sqlite3.connect(path).executescript("DROP TABLE facts; PRAGMA user_version = 99").connection.close()
    assert list(game.functions()) == ["plain"]


@pytest.mark.parametrize("value", ["'{'", "'[]'", "'{}'", "NULL", "7", "CAST(x'ff' AS TEXT)"])
def test_a_damaged_row_is_worked_out_again(game, value):
    game.write("src/main.c", INCLUDE + body("plain", 1))
    game.ready().functions()
    sqlite3.connect(game.root / ".suiko/index.db").executescript(f"UPDATE facts SET value = {value}").connection.close()
    assert sources(game) == {"plain": body("plain", 1)}
    assert load_index(load_config(game.root / "suiko.yaml")).refreshed == 0


WRONG = body("near", 1)


@pytest.fixture
def drafted(game):
    game.write(
        "src/main.c", f"{INCLUDE}#ifdef NON_MATCHING\n{WRONG}#else\n{game.stub('near', body('near', 2))}#endif\n"
    )
    game.write("wrong.c", WRONG)
    return game


def test_an_object_built_from_the_draft_by_hand_is_not_the_target(drafted):
    drafted.build("make 'CFLAGS=-Iinclude -O1 -DNON_MATCHING'").init()
    assert drafted.suiko("check", "near", "wrong.c").returncode == 1
    assert "ask(arg0 + 2)" in drafted.results("run", "near", "--stages", "lift")["near"]["source"]


def test_a_build_that_always_takes_the_drafts_is_reported(drafted):
    drafted.makefile("CFLAGS += -DNON_MATCHING\n")
    assert "near is built from its draft" in drafted.ready().suiko("index").stderr
    assert drafted.suiko("check", "near", "wrong.c").returncode == 2


def test_an_object_built_from_c_that_was_taken_back_is_not_the_target(drafted):
    drafted.write("src/main.c", INCLUDE + WRONG)
    drafted.ready().write("src/main.c", INCLUDE + drafted.stub("near", body("near", 2)))
    os.utime(drafted.root / "build/src/main.o", (1, 1))
    assert drafted.suiko("check", "near", "wrong.c").returncode == 1


def test_work_in_progress_is_judged_against_the_expected_build(drafted):
    shutil.copytree(drafted.ready().root / "build", drafted.root / "expected/build")
    drafted.write("src/main.c", INCLUDE + WRONG)
    assert drafted.build().functions()["near"]["status"] == "unmatched"
    assert drafted.suiko("check", "near", "wrong.c").returncode == 1


def test_a_function_with_no_c_file_gets_the_headers_that_compile_together(game):
    game.write("include/crates.h", "typedef struct { s32 weight, fragile; } Crate;\nextern Crate crate;\n")
    game.write("include/windows_port.h", "#error not for this platform\n")
    game.write("include/clash.h", "extern float score;\n")
    game.write("src/main.c", INCLUDE + body("plain", 1))
    game.whole_file(
        "asm/rest.s",
        weigh="typedef struct { s32 a, b; } C; extern C crate; s32 weigh(void) { return crate.b + score; }",
    )
    assert game.ready().suiko("index").returncode == 0
    # `index` has found them, so that the first `lift` need not.
    tried = Store(game.root).read("headers")
    assert [sorted(usable) for (usable,) in tried.values()] == [["include/crates.h", "include/game.h"]]
    assert "crate.fragile" in game.suiko("lift", "weigh").stdout
    assert Store(game.root).read("headers") == tried


def test_a_context_has_what_comes_before_the_function_and_no_other_body():
    text = (
        '# 1 "a.c"\n#define EARLY 1\nstatic int table[];\nstatic void own(void);\nstatic inline int small(void) { return 1; }\n'
        'static int before(int a) { return a; }\nasm(".include \\"before.s\\"");\nvoid own(void) { secret(); }\n'
        "#define LATE 2\nstatic int table[] = {1};\nint after;\n"
    )
    translation = Translation(text, "a.c")
    place = next(found.place for found in translation.definitions() if found.name == "own")
    context = translation.context("own", place, keeps_bodies=False)
    assert (
        context.text
        == "extern int table[];\nextern void own(void);\nstatic inline int small(void) { return 1; }\nint before(int a);\n"
    )
    assert list(context.macros) == ["EARLY"] and place == ("a.c", 7, 7)


def test_an_array_that_is_announced_and_defined_later_is_not_defined_by_the_context():
    translation = Translation('# 1 "a.c"\nconst int table[];\nvoid own(void) {}\nconst int table[] = {1};\n', "a.c")
    place = next(found.place for found in translation.definitions() if found.name == "own")
    assert translation.context("own", place, keeps_bodies=False).text == "extern const int table[];\n"


@pytest.mark.parametrize("seed", range(20))
def test_markers_are_found_at_their_lines_among_any_text(seed):
    dice = random.Random(seed)
    noise = [
        '/* INCLUDE_ASM("a", no); \n */',
        '// ASM_FUNC("a.s", void no())',
        'char *s = "NONMATCH(";',
        "",
        "int f(void) { return (1); }",
        "#if X\n#endif",
    ]
    forms = ['INCLUDE_ASM("d", {});', 'INCLUDE_ASM(s32, "d",\n {});', '#pragma GLOBAL_ASM("d/{}.s")', 'ASM_FUNC("x.inc", void {}(int (*p)()))', "GLOBAL_ASM(\nglabel {}\n lw $a0, 0($a1)\n)"]  # fmt: skip
    text, expected = "", []
    for number in range(30):
        text += dice.choice(noise) + "\n"
        expected.append((f"f{number}", text.count("\n") + 1))
        text += dice.choice(forms).format(f"f{number}") + "\n"
    assert [(marker.names[0], marker.first) for marker in markers.markers(text)] == expected
    cut = text[: dice.randrange(len(text))] + "#else\n#endif\nNONMATCH(NON_MATCHING"
    assert len(list(markers.markers(cut))) <= 31 and not list(markers.alternatives(cut))
