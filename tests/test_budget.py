"""No stage passes its share of the budget by more than one batch or compile.

Nothing here is timed. A stage of the test's own charges the job for each compile, as if the compiler were very slow.
"""

import pytest
from support import compilers

CONTEXT = "int ask(int);\n"
SECONDS_PER_COMPILE = 100
BRIEF_TESTS = {"behavioral-match": {"scenarioCount": 20}}
PLUGIN = f"""
from suiko.stages import Stage

class Slow(Stage):
    order = 1
    def run(self, job):
        for path in job.config.root.glob("match.c"):
            job.submit(path.read_text())
        compile = job.judge.compiler.compile
        def slowly(*arguments, **options):
            job.charge({SECONDS_PER_COMPILE})
            return compile(*arguments, **options)
        job.judge.compiler.compile = slowly

class Spendthrift(Stage):
    order = 25
    def run(self, job):
        job.charge(job.options.budget)
"""


def compiles_by_stage(project, budget_in_compiles, stages):
    environment = project.plugin(PLUGIN, slow="Slow", spendthrift="Spendthrift")
    budget = budget_in_compiles * SECONDS_PER_COMPILE
    result = project.results("run", "--stages", f"slow,{stages}", "--budget", budget, "-j1", env=environment)["f"]
    return result, {report["stage"]: int(report["cpu_seconds"] // SECONDS_PER_COMPILE) for report in result["stages"]}


def test_tidying_stops_at_a_quarter_of_the_budget(project):
    statements = "".join(f"p[{number % 7}] = ask((int)p[{number % 5}] + (int)a);" for number in range(40))
    source = f"void f(int *p, int a) {{ {statements} }}"
    project.configure("gcc-thumb", CONTEXT, "-O1", BRIEF_TESTS).task("f", source).write("match.c", source)
    result, compiles = compiles_by_stage(project, 4, "tidy")
    # One batch is its share, and the judge then rules on the result.
    assert result["status"] == "matched" and compiles["tidy"] == 1 + 1
    assert result["source"].count("(int)") < source.count("(int)")


def test_the_search_stops_at_the_end_of_the_budget(project):
    source = 'int f(int a, int b) { if (ask(a) > b) { b = ask(b * 3); } asm("nop"); return a + b; }'
    project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task("f", source)
    _, compiles = compiles_by_stage(project, 5, "lift,search")
    # The batch that was begun in time, and the judge's ruling on the best.
    assert 5 <= compiles["lift"] + compiles["search"] <= 5 + 2


@pytest.mark.parametrize("stage", ["m2c", "search", "permuter"])
def test_a_stage_does_not_start_once_the_budget_is_spent(project, stage):
    compilers.require("arm-none-eabi-objdump")
    project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task(
        "f", 'int f(int a) { asm("nop"); return ask(a) + 1; }'
    )
    for tool in ("tools/m2c/m2c.py", "tools/decomp-permuter/permuter.py"):
        project.write(tool, f"open({str(project.root / 'started')!r}, 'w')")
    result, compiles = compiles_by_stage(project, 5, f"lift,spendthrift,{stage}")
    assert result["stages"][-1]["outcome"] == "unmatched" and compiles[stage] == 0
    assert not (project.root / "started").exists()


def test_m2c_is_ended_when_the_budget_is(project):
    project.configure("thumb", CONTEXT).task("f", "int f(int a) { return ask(a); }")
    project.write("tools/m2c/m2c.py", "while True: pass")
    (report,) = project.results("run", "--stages", "m2c", "--budget", 0.9)["f"]["stages"]
    assert report["detail"] == "The budget ran out before m2c had a draft. Raise --budget."


def test_a_draft_far_larger_than_its_target_gets_small_batches(project):
    project.configure("gcc-thumb", CONTEXT, "-O0", BRIEF_TESTS).task("f", "int f(int a) { return ask(a); }")
    project.write("draft.c", f"int f(int a) {{ {'a = ask(a + 1) + a;' * 200} return a; }}")
    result = project.results("search", "f", "draft.c", "--max-candidates", 2, "--budget", 100, "-j1")["f"]
    assert 2 <= result["candidates"] < 30


def test_a_stage_that_runs_out_of_stack_steps_aside(project):
    plugin = "from suiko.stages import Stage\nclass Deep(Stage):\n    def run(self, job): self.run(job)\n"
    project.configure("gcc-thumb", CONTEXT).task("f", "int f(int a) { return ask(a); }")
    (report,) = project.results("run", "--stages", "deep", env=project.plugin(plugin, deep="Deep"))["f"]["stages"]
    assert report["outcome"] == "skipped" and "nested too deeply" in report["detail"]
