"""Runs that are killed, run out of disk or meet each other."""

import json
import os
import subprocess
import time

import pytest
from support.commands import SUIKO
from support.projects import wait_until

from suiko.runs.record import load_run

COUNT = 12
PLUGIN = """
import errno, os, pathlib, time
from suiko.stages import Stage

class Logs(Stage):
    order = 1
    def run(self, job):
        name, root = job.target.name, job.config.root
        while (root / f"hold-{name}").exists():
            (root / "holding").touch()
            time.sleep(0.02)
        if (root / f"full-{name}").exists():
            raise OSError(errno.ENOSPC, "No space left on device", "/somewhere")
        if (root / f"die-{name}").exists():
            (root / f"die-{name}").unlink()
            os._exit(9)
        with open(root / "log", "a") as log:
            log.write(name + "\\n")
"""
NAMES = [f"f{number:02}" for number in range(COUNT)]
RUN = ["run", "--stages", "logs,lift", "--resume"]


@pytest.fixture
def environment(project, tmp_path):
    project.configure("thumb", "int ask(int);\n")
    for number, name in enumerate(NAMES):
        project.task(name, f"int {name}(int a) {{ return ask(a) + {number}; }}")
    (tmp_path / "temporary").mkdir()
    return project.plugin(PLUGIN, logs="Logs") | {"TMPDIR": str(tmp_path / "temporary")}


def held_at(project, environment, name):
    (project.root / "holding").unlink(missing_ok=True)
    hold = project.write(f"hold-{name}", "")
    run = subprocess.Popen(
        [*SUIKO, *RUN, "-j1"], cwd=project.root, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    wait_until((project.root / "holding").exists)
    return run, hold


def assert_each_done_once(project, results):
    assert {name: result["status"] for name, result in results.items()} == dict.fromkeys(NAMES, "matched")
    assert sorted((project.root / "log").read_text().split()) == NAMES
    (folder,) = (project.root / "suiko-runs").iterdir()
    assert sorted(path.name for path in folder.glob("[!.]*")) == [
        *(f"{name}.c" for name in NAMES),
        "report.html",
        "run.json",
    ]


def test_three_kills_lose_nothing_and_leave_nothing(project, environment):
    for name in NAMES[3::3]:
        run, hold = held_at(project, environment, name)
        run.kill()
        run.wait()
        (folder,) = (project.root / "suiko-runs").iterdir()
        with (folder / "journal.jsonl").open("ab") as journal:
            journal.write(b'{"function": "cut sho')
        assert [result.function for result in load_run(folder).results if result.finished] == NAMES[: NAMES.index(name)]
        time.sleep(2)  # Its worker notices, and ends.
        hold.unlink()
    assert_each_done_once(project, project.results(*RUN, env=environment))
    assert [path for path in os.scandir(environment["TMPDIR"]) if path.is_dir()] == []
    assert_each_done_once(project, project.results(*RUN, env=environment))


def test_a_full_disk_stops_the_run_and_fails_no_function(project, environment):
    full = project.write("full-f05", "")
    done = project.suiko(*RUN, "-j1", env=environment)
    assert done.returncode == 2 and "is full. Free some space, and add --resume" in done.stderr
    full.unlink()
    assert_each_done_once(project, project.results(*RUN, env=environment))


def test_a_compiler_that_meets_a_full_disk_has_not_refused_the_candidate(project):
    project.configure("thumb").task("f", "int f(int a) { return a + 1; }")
    script = json.dumps('grep -q "f(" "{{cFilePath}}" && echo x > /dev/full\n' + project.script)
    project.write("suiko.yaml", f"global:\n  compilerScript: {script}\n")
    done = project.suiko("run")
    assert done.returncode == 2 and "is full" in done.stderr


def test_a_worker_that_dies_once_costs_only_a_retry(project, environment):
    project.write("die-f04", "")
    results = project.results(*RUN, "-j2", env=environment)
    assert {result["status"] for result in results.values()} == {"matched"} and len(results) == COUNT


def test_a_second_run_leaves_the_first_alone(project, environment):
    first, hold = held_at(project, environment, "f02")
    refused = project.suiko(*RUN, env=environment)
    assert refused.returncode == 2 and "is still going on" in refused.stderr
    beside = project.results("run", "--stages", "lift", env=environment)
    hold.unlink()
    assert first.wait() == 0 and {result["status"] for result in beside.values()} == {"matched"}
    runs = [load_run(folder) for folder in (project.root / "suiko-runs").iterdir()]
    assert [(run.state, len(run.results)) for run in runs] == [("finished", COUNT)] * 2


def test_a_twin_that_was_waiting_is_still_served(game):
    source = "s32 {}(s32 a) {{ return ask(a) * 3 + {}; }}"
    game.write(
        "src/a.c",
        '#include "game.h"\n'
        + "".join(game.stub(name, source.format(name, n)) for n, name in enumerate(("one", "two"), 5)),
    )
    game.ready()
    results = game.results("bench", "one", "two", "--stages", "reuse")
    (folder,) = (game.root / "suiko-runs").iterdir()
    record = json.loads((folder / "run.json").read_text())
    record["results"] = [results["one"], results["two"] | {"status": "matched", "source": source.format("two", 6)}]
    (folder / "run.json").write_text(json.dumps(record))
    assert game.statuses("bench", "one", "two", "--stages", "reuse", "--resume")["one"] == ("matched", "reuse")


def test_resume_makes_again_a_verdict_whose_header_has_changed(project):
    project.configure("thumb", "enum { STEP = 2 }; int ask(int);\n")
    sources = {
        "kept": "int kept(int a) { return ask(a) + 1; }",
        "undone": "int undone(int a) { return ask(a) + STEP; }",
    }
    for name, source in sources.items():
        project.task(name, source).write(f"{name}.c", source)
    plugin = """
from suiko.stages import Stage

class Copies(Stage):
    order = 1
    def run(self, job):
        job.submit((job.config.root / f"{job.target.name}.c").read_text())
"""
    environment, run = project.plugin(plugin, copies="Copies"), ["run", "--stages", "copies,lift", "--resume", "-j1"]
    before = project.results(*run, env=environment)
    assert before["undone"]["source"] == sources["undone"]
    project.write("context.h", "enum { STEP = 3 }; int ask(int);\n")
    after = project.results(*run, env=environment)
    assert after["kept"] == before["kept"]
    assert (after["undone"]["status"], after["undone"]["engine"]) == ("matched", "lift")
    (path,) = project.root.glob("suiko-runs/*/undone.c")
    assert project.check(path.read_text(), "undone").matched
