"""The search uses a project's macros, and tries first what its C usually does."""

import random

from support import samples
from support.games import INCLUDE

from suiko.c.context import Context
from suiko.c.preprocessor import expand_context
from suiko.c.printer import text
from suiko.c.statements import parse_candidate
from suiko.c.types import DataModel
from suiko.macros.definitions import Definitions
from suiko.macros.sighting import sightings_in
from suiko.macros.style.counts import NO_STYLE, learned_style
from suiko.macros.usage import Usage
from suiko.search.blame import NO_BLAME
from suiko.search.draft import Draft
from suiko.search.expansions import use_macros
from suiko.search.experience import Experience
from suiko.search.leanings import edit_leanings, pick_leaning
from suiko.search.moves import Moves

MACROS = """#define WORLD(tile, region) ((tile) * 8 + (region) * 256)
#define NEGATE(n) ({ s32 old = (n); (n) = -old; })
#define PARTNER(i) ((i) == 0 ? &gThings[gCount] : &gThings[me->kind])
#define UNUSED_SUM(a, b) ((a) * 3 + (b) * 5)
"""
CONTEXT = Context(samples.CONTEXT, DataModel())


def style_of(*sources, choosing=()):
    """Each is written by twelve functions."""
    return learned_style(Usage(sightings_in(source, ["ask", "tell"]) for source in sources * 12), choosing)


def draft_of(body):
    return Draft(*parse_candidate(f"void f(Thing *thing, s32 a) {{ {body} }}", "f", CONTEXT), is_declared=False)


def offered(body, tmp_path):
    uses = "void g(Thing *me, s32 a) { a = WORLD(a, a); NEGATE(me->at.x); me = PARTNER(a); }"
    definitions = Definitions(expand_context(MACROS + samples.CONTEXT, tmp_path).macros, CONTEXT)
    draft = draft_of(body)
    edits = use_macros(definitions, style_of(uses).macros).edits(draft, draft.function)
    return [" ".join(text(draft.apply([edit]).function.body).split())[2:-2] for edit in edits]


def test_an_expression_is_offered_as_the_macro_has_it(tmp_path):
    assert offered("gCount = (a << 8) + (thing->kind << 3);", tmp_path) == ["gCount = thing->kind * 8 + a * 256;"]


def test_a_statement_macro_brings_its_locals(tmp_path):
    assert offered("thing->at.y = -thing->at.y;", tmp_path) == ["{ s32 old = thing->at.y; thing->at.y = -old; }"]


def test_a_conditional_macro_is_found_in_an_if_and_takes_the_drafts_local(tmp_path):
    body = "if (a != 0) { thing = &gThings[thing->kind]; } else { thing = &gThings[gCount]; }"
    assert offered(body, tmp_path) == ["thing = a == 0 ? &gThings[gCount] : &gThings[thing->kind];"]


def test_all_uses_are_offered_together_first_and_an_unused_macro_never(tmp_path):
    first, *others = offered("gCount = (a << 8) + (a << 3); a = -a; tell(a * 5 + a * 3, 0);", tmp_path)
    assert first == "gCount = a * 8 + a * 256; { s32 old = a; a = -old; } tell(a * 5 + a * 3, 0);"
    assert len(others) == 2


def leanings(style, body, spelled):
    draft = draft_of(body)
    return edit_leanings(style, draft, next(node for node in draft.nodes if text(node).strip() == spelled))


def test_what_the_project_keeps_in_a_local_is_named_sooner():
    style = style_of("void g(Thing *t) { Vector *v = &t->speed; v->x = t->id; }")
    body = "thing->speed.x = thing->id;"
    assert leanings(style, body, "thing->speed")["name_address"] > 10
    assert leanings(style, body, "thing->id") == {"name_value": 1, "name_address": 1}
    assert leanings(style, "s32 id; id = thing->id; tell(id, id);", "id = thing->id;")["inline_variable"] > 1


def test_a_habit_of_copying_a_choice_is_learned_through_the_macro():
    style = style_of("void g(s32 a) { s32 b, c; b = PICK(a); c = b; tell(c, c); }", choosing=["PICK"])
    draft = draft_of("s32 x; if (a) { x = 1; } else { x = 2; } tell(x, x);")
    assert edit_leanings(style, draft, draft.function.body.items[1])["choose_and_copy"] > 10


def test_statements_are_moved_sooner_towards_the_projects_order():
    style = style_of("void g(Thing *t) { t->kind = 1; t->timer = 2; }")
    assert leanings(style, "thing->timer = a; thing->kind = a;", "thing->timer = a;")["move_statement"] > 10
    assert leanings(style, "thing->kind = a; thing->timer = a;", "thing->kind = a;")["move_statement"] == 1


def test_the_favoured_edit_comes_early_in_the_search():
    style = style_of("void g(Thing *t) { Vector *v = &t->speed; v->x = 1; }")
    draft = draft_of("tell(a + thing->id, thing->kind * a); thing->speed.x = a; thing->speed.y = thing->timer - a;")

    def turns(style):
        for seed in range(20):
            moves = Moves(draft, NO_BLAME, Experience("agbcc", style), random.Random(seed))
            names = [(move.rewrite.name, text(move.node)) for move in iter(moves.single, None)]
            yield names.index(("name_address", "thing->speed"))

    assert 3 * sum(turns(style)) < sum(turns(NO_STYLE))


def test_picks_lean_as_the_projects_functions_would_answer():
    loops = "for (i = 0; i < 2; i++) { ask(gTable[i]); } for (i = 0; i < 3; i++) { ask(i); }"
    style = style_of(f"s32 g(s32 a) {{ s32 i; {loops} if (a == 1) return 1; else if (a == 2) return 3; return 0; }}")
    favoured = {"same register": 1, "indexed": 1, "returns": 1, "switch": 0}
    assert all(pick_leaning(style, kind, option) == 2 for kind, option in favoured.items())
    assert all(pick_leaning(style, kind, 1 - option) == 0 for kind, option in favoured.items())
    assert pick_leaning(style, "comma", 1) == pick_leaning(NO_STYLE, "switch", 1) == 1


def test_a_macro_that_only_other_functions_show_decides_a_match(game):
    macro = "#define SINK(actor) { volatile s32 depth; depth = -2; (actor)->speed = depth; (actor)->y = 1; }\n"
    sink = "void sink(Actor *actor) { SINK(actor); }\n"
    game.write("draft.c", "void sink(Actor *actor) { actor->speed = -2; actor->y = 1; }")

    def searched(others):
        game.write("src/sink.c", INCLUDE + macro + others + sink)
        game.build()
        return game.results("search", "sink", "draft.c", "--max-candidates", 60, "-j", 1)["sink"]

    game.write("src/sink.c", INCLUDE + macro + sink)
    game.ready()
    # Its own C teaches nothing.
    assert searched("")["status"] == "unmatched"
    result = searched("void drop(Actor *actor) { play(1); SINK(actor); }\n")
    assert result["status"] == "matched" and result["rewrites"]["use_macros"]["helped"]
