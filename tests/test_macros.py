"""What is learned of a project's macros, and where they are then written."""

import pytest
from support.games import HEADER, INCLUDE

from suiko.c.context import Context
from suiko.c.preprocessor import expand_candidate, expand_context
from suiko.c.printer import text
from suiko.c.statements import parse_candidate
from suiko.c.tokens import tokenize
from suiko.config import load_config
from suiko.macros.definitions import Definitions
from suiko.macros.usage import ANYWHERE, Usage, sightings_in
from suiko.project.index import load_index
from suiko.project.usage import ProjectUsage
from suiko.tidy.plainness import Trial
from suiko.tidy.wording import Wording

MACROS = """#define NULL ((void *)0)
#define TRUE 1
#define FALSE 0
#define SHIFT 8
#define Q(n) ((s32)((n) * (1 << SHIFT)))
#define I(n) ((n) >> SHIFT)
#define HIGH(n) ((n) >> 8)
#define ABS(n) ((n) >= 0 ? (n) : -(n))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define WORLD(tile, region) ((tile) * 8 + (region) * 256)
#define SIN(angle) (sines[angle])
#define COS(angle) (sines[(angle) + 256])
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KEYS (*(volatile short *)0x4000130)
#define FLAG_HOT 1
#define FLAG_WET (1 << 2)
#define FLAG_BIG 0x10
#define SET(frog, flag) (frog)->flags |= FLAG_##flag
#define SINK(frog) { s32 wide; wide = -2; (frog)->depth = wide; }
#define PARTNER(i) ((i) == 0 ? &frogs[leader] : &frogs[me->partner])
#define FROG_TILES 16
#define TOAD_TILES 16
#define TILES(kind) take(kind##_TILES)
#define LAMP_ON 1
#define LAMP_DIM 4
#define POND_SIZE 4
#define ITSELF(a) ITSELF(a + 1)
#define BOTH(a, b) I(a) + Q(b)
typedef struct Frog { s32 qx, id, flags, tile, region, partner; short speed; u8 depth; struct Frog *next; } Frog;
typedef struct { s32 flags; } Lamp;
extern Frog frogs[4]; extern short sines[1280], ages[6]; extern s32 leader;
void *take(s32), *make(s32); s32 leap(Frog *);
"""
HEAD = "s32 f(Frog *a, Lamp *lamp, s32 n)"
CALLEES = ("ask", "play", "make")
MANY_FLAGS = ["a->flags |= FLAG_HOT;", "a->flags &= ~FLAG_BIG;", "if (a->flags & FLAG_HOT) ask(1);"]


@pytest.fixture(scope="module")
def expanded(tmp_path_factory):
    return expand_context(HEADER + MACROS, tmp_path_factory.mktemp("context"))


def worded(expanded, others, body, still_match=lambda units: [True] * len(units)):
    usage = Usage(sightings_in(f"{HEAD} {{ {other} }}", CALLEES) for other in others)
    context = Context(expanded.text)
    unit, scope = parse_candidate(f"{HEAD} {{\n{body}\n}}".replace("; ", ";\n"), "f", context)
    unit = Wording(expanded.macros, context, usage).worded(unit, scope, Trial(still_match, lambda: True))
    return " ".join(text(unit.function.body).split()[1:-1])


@pytest.mark.parametrize(
    ("others", "plain", "expected"),
    [
        (["ask(I(a->qx));"], "return a->qx >> 8;", "return I(a->qx);"),
        (["ask(I(a->qx));", "ask(HIGH(a->id));"], "return (a->id >> 8) + (a->qx >> 8);", "return HIGH(a->id) + I(a->qx);"),
        (["a->qx = Q(n);"], "a->qx = n << 8;", "a->qx = Q(n);"),
        (["ask(I(a->qx));"] * 10, "return n >> 8;", "return I(n);"),
        (["ask(WORLD(n, n));", "a->qx = Q(n);"], "a->qx = ((a->region << 8) + a->tile * 8) << 8;", "a->qx = Q(WORLD(a->tile, a->region));"),
        (["ask(SIN(n) + COS(n));"], "return sines[n + 0x100] * sines[n];", "return COS(n) * SIN(n);"),
        (["ask(KEYS);"], "return *(volatile short *)0x4000130;", "return KEYS;"),
        (["ask(ABS(n));"], "return n < 0 ? -n : n;", "return ABS(n);"),
        (["ask(ABS(n));"], "if (n < 0) { n = -n; }", "n = ABS(n);"),
        (["SET(a, WET);", "SET(a, HOT);"], "frogs[n].flags |= 4;", "SET(&frogs[n], WET);"),
        (["SINK(a);"], "{ s32 value = 0xFE; a->depth = value; }", "SINK(a);"),
        (["Frog *me; me = PARTNER(n);"], "if (n) { a = frogs + a->partner; } else { a = &frogs[leader]; }", "me = PARTNER(n);"),
        (["a->speed = Q(2);", "a->speed += Q(0.5);"], "a->speed = 0x180; a->speed = 0xFD00; a->speed = 0;", "a->speed = Q(1.5); a->speed = -Q(3); a->speed = 0;"),
        (MANY_FLAGS, "a->flags &= -6; return (a->flags & 0x14) != 0;", "a->flags &= ~(FLAG_HOT | FLAG_WET); return (a->flags & (FLAG_WET | FLAG_BIG)) != 0;"),
        (["if (n) return TRUE; return FALSE;"] * 3, "if (n) { return 1; } return 0;", "if (n) { return TRUE; } return FALSE;"),
        (["n = FALSE; n = TRUE;"] * 3, "n = 0; ask(n); n = 1;", "n = FALSE; ask(n); n = TRUE;"),
        (["play(sines, COUNT(sines));"], "play(ages, 6);", "play(ages, COUNT(ages));"),
        (["make(sizeof(Lamp));", "make(sizeof(Pond));"], "a = make(0x20);", "a = make(sizeof(Frog));"),
        (["for (n = 0; n < POND_SIZE; n++) ask(frogs[n].id);"], "while (n <= 3) { frogs[n].id = n; }", "while (n < POND_SIZE) { frogs[n].id = n; }"),
        (["ask(COUNT(sines));"], "while (n < 6) { ages[n]++; }", "while (n < COUNT(ages)) { ages[n]++; }"),
        (["a->next = NULL;"], "a->next = 0;", "a->next = NULL;"),
    ],
)  # fmt: skip
def test_what_the_project_writes_in_a_place_is_written_there(expanded, others, plain, expected):
    assert worded(expanded, others, plain) == expected


@pytest.mark.parametrize(
    ("others", "plain"),
    [
        ([], "return a->qx >> 8;"),
        (["ask(I(a->qx));"], "return a->id >> 8;"),
        (["ask(I(a->qx));"] * 30 + ["ask(a->id >> 8);"], "return a->id >> 8;"),
        (["ask(ABS(n));"], "return n < 0 ? -leader : n;"),
        (["ask(MIN(n, 3));"], "if (n > 9) { n = 9; }"),
        (["a->next = (void *)(POND_SIZE + 8);"] * 2, "a->next = (Frog *)12;"),
        (["TILES(FROG);", "TILES(TOAD);"] * 2, "take(16);"),
        (["a->speed = Q(2);", "a->speed += Q(0.5);"], "a->speed = 7; a->id = 0x200;"),
        (["a->speed = Q(2);", "a->speed = 3;", "a->speed = 5;", "a->speed = 9;"], "a->speed = 0x100;"),
        (MANY_FLAGS, "a->flags |= 3;"),
        (MANY_FLAGS * 4 + ["lamp->flags = LAMP_ON;"], "lamp->flags |= 0x10;"),
        (["ask(COUNT(sines));"], "while (n < 5) { ages[n]++; }"),
        (["n = FALSE; n = TRUE;"] * 3, "n = 0; n = 1; n = 2;"),
        (["ask(I(a->qx)); a->next = 0;"], "a->next = 0;"),
    ],
    ids=["no C", "another member", "written plainly there", "another shape", "a clamp", "an address", "one of many names", "no round number",
         "mostly plain", "a bit with no name", "another struct's flags", "part of an array", "a count", "no NULL"],
)  # fmt: skip
def test_plain_c_is_better_than_a_wrong_name(expanded, others, plain):
    assert worded(expanded, others, plain) == plain


def test_a_macro_that_breaks_the_match_costs_only_itself(expanded):
    def still_match(units):
        return ["ABS" not in text(unit) for unit in units]

    body = "ask(n < 0 ? -n : n); ask(a->qx >> 8); return sines[n];"
    written = worded(expanded, ["ask(ABS(n) + I(a->qx) + SIN(n));"], body, still_match)
    assert written == "ask(n < 0 ? -n : n); ask(I(a->qx)); return SIN(n);"


@pytest.mark.parametrize("use", ["Q(I(n))", "SET(a, WET)", "TILES(FROG)", "ITSELF(ITSELF(2))", "BOTH(f(1, 2), SHIFT)", "Q"])  # fmt: skip
def test_an_expansion_is_the_preprocessors(expanded, use, tmp_path):
    ours = Definitions(expanded.macros, Context(expanded.text)).tokens(use)
    assert ours == tokenize(expand_candidate(use, expanded, tmp_path).text)


def test_a_macro_that_cannot_be_expanded_has_no_value():
    lines = {f"M{n}": f"#define M{n} (M{n + 1} + M{n + 1})" for n in range(60)}
    definitions = Definitions(lines | {"M60": "#define M60 1", "F": "#define F(a) (1.0 / (a))"}, Context(""))
    assert [definitions.value(use) for use in ("M58", "M0", "F(1, 2)", "F(0)", "F(")] == [4, None, None, None, None]


def test_c_is_read_without_its_headers_and_past_what_is_not_c():
    source = """static void f(UNUSED Pond *pond) {
        UNUSED s32 pad; static Table table[SIZE] = { 1 }; Frog *frog = (Frog *)pond->first; // frog->id = ID_OLD;
    #if DEBUG
        EACH(frog) { frog->id = (u8)ID_NEW; }
    #endif
        pond->depth = Q(1.5);
    }"""
    found = sightings_in(source, ())
    assert (found["Frog.id"], found["Pond.depth"]) == (["(u8)ID_NEW"], ["Q(1.5)"])
    choices = "\n#if PAL\nif (a) {\n#else\nif (b) {\n#endif\nplay(SOUND_JUMP); }" * 40
    assert sightings_in(f"void f(void) {{ {choices} }}", CALLEES)["play/0"] == ["SOUND_JUMP"]
    assert sightings_in("void f(void) { " + "if (a) { " * 40 + 'f("' + "}" * 50 + '");', ()) == {}


OTHERS = """void hop(Frog *f) { f->qx += Q(2); f->speed = Q(0.5); ask(I(f->qx)); }
void dry(Frog *f) { f->flags &= ~FLAG_WET; f->flags |= FLAG_BIG; }
"""
LEAP = "s32 leap(Frog *f) { f->speed = Q(1.5); f->flags |= FLAG_HOT; play(HIGH(f->id)); return I(f->qx); }\n"


def test_a_hidden_function_gets_the_others_macros_and_not_its_own(game):
    game.write("include/game.h", HEADER + MACROS)
    game.write("src/a.c", ("\ufeff" + INCLUDE + OTHERS).replace("\n", "\r\n"))
    game.write("src/b.c", INCLUDE + LEAP)
    result = game.ready().results("bench", "--matched", "leap")["leap"]
    assert result["status"] == "matched" and "HIGH" not in result["source"]
    for written in ("->speed = Q(1.5);", "->flags |= FLAG_HOT;", "->id >> 8", "return I("):
        assert written in result["source"]


def test_only_a_file_that_has_changed_is_read_again(game):
    def usage():
        return ProjectUsage(load_index(load_config(game.root / "suiko.yaml")))

    game.write("include/game.h", HEADER + MACROS)
    game.write("src/a.c", INCLUDE + OTHERS)
    game.write("src/b.c", INCLUDE + LEAP)
    game.ready().functions()
    assert (usage().refreshed, usage().refreshed) == (2, 0)
    game.write("src/b.c", INCLUDE + LEAP.replace("HIGH(", "I("))
    changed = usage()
    assert changed.refreshed == 1 and "HIGH(_)" not in changed.apart_from("hop").at(ANYWHERE)
    assert [changed.apart_from(name).at("in Frog.id")["I(_)"] for name in ("hop", "leap")] == [1, 0]
