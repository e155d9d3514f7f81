"""The search on what a person wrote: it corrects a slip, and changes nothing else."""

import random
import re
import subprocess
from collections import Counter
from functools import partial
from types import SimpleNamespace

import pytest
from support import samples
from support.commands import SUIKO
from support.games import INCLUDE
from support.projects import Project

from suiko.c.context import Context
from suiko.c.preprocessor import expand_candidate, expand_context
from suiko.c.printer import text
from suiko.c.statements import parse_candidate
from suiko.config import load_config
from suiko.judge.batch import BatchScorer
from suiko.macros.keeping.keeper import Keeper
from suiko.macros.keeping.text import Text
from suiko.runs.authored.draft import Authored
from suiko.runs.drafts import Judged
from suiko.runs.job import Options
from suiko.runs.setup import prepared_for
from suiko.runs.tasks import load_tasks
from suiko.search.draft import Draft
from suiko.search.rewrites import REWRITES
from suiko.stages.running import Plan, run_job

CONTEXT = """
typedef unsigned char u8; typedef short s16; typedef int s32;
typedef struct { s32 x, y; s16 speed, turn; u8 flags, kind; } Actor;
enum { SOUND_JUMP = 3, SOUND_LAND = 9 };
s32 ask(s32); void tell(s32, s32); void play(s32); void stop(s32); extern s32 score;
#define Q(n) ((s32)((n) * 256))
#define ABS(n) ((n) < 0 ? -(n) : (n))
#define FLAG_SOLID 0x04
#define FLAG_HIDDEN 0x20
#define UNUSED __attribute__((unused))
#define PLACE(actor, a, b) do { (actor)->x = (a); (actor)->y = (b); } while (0)
#define BEGIN(n) { s32 depth = ask(n);
#define END tell(depth, 0); }
"""
SOURCE = """/* Lands an actor. */
s32 f(Actor* actor, s32 left, UNUSED s32 unused)
{
\tUNUSED s16 height = ask(left); // In tiles.
\ts32 top = ask(2);

\t// It stops at the floor.
\tif (actor->y > Q(12) &&
\t    /* not ghosts */ (actor->flags & FLAG_SOLID))
\t{
\t\tPLACE(actor, left, top);
\t\tplay(SOUND_LAND);
\t}
\tBEGIN(top)
\tactor->speed = ABS(height);   /* Never backwards. */
\tEND
\tstop(left);
\tscore += top;
\ttell(left, top);
\treturn Q(1.5) + height;
}
"""
FLAGS = "-O1 -fno-guess-branch-probability"
SLIPS = {
    "a number in a macro": ("Q(12)", "Q(20)"),
    "a fraction in a macro": ("Q(1.5)", "Q(2.5)"),
    "a macro's constant": ("FLAG_SOLID", "FLAG_HIDDEN"),
    "an enumerator": ("SOUND_LAND", "SOUND_JUMP"),
    "a member": ("actor->speed", "actor->turn"),
    "a comparison": ("y > Q", "y < Q"),
    "an operator": ("score +=", "score -="),
    "a callee": ("stop(", "play("),
    "a variable that a macro uses thrice": ("ABS(height)", "ABS(top)"),
    "the argument of a macro that opens a block": ("BEGIN(top)", "BEGIN(left)"),
    "a macro's arguments": ("left, top);\n\t\tplay", "top, left);\n\t\tplay"),
    "a type beside an attribute": ("UNUSED s16", "UNUSED u8"),
    "two statements": ("\tscore += top;\n\ttell(left, top);\n", "\ttell(left, top);\n\tscore += top;\n"),
    "a missing statement": ("\tstop(left);\n", ""),
}


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """Searches from a draft for the code of a source. In this process, since starting a run would be most of the time."""
    project = Project(tmp_path_factory.mktemp("slips") / "game").configure("gcc-thumb", CONTEXT, FLAGS)
    config = load_config(project.task("f", SOURCE).root / "suiko.yaml")
    (task,) = load_tasks(config)
    with prepared_for(config, task) as setup:

        def search(source, draft):
            project.task("f", source)
            plan = Plan(setup, ["search", "tidy"], Options(100, max_candidates=1000), draft)
            result = run_job(plan, task, lambda _: None)
            assert result.status == "matched", result
            return result

        yield search


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_corrected_and_the_rest_stays_to_the_letter(searched, slip):
    assert searched(SOURCE, SOURCE.replace(*SLIPS[slip])).source == SOURCE


def test_the_patch_applies_to_a_file_as_windows_saves_it(project):
    def saved(source):
        return b"\xef\xbb\xbf" + source.replace("In tiles", "表示").replace("\n", "\r\n").rstrip().encode("shift_jis")

    project.configure("gcc-thumb", CONTEXT, FLAGS).task("f", SOURCE).write(
        "my draft.c", saved(SOURCE.replace("Q(1.5)", "Q(2.5)"))
    )
    command = [*SUIKO, "search", "f", "my draft.c", "--patch", "-j", "1"]
    patch = subprocess.run(command, cwd=project.root, capture_output=True, check=True).stdout
    assert [line[:1] for line in patch.split(b"\n")[2:] if line[:1] in (b"-", b"+")] == [b"-", b"+"]
    subprocess.run(["git", "apply"], input=patch, cwd=project.root, check=True)
    assert (project.root / "my draft.c").read_bytes() == saved(SOURCE)


def test_an_old_style_definition_is_read_and_stays_one(searched):
    source = "s32 f(a, actor, b)\n    s16 a; /* narrow */\n    Actor *actor;\n{\n    tell(a, b);\n    return actor->x + 7;\n}\n"
    assert searched(source, source.replace("s16 a", "u8 a").replace("7", "9")).source == source
    function = parse_candidate(source.replace("/* narrow */", ""), "f", Context(CONTEXT.partition("#")[0]))[0].function
    assert text(function).startswith("s32 f(a, actor, b) s16 a; Actor *actor; int b; {")


def test_undefined_behaviour_that_the_author_wrote_adds_no_comment(searched):
    source = "s32 f(s32 a) {\n    s32 unset;\n    tell(unset, 3);\n    return a;\n}\n"
    result = searched(source, source.replace("3);", "4);"))
    assert (result.source, result.blemishes) == (source, ["undefined behaviour"])


def test_an_entry_of_a_table_is_corrected(searched):
    source = "s32 f(s32 a) {\n    static s32 steps[] = { Q(1), 7,\n        FLAG_SOLID, 900 };\n    return ask(steps[a]);\n}\n"
    assert searched(source, source.replace("7,", "5,")).source == source.replace("7,", "0x7,")


def test_an_edit_inside_a_block_leaves_its_brace_where_it_is(searched):
    source = (
        "void f(s32 a) {\n  switch (a) {\n    case 1: { play(Q(2)); break; }\n    case 5: stop(a); play(1);\n  }\n}\n"
    )
    assert searched(source, source.replace("Q(2)", "Q(3)")).source == source


def test_edits_that_the_code_does_not_need_are_taken_back(project):
    project.configure("gcc-thumb", CONTEXT, FLAGS).task("f", SOURCE)
    draft = SOURCE.replace("ask(2)", "ask(3)")
    roundabout = SOURCE.replace("stop(left);", "do {\n\t\tstop(left);\n\t} while (0);").replace(
        "score += top", "score = score + top"
    )
    with project.judge() as judge:
        job = SimpleNamespace(
            judge=judge, target=judge.target, author_of=lambda _: "user", count=int, undefined_in=lambda _: []
        )
        authored = Authored(job, Judged("draft", draft, judge.check(draft)))
        assert authored.pared(roundabout, judge.check(SOURCE).score.output, BatchScorer(judge)) == SOURCE


def test_a_run_keeps_the_words_of_the_projects_own_drafts(game):
    one, two = "s32 one(Actor *a)", "s32 two(Actor *a)"
    body = "\n{\n  // Louder.\n  play(SOUND_JUMP+STEP);\n  a->x += STEP; /* On. */\n  return ask(a->y);\n}\n"
    wrong = body.replace("a->y", "a->speed").replace("  return", '  asm("");\n  return')
    first = f'NONMATCH("{game.body("one", one + body)}", {one}){wrong}END_NONMATCH\n'
    # Other code, or it would be matched as the first one's twin.
    other_body, other_wrong = (text.replace("+= STEP", "= STEP") for text in (body, wrong))
    second = f"#ifdef NON_MATCHING\n{two}{other_wrong}#else\n{game.stub('two', two + other_body)}#endif\n"
    game.write("src/a.c", INCLUDE + first + second)
    results = game.ready().results("run", "--all", "--stages", "reuse,search,tidy", "-j", 1)
    assert {name: result["source"] for name, result in results.items()} == {"one": one + body, "two": two + other_body}

    # With no file named, it starts from that draft, and the patch is of the project's file.
    patch = game.suiko("search", "one", "--patch", "-j", 1).stdout
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=game.root, check=True)
    assert (game.root / "src/a.c").read_text() == INCLUDE + first.replace(wrong, body) + second


def _comments(source):
    written = Text(source)
    return Counter(" ".join(written[comment].split()) for comment in written.comments)


def _with_comments(source, chance):
    """After some statements, and above some."""
    return re.sub(
        r";(?=\n| [a-z]+\()",
        lambda found: chance.choice([";", ";", f"; /* {found.end()} */", f";\n// {found.end()}\n"]),
        source,
    )


def test_whatever_the_search_does_is_written_back_with_every_comment(tmp_path):
    chance, tried = random.Random(17), 0
    drafts = [(CONTEXT, "f", SOURCE)] * 5
    drafts += [(samples.CONTEXT, name, _with_comments(source, chance)) for name, source in samples.INTEGERS.items()]
    expanded = {context: expand_context(context, tmp_path) for context in (CONTEXT, samples.CONTEXT)}
    for context, name, source in drafts:
        expand = partial(expand_candidate, context=expanded[context], root=tmp_path)
        keeper = Keeper(source, name, Context(expanded[context].text), expand)
        assert keeper.write(keeper.unit) == source
        draft = Draft(keeper.unit, keeper.scope, is_declared=False)
        for rewrite in chance.sample(REWRITES, 20):
            nodes = [node for node in draft.nodes if type(node) in rewrite.kinds]
            for edit in (
                chance.sample(edits, 1) if (edits := nodes and rewrite.edits(draft, chance.choice(nodes))) else ()
            ):
                # It gives nothing unless its text parses to the edited tree.
                written = keeper.write(draft.apply([edit]))
                assert written and _comments(written) == _comments(source), (rewrite.name, source, written)
                tried += 1
    assert tried > 80
