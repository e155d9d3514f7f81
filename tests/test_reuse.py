"""Drafts, twins, and what the lifter learns from other functions."""

import json

import pytest
from support.games import INCLUDE

TWIN = """#define BONUS 7
typedef struct { s32 weight; } Crate;
extern Crate crate;
void jump(Actor *actor) {
    actor->x += BONUS + crate.weight;
    score = ask(21);
    play(SOUND_JUMP);
}
"""


def like_twin(name, *changes):
    text = TWIN.replace("jump(", f"{name}(")
    for old, new in changes:
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [("score", "lives")],
        [("21", "45")],
        [("SOUND_JUMP", "SOUND_LAND")],
        [("->x", "->speed"), ("21", "99"), ("ask", "tell")],
    ],
    ids=["the same", "a symbol", "a number", "an enumerator", "a member and more"],
)
def test_a_twins_c_is_fitted_to_another_file(game, changes):
    game.write("src/a.c", INCLUDE + TWIN)
    game.write("src/b.c", INCLUDE + game.stub("land", "s32 tell(s32);\n" + like_twin("land", *changes)))
    result = game.ready().results("run", "land", "--stages", "reuse")["land"]
    wanted = like_twin("land", *changes)
    assert result["status"] == "matched" and result["source"].endswith(wanted[wanted.index("void land") :])
    assert result["attempts"][0]["edits"] == ["the twin jump"]


def test_a_draft_loses_its_pins_and_is_searched_from(game):
    right = "s32 near(Actor *a) { return ask(a->x) + a->y; }"
    draft = 'static s32 near(Actor *a) {\n    register s32 got asm("r3") = ask(a->x);\n    asm("");\n    return got + a->y;\n}\n'
    game.write("src/a.c", f"{INCLUDE}#ifdef NON_MATCHING\n{draft}#else\n{game.stub('near', right)}#endif\n")
    result = game.ready().results("run", "near", "--stages", "reuse,search")["near"]
    assert result["status"] == "matched" and "asm" not in result["source"] and "got" in result["source"]


SOLVES_ONE = """
from suiko.stages import Stage

class One(Stage):
    order = 15
    def run(self, job):
        if job.target.name == "middle":
            job.submit(self.config.section("one")["source"])
"""


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_new_match_serves_its_twins_even_those_that_had_failed(game, jobs):
    names = {"early": "12", "middle": "21", "late": "33"}
    game.write("src/a.c", INCLUDE + "".join(game.stub(name, like_twin(name, ("21", n))) for name, n in names.items()))
    game.ready()
    environment = game.project.plugin(SOLVES_ONE, one="One")
    with (game.root / "suiko.yaml").open("a") as file:
        file.write(f"plugins:\n  one:\n    source: {like_twin('middle')!r}\n".replace("'", '"'))
    results = game.results("run", *names, "-j", jobs, "--stages", "reuse,one", env=environment)
    assert {name: (one["status"], one["engine"]) for name, one in results.items()} == {
        "early": ("matched", "reuse"), "middle": ("matched", "one"), "late": ("matched", "reuse"),
    }  # fmt: skip
    assert [report["stage"] for report in results["early"]["stages"]] == ["reuse", "one", "reuse"]


def test_an_earlier_runs_match_is_taken_up_but_not_in_a_benchmark(game):
    game.write("src/a.c", INCLUDE + game.stub("easy", "s32 easy(s32 a) { return ask(a) + 2; }"))
    assert game.ready().statuses("run", "--all") == {"easy": ("matched", "lift")}
    assert game.statuses("run", "--all") == {"easy": ("matched", "reuse")}
    assert game.statuses("bench") == {"easy": ("matched", "lift")}


def test_a_comparison_knows_what_came_from_an_earlier_run(game):
    game.write("src/a.c", INCLUDE + "".join(game.stub(n, f"s32 {n}(s32 a) {{ return ask(a) + 2; }}") for n in "ab"))
    game.ready().suiko("run", "a", "-j", 1)
    for function in "ab":
        game.suiko("run", function, "-j", 1, "--label", function)
    runs = sorted(game.root.glob("suiko-runs/*"))
    set_ups = json.loads(game.suiko("report", *runs, "--json").stdout)["set_ups"]
    assert [one["reused"] for one in set_ups] == [[], ["a"], ["b"]]


@pytest.mark.parametrize("kept", ["in C", "in assembly"])
def test_an_undeclared_callee_shows_what_it_takes(game, kept):
    """The caller alone does not show that it passes its own two parameters on."""
    callee = "s32 mix(s32 a, s32 b) { return a * b + lives; }\n"
    game.write("src/a.c", INCLUDE + (callee if kept == "in C" else game.stub("mix", callee)))
    game.write(
        "src/b.c", INCLUDE + game.stub("user", "s32 mix(s32, s32); s32 user(s32 a, s32 b) { return mix(a, b) + 1; }")
    )
    draft = game.ready().suiko("lift", "user").stdout
    assert draft.startswith("s32 mix(s32") and draft.partition("{")[2].count(", ") == 1
