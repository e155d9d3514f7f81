"""The AI phase, through the real client libraries, against a scripted server."""

import json

import pytest
import yaml
from support.consulting import CONTEXT, FAR, MATCH, NEAR, RIGHT, Run
from support.games import INCLUDE
from support.models import KEY, MODELS, Say, answer, call

from suiko.stages.agent.briefing import with_fewer_examples

both = pytest.mark.parametrize("library", ["sdk", "anthropic"])


@pytest.fixture
def library():
    return "anthropic"


@pytest.fixture
def run(project, server, library):
    return Run(project, server, library)


@pytest.mark.parametrize("library", MODELS)
def test_a_tool_call_then_an_answer_with_its_tokens_and_cost(run, server):
    assert run(call("look_up", name="Point"), answer(RIGHT, tokens=(2000, 300))) == [MATCH], run.done.stderr
    (reply,) = run.replies
    assert "/* 0x04 */ short y;" in server.said(1) and (reply["input_tokens"], reply["output_tokens"]) == (3000, 400)
    sonnets = (3000 * 3 + 400 * 15) / 1e6
    assert run.result["cost_usd"] == pytest.approx(sonnets) if "sonnet" in run.model else run.result["cost_usd"] > 0
    assert (run.result["engine"], run.result["by_llm"], reply["first_token_seconds"] >= 0) == ("agent", True, True)
    assert "can spend at most $3.00" in run.done.stderr


@both
def test_follow_ups_name_a_compile_error_a_cheat_a_repeat_and_the_same_code(run, server):
    cheat = 'int f(int a, int b) { __asm__("nop"); }'
    script = [FAR.replace("a);", "c);"), cheat, NEAR, NEAR.replace(" ", "  "), NEAR.replace("b + 4", "4 + b")]
    verdicts = run(*map(answer, script), Say("I give up."), answer('#include "global.h"\n' + RIGHT), stallThreshold=9)
    assert [verdict for _, verdict in verdicts] == ["did not compile", "refused", "unmatched", "repeat", "same code", "no code", "matched"]  # fmt: skip
    causes = ["undeclared identifier 'c'", "Refused: assembly", "<- immediate", "before, as candidate 3", "same code as candidate 3", "no C block"]  # fmt: skip
    assert [cause in server.said(number) for number, cause in enumerate(causes, 1)] == [True] * 6
    rows = run.replies[3]["message"].split("```")[1].strip().split("\n")
    assert len(rows) <= 6 < run.result["instructions"] / 3


@both
def test_no_first_token_drops_the_conversation(run, server):
    verdicts = run(answer(FAR), Say(ending="silence"), answer(RIGHT), ttftTimeoutMs=4000)
    assert verdicts == [("answered", "unmatched"), ("no first token", ""), MATCH]
    assert "Decompile this." in server.said(2) and "What has happened" not in server.said(2)


@both
def test_the_soft_time_out_asks_for_the_answer(run, server):
    soft = {"softTimeoutMs": 500, "prompt": "Answer NOW.", "model": run.model.replace("sonnet-4-6", "haiku-4-5")}
    assert run(Say("Let me think about r4", ending="hang"), answer(RIGHT), softTimeout=soft) == [MATCH]
    assert "think about r4" in server.said(1) and "Answer NOW." in server.said(1) and run.replies[0]["was_hurried"]
    assert server.requests[1]["model"] == "claude-haiku-4-5"


@both
def test_the_hard_time_out_counts_as_an_attempt_and_is_paid_for(run, server):
    verdicts = run(Say("Hm. " * 300, ending="hang"), flags=("-r", 2), timeoutMs=500, softTimeout={"softTimeoutMs": 900})
    assert verdicts == [("timed out", "")] * 2 and "ran out of time" in server.said(1) and run.done.returncode == 1
    assert all(r["is_estimated"] and r["input_tokens"] == 1000 and r["output_tokens"] == 400 for r in run.replies)
    assert run.result["cost_usd"] == pytest.approx(2 * (1000 * 3 + 400 * 15) / 1e6)


@both
def test_tool_calls_are_limited(run, server):
    assert run(call("compile_and_diff", code=FAR), flags=("-r", 1), toolCallLimit=2) == [("too many calls", "")]
    results = [made["result"] for made in run.replies[0]["tool_calls"]]
    assert ["no tool calls left" in result for result in results] == [False, False, True, True, True]


@both
def test_a_match_in_a_tool_call_ends_the_job_at_once(run, server):
    assert run(call("compile_and_view_assembly", code=RIGHT, function_name="f"), Say("unused")) == [
        ("ended", "matched")
    ]
    assert len(server.requests) == 1 and run.replies[0]["output_tokens"] and run.result["status"] == "matched"


@both
def test_a_stall_climbs_the_ladder_and_then_gives_up(run, server):
    stronger = run.model.replace("sonnet", "opus")
    assert len(run(answer(NEAR), answer(FAR), stallThreshold=2, models=[stronger], effort="low")) == 6
    assert [(reply["model"], reply["effort"]) for reply in run.replies[3:]] == [(run.model, "low"), (run.model, "high"), (stronger, "high")]  # fmt: skip
    assert "This is your nearest" in server.said(3) and "b + 4" in server.said(3) and "more time" in server.said(4)
    assert server.requests[4]["output_config"]["effort"] == "high" and server.requests[5]["model"] == "claude-opus-4-6"
    assert "What has happened" not in server.said(5) and "given up" in run.result["stages"][0]["detail"]


NARROW = RIGHT.replace("total += ask(a);", "{ short got = ask(a); total += got; }").replace("int b)", "short b)")


@both
def test_the_background_search_wins_while_the_model_thinks(run):
    run(answer(NARROW), Say("Thinking", ending="hang"), stages="search,agent", timeoutMs=30_000, flags=("-r", 2))
    assert (run.result["status"], run.result["engine"], run.result["by_llm"]) == ("matched", "search", True)
    assert [(one["stage"], one["outcome"]) for one in run.result["stages"] if one["in_background"]] == [
        ("search", "matched")
    ]


def test_a_clearly_better_near_miss_goes_back_to_the_model(run, server):
    # The search corrects a wrong number, but not a wrong variable.
    hopeless = NARROW.replace("tell(4, 5)", "tell(4, b)")
    run(answer(hopeless), Say("Hm", ending="hang"), answer(RIGHT), stages="search,agent", timeoutMs=1000, softTimeout={"softTimeoutMs": 5000}, flags=("--max-candidates", 300))  # fmt: skip
    assert "clearly nearer" in server.said(2) and "int got" in server.said(2)


def test_the_search_tool(run):
    assert (
        run(call("search_from", code=NARROW), Say("No."), flags=("-r", 1)) == [("ended", "")]
        and run.result["status"] == "matched"
    )


@both
@pytest.mark.parametrize(("status", "text"), [(401, f"invalid key {KEY}"), (400, "Your credit balance is too low")])
def test_a_bad_key_or_spent_quota_stops_the_phase_and_can_be_resumed(run, server, library, status, text):
    run.project.task("g", RIGHT.replace("f(", "g(")).task("h", RIGHT.replace("f(", "h("))
    run(answer(RIGHT), Say(text, status=status))
    # The Agent SDK tries a key once more, in case it was a log-in that needed renewing.
    assert run.done.returncode == 2 and len(server.requests) == (3 if (library, status) == ("sdk", 401) else 2)
    assert ["--resume" in (result["error"] or "") for result in run.results] == [False, True, True]
    stored = b"".join(path.read_bytes() for path in run.project.root.rglob("*") if path.is_file())
    assert KEY.encode() not in stored and KEY not in run.done.stdout + run.done.stderr
    run(answer(RIGHT.replace("f(", "g(")), answer(RIGHT.replace("f(", "h(")), flags=["--resume"])
    assert run.done.returncode == 0 and len(server.requests) == 2 and len(run.results) == 3
    assert len(list(run.project.root.glob("suiko-runs/*"))) == 1


@both
def test_a_rate_limit_is_waited_out_and_a_broken_stream_is_an_attempt(run, server):
    verdicts = run(Say("slow down", status=429), answer(RIGHT, ending="break"), answer(RIGHT))
    assert verdicts == [("failed", ""), MATCH] and len(server.requests) == 3 and run.replies[0]["cost_usd"] > 0


def test_the_limit_for_one_function(run, server):
    run(answer(FAR, tokens=(1000, 20_000)), maxCost=0.63)
    assert len(server.requests) == 2 and "limit of $0.63" in run.result["stages"][0]["detail"]
    # The second reply gets only the tokens that what is left will buy.
    assert server.requests[1]["max_tokens"] < 20_000 and 0.5 < run.result["cost_usd"] <= 0.63


def test_the_limit_for_the_run_holds_across_workers(run, server):
    for name in "ghi":
        run.project.task(name, RIGHT.replace("f(", f"{name}("))
    run(Say("No.", tokens=(1000, 2000)), flags=("--max-cost", 0.13, "-j", 2))
    assert "at most $0.13" in run.done.stderr and run.done.returncode == 1
    assert len(server.requests) == 3 and sum(result["cost_usd"] for result in run.results) == pytest.approx(0.099)
    assert server.requests[0]["max_tokens"] * 15 / 1e6 < 0.13


@both
def test_a_repeated_run_is_free_and_a_longer_one_goes_on_from_it(run, server):
    script = [call("compile_and_diff", code=FAR), answer(NEAR), answer(FAR)]
    first = run(*script, flags=("-r", 2))
    assert run(Say("unused"), flags=("-r", 2)) == first and not server.requests and run.result["cost_usd"] == 0
    assert run(answer(RIGHT), flags=("-r", 3)) == [*first, MATCH] and "b + 4" in server.said(0)
    assert [reply["was_cached"] for reply in run.replies] == [True, True, False]
    assert run(answer(RIGHT), flags=("--model", run.model.replace("sonnet", "opus"))) == [MATCH]


@both
def test_nothing_outside_the_projects_code_can_be_read(run, tmp_path):
    (tmp_path / "private.h").write_text("the word is marzipan\n")
    run.project.write(".env", "marzipan")
    run.project.write("notes/keys.yaml", "marzipan")
    (run.project.root / "link.h").symlink_to(tmp_path / "private.h")
    paths = ["../private.h", str(tmp_path / "private.h"), "link.h", ".env", "notes/keys.yaml"]
    calls = [("read_file", {"path": path}) for path in paths] + [("search_project", {"text": "word is", "path": ".."})]
    calls += [("compile_and_diff", {"code": f'#/**/inc\\\nlude "{tmp_path}/private.h"\n{FAR}'})]
    calls += [("search_project", {"text": "word is"}), ("read_file", {"path": "context.h"})]
    run(Say(calls=calls), Say(f"@{tmp_path}/private.h"), flags=("-r", 2), toolCallLimit=20)
    results = [made["result"] for made in run.replies[0]["tool_calls"]]
    assert [result.startswith("Refused") for result in results] == [True] * 7 + [
        False
    ] * 2 and "int ask(int)" in results[-1]
    assert "marzipan" not in json.dumps(run.server.requests)
    assert all(
        tool["name"].rpartition("__")[2] not in ("Read", "Bash", "Write") for tool in run.server.requests[0]["tools"]
    )


def test_the_first_request_has_the_draft_its_diff_and_declarations_and_is_laid_out_for_caching(run, server):
    run.project.write("draft.c", NEAR)
    environment = run.project.plugin(
        "from suiko.stages import Stage\nclass Near(Stage):\n    def run(self, job): job.submit(open('draft.c').read())",
        near="Near",
    )
    server.environment["PYTHONPATH"] = environment["PYTHONPATH"]
    run(answer(RIGHT), stages="near,agent")
    assert all(part in server.said(0) for part in ("Decompile this.", "b + 4", "<- immediate", "void tell(int, int);"))
    assert "Point" not in server.said(0) and "cache_control" in json.dumps(server.requests[0])


def test_mizuchis_prompt_templates(run, server):
    run(call("read_file", path="suiko-context.h"), answer(RIGHT), systemPrompt="See {{contextFilePath}}. <t>{{promptContent}}</t>", kickoffMessage="Go!")  # fmt: skip
    assert "See suiko-context.h. <t>Decompile this.</t>" in json.dumps(server.requests[0]["system"])
    assert "Go!" in server.said(0) and "Decompile this." not in server.said(0) and "extern int total" in server.said(1)


@pytest.mark.parametrize(("prices", "cost"), [({}, None), ({"openai:mine": {"input": 0, "output": 2}}, 0.0002)])
def test_a_model_with_no_known_price_is_not_free(run, prices, cost):
    run(answer(RIGHT), flags=("--model", "openai:mine"), prices=prices)
    assert run.done.returncode == 0, run.done.stderr
    assert run.result["cost_usd"] == cost and ("price of openai:mine is not known" in run.done.stderr) == (cost is None)


def test_no_model_is_asked_unless_one_is_named(project, server):
    project.configure("thumb", CONTEXT).task("f", RIGHT)
    project.write("prompts/f/settings.yaml", "functionName: f\nasm: |\n  thumb_func_start f\n  f:\n  svc 1\n  bx lr\n")
    assert project.suiko("run", env=server.environment).returncode == 1
    assert "has no model" in project.suiko("run", "--stages", "agent", env=server.environment).stderr
    project.configure("thumb", CONTEXT, plugins={"claude-runner": {"debug": True}})
    assert project.suiko("run", "--no-llm", "--model", MODELS["openai"], env=server.environment).returncode == 1
    assert not server.requests


SECRET = "s32 secret(s32 a) { s32 quince = ask(a); return quince * quince - lives; }\n"


def test_in_a_benchmark_the_model_cannot_find_the_answer_and_repeats_are_not_cached(game, server):
    game.write("src/a.c", INCLUDE + SECRET + "s32 other(void) { return secret(2) + 1; }\n")
    game.write("ctx.c", SECRET)
    game.ready().write("prompts/secret/prompt.md", SECRET)
    game.write("prompts/secret/settings.yaml", yaml.safe_dump({"functionName": "secret"}))
    calls = [
        ("read_file", {"path": path}) for path in ("src/a.c", "ctx.c", "prompts/secret/prompt.md", "suiko-context.h")
    ]
    calls += [("search_project", {"text": "ask("}), ("look_up", {"name": "secret"}), ("similar_functions", {})]
    server.script = [Say(calls=calls), answer('#include "src/a.c"')] * 2
    flags = ["--model", MODELS["anthropic"], "--stages", "agent", "-r", 1, "-j", 1]
    done = game.suiko("bench", "secret", "--repeat", 2, *flags, env=server.environment)
    assert done.returncode == 1 and len(server.requests) == 4
    assert "secret(2) + 1" in server.said(1) and "quince" not in json.dumps(server.requests)
    assert "--max-cost" in game.suiko("run", "--all", *flags, env=server.environment).stderr


def test_examples_that_do_not_fit_are_left_out():
    examples = [f"## `{name}`\n\n```asm\n# {name * size}\n```\n\n" for name, size in (("a", 40), ("b", 900), ("c", 40))]
    task = "Intro\n\n# Examples\n\n{}# Primary Objective\n\n## Target\n"
    assert with_fewer_examples(task.format("".join(examples)), 200) == task.format(examples[0] + examples[2])
    assert with_fewer_examples(task.format(examples[1]), 200) == "Intro\n\n# Primary Objective\n\n## Target\n"
