"""The C that a run hands over means what the target means."""

import json

import pytest
from support import old_compilers, samples

from suiko.c.context import Context
from suiko.c.printer import text
from suiko.c.statements import parse_candidate
from suiko.c.undefined import PAST_THE_END, UNSET, undefined_in

CONTEXT = (
    "typedef struct { int x, y; } Point;\nextern int total; int ask(int); void tell(int, int); void locate(int *);\n"
)
TRUE = "int f(int a, int b) { tell(a, b); return a * 4 + b; }"
NEAR_AND_WRONG = TRUE.replace("* 4", "* 8")
FAR_AND_RIGHT = "int f(int a, int b) { volatile int scaled = a << 2; tell(a, b); return scaled + b; }"
BRIEF_TESTS = {"behavioral-match": {"scenarioCount": 60}}
PLUGIN = """
import json
from suiko.stages import Stage

class Guess(Stage):
    order = 1
    def run(self, job):
        for source in json.loads((job.config.root / "guesses.json").read_text()):
            job.submit(source)
"""


def guessed(project, *guesses, stages="guess", budget=20):
    """Runs a stage that submits these. Gives the result, and what the terminal said."""
    project.write("guesses.json", json.dumps(guesses))
    done = project.suiko(
        "run", "--stages", stages, "--budget", budget, "--json", env=project.plugin(PLUGIN, guess="Guess")
    )
    return json.loads(done.stdout)["results"][0], done.stderr


def test_a_nearer_miss_that_behaves_differently_gives_way(project):
    project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task("f", TRUE)
    result, said = guessed(project, NEAR_AND_WRONG, FAR_AND_RIGHT)
    wrong, right = result["attempts"]
    assert wrong["distance"] < right["distance"] == result["distance"]
    assert (wrong["doubt"], right["doubt"]) == ("It behaves differently.", "")
    assert result["behaviour"]["status"] == "no-difference" and f"distance {right['distance']} " in said
    (path,) = project.root.glob("suiko-runs/*/f.c")
    assert path.read_text() == result["source"] == FAR_AND_RIGHT


def test_no_c_is_handed_over_if_all_of_it_behaves_differently(project):
    project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task("f", TRUE)
    result, said = guessed(project, NEAR_AND_WRONG)
    assert (result["status"], result["source"], result["distance"]) == ("unmatched", None, None)
    assert "no sound C" in said and "It behaves differently. The target returns" in said
    assert list(project.root.glob("suiko-runs/*/f.c")) == []


def test_leaving_out_the_result_does_not_pass_for_the_same_behaviour(project):
    # No C gives the `nop`, so the lifter's draft is a near miss too.
    project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task("f", TRUE.replace("return", 'asm("nop"); return'))
    without_result = "void f(int a, int b) { tell(a, b); }"
    result, _ = guessed(project, without_result, stages="guess,lift")
    assert result["engine"] == "lift" and result["attempts"][0]["doubt"]


# Its last instruction adds `b`, which no edit of the drafts below can do.
OUT_OF_REACH = "int f(int a, int b) { int t = ask(a); if (t < b) { tell(t, b); } return (unsigned char)t + b; }"


def test_where_nothing_can_be_run_only_edits_that_keep_the_meaning_are_handed_over(project):
    draft = "int f(int a, int b) { int t = ask(a); if (t < b) { tell(t, b); } return (short)t + 2; }"
    project.configure("dreamcast", CONTEXT, "-O1").task("f", OUT_OF_REACH).write("draft.c", draft)
    result = project.results("search", "f", "draft.c", "--max-candidates", 200, "--budget", 100, "-j", 1)["f"]
    nearest = min(result["attempts"], key=lambda attempt: attempt["distance"])
    assert nearest["distance"] < result["distance"] and nearest["doubt"] == "It has not been tested."
    assert "(short)t + 2" in result["source"]


def test_a_users_wrong_draft_comes_back_with_the_difference(project):
    project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task("f", OUT_OF_REACH).write(
        "draft.c", OUT_OF_REACH.replace("+ b", "+ 77")
    )
    result = project.results("search", "f", "draft.c", "--max-candidates", 50, "--budget", 100, "-j", 1)["f"]
    assert "+ 77" in result["source"] and result["behaviour"]["status"] == "different"
    assert any(note.startswith("Like your draft, it does not do what the target does.") for note in result["notes"])


def test_the_searchs_near_misses_behave_like_their_targets(project):
    """The targets are built at another level than the candidates, so the search is drawn to risky edits."""
    names = ["branches", "counted_loop", "tangle"]
    project.configure("gcc-thumb", samples.CONTEXT, "-O1")
    for name in names:
        project.task(name, samples.ALL[name])
    project.configure("gcc-thumb", samples.CONTEXT, "-O0", plugins=BRIEF_TESTS)
    results = project.results("run", "--stages", "lift,search", "--max-candidates", 150, "--budget", 100, "-j", 1)
    project.configure("gcc-thumb", samples.CONTEXT, "-O0", {"behavioral-match": {"scenarioCount": 200, "seed": 7}})
    for name in names:
        result = results[name]
        sound = [attempt["distance"] for attempt in result["attempts"] if not attempt["doubt"]]
        assert result["status"] == "unmatched" and result["distance"] == min(sound)
        done = project.suiko("check", name, "-", "--equivalent", "--json", input=result["source"])
        assert json.loads(done.stdout)["behaviour"]["status"] != "different", result["source"]


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("int x, z; locate(&x); return x + z;", [("z", UNSET)]),
        ("int x; x = x + 1; return x;", [("x", UNSET)]),
        ("int x; x += a; return x;", [("x", UNSET)]),
        ("int v[1]; locate(v); return v[2];", [("v", PAST_THE_END)]),
        ("int v[1]; locate(v); return v[a];", [("v", PAST_THE_END)]),
        ("int x; locate(&x); return (&x)[1];", [("x", PAST_THE_END)]),
        ("int x; do { x = x; tell(x, 1); } while (0); return 0;", [("x", UNSET)]),
        ("int v[1]; locate(v); return *(v + 2);", [("v", PAST_THE_END)]),
        ("Point at; return (&at)->x;", [("at", UNSET)]),
        ("int v[3]; locate(v); locate(&v[3]); return v[2] + v[a];", []),
        ("int x; if (a) { x = 1; } return x;", []),
        ("int x; while (ask(a)) { if (total) { tell(x, 0); } x = a; } return 0;", []),
        ("int x; return sizeof x;", []),
        ("static int x; return x;", []),
    ],
)
def test_undefined_behaviour_is_found_where_it_is_certain(body, found):
    unit, scope = parse_candidate(f"int f(int a) {{ {body} }}", "f", Context(CONTEXT))
    assert [(fault.name, fault.what) for fault in undefined_in(unit, scope)] == found


DEFINED = "int f(void) { int v[2]; locate(v); return v[1]; }"
UNDEFINED = "int f(void) { long long v[1]; locate((int *)v); return ((int *)v)[1] + 0 * (int)v[1]; }"


def test_of_two_matches_the_defined_one_is_handed_over(project):
    project.configure("gcc-thumb", CONTEXT, "-O1 -w").task("f", DEFINED)
    result, _ = guessed(project, UNDEFINED, DEFINED)
    assert [attempt["matched"] for attempt in result["attempts"]] == [True, True] and result["source"] == DEFINED


def test_undefined_behaviour_that_the_match_needs_is_remarked_and_counted(project):
    source = "int f(void) { int unset; tell(unset, 1); return 0; }"
    project.configure("gcc-thumb", CONTEXT, "-O0 -w").task("f", source)
    result, said = guessed(project, source, stages="guess,tidy", budget=1)
    assert "/* Undefined behaviour, needed to match: unset is read uninitialised. */" in result["source"]
    assert result["blemishes"] == ["undefined behaviour"] and "0 of 1 have no" in said
    assert project.check(result["source"]).matched


@pytest.mark.outside
def test_a_stack_object_that_was_lifted_too_small_is_mended(project):
    script = old_compilers.script("ido", "-G 0 -non_shared -mips2 -O2")
    source = "struct V { int x, y, z; }; int f(void) { struct V v; locate(&v.x); return v.x + v.z; }"
    old_compilers.build(project, script, CONTEXT + source)
    result = (
        project.configure(context=CONTEXT, compilerScript=script).task("f", targetObjectPath="all.o").results("run")
    )
    assert result["f"]["blemishes"] == [] and "[3]" in result["f"]["source"]


@pytest.mark.parametrize(
    "declaration",
    [
        "__attribute__((aligned(16))) int x, y;",
        "int __attribute__((aligned(16))) x, y;",
        "static __attribute__((aligned(16))) int x, y;",
    ],
)
def test_an_attribute_before_a_locals_name_is_kept(project, declaration):
    source = f"void f(void) {{ {declaration} locate(&x); locate(&y); }}"
    printed = text(parse_candidate(source, "f", Context(CONTEXT))[0])
    assert printed.count("aligned") == 2
    assert project.configure("gcc-thumb", CONTEXT, plugins=BRIEF_TESTS).task("f", source).check(printed).matched
