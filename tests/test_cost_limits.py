"""No back end is billed past a limit. The bill is the scripted server's own: all that it served, read or not."""

import json
import signal
import subprocess
import time

import genai_prices
import pytest
from support.commands import SUIKO
from support.consulting import CONTEXT, FAR, MATCH, RIGHT, Run
from support.games import INCLUDE
from support.models import MODELS, Say, answer, call, thinking_to_the_limit
from support.repositories import committed

from suiko.config import AgentSection
from suiko.errors import ConfigError
from suiko.llm.ledger import Ledger
from suiko.llm.prices import Prices, Rates
from suiko.llm.seam import Usage
from suiko.stages.agent.ladder import rungs

both = pytest.mark.parametrize("library", ["sdk", "anthropic"])


@pytest.fixture
def library():
    return "anthropic"


@pytest.fixture
def run(project, server, library):
    return Run(project, server, library)


@pytest.fixture
def bill(server, library):
    def dollars():
        model = MODELS[library].rpartition(":")[2]
        counts = (genai_prices.Usage(input_tokens=read, output_tokens=written) for read, written in server.billed)
        return float(sum(genai_prices.calc_price(usage, model).total_price for usage in counts))

    return dollars


def add_functions(run, names):
    for name in names:
        run.project.task(name, RIGHT.replace("f(", f"{name}("))


@pytest.mark.parametrize("library", ["sdk", "anthropic", "google"])
def test_parallel_jobs_that_always_think_to_the_token_limit_stay_under_the_cap(run, bill):
    add_functions(run, "gh")
    run(thinking_to_the_limit(), flags=("--max-cost", 1.2, "-j", 2))
    assert 1.1 < bill() <= 1.2, run.done.stderr
    assert sum(result["cost_usd"] for result in run.results) == pytest.approx(bill())
    outcomes = {reply["outcome"] for result in run.results for reply in result["replies"]}
    assert outcomes == {"token limit", "cost limit"}


@both
def test_the_token_limit_falls_within_a_conversation_as_its_money_goes(run, server, bill):
    dear_call = Say(calls=[("look_up", {"name": "Point"})], thinks=True, tokens=(1000, 10_000))
    assert run(dear_call, thinking_to_the_limit(), maxCost=0.55) == [("cost limit", "")]
    assert 0.45 < bill() <= 0.55 and server.requests[0]["max_tokens"] == 32_000 > server.requests[1]["max_tokens"]


@pytest.mark.parametrize(("library", "ending"), [("sdk", "break"), ("anthropic", "silence")])
def test_a_request_that_ends_uncounted_counts_as_its_worst_case(run, bill, ending):
    run(thinking_to_the_limit(ending=ending), flags=("--max-cost", 0.7), timeoutMs=300, ttftTimeoutMs=2000)
    charged = sum(reply["charged_usd"] for reply in run.replies)
    assert 0.6 < charged <= 0.7 and all(reply["is_estimated"] for reply in run.replies)
    # On a busy machine, a request may time out before the server has seen it.
    assert 0 < bill() <= charged


def test_a_server_that_cannot_be_reached_counts_for_nothing(run, server):
    server.stop()
    assert run(Say("unused"), flags=("-r", 1)) == [("failed", "")] and run.replies[0]["charged_usd"] == 0


def test_the_agent_sdk_makes_no_request_of_its_own(project, server):
    """Each of these replies is one that it would follow up by itself."""
    run = Run(project, server, "sdk")
    script = [Say(), Say(thinks=True), Say("A call", stop="tool_use"), call("nothing"), call("look_up"), Say("No.")]
    run(*script, flags=("-r", 4), stallThreshold=9)
    assert len(server.requests) == 6 and [reply["output_tokens"] for reply in run.replies] == [100, 100, 100, 300]
    assert "There is no tool nothing" in server.said(4) and "name: Field required" in server.said(5)


def test_the_agent_sdk_sends_the_same_history_each_time_so_that_it_can_be_cached(project, server):
    two_calls = Say("Looking.", [("look_up", {"name": "Point"}), ("look_up", {"name": "total"})], thinks=True)
    assert Run(project, server, "sdk")(two_calls, answer(FAR), answer(RIGHT))[-1] == MATCH

    def blocks(request):
        contents = [request["system"], *(message["content"] for message in request["messages"])]
        lists = [[{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents]
        return [{key: block[key] for key in block if key != "cache_control"} for found in lists for block in found]

    first, second, third = map(blocks, server.requests)
    assert second[: len(first)] == first and third[: len(second)] == second
    kinds = [block["type"] for block in second[len(first) :]]
    assert kinds == ["thinking", "text", "tool_use", "tool_use", "tool_result", "tool_result"]
    assert second[len(first)]["signature"] == "c2ln" and second[-3]["input"] == {"name": "total"}


def test_a_resumed_run_remembers_the_request_that_it_was_killed_in(run, server, bill):
    run.project.configure("thumb", CONTEXT, plugins={"agent": {"model": run.model}})
    server.script = [thinking_to_the_limit(ending="hang")]
    command = [*SUIKO, "run", "--stages", "agent", "-j", "1", "--max-cost", "0.7"]
    with subprocess.Popen(command, cwd=run.project.root, env=server.environment, stderr=subprocess.DEVNULL) as killed:
        while not server.billed and killed.poll() is None:
            time.sleep(0.05)
        killed.send_signal(signal.SIGKILL)
    run(thinking_to_the_limit(), flags=("--max-cost", 0.7, "--resume"))
    assert len(server.billed) == 2 and bill() <= 0.7, run.result


def test_a_resumed_run_remembers_what_a_model_of_unknown_price_counted_for(run, server):
    flags = ("--model", "openai:mine", "--max-cost", 1)
    run(thinking_to_the_limit(), flags=flags)
    assert len(server.requests) == 1 and run.result["cost_usd"] is None
    run(thinking_to_the_limit(), flags=(*flags, "--resume"))
    assert not server.requests and "spent its --max-cost" in json.dumps(run.result)


@both
def test_withheld_thinking_is_a_first_token_and_is_paid_for(run, server, library):
    hiding = Say(thinks=True, tokens=(1000, 21_000), ending="hang")
    assert run(hiding, flags=("-r", 1), timeoutMs=500, softTimeout={"softTimeoutMs": 900}) == [("timed out", "")]
    # pydantic-ai does not pass the server's rough count on.
    assert library != "sdk" or run.replies[0]["output_tokens"] == 10_500
    assert run.replies[0]["charged_usd"] > 32_000 * 15 / 1e6
    # Both back ends ask for thinking by default.
    (request,) = server.requests
    assert (request["thinking"]["type"], request["output_config"]["effort"]) == ("adaptive", "medium")


@both
def test_a_server_that_names_a_time_is_not_asked_before_it(run, server):
    verdicts = run(Say("slow down", status=429, retry_after=4), Say("tomorrow", status=429, retry_after=9000))
    assert len(server.requests) == 2 and server.arrivals[1] - server.arrivals[0] >= 4
    assert verdicts == [("failed", "")] and run.replies[0]["charged_usd"] == 0
    assert "asks for a wait of" in run.result["error"] and "--resume" in run.result["error"]


@both
def test_a_reply_that_is_cut_off_or_refused_is_recorded_as_such(run, server):
    verdicts = run(Say("First, r4", stop="max_tokens"), Say("I cannot.", stop="refusal"), answer(RIGHT))
    assert verdicts == [("token limit", ""), ("refusal", ""), MATCH] and len(server.requests) == 3
    assert "First, r4" in server.said(1) and "ran out of tokens" in server.said(1)
    assert "I cannot." not in json.dumps(server.requests[2])


@pytest.mark.parametrize(("settings", "efforts"), [({}, ["medium", "high"]), ({"effort": "high"}, ["high", "max"])])
def test_a_stall_raises_the_effort(settings, efforts):
    ladder = {rung.action: rung.effort for rung in rungs(AgentSection.model_validate(settings))}
    assert [ladder["begin"], ladder["think harder"]] == efforts


def test_an_alias_has_the_price_of_the_model_that_it_stands_for(run, server):
    assert run(answer(RIGHT), flags=("--model", "opus")) == [MATCH] and len(server.requests) == 1
    assert "not known" not in run.done.stderr
    assert run.result["cost_usd"] == pytest.approx(Prices({}).cost(server.requests[0]["model"], Usage(1000, 100)))


@pytest.mark.parametrize(
    ("model", "rates", "dollars"),
    [
        ("claude-next-9", Rates(2, 10), 2 + 10 + 0.2 * 7 + 2.5 * 2),
        ("openai:mine", Rates(2, 10), 2 * 10 + 10),
        ("openai:mine", Rates(2, 10, cache_read=0.5, cache_write=3), 2 + 10 + 0.5 * 7 + 3 * 2),
    ],
)
def test_stated_prices_have_cache_rates(model, rates, dollars):
    usage = Usage(10_000_000, 1_000_000, cache_read_tokens=7_000_000, cache_write_tokens=2_000_000)
    assert Prices({model: rates}).cost(model, usage) == pytest.approx(dollars)


def test_a_limit_or_an_account_that_cannot_be_read_is_not_taken_for_none(tmp_path):
    (tmp_path / "run").mkdir()
    with pytest.raises(ConfigError, match="not a number"):
        Ledger(tmp_path).open_run(tmp_path / "run", float("nan"), 0)
    (tmp_path / "run/ledger.json").write_text('{"spent": ')
    with pytest.raises(ConfigError, match="is damaged"):
        Ledger(tmp_path).open_run(tmp_path / "run", 5, 0)


def test_the_model_that_repairs_a_build_spends_from_the_runs_limit(game, server, bill):
    game.write("src/a.c", INCLUDE + game.stub("one", "s32 one(s32 a) { return ask(a) + 1; }"))
    repair = {"enable": True, "model": MODELS["anthropic"]}
    committed(game, integrator={"verifyBuildScript": 'make && ! grep "s32 one" src/a.c', "aiBuildFix": repair})
    server.script = [thinking_to_the_limit()]
    game.ready().suiko("run", "one", "--stages", "lift,integrate", "--max-cost", 0.2, "-j", 1, env=server.environment)
    assert 0.1 < bill() <= 0.2
