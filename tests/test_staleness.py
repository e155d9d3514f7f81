"""An object that is out of date, or is not there, is not taken for the truth."""

import json
import os

import pytest
import yaml
from support import compilers
from support.games import FLAGS, INCLUDE, MACROS

OLD = "s32 sum(s32 a) { return ask(a) + score; }\n"
NEW = OLD.replace("score", "lives")


def as_stub(game):
    game.write("src/main.c", INCLUDE + game.stub("sum", OLD))
    return "asm/stubs/sum.s"


def as_stub_under_a_prefix(game):
    game.stub("sum", OLD)
    macro = '#undef INCLUDE_ASM\n#define INCLUDE_ASM(folder, name) ASSEMBLY("asm/" folder "/" #name ".s")\n'
    game.write("src/main.c", INCLUDE + macro + 'INCLUDE_ASM("stubs", sum);\n')
    return "asm/stubs/sum.s"


def as_whole_file(game):
    game.write("src/main.c", INCLUDE + "s32 other(void) { return lives; }\n")
    game.whole_file("asm/rest.s", sum=OLD)
    return "asm/rest.s"


def as_included_file(game):
    as_whole_file(game)
    game.stub("sum", OLD)
    game.write("asm/rest.s", MACROS + '.include "asm/stubs/sum.s"\n')
    return "asm/stubs/sum.s"


def as_objdiffs_target(game):
    unit = {"target_path": "build/asm/rest.o", "base_path": "build/src/main.o"}
    game.write("objdiff.json", json.dumps({"units": [unit]}))
    return as_whole_file(game)


def change(game, name):
    """As a checkout does."""
    path = game.root / name
    path.write_text(path.read_text().replace("score", "lives"))
    later = path.stat().st_mtime + 5
    os.utime(path, (later, later))
    game.write("old.c", OLD)
    game.write("new.c", NEW)


@pytest.mark.parametrize(
    "lay_out", [as_stub, as_stub_under_a_prefix, as_whole_file, as_included_file, as_objdiffs_target]
)
def test_the_target_is_what_the_assembly_says_now(game, lay_out):
    path = lay_out(game)
    game.ready().functions()
    change(game, path)
    before = game.snapshot()
    assert [game.suiko("check", "sum", name).returncode for name in ("old.c", "new.c")] == [1, 0]
    assert f"Newer than their objects: {path}" in game.suiko("index").stderr and game.snapshot() == before


def test_with_no_command_to_assemble_it_again_it_is_refused(game):
    path = as_whole_file(game)
    game.build().write(
        "suiko.yaml", yaml.safe_dump({"global": {"compilerScript": compilers.script("gcc-thumb", FLAGS)}})
    )
    (game.root / "Makefile").unlink()
    change(game, path)
    done = game.suiko("check", "sum", "old.c")
    assert done.returncode == 2 and "build/asm/rest.o is older than asm/rest.s" in done.stderr
    assert game.suiko("doctor").returncode == 1


def test_a_project_that_is_not_built_is_not_called_finished(game):
    as_whole_file(game)
    game.init()
    for build in ("true", "make build/src/main.o"):
        game.build(build)
        for command in (["run", "--all"], ["next"]):
            done = game.suiko(*command)
            assert done.returncode == 2 and "build/asm/rest.o" in done.stderr and "Build the project" in done.stderr
    game.build().write("src/more.c", INCLUDE + OLD)
    assert game.suiko("next").returncode == 0
    assert "not built: build/src/more.o" in game.suiko("next", "--file", "more.c").stderr


def test_a_finished_project_is(game):
    game.write("src/main.c", INCLUDE + OLD)
    done = game.ready().suiko("next")
    assert done.returncode == 0 and "left to match" in done.stderr
