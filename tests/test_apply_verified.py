"""What `apply` calls verified has the same bytes, is the commit itself, and lies on top of `HEAD`."""

import json
import shutil
from pathlib import Path

import pytest
from support import compilers
from support.games import INCLUDE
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
from test_index import body

NO_CHECKSUM = LINKED.replace("all: check", "all: game.bin")
STRING = '.section .rodata\n.balign 4\n.global greeting\ngreeting: .asciz "hello there"\n'


def stubs(game, **sources):
    return INCLUDE + "".join(game.stub(*pair) for pair in sources.items())


@pytest.mark.parametrize("rules", [NO_CHECKSUM, NO_LINK], ids=["no checksum", "no link"])
def test_a_match_that_would_change_the_rom_gives_way_to_one_that_does_not(game, rules):
    named = "extern const char greeting[];\nvoid hello(void) { play((s32)greeting); }\n"
    game.write("src/a.c", stubs(game, hello=named))
    game.write("asm/data.s", STRING)
    # Its own copy of the string would shift all the data after it.
    shifting = 'const char spare[] = "hello there";\n' + named
    done = with_matches(committed(game, "src/a", "asm/data", rules=rules), hello=shifting).suiko("apply")
    assert done.returncode == 0 and "twice" not in done.stdout, done.stdout
    assert b"greeting" in shown(game, "src/a.c") and b"spare" not in shown(game, "src/a.c")


def test_with_no_link_a_label_that_data_points_at_is_not_lost(game):
    game.write("src/a.c", stubs(game, one=body("one", 1)))
    path = game.root / "asm/stubs/one.s"
    path.write_text(path.read_text().replace("one:", "one:\n.global inside\n.set inside, . + 2", 1))
    game.write("asm/data.s", ".section .rodata\n.word inside\n")
    done = with_matches(committed(game, "src/a", "asm/data", rules=NO_LINK), one=body("one", 1)).suiko("apply")
    assert done.returncode == 1 and "inside, which asm/data.s uses" in done.stdout, done.stdout


def test_a_build_that_stamps_its_time_into_the_rom_refuses_nothing(game):
    game.write("src/a.c", stubs(game, one=body("one", 1)))
    committed(game, rules=NO_CHECKSUM + "\tdate +%N >> $@\n")
    assert with_matches(game, one=body("one", 1)).suiko("apply").returncode == 0


def test_the_commit_has_the_edit_of_a_capital_s_file_and_nothing_generated(game, tmp_path):
    game.write("src/a.c", INCLUDE + body("before", 7))
    game.whole_file("asm/rest.S", one=body("one", 1), stays=body("stays", 2))
    rule = "OBJECTS += build/asm/rest.o\nbuild/%.o: %.S\n\t@mkdir -p $(@D)\n\t$(CC) -c $< -o $@\n"
    committed(game, "src/a", "asm/rest", rules=rule + LINKED + "\tcksum src/a.c > include/generated.h\n")
    done = with_matches(game, one=body("one", 1)).suiko("apply")
    changed = git(game, "diff", "--name-only", "HEAD", BRANCH).split()
    assert changed == [b"asm/rest.S", b"link.ld", b"src/one.c"], done.stdout
    assert builds_to_its_checksum(game.root, tmp_path)


@pytest.mark.parametrize("is_merged", [True, False], ids=["squashed", "not merged"])
def test_matches_are_judged_again_on_top_of_head(game, tmp_path, is_merged):
    """The second match was made before the header changed, and compiles no longer."""
    game.write("include/more.h", "extern s32 crate;\n")
    two = "s32 two(s32 a) { return ask(a) + crate; }\n"
    game.write("src/a.c", stubs(game, one=body("one", 1)))
    game.write("src/b.c", INCLUDE + '#include "more.h"\n' + game.stub("two", "extern s32 crate;\n" + two))
    with_matches(committed(game, "src/a", "src/b"), one=body("one", 1), two=two)
    assert game.suiko("apply", "one").returncode == 0
    if is_merged:
        git(game, "merge", "-q", "--squash", BRANCH)
    game.write("include/more.h", "extern struct { s32 count; } crate;\n")
    done = commit_all(game, "Go on").suiko("apply")
    assert done.returncode == 0 and not git(game, "rev-list", f"{BRANCH}..HEAD"), done.stdout
    assert b"crate.count" in shown(game, "src/b.c") and builds_to_its_checksum(game.root, tmp_path)
    assert subjects(game) == ["Match one", "Match two"][is_merged:]
    assert bool(git(game, "branch", "--list", f"{BRANCH}-old-*")) != is_merged


def test_the_target_is_the_assembly_as_it_is_now(game):
    game.write("src/a.c", stubs(game, one=body("one", 1)))
    committed(game, rules=NO_LINK).stub("one", body("one", 2))
    done = with_matches(commit_all(game), one=body("one", 1)).suiko("apply")
    assert done.returncode == 0 and b"+ 2" in shown(game, "src/a.c"), done.stdout


def test_the_newest_match_of_a_function_is_applied_once(game):
    game.write("src/a.c", stubs(game, one=body("one", 1)))
    with_matches(committed(game), run="2020-01-02-000000", one="/* newer */\n" + body("one", 1))
    older = with_matches(game, one="/* older */\n" + body("one", 1)).root / "suiko-runs/2020-01-01-000000/run.json"
    record = json.loads(older.read_text())
    record["results"][0]["object"] = "build/src/renamed.o"
    older.write_text(json.dumps(record))
    done = game.suiko("apply")
    assert done.returncode == 0 and subjects(game) == ["Match one"] and b"newer" in shown(game, "src/a.c")


def test_the_users_prototype_and_comments_stay(game):
    compilers.require("clang-format")
    game.write(".clang-format", "BreakBeforeBraces: Allman\nAllowShortFunctionsOnASingleLine: None\n")
    guessed = "s32 helper(s32);\n\ns32 one(s32 a) { return helper(a) + 1; }\n"
    mine = "s32 helper(Actor *who);\ns32 one(Actor *who);\n"
    stub = game.stub("one", guessed).rstrip()
    game.write("src/a.c", f"{INCLUDE}{mine}/* Slow. */ {stub} // Called once a frame.\n")
    done = with_matches(committed(game), one=guessed).suiko("apply")
    text = shown(game, "src/a.c").decode()
    assert text.startswith(f"{INCLUDE}{mine}/* Slow. */\n// Called once a frame.\ns32 one(Actor *"), done.stdout
    assert ")\n{\n" in text


@pytest.mark.parametrize("rules", [LINKED, NO_LINK], ids=["linked", "objects"])
def test_a_call_through_a_pointer_in_the_file_refuses_nothing(game, rules):
    indirect = "s32 indirect(s32 (*call)(s32)) { return call(1) + 1; }\n"
    game.write("src/a.c", stubs(game, one=body("one", 1)) + indirect)
    done = with_matches(committed(game, rules=rules), one=body("one", 1)).suiko("apply")
    assert done.returncode == 0 and subjects(game) == ["Match one"], done.stdout


@pytest.mark.parametrize(("text", "said"), [('{"version": 999}', "a later suiko"), ('{"vers', "damaged")])
def test_a_record_that_cannot_be_read_is_named(game, text, said):
    game.write("src/a.c", stubs(game, one=body("one", 1)))
    with_matches(committed(game), one=body("one", 1)).write("suiko-runs/2019-01-01-000000/run.json", text)
    done = game.suiko("apply")
    assert done.returncode == 1 and said in done.stderr and subjects(game) == ["Match one"]


def test_a_record_of_the_first_release_opens_reports_and_applies(game, tmp_path):
    """That of a run that was killed, so `three` is only in its journal."""
    game.write("src/a.c", stubs(game, one=body("one", 1), two=body("two", 2), three=body("three", 3)))
    run = committed(game).root / "suiko-runs/2020-01-01-000000"
    shutil.copytree(Path(__file__).parent / "records/version-1", run)
    assert game.suiko("report", "-o", tmp_path / "page.html").returncode == 0
    page = (tmp_path / "page.html").read_text()
    assert all(f'"{name}"' in page for name in ("one", "two", "three"))
    assert game.suiko("apply").returncode == 0 and b"INCLUDE_ASM" not in shown(game, "src/a.c")
    assert builds_to_its_checksum(game.root, tmp_path)
