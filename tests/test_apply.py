"""`suiko apply`, on real repositories with real builds."""

import os
import signal
import subprocess
import time

import pytest
from support import compilers
from support.commands import SUIKO
from support.games import INCLUDE
from support.models import MODELS, Say, call
from support.repositories import BRANCH, builds_to_its_checksum, committed, git, shown, subjects, with_matches
from test_index import ASM_PROCESSOR, body


def test_the_demo_ends_with_a_branch_that_builds_to_the_same_checksum(project, tmp_path):
    done, root = project.suiko("demo", "the demo"), project.root / "the demo"
    assert done.returncode == 0 and "Committed 20 of 20" in done.stdout and "Relying" not in done.stdout, done.stdout
    assert "Built a fresh clone" in done.stdout and builds_to_its_checksum(root, tmp_path)
    assert not list(tmp_path.glob("clone/asm/**/*.s")) and len(list(root.glob("asm/**/*.s"))) == 15
    # Its functions share a struct that the project does not declare.
    spark = (tmp_path / "clone/src/LightSpark.c").read_text()
    assert spark.count("typedef struct") == 1 and "*)" not in spark, spark


def test_each_marker_gives_way_to_its_function(game, tmp_path):
    text = INCLUDE + game.stub("included", body("included", 1))
    game.write("src/a.c", text + "#ifdef NON_MATCHING\n" + body("guarded", 9) + "#else\n" + game.stub("guarded", body("guarded", 2)) + "#endif\n")  # fmt: skip
    game.write(
        "src/b.c",
        INCLUDE + f'ASM_FUNC("{game.body("whole", body("whole", 3))}", s32 whole(s32 a))\n'
        f'NONMATCH("{game.body("near", body("near", 4))}", s32 near(s32 a))\n{{\n    return ask(a);\n}}\nEND_NONMATCH\n',
    )
    numbers = {"included": 1, "guarded": 2, "whole": 3, "near": 4}
    with_matches(committed(game, "src/a", "src/b"), **{name: body(name, number) for name, number in numbers.items()})
    done = game.suiko("apply")
    assert done.returncode == 0 and subjects(game) == [f"Match 2 functions in src/{c}.c" for c in "ab"], done.stdout
    assert shown(game, "src/a.c").decode() == INCLUDE + body("included", 1) + body("guarded", 2)
    assert shown(game, "src/b.c").decode() == INCLUDE + body("whole", 3) + body("near", 4)
    assert b"No LLM had a hand in them" in git(game, "log", "-1", BRANCH) and builds_to_its_checksum(
        game.root, tmp_path
    )
    assert game.suiko("apply").stdout.endswith(f"0 of 0 matches to the branch {BRANCH}.\n")


@pytest.mark.parametrize("own", ["", "typedef s32 Crate;\n"], ids=["it is included", "it clashes with the file"])
def test_a_header_that_the_file_lacks_gives_a_stub_its_types(game, tmp_path, own):
    header = "typedef struct { s32 width, height; } Crate;\nextern Crate crate;\n"
    game.write("include/crate.h", header)
    stub = game.stub("area", header + "s32 area(void) { return crate.width + crate.height; }")
    game.write("src/a.c", INCLUDE + own + stub)
    source = committed(game).results("run", "area", "--no-llm", "-j", 1)["area"]["source"]
    assert ("crate.height" in source) == (not own)
    assert game.suiko("apply").returncode == 0 and builds_to_its_checksum(game.root, tmp_path)
    assert (b'#include "crate.h"' in shown(game, "src/a.c")) == (not own)


def test_global_asm_with_no_check_that_works(game):
    game.cc = "tools/wrap " + compilers.command("gcc-mips", "")
    game.write("tools/wrap", ASM_PROCESSOR).chmod(0o755)
    game.makefile(
        text="rom: build/a.o baserom.z64\nbuild/a.o: src/a.c\n\tmkdir -p build; {cc} -O2 -Iinclude -c -o $@ $<\n"
    )
    game.write("asm/next.s", ".text\n.set push\n.set noreorder\n.macro glabel n\n.global \\n\n\\n:\n.endm\nglabel next\njr $ra\naddiu $2, $4, 1\n.set pop\n")  # fmt: skip
    game.write("src/a.c", INCLUDE + '#pragma GLOBAL_ASM("asm/next.s")\n')
    game.write(".gitignore", "/build/\n/asm/\n/tools/\n")
    game.build("make build/a.o").init()
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(game, *command)
    done = with_matches(game, by_llm=True, next="s32 next(s32 a) { return a + 1; }\n").suiko("apply")
    assert done.returncode == 0 and "Relying on the objects alone" in done.stdout and "baserom.z64" in done.stdout
    assert b"An LLM had a hand in it.\n    Verified by its object only" in git(game, "log", "-1", BRANCH)


def test_named_functions_leave_a_whole_file_from_its_ends(game, tmp_path):
    crate = "typedef struct { s32 weight, size; } Crate;\nextern Crate crate;\n"
    sources = {
        name: body(name, number) for number, name in enumerate(["second", "first", "stays", "middle", "rest", "last"])
    }
    sources["first"] = "s32 first(void) { return crate.size; }\n"
    game.write("include/crate.h", crate)
    game.whole_file(
        "asm/code.s", **{name: crate + sources[name] for name in ["first", "second", "stays", "middle", "rest", "last"]}
    )
    game.write("src/a.c", INCLUDE + body("before", 7))
    game.write("src/b.c", INCLUDE + "\n" + body("after", 8))
    del sources["stays"], sources["rest"]
    done = with_matches(committed(game, "src/a", "asm/code", "src/b"), **sources).suiko("apply", *sources)
    assert subjects(game) == ["Match first", "Match last", "Match second", "Match middle"], done.stdout
    assert shown(game, "src/a.c").decode() == f'{INCLUDE}#include "crate.h"\n{body("before", 7)}\n{sources["first"]}\n{sources["second"]}'  # fmt: skip
    assert builds_to_its_checksum(game.root, tmp_path)


def test_shift_jis_and_crlf_keep_every_other_byte_and_a_dirty_tree_is_not_touched(game):
    head, tail = (
        text.replace("\n", "\r\n").encode("shift_jis") for text in (INCLUDE + "/* 速い表 */\n", "/* 終わり */")
    )
    game.write("src/a.c", head + game.stub("one", body("one", 1)).encode().replace(b"\n", b"\r\n") + tail)
    with_matches(committed(game), one="s32 one(s32 a) {\n    return ask(a + 1) ^ lives;\n}\n")
    game.write("src/a.c", "half written (")
    game.write("src/new.c", "not committed (")
    git(game, "add", "src/a.c")
    before = (
        {path: data for path, data in game.snapshot().items() if ".git" not in path.parts},
        git(game, "status", "-s"),
    )
    patch = game.suiko("apply", "--dry-run").stdout
    assert "+    return ask(a + 1) ^ lives;" in patch and not git(game, "branch", "--list", "suiko/*")
    done = game.suiko("apply")
    assert done.returncode == 0 and "Relying" not in done.stdout
    assert shown(game, "src/a.c") == head + b"s32 one(s32 a) {\r\n    return ask(a + 1) ^ lives;\r\n}\r\n" + tail
    assert (
        {path: data for path, data in game.snapshot().items() if ".git" not in path.parts},
        git(game, "status", "-s"),
    ) == before


def test_the_declarations_of_several_matches_are_reconciled(game, tmp_path):
    sources = {
        "one": "void two(s32);\ns32 helper(s32);\n\nvoid one(s32 a) { two(helper(a)); }\n",
        "two": "s32 helper(Actor *);\nvoid later(s32);\n\nvoid two(Actor *a) { later(helper(a) + a->y); }\n",
    }
    game.write("src/a.c", INCLUDE + "".join(game.stub(*pair) for pair in sources.items()))
    game.write("src/b.c", INCLUDE + "void later(s32 a) { play(a); }\n")
    game.makefile()
    done = with_matches(committed(game, "src/a", "src/b"), **sources).suiko("apply")
    text = shown(game, "src/a.c").decode()
    assert done.returncode == 0 and text.count("s32 helper(") == 1 and builds_to_its_checksum(game.root, tmp_path), (
        done.stdout
    )


@pytest.fixture
def three(game):
    sources = {name: body(name, number) for number, name in enumerate(["one", "two", "three"], 1)}
    game.write("src/a.c", INCLUDE + "".join(game.stub(*pair) for pair in sources.items()))
    return with_matches(game, **sources)


@pytest.mark.parametrize(
    ("settings", "commits"),
    [({}, ["Match 2 functions in src/a.c"]), ({"commitMessageTemplate": "m {{functionName}}"}, ["m one", "m three"])],
    ids=["by file", "by function"],
)
def test_a_failing_check_undoes_that_function_alone(three, settings, commits):
    check = 'cd {{worktreePath}} && make && if grep -q "s32 two" src/a.c; then echo "two is cursed" >&2; exit 1; fi'
    done = committed(three, integrator={"verifyBuildScript": check, **settings}).suiko("apply")
    assert done.returncode == 1 and "two is cursed" in done.stdout and subjects(three) == commits
    assert (three.root / "suiko-runs/unapplied/two.c").read_text() == body("two", 2)


def test_the_check_runs_once_for_a_file_and_a_file_can_be_chosen(three, tmp_path):
    three.write("src/b.c", INCLUDE + three.stub("four", body("four", 4)))
    check = f'make && cat src/*.c | grep -c INCLUDE_ASM >> "{tmp_path}/stubs"'
    committed(three, "src/a", "src/b", integrator={"verifyBuildScript": check})
    done = with_matches(three, run="2020-01-02-000000", four=body("four", 4)).suiko("apply", "--file", "a.c")
    assert done.returncode == 0 and (tmp_path / "stubs").read_text().split() == ["4", "4", "1"]


def test_a_match_that_has_gone_stale_is_not_kept(game):
    game.write("src/a.c", INCLUDE + 'INCLUDE_ASM("asm/stubs", odd);\n')
    game.write("asm/stubs/odd.s", "thumb_func_start odd\nodd:\n    svc 1\n    bx lr\n")
    done = with_matches(committed(game), odd="void odd(void) {}\n").suiko("apply")
    assert done.returncode == 1 and "but not in src/a.c" in done.stdout and not git(game, "branch", "--list", "suiko/*")


def test_after_a_kill_the_branch_is_whole_and_the_rest_follows(three, tmp_path):
    hang = f'make && if grep -q "s32 two" src/a.c && mkdir "{tmp_path}/once"; then echo $$ > "{tmp_path}/once/pid"; sleep 60; fi'
    committed(three, integrator={"verifyBuildScript": hang, "commitMessageTemplate": "Match {{functionName}}"})
    running = subprocess.Popen([*SUIKO, "apply"], cwd=three.root, stdout=subprocess.DEVNULL)
    while not ((tmp_path / "once/pid").exists() and (tmp_path / "once/pid").read_text()) and running.poll() is None:
        time.sleep(0.05)
    running.kill()
    os.killpg(int((tmp_path / "once/pid").read_text()), signal.SIGKILL)
    assert subjects(three) == ["Match one"] and not git(three, "status", "-s")
    assert three.suiko("apply").returncode == 0 and subjects(three) == ["Match one", "Match two", "Match three"]
    assert git(three, "worktree", "list").count(b"\n") == 1


def test_a_hook_takes_over_or_declines(three):
    three.write("hook.py", "def apply(function, source, root):\n    if function != 'two':\n        return False\n    path = root / 'src/a.c'\n"
                "    path.write_text(path.read_text().replace('INCLUDE_ASM(\"asm/stubs\", two);', '/* mine */ ' + source))\n")  # fmt: skip
    assert committed(three, integrator={"hook": "hook.py"}).suiko("apply").returncode == 0
    assert shown(three, "src/a.c").count(b"/* mine */") == 1 and len(subjects(three)) == 3


@pytest.mark.parametrize("action", ["commit", "pr"])
def test_the_stage_pushes_only_when_told_to(three, tmp_path, action):
    committed(three, integrator={"enable": True, "autoAction": action, "branchTemplate": "m/{{functionName}}"})
    git(three, "init", "-q", "--bare", str(tmp_path / "origin"))
    git(three, "remote", "add", "origin", str(tmp_path / "origin"))
    (tmp_path / "gh").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/asked"\n')
    (tmp_path / "gh").chmod(0o755)
    done = three.suiko("run", "two", env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert done.returncode == 0 and subjects(three, "m/two") == ["Match two"]
    assert (
        (b"m/two" in git(three, "branch", folder=tmp_path / "origin"))
        == (tmp_path / "asked").exists()
        == (action == "pr")
    )


def test_a_model_may_repair_c_and_nothing_else(three, server):
    check = 'make && ! grep -q "s32 one" src/a.c || grep -q blessed src/a.c'
    committed(
        three, integrator={"verifyBuildScript": check, "aiBuildFix": {"enable": True, "model": MODELS["anthropic"]}}
    )
    edits = [
        (path, old, "") for path, old in (("game.sha1", "game"), ("Makefile", "sha1sum"), ("asm/stubs/two.s", "push"))
    ]
    edits += [("src/a.c", "s32 one", 'asm("nop"); s32 one')]
    refused = Say(calls=[("replace_text", dict(zip(("path", "old", "new"), edit, strict=True))) for edit in edits])
    server.script = [
        refused,
        call("replace_text", path="src/a.c", old="s32 one", new="/* blessed */ s32 one"),
        Say("Done."),
    ]
    assert three.suiko("apply", "one", "--no-llm", env=server.environment).returncode == 1 and not server.requests
    done = three.suiko("apply", "one", env=server.environment)
    assert done.returncode == 0 and server.said(1).count("Refused") == 4, done.stdout
    assert b"An LLM had a hand" in git(three, "log", "-1", BRANCH)
    assert git(three, "diff", "--name-only", "HEAD", BRANCH).split() == [b"asm/stubs/one.s", b"src/a.c"]


def test_without_git_the_cure_is_named(three):
    assert "Commit them first" in three.ready().suiko("apply").stderr
