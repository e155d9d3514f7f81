"""--scheduler, against a real Dask scheduler and its workers on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from support import compilers
from support.commands import SUIKO
from support.projects import wait_until

from suiko.config import load_config
from suiko.runs.drafts import Unjudged
from suiko.runs.job import Options
from suiko.runs.record import Attempt, Result
from suiko.runs.setup import prepared
from suiko.runs.tasks import load_tasks
from suiko.stages.running import Leg, Plan, run_job

HEADER = "extern int score[4], lives; void play(int, int);\n"
RIGHT = "int {}(int a, int b) {{ play(a, {}); score[1] = b; lives = a; return a; }}\n"
PLUGIN = """
from suiko.stages import Stage

class Near(Stage):
    order = 1
    def run(self, job):
        job.submit((job.config.root / f"{job.target.name}.c").read_text())
"""
NAMES = [f"f{number}" for number in range(6)]
RUN = ["run", "--stages", "near,search", "--budget", "30"]
# It is found from where the command runs, and says where that was.
WRAPPER = 'pwd -P >> "$PLACES"\nwhile [ -e "$HOLD" ]; do touch "$HOLD.$PPID"; sleep 0.05; done\n{} "$@"\n'


@contextmanager
def running(*arguments, **options):
    child = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    )
    try:
        yield child
    finally:
        child.kill()
        child.wait()


class Farm:
    def __init__(self, project, folder, stack):
        self.project, self.folder, self.stack, self.workers = project, folder, stack, []
        project.configure(
            "gcc-thumb", HEADER, "-O1", compilerScript='bash tools/cc -c "{{cFilePath}}" -o "{{objFilePath}}"'
        )
        project.write("tools/cc", WRAPPER.format(compilers.command("gcc-thumb", "-O1")))
        for number, name in enumerate(NAMES):
            project.task(name, RIGHT.format(name, number))
            project.write(
                f"{name}.c", RIGHT.format(name, number).replace("score[1] = b; lives = a;", "lives = a; score[1] = b;")
            )
        self.environment = project.plugin(PLUGIN, near="Near") | {"PLACES": "/dev/null", "TMPDIR": str(folder)}

    def start(self, *options):
        file = self.folder / "scheduler.json"
        arguments = [
            "--host",
            "127.0.0.1",
            "--port",
            0,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        ]
        self.stack.enter_context(running("distributed.cli.dask_scheduler", *arguments, *options, env=self.environment))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self

    def add_workers(self, count=2, compiler=None, threads=1):
        """Each has a folder with the compiler in it, and nothing else of the project."""
        for _ in range(count):
            home = self.folder / f"worker {len(self.workers)}"
            (home / "tools").mkdir(parents=True)
            (home / "tools/cc").write_text(compiler or (self.project.root / "tools/cc").read_text())
            variables = {
                "SUIKO_PROJECT": str(home),
                "PLACES": str(home / "../compiled"),
                "HOLD": str(home / "../hold") + str(len(self.workers)),
            }
            arguments = [
                self.address,
                "--nthreads",
                threads,
                "--no-nanny",
                "--no-dashboard",
                "--host",
                "127.0.0.1",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            ready = f"import pathlib; dask_setup = lambda worker: worker.loop.call_later(0.5, pathlib.Path({str(home / 'ready')!r}).touch)"
            self.workers.append(
                self.stack.enter_context(
                    running(
                        "distributed.cli.dask_worker", *arguments, "--preload", ready, env=self.environment | variables
                    )
                )
            )
        wait_until(lambda: len(list(self.folder.glob("worker */ready"))) == len(self.workers))
        return self

    def results(self, *arguments):
        return self.project.results(*arguments, "--scheduler", self.address, env=self.environment)

    def fails(self):
        done = self.project.suiko(*RUN, "--scheduler", self.address, env=self.environment)
        assert done.returncode == 2
        return done.stderr


@pytest.fixture
def farm(project, tmp_path):
    with ExitStack() as stack:
        yield Farm(project, tmp_path, stack)


def engines(results):
    return {name: (result["status"], result["engine"], result["notes"]) for name, result in results.items()}


def test_a_run_finishes_though_a_worker_is_killed_in_a_job(farm):
    farm.start().add_workers()
    (farm.folder / "hold0").touch()
    run = subprocess.Popen(
        [*SUIKO, *RUN, "--json", "--scheduler", farm.address],
        cwd=farm.project.root,
        env=farm.environment,
        stdout=subprocess.PIPE,
    )
    wait_until(lambda: list(farm.folder.glob("hold0.*")))
    farm.workers[0].kill()
    (farm.folder / "hold0").unlink()
    results = {result["function"]: result for result in json.loads(run.communicate(timeout=120)[0])["results"]}
    assert engines(results) == dict.fromkeys(NAMES, ("matched", "search", []))
    assert all([report["stage"] for report in result["stages"]] == ["near", "search"] for result in results.values())


def certificate(folder):
    subject = ["-subj", "/CN=suiko", "-keyout", folder / "key.pem", "-out", folder / "cert.pem"]
    compilers.require("openssl")
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject], check=True, capture_output=True
    )
    roles = {
        f"{role}__{part}": folder / f"{part.lower()}.pem"
        for role in ("CLIENT", "SCHEDULER", "WORKER")
        for part in ("KEY", "CERT")
    }
    variables = {
        f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(path)
        for name, path in (roles | {"CA_FILE": folder / "cert.pem"}).items()
    }
    return variables | {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True"}


def test_one_search_is_shared_over_tls_and_ends_as_it_does_alone(farm):
    search = ["search", "f1", "f1.c", "--budget", 60]
    alone = farm.project.results(*search, "-j1", env=farm.environment)["f1"]
    plain = dict(farm.environment)
    farm.environment |= certificate(farm.folder)
    shared = farm.start().add_workers().results(*search)["f1"]
    assert farm.address.startswith("tls://") and (farm.folder / "compiled").exists()
    assert [shared[key] for key in ("status", "source", "candidates", "notes")] == [
        "matched",
        alone["source"],
        alone["candidates"],
        [],
    ]
    farm.environment = plain
    assert "Cannot reach a scheduler" in farm.fails()


def test_a_workers_word_is_not_taken_for_a_match(farm):
    config, wrong = load_config(farm.project.root / "suiko.yaml"), RIGHT.format("f0", 9)
    claimed = Result(
        "f0", "f0", "matched", "search", distance=0, source=wrong, attempts=[Attempt("search", wrong, True, 0, 1)]
    )
    with prepared(config) as setup:
        leg = Leg(claimed, (Unjudged("search", wrong),), (), 1)
        result = run_job(Plan(setup, ["search"], Options(1)), load_tasks(config, names=["f0"])[0], lambda _: None, leg)
    # The C behaves differently, so it is not handed over as a near miss either.
    assert (result.status, result.source, result.attempts) == ("unmatched", None, [])
    assert "not confirmed" in result.notes[0]


def test_a_worker_with_another_compiler_is_found_out(farm):
    results = farm.start().add_workers(1, compilers.command("gcc-thumb", "-O0") + ' "$@"').results(*RUN, "f0", "f1")
    assert all(
        result["status"] == "matched" and "the same compiler" in result["notes"][0] for result in results.values()
    )


def test_what_the_cluster_cannot_do_is_said_or_done_here(farm):
    assert "has no workers" in farm.start().fails()
    farm.add_workers(1, "echo no compiler here >&2; exit 1\n")
    for names in (["f0", "f1"], ["f2"]):
        for result in farm.results(*RUN, *names).values():
            assert result["status"] == "matched" and "no compiler here" in result["notes"][0]
    assert "--nthreads 1" in farm.add_workers(1, threads=2).fails()


def test_workers_may_be_started_afresh_as_on_macos(farm):
    farm.project.write("site/sitecustomize.py", "import suiko.workers as w; w.PROCESSES = w.FRESH_PROCESSES")
    for arguments in (NAMES[:3], ["f3", "-j2"]):
        assert {
            result["status"] for result in farm.project.results(*RUN, *arguments, env=farm.environment).values()
        } == {"matched"}
