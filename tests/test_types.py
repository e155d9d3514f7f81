"""Types across the program: one struct for each kind of object, and the project's own where it has one."""

import random
import re

import pytest
from support import compilers
from support.games import HEADER, INCLUDE, MACROS
from support.repositories import commit_all, git

from suiko.c.context import Context
from suiko.c.printer import pretty
from suiko.config import load_config
from suiko.lift import routes
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function
from suiko.program.kinds import find_kinds
from suiko.program.layouts import Layout
from suiko.program.neighbours import merge_neighbours
from suiko.program.pointers import Pointers, Subject
from suiko.program.prevailing import prevailing
from suiko.program.survey import NOTHING_SEEN, CallSite, Passed, Survey, Use, survey
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import lifter_for, update_types
from suiko.runs.job import Job, Options, unstarted
from suiko.runs.setup import prepared_for
from suiko.tools.workbench import Workbench

BOSS = "typedef struct { short timer, angle; s32 x; u8 phase; Actor body; } Boss;\n"
BOSS_FUNCTIONS = {
    "Tick": "void Move(Boss *); void Hurt(Boss *, s32); void Tick(Boss *b) { if (b->timer < 0) Move(b); Hurt(b, b->x); ask(0); }",
    "Move": "void draw(Actor *); void Move(Boss *b) { b->x += b->angle; draw(&b->body); ask(1); }",
    "Hurt": "void Hurt(Boss *b, s32 n) { b->phase = ask(n); b->timer = 9; }",
}
TASKS = (
    "typedef struct { void *data; void (*main)(void); } Task; extern Task *current; Task *Start(void (*)(void), s32);\n"
)


def declare(game, text):
    game.write("include/game.h", HEADER.removesuffix("#endif\n") + text + "#endif\n")


@pytest.fixture
def boss(game):
    declare(game, "void draw(Actor *);\n")
    game.write(
        "src/boss.c", INCLUDE + "".join(game.stub(name, BOSS + source) for name, source in BOSS_FUNCTIONS.items())
    )
    return game.ready()


def test_functions_that_share_an_object_share_one_struct(boss):
    results = boss.results("run", "--all", "--no-llm", "-j", 1)
    structs = {
        name: re.findall(r"struct \w+ \{.*?\};", result["source"], re.DOTALL) for name, result in results.items()
    }
    assert {result["status"] for result in results.values()} == {"matched"}
    (struct,) = structs["Tick"]
    assert structs == {name: [struct] for name in BOSS_FUNCTIONS}
    assert " ".join(struct.split()).endswith(
        "{ s16 unk0; s16 unk2; s32 unk4; u8 unk8; u8 pad9[3]; Actor unkC; };".replace("s16", "short")
    )


def test_members_and_tables_take_the_types_of_what_they_are_copied_to(game):
    shape = "typedef struct { u8 *tiles; short anim; u8 variant; s32 timer; } Shape;\nvoid show(Shape *);\n"
    declared = shape + "typedef struct { short anim; u8 variant; s32 size; } Look;\n"
    declare(game, declared)
    own = (
        declared
        + "typedef struct { s32 id; u8 *next; Shape shapes[3]; s32 last; } Menu; extern Look looks[]; void Show(Menu *);"
    )
    functions = {
        "Start": "void Start(Menu *m, u8 i) { Shape *s = &m->shapes[0]; s->tiles = m->next; s->anim = looks[i].anim;"
        " s->variant = looks[i].variant; show(s); m->last = m->id; Show(m); ask(0); }",
        "Show": "void Show(Menu *m) { show(&m->shapes[m->id]); m->last = 0; }",
    }
    game.write("src/menu.c", INCLUDE + "".join(game.stub(name, own + source) for name, source in functions.items()))
    draft = " ".join(game.ready().suiko("lift", "Start").stdout.split())
    assert "u8 *unk4; Shape unk8[3]; s32 unk2C; };" in draft and "extern Look looks[];" in draft
    assert draft.count("struct Unk_Start {") == 1 == draft.count("{ s32 unk0;")


def test_an_array_has_the_element_that_is_also_reached_with_no_index(game):
    own = "typedef struct { s32 id; short marks[2]; s32 last; } Card;\n"
    source = "void Mark(Card *c, s32 i) { c->marks[i] = c->id; c->marks[1] = c->last; }"
    game.write("src/card.c", INCLUDE + game.stub("Mark", own + source))
    assert "short unk4[2]; s32 unk8; };" in " ".join(game.ready().suiko("lift", "Mark").stdout.split())


def test_a_column_that_is_added_to_the_table_makes_an_array_of_arrays(game):
    # As agbcc reaches `offsets[i][0] - offsets[i][1]`.
    code = """Span:
    ldr r2, .Ltable; lsls r0, r0, #2; adds r1, r0, r2; ldrh r1, [r1]
    adds r2, #2; adds r0, r0, r2; ldrh r0, [r0]; subs r0, r1, r0; bx lr
    .balign 4
    .Ltable: .word offsets
    """
    game.write("asm/span.s", MACROS + "thumb_func_start Span\n" + code)
    game.write("src/main.c", INCLUDE + "s32 Main(void) { return ask(0); }\n")
    draft = game.ready().suiko("lift", "Span").stdout
    assert "offsets[][2];" in draft and "offsets[arg0][0] - offsets[arg0][1]" in draft


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        pytest.param([(4, 4, 28), (8, 4, 28)], [(4, 4, 4)], id="an index that one function multiplies"),
        pytest.param([(4, 1, 0), (5, 1, 0)], [(4, 2, 0)], id="a halfword that clears two bytes"),
        pytest.param([(4, 1, 0), (4, 2, 0)], [], id="a halfword whose low byte is read"),
    ],
)
def test_a_member_follows_the_use_that_explains_the_others(kept, dropped):
    kept, dropped = ([(Use(*use, False, False), 1) for use in uses] for uses in (kept, dropped))
    assert prevailing(kept + dropped) == kept


def test_an_array_is_as_long_as_the_loop_over_it(game):
    # As agbcc compiles `for (i = 0; i < 3; i++) p->marks[i] = 0;` for a `u8 i`, and then `p->marks[2] = 3;`.
    code = """thumb_func_start Clear
    Clear: movs r2, #0; movs r3, #0
    .Lnext: lsls r1, r2, #1; adds r1, r0, r1; strh r3, [r1, #4]
    adds r2, #1; lsls r2, r2, #24; lsrs r2, r2, #24; cmp r2, #2; bls .Lnext
    strh r2, [r0, #8]; strh r2, [r0, #10]; str r2, [r0]; bx lr
    thumb_func_start Start
    Start: push {lr}; str r1, [r0]; bl Clear; pop {r0}; bx r0
    """
    game.write("asm/card.s", MACROS + code)
    game.write("src/main.c", INCLUDE + "s32 Main(void) { return ask(0); }\n")
    assert re.findall(r"unk\w+(?:\[\d\])?;", game.ready().suiko("lift", "Clear").stdout)[:3] == [
        "unk0;",
        "unk4[3];",
        "unkA;",
    ]


def test_a_struct_with_no_tag_is_the_same_type_in_every_reading_of_a_context():
    first, second = (Context("typedef struct { int a; } A; typedef struct { int a; } B;") for _ in range(2))
    one, other = first.lookup("A").type, first.lookup("B").type
    assert second.lookup("B").type.tag == other.tag != one.tag == second.lookup("A").type.tag


def test_matches_that_share_a_struct_go_into_one_file(boss):
    boss.write(".gitignore", "build/\n")
    commit_all(boss)
    boss.results("run", "--all", "--no-llm", "-j", 1)
    done = boss.suiko("apply")
    assert "Committed 3 of 3" in done.stdout, done.stdout
    assert git(boss, "show", "suiko/matches:src/boss.c").count(b"struct Unk_Tick {") == 1
    assert "/* arg0: struct Unk_Tick * */" in boss.suiko("prompt", "Hurt").stdout


def test_a_declaration_of_the_users_wins_and_spreads(boss):
    printed = boss.suiko("types", "src/BOSS.c").stdout
    assert printed.count("struct Unk_Tick {") == 1 and "/* 0x0C */ Actor unkC;" in printed
    assert "/* arg0: struct Unk_Tick * */\nvoid Move(struct Unk_Tick *);" in printed
    pasted = printed[: printed.index("/* arg0")].replace("unk8", "phase")
    declare(boss, f"void draw(Actor *);\n{pasted}")
    draft = boss.suiko("lift", "Hurt").stdout
    assert "arg0->phase = ask(" in draft and "{\n    short" not in draft
    declare(boss, f"void draw(Actor *);\n{pasted.replace('Unk_Tick', 'Enemy')}void Tick(struct Enemy *);\n")
    assert "void Hurt(struct Enemy *arg0" in boss.suiko("lift", "Hurt").stdout
    assert "Enemy" not in boss.suiko("lift", "Hurt", "--pick", "shared-types@0x0=0").stdout


def test_earlier_matches_are_written_again_in_the_users_terms(boss):
    boss.results("run", "--all", "--no-llm", "-j", 1)
    declare(boss, f"void draw(Actor *);\n{BOSS}void Tick(Boss *);\n")
    results = boss.results("run", "--all", "--no-llm", "-j", 1)
    for result in results.values():
        assert result["engine"] == "reuse"
        assert "Unk" not in result["source"] and "(Boss *" in result["source"]
        assert "search" not in [stage["stage"] for stage in result["stages"]]
    assert "->phase = ask(" in results["Hurt"]["source"] and "->body)" in results["Move"]["source"]


def test_a_match_that_the_users_struct_would_break_is_searched_and_then_kept_behind_a_cast(boss):
    boss.results("run", "Tick", "Move", "--no-llm", "-j", 1)
    declare(boss, f"void draw(Actor *);\n{BOSS.replace('short timer', 'volatile short timer')}void Tick(Boss *);\n")
    result = boss.results("run", "Move", "--no-llm", "-j", 1, "--max-candidates", 40)["Move"]
    assert result["status"] == "matched" and "void Move(Boss *" in result["source"]
    assert any("casts to its old structs" in attempt["edits"] for attempt in result["attempts"])
    assert result["candidates"] > len(result["attempts"])


def test_a_twins_struct_gives_way_to_that_of_the_functions_own_object(game):
    declare(game, "typedef struct { s32 wings, beak; } Bird; void Fly(Bird *);\n")
    fish = "struct Fish { s32 fins, gills; };\nvoid NAME(struct Fish *f) { f->gills = ask(f->fins); }"
    game.write("src/fish.c", INCLUDE + fish.replace("NAME", "Swim") + "\n")
    caller = "void Nest(Bird *b) { Peck(b); Fly(b); ask(0); }\n"
    game.write("src/bird.c", INCLUDE + game.stub("Peck", fish.replace("NAME", "Peck")) + caller)
    result = game.ready().results("run", "Peck", "--stages", "reuse", "-j", 1)["Peck"]
    assert result["status"] == "matched", result["attempts"]
    assert "->beak = ask(" in result["source"] and "Fish" not in result["source"]


def test_a_model_can_look_up_what_was_inferred(boss):
    catalogue = Catalogue(load_config(boss.root / "suiko.yaml"), is_exam=True)
    (task,) = catalogue.named(["Tick"])
    update_types(catalogue.config, [task])
    with prepared_for(catalogue.config, task) as setup, setup.judge(task, []) as judge:
        bench = Workbench(Job(task, setup, judge, Options(1), unstarted(task), print), catalogue)
        assert "/* 0x0C */ Actor unkC;" in bench.look_up("struct Unk_Tick")
        assert "The whole program shows: */\nvoid Hurt(" in bench.look_up("Hurt")
        assert bench.look_up("Unk_Tock").startswith("Unk_Tock is not declared")


def test_a_struct_is_guessed_from_the_functions_nearby_and_from_conventions(game):
    declare(
        game,
        BOSS
        + "typedef struct { Actor actor; short fuel; u8 tank[2]; s32 range : 8; } Rocket;\n"
        + "typedef struct { s32 id; void *data; } Slot;\n",
    )
    users = (
        f"void Use{n}(Slot *s) {{ Boss *b = s->data; b->{m} = b->x; }}\n" for n, m in enumerate(("timer", "phase") * 2)
    )
    game.write("src/slots.c", INCLUDE + "".join(users))
    game.write("src/far.c", INCLUDE + "void Far(Slot *s);\nvoid Far(Slot *s) { ((Boss *)s->data)->angle = 1; }\n")
    game.write(
        "src/rocket.c",
        INCLUDE
        + "void Fill(Rocket *r) { r->fuel = 9; }\nvoid Burn(Actor *a);\n"
        + "void Burn(Actor *a) { Rocket *r = (Rocket *)a; r->fuel -= a->speed; r->range = 1; *(short *)r->tank = 2; }\n"
        + "void Other(short *p) { p[0] = p[1] + p[3] + p[21]; }\n",
    )
    catalogue = Catalogue(load_config(game.ready().root / "suiko.yaml"), is_exam=True)
    tasks = catalogue.named(["Far", "Burn", "Other"])
    update_types(catalogue.config, tasks)

    def draft(task):
        with prepared_for(catalogue.config, task) as setup, setup.judge(task, []) as judge:
            return pretty(lifter_for(task, judge).first.unit)

    far, burn, other = map(draft, tasks)
    assert "((Boss *)s->data)->angle = 1;" in far
    assert "Unk" not in burn and "->range = 1;" in burn and "Rocket" not in other
    assert "Rocket" not in draft(catalogue.with_file_hidden(tasks[1]))


def test_what_cannot_be_found_is_named(boss):
    for wanted, message in (("Tock", "Did you mean Tick?"), ("src/other.c", "no function from src/other.c")):
        done = boss.suiko("types", wanted)
        assert done.returncode == 2 and message in done.stderr


def test_a_callers_c_names_the_type_but_the_functions_own_does_not(game):
    declare(game, BOSS + "typedef struct { s32 a; short b, c; } Secret;\n")
    alone = "void Alone(Secret *s) { s->b = s->a; s->c = 1; }\n"
    hurt = "void Hurt(Boss *b) { b->phase = ask(0); b->timer = 9; }\n"
    game.write("src/boss.c", INCLUDE + alone + hurt + "void Tick(Boss *b) { Hurt(b); b->x = 0; }\n")
    game.ready()
    assert "void Hurt(Boss *arg0)" in game.suiko("lift", "Hurt").stdout
    assert "Secret" not in game.suiko("lift", "Alone").stdout


def test_how_a_callback_finds_its_object_is_learned(game):
    declare(game, TASKS)
    sources, rng = {}, random.Random(3)
    for number in range(6):
        members = "".join(f"{ctype} m{at}; " for at, ctype in enumerate(rng.sample(["s32", "short", "u8"] * 2, 6)))
        struct = f"{TASKS}typedef struct {{ s32 before[{number + 1}]; {members}}} Object; void Step{number}(void), End{number}(void);\n"
        sources[f"Make{number}"] = struct + (
            f"void Make{number}(void) {{ Object *o = Start(Step{number}, sizeof *o)->data; o->m0 = o->m2 = o->m4 = o->m5 = 1; }}"
        )
        sources[f"Step{number}"] = struct + (
            f"void Step{number}(void) {{ Object *o = current->data; o->m0 += o->m2; o->m1 = o->m5; current->main = End{number}; }}"
        )
        sources[f"End{number}"] = (
            struct + f"void End{number}(void) {{ Object *o = current->data; o->m1 = o->m0 + o->m3; }}"
        )
    game.whole_file("asm/objects.s", **sources)
    game.write("src/main.c", INCLUDE + "s32 main(void) { return ask(0); }\n")
    printed = game.ready().suiko("types", "asm/objects.s").stdout
    found = re.findall(r"->0x0: struct (\w+) \* \*/\n(?:/\*.*\n)*void (\w+)\(", printed)
    assert {function: tag for tag, function in found} == {name: f"Unk_Make{name[-1]}" for name in sources}


@pytest.mark.parametrize(("is_pasted", "kinds"), [(False, 6), (True, 12)])
def test_code_that_was_pasted_is_one_example_of_a_rule(is_pasted, kinds):
    subjects = []
    for number in range(6):
        uses = [Use(offset + (0 if is_pasted else 16 * number), 4, 0, False, False) for offset in (0, 4, 8)]
        handing = CallSite(0, "Start", (Passed("&Step", 0),))
        maker = NOTHING_SEEN._replace(uses={routes.of_result(0): uses}, calls=[handing])
        subjects.append(Subject("Make", maker, False, {"Step": len(subjects) + 1}, f"make{number}.o"))
        subjects.append(Subject("Step", NOTHING_SEEN._replace(uses={"arg0": uses}), False, {}, f"step{number}.o"))
    found = find_kinds(subjects).pointers
    assert len({pointer.root for pointer in found if pointer.layout.fields}) == kinds


def surveyed(compiler, source):
    compiled = compilers.compiled(compiler, source, "-O1")
    return survey(read_function(compilers.as_object(compiled), "f"), ProjectSymbols())


@pytest.mark.parametrize("compiler", ["gcc-arm", "gcc-mips"])
def test_a_survey_follows_pointers_through_members_loops_and_tables(compiler):
    source = """struct Inner { short a, b; }; struct Outer { int id; struct Inner *inner; int words[8]; };
    void show(int *), one(struct Outer *), two(struct Outer *); static void (*const table[])(struct Outer *) = { one, two };
    int f(struct Outer *p, int n) { p->words[n] = p->inner->b; show(&p->words[1]); table[n](p); return p->id; }"""
    found = surveyed(compiler, source)
    assert [(use.offset, use.size, use.stride) for use in found.uses["arg0"]] == [(0, 4, 0), (4, 4, 0), (8, 4, 4)]
    assert found.uses["arg0 4"] == [Use(2, 2, 0, is_signed=True, is_float=False)]
    first_arguments = {call.callee: call.arguments[0] for call in found.calls}
    assert first_arguments == {"show": Passed("arg0", 12), "one": Passed("arg0", 0), "two": Passed("arg0", 0)}


def test_a_pointer_to_either_of_two_members_uses_both():
    source = """struct Part { short x, y; }; struct S { int id; struct Part left, right; }; void wait(void), show(void *);
    void f(struct S *p) { struct Part *q = &p->left; if (p->id) { wait(); q = &p->right; } q->y = 1; show(q); wait(); }"""
    found = surveyed("gcc-arm", source)
    assert [use.offset for use in found.uses["arg0"]] == [0, 6, 10]
    assert {Passed("arg0", 4), Passed("arg0", 8)} <= {c.arguments[0] for c in found.calls if c.callee == "show"}


def test_an_index_of_bytes_is_told_from_a_pointer_that_has_been_used():
    source = "struct S { int id; char marks[8]; }; void f(int n, struct S *p) { if (p->id) p->marks[n] = 1; }"
    assert [(use.offset, use.stride) for use in surveyed("gcc-arm", source).uses["arg1"]] == [(0, 0), (4, 1)]


def taking(unit, *fields, is_in_c=False):
    uses = [Use(offset, size, 0, False, False) for offset, size in fields]
    return Subject("f", Survey({"arg0": uses}, [], [], []), is_in_c, {}, unit)


def kinds_taken(subjects):
    return [own["arg0"].root for own in find_kinds(subjects).pointers.by_subject]


ALIKE = (0, 4), (6, 2), (9, 1)


def test_neighbours_in_assembly_that_use_an_object_alike_share_its_kind():
    subjects = [taking("a.o", *ALIKE), taking("a.o", *ALIKE, (12, 4))]
    subjects += [taking("a.o", (0, 4), (20, 2), (24, 1)), taking("a.o", *ALIKE, is_in_c=True), taking("b.o", *ALIKE)]
    # The others have too little in common, are in C, or lie in another file.
    first, second, *others = kinds_taken(subjects)
    assert first is second and len({first, *others}) == 4


@pytest.mark.parametrize(
    ("takers", "fields", "is_joined"),
    [(2, [(6, 2)], True), (1, [(6, 2)], False), (2, [(20, 2)], False), (2, [(6, 2), (8, 4)], False)],
    ids=["fits", "one neighbour", "nothing in common", "conflicts"],
)
def test_a_short_function_takes_the_kind_that_is_usual_around_it(takers, fields, is_joined):
    first, *_, short = kinds_taken([*[taking("a.o", *ALIKE)] * takers, taking("a.o", *fields)])
    assert (short is first) == is_joined


@pytest.mark.parametrize("is_a_member", [False, True])
def test_a_member_of_an_object_is_not_taken_for_a_neighbours_allocated_object(is_a_member):
    pointers = Pointers([taking("a.o", *ALIKE), taking("a.o", *ALIKE)])
    allocated, other = pointers.get(0, "arg0"), pointers.get(1, "arg0")
    allocated.layout.size = 32
    merge_neighbours(pointers, (), {other} if is_a_member else set())
    assert (allocated.root is not other.root) == is_a_member


def lifted(game, own, functions, *names):
    stubs = (game.stub(name, own + source) for name, source in functions.items())
    game.write("src/things.c", INCLUDE + "".join(stubs))
    game.ready()
    return [" ".join(game.suiko("lift", name).stdout.split()) for name in names]


def test_what_a_function_returns_is_of_one_kind_with_what_its_callers_keep(game):
    own = "typedef struct { s32 x; short y; u8 z; } Shot; typedef struct { s32 id; Shot *shot; } Gun;\n"
    own += "void *allocate(s32); Shot *Load(void); s32 Aim(Gun *);\n"
    functions = {
        "Load": "Shot *Load(void) { Shot *s = allocate(8); s->x = 1; s->y = 2; s->z = 3; return s; }",
        "Arm": "void Arm(Gun *g) { g->shot = Load(); g->id = Aim(g); }",
        "Aim": "s32 Aim(Gun *g) { return g->shot->y + g->id; }",
    }
    (draft,) = lifted(game, own, functions, "Aim")
    assert "struct Unk_Load { s32 unk0; short unk4; u8 unk6;" in draft and "struct Unk_Load *unk4;" in draft


def test_a_member_that_is_called_joins_its_functions_and_needs_no_cast(game):
    own = "typedef struct { s32 x; short y; u8 z; } Target;\n"
    own += (
        "typedef struct Brain { s32 (*state)(Target *); s32 timer; } Brain; s32 Chase(Target *); void Wake(Brain *);\n"
    )
    functions = {
        "Wake": "void Wake(Brain *b) { b->state = Chase; b->timer = 3; ask(0); }",
        "Start": "void Think(Brain *, Target *); void Start(Brain *b, Target *t) { Wake(b); Think(b, t); ask(1); }",
        "Chase": "s32 Chase(Target *t) { return t->y + t->x; }",
    }
    # As agbcc makes `b->timer = b->state(t) + t->x; t->z = 0;`.
    code = """Think:
    push {r4, r5, lr}; adds r4, r0, #0; adds r5, r1, #0; ldr r1, [r4]; adds r0, r5, #0; bl _call_via_r1
    ldr r1, [r5]; adds r0, r0, r1; str r0, [r4, #4]; movs r0, #0; strb r0, [r5, #6]; pop {r4, r5}; pop {r0}; bx r0
    """
    game.write("asm/think.s", MACROS + "thumb_func_start Think\n" + code)
    thinking, chasing = lifted(game, own, functions, "Think", "Chase")
    assert "s32 (*unk0)();" in thinking and "arg0->unk0(arg1)" in thinking
    assert "{ s32 unk0; short unk4; u8 unk6;" in chasing


def test_an_array_at_the_start_of_an_object_is_a_member_if_something_else_follows(game):
    own = "typedef struct { struct { s32 x, y; } steps[4]; short last; } Trail; void Mark(Trail *, s32);\n"
    functions = {
        "Mark": "void Mark(Trail *t, s32 i) { t->steps[i].x = t->last; t->steps[i].y = 0; ask(0); }",
        "Reset": "void Reset(Trail *t) { t->last = 0; Mark(t, 0); ask(1); }",
    }
    (draft,) = lifted(game, own, functions, "Reset")
    assert "unk0[4]; short unk20;" in draft


def test_a_struct_that_is_passed_is_the_first_of_an_array_that_is_indexed_there(game):
    shape = "typedef struct { s32 x, y, z; } Spot; void show(Spot *);\n"
    declare(game, shape)
    own = shape + "typedef struct { s32 id, age[3]; Spot spots[3]; s32 last; } Map; void Move(Map *, s32);\n"
    functions = {
        "Show": "void Show(Map *m) { show(m->spots); Move(m, m->id); m->last = 0; }",
        "Move": "void Move(Map *m, s32 i) { m->spots[i].x = m->id; ask(0); }",
    }
    (draft,) = lifted(game, own, functions, "Move")
    assert "Spot unk10[3];" in draft and "arg0->unk10[arg1].x" in draft


def test_a_table_of_which_one_column_is_read_needs_no_struct(game):
    functions = {"First": "s32 First(s32 i) { return pairs[i][0] + 1; }"}
    (draft,) = lifted(game, "extern unsigned short pairs[][2];", functions, "First")
    assert "pairs[][2];" in draft and "struct" not in draft


def test_a_member_that_is_shifted_up_to_be_compared_is_signed(game):
    # As agbcc makes `if (p->timer-- <= 0) p->id = 0;`.
    code = """Count:
    ldrh r1, [r0, #4]; subs r2, r1, #1; strh r2, [r0, #4]; lsls r1, r1, #16; cmp r1, #0; bgt .Lend
    movs r1, #0; str r1, [r0]
    .Lend: bx lr
    """
    game.write("asm/count.s", MACROS + "thumb_func_start Count\n" + code)
    own = "typedef struct { s32 id; short timer; } Clock; void Count(Clock *);"
    functions = {"Start": "void Start(Clock *c) { c->timer = c->id; Count(c); ask(0); }"}
    (draft,) = lifted(game, own, functions, "Start")
    assert "s32 unk0; short unk4;" in draft


def test_a_local_that_is_passed_has_the_struct_that_its_callee_takes(game):
    # As agbcc makes `Spot spot; spot.x = x; spot.y = y; Far(&spot);`.
    code = (
        "Look: push {lr}; sub sp, #8; str r0, [sp]; str r1, [sp, #4]; mov r0, sp; bl Far; add sp, #8; pop {r0}; bx r0\n"
    )
    game.write("asm/look.s", MACROS + "thumb_func_start Look\n" + code)
    own, functions = "typedef struct { s32 x, y; } Spot;", {"Far": "void Far(Spot *s) { lives = s->x * s->y; }"}
    looking, far = lifted(game, own, functions, "Look", "Far")
    (tag,) = re.findall(r"(struct Unk_\w+) sp0;", looking)
    assert "Far(&sp0)" in looking and f"Far({tag} *arg0)" in far


def test_an_array_that_is_never_passed_is_of_the_struct_that_its_neighbour_is(game):
    shape = "typedef struct { s32 x; short y; u8 z, w; s32 last[2]; } Spot; void show(Spot *);\n"
    declare(game, shape)
    own = shape + "typedef struct { Spot first; s32 id; Spot spots[3]; s32 end; } Map; void Move(Map *, s32);\n"
    functions = {
        "Show": "void Show(Map *m) { show(&m->first); Move(m, m->id); m->end = 0; }",
        "Move": "void Move(Map *m, s32 i) { Spot *s = m->spots + i; s->x = m->id; s->y = 1; s->z = 2; s->w = i; }",
    }
    assert "Spot unk14[3];" in lifted(game, own, functions, "Show")[0]


def test_two_indices_make_an_array_in_an_array(game):
    # As agbcc makes `p->rows[i][j] = p->id;`, for rows of eight halfwords.
    code = """Put:
    lsls r2, r2, #1; lsls r1, r1, #4; adds r2, r2, r1; adds r1, r0, #0; adds r1, #16; adds r1, r1, r2
    ldr r2, [r0]; strh r2, [r1]; bx lr
    """
    game.write("asm/put.s", MACROS + "thumb_func_start Put\n" + code)
    own = "typedef struct { s32 id, spare[3]; short rows[3][8]; s32 end; } Grid; void Put(Grid *, s32, s32);"
    functions = {"Start": "void Start(Grid *g) { g->end = g->id; Put(g, 1, 2); ask(0); }"}
    assert "unk10[3][8]; s32 unk40;" in lifted(game, own, functions, "Start")[0]


def test_a_callee_that_is_too_large_to_lift_gets_the_arguments_that_its_code_reads(game):
    many = "".join(f"score = ask({number});" for number in range(130))
    functions = {
        "Takes": f"void Takes(s32 a, s32 b) {{ lives = a * b; {many} }}",
        "Ignores": f"void Ignores(void) {{ {many} }}",
        "Both": "void Takes(s32, s32), Ignores(void); void Both(s32 a, s32 b) { Takes(a, b); ask(1); Ignores(); ask(2); }",
    }
    assert "Takes(arg0, arg1); ask(1); Ignores();" in lifted(game, "", functions, "Both")[0]


def test_the_results_of_two_calls_of_one_function_stand_for_each_other():
    source = "int *make(int); void g(int *);\n"
    source += "void f(int c) { int *p; if (c) { g(0); p = make(1); g(p); } else p = make(2); p[3] = c; }"
    uses = surveyed("gcc-arm", source).uses
    assert [use.offset for route, found in uses.items() if route.startswith("call@") for use in found] == [12]


def test_layouts_conflict_exactly_where_their_accesses_overlap_and_differ():
    rng = random.Random(14)
    for _ in range(300):
        sizes = [[rng.choice((1, 2, 4)) for _ in range(rng.randrange(6))] for _ in range(2)]
        one, other = ({(rng.randrange(16 // size) * size, size) for size in some} for some in sizes)
        small, large = sorted((one, other), key=len)
        overlapping = [(at, size) for at, size in small - large if any(at < b + n and b < at + size for b, n in large)]
        unions = {(at, size) for at, size in small for b, n in small if n != size and at < b + n and b < at + size}
        layouts = [Layout(Use(at, size, 0, False, False) for at, size in fields) for fields in (one, other)]
        assert layouts[0].compare(layouts[1]) == (len(one & other), len(set(overlapping) - unions))
