"""`suiko check` as a workbench: with no file, watching, and keeping its matches."""

import json
import os
import pty
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.commands import SUIKO
from support.games import HEADER, INCLUDE
from support.repositories import committed, shown

from suiko.demo import set_up

RIGHT = "s32 wanted(Actor *a) {\n    /* Mine. */\n    play(STEP);\n    return ask(a->y) + 1;\n}\n"
NEAR = RIGHT.replace("a->y", "a->x")
FAR = NEAR.replace("play(STEP)", "play(9)")


def with_draft(game, draft):
    game.write("src/a.c", f"{INCLUDE}#ifdef NON_MATCHING\n{draft}#else\n{game.stub('wanted', RIGHT)}#endif\n")
    return game


def save(path, text):
    """As editors do: in another file, which then takes its place."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


@contextmanager
def watching(game, *arguments, **streams):
    process = subprocess.Popen([*SUIKO, "check", "wanted", *arguments, "--watch"], cwd=game.root, text=True, **streams)
    try:
        yield process
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()


def test_a_match_from_check_is_applied_as_it_was_written(game):
    game.write("src/a.c", INCLUDE + game.stub("wanted", RIGHT))
    committed(game)
    done = game.suiko("check", "wanted")
    assert done.returncode == 2 and "no C in the project, and no run has left any" in done.stderr

    game.write("mine.c", RIGHT.replace("play(STEP)", "score = STEP"))
    distance = game.results("search", "wanted", "mine.c", "--max-candidates", 1, "-j", 1)["wanted"]["distance"]
    done = game.suiko("check", "wanted", "--json")
    assert json.loads(done.stdout)["distance"] == distance > 0 and "Using the best so far, suiko-runs/" in done.stderr

    game.write("mine.c", RIGHT)
    for _ in range(2):
        done = game.suiko("check", "wanted", "mine.c")
        assert done.returncode == 0 and "`suiko apply wanted`" in done.stderr
    assert len(list(game.root.glob("suiko-runs/*/run.json"))) == 2
    assert game.suiko("apply").returncode == 0 and shown(game, "src/a.c").decode() == INCLUDE + RIGHT

    # C that takes the stub's place is judged against the last build, and not against itself.
    game.write("src/a.c", INCLUDE + NEAR)
    done = game.suiko("check", "wanted")
    assert done.returncode == 1 and "only what your build last made of it" in done.stderr
    assert "another member or element. (line 5; 1 row)" in done.stdout


def test_watching_follows_the_projects_draft_and_its_headers(game):
    path, header = with_draft(game, FAR).ready().root / "src/a.c", game.root / "include/game.h"
    whole = path.read_text()
    with watching(game, "--json", stdout=subprocess.PIPE) as process:

        def after(file, text):
            save(file, text)
            seen = json.loads(process.stdout.readline())
            return seen.get("distance"), seen["change"]

        first = json.loads(process.stdout.readline())
        assert (first["distance"], [finding["lines"] for finding in first["findings"]]) == (2, [[5], [6]])
        assert after(path, whole.replace(FAR, NEAR)) == (1, "nearer")
        assert after(path, whole.replace(FAR, NEAR.replace("Mine", "Still mine"))) == (1, "same code")
        assert after(path, whole.replace(FAR, NEAR.replace(";", "", 1))) == (None, None)
        # A change outside the function.
        assert after(path, "/* New. */\n" + whole) == (2, "further")
        assert after(header, header.read_text().replace("s32 x, y", "s32 y, x")) == (1, "nearer")
        assert after(path, "/* New. */\n" + whole.replace(FAR, NEAR)) == (0, "nearer")
    (record,) = game.root.glob("suiko-runs/*/run.json")
    assert [result["source"] for result in json.loads(record.read_text())["results"]] == [NEAR]


def test_watching_redraws_a_terminal(project):
    path = project.configure("gcc-thumb", HEADER).task("wanted", RIGHT).write("mine.c", FAR)
    ours, theirs = pty.openpty()

    def screen():
        text = ""
        while "Ctrl-C ends it" not in text:
            text += os.read(ours, 4096).decode(errors="replace")
        return text

    with watching(project, "mine.c", stdout=theirs, env={k: v for k, v in os.environ.items() if k != "NO_COLOR"}):
        os.close(theirs)
        assert "does not match: distance 2" in screen()
        save(path, NEAR)
        second = screen()
    os.close(ours)
    assert "\x1b[2J" in second and "Nearer: distance 2 -> 1." in second
    assert re.search(r"\x1b\[1m4\x1b\[0m", second) and "«" not in second


def test_the_walk_through_holds(project):
    page = (Path(__file__).parent.parent / "docs/by-hand.md").read_text()
    draft, findings, patch = (re.search(rf"\n\n```{kind}\n(.*?)```", page, re.S)[1] for kind in ("c", "", "diff"))
    set_up(project.root, lambda _: None)
    project.write("beetle.c", draft)
    assert project.suiko("check", "UpdateBeetle", "beetle.c").stdout.endswith(findings)
    project.write("beetle.c", draft.replace("score", "level"))
    assert patch in project.suiko("search", "UpdateBeetle", "beetle.c", "--patch", "-j", 1).stdout
