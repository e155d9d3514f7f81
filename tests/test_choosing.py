"""Similarity, difficulty, `next`, `prompt` and `bench`."""

import json
import os
import re

import numpy as np
import pytest
import yaml
from support.games import INCLUDE, Game
from support.projects import Project

from suiko.config import load_config
from suiko.project.index import load_index
from suiko.project.ranking import difficulty
from suiko.project.ranking.examples import similar_matched

LOOP = "s32 {}(Actor *all, s32 n) {{ s32 sum = 0; while (n--) {{ sum += ask(all[n].{}); }} return sum{}; }}\n"
MATCHED = {
    "sum_x": LOOP.format("sum_x", "x", ""),
    "hurt": "void hurt(Actor *a) { if (a->health) { a->health--; play(SOUND_LAND); } }\n",
    "reset": "void reset(void) { score = 0; lives = 3; }\n",
    "twice": "s32 twice(s32 a) { return ask(ask(a)); }\n",
    "secret": "s32 secret(s32 a) { s32 quince = ask(a); return quince * quince - lives; }\n",
    "mean": "s32 mean(Actor *a) { return (a->x + a->y) >> 1; }\n",
    "report": "s32 sum_y(Actor *, s32);\nvoid report(Actor *a) { play(sum_y(a, 2)); }\n",
}
UNMATCHED = {
    "tiny": "s32 tiny(void) { return lives; }",
    "sum_y": LOOP.format("sum_y", "y", " + 1"),
    "maze": "s32 maze(Actor *a, s32 n) { s32 i, j, t = 0; for (i = 0; i < n; i++) for (j = 0; j < a[i].x; j++) "
    "{ if (a[j].y > t) t += ask(i * j); else if (a[i].health & 2) t ^= a[j].speed; else play(t - j); } return t; }",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    game = Game(Project(tmp_path_factory.mktemp("choosing") / "my game"))
    stubs = {name: game.stub(name, source) for name, source in UNMATCHED.items()}
    game.write("src/a.c", INCLUDE + "".join(MATCHED.values()) + stubs["sum_y"] + stubs["tiny"])
    game.write("src/b.c", INCLUDE + stubs["maze"])
    return game.ready()


@pytest.fixture
def index(built):
    return load_index(load_config(built.root / "suiko.yaml"))


def listed(game, *arguments):
    return [one["function"] for one in json.loads(game.suiko("next", "--json", *arguments).stdout)["functions"]]


def test_the_nearest_example_is_the_one_with_like_source(index):
    found = list(similar_matched(index, index.find("sum_y"), print))
    assert found[0].entry.name == "sum_x" and 1 > found[0].likeness > 0.7 > found[1].likeness
    assert "sum_x" not in [one.entry.name for one in similar_matched(index, index.find("sum_x"), print)]


def test_next_lists_the_likeliest_first_and_filters(built):
    assert listed(built) == ["tiny", "sum_y", "maze"]
    assert (
        listed(built, "--tier", "HARD") == listed(built, "--file", "b.c") == listed(built, "--min-size", 40) == ["maze"]
    )
    assert listed(built, "--max-size", 5) == listed(built, "-n", 1, "--file", "src/*.c") == ["tiny"]
    assert re.search(r"maze +hard +\d+% +\d+  src/b.c", built.suiko("next").stdout)


def test_all_goes_from_likeliest_to_least(built, tmp_path):
    results = built.results("run", "--all", "--stages", "lift", "-o", tmp_path)
    assert [(name, one["tier"]) for name, one in results.items()] == [
        ("tiny", "easy"),
        ("sum_y", "medium"),
        ("maze", "hard"),
    ]


def test_difficulty_works_with_nothing_matched(game):
    game.write("src/a.c", INCLUDE + "".join(game.stub(name, source) for name, source in UNMATCHED.items()))
    assert listed(game.ready()) == ["tiny", "sum_y", "maze"]
    doctor = game.suiko("doctor")
    assert doctor.returncode == 0 and "No function is in C yet" in doctor.stdout


def test_difficulty_learns_from_earlier_runs(index):
    chances = [
        difficulty.rate(index, {entry.key: outcome for entry in index.entries if outcome is not None})
        .ratings[index.find("sum_y")]
        .chance
        for outcome in (False, None, True)
    ]
    assert chances == sorted(set(chances))


def test_the_regression_finds_known_weights():
    dice, weights = np.random.default_rng(0), np.array([-1.0, 2.0, 0.0])
    rows = np.column_stack([np.ones(20_000), dice.normal(size=(20_000, 2))])
    failed = (dice.random(20_000) < 1 / (1 + np.exp(-rows @ weights))).astype(float)
    assert difficulty.fit(rows, failed, np.ones(20_000), np.zeros(3), np.ones(3)) == pytest.approx(weights, abs=0.07)


def test_a_prompt_has_all_its_parts_and_true_examples(built):
    text = built.suiko("prompt", "sum_y").stdout
    examples = re.findall(r"## `(\w+)`\n\n```c\n(.*?)```\n\n```asm\n(.*?)```", text, re.S)
    assert len(examples) == 5 and examples[0][0] == "sum_x"
    assert all(MATCHED[name].endswith(c) and asm.startswith(f"thumb_func_start {name}\n") for name, c, asm in examples)
    parts = dict(re.findall(r"^# (.*)\n\n```\w+\n((?s:.*?))\n```", text, re.M))
    assert "Thumb code for the Game Boy Advance" in text and parts["The target"].startswith("thumb_func_start sum_y\n")
    assert (parts["Its declaration"], parts["What it calls and uses"], parts["Its callers"]) == (
        "s32 sum_y(Actor *, s32);", "s32 ask(s32);", "void report(Actor *a);",
    )  # fmt: skip
    assert "u8 health; } Actor;" in parts["Types that it is likely to use"]


def test_a_saved_task_runs_from_its_text_alone_and_is_not_overwritten(built, tmp_path):
    assert built.suiko("prompt", "tiny", "--save", "-p", tmp_path / "tasks").returncode == 0
    settings = tmp_path / "tasks/tiny/settings.yaml"
    assert yaml.safe_load(settings.read_text())["targetObjectPath"] == "build/src/a.o"
    settings.write_text(settings.read_text().replace("build/src/a.o", "gone.o"))
    result = built.results("run", "-p", tmp_path / "tasks", "-o", tmp_path)["tiny"]
    assert result["status"] == "matched" and "assembled from the task's asm" in result["notes"][0]
    assert (
        built.suiko("prompt", "tiny", "--save", "-p", tmp_path / "tasks").returncode == 2
        and "gone.o" in settings.read_text()
    )


def test_bench_samples_by_seed_and_tier_and_adds_up(built, tmp_path):
    def sampled(*arguments):
        done = built.suiko("bench", "--matched", "--stages", "lift", "--json", "-o", tmp_path, *arguments)
        return json.loads(done.stdout)["results"], done.stderr

    names = [[one["function"] for one in sampled("--count", 4, "--seed", seed)[0]] for seed in (1, 1, 2)]
    assert names[0] == names[1] != names[2] and set(names[0]) < set(MATCHED)
    results, table = sampled("--count", 3, "--by-tier", "--repeat", 2)
    assert [(one["round"], one["tier"]) for one in results] == [(n, tier) for n in (0, 1) for tier in difficulty.TIERS]
    won = [one["instructions"] for one in results if one["status"] == "matched"]
    assert re.search(rf"all +{len(won)}/6 +\d+% +{sum(won)}/{sum(one['instructions'] for one in results)} ", table)
    assert all(row in table for row in ("size 1-20", "tier hard", "engine lift", "repeat 2", "$0.00"))


SPY = """
import pickle
from suiko.runs.catalogue import Catalogue
from suiko.stages import Stage
from suiko.tools.prompts import build_prompt

class Spy(Stage):
    order = 55
    def run(self, job):
        prompt = build_prompt(Catalogue(self.config), job.setup, job.task, job.judge, print).text
        seen = [job.task, job.judge.expanded, prompt, [draft.source for draft in job.drafts], job.result]
        with open(self.config.root / "seen", "ab") as file:
            file.write(pickle.dumps(seen))
"""


@pytest.mark.parametrize(
    "script", ["", "cat include/game.h src/shared.inc"], ids=["the build's context", "a script that prints the answer"]
)
def test_bench_matched_cannot_reach_the_hidden_answer(game, script):
    """The same C is built into a second object, earlier runs have it, and it is repeated."""
    game.write("src/shared.inc", MATCHED["secret"])
    game.write(
        "src/a.c", INCLUDE + MATCHED["hurt"] + '#include "shared.inc"\n' + "s32 after(void) { return secret(2); }\n"
    )
    game.write("src/b.c", INCLUDE + '#include "shared.inc"\n')
    game.write("src/c.c", INCLUDE + '#define secret alias\n#include "shared.inc"\n')
    game.build().write("suiko.yaml", yaml.safe_dump({"global": {"build": "make", "getContextScript": script}}))
    game.write("answer.c", MATCHED["secret"])
    assert game.suiko("search", "a.c:secret", "answer.c").returncode == 0
    environment = game.project.plugin(SPY, spy="Spy")
    done = game.suiko(
        "bench", "a.c:secret", "b.c:secret", "alias", "--repeat", 2, "--stages", "reuse,spy", "--json", env=environment
    )
    results, seen = json.loads(done.stdout)["results"], (game.root / "seen").read_bytes()
    assert [(one["status"], one["attempts"]) for one in results] == [("unmatched", [])] * 6
    assert seen.count(b"SOUND_LAND);") >= 6 and b"quince" not in seen


def test_embeddings_by_name_and_by_folder(built, tmp_path):
    """With a small model that is not among fastembed's own."""
    pytest.importorskip("fastembed")
    environment = os.environ | {"HOME": str(tmp_path)}

    def with_model(model, *arguments):
        plugins = {"embeddings": {"enable": True, "model": model}}
        config = tmp_path / "suiko.yaml"
        config.write_text(
            yaml.safe_dump({"global": {"build": "make", "projectPath": str(built.root)}, "plugins": plugins})
        )
        return built.suiko(*arguments, "-c", config, env=environment)

    done = with_model("Xenova/all-MiniLM-L6-v2", "index")
    assert done.returncode == 0 and "Embedding" in done.stderr, done.stderr
    assert "Embedding" not in with_model("Xenova/all-MiniLM-L6-v2", "index").stderr
    (folder,) = tmp_path.glob(".cache/suiko/models/models--*/snapshots/*")
    assert re.search(r"## `(\w+)`", with_model(str(folder), "prompt", "sum_y").stdout)[1] == "sum_x"
    assert with_model(str(tmp_path), "index", "-s").returncode == 0
    assert "cannot be loaded" in with_model(str(tmp_path), "index").stderr
