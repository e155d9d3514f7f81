"""`init`, `doctor`, `index` and `apply` write nothing of the user's, whatever traps the project holds."""

import os
import subprocess

import pytest
from support.commands import SUIKO
from support.games import INCLUDE, MAKEFILE
from support.projects import wait_until
from support.repositories import BRANCH, LINKED, commit_all, committed, git, shown, subjects, with_matches
from test_index import body

from suiko.judge import confinement

SUIKOS = {".suiko", "suiko-runs", "suiko.yaml"}


@pytest.fixture
def one(game):
    game.write("src/a.c", INCLUDE + game.stub("one", body("one", 1)))
    return with_matches(committed(game), one=body("one", 1))


def everything(game):
    """The bytes and times of all in and around the project, and git's index and branches."""
    found = {}
    for folder, folders, names in os.walk(game.root.parent):
        folders[:] = [name for name in folders if name not in {".git", *SUIKOS}]
        for path in (os.path.join(folder, name) for name in names if name not in SUIKOS):
            with open(path, "rb") as file:
                found[path] = file.read(), os.stat(path).st_mtime_ns
    branches = [line for line in git(game, "for-each-ref").splitlines() if BRANCH.encode() not in line]
    state = [git(game, *command) for command in (["ls-files", "--stage"], ["worktree", "list"], ["stash", "list"])]
    return found, branches, state


def moved_out(game, path):
    outside = game.root.parent / "elsewhere" / path
    outside.parent.mkdir(parents=True, exist_ok=True)
    (game.root / path).rename(outside)
    (game.root / path).symlink_to(outside)


def gits_environment(game):
    game.write("notes.txt", "staged\n")
    git(game, "add", "notes.txt")
    game.write("notes.txt", "not staged\n")
    folder = game.root / ".git"
    return {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(game.root), "GIT_INDEX_FILE": str(folder / "index")}


def gits_hooks(game):
    for name in ("post-checkout", "pre-commit", "post-commit", "reference-transaction"):
        game.write(f".git/hooks/{name}", f'#!/bin/sh\necho {name} >> "{game.root}/hooked"\n').chmod(0o755)


def a_linked_source(game):
    moved_out(game, "src/a.c")
    commit_all(game)


def a_source_linked_within(game, target="../shared.c"):
    (game.root / "src/a.c").rename(game.root / "shared.c")
    (game.root / "src/a.c").symlink_to(target)
    commit_all(game)


def a_source_linked_within_by_its_absolute_path(game):
    a_source_linked_within(game, game.root / "shared.c")


def a_linked_build_folder(game):
    moved_out(game, "build")
    game.write(".gitignore", "/build\n/game.bin\n/suiko-runs/\n")
    commit_all(game)


def a_linked_rom(game):
    moved_out(game, "game.bin")


def a_build_folder_elsewhere(game, folder="../out"):
    game.makefile(text=(MAKEFILE + LINKED).replace("build/", f"{folder}/"))
    game.write("link.ld", (game.root / "link.ld").read_text().replace("build/", f"{folder}/"))
    commit_all(game.build())


def a_build_folder_by_its_absolute_path(game):
    a_build_folder_elsewhere(game, game.root.parent / "out")


def a_rule_that_copies_the_rom_out(game):
    game.makefile(LINKED + "\tcp $@ ../emulator.bin\n")
    commit_all(game.build("make -B"))


def a_rule_for_the_users_settings_in_a_recursive_make(game):
    game.write("main.mk", (game.root / "Makefile").read_text() + "include config.mk\nconfig.mk:\n\techo > $@\n")
    game.write("Makefile", "all:\n\t$(MAKE) -f main.mk\n")
    commit_all(game).write("config.mk", "MINE = 1\n")


def lines_that_make_runs_even_when_dry(game):
    game.makefile(LINKED + "all: stamp\nstamp:\n\t+date +%N > $@\n\tdate +%N >> $@; $(MAKE) game.bin\n")
    commit_all(game.build())


def a_dependency_file_that_the_compiler_writes(game):
    game.makefile(LINKED + "CFLAGS += -MD -MF deps.txt\n")
    commit_all(game.build("make -B"))


def a_tool_that_writes_unannounced(game):
    game.write("tools/install", "#!/bin/sh\ndate +%N > ../installed\n").chmod(0o755)
    game.makefile(LINKED + "\ttools/install\n")
    commit_all(game.build("make -B"))


def a_makefile_that_writes_while_it_is_read(game):
    game.makefile(LINKED + "$(shell date +%N > version.txt)\n")
    commit_all(game.build())


LINKS, OBJECTS = "which links the same bytes", "its object only"
TRAPS = {
    gits_environment: LINKS,
    gits_hooks: LINKS,
    a_linked_source: None,
    a_source_linked_within: LINKS,
    a_source_linked_within_by_its_absolute_path: None,
    a_linked_build_folder: LINKS,
    a_linked_rom: OBJECTS,
    a_build_folder_elsewhere: OBJECTS,
    a_build_folder_by_its_absolute_path: OBJECTS,
    a_rule_that_copies_the_rom_out: OBJECTS,
    a_rule_for_the_users_settings_in_a_recursive_make: LINKS,
    lines_that_make_runs_even_when_dry: LINKS,
    a_dependency_file_that_the_compiler_writes: LINKS,
}
# Only the kernel can stop these.
if confinement.version():
    TRAPS |= {a_tool_that_writes_unannounced: OBJECTS, a_makefile_that_writes_while_it_is_read: LINKS}


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap.__name__)
def test_no_command_changes_anything_of_the_users(one, trap):
    environment = os.environ | (trap(one) or {})
    (one.root / "suiko.yaml").unlink()
    before = everything(one)
    # The rehearsal builds as `apply` does, but has its own dealings with git.
    doctor = ["doctor"] if trap in (gits_environment, gits_hooks) else ["doctor", "--quick"]
    for command in (["init"], doctor, ["index"]):
        done = one.suiko(*command, env=environment)
        assert done.returncode == 0, done.stdout + done.stderr
        assert ("it would commit one" in done.stdout) == (command == ["doctor"])
    done = one.suiko("apply", env=environment)
    assert everything(one) == before
    if TRAPS[trap]:
        assert done.returncode == 0, done.stdout
        assert subjects(one) == ["Match one"] and TRAPS[trap].encode() in git(one, "log", "-1", BRANCH), done.stdout
        assert ("Relying on the objects alone" in done.stdout) == (TRAPS[trap] == OBJECTS)
    else:
        assert done.returncode == 1 and "src/a.c is a link out of the repository" in done.stdout


def test_a_makefile_that_cannot_be_read_without_writing_still_works(one):
    one.makefile(LINKED + "ifneq ($(shell touch build/probe && echo yes),yes)\n$(error cannot write)\nendif\n")
    assert one.functions()["one"]["status"] == "unmatched"


def test_sigterm_leaves_no_worktree(one, tmp_path):
    check = f'pwd > "{tmp_path}/where"; sleep 60'
    one.write("suiko.yaml", f"global: {{build: make}}\nplugins: {{integrator: {{verifyBuildScript: '{check}'}}}}")
    running = subprocess.Popen([*SUIKO, "apply"], cwd=one.root, stdout=subprocess.DEVNULL)
    wait_until(lambda: (tmp_path / "where").exists() and (tmp_path / "where").read_text())
    running.terminate()
    assert running.wait() and git(one, "worktree", "list").count(b"\n") == 1
    assert not os.path.exists((tmp_path / "where").read_text().strip())


def test_a_users_commit_on_the_branch_is_never_lost(one):
    git(one, "checkout", "-qb", BRANCH)
    one.write("mine.txt", "mine\n")
    commit_all(one, "Mine")
    git(one, "checkout", "-q", "-")
    git(one, "commit", "-q", "--allow-empty", "-m", "Later")
    assert one.suiko("apply").returncode == 0
    assert shown(one, "mine.txt") == b"mine\n" and subjects(one, f"{BRANCH}-2") == ["Match one"]
