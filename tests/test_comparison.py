"""The comparison's figures, against values from tables and worked by hand."""

import json

import pytest

from suiko.llm.replies import Reply
from suiko.runs.figures.comparison import compare_runs, sign_test, wilson
from suiko.runs.figures.wording import percent
from suiko.runs.record import Attempt, Planned, Result, Run


def run_of(outcomes, budget=20):
    """A letter for each function: M matched, u not."""
    results = [
        Result(f"f{number}", "", "matched" if letter == "M" else "unmatched", "lift", 10, cpu_seconds=2, finished=True)
        for number, letter in enumerate(outcomes)
    ]
    return Run(["lift"], budget, 0, state="finished", results=results)


@pytest.mark.parametrize(
    ("matched", "count", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_intervals_are_those_of_newcombes_1998_examples(matched, count, interval):
    assert wilson(matched / count, count) == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize(
    ("wins", "losses", "p"),
    [
        (0, 0, 1),
        (6, 0, 2 / 64),
        (1, 8, 2 * (1 + 9) / 512),
        (2, 8, 2 * (1 + 10 + 45) / 1024),
        (3, 3, 1),
        (2000, 2000, 1),
    ],
)
def test_the_sign_test_counts_the_binomial_tail(wins, losses, p):
    assert sign_test(wins, losses) == pytest.approx(p)


def test_repeats_of_a_set_up_are_pooled_and_set_ups_are_paired():
    found = compare_runs({"a1": run_of("MMuuuuuu"), "a2": run_of("MuMuuuuu"), "b": run_of("MMMMMMMuM", budget=60)})
    (first, second), (difference,) = found.set_ups, found.differences
    assert (first.runs, first.trials, first.rate, first.always, first.flipped) == (
        ["a1", "a2"],
        16,
        0.25,
        ["f0"],
        ["f1", "f2"],
    )
    assert (len(first.never), first.cpu_seconds_per_match, second.rate) == (5, 8, pytest.approx(8 / 9))
    # On the eight that they share, the second gains a half on two and all on four.
    assert (difference.functions, difference.rate_change, difference.first_better) == (8, 5 / 8, [])
    assert (difference.p_value, difference.is_more_than_noise) == (2 / 64, True)


@pytest.mark.parametrize("lists_the_rest", [True, False], ids=["a new record", "an older one"])
def test_a_stopped_run_has_no_credit_for_stopping_early(lists_the_rest):
    stopped = run_of("MMMu", budget=60)
    stopped.state, stopped.results[3].finished = "interrupted", False
    if lists_the_rest:
        stopped.not_started = [Planned(f"f{number}", "", 10) for number in range(4, 8)]
    found = compare_runs({"whole": run_of("MMMMuuuu"), "part": stopped})
    (whole, part), (difference,) = found.set_ups, found.differences
    assert (whole.rate, part.rate, part.total.instructions, part.stopped_runs) == (4 / 8, 3 / 8, 80, ["part"])
    # Nor is it said to have failed on what it did not finish.
    assert (part.unfinished, part.never) == (["f3", "f4", "f5", "f6", "f7"], [])
    assert (difference.functions, difference.first_better) == (3, [])


def test_a_stopped_repeat_does_not_make_functions_flip():
    stopped = run_of("M")
    stopped.state, stopped.not_started = "interrupted", [Planned("f1", "")]
    (found,) = compare_runs({"a": run_of("MM"), "b": stopped}).set_ups
    assert (found.rate, found.flipped, found.unfinished, found.stopped_runs) == (1, [], [], ["b"])


def reusing(run, *origins):
    for result, origin in zip(run.results, origins, strict=False):
        result.engine, result.attempts = "reuse", [Attempt("reuse", "", True, 0, 0.1, edits=[origin])]
    return run


def test_reused_answers_are_not_the_set_ups_own():
    origins = ["its own draft", "the twin g, which an earlier run matched", "the twin h"]
    found = compare_runs({"a": run_of("MMMuuuuuuu"), "b": reusing(run_of("M" * 10, budget=60), *origins)})
    second, (difference,) = found.set_ups[1], found.differences
    assert (second.reused, second.rate, second.total.matched) == (["f0", "f1"], 0.8, 8)
    assert difference.p_value < 0.05 and not difference.is_more_than_noise and "2 functions" in difference.objection
    both = {"a": reusing(run_of("MMMuuuuuuu"), *origins), "b": reusing(run_of("M" * 10, budget=60), *origins)}
    assert compare_runs(both).differences[0].is_more_than_noise


@pytest.mark.parametrize(
    ("share", "text"),
    [(1, "100%"), (0.99999, "99.9%"), (0.995, "99.5%"), (0.994, "99%"), (0.004, "<1%"), (0, "0%"), (1 - 1e-15, "100%")],
)
def test_a_percentage_is_all_or_none_only_if_it_is(share, text):
    assert percent(share) == text


def test_chances_by_attempt_time_outs_and_cost():
    run = run_of("MMMuu")
    for result, attempts in zip(run.results, (1, 1, 3, 3, 2), strict=True):
        result.replies = [Reply("m", None, "", "answered", tokens_per_second=10.0 * (n + 1)) for n in range(attempts)]
        result.cost_usd = 0.3 * attempts
    first, second, third = run.results[3].replies
    first.outcome, second.verdict, third.was_hurried = "timed out", "repeat", True
    (found,) = compare_runs({"a": run}).set_ups
    assert [(c.reached, c.at_it, c.by_then, c.after_failing) for c in found.chances] == [
        (5, 2 / 5, 2 / 5, 1 / 3), (3, 0, 2 / 5, 1 / 3), (2, 1 / 2, 3 / 5, 0),
    ]  # fmt: skip
    assert (found.time_outs, found.repeats, found.tokens_per_second) == (
        {"first token": 0, "soft": 1, "hard": 1},
        1,
        15,
    )
    assert found.cost_per_match == pytest.approx(1)


def test_the_command_needs_only_the_records(project):
    for name, run in (("a", run_of("Mu")), ("b", run_of("MM", 60))):
        project.write(f"suiko-runs/{name}/run.json", run.to_json())
    assert "p = 1: could be noise" in project.suiko("report", "a", "suiko-runs/b").stdout
    assert json.loads(project.suiko("report", "a", "b", "--json").stdout)["differences"][0]["second_better"] == ["f1"]
    assert project.suiko("report").stdout.startswith("Matched 2 of 2 functions (20 of 20 instructions)")
    assert (project.root / "suiko-runs/b/report.html").exists()
    project.write("suiko-runs/b/run.json", run_of("M").to_json()[:50])
    assert (
        "is not a run record" in project.suiko("report").stderr and "no run 'c'" in project.suiko("report", "c").stderr
    )
