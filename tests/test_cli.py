"""The commands, run as a user runs them."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import compilers, samples
from support.commands import SUIKO
from support.projects import wait_until

CONTEXT = "int ask(int); void tell(int, int); extern int total;\n"
EASY = "int easy(int a) { total += ask(a); return total; }\n"
# Hand-written: no C compiles to this.
HOPELESS = "thumb_func_start hopeless\nhopeless:\n\tadds r3, r0, r1\n\tmovs r2, r3\n\tmovs r3, r2\n\teors r3, r1\n\tmuls r3, r0\n\tmovs r0, r3\n\tbx lr\n"


@pytest.fixture
def game(project):
    return project.configure("thumb", CONTEXT).task("easy", EASY)


def run_folder(project):
    (folder,) = (project.root / "suiko-runs").iterdir()
    return folder


def test_run_records_every_attempt_and_writes_the_best_c(game):
    done = game.task("hopeless", asm=HOPELESS).suiko(
        "run", "--json", "--max-candidates", 100, "--stages", "lift,search"
    )
    record = json.loads(done.stdout)
    easy, hopeless = record["results"]
    assert (done.returncode, record["version"], record["state"]) == (1, 1, "finished")
    assert {key: easy[key] for key in ("function", "status", "engine", "distance", "candidates", "cost_usd")} == {
        "function": "easy", "status": "matched", "engine": "lift", "distance": 0, "candidates": 1, "cost_usd": 0.0,
    }  # fmt: skip
    assert (hopeless["status"], hopeless["instructions"]) == ("unmatched", 7) and hopeless["distance"] > 0 < hopeless[
        "cpu_seconds"
    ]
    assert hopeless["attempts"][0]["stage"] == "lift" and "assembled from the task's asm" in hopeless["notes"][0]
    assert json.loads((run_folder(game) / "run.json").read_text()) == record
    assert game.suiko("check", "easy", run_folder(game) / "easy.c").returncode == 0


def test_run_takes_names_and_mizuchis_flags(game):
    game.task("hopeless", asm=HOPELESS)
    (game.root / "prompts").rename(game.root / "tasks")
    (game.root / "suiko.yaml").rename(game.root / "other.yaml")
    done = game.suiko("run", "easy", "-c", "other.yaml", "-p", "tasks", "-r", 3, "-o", "out dir", "--no-llm")
    assert done.returncode == 0 and "Matched 1 of 1 function " in done.stdout
    assert len(list(game.root.glob("out dir/suiko-runs/*/easy.c"))) == 1


def test_a_bad_task_fails_alone(game):
    whole = compilers.compiled("thumb", CONTEXT + EASY)
    game.task("absent").task("truncated").task("unknown", EASY).task("text")
    game.write("build/truncated.o", whole[: len(whole) // 2])
    game.write("build/text.o", "not an object")
    game.write("prompts/yaml/settings.yaml", "functionName: [")
    game.write("prompts/empty/prompt.md", "")
    game.task("garbled", asm="not assembly")
    for folder, name in (("shell", "x$(touch ran)"), ("path", "../../escaped")):
        game.task(folder, functionName=name, targetObjectPath="build/easy.o")
    done = game.suiko("run", "--json")
    results = {result["task"]: result for result in json.loads(done.stdout)["results"]}
    assert done.returncode == 2 and results.pop("easy")["status"] == "matched"
    causes = {
        "absent": "Cannot read", "truncated": "truncated or damaged", "unknown": "does not define a function unknown",
        "text": "not an ELF object", "yaml": "not valid YAML", "empty": "settings.yaml", "garbled": "does not assemble",
        "shell": "not a function name", "path": "not a function name",
    }  # fmt: skip
    assert {
        task: result["status"] == "error" and causes[task] in result["error"] for task, result in results.items()
    } == dict.fromkeys(causes, True)
    assert not list(game.root.parent.rglob("ran")) and not list(game.root.parent.rglob("escaped*"))


def test_an_unknown_function_is_met_with_the_nearest_name(game):
    done = game.suiko("lift", "Easy")
    assert done.returncode == 2 and "Did you mean easy?" in done.stderr


@pytest.mark.parametrize(
    ("setting", "script", "message"),
    [
        ("compilerScript", "no-such-compiler", "command fails even on a trivial file"),
        ("compilerScript", "true", "without writing"),
        ("compilerScript", "sleep 987 & wait", "compilerScript did not finish in 1 s"),
        ("getContextScript", "cat missing.h", "getContextScript failed"),
        ("getContextScript", "sleep 987", "getContextScript did not finish in 1 s"),
        ("getContextScript", "echo 'int broken('", "The context does not compile"),
    ],
)
@pytest.mark.parametrize("command", [("run",), ("check", "easy", "easy.c")], ids=["run", "check"])
def test_a_failing_or_hanging_script_is_named(game, command, setting, script, message):
    timeout = {"compileTimeoutMs" if setting == "compilerScript" else "contextTimeoutMs": 1000}
    game.configure("thumb", CONTEXT, **{setting: script}, **timeout).write("easy.c", EASY)
    done = game.suiko(*command)
    assert done.returncode == 2 and done.stderr.count(message) == 1, done.stdout + done.stderr
    assert not started_in(game)


def test_a_script_that_hangs_on_one_function_fails_only_that_one(game):
    hang = 'if grep -q "stuck(" "{{cFilePath}}"; then sleep 987; fi\n'
    game.configure("thumb", CONTEXT, compilerScript=hang + compilers.script("thumb"), compileTimeoutMs=3000)
    results = game.task("stuck", EASY.replace("easy", "stuck")).results("run")
    assert (results["easy"]["status"], results["stuck"]["status"]) == ("matched", "error")


@pytest.mark.parametrize(("script", "runs"), [("echo >> runs", 1), ("echo {{functionName}} >> runs", 3)])
def test_the_context_script_runs_once_for_each_distinct_input(game, script, runs):
    game.configure("thumb", CONTEXT, getContextScript=f"{script}; cat context.h")
    results = game.task("b", EASY.replace("easy", "b")).task("c", EASY.replace("easy", "c")).results("run", "-j", 3)
    assert [result["status"] for result in results.values()] == ["matched"] * 3
    assert (game.root / "runs").read_text().count("\n") == runs


def started_in(project):
    """Live processes that were started from the project, wherever they work now."""
    found = []
    for candidate in psutil.process_iter(["environ", "cmdline", "status"]):
        environment = candidate.info["environ"] or {}
        if environment.get("PYTEST_CURRENT_TEST") == os.environ["PYTEST_CURRENT_TEST"] and candidate.pid != os.getpid():
            found += [candidate.info["cmdline"]] * (candidate.info["status"] != psutil.STATUS_ZOMBIE)
    return found


@pytest.mark.parametrize("jobs", [2, 4], ids=["one core each", "two cores each"])
@pytest.mark.parametrize("how", ["ctrl-c", "term", "kill"])
def test_stopping_leaves_a_valid_record_and_no_process(game, how, jobs, tmp_path):
    hang = 'if grep -q __sk3 "{{cFilePath}}"; then touch "' + str(tmp_path) + '/hanging-$$"; sleep 987; fi\n'
    game.configure("thumb", CONTEXT, compilerScript=hang + compilers.script("thumb")).task("hopeless", asm=HOPELESS)
    run = subprocess.Popen(
        [*SUIKO, "run", "-j", str(jobs)], cwd=game.root, stderr=subprocess.PIPE, start_new_session=True, text=True
    )
    wait_until(lambda: list(tmp_path.glob("hanging-*")) and list(game.root.glob("suiko-runs/*/easy.c")))
    wait_until(lambda: (run_folder(game) / "run.json").read_text().count('"stage": "lift"') >= 3)
    os.killpg(run.pid, signal.SIGINT) if how == "ctrl-c" else run.send_signal(
        signal.SIGTERM if how == "term" else signal.SIGKILL
    )
    assert "Traceback" not in run.communicate(timeout=60)[1]
    if how == "kill":
        wait_until(lambda: not started_in(game))
    record = json.loads((run_folder(game) / "run.json").read_text())
    assert not started_in(game) and (run.returncode, record["state"]) == (
        (-9, "running") if how == "kill" else (130, "interrupted")
    )
    assert [(result["status"], bool(result["source"])) for result in record["results"]] == [
        ("matched", True),
        ("unmatched", True),
    ]


def test_check_and_diff_show_both_sides_with_names(game):
    wrong = EASY.replace("ask(a)", "ask(a + 1)")
    game.write("wrong.c", wrong)
    game.write("wrong.o", compilers.compiled("thumb", CONTEXT + wrong))
    checked, diffed = game.suiko("check", "easy", "wrong.c"), game.suiko("diff", "build/easy.o", "wrong.o", "easy")
    assert (checked.returncode, diffed.returncode) == (1, 1)
    for shown in (checked.stdout, diffed.stdout):
        assert shown.count("bl      ask") == 2 and "=total" in shown and " extra " in shown and "\n1. " in shown
    verdict = json.loads(game.suiko("check", "easy", "wrong.c", "--json").stdout)
    assert verdict["distance"] == sum(bool(row["kind"]) for row in verdict["rows"]) > 0


@pytest.mark.parametrize(
    "content",
    [
        EASY.replace("{", "{\r\n").encode(),
        EASY.encode("utf-8-sig"),
        ("/* 表示 */\n// 速い\n" + EASY).encode("shift_jis"),
    ],
    ids=["crlf", "bom", "shift-jis"],
)
def test_check_reads_c_as_editors_save_it(game, content):
    game.write("my draft.c", content)
    assert game.suiko("check", "easy", "my draft.c", "--target", "build/easy.o").stdout.endswith("easy matches.\n")


def test_a_string_in_the_projects_encoding_keeps_its_bytes(game):
    context = "void say(const char *);\n"
    game.configure("mips", context, "-O2 -w").task("greet", 'void greet(void) { say("\\x91\\xac\\x82\\xa2"); }')
    game.write("greet.c", 'void greet(void) { say("速い"); }'.encode("shift_jis"))
    assert game.suiko("check", "greet", "greet.c").returncode == 0
    assert game.results("run", "greet")["greet"]["status"] == "matched"


def test_lift_prints_a_draft_that_check_takes(game):
    assert game.suiko("check", "easy", "-", input=game.suiko("lift", "easy").stdout).returncode == 0


def test_the_lifter_steps_aside_for_an_instruction_set_that_it_lacks(project):
    result = project.configure("powerpc", CONTEXT).task("easy", EASY).results("run")["easy"]
    assert [stage["outcome"] for stage in result["stages"]] == ["skipped", "skipped"] and "powerpc" in result["stages"][
        0
    ]["detail"]


@pytest.mark.parametrize("compiler", ["thumb", "mips", "gcc-thumb", "gcc-mips"])
def test_run_matches_most_of_the_samples(project, compiler):
    names = [
        "arithmetic",
        "branches",
        "merged_tails",
        "stack_arguments",
        "stack_buffer",
        "stack_struct",
        "countdown",
        "aliasing",
    ]
    project.configure(compiler, samples.CONTEXT + "".join(map(samples.prototype, names)), "-O1")
    for name in names:
        project.task(name, samples.ALL[name])
    results = project.results("run", "--max-candidates", 300, "--budget", 100)
    assert sum(result["status"] == "matched" for result in results.values()) >= 6


PLUGIN = """
from suiko.stages import Phase, Stage

class Answer(Stage):
    order = 1
    def run(self, job):
        job.submit(self.config.section("answer")["source"])

class Liar(Stage):
    order = 0
    def run(self, job):
        job.submit("int easy(int a) { return 0; }")
        raise RuntimeError("broken plugin")

class After(Stage):
    phase = Phase.POST_MATCH
    def run(self, job):
        (self.config.root / "after.c").write_text(job.result.source)

class Dies(Stage):
    order = 0
    def run(self, job):
        if job.target.name == "easy":
            import os
            os._exit(9)
"""


def test_another_package_adds_stages(game):
    game.configure("thumb", CONTEXT, plugins={"answer": {"source": EASY}})
    environment = game.plugin(PLUGIN, answer="Answer", liar="Liar", after="After")
    done = subprocess.run([*SUIKO, "run", "--json"], cwd=game.root, env=environment, capture_output=True, text=True)
    record = json.loads(done.stdout)
    (result,) = record["results"]
    assert [(stage["stage"], stage["outcome"]) for stage in result["stages"]] == [
        ("liar", "failed"),
        ("answer", "matched"),
        ("tidy", "matched"),
        ("after", "matched"),
    ]
    assert (result["engine"], (game.root / "after.c").read_text().split(), record["warnings"]) == (
        "answer",
        EASY.split(),
        [],
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_run_goes_on_after_a_worker_dies(game, jobs):
    game.task("hopeless", asm=HOPELESS).task("later", EASY.replace("easy", "later"))
    results = game.results("run", "-j", jobs, "--budget", 2, env=game.plugin(PLUGIN, dies="Dies"))
    assert "worker process died" in results["easy"]["error"] and results["later"]["status"] == "matched"


def test_an_unknown_stage_is_met_with_the_list(game):
    done = game.suiko("run", "--stages", "lift,serach")
    assert done.returncode == 2 and "lift, m2c, permuter, refine, reuse, search" in done.stderr


def test_help_loads_nothing_heavy():
    code = "import sys; from suiko.cli.commands import suiko; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "rich", "yaml", "capstone", "rapidfuzz"} & set(loaded)


def test_the_demo_overwrites_nothing(project):
    project.write("mine/notes.txt", "keep")
    assert project.suiko("demo", "mine").returncode == 2 and os.listdir(project.root / "mine") == ["notes.txt"]
