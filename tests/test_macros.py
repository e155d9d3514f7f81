"""What is learned of a project's macros, and where they are then written."""

from random import Random

import pytest
from support.games import HEADER, INCLUDE

from suiko.c.context import Context
from suiko.c.preprocessor import expand_candidate, expand_context
from suiko.c.printer import text
from suiko.c.statements import parse_candidate
from suiko.c.tokens import tokenize
from suiko.config import load_config
from suiko.macros.definitions import Definitions
from suiko.macros.sighting import sightings_in
from suiko.macros.solving import solved
from suiko.macros.usage import ANYWHERE, Usage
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
#define FILL(value, to, size, bits) { volatile s##bits own = (value); copy((void *)&own, to, 0x1000000 | (size) / (bits / 8)); }
#define SEND(channel, from) do { volatile s32 *port = (volatile s32 *)PORT_##channel; port[0] = (s32)(from); port[1] = 1; } while (0)
#define PORT_3 0x40000D4
#define HALT(channel) { volatile s32 *port = (volatile s32 *)PORT_##channel; port[1] &= ~1; port[2] = 0; }
#define CHANCE(n) (roll() * (float)(n))
#define PICK(n) ((s32)CHANCE(n))
#define LENGTH(array) (sizeof(array) / sizeof(*(array)))
#define FREE_IF_SET(p) if (p != NULL) { release(p); p = NULL; }
#define NEXT_BYTE(frog) (*(frog)->script++)
#define READ_16(p) ((p)[0] | (p)[1] << 8)
#define WORD_AT(type, offset) (*(type *)((offset) + (u8 *)current))
#define GET(...) JOIN(get, THIRD(__VA_ARGS__, 2, 1))(__VA_ARGS__)
#define THIRD(a, b, c, ...) c
#define JOIN(a, b) JOINED(a, b)
#define JOINED(a, b) a##b
#define IS_LEADER(frog) ((frog)->id == leader)
#define SONG(priority, id) ((priority) << 8 | (id))
#define SONG_POND 29
#define SONG_RAIN 30
#define FROG_LEGS 4
#define FROG_EYES 2
#define TOAD_LEGS 4
#define LEGS(kind) take(kind##_LEGS)
#define FROG 70
#define TOAD 71
#define PI 3.14159265358979323846f
#define TO_RADIANS (PI / 180.0f)
#define RADIANS(degrees) ((degrees) * TO_RADIANS)
#define PRESSED(key) ({ leader & (key); })
#define DOUBLED(frog) ({ s32 own = (frog)->id; own + own; })
#define SAVE(thing) copy(&(thing), current, sizeof(thing))
#define PACK(a, b, c) ((c) << 10 | (b) << 5 | (a))
#define RANGE(low, high) ((high) | (low) << 8)
#define EVERY_LAMP 0xFFFFFFFF
#define FORGET(p) { release(p); p = NULL; }
#define PORT_LAMP 0x20
#define PORT_PUMP 0x24
#define PUMP_FAST 4
#define PUMP_OFF 0
#define COOL(frog) ((frog)->depth &= ~0x80)
#define NEXT_ID(frog) ((frog)->next->id)
#define IS_WET(frog) (((frog)->flags & FLAG_WET) != 0)
#define COPY(from, to, size) copy(from, to, (size) / 4 & 0x1FFFFF | 0x4000000)
#define CELL(map, x, y) (32 * (y) + (x) + (map))
#define LOAD_MANY(from, at, count) set(from, 32 * (at) + 32 * (count))
#define LOAD(from, at) LOAD_MANY(from, at, 0)
#define here current
#define lantern (&a->lamp)
#define debug_print
#define RESULT(type) type
#define fHunger slots[SHIFT - 7]
#define fThirst slots[2]
#define tThirst slots[2]
typedef struct { s32 flags; } Lamp;
typedef struct Frog { s32 qx, id, flags, tile, region, partner; short speed; u8 depth; struct Frog *next; u8 *script; s32 slots[3]; Lamp lamp; } Frog;
typedef s32 s16;
extern Frog frogs[4]; extern short sines[1280], ages[6]; extern s32 leader;
void *take(s32), *make(s32); s32 leap(Frog *); float roll(void);
extern Frog *current; void copy(void *, void *, s32), release(void *), set(s32, s32), turn(float); s32 get1(Frog *), get2(Frog *, s32);
static inline s32 Depth(Frog *depth) { return depth->depth + 3; }
static inline s32 IsDeep(Frog *frog) { if (frog->depth > 9) { return 1; } else { return 0; } }
"""
HEAD = "s32 f(Frog *a, Lamp *lamp, s32 n)"
CALLEES = ("ask", "play", "make", "set", "turn", "copy", "release")
MANY_FLAGS = ["a->flags |= FLAG_HOT;", "a->flags &= ~FLAG_BIG;", "if (a->flags & FLAG_HOT) ask(1);"]


@pytest.fixture(scope="module")
def expanded(tmp_path_factory):
    return expand_context(HEADER + MACROS, tmp_path_factory.mktemp("context"))


def usage_of(bodies):
    return Usage(sightings_in(f"{HEAD} {{ {body} }}", CALLEES) for body in bodies)


def worded(expanded, others, body, still_match=lambda units: [True] * len(units), neighbours=()):
    usage = usage_of([*others, *neighbours])
    usage.circles.append(usage_of(neighbours))
    context = Context(expanded.text)
    unit, scope = parse_candidate(f"{HEAD} {{\n{body}\n}}".replace("; ", ";\n"), "f", context)
    unit = Wording(expanded.macros, context, usage).worded(unit, scope, Trial(still_match, lambda: True))
    return " ".join(text(unit.function.body).split()[1:-1])


def test_a_macro_that_is_always_given_one_struct_is_not_written_for_another(expanded):
    others = ["ask(IS_WET(a));"] * 5
    assert worded(expanded, others, "return (a->flags & 4) != 0;") == "return IS_WET(a);"
    assert "IS_WET" not in worded(expanded, others, "return (lamp->flags & 4) != 0;")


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
        (["if (n) return TRUE; return FALSE;"] * 6, "if (n) { return 1; } return 0;", "if (n) { return TRUE; } return FALSE;"),
        (["n = FALSE; n = TRUE;"] * 6, "n = 0; ask(n); n = 1;", "n = FALSE; ask(n); n = TRUE;"),
        (["play(sines, COUNT(sines));"], "play(ages, 6);", "play(ages, COUNT(ages));"),
        (["make(sizeof(Lamp));", "make(sizeof(Pond));"], "make(0x34);", "make(sizeof(Frog));"),
        ([], "current = make(0x34);", "current = make(sizeof(Frog));"),
        (["copy(a, a, sizeof(*a));"], "copy(ages, a->next, 12);", "copy(ages, a->next, sizeof(ages));"),
        (["for (n = 0; n < POND_SIZE; n++) ask(frogs[n].id);"], "while (n <= 3) { frogs[n].id = n; }", "while (n < POND_SIZE) { frogs[n].id = n; }"),
        (["ask(COUNT(sines));"], "while (n < 6) { ages[n]++; }", "while (n < COUNT(ages)) { ages[n]++; }"),
        (["a->next = NULL;"], "a->next = 0;", "a->next = NULL;"),
        (["if (a != NULL) ask(a->id);"], "if (a->next == 0) { ask(1); }", "if (a->next == NULL) { ask(1); }"),
        (["if (a) ask(a->id); a = NULL;"] * 3, "if (a->next == 0) { a = 0; }", "if (!a->next) { a = NULL; }"),
        (["FILL(0, a, 8, 16);"], "s16 zero[2]; zero[0] = 7; copy(zero, (void *)0x2000, 0x1000020); ask(1);", "FILL(7, (void *)0x2000, 0x40, 16); ask(1);"),
        (["SEND(3, a);"], "s32 *port; port = (s32 *)0x40000D4; *port = (s32)ages; *(s32 *)0x40000D8 = 1;", "SEND(3, ages);"),
        (["HALT(3);"], "*(s32 *)0x40000D8 &= -2; *(s32 *)0x40000DC = 0;", "HALT(3);"),
        (["ask(PICK(n));", "turn(CHANCE(n));"] * 2, "n = roll() * leader;", "n = PICK(leader);"),
        (["ask(MIN(n, leader));"], "if (n < leader) { return n; } return leader;", "return MIN(n, leader);"),
        (["ask(WORD_AT(s32, 2));"], "return current[1].qx;", "return WORD_AT(s32, 0x34);"),
        (["ask(COUNT(sines));"] * 3 + ["ask(LENGTH(sines));"] * 2, "while (n < 6) { ages[n]++; }", "while (n < COUNT(ages)) { ages[n]++; }"),
        (["FREE_IF_SET(a);"], "if (current) { release(current); current = 0; }", "FREE_IF_SET(current);"),
        (["SINK(a);"], "s32 wide; short half; wide = -2; half = wide; a->depth = half;", "SINK(a);"),
        (["ask(NEXT_BYTE(a));"], "n = *a->script; a->script++;", "n = NEXT_BYTE(a);"),
        (["ask(READ_16(p));"], "return a->script[3] << 8 | a->script[2];", "return READ_16(a->script + 2);"),
        (["ask(WORD_AT(s16, 2));"], "return *(s16 *)&current->flags;", "return WORD_AT(s16, 8);"),
        (["release(WORD_AT(void *, 4));"], "release(*(void **)&current->id);", "release(WORD_AT(void *, 4));"),
        (["set(PORT_LAMP, SONG(n, n));", "set(PORT_PUMP, RANGE(n, n));"] * 2, "set(0x24, n << 8 | leader);", "set(PORT_PUMP, RANGE(n, leader));"),
        (["play(EVERY_LAMP);"] * 2, "play(-1);", "play(EVERY_LAMP);"),
        (["copy(a, a, sizeof(*a));", "copy(a, a, POND_SIZE * 3);"] * 3, "copy(ages, a, 12);", "copy(ages, a, sizeof(ages));"),
        (["ask(GET(a, 2) + GET(a));"], "return get2(a, 5) + get1(a);", "return GET(a, 5) + GET(a);"),
        ([], "return a->next->id == leader;", "return IS_LEADER(a->next);"),
        (["ask(Depth(a) + IsDeep(a));"], "if (a->depth >= 10) { ask(a->next->depth + 3); }", "if (IsDeep(a)) { ask(Depth(a->next)); }"),
        (["play(SONG(4, SONG_POND));", "play(SONG(2, SONG_RAIN));"], "n = 0x31E; play(n);", "n = SONG(3, SONG_RAIN); play(n);"),
        (["LEGS(FROG); a->id = FROG;", "LEGS(TOAD); a->id = TOAD;"], "take(4); a->id = 71;", "LEGS(TOAD); a->id = TOAD;"),
        (["turn(RADIANS(n));", "turn(RADIANS(45));"], "turn(n * 0.017453292f); turn(1.5707964f);", "turn(RADIANS(n)); turn(RADIANS(90));"),
        (["ask(TO_RADIANS);"], "return n / 0.017453292f;", "return n / TO_RADIANS;"),
        (["ask(COUNT(sines));"], "if (n > 5) { return ages[leader % 6]; } return ages[n];", "if (n > 5) { return ages[leader % COUNT(ages)]; } return ages[n];"),
        (["if (PRESSED(1)) ask(DOUBLED(a));"], "if (leader & 2) { ask(a->id + a->id); }", "if (PRESSED(2)) { ask(DOUBLED(a)); }"),
        (["SAVE(n);"], "copy(&frogs[1].speed, current, 2);", "SAVE(frogs[1].speed);"),
        (["turn(n * PI);"], "return n / 3.1415927f;", "return n / PI;"),
        (["set(PORT_LAMP, LAMP_DIM);", "set(PORT_PUMP, PUMP_FAST);"] * 2, "set(0x24, 4); set(0x20, 4);", "set(PORT_PUMP, PUMP_FAST); set(PORT_LAMP, LAMP_DIM);"),
        (["set(n, PUMP_FAST | PUMP_OFF);"] * 2, "set(n, 4);", "set(n, PUMP_FAST | PUMP_OFF);"),
        (["COOL(a);"] * 3 + ["a->depth &= ~FLAG_HOT;"] * 9, "a->depth &= 0x7F;", "COOL(a);"),
        (["ask(NEXT_ID(a));"] * 3, "return a->next->id;", "return NEXT_ID(a);"),
        (["ask(IS_LEADER(a));"], "return a->id != leader;", "return !IS_LEADER(a);"),
        (["ask(IS_WET(a));"], "if (a->flags & 4) { ask(1); }", "if (IS_WET(a)) { ask(1); }"),
        (["COPY(a, lamp, 8);"], "copy(a, lamp, n << 3 | 0x4000000);", "COPY(a, lamp, n * 0x20);"),
        (["release(CELL(sines, 1, 2));"] * 3, "release(sines + 0x43);", "release(CELL(sines, 3, 2));"),
        (["LOAD(n, n);", "LOAD_MANY(n, n, 2);"], "set(leader, n * 32);", "LOAD(leader, n);"),
        (["here->fHunger++;"] * 20, "current->slots[1] = current->slots[0];", "here->fHunger = here->slots[0];"),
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
        (["n = FALSE; n = TRUE;"] * 6, "n = 0; n = 1; n = 2;"),
        (["ask(I(a->qx)); a->next = 0;"], "a->next = 0;"),
        (["SET(a, WET);"] + ["a->flags |= 4;"] * 3, "a->flags |= 4;"),
        (["FILL(0, a, 8, 16);"], "s32 zero; zero = 0; ask(1); copy(&zero, a, 0x1000020);"),
        (["ask(PACK(n, n, 2));"] * 5, "return n | 0x420;"),
        (["ask(READ_16(p));"] + ["ask(p[0] | p[1] << 8);"] * 9, "return ages[0] | (ages[1] << 8);"),
        (["FORGET(a);"] + ["release(a->next); a->next = NULL;"] * 3, "release(current); current = NULL;"),
        (["a->fThirst++;", "a->tThirst++;"] * 20, "a->slots[2]++;"),
        (["if (a->id == FROG_EYES || a->id == FROG_LEGS) ask(1);"] * 3, "return (u8)(a->id - 7) > 2;"),
    ],
    ids=["no C", "another member", "written plainly there", "another shape", "a clamp", "an address", "one of many names", "no round number",
         "mostly plain", "a bit with no name", "another struct's flags", "part of an array", "a count", "no NULL", "mostly written out", "a call between", "only a number of a macro", "often written out", "often two statements", "one of two aliases", "a range"],
)  # fmt: skip
def test_plain_c_is_better_than_a_wrong_name(expanded, others, plain):
    assert worded(expanded, others, plain) == plain


def test_a_functions_neighbours_outweigh_the_rest_of_the_project(expanded):
    others = ["a->fThirst = Q(2);"] * 20
    assert worded(expanded, others, "a->slots[2]++;", neighbours=["a->tThirst++;"] * 2) == "a->tThirst++;"
    test = "if (n > 5) { return 0; } return ages[n];"
    assert "n >= COUNT(ages)" in worded(expanded, [], test, neighbours=["ask(COUNT(sines));"])
    others = ["a->speed = Q(2);"] * 20
    assert worded(expanded, others, "a->speed = 0x100;") == "a->speed = Q(1);"
    assert worded(expanded, others, "a->speed = 0x100;", neighbours=["a->speed = 0x300;"] * 2) == "a->speed = 0x100;"


def test_a_macro_for_a_members_address_stands_for_what_is_in_it_too(expanded):
    plain = "release(&a->lamp); a->lamp.flags = n;"
    assert worded(expanded, ["release(lantern);"] * 30, plain) == "release(lantern); lantern->flags = n;"
    assert (
        worded(expanded, ["release(lantern);", *["release(&a->lamp);"] * 9], "a->lamp.flags++;") == "a->lamp.flags++;"
    )


def test_a_macro_that_comes_to_nothing_is_not_put_before_a_comma(expanded):
    plain = "n = 0, a->id = n;"
    assert worded(expanded, ["debug_print(n, a);"] * 9, plain) == plain


@pytest.mark.parametrize(
    ("lifted", "head"),
    [
        ("void f(Frog *a) { ask(1); }", "RESULT(s32) f(Frog *a)"),
        ("void f(Lamp *a) { ask(1); }", "void f(Lamp *a)"),
        ("short f(Lamp *a) { ask(1); }", "RESULT(short) f(Lamp *a)"),
        ("s32 f(Frog *a) { return 1; }", "s32 f(Frog *a)"),
    ],
)
def test_a_result_that_is_never_given_has_the_macro_of_its_likes(expanded, lifted, head):
    others = ["RESULT(s32) g(Frog *frog) { ask(2); }", "void h(Lamp *lamp) { ask(2); }"] * 9
    context, usage = Context(expanded.text), Usage(sightings_in(other, CALLEES) for other in others)
    trial = Trial(lambda units: [True] * len(units), lambda: True)
    written = text(Wording(expanded.macros, context, usage).worded(*parse_candidate(lifted, "f", context), trial))
    assert written.startswith(head)
    assert text(parse_candidate(written, "f", context)[0]) == written


@pytest.mark.parametrize(("body", "head"), [("ask(1);", "void f(Frog *frog)"), ("ask(arg0);", "void f(s32 arg0)")])
def test_a_parameter_that_is_never_read_is_like_its_neighbours(expanded, body, head):
    others = [sightings_in("void g(Frog *frog) { leap(frog); }", CALLEES)] * 5
    context, usage = Context(expanded.text), Usage(others)
    usage.circles.append(Usage(others))
    lifted = parse_candidate(f"void f(s32 arg0) {{ {body} }}", "f", context)
    assert text(Wording(expanded.macros, context, usage).named(*lifted, is_lifted=True)).startswith(head)


def test_a_games_own_codes_stay_escapes_in_a_string(expanded):
    assert worded(expanded, [], r'say("\215\216\274\216\312%d\n", "\377");') == r'say("\215ｼﾊ%d\n", "\377");'


def test_folded_arguments_are_found_again():
    random = Random(0)
    for _ in range(200):
        shifts = random.sample([0, 5, 10, 16], random.randint(1, 4))
        base, arguments = random.choice([0, 1 << 24]), [random.randrange(32) for _ in shifts]

        def packed(numbers, base=base, shifts=shifts):
            return base + sum((number & 31) << shift for number, shift in zip(numbers, shifts, strict=True))

        assert solved(packed, len(shifts), packed(arguments)) == arguments
        assert solved(packed, len(shifts), packed(arguments) | 1 << 23) is None


@pytest.mark.parametrize(
    ("others", "lifted", "expected"),
    [
        ("void g(Frog *me, s32 x) { }", "void f(Frog *arg0, s32 arg1) { }", "void f(Frog *me, s32 x) { }"),
        ("void g(void) { Frog *me; }", "void f(void) { Frog *frog; Frog *mine; }", "void f(void) { Frog *me; Frog *mine; }"),
        ("void g(void) { s32 answer = ask(1); }", "void f(void) { s32 temp; s32 var; temp = ask(2); }", "void f(void) { s32 answer; s32 var; answer = ask(2); }"),
        ("void g(void) { s32 n; for (n = 0; ; n++) { } }", "void f(void) { s32 sp4; for (; ; sp4++) { } }", "void f(void) { s32 n; for (;; n++) { } }"),
        ("void g(void) { s32 answer = ask(1); }", "void f(void) { Frog *ptr; ptr = ask(2); }", "void f(void) { Frog *ptr; ptr = ask(2); }"),
        ("void g(Frog *leader) { }", "void f(Frog *arg0) { }", "void f(Frog *arg0) { }"),
        ("void g(Frog *var_r4) { }", "void f(Frog *arg0) { }", "void f(Frog *arg0) { }"),
    ],
    ids=["a callback", "a type", "a result", "a counter", "another kind of thing", "a global's name", "a decompiler's name"],
)  # fmt: skip
def test_variables_get_the_projects_names(expanded, others, lifted, expected):
    context = Context(expanded.text)
    wording = Wording(expanded.macros, context, Usage([sightings_in(others, CALLEES)] * 3))
    named = wording.named(*parse_candidate(lifted.replace("; ", ";\n"), "f", context), is_lifted=True)
    assert " ".join(text(named).split()) == expected


def test_a_macro_that_breaks_the_match_costs_only_itself(expanded):
    def still_match(units):
        return ["ABS" not in text(unit) for unit in units]

    body = "ask(n < 0 ? -n : n); ask(a->qx >> 8); return sines[n];"
    written = worded(expanded, ["ask(ABS(n) + I(a->qx) + SIN(n));"], body, still_match)
    assert written == "ask(n < 0 ? -n : n); ask(I(a->qx)); return SIN(n);"


@pytest.mark.parametrize("use", ["Q(I(n))", "SET(a, WET)", "TILES(FROG)", "ITSELF(ITSELF(2))", "BOTH(f(1, 2), SHIFT)", "Q", "GET(a, f(1, 2))"])  # fmt: skip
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
    assert (found["Frog.id"], found["Pond.depth"]) == (["ID_NEW"], ["Q(1.5)"])
    choices = "\n#if PAL\nif (a) {\n#else\nif (b) {\n#endif\nplay(SOUND_JUMP); }" * 40
    assert sightings_in(f"void f(void) {{ {choices} }}", CALLEES)["play/0"] == ["SOUND_JUMP"]
    assert sightings_in("void f(void) { " + "if (a) { " * 40 + 'f("' + "}" * 50 + '");', ()) == {}


OTHERS = """void hop(Frog *f) { f->qx += Q(2); f->speed = Q(0.5); ask(I(f->qx)); }
void dry(Frog *f) { f->flags &= ~FLAG_WET; f->flags |= FLAG_BIG; }
void wipe(Frog *f) { FILL(0, f, 8, 32); f->speed = Q(2); }
"""
LEAP = "s32 leap(Frog *f) { FILL(1, ages, 12, 32); f->speed = Q(1.5); f->flags |= FLAG_HOT; play(HIGH(f->id)); return I(f->qx); }\n"


def test_a_hidden_function_gets_the_others_macros_and_not_its_own(game):
    game.write("include/game.h", HEADER + MACROS)
    game.write("src/a.c", ("\ufeff" + INCLUDE + OTHERS).replace("\n", "\r\n"))
    game.write("src/b.c", INCLUDE + LEAP)
    result = game.ready().results("bench", "--matched", "leap")["leap"]
    assert result["status"] == "matched" and "HIGH" not in result["source"]
    for written in ("->speed = Q(1.5);", "->flags |= FLAG_HOT;", "->id >> 8", "return I(", "FILL(1, ages, "):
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
