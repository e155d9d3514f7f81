"""The Python API, and completion in the shell."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from suiko.api import SuikoError, load_project

SOURCE = "s32 {}(s32 a) {{ play(a); score = a; lives = 3; return ask(a); }}"


@pytest.fixture
def ready(game):
    game.write("src/a.c", '#include "game.h"\n' + game.stub("MoveMole", SOURCE.format("MoveMole")))
    return game.ready()


def test_each_call(ready, capfd):
    project = load_project(ready.root / "src")
    assert project.unmatched() == ["MoveMole"]
    assert project.check("MoveMole", project.lift("MoveMole")).matched
    near = SOURCE.format("MoveMole").replace("score = a; lives = 3;", "lives = 3; score = a;")
    assert project.check("MoveMole", near).distance and project.check("MoveMole", "?").problems
    assert project.explain("MoveMole", near).findings and project.check("MoveMole").matched
    assert project.search("MoveMole", near, jobs=1).source == SOURCE.format("MoveMole")
    seen = []
    assert [result.status for result in project.run(on_result=seen.append).results] == ["matched"] and len(seen) == 1
    assert project.run([]).results == []
    for call in (lambda: project.lift("MoveMoll"), lambda: project.search("MoveMole", "?"), lambda: load_project("/")):
        with pytest.raises(SuikoError):
            call()
    assert capfd.readouterr() == ("", "")


def test_the_documented_example_runs(ready):
    (code,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parent.parent / "docs/python.md").read_text(), re.S)
    done = subprocess.run([sys.executable, "-c", code], cwd=ready.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["MoveMole", "matched"]), done.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    {
        "che": "check",
        "run --sched": "--scheduler",
        "lift Mo": "MoveMole",
        "run --stages lift,se": "lift,search",
    }.items(),
)
def test_bash_completes(ready, typed, offered):
    ready.functions()
    script = f'eval "$(suiko completion bash)"; COMP_WORDS=(suiko {typed}); COMP_CWORD={len(typed.split())}; _suiko_completion suiko; echo "${{COMPREPLY[@]}}"'
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    assert subprocess.run(
        ["bash", "-c", script], cwd=ready.root, env=os.environ | path, capture_output=True, text=True
    ).stdout.split() == [offered]
